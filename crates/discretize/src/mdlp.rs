use std::cell::Cell;
use std::f64::consts::LN_2;

use crate::cuts::midpoint;
use crate::histogram::{Sums, add, is_boundary};
use crate::trace::NOTHING_TO_SEPARATE;
use crate::{Action, Cuts, Discretizer, Histogram, TIE, Trace, n_log_n, with_class_count};

/// Recursive entropy splitting with the minimum description length stopping rule.
///
/// The cut with the highest information gain is kept if
/// `gain > (log₂(n − 1) + log₂(3ᵏ − 2) − k·H + k₁·H₁ + k₂·H₂) / n`, where `n`, `k` and `H` are the
/// interval's rows, classes and entropy, and 1 and 2 are its halves. Fayyad and Irani (1993),
/// "Multi-Interval Discretization of Continuous-Valued Attributes for Classification Learning", IJCAI-93.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Mdlp;

/// Running class counts at the places where a best cut can lie: never inside a run of one class.
#[derive(Default)]
struct Boundaries {
    classes: usize,
    /// For each boundary, the index of the value after it. The column's two ends are boundaries too.
    next_value: Vec<u32>,
    /// For each boundary, the class counts of the rows before it.
    before: Vec<u32>,
    /// For each boundary, the cost of the rows on its left and on its right, within its latest span.
    costs: [Vec<f64>; 2],
    /// Spans of boundaries still to be split.
    pending: Vec<Span>,
}

#[derive(Clone, Copy)]
struct Span {
    low: usize,
    high: usize,
    depth: usize,
    /// The sides whose costs are out of date. A half shares one end, and so one side, with the span it came from.
    stale: [bool; 2],
}

thread_local! {
    static SCRATCH: Cell<Option<Box<Boundaries>>> = const { Cell::new(None) };
}

/// The rows between two boundaries.
struct Part {
    rows: u32,
    classes: u32,
    /// Rows times entropy, in nats.
    cost: f64,
}

/// The rows of a span that may be split.
struct Whole {
    rows: f64,
    cost: f64,
    /// The part of the gain needed that every cut of the span shares.
    overhead: f64,
}

impl Boundaries {
    #[inline(always)]
    fn find(&mut self, column: &Histogram, k: usize) {
        let values = column.values().len();
        self.classes = k;
        self.next_value.resize(values + 2, 0);
        self.before.resize((values + 2) * k, 0);
        let (next_value, before) = (self.next_value.as_mut_slice(), self.before.as_mut_slice());
        next_value[0] = 0;
        before[..k].fill(0);
        let (mut rows, mut last) = (column.cells().chunks_exact(k), 1);
        let mut store = Sums::default();
        let sums = store.zeros(k);
        if let Some(mut previous) = rows.next() {
            // Every place is written, and kept if it is a boundary, since a branch would be mispredicted.
            for (index, row) in (1..).zip(rows) {
                add(sums, previous);
                before[last * k..][..k].copy_from_slice(sums);
                next_value[last] = index;
                last += usize::from(is_boundary(previous, row));
                previous = row;
            }
            add(sums, previous);
            before[last * k..][..k].copy_from_slice(sums);
            last += 1;
        }
        self.pending.clear();
        self.pending.push(Span { low: 0, high: last - 1, depth: 0, stale: [true; 2] });
        self.costs.iter_mut().for_each(|costs| costs.resize(last, 0.0));
    }

    #[inline(always)]
    fn counts(&self, boundary: usize, k: usize) -> &[u32] {
        &self.before[boundary * k..][..k]
    }

    #[inline(always)]
    fn part(&self, low: usize, high: usize, table: &[f64]) -> Part {
        let (rows, classes, sum) = with_class_count!(self.classes, k => {
            let counts = self.counts(high, k).iter().zip(self.counts(low, k)).map(|(high, low)| high - low);
            counts.fold((0, 0, -0.0), |(rows, classes, sum), n| (rows + n, classes + u32::from(n > 0), sum + table[n as usize]))
        });
        Part { rows, classes, cost: table[rows as usize] - sum }
    }

    #[inline(always)]
    fn update_costs(&mut self, span: Span, table: &[f64], k: usize) {
        let (first, last) = (&self.before[span.low * k..][..k], &self.before[span.high * k..][..k]);
        let inside = self.before[(span.low + 1) * k..span.high * k].chunks_exact(k);
        let cost = |from: &[u32], to: &[u32]| {
            let counts = to.iter().zip(from).map(|(to, from)| (to - from) as usize);
            let (rows, sum) = counts.fold((0, -0.0), |(rows, sum), n| (rows + n, sum + table[n]));
            table[rows] - sum
        };
        let [left, right] = self.costs.each_mut().map(|costs| costs[span.low + 1..].iter_mut().zip(inside.clone()));
        if span.stale[0] {
            left.for_each(|(slot, counts)| *slot = cost(first, counts));
        }
        if span.stale[1] {
            right.for_each(|(slot, counts)| *slot = cost(counts, last));
        }
    }

    /// Each boundary inside the span, with the cost that its halves have together.
    #[inline(always)]
    fn candidates(&self, span: Span) -> impl Iterator<Item = (usize, f64)> {
        let [left, right] = self.costs.each_ref().map(|costs| &costs[span.low + 1..span.high]);
        (span.low + 1..).zip(left.iter().zip(right).map(|(left, right)| left + right))
    }

    /// The leftmost of the cheapest boundaries.
    fn best(&self, span: Span, whole: &Whole) -> usize {
        // No cost is negative, so their bits order as they do, and whole numbers compare sooner.
        let lowest = self.candidates(span).map(|(_, cost)| cost.to_bits() as i64).min().unwrap_or(0);
        let tied = f64::from_bits(lowest as u64) + TIE * whole.rows;
        self.candidates(span).find(|&(_, cost)| cost <= tied).map_or(span.low + 1, |(boundary, _)| boundary)
    }

