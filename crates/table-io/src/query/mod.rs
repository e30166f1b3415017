//! Reads rows to classify by a model's schema, a batch at a time.

pub(crate) mod labelled;

use std::borrow::Cow;

use foldhash::HashMap;
use nb_core::{Attribute, MISSING, Query, QueryColumn, Schema, TemporalKind, Weighting};
use rayon::prelude::*;

use crate::batch::Batch;
use crate::batch::heading::Declared;
use crate::batch::record::{Record, name_as_read};
use crate::batch::values::Values;
use crate::cells::decoder::Decoder;
use crate::cells::missing::Missing;
use crate::cells::number::{self, Mark};
use crate::cells::rules::Rules;
use crate::cells::settings::ParseSettings;
use crate::formats::reader::Reader;
use crate::layout::rows::Purpose;
use crate::observer::Observer;
use crate::problem::site::Site;
use crate::problem::{Control, Error, Result, Warning, WarningKind, remedy};
use crate::source::Source;
use crate::source::options::ReadOptions;
use crate::words::{counted, listed, nearest, quoted};
use labelled::{LabelReader, Weights};

/// Some rows to classify.
pub struct QueryBatch<'a> {
    /// The data rows before this batch.
    pub rows_before: usize,
    /// The cells of the attributes.
    pub query: Query,
    /// Each row's class or `MISSING`, if the reader is labelled.
    pub labels: Vec<u32>,
    /// If the reader is weighted, each row's weight, which is 0 without a class.
    pub weights: Vec<f64>,
    /// If the reader is segmented by dates, each row's in seconds, or NaN.
    pub dates: Vec<f64>,
    segment_cell: Option<(usize, &'a Missing)>,
    batch: &'a Batch,
    cells: &'a [Option<usize>],
    label_cell: Option<usize>,
    kept: &'a [(String, usize)],
}

impl QueryBatch<'_> {
    /// An attribute's cell as the file has it.
    pub fn text(&self, row: usize, attribute: usize) -> Cow<'_, str> {
        self.cells[attribute].map(|cell| self.batch.cell(row, cell)).unwrap_or_default()
    }

    /// The same for the class.
    pub fn label_text(&self, row: usize) -> Cow<'_, str> {
        self.label_cell.map(|cell| self.batch.cell(row, cell)).unwrap_or_default()
    }

    /// The same for the column that the reader is segmented by; nothing where that has no value.
    pub fn segment_text(&self, row: usize) -> Option<String> {
        let (cell, missing) = self.segment_cell?;
        Some(name_as_read(&self.batch.cell(row, cell))).filter(|text| !text.is_empty() && !missing.covers(text))
    }

    /// The columns that the reader keeps.
    pub fn kept(&self) -> Vec<Values> {
        self.kept.iter().map(|column| self.batch.copied(column.1)).collect()
    }
}

/// One value that a user typed for an attribute, read as a file's cell would be. An unknown
/// category comes back as [`nb_core::UNSEEN`].
pub fn typed_value(attribute: &Attribute, text: &str, parse_settings: &ParseSettings) -> Result<QueryColumn> {
    let mut record = Record::default();
    let mut batch = Batch::default();
    record.push(text);
    batch.start(1);
    batch.push(&record);
    let rules = Rules { missing: &parse_settings.missing_tokens, decimal: None, dates: None };
    let mut decoder = Decoder::new(Site::default(), attribute, &Declared::Nothing, parse_settings, rules);
    let column = decoder.decode(&batch, 0, rules);
    let clear = number::settle(false, &[(&decoder.site, &decoder.marks)]).is_ok();
    let error = match (column, attribute.temporal()) {
        (Ok(QueryColumn::Numbers(_)), _) if !clear || decoder.warning().is_some() => {
            number::undecided(text).advise("leave out the separator, or add a 0 after the decimals")
        }
        (Ok(column), _) => return Ok(column),
        (Err((_, error)), Some(TemporalKind::Time)) => error.advise("write it as in 14:30:00"),
        (Err((_, error)), Some(_)) => error.advise("write it as in 2026-04-23 or 2026-04-23T14:30:00"),
        _ => Error::invalid(format_args!("{} is not a number", quoted(text))).advise("write it as in 1234.5"),
    };
    Err(error.in_column(None, Some(attribute.name())))
}

