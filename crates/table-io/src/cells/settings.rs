//! What a model remembers of its training file.

use std::collections::{BTreeMap, BTreeSet};

use nb_core::Weighting;
use serde::{Deserialize, Serialize};

use super::amounts::Notation;
use super::dates::{Century, DateOrder};
use super::missing::Missing;
use super::number::Mark;
use crate::load::weights::WeightColumn;

/// How a training file was read, so that rows to classify are read in the same way.
///
/// A model file holds these keys, so a new one must be optional.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ParseSettings {
    /// The cells that meant "no value".
    #[serde(flatten, with = "super::missing::keys")]
    pub missing_tokens: Missing,
    /// Whether numbers had a decimal comma.
    pub decimal_comma: bool,
    /// Every column of the file, in order, used or not.
    pub file_columns: Vec<String>,
    /// The order of day and month, for each column of dates in which it was settled.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) date_orders: BTreeMap<String, DateOrder>,
    /// Why the decimal mark holds for later files. Without it, each file shows its own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) decimal_basis: Option<DecimalEvidence>,
    /// The columns whose numbers had a unit or quote marks.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) amounts: BTreeMap<String, Notation>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) weights: Option<WeightColumn>,
    /// For the columns whose years had two digits in a Java pattern.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) centuries: BTreeMap<String, Century>,
    /// The columns that held durations.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub(crate) durations: BTreeSet<String>,
    /// The columns without any value, which therefore showed no type.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub(crate) empty_columns: BTreeSet<String>,
    /// The names that the table spelled otherwise, as with a space before them.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) written_names: BTreeMap<String, String>,
    /// Absent in a model of format 3 or earlier.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub options: Option<NamedOptions>,
}

/// The reading options that another fit needs besides the missing tokens, with every column by its name.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
#[allow(missing_docs, reason = "`ReadOptions::ALL` describes each")]
pub struct NamedOptions {
    pub categorical: Vec<String>,
    pub numeric: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub text: Vec<String>,
    pub ignore: Vec<String>,
    pub r#use: Vec<String>,
    pub decimal: Option<String>,
    pub dates: Option<String>,
}

impl ParseSettings {
    /// For rows that will be learnt from. Text in a column that was empty so far is then refused, since it would be lost.
    #[must_use]
    pub fn for_training(&self) -> Self {
        Self { empty_columns: BTreeSet::new(), ..self.clone() }
    }

    /// The column that held the rows' weights, and their kind.
    pub fn weights(&self) -> Option<(&str, Weighting)> {
        self.weights.as_ref().map(|weights| (weights.column.as_str(), weights.kind))
    }

    /// The columns whose numbers had a unit or quote marks, or were durations.
    pub fn amounts(&self) -> impl Iterator<Item = &str> {
        self.amounts.keys().chain(&self.durations).map(String::as_str)
    }

    /// The decimal mark that settles a column's later cells, if training showed one.
    pub(crate) fn mark(&self, column: &str) -> Option<Mark> {
        let of_file = self.decimal_basis.map(|_| if self.decimal_comma { Mark::Comma } else { Mark::Point });
        self.amounts.get(column).map(|notation| notation.mark).or(of_file)
    }

    /// Whether the text `1.200` is read as 1200 in a column.
    pub fn groups_by_points(&self, column: &str) -> bool {
        self.mark(column) == Some(Mark::Comma)
    }

    /// Whether a column's numbers are days that were read from durations.
    pub fn has_durations(&self, column: &str) -> bool {
        self.durations.contains(column)
    }

    /// A column's name as the training table had it.
    pub fn written_name<'a>(&'a self, column: &'a str) -> &'a str {
        self.written_names.get(column).map_or(column, String::as_str)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum DecimalEvidence {
    Stated,
    /// The cells had decimal commas.
    Seen,
}
