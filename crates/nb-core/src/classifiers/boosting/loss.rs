//! What boosting minimises, and the scores that a row has for it.

use super::with_outputs;
use crate::binning::summary::TrainingSummary;
use crate::math::log_loss::logistic_derivatives;
use crate::math::{lanes, single};

/// So many rows are worked on together, so that their exponentials fill the processor's vectors.
const RUN: usize = 256;

/// A loss over rows that each have a score for every output. A row's target is the position of its class among the
/// outputs, or past them for the reference class.
pub trait Loss: Sync {
    /// Writes, for each row, its gradient in each output and then its hessian in each.
    fn derivatives(&self, scores: &[f32], targets: &[u32], weights: &[f64], derivatives: &mut [f32]);

    /// The loss of these rows together.
    fn summed(&self, scores: &[f32], targets: &[u32], weights: &[f64]) -> f64;

    /// What its hessians have been multiplied by, to keep a step from overshooting.
    fn damping(&self) -> f32 {
        1.0
    }
}

/// Two classes, with the second's log odds as the one score.
pub struct Logistic;

#[multiversion::multiversion(targets("x86_64+avx512f+avx512bw+avx512vl+avx2", "x86_64+avx2"))]
fn all_logistic_derivatives(scores: &[f32], targets: &[u32], weights: &[f64], derivatives: &mut [f32]) {
    let rows = scores.iter().zip(targets.iter().zip(weights));
    for (pair, (&score, (&target, &weight))) in derivatives.as_chunks_mut().0.iter_mut().zip(rows) {
        *pair = logistic_derivatives(score, target == 0, weight as f32);
    }
}

#[multiversion::multiversion(targets("x86_64+avx512f+avx512bw+avx512vl+avx2", "x86_64+avx2"))]
fn logistic_loss(scores: &[f32], targets: &[u32], weights: &[f64]) -> f64 {
    let (mut total, mut losses) = (0.0, [0.0; RUN]);
    for (scores, (targets, weights)) in scores.chunks(RUN).zip(targets.chunks(RUN).zip(weights.chunks(RUN))) {
        for ((loss, &score), (&target, &weight)) in losses.iter_mut().zip(scores).zip(targets.iter().zip(weights)) {
            let shortfall = if (score > 0.0) == (target == 0) { 0.0 } else { score.abs() };
            *loss = weight as f32 * (shortfall + single::log(1.0 + single::exp_of_negative(-score.abs())));
        }
        total += f64::from(lanes::sum(&losses[..scores.len()]));
    }
    total
}

impl Loss for Logistic {
    fn derivatives(&self, scores: &[f32], targets: &[u32], weights: &[f64], derivatives: &mut [f32]) {
        all_logistic_derivatives(scores, targets, weights, derivatives);
    }

    fn summed(&self, scores: &[f32], targets: &[u32], weights: &[f64]) -> f64 {
        logistic_loss(scores, targets, weights)
    }
}

/// More classes, with a score for each.
pub struct Softmax;

#[inline(always)]
fn highest(scores: &[f32]) -> f32 {
    scores.iter().fold(f32::MIN, |top, &score| if score > top { score } else { top })
}

/// Each class's odds against its row's likeliest.
#[multiversion::multiversion(targets("x86_64+avx512f+avx512bw+avx512vl+avx2", "x86_64+avx2"))]
fn odds_against_top(scores: &[f32], outputs: usize) -> Vec<f32> {
    let mut odds = scores.to_vec();
    with_outputs!(outputs, width => for row in odds.chunks_exact_mut(width) {
        let top = highest(row);
        row.iter_mut().for_each(|score| *score -= top);
    });
    for odds in &mut odds {
        *odds = single::exp_of_negative(*odds);
    }
    odds
}

impl Loss for Softmax {
    fn derivatives(&self, scores: &[f32], targets: &[u32], weights: &[f64], derivatives: &mut [f32]) {
        let outputs = scores.len() / targets.len().max(1);
        let mut rows = targets.iter().zip(weights);
        for (scores, derivatives) in scores.chunks(RUN * outputs).zip(derivatives.chunks_mut(RUN * 2 * outputs)) {
            let odds = odds_against_top(scores, outputs);
            with_outputs!(outputs, width => {
                let run = odds.chunks_exact(width).zip(derivatives.chunks_exact_mut(2 * width));
                for ((odds, derivatives), (&target, &weight)) in run.zip(&mut rows) {
                    let (weight, scale) = (weight as f32, 1.0 / odds.iter().sum::<f32>());
                    for output in 0..width {
                        let chance = odds[output] * scale;
                        derivatives[output] = -weight * chance;
                        derivatives[width + output] = weight * chance * (1.0 - chance) * self.damping();
                    }
                    derivatives[target as usize] += weight;
                }
            });
        }
    }

