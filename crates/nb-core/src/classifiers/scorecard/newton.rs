//! Logistic regression by Newton's method.

use super::Coefficient;
use crate::math::cholesky::{Cholesky, dot};
use crate::math::log_loss::{logistic_derivatives, logistic_loss};
use crate::{Error, Training};

/// Where the likelihood has a maximum it is found in under ten steps. Where it has none, the steps never shrink.
const MOST_STEPS: usize = 25;
const MOST_PENALISED_STEPS: usize = 200;
const SMALL_STEP: f64 = 1e-8;
/// Rows that are worked on together, so that their columns stay in the cache.
const BLOCK: usize = 512;

pub struct Design {
    /// The first is all ones.
    columns: Vec<Vec<f64>>,
    is_event: Vec<bool>,
    weights: Vec<f64>,
    /// Whether the weights are relative, so that the likelihood's hessian does not give the standard errors.
    is_relative: bool,
}

/// The negative log likelihood at some coefficients, the likelihood's gradient, and the lower half of the hessian.
struct Local {
    loss: f64,
    gradient: Vec<f64>,
    hessian: Vec<Vec<f64>>,
}

impl Design {
    pub fn new(mut columns: Vec<Vec<f64>>, is_event: Vec<bool>, weights: Vec<f64>, is_relative: bool) -> Self {
        columns.insert(0, vec![1.0; weights.len()]);
        Self { columns, is_event, weights, is_relative }
    }

    pub fn remove(&mut self, column: usize) {
        self.columns.remove(column + 1);
    }

    /// Pearson's, between one column and each.
    pub fn correlations(&self, column: usize) -> Vec<f64> {
        let total: f64 = self.weights.iter().sum();
        let centred = |values: &[f64]| {
            let mean = dot(values, &self.weights) / total;
            Vec::from_iter(values.iter().zip(&self.weights).map(|(value, weight)| (value - mean) * weight))
        };
        let own = centred(&self.columns[column + 1]);
        let squares = dot(&own, &self.columns[column + 1]);
        self.columns[1..]
            .iter()
            .map(|other| dot(&own, other) / (squares * dot(&centred(other), other)).sqrt())
            .collect()
    }

    /// Each column's variance inflation factor: the diagonal of the inverse of their correlations.
    pub fn inflations(&self) -> Vec<Option<f64>> {
        let (mut factor, count) = (Cholesky::default(), self.columns.len() - 1);
        let is_regular = (0..count).all(|at| factor.grow(self.correlations(at)[..at].to_vec(), 1.0, 1e-12));
        (0..count).map(|at| is_regular.then(|| factor.inverse_diagonal(at))).collect()
    }

    /// The intercept and each column's coefficient, by maximum likelihood. If that has no maximum, as when the
    /// columns separate the classes, each column's gets a standard normal prior, and the flag is set.
    pub fn fit(&self, start: &[f64], training: &Training<'_>) -> Result<(Vec<Coefficient>, bool), Error> {
        if let Some(fitted) = self.descend(start, 0.0, MOST_STEPS, training)? {
            return Ok((fitted, false));
        }
        let fitted = self.descend(start, 1.0, MOST_PENALISED_STEPS, training)?;
        let failure = "the regression does not converge; raise min-iv, or use larger bins";
        Ok((fitted.ok_or_else(|| Error::Mismatch(failure.to_owned()))?, true))
    }

