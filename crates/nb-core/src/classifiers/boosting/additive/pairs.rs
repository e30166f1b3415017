//! Tables of two columns: which pairs get one, and a boosting step on it.

use super::steps::{Derivatives, contrast, gain, of_output, posterior_sizes, share, total};
use crate::classifiers::boosting::all_pairs;
use crate::classifiers::boosting::cells::Cells;
use crate::classifiers::boosting::fine_bins::{FineBins, count};
use crate::classifiers::boosting::folds::Folds;
use crate::classifiers::boosting::residuals::Residuals;
use crate::data::query::code_of;
use crate::{Error, Training};

/// The most groups along each side of a table.
const MOST_GROUPS: usize = 32;
/// Pairs are sought among this many columns, those with the widest tables of their own.
pub const CANDIDATES: usize = 40;

/// The groups along each side that so many rows can fill.
pub fn groups_for(rows: usize) -> usize {
    (rows.isqrt() / 2).clamp(8, MOST_GROUPS)
}

#[derive(Clone)]
pub struct PairGrid {
    pub attributes: [usize; 2],
    /// For each side, the group of each slot.
    pub groups: [Vec<u8>; 2],
    pub sizes: [usize; 2],
    ordered: [bool; 2],
}

impl PairGrid {
    /// With up to `most` groups along each side.
    pub fn new(columns: FineBins<'_>, attributes: [usize; 2], most: usize) -> Self {
        let groups = attributes.map(|attribute| columns.groups(attribute, most));
        Self::of_groups(columns, attributes, groups)
    }

    pub fn of_groups(columns: FineBins<'_>, attributes: [usize; 2], groups: [Vec<u8>; 2]) -> Self {
        let sizes = [count(&groups[0]), count(&groups[1])];
        Self { attributes, groups, sizes, ordered: attributes.map(|attribute| columns.is_ordered(attribute)) }
    }

    pub fn size(&self) -> usize {
        self.sizes[0] * self.sizes[1]
    }

    /// Each row's cell, from every attribute's slots.
    pub fn cells(&self, slots: &[Cells]) -> Cells {
        let group = |side: usize, slot: usize| u32::from(self.groups[side][slot]);
        let rows = slots[self.attributes[0]].iter().zip(slots[self.attributes[1]].iter());
        Cells::new(self.size(), rows.map(|(first, second)| group(0, first) * self.sizes[1] as u32 + group(1, second)))
    }

    /// The same table for use on any row: the groups of each side, and the logarithms by cell and output. A slot that
    /// tells nothing gets a group of its own, with the mean over that side's training rows.
    pub fn completed(&self, columns: FineBins<'_>, folds: &Folds, logs: &[f64]) -> ([Vec<u8>; 2], Vec<f64>) {
        let thin = columns.thin_bins(&vec![None; columns.len()]);
        let side = |side: usize| {
            let attribute = self.attributes[side];
            let mut mean = vec![0.0; self.sizes[side]];
            for (&group, weight) in self.groups[side].iter().zip(columns.weights(attribute)) {
                mean[usize::from(group)] += weight / columns.summary.rows();
            }
            // Each new group as a mixture of the fitted ones.
            let own = |group: usize| (0..self.sizes[side]).map(|other| f64::from(other == group)).collect();
            let mut mixtures: Vec<Vec<f64>> = (0..self.sizes[side]).map(own).chain([mean.clone()]).collect();
            let mut codes: Vec<u32> = (0..columns.size(attribute)).map(code_of).collect();
            thin.hide(attribute, &mut codes);
            let mut groups = self.groups[side].clone();
            for (at, code) in codes.into_iter().enumerate() {
                if columns.is_unknown(attribute, code) {
                    // A special value keeps a line of its own.
                    let is_special = self.ordered[side] && at >= 2 && mixtures.len() <= usize::from(u8::MAX);
                    mixtures.extend(is_special.then(|| mean.clone()));
                    groups[at] = if is_special { mixtures.len() - 1 } else { self.sizes[side] } as u8;
                }
            }
            mixtures.truncate(count(&groups));
            (groups, mixtures)
        };
        let [(first_groups, firsts), (second_groups, seconds)] = [0, 1].map(side);
        let outputs = folds.outputs.len();
        let mut completed = vec![0.0; firsts.len() * seconds.len() * outputs];
        for (at, cell) in completed.chunks_exact_mut(outputs).enumerate() {
            for (row, first) in firsts[at / seconds.len()].iter().enumerate().filter(|share| *share.1 > 0.0) {
                for (column, second) in seconds[at % seconds.len()].iter().enumerate().filter(|share| *share.1 > 0.0) {
                    let fitted = &logs[(row * self.sizes[1] + column) * outputs..];
                    cell.iter_mut().zip(fitted).for_each(|(sum, log)| *sum += first * second * log);
                }
            }
        }
        ([first_groups, second_groups], completed)
    }

    /// Running sums along each side that has an order, from its start or from its end.
    fn accumulate<T: Copy + std::ops::Add<Output = T>>(&self, cells: &mut [T], from_end: bool) {
        let width = self.sizes[1];
        if from_end {
            cells.reverse();
        }
        for start in (width..cells.len()).step_by(width).filter(|_| self.ordered[0]) {
            let (before, row) = cells[start - width..start + width].split_at_mut(width);
            row.iter_mut().zip(before).for_each(|(cell, before)| *cell = *cell + *before);
        }
        for at in (1..width).filter(|_| self.ordered[1]) {
            cells.chunks_exact_mut(width).for_each(|row| row[at] = row[at] + row[at - 1]);
        }
        if from_end {
            cells.reverse();
        }
    }

