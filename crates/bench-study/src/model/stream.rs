//! Fits a table that is too large to hold: bins from a sample, and then counts or [bags](super::bags) of the other rows.

use std::collections::BTreeMap;

use nb_core::{Binning, Categories, Dataset, Model, Schema, Training};
use table_io::words::counted;
use table_io::{
    Control, Error, ErrorKind, Loaded, Observer, ReadOptions, Reader, Request, Result, Source, Warning, WarningKind,
    load, remedy,
};

use super::bags::{Bags, sample_rows};
use super::drift::reference;
use super::{Origin, SavedModel};
use crate::pipeline::context::Threads;
use crate::pipeline::goal::Goal;
use crate::pipeline::recipe::Recipe;

/// A table with more cells would take a gigabyte or more to hold.
const LARGE_CELLS: u64 = 100_000_000;
/// The same for a boosted model, which loses a little in bags.
const LARGE_CELLS_FOR_BOOSTING: u64 = 300_000_000;
/// Even packed, so many cells take more.
const SMALL_FILE_BYTES: u64 = 8 << 20;

/// A model that has learnt from a table without holding it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Streamed {
    /// It has counted every row, or is the mean of the bags.
    pub model: SavedModel,
    /// The rows that the columns' types and bins come from, with the warnings about the whole table.
    pub sample: Loaded,
    /// The table's data rows.
    pub rows: u64,
    /// How they were dealt, for `additive` and `auto`.
    pub bags: Option<Bags>,
}

fn check_recipe(recipe: &Recipe) -> Result<()> {
    let refused = |cause: &str| Error::invalid(format_args!("{cause}, so the table cannot be streamed"));
    match recipe.threshold {
        _ if !recipe.candidates.is_empty() => Err(refused("tuning needs every row at hand").advise("tune on a sample")),
        Some(goal) if !matches!(goal, Goal::Given(_)) => Err(refused("choosing a threshold needs every row at hand")
            .advise("choose it on a sample, and give it as a number")),
        _ if recipe.is_boosted() => Ok(()),
        _ if !recipe.is_counting() => Err(refused("this classifier is no sum of counts").advise(remedy![
            "use ",
            (Control::Classifier, "naive-bayes"),
            ", or additive or auto"
        ])),
        _ => Ok(()),
    }
}

/// Whether the recipe's models can be merged, as a table of two rows shows.
fn adds_up(recipe: &Recipe) -> bool {
    let trial = || {
        let data = Dataset::new("", Categories::new(["a", "b"]))?.numeric("x", &[0.0, 1.0])?;
        let training = Training::new(&data);
        let binned = training.bin(&recipe.discretizer.method)?;
        let fitted = recipe.learner().fit(&crate::TrainingSet { name: "", binned: &binned, observer: &() })?;
        Ok::<_, Error>(fitted.model().is_some_and(|model| model.check_mergeable().is_ok()))
    };
    trial().unwrap_or(false)
}

/// The methods that find more cuts in more rows, so that a sample's would be too few.
fn growing_methods(recipe: &Recipe, schema: &Schema) -> Binning {
    let is_fixed = |name: &str| recipe.bins.iter().any(|bins| bins.columns.iter().any(|column| column.name == name));
    let methods = schema.attributes().iter().map(|attribute| attribute.name()).filter_map(|name| {
        let chosen = recipe.columns.get(name).or_else(|| (!is_fixed(name)).then_some(&recipe.discretizer))?;
        ["mdlp", "modl"].contains(&chosen.spec.name.as_str()).then_some((name, &chosen.method))
    });
    methods.fold(Binning::none(), |binning, (name, method)| binning.column(name, method))
}

impl Streamed {
    /// Whether a recipe can be streamed, and the table is a file of about a hundred million cells or more; three times that for `additive` and `auto`.
    pub fn suits(source: &Source, options: &ReadOptions, recipe: &Recipe) -> Result<bool> {
        let may_be_large =
            matches!(source, Source::File(_)) && source.length().is_none_or(|bytes| bytes > SMALL_FILE_BYTES);
        if !may_be_large || !source.can_be_read_twice() || check_recipe(recipe).is_err() {
            return Ok(false);
        }
        let large = if recipe.is_boosted() { LARGE_CELLS_FOR_BOOSTING } else { LARGE_CELLS };
        Ok((recipe.is_boosted() || adds_up(recipe)) && Reader::open(source, options)?.estimated_cells()? >= large)
    }

