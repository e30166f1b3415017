//! Tells copied rows from rows that are equal by chance.
//!
//! A copy in the training rows gives away its twin's class, so copies must share a side of every split. Chance repeats
//! must not: where a few columns have a few values, new rows will repeat old ones too. Columns that depend on each
//! other repeat more than independent ones, so each sign of copying leaves a wide margin.

use std::hash::Hash;

use foldhash::HashMap;

use crate::math::random::mix;
use crate::{Column, Dataset, Weighting};

/// Fewer distinct rows are a list of cases, and cannot fill the folds.
const FEWEST_DISTINCT: usize = 10;
/// Repeats matter once they are this share of the table, or of one class.
const LEAST_SHARE: f64 = 0.02;
/// A row is isolated if chance gives it fewer twins than this.
const ISOLATED: f64 = 0.05;
/// So many times more isolated rows must repeat than chance explains.
const MARGIN: f64 = 10.0;
const FEWEST_REPEATED: usize = 3;
/// It takes so many distinct rows to see a pattern in their counts.
const FEWEST_FOR_A_PATTERN: usize = 20;
/// So many equal rows of mixed classes are a common case.
const COMMON_ROWS: u64 = 20;
/// In a table of so few columns, a category with a row of its own may still be the finest level of a hierarchy.
const FEW_COLUMNS: usize = 5;
/// Only the finest columns are tried as the source of another, which keeps the search linear.
const MOST_SOURCES: usize = 8;

/// The sets of rows that are copies of each other.
///
/// Copies agree in every attribute; their classes and weights may differ. A row with a count is that many rows.
///
/// ```
/// use nb_core::{Categories, Copies, Dataset};
///
/// // Thirty measurements, each entered twice.
/// let rows: Vec<u32> = (0..60).collect();
/// let measured = |by: f64| rows.iter().map(|row| (f64::from(row / 2) * by).sin()).collect::<Vec<_>>();
/// let labels = Categories::new(rows.iter().map(|row| ["no", "yes"][*row as usize / 2 % 2]));
/// let data = Dataset::new("class", labels)?.numeric("a", &measured(1.0))?.numeric("b", &measured(1.7))?;
/// let copies = Copies::find(&data, &rows).unwrap();
/// assert_eq!((&copies.sets()[..5], copies.repeats()), (&[0, 0, 1, 1, 2][..], 30));
/// # Ok::<(), nb_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Copies {
    sets: Vec<u32>,
    repeats: usize,
}

impl Copies {
    /// The copies among these rows, if they repeat more than their columns' values explain. The rows' order has no say
    /// in that, nor in which rows are together.
    ///
    /// # Panics
    /// If a row is past the dataset's end.
    pub fn find(data: &Dataset, rows: &[u32]) -> Option<Self> {
        let mut numbers = HashMap::default();
        let mut count = 0;
        let number = |distinct: Option<u32>| {
            let number = distinct.map_or(count, |distinct| *numbers.entry(distinct).or_insert(count));
            count += u32::from(number == count);
            number
        };
        let sets: Vec<u32> = originals(data, rows)?.into_iter().map(number).collect();
        let repeats = rows.len() - count as usize;
        (repeats > 0).then_some(Self { sets, repeats })
    }

    /// For each of the given rows, the number of its set. Sets count from 0 in the order of their first rows, and a row
    /// without a copy is a set of its own.
    pub fn sets(&self) -> &[u32] {
        &self.sets
    }

    /// The number of rows that repeat an earlier one.
    pub fn repeats(&self) -> usize {
        self.repeats
    }
}

/// If the table has copies: which distinct row each of these is, unless it is a common case.
pub(crate) fn originals(data: &Dataset, rows: &[u32]) -> Option<Vec<Option<u32>>> {
    let table = Distinct::new(data, rows)?;
    let original = |&distinct: &u32| Some(distinct).filter(|_| !table.is_common[distinct as usize]);
    (table.has_equal_counts() || table.has_oversampled_class() || table.has_isolated_repeats())
        .then(|| table.of_row.iter().map(original).collect())
}

/// A distinct row, and how often it occurs in the table or in one class.
#[derive(Clone, Copy)]
struct Occurrence {
    distinct: usize,
    rows: u64,
}

