//! A column as distinct texts, which may yet turn out to be numbers or dates.

use foldhash::HashMap;
use nb_core::{Categories, MISSING, TemporalKind, UNSEEN};

use super::calendar::{Calendar, Likeness, is_no_moment};
use crate::batch::Batch;
use crate::batch::record::composed;
use crate::batch::values::{CellType, is_boolean};
use crate::cells::missing::Missing;
use crate::cells::number::{Marks, Spelling, complaint, is_grouped, unit_of};
use crate::cells::rules::Rules;
use crate::cells::{amounts, durations};
use crate::problem::site::{CellError, CellWarning};
use crate::problem::{Control, Error, Remedy, Result, Warning, WarningKind, remedy};
use crate::words::{instead_of, quoted};

/// Levels such as 2, 4 and "more" are no more than this many.
const MOST_LEVELS: usize = 15;

/// Distinct texts with a code a row.
#[derive(Default)]
pub struct Texts {
    /// Also holds other spellings of a name, and the missing tokens met.
    pub code_of: HashMap<Box<str>, u32>,
    pub names: Vec<String>,
    /// Where each name first stands.
    pub lines: Vec<u64>,
    pub codes: Vec<u32>,
    /// The types of the first rows' cells. The rest are text.
    pub stored: Vec<CellType>,
    /// Each spelling of no value but the blank, and where it first stands.
    pub gaps: Vec<(String, u64)>,
    pub declared: bool,
    /// Whether some file stores it as booleans, whose letter case is then of no account.
    pub has_booleans: bool,
    /// Whether `NA` was found to be one of its categories.
    pub keeps_na: bool,
}

fn continued(error: Error, ending: Remedy) -> Error {
    let advice = Remedy([error.remedy().0.clone(), ending.0].concat());
    error.advise(advice)
}

/// Adds the other way out to the complaint about a cell among numbers.
pub fn stray((line, error): CellError) -> CellError {
    let ending = remedy![". The rest of the column is numeric; ", Control::Categorical, " reads it as categories"];
    (line, continued(error, ending))
}

fn kept_as_categories((line, error): CellError) -> CellWarning {
    let ending = remedy![". The column is read as categories; ", Control::Categorical, " confirms that"];
    (line, continued(error, ending).recast(WarningKind::Reading))
}

impl Texts {
    pub fn declared(values: &[String], missing: &Missing) -> Self {
        let mut texts = Self::default();
        for value in values.iter().map(|value| composed(value.trim())).filter(|value| !missing.covers_declared(value)) {
            texts.add(value, 1);
        }
        Self { declared: true, ..texts }
    }

    pub fn add(&mut self, name: String, line: u64) -> u32 {
        *self.code_of.entry(name.as_str().into()).or_insert_with(|| {
            self.names.push(name);
            self.lines.push(line);
            self.names.len() as u32 - 1
        })
    }

    #[inline]
    pub fn code(&mut self, cell: &str, line: u64, missing: &Missing) -> Result<u32, CellError> {
        match self.code_of.get(cell) {
            Some(&code) => Ok(code),
            None => self.learn(cell, line, missing),
        }
    }

    /// Appends the codes of some of a batch's rows.
    pub fn extend(
        &mut self,
        batch: &Batch,
        rows: impl ExactSizeIterator<Item = usize>,
        cell: usize,
        missing: &Missing,
    ) -> Result<(), CellError> {
        self.codes.reserve(rows.len());
        let Some((count, key)) = batch.keys(cell) else {
            for row in rows {
                let code = self.code(&batch.cell(row, cell), batch.line(row), missing)?;
                self.codes.push(code);
            }
            return Ok(());
        };
        let mut by_key = vec![UNSEEN; count];
        for row in rows {
            let code = &mut by_key[key(row)];
            if *code == UNSEEN {
                *code = self.code(&batch.cell(row, cell), batch.line(row), missing)?;
            }
            self.codes.push(*code);
        }
        Ok(())
    }

    fn learn(&mut self, cell: &str, line: u64, missing: &Missing) -> Result<u32, CellError> {
        let name = composed(cell);
        let recased = || {
            let names = self.names.iter().filter(|_| self.has_booleans);
            is_boolean(cell).then(|| names.zip(0..).find(|known| known.0.eq_ignore_ascii_case(cell)))?
        };
        let is_respelled = name != cell;
        let code = match is_respelled
            .then(|| self.code_of.get(name.as_str()).copied())
            .flatten()
            .or_else(|| Some(recased()?.1))
        {
            Some(code) => code,
            None if missing.covers(&name) && (self.declared || !missing.may_be_a_code(&name)) => {
                self.gaps.extend((!name.is_empty()).then_some((name, line)));
                MISSING
            }
            None if self.declared => {
                let error = Error::invalid(format_args!("{} is not among the declared values", quoted(cell)));
                return Err((line, error.advise(instead_of(cell, &self.names))));
            }
            None if is_respelled => self.add(name, line),
            None => return Ok(self.add(name, line)),
        };
        self.code_of.entry(cell.into()).or_insert(code);
        Ok(code)
    }

