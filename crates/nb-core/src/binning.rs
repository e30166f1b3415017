use std::fmt;
use std::sync::Arc;

use discretize::Discretizer;
use foldhash::HashMap;

use crate::{Error, Schema};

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
}

impl Binning {
    /// One method for every numeric column.
    pub fn new(method: impl Discretizer + 'static) -> Self {
        Self { general: Some(Arc::new(method)), by_column: HashMap::default() }
    }

    /// No bins for any column.
    pub fn none() -> Self {
        Self::default()
    }

    /// Bins one column as `other` bins columns in general.
    #[must_use]
    pub fn column(mut self, name: &str, other: &Self) -> Self {
        self.by_column.insert(name.to_owned(), other.general.clone());
        self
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

    pub(crate) fn is_general(&self, name: &str) -> bool {
        !self.by_column.contains_key(name)
    }

    pub(crate) fn check(&self, schema: &Schema) -> Result<(), Error> {
        let numeric = || schema.attributes.iter().filter(|attribute| attribute.values.is_none());
        if self.by_column.is_empty()
            || numeric().filter(|attribute| !self.is_general(&attribute.name)).count() == self.by_column.len()
        {
            return Ok(());
        }
        let unknown = self.by_column.keys().filter(|&name| numeric().all(|attribute| attribute.name != *name)).min();
        Err(Error::Unknown { kind: "numeric column", name: unknown.cloned().unwrap_or_default() })
    }
}

impl fmt::Debug for Binning {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Binning").field("columns", &self.by_column.keys()).finish_non_exhaustive()
    }
}