/// Reads rows to classify by a model's schema, a batch at a time.
pub struct QueryReader<'a> {
    reader: Reader,
    decoders: Vec<Decoder<'a>>,
    /// By attribute; nothing for one that the table lacks.
    cells: Vec<Option<usize>>,
    missing: Missing,
    options: &'a ReadOptions,
    parse_settings: &'a ParseSettings,
    labels: Option<LabelReader<'a>>,
    is_weighted: bool,
    weights: Option<Weights>,
    /// The cell that parts the rows, and how its dates are read.
    segments: Option<(usize, Option<Decoder<'a>>)>,
    /// Names and cells.
    kept: Vec<(String, usize)>,
}

/// Without a header, the columns are the training file's in order, with or without the class.
fn by_position(reader: &Reader, schema: &Schema, parse_settings: &ParseSettings) -> Result<Vec<usize>> {
    let all: Vec<&str> = parse_settings.file_columns.iter().map(String::as_str).collect();
    let unlabelled: Vec<&str> = all.iter().copied().filter(|&name| name != schema.target()).collect();
    let attributes: Vec<&str> = schema.attributes().iter().map(Attribute::name).collect();
    let layout = [&all, &unlabelled, &attributes].into_iter().find(|layout| layout.len() == reader.headings.len());
    let places: HashMap<&str, usize> = layout.into_iter().flatten().copied().zip(0..).collect();
    attributes.iter().map(|name| places.get(name).copied()).collect::<Option<_>>().ok_or_else(|| {
        let error = Error::invalid(format_args!("it has {} and no header", counted(reader.headings.len(), "column")));
        let advice = format!("give the training file's {} in order, with or without the class", all.len());
        reader.site.of(error.advise(advice))
    })
}

fn by_name(reader: &Reader, schema: &Schema, needs: impl FnOnce() -> Vec<bool>) -> Result<Vec<Option<usize>>> {
    let names = || schema.attributes().iter().map(Attribute::name);
    let positions: Vec<Option<usize>> = names().map(|name| reader.position(name)).collect();
    let needs = if positions.contains(&None) { needs() } else { Vec::new() };
    // A table with none of the model's columns is the wrong one, whatever the model needs.
    let has_none = positions.iter().all(Option::is_none);
    let is_absent = |at: usize| positions[at].is_none() && (has_none || needs.get(at) != Some(&false));
    let absent: Vec<&str> = names().enumerate().filter(|name| is_absent(name.0)).map(|name| name.1).collect();
    let Some(first) = absent.first() else { return Ok(positions) };
    let needed: foldhash::HashSet<&str> = schema.attributes().iter().map(Attribute::name).collect();
    let spare = reader.headings.iter().map(|heading| heading.name.as_str()).filter(|name| !needed.contains(name));
    let advice = nearest(first, spare)
        .map_or("add it, blank if unknown".to_owned(), |near| format!("should it be this file's {}?", quoted(near)));
    let absent = listed(absent.iter().map(|name| quoted(name)), 5);
    Err(reader
        .site
        .of(Error::invalid(format_args!("there is no column {absent}, which the model needs")).advise(advice)))
}

