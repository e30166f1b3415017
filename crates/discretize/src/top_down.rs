use crate::chi_square::R_CELL_PADDING;
use crate::count::Count;
use crate::cuts::midpoint;
use crate::histogram::with_cells;
use crate::trace::NOTHING_TO_SEPARATE;
use crate::{Action, Cuts, Discretizer, Error, Histogram, TIE, Trace};

/// CAIM, CACC and Ameva: add the best cut while a score of the whole partition rises, or while
/// there are fewer bins than classes.
///
/// Below, the partition has `b` bins, `k` classes and `n` rows, and χ² is Pearson's statistic on
/// its `b × k` table.
///
/// ```
/// use discretize::{Discretizer, Histogram, TopDown};
///
/// // Two pure bins score (2²/2 + 2²/2) / 2 = 2, and three bins at most 4/3.
/// let column = Histogram::new(&[1.0, 2.0, 3.0, 4.0], &[0, 0, 1, 1])?;
/// assert_eq!(TopDown::caim().cuts(&column).points(), [2.5]);
/// # Ok::<(), discretize::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TopDown {
    score: Score,
    max_bins: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Score {
    Caim,
    Cacc,
    CaccAsInR,
    Ameva,
}

/// Padding makes an interval's term depend slightly on the number of bins. Up to this many bins
/// every interval is rescanned for each cut, as in R; beyond, only the two new ones are.
const EXACT_PADDING_BINS: usize = 64;

impl Score {
    fn padding(self) -> f64 {
        if matches!(self, Self::CaccAsInR | Self::Ameva) { R_CELL_PADDING } else { 0.0 }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Caim => "CAIM",
            Self::Cacc | Self::CaccAsInR => "CACC",
            Self::Ameva => "Ameva",
        }
    }
}

/// Every score is a rising function of a sum with one term an interval.
struct Terms {
    score: Score,
    /// The class counts before each value, and after the last.
    before: Vec<f64>,
    values: usize,
    /// The reciprocal of each class's padded total.
    class_weights: Vec<f64>,
}

#[derive(Clone, Copy)]
struct Interval {
    start: usize,
    end: usize,
    /// Where its best cut lies, and what that adds to the sum.
    best: Option<(usize, f64)>,
}

impl Terms {
    fn new<C: Count>(score: Score, column: &Histogram, cells: &[C], present: &[usize]) -> Self {
        let k = present.len();
        let mut before = vec![0.0; (column.values().len() + 1) * k];
        for (index, counts) in cells.chunks_exact(column.classes()).enumerate() {
            for (slot, &class) in present.iter().enumerate() {
                before[(index + 1) * k + slot] = before[index * k + slot] + counts[class].into();
            }
        }
        Self { score, before, values: column.values().len(), class_weights: vec![0.0; k] }
    }

    fn expect_bins(&mut self, bins: usize) {
        let totals = &self.before[self.values * self.class_weights.len()..];
        for (weight, total) in self.class_weights.iter_mut().zip(totals) {
            *weight = 1.0 / (total + self.score.padding() * bins as f64);
        }
    }

    #[inline(always)]
    fn term(&self, start: usize, end: usize) -> f64 {
        let k = self.class_weights.len();
        let counts =
            self.before[end * k..][..k].iter().zip(&self.before[start * k..][..k]).map(|(end, start)| end - start);
        if self.score == Score::Caim {
            let (largest, rows) =
                counts.fold((0.0, 0.0), |(largest, rows), n| (if n > largest { n } else { largest }, rows + n));
            return largest * largest / rows;
        }
        let padding = self.score.padding();
        let cells = counts.map(|n| n + padding).zip(&self.class_weights);
        let (squares, rows) =
            cells.fold((0.0, 0.0), |(squares, rows), (n, weight)| (squares + n * n * weight, rows + n));
        squares / rows
    }

    fn interval(&self, start: usize, end: usize) -> Interval {
        let (mut best, mut to_beat) = (None, f64::NEG_INFINITY);
        let whole = self.term(start, end);
        for at in start + 1..end {
            let halves = self.term(start, at) + self.term(at, end);
            if halves > to_beat {
                best = Some((at, halves - whole));
                to_beat = halves + tolerance(halves);
            }
        }
        Interval { start, end, best }
    }