/// The distinct rows of a table, in an order that their content decides.
struct Distinct<'a> {
    data: &'a Dataset,
    /// A row of the dataset for each.
    rows: Vec<u32>,
    /// Which of them each given row is.
    of_row: Vec<u32>,
    whole: Vec<Occurrence>,
    by_class: Vec<Vec<Occurrence>>,
    /// Whether it is a case that new rows will have too, such as all zeros, and so no copy.
    is_common: Vec<bool>,
}

impl<'a> Distinct<'a> {
    /// Nothing where too few rows repeat to matter, which most tables show after one pass.
    fn new(data: &'a Dataset, rows: &[u32]) -> Option<Self> {
        let label = |at: u32| data.labels()[rows[at as usize] as usize];
        let counts = data.weights().filter(|_| data.weighting() == Weighting::Counts);
        let count = |at: u32| counts.map_or(1, |counts| counts[rows[at as usize] as usize].round().max(1.0) as u64);
        let size = |run: &[(u64, u32)]| run.iter().map(|row| count(row.1)).sum::<u64>();
        let mut order: Vec<(u64, u32)> = hashes(data, rows).into_iter().zip(0..).collect();
        order.sort_unstable_by_key(|row| row.0);
        let runs = || order.chunk_by(|a, b| a.0 == b.0);
        let classes = data.schema().classes().len();
        let by_class = |fewest: u64| {
            let mut sums = vec![0.0; classes];
            let rows = runs().filter(|run| size(run) >= fewest).flatten();
            rows.for_each(|row| sums[label(row.1) as usize] += count(row.1) as f64);
            sums
        };
        let matters = by_class(2).into_iter().zip(by_class(1)).any(|(twins, rows)| twins > LEAST_SHARE * rows);
        if !matters || runs().count() < FEWEST_DISTINCT {
            return None;
        }
        let mut table = Self {
            data,
            rows: Vec::new(),
            of_row: vec![0; rows.len()],
            whole: Vec::new(),
            by_class: vec![Vec::new(); classes],
            is_common: Vec::new(),
        };
        let all_rows = size(&order);
        let mut labels = Vec::new();
        for (distinct, run) in runs().enumerate() {
            run.iter().for_each(|row| table.of_row[row.1 as usize] = distinct as u32);
            labels.clear();
            labels.extend(run.iter().map(|row| (label(row.1), count(row.1))));
            labels.sort_unstable();
            let mut most = 0;
            for same in labels.chunk_by(|a, b| a.0 == b.0) {
                let rows = same.iter().map(|row| row.1).sum();
                table.by_class[same[0].0 as usize].push(Occurrence { distinct, rows });
                most = most.max(rows);
            }
            let size = size(run);
            let is_mixed = 10 * most < 9 * size;
            table.is_common.push((size >= COMMON_ROWS && is_mixed) || 5 * size > all_rows);
            table.whole.push(Occurrence { distinct, rows: size });
            table.rows.push(rows[run[0].1 as usize]);
        }
        Some(table)
    }

    /// Each class, then the whole table.
    fn parts(&self) -> impl Iterator<Item = &[Occurrence]> {
        self.by_class.iter().chain([&self.whole]).map(Vec::as_slice)
    }

    /// About what share of the combinations of their own values these distinct rows fill.
    fn filled(&self, part: &[Occurrence]) -> f64 {
        let rows: Vec<u32> = part.iter().map(|own| self.rows[own.distinct]).collect();
        let columns = informative_columns(self.data, &rows);
        (0..rows.len()).map(|row| columns.iter().map(|column| column.share(row)).product::<f64>()).sum()
    }

    /// Whether the table, or a class, was repeated as a whole. Sampling gives no count to most rows, and multiples of
    /// one to at most half. A full factorial design does, and is not meant.
    fn has_equal_counts(&self) -> bool {
        self.parts().filter(|part| part.len() >= FEWEST_FOR_A_PATTERN).any(|part| {
            let mut counts: Vec<u64> = part.iter().map(|own| own.rows).collect();
            let usual = *counts.select_nth_unstable(part.len() / 2).1;
            usual > 1
                && share_with(part, |rows| rows == usual) > 0.5
                && share_with(part, |rows| rows % usual == 0) >= 0.9
                && self.filled(part) < 0.9
        })
    }

