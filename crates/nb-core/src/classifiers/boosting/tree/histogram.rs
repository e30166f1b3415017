//! The derivatives of a node's rows, summed by group in each of some columns.

use crate::classifiers::boosting::bag::add;

/// A histogram ends in so many spare groups, so that any byte is within bounds from any column's start.
pub const SPARE_GROUPS: usize = 256;
/// Rows that share the cost of finding a column's sums.
const TOGETHER: usize = 4;

/// What a histogram is made from.
#[derive(Clone, Copy)]
pub struct Summands<'a> {
    /// By row and column.
    pub groups: &'a [u8],
    pub columns: usize,
    /// As in a bag.
    pub derivatives: &'a [f32],
    pub outputs: usize,
    /// The columns that it has, each with the place of its first group.
    pub chosen: &'a [(usize, usize)],
}

/// Where a row has `WIDTH` derivatives, which then stay in registers.
#[inline(always)]
fn add_together<const WIDTH: usize>(of: &Summands<'_>, runs: &[[u32; TOGETHER]], sums: &mut [f32]) {
    let (sums, derivatives) = (sums.as_chunks_mut::<WIDTH>().0, of.derivatives.as_chunks::<WIDTH>().0);
    for rows in runs {
        let (mut groups, mut own) = ([&of.groups[..of.columns]; TOGETHER], [[0.0; WIDTH]; TOGETHER]);
        for at in 0..TOGETHER {
            groups[at] = &of.groups[rows[at] as usize * of.columns..][..of.columns];
            own[at] = derivatives[rows[at] as usize];
        }
        for &(column, start) in of.chosen {
            let sums = &mut sums[start..][..SPARE_GROUPS];
            for at in 0..TOGETHER {
                let place = &mut sums[usize::from(groups[at][column])];
                let mut sum = *place;
                for lane in 0..WIDTH {
                    sum[lane] += own[at][lane];
                }
                *place = sum;
            }
        }
    }
}

#[multiversion::multiversion(targets("x86_64+avx512f+avx512bw+avx512vl+avx2", "x86_64+avx2"))]
pub fn add_rows<'a>(of: &Summands<'a>, rows: &[u32], sums: &mut [f32]) {
    let width = 2 * of.outputs;
    let (runs, mut rest) = rows.as_chunks::<TOGETHER>();
    match width {
        2 => add_together::<2>(of, runs, sums),
        6 => add_together::<6>(of, runs, sums),
        8 => add_together::<8>(of, runs, sums),
        10 => add_together::<10>(of, runs, sums),
        12 => add_together::<12>(of, runs, sums),
        14 => add_together::<14>(of, runs, sums),
        16 => add_together::<16>(of, runs, sums),
        20 => add_together::<20>(of, runs, sums),
        _ => rest = rows,
    }
    for &row in rest {
        let groups = &of.groups[row as usize * of.columns..][..of.columns];
        let own = &of.derivatives[row as usize * width..][..width];
        for &(column, start) in of.chosen {
            add(&mut sums[(start + usize::from(groups[column])) * width..][..width], own);
        }
    }
}

#[multiversion::multiversion(targets("x86_64+avx512f+avx512bw+avx512vl+avx2", "x86_64+avx2"))]
pub fn subtract(sums: &mut [f32], parts: &[f32]) {
    for (sum, part) in sums.iter_mut().zip(parts) {
        *sum -= part;
    }
}
