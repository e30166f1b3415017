//! A study's data loaded, its trials planned, and the running of them.

mod external;
mod fold_file;
mod key;
mod plan;
mod preflight;
mod schedule;
mod scores;
mod trial;

pub use key::CellKey;
use nb_core::{Binning, Column, Copies, Dataset};
use rayon::prelude::*;
use table_io::words::{instead_of, quoted};
use table_io::{Error, Loaded, Observer, Request, Result, Warning, WarningKind, load};

use super::config::{Config, DatasetConfig, Pipeline};
use crate::pipeline::context::Threads;
use crate::pipeline::recipe::unless_left_out;
use crate::resample::{Split, SplitInputs, Splitter};
use external::Imported;

pub use plan::{Cell, CopiesPlan, DatasetPlan, PipelinePlan, Plan};
pub use schedule::{Ledger, Shard};
pub use scores::{Trial, TrialCuts, TrialScores};

/// A column is described by at most this many of its rows.
const MOST_LANDMARKS: usize = 2000;

pub struct Experiment {
    pub plan: Plan,
    pub warnings: Vec<Warning>,
    config: Config,
    datasets: Vec<Prepared>,
    /// By pipeline.
    externals: foldhash::HashMap<usize, Imported>,
}

struct Prepared {
    data: Dataset,
    /// The columns that were taken for IDs.
    left_out: Vec<String>,
    file_columns: Vec<String>,
    splitter: Splitter,
    /// By row, for the splits within a split.
    groups: Option<Vec<u32>>,
    times: Option<Vec<f64>>,
    copies: Option<Copies>,
    /// The numeric attributes, each with a sorted sample of its values. They only place cuts on a
    /// common scale for the report; nothing is fitted to them.
    landmarks: Vec<(usize, Vec<f64>)>,
    /// The pipelines that share their cuts, and how those are fitted.
    binnings: Vec<(Result<Binning, nb_core::Error>, Vec<usize>)>,
}

fn landmarks(data: &Dataset) -> Vec<(usize, Vec<f64>)> {
    let count = data.rows().min(MOST_LANDMARKS);
    let rows: Vec<u32> = (0..count).map(|pick| (pick * data.rows() / count) as u32).collect();
    let sample = |(attribute, column): (usize, &Column)| {
        let (Column::Numeric(column), mut values) = (column, Vec::new()) else { return None };
        column.values(&rows, &mut values);
        values.retain(|value| value.is_finite());
        values.sort_by(f64::total_cmp);
        Some((attribute, values))
    };
    data.columns().iter().enumerate().filter_map(sample).collect()
}

/// The protocol that many papers use by mistake: cuts fitted on every row, test rows included.
fn leaked(data: &Dataset, honest: &Binning) -> Result<Binning, nb_core::Error> {
    let training = nb_core::Training::new(data).executor(&Threads);
    let model = training.bin(honest)?.fit(&nb_core::Classifier::Majority)?;
    let attributes = data.schema().attributes().iter().enumerate();
    Ok(attributes.fold(Binning::none(), |binning, (index, attribute)| match (model.cuts(index), model.groups(index)) {
        (Some(cuts), _) => binning.column(attribute.name(), &Binning::new(cuts.clone())),
        (_, Some(groups)) => binning.groups(attribute.name(), groups),
        _ => binning,
    }))
}

fn binnings(config: &Config, data: &Dataset) -> Vec<(Result<Binning, nb_core::Error>, Vec<usize>)> {
    let mut specs = Vec::new();
    let mut groups = Vec::<(_, Vec<usize>)>::new();
    for (index, pipeline) in config.pipelines.iter().enumerate().filter(|pipeline| pipeline.1.shares_cuts()) {
        let spec = (pipeline.recipe.binning_key(data), pipeline.leaky_twin_of.is_some());
        if let Some(group) = specs.iter().position(|known| *known == spec) {
            groups[group].1.push(index);
        } else {
            let binning = pipeline.recipe.binning(data.schema());
            groups.push((if spec.1 { leaked(data, &binning) } else { Ok(binning) }, vec![index]));
            specs.push(spec);
        }
    }
    groups
}

