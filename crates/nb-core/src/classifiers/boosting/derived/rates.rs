//! Target statistics: how common a category is, and each class's rate in it. The same for a cross of two or three columns.
//!
//! A training row gets the statistics of other rows, so that they do not hold its own class.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::grid::Grid;
use crate::classifiers::boosting::cells::Cells;
use crate::classifiers::boosting::fine_bins::{FineBins, SlottedRows};
use crate::classifiers::boosting::folds::Folds;
use crate::classifiers::boosting::residuals::Residuals;
use crate::math::random::mix;
use crate::{Error, Training};

/// With fewer categories than this, the trees do as well on the column itself.
const FEWEST_CATEGORIES: usize = 16;
/// The same for the cells of a cross.
const FEWEST_CELLS: usize = 64;
/// Crosses are sought among so many columns.
const CANDIDATES: usize = 12;
/// So many pairs are tried with a third column, and so many of those are kept.
const TRIPLES: (usize, usize) = (6, 8);
/// The commonest so many classes get a rate.
const MOST_CLASSES: usize = 6;
const BINS: usize = 16;
/// The rows are dealt into so many parts, and each gets the rates of the others. With many more, or with finer
/// bins, a tree could tell a row's class from how its rate differs from its category's.
const PARTS: u64 = 8;
/// A rate is drawn towards its class's share by so many imagined rows.
const PRIOR_ROWS: f64 = 2.0;

/// The derived columns of one attribute or one cross: the count, and then the rates.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rates {
    pub attributes: Vec<usize>,
    /// The attributes' slots as one number, rising.
    #[serde(rename = "steps", serialize_with = "to_steps", deserialize_with = "from_steps")]
    pub keys: Vec<u64>,
    /// By column and key. A key that is not listed has group 0.
    pub groups: Vec<Vec<u8>>,
    /// Whether enough training rows had such a key.
    pub knows_unseen: bool,
}

/// A file holds each key as its step from the one before.
fn to_steps<S: Serializer>(keys: &[u64], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(keys.iter().zip([&0].into_iter().chain(keys)).map(|(key, last)| key - last))
}

fn from_steps<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<u64>, D::Error> {
    let mut keys = Vec::<u64>::deserialize(deserializer)?;
    (1..keys.len()).for_each(|at| keys[at] = keys[at].saturating_add(keys[at - 1]));
    Ok(keys)
}

fn keys(attributes: &[usize], columns: FineBins<'_>, slots: &[Cells], rows: impl Iterator<Item = usize>) -> Vec<u64> {
    let sides: Vec<(u64, &Cells)> = attributes.iter().map(|&at| (columns.size(at) as u64, &slots[at])).collect();
    let key = |row: usize| {
        sides.iter().fold(0_u64, |key, (size, slots)| key.wrapping_mul(*size).wrapping_add(slots.get(row) as u64))
    };
    rows.map(key).collect()
}

/// Each key's place among the distinct ones, which are in order of appearance.
fn numbered(keys: impl Iterator<Item = u64>) -> (Vec<u32>, Vec<u64>) {
    let mut places = HashMap::default();
    let mut distinct = Vec::new();
    let place = |key: u64| {
        *places.entry(key).or_insert_with(|| {
            distinct.push(key);
            distinct.len() as u32 - 1
        })
    };
    (keys.map(place).collect(), distinct)
}

/// By key: the rows, their weight, and the weight of each class that gets a rate.
struct Totals<'a> {
    classes: &'a [(u32, f64)],
    sums: Vec<f64>,
}

impl Totals<'_> {
    /// A `sign` of -1 takes the rows out again.
    fn add(&mut self, cells: &[u32], folds: &Folds, rows: impl Iterator<Item = usize>, sign: f64) {
        let width = self.classes.len() + 2;
        for row in rows {
            let sums = &mut self.sums[cells[row] as usize * width..];
            sums[0] += sign;
            sums[1] += sign * folds.weights[row];
            if let Some(at) = self.classes.iter().position(|class| class.0 == folds.labels[row]) {
                sums[2 + at] += sign * folds.weights[row];
            }
        }
    }

    /// Of the class at this place. NaN for a key with fewer rows than `fewest`.
    fn rate(&self, cell: usize, at: usize, fewest: f64) -> f64 {
        let sums = &self.sums[cell * (self.classes.len() + 2)..];
        if sums[0] < fewest {
            f64::NAN
        } else {
            (sums[2 + at] + PRIOR_ROWS * self.classes[at].1) / (sums[1] + PRIOR_ROWS)
        }
    }
}