/// `positions` are those of the model's attributes in the file.
fn needed_though_ignored(
    reader: &Reader,
    schema: &Schema,
    positions: &[Option<usize>],
    lists: &[String],
) -> Vec<Warning> {
    let is_name = |name: &str| reader.position(name).is_some() || schema.position(name.trim()).is_some();
    let names =
        lists.iter().flat_map(|list| if is_name(list) { vec![list.as_str()] } else { list.split(',').collect() });
    let attribute = |name: &str| {
        let in_file = || reader.named(name, Control::Ignore).ok();
        schema
            .position(name.trim())
            .or_else(|| in_file().and_then(|at| positions.iter().position(|&known| known == Some(at))))
    };
    let warning = |attribute: usize| {
        let name = quoted(schema.attributes()[attribute].name());
        let advice = remedy!["it is read despite ", Control::Ignore, ", so blank its cells, or train without it"];
        Warning::new(WarningKind::Reading, format_args!("the model needs {name}")).advise(advice)
    };
    names.filter_map(attribute).map(warning).collect()
}

impl<'a> QueryReader<'a> {
    /// Matches the table's columns to the schema's by name.
    pub fn open(
        source: &Source,
        options: &'a ReadOptions,
        schema: &'a Schema,
        parse_settings: &'a ParseSettings,
    ) -> Result<Self> {
        Self::open_needing(source, options, schema, parse_settings, Vec::new)
    }

    /// The same, where the table may lack an attribute for which `needs` gives false. Its cells are then missing.
    pub fn open_needing(
        source: &Source,
        options: &'a ReadOptions,
        schema: &'a Schema,
        parse_settings: &'a ParseSettings,
        needs: impl FnOnce() -> Vec<bool>,
    ) -> Result<Self> {
        let attributes = schema.attributes();
        let only_column = if let [only] = attributes { Some(only.name()) } else { None };
        // Names that look like data were confirmed when the model was trained.
        let named_by_numbers = attributes.iter().any(|attribute| attribute.name().parse::<f64>().is_ok());
        let header = options.header || (named_by_numbers && !options.no_header);
        let mut reader = Reader::open_with(source, &ReadOptions { header, ..options.clone() }, None, only_column)?;
        reader.read_for(Purpose::Answering);
        let positions = if options.no_header {
            by_position(&reader, schema, parse_settings)?.into_iter().map(Some).collect()
        } else {
            by_name(&reader, schema, needs)?
        };
        reader.warnings.extend(needed_though_ignored(&reader, schema, &positions, &options.ignore));
        let missing = parse_settings.missing_tokens.with(options);
        let rules = Rules::new(&missing, options)?;
        let decoder = |(&position, attribute): (&Option<usize>, &'a Attribute)| {
            let Some(position) = position else {
                return Ok(Decoder::new(Site::default(), attribute, &Declared::Nothing, parse_settings, rules));
            };
            reader
                .check_usable(position, !attribute.is_numeric())
                .map_err(|error| error.advise("the model needs it, so give it the type that it had in training"))?;
            Ok(Decoder::new(
                reader.site_of(position),
                attribute,
                &reader.headings[position].declared,
                parse_settings,
                rules,
            ))
        };
        let decoders = positions.iter().zip(attributes).map(decoder).collect::<Result<_>>()?;
        let cells = positions.iter().map(|&position| Some(reader.headings[position?].cell)).collect();
        let (labels, is_weighted, weights, segments, kept) = Default::default();
        Ok(Self {
            reader,
            decoders,
            cells,
            missing,
            options,
            parse_settings,
            labels,
            is_weighted,
            weights,
            segments,
            kept,
        })
    }