fn with_named_positive(data: Dataset, name: &str) -> Result<Dataset> {
    let classes = data.schema().classes();
    if classes.iter().all(|class| class != name) {
        return Err(
            Error::invalid(format_args!("there is no class {}", quoted(name))).advise(instead_of(name, classes))
        );
    }
    Ok(data.with_positive(name)?)
}

/// The positive class, if a measure or a pipeline speaks of one.
fn positive_class(config: &Config, dataset: &DatasetConfig, loaded: &mut Loaded) -> Option<usize> {
    let class = loaded.data.positive();
    let is_directed = |pipeline: &Pipeline| pipeline.recipe.has_direction() && pipeline.recipe.positive().is_none();
    let Some(measure) = config.measures.iter().find(|measure| measure.needs_positive()) else {
        return class.filter(|_| config.pipelines.iter().any(is_directed));
    };
    loaded.warnings.extend(class.is_none().then(|| {
        let cause = format!("there are not just two classes, so {} is not defined", measure.name());
        Warning::new(WarningKind::Classes, cause)
            .in_file(dataset.source.name())
            .advise("give the dataset positive = \"CLASS\"")
    }));
    class
}

fn prepare(
    config: &Config,
    dataset: &DatasetConfig,
    observer: &dyn Observer,
) -> Result<(Prepared, DatasetPlan, Vec<Warning>)> {
    let request = Request {
        test: dataset.test.as_ref(),
        group: dataset.group.as_deref(),
        time: dataset.time.as_deref(),
        checksums: true,
        reads_words: !dataset.options.text.is_empty()
            || config.pipelines.iter().any(|pipeline| pipeline.recipe.reads_words()),
        observer,
        ..Request::new(&dataset.source, &dataset.options)
    };
    let mut loaded = load(&request)?;
    loaded.data = dataset.positive.as_deref().into_iter().try_fold(loaded.data, with_named_positive)?;
    let folds = dataset
        .folds
        .as_ref()
        .map(|source| fold_file::read(source, &loaded, config.resampling.repeats as usize))
        .transpose()?;
    let labelled_in_first =
        loaded.first_file_rows as usize - loaded.unlabelled.partition_point(|&row| row < loaded.first_file_rows);
    if dataset.test.is_some() && !(1..loaded.data.rows()).contains(&labelled_in_first) {
        return Err(Error::invalid("the training file and the test file each need a row with a class"));
    }
    let pair =
        dataset.test.as_ref().map(|_| (0..loaded.data.rows()).map(|row| u32::from(row < labelled_in_first)).collect());
    let given_folds = folds.as_ref().map(|folds| folds.of_row.clone()).or(pair);
    let all_rows = || Vec::from_iter(0..loaded.data.rows() as u32);
    let copies = if dataset.split_copies { None } else { Copies::find(&loaded.data, &all_rows()) };
    let sets = copies.as_ref().map(Copies::sets);
    let rows = SplitInputs {
        name: &dataset.name,
        labels: loaded.data.labels(),
        groups: loaded.groups.as_deref(),
        times: loaded.times.as_deref(),
        copies: sets,
        given_folds,
    };
    let splitter = Splitter::new(&config.resampling, config.seed, rows)?;
    let copied = copies.as_ref().and_then(|copies| splitter.tell_of(copies, loaded.data.labels()));
    let small = splitter.small_classes(loaded.data.labels(), loaded.data.schema().classes(), sets);
    loaded.warnings.extend(copied.into_iter().chain(small).map(|warning| warning.in_file(dataset.source.name())));
    if let Some(test) = &dataset.test {
        loaded.warnings.extend(
            preflight::unseen_categories(&loaded.data, labelled_in_first).map(|warning| warning.in_file(test.name())),
        );
    }
    let failing = config.pipelines.iter().find_map(|pipeline| preflight::lack_of_bins(pipeline, loaded.data.schema()));
    let unread = config.pipelines.iter().find_map(|pipeline| pipeline.recipe.unread_text(loaded.data.schema()));
    loaded.warnings.extend(failing.into_iter().chain(unread).map(|warning| warning.in_file(dataset.source.name())));
    let given =
        config.pipelines.iter().find_map(|pipeline| pipeline.recipe.bins.as_ref()).filter(|_| dataset.test.is_none());
    loaded.warnings.extend(given.map(|bins| {
        let cause = format!(
            "if the bins of {} were drawn on these rows, they have seen the test rows, which flatters them",
            bins.file
        );
        Warning::new(table_io::WarningKind::Leak, cause)
            .in_file(dataset.source.name())
            .advise("give the dataset a later test file")
    }));
    let binnings = binnings(config, &loaded.data);
    for (binning, pipelines) in &binnings {
        let recipe = &config.pipelines[pipelines[0]].recipe;
        if let (Ok(binning), true) = (binning, recipe.has_constraints()) {
            let mut split = Split::default();
            splitter.draw(0, 0, &mut split);
            let lead = format!("on the first split of {}", quoted(&recipe.name));
            let warnings = preflight::shortfalls(&loaded.data, &split.train, binning).into_iter();
            loaded.warnings.extend(warnings.map(|warning| warning.about(&lead).in_file(dataset.source.name())));
        }
    }
    let landmarks = landmarks(&loaded.data);
    let positive = positive_class(config, dataset, &mut loaded);
    let followed = copies.as_ref().filter(|_| splitter.follows_copies());
    let followed =
        followed.map(|copies| CopiesPlan { repeats: copies.repeats() as u32, untested: splitter.untested() });
    let plan =
        DatasetPlan { positive, copies: followed, ..DatasetPlan::new(dataset, &loaded, &landmarks, &splitter, folds) };
    Ok((
        Prepared {
            file_columns: loaded.parse_settings.file_columns.clone(),
            left_out: loaded.left_out,
            binnings,
            data: loaded.data,
            groups: loaded.groups,
            times: loaded.times,
            copies,
            splitter,
            landmarks,
        },
        plan,
        loaded.warnings,
    ))
}

