//! What a model remembers of its training rows as a whole: enough to know them again, and how far their numbers reach.

use nb_core::{Column, Dataset, MISSING, Model, Query, QueryColumn, Schema};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

/// A row's checksum reads at most so many columns, from all over the table.
const MOST_COLUMNS: usize = 8;
const BLOCK_ROWS: usize = 4096;
/// A pass over a larger matrix that was fitted without a sort would add much to the fit's time.
const MOST_UNSORTED_CELLS: usize = 400_000;

/// A checksum of some rows, on which their order has no effect.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct RowChecksum {
    rows: u64,
    sum: u32,
}

impl std::ops::Add for RowChecksum {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self { rows: self.rows.saturating_add(other.rows), sum: self.sum.wrapping_add(other.sum) }
    }
}

/// Sums rows under one schema. Categories go by their names, since pieces of a table number them differently.
pub(crate) struct RowHasher {
    classes: Vec<u64>,
    /// Attributes, each with the hashes of its categories.
    columns: Vec<(usize, Vec<u64>)>,
}

fn mixed(hash: u64, cell: u64) -> u64 {
    let product = u128::from(hash ^ cell) * 0x9e37_79b9_7f4a_7c15;
    (product as u64 ^ (product >> 64) as u64).wrapping_add(1)
}

fn add_numbers(hashes: &mut [u64], numbers: &[f64]) {
    let bits = |number: f64| if number.is_nan() { u64::MAX } else { (number + 0.0).to_bits() };
    hashes.iter_mut().zip(numbers).for_each(|(hash, &number)| *hash = mixed(*hash, bits(number)));
}

fn add_codes(hashes: &mut [u64], codes: &[u32], names: &[u64]) {
    let name = |code: u32| names.get(code as usize).copied().unwrap_or(code.into());
    hashes.iter_mut().zip(codes).for_each(|(hash, &code)| *hash = mixed(*hash, name(code)));
}

fn add_texts(hashes: &mut [u64], texts: &nb_core::Texts, first: usize) {
    hashes.iter_mut().zip(first..).for_each(|(hash, row)| *hash = mixed(*hash, texts.key(row).unwrap_or(0)));
}

impl RowHasher {
    pub fn new(schema: &Schema) -> Self {
        let hashes = |names: &[String]| names.iter().map(|name| crc32fast::hash(name.as_bytes()).into()).collect();
        let attributes = schema.attributes();
        let chosen = (0..attributes.len()).step_by(attributes.len().div_ceil(MOST_COLUMNS).max(1));
        let columns = chosen.map(|at| (at, hashes(attributes[at].values().unwrap_or_default()))).collect();
        Self { classes: hashes(schema.classes()), columns }
    }

    fn total(&self, mut hashes: Vec<u64>, labels: &[u32]) -> RowChecksum {
        add_codes(&mut hashes, labels, &self.classes);
        let labelled = hashes.iter().zip(labels).filter(|row| *row.1 != MISSING);
        labelled.fold(RowChecksum::default(), |sum, (&hash, _)| sum + RowChecksum { rows: 1, sum: hash as u32 })
    }

    /// Of the rows that have a class.
    pub fn of_query(&self, query: &Query, labels: &[u32]) -> RowChecksum {
        let mut hashes = vec![0; query.rows()];
        for (attribute, names) in &self.columns {
            match &query.columns()[*attribute] {
                QueryColumn::Numbers(numbers) => add_numbers(&mut hashes, numbers),
                QueryColumn::Codes(codes) => add_codes(&mut hashes, codes, names),
                QueryColumn::Texts(texts) => add_texts(&mut hashes, texts, 0),
                _ => {}
            }
        }
        self.total(hashes, labels)
    }

