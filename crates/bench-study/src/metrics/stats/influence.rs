//! What each test row does to a measure. That gives its variance, and a paired test of two models on the same rows.
//!
//! `squares` is by row: a relative weight squared, since one row has all of it, or a count as it is.

use super::Estimate;
use crate::metrics::measure::{Answered, Levels, Measure};

/// The weight of one row's worth of evidence; 1 without rows.
pub fn row_weight(weight: f64, squares: f64) -> f64 {
    if weight > 0.0 { squares / weight } else { 1.0 }
}

/// The root of n (n − 1), by which deviations are divided for a sample variance of their mean.
fn divisor(weight: f64, squares: f64) -> f64 {
    (weight * (weight - row_weight(weight, squares))).sqrt()
}

/// A measure on some rows.
#[derive(Clone, Debug, PartialEq)]
pub struct Influences {
    pub value: f64,
    /// Their squares sum to its variance.
    pub by_row: Vec<f64>,
    /// Of its t distribution; infinite for a normal one.
    pub freedom: f64,
}

impl Influences {
    /// The measures that have them. Gini is the AUC on another scale.
    pub const MEASURES: [Measure; 4] = [Measure::Accuracy, Measure::LogLoss, Measure::Brier, Measure::Auc];

    /// Nothing for another measure, or for one that the classifier's answer does not allow.
    pub fn of(measure: Measure, answered: Answered<'_>, squares: &[f64]) -> Option<Self> {
        let mean = |of_row: &dyn Fn(usize, u32) -> f64| Some(Self::of_mean(answered, squares, of_row));
        let classes = answered.answer.classes();
        match measure {
            _ if !answered.allows(measure) => None,
            Measure::Accuracy => mean(&|row, label| f64::from(answered.answer.predicted()[row] == label)),
            Measure::LogLoss => mean(&|row, label| -libm::log(answered.own_probability(row, label))),
            Measure::Brier => mean(&|row, label| answered.squared_error(row, label) / answered.brier_scale()),
            Measure::Auc => Some(Self::of_auc(answered, squares, usize::from(classes == 2)..classes)),
            _ => None,
        }
    }

    fn of_mean(answered: Answered<'_>, squares: &[f64], of_row: &dyn Fn(usize, u32) -> f64) -> Self {
        let (total, all_squares) = (answered.weight(), squares.iter().sum());
        let value = answered.rows().map(|(row, label, weight)| weight * of_row(row, label)).sum::<f64>() / total;
        let divisor = divisor(total, all_squares);
        let by_row =
            answered.rows().map(|(row, label, _)| squares[row].sqrt() * (of_row(row, label) - value) / divisor);
        Self { value, by_row: by_row.collect(), freedom: total / row_weight(total, all_squares) - 1.0 }
    }

    /// The mean AUC of some classes, each against the rest, by DeLong's (1988) placements.
    pub fn of_auc(answered: Answered<'_>, squares: &[f64], classes: impl Iterator<Item = usize>) -> Self {
        let mut slopes = vec![0.0; answered.actual.len()];
        let mut sum = 0.0;
        let mut count = 0.0;
        for class in classes {
            let levels = Levels::new(answered, class);
            if levels.events == 0.0 || levels.others == 0.0 {
                continue;
            }
            let placements = levels.placements();
            let placed = answered.rows().filter(|row| row.2 > 0.0).map(|(row, label, weight)| {
                let score = answered.answer.scores(row)[class];
                let (_, below, above) = placements[placements.partition_point(|level| level.0 > score)];
                if label as usize == class { (row, true, below, weight) } else { (row, false, above, weight) }
            });
            let placed: Vec<_> = placed.collect();
            let auc = placed.iter().filter(|row| row.1).map(|row| row.2 * row.3).sum::<f64>() / levels.events;
            let of_side = |(side, weight): (bool, f64)| {
                divisor(weight, placed.iter().filter(|row| row.1 == side).map(|row| squares[row.0]).sum())
            };
            let divisors = [(false, levels.others), (true, levels.events)].map(of_side);
            for (row, is_event, placement, _) in placed {
                slopes[row] += (placement - auc) / divisors[usize::from(is_event)];
            }
            (sum, count) = (sum + auc, count + 1.0);
        }
        let by_row = squares.iter().zip(slopes).map(|(square, slope)| square.sqrt() * slope / count).collect();
        Self { value: sum / count, by_row, freedom: f64::INFINITY }
    }

    /// The Gini coefficient's, if these are the AUC's.
    pub fn as_gini(&self) -> Self {
        Self { value: 2.0 * self.value - 1.0, by_row: self.by_row.iter().map(|own| 2.0 * own).collect(), ..*self }
    }

    pub fn variance(&self) -> f64 {
        self.by_row.iter().map(|own| own * own).sum()
    }

    /// This measure less another model's on the same rows: DeLong's test for the AUC, and the paired t-test for a mean.
    pub fn less(&self, other: &Self) -> Estimate {
        let variance: f64 = self.by_row.iter().zip(&other.by_row).map(|(own, other)| (own - other).powi(2)).sum();
        Estimate::of(self.value - other.value, variance.sqrt(), self.freedom)
    }
}
