//! One normal curve a class, in each tool's convention.

use std::f64::consts::FRAC_1_SQRT_2;

use discretize::{RankedColumn, with_class_count};
use serde::{Deserialize, Serialize};

use super::SCRATCH;
use super::far::{Bell, FARTHEST, is_far};
use super::moments::Moments;
use super::settings::E1071_THRESHOLD;
use crate::binning::summary::TrainingSummary;
use crate::{Convention, NaiveBayes, NormalTerm, TemporalKind, Training, readable};

/// `ln √(2π)`.
pub(super) const LOG_ROOT_TWO_PI: f64 = 0.918_938_533_204_672_7;
/// The logarithm of the smallest positive double, below which R's `dnorm` is 0.
const LOG_UNDERFLOW: f64 = -744.44;
/// The least that Weka lets a factor be.
const WEKA_LEAST_MASS: f64 = 1e-75;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Normals {
    means: Vec<f64>,
    deviations: Vec<f64>,
    /// Weka's step of rounding.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    precision: Option<f64>,
}

/// Keeps a deviation where its reciprocal and logarithm are finite.
pub(super) fn usable(deviation: f64) -> f64 {
    deviation.clamp(f64::MIN_POSITIVE, f64::MAX)
}

/// The mean gap between a column's distinct training values.
fn weka_precision(training: &Training<'_>, column: &RankedColumn) -> Option<f64> {
    training.with_histogram(column, |histogram| {
        histogram.drop_infinities();
        // Summed gap by gap, as Weka does: the last bit decides how halves round.
        let gaps = histogram.values().windows(2).map(|pair| pair[1] - pair[0]);
        let count = gaps.len();
        (count > 0).then(|| usable(gaps.sum::<f64>() / count as f64))
    })
}

/// The largest deviation of any column with every row counted once, as `GaussianNB` takes it.
fn widest_unweighted<'a>(training: &Training<'_>, columns: impl Iterator<Item = &'a RankedColumn>) -> f64 {
    let mut numbers = Vec::new();
    let deviation = |column: &RankedColumn| {
        column.values(&training.rows, &mut numbers);
        Moments::of(&mut numbers).deviation(0.0)
    };
    columns.map(deviation).fold(0.0, f64::max)
}

fn round_to(precision: f64, number: f64) -> f64 {
    let rounded = (number / precision).round_ties_even() * precision;
    if rounded.is_finite() { rounded } else { number }
}

/// The curves of each attribute that `unbinned` gives a column for, and its moments in each class.
pub(super) fn fit<'a>(
    settings: &NaiveBayes,
    training: &Training<'_>,
    summary: &TrainingSummary,
    unbinned: impl Fn(usize) -> Option<&'a RankedColumn> + Sync,
) -> (Vec<Option<Normals>>, Vec<Vec<Moments>>) {
    let rows_by_class = training.rows_by_class();
    let weights = training.weights_by_class();
    let is_plain = training.weights().is_none() && settings.convention != Convention::Weka;
    let columns: Vec<_> = (0..training.data.columns.len()).map(&unbinned).collect();
    let is_matrix = columns.iter().flatten().any(|column| column.is_strided());
    let at_once = if is_plain && is_matrix { Moments::of_plain_columns(&columns, &rows_by_class) } else { Vec::new() };
    let measured = training.map(columns.len(), |index| {
        let column = unbinned(index)?;
        let precision = (settings.convention == Convention::Weka).then(|| weka_precision(training, column)).flatten();
        let classes: Vec<Moments> = SCRATCH.with_borrow_mut(|scratch| {
            let mut measure = |class: usize| {
                column.values(&rows_by_class[class], &mut scratch.numbers);
                if let Some(precision) = precision {
                    scratch.numbers.iter_mut().for_each(|number| *number = round_to(precision, *number));
                }
                Moments::of_rows(&mut scratch.numbers, weights.as_ref().map(|weights| &weights[class][..]))
            };
            let known = |class: usize| at_once.get(class)?[index];
            (0..rows_by_class.len()).map(|class| known(class).unwrap_or_else(|| measure(class))).collect()
        });
        Some((classes, precision))
    });
    let (moments, precisions): (Vec<_>, Vec<_>) = measured.into_iter().map(Option::unwrap_or_default).unzip();
    let fractional = training.weights().is_some_and(|weights| weights.iter().any(|weight| weight.fract() != 0.0));
    let widest = (fractional && settings.convention == Convention::Sklearn)
        .then(|| widest_unweighted(training, (0..moments.len()).filter_map(&unbinned)));
    (curves(settings, summary, &moments, &precisions, widest), moments)
}