    /// Whether nearly every row of a class repeats, though the class fills little of its space, and a class with many
    /// more distinct rows mostly has them once.
    fn has_oversampled_class(&self) -> bool {
        let single = |part: &[Occurrence]| share_with(part, |rows| rows == 1);
        let widest = self.by_class.iter().filter(|part| single(part) >= 0.5).map(Vec::len).max().unwrap_or(0);
        let is_small = |part: &&Vec<Occurrence>| (FEWEST_FOR_A_PATTERN..=2 * widest / 3).contains(&part.len());
        self.by_class.iter().filter(is_small).any(|part| single(part) <= 0.3 && self.filled(part) < 0.3)
    }

    /// Whether rows repeat where no other row is near, in the table or in a class.
    fn has_isolated_repeats(&self) -> bool {
        let twins = expected_twins(&informative_columns(self.data, &self.rows), self.rows.len());
        self.parts().any(|part| {
            let size = |own: &Occurrence| self.whole[own.distinct].rows as f64;
            let isolated = || part.iter().filter(|own| twins[own.distinct] < ISOLATED);
            let repeated = || isolated().filter(|own| size(own) > 1.0 && !self.is_common[own.distinct]);
            let by_chance: f64 = isolated().map(|own| twins[own.distinct]).sum();
            let repeats: f64 = repeated().map(|own| own.rows as f64 * (1.0 - 1.0 / size(own))).sum();
            let rows: f64 = part.iter().map(|own| own.rows as f64).sum();
            repeated().count() >= FEWEST_REPEATED + (MARGIN * by_chance) as usize && repeats >= LEAST_SHARE * rows
        })
    }
}

fn share_with(part: &[Occurrence], count: impl Fn(u64) -> bool) -> f64 {
    part.iter().filter(|own| count(own.rows)).count() as f64 / part.len() as f64
}

/// Replaces `cells` with these rows' numbers, their categories' codes, or their texts' hashes. Equal cells have equal bits.
fn gather(column: &Column, rows: &[u32], cells: &mut Vec<f64>) {
    match column {
        Column::Numeric(column) => column.values(rows, cells),
        Column::Categorical(codes) => {
            cells.clear();
            cells.extend(rows.iter().map(|&row| f64::from(codes[row as usize])));
        }
        Column::Text(texts) => {
            cells.clear();
            cells.extend(rows.iter().map(|&row| texts.key(row as usize).map_or(f64::NAN, |key| (key >> 12) as f64)));
        }
    }
    cells.iter_mut().for_each(|cell| *cell = if cell.is_nan() { f64::NAN } else { *cell + 0.0 });
}

/// A hash of each row's attributes. Two rows that collide would only share a fold.
pub(crate) fn hashes(data: &Dataset, rows: &[u32]) -> Vec<u64> {
    // A block stays in the cache from column to column.
    const BLOCK: usize = 1024;
    let mut hashes = vec![0; rows.len()];
    let mut cells = Vec::new();
    for (rows, hashes) in rows.chunks(BLOCK).zip(hashes.chunks_mut(BLOCK)) {
        for column in data.columns() {
            gather(column, rows, &mut cells);
            hashes.iter_mut().zip(&cells).for_each(|(hash, cell)| *hash = mix(*hash ^ cell.to_bits()));
        }
    }
    hashes
}

/// A number for each key, from 0, and how many keys have each number.
fn numbered<K: Hash + Eq>(keys: impl Iterator<Item = K>) -> (Vec<u32>, Vec<u32>) {
    let mut numbers = HashMap::default();
    let mut counts = Vec::new();
    let number = |key: K| {
        let number = *numbers.entry(key).or_insert_with(|| {
            counts.push(0);
            counts.len() as u32 - 1
        });
        counts[number as usize] += 1;
        number
    };
    (keys.map(number).collect(), counts)
}

/// A column of distinct rows.
struct DistinctColumn {
    codes: Vec<u32>,
    /// By code, the chance that a new row has this value.
    shares: Vec<f64>,
    is_categorical: bool,
}

