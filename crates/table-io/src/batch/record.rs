//! Rows of text cells, kept in one buffer so that no cell is a string of its own.

use unicode_normalization::UnicodeNormalization;

use super::values::CellType;
use crate::formats::split::cell_ends;
use crate::problem::{Result, Warning};

/// One row as its format gives it.
#[derive(Clone, Debug, Default)]
pub struct Record {
    pub line: u64,
    /// Each cell is followed by one byte of no meaning, so that a plain line can be taken as it is.
    pub(crate) text: String,
    /// Where each cell ends in `text`, after that byte.
    pub(crate) ends: Vec<usize>,
    /// The types of the first cells, in a workbook. The rest are text.
    pub(crate) stored: Vec<CellType>,
    /// The weight that the file gives the row, unless that is 1.
    pub(crate) weight: Option<f64>,
}

/// What is taken off both ends of a cell: Unicode's white space, and two marks without width.
pub const PADDING: &str = "\t\n\u{b}\u{c}\r \u{85}\u{a0}\u{1680}\u{2000}\u{2001}\u{2002}\u{2003}\u{2004}\u{2005}\u{2006}\
                           \u{2007}\u{2008}\u{2009}\u{200a}\u{200b}\u{2028}\u{2029}\u{202f}\u{205f}\u{3000}\u{feff}";
/// The no-break spaces, which are read as plain ones.
pub const SPACES: [char; 2] = ['\u{a0}', '\u{202f}'];

/// One spelling for what looks the same: accents that can be stored in two ways, and no-break spaces.
pub fn composed(text: &str) -> String {
    // Nothing before the combining accents has a second spelling.
    if text.is_ascii() || text.chars().all(|letter| letter < '\u{300}' && !SPACES.contains(&letter)) {
        text.to_owned()
    } else {
        text.nfc().map(|letter| if SPACES.contains(&letter) { ' ' } else { letter }).collect()
    }
}

/// The name that a class or a category of this spelling is given.
pub fn name_as_read(text: &str) -> String {
    composed(trimmed(text))
}

#[inline]
pub fn trimmed(cell: &str) -> &str {
    match cell.as_bytes() {
        [first, .., last] if first.is_ascii_graphic() && last.is_ascii_graphic() => cell,
        _ => cell.trim_matches(|letter: char| !letter.is_ascii_graphic() && PADDING.contains(letter)),
    }
}

impl Record {
    pub fn start(&mut self, line: u64) {
        self.line = line;
        self.text.clear();
        self.ends.clear();
        self.stored.clear();
        self.weight = None;
    }

    pub fn push(&mut self, cell: &str) {
        self.text.push_str(cell);
        self.text.push(',');
        self.ends.push(self.text.len());
    }

    /// Takes the cells of a line that has no quote marks.
    pub(crate) fn split(&mut self, line: &str, delimiter: u8) {
        self.text.push_str(line);
        self.text.push(char::from(delimiter));
        cell_ends(self.text.as_bytes(), delimiter, &mut self.ends);
    }

    /// Starts again with these cells, in order of position, and blanks between them.
    pub fn fill(&mut self, line: u64, width: usize, cells: impl IntoIterator<Item = (usize, String)>) {
        self.start(line);
        for (position, cell) in cells {
            (self.len()..position).for_each(|_| self.push(""));
            self.push(&cell);
        }
        (self.len()..width).for_each(|_| self.push(""));
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// A cell without the spaces around it; empty past the row's end.
    pub fn cell(&self, index: usize) -> &str {
        trimmed(self.untrimmed(index))
    }

    pub(crate) fn untrimmed(&self, index: usize) -> &str {
        let Some(&end) = self.ends.get(index) else { return "" };
        &self.text[index.checked_sub(1).map_or(0, |before| self.ends[before])..end - 1]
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

    /// A doubt about the rows so far.
    fn warning(&self) -> Option<Warning> {
        None
    }
}
