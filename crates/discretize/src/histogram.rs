use crate::ranked::with_ranks;
use crate::{Cuts, Error, RankedColumn, with_class_count};

/// The class counts of each distinct value of a column, in increasing order of value.
///
/// Its values are finite: an infinity is counted with the nearest finite value, so it falls in an
/// outer bin and sets no width. Missing cells (NaN) are counted apart.
///
/// ```
/// let column = discretize::Histogram::new(&[2.0, 1.0, 2.0, f64::NAN], &[0, 1, 1, 0])?;
/// assert_eq!(column.values(), [1.0, 2.0]);
/// assert_eq!(column.counts(1), [1, 1]);
/// assert_eq!(column.missing(), [1, 0]);
/// # Ok::<(), discretize::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Histogram {
    classes: usize,
    values: Vec<f64>,
    /// `values.len()` rows of `classes` counts.
    counts: Vec<u32>,
    missing: Vec<u32>,
    /// The counts of −∞ and of +∞, which the first and last rows include. Empty without infinities.
    infinite: Vec<u32>,
}

/// One more than the largest label.
pub(crate) fn class_count(labels: &[u32]) -> Result<usize, Error> {
    match labels.iter().copied().max().unwrap_or(0) {
        largest @ 0x1_0000.. => Err(Error::Label(largest)),
        largest => Ok(largest as usize + 1),
    }
}

impl Histogram {
    /// Counts one value and one class number, from 0, a row.
    pub fn new(values: &[f64], labels: &[u32]) -> Result<Self, Error> {
        Error::check_length(labels.len(), values.len())?;
        let rows: Vec<u32> = (0..values.len() as u32).collect();
        let mut histogram = Self::default();
        histogram.refill(&RankedColumn::new(values), &rows, labels, class_count(labels)?);
        Ok(histogram)
    }

    /// Counts these rows of a ranked column in one pass, reusing this histogram's memory.
    /// `labels[i]` is the class of `rows[i]`, and is below `classes`.
    ///
    /// # Panics
    /// If a row is past the column's end. A label that is too large may panic or be miscounted.
    pub fn refill(&mut self, column: &RankedColumn, rows: &[u32], labels: &[u32], classes: usize) {
        self.classes = classes.max(1);
        with_class_count!(self.classes, k => self.count(column, rows, labels, k));
        self.infinite.clear();
        if [self.values.first(), self.values.last()].iter().flatten().any(|end| end.is_infinite()) {
            self.fold_infinities();
        }
    }

    #[inline(always)]
    fn count(&mut self, column: &RankedColumn, rows: &[u32], labels: &[u32], k: usize) {
        let distinct = column.distinct.len();
        self.counts.clear();
        self.counts.resize((distinct + 1) * k, 0);
        let counts = self.counts.as_mut_slice();
        with_ranks!(column, ranks => {
            for (&row, &label) in rows.iter().zip(labels) {
                counts[ranks[row as usize] as usize * k + label as usize] += 1;
            }
        });
        self.missing.clear();
        self.missing.extend_from_slice(&counts[distinct * k..][..k]);
        self.values.resize(distinct, 0.0);
        let kept = drop_empty_rows(&column.distinct, &mut self.values, counts, k);
        self.values.truncate(kept);
        self.counts.truncate(kept * k);
    }

    fn fold_infinities(&mut self) {
        let k = self.classes;
        self.infinite.resize(2 * k, 0);
        if self.values.last() == Some(&f64::INFINITY) {
            self.values.pop();
            self.infinite.splice(k.., self.counts.drain(self.values.len() * k..));
        }
        if self.values.first() == Some(&f64::NEG_INFINITY) {
            self.values.remove(0);
            self.infinite.splice(..k, self.counts.drain(..k));
        }
        if self.values.is_empty() {
            self.values.push(0.0);
            self.counts.resize(k, 0);
        }
        self.move_infinities(0, self.values.len() - 1, u32::wrapping_add);
    }

    fn move_infinities(&mut self, first: usize, last: usize, apply: fn(u32, u32) -> u32) {
        shift(&mut self.counts, &self.infinite, [first, last], apply);
    }

    /// Takes the infinities out of the counts, for uses such as a mean.
    pub fn drop_infinities(&mut self) {
        if self.infinite.is_empty() {
            return;
        }
        self.move_infinities(0, self.values.len() - 1, u32::wrapping_sub);
        self.infinite.clear();
        if self.rows() == 0 {
            self.values.clear();
            self.counts.clear();
        }
    }

