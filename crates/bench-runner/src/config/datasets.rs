use super::section::{Entry, Section};
use super::{KEYS, Locate, check_distinct, name};
use crate::error::Result;
use crate::input::{ReadOptions, Source};
use crate::resample::{Generator, Resampling, Scheme};
use crate::words::{listed, quoted};

const DATASET_KEYS: &[&str] = &[
    "name",
    "path",
    "test",
    "folds",
    "group",
    "published",
    "target",
    "categorical",
    "ignore",
    "missing",
    "not_missing",
    "delimiter",
    "decimal",
    "encoding",
    "sheet",
    "no_header",
    "header",
];

pub struct DatasetConfig {
    pub name: String,
    pub line: u64,
    pub source: Source,
    pub test: Option<Source>,
    pub folds: Option<Source>,
    pub group: Option<String>,
    pub options: ReadOptions,
    /// Accuracies to set beside the results, by ratio.
    pub published: Vec<(f64, f64)>,
}

pub fn read(root: Section<'_>, resampling: &Resampling, locate: Locate<'_>) -> Result<Vec<DatasetConfig>> {
    let list =
        root.get("dataset").ok_or_else(|| root.fault("the config has no dataset; add [[dataset]] with a path"))?;
    let datasets = list.each(|entry| dataset(entry.section()?, resampling, locate))?;
    check_distinct(
        |line, message| root.at(line).fault(message),
        "dataset",
        datasets.iter().map(|dataset| (dataset.name.as_str(), dataset.line)),
    )?;
    Ok(datasets)
}

fn dataset(section: Section<'_>, resampling: &Resampling, locate: Locate<'_>) -> Result<DatasetConfig> {
    section.allow("[[dataset]]", DATASET_KEYS, KEYS)?;
    let file = |entry: Entry<'_>| {
        let source = locate(&entry.text()?);
        source.check_exists().map_err(|error| entry.fault(error))?;
        Ok(source)
    };
    // Fold files and test files may stay in a config while another kind is tried.
    let needed = |key: &str, scheme: Scheme, kind: &str| {
        let found = section.read(key, file)?.filter(|_| resampling.scheme == scheme);
        if found.is_none() && resampling.scheme == scheme {
            Err(section.fault(format_args!("kind = \"{kind}\" needs {key} = \"PATH\" in each dataset")))
        } else {
            Ok(found)
        }
    };
    if let Some(test) = section.get("test").filter(|_| resampling.scheme != Scheme::Pair) {
        return Err(test.fault("a test file needs kind = \"pair\" in [resampling]"));
    }
    if let Some(group) = section.get("group").filter(|_| resampling.generator == Generator::R) {
        return Err(group.fault("groups cannot be split with rng = \"r\"; use \"chacha\""));
    }
    let source =
        section.read("path", file)?.ok_or_else(|| section.fault("the dataset has no path; add path = \"FILE\""))?;
    Ok(DatasetConfig {
        name: section.read("name", name)?.unwrap_or_else(|| source.stem()),
        line: section.line,
        source,
        test: needed("test", Scheme::Pair, "pair")?,
        folds: needed("folds", Scheme::File, "file")?,
        group: section.read("group", Entry::text)?,
        options: options(section)?,
        published: section
            .read("published", |entry| published(entry.section()?, &resampling.ratios()))?
            .unwrap_or_default(),
    })
}

fn options(section: Section<'_>) -> Result<ReadOptions> {
    let text = |key: &str| section.read(key, Entry::text);
    let list = |key: &str| section.read(key, Entry::texts).map(Option::unwrap_or_default);
    // One string holds a list as the flag would; in a list, each token is whole.
    let tokens = |key: &str| {
        Ok::<_, crate::Error>(if let Ok(Some(joined)) = text(key) {
            joined.split(',').map(str::to_owned).collect()
        } else {
            list(key)?
        })
    };
    let flag = |key: &str| section.read(key, Entry::flag);
    let options = ReadOptions {
        target: text("target")?,
        categorical: list("categorical")?,
        ignore: list("ignore")?,
        missing: tokens("missing")?,
        not_missing: tokens("not_missing")?,
        delimiter: text("delimiter")?,
        decimal: text("decimal")?,
        encoding: text("encoding")?,
        sheet: text("sheet")?,
        no_header: flag("no_header")? == Some(true) || flag("header")? == Some(false),
        header: flag("header")? == Some(true),
    };
    options.check().map_err(|error| section.fault(error))?;
    Ok(options)
}

/// Figures at ratios that the study does not run are kept out of it, so that ratios can be trimmed freely.
fn published(section: Section<'_>, ratios: &[Option<f64>]) -> Result<Vec<(f64, f64)>> {
    let figure = |entry: Entry<'_>| {
        let ratio = entry.key.parse().ok().filter(|ratio| (0.0..1.0).contains(ratio)).ok_or_else(|| {
            let examples = listed(ratios.iter().flatten().map(|ratio| format!("\"{ratio}\"")), 5);
            entry.fault(format_args!(
                "{} is not a ratio; write it in quote marks, as one of {examples}",
                quoted(entry.key)
            ))
        })?;
        let accuracy = entry.number().ok().filter(|figure| (0.0..=1.0).contains(figure));
        Ok((
            ratio,
            accuracy.ok_or_else(|| {
                entry.fault(
                    "a published figure is an accuracy from 0 to 1, after a ratio in quote marks, as in \"0.5\" = 0.96",
                )
            })?,
        ))
    };
    section.entries().map(figure).collect()
}