    fn descend(
        &self,
        start: &[f64],
        l2: f64,
        most_steps: usize,
        training: &Training<'_>,
    ) -> Result<Option<Vec<Coefficient>>, Error> {
        let mut point = start.to_vec();
        let mut here = self.local(start, l2, training)?;
        for _ in 0..most_steps {
            let mut factor = Cholesky::default();
            let mut rows = here.hessian.iter().enumerate();
            if !rows.all(|(at, row)| factor.grow(row[..at].to_vec(), row[at], 1e-12)) {
                break;
            }
            let step = factor.solve(here.gradient.clone());
            let moved = |share: f64| point.iter().zip(&step).map(|(at, step)| at + share * step).collect::<Vec<_>>();
            if step.iter().zip(&point).all(|(step, at)| step.abs() < SMALL_STEP * at.abs().max(1.0)) {
                let point = moved(1.0);
                let variances = match self.is_relative {
                    true => self.sandwich(&point, &factor, l2),
                    false => (0..point.len()).map(|at| factor.inverse_diagonal(at)).collect(),
                };
                let coefficient =
                    |(estimate, variance): (f64, f64)| Coefficient { estimate, standard_error: variance.sqrt() };
                return Ok(Some(point.into_iter().zip(variances).map(coefficient).collect()));
            }
            let mut share = 1.0;
            (point, here) = loop {
                let next = moved(share);
                let there = self.local(&next, l2, training)?;
                if there.loss <= here.loss * (1.0 + 1e-10) || share < 1e-12 {
                    break (next, there);
                }
                share /= 2.0;
            };
        }
        Ok(None)
    }

    /// The diagonal of H⁻¹ J H⁻¹, where `hessian` is H, and J sums the squares of the rows' and the prior's gradients.
    fn sandwich(&self, point: &[f64], hessian: &Cholesky, l2: f64) -> Vec<f64> {
        let combined = |factors: &[f64]| {
            let mut sums = vec![0.0; self.weights.len()];
            for (column, factor) in self.columns.iter().zip(factors) {
                sums.iter_mut().zip(column).for_each(|(sum, value)| *sum += factor * value);
            }
            sums
        };
        let residual =
            |(row, log_odds): (usize, f64)| logistic_derivatives(log_odds, self.is_event[row], self.weights[row])[0];
        let residuals: Vec<f64> = combined(point).into_iter().enumerate().map(residual).collect();
        let variance = |at: usize| {
            let inverse = hessian.solve((0..point.len()).map(|row| f64::from(row == at)).collect());
            let influences = combined(&inverse).into_iter().zip(&residuals).map(|(value, residual)| value * residual);
            influences.map(|influence| influence * influence).sum::<f64>() + l2 * dot(&inverse[1..], &inverse[1..])
        };
        (0..point.len()).map(variance).collect()
    }

    fn local(&self, point: &[f64], l2: f64, training: &Training<'_>) -> Result<Local, Error> {
        let mut loss = 0.0;
        let mut gradient = vec![0.0; point.len()];
        let mut hessian: Vec<Vec<f64>> = (1..=point.len()).map(|length| vec![0.0; length]).collect();
        for at in 1..point.len() {
            loss += l2 * point[at] * point[at] / 2.0;
            (gradient[at], hessian[at][at]) = (-l2 * point[at], l2);
        }
        for start in (0..self.weights.len()).step_by(BLOCK) {
            training.go_on()?;
            let rows = start..self.weights.len().min(start + BLOCK);
            let columns: Vec<&[f64]> = self.columns.iter().map(|column| &column[rows.clone()]).collect();
            let mut log_odds = vec![0.0; rows.len()];
            for (column, coefficient) in columns.iter().zip(point) {
                log_odds.iter_mut().zip(*column).for_each(|(sum, value)| *sum += coefficient * value);
            }
            let of_row = |(row, log_odds): (usize, f64)| {
                let is_event = self.is_event[row];
                let weight = self.weights[row];
                loss += weight * logistic_loss(if is_event { log_odds } else { -log_odds });
                <(f64, f64)>::from(logistic_derivatives(log_odds, is_event, weight))
            };
            let (residuals, variances): (Vec<f64>, Vec<f64>) = rows.zip(log_odds).map(of_row).unzip();
            for ((column, gradient), sums) in columns.iter().zip(&mut gradient).zip(&mut hessian) {
                *gradient += dot(column, &residuals);
                let scaled: Vec<f64> = column.iter().zip(&variances).map(|(value, by)| value * by).collect();
                sums.iter_mut().zip(&columns).for_each(|(sum, other)| *sum += dot(&scaled, other));
            }
        }
        Ok(Local { loss, gradient, hessian })
    }
}
