//! Columns, their class histograms and their cuts: what every method reads and returns.

pub(crate) mod count;
pub(crate) mod cuts;
pub(crate) mod histogram;
pub(crate) mod prefix_sums;
pub(crate) mod ranked;
pub(crate) mod sparse;
pub(crate) mod strided;
pub(crate) mod table;

/// Bits that order as the number does.
#[inline(always)]
pub(crate) fn ordered_bits(number: f64) -> u64 {
    let bits = number.to_bits();
    bits ^ (((bits as i64) >> 63) as u64 | 1 << 63)
}
