//! Spreads one bag's rows over the threads. The blocks follow from the table alone, so no sum depends on the threads.

use std::ops::{AddAssign, Range};
use std::sync::{Mutex, PoisonError};

use crate::Training;

/// A table of up to so many rows has several bags to keep the threads busy, and is one block.
const MOST_UNDIVIDED: usize = 100_000;
const BLOCK_ROWS: usize = 16_384;
/// Each block has sums of its own, so large sums get fewer blocks.
const ROWS_A_SUM: usize = 2;

#[derive(Clone, Copy)]
pub struct Blocks<'a> {
    training: &'a Training<'a>,
    /// In each but the last.
    pub rows: usize,
}

impl<'a> Blocks<'a> {
    pub fn new(training: &'a Training<'a>, rows: usize) -> Self {
        Self { training, rows: if rows > MOST_UNDIVIDED { BLOCK_ROWS } else { MOST_UNDIVIDED } }
    }

    /// The same rows in blocks that each have so many sums of their own.
    pub fn for_sums(self, size: usize) -> Self {
        Self { rows: self.rows.max(ROWS_A_SUM * size), ..self }
    }

    /// What `work` makes of each block's first row and its part of some data.
    pub fn map<T: Send, R: Send + Sync>(
        self,
        parts: impl ExactSizeIterator<Item = T>,
        work: impl Fn(usize, T) -> R + Sync,
    ) -> Vec<R> {
        if parts.len() < 2 {
            return parts.map(|part| work(0, part)).collect();
        }
        let parts: Vec<Mutex<Option<T>>> = parts.map(|part| Mutex::new(Some(part))).collect();
        let of_block = |at: usize| {
            let part = parts[at].lock().unwrap_or_else(PoisonError::into_inner).take();
            part.map(|part| work(at * self.rows, part))
        };
        self.training.map(parts.len(), of_block).into_iter().flatten().collect()
    }

    /// The blocks of these rows.
    pub fn of(self, rows: Range<usize>) -> impl ExactSizeIterator<Item = Range<usize>> {
        rows.clone().step_by(self.rows).map(move |first| first..rows.end.min(first + self.rows))
    }
}

/// Adds up the blocks' sums.
pub fn total<T: Copy + AddAssign>(of_blocks: Vec<Vec<T>>) -> Vec<T> {
    let joined = |mut sums: Vec<T>, more: Vec<T>| {
        sums.iter_mut().zip(more).for_each(|(sum, more)| *sum += more);
        sums
    };
    of_blocks.into_iter().reduce(joined).unwrap_or_default()
}