impl Experiment {
    /// In the order of the plan's datasets.
    pub fn data(&self) -> impl Iterator<Item = &Dataset> {
        self.datasets.iter().map(|dataset| &dataset.data)
    }

    /// Reads the data, and refuses whatever would stop the study later.
    pub fn new(config: Config, observer: &dyn Observer) -> Result<Self> {
        let prepared: Vec<Result<_>> = config
            .datasets
            .par_iter()
            .map(|dataset| prepare(&config, dataset, observer).map_err(|error| config.blame(dataset.line, error)))
            .collect();
        let mut datasets = Vec::new();
        let mut plans = Vec::new();
        let mut warnings = Vec::new();
        for result in prepared {
            let (dataset, plan, own_warnings) = result?;
            datasets.push(dataset);
            plans.push(plan);
            warnings.extend(own_warnings);
        }
        let schemas: Vec<_> = datasets.iter().map(|dataset| dataset.data.schema()).collect();
        let left_out: Vec<String> = datasets.iter().flat_map(|dataset| dataset.left_out.clone()).collect();
        let file_columns: Vec<String> = datasets.iter().flat_map(|dataset| dataset.file_columns.clone()).collect();
        for pipeline in &config.pipelines {
            let checked = pipeline
                .recipe
                .check_columns(&schemas, &file_columns)
                .map_err(|error| unless_left_out(error, &left_out));
            checked.map_err(|error| config.blame(pipeline.line, error))?;
        }
        let copies: Vec<_> = datasets.iter().map(|dataset| dataset.copies.as_ref()).collect();
        let mut plan = Plan::new(&config, plans)?;
        let mut externals = foldhash::HashMap::default();
        for (number, Pipeline { external, recipe, line, .. }) in config.pipelines.iter().enumerate() {
            let Some(external) = external else { continue };
            let read = Imported::read(external, &recipe.name, &plan, &datasets, observer);
            externals.insert(number, read.map_err(|error| config.blame(*line, error))?);
        }
        let schemas = Vec::from_iter(datasets.iter().map(|dataset| dataset.data.schema()));
        plan.keys = plan.derive_keys(&config, &copies, &schemas, |pipeline, dataset| {
            Some(externals.get(&pipeline)?.fingerprint(dataset))
        })?;
        Ok(Self { plan, warnings, config, datasets, externals })
    }
}
