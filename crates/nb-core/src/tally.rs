use discretize::{Cuts, Histogram, RankedColumn};
use serde::{Deserialize, Serialize};

use crate::maths::Logs;
use crate::query::{Rows, slot};
use crate::{Attribute, Error, MISSING, UNSEEN};

/// One attribute's class counts by bin or category, which every classifier starts from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(into = "Stored", try_from = "Stored")]
pub(crate) struct Tally {
    /// Absent for a categorical column.
    pub cuts: Option<Cuts>,
    /// Whether a numeric column had a single value in training.
    pub constant: bool,
    classes: usize,
    /// A row of class counts for each value, then one for the missing cells.
    counts: Vec<u32>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Stored {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    cuts: Option<Cuts>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    constant: bool,
    counts: Vec<Vec<u32>>,
    missing: Vec<u32>,
}

impl From<Tally> for Stored {
    fn from(tally: Tally) -> Self {
        let (counts, missing) = (tally.rows().map(<[u32]>::to_vec).collect(), tally.missing().to_vec());
        Self { cuts: tally.cuts, constant: tally.constant, counts, missing }
    }
}

impl TryFrom<Stored> for Tally {
    type Error = Error;
    fn try_from(Stored { cuts, constant, counts, missing }: Stored) -> Result<Self, Error> {
        let classes = missing.len();
        Error::intact(
            classes > 0 && counts.iter().all(|row| row.len() == classes),
            "a row of counts lacks a class or has one too many",
        )?;
        Ok(Self { cuts, constant, classes, counts: counts.into_iter().flatten().chain(missing).collect() })
    }
}

impl Tally {
    pub fn of_bins(column: &Histogram, cuts: Cuts) -> Self {
        Self {
            counts: column.binned(&cuts),
            cuts: Some(cuts),
            constant: column.values().len() == 1,
            classes: column.classes(),
        }
    }

    pub fn of_rows(column: &RankedColumn, cuts: Cuts, rows: &[u32], labels: &[u32], classes: usize) -> Self {
        Self { counts: column.binned(rows, labels, classes, &cuts), cuts: Some(cuts), constant: false, classes }
    }

    pub fn of_categories(codes: &[u32], values: usize, rows: &[u32], labels: &[u32], classes: usize) -> Self {
        let mut counts = vec![0; (values + 1) * classes];
        for (&row, &label) in rows.iter().zip(labels) {
            counts[(codes[row as usize] as usize).min(values) * classes + label as usize] += 1;
        }
        Self { cuts: None, constant: false, classes, counts }
    }

    /// The number of bins or categories, seen in training or not.
    pub fn size(&self) -> usize {
        self.counts.len() / self.classes - 1
    }

    /// The counts of every value, row after row.
    pub fn cells(&self) -> &[u32] {
        &self.counts[..self.counts.len() - self.classes]
    }

    pub fn rows(&self) -> impl Iterator<Item = &[u32]> + Clone {
        self.cells().chunks_exact(self.classes)
    }

    pub fn missing(&self) -> &[u32] {
        &self.counts[self.counts.len() - self.classes..]
    }

    pub fn has_missing(&self) -> bool {
        self.missing().iter().any(|&count| count > 0)
    }

    /// The class counts of a value's code, or of [`MISSING`].
    pub fn counts(&self, code: u32) -> &[u32] {
        &self.counts[(code as usize).min(self.size()) * self.classes..][..self.classes]
    }

    /// Whether every value counts, with or without a training row. Otherwise a category that only
    /// test rows hold would change the smoothing.
    pub fn knows_all(&self, attribute: &Attribute) -> bool {
        self.cuts.is_some() || attribute.declared
    }

    pub fn knows(&self, code: u32, attribute: &Attribute) -> bool {
        code < UNSEEN && (self.knows_all(attribute) || self.counts(code).iter().any(|&count| count > 0))
    }

    /// The number of values, seen or declared.
    pub fn known_values(&self, attribute: &Attribute) -> usize {
        if self.knows_all(attribute) {
            self.size()
        } else {
            self.rows().filter(|row| row.iter().any(|&count| count > 0)).count()
        }
    }

    /// The rows' bins or categories, with [`UNSEEN`] for a category that training lacked.
    pub fn code(&self, rows: Rows<'_>, index: usize, attribute: &Attribute) -> Vec<u32> {
        let mut codes = Vec::new();
        rows.codes(index, self.cuts.as_ref(), &mut codes);
        if !self.knows_all(attribute) {
            let known = (0..self.size() as u32).map(|code| if self.knows(code, attribute) { code } else { UNSEEN });
            let by_slot: Vec<u32> = [UNSEEN, MISSING].into_iter().chain(known).collect();
            codes.iter_mut().for_each(|code| *code = by_slot[slot(*code)]);
        }
        codes
    }

    /// Mutual information with the class, in nats. Missing counts as a value.
    pub fn information(&self, class_counts: &[u32]) -> f64 {
        let logs = Logs::new();
        let cost = |counts: &[u32]| {
            logs.n_log_n(counts.iter().sum()) - counts.iter().map(|&count| logs.n_log_n(count)).sum::<f64>()
        };
        let within: f64 = self.counts.chunks_exact(self.classes).map(cost).sum();
        ((cost(class_counts) - within) / f64::from(class_counts.iter().sum::<u32>())).max(0.0)
    }

    pub fn check(&self, attribute: &Attribute, class_counts: &[u32]) -> Result<(), Error> {
        let size = match (&self.cuts, &attribute.values) {
            (Some(cuts), None) => Some(cuts.bins()),
            (None, Some(values)) => Some(values.len()),
            _ => None,
        };
        Error::intact(
            size == Some(self.size()) && self.classes == class_counts.len(),
            "a column's counts do not match its values or the classes",
        )?;
        let total = |class: usize| {
            self.counts.iter().skip(class).step_by(self.classes).map(|&count| u64::from(count)).sum::<u64>()
        };
        Error::intact(
            (0..self.classes).all(|class| total(class) == u64::from(class_counts[class])),
            "a column's counts do not add up to the class counts",
        )
    }
}
