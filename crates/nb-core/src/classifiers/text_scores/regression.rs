//! Logistic regression on a text's features, with its penalty chosen out of fold.
//!
//! A feature is penalised less the more the classes differ in it, after Wang and Manning (2012), "Baselines and Bigrams".

use crate::math::lbfgs::minimise;
use crate::{Error, Training};

pub const FOLDS: usize = 5;
/// The prior variances of a coefficient, which are tried in turn for as long as they gain.
const VARIANCES: [f64; 8] = [0.03, 0.125, 0.5, 2.0, 8.0, 32.0, 128.0, 512.0];

pub struct Example {
    /// Its features' place among all.
    pub features: std::ops::Range<usize>,
    /// Its class among the outputs, or past them for the reference.
    pub target: usize,
    pub weight: f64,
    pub fold: usize,
}

pub struct Design {
    pub examples: Vec<Example>,
    pub features: Vec<(u32, f32)>,
    /// The number of distinct features. The intercept follows them.
    pub width: usize,
    /// By output, the scores of the class frequencies. A single output is the log odds of two classes.
    pub prior: Vec<f64>,
}

/// Replaces `scores` with what coefficients by feature and output, with the intercept last, add to the prior.
pub fn score(coefficients: &[f64], features: &[(u32, f32)], scores: &mut [f64]) {
    let outputs = scores.len();
    scores.copy_from_slice(&coefficients[coefficients.len() - outputs..]);
    for &(feature, value) in features {
        scores
            .iter_mut()
            .zip(&coefficients[feature as usize * outputs..])
            .for_each(|(score, own)| *score += f64::from(value) * own);
    }
}

/// The logarithm of the summed exponentials, where a single score stands against a 0.
pub fn log_total(scores: impl Iterator<Item = f64> + Clone, outputs: usize) -> f64 {
    let all = scores.chain((outputs == 1).then_some(0.0));
    let top = all.clone().fold(f64::MIN, f64::max);
    top + libm::log(all.map(|score| libm::exp(score - top)).sum())
}

impl Design {
    /// The weighted log loss of some examples. It adds their gradient, if there is room for one.
    fn loss(&self, coefficients: &[f64], is_wanted: impl Fn(usize) -> bool, gradient: &mut [f64]) -> f64 {
        let (outputs, mut loss) = (self.prior.len(), 0.0);
        let mut scores = vec![0.0; outputs];
        for example in self.examples.iter().filter(|example| is_wanted(example.fold)) {
            let features = &self.features[example.features.clone()];
            score(coefficients, features, &mut scores);
            scores.iter_mut().zip(&self.prior).for_each(|(score, prior)| *score += prior);
            let total = log_total(scores.iter().copied(), outputs);
            loss += example.weight * (total - scores.get(example.target).unwrap_or(&0.0));
            if gradient.is_empty() {
                continue;
            }
            for (output, score) in scores.iter_mut().enumerate() {
                *score = example.weight * (libm::exp(*score - total) - f64::from(output == example.target));
            }
            for &(feature, value) in features.iter().chain(&[(self.width as u32, 1.0)]) {
                gradient[feature as usize * outputs..]
                    .iter_mut()
                    .zip(&scores)
                    .for_each(|(sum, residual)| *sum += f64::from(value) * residual);
            }
        }
        loss
    }

    /// By coefficient, the root of its feature's widest log ratio between two classes outside a fold. Their mean square is 1.
    fn scales(&self, fold: usize) -> Vec<f64> {
        let classes = self.prior.len().max(2);
        let (mut rows, mut totals) = (vec![1.0; self.width * classes], vec![self.width as f64; classes]);
        for example in self.examples.iter().filter(|example| example.fold != fold) {
            let class = example.target.min(classes - 1);
            totals[class] += example.weight * example.features.len() as f64;
            self.features[example.features.clone()]
                .iter()
                .for_each(|own| rows[own.0 as usize * classes + class] += example.weight);
        }
        let ratio = |rows: &[f64]| {
            let shares = || rows.iter().zip(&totals).map(|(rows, total)| rows / total);
            libm::log(shares().fold(0.0, f64::max) / shares().fold(f64::MAX, f64::min))
        };
        let ratios = Vec::from_iter(rows.chunks_exact(classes).map(ratio));
        let mean = (ratios.iter().sum::<f64>() / self.width as f64).max(1e-12);
        // The intercept is in every row, so a small scale suits it. Its penalty is none.
        let scales = ratios.iter().map(|ratio| (ratio / mean).sqrt()).chain([0.1]);
        scales.flat_map(|scale| std::iter::repeat_n(scale, self.prior.len())).collect()
    }

    /// Moves coefficients, which are in units of their `scales`, to their best outside a fold. Gives them in plain units.
    fn improve(&self, fold: usize, scales: &[f64], variance: f64, point: &mut Vec<f64>) -> Vec<f64> {
        let plain = |point: &[f64]| Vec::from_iter(point.iter().zip(scales).map(|(own, scale)| own * scale));
        let penalised = self.width * self.prior.len();
        minimise(point, |point, gradient| {
            gradient.fill(0.0);
            let loss = self.loss(&plain(point), |own| own != fold, gradient);
            gradient.iter_mut().zip(scales).for_each(|(slope, scale)| *slope *= scale);
            gradient.iter_mut().zip(&point[..penalised]).for_each(|(slope, own)| *slope += own / variance);
            loss + point[..penalised].iter().map(|own| own * own).sum::<f64>() / (2.0 * variance)
        });
        plain(point)
    }

    /// By fold, the coefficients that were fitted without it.
    pub fn fit(&self, training: &Training<'_>) -> Result<Vec<Vec<f64>>, Error> {
        let scales = training.map(FOLDS, |fold| self.scales(fold));
        let mut points = vec![vec![0.0; scales[0].len()]; FOLDS];
        let mut best = (f64::INFINITY, points.clone());
        for variance in VARIANCES.into_iter().filter(|_| self.width > 0) {
            let fitted = training.map_until_cancelled(FOLDS, |fold| {
                let mut point = points[fold].clone();
                let coefficients = self.improve(fold, &scales[fold], variance, &mut point);
                (self.loss(&coefficients, |own| own == fold, &mut []), (point, coefficients))
            })?;
            let loss: f64 = fitted.iter().map(|own| own.0).sum();
            if loss.is_nan() || loss >= best.0 {
                break;
            }
            (points, best.1) = fitted.into_iter().map(|own| own.1).unzip();
            best.0 = loss;
        }
        Ok(best.1)
    }
}