    /// Each cell parts both sides in two, at a cut or into one category and the rest. These are the four corners.
    fn corners(&self, cells: &[Derivatives]) -> Vec<Derivatives> {
        let width = self.sizes[1];
        let all = total(cells);
        let mut both = cells.to_vec();
        self.accumulate(&mut both, false);
        let whole_side = |side: usize, line: &mut dyn Iterator<Item = &Derivatives>| {
            line.fold(Derivatives::default(), |sum, &cell| if self.ordered[side] { cell } else { sum + cell })
        };
        let firsts: Vec<Derivatives> = both.chunks(width).map(|row| whole_side(1, &mut row.iter())).collect();
        let seconds: Vec<Derivatives> =
            (0..width).map(|at| whole_side(0, &mut both[at..].iter().step_by(width))).collect();
        let mut corners = Vec::with_capacity(both.len());
        for (row, &first) in both.chunks_exact(width).zip(&firsts) {
            let four = |(&both, &second)| [both, first - both, second - both, all - first - second + both];
            corners.extend(row.iter().zip(&seconds).map(four));
        }
        corners.into_flattened()
    }

    /// What its best corner would gain in each output together, from sums by cell.
    pub fn best_gain(&self, sums: &[f32], outputs: usize) -> f64 {
        let best = |output: usize| {
            let cells = of_output(sums, outputs, output);
            let all = total(&cells);
            self.corners(&cells).into_iter().map(|corner| gain(contrast(corner, all))).fold(0.0, f64::max)
        };
        (0..outputs).map(best).sum()
    }

    pub fn step(&self, cells: &[Derivatives]) -> Vec<f64> {
        let corners = self.corners(cells);
        let all = total(cells);
        let width = self.sizes[1];
        let contrasts: Vec<Derivatives> = corners.iter().map(|&corner| contrast(corner, all)).collect();
        let sizes = posterior_sizes(&contrasts, &[(corners.len(), 1.0 / corners.len() as f64)]);
        let mut steps = Vec::with_capacity(cells.len());
        let (mut firsts, mut seconds) = (vec![0.0; self.sizes[0]], vec![0.0; width]);
        let mut level = 0.0;
        let rows = sizes.as_chunks::<4>().0.chunks_exact(width).zip(corners.as_chunks::<4>().0.chunks_exact(width));
        for ((sizes, corners), of_first) in rows.zip(&mut firsts) {
            for ((sizes, corners), of_second) in sizes.iter().zip(corners).zip(&mut seconds) {
                let [both, first, second, neither] = *sizes;
                steps.push(both - first - second + neither);
                *of_first += first - neither;
                *of_second += second - neither;
                level += neither - (0..4).map(|at| sizes[at] * share(corners[at], all)).sum::<f64>();
            }
        }
        self.accumulate(&mut steps, true);
        for (side, line) in [&mut firsts, &mut seconds].into_iter().enumerate().filter(|side| self.ordered[side.0]) {
            (1..self.sizes[side]).rev().for_each(|at| line[at - 1] += line[at]);
        }
        for (row, first) in steps.chunks_exact_mut(width).zip(firsts) {
            row.iter_mut().zip(&seconds).for_each(|(step, second)| *step += first + second + level);
        }
        steps
    }
}

/// Every pair of these columns with the gain of its best corner on the residuals, best first.
pub fn ranked(
    training: &Training<'_>,
    columns: FineBins<'_>,
    candidates: &[usize],
    residuals: &Residuals<'_>,
) -> Result<Vec<([usize; 2], f64)>, Error> {
    /// Fewer groups find the same pairs sooner.
    const TRIAL_GROUPS: usize = 12;
    let of_rows = |&attribute: &usize| {
        let groups = columns.groups(attribute, TRIAL_GROUPS);
        residuals.rows.iter().map(|&row| groups[residuals.folds.slots[attribute].get(row)]).collect()
    };
    let groups: Vec<Vec<u8>> = candidates.iter().map(of_rows).collect();
    let pairs = Vec::from_iter(all_pairs(candidates.len()));
    let gains: Vec<f64> = training.map_until_cancelled(pairs.len(), |at| {
        let grid = PairGrid::new(columns, pairs[at].map(|side| candidates[side]), TRIAL_GROUPS);
        let [firsts, seconds] = pairs[at].map(|side| &groups[side]);
        let cells = firsts
            .iter()
            .zip(seconds)
            .map(|(&first, &second)| usize::from(first) * grid.sizes[1] + usize::from(second));
        grid.best_gain(&residuals.histogram(cells, grid.size()), residuals.folds.outputs.len())
    })?;
    let in_order = |[first, second]: [usize; 2]| {
        [candidates[first].min(candidates[second]), candidates[first].max(candidates[second])]
    };
    let mut ranked: Vec<([usize; 2], f64)> = pairs.into_iter().map(in_order).zip(gains).collect();
    ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
    Ok(ranked)
}
