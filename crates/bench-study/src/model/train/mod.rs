//! Fits a recipe to a whole table.

pub(crate) mod shares;
pub(crate) mod steering;
mod threshold;

use std::collections::BTreeMap;

use nb_core::{Bins, Copies, Model, Training, Weighting};
use table_io::words::quoted;
use table_io::{Control, Error, Loaded, Observer, Result, Warning, remedy};

use super::background::{Background, SampledEffects, centred};
use super::drift::reference;
use super::fingerprint::TrainingFingerprint;
use super::{FitWarnings, ModelRecord, Origin, SavedModel, Tuned};
use crate::pipeline::context::{Fitting, Threads};
use crate::pipeline::goal::Goal;
use crate::pipeline::learner::{TrainingSet, attempt};
use crate::pipeline::recipe::Recipe;
use crate::pipeline::shortfalls::shortfall_warnings;
use crate::pipeline::tuning::Tuner;
use crate::resample::{InnerRows, class_weights, copies_warning};

/// What every fit of one model has in common.
struct FitContext<'a> {
    table: &'a Loaded,
    recipe: &'a Recipe,
    seed: u64,
    /// The true class shares, if they were given.
    shares: Option<Vec<f64>>,
    copies: Option<&'a [u32]>,
    observer: &'a dyn Observer,
}

impl FitContext<'_> {
    fn model(&self, training: Training<'_>) -> Result<(Model, Vec<Warning>)> {
        let &Self { table, recipe, observer, .. } = self;
        let schema = self.table.data.schema();
        let monitor = Fitting { observer, tells: true };
        let training = training.seed(self.seed).executor(&Threads).monitor(&monitor);
        let training = recipe.training(training)?;
        // Sums of fractions differ in their last bits with the order, which can move a classifier's own cuts.
        let has_fractions = table.data.weighting() == Weighting::Relative && training.weights().is_some();
        let sorts = recipe.learner().depends_on_row_order() || (has_fractions && recipe.learner().bins() == Bins::Own);
        let training = if sorts { training.in_canonical_order() } else { training };
        let mut shortfalls = Vec::new();
        let predictor = attempt(|| {
            let binning = recipe.binning(schema);
            let binned = training.bin(&binning)?;
            let predictor = recipe.learner().fit(&TrainingSet { name: &table.title, binned: &binned, observer })?;
            shortfalls = shortfall_warnings(&binned, &binning, schema, predictor.model());
            Ok(predictor)
        })?;
        let model = predictor.model().cloned().ok_or_else(|| {
            let classifier = quoted(&recipe.classifier.spec.to_string());
            Error::invalid(format_args!("{classifier} gives no model that can be saved"))
                .advise(remedy!["use it in a study, or choose another ", Control::Classifier])
        })?;
        let model = recipe.positive().into_iter().try_fold(model, Model::with_positive)?;
        let Some(shares) = &self.shares else { return Ok((model, shortfalls)) };
        let shares = shares::among_present(shares, model.class_weights());
        Ok((model.with_class_shares(&shares)?, shortfalls))
    }
}

/// The best of a recipe's settings, or the recipe itself.
fn tuned<'a>(
    table: &Loaded,
    recipe: &'a Recipe,
    copies: Option<&[u32]>,
    seed: u64,
    observer: &dyn Observer,
) -> Result<&'a Recipe> {
    if recipe.candidates.is_empty() {
        return Ok(recipe);
    }
    let data = &table.data;
    let measure = recipe.tune_by;
    let named = recipe.positive().and_then(|name| data.schema().classes().iter().position(|class| class == name));
    let positive = named.or(data.positive());
    if measure.needs_positive() && positive.is_none() {
        let cause = format!("{} needs a positive class, and there are not just two classes", measure.name());
        return Err(Error::invalid(cause).advise(remedy!["name it with ", Control::Positive]));
    }
    // Sorted, so that the file's order has no say in the folds.
    let sorted = Training::new(data).in_canonical_order();
    let among = InnerRows {
        rows: sorted.rows(),
        labels: data.labels(),
        groups: table.groups.as_deref(),
        times: table.times.as_deref(),
        copies,
    };
    let tuner = Tuner { name: &table.title, data, among, measure, positive, seed, spread: true, observer };
    Ok(&recipe.candidates[tuner.choose(&recipe.candidates)?])
}

impl SavedModel {
    /// Fits a recipe to every row of a table, by the same calls as a study's trial.
    pub fn fit(table: &Loaded, recipe: &Recipe, seed: u64, observer: &dyn Observer) -> Result<Self> {
        recipe.check_for(table)?;
        let tuned_by = (!recipe.candidates.is_empty())
            .then(|| Tuned { by: recipe.tune_by.name().to_owned(), settings: recipe.candidates.len() });
        let classes = table.data.schema().classes();
        let rows = class_weights(&table.data);
        let shares = shares::of_all(&recipe.class_shares, classes, &rows)?;
        let splits = tuned_by.is_some() || !matches!(recipe.threshold, None | Some(Goal::Given(_)));
        let found = splits.then(|| Copies::find(&table.data, &Vec::from_iter(0..table.data.rows() as u32))).flatten();
        let copies = found.as_ref().map(Copies::sets);
        let recipe = tuned(table, recipe, copies, seed, observer)?;
        let fit = FitContext { table, recipe, seed, shares, copies, observer };
        let (model, mut shortfalls) = fit.model(Training::new(&table.data))?;
        shortfalls.extend(found.as_ref().map(|found| copies_warning(found, "copies share a fold in cross-validation")));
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
            positive: None,
            bins_file: recipe.bins.as_ref().map(|bins| bins.file.clone()),
            classifier: recipe.classifier.spec.to_string(),
            seed,
            tuned: tuned_by,
            threshold_choice: None,
            parse_settings: table.parse_settings.clone(),
            notes: BTreeMap::new(),
            origin: Some(Origin::of(table)),
            shortfalls: FitWarnings(shortfalls),
            reference: Some(reference(&model, &table.data)?),
            seen: TrainingFingerprint::if_cheap(&table.data, &model),
            effects: SampledEffects::on(Some(Background::of_training(&table.data)?.into())),
            model: centred(model, &table.data)?,
        });
        match recipe.threshold {
            None => Ok(saved),
            Some(Goal::Given(probability)) => saved.with_threshold(None, probability),
            Some(goal) => threshold::choose(&fit, saved, goal),
        }
    }
}