    pub fn into_categories(self) -> Result<Categories> {
        let make = if self.declared { Categories::declared } else { Categories::from_codes };
        Ok(make(self.names, self.codes)?)
    }

    /// The rows with each name.
    pub fn counts(&self) -> Vec<usize> {
        let mut counts = vec![0; self.names.len()];
        self.codes.iter().filter(|&&code| code != MISSING).for_each(|&code| counts[code as usize] += 1);
        counts
    }

    fn stored_in(&self, row: usize) -> CellType {
        self.stored.get(row).copied().unwrap_or_default()
    }

    /// The type of each name: text if any row has it as text.
    fn stored_by_name(&self) -> Vec<CellType> {
        if self.stored.is_empty() {
            return vec![CellType::Text; self.names.len()];
        }
        let mut by_name = vec![CellType::Missing; self.names.len()];
        for (row, &code) in self.codes.iter().enumerate() {
            if let Some(stored) = by_name.get_mut(code as usize).filter(|stored| **stored != CellType::Text) {
                *stored = self.stored_in(row);
            }
        }
        by_name
    }

    /// Each row's stored value, or else that of its name.
    pub fn spread(&self, by_code: &[f64]) -> Vec<f64> {
        let value = |(row, &code): (usize, &u32)| match (by_code.get(code as usize), self.stored_in(row)) {
            (Some(named), CellType::Number(value) | CellType::Moment(value, _)) if !named.is_nan() => value,
            (named, _) => named.copied().unwrap_or(f64::NAN),
        };
        self.codes.iter().enumerate().map(value).collect()
    }

    /// The column as numbers, if every name is one.
    pub fn numbers(&self, rules: Rules<'_>) -> Option<(Vec<f64>, Marks)> {
        let mut marks = Marks::default();
        let number = |(code, stored): (usize, CellType)| match stored {
            CellType::Number(number) => Some(number),
            CellType::Moment(..) => None,
            _ => rules.number(&self.names[code], self.lines[code], &mut marks),
        };
        let by_code: Vec<f64> = self.stored_by_name().into_iter().enumerate().map(number).collect::<Option<_>>()?;
        Some((self.spread(&by_code), marks))
    }

    /// The column as dates or times, if every name is one; or else a doubt, if most are.
    pub fn moments(
        &self,
        calendar: &mut Calendar,
        missing: &Missing,
    ) -> Result<Result<Vec<f64>, Option<CellWarning>>, CellError> {
        let stored = self.stored_by_name();
        let likeness = |(name, stored): (&String, &CellType)| match stored {
            CellType::Moment(_, temporal) => Likeness::Like(*temporal),
            CellType::Text if missing.has_word(name) => calendar.likeness("NaT"),
            CellType::Text => calendar.likeness(name),
            _ => Likeness::Unlike,
        };
        let likenesses: Vec<Likeness> = self.names.iter().zip(&stored).map(likeness).collect();
        let count = |clocks: &[TemporalKind]| {
            likenesses
                .iter()
                .filter(|like| matches!(like, Likeness::Like(temporal) if clocks.contains(temporal)))
                .count()
        };
        let dates = count(&[TemporalKind::Date, TemporalKind::DateTime]);
        let times = count(&[TemporalKind::Time]);
        let is_odd = |likeness: &Likeness| match likeness {
            Likeness::Like(temporal) => (*temporal == TemporalKind::Time) != (times > dates),
            other => *other == Likeness::Unlike,
        };
        let Some(odd) = likenesses.iter().position(is_odd) else {
            if dates + times == 0 {
                return Ok(Err(None));
            }
            let cell = |code: usize| (self.names[code].as_str().into(), self.lines[code]);
            return Ok(Ok(self.spread(&calendar.read(stored.into_iter(), cell, missing)?)));
        };
        let kind = if times > dates { "time of day" } else { "date" };
        let error = Error::invalid(format_args!("{} is not a {kind}, as most cells are", quoted(&self.names[odd])))
            .advise(remedy!["correct the cell, or name it in ", Control::Missing, " if it means no value"]);
        Ok(Err((3 * dates.max(times) > 2 * self.names.len()).then(|| kept_as_categories((self.lines[odd], error)))))
    }

