use std::cell::RefCell;
use std::f64::consts::LN_2;

use crate::cuts::midpoint;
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
    /// For each boundary, the index of the value after it. The column's two ends are included.
    next_value: Vec<u32>,
    /// For each boundary, the class counts of the rows before it.
    before: Vec<u32>,
    /// Spans of boundaries still to be split.
    pending: Vec<Span>,
}

#[derive(Clone, Copy)]
struct Span {
    low: usize,
    high: usize,
    depth: usize,
}

thread_local! {
    static SCRATCH: RefCell<Boundaries> = RefCell::default();
}

/// The rows between two boundaries.
struct Part {
    rows: f64,
    classes: f64,
    /// Rows times entropy, in nats.
    cost: f64,
}

impl Boundaries {
    #[inline(always)]
    fn find(&mut self, column: &Histogram, k: usize) {
        let values = column.values().len();
        self.classes = k;
        self.next_value.clear();
        self.next_value.resize(values + 1, 0);
        self.before.clear();
        self.before.resize((values + 2) * k, 0);
        let (cells, before) = (column.cells(), self.before.as_mut_slice());
        let mut last = 1;
        for index in 0..values {
            let row = &cells[index * k..][..k];
            let following = &cells[(index + 1).min(values - 1) * k..][..k];
            let mut classes_in_pair = 0;
            for class in 0..k {
                let sum = before[last * k + class] + row[class];
                before[last * k + class] = sum;
                before[(last + 1) * k + class] = sum;
                classes_in_pair += usize::from(row[class] | following[class] != 0);
            }
            self.next_value[last] = index as u32 + 1;
            last += usize::from(classes_in_pair > 1 || index + 1 == values);
        }
        self.next_value.truncate(last);
        self.pending.clear();
        self.pending.push(Span { low: 0, high: last - 1, depth: 0 });
    }

    #[inline(always)]
    fn counts(&self, boundary: usize, k: usize) -> &[u32] {
        &self.before[boundary * k..][..k]
    }

    fn part(&self, low: usize, high: usize, table: &[f64]) -> Part {
        let counts = self
            .counts(high, self.classes)
            .iter()
            .zip(self.counts(low, self.classes))
            .map(|(high, low)| (high - low) as usize);
        let (rows, classes, sum) =
            counts.fold((0, 0, 0.0), |(rows, classes, sum), n| (rows + n, classes + u32::from(n > 0), sum + table[n]));
        Part { rows: rows as f64, classes: f64::from(classes), cost: table[rows] - sum }
    }

    /// Calls `visit` with each boundary inside the span and the cost that its halves have together.
    #[inline(always)]
    fn scan(&self, span: Span, table: &[f64], k: usize, mut visit: impl FnMut(usize, f64)) {
        let (first, last) = (self.counts(span.low, k), self.counts(span.high, k));
        for (offset, counts) in self.before[(span.low + 1) * k..span.high * k].chunks_exact(k).enumerate() {
            let (mut left_rows, mut right_rows, mut sum) = (0, 0, 0.0);
            for class in 0..k {
                let (left, right) = ((counts[class] - first[class]) as usize, (last[class] - counts[class]) as usize);
                left_rows += left;
                right_rows += right;
                sum += table[left] + table[right];
            }
            visit(span.low + 1 + offset, table[left_rows] + table[right_rows] - sum);
        }
    }

    fn best(&self, span: Span, whole: &Part, table: &[f64]) -> usize {
        let (mut best, mut to_beat) = (span.low + 1, f64::INFINITY);
        with_class_count!(self.classes, k => self.scan(span, table, k, |boundary, cost| {
            let better = cost < to_beat;
            best = if better { boundary } else { best };
            to_beat = if better { cost - TIE * whole.rows } else { to_beat };
        }));
        best
    }

    /// A cut's information gain and the gain that it needs, both in nats over all its rows.
    /// `overhead` is the part of that need which every cut of the span shares.
    fn judge(&self, span: Span, boundary: usize, whole: &Part, overhead: f64, table: &[f64]) -> (f64, f64) {
        let (left, right) = (self.part(span.low, boundary, table), self.part(boundary, span.high, table));
        (whole.cost - left.cost - right.cost, overhead + left.model_cost() + right.model_cost())
    }

    fn cut(&self, boundary: usize, column: &Histogram) -> f64 {
        let next = self.next_value[boundary] as usize;
        midpoint(column.values()[next - 1], column.values()[next])
    }
}

impl Part {
    fn model_cost(&self) -> f64 {
        self.classes * self.cost / self.rows
    }

    fn overhead(&self) -> f64 {
        // ln(3ᵏ − 2) is k ln 3 to the last bit long before 3ᵏ overflows.
        let partitions = if self.classes < 39.0 {
            libm::log((3_u64.pow(self.classes as u32) - 2) as f64)
        } else {
            self.classes * libm::log(3.0)
        };
        libm::log(self.rows - 1.0) + partitions - self.model_cost()
    }
}

/// Splits spans for as long as `choose` names a boundary in them.
fn split(column: &Histogram, mut choose: impl FnMut(&Boundaries, Span, &Part, &[f64]) -> Option<usize>) -> Cuts {
    // Taken rather than borrowed, since `choose` may run a caller's code.
    let mut boundaries = SCRATCH.take();
    with_class_count!(column.classes(), k => boundaries.find(column, k));
    let mut chosen = Vec::new();
    n_log_n::with_table(column.rows(), |table| {
        while let Some(span) = boundaries.pending.pop() {
            if span.high - span.low < 2 {
                continue;
            }
            let whole = boundaries.part(span.low, span.high, table);
            if let Some(boundary) = choose(&boundaries, span, &whole, table) {
                chosen.push(boundaries.cut(boundary, column));
                let depth = span.depth + 1;
                boundaries.pending.extend([
                    Span { low: boundary, high: span.high, depth },
                    Span { low: span.low, high: boundary, depth },
                ]);
            }
        }
    });
    SCRATCH.set(boundaries);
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
        split(column, |boundaries, span, whole, table| {
            let overhead = whole.overhead();
            candidates.clear();
            with_class_count!(boundaries.classes, k => boundaries.scan(span, table, k, |boundary, cost| {
                let gain = whole.cost - cost;
                let passes = gain > overhead && gain > boundaries.judge(span, boundary, whole, overhead, table).1;
                candidates.push((boundary, gain.max(0.0), passes));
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
    fn run(column: &Histogram, mut watch: impl FnMut(Action, f64, f64, f64)) -> Cuts {
        split(column, |boundaries, span, whole, table| {
            let boundary = boundaries.best(span, whole, table);
            let (gain, needed) = boundaries.judge(span, boundary, whole, whole.overhead(), table);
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
        Self::run(column, |_, _, _, _| {})
    }

    fn trace(&self, column: &Histogram) -> Trace {
        let mut trace = Trace::new("gain in bits", "", Cuts::default());
        trace.cuts = Self::run(column, |action, at, gain, needed| trace.push(action, at, gain, needed));
        let stopped = if trace.steps.is_empty() {
            NOTHING_TO_SEPARATE
        } else {
            "each interval holds one class or one value, or its best cut gains less than it costs to describe"
        };
        trace.stopped = stopped.to_owned();
        trace
    }
}
