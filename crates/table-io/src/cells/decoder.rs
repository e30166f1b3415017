//! Reads one column by a model's attribute, and never guesses its type.

use std::ops::Range;

use nb_core::{Attribute, QueryColumn, Texts, UNSEEN};

use super::durations;
use super::lexicon::Lexicon;
use super::number::Marks;
use super::remembered::Remembered;
use super::rules::Rules;
use super::settings::ParseSettings;
use crate::batch::Batch;
use crate::batch::heading::Declared;
use crate::batch::record::composed;
use crate::batch::values::CellType;
use crate::infer::calendar::{Calendar, is_no_moment};
use crate::infer::checks::folded;
use crate::problem::site::{CellError, Site};
use crate::problem::{Warning, WarningKind};
use crate::words::{counted, listed, quoted};

const MOST_EXAMPLES: usize = 3;

/// How a column's cells are read.
enum Reading<'a> {
    Categories(Lexicon<'a>),
    Moments(Calendar),
    Numbers(Option<Remembered>),
    Durations,
    Words,
    /// Training had no value in it. A cell that is no number is then missing.
    Untyped,
}

/// Reads one column by a model's attribute, and never guesses its type.
pub struct Decoder<'a> {
    pub(crate) site: Site,
    attribute: &'a Attribute,
    reading: Reading<'a>,
    pub(crate) marks: Marks,
    unseen: Unseen,
}

/// The cells of which training had no example.
#[derive(Default)]
struct Unseen {
    rows: usize,
    examples: Vec<String>,
}

impl Unseen {
    fn note(&mut self, cell: &str) {
        self.rows += 1;
        if self.examples.len() < MOST_EXAMPLES && !self.examples.iter().any(|known| known == cell) {
            self.examples.push(cell.to_owned());
        }
    }
}

fn codes(lexicon: &Lexicon<'_>, batch: &Batch, column: usize, unseen: &mut Unseen) -> Vec<u32> {
    let mut read = |row: usize| {
        let cell = batch.cell(row, column);
        let code = lexicon.code(&cell);
        if code == UNSEEN {
            unseen.note(&cell);
        }
        code
    };
    let Some((count, key)) = batch.keys(column) else { return (0..batch.rows()).map(read).collect() };
    let mut by_key = vec![UNSEEN; count];
    let code = |row: usize| {
        let code = &mut by_key[key(row)];
        if *code == UNSEEN {
            *code = read(row);
        }
        *code
    };
    (0..batch.rows()).map(code).collect()
}

impl<'a> Decoder<'a> {
    /// For a column that its file declares so, and a model that was trained with these settings.
    pub fn new(
        site: Site,
        attribute: &'a Attribute,
        declared: &Declared,
        parse_settings: &ParseSettings,
        rules: Rules<'_>,
    ) -> Self {
        let name = attribute.name();
        let reading = match (attribute.values(), attribute.temporal()) {
            (Some(names), _) => Reading::Categories(Lexicon::new(names, rules.missing)),
            (_, Some(temporal)) => {
                let order = rules.dates.or(parse_settings.date_orders.get(name).copied());
                let mut calendar = Calendar::new(order, Some(temporal));
                calendar.century = parse_settings.centuries.get(name).copied();
                calendar.follow(declared.pattern());
                Reading::Moments(calendar)
            }
            _ if attribute.is_text() => Reading::Words,
            _ if parse_settings.empty_columns.contains(name) => Reading::Untyped,
            _ if parse_settings.durations.contains(name) => Reading::Durations,
            _ => Reading::Numbers(Remembered::of(name, parse_settings)),
        };
        Self { site, attribute, reading, marks: Marks::default(), unseen: Unseen::default() }
    }