/// By key, the number of [units](Folds::units) that have it. A count of merged rows would tell whether a row's copies have
/// one class or several.
fn unit_counts(cells: &[u32], keys: usize, folds: &Folds) -> Vec<f64> {
    let (mut counts, mut met) = (vec![0.0; keys], HashSet::default());
    for row in folds.learnable.clone().filter(|&row| met.insert((cells[row], folds.units[row]))) {
        counts[cells[row] as usize] += 1.0;
    }
    counts
}

impl Rates {
    /// Also gives the groups of the rows in the folds, by column.
    pub fn fit(attributes: Vec<usize>, columns: FineBins<'_>, folds: &Folds) -> (Self, Vec<Vec<u8>>) {
        let summary = columns.summary;
        let mut classes: Vec<(u32, f64)> = folds
            .outputs
            .classes
            .iter()
            .map(|&class| (class as u32, summary.class_weights[class] / summary.rows()))
            .collect();
        classes.sort_by(|a, b| b.1.total_cmp(&a.1));
        classes.truncate(MOST_CLASSES);
        // The crosses that one row has would give that row away.
        let fewest = if attributes.len() > 1 { 2.0 } else { 1.0 };
        let (cells, distinct) = numbered(keys(&attributes, columns, &folds.slots, 0..folds.len()).into_iter());
        let mut totals = Totals { classes: &classes, sums: vec![0.0; distinct.len() * (classes.len() + 2)] };
        let mut values = vec![vec![0.0; folds.len()]; classes.len() + 1];
        // The classes of what a lone bag holds out are not learnt from until its trees are grown.
        let first = if folds.may_learn(1, 0) { 0 } else { folds.all[0].end };
        totals.add(&cells, folds, first..folds.len(), 1.0);
        let mut write = |totals: &Totals<'_>, row: usize| {
            (0..classes.len()).for_each(|at| values[1 + at][row] = totals.rate(cells[row] as usize, at, fewest));
        };
        (0..first).for_each(|row| write(&totals, row));
        // Each part is taken out while its own rows are read.
        let salt = attributes.iter().fold(0, |salt, &at| mix(salt ^ at as u64));
        let mut rows = Vec::from_iter((first..folds.len()).map(|row| (mix(folds.units[row] ^ salt) % PARTS, row)));
        rows.sort_by_key(|row| row.0);
        for part in rows.chunk_by(|a, b| a.0 == b.0) {
            let own = || part.iter().map(|row| row.1);
            totals.add(&cells, folds, own(), -1.0);
            own().for_each(|row| write(&totals, row));
            totals.add(&cells, folds, own(), 1.0);
        }
        totals.add(&cells, folds, folds.learnable.start..first, 1.0);
        // A count holds no class, so a row need only be kept from counting itself.
        let counts = unit_counts(&cells, distinct.len(), folds);
        let count = |cell: usize, own: bool| {
            Some(counts[cell] - f64::from(own)).filter(|&count| count >= fewest).unwrap_or(f64::NAN)
        };
        values[0] = (0..folds.len()).map(|row| count(cells[row] as usize, folds.learnable.contains(&row))).collect();
        let grids: Vec<Grid> = values.iter().map(|values| Grid::new(values, folds, BINS)).collect();
        let statistic = |cell: usize, column: usize| {
            column.checked_sub(1).map_or_else(|| count(cell, false), |at| totals.rate(cell, at, fewest))
        };
        let mut listed: Vec<usize> = (0..distinct.len()).filter(|&cell| !statistic(cell, 0).is_nan()).collect();
        listed.sort_by_key(|&cell| distinct[cell]);
        let rates = Self {
            keys: listed.iter().map(|&cell| distinct[cell]).collect(),
            groups: (grids.iter().enumerate())
                .map(|(column, grid)| listed.iter().map(|&cell| grid.group(statistic(cell, column))).collect())
                .collect(),
            knows_unseen: grids[0].knows_missing,
            attributes,
        };
        (rates, grids.iter().zip(&values).map(|(grid, values)| grid.groups(values)).collect())
    }

    pub fn columns(&self) -> usize {
        self.groups.len()
    }

    /// The numbers that it takes in a file.
    pub fn size(&self) -> usize {
        self.keys.len() * (self.columns() + 1)
    }

    /// By column and row.
    pub fn groups(&self, columns: FineBins<'_>, rows: &SlottedRows<'_>) -> Vec<Vec<u8>> {
        let keys = keys(&self.attributes, columns, &rows.slots, 0..rows.view.len());
        let places: Vec<Option<usize>> = keys.iter().map(|key| self.keys.binary_search(key).ok()).collect();
        self.groups.iter().map(|groups| places.iter().map(|place| place.map_or(0, |at| groups[at])).collect()).collect()
    }

    pub fn is_intact(&self, attributes: usize) -> bool {
        (1..=3).contains(&self.attributes.len())
            && self.attributes.iter().all(|&at| at < attributes)
            && self.groups.iter().all(|groups| groups.len() == self.keys.len())
    }
}