    fn score(&self, sum: f64, bins: usize, rows: f64) -> f64 {
        let (bins, classes) = (bins as f64, self.class_weights.len() as f64);
        let chi_square = (rows + self.score.padding() * bins * classes) * (sum - 1.0).max(0.0);
        match self.score {
            Score::Caim => sum / bins,
            Score::Cacc => (chi_square / (chi_square + rows * libm::log(bins))).sqrt(),
            Score::CaccAsInR => (chi_square / (chi_square + rows * libm::log(bins + 1.0))).sqrt(),
            Score::Ameva => chi_square / (bins * (classes - 1.0)),
        }
    }
}

/// Wide enough for rounding, and narrow enough for the differences that padding makes.
fn tolerance(sum: f64) -> f64 {
    1e-14 * sum.max(1.0)
}

impl TopDown {
    fn of(score: Score) -> Self {
        Self { score, max_bins: 1000 }
    }

    /// CAIM: the mean over bins of (largest class count)² / (rows in the bin). Kurgan and Cios
    /// (2004), "CAIM Discretization Algorithm", IEEE TKDE 16(2).
    pub fn caim() -> Self {
        Self::of(Score::Caim)
    }

    /// CACC: `√(χ² / (χ² + n ln b))`. Tsai, Lee and Yang (2008), "A Discretization Algorithm Based
    /// on Class-Attribute Contingency Coefficient", Information Sciences 178(3).
    pub fn cacc() -> Self {
        Self::of(Score::Cacc)
    }

    /// CACC as R's `disc.Topdown` has it: `ln(b + 1)` for `ln b`, and 0.0001 added to every cell.
    pub fn cacc_as_in_r() -> Self {
        Self::of(Score::CaccAsInR)
    }

    /// Ameva: `χ² / (b (k − 1))`, with 0.0001 added to every cell. González-Abril et al. (2009),
    /// "Ameva: An Autonomous Discretization Algorithm", Expert Systems with Applications 36(3).
    pub fn ameva() -> Self {
        Self::of(Score::Ameva)
    }

    /// Stops at this many bins. The default of 1,000 ends CACC on noise, where its score rises with every cut.
    pub fn max_bins(self, max_bins: usize) -> Result<Self, Error> {
        Error::check_bins("max-bins", max_bins).map(|()| Self { max_bins, ..self })
    }
}

impl Discretizer for TopDown {
    fn cuts(&self, column: &Histogram) -> Cuts {
        self.trace(column).cuts
    }

    fn trace(&self, column: &Histogram) -> Trace {
        let mut trace = Trace::new(self.score.name(), NOTHING_TO_SEPARATE, Cuts::default());
        let (values, present) = (column.values(), column.present_classes().collect::<Vec<_>>());
        if values.len() < 2 || present.len() < 2 {
            return trace;
        }
        let mut terms = with_cells!(column, cells => Terms::new(self.score, column, cells, &present));
        terms.expect_bins(2);
        let mut intervals = vec![terms.interval(0, values.len())];
        let (rows, mut score_so_far) = (column.total_weight(), 0.0);
        let stopped = loop {
            let bins = intervals.len();
            if bins >= self.max_bins {
                break "max-bins is reached";
            }
            let sum: f64 = intervals.iter().map(|interval| terms.term(interval.start, interval.end)).sum();
            let candidates = intervals
                .iter()
                .enumerate()
                .filter_map(|(index, interval)| interval.best.map(|(at, gain)| (index, at, gain)));
            let Some((index, at, gain)) =
                candidates.reduce(|best, next| if next.2 > best.2 + tolerance(sum) { next } else { best })
            else {
                break "every value has a bin of its own";
            };
            let score = terms.score(sum + gain, bins + 1, rows);
            let accepted = score > score_so_far + TIE || bins < present.len();
            trace.push(
                if accepted { Action::Split } else { Action::Reject },
                midpoint(values[at - 1], values[at]),
                score,
                score_so_far,
            );
            trace.because((accepted && score <= score_so_far + TIE).then_some("there are fewer bins than classes"));
            if !accepted {
                break "the best cut does not raise the score, and there are as many bins as classes";
            }
            score_so_far = score;
            terms.expect_bins(bins + 2);
            let Interval { start, end, .. } = intervals[index];
            intervals.splice(
                index..=index,
                [(start, at), (at, end)].map(|(start, end)| Interval { start, end, best: None }),
            );
            let rescan_all = self.score.padding() > 0.0 && bins < EXACT_PADDING_BINS;
            for stale in if rescan_all { &mut intervals[..] } else { &mut intervals[index..index + 2] } {
                *stale = terms.interval(stale.start, stale.end);
            }
        };
        trace.stopped = stopped.to_owned();
        trace.cuts = intervals[1..]
            .iter()
            .map(|interval| midpoint(values[interval.start - 1], values[interval.start]))
            .collect();
        trace
    }
}
