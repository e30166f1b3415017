//! What a study consists of. It is stored with the trials, and is all that a report needs beside them.

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::fold_file::GivenFolds;
use crate::config::{Config, DatasetConfig, Save};
use crate::error::{Error, Result};
use crate::input::{Loaded, hex};
use crate::limits;
use crate::measure::Measure;
use crate::resample::{Resampling, Scheme};
use crate::words::grouped;

/// Raise this whenever a change makes any trial come out differently, so that no stored one is reused.
const ALGORITHMS: u32 = 1;

/// A digest of everything that decides a cell's trials, except which split each is.
pub type Key = u128;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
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
    pub datasets: Vec<DatasetPlan>,
    pub pipelines: Vec<PipelinePlan>,
    /// One for each dataset, pipeline and ratio, nested in that order.
    #[serde(with = "keys_as_text")]
    pub keys: Vec<Key>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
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
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PipelinePlan {
    pub name: String,
    pub discretizer: String,
    pub classifier: String,
    pub leaky_twin_of: Option<usize>,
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
    pub key: Key,
}

mod keys_as_text {
    use serde::{Deserialize, Deserializer, Serializer, de::Error};

    pub fn serialize<S: Serializer>(keys: &[u128], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(keys.iter().map(|key| format!("{key:032x}")))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<u128>, D::Error> {
        Vec::<String>::deserialize(deserializer)?
            .iter()
            .map(|key| u128::from_str_radix(key, 16).map_err(D::Error::custom))
            .collect()
    }
}

impl DatasetPlan {
    pub(super) fn new(
        config: &DatasetConfig,
        loaded: &Loaded,
        landmarks: &[(usize, Vec<f64>)],
        folds: u32,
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
            folds,
            fold_numbers: fold_numbers.unwrap_or_default(),
            unlabelled: loaded.unlabelled.clone(),
            first_file_rows: loaded.first_file_rows,
            published: config.published.clone(),
        }
    }

    /// A row's number among its file's data rows, from 1.
    pub fn row_number(&self, row: u32) -> u32 {
        // The i-th unlabelled row has `unlabelled[i] − i` labelled ones before it.
        let (mut low, mut high) = (0, self.unlabelled.len());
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

/// A user's method can change while its name stays, so its trials are tied to the program that ran them.
fn program_checksum() -> Result<String> {
    let program = std::env::current_exe().and_then(std::fs::read).map_err(|cause| {
        Error::other(format_args!("cannot read this program, to tell its trials from another build's: {cause}"))
    })?;
    Ok(hex(&Sha256::digest(program)))
}

impl Plan {
    pub(super) fn new(config: &Config, datasets: Vec<DatasetPlan>) -> Result<Self> {
        let pipelines = config.pipelines.iter().map(|pipeline| PipelinePlan {
            name: pipeline.recipe.name.clone(),
            discretizer: pipeline.recipe.binning_spec(),
            classifier: pipeline.recipe.classifier_spec.to_string(),
            leaky_twin_of: pipeline.leaky_twin_of,
        });
        let mut plan = Self {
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
            let (trials, limit) = (grouped(plan.trials()), grouped(limits::TRIALS));
            return Err(Error::in_file(
                &config.file,
                format_args!("the study has {trials} trials, and the limit is {limit}; use fewer repeats, or split it"),
            ));
        }
        plan.keys = plan.derive_keys(config)?;
        Ok(plan)
    }

    fn derive_keys(&self, config: &Config) -> Result<Vec<Key>> {
        let program = config
            .pipelines
            .iter()
            .any(|pipeline| pipeline.recipe.uses_own_code())
            .then(program_checksum)
            .transpose()?;
        let scheme = if let Scheme::Holdout(_) = self.resampling.scheme {
            &Scheme::Holdout(Vec::new())
        } else {
            &self.resampling.scheme
        };
        let costly: Vec<&Measure> = self.measures.iter().filter(|measure| measure.is_costly()).collect();
        let mut keys = Vec::new();
        for (dataset, written) in self.datasets.iter().zip(&config.datasets) {
            for (pipeline, chosen) in self.pipelines.iter().zip(&config.pipelines) {
                for ratio in self.resampling.ratios() {
                    let data = (&dataset.checksums, &written.options, &written.group);
                    let split = (self.seed, &dataset.name, scheme, ratio, self.resampling.generator);
                    let method = (
                        &pipeline.discretizer,
                        &pipeline.classifier,
                        pipeline.leaky_twin_of.is_some(),
                        program.as_ref().filter(|_| chosen.recipe.uses_own_code()),
                    );
                    let digest = Sha256::digest(
                        serde_json::json!([ALGORITHMS, data, split, method, self.save, costly]).to_string(),
                    );
                    keys.push(digest[..16].iter().fold(0, |key, &byte| key << 8 | Key::from(byte)));
                }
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
        let (ratios, mut cells, mut splits_before) = (self.resampling.ratios(), Vec::with_capacity(self.keys.len()), 0);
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
        (
            split / plan.folds + 1,
            Some(fold).filter(|_| !matches!(self.resampling.scheme, Scheme::Holdout(_) | Scheme::Pair)),
        )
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
                && (1..=limits::CLASSES).contains(&dataset.classes.len())
                && u64::from(dataset.rows) <= limits::CELLS
        });
        let measured = self.measures.starts_with(&Measure::ALL[..2]) && self.measures.contains(&self.rank_by);
        self.keys.len() == cells && (1..=limits::TRIALS).contains(&self.trials()) && twins && sized && measured
    }
}
