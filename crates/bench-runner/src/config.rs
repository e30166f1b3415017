//! A study's config, checked as far as it can be without the data.

mod datasets;
mod pipelines;
mod section;

use std::path::Path;

pub use datasets::DatasetConfig;
pub use pipelines::{LEAKY_SUFFIX, Pipeline};
use section::{Document, Entry, Section};
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::input::{Source, read_text};
use crate::measure::Measure;
use crate::methods::Methods;
use crate::resample::{Generator, Resampling, Scheme};
use crate::words::quoted;
use crate::{embedded, limits};

const KEYS: &[&str] = &["name", "seed", "save", "measures", "rank_by", "leak", "resampling", "dataset", "pipeline"];

/// The outputs that are written on request.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Save {
    pub predictions: bool,
    pub probabilities: bool,
    pub splits: bool,
}

pub struct Config {
    pub file: String,
    pub text: String,
    pub name: String,
    pub seed: i64,
    pub save: Save,
    /// In the order of the output columns.
    pub measures: Vec<Measure>,
    pub rank_by: Measure,
    pub resampling: Resampling,
    pub datasets: Vec<DatasetConfig>,
    pub pipelines: Vec<Pipeline>,
}

/// Turns a path as a config writes it into its bytes.
type Locate<'a> = &'a dyn Fn(&str) -> Source;

impl Config {
    /// The config in this file, or else the published study.
    pub fn load(path: Option<&Path>, methods: &Methods) -> Result<Self> {
        let Some(path) = path else {
            return Self::parse("published.toml", "published", embedded::PUBLISHED_CONFIG, &embedded::dataset, methods);
        };
        let source = Source::from_argument(path);
        let folder = path.parent().unwrap_or(Path::new(""));
        let text = read_text(&source, limits::CONFIG_BYTES)?.replace("\r\n", "\n").replace('\r', "\n");
        Self::parse(&source.name(), &source.stem(), &text, &|written| Source::File(folder.join(written)), methods)
    }

    fn parse(file: &str, stem: &str, text: &str, locate: Locate<'_>, methods: &Methods) -> Result<Self> {
        let document = Document::new(file, text);
        let table = document.parse(text)?;
        let root = document.root(&table).allow("a config", KEYS, &[])?;
        let resampling = root.read("resampling", |entry| resampling(entry.section()?))?.unwrap_or_default();
        let (measures, rank_by) = measures(root, &resampling)?;
        let seed_range = if resampling.generator == Generator::R {
            -i64::from(i32::MAX)..=i64::from(i32::MAX) - i64::from(resampling.repeats) + 1
        } else {
            i64::MIN..=i64::MAX
        };
        Ok(Self {
            file: file.to_owned(),
            text: text.to_owned(),
            name: root.read("name", name)?.unwrap_or_else(|| stem.to_owned()),
            seed: root.read("seed", |entry| entry.whole(seed_range))?.unwrap_or(1),
            save: root.read("save", save)?.unwrap_or_default(),
            measures,
            rank_by,
            datasets: datasets::read(root, &resampling, locate)?,
            pipelines: pipelines::read(root, methods)?,
            resampling,
        })
    }

    /// An error that was found later, at the line that led to it.
    pub fn blame(&self, line: u64, error: &Error) -> Error {
        Error::at(&self.file, line, error)
    }
}

fn name(entry: Entry<'_>) -> Result<String> {
    Some(entry.text()?.trim().to_owned())
        .filter(|name| !name.is_empty())
        .ok_or_else(|| entry.fault("the name is empty; write one, or remove the key"))
}

/// Refuses the second of two things with one name.
fn check_distinct<'a>(
    file_fault: impl Fn(u64, String) -> Error,
    kind: &str,
    names: impl Iterator<Item = (&'a str, u64)>,
) -> Result<()> {
    let mut seen = foldhash::HashSet::default();
    let repeated = names.into_iter().find(|(name, _)| !seen.insert(*name));
    repeated.map_or(Ok(()), |(name, line)| {
        Err(file_fault(line, format!("a second {kind} is named {}; give each its own name", quoted(name))))
    })
}

