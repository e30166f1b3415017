use nb_core::Weighting;
use serde::Serialize;

use crate::cells::dates::DateOrder;
use crate::cells::number::{Mark, Spelling};
use crate::problem::{Control, Error, Result, remedy};
use crate::words::quoted;

/// How to read a file. A `[[dataset]]` has the same keys.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
#[allow(missing_docs, reason = "`ReadOptions::ALL` describes each")]
pub struct ReadOptions {
    pub target: Option<String>,
    pub categorical: Vec<String>,
    pub numeric: Vec<String>,
    pub text: Vec<String>,
    pub ignore: Vec<String>,
    pub r#use: Vec<String>,
    pub weight: Option<String>,
    pub count: Option<String>,
    pub missing: Vec<String>,
    pub not_missing: Vec<String>,
    pub delimiter: Option<String>,
    pub decimal: Option<String>,
    pub dates: Option<String>,
    pub encoding: Option<String>,
    pub sheet: Option<String>,
    pub no_header: bool,
    pub header: bool,
}

/// One of the [`ReadOptions`], as a front offers it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ReadOption {
    /// Which one.
    pub control: Control,
    /// What it takes.
    pub arity: Arity,
    /// A placeholder for its value.
    pub value: &'static str,
    /// What it does, with any default.
    pub help: &'static str,
}

/// What an option takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arity {
    /// Nothing.
    Switch,
    /// One value.
    One,
    /// Lists of columns. A list is split at its commas unless it is itself a column's name.
    Columns,
    /// Whole tokens.
    Tokens,
}

const fn option(control: Control, arity: Arity, value: &'static str, help: &'static str) -> ReadOption {
    ReadOption { control, arity, value, help }
}

impl ReadOptions {
    /// Every option. Flags, config keys and the form's fields are made from this.
    #[rustfmt::skip]
    pub const ALL: &[ReadOption] = &[
        option(Control::Target, Arity::One, "COLUMN", "The class column, by name or by position from 1 [default: the last]"),
        option(Control::Categorical, Arity::Columns, "A,B", "Columns to read as categories even if they hold numbers"),
        option(Control::Numeric, Arity::Columns, "A,B", "Columns to read as numbers even if they look like codes"),
        option(Control::Text, Arity::Columns, "A,B", "Columns to read as words [default: those that look like sentences]"),
        option(Control::Ignore, Arity::Columns, "A,B", "Columns to leave out"),
        option(Control::Use, Arity::Columns, "A,B", "Columns to use although they look like IDs or names"),
        option(Control::Weight, Arity::One, "COLUMN", "A column that says how much each row matters beside the others; its scale changes nothing"),
        option(Control::Count, Arity::One, "COLUMN", "A column that says how many times each row was seen"),
        option(Control::Missing, Arity::Tokens, "TOKEN,TOKEN", "Cells that mean \"no value\", besides blank, ? and NA"),
        option(Control::NotMissing, Arity::Tokens, "TOKEN", "Read ?, NA, NULL or a like word as an ordinary value"),
        option(Control::Delimiter, Arity::One, "CHARACTER", "One character, or tab or space [default: found in the file]"),
        option(Control::Decimal, Arity::One, "MARK", "The decimal mark, . or , (the other may then group thousands) [default: found in the file]"),
        option(Control::Dates, Arity::One, "ORDER", "The order in dates such as 03/04/2026: dmy, mdy or ymd [default: found in the column]"),
        option(Control::Encoding, Arity::One, "NAME", "The text encoding, such as windows-1252 [default: UTF-8, or what a byte order mark says]"),
        option(Control::Sheet, Arity::One, "SHEET", "A workbook's sheet, by name or by position from 1 [default: the first with data]"),
        option(Control::NoHeader, Arity::Switch, "", "The first row is data; the columns are named V1, V2 and so on"),
        option(Control::Header, Arity::Switch, "", "The first row holds the names, although it looks like data"),
    ];

