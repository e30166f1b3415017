use serde::{Deserialize, Serialize};

use super::Codes;
use super::interner::Interner;
use crate::query::slot;
use crate::{Error, MISSING};

/// The joint counts of some columns and the class: each combination that occurs, and how often.
///
/// Stored as rows of `[code, ..., class, count]`, with −1 for a missing cell.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(into = "Vec<Vec<i32>>", try_from = "Vec<Vec<i32>>")]
pub(super) struct Patterns {
    pub columns: Vec<Vec<u32>>,
    pub labels: Vec<u32>,
    pub weights: Vec<u32>,
}

impl Patterns {
    pub fn count(columns: &[Codes<'_>], labels: &[u32], classes: usize) -> Self {
        let mut interner = Interner::default();
        let mut numbers = labels.to_vec();
        let mut range = classes;
        for column in columns {
            interner.reset(range * column.slots);
            numbers
                .iter_mut()
                .zip(column.codes)
                .for_each(|(number, &code)| *number = interner.insert(*number as usize * column.slots + slot(code)));
            range = interner.range();
        }
        let mut counts = vec![0; range];
        let firsts: Vec<usize> = (0..labels.len())
            .filter(|&row| {
                counts[numbers[row] as usize] += 1;
                counts[numbers[row] as usize] == 1
            })
            .collect();
        let pick = |cells: &[u32]| firsts.iter().map(|&row| cells[row]).collect();
        Self {
            columns: columns.iter().map(|column| pick(column.codes)).collect(),
            labels: pick(labels),
            weights: firsts.iter().map(|&row| counts[numbers[row] as usize]).collect(),
        }
    }

    /// `sizes` gives each column's number of values.
    pub fn check(&self, sizes: impl ExactSizeIterator<Item = usize>, class_counts: &[u32]) -> Result<(), Error> {
        let in_range =
            |(codes, size): (&Vec<u32>, usize)| codes.iter().all(|&code| code == MISSING || (code as usize) < size);
        let shaped = self.columns.len() == sizes.len() && self.columns.iter().zip(sizes).all(in_range);
        Error::intact(
            shaped && self.labels.iter().all(|&label| (label as usize) < class_counts.len()),
            "a joint count names a value that does not exist",
        )?;
        let mut totals = vec![0_u64; class_counts.len()];
        self.labels.iter().zip(&self.weights).for_each(|(&label, &weight)| totals[label as usize] += u64::from(weight));
        Error::intact(
            totals.into_iter().eq(class_counts.iter().map(|&count| u64::from(count))),
            "the joint counts do not add up to the class counts",
        )
    }
}

impl From<Patterns> for Vec<Vec<i32>> {
    fn from(patterns: Patterns) -> Self {
        let row = |row: usize| {
            patterns
                .columns
                .iter()
                .chain([&patterns.labels, &patterns.weights])
                .map(|cells| cells[row] as i32)
                .collect()
        };
        (0..patterns.labels.len()).map(row).collect()
    }
}

impl TryFrom<Vec<Vec<i32>>> for Patterns {
    type Error = Error;
    fn try_from(rows: Vec<Vec<i32>>) -> Result<Self, Error> {
        let width = rows.first().map_or(0, Vec::len);
        Error::intact(
            width >= 2 && rows.iter().all(|row| row.len() == width),
            "the rows of a joint count differ in length",
        )?;
        let column = |at: usize| rows.iter().map(|row| row[at] as u32).collect();
        Ok(Self {
            columns: (0..width - 2).map(column).collect(),
            labels: column(width - 2),
            weights: column(width - 1),
        })
    }
}
