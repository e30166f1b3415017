//! Significance tests: on the splits of one dataset, and across datasets (Demšar, 2006).

mod across;
mod corrected;
mod influence;
mod intervals;
mod nemenyi;
mod rope;
mod verdict;
mod wilcoxon;

pub use across::{Comparison, FEWEST_DATASETS, Omnibus, PairTest, Test, TestOptions, couples, mean_ranks};
pub use corrected::{Estimate, corrected_chances, corrected_difference, corrected_mean};
pub use influence::{Influences, row_weight};
pub use intervals::ValueWithInterval;
pub use rope::Chances;
pub use verdict::{Outcome, SURE, Verdict};

pub const ALPHA: f64 = 0.05;

/// Whether two scores differ by more than rounding, so that 0.82 − 0.80 ties with 0.92 − 0.90.
fn differ(a: f64, b: f64, scale: f64) -> bool {
    (a - b).abs() > 1e-12 * scale
}

/// Ranks from 1 for the smallest, ties sharing their mean rank, and `Σ (t³ − t)` over the ties.
fn ranks(values: &[f64], scale: f64) -> (Vec<f64>, f64) {
    let mut order: Vec<usize> = (0..values.len()).collect();
    order.sort_by(|&a, &b| values[a].total_cmp(&values[b]));
    let mut ranks = vec![0.0; values.len()];
    let mut tie_term = 0.0;
    let mut below = 0.0;
    for tied in order.chunk_by(|&a, &b| !differ(values[a], values[b], scale)) {
        let size = tied.len() as f64;
        tied.iter().for_each(|&at| ranks[at] = below + (size + 1.0) / 2.0);
        tie_term += size.powi(3) - size;
        below += size;
    }
    (ranks, tie_term)
}

fn magnitude<'a>(values: impl IntoIterator<Item = &'a f64>) -> f64 {
    values.into_iter().fold(0.0, |largest, value| value.abs().max(largest))
}

/// Holm's step-down adjustment. NaN, for a test that does not apply, counts in the family and stays NaN.
pub fn holm(p_values: &[f64]) -> Vec<f64> {
    let mut order: Vec<usize> = (0..p_values.len()).collect();
    order.sort_by(|&a, &b| p_values[a].min(1.0).total_cmp(&p_values[b].min(1.0)));
    let mut adjusted = vec![0.0; order.len()];
    let mut floor = 0.0_f64;
    for (passed, &at) in order.iter().enumerate() {
        floor = floor.max((order.len() - passed) as f64 * p_values[at]).min(1.0);
        adjusted[at] = if p_values[at].is_nan() { f64::NAN } else { floor };
    }
    adjusted
}

fn normal_cdf(z: f64) -> f64 {
    0.5 * libm::erfc(-z * std::f64::consts::FRAC_1_SQRT_2)
}

/// The chance of at least so many events among so many rows. Neither need be whole.
pub fn binomial_tail(events: f64, rows: f64, chance: f64) -> f64 {
    match events.min(rows - events) {
        _ if events <= 0.0 => 1.0,
        // The beta function's series stalls for so many, where the count is normal anyway.
        fewer if fewer > 1e4 => normal_cdf((rows * chance - events + 0.5) / (rows * chance * (1.0 - chance)).sqrt()),
        _ => statrs::function::beta::checked_beta_reg(events, rows - events + 1.0, chance.clamp(0.0, 1.0))
            .unwrap_or(f64::NAN),
    }
}

/// Where a rising function reaches `level`, between 0 and `high`.
fn solve(level: f64, mut high: f64, rising: impl Fn(f64) -> f64) -> f64 {
    let mut low = 0.0_f64;
    for _ in 0..50 {
        let middle = low.midpoint(high);
        if rising(middle) < level { low = middle } else { high = middle }
    }
    high
}