    /// Gives one of [`ALL`](Self::ALL) its values, or turns a switch on.
    pub fn set(&mut self, control: Control, values: &[String]) {
        let one = values.last().cloned();
        match control {
            Control::Target => self.target = one,
            Control::Categorical => self.categorical = values.to_vec(),
            Control::Numeric => self.numeric = values.to_vec(),
            Control::Text => self.text = values.to_vec(),
            Control::Ignore => self.ignore = values.to_vec(),
            Control::Use => self.r#use = values.to_vec(),
            Control::Weight => self.weight = one,
            Control::Count => self.count = one,
            Control::Missing => self.missing = values.to_vec(),
            Control::NotMissing => self.not_missing = values.to_vec(),
            Control::Delimiter => self.delimiter = one,
            Control::Decimal => self.decimal = one,
            Control::Dates => self.dates = one,
            Control::Encoding => self.encoding = one,
            Control::Sheet => self.sheet = one,
            Control::NoHeader => self.no_header = true,
            Control::Header => self.header = true,
            _ => {}
        }
    }

    /// The same from one line of text, in which commas separate tokens.
    pub fn set_typed(&mut self, option: &ReadOption, text: &str) {
        match option.arity {
            Arity::Tokens => self.set(option.control, &text.split(',').map(str::to_owned).collect::<Vec<_>>()),
            Arity::Switch if text == "false" => {}
            _ => self.set(option.control, &[text.to_owned()]),
        }
    }

    /// The column of weights or of counts, with the option that names it.
    pub(crate) fn weight_column(&self) -> Result<Option<(&str, Control, Weighting)>> {
        match (&self.weight, &self.count) {
            (Some(_), Some(_)) => Err(Error::invalid("rows cannot have both weights and counts").advise(remedy![
                "give ",
                Control::Weight,
                " or ",
                Control::Count
            ])),
            (Some(name), None) => Ok(Some((name, Control::Weight, Weighting::Relative))),
            (None, name) => Ok(name.as_deref().map(|name| (name, Control::Count, Weighting::Counts))),
        }
    }

    pub(crate) fn delimiter(&self) -> Result<Option<u8>> {
        let parse = |text: &String| match text.as_str() {
            "tab" | "\\t" => Ok(b'\t'),
            "space" => Ok(b' '),
            "comma" => Ok(b','),
            "semicolon" => Ok(b';'),
            one if one.len() == 1 && !one.contains(['"', '\n', '\r']) => Ok(one.as_bytes()[0]),
            other => Err(Error::invalid(format_args!(
                "the delimiter {} is not one ASCII character, tab or space",
                quoted(other)
            ))),
        };
        self.delimiter.as_ref().map(parse).transpose()
    }

    pub(crate) fn decimal(&self) -> Result<Option<Mark>> {
        let parse = |text: &String| match text.as_str() {
            "." | "point" | "dot" => Ok(Mark::Point),
            "," | "comma" => Ok(Mark::Comma),
            other => Err(Error::invalid(format_args!("the decimal mark {} is neither \".\" nor \",\"", quoted(other)))),
        };
        self.decimal.as_ref().map(parse).transpose()
    }

    pub(crate) fn dates(&self) -> Result<Option<DateOrder>> {
        let parse = |text: &String| {
            DateOrder::ALL.into_iter().find(|order| text.eq_ignore_ascii_case(order.key())).ok_or_else(|| {
                Error::invalid(format_args!("the order of dates {} is unknown", quoted(text)))
                    .advise("write dmy, mdy or ymd")
            })
        };
        self.dates.as_ref().map(parse).transpose()
    }

    pub(crate) fn encoding(&self) -> Result<Option<&'static encoding_rs::Encoding>> {
        let parse = |label: &String| {
            // People write latin-1 and utf_8 as Python does.
            let spellings = [label.clone(), label.replace('_', "-"), label.replace(['-', '_'], "")];
            let found =
                spellings.iter().find_map(|label| encoding_rs::Encoding::for_label_no_replacement(label.as_bytes()));
            found.ok_or_else(|| {
                Error::invalid(format_args!("the encoding {} is unknown", quoted(label)))
                    .advise("try windows-1252, utf-16le or shift_jis")
            })
        };
        self.encoding.as_ref().map(parse).transpose()
    }

    /// A cell as a number, for a file whose decimal mark is beyond doubt.
    pub fn number(&self, cell: &str) -> Option<f64> {
        Spelling::of(cell, self.decimal().ok()?).map(|spelling| spelling.value)
    }

    /// Refuses values that no file could be read with.
    pub fn check(&self) -> Result<()> {
        self.delimiter()
            .and(self.decimal())
            .and(self.dates())
            .and(self.encoding())
            .and(self.weight_column())
            .map(|_| ())
    }
}
