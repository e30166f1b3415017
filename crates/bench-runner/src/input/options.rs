use clap::Args;
use serde::{Deserialize, Serialize};

use super::number::{Mark, Spelling};
use crate::error::{Error, Result};
use crate::words::quoted;

/// How to read a file. A `[[dataset]]` has the same keys.
#[derive(Args, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[command(next_help_heading = "Reading the data", about = None, long_about = None)]
pub struct ReadOptions {
    /// The class column, by name or by position from 1 [default: the last]
    #[arg(long, value_name = "COLUMN")]
    pub target: Option<String>,
    /// Columns to read as categories even if they hold numbers
    #[arg(long, value_name = "A,B")]
    pub categorical: Vec<String>,
    /// Columns to leave out
    #[arg(long, value_name = "A,B")]
    pub ignore: Vec<String>,
    /// Cells that mean "no value", besides blank, ? and NA
    #[arg(long, value_name = "TOKEN,TOKEN", value_delimiter = ',', allow_hyphen_values = true)]
    pub missing: Vec<String>,
    /// Read ? or NA as an ordinary value
    #[arg(long, value_name = "TOKEN", value_delimiter = ',', allow_hyphen_values = true)]
    pub not_missing: Vec<String>,
    /// One character, or tab or space [default: found in the file]
    #[arg(long, value_name = "CHARACTER")]
    pub delimiter: Option<String>,
    /// The decimal mark, . or , (the other may then group thousands) [default: found in the file]
    #[arg(long, value_name = "MARK")]
    pub decimal: Option<String>,
    /// The text encoding, such as windows-1252 [default: UTF-8, or what a byte order mark says]
    #[arg(long, value_name = "NAME")]
    pub encoding: Option<String>,
    /// A workbook's sheet, by name or by position from 1 [default: the first with data]
    #[arg(long, value_name = "SHEET")]
    pub sheet: Option<String>,
    /// The first row is data; the columns are named V1, V2 and so on
    #[arg(long)]
    pub no_header: bool,
    /// The first row holds the names, although it looks like data
    #[arg(long, conflicts_with = "no_header")]
    pub header: bool,
}

impl ReadOptions {
    pub(super) fn delimiter(&self) -> Result<Option<u8>> {
        let parse = |text: &String| match text.as_str() {
            "tab" | "\\t" => Ok(b'\t'),
            "space" => Ok(b' '),
            "comma" => Ok(b','),
            "semicolon" => Ok(b';'),
            one if one.len() == 1 && !one.contains(['"', '\n', '\r']) => Ok(one.as_bytes()[0]),
            other => Err(Error::input(format_args!(
                "the delimiter {} is not one ASCII character, tab or space",
                quoted(other)
            ))),
        };
        self.delimiter.as_ref().map(parse).transpose()
    }

    pub(super) fn decimal(&self) -> Result<Option<Mark>> {
        let parse = |text: &String| match text.as_str() {
            "." | "point" | "dot" => Ok(Mark::Point),
            "," | "comma" => Ok(Mark::Comma),
            other => Err(Error::input(format_args!("the decimal mark {} is neither \".\" nor \",\"", quoted(other)))),
        };
        self.decimal.as_ref().map(parse).transpose()
    }

    pub(super) fn encoding(&self) -> Result<Option<&'static encoding_rs::Encoding>> {
        let parse = |label: &String| {
            // People write latin-1 and utf_8 as Python does.
            let spellings = [label.clone(), label.replace('_', "-"), label.replace(['-', '_'], "")];
            let found =
                spellings.iter().find_map(|label| encoding_rs::Encoding::for_label_no_replacement(label.as_bytes()));
            found.ok_or_else(|| {
                Error::input(format_args!(
                    "the encoding {} is unknown; try windows-1252, utf-16le or shift_jis",
                    quoted(label)
                ))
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
        self.delimiter().and(self.decimal()).and(self.encoding()).map(|_| ())
    }
}

/// The cells that mean "no value". A blank cell always does.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "Vec<String>", into = "Vec<String>")]
pub struct Missing {
    tokens: Vec<String>,
    /// So that `-999` also covers `-999.0`.
    numbers: Vec<f64>,
}

const USUAL_TOKENS: [&str; 2] = ["?", "NA"];

impl Default for Missing {
    fn default() -> Self {
        USUAL_TOKENS.map(str::to_owned).to_vec().into()
    }
}

impl From<Vec<String>> for Missing {
    fn from(tokens: Vec<String>) -> Self {
        Self {
            numbers: tokens.iter().filter_map(|token| Spelling::of(token, None)).map(|number| number.value).collect(),
            tokens,
        }
    }
}

impl From<Missing> for Vec<String> {
    fn from(missing: Missing) -> Self {
        missing.tokens
    }
}

impl Missing {
    pub fn with(&self, options: &ReadOptions) -> Self {
        let mut tokens = self.tokens.clone();
        for token in options.missing.iter().map(|token| token.trim()).filter(|token| !token.is_empty()) {
            if !tokens.iter().any(|known| known == token) {
                tokens.push(token.to_owned());
            }
        }
        tokens.retain(|token| !options.not_missing.iter().any(|kept| kept.trim() == token));
        tokens.into()
    }

    pub fn tokens(&self) -> &[String] {
        &self.tokens
    }

    pub fn covers(&self, cell: &str) -> bool {
        let is_code =
            || self.has_numbers() && Spelling::of(cell, None).is_some_and(|number| self.covers_number(number.value));
        cell.is_empty() || self.tokens.iter().any(|token| token == cell) || is_code()
    }

    /// A file that declares `NA` as a value means it, unless the user says otherwise.
    pub(super) fn covers_declared(&self, value: &str) -> bool {
        !USUAL_TOKENS.contains(&value) && self.covers(value)
    }

    pub(super) fn has_numbers(&self) -> bool {
        !self.numbers.is_empty()
    }

    #[inline]
    pub(super) fn covers_number(&self, number: f64) -> bool {
        self.numbers.contains(&number)
    }
}
