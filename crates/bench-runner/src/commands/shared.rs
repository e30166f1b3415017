//! Arguments and output that several commands have in common.

use std::io::Write;
use std::path::{Path, PathBuf};

use bench_study::{BinsFile, Choice, Destination, Loaded, SavedModel, Source, Table};
use clap::{Args, ValueEnum};
use table_io::Request;
use table_io::words::{printable, quoted};

use super::reading::ReadingArgs;
use crate::error::{Error, Result};
use crate::terminal::Progress;

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
}

#[derive(Args)]
pub struct DataArgs {
    /// A table: CSV, TSV, Parquet, Arrow, ARFF, XRFF, KEEL, XML, xlsx or ods, gzipped or not; - is standard input
    pub data: PathBuf,
    #[command(flatten)]
    pub reading: ReadingArgs,
}

impl DataArgs {
    pub fn source(&self) -> Source {
        Source::from_argument(&self.data)
    }

    /// For a command that works on bins and categories, and so leaves free text out. The caller shows its warnings.
    pub fn load_without_words(&self, source: &Source) -> Result<Loaded> {
        let request = Request::new(source, &self.reading.0);
        Ok(table_io::load(&Request {
            observer: &Progress::new(),
            reads_words: false,
            defers_sorting: true,
            ..request
        })?)
    }

    pub fn spare(&self, output: Destination) -> Destination {
        output.sparing(&self.source(), "the data file")
    }
}

#[derive(Args, Default, PartialEq)]
pub struct Force {
    /// Let an output replace an input, a file of another kind, or a bins file that was edited
    #[arg(long)]
    pub force: bool,
}

impl Force {
    pub fn to(&self, output: &Path) -> Destination {
        Destination::new(output).force(self.force)
    }
}

/// Refuses a name without one of these endings. `kind` says what the output is.
pub fn check_ending(output: &Path, kind: &str, endings: &[&str]) -> Result<()> {
    let fits = endings.iter().any(|ending| output.extension().is_some_and(|found| found.eq_ignore_ascii_case(ending)));
    fits.then_some(()).ok_or_else(|| Error::in_file(output, format_args!("{kind}; end the name in .{}", endings[0])))
}

pub fn check_page_name(page: &Path) -> Result<()> {
    check_ending(page, "the page is HTML", &["html", "htm"])
}

/// Refuses a name that promises another format.
pub fn check_output_name(output: &Path) -> Result<()> {
    let ending = output.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let fault = if output == Path::new("-") {
        "this cannot go to standard output; name a file to write"
    } else if ["xlsx", "xls", "ods", "arff", "xrff", "xml", "tsv", "gz"].contains(&ending.as_str()) {
        "tables are written as CSV or Parquet, and models as JSON; end the name in .csv, .parquet or .json"
    } else {
        return Ok(());
    };
    Err(Error::in_file(output, fault))
}

#[derive(Args)]
pub struct ModelArgs {
    /// A model that train saved
    model: PathBuf,
    /// Predict the positive class where its probability is at least P [default: as the model was trained]
    #[arg(long, value_name = "P", allow_negative_numbers = true)]
    pub threshold: Option<f64>,
}

impl ModelArgs {
    pub fn read(&self, positive: Option<&str>) -> Result<SavedModel> {
        let saved = SavedModel::read(&Source::from_argument(&self.model))?;
        Ok(self.threshold.into_iter().try_fold(saved, |saved, threshold| saved.with_threshold(positive, threshold))?)
    }

    pub fn spare(&self, output: Destination) -> Destination {
        output.sparing(&Source::from_argument(&self.model), "the model")
    }
}