    fn summed(&self, scores: &[f32], targets: &[u32], weights: &[f64]) -> f64 {
        let outputs = (scores.len() / targets.len().max(1)).max(1);
        let odds = odds_against_top(scores, outputs);
        let of_row = |row: usize| {
            let (scores, odds) = (&scores[row * outputs..][..outputs], &odds[row * outputs..][..outputs]);
            f64::from(highest(scores) - scores[targets[row] as usize] + single::log(odds.iter().sum())) * weights[row]
        };
        (0..targets.len()).map(of_row).sum()
    }

    /// All classes move at once, and the diagonal of the hessian does not know that.
    fn damping(&self) -> f32 {
        2.0
    }
}

/// Which class each of a row's scores belongs to. Of two classes only the second has a score, the
/// log odds. A class without training rows has none.
pub struct Outputs {
    pub classes: Vec<usize>,
    /// The class whose score is always 0.
    pub reference: Option<usize>,
}

impl Outputs {
    pub fn new(summary: &TrainingSummary) -> Self {
        let mut classes: Vec<usize> =
            (0..summary.classes()).filter(|&class| summary.class_weights[class] > 0.0).collect();
        let reference = (classes.len() == 2).then(|| classes.remove(0));
        Self { classes, reference }
    }

    pub fn len(&self) -> usize {
        self.classes.len()
    }

    /// A class's position among the outputs; past them for the reference class.
    pub fn target(&self, label: u32) -> u32 {
        self.classes.binary_search(&(label as usize)).map_or(u32::MAX, |at| at as u32)
    }

    pub fn loss(&self) -> &'static dyn Loss {
        if self.len() == 1 { &Logistic } else { &Softmax }
    }

    /// Whether there are two classes or more to tell apart.
    pub fn has_two_classes(&self) -> bool {
        self.reference.is_some() || self.len() > 1
    }

    /// The scores of a model that knows only the class frequencies.
    pub fn prior(&self, summary: &TrainingSummary) -> Vec<f64> {
        let whole = self.reference.map_or(summary.rows(), |class| summary.class_weights[class]);
        self.classes.iter().map(|&class| libm::log(summary.class_weights[class] / whole)).collect()
    }

    /// Rows of scores as rows with a number for every class.
    pub fn by_class(&self, scores: &[f64], classes: usize) -> Vec<f64> {
        let mut all = vec![0.0; scores.len() / self.len() * classes];
        for (all, scores) in all.chunks_exact_mut(classes).zip(scores.chunks_exact(self.len())) {
            self.classes.iter().zip(scores).for_each(|(&class, &score)| all[class] = score);
        }
        all
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_losses_agree_with_arithmetic() {
        // The chances are 1/8, 2/8 and 5/8, and the row is of the second class.
        let (scores, mut found) = ([1.0_f32, 2.0, 5.0].map(f32::ln), [0.0; 6]);
        Softmax.derivatives(&scores, &[1], &[8.0], &mut found);
        assert!(found.iter().zip([-1.0, 6.0, -5.0, 1.75, 3.0, 3.75]).all(|(a, b)| (a - b).abs() < 1e-5));
        assert!((Softmax.summed(&scores, &[1], &[8.0]) - 8.0 * 4.0_f64.ln()).abs() < 1e-4);
        // Odds of 3, for an event and for a row of the reference class.
        let expected = (4.0_f64 / 3.0).ln() + 2.0 * 4.0_f64.ln();
        assert!((Logistic.summed(&[3.0_f32.ln(); 2], &[0, u32::MAX], &[1.0, 2.0]) - expected).abs() < 1e-5);
    }

    /// The derivatives must be those of the loss itself.
    #[test]
    fn derivatives_match_finite_differences() {
        let cases: [(&dyn Loss, &[f32], u32); 3] =
            [(&Logistic, &[0.7], 0), (&Logistic, &[0.7], u32::MAX), (&Softmax, &[0.3, -1.0, 0.8], 1)];
        for (loss, scores, target) in cases {
            let mut found = vec![0.0; 2 * scores.len()];
            loss.derivatives(scores, &[target], &[1.0], &mut found);
            for output in 0..scores.len() {
                let [below, here, above] = [-0.1, 0.0, 0.1].map(|step| {
                    let mut moved = scores.to_vec();
                    moved[output] += step;
                    loss.summed(&moved, &[target], &[1.0]) as f32
                });
                assert!((found[output] - (below - above) / 0.2).abs() < 1e-3);
                let hessian = (below - 2.0 * here + above) / 0.01;
                assert!((found[scores.len() + output] / loss.damping() - hessian).abs() < 2e-3);
            }
        }
    }
}
