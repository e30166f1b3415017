//! A saved model's life. This file has its record; the others fit, apply, evaluate, monitor and export it.

pub(crate) mod answers;
pub(crate) mod background;
pub(crate) mod bags;
pub(crate) mod card;
mod decision;
pub(crate) mod describe;
pub(crate) mod diagnostics;
pub(crate) mod drift;
pub(crate) mod evaluation;
pub(crate) mod export;
pub(crate) mod factors;
mod fingerprint;
pub(crate) mod importance;
mod incremental;
pub(crate) mod predict;
pub(crate) mod ranking;
pub(crate) mod segments;
mod sparse;
pub(crate) mod stream;
pub(crate) mod train;
mod transform;
mod widening;

use std::collections::BTreeMap;

use discretize::Cuts;
use nb_core::Model;
use serde::{Deserialize, Serialize};
use table_io::{Error, Loaded, ParseSettings, Result, Source, read_text};

use crate::files::destination::Destination;
use crate::files::json::StoredFormat;
use crate::files::staged::write_file;
use crate::pipeline::spec::Spec;
use background::SampledEffects;
use fingerprint::TrainingFingerprint;

const FORMAT: StoredFormat = StoredFormat { name: "bench-runner model", version: 4 };

/// A fitted model, with what it takes to read new rows as its training file was read. The command, the form and
/// Python share its one file format.
#[derive(Clone, Debug, PartialEq)]
pub struct SavedModel(pub(crate) ModelRecord);

/// The file's keys. They are frozen: a later version may only add optional ones.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct ModelRecord {
    pub title: String,
    pub discretizer: String,
    /// The columns that had another discretizer.
    pub column_discretizers: BTreeMap<String, String>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub special: BTreeMap<String, Vec<f64>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub special_everywhere: Vec<f64>,
    /// Only read, from versions before 4. The model has the positive class.
    #[serde(default, skip_serializing)]
    pub positive: Option<String>,
    /// Only its name: the model has the bins.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bins_file: Option<String>,
    pub classifier: String,
    pub seed: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tuned: Option<Tuned>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub threshold_choice: Option<ThresholdChoice>,
    #[serde(flatten)]
    pub parse_settings: ParseSettings,
    /// What a front keeps for itself, under its name. The engine only carries it.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub notes: BTreeMap<String, serde_json::Value>,
    pub model: Model,
    /// Absent before version 3.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reference: Option<DriftReference>,
    /// Absent before version 4.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seen: Option<TrainingFingerprint>,
    #[serde(default, skip_serializing_if = "SampledEffects::is_empty")]
    pub effects: SampledEffects,
    /// Absent before version 4, and in a model that was put together from pieces.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub origin: Option<Origin>,
    #[serde(skip)]
    pub shortfalls: FitWarnings,
}

impl ModelRecord {
    /// Before version 4, a named positive class stood in a spec or under a key of the file, and a threshold's came first.
    fn with_positive_in_model(mut self) -> Result<Self> {
        let in_spec = |text: &str| Spec::parse(text).ok()?.positive().map(str::to_owned);
        let named = in_spec(&self.classifier).or(self.positive.take()).or_else(|| in_spec(&self.discretizer));
        let classes = self.model.schema().classes();
        let is_in_force = |name: &String| {
            classes.contains(name) && self.model.threshold().is_none_or(|threshold| classes[threshold.class] == *name)
        };
        if let Some(name) = named.filter(|name| is_in_force(name) && self.model.named_positive().is_none()) {
            self.model = self.model.with_positive(&name)?;
        }
        Ok(self)
    }
}

/// The table that a model was fitted to.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Origin {
    /// Without its folder.
    pub file: String,
    /// Its data rows, with a class or not.
    pub rows: u64,
    pub checksum: Option<String>,
    /// The columns that the reader left out, each with the reason.
    pub left_out: Vec<(String, String)>,
}

impl Origin {
    pub fn of(table: &Loaded) -> Self {
        let reason = |name: &String| {
            let warning = table.warnings.iter().find(|own| own.place().column_name.as_ref() == Some(name));
            (name.clone(), warning.map_or("", |own| own.cause()).trim_end_matches(", so it is left out").to_owned())
        };
        Self {
            file: table.file.clone(),
            rows: table.first_file_rows.into(),
            checksum: table.checksums.first().cloned(),
            left_out: table.left_out.iter().map(reason).collect(),
        }
    }
}

/// How its specs were chosen.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Tuned {
    /// A measure's name.
    pub by: String,
    pub settings: usize,
}

/// What a threshold was chosen for, and how it did out of fold.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct ThresholdChoice {
    pub goal: String,
    pub folds: usize,
    pub precision: f64,
    pub recall: f64,
    /// The share of the rows.
    pub flagged: f64,
}

/// The training counts that drift needs, and the classifier does not.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct DriftReference {
    /// With two classes, by the second's probability. Otherwise by the likeliest class, without cuts.
    pub score: BinCounts,
    /// The numeric columns that have no bins, each with a last count for missing cells.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub columns: BTreeMap<String, BinCounts>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct BinCounts {
    pub cuts: Cuts,
    pub rows: Vec<f64>,
}

