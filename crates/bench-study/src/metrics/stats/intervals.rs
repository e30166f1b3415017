//! 95% intervals for measures on one set of test rows. A row counts by its weight.
//!
//! A variance goes by the rows' *squares*: a relative weight squared, since one row has all of it, or a count as it is.

use super::influence::{Influences, row_weight};
use crate::metrics::measure::{Answered, Confusion, Levels, ThresholdCounts};

const Z: f64 = 1.959_963_984_540_054;

/// A value with its interval. Each is NaN where it is not defined.
#[derive(Clone, Copy, Debug)]
pub struct ValueWithInterval {
    pub value: f64,
    pub interval: [f64; 2],
}

/// The rows on one side of a share.
#[derive(Clone, Copy, Debug)]
pub struct Side {
    pub weight: f64,
    pub squares: f64,
    /// What a further row on this side would weigh.
    pub row_weight: f64,
}

impl ValueWithInterval {
    /// Wilson's at the effective sample size. That is taken with one more row on each side, since a side on which heavy
    /// rows are rare often has none by chance.
    pub fn weighted_share(part: Side, rest: Side) -> Self {
        let [weights, squares] = [
            [part, rest].map(|side| side.weight + side.row_weight),
            [part, rest].map(|side| side.squares + side.row_weight * side.row_weight),
        ];
        let share = weights[0] / (weights[0] + weights[1]);
        let design_effect = (1.0 - share) * squares[0] / weights[0] + share * squares[1] / weights[1];
        let whole = part.weight + rest.weight;
        Self { value: part.weight / whole, ..Self::share(part.weight / design_effect, whole / design_effect) }
    }

    /// The share of `part` in all rows, each given as its weight and its squares.
    pub fn rate(part: [f64; 2], all: [f64; 2]) -> Self {
        let row_weight = row_weight(all[0], all[1]);
        let [weight, squares] = [0, 1].map(|at| (all[at] - part[at]).max(0.0));
        Self::weighted_share(
            Side { weight: part[0], squares: part[1], row_weight },
            Side { weight, squares, row_weight },
        )
    }

    /// One that has no interval.
    pub fn bare(value: f64) -> Self {
        Self { value, interval: [f64::NAN; 2] }
    }

    pub fn accuracy(confusion: &Confusion, squares: &Confusion) -> Self {
        Self::rate([confusion.correct(), squares.correct()], [confusion.rows(), squares.rows()])
    }

    /// The same on another scale, by a rising function.
    pub fn map(self, rising: impl Fn(f64) -> f64) -> Self {
        Self { value: rising(self.value), interval: self.interval.map(rising) }
    }

    /// Rows that all agree give no variance, and so no interval.
    fn normal(value: f64, variance: f64, [least, most]: [f64; 2]) -> Self {
        let margin = if variance > 1e-28 { Z * variance.sqrt() } else { f64::NAN };
        Self { value, interval: [value - margin, value + margin].map(|end| end.clamp(least, most)) }
    }

    /// Normal on the scale of log odds, which keeps the ends between 0 and 1.
    fn logit(value: f64, variance: f64) -> Self {
        let slope = value * (1.0 - value);
        let scaled = Self::normal(libm::log(value / (1.0 - value)), variance / (slope * slope), [f64::MIN, f64::MAX]);
        let has_room = value > 1e-12 && value < 1.0 - 1e-12;
        Self {
            value,
            interval: scaled.interval.map(|end| if has_room { 1.0 / (1.0 + libm::exp(-end)) } else { f64::NAN }),
        }
    }

    /// Wilson's (1927).
    pub fn share(part: f64, whole: f64) -> Self {
        let margin = Z * (part * (whole - part).max(0.0) / whole + Z * Z / 4.0).sqrt();
        let interval =
            [-margin, margin].map(|margin| ((part + Z * Z / 2.0 + margin) / (whole + Z * Z)).clamp(0.0, 1.0));
        Self { value: part / whole, interval }
    }

    /// Of values with their weights and squares.
    pub fn mean(values: impl Iterator<Item = (f64, f64, f64)> + Clone, range: [f64; 2]) -> Self {
        let total: f64 = values.clone().map(|(_, weight, _)| weight).sum();
        let mean = values.clone().map(|(value, weight, _)| weight * value).sum::<f64>() / total;
        let row_weight = row_weight(total, values.clone().map(|(_, _, square)| square).sum());
        let deviations: f64 = values.map(|(value, _, square)| square * (value - mean).powi(2)).sum();
        Self::normal(mean, deviations / (total * (total - row_weight).max(0.0)), range)
    }

