//! Rows are counted in `u32`, which is quickest, and weighted rows in `f64`.

use std::ops::{Add, AddAssign, Sub};

/// A number of rows, or their summed weight.
pub(crate) trait Count:
    Copy + Default + PartialOrd + Add<Output = Self> + AddAssign + Sub<Output = Self> + From<u32> + Into<f64>
{
    const ZERO: Self;

    /// Something that is zero only if both are, without a branch.
    fn either(self, other: Self) -> Self;
}

impl Count for u32 {
    const ZERO: Self = 0;

    #[inline(always)]
    fn either(self, other: Self) -> Self {
        self | other
    }
}

impl Count for f64 {
    const ZERO: Self = 0.0;

    #[inline(always)]
    fn either(self, other: Self) -> Self {
        self + other
    }
}

/// A weight as a number of rows: the nearest that fits, and at least 1 if there is any.
pub(crate) fn rounded(weight: f64) -> u32 {
    (weight.round() as u32).max(u32::from(weight > 0.0))
}

/// A count for each class, which stays in registers where their number is a small constant.
#[derive(Default)]
pub(crate) struct Sums<C> {
    few: [C; 3],
    many: Vec<C>,
}

impl<C: Count> Sums<C> {
    #[inline(always)]
    pub fn zeros(&mut self, k: usize) -> &mut [C] {
        if k <= self.few.len() {
            self.few.fill(C::ZERO);
            return &mut self.few[..k];
        }
        self.many.clear();
        self.many.resize(k, C::ZERO);
        &mut self.many
    }
}

#[inline(always)]
pub(crate) fn add<C: Count>(sums: &mut [C], row: &[C]) {
    sums.iter_mut().zip(row).for_each(|(sum, &count)| *sum += count);
}

/// Counts each row at the place that `locate` gives it. Several places are worked out before any is written, since with few
/// places a processor holds each load back until it knows where the stores before it go.
#[inline(always)]
pub(crate) fn scatter(counts: &mut [u32], rows: &[u32], labels: &[u32], locate: impl Fn(u32, u32) -> usize) {
    const AT_ONCE: usize = 8;
    let length = rows.len().min(labels.len());
    let ((rows, last_rows), (labels, last_labels)) =
        (rows[..length].as_chunks::<AT_ONCE>(), labels[..length].as_chunks::<AT_ONCE>());
    for (rows, labels) in rows.iter().zip(labels) {
        let mut places = [0; AT_ONCE];
        (0..AT_ONCE).for_each(|at| places[at] = locate(rows[at], labels[at]));
        places.iter().for_each(|&place| counts[place] += 1);
    }
    last_rows.iter().zip(last_labels).for_each(|(&row, &label)| counts[locate(row, label)] += 1);
}

/// Whether two values hold more than one class between them.
#[inline(always)]
pub(crate) fn is_boundary<C: Count>(left: &[C], right: &[C]) -> bool {
    left.iter().zip(right).filter(|&(a, &b)| a.either(b) != C::ZERO).count() > 1
}
