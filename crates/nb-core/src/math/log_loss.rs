//! The log loss and its derivatives, for every model that is fitted to it.
//!
//! Gradients are those of the log likelihood, which is the loss with its sign turned.

use std::ops::{Add, Div, Mul, Neg, Sub};

use super::single;

/// Boosting works in single precision, and the scorecard in double.
pub trait Float:
    Copy
    + PartialOrd
    + From<bool>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
{
    /// `e^−|x|`.
    fn exp_of_minus_abs(self) -> Self;
}

impl Float for f32 {
    #[inline(always)]
    fn exp_of_minus_abs(self) -> Self {
        single::exp_of_negative(-self.abs())
    }
}

impl Float for f64 {
    #[inline(always)]
    fn exp_of_minus_abs(self) -> Self {
        super::exp_of_negative(-self.abs())
    }
}

/// The log loss of a row whose own class has these log odds.
#[inline]
pub fn logistic_loss(log_odds: f64) -> f64 {
    libm::log1p(log_odds.exp_of_minus_abs()) - log_odds.min(0.0)
}

/// A row's gradient and hessian in the event's log odds.
#[inline(always)]
pub fn logistic_derivatives<F: Float>(log_odds: F, is_event: bool, weight: F) -> [F; 2] {
    let one = F::from(true);
    let odds = log_odds.exp_of_minus_abs();
    let lesser = odds / (one + odds);
    let chance = if log_odds > F::from(false) { one - lesser } else { lesser };
    [weight * (F::from(is_event) - chance), weight * lesser * (one - lesser)]
}

/// The summed log loss of scores that lie class after class, so that the loops over rows vectorise. Leaves the loss's
/// derivative in place of each score.
pub fn softmax_by_class(scores: &mut [f32], labels: &[u32], weights: Option<&[f64]>) -> f64 {
    let rows = labels.len();
    let mut tops = vec![f32::MIN; rows];
    let mut totals = vec![0.0_f32; rows];
    for class in scores.chunks_exact(rows) {
        tops.iter_mut().zip(class).for_each(|(top, &score)| *top = if score > *top { score } else { *top });
    }
    let own = |row: usize| labels[row] as usize * rows + row;
    let shortfall = weighted_sum((0..rows).map(|row| tops[row] - scores[own(row)]), weights);
    for class in scores.chunks_exact_mut(rows) {
        for ((score, top), total) in class.iter_mut().zip(&tops).zip(&mut totals) {
            *score = single::exp_of_negative(*score - top);
            *total += *score;
        }
    }
    for class in scores.chunks_exact_mut(rows) {
        class.iter_mut().zip(&totals).for_each(|(score, total)| *score /= total);
    }
    (0..rows).for_each(|row| scores[own(row)] -= 1.0);
    if let Some(weights) = weights {
        for class in scores.chunks_exact_mut(rows) {
            class.iter_mut().zip(weights).for_each(|(score, &weight)| *score *= weight as f32);
        }
    }
    shortfall + weighted_sum(totals.iter().map(|&total| single::log(total)), weights)
}

#[inline(always)]
fn weighted_sum(terms: impl Iterator<Item = f32>, weights: Option<&[f64]>) -> f64 {
    match weights {
        Some(weights) => terms.zip(weights).map(|(term, weight)| f64::from(term) * weight).sum(),
        None => terms.map(f64::from).sum(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn odds_of_three_give_the_derivatives_of_a_chance_of_three_quarters() {
        let [gradient, hessian] = logistic_derivatives(3.0_f64.ln(), false, 2.0);
        assert!((gradient + 1.5).abs() < 1e-14 && (hessian - 0.375).abs() < 1e-14);
        assert!((logistic_loss(-(3.0_f64.ln())) - 4.0_f64.ln()).abs() < 1e-14);
        assert_eq!(logistic_loss(-1000.0), 1000.0);
    }

    #[test]
    fn the_softmax_agrees_with_arithmetic() {
        // The chances are 1/8, 2/8 and 5/8, and the row is of the second class.
        let scores = [1.0_f32, 2.0, 5.0].map(f32::ln);
        let close = |found: &[f32], expected: &[f32]| found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-5);
        let mut by_class = scores;
        let loss = softmax_by_class(&mut by_class, &[1], Some(&[8.0]));
        assert!(close(&by_class, &[1.0, -6.0, 5.0]) && close(&[loss as f32], &[8.0 * 4.0_f32.ln()]));
    }
}
