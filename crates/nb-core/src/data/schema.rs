use discretize::Cuts;
use foldhash::HashSet;
use serde::{Deserialize, Serialize};

use crate::{Error, TemporalKind};

/// The names and types of a table's columns, and its classes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Schema {
    pub(crate) target: String,
    pub(crate) classes: Vec<String>,
    /// Declared classes count in a smoothed prior even without a training row.
    pub(crate) classes_declared: bool,
    pub(crate) attributes: Vec<Attribute>,
}

/// One column other than the class.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Attribute {
    pub(crate) name: String,
    /// Absent for a column of numbers or of text.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) values: Option<Vec<String>>,
    /// Declared values count in smoothing even without a training row.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) declared: bool,
    /// Present for a numeric column of dates or times.
    #[serde(default, skip_serializing_if = "Option::is_none", rename = "clock")]
    pub(crate) temporal: Option<TemporalKind>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not", rename = "text")]
    pub(crate) is_text: bool,
}

impl Schema {
    /// The name of the class column.
    pub fn target(&self) -> &str {
        &self.target
    }

    /// The classes, sorted. A class number is a position here.
    pub fn classes(&self) -> &[String] {
        &self.classes
    }

    /// Whether the classes were declared, and not just met in the rows.
    pub fn has_declared_classes(&self) -> bool {
        self.classes_declared
    }

    /// The other columns, in order.
    pub fn attributes(&self) -> &[Attribute] {
        &self.attributes
    }

    /// The position of the attribute with this name.
    pub fn position(&self, name: &str) -> Option<usize> {
        self.attributes.iter().position(|attribute| attribute.name == name)
    }

    /// Whether any attribute is text.
    pub fn has_text(&self) -> bool {
        self.attributes.iter().any(|attribute| attribute.is_text)
    }

    pub(crate) fn class_named(&self, name: &str) -> Result<usize, Error> {
        let class = self.classes.iter().position(|class| class == name);
        class.ok_or_else(|| Error::Unknown { kind: "class", name: name.to_owned() })
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        Error::intact(
            !self.classes.is_empty() && self.classes.is_sorted_by(|a, b| a < b),
            "its classes are absent, repeated or out of order",
        )?;
        Error::intact(
            repeated(self.attributes.iter().map(|attribute| &attribute.name)).is_none(),
            "two columns have one name",
        )?;
        let one_type = |attribute: &Attribute| {
            [attribute.values.is_some(), attribute.temporal.is_some(), attribute.is_text]
                .into_iter()
                .filter(|&is| is)
                .count()
                < 2
        };
        Error::intact(self.attributes.iter().all(one_type), "a column has two types")?;
        let distinct = |attribute: &Attribute| repeated(attribute.values.iter().flatten()).is_none();
        Error::intact(self.attributes.iter().all(distinct), "a column lists a value twice")
    }
}

impl Attribute {
    /// One of numbers.
    pub(crate) fn named(name: &str) -> Self {
        Self { name: name.to_owned(), values: None, declared: false, temporal: None, is_text: false }
    }

    /// Whether it holds text, which is read as words.
    pub fn is_text(&self) -> bool {
        self.is_text
    }

    /// Whether it holds numbers, dates or times.
    pub fn is_numeric(&self) -> bool {
        self.values.is_none() && !self.is_text
    }

    /// The column's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// A categorical column's values, by code; nothing for any other column.
    pub fn values(&self) -> Option<&[String]> {
        self.values.as_deref()
    }

    /// Whether the values were declared, and not just met in the rows.
    pub fn is_declared(&self) -> bool {
        self.declared
    }

    /// What the numbers stand for, if they are dates or times.
    pub fn temporal(&self) -> Option<TemporalKind> {
        self.temporal
    }

    /// A cut as a date or time, or as a number of at most twelve digits. For a column of dates it
    /// is the last day that is not after the cut.
    pub fn cut_text(&self, cut: f64) -> String {
        if let Some(temporal) = self.temporal {
            return temporal.text(cut);
        }
        let cut: f64 = format!("{cut:.11e}").parse().unwrap_or(cut);
        if cut == 0.0 || (1e-5..1e15).contains(&cut.abs()) { format!("{cut}") } else { format!("{cut:e}") }
    }

    /// A bin as an interval, such as `(1.5, 2.5]` or `(2026-01-31, 2026-03-15]`.
    pub fn bin_label(&self, cuts: &Cuts, bin: usize) -> String {
        let special = bin.checked_sub(cuts.points().len() + 1).and_then(|at| cuts.special().get(at));
        match (self.temporal, special) {
            (None, _) => cuts.label(bin),
            (Some(temporal), None) => temporal.label(cuts, bin),
            (Some(temporal), Some(&moment)) => format!("= {}", temporal.text(moment)),
        }
    }
}

pub(crate) fn repeated<'a>(names: impl IntoIterator<Item = &'a String>) -> Option<&'a String> {
    let mut seen = HashSet::default();
    names.into_iter().find(|&name| !seen.insert(name))
}
