//! A whole table's cuts, without a classifier.

use discretize::{Cuts, Histogram, Trace};
use nb_core::{Attribute, Classifier, Column, Model, Training};
use rayon::prelude::*;
use table_io::{Loaded, Observer, Result};

use crate::files::destination::Destination;
use crate::files::staged::file_names;
use crate::model::diagnostics::uncut_under_whole_weights;
use crate::pipeline::context::{Fitting, Threads};
use crate::pipeline::recipe::Recipe;
use crate::pipeline::shortfalls::shortfall_warnings;
use crate::report::plots::{Drawing, column_histogram};

/// A table with cuts fitted to its numeric columns.
pub struct BinnedTable<'a> {
    pub(crate) table: &'a Loaded,
    pub(crate) recipe: &'a Recipe,
    model: Model,
    columns: Vec<ColumnCuts<'a>>,
    warnings: Vec<table_io::Warning>,
}

/// A numeric column with its cuts.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ColumnCuts<'a> {
    /// Its position in the schema.
    pub position: usize,
    /// Its name and type.
    pub attribute: &'a Attribute,
    /// Nothing if it keeps its numbers.
    pub cuts: Option<Cuts>,
}

impl<'a> BinnedTable<'a> {
    /// Fits a recipe's discretizers to every row.
    pub fn new(table: &'a Loaded, recipe: &'a Recipe, observer: &dyn Observer) -> Result<Self> {
        let schema = table.data.schema();
        recipe.check_for(table)?;
        let monitor = Fitting { observer, tells: true };
        let training = recipe.training(Training::new(&table.data))?.executor(&Threads).monitor(&monitor);
        let binning = recipe.binning(schema);
        let binned = training.bin(&binning)?;
        let numeric = schema.attributes().iter().enumerate().filter(|(_, attribute)| attribute.is_numeric());
        let columns = numeric.map(|(position, attribute)| ColumnCuts {
            position,
            attribute,
            cuts: binned.cuts(position).cloned(),
        });
        let model = binned.fit(&Classifier::Majority)?;
        let mut warnings = shortfall_warnings(&binned, &binning, schema, None);
        warnings.extend(uncut_under_whole_weights(&model, table));
        Ok(Self { table, recipe, columns: columns.collect(), warnings, model })
    }

    /// A model that holds every column's bins or groups with their counts, and always says the commonest class.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// The constraints on bins that could not be met.
    pub fn warnings(&self) -> &[table_io::Warning] {
        &self.warnings
    }

    /// The numeric columns, in order.
    pub fn columns(&self) -> &[ColumnCuts<'a>] {
        &self.columns
    }

    /// How each of [`columns`](Self::columns) got its cuts.
    pub fn traces(&self) -> Result<Vec<Option<Trace>>> {
        let data = &self.table.data;
        let mut all =
            self.recipe.training(Training::new(data))?.executor(&Threads).trace(&self.recipe.binning(data.schema()))?;
        Ok(self.columns.iter().map(|column| all[column.position].take()).collect())
    }

    /// One of its columns as a histogram by class, with the cuts.
    pub fn plot(&self, column: &ColumnCuts<'_>) -> Result<Drawing> {
        let data = &self.table.data;
        let mut histogram = Histogram::default();
        if let Some(Column::Numeric(ranked)) = data.columns().get(column.position) {
            // A code such as -999 would squeeze the other values into a corner.
            let special = column.cuts.as_ref().map(Cuts::special).unwrap_or_default();
            let ordinary = (0..data.rows()).filter(|&row| !special.contains(&ranked.value(row)));
            let (rows, labels): (Vec<u32>, Vec<u32>) = ordinary.map(|row| (row as u32, data.labels()[row])).unzip();
            histogram.refill(ranked, &rows, &labels, data.schema().classes().len());
        }
        let name = column.attribute.name();
        let file = self.recipe.bins.as_ref().filter(|bins| bins.columns.iter().any(|fixed| fixed.name == name));
        let method = (self.recipe.columns.get(name).map(|binner| binner.spec.to_string()))
            .or_else(|| file.map(|bins| bins.file.clone()))
            .unwrap_or_else(|| self.recipe.discretizer.spec.to_string());
        let cuts = column.cuts.clone().unwrap_or_default();
        column_histogram(column.attribute, &method, data.schema().classes(), &histogram, &cuts)
    }

    /// Saves every column's plot in a folder, and returns any doubts about them.
    pub fn save_plots(&self, folder: impl Into<Destination>) -> Result<Vec<table_io::Warning>> {
        let folder = &folder.into();
        let names = file_names(self.columns.iter().map(|column| column.attribute.name()));
        let save =
            |(column, name): (_, String)| self.plot(column).and_then(|plot| plot.save(folder, &name).map(|()| plot));
        Ok(Drawing::warnings(&self.columns.par_iter().zip(names).map(save).collect::<Result<Vec<_>>>()?))
    }
}