/// The columns with many categories, and then any crosses, from the one that follows the residuals best on held-out rows.
pub fn ranked(
    training: &Training<'_>,
    columns: FineBins<'_>,
    strongest: &[usize],
    residuals: &Residuals<'_>,
    least_score: f64,
) -> Result<Vec<Vec<usize>>, Error> {
    let categories = |at: usize| columns.weights(at).iter().filter(|&&weight| weight > 0.0).count();
    let categorical = || strongest.iter().copied().filter(|&at| !columns.is_ordered(at));
    let candidates: Vec<usize> = categorical().take(CANDIDATES).collect();
    let later = |(at, &first): (usize, &usize)| candidates[at + 1..].iter().map(move |&second| vec![first, second]);
    let is_large = |cross: &Vec<usize>| cross.iter().map(|&at| categories(at)).product::<usize>() >= FEWEST_CELLS;
    let crosses: Vec<Vec<usize>> = candidates.iter().enumerate().flat_map(later).filter(is_large).collect();
    let scored = |crosses: Vec<Vec<usize>>| {
        let scores = training.map_until_cancelled(crosses.len(), |at| {
            let keys = keys(&crosses[at], columns, &residuals.folds.slots, residuals.rows.iter().copied());
            let (cells, distinct) = numbered(keys.into_iter());
            residuals.held_out_score(&cells, distinct.len())
        })?;
        let mut scored: Vec<(Vec<usize>, f64)> = crosses.into_iter().zip(scores).collect();
        scored.sort_by(|a, b| b.1.total_cmp(&a.1));
        Ok::<_, Error>(scored)
    };
    let mut pairs = scored(crosses)?;
    // Where one cross tells, the others' counts and rates help too, if less surely than a test could show.
    if pairs.first().is_none_or(|best| best.1 < least_score) {
        pairs.clear();
    }
    let with_thirds = |(pair, _): &(Vec<usize>, f64)| {
        let with = |&third: &usize| BTreeSet::from([pair[0], pair[1], third]);
        candidates.iter().map(with).filter(|triple| triple.len() == 3).map(Vec::from_iter).collect::<Vec<_>>()
    };
    let triples: BTreeSet<Vec<usize>> = pairs.iter().take(TRIPLES.0).flat_map(with_thirds).collect();
    let triples = scored(triples.into_iter().collect())?;
    let mut scored: Vec<_> = pairs.into_iter().chain(triples.into_iter().take(TRIPLES.1)).collect();
    scored.sort_by(|a, b| b.1.total_cmp(&a.1));
    let single = categorical().filter(|&at| categories(at) >= FEWEST_CATEGORIES).map(|at| vec![at]);
    Ok(single.chain(scored.into_iter().map(|cross| cross.0)).collect())
}
