//! A table of texts, for the terminal and for Markdown.

use std::collections::BTreeSet;

use table_io::words::{counted, printable};
use unicode_width::UnicodeWidthStr;

/// A page shows at most so many rows of a table, and so many letters of a cell.
const PAGE_ROWS: usize = 60;
const PAGE_LETTERS: usize = 160;

/// Rounded figures and words, ready to be shown.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Table {
    /// Empty if it has none.
    pub title: String,
    /// How to read it.
    pub note: String,
    /// The columns' names.
    pub headers: Vec<String>,
    /// The first so many columns hold words and are set left; the rest hold figures.
    pub word_columns: usize,
    /// A cell for each column.
    pub rows: Vec<Vec<String>>,
    /// Whether it belongs in a short account of a study, and not just in the full report.
    pub is_main: bool,
    /// The name of its own file, without an ending.
    pub(crate) file: String,
    /// Rows and columns.
    pub(crate) bold: BTreeSet<(usize, usize)>,
    /// Whether its last row sums up the others.
    pub(crate) has_footer: bool,
}

/// Users' text with everything escaped that Markdown would act on.
pub fn markdown_text(text: &str) -> String {
    let letters: Vec<char> = printable(text).chars().collect();
    let inside_word = |at: usize| {
        at > 0 && letters[at - 1].is_alphanumeric() && letters.get(at + 1).is_some_and(|next| next.is_alphanumeric())
    };
    let escaped = letters.iter().enumerate().map(|(at, &letter)| match letter {
        '<' => "&lt;".to_owned(),
        '>' => "&gt;".to_owned(),
        '&' => "&amp;".to_owned(),
        '_' if inside_word(at) => letter.to_string(),
        '\\' | '|' | '*' | '_' | '`' | '[' | ']' | '~' | '$' | '#' => format!("\\{letter}"),
        _ => letter.to_string(),
    });
    escaped.collect()
}

#[derive(askama::Template)]
#[template(path = "table.html")]
struct Html<'a> {
    table: &'a Table,
}

impl Table {
    /// A table without rows.
    pub fn new<S: ToString>(title: &str, word_columns: usize, headers: impl IntoIterator<Item = S>) -> Self {
        Self {
            title: title.to_owned(),
            word_columns,
            headers: headers.into_iter().map(|header| header.to_string()).collect(),
            ..Self::default()
        }
    }

    pub(crate) fn noted(self, note: impl ToString) -> Self {
        Self { note: note.to_string(), ..self }
    }

    pub(crate) fn filed(self, file: impl ToString) -> Self {
        Self { file: file.to_string(), ..self }
    }

    pub(crate) fn is_bold(&self, row: &usize, column: &usize) -> bool {
        self.bold.contains(&(*row, *column))
    }

    /// The same table with these rows.
    #[must_use]
    pub fn with_rows(self, rows: impl IntoIterator<Item = Vec<String>>) -> Self {
        Self { rows: rows.into_iter().collect(), ..self }
    }

    /// Leaves out the columns that no row fills.
    #[must_use]
    pub fn without_empty_columns(mut self) -> Self {
        for column in (0..self.headers.len()).rev() {
            if self.rows.iter().all(|row| row[column].is_empty()) {
                self.rows.iter_mut().chain([&mut self.headers]).for_each(|row| drop(row.remove(column)));
                self.word_columns -= usize::from(column < self.word_columns);
            }
        }
        self
    }

    /// As much of it as a page shows. A column may have thousands of values, in its rows or in one group's label.
    pub(crate) fn abridged(&self) -> Self {
        let cell = |text: &String| match text.char_indices().nth(PAGE_LETTERS) {
            Some((end, _)) => format!("{} …", &text[..text[..end].rfind(", ").map_or(end, |comma| comma + 1)]),
            None => text.clone(),
        };
        let shown = if self.is_main { self.rows.len() } else { self.rows.len().min(PAGE_ROWS) };
        let rest = (shown < self.rows.len())
            .then(|| format!(" These are the first {shown} of {}.", counted(self.rows.len(), "line")));
        let rows = self.rows[..shown].iter().map(|row| row.iter().map(cell).collect()).collect();
        Self { note: self.note.clone() + &rest.unwrap_or_default(), rows, ..self.clone() }
    }

    /// One of which a page shows every row.
    pub(crate) fn whole(self) -> Self {
        Self { is_main: true, ..self }
    }

    pub(crate) fn holds_words(&self, column: &usize) -> bool {
        *column < self.word_columns
    }

