//! Bottom-up merging of neighbouring intervals, shared by ChiMerge and the Chi2 family.

use std::cell::LazyCell;
use std::hint::select_unpredictable;

use super::pair_queue::{NO_PAIR, PairQueue, Rounds, Tournament};
use crate::counting::Count;
use crate::data::count::{ClassTotals, add, is_boundary};
use crate::data::cuts::halfway;
use crate::data::histogram::with_cells;
use crate::data::ordered_bits;
use crate::data::sparse::Sparse;
use crate::{Cuts, Histogram, with_class_count};

/// A partition of a histogram's values, with the counts of the classes that the column holds.
#[derive(Clone, Debug, Default)]
pub(crate) struct Intervals {
    pub classes: usize,
    /// Each interval's first value, as an index into the histogram.
    pub starts: Vec<u32>,
    pub counts: Vec<f64>,
}

impl Intervals {
    /// One interval a value.
    pub fn reset(&mut self, column: &Histogram) {
        self.classes = column.present_classes().count();
        self.starts.clear();
        self.starts.extend(0..column.values().len() as u32);
        self.counts.clear();
        with_cells!(column, cells => self.copy_present(column, cells));
    }

    fn copy_present<C: Count>(&mut self, column: &Histogram, cells: &[C]) {
        if self.classes == column.classes() {
            self.counts.extend(cells.iter().map(|&count| count.into()));
        } else {
            let present: Vec<usize> = column.present_classes().collect();
            let rows = cells.chunks_exact(column.classes());
            self.counts.extend(rows.flat_map(|counts| present.iter().map(|&class| counts[class].into())));
        }
    }

    /// One interval for each run of values that hold a single class, the same one. Returns false,
    /// and must be reset, unless every class has a row and `is_safe(run's rows, rarity)` for each run. An
    /// interval beside a run has at least one row in `rarity` of another class.
    pub fn reset_to_runs(&mut self, column: &Histogram, is_safe: impl Fn(f64, f64) -> bool) -> bool {
        self.classes = column.classes();
        with_class_count!(self.classes, k => self.join_runs(column, k));
        let largest_cell = LazyCell::new(|| f64::from(column.cells().iter().copied().max().unwrap_or(0)));
        (0..self.classes).all(|class| {
            let alone = |row: &[f64]| select_unpredictable(row.iter().sum::<f64>() == row[class], row[class], 0.0);
            let add = |(longest, all): (f64, f64), row: &[f64]| {
                (select_unpredictable(alone(row) > longest, alone(row), longest), all + row[class])
            };
            let (longest, all) =
                with_class_count!(self.classes, k => self.counts.chunks_exact(k).fold((0.0, 0.0), add));
            all > 0.0 && (is_safe(longest, all) || is_safe(longest, *largest_cell + 2.0))
        })
    }

    #[inline(always)]
    fn join_runs(&mut self, column: &Histogram, k: usize) {
        self.starts.resize(column.values().len() + 1, 0);
        self.counts.resize(column.cells().len(), 0.0);
        let starts = self.starts.as_mut_slice();
        let counts = self.counts.as_mut_slice();
        let mut store = ClassTotals::<u32>::default();
        let mut runs = 0;
        let mut previous = column.cells();
        let sums = store.zeros(k);
        for (index, row) in (0..).zip(column.cells().chunks_exact(k)) {
            let opens = (index == 0) | is_boundary(previous, row);
            starts[runs] = index;
            runs += usize::from(opens);
            for ((sum, count), slot) in sums.iter_mut().zip(row).zip(&mut counts[(runs - 1) * k..][..k]) {
                *sum = select_unpredictable(opens, 0, *sum) + count;
                *slot = f64::from(*sum);
            }
            previous = row;
        }
        self.starts.truncate(runs);
        self.counts.truncate(runs * k);
    }

    /// The intervals that begin at these of a column's `values`.
    pub fn restore(&mut self, column: &Sparse, starts: &[u32], values: usize) {
        self.classes = column.classes;
        starts.clone_into(&mut self.starts);
        self.counts.clear();
        self.counts.resize(starts.len() * self.classes, 0.0);
        let ends = starts.iter().skip(1).map(|&end| end as usize).chain([values]);
        for ((&start, end), counts) in starts.iter().zip(ends).zip(self.counts.chunks_exact_mut(self.classes.max(1))) {
            column.add_to(start as usize..end, counts);
        }
    }
}

pub(crate) fn cuts_between(values: &[f64], starts: &[u32]) -> Cuts {
    starts.iter().skip(1).map(|&start| cut_before(values, start)).collect()
}

