//! What a study consists of. It is stored with the trials, and is all that a report needs beside them.

use nb_core::{Copies, TemporalKind};
use table_io::words::grouped;
use table_io::{Checksum, Error, Loaded, Result};

use super::fold_file::GivenFolds;
use super::key::{CellKey, DataKey, MethodKey, StudyKey, program_checksum};
use crate::limits;
use crate::metrics::measure::Measure;
use crate::pipeline::recipe::Recipe;
use crate::resample::{Resampling, Splitter};
use crate::study::config::{Config, DatasetConfig, Pipeline, Save};

#[derive(Clone, Debug, PartialEq)]
pub struct Plan {
    pub name: String,
    /// The release that planned it.
    pub release: String,
    pub seed: i64,
    pub config: String,
    pub resampling: Resampling,
    pub save: Save,
    pub measures: Vec<Measure>,
    pub rank_by: Measure,
    /// The pipeline that the others are tested against.
    pub control: Option<usize>,
    pub rope: Option<f64>,
    pub datasets: Vec<DatasetPlan>,
    pub pipelines: Vec<PipelinePlan>,
    /// One for each dataset, pipeline and ratio, nested in that order.
    pub keys: Vec<CellKey>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct DatasetPlan {
    pub name: String,
    /// Of the data file, then of any test or fold file.
    pub checksums: Vec<String>,
    pub rows: u32,
    pub attributes: usize,
    pub classes: Vec<String>,
    /// Each numeric column's name, and its 1st and 99th percentile.
    pub numeric: Vec<(String, f64, f64)>,
    /// The splits in one repeat.
    pub folds: u32,
    /// A fold file's own numbers; otherwise folds count from 1.
    pub fold_numbers: Vec<u32>,
    /// The data rows, from 0, that have no class.
    pub unlabelled: Vec<u32>,
    /// Rows past these are a test file's, and are numbered within it.
    pub first_file_rows: u32,
    pub published: Vec<(f64, f64)>,
    /// The positions in `numeric` of dates and times, each with its kind.
    pub clocks: Vec<(usize, TemporalKind)>,
    /// By row, if a split tests one period and leaves out the later ones.
    pub periods: Vec<u32>,
    /// The class that some measure or pipeline speaks of.
    pub positive: Option<usize>,
    /// Nothing unless copied rows shaped the splits.
    pub copies: Option<CopiesPlan>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct CopiesPlan {
    /// The rows that repeat another.
    pub repeats: u32,
    /// By ratio, the rows, rising, that a split by time does not test, since they repeat a training row.
    pub untested: Vec<Vec<u32>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct PipelinePlan {
    pub name: String,
    pub discretizer: String,
    pub classifier: String,
    pub leaky_twin_of: Option<usize>,
    pub label: Option<String>,
    /// The settings that it is tuned among.
    pub candidates: Vec<String>,
}

impl PipelinePlan {
    fn new(pipeline: &Pipeline) -> Self {
        let joined = |spec: fn(&Recipe) -> String| {
            let mut seen = foldhash::HashSet::default();
            pipeline
                .recipe
                .settings()
                .iter()
                .map(spec)
                .filter(|spec| seen.insert(spec.clone()))
                .collect::<Vec<_>>()
                .join(" | ")
        };
        let (discretizer, classifier) = match pipeline.external {
            Some(_) => ("none".to_owned(), "imported probabilities".to_owned()),
            None => (joined(Recipe::binning_spec), joined(|recipe| recipe.classifier.spec.to_string())),
        };
        Self {
            name: pipeline.recipe.name.clone(),
            discretizer,
            classifier,
            leaky_twin_of: pipeline.leaky_twin_of,
            label: pipeline.label.clone(),
            candidates: pipeline.recipe.candidates.iter().map(|candidate| candidate.name.clone()).collect(),
        }
    }

    /// What tables for people call it.
    pub fn shown(&self) -> &String {
        self.label.as_ref().unwrap_or(&self.name)
    }
}

/// The trials of one dataset, pipeline and ratio.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cell {
    pub dataset: usize,
    pub pipeline: usize,
    pub ratio: Option<f64>,
    pub splits: u32,
    /// The number of its first split among all the study's, by which shards take turns.
    pub first_split: u64,
    pub key: CellKey,
}

impl DatasetPlan {
    pub(super) fn new(
        config: &DatasetConfig,
        loaded: &Loaded,
        landmarks: &[(usize, Vec<f64>)],
        splitter: &Splitter,
        given: Option<GivenFolds>,
    ) -> Self {
        let schema = loaded.data.schema();
        let span = |(attribute, sorted): &(usize, Vec<f64>)| {
            let at = |rank: usize| sorted.get(rank).copied().unwrap_or(0.0);
            (
                schema.attributes()[*attribute].name().to_owned(),
                at(sorted.len() / 100),
                at(sorted.len().saturating_sub(1 + sorted.len() / 100)),
            )
        };
        let (fold_numbers, fold_checksum) = given.map(|given| (given.numbers, given.checksum)).unzip();
        Self {
            name: config.name.clone(),
            checksums: loaded.checksums.iter().cloned().chain(fold_checksum).collect(),
            rows: loaded.data.rows() as u32,
            attributes: schema.attributes().len(),
            classes: schema.classes().to_vec(),
            numeric: landmarks.iter().map(span).collect(),
            clocks: (landmarks.iter().enumerate())
                .filter_map(|(at, column)| Some((at, schema.attributes()[column.0].temporal()?)))
                .collect(),
            periods: splitter.rolling_periods().to_vec(),
            positive: None,
            copies: None,
            folds: splitter.folds(),
            fold_numbers: fold_numbers.unwrap_or_default(),
            unlabelled: loaded.unlabelled.clone(),
            first_file_rows: loaded.first_file_rows,
            published: config.published.clone(),
        }
    }

    /// Whether a row is on either side of a split, at the ratio in this position.
    pub fn takes_part(&self, row: u32, ratio: usize, split: u32) -> bool {
        let untested = self.copies.as_ref().and_then(|copies| copies.untested.get(ratio));
        let may_be_tested = untested.is_none_or(|rows| rows.binary_search(&row).is_err());
        match self.periods.get(row as usize) {
            Some(&period) => period <= split || (period == split + 1 && may_be_tested),
            None => may_be_tested,
        }
    }

    /// A row's number among its file's data rows, from 1.
    pub fn row_number(&self, row: u32) -> u32 {
        // The i-th unlabelled row has `unlabelled[i] − i` labelled ones before it.
        let mut low = 0;
        let mut high = self.unlabelled.len();
        while low < high {
            let middle = low.midpoint(high);
            if u64::from(self.unlabelled[middle]) <= u64::from(row) + middle as u64 {
                low = middle + 1
            } else {
                high = middle
            }
        }
        let position = row + low as u32;
        1 + position.checked_sub(self.first_file_rows).unwrap_or(position)
    }
}

impl Plan {
    /// It has no keys yet.
    pub(super) fn new(config: &Config, datasets: Vec<DatasetPlan>) -> Result<Self> {
        let pipelines = config.pipelines.iter().map(PipelinePlan::new);
        let plan = Self {
            control: config.control,
            rope: config.rope,
            name: config.name.clone(),
            release: env!("CARGO_PKG_VERSION").to_owned(),
            seed: config.seed,
            config: config.text.clone(),
            resampling: config.resampling.clone(),
            save: config.save,
            measures: config.measures.clone(),
            rank_by: config.rank_by,
            datasets,
            pipelines: pipelines.collect(),
            keys: Vec::new(),
        };
        if plan.trials() > limits::TRIALS {
            let trials = grouped(plan.trials());
            let limit = grouped(limits::TRIALS);
            return Err(Error::limit(format_args!("the study has {trials} trials, and the limit is {limit}"))
                .in_file(&config.file)
                .advise("use fewer repeats, or split it"));
        }
        Ok(plan)
    }

    /// `imported` gives the fingerprint of a rival's answers on a dataset.
    pub(super) fn derive_keys(
        &self,
        config: &Config,
        copies: &[Option<&Copies>],
        schemas: &[&nb_core::Schema],
        imported: impl Fn(usize, usize) -> Option<String>,
    ) -> Result<Vec<CellKey>> {
        let is_tied = config.pipelines.iter().any(|pipeline| pipeline.recipe.is_tied_to_program());
        let program = is_tied.then(program_checksum).transpose()?;
        let study =
            StudyKey { seed: self.seed, resampling: &self.resampling, save: self.save, measures: &self.measures };
        let mut keys = Vec::new();
        for (place, (dataset, written)) in self.datasets.iter().zip(&config.datasets).enumerate() {
            let copies = copies[place].map(|copies| {
                Checksum::of(&copies.sets().iter().flat_map(|set| set.to_le_bytes()).collect::<Vec<_>>()).text()
            });
            let texts = schemas[place].attributes().iter().filter(|attribute| attribute.is_text());
            let data = DataKey {
                texts: &Vec::from_iter(texts.map(nb_core::Attribute::name)),
                name: &dataset.name,
                checksums: &dataset.checksums,
                options: &written.options,
                group: written.group.as_deref(),
                time: written.time.as_deref(),
                positive: dataset.positive.map(|class| dataset.classes[class].as_str()),
                copies: None,
            };
            for (number, (pipeline, chosen)) in self.pipelines.iter().zip(&config.pipelines).enumerate() {
                let method = MethodKey {
                    discretizer: &pipeline.discretizer,
                    classifier: &pipeline.classifier,
                    leaky: pipeline.leaky_twin_of.is_some(),
                    program: program.as_deref().filter(|_| chosen.recipe.is_tied_to_program()),
                    fingerprint: imported(number, place).or_else(|| chosen.recipe.own_fingerprint(&dataset.name)),
                    tuning: (!pipeline.candidates.is_empty()).then_some((&pipeline.candidates[..], self.rank_by)),
                    has_direction: chosen.recipe.has_direction(),
                    corrections: chosen.recipe.corrections(),
                };
                // Given splits stay as they are, but tuning draws its own within them.
                let follows_copies = dataset.copies.is_some() || method.tuning.is_some();
                let data = DataKey { copies: copies.as_deref().filter(|_| follows_copies), ..data };
                keys.extend(self.resampling.ratios().into_iter().map(|ratio| study.of_cell(data, &method, ratio)));
            }
        }
        Ok(keys)
    }

    pub fn trials(&self) -> u64 {
        let folds: u64 = self.datasets.iter().map(|dataset| u64::from(dataset.folds)).sum();
        [u64::from(self.resampling.repeats), self.pipelines.len() as u64, self.resampling.ratios().len() as u64]
            .into_iter()
            .fold(folds, u64::saturating_mul)
    }

    /// In the order of the output files.
    pub fn cells(&self) -> Vec<Cell> {
        let ratios = self.resampling.ratios();
        let mut cells = Vec::with_capacity(self.keys.len());
        let mut splits_before = 0;
        for (dataset, plan) in self.datasets.iter().enumerate() {
            let splits = plan.folds * self.resampling.repeats;
            for pipeline in 0..self.pipelines.len() {
                for (before, &ratio) in (0..).zip(&ratios) {
                    cells.push(Cell {
                        dataset,
                        pipeline,
                        ratio,
                        splits,
                        first_split: splits_before + before * u64::from(splits),
                        key: self.keys[cells.len()],
                    });
                }
            }
            splits_before += ratios.len() as u64 * u64::from(splits);
        }
        cells
    }

    /// A split's repeat, from 1, and its fold if the scheme has folds.
    pub fn place(&self, dataset: usize, split: u32) -> (u32, Option<u32>) {
        let plan = &self.datasets[dataset];
        let fold = plan.fold_numbers.get((split % plan.folds) as usize).copied().unwrap_or(split % plan.folds + 1);
        (split / plan.folds + 1, Some(fold).filter(|_| self.resampling.scheme.has_folds()))
    }

    /// Whether a stored plan holds together well enough to be reported.
    pub fn is_consistent(&self) -> bool {
        let cells = self.datasets.len() * self.pipelines.len() * self.resampling.ratios().len();
        let twins = self
            .pipelines
            .iter()
            .enumerate()
            .all(|(at, pipeline)| pipeline.leaky_twin_of.is_none_or(|honest| honest < at));
        let sized = self.datasets.iter().all(|dataset| {
            dataset.folds > 0
                && dataset.positive.is_none_or(|class| class < dataset.classes.len())
                && (1..=table_io::limits::CLASSES).contains(&dataset.classes.len())
                && u64::from(dataset.rows) <= table_io::limits::CELLS
        });
        let measured = self.measures.starts_with(&Measure::all()[..2]) && self.measures.contains(&self.rank_by);
        let tested = self.control.is_none_or(|control| control < self.pipelines.len())
            && self.rope.is_none_or(|rope| rope >= 0.0);
        tested
            && self.keys.len() == cells
            && (1..=limits::TRIALS).contains(&self.trials())
            && twins
            && sized
            && measured
    }
}