#[derive(Args)]
pub struct BinningArgs {
    /// How numeric columns are cut; `methods` lists the specs [default: mdlp; optimal for a scorecard]
    #[arg(long, value_name = "SPEC")]
    discretizer: Option<String>,
    /// Another discretizer for one column, as in age=manual:cuts=18/65; may be repeated
    #[arg(long, value_name = "NAME=SPEC")]
    column: Vec<String>,
    /// Values of a column that get bins of their own, as in income=-999/-1; may be repeated
    #[arg(long, value_name = "COLUMN=V1/V2")]
    special: Vec<String>,
    /// The event: the class that a trend, a weight of evidence and a threshold speak of [default: 1, true or yes, or
    /// else the rarer of two]
    #[arg(long, value_name = "CLASS", allow_hyphen_values = true)]
    positive: Option<String>,
    /// Take cuts and groups from this file, as `bins --save` writes it
    #[arg(long, value_name = "BINS.toml")]
    bins: Option<PathBuf>,
    /// A discretizer and a classifier with one source's conventions
    #[arg(long, value_name = "NAME")]
    preset: Option<String>,
}

#[derive(Args)]
pub struct PipelineArgs {
    #[command(flatten)]
    pub binning: BinningArgs,
    /// The classifier; auto is the most accurate, and draws its own cuts [default: naive-bayes]
    #[arg(long, value_name = "SPEC")]
    classifier: Option<String>,
    /// The seed of whatever the classifier draws at random
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub seed: u64,
}

impl BinningArgs {
    pub fn spare(&self, output: Destination) -> Destination {
        self.bins.iter().fold(output, |output, bins| output.sparing(&bins.clone().into(), "the bins file"))
    }

    pub fn choice(&self) -> Result<Choice> {
        let pair = |text: &String| {
            // A name may hold "=" too, so the spec starts at the first one that a method's name follows.
            let starts_spec = |&at: &usize| text[at + 1..].split(':').next().is_some_and(|name| !name.contains('='));
            let at =
                text.match_indices('=').map(|found| found.0).find(starts_spec).ok_or_else(|| {
                    Error::input(format_args!("--column {} has no spec; write NAME=SPEC", quoted(text)))
                })?;
            Ok((text[..at].trim().to_owned(), text[at + 1..].to_owned()))
        };
        let mut choice = Choice::default();
        (choice.preset, choice.discretizer) = (self.preset.clone(), self.discretizer.clone());
        choice.columns = self.column.iter().map(pair).collect::<Result<_>>()?;
        for text in &self.special {
            let (name, values) = text.rsplit_once('=').ok_or_else(|| {
                Error::input(format_args!("--special {} names no column; write COLUMN=V1/V2", quoted(text)))
            })?;
            choice.special.entry(name.trim().to_owned()).or_default().extend(values.split('/').map(str::to_owned));
        }
        choice.positive.clone_from(&self.positive);
        choice.bins = self.bins.clone().map(|path| BinsFile::read(&path.into())).transpose()?;
        Ok(choice)
    }
}

impl PipelineArgs {
    pub fn choice(&self) -> Result<Choice> {
        let mut choice = self.binning.choice()?;
        choice.classifier.clone_from(&self.classifier);
        Ok(choice)
    }
}

pub fn print(text: &str) -> Result<()> {
    let mut output = std::io::stdout().lock();
    Ok(output.write_all(text.as_bytes()).and_then(|()| output.flush())?)
}

/// Pieces that each end in a line break, with an empty line between them.
pub fn print_blocks(blocks: impl IntoIterator<Item = String>) -> Result<()> {
    print(&blocks.into_iter().collect::<Vec<_>>().join("\n"))
}

/// Some tables, and then what they show.
pub fn print_finding(tables: &[Table], sentences: &[String]) -> Result<()> {
    let finding = sentences.iter().map(|sentence| printable(sentence) + "\n").collect();
    print_blocks(tables.iter().map(Table::text).chain([finding]))
}

pub fn print_json(value: &serde_json::Value) -> Result<()> {
    print(&format!("{value:#}\n"))
}

/// For an output that depends on the positive class, and has no place to name it.
pub fn tell_positive(model: &nb_core::Model, named: Option<&str>) {
    let own = || Some(model.schema().classes()[model.positive()?].as_str());
    if let Some(class) = named.or_else(own) {
        crate::terminal::tell(format_args!("The positive class is {}.", table_io::words::quoted(class)));
    }
}

/// A table with its note.
pub fn noted(table: &Table) -> String {
    if table.note.is_empty() { table.text() } else { format!("{}{}\n", table.text(), printable(&table.note)) }
}