pub(crate) fn cut_before(values: &[f64], start: u32) -> f64 {
    halfway(values[start as usize - 1], values[start as usize])
}

/// The pair that scores lowest, seen just before it is merged or turned down.
pub(crate) struct AdjacentPair<'a> {
    /// The first value of the right-hand interval.
    pub boundary: u32,
    pub left: &'a [f64],
    pub right: &'a [f64],
    pub merged: bool,
}

/// Merge while the lowest score is at most `score`, or while there are more than `bins` intervals.
#[derive(Clone, Copy)]
pub(crate) struct Limit {
    pub score: f64,
    pub bins: usize,
}

/// Reusable memory for merging.
#[derive(Default)]
pub(crate) struct Merger {
    tournament: Tournament,
    rounds: Rounds,
    /// Each interval's previous and next.
    links: Vec<[u32; 2]>,
}

const NO_INTERVAL: u32 = u32::MAX;
/// From so many intervals, merging in rounds is quicker.
const FEWEST_IN_ROUNDS: usize = 8192;

impl Merger {
    /// Merges the lowest-scoring pair again and again, in O(d log d) for d intervals.
    #[inline(always)]
    pub fn merge(
        &mut self,
        intervals: &mut Intervals,
        limit: Limit,
        score: impl Fn(&[f64], &[f64]) -> f64,
        watch: impl FnMut(AdjacentPair<'_>),
    ) {
        let Self { tournament, rounds, links } = self;
        with_class_count!(intervals.classes, k => match intervals.starts.len() {
            ..=1 => {}
            FEWEST_IN_ROUNDS.. => Self::merge_with((rounds, links), intervals, limit, score, watch, k),
            _ => Self::merge_with((tournament, links), intervals, limit, score, watch, k),
        });
    }

    #[inline(always)]
    fn merge_with(
        (queue, links): (&mut impl PairQueue, &mut Vec<[u32; 2]>),
        intervals: &mut Intervals,
        limit: Limit,
        score: impl Fn(&[f64], &[f64]) -> f64,
        mut watch: impl FnMut(AdjacentPair<'_>),
        k: usize,
    ) {
        let starts = intervals.starts.as_mut_slice();
        let counts = intervals.counts.as_mut_slice();
        let total = starts.len();
        let leaves = total.next_power_of_two();
        let leaf_bits = leaves as u64 - 1;
        // A closure would be called, not inlined, and the two keys of a merge would not overlap.
        macro_rules! key {
            ($left:expr, $right:expr) => {
                ordered_bits(score(&counts[$left * k..][..k], &counts[$right * k..][..k])) & !leaf_bits | $left as u64
            };
        }

        links.clear();
        links.extend((0..total as u32).map(|at| [at.wrapping_sub(1), at + 1]));
        let links = links.as_mut_slice();
        links[total - 1][1] = NO_INTERVAL;
        let keys = queue.first_keys(leaves);
        for (left, key) in keys[..total - 1].iter_mut().enumerate() {
            *key = key!(left, left + 1);
        }
        queue.start();

        let highest_merged = ordered_bits(limit.score) | leaf_bits;
        for remaining in (2..=total).rev() {
            let lowest = queue.lowest();
            let left = (lowest & leaf_bits) as usize;
            let [before, right] = links[left];
            let right = right as usize;
            let merged = lowest <= highest_merged || remaining > limit.bins;
            watch(AdjacentPair {
                boundary: starts[right],
                left: &counts[left * k..][..k],
                right: &counts[right * k..][..k],
                merged,
            });
            if !merged {
                break;
            }
            let (lower, upper) = counts.split_at_mut(right * k);
            add(&mut lower[left * k..][..k], &upper[..k]);
            let after = links[right][1];
            links[left][1] = after;
            let mut own = (left, NO_PAIR);
            if after != NO_INTERVAL {
                links[after as usize][0] = left as u32;
                own.1 = key!(left, after as usize);
            }
            let earlier = if before == NO_INTERVAL { own } else { (before as usize, key!(before as usize, left)) };
            queue.replace(earlier, own, right);
        }

        let mut kept = 0;
        let mut at = 0;
        while at != NO_INTERVAL {
            let from = at as usize;
            starts[kept] = starts[from];
            counts.copy_within(from * k..from * k + k, kept * k);
            kept += 1;
            at = links[from][1];
        }
        intervals.starts.truncate(kept);
        intervals.counts.truncate(kept * k);
    }
}
