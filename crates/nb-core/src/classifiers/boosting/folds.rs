//! The training rows, merged where their bins and class are equal, and dealt into folds.
//!
//! The result depends on neither the rows' order nor their columns' units, and a row with the count 3
//! gives just what three copies of it give. A row with a relative weight is neither merged nor divided, so it lies in
//! one fold however heavy it is.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use foldhash::HashMap;

use super::cells::Cells;
use super::fine_bins::FineBins;
use super::loss::Outputs;
use crate::data::view::RowsView;
use crate::math::random::mix;
use crate::{Training, Validation, Weighting};

/// Duplicate rows share a fold, or they would leak into validation. Those that make up this share of the table are
/// spread over all folds instead, since new rows will mostly be duplicates too.
const SPREAD_SHARE: f64 = 0.005;
/// Folds are held out in turn until the bags have about this many rows together.
const ROWS_OVER_BAGS: usize = 500_000;
/// The share of the weight that is held out by time.
const LATEST_SHARE: f64 = 0.2;

pub struct Folds {
    /// Rows of the dataset, fold after fold, after any of the validation's own.
    /// Each stands for those that were merged with it.
    pub rows: Vec<u32>,
    pub labels: Vec<u32>,
    /// Each row's [target](Outputs::target).
    pub targets: Vec<u32>,
    pub weights: Vec<f64>,
    /// A number that the rows share which must stay on one side: a group's, or else duplicates.
    pub units: Vec<u64>,
    /// Whether any of them is not 1.
    pub is_weighted: bool,
    /// By attribute and row.
    pub slots: Vec<Cells>,
    /// The rows of each fold.
    pub all: Vec<Range<usize>>,
    /// Each of the first so many folds is held out by one bag.
    pub bags: usize,
    /// All the rows but those that were given for validation, which are the first fold.
    pub learnable: Range<usize>,
    pub outputs: Outputs,
}

#[derive(Clone, Copy)]
struct MergedRow {
    hash: u64,
    group: u32,
    label: u32,
    /// Its place among the training rows, or the validation's.
    row: u32,
    weight: f64,
}

fn merge(training: &Training<'_>, columns: FineBins<'_>, slots: &[Cells]) -> Vec<MergedRow> {
    let mut hashes = vec![mix(training.seed); training.rows.len()];
    for (index, slots) in slots.iter().enumerate() {
        // Categories go by their rank in training: test rows can shift their numbers, and formats spell them differently.
        let mut seen = 1;
        let key = |(slot, weight): (usize, f64)| {
            seen += u64::from(slot >= 2 && weight > 0.0);
            if slot < 2 || columns.is_ordered(index) { slot as u64 } else { seen }
        };
        let keys: Vec<u64> = columns.weights(index).into_iter().enumerate().map(key).collect();
        hashes.iter_mut().zip(slots.iter()).for_each(|(hash, slot)| *hash = mix(*hash ^ keys[slot]));
    }
    let holdout = training.data.holdout();
    let single = |(at, hash): (usize, u64)| {
        let weight = training.weights().map_or(1.0, |weights| weights[at]);
        let group = holdout.groups.as_ref().map_or(0, |groups| groups[training.rows[at] as usize]);
        MergedRow { hash, group, label: training.labels[at], row: at as u32, weight }
    };
    let mut rows: Vec<MergedRow> = hashes.into_iter().enumerate().map(single).collect();
    let stored = |row: &MergedRow| training.rows[row.row as usize];
    rows.sort_unstable_by(|a, b| a.hash.cmp(&b.hash).then_with(|| training.data.compare_rows(stored(a), stored(b))));
    if training.weighting == Weighting::Relative || holdout.groups.is_some() || holdout.times.is_some() {
        return rows;
    }
    rows.dedup_by(|later, first| {
        let is_equal = (later.hash, later.label) == (first.hash, first.label);
        first.weight += if is_equal { later.weight } else { 0.0 };
        is_equal
    });
    rows
}

