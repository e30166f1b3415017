//! Nadeau and Bengio (2003), "Inference for the Generalization Error", Machine Learning 52.

use statrs::function::beta::beta_reg;

use super::{ALPHA, Chances, normal_cdf, solve};

/// A mean over overlapping splits or over test rows, with its 95% interval and the test of its being 0.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Estimate {
    /// The mean.
    pub mean: f64,
    /// The interval's lower end.
    pub low: f64,
    /// Its upper end.
    pub high: f64,
    /// The statistic.
    pub t: f64,
    /// Two-sided.
    pub p: f64,
}

impl Estimate {
    /// From its standard error. Without any, a mean other than 0 has no test.
    pub(crate) fn of(mean: f64, error: f64, freedom: f64) -> Self {
        let t = if mean.abs() < 1e-14 { 0.0 } else { mean / error };
        if !t.is_finite() || freedom.is_nan() || freedom <= 0.0 {
            return Self { mean, low: f64::NAN, high: f64::NAN, t: f64::NAN, p: f64::NAN };
        }
        let margin = error * solve(1.0 - ALPHA, 16.0, |t| 1.0 - two_sided_tail(t, freedom));
        Self { mean, low: mean - margin, high: mean + margin, t, p: two_sided_tail(t, freedom) }
    }

    pub(crate) fn negated(self) -> Self {
        Self { mean: -self.mean + 0.0, low: -self.high, high: -self.low, t: -self.t, p: self.p }
    }

    /// NaN without an estimate.
    pub(crate) fn interval(estimate: Option<Self>) -> [f64; 2] {
        estimate.map_or([f64::NAN; 2], |estimate| [estimate.low, estimate.high])
    }
}

fn two_sided_tail(t: f64, freedom: f64) -> f64 {
    // The beta function's series stalls for very many splits, where t is normal anyway.
    if freedom > 1e5 {
        2.0 * normal_cdf(-t.abs())
    } else {
        beta_reg(freedom / 2.0, 0.5, (freedom / (freedom + t * t)).clamp(0.0, 1.0))
    }
}

/// The mean and its standard error. Training sets overlap, so its variance is `s² (1/J + test rows / training rows)`
/// for `J` splits, not `s² / J`. Needs two splits.
fn mean_and_error(scores: &[f64], test_to_train: f64) -> Option<(f64, f64)> {
    let splits = scores.len() as f64;
    let mean = scores.iter().sum::<f64>() / splits;
    let variance = scores.iter().map(|score| (score - mean).powi(2)).sum::<f64>() / (splits - 1.0);
    (scores.len() > 1 && mean.is_finite()).then(|| (mean, (variance * (1.0 / splits + test_to_train)).sqrt()))
}

/// Whether differences are all the same, up to the rounding of the scores that they came from.
fn are_equal(differences: &[f64]) -> bool {
    differences.iter().all(|gap| (gap - differences[0]).abs() <= 1e-14 + 1e-12 * gap.abs())
}

/// As [`corrected_mean`], but equal differences other than 0 tell nothing of their variance, and give no test.
pub fn corrected_difference(differences: &[f64], test_to_train: f64) -> Option<Estimate> {
    let estimate = corrected_mean(differences, test_to_train)?;
    let is_blind = estimate.t != 0.0 && are_equal(differences);
    Some(if is_blind {
        Estimate { mean: estimate.mean, low: f64::NAN, high: f64::NAN, t: f64::NAN, p: f64::NAN }
    } else {
        estimate
    })
}

/// The Bayesian correlated t-test of Corani and Benavoli (2015): the mean difference has Student's distribution about
/// its estimate, with the same corrected error.
pub fn corrected_chances(differences: &[f64], test_to_train: f64, rope: f64) -> Option<Chances> {
    let (mean, error) = mean_and_error(differences, test_to_train).filter(|_| !are_equal(differences))?;
    let above = |t: f64| {
        let tail = two_sided_tail(t, differences.len() as f64 - 1.0) / 2.0;
        if t > 0.0 { tail } else { 1.0 - tail }
    };
    let a = above((rope - mean) / error);
    let b = above((rope + mean) / error);
    Some(Chances { a, rope: (1.0 - a - b).max(0.0), b })
}

/// A mean over overlapping splits, with its interval and test.
pub fn corrected_mean(scores: &[f64], test_to_train: f64) -> Option<Estimate> {
    let (mean, error) = mean_and_error(scores, test_to_train)?;
    let splits = scores.len() as f64;
    let t = if mean.abs() < 1e-14 { 0.0 } else { mean / error };
    let margin = error * solve(1.0 - ALPHA, 16.0, |t| 1.0 - two_sided_tail(t, splits - 1.0));
    Some(Estimate { mean, low: mean - margin, high: mean + margin, t, p: two_sided_tail(t, splits - 1.0) })
}

#[cfg(test)]
mod tests {
    #[test]
    fn matches_r_on_100_paired_holdouts() {
        let text = std::fs::read_to_string("../bench-runner/tests/reference/statistics/paired.csv").unwrap();
        let rows = text.lines().skip(1);
        let cells: Vec<Vec<f64>> = rows.map(|row| row.split(',').map(|cell| cell.parse().unwrap()).collect()).collect();
        let differences: Vec<f64> = cells.iter().map(|row| row[3] - row[4]).collect();
        let estimate = super::corrected_mean(&differences, cells[0][2] / cells[0][1]).unwrap();
        assert!((estimate.t - 1.349_272_845_627_06).abs() < 1e-9);
        assert!((estimate.p - 0.180_327_091_438_123).abs() < 1e-9);
        // baycomp 1.0.3: two_on_single, with a rope of 0.01 and 20 runs of 5 folds.
        let chances = super::corrected_chances(&differences, 0.25, 0.01).unwrap();
        assert!(
            (chances.a - 0.747_099_423_808).abs() < 1e-9 && (chances.b - 0.022_482_139_905).abs() < 1e-9,
            "{chances:?}"
        );
        // R: qt(0.975, 99).
        assert!(((estimate.high - estimate.mean) / (estimate.mean / estimate.t) - 1.984_216_951_586_417).abs() < 1e-8);
    }
}
