//! Loads a whole table as a labelled dataset.

mod listing;
mod loader;
mod request;
mod roles;
pub(crate) mod weights;

use nb_core::{Dataset, Holdout};

use crate::cells::missing::Missing;
use crate::cells::number::Mark;
use crate::cells::rules::Rules;
use crate::cells::settings::{DecimalEvidence, ParseSettings};
use crate::formats::reader::Reader;
use crate::infer::column::ColumnBuilder;
use crate::observer::Observer;
use crate::problem::{Control, Error, Result, Warning, remedy};
use crate::source::Source;
use crate::source::checksum::Checksum;
use crate::source::options::ReadOptions;
use crate::words::quoted;
use loader::Loader;
pub use request::Request;
use roles::Roles;

/// A labelled table, and what was learnt in reading it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Loaded {
    /// The rows that have a class.
    pub data: Dataset,
    /// The name that the file gives itself, or else its file name.
    pub title: String,
    /// The file's name without its folder, or the frame's.
    pub file: String,
    /// The format, in words.
    pub format: String,
    /// What a model must remember to read its queries in the same way.
    pub parse_settings: ParseSettings,
    /// The data rows, from 0, that have no class and are not in `data`.
    pub unlabelled: Vec<u32>,
    /// The columns that look like IDs or names, or whose words are not read, and are not in `data`.
    pub left_out: Vec<String>,
    /// The data rows of the first table, with a class or not.
    pub first_file_rows: u32,
    /// The group of each row of `data`, if the request names a column of them.
    pub groups: Option<Vec<u32>>,
    /// The time of each row of `data`, if the request names a column of them: numbers, or seconds.
    pub times: Option<Vec<f64>>,
    /// One for each table, if they were asked for.
    pub checksums: Vec<String>,
    /// What was skipped or assumed, and needs no warning.
    pub notes: Vec<String>,
    /// What may not be as the table's owner meant.
    pub warnings: Vec<Warning>,
}

impl Loaded {
    /// The rows of each class, whatever their weights.
    pub fn class_rows(&self) -> Vec<usize> {
        let mut rows = vec![0; self.data.schema().classes().len()];
        self.data.labels().iter().for_each(|&label| rows[label as usize] += 1);
        rows
    }

    /// Reads a labelled table.
    pub fn read(source: &Source, options: &ReadOptions, observer: &dyn Observer) -> Result<Self> {
        load(&Request { observer, defers_sorting: true, ..Request::new(source, options) })
    }
}

/// Reads a whole table, and finds its columns' types.
pub fn load(request: &Request<'_>) -> Result<Loaded> {
    let mut checksums = Vec::new();
    let mut open = |source: &Source| {
        checksums.extend(request.checksums.then(Checksum::default));
        Reader::open_with(source, request.options, checksums.last(), None)
    };
    let missing = Missing::default().with(request.options);
    let mut reader = open(request.source)?;
    if reader.headings.len() < 2 {
        let error = Error::invalid("only one column was found, and a table needs a class and an attribute");
        let advice =
            if reader.site.by_row { "add one".into() } else { remedy!["name the delimiter with ", Control::Delimiter] };
        return Err(reader.site.of(error.advise(advice)));
    }
    let roles = Roles::new(&reader, request.options, request.group, request.time)?;
    let options = Some(roles.options.clone());
    let usual = missing.usual();
    let mut loader = Loader::new(&reader, roles, Rules::new(&missing, request.options)?, &usual)?;
    loader.read(&mut reader, request.only, request.observer)?;
    let first_file_rows = loader.rows_read;
    if let Some(test) = request.test {
        let mut test = open(test)?;
        loader.follow(&test)?;
        loader.read(&mut test, None, request.observer)?;
    }
    let mark = loader.settle(reader.semicolons)?;
    let parse_settings = ParseSettings {
        missing_tokens: missing.clone(),
        decimal_comma: mark == Mark::Comma,
        file_columns: reader.headings.into_iter().map(|heading| heading.name).collect(),
        date_orders: loader.date_orders(),
        decimal_basis: match request.options.decimal {
            Some(_) => Some(DecimalEvidence::Stated),
            None => (mark == Mark::Comma).then_some(DecimalEvidence::Seen),
        },
        amounts: loader.amounts(),
        weights: loader.weight_column(),
        centuries: loader.centuries(),
        durations: loader.names_where(|column| column.has_durations),
        empty_columns: loader.names_where(ColumnBuilder::is_empty),
        written_names: reader.written_names,
        options,
    };
    reader.notes.extend(parse_settings.amounts.iter().map(|(name, notation)| match notation.unit.as_str() {
        "" => format!("{} is read as numbers, without its quote marks", quoted(name)),
        unit => format!("{} is read as numbers, in {unit}", quoted(name)),
    }));
    let mut holdout = Holdout::default();
    (holdout.groups, holdout.times) = (loader.groups()?, loader.times()?);
    Ok(Loaded {
        groups: holdout.groups.clone(),
        times: holdout.times.clone(),
        data: loader.dataset(request)?.with_holdout(holdout)?,
        title: reader.title.filter(|title| !title.is_empty()).unwrap_or_else(|| request.source.stem()),
        file: request.source.file_name(),
        format: reader.format,
        parse_settings,
        unlabelled: loader.unlabelled,
        left_out: loader.left_out,
        first_file_rows,
        checksums: checksums.iter().map(Checksum::text).collect(),
        notes: reader.notes,
        warnings: loader.warnings,
    })
}
