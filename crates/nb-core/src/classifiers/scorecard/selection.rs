//! Leaves out the columns that repeat stronger ones, have the wrong sign, or are too many.

use super::newton::Design;
use super::{Coefficient, LeftOut, Scorecard};
use crate::math::cholesky::{Cholesky, dot};
use crate::{Error, Training};

/// A column is a sum of others if they leave less than this share of its variance.
const LEAST_OWN_VARIANCE: f64 = 1e-7;

/// What Akaike's criterion charges for a coefficient, on the scale of a squared z.
const PRICE: f64 = 2.0;

/// An attribute, and each training row's weight of evidence in it.
pub type Candidate = (usize, Vec<f64>);

/// Goes through the candidates in order, and keeps each that adds something to those kept so far.
pub fn distinct(
    candidates: Vec<Candidate>,
    weights: &[f64],
    max_correlation: impl Fn(usize) -> f64,
    training: &Training<'_>,
    mut leave_out: impl FnMut(usize, LeftOut),
) -> Result<Vec<Candidate>, Error> {
    let total: f64 = weights.iter().sum();
    let mut kept = Vec::<Candidate>::new();
    let mut spreads = Vec::new();
    let mut factor = Cholesky::default();
    for (attribute, values) in candidates {
        training.go_on()?;
        let mean = dot(&values, weights) / total;
        let centred: Vec<f64> = values.iter().zip(weights).map(|(value, weight)| (value - mean) * weight).collect();
        let squares: f64 = centred.iter().zip(&values).map(|(centred, value)| centred * (value - mean)).sum();
        if squares <= 1e-20 * total {
            leave_out(attribute, LeftOut::Collinear);
            continue;
        }
        let spread = squares.sqrt();
        let correlation = |(other, its): (&Candidate, &f64)| (dot(&centred, &other.1) / spread / its).clamp(-1.0, 1.0);
        let correlations: Vec<f64> = kept.iter().zip(&spreads).map(correlation).collect();
        if let Some(at) = correlations.iter().position(|correlation| correlation.abs() > max_correlation(attribute)) {
            leave_out(attribute, LeftOut::Correlated { with: kept[at].0, correlation: correlations[at] });
        } else if factor.grow(correlations, 1.0, LEAST_OWN_VARIANCE) {
            kept.push((attribute, values));
            spreads.push(spread);
        } else {
            leave_out(attribute, LeftOut::Collinear);
        }
    }
    Ok(kept)
}

impl Scorecard {
    /// The place among the `kept` attributes of the next to go, and why. Their coefficients are `fitted`.
    pub(super) fn next_to_go(
        &self,
        (kept, fitted): (&[usize], &[Coefficient]),
        forced: &[usize],
        design: &Design,
    ) -> Option<(usize, LeftOut)> {
        let z = |at: usize| fitted[at].estimate / fitted[at].standard_error;
        let free = || (0..kept.len()).filter(|&at| !forced.contains(&kept[at]));
        let is_wrong = |&at: &usize| z(at) > 0.0 && (!self.allows_wrong_signs || z(at) * z(at) < PRICE);
        let wrong = free().filter(is_wrong).max_by(|&a, &b| z(a).total_cmp(&z(b))).map(|at| (at, LeftOut::WrongSign));
        let turning = || {
            let turned = (0..kept.len()).find(|&at| z(at) > 0.0 && !self.allows_wrong_signs)?;
            let correlations = design.correlations(turned);
            let nearest = free()
                .filter(|&at| correlations[at] > 0.0)
                .max_by(|&a, &b| correlations[a].total_cmp(&correlations[b]));
            Some((nearest?, LeftOut::TurnsSign { of: kept[turned] }))
        };
        let weakest =
            || free().min_by(|&a, &b| z(a).abs().total_cmp(&z(b).abs())).filter(|_| kept.len() > self.max_columns);
        wrong.or_else(turning).or_else(|| Some((weakest()?, LeftOut::TooMany)))
    }
}
