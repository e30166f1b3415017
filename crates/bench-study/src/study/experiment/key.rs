//! What identifies a cell's trials in a journal. Every field is named here, so that no change to a working type can
//! change a key by accident.

use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use table_io::{Error, READER_VERSION, ReadOptions, Result, hex};

use crate::metrics::measure::Measure;
use crate::resample::{Generator, Resampling, Scheme};
use crate::study::config::Save;

/// A digest of everything that decides a cell's trials, except which split each is.
pub type CellKey = u128;

#[derive(Clone, Copy)]
pub struct DataKey<'a> {
    pub name: &'a str,
    pub checksums: &'a [String],
    pub options: &'a ReadOptions,
    pub group: Option<&'a str>,
    pub time: Option<&'a str>,
    pub positive: Option<&'a str>,
    /// A checksum of which rows are copies, if that shapes any of the cell's splits.
    pub copies: Option<&'a str>,
    /// The columns that are read as words.
    pub texts: &'a [&'a str],
}

#[derive(Default)]
pub struct MethodKey<'a> {
    pub discretizer: &'a str,
    pub classifier: &'a str,
    pub leaky: bool,
    pub program: Option<&'a str>,
    pub fingerprint: Option<String>,
    pub corrections: u32,
    /// Whether its results depend on the positive class.
    pub has_direction: bool,
    /// The settings to choose among, and what by.
    pub tuning: Option<(&'a [String], Measure)>,
}

pub struct StudyKey<'a> {
    pub seed: i64,
    pub resampling: &'a Resampling,
    pub save: Save,
    pub measures: &'a [Measure],
}

/// A user's method can change while its name stays, so its trials are tied to the program that ran them.
pub fn program_checksum() -> Result<String> {
    let program = std::env::current_exe().and_then(std::fs::read).map_err(|cause| {
        Error::other(format_args!("cannot read this program, to tell its trials from another build's: {cause}"))
    })?;
    Ok(hex(&Sha256::digest(program)))
}

fn reading(options: &ReadOptions) -> Value {
    json!({
        "target": options.target, "categorical": options.categorical, "ignore": options.ignore,
        "missing": options.missing, "not_missing": options.not_missing, "delimiter": options.delimiter,
        "decimal": options.decimal, "encoding": options.encoding, "sheet": options.sheet,
        "no_header": options.no_header, "header": options.header, "dates": options.dates,
        "weight": options.weight, "count": options.count, "use": options.r#use, "numeric": options.numeric,
    })
}

/// Without the ratios, so that adding one leaves the others' keys alone.
fn scheme(scheme: &Scheme) -> Value {
    match scheme {
        Scheme::Holdout(_) => json!({"holdout": []}),
        Scheme::Folds(folds) => json!({"folds": folds}),
        Scheme::LeaveOneOut => json!("leave-one-out"),
        Scheme::File => json!("file"),
        Scheme::Pair => json!("pair"),
        Scheme::Earlier(_) => json!("earlier"),
        Scheme::Periods(periods) => json!({"periods": periods}),
    }
}

impl StudyKey<'_> {
    pub fn of_cell(&self, data: DataKey<'_>, method: &MethodKey<'_>, ratio: Option<f64>) -> CellKey {
        let generator = if self.resampling.generator == Generator::R { "r" } else { "chacha" };
        let Save { predictions, probabilities, splits } = self.save;
        let costly: Vec<&str> =
            self.measures.iter().filter(|measure| measure.is_costly()).map(|measure| measure.name()).collect();
        let is_scored_by_class = self.measures.iter().any(|measure| measure.is_costly() && measure.needs_positive());
        let is_tuned_by_class = method.tuning.is_some_and(|(_, by)| by.needs_positive());
        let positive = data.positive.filter(|_| is_scored_by_class || is_tuned_by_class || method.has_direction);
        let tuning = method.tuning.map(|(names, by)| (names, by.name()));
        let fields = json!([
            [READER_VERSION, data.checksums, reading(data.options), data.group, data.time, positive, data.copies],
            [self.seed, data.name, scheme(&self.resampling.scheme), ratio, generator],
            [method.discretizer, method.classifier, method.leaky, tuning],
            [method.program, method.fingerprint, method.corrections],
            [predictions, probabilities, splits, costly],
        ]);
        Sha256::digest(data.texts.iter().fold(fields, |fields, name| json!([fields, name])).to_string())[..16]
            .iter()
            .fold(0, |key, &byte| key << 8 | CellKey::from(byte))
    }
}
