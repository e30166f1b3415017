//! Fits a recipe to a whole table.

mod shares;
mod threshold;

use std::collections::BTreeMap;

use nb_core::{Model, Training};

use crate::drift::reference;
use crate::input::Loaded;
use crate::learner::{TrainingSet, attempt};
use crate::methods::{Goal, Recipe};
use crate::observer::{Fitting, Observer};
use crate::problem::{Control, Error, Result, Warning, remedy};
use crate::shortfalls::shortfall_warnings;
use crate::store::{FitWarnings, ModelRecord, SavedModel};
use crate::threads::Threads;
use crate::words::quoted;

/// What every fit of one model has in common.
struct Fit<'a> {
    table: &'a Loaded,
    recipe: &'a Recipe,
    seed: u64,
    /// The true class shares, if they were given.
    shares: Option<Vec<f64>>,
    observer: &'a dyn Observer,
}

impl Fit<'_> {
    fn model(&self, training: Training<'_>) -> Result<(Model, Vec<Warning>)> {
        let (&Self { table, recipe, observer, .. }, schema) = (self, self.table.data.schema());
        let monitor = Fitting { observer, tells: true };
        let training = training.seed(self.seed).executor(&Threads).monitor(&monitor);
        let training = if recipe.learner().depends_on_row_order() { training.in_canonical_order() } else { training };
        let mut shortfalls = Vec::new();
        let predictor = attempt(|| {
            let binning = recipe.binning(schema);
            let binned = training.bin(&binning)?;
            shortfalls = shortfall_warnings(&binned, &binning, schema);
            recipe.learner().fit(&TrainingSet { name: &table.title, binned: &binned, observer })
        })?;
        let model = predictor.model().cloned().ok_or_else(|| {
            let classifier = quoted(&recipe.classifier.spec.to_string());
            Error::invalid(format_args!("{classifier} gives no model that can be saved"))
                .advise(remedy!["use it in a study, or choose another ", Control::Classifier])
        })?;
        let Some(shares) = &self.shares else { return Ok((model, shortfalls)) };
        let shares = shares::among_present(shares, model.class_weights());
        Ok((model.with_class_shares(&shares)?, shortfalls))
    }
}

impl SavedModel {
    /// Fits a recipe to every row of a table, by the same calls as a study's trial.
    pub fn fit(table: &Loaded, recipe: &Recipe, seed: u64, observer: &dyn Observer) -> Result<Self> {
        recipe.check_columns(&[table.data.schema()])?;
        let fit = Fit { table, recipe, seed, shares: shares::of_all(&recipe.class_shares, table)?, observer };
        let (model, shortfalls) = fit.model(Training::new(&table.data))?;
        let saved = Self(ModelRecord {
            title: table.title.clone(),
            discretizer: recipe.discretizer.spec.to_string(),
            column_discretizers: (recipe.columns.iter())
                .map(|(name, binner)| (name.clone(), binner.spec.to_string()))
                .collect(),
            special: (recipe.special.iter())
                .map(|(name, points)| (name.clone(), points.iter().map(|point| point.value).collect()))
                .collect(),
            special_everywhere: recipe.special_everywhere.clone(),
            positive: recipe.positive.clone(),
            bins_file: recipe.bins.as_ref().map(|bins| bins.file.clone()),
            classifier: recipe.classifier.spec.to_string(),
            seed,
            threshold_choice: None,
            habits: table.habits.clone(),
            notes: BTreeMap::new(),
            shortfalls: FitWarnings(shortfalls),
            reference: Some(reference(&model, &table.data)?),
            model,
        });
        match recipe.threshold {
            None => Ok(saved),
            Some(Goal::Given(probability)) => saved.with_threshold(None, probability),
            Some(goal) => threshold::choose(&fit, saved, goal),
        }
    }
}