impl DistinctColumn {
    fn new(column: &Column, rows: &[u32]) -> Self {
        let mut cells = Vec::new();
        gather(column, rows, &mut cells);
        let (codes, counts) = numbered(cells.iter().map(|cell| cell.to_bits()));
        let mut shares: Vec<f64> = counts.into_iter().map(f64::from).collect();
        let is_categorical = !matches!(column, Column::Numeric(_));
        if !is_categorical && shares.len() > 2 {
            let mut values = vec![(0.0, 0); shares.len()];
            cells.iter().zip(&codes).for_each(|(&cell, &code)| values[code as usize] = (cell, code as usize));
            values.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
            let gap = |at: usize| values[at + 1].0 - values[at].0;
            let step = (0..values.len() - 1).map(gap).fold(f64::INFINITY, f64::min);
            // A number's own row is shared with the unseen numbers around it, at the column's finest step.
            for (at, &(_, code)) in values.iter().enumerate() {
                let room = gap(at.saturating_sub(1)).midpoint(gap(at.min(values.len() - 2)));
                shares[code] += (step / room).min(1.0) - 1.0;
            }
        }
        shares.iter_mut().for_each(|share| *share /= rows.len() as f64);
        Self { codes, shares, is_categorical }
    }

    fn share(&self, row: usize) -> f64 {
        self.shares[self.codes[row] as usize]
    }

    fn determines(&self, other: &Self) -> bool {
        let mut seen = HashMap::default();
        self.codes.iter().zip(&other.codes).all(|(own, other)| *seen.entry(own).or_insert(other) == other)
    }
}

/// The columns from the coarsest to the finest, without those that follow from a finer one, as a country from a town.
fn informative_columns(data: &Dataset, rows: &[u32]) -> Vec<DistinctColumn> {
    let mut columns: Vec<DistinctColumn> =
        data.columns().iter().map(|column| DistinctColumn::new(column, rows)).collect();
    columns.sort_by_key(|column| column.shares.len());
    // A column whose values seldom come twice determines every other, which shows nothing.
    let is_source = |&at: &usize| {
        2 * columns[at].shares.len() <= rows.len() || (columns[at].is_categorical && columns.len() <= FEW_COLUMNS)
    };
    let sources: Vec<usize> = (0..columns.len()).rev().filter(is_source).take(MOST_SOURCES).collect();
    let follows = |at: usize| sources.iter().any(|&source| source > at && columns[source].determines(&columns[at]));
    let follows: Vec<bool> = (0..columns.len()).map(follows).collect();
    columns.into_iter().zip(follows).filter(|column| !column.1).map(|column| column.0).collect()
}

/// How many twins chance gives each distinct row.
///
/// For independent columns, that is the other rows times the shares of its values. Dependence shows in rows that agree
/// with it in part, so it is the greatest of such estimates: from the rows that agree in the first columns, however
/// many, and from those that agree in all columns but one.
fn expected_twins(columns: &[DistinctColumn], rows: usize) -> Vec<f64> {
    let cell_hash = |at: usize, row: usize| mix((at as u64) << 32 | u64::from(columns[at].codes[row]));
    let mut row_hashes = vec![0; rows];
    for at in 0..columns.len() {
        row_hashes.iter_mut().enumerate().for_each(|(row, hash)| *hash ^= cell_hash(at, row));
    }
    let mut by_prefix = vec![rows as f64 - 1.0; rows];
    let mut by_neighbours = vec![0.0; rows];
    // The rows that agree with another in the columns so far, each with the number of what they agree in.
    let mut crowded: Vec<(usize, u32)> = (0..rows).map(|row| (row, 0)).collect();
    for (at, column) in columns.iter().enumerate() {
        let (rests, counts) = numbered(crowded.iter().map(|&(row, _)| row_hashes[row] ^ cell_hash(at, row)));
        for (&(row, _), rest) in crowded.iter().zip(rests) {
            by_neighbours[row] += f64::from(counts[rest as usize] - 1) * column.share(row);
        }
        by_prefix.iter_mut().enumerate().for_each(|(row, twins)| *twins *= column.share(row));
        let (prefixes, counts) = numbered(crowded.iter().map(|&(row, prefix)| (prefix, column.codes[row])));
        crowded.iter_mut().zip(prefixes).for_each(|(own, prefix)| own.1 = prefix);
        crowded.retain(|own| counts[own.1 as usize] > 1);
        for &(row, prefix) in &crowded {
            by_prefix[row] = by_prefix[row].max(f64::from(counts[prefix as usize] - 1));
        }
    }
    by_prefix.into_iter().zip(by_neighbours).map(|(a, b)| a.max(b)).collect()
}
