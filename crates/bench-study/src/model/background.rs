//! A sample of rows, on which a model's contributions are summed up.

use std::sync::{Arc, OnceLock};

use foldhash::HashMap;
use nb_core::{Attribute, Dataset, Model, Query, QueryColumn, Schema, UNSEEN};
use serde::{Deserialize, Serialize};
use table_io::Result;

use super::importance::explained_classes;
use crate::resample::spread_rows;

const MOST_ROWS: usize = 1000;
/// A wide table has fewer rows.
const MOST_CELLS: usize = 200_000;
/// A model whose counts do not tell its average row is centred on so many.
const CENTRING_ROWS: usize = 4000;

/// Some rows with their weights.
#[derive(Debug)]
pub struct Background {
    pub(crate) query: Query,
    pub(crate) weights: Vec<f64>,
}

fn picked_rows(rows: usize, columns: usize, most: usize) -> Vec<u32> {
    spread_rows(rows, (MOST_CELLS / columns.max(1)).clamp(100, most))
}

impl Background {
    fn among(data: &Dataset, most: usize) -> Result<Self> {
        let rows = picked_rows(data.rows(), data.columns().len(), most);
        let weights = rows.iter().map(|&row| data.weights().map_or(1.0, |weights| weights[row as usize])).collect();
        Ok(Self { query: data.query(&rows)?, weights })
    }

    pub(crate) fn of_training(data: &Dataset) -> Result<Self> {
        Self::among(data, MOST_ROWS)
    }

    /// The same rows for a schema that has further categories.
    fn under(&self, old: &Schema, new: &Schema) -> Self {
        let column = |((column, old), new): ((&QueryColumn, &Attribute), &Attribute)| match column {
            QueryColumn::Codes(codes) if old.values() != new.values() => {
                let places: HashMap<&String, u32> = new.values().into_iter().flatten().zip(0..).collect();
                let name = |code: u32| old.values()?.get(code as usize);
                let moved = |&code: &u32| name(code).map_or(code, |name| places.get(name).copied().unwrap_or(UNSEEN));
                QueryColumn::Codes(codes.iter().map(moved).collect())
            }
            _ => column.clone(),
        };
        let columns = self.query.columns().iter().zip(old.attributes()).zip(new.attributes()).map(column);
        Self { query: Query::new(self.query.rows(), columns.collect()), weights: self.weights.clone() }
    }

    pub(crate) fn of_query(all: &Query, weights: &[f64]) -> Self {
        let rows = picked_rows(all.rows(), all.columns().len(), MOST_ROWS);
        let mut query = all.slice(0..0);
        query.append_rows(all, rows.iter().map(|&row| row as usize));
        Self { query, weights: rows.iter().map(|&row| weights[row as usize]).collect() }
    }
}

/// The model, with contributions that are measured from the average of these rows.
pub fn centred(model: Model, data: &Dataset) -> Result<Model> {
    if !model.needs_centring() {
        return Ok(model);
    }
    let sample = Background::among(data, CENTRING_ROWS)?;
    Ok(model.centred_on(&sample.query, &sample.weights)?)
}

/// By attribute, the mean size of its contributions to a sample of the training rows. They are measured when first asked for,
/// or saved. The sample itself is never stored, and neither takes part in comparing models.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(from = "Vec<f64>", into = "Vec<f64>")]
pub(crate) struct SampledEffects {
    pub sample: Option<Arc<Background>>,
    pub sizes: OnceLock<Vec<f64>>,
}

impl SampledEffects {
    pub fn on(sample: Option<Arc<Background>>) -> Self {
        Self { sample, sizes: OnceLock::new() }
    }

    /// For a model that has counted further rows. Without a sample, the old sizes are the best that it has.
    pub fn carried(&self, old: &Schema, new: &Schema) -> Self {
        match &self.sample {
            Some(sample) => Self::on(Some(if old == new { Arc::clone(sample) } else { sample.under(old, new).into() })),
            None => self.clone(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.sizes.get().is_none_or(Vec::is_empty)
    }
}

impl PartialEq for SampledEffects {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl From<Vec<f64>> for SampledEffects {
    fn from(sizes: Vec<f64>) -> Self {
        Self { sample: None, sizes: sizes.into() }
    }
}

impl From<SampledEffects> for Vec<f64> {
    fn from(effects: SampledEffects) -> Self {
        effects.sizes.into_inner().unwrap_or_default()
    }
}

/// Each row's contributions to the positive class, or without one to its predicted class.
pub fn contributions(model: &Model, query: &Query) -> Result<nb_core::Contributions> {
    Ok(model.contributions(query, &explained_classes(model, query, model.positive())?)?)
}

/// By attribute, the weighted mean of the contributions' sizes.
pub fn mean_sizes(columns: &[Vec<f64>], weights: &[f64]) -> Vec<f64> {
    let total = weights.iter().sum::<f64>().max(f64::MIN_POSITIVE);
    let mean =
        |column: &Vec<f64>| column.iter().zip(weights).map(|(own, weight)| own.abs() * (weight / total)).sum::<f64>();
    columns.iter().map(mean).map(|mean| (mean * 1e6).round() / 1e6).collect()
}

/// Whether a model's tables give its columns' effects exactly.
pub fn has_plain_tables(model: &Model) -> bool {
    model.tables().is_some_and(|tables| {
        let mut entries = tables.columns.iter().flat_map(|column| &column.entries);
        let are_finite = entries.all(|entry| entry.logs.iter().all(|log| log.is_finite()));
        tables.is_whole_model && tables.pairs.is_empty() && tables.formulas.is_empty() && are_finite
    })
}
