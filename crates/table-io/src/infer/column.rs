//! Collects one column's cells, and decides whether it holds numbers, dates or categories.

use discretize::Strided;

use super::calendar::Calendar;
use super::codes::{self, Padding, Verdict};
use super::na::{self, NaEvidence};
use super::texts::{Texts, stray};
use crate::batch::Batch;
use crate::batch::heading::Declared;
use crate::batch::values::CellType;
use crate::cells::amounts::{self, Notation};
use crate::cells::decimal::Numbers;
use crate::cells::number::Marks;
use crate::cells::rules::Rules;
use crate::problem::site::{CellError, CellWarning};

/// After this many distinct cells that are all numbers, a column stops keeping their text.
const NUMBERS_THAT_DECIDE: usize = 64;

pub enum ColumnCells {
    Numbers(Numbers, Marks),
    /// A whole typed column of floats, which is not copied.
    Shared(Strided),
    Moments(Vec<f64>, Calendar),
    Texts(Texts),
}

/// The type that the user gives a column.
#[derive(Clone, Copy, PartialEq)]
pub enum Stated {
    Nothing,
    Categorical,
    Numeric,
    Text,
}

pub struct ColumnBuilder {
    pub cells: ColumnCells,
    pub stated: Stated,
    /// Whether texts may yet turn out to be numbers or dates.
    is_open: bool,
    /// Absent where digits cannot be codes.
    padding: Option<Padding>,
    /// Whether its first cells have yet to show if they are too long for floats.
    may_be_long: bool,
    /// Whether its cells are judged by their text, although the file stores them as numbers.
    is_long: bool,
    /// How the numbers were written, if with a unit or quote marks.
    pub notation: Option<Notation>,
    pub has_durations: bool,
}

impl ColumnBuilder {
    pub fn new(declared: &Declared, stated: Stated, rules: Rules<'_>) -> Self {
        let texts = || ColumnCells::Texts(Texts::default());
        let numbers = || ColumnCells::Numbers(Numbers::default(), Marks::default());
        let (cells, is_open) = match (declared, stated) {
            (_, Stated::Text) => (texts(), false),
            (Declared::Numeric | Declared::Durations, Stated::Nothing | Stated::Numeric)
            | (Declared::Booleans, Stated::Numeric) => (numbers(), false),
            (_, Stated::Numeric) | (Declared::Nothing, Stated::Nothing) => (texts(), true),
            (Declared::Values(values), _) => (ColumnCells::Texts(Texts::declared(values, rules.missing)), false),
            (Declared::Moments(temporal, _), Stated::Nothing) => {
                (ColumnCells::Moments(Vec::new(), Calendar::new(rules.dates, *temporal)), false)
            }
            _ => (texts(), false),
        };
        let mut builder = Self {
            cells,
            stated,
            is_open,
            padding: (is_open && stated == Stated::Nothing).then(Padding::default),
            may_be_long: *declared == Declared::Numeric && stated == Stated::Nothing,
            is_long: false,
            notation: None,
            has_durations: *declared == Declared::Durations && matches!(stated, Stated::Nothing | Stated::Numeric),
        };
        builder.follow(declared);
        builder
    }

    /// For a column that is known to have an order.
    pub fn rule_out_codes(&mut self) {
        (self.padding, self.may_be_long) = (None, false);
    }

    /// Takes note of what the next file declares.
    pub fn follow(&mut self, declared: &Declared) {
        match &mut self.cells {
            ColumnCells::Moments(_, calendar) => calendar.follow(declared.pattern()),
            ColumnCells::Texts(texts) => texts.has_booleans |= *declared == Declared::Booleans,
            _ => {}
        }
    }

    pub fn extend(&mut self, batch: &Batch, rows: &[usize], cell: usize, rules: Rules<'_>) -> Result<(), CellError> {
        if let ColumnCells::Shared(_) = self.cells {
            let numbers = self.numbers(&mut Vec::new()).unwrap_or_default().to_vec();
            self.cells = ColumnCells::Numbers(numbers.into(), Marks::default());
        }
        if std::mem::take(&mut self.may_be_long) && batch.typed(cell).is_some_and(|typed| typed.0.is_past_floats()) {
            (self.cells, self.is_open, self.is_long) = (ColumnCells::Texts(Texts::default()), true, true);
        }
        if let Some(padding) = &mut self.padding {
            padding.watch(batch, rows, cell, rules.missing);
        }
        let taken = self.extend_texts(batch, rows, cell, rules)?;
        let rows = &rows[taken..];
        match &mut self.cells {
            ColumnCells::Numbers(numbers, marks) => {
                if let Some((floats, _)) = rules.floats(batch, cell)
                    && floats.rows() == rows.len()
                    && numbers.is_empty()
                {
                    self.cells = ColumnCells::Shared(floats.clone());
                    return Ok(());
                }
                rules.read_numbers(batch, rows, cell, numbers, marks).map_err(stray)
            }
            ColumnCells::Moments(moments, calendar) => {
                let text = |at: usize| (batch.cell(rows[at], cell), batch.line(rows[at]));
                moments.extend(calendar.read(rows.iter().map(|&row| batch.stored(row, cell)), text, rules.missing)?);
                Ok(())
            }
            ColumnCells::Shared(_) | ColumnCells::Texts(_) => Ok(()),
        }
    }

