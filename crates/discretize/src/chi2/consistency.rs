//! How well binned rows still tell the classes apart.

use crate::{Cuts, Table};

/// A measure of the conflict within groups of rows that have the same bins in every column.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Conflict {
    /// The share of rows outside their group's largest class.
    Inconsistency,
    /// The share of rows in groups of more than one class: one minus the level of consistency.
    Boundary,
    /// The largest error of saying that a group lies in, or outside, a class.
    Misclassification,
}

impl Conflict {
    pub fn name(self) -> &'static str {
        match self {
            Self::Inconsistency => "the inconsistency rate",
            Self::Boundary => "the share of rows in mixed groups",
            Self::Misclassification => "the misclassification bound",
        }
    }
}

/// Each row's bins as an exclusive or of 64-bit hashes, so that changing one column costs one pass.
pub(super) struct Groups<'a> {
    table: &'a Table<'a>,
    signatures: Vec<u64>,
    bins: Vec<u32>,
    sorted: Vec<(u64, u32)>,
}

/// A fixed scrambling (SplitMix64's finaliser), so that results never depend on a hasher's seed.
fn scramble(column: usize, code: u32) -> u64 {
    let mut bits = ((column as u64) << 32 | u64::from(code)).wrapping_add(0x9e37_79b9_7f4a_7c15);
    for (shift, multiplier) in [(30, 0xbf58_476d_1ce4_e5b9), (27, 0x94d0_49bb_1331_11eb)] {
        bits = (bits ^ bits >> shift).wrapping_mul(multiplier);
    }
    bits ^ bits >> 31
}

impl<'a> Groups<'a> {
    /// Groups by the categorical columns alone.
    pub fn new(table: &'a Table<'a>) -> Self {
        let first = table.numeric_columns().len();
        let signature = |&row: &u32| {
            let columns = table.categorical_columns().iter().enumerate();
            columns.fold(0, |sum, (column, codes)| sum ^ scramble(first + column, codes[row as usize]))
        };
        Self { table, signatures: table.rows().iter().map(signature).collect(), bins: Vec::new(), sorted: Vec::new() }
    }

    /// Brings a column under these cuts into the grouping; a second call takes it out again.
    pub fn toggle(&mut self, column: usize, cuts: &Cuts) {
        self.table.numeric_columns()[column].bins(self.table.rows(), cuts, &mut self.bins);
        self.signatures.iter_mut().zip(&self.bins).for_each(|(signature, &bin)| *signature ^= scramble(column, bin));
    }

    pub fn conflict(&mut self, measure: Conflict) -> f64 {
        self.sorted.clear();
        self.sorted.extend(self.signatures.iter().copied().zip(self.table.labels().iter().copied()));
        self.sorted.sort_unstable();
        let mixed = self.sorted.chunk_by(|a, b| a.0 == b.0).filter(|group| group[0] != group[group.len() - 1]);
        let share = |rows: usize| rows as f64 / self.sorted.len().max(1) as f64;
        fn class_rows(group: &[(u64, u32)]) -> impl Iterator<Item = usize> {
            group.chunk_by(|a, b| a == b).map(<[_]>::len)
        }
        match measure {
            Conflict::Inconsistency => {
                share(mixed.map(|group| group.len() - class_rows(group).max().unwrap_or(0)).sum())
            }
            Conflict::Boundary => share(mixed.map(<[_]>::len).sum()),
            Conflict::Misclassification => mixed
                .flat_map(|group| {
                    class_rows(group).map(|rows| rows.min(group.len() - rows) as f64 / group.len() as f64)
                })
                .fold(0.0, f64::max),
        }
    }
}
