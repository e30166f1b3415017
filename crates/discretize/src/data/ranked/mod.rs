mod ranking;
mod ranks;
mod unranked;

use std::borrow::Cow;
use std::num::NonZeroU32;
use std::sync::OnceLock;

use crate::{Cuts, Strided};
use unranked::Unranked;

pub(crate) use ranks::{Ranked, Ranks, with_ranks};

/// A numeric column sorted once: its distinct values, and each row's place among them.
///
/// Ranks use no labels, so ranking before a split leaks nothing. NaN is a missing cell.
#[derive(Clone, Debug)]
pub struct RankedColumn {
    ranked: OnceLock<Ranked>,
    /// Absent if it was ranked from the start.
    numbers: Option<Strided>,
}

/// Evaluates `$body` on the ranks if they exist, and otherwise on the numbers.
macro_rules! either {
    ($column:expr, $cells:ident => $body:expr) => {
        match &$column.numbers {
            Some(numbers) if $column.ranked.get().is_none() => {
                let $cells = Unranked(numbers);
                $body
            }
            _ => {
                let $cells = $column.ranked();
                $body
            }
        }
    };
}

impl PartialEq for RankedColumn {
    fn eq(&self, other: &Self) -> bool {
        self.ranked() == other.ranked()
    }
}

impl RankedColumn {
    /// Ranks the values.
    pub fn new(values: &[f64]) -> Self {
        Self { ranked: ranking::rank(values).into(), numbers: None }
    }

    /// Ranks the values `whole / scale`, which is quicker, unless their range is too wide. `i32::MIN` is a missing cell.
    pub fn of_fractions(wholes: impl ExactSizeIterator<Item = i32> + Clone, scale: NonZeroU32) -> Option<Self> {
        Some(Self { ranked: ranking::of_fractions(wholes, scale.get().into())?.into(), numbers: None })
    }

    /// The same column, which is ranked only once something needs its [distinct](Self::distinct) values, as a
    /// [`Histogram`](crate::Histogram) does. That suits a single fit, since means and equal widths need no sort.
    pub fn deferred(numbers: Strided) -> Self {
        Self { ranked: OnceLock::new(), numbers: Some(numbers) }
    }

    /// The same column, which does not keep the ranks that it is yet to find. They take more memory than its numbers.
    pub fn for_one_use(&self) -> Cow<'_, Self> {
        if self.ranked.get().is_some() { Cow::Borrowed(self) } else { Cow::Owned(self.clone()) }
    }

    /// Whether it is not yet ranked, and its numbers lie apart. Such columns of one matrix are best read together, some rows
    /// at a time.
    #[inline]
    pub fn is_strided(&self) -> bool {
        self.numbers.as_ref().is_some_and(|numbers| self.ranked.get().is_none() && numbers.as_slice().is_none())
    }

    #[inline]
    pub(crate) fn ranked(&self) -> &Ranked {
        self.ranked.get_or_init(|| match &self.numbers {
            Some(numbers) => {
                numbers.as_slice().map_or_else(|| ranking::rank(&numbers.copied(0..numbers.rows())), ranking::rank)
            }
            None => ranking::rank(&[]),
        })
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        either!(self, cells => cells.rows())
    }

    /// The distinct values, increasing, without NaN.
    #[inline]
    pub fn distinct(&self) -> &[f64] {
        &self.ranked().distinct
    }

    /// One row's value; NaN where missing.
    ///
    /// # Panics
    /// If the row is past the column's end.
    #[inline]
    pub fn value(&self, row: usize) -> f64 {
        either!(self, cells => cells.value(row))
    }

    /// Replaces `values` with the values of these rows; NaN where missing.
    ///
    /// # Panics
    /// If a row is past the column's end.
    pub fn values(&self, rows: &[u32], values: &mut Vec<f64>) {
        either!(self, cells => cells.values(rows, values));
    }

    /// Replaces `bins` with the bins of these rows; [`MISSING`](crate::MISSING) where missing.
    ///
    /// # Panics
    /// If a row is past the column's end.
    pub fn bins(&self, rows: &[u32], cuts: &Cuts, bins: &mut Vec<u32>) {
        either!(self, cells => cells.bins(rows, cuts, bins));
    }

    /// As [`Histogram::binned_weights`](crate::Histogram::binned_weights), without the histogram.
    /// `labels[i]` is the class of `rows[i]`, and is below `classes`.
    ///
    /// # Panics
    /// If a row is past the column's end. A label that is too large may panic or be miscounted.
    pub fn binned(&self, rows: &[u32], labels: &[u32], classes: usize, cuts: &Cuts) -> Vec<u32> {
        either!(self, cells => cells.binned(rows, labels, classes, cuts))
    }

    /// The smallest and largest finite value of these rows.
    ///
    /// # Panics
    /// If a row is past the column's end.
    pub fn range(&self, rows: &[u32]) -> Option<(f64, f64)> {
        either!(self, cells => cells.range(rows))
    }
}