impl DriftReference {
    fn is_intact(&self, classes: usize) -> bool {
        let has = |counted: &BinCounts, bins: usize| {
            counted.rows.len() == bins && counted.rows.iter().all(|&rows| rows >= 0.0)
        };
        has(&self.score, if classes == 2 { self.score.cuts.points().len() + 1 } else { classes })
            && self.score.cuts.special().is_empty()
            && self.columns.values().all(|column| has(column, column.cuts.bins() + 1))
    }
}

/// What only the fit itself knows. It is not stored, and so takes no part in comparing models.
#[derive(Clone, Debug, Default)]
pub(crate) struct FitWarnings(pub Vec<table_io::Warning>);

impl PartialEq for FitWarnings {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl SavedModel {
    /// Opens a model of this or any earlier release.
    pub fn read(source: &Source) -> Result<Self> {
        const AGAIN: &str = "make one with train";
        let record: ModelRecord = FORMAT.read(&source.name(), &read_text(source, 8 << 30)?, AGAIN.into())?;
        let classes = record.model.schema().classes().len();
        if record.reference.as_ref().is_some_and(|reference| !reference.is_intact(classes)) {
            let error = Error::stored("the model is damaged: its counts for drift do not match their bins");
            return Err(error.in_file(source.name()).advise(AGAIN));
        }
        record.with_positive_in_model().map(Self)
    }

    /// Whether the file starts as JSON does, and so is no table.
    pub fn is_in(source: &Source) -> Result<bool> {
        Ok(source.start()?.trim_start().starts_with('{'))
    }

    /// The file's content.
    pub fn bytes(&self) -> Result<Vec<u8>> {
        self.sampled_effects();
        FORMAT.write(&self.0)
    }

    /// Nothing where the tables tell them, or where it has neither them nor the rows.
    pub(crate) fn sampled_effects(&self) -> Option<&[f64]> {
        let SampledEffects { sample, sizes } = &self.0.effects;
        let measured = || {
            let sample = sample.as_ref().filter(|_| !background::has_plain_tables(self.model()))?;
            let found = background::contributions(self.model(), &sample.query).ok()?;
            Some(background::mean_sizes(&found.columns, &sample.weights))
        };
        let sizes = sizes.get_or_init(|| measured().unwrap_or_default());
        (sizes.len() == self.model().schema().attributes().len()).then_some(sizes)
    }

    /// Writes the file whole or not at all.
    pub fn save(&self, path: impl Into<Destination>) -> Result<()> {
        write_file(path, &self.bytes()?)
    }

    /// The classifier, with its schema and cuts.
    pub fn model(&self) -> &Model {
        &self.0.model
    }

    /// The name of the table that it was fitted to.
    pub fn title(&self) -> &str {
        &self.0.title
    }

    pub(crate) fn specs(&self) -> String {
        match self.discretizer() {
            "none" if self.model().has_own_bins() => self.classifier().to_owned(),
            discretizer => format!("{discretizer} + {}", self.classifier()),
        }
    }

    /// The discretizer's spec.
    pub fn discretizer(&self) -> &str {
        &self.0.discretizer
    }

    /// The specs of the columns that had another discretizer.
    pub fn column_discretizers(&self) -> &BTreeMap<String, String> {
        &self.0.column_discretizers
    }

    /// The special values that were named for single columns. Dates and times are in seconds.
    pub fn special(&self) -> &BTreeMap<String, Vec<f64>> {
        &self.0.special
    }

    /// The special values that were named for every column of numbers.
    pub fn special_everywhere(&self) -> &[f64] {
        &self.0.special_everywhere
    }

    /// The positive class, if it was named. [`Model::positive`] has it in any case.
    pub fn positive(&self) -> Option<String> {
        self.model().named_positive().map(|class| self.model().schema().classes()[class].clone())
    }

    /// Bounds of a numeric attribute's finite training values, rounded outwards to three digits of their distance.
    /// Nothing for categories, or if the model does not have them.
    pub fn range(&self, attribute: usize) -> Option<[f64; 2]> {
        self.0.seen.as_ref()?.range(attribute)
    }

    /// The name of the bins file that it was fitted with.
    pub fn bins_file(&self) -> Option<&str> {
        self.0.bins_file.as_deref()
    }

    /// The seed that it was fitted with.
    pub fn seed(&self) -> u64 {
        self.0.seed
    }

    /// What a program has stored with the model under this name.
    pub fn note(&self, name: &str) -> Option<&serde_json::Value> {
        self.0.notes.get(name)
    }

    /// Stores something of a program's own with the model.
    pub fn set_note(&mut self, name: &str, note: serde_json::Value) {
        self.0.notes.insert(name.to_owned(), note);
    }

    /// The classifier's spec.
    pub fn classifier(&self) -> &str {
        &self.0.classifier
    }

    /// How its training table was read.
    pub fn parse_settings(&self) -> &ParseSettings {
        &self.0.parse_settings
    }
}
