//! Models that are fitted to a sparse matrix.

use std::collections::BTreeMap;

use nb_core::{Classifier, Model, SparseCounts};
use table_io::{Error, ParseSettings, Result};

use super::background::SampledEffects;
use super::{FitWarnings, ModelRecord, SavedModel};
use crate::pipeline::recipe::Recipe;

impl Recipe {
    /// Its classifier for sparse matrices of so many columns, before any row.
    pub fn sparse_counts(&self, width: usize) -> Result<SparseCounts> {
        let Some(Classifier::Counts(settings)) = self.learner().built_in() else {
            return Err(Error::invalid("this classifier does not count a sparse matrix")
                .advise("use multinomial, complement or bernoulli"));
        };
        Ok(SparseCounts::new(*settings, width)?)
    }
}

impl SavedModel {
    /// Counts that started from [`Recipe::sparse_counts`], as the model of a table with the columns `x0`, `x1` and so on.
    pub fn of_sparse(counts: &SparseCounts, recipe: &Recipe) -> Result<Self> {
        Ok(Self(ModelRecord {
            title: "X".to_owned(),
            discretizer: recipe.discretizer.spec.to_string(),
            column_discretizers: BTreeMap::new(),
            special: BTreeMap::new(),
            special_everywhere: Vec::new(),
            positive: None,
            bins_file: None,
            classifier: recipe.classifier.spec.to_string(),
            seed: 1,
            tuned: None,
            threshold_choice: None,
            parse_settings: ParseSettings::default(),
            notes: BTreeMap::new(),
            model: Model::of_sparse(counts, "class")?,
            reference: None,
            seen: None,
            effects: SampledEffects::default(),
            origin: None,
            shortfalls: FitWarnings::default(),
        }))
    }
}