    /// Takes rows for as long as the column is texts, and returns how many those were.
    fn extend_texts(
        &mut self,
        batch: &Batch,
        rows: &[usize],
        cell: usize,
        rules: Rules<'_>,
    ) -> Result<usize, CellError> {
        if let ColumnCells::Texts(texts) = &mut self.cells
            && (!self.is_open || self.is_long || batch.keys(cell).is_some())
        {
            return texts.extend(batch, rows.iter().copied(), cell, rules.missing).map(|()| rows.len());
        }
        let keeps_types = !batch.is_plain();
        for (at, &row) in rows.iter().enumerate() {
            let ColumnCells::Texts(texts) = &mut self.cells else { return Ok(at) };
            let known = texts.names.len();
            let code = texts.code(&batch.cell(row, cell), batch.line(row), rules.missing)?;
            if keeps_types && let stored @ (CellType::Number(_) | CellType::Moment(..)) = batch.stored(row, cell) {
                texts.stored.resize(texts.codes.len(), CellType::Text);
                texts.stored.push(stored);
            }
            texts.codes.push(code);
            if known < NUMBERS_THAT_DECIDE
                && texts.names.len() == NUMBERS_THAT_DECIDE
                && !self
                    .padding
                    .as_ref()
                    .is_some_and(|padding| padding.needs_texts() || texts.names.iter().any(|name| codes::is_long(name)))
            {
                self.try_numbers(rules);
            }
        }
        Ok(rows.len())
    }

    fn try_numbers(&mut self, rules: Rules<'_>) {
        if let ColumnCells::Texts(texts) = &self.cells
            && self.is_open
            && let Some((values, marks)) = texts.numbers(rules)
        {
            self.cells = ColumnCells::Numbers(values.into(), marks);
        }
    }

    /// Settles the column's type. Returns a warning, if there is one.
    pub fn finish(&mut self, rules: Rules<'_>) -> Result<Option<CellWarning>, CellError> {
        let kept_na = match &mut self.cells {
            ColumnCells::Texts(texts) if self.stated != Stated::Text => {
                na::settle(texts, rules.missing, NaEvidence::Attributes)
            }
            _ => None,
        };
        Ok(self.settle(rules)?.or(kept_na))
    }

    /// Whether texts that are all numbers look like codes.
    fn verdict(&mut self, rules: Rules<'_>) -> Option<Verdict> {
        if let (ColumnCells::Numbers(numbers, _), Some(padding)) = (&self.cells, &self.padding)
            && padding.needs_texts()
        {
            let texts = padding.texts(numbers.as_floats(&mut Vec::new()));
            let verdict = padding.verdict(&texts);
            if let Some(Verdict::Codes(_)) = verdict {
                self.cells = ColumnCells::Texts(texts);
            }
            return verdict;
        }
        let ColumnCells::Texts(texts) = &self.cells else { return None };
        let may_merge = (self.padding.is_some() || self.is_long) && texts.stored.is_empty();
        let merged = || may_merge.then(|| codes::merged(texts))?.filter(|_| texts.numbers(rules).is_some());
        self.padding.as_ref().and_then(|padding| padding.verdict(texts)).or_else(merged)
    }

    fn settle(&mut self, rules: Rules<'_>) -> Result<Option<CellWarning>, CellError> {
        let doubt = match self.verdict(rules) {
            Some(Verdict::Codes(doubt)) => return Ok(Some(doubt)),
            Some(Verdict::Amounts(doubt)) => Some(doubt),
            None => None,
        };
        self.try_numbers(rules);
        let (ColumnCells::Texts(texts), true) = (&self.cells, self.is_open) else { return Ok(doubt) };
        if let Some((by_code, notation)) = amounts::read(&texts.names, &texts.lines, rules)? {
            self.cells = ColumnCells::Numbers(texts.spread(&by_code).into(), Marks::default());
            self.notation = Some(notation);
            return Ok(doubt);
        }
        let is_numeric = self.stated == Stated::Numeric;
        let mut calendar = Calendar::new(rules.dates, None);
        let doubt = match if is_numeric { Err(None) } else { texts.moments(&mut calendar, rules.missing)? } {
            Ok(moments) => {
                self.cells = ColumnCells::Moments(moments, calendar);
                return Ok(None);
            }
            Err(doubt) => doubt,
        };
        match texts.durations(rules.missing, is_numeric) {
            Some((Some(days), doubt)) => {
                (self.cells, self.has_durations) = (ColumnCells::Numbers(days.into(), Marks::default()), true);
                Ok(doubt)
            }
            Some((None, doubt)) => Ok(doubt),
            None if is_numeric => texts.not_a_number(rules).map_or(Ok(None), Err),
            None => Ok(texts.doubt(rules)?.or(doubt)),
        }
    }

    /// Whether it is numeric only for want of any value.
    pub fn is_empty(&self) -> bool {
        self.stated == Stated::Nothing
            && match &self.cells {
                ColumnCells::Numbers(numbers, _) => numbers.are_all_missing(),
                ColumnCells::Shared(floats) => floats.iter().all(f64::is_nan),
                _ => false,
            }
    }

    /// The numbers or the seconds, which may be written to `scratch`; nothing for categories.
    pub fn numbers<'a>(&'a self, scratch: &'a mut Vec<f64>) -> Option<&'a [f64]> {
        match &self.cells {
            ColumnCells::Numbers(numbers, _) => Some(numbers.as_floats(scratch)),
            ColumnCells::Shared(floats) => floats.as_slice().or_else(|| {
                scratch.clear();
                scratch.extend(floats.iter());
                Some(scratch)
            }),
            ColumnCells::Moments(moments, _) => Some(moments),
            ColumnCells::Texts(_) => None,
        }
    }

    pub fn take_texts(&mut self) -> Texts {
        if let ColumnCells::Texts(texts) = &mut self.cells { std::mem::take(texts) } else { Texts::default() }
    }
}