    /// The header and the rows, escaped and padded. One very long cell does not widen its column.
    fn aligned(&self, escape: fn(&str) -> String, emphasis: &str) -> Vec<Vec<String>> {
        let mut cells: Vec<Vec<String>> = std::iter::once(&self.headers)
            .chain(&self.rows)
            .map(|row| row.iter().map(|cell| escape(cell)).collect())
            .collect();
        for &(row, column) in &self.bold {
            cells
                .get_mut(row + 1)
                .and_then(|row| row.get_mut(column))
                .into_iter()
                .for_each(|cell| *cell = format!("{emphasis}{cell}{emphasis}"));
        }
        let widths: Vec<usize> = (0..self.headers.len())
            .map(|column| cells.iter().map(|row| row[column].width()).filter(|&width| width <= 100).max().unwrap_or(0))
            .collect();
        let pad = |(column, cell): (usize, String)| {
            let spaces = " ".repeat(widths[column].saturating_sub(cell.width()));
            if self.holds_words(&column) { cell + &spaces } else { spaces + &cell }
        };
        cells.into_iter().map(|row| row.into_iter().enumerate().map(pad).collect()).collect()
    }

    /// As an HTML fragment without the title, in which users' text stays text.
    pub fn html(&self) -> String {
        Html { table: self }.to_string()
    }

    /// Aligned for a terminal.
    pub fn text(&self) -> String {
        let mut rows = self.aligned(printable, "");
        rows.insert(1, rows[0].iter().map(|header| "-".repeat(header.width())).collect());
        let title = (!self.title.is_empty()).then(|| printable(&self.title));
        title
            .into_iter()
            .chain(rows.iter().map(|row| row.join("  ")))
            .map(|line| line.trim_end().to_owned() + "\n")
            .collect()
    }

    pub(crate) fn markdown(&self) -> String {
        let mut rows = self.aligned(markdown_text, "**");
        let rule = |(column, header): (usize, &String)| {
            "-".repeat(header.width().max(3) - 1) + if self.holds_words(&column) { "-" } else { ":" }
        };
        rows.insert(1, rows[0].iter().enumerate().map(rule).collect());
        let lines: String = rows.iter().map(|row| format!("| {} |\n", row.join(" | "))).collect();
        format!("## {}\n\n{}\n\n{lines}", markdown_text(&self.title), markdown_text(&self.note))
    }
}

/// A figure to so many decimals; empty for NaN.
pub fn fixed(number: f64, decimals: usize) -> String {
    if number.is_nan() { String::new() } else { format!("{number:.decimals$}") }
}

/// A score to four decimals, or to three digits where those would show fewer than two; empty for NaN.
pub fn figure(number: f64) -> String {
    if number == 0.0 || number.is_nan() || (0.000_95..1e9).contains(&number.abs()) {
        fixed(number + 0.0, 4)
    } else {
        format!("{number:.2e}")
    }
}

/// A difference of our own scores, which is 0 if it is only their rounding.
pub fn snapped(difference: f64) -> f64 {
    if difference.abs() < 1e-13 { 0.0 } else { difference }
}

/// Whole points as they are, and others to two decimals; empty for NaN.
pub fn points_text(points: f64) -> String {
    fixed(points, if points.fract() == 0.0 { 0 } else { 2 })
}

pub fn ratio(ratio: Option<f64>) -> String {
    ratio.map(|ratio| ratio.to_string()).unwrap_or_default()
}

pub fn percent(share: f64) -> String {
    if share.is_nan() { String::new() } else { format!("{:.1}%", 100.0 * share) }
}

pub fn range([low, high]: [f64; 2]) -> String {
    if low.is_nan() { String::new() } else { format!("{} to {}", figure(low), figure(high)) }
}

fn whole(weight: f64) -> Option<u64> {
    Some(weight as u64).filter(|&count| count as f64 == weight)
}

/// A sum of weights, which is a count of rows unless they are fractional.
pub fn weight_text(weight: f64) -> String {
    whole(weight).map_or_else(|| nb_core::readable(weight), |count| count.to_string())
}

pub fn weight_json(weight: f64) -> serde_json::Value {
    whole(weight).map_or(weight.into(), Into::into)
}

pub const SMALLEST_P: f64 = 0.0001;

pub fn p_value(p: f64) -> String {
    if p < SMALLEST_P { format!("<{SMALLEST_P}") } else { fixed(p, 4) }
}
