//! 95% intervals for measures on one set of test rows. A row counts by its weight.

use crate::measure::{Answered, Confusion, Levels, Outcomes};

const Z: f64 = 1.959_963_984_540_054;

/// A value with its interval. Each is NaN where it is not defined.
#[derive(Clone, Copy, Debug)]
pub struct Figure {
    pub value: f64,
    pub interval: [f64; 2],
}

impl Figure {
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

    /// Of values with their weights.
    pub fn mean(values: impl Iterator<Item = (f64, f64)> + Clone, range: [f64; 2]) -> Self {
        let (sum, rows) =
            values.clone().fold((0.0, 0.0), |sums, (value, weight)| (sums.0 + weight * value, sums.1 + weight));
        let squares: f64 = values.map(|(value, weight)| weight * (value - sum / rows).powi(2)).sum();
        Self::normal(sum / rows, squares / (rows * (rows - 1.0).max(0.0)), range)
    }

    /// Precision, recall and F1. F1 is `2J / (1 + J)`, where `J` is the share of hits among hits and errors.
    pub fn of_class(class: Outcomes) -> [Self; 3] {
        let precision = Self { value: class.precision(), ..Self::share(class.true_positive, class.flagged()) };
        let overlap = Self::share(class.true_positive, class.flagged() + class.false_negative);
        [precision, Self::share(class.true_positive, class.events()), overlap.map(|share| 2.0 * share / (1.0 + share))]
    }

    /// Balanced accuracy, macro F1 and kappa, by the delta method.
    pub fn of_confusion(confusion: &Confusion, classes: usize) -> [Self; 3] {
        let ([balanced, f1, kappa], by_class) = (confusion.class_measures(classes), confusion.outcomes(classes));
        let (rows, accuracy) = (confusion.rows(), confusion.correct() / confusion.rows());
        let count = |has: fn(&&Outcomes) -> bool| by_class.iter().filter(has).count() as f64;
        let (present, named) =
            (count(|class| class.events() > 0.0), count(|class| class.events() + class.flagged() > 0.0));
        let chance = by_class.iter().map(|class| class.events() * class.flagged()).sum::<f64>() / (rows * rows);
        let mut variances = [0.0; 3];
        for &(actual, predicted, weight) in &confusion.0 {
            let (hit, actual, predicted) =
                (f64::from(actual == predicted), by_class[actual as usize], by_class[predicted as usize]);
            let on_f1 = |class: Outcomes| (hit - class.f1()) / (class.events() + class.flagged());
            let on_chance = (actual.flagged() + predicted.events()) / rows - 2.0 * chance;
            let slopes = [
                (hit - actual.recall()) / actual.events() / present,
                (on_f1(actual) + on_f1(predicted)) / named,
                (hit - accuracy - (1.0 - kappa) * on_chance) / (1.0 - chance) / rows,
            ];
            variances.iter_mut().zip(slopes).for_each(|(variance, slope)| *variance += weight * slope * slope);
        }
        let [first, second, third] = variances;
        [
            Self::normal(balanced, first, [0.0, 1.0]),
            Self::normal(f1, second, [0.0, 1.0]),
            Self::normal(kappa, third, [-1.0, 1.0]),
        ]
    }

    /// The mean AUC of some classes, each against the rest, with DeLong's (1988) variance.
    pub fn auc(answered: Answered<'_>, classes: impl Iterator<Item = usize>) -> Self {
        let (mut slopes, mut sum, mut count) = (vec![0.0; answered.actual.len()], 0.0, 0.0);
        for class in classes {
            let levels = Levels::new(answered, class);
            if levels.events == 0.0 || levels.others == 0.0 {
                continue;
            }
            let placements = levels.placements();
            let placed = answered.rows().filter(|row| row.2 > 0.0).map(|(row, label, weight)| {
                let probability = answered.answer.probabilities(row)[class];
                let (_, below, above) = placements[placements.partition_point(|level| level.0 > probability)];
                if label as usize == class { (row, true, below, weight) } else { (row, false, above, weight) }
            });
            let placed: Vec<_> = placed.collect();
            let auc = placed.iter().filter(|row| row.1).map(|row| row.2 * row.3).sum::<f64>() / levels.events;
            for (row, is_event, placement, _) in placed {
                slopes[row] += (placement - auc) / if is_event { levels.events } else { levels.others };
            }
            (sum, count) = (sum + auc, count + 1.0);
        }
        let variance: f64 = answered.rows().map(|(row, _, weight)| weight * (slopes[row] / count).powi(2)).sum();
        Self::logit(sum / count, variance)
    }

    /// Newcombe's (1998) for the difference of two shares, at the threshold where it is greatest.
    pub fn ks(levels: &Levels) -> Self {
        let Some(at) = levels.widest_gap() else { return Self::share(0.0, 0.0) };
        let mut shares = [Self::share(at.true_positive, at.events()), Self::share(at.false_positive, at.others())];
        shares.sort_by(|a, b| a.value.total_cmp(&b.value));
        let ([lower, upper], value) = (shares, levels.ks());
        let reach =
            |side: usize| libm::hypot(upper.interval[side] - upper.value, lower.interval[1 - side] - lower.value);
        Self { value, interval: [(value - reach(0)).max(0.0), (value + reach(1)).min(1.0)] }
    }

    /// The logit interval of Boyd, Eng and Page (2013).
    pub fn average_precision(levels: &Levels) -> Self {
        let value = levels.average_precision();
        Self::logit(value, value * (1.0 - value) / levels.events)
    }
}