    /// Reads the table three times: to count its rows, to fit a seeded sample of them, and to count them all in that fit's bins.
    /// `additive` and `auto` read it once for each further bag instead.
    pub fn fit(
        source: &Source,
        options: &ReadOptions,
        recipe: &Recipe,
        seed: u64,
        sample: Option<usize>,
        observer: &dyn Observer,
    ) -> Result<Self> {
        check_recipe(recipe)?;
        source.check_exists()?;
        if !source.can_be_read_twice() {
            return Err(Error::invalid("streaming reads a table more than once")
                .in_file(source.name())
                .advise("save it to a file"));
        }
        let mut reader = Reader::open(source, options)?;
        let rows = reader.count_rows(observer)?;
        let bags = recipe.is_boosted().then(|| Bags::new(rows, reader.headings.len(), sample, seed));
        let chosen = bags.map_or_else(|| sample_rows(rows, reader.headings.len(), sample, seed), |bags| bags.rows(0));
        drop(reader);
        let is_whole = chosen.len() as u64 == rows;
        let sampled = counted(chosen.len(), "row");
        let of_sample = |error: Error| match error.kind() {
            ErrorKind::Invalid if !is_whole => error.advise_also(format!("Only a sample of {sampled} was seen so far")),
            _ => error,
        };
        let request = Request {
            observer,
            checksums: true,
            only: Some(&chosen),
            reads_words: recipe.reads_words(),
            ..Request::new(source, options)
        };
        let mut sample = load(&request).map_err(of_sample)?;
        drop(chosen);
        let origin = Some(Origin { rows, ..Origin::of(&sample) });
        if let Some(bags) = bags {
            let pattern = SavedModel::fit(&sample, recipe, seed, observer).map_err(of_sample)?;
            sample.warnings.extend(pattern.pattern_warning().filter(|_| !is_whole));
            let mut others = Vec::new();
            for bag in 1..bags.count() {
                let (data, warnings) = pattern.read_bag(source, options, Some(&bags.rows(bag)), observer)?;
                sample
                    .warnings
                    .extend(Vec::from_iter(warnings.into_iter().filter(|new| !sample.warnings.contains(new))));
                others.extend(pattern.refitted(&data, observer)?);
            }
            let mut model =
                if is_whole { pattern } else { pattern.with_bags(&sample.data, &Vec::from_iter(&others))? };
            model.0.origin = origin;
            return Ok(Self { model, sample, rows, bags: Some(bags) });
        }

        // The sample may lack a class, so shares and a threshold wait for the whole.
        let plain = Recipe { threshold: None, class_shares: BTreeMap::new(), ..recipe.clone() };
        let mut pattern = SavedModel::fit(&sample, &plain, seed, observer).map_err(of_sample)?;
        let growing = if is_whole { Binning::none() } else { growing_methods(recipe, sample.data.schema()) };
        pattern.0.model =
            pattern.model().on_grid(&recipe.training(Training::new(&sample.data))?.executor(&Threads), &growing)?;
        let (counted, warnings) = pattern.recount(source, options, observer)?;
        let mut model =
            counted.ok_or_else(|| Error::invalid("the table changed while it was read").in_file(source.name()))?;
        let named = recipe.positive().into_iter().try_fold(model.model().clone(), Model::with_positive)?;
        model.0.model = named.off_grid(&growing)?;
        if pattern.model().schema().classes().len() == 1 && model.model().schema().classes().len() > 1 {
            let cause = "the sample has only one of the classes, so it tells little about bins and columns";
            sample.warnings.retain(|warning| warning.kind() != WarningKind::Classes);
            let warning = Warning::new(WarningKind::Classes, cause).advise("draw a larger sample");
            sample.warnings.push(warning.in_file(source.name()));
        }
        sample.data = sample.data.under(model.model().schema())?;
        sample.warnings.retain(|warning| warning.kind() != WarningKind::Unlabelled);
        sample.warnings.extend(warnings.into_iter().filter(|new| !sample.warnings.contains(new)).collect::<Vec<_>>());

        if let Some(shares) = crate::model::train::shares::of_all(
            &recipe.class_shares,
            model.model().schema().classes(),
            model.model().class_weights(),
        )? {
            model.0.model = model.0.model.with_class_shares(&shares)?;
        }
        (model.0.reference, model.0.shortfalls) = (Some(reference(model.model(), &sample.data)?), pattern.0.shortfalls);
        model.0.origin = origin;
        if let Some(Goal::Given(probability)) = recipe.threshold {
            model = model.with_threshold(None, probability)?;
        }
        Ok(Self { model, sample, rows, bags })
    }
}