    /// Also reads each row's class, from the column that the options name or else from that of training.
    pub fn labelled(mut self, classes: &'a Attribute) -> Result<Self> {
        let reader = &self.reader;
        let position = match &self.options.target {
            Some(name) => Some(reader.named(name, Control::Target)?),
            None => self.position_as_in_training(classes.name()),
        };
        let position = position.ok_or_else(|| {
            let error =
                Error::invalid(format_args!("there is no column {}, which holds the classes", quoted(classes.name())));
            reader.site.of(error.advise(remedy!["add it, or name another with ", Control::Target]))
        })?;
        if self.cells.contains(&Some(reader.headings[position].cell)) {
            let error = Error::invalid("the model reads this column, so it cannot hold the classes");
            return Err(reader.site_of(position).of(error.advise(remedy!["name another with ", Control::Target])));
        }
        let trained = &self.parse_settings.missing_tokens;
        let missing = match reader.apart.contains(&reader.headings[position].cell) {
            true => trained.usual(),
            false => trained.sparing(classes.values().unwrap_or_default()).with(self.options),
        };
        let rules = Rules::new(&missing, self.options)?;
        self.labels = Some(LabelReader::new(reader, position, classes, self.parse_settings, rules)?);
        let names = classes.values().unwrap_or_default().to_vec();
        self.reader.read_for(Purpose::Scoring(self.reader.headings[position].cell, names));
        Ok(self)
    }

    /// For rows that are counted, and not answered one by one.
    pub fn measuring(mut self) -> Self {
        self.reader.read_for(Purpose::Measuring);
        self
    }

    /// Gives a class that the model lacks as `UNSEEN`.
    pub fn with_new_classes(mut self) -> Self {
        self.reader.read_for(Purpose::Training);
        self.labels.iter_mut().for_each(|labels| labels.may_be_new = true);
        self
    }

    /// Also reads each row's weight: from the column that the options name, or else from that of training if the table
    /// has it and it is not ignored, or else as the file gives it.
    pub fn weighted(self) -> Result<Self> {
        let named = self.options.weight_column()?;
        let named =
            named.map(|(name, control, kind)| self.reader.named(name, control).map(|at| (at, kind))).transpose()?;
        let column = |(position, kind)| Weights::new(&self.reader, position, kind);
        let weights = named.or_else(|| self.weights_of_training()).map(column).transpose()?;
        Ok(Self { weights, is_weighted: true, ..self })
    }

    fn weights_of_training(&self) -> Option<(usize, Weighting)> {
        let (name, kind) = self.parse_settings.weights()?;
        let position = self.position_as_in_training(name)?;
        let ignored = |list| self.reader.all_named(list, Control::Ignore).unwrap_or_default();
        (!self.options.ignore.chunks(1).flat_map(ignored).any(|other| other == position)).then_some((position, kind))
    }

    /// Where a column of the training file stands. Without a header, that is known only if the file has them all.
    fn position_as_in_training(&self, name: &str) -> Option<usize> {
        let columns = &self.parse_settings.file_columns;
        match self.options.no_header {
            true => {
                columns.iter().position(|column| column == name).filter(|_| columns.len() == self.reader.headings.len())
            }
            false => self.reader.position(name),
        }
    }

    /// The name of the column of weights that it reads, and their kind.
    pub fn weight_column(&self) -> Option<(String, Weighting)> {
        self.weights.as_ref().map(|weights| (weights.name.clone(), weights.kind))
    }

    /// Also reads a column that parts the rows: as text, or as dates if it is given a [`date_column`](crate::date_column).
    pub fn segmented(mut self, name: &str, dates: Option<&'a Attribute>) -> Result<Self> {
        let position = self.reader.named(name, Control::By)?;
        self.reader.check_usable(position, dates.is_none())?;
        let (heading, rules) = (&self.reader.headings[position], Rules::new(&self.missing, self.options)?);
        let decoder =
            |dates| Decoder::new(self.reader.site_of(position), dates, &heading.declared, self.parse_settings, rules);
        self.segments = Some((heading.cell, dates.map(decoder)));
        Ok(self)
    }

    /// Whether the table has an attribute's column.
    pub fn has(&self, attribute: usize) -> bool {
        self.cells[attribute].is_some()
    }