    /// The column as days, if every name is a duration, with any doubt about it. `1:10` beside `1:20` stays a ratio,
    /// unless the column `is_numeric`.
    pub fn durations(&self, missing: &Missing, is_numeric: bool) -> Option<(Option<Vec<f64>>, Option<CellWarning>)> {
        let is_gap = |name: &String| is_no_moment(name) || missing.has_word(name);
        let days = |name: &String| if is_gap(name) { Some(f64::NAN) } else { durations::days(name) };
        let days: Vec<f64> = self.names.iter().map(days).collect::<Option<_>>()?;
        if !self.stored.is_empty() || self.names.iter().all(is_gap) {
            return None;
        }
        let Some(short) = self.names.iter().position(|name| !is_numeric && name.matches(':').count() == 1) else {
            return Some((Some(self.spread(&days)), None));
        };
        let shown = quoted(&self.names[short]);
        let are_ratios = self.names.len() <= MOST_LEVELS && self.names.iter().all(|name| name.starts_with("1:"));
        let (cause, advice) = match are_ratios {
            true => (
                "a category, as a ratio would be",
                remedy!["if it is a duration, name the column in ", Control::Numeric],
            ),
            false => (
                "minutes and seconds, and counted in days",
                remedy!["if it is no duration, name the column in ", Control::Categorical],
            ),
        };
        let warning = Warning::new(WarningKind::Reading, format_args!("{shown} is read as {cause}")).advise(advice);
        Some(((!are_ratios).then(|| self.spread(&days)), Some((self.lines[short], warning))))
    }

    /// The first name that keeps the column from being numeric.
    pub fn not_a_number(&self, rules: Rules<'_>) -> Option<CellError> {
        let is_number = |name: &String| rules.number(name, 0, &mut Marks::default()).is_some();
        self.names.iter().position(|name| !is_number(name)).map(|code| (self.lines[code], complaint(&self.names[code])))
    }

    /// Stops at a numeric column with a few stray cells, and warns of one that may be either.
    pub fn doubt(&self, rules: Rules<'_>) -> Result<Option<CellWarning>, CellError> {
        let stored = self.stored_by_name();
        let is_number = |code: &usize| {
            matches!(stored[*code], CellType::Number(_))
                || (Spelling::of(&self.names[*code], rules.decimal).is_some_and(|number| !number.value.is_nan())
                    && self.names[*code].contains(|letter: char| letter.is_ascii_digit()))
        };
        let (numbers, words): (Vec<usize>, Vec<usize>) =
            (0..self.names.len()).filter(|&code| !rules.missing.has_word(&self.names[code])).partition(is_number);
        let Some(&first) = words.iter().find(|&&code| Spelling::of(&self.names[code], rules.decimal).is_none()) else {
            return Ok(None);
        };
        let counts = self.counts();
        let cells = |codes: &[usize]| codes.iter().map(|&code| counts[code]).sum::<usize>();
        let number_cells = cells(&numbers);
        let word_cells = cells(&words);
        let fault = (self.lines[first], complaint(&self.names[first]));
        let names = || words.iter().map(|&code| self.names[code].as_str());
        let units: foldhash::HashSet<&str> = names().filter_map(unit_of).collect();
        let with_units = names().filter(|name| unit_of(name).is_some() || is_grouped(name)).count();

        // Codes such as 1A and 2B have many endings, and no space before them.
        let few_units = units.len() <= 2 || (units.len() <= 6 && names().all(|name| name.contains(' ')));
        let mostly_numbers = number_cells > word_cells || (numbers.len() >= 4 && numbers.len() > 2 * words.len());
        // Levels each come up again and again.
        let like_levels = self.names.len() <= MOST_LEVELS
            && word_cells >= 5
            && 10 * word_cells >= number_cells
            && number_cells >= 4 * numbers.len();
        if (mostly_numbers && !like_levels) || names().all(is_grouped) {
            Err(stray(fault))
        } else if let Some(mixed) = amounts::mixed(&self.names, &self.lines, rules) {
            Ok(Some(kept_as_categories(mixed)))
        } else if mostly_numbers
            || (few_units && self.names.len() >= 4 && 4 * (with_units + numbers.len()) >= 3 * self.names.len())
        {
            Ok(Some(kept_as_categories(fault)))
        } else {
            Ok(None)
        }
    }
}
