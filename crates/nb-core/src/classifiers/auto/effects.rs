//! The whole model as tables to look at: each column's mean contribution by bin, and what pairs of columns add to that.

use super::stack::{Stack, add_scaled};
use crate::binning::summary::TrainingSummary;
use crate::classifiers::auto::member::Member;
use crate::classifiers::boosting::all_pairs;
use crate::classifiers::boosting::fine_bins::{FineBins, count};
use crate::classifiers::scorer::Towards;
use crate::data::view::RowsView;
use crate::{FactorTables, PairTable};

/// Neighbouring bins are pooled into runs of about so many rows.
const ROWS_A_RUN: usize = 25;
const FEWEST_ROWS: usize = 3;
/// Pairs are sought among so many columns, and so many are kept.
const CANDIDATES: usize = 12;
const MOST_PAIRS: usize = 6;
/// The standard deviation, in log odds, of the weakest interaction that is worth a table.
const LEAST_INTERACTION: f64 = 0.03;

/// The weighted mean of the values in each of so many cells, and its weight.
fn means(cells: &[usize], size: usize, values: &[f64], weights: &[f64]) -> Vec<(f64, f64)> {
    let mut sums = vec![(0.0, 0.0); size];
    for ((&cell, value), weight) in cells.iter().zip(values).zip(weights) {
        sums[cell] = (sums[cell].0 + weight * value, sums[cell].1 + weight);
    }
    sums.into_iter().map(|(sum, weight)| (if weight > 0.0 { sum / weight } else { 0.0 }, weight)).collect()
}

/// An attribute's slots in groups, with each row's group.
struct Pooling {
    of_slot: Vec<usize>,
    of_row: Vec<usize>,
    size: usize,
}

impl Pooling {
    fn new(columns: FineBins<'_>, rows: RowsView<'_>, attribute: usize, most: usize) -> Self {
        let groups = columns.groups(attribute, most);
        let of_slot: Vec<usize> = groups.iter().map(|&group| group.into()).collect();
        let of_row = columns.slots(rows, attribute).looked_up(&of_slot);
        Self { of_slot, of_row, size: count(&groups) }
    }

    /// Joins each group of bins that has too few of the rows to its neighbours, and such categories to each other.
    fn filled(mut self, is_ordered: bool) -> Self {
        let mut rows = vec![0; self.size];
        self.of_row.iter().for_each(|&group| rows[group] += 1);
        let mut joined: Vec<usize> = (0..self.size).collect();
        let (mut first, mut so_far) = (1, 0);
        for group in 1..self.size {
            if !is_ordered {
                joined[group] = if rows[group] < FEWEST_ROWS { 0 } else { group };
                continue;
            }
            if so_far >= FEWEST_ROWS && rows[group..].iter().sum::<usize>() >= FEWEST_ROWS {
                (first, so_far) = (group, 0);
            }
            (joined[group], so_far) = (first, so_far + rows[group]);
        }
        self.of_slot.iter_mut().chain(&mut self.of_row).for_each(|group| *group = joined[*group]);
        self
    }
}

