use std::collections::BTreeMap;

use nb_core::{Model, Training};
use serde::{Deserialize, Serialize};

use super::json::Format;
use crate::error::Result;
use crate::experiment::Threads;
use crate::input::{Expected, Loaded, Missing, Source, read_text};
use crate::methods::Recipe;

const FORMAT: Format = Format { name: "bench-runner model", version: 1 };

/// A model, with what it takes to read queries as its training file was read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ModelFile {
    /// The domain's name.
    pub title: String,
    pub discretizer: String,
    /// The columns that had another discretizer.
    pub column_discretizers: BTreeMap<String, String>,
    pub classifier: String,
    pub seed: u64,
    pub missing_tokens: Missing,
    pub decimal_comma: bool,
    /// Every column of the training file, in order.
    pub file_columns: Vec<String>,
    pub model: Model,
}

impl ModelFile {
    /// Fits by the same calls as a study's trial.
    pub fn train(loaded: &Loaded, recipe: &Recipe, seed: u64) -> Result<Self> {
        recipe.check_columns(&[loaded.data.schema()])?;
        let training = Training::new(&loaded.data).seed(seed).executor(&Threads);
        Ok(Self {
            title: loaded.title.clone(),
            discretizer: recipe.discretizer.spec.to_string(),
            column_discretizers: recipe
                .columns
                .iter()
                .map(|(name, binner)| (name.clone(), binner.spec.to_string()))
                .collect(),
            classifier: recipe.classifier_spec.to_string(),
            seed,
            missing_tokens: loaded.missing.clone(),
            decimal_comma: loaded.decimal_comma,
            file_columns: loaded.columns.clone(),
            model: training.bin(&recipe.binning(loaded.data.schema()))?.fit(&recipe.classifier)?,
        })
    }

    pub fn read(source: &Source) -> Result<Self> {
        FORMAT.read(&source.name(), &read_text(source, 8 << 30)?, "make one with train")
    }

    /// Whether the file starts as JSON does, and so is no table.
    pub fn is_in(source: &Source) -> Result<bool> {
        Ok(source.start()?.trim_start().starts_with('{'))
    }

    pub fn bytes(&self) -> Result<Vec<u8>> {
        FORMAT.write(self)
    }

    pub fn expected(&self) -> Expected<'_> {
        Expected {
            schema: self.model.schema(),
            columns: &self.file_columns,
            missing: &self.missing_tokens,
            decimal_comma: self.decimal_comma,
        }
    }
}