    /// Also copies the columns in these lists.
    pub fn keeping(mut self, lists: &[String]) -> Result<Self> {
        let mut seen = foldhash::HashSet::default();
        for position in
            self.reader.all_named(lists, Control::Keep)?.into_iter().filter(|&position| seen.insert(position))
        {
            self.reader
                .check_usable(position, true)
                .map_err(|error| error.advise(remedy!["leave it out of ", Control::Keep]))?;
            self.kept.push((self.reader.headings[position].name.clone(), self.reader.headings[position].cell));
        }
        Ok(self)
    }

    /// The names of the columns that are copied through.
    pub fn kept_names(&self) -> Vec<String> {
        self.kept.iter().map(|column| column.0.clone()).collect()
    }

    /// Calls `work` on each batch in turn. Returns the number of rows, and the warnings.
    pub fn for_each(
        mut self,
        observer: &dyn Observer,
        mut work: impl FnMut(QueryBatch<'_>) -> Result<()> + Send,
    ) -> Result<(usize, Vec<Warning>)> {
        let rules = Rules::new(&self.missing, self.options)?;
        let further =
            self.labels.iter().map(|labels| labels.cell).chain(self.weights.iter().map(|weights| weights.cell));
        let further = further.chain(self.segments.iter().map(|segments| segments.0));
        self.reader
            .want(self.cells.iter().flatten().copied().chain(further).chain(self.kept.iter().map(|column| column.1)));
        self.reader.keep(self.kept.iter().map(|column| column.1).collect());
        let commas_likely = self.reader.semicolons || self.parse_settings.decimal_comma;
        let mut rows_before = 0;
        let mut doubt = None;
        self.reader.for_each_batch(observer, |batch| {
            let decode = |(decoder, &cell): (&mut Decoder<'_>, &Option<usize>)| {
                let Some(cell) = cell else { return Ok(decoder.blanks(batch.rows())) };
                decoder.decode(batch, cell, rules).map_err(|fault| decoder.site.at(fault))
            };
            let columns: Vec<Result<QueryColumn>> = self.decoders.par_iter_mut().zip(&self.cells).map(decode).collect();
            let query = Query::new(batch.rows(), columns.into_iter().collect::<Result<_>>()?);
            let labels = self.labels.as_mut().map_or(Ok(Vec::new()), |labels| labels.read(batch, rules))?;
            let counts = |row: usize| labels.get(row) != Some(&MISSING);
            let weights =
                if self.is_weighted { Weights::read(self.weights.as_mut(), batch, counts, rules)? } else { Vec::new() };
            if rules.decimal.is_none() {
                let marks = self.decoders.iter().map(|decoder| (&decoder.site, &decoder.marks));
                let marks: Vec<_> =
                    marks.chain(self.weights.iter().map(|weights| (&weights.site, &weights.marks))).collect();
                let (mark, warning) = number::settle(commas_likely, &marks)?;
                // Training with points says nothing of a file with semicolons, where 2.000 is often two thousand.
                doubt = warning.filter(|_| mark == Mark::Point || !self.parse_settings.decimal_comma);
            }
            let cells = &self.cells;
            let label_cell = self.labels.as_ref().map(|labels| labels.cell);
            let mut dates = Vec::new();
            if let Some((cell, Some(decoder))) = &mut self.segments
                && let QueryColumn::Numbers(seconds) =
                    decoder.decode(batch, *cell, rules).map_err(|fault| decoder.site.at(fault))?
            {
                dates = seconds;
            }
            let segment_cell = self.segments.as_ref().map(|segments| (segments.0, &self.missing));
            work(QueryBatch {
                rows_before,
                query,
                labels,
                weights,
                dates,
                segment_cell,
                batch,
                cells,
                label_cell,
                kept: &self.kept,
            })?;
            rows_before += batch.rows();
            Ok(())
        })?;
        let unseen = self.decoders.iter().filter_map(Decoder::warning);
        Ok((rows_before, self.reader.warnings.into_iter().chain(doubt).chain(unseen).collect()))
    }
}
