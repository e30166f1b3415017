//! Rows of text cells, kept in one buffer so that no cell is a string of its own.

use crate::error::Result;

/// One row as its format gives it.
#[derive(Clone, Debug, Default)]
pub struct Record {
    pub line: u64,
    pub(super) text: String,
    /// Where each cell ends in `text`.
    pub(super) ends: Vec<usize>,
}

#[inline]
fn trimmed(cell: &str) -> &str {
    match cell.as_bytes() {
        [first, .., last] if first.is_ascii_graphic() && last.is_ascii_graphic() => cell,
        _ => cell.trim_matches(|letter: char| letter.is_whitespace() || matches!(letter, '\u{feff}' | '\u{200b}')),
    }
}

impl Record {
    pub fn start(&mut self, line: u64) {
        self.line = line;
        self.text.clear();
        self.ends.clear();
    }

    pub fn push(&mut self, cell: &str) {
        self.text.push_str(cell);
        self.ends.push(self.text.len());
    }

    /// Starts again with these cells, in order of position, and blanks between them.
    pub fn fill(&mut self, line: u64, width: usize, cells: impl IntoIterator<Item = (usize, String)>) {
        self.start(line);
        for (position, cell) in cells {
            self.ends.resize(position, self.text.len());
            self.push(&cell);
        }
        self.ends.resize(width, self.text.len());
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// A cell without the spaces around it; empty past the row's end.
    pub fn cell(&self, index: usize) -> &str {
        let Some(&end) = self.ends.get(index) else { return "" };
        trimmed(&self.text[index.checked_sub(1).map_or(0, |before| self.ends[before])..end])
    }

    pub fn cells(&self) -> impl Iterator<Item = &str> + Clone {
        (0..self.len()).map(|index| self.cell(index))
    }

    /// The number of cells that are not blank.
    pub fn filled(&self) -> usize {
        self.cells().filter(|cell| !cell.is_empty()).count()
    }

    /// The number of cells up to the last that is not blank.
    pub fn used(&self) -> usize {
        (0..self.len()).rfind(|&index| !self.cell(index).is_empty()).map_or(0, |last| last + 1)
    }
}

/// A format's rows, one after another.
pub trait Records: Send {
    /// Replaces `record` with the next row. Returns false at the end.
    fn read(&mut self, record: &mut Record) -> Result<bool>;
}

/// Some thousands of rows of one width.
#[derive(Debug, Default)]
pub struct Batch {
    width: usize,
    text: String,
    /// Where each cell starts, row after row, and where the last ends.
    bounds: Vec<u32>,
    lines: Vec<u64>,
}

impl Batch {
    pub(super) fn start(&mut self, width: usize) {
        self.width = width;
        self.text.clear();
        self.bounds.clear();
        self.bounds.push(0);
        self.lines.clear();
    }

    /// Takes the record's first `width` cells, and blanks for any that it lacks.
    pub(super) fn push(&mut self, record: &Record) {
        let (offset, kept) = (self.text.len(), &record.ends[..self.width.min(record.len())]);
        self.text.push_str(&record.text[..kept.last().copied().unwrap_or(0)]);
        self.bounds.extend(kept.iter().map(|end| (offset + end) as u32));
        self.bounds.extend(std::iter::repeat_n(self.text.len() as u32, self.width - kept.len()));
        self.lines.push(record.line);
    }

    pub(super) fn bytes(&self) -> usize {
        self.text.len()
    }

    pub fn rows(&self) -> usize {
        self.lines.len()
    }

    #[inline]
    pub fn line(&self, row: usize) -> u64 {
        self.lines[row]
    }

    /// A cell without the spaces around it.
    #[inline]
    pub fn cell(&self, row: usize, column: usize) -> &str {
        let at = row * self.width + column;
        trimmed(&self.text[self.bounds[at] as usize..self.bounds[at + 1] as usize])
    }
}
