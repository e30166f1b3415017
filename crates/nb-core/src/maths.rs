//! Logarithms that are the same on every platform, and quick on counts.

pub(crate) mod single;

use std::sync::LazyLock;

/// Natural logarithms, looked up for small whole numbers.
#[derive(Clone, Copy)]
pub(crate) struct Logs(&'static [f64]);

impl Logs {
    pub fn new() -> Self {
        static TABLE: LazyLock<Vec<f64>> = LazyLock::new(|| (0..4096).map(|n| libm::log(f64::from(n))).collect());
        Self(&TABLE)
    }

    #[inline(always)]
    pub fn of_count(self, count: u32) -> f64 {
        self.0.get(count as usize).copied().unwrap_or_else(|| libm::log(f64::from(count)))
    }

    #[inline(always)]
    pub fn of(self, value: f64) -> f64 {
        let count = value as u32;
        if f64::from(count) == value { self.of_count(count) } else { libm::log(value) }
    }

    #[inline(always)]
    pub fn n_log_n(self, count: u32) -> f64 {
        f64::from(count) * self.of_count(count.max(1))
    }
}

/// `ln(eᵃ + eᵇ)`, without overflow.
pub(crate) fn log_add(a: f64, b: f64) -> f64 {
    let (low, high) = (a.min(b), a.max(b));
    if low == f64::NEG_INFINITY { high } else { high + libm::log1p(libm::exp(low - high)) }
}

/// Adds `table[index]`, a row of `k` numbers, to the scores of each row in turn.
#[inline(always)]
pub(crate) fn add_table_rows(scores: &mut [f64], table: &[f64], indices: impl Iterator<Item = usize>, classes: usize) {
    crate::with_class_count!(classes, k => {
        for (scores, index) in scores.chunks_exact_mut(k).zip(indices) {
            scores.iter_mut().zip(&table[index * k..][..k]).for_each(|(score, log)| *score += log);
        }
    });
}
