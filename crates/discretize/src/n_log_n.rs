//! A table of `n ln n`, which turns an entropy into a few additions.

use std::sync::{Arc, LazyLock, Mutex, PoisonError};

fn tabulate(largest: usize) -> Arc<[f64]> {
    (0..=largest).map(|n| if n == 0 { 0.0 } else { n as f64 * libm::log(n as f64) }).collect()
}

/// Calls `work` with a table that reaches at least to `largest`.
pub(crate) fn with_table<T>(largest: usize, work: impl FnOnce(&[f64]) -> T) -> T {
    // Small tables take no lock, which threads running microsecond trials would fight over.
    static SMALL: LazyLock<Arc<[f64]>> = LazyLock::new(|| tabulate(4096));
    static LARGE: LazyLock<Mutex<Arc<[f64]>>> = LazyLock::new(|| Mutex::new(tabulate(0)));
    if largest < SMALL.len() {
        return work(&SMALL);
    }
    let table = {
        let mut shared = LARGE.lock().unwrap_or_else(PoisonError::into_inner);
        if shared.len() <= largest {
            *shared = tabulate(largest + largest / 8);
        }
        Arc::clone(&shared)
    };
    work(&table)
}