    /// A cut's information gain and the gain that it needs, both in nats over all its rows.
    fn judge(&self, span: Span, boundary: usize, whole: &Whole, table: &[f64]) -> (f64, f64) {
        let (left, right) = (self.part(span.low, boundary, table), self.part(boundary, span.high, table));
        (whole.cost - left.cost - right.cost, whole.overhead + left.model_cost() + right.model_cost())
    }

    fn cut(&self, boundary: usize, column: &Histogram) -> f64 {
        let next = self.next_value[boundary] as usize;
        midpoint(column.values()[next - 1], column.values()[next])
    }
}

impl Part {
    fn model_cost(&self) -> f64 {
        f64::from(self.classes) * self.cost / f64::from(self.rows)
    }

    fn for_splitting(&self, table: &[f64]) -> Whole {
        let log = |n: u32| table.get(n as usize).map_or_else(|| libm::log(n.into()), |n_log_n| n_log_n / f64::from(n));
        let partitions = match self.classes {
            classes @ ..=20 => log(3_u32.pow(classes) - 2),
            classes => f64::from(classes) * log(3) + libm::log1p(-2.0 * libm::pow(3.0, -f64::from(classes))),
        };
        Whole {
            rows: f64::from(self.rows),
            cost: self.cost,
            overhead: log(self.rows - 1) + partitions - self.model_cost(),
        }
    }
}

/// Splits spans for as long as `choose` names a boundary in them. With `hurry`, it is not asked
/// about a span where even a perfect cut would fail the test.
fn split(
    column: &Histogram,
    hurry: bool,
    mut choose: impl FnMut(&Boundaries, Span, &Whole, &[f64]) -> Option<usize>,
) -> Cuts {
    // Taken rather than borrowed, since `choose` may run a caller's code.
    let mut boundaries = SCRATCH.take().unwrap_or_default();
    with_class_count!(column.classes(), k => boundaries.find(column, k));
    let mut chosen = Vec::new();
    n_log_n::with_table(column.rows(), |table| {
        while let Some(span) = boundaries.pending.pop() {
            if span.high - span.low < 2 {
                continue;
            }
            let whole = boundaries.part(span.low, span.high, table).for_splitting(table);
            if hurry && whole.cost <= whole.overhead {
                continue;
            }
            with_class_count!(boundaries.classes, k => boundaries.update_costs(span, table, k));
            if let Some(boundary) = choose(&boundaries, span, &whole, table) {
                chosen.push(boundaries.cut(boundary, column));
                let depth = span.depth + 1;
                boundaries.pending.extend([
                    Span { low: boundary, high: span.high, depth, stale: [true, false] },
                    Span { low: span.low, high: boundary, depth, stale: [false, true] },
                ]);
            }
        }
    });
    SCRATCH.set(Some(boundaries));
    chosen.into_iter().collect()
}

impl Mdlp {
    /// The method has no parameters.
    pub fn new() -> Self {
        Self
    }

    /// Random cuts for a member of an ensemble: each is drawn among those that pass the test, in
    /// proportion to its gain. In the first `forced_levels` levels of splitting, a cut is drawn
    /// among all candidates if none passes. `uniform` gives numbers in `[0, 1)`.
    pub fn draw(&self, column: &Histogram, forced_levels: usize, uniform: &mut dyn FnMut() -> f64) -> Cuts {
        let mut candidates: Vec<(usize, f64, bool)> = Vec::new();
        split(column, false, |boundaries, span, whole, table| {
            candidates.clear();
            candidates.extend(boundaries.candidates(span).map(|(boundary, cost)| {
                let gain = whole.cost - cost;
                let passes = gain > whole.overhead && gain > boundaries.judge(span, boundary, whole, table).1;
                (boundary, gain.max(0.0), passes)
            }));
            if span.depth >= forced_levels || candidates.iter().any(|candidate| candidate.2) {
                candidates.retain(|candidate| candidate.2);
            }
            let mut left = uniform() * candidates.iter().map(|candidate| candidate.1).sum::<f64>();
            let drawn = candidates.iter().find(|candidate| {
                left -= candidate.1;
                left < 0.0
            });
            drawn.or(candidates.get(candidates.len() / 2)).map(|candidate| candidate.0)
        })
    }

    /// `watch` sees each best cut with its gain and the gain it needs, in bits a row.
    fn run(column: &Histogram, hurry: bool, mut watch: impl FnMut(Action, f64, f64, f64)) -> Cuts {
        split(column, hurry, |boundaries, span, whole, table| {
            let boundary = boundaries.best(span, whole);
            let (gain, needed) = boundaries.judge(span, boundary, whole, table);
            let accepted = gain > needed && gain > TIE * whole.rows;
            let bits = |nats: f64| nats / whole.rows / LN_2;
            watch(
                if accepted { Action::Split } else { Action::Reject },
                boundaries.cut(boundary, column),
                bits(gain),
                bits(needed),
            );
            accepted.then_some(boundary)
        })
    }
}

impl Discretizer for Mdlp {
    fn cuts(&self, column: &Histogram) -> Cuts {
        Self::run(column, true, |_, _, _, _| {})
    }

    fn trace(&self, column: &Histogram) -> Trace {
        let mut trace = Trace::new("gain in bits", "", Cuts::default());
        trace.cuts = Self::run(column, false, |action, at, gain, needed| trace.push(action, at, gain, needed));
        let stopped = if trace.steps.is_empty() {
            NOTHING_TO_SEPARATE
        } else {
            "each interval holds one class or one value, or its best cut gains less than it costs to describe"
        };
        trace.stopped = stopped.to_owned();
        trace
    }
}
