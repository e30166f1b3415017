//! Rows as CSV text that a spreadsheet will not run.

use rayon::prelude::*;

use super::rows::RowWriter;
use crate::batch::values::Values;
use crate::source::frame::Frame;

/// Rows that one thread turns into text at a time.
const PIECE_ROWS: usize = 512;

/// Whether a spreadsheet would run the text as a formula. Labels such as `-1`, `+1` and `+` it would not.
pub fn is_formula(text: &str) -> bool {
    let shown = text.trim_start_matches(' ');
    let harmless =
        || shown.parse::<f64>().is_ok_and(f64::is_finite) || shown.chars().all(|letter| matches!(letter, '+' | '-'));
    shown.starts_with(['=', '@', '\t', '\r']) || (shown.starts_with(['+', '-']) && !harmless())
}

/// CSV text in the making.
#[derive(Default)]
pub struct Csv {
    /// The rows so far.
    pub text: String,
    started: bool,
}

impl Csv {
    fn raw(&mut self, cell: &str) -> &mut Self {
        if std::mem::replace(&mut self.started, true) {
            self.text.push(',');
        }
        self.text.push_str(cell);
        self
    }
}

impl RowWriter for Csv {
    fn blank(&mut self) -> &mut Self {
        self.raw("")
    }

    /// Quoted if need be, and behind an apostrophe if it is a formula.
    fn text(&mut self, cell: &str) -> &mut Self {
        let guard = if is_formula(cell) { "'" } else { "" };
        // Semicolons and tabs are quoted too, for spreadsheets that would split on them.
        if cell.bytes().any(|byte| matches!(byte, b',' | b'"' | b'\n' | b'\r' | b';' | b'\t')) {
            return self.raw(&format!("\"{guard}{}\"", cell.replace('"', "\"\"")));
        }
        self.raw(guard).text.push_str(cell);
        self
    }

    fn count(&mut self, count: impl Into<u64>) -> &mut Self {
        self.raw(itoa::Buffer::new().format(count.into()))
    }

    /// With the digits that read back as the same double.
    fn number(&mut self, number: f64) -> &mut Self {
        if number.is_nan() { self.blank() } else { self.raw(zmij::Buffer::new().format(number)) }
    }

    fn end(&mut self) {
        self.text.push('\n');
        self.started = false;
    }
}

impl Frame {
    /// As CSV, with any text that a spreadsheet would run kept as text.
    pub fn csv(&self) -> String {
        self.csv_pieces(true).concat()
    }

    /// Its rows as pieces of CSV, with or without the names above them.
    pub fn csv_pieces(&self, with_header: bool) -> Vec<String> {
        let mut header = Csv::default();
        if with_header {
            self.columns.iter().fold(&mut header, |line, column| line.text(&column.0)).end();
        }
        let piece = |start: usize| {
            let mut csv = Csv::default();
            for row in start..self.rows().min(start + PIECE_ROWS) {
                for (_, values) in &self.columns {
                    match &**values {
                        Values::Numbers(numbers) => csv.number(numbers.get(row)),
                        Values::Wholes(wholes) => match wholes.get(row).map(u64::try_from) {
                            Some(Ok(count)) => csv.count(count),
                            _ => csv.text(&values.text(row)),
                        },
                        _ => csv.text(&values.text(row)),
                    };
                }
                csv.end();
            }
            csv.text
        };
        let mut pieces = vec![header.text];
        pieces.par_extend((0..self.rows()).into_par_iter().step_by(PIECE_ROWS).map(piece));
        pieces
    }
}