    fn of_block(&self, data: &Dataset, rows: &[u32]) -> RowChecksum {
        let mut hashes = vec![0; rows.len()];
        let mut numbers = Vec::new();
        let first = rows[0] as usize;
        for (attribute, names) in &self.columns {
            match &data.columns()[*attribute] {
                Column::Numeric(column) => {
                    column.values(rows, &mut numbers);
                    add_numbers(&mut hashes, &numbers);
                }
                Column::Categorical(codes) => add_codes(&mut hashes, &codes[first..], names),
                Column::Text(texts) => add_texts(&mut hashes, texts, first),
                _ => {}
            }
        }
        self.total(hashes, &data.labels()[first..])
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct TrainingFingerprint {
    pub checksum: RowChecksum,
    /// By attribute, bounds of the finite numbers; nothing for categories.
    ranges: Vec<Option<[f64; 2]>>,
}

/// Widens a range to three digits of its length, so that it does not give anyone's own value away.
fn rounded_outwards(low: f64, high: f64) -> [f64; 2] {
    let exponent = libm::log10(high - low).floor() - 2.0;
    let power = libm::exp10(exponent.abs());
    // Only whole powers of ten are exact.
    let in_steps = |number: f64| if exponent < 0.0 { number * power } else { number / power };
    let of_steps = |steps: f64| if exponent < 0.0 { steps / power } else { steps * power };
    let end = |number: f64, outwards: fn(f64) -> f64| {
        let is_round = of_steps(in_steps(number).round()) == number;
        Some(of_steps(outwards(in_steps(number)))).filter(|end| end.is_finite() && !is_round).unwrap_or(number)
    };
    [end(low, f64::floor).min(low), end(high, f64::ceil).max(high)]
}

impl TrainingFingerprint {
    /// Nothing where it would cost much beside the fit.
    pub fn if_cheap(data: &Dataset, model: &Model) -> Option<Self> {
        let is_unsorted = |column: &Column| matches!(column, Column::Numeric(column) if column.is_strided());
        let is_large = data.rows() * data.columns().len() > MOST_UNSORTED_CELLS;
        (!is_large || !data.columns().iter().any(is_unsorted)).then(|| Self::of(data, model))
    }

    /// The model's special values lie outside the ranges.
    pub fn of(data: &Dataset, model: &Model) -> Self {
        let rows: Vec<u32> = (0..data.rows() as u32).collect();
        let hasher = RowHasher::new(data.schema());
        let blocks = rows.par_chunks(BLOCK_ROWS).map(|block| hasher.of_block(data, block));
        let checksum = blocks.reduce(RowChecksum::default, |a, b| a + b);
        let is_present = |row: &u32| data.weights().is_none_or(|weights| weights[*row as usize] > 0.0);
        let rows: Vec<u32> = rows.into_iter().filter(is_present).collect();
        let range = |(at, column): (usize, &Column)| {
            let Column::Numeric(column) = column else { return None };
            let special = model.cuts(at).map_or(&[][..], |cuts| cuts.special());
            let plain = (!special.is_empty()).then(|| {
                Vec::from_iter(rows.iter().copied().filter(|&row| !special.contains(&column.value(row as usize))))
            });
            column.range(plain.as_ref().unwrap_or(&rows)).map(|(low, high)| rounded_outwards(low, high))
        };
        Self { checksum, ranges: data.columns().par_iter().enumerate().map(range).collect() }
    }

    pub fn rows(&self) -> u64 {
        self.checksum.rows
    }

    pub fn range(&self, attribute: usize) -> Option<[f64; 2]> {
        self.ranges.get(attribute).copied().flatten()
    }

    /// Of two pieces of a table together.
    pub fn joined(&self, other: &Self) -> Self {
        let range = |attribute: usize| {
            let own = [self.range(attribute), other.range(attribute)].into_iter().flatten();
            own.reduce(|a, b| rounded_outwards(a[0].min(b[0]), a[1].max(b[1])))
        };
        Self { checksum: self.checksum + other.checksum, ranges: (0..self.ranges.len()).map(range).collect() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_range_keeps_round_ends_and_widens_the_others() {
        assert_eq!(rounded_outwards(4.3, 7.9), [4.3, 7.9]);
        assert_eq!(rounded_outwards(20_001.37, 89_912.05), [20_000.0, 90_000.0]);
        assert_eq!(rounded_outwards(-0.123_456, 0.654_321), [-0.124, 0.655]);
        assert_eq!(rounded_outwards(5.5, 5.5), [5.5, 5.5]);
        assert_eq!(rounded_outwards(f64::MIN, f64::MAX), [f64::MIN, f64::MAX]);
    }
}