    /// The numbers or the seconds in these rows.
    pub fn numbers(
        &mut self,
        batch: &Batch,
        rows: Range<usize>,
        column: usize,
        rules: Rules<'_>,
    ) -> Result<Vec<f64>, CellError> {
        let marks = &mut self.marks;
        match (&mut self.reading, rules.floats(batch, column)) {
            (Reading::Moments(calendar), _) => {
                let first = rows.start;
                let text = |at: usize| (batch.cell(first + at, column), batch.line(first + at));
                calendar.read(rows.map(|row| batch.stored(row, column)), text, rules.missing)
            }
            (_, Some((floats, start))) => Ok(floats.copied(start + rows.start..start + rows.end)),
            (Reading::Numbers(Some(remembered)), _) => remembered.numbers(batch, rows, column, rules, marks),
            (Reading::Durations, _) => {
                let read = |row: usize| match (batch.stored(row, column), batch.cell(row, column)) {
                    (CellType::Moment(..), _) => rules.value(batch, row, column, marks),
                    (_, cell) if is_no_moment(&cell) || rules.missing.covers_among_numbers(&cell) => Ok(f64::NAN),
                    (_, cell) => durations::days(&cell).map_or_else(|| rules.value(batch, row, column, marks), Ok),
                };
                rows.map(read).collect()
            }
            (Reading::Untyped, _) => {
                let read = |row: usize| {
                    let number = rules.value(batch, row, column, &mut Marks::default());
                    number.inspect_err(|_| self.unseen.note(&batch.cell(row, column))).unwrap_or(f64::NAN)
                };
                Ok(rows.map(read).collect())
            }
            _ => rows.map(|row| rules.value(batch, row, column, marks)).collect(),
        }
    }

    /// One column of a batch, as the model takes it.
    pub fn decode(&mut self, batch: &Batch, column: usize, rules: Rules<'_>) -> Result<QueryColumn, CellError> {
        match &self.reading {
            Reading::Categories(lexicon) => Ok(QueryColumn::Codes(codes(lexicon, batch, column, &mut self.unseen))),
            Reading::Words => {
                let text = |row: usize| match batch.cell(row, column) {
                    cell if rules.missing.covers(&cell) => "".into(),
                    cell if cell.is_ascii() => cell,
                    cell => composed(&cell).into(),
                };
                Ok(QueryColumn::Texts(Texts::new((0..batch.rows()).map(text))))
            }
            _ => self.numbers(batch, 0..batch.rows(), column, rules).map(QueryColumn::Numbers),
        }
    }

    /// So many missing cells.
    pub fn blanks(&self, rows: usize) -> QueryColumn {
        match self.reading {
            Reading::Categories(_) => QueryColumn::Codes(vec![nb_core::MISSING; rows]),
            Reading::Words => QueryColumn::Texts(Texts::new(std::iter::repeat_n("", rows))),
            _ => QueryColumn::Numbers(vec![f64::NAN; rows]),
        }
    }

    /// Tells of the categories so far that training did not have.
    pub fn warning(&self) -> Option<Warning> {
        if let Reading::Numbers(Some(remembered)) = &self.reading {
            return remembered.doubt.clone().map(|doubt| self.site.at(doubt));
        }
        let rows = (self.unseen.rows > 0).then(|| counted(self.unseen.rows, "row"))?;
        let examples = listed(self.unseen.examples.iter().map(|cell| quoted(cell)), MOST_EXAMPLES);
        let Some(values) = self.attribute.values() else {
            let cause = format!("it was empty in training, so its text is read as missing in {rows} ({examples})");
            return Some(self.site.of(Warning::new(WarningKind::Unseen, cause)));
        };
        let cause = format!("a category unseen in training adds no factor in {rows} ({examples})");
        let warning = self.site.of(Warning::new(WarningKind::Unseen, cause));
        let twin = |cell: &String| values.iter().find(|value| folded(value) == folded(cell));
        Some(match self.unseen.examples.iter().find_map(twin) {
            Some(twin) => {
                warning.advise(format!("training has {}, so check the letter case and spelling", quoted(twin)))
            }
            None => warning,
        })
    }
}