/// From each column's moments by class; nothing for a constant column. `widest` replaces the largest deviation of any.
pub(super) fn curves(
    settings: &NaiveBayes,
    summary: &TrainingSummary,
    moments: &[Vec<Moments>],
    precisions: &[Option<f64>],
    widest: Option<f64>,
) -> Vec<Option<Normals>> {
    let pooled: Vec<Moments> = moments.iter().map(|classes| Moments::pooled(classes)).collect();
    let widest = widest.unwrap_or_else(|| pooled.iter().map(|overall| overall.deviation(0.0)).fold(0.0, f64::max));
    let floor = settings.variance_floor.sqrt();
    let normals = |index: usize| {
        let classes = &moments[index];
        let overall = pooled[index];
        let precision = precisions.get(index).copied().flatten();
        let deviation = |class: Moments| match settings.convention {
            Convention::Sklearn => libm::hypot(class.deviation(0.0), floor * widest),
            Convention::Weka => class.deviation(0.0).max(precision.unwrap_or(0.0) / 6.0),
            Convention::E1071 if class.spread == 0.0 => E1071_THRESHOLD,
            Convention::E1071 => class.deviation(1.0),
            Convention::Textbook | Convention::Makarevich => class.deviation(1.0).max(floor * overall.deviation(1.0)),
        };
        // A class without a value in this column takes the column's own curve.
        let classes = classes.iter().enumerate().map(|(class, moments)| {
            if moments.rows > 0.0 { moments.reweighted(1.0 / summary.row_weight(class)) } else { overall }
        });
        let (means, deviations) = classes.map(|class| (class.mean, usable(deviation(class)))).unzip();
        Normals { means, deviations, precision }
    };
    (0..moments.len()).map(|index| (pooled[index].spread > 0.0).then(|| normals(index))).collect()
}

/// A distance along a column. Densities of dates are by the second, so that is their unit.
pub(super) fn width_text(width: f64, temporal: Option<TemporalKind>) -> String {
    readable(width) + if temporal.is_some() { " s" } else { "" }
}

fn normal_cdf(z: f64) -> f64 {
    let tail = 0.5 * libm::erfc(z.abs() * FRAC_1_SQRT_2);
    if z > 0.0 { 1.0 - tail } else { tail }
}

impl Normals {
    pub fn add_logs(&self, numbers: &[f64], weight: f64, convention: Convention, scores: &mut [f64]) {
        let curves: Vec<[f64; 3]> = self
            .means
            .iter()
            .zip(&self.deviations)
            .map(|(&mean, &sd)| [mean, 1.0 / sd, -libm::log(sd) - LOG_ROOT_TWO_PI])
            .collect();

        if let Some(precision) = self.precision {
            add_each(&curves, numbers, weight, scores, |number, [mean, per_deviation, _]| {
                let offset = round_to(precision, number) - mean;
                let below = |edge: f64| normal_cdf((offset + edge) * per_deviation);
                libm::log((below(precision / 2.0) - below(-precision / 2.0)).max(WEKA_LEAST_MASS))
            });
        } else if convention == Convention::E1071 {
            add_each(&curves, numbers, weight, scores, |number, curve| {
                let log = density(number, curve);
                if log.min(log - curve[2]) < LOG_UNDERFLOW { libm::log(E1071_THRESHOLD) } else { log }
            });
        } else {
            let done = add_in_fours(&curves, numbers, weight, scores);
            let numbers = &numbers[done..];
            let scores = &mut scores[done * curves.len()..];
            with_class_count!(curves.len(), k => add_each(&curves[..k], numbers, weight, scores, density));
        }
    }

    /// Whether every number is near the widest curve, which is quick to see.
    pub fn are_all_near(&self, numbers: &[f64]) -> bool {
        let widest = self.means.iter().zip(&self.deviations).max_by(|a, b| a.1.total_cmp(b.1));
        widest.is_some_and(|(&mean, &deviation)| {
            !numbers.iter().fold(false, |any, &number| any | is_far(number, mean, deviation))
        })
    }