/// Deals sets of duplicates in turn, class by class.
fn deal_rows(merged: &[MergedRow], count: usize, is_relative: bool) -> Vec<Vec<MergedRow>> {
    let rows_in =
        |rows: &[MergedRow]| if is_relative { rows.len() as f64 } else { rows.iter().map(|row| row.weight).sum() };
    let spread_from = (SPREAD_SHARE * rows_in(merged)).max(count as f64);
    let mut duplicates: Vec<&[MergedRow]> = merged.chunk_by(|a, b| a.hash == b.hash).collect();
    duplicates.sort_by_key(|duplicates| duplicates[0].label);

    let mut folds = vec![Vec::new(); count];
    let mut next = 0;
    for duplicates in duplicates {
        if rows_in(duplicates) < spread_from {
            folds[next % count].extend_from_slice(duplicates);
            next += 1;
        } else if is_relative {
            duplicates.iter().zip(next..).for_each(|(row, turn)| folds[turn % count].push(*row));
            next += duplicates.len();
        } else {
            let part = |row: &MergedRow| MergedRow { weight: row.weight / count as f64, ..*row };
            folds.iter_mut().for_each(|fold| fold.extend(duplicates.iter().map(part)));
        }
    }
    folds
}

/// Deals whole groups, class by class, each to the fold that has the fewest rows so far.
fn deal_groups(merged: &[MergedRow], count: usize) -> Vec<Vec<MergedRow>> {
    let mut groups: Vec<Vec<MergedRow>> = Vec::new();
    let mut places = HashMap::default();
    for row in merged {
        let place = *places.entry(row.group).or_insert(groups.len());
        groups.resize(groups.len().max(place + 1), Vec::new());
        groups[place].push(*row);
    }
    groups.sort_by_key(|group| group[0].label);
    let mut folds = vec![Vec::new(); count];
    for group in groups {
        folds.iter_mut().min_by_key(|fold| fold.len()).into_iter().for_each(|fold| fold.extend(&group));
    }
    folds
}

/// Takes out the latest rows, unless all have one time. A group goes by its last row.
fn take_latest(merged: &mut Vec<MergedRow>, time_of: impl Fn(&MergedRow) -> f64, has_groups: bool) -> Vec<MergedRow> {
    let mut ends = HashMap::<u32, f64>::default();
    for row in merged.iter().filter(|_| has_groups) {
        let end = ends.entry(row.group).or_insert(f64::MIN);
        *end = end.max(time_of(row));
    }
    let time = |row: &MergedRow| ends.get(&row.group).copied().unwrap_or(time_of(row));
    let mut rising: Vec<(f64, f64)> = merged.iter().map(|row| (time(row), row.weight)).collect();
    rising.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut left = LATEST_SHARE * rising.iter().map(|row| row.1).sum::<f64>();
    let is_early = |row: &&(f64, f64)| {
        left -= row.1;
        left <= 0.0
    };
    let first_late = rising.iter().rev().find(is_early).map_or(f64::MAX, |row| row.0);
    merged.extract_if(.., |row| time(row) >= first_late && time(row) > rising[0].0).collect()
}

/// Those of classes that training has, weighing on average what its rows do.
fn validation_rows(training: &Training<'_>, columns: FineBins<'_>) -> Vec<MergedRow> {
    let data = training.data;
    let Some(Validation { labels, weights, .. }) = &data.holdout().validation else { return Vec::new() };
    let single =
        |row: usize| MergedRow { hash: 0, group: 0, label: labels[row], row: row as u32, weight: weights[row] };
    let has_class = |label: u32| columns.summary.class_weights.get(label as usize).is_some_and(|&weight| weight > 0.0);
    let mut rows: Vec<MergedRow> =
        (0..labels.len()).map(single).filter(|row| row.weight > 0.0 && has_class(row.label)).collect();
    if data.weighting() == Weighting::Relative {
        let mean = rows.iter().map(|row| row.weight).sum::<f64>() / rows.len() as f64;
        rows.iter_mut().for_each(|row| row.weight *= columns.summary.rows() / training.rows.len() as f64 / mean);
    }
    rows
}

