//! Parts a table's rows by the values of a column, or by the periods of its dates.

use chrono::{DateTime, Datelike};
use foldhash::HashMap;
use nb_core::Attribute;
use table_io::words::{grouped, instead_of, quoted};
use table_io::{Control, Error, QueryBatch, QueryReader, Result, date_column, remedy};

const MOST_SEGMENTS: usize = 1000;
const MISSING_NAME: &str = "(missing)";

/// A stretch of the calendar, in UTC.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Period {
    /// As in `2026-04-03`.
    Day,
    /// By ISO 8601, as in `2026-W14`.
    Week,
    /// As in `2026-04`.
    Month,
    /// As in `2026-Q2`.
    Quarter,
    /// As in `2026`.
    Year,
}

const PERIODS: [(&str, Period); 5] = [
    ("day", Period::Day),
    ("week", Period::Week),
    ("month", Period::Month),
    ("quarter", Period::Quarter),
    ("year", Period::Year),
];

impl std::str::FromStr for Period {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let found = PERIODS.iter().find(|known| known.0.eq_ignore_ascii_case(name.trim()));
        found.map(|known| known.1).ok_or_else(|| {
            Error::invalid(format_args!("there is no period {}", quoted(name)))
                .advise(instead_of(name, PERIODS.map(|known| known.0)))
        })
    }
}

impl Period {
    fn name_at(self, seconds: f64) -> Option<String> {
        let date = DateTime::from_timestamp(seconds.is_finite().then(|| seconds.floor() as i64)?, 0)?.date_naive();
        Some(match self {
            Self::Day => date.to_string(),
            Self::Week => format!("{}-W{:02}", date.iso_week().year(), date.iso_week().week()),
            Self::Month => format!("{}-{:02}", date.year(), date.month()),
            Self::Quarter => format!("{}-Q{}", date.year(), date.month0() / 3 + 1),
            Self::Year => date.year().to_string(),
        })
    }
}

/// How rows are parted. The model need not use the column.
#[derive(Clone, Debug, PartialEq)]
pub struct Segmenting {
    pub(crate) column: String,
    /// With how the dates are read.
    periods: Option<(Period, Attribute)>,
}

impl Segmenting {
    /// By a column's values as they are written, or else by the periods that its dates are in.
    pub fn new(column: &str, period: Option<Period>) -> Result<Self> {
        let periods = period.map(|period| date_column(column).map(|dates| (period, dates))).transpose()?;
        Ok(Self { column: column.to_owned(), periods })
    }

    pub(crate) fn reading<'a>(by: Option<&'a Self>, reader: QueryReader<'a>) -> Result<QueryReader<'a>> {
        let Some(by) = by else { return Ok(reader) };
        reader.segmented(&by.column, by.periods.as_ref().map(|periods| &periods.1))
    }
}

/// The segments that a table has shown so far, numbered as they came.
#[derive(Default)]
pub(crate) struct Segments(HashMap<Option<String>, usize>);

impl Segments {
    /// Each row's.
    pub fn of(&mut self, by: &Segmenting, batch: &QueryBatch<'_>) -> Result<Vec<usize>> {
        let number = |row: usize| {
            let name = match &by.periods {
                Some((period, _)) => period.name_at(batch.dates[row]),
                None => batch.segment_text(row),
            };
            let next = self.0.len();
            let number = *self.0.entry(name.filter(|name| name != MISSING_NAME)).or_insert(next);
            (number < MOST_SEGMENTS).then_some(number).ok_or_else(|| {
                let cause = format!("it parts the rows into more than {} groups", grouped(MOST_SEGMENTS));
                let advice = remedy!["name a column with fewer values, or for dates add ", (Control::Period, "month")];
                Error::limit(cause).in_column(None, Some(&by.column)).advise(advice)
            })
        };
        (0..batch.query.rows()).map(number).collect()
    }

    /// Their names and numbers: numbers by size, then texts, then the rows without a value.
    pub fn in_order(self) -> Vec<(String, usize)> {
        let mut all = Vec::from_iter(self.0);
        let size = |name: &Option<String>| name.as_ref().and_then(|name| name.parse().ok()).unwrap_or(f64::INFINITY);
        all.sort_by(|(a, _), (b, _)| size(a).total_cmp(&size(b)).then((a.is_none(), a).cmp(&(b.is_none(), b))));
        all.into_iter().map(|(name, number)| (name.unwrap_or_else(|| MISSING_NAME.to_owned()), number)).collect()
    }
}