/// The pairs whose cells best tell what the columns' curves leave of their contributions. That is by class, attribute and row.
fn interactions(
    columns: FineBins<'_>,
    (rows, weights): (RowsView<'_>, &[f64]),
    leftovers: &[(usize, Vec<Vec<f64>>)],
) -> Vec<PairTable> {
    let squares =
        |values: &[f64]| values.iter().zip(weights).map(|(value, weight)| weight * value * value).sum::<f64>();
    let left: Vec<f64> = (0..columns.len()).map(|at| leftovers.iter().map(|own| squares(&own.1[at])).sum()).collect();
    let mut candidates: Vec<usize> = (0..columns.len()).filter(|&at| left[at] > 0.0).collect();
    candidates.sort_by(|&a, &b| left[b].total_cmp(&left[a]));
    candidates.truncate(CANDIDATES);
    let most = ((rows.len() / ROWS_A_RUN).isqrt() + 1).clamp(3, 9);
    let pooled: Vec<Pooling> = candidates.iter().map(|&at| Pooling::new(columns, rows, at, most)).collect();
    let total: f64 = weights.iter().sum();
    let table = |sides: [usize; 2]| {
        let ([first, second], attributes) = (sides.map(|side| &pooled[side]), sides.map(|side| candidates[side]));
        let cells: Vec<usize> = first.of_row.iter().zip(&second.of_row).map(|(a, b)| a * second.size + b).collect();
        let mut logs = vec![vec![0.0; columns.summary.classes()]; first.size * second.size];
        // Both columns share in a true interaction, while the noise in one is none of the other's.
        let mut shared = 0.0;
        for (class, own) in leftovers {
            let [firsts, seconds] = attributes.map(|at| means(&cells, logs.len(), &own[at], weights));
            for ((first, second), logs) in firsts.iter().zip(&seconds).zip(&mut logs) {
                logs[*class] = first.0 + second.0;
                shared += 4.0 * first.0 * second.0 * first.1 / total;
            }
        }
        let groups = [first.of_slot.clone(), second.of_slot.clone()];
        (shared, PairTable { attributes, groups, logs: logs.chunks(second.size).map(<[_]>::to_vec).collect() })
    };
    let mut tables: Vec<_> =
        all_pairs(candidates.len()).map(table).filter(|table| table.0 > LEAST_INTERACTION.powi(2)).collect();
    tables.sort_by(|a, b| b.0.total_cmp(&a.0));
    tables.into_iter().take(MOST_PAIRS).map(|table| table.1).collect()
}

impl Stack {
    /// The tables of the linear members are exact, and the trees' Shapley values for these classes are averaged over the rows.
    pub(crate) fn effects(
        &self,
        summary: &TrainingSummary,
        rows: RowsView<'_>,
        weights: &[f64],
        classes: &[usize],
    ) -> FactorTables {
        let columns = self.additive.columns(summary);
        let mut tables = self.linear_tables(summary);
        let most = |at: usize| if columns.is_ordered(at) { (rows.len() / ROWS_A_RUN).clamp(4, 40) } else { 255 };
        let pooled: Vec<Pooling> = (0..columns.len())
            .map(|at| Pooling::new(columns, rows, at, most(at)).filled(columns.is_ordered(at)))
            .collect();
        let slotted = &columns.slotted(rows);
        let (derived, _) = self.derived(summary, slotted);
        let mut leftovers = Vec::new();
        for &class in classes {
            let direction: Vec<f64> = (0..summary.classes()).map(|other| f64::from(other == class)).collect();
            let towards = Towards { rows: (0..rows.len() as u32).collect(), directions: direction.repeat(rows.len()) };
            let mut left = vec![vec![0.0; rows.len()]; columns.len()];
            for (member, forest) in self.forests(summary) {
                let bags = if member == Member::RandomTrees { 1 } else { forest.bags as usize };
                let parts = self.forest_credits(summary, (member, forest), (slotted, &derived), &towards, bags);
                for (at, pooled) in pooled.iter().enumerate() {
                    let curves =
                        Vec::from_iter(parts.iter().map(|part| means(&pooled.of_row, pooled.size, &part[at], weights)));
                    let mean = |group: usize| curves.iter().map(|curve| curve[group].0).sum::<f64>();
                    parts.iter().for_each(|part| add_scaled(&mut left[at], 1.0, &part[at]));
                    left[at].iter_mut().zip(&pooled.of_row).for_each(|(left, &group)| *left -= mean(group));
                    for (entry, &group) in tables.columns[at].slots_mut().zip(&pooled.of_slot[1..]) {
                        entry.logs[class] += mean(group);
                        let gaps = curves.iter().map(|curve| bags as f64 * curve[group].0 - mean(group));
                        let variance = gaps.map(|gap| gap * gap).sum::<f64>() / (bags - 1).max(1) as f64;
                        if let Some(spread) = entry.spread.get_mut(class) {
                            *spread = (spread.powi(2) + variance).sqrt();
                        }
                    }
                }
            }
            leftovers.push((class, left));
        }
        FactorTables { pairs: interactions(columns, (rows, weights), &leftovers), ..tables }
    }
}