    /// The number of classes, including any without a row here.
    #[inline]
    pub fn classes(&self) -> usize {
        self.classes.max(1)
    }

    /// The distinct values, increasing.
    #[inline]
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// The class counts of `values()[index]`.
    ///
    /// # Panics
    /// If there is no such value.
    #[inline]
    pub fn counts(&self, index: usize) -> &[u32] {
        &self.counts[index * self.classes..][..self.classes]
    }

    /// Each value with its class counts.
    #[inline]
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (f64, &[u32])> + Clone {
        self.values.iter().copied().zip(self.counts.chunks_exact(self.classes()))
    }

    /// The class counts of the missing cells.
    #[inline]
    pub fn missing(&self) -> &[u32] {
        &self.missing
    }

    /// The number of rows that have a value.
    pub fn rows(&self) -> usize {
        self.counts.iter().sum::<u32>() as usize
    }

    pub(crate) fn cells(&self) -> &[u32] {
        &self.counts
    }

    /// The classes that have a row here. The others take no part in any statistic.
    pub(crate) fn present_classes(&self) -> impl Iterator<Item = usize> {
        (0..self.classes).filter(|&class| self.counts.iter().skip(class).step_by(self.classes).any(|&count| count > 0))
    }

    /// The class counts of each bin in turn, then those of the missing cells:
    /// `cuts.bins() + 1` rows of [`classes`](Self::classes) counts.
    pub fn binned(&self, cuts: &Cuts) -> Vec<u32> {
        let mut binned = Vec::with_capacity((cuts.bins() + 1) * self.classes());
        with_class_count!(self.classes(), k => self.sum_bins(cuts, &mut binned, k));
        if !self.infinite.is_empty() {
            // Manual cuts may lie beyond the finite values that the infinities were counted with.
            let holders = [0, self.values.len() - 1].map(|end| cuts.bin(self.values[end]));
            shift(&mut binned, &self.infinite, holders, u32::wrapping_sub);
            shift(&mut binned, &self.infinite, [0, cuts.bins() - 1], u32::wrapping_add);
        }
        binned.extend_from_slice(&self.missing);
        binned
    }

    #[inline(always)]
    fn sum_bins(&self, cuts: &Cuts, binned: &mut Vec<u32>, k: usize) {
        binned.resize(cuts.bins() * k, 0);
        let mut store = Sums::default();
        cuts.for_each_span(
            &self.values,
            #[inline(always)]
            |bin, span| {
                let sums = store.zeros(k);
                self.counts[span.start * k..span.end * k].chunks_exact(k).for_each(|row| add(sums, row));
                binned[bin * k..][..k].copy_from_slice(sums);
            },
        );
    }
}

/// A count for each class, which stays in registers where their number is a small constant.
#[derive(Default)]
pub(crate) struct Sums {
    few: [u32; 3],
    many: Vec<u32>,
}

impl Sums {
    #[inline(always)]
    pub fn zeros(&mut self, k: usize) -> &mut [u32] {
        if k <= self.few.len() {
            self.few.fill(0);
            return &mut self.few[..k];
        }
        self.many.clear();
        self.many.resize(k, 0);
        &mut self.many
    }
}

#[inline(always)]
pub(crate) fn add(sums: &mut [u32], row: &[u32]) {
    sums.iter_mut().zip(row).for_each(|(sum, count)| *sum += count);
}

/// Whether two values hold more than one class between them.
#[inline(always)]
pub(crate) fn is_boundary(left: &[u32], right: &[u32]) -> bool {
    left.iter().zip(right).filter(|&(a, b)| a | b != 0).count() > 1
}

/// Packs the rows that have a count at the front, without a branch to mispredict.
#[inline(always)]
fn drop_empty_rows(distinct: &[f64], values: &mut [f64], counts: &mut [u32], k: usize) -> usize {
    let mut kept = 0;
    for (rank, &value) in distinct.iter().enumerate() {
        let any = counts[rank * k..][..k].iter().fold(0, |any, count| any | count);
        counts.copy_within(rank * k..rank * k + k, kept * k);
        values[kept] = value;
        kept += usize::from(any != 0);
    }
    kept
}

/// Applies the counts of −∞ and +∞ to two rows of a table.
fn shift(table: &mut [u32], infinite: &[u32], rows: [usize; 2], apply: fn(u32, u32) -> u32) {
    let k = infinite.len() / 2;
    for (row, counts) in rows.into_iter().zip(infinite.chunks_exact(k)) {
        table[row * k..].iter_mut().zip(counts).for_each(|(cell, &count)| *cell = apply(*cell, count));
    }
}