impl Folds {
    pub fn new(training: &Training<'_>, columns: FineBins<'_>) -> Self {
        let holdout = training.data.holdout();
        let unmerged = training.map(columns.len(), |index| columns.slots(training.view(), index));
        let mut merged = merge(training, columns, &unmerged);
        // A small table cannot spare a fifth of its rows, and a large one need not.
        let small = merged.len() < 5000;
        let count = if small || merged.len() > ROWS_OVER_BAGS / 2 { 10 } else { 5 };
        let affordable = (ROWS_OVER_BAGS / merged.len()).max(1);
        let mut first = validation_rows(training, columns);
        let given = first.len();
        if let (0, Some(times)) = (given, &holdout.times) {
            let time_of = |row: &MergedRow| times[training.rows[row.row as usize] as usize];
            first = take_latest(&mut merged, time_of, holdout.groups.is_some());
        }
        let bags = if first.is_empty() { affordable } else { 1 };
        let mut folds = match holdout.groups {
            Some(_) => deal_groups(&merged, count),
            None => deal_rows(&merged, count, training.weighting == Weighting::Relative),
        };
        drop(merged);
        folds.insert(0, first);
        folds.retain(|fold| !fold.is_empty());
        let mut end = 0;
        let range = |fold: &Vec<MergedRow>| {
            end += fold.len();
            end - fold.len()..end
        };
        let all = || folds.iter().flatten();
        let mut rows: Vec<u32> = all().map(|row| row.row).collect();
        let unmerged: Vec<Mutex<Option<Cells>>> = unmerged.into_iter().map(|slots| Mutex::new(Some(slots))).collect();
        let in_folds = |index: usize| {
            let validation =
                holdout.validation.as_ref().map(|given| columns.slots(RowsView::Queried(&given.query), index));
            // Taken, so that a long table's slots are not all held twice.
            let own = unmerged[index].lock().unwrap_or_else(PoisonError::into_inner).take();
            let parts = [(validation, &rows[..given]), (own, &rows[given..])];
            let mut slots = Vec::with_capacity(rows.len());
            for (all, rows) in parts.iter().filter_map(|(all, rows)| Some((all.as_ref()?, rows))) {
                slots.extend(rows.iter().map(|&row| all.get(row as usize) as u32));
            }
            Cells::new(columns.size(index), slots)
        };
        let slots = training.map(columns.len(), in_folds);
        rows[given..].iter_mut().for_each(|row| *row = training.rows[*row as usize]);
        let outputs = Outputs::new(columns.summary);
        Self {
            slots,
            labels: all().map(|row| row.label).collect(),
            targets: all().map(|row| outputs.target(row.label)).collect(),
            weights: all().map(|row| row.weight).collect(),
            units: all().map(|row| if holdout.groups.is_some() { mix(row.group.into()) } else { row.hash }).collect(),
            is_weighted: all().any(|row| row.weight != 1.0),
            outputs,
            all: folds.iter().map(range).collect(),
            bags: bags.min(folds.len()),
            learnable: given..rows.len(),
            rows,
        }
    }

    /// What `cells` makes of all its rows.
    pub fn read<T: Copy>(&self, training: &Training<'_>, cells: impl Fn(RowsView<'_>) -> Vec<T>) -> Vec<T> {
        let (given, own) = self.rows.split_at(self.learnable.start);
        let own = cells(RowsView::Stored(training.data, own));
        let Some(validation) = &training.data.holdout().validation else { return own };
        let all = cells(RowsView::Queried(&validation.query));
        given.iter().map(|&row| all[row as usize]).chain(own).collect()
    }

    /// Whether what is fitted for one fold's rows may learn from another fold. If only one is held out, nothing may
    /// learn from that.
    pub fn may_learn(&self, fold: usize, from: usize) -> bool {
        from != fold && (from > 0 || self.bags > 1)
    }

    /// The folds that a finished model learns from.
    pub fn learnt(&self) -> Range<usize> {
        usize::from(self.learnable.start > 0)..self.all.len()
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn learnt_weight(&self) -> f64 {
        self.weights[self.learnable.clone()].iter().sum()
    }

    pub fn weight_of(&self, rows: &[u32]) -> f64 {
        if self.is_weighted { rows.iter().map(|&row| self.weights[row as usize]).sum() } else { rows.len() as f64 }
    }

    /// The rows before and after those held out.
    pub fn around(&self, held_out: &Range<usize>) -> [Range<usize>; 2] {
        [0..held_out.start, held_out.end..self.len()]
    }
}