fn save(entry: Entry<'_>) -> Result<Save> {
    let mut wanted = [false; 3];
    for item in entry.items() {
        wanted[item.one_of(&[("predictions", 0), ("probabilities", 1), ("splits", 2)])?] = true;
    }
    let [predictions, probabilities, splits] = wanted;
    Ok(Save { predictions, probabilities, splits })
}

fn measures(root: Section<'_>, resampling: &Resampling) -> Result<(Vec<Measure>, Measure)> {
    let names = Measure::ALL.map(|measure| (measure.name(), measure));
    let single_rows = resampling.scheme == Scheme::LeaveOneOut;
    let read = |entry: Entry<'_>| match entry.one_of(&names)? {
        measure if single_rows && !measure.is_mean_over_rows() => {
            Err(entry.fault(format_args!("{} has no meaning on one test row; use kind = \"cv\"", measure.name())))
        }
        measure => Ok(measure),
    };
    let asked = root
        .read("measures", |entry| entry.items().into_iter().map(read).collect::<Result<Vec<_>>>())?
        .unwrap_or_default();
    let rank_by = root.read("rank_by", read)?.unwrap_or(Measure::Accuracy);
    let unasked = |measure: Measure| !measure.is_costly() && (measure.is_mean_over_rows() || !single_rows);
    Ok((
        Measure::ALL
            .into_iter()
            .filter(|&measure| unasked(measure) || asked.contains(&measure) || measure == rank_by)
            .collect(),
        rank_by,
    ))
}

fn ratios(entry: Entry<'_>) -> Result<Vec<f64>> {
    let mut seen = foldhash::HashSet::default();
    entry.each(|item| match item.number()? {
        ratio if !(ratio > 0.0 && ratio < 1.0) => {
            Err(item
                .fault(format_args!("the ratio {ratio} is not between 0 and 1; write the training share, as in 0.7")))
        }
        ratio if !seen.insert(ratio.to_bits()) => {
            Err(item.fault(format_args!("the ratio {ratio} is listed twice; remove one")))
        }
        ratio => Ok(ratio),
    })
}

fn resampling(section: Section<'_>) -> Result<Resampling> {
    section.allow("[resampling]", &["kind", "ratios", "repeats", "folds", "rng"], KEYS)?;
    let kinds = ["holdout", "cv", "loo", "file", "pair"].map(|kind| (kind, kind));
    let kind = section.read("kind", |entry| entry.one_of(&[&kinds[..], &[("leave-one-out", "loo")]].concat()))?;
    let kind = kind.unwrap_or(if section.get("folds").is_some() { "cv" } else { "holdout" });
    let usual = Resampling::default();
    let scheme = match kind {
        "holdout" => section.read("ratios", ratios)?.map_or(usual.scheme, Scheme::Holdout),
        "cv" => Scheme::Folds(section.read("folds", |entry| entry.whole(2..=1_000_000))?.unwrap_or(10) as u32),
        "loo" => Scheme::LeaveOneOut,
        "file" => Scheme::File,
        _ => Scheme::Pair,
    };
    let repeats = section.read("repeats", |entry| entry.whole(1..=limits::TRIALS as i64))?;
    let generator = section
        .read("rng", |entry| entry.one_of(&[("chacha", Generator::ChaCha), ("r", Generator::R)]))?
        .unwrap_or(usual.generator);
    let misplaced = [
        ("ratios", kind != "holdout"),
        ("folds", kind != "cv"),
        ("repeats", repeats > Some(1) && !matches!(kind, "holdout" | "cv")),
        ("rng", generator == Generator::R && kind != "holdout"),
    ];
    if let Some(entry) = misplaced.into_iter().filter(|key| key.1).find_map(|key| section.get(key.0)) {
        return Err(entry
            .fault(format_args!("{} does not apply to kind = \"{kind}\"; remove it, or change the kind", entry.key)));
    }
    let usual_repeats = if kind == "holdout" { usual.repeats } else { 1 };
    Ok(Resampling { scheme, repeats: repeats.map_or(usual_repeats, |repeats| repeats as u32), generator })
}