    pub fn is_far(&self, number: f64) -> bool {
        self.means.iter().zip(&self.deviations).all(|(&mean, &deviation)| is_far(number, mean, deviation))
    }

    /// Nothing for Weka's, whose factors are no densities.
    pub fn term(&self, attribute: usize, weight: f64, convention: Convention) -> Option<NormalTerm> {
        let curve = |(&mean, &sd): (&f64, &f64)| [mean, sd, -libm::log(sd) - LOG_ROOT_TWO_PI];
        let curves = self.means.iter().zip(&self.deviations).map(curve).collect();
        let floor = (convention == Convention::E1071).then(|| [LOG_UNDERFLOW, libm::log(E1071_THRESHOLD)]);
        self.precision.is_none().then_some(NormalTerm { attribute, weight, curves, floor })
    }

    pub fn bells(&self) -> Vec<Bell> {
        let bell = |(&centre, &width): (&f64, &f64)| Bell { centre, width, log_peak: -libm::log(width) };
        self.means.iter().zip(&self.deviations).map(bell).collect()
    }

    pub fn working(&self, class: usize, temporal: Option<TemporalKind>) -> String {
        let mean = temporal.map_or_else(|| readable(self.means[class]), |temporal| temporal.text(self.means[class]));
        let curve = format!("normal(mean {mean}, sd {})", width_text(self.deviations[class], temporal));
        self.precision.map_or_else(
            || curve.clone(),
            |precision| format!("{curve} over a step of {}", width_text(precision, temporal)),
        )
    }

    pub fn is_intact(&self, classes: usize) -> bool {
        let sized = self.means.len() == classes && self.deviations.len() == classes;
        sized
            && self.means.iter().all(|mean| mean.is_finite())
            && self.deviations.iter().chain(&self.precision).all(|&sd| sd == usable(sd))
    }
}

#[inline(always)]
fn add_each(
    curves: &[[f64; 3]],
    numbers: &[f64],
    weight: f64,
    scores: &mut [f64],
    log_density: impl Fn(f64, [f64; 3]) -> f64,
) {
    for (scores, &number) in scores.chunks_exact_mut(curves.len()).zip(numbers) {
        if number.is_finite() {
            scores.iter_mut().zip(curves).for_each(|(score, &curve)| *score += weight * log_density(number, curve));
        }
    }
}

/// The logarithm, from a curve's mean, the reciprocal of its deviation, and the logarithm of its peak.
#[inline(always)]
fn density(number: f64, [mean, per_deviation, peak]: [f64; 3]) -> f64 {
    let squared = ((number - mean) * per_deviation).powi(2);
    peak - 0.5 * if squared < FARTHEST { squared } else { FARTHEST }
}

/// For two or three classes and finite numbers, adds four rows' densities at a time, which fill the processor's vectors.
/// Returns how many rows it did.
#[multiversion::multiversion(targets("x86_64+avx+avx2"))]
fn add_in_fours(curves: &[[f64; 3]], numbers: &[f64], weight: f64, scores: &mut [f64]) -> usize {
    #[inline(always)]
    fn add<const CELLS: usize>(curves: &[[f64; 3]], numbers: &[f64], weight: f64, scores: &mut [f64]) {
        let curves: [[f64; 3]; CELLS] = std::array::from_fn(|at| curves[at % curves.len()]);
        for (scores, four) in scores.as_chunks_mut::<CELLS>().0.iter_mut().zip(numbers.as_chunks::<4>().0) {
            let four = *four;
            let mut sums = *scores;
            for at in 0..CELLS {
                sums[at] += weight * density(four[4 * at / CELLS], curves[at]);
            }
            *scores = sums;
            // Without it the compiler makes vectors across the fours, and spends its time shuffling them.
            std::hint::black_box(());
        }
    }
    match (curves.len(), numbers.iter().fold(true, |all, number| all & number.is_finite())) {
        (2, true) => add::<8>(curves, numbers, weight, scores),
        (3, true) => add::<12>(curves, numbers, weight, scores),
        _ => return 0,
    }
    numbers.len() / 4 * 4
}