    /// Precision, recall and F1. F1 is `2J / (1 + J)`, where `J` is the share of hits among hits and errors.
    pub fn of_class(class: ThresholdCounts, squares: ThresholdCounts) -> [Self; 3] {
        let of_event = row_weight(class.events(), squares.events());
        let of_other = row_weight(class.others(), squares.others());
        let hits = Side { weight: class.true_positive, squares: squares.true_positive, row_weight: of_event };
        let misses = Side { weight: class.false_negative, squares: squares.false_negative, row_weight: of_event };
        let alarms = Side { weight: class.false_positive, squares: squares.false_positive, row_weight: of_other };
        let errors = Side {
            weight: misses.weight + alarms.weight,
            squares: misses.squares + alarms.squares,
            row_weight: of_event.max(of_other),
        };
        [
            Self { value: class.precision(), ..Self::weighted_share(hits, alarms) },
            Self::weighted_share(hits, misses),
            Self::weighted_share(hits, errors).map(|share| 2.0 * share / (1.0 + share)),
        ]
    }

    /// Balanced accuracy, macro F1 and kappa, by the delta method.
    pub fn of_confusion(confusion: &Confusion, squares: &Confusion, classes: usize) -> [Self; 3] {
        let [balanced, f1, kappa] = confusion.class_measures(classes);
        let by_class = confusion.outcomes(classes);
        let rows = confusion.rows();
        let accuracy = confusion.correct() / confusion.rows();
        let count = |has: fn(&&ThresholdCounts) -> bool| by_class.iter().filter(has).count() as f64;
        let present = count(|class| class.events() > 0.0);
        let named = count(|class| class.events() + class.flagged() > 0.0);
        let chance = by_class.iter().map(|class| class.events() * class.flagged()).sum::<f64>() / (rows * rows);
        let mut variances = [0.0; 3];
        for &(actual, predicted, square) in &squares.0 {
            let hit = f64::from(actual == predicted);
            let actual = by_class[actual as usize];
            let predicted = by_class[predicted as usize];
            let on_f1 = |class: ThresholdCounts| (hit - class.f1()) / (class.events() + class.flagged());
            let on_chance = (actual.flagged() + predicted.events()) / rows - 2.0 * chance;
            let slopes = [
                (hit - actual.recall()) / actual.events() / present,
                (on_f1(actual) + on_f1(predicted)) / named,
                (hit - accuracy - (1.0 - kappa) * on_chance) / (1.0 - chance) / rows,
            ];
            variances.iter_mut().zip(slopes).for_each(|(variance, slope)| *variance += square * slope * slope);
        }
        let [first, second, third] = variances;
        [
            Self::normal(balanced, first, [0.0, 1.0]),
            Self::normal(f1, second, [0.0, 1.0]),
            Self::normal(kappa, third, [-1.0, 1.0]),
        ]
    }

    /// The mean AUC of some classes, each against the rest, with DeLong's (1988) variance. `squares` is by row.
    pub fn auc(answered: Answered<'_>, squares: &[f64], classes: impl Iterator<Item = usize>) -> Self {
        let auc = Influences::of_auc(answered, squares, classes);
        Self::logit(auc.value, auc.variance())
    }

    /// Newcombe's (1998) for the difference of two shares, at the threshold where it is greatest.
    pub fn ks(levels: &Levels, squares: ThresholdCounts) -> Self {
        let Some(at) = levels.widest_gap() else { return Self::share(0.0, 0.0) };
        let share = |part: f64, whole: f64, squares: f64| {
            let row_weight = row_weight(whole, squares);
            Self::share(part / row_weight, whole / row_weight)
        };
        let mut shares = [
            share(at.true_positive, at.events(), squares.events()),
            share(at.false_positive, at.others(), squares.others()),
        ];
        shares.sort_by(|a, b| a.value.total_cmp(&b.value));
        let [lower, upper] = shares;
        let value = levels.ks();
        let reach =
            |side: usize| libm::hypot(upper.interval[side] - upper.value, lower.interval[1 - side] - lower.value);
        Self { value, interval: [(value - reach(0)).max(0.0), (value + reach(1)).min(1.0)] }
    }

    /// The logit interval of Boyd, Eng and Page (2013), with the design effect that a precision of this size has.
    pub fn average_precision(levels: &Levels, squares: ThresholdCounts) -> Self {
        let value = levels.average_precision();
        let of_event = row_weight(levels.events, squares.events());
        let of_other = row_weight(levels.others, squares.others());
        let design_effect = of_event + value * (of_other - of_event).max(0.0);
        Self::logit(value, value * (1.0 - value) * design_effect / levels.events)
    }
}
