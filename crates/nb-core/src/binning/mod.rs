//! From training rows to bins and their class counts, which every classifier starts from.

pub(crate) mod bin_table;
pub(crate) mod binned;
pub(crate) mod contingency;
pub(crate) mod direction;
pub(crate) mod edits;
mod grouping;
pub(crate) mod shrinkage;
pub(crate) mod summary;
mod sweep;
pub(crate) mod training;

use std::fmt;
use std::sync::Arc;

use discretize::Discretizer;
use foldhash::HashMap;

use crate::{BinEdits, Error, Schema};

/// Which discretizer each numeric column gets. A column without one keeps its numbers.
///
/// ```
/// use discretize::{Cuts, Mdlp};
/// use nb_core::Binning;
///
/// let binning = Binning::new(Mdlp::new())
///     .column("age", &Binning::new(Cuts::new(vec![18.0, 65.0])?))
///     .column("height", &Binning::none());
/// # Ok::<(), discretize::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Binning {
    general: Option<Arc<dyn Discretizer>>,
    by_column: HashMap<String, Option<Arc<dyn Discretizer>>>,
    pub(crate) special: HashMap<String, Vec<f64>>,
    pub(crate) groups: HashMap<String, Vec<Vec<String>>>,
    pub(crate) edits: HashMap<String, BinEdits>,
    pub(crate) positive: Option<String>,
}

impl Binning {
    /// One method for every numeric column.
    pub fn new(method: impl Discretizer + 'static) -> Self {
        Self::boxed(Box::new(method))
    }

    pub(crate) fn boxed(method: Box<dyn Discretizer>) -> Self {
        Self { general: Some(method.into()), ..Self::default() }
    }

    /// No bins for any column.
    pub fn none() -> Self {
        Self::default()
    }

    /// Bins one column as `other` bins columns in general.
    #[must_use]
    pub fn column(mut self, name: &str, other: &Self) -> Self {
        self.by_column.insert(name.to_owned(), other.general.clone());
        self.positive = self.positive.or_else(|| other.positive.clone());
        self
    }

    /// Gives each of these values of a numeric column a bin of its own. Its method takes them for missing.
    #[must_use]
    pub fn special(mut self, name: &str, values: &[f64]) -> Self {
        self.special.entry(name.to_owned()).or_default().extend(values);
        self
    }

    /// Joins a column's categories into these groups, in place of any that a method would draw.
    /// A category that none lists stays on its own.
    #[must_use]
    pub fn groups(mut self, name: &str, groups: Vec<Vec<String>>) -> Self {
        self.groups.insert(name.to_owned(), groups);
        self
    }

    /// Edits a column's bins. Only a [`Scorecard`](crate::Scorecard) takes bins that are joined or neutral.
    #[must_use]
    pub fn edits(mut self, name: &str, edits: BinEdits) -> Self {
        self.edits.insert(name.to_owned(), edits);
        self
    }

    /// Gives a column's categories this [order](BinEdits::order), unless its edits have one.
    #[must_use]
    pub fn order(mut self, name: &str, order: &[String]) -> Self {
        let own = &mut self.edits.entry(name.to_owned()).or_default().order;
        if own.is_empty() {
            own.extend_from_slice(order);
        }
        self
    }

    /// Names the class whose rate a trend speaks of. By default it is the [dataset's](crate::Dataset::positive).
    #[must_use]
    pub fn positive(self, class: &str) -> Self {
        Self { positive: Some(class.to_owned()), ..self }
    }

    /// Whether the column of this name would get bins.
    pub fn bins(&self, name: &str) -> bool {
        self.method(name).is_some()
    }

    pub(crate) fn method(&self, name: &str) -> Option<&dyn Discretizer> {
        self.by_column.get(name).unwrap_or(&self.general).as_deref()
    }

    /// The general method, if it must see its columns together.
    pub(crate) fn joint(&self) -> Option<&dyn Discretizer> {
        self.general.as_deref().filter(|method| method.is_joint())
    }

    /// Whether any of its methods holds the event rate to a direction.
    pub fn has_direction(&self) -> bool {
        self.by_column.values().chain([&self.general]).flatten().any(|method| method.has_direction())
    }

    /// Whether a column's cuts or groups were given, and not drawn from the training rows.
    pub fn is_given(&self, name: &str) -> bool {
        self.groups.contains_key(name) || self.method(name).is_some_and(|method| method.is_given())
    }

    pub(crate) fn is_general(&self, name: &str) -> bool {
        !self.by_column.contains_key(name)
    }

    pub(crate) fn check(&self, schema: &Schema) -> Result<(), Error> {
        if self.by_column.is_empty() && self.special.is_empty() && self.groups.is_empty() {
            return Ok(());
        }
        let is_numeric: HashMap<&String, bool> =
            schema.attributes.iter().map(|attribute| (&attribute.name, attribute.is_numeric())).collect();
        let unknown =
            |kind, name: Option<&String>| name.map_or(Ok(()), |name| Err(Error::Unknown { kind, name: name.clone() }));
        let suits = |name: &String| {
            is_numeric
                .get(name)
                .is_some_and(|&is_numeric| is_numeric || self.method(name).is_some_and(|method| method.is_grouping()))
        };
        unknown("numeric column", self.by_column.keys().filter(|name| !suits(name)).min())?;
        unknown("numeric column", self.special.keys().filter(|name| is_numeric.get(name) != Some(&true)).min())?;
        unknown("categorical column", self.groups.keys().filter(|name| is_numeric.get(name) != Some(&false)).min())?;
        self.special
            .keys()
            .filter(|name| !self.bins(name))
            .min()
            .map_or(Ok(()), |name| Err(Error::NeedsBins { classifier: "a special value", column: name.clone() }))
    }
}

impl fmt::Debug for Binning {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Binning").field("columns", &self.by_column.keys()).finish_non_exhaustive()
    }
}
