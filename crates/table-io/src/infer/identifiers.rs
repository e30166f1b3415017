//! Columns that name rows and do not describe them: IDs, row numbers, addresses and free text.
//!
//! They say nothing of new rows, may give the class away through the file's order, and would put people into the model.
//! Losing a real column is as bad, so only strong signs leave one out, and weaker ones get a warning.

use discretize::RankedColumn;

use super::checks::{ENOUGH_ROWS, ROWS_FOR_A_PATTERN};
use super::texts::Texts;
use crate::problem::{Control, Warning, WarningKind, remedy};
use crate::words::{counted, grouped};

const ROWS_TO_DISMISS: usize = 1000;
/// Without a name that says so, it takes this many whole numbers to tell an ID from a series of settings.
const ROWS_WITHOUT_A_NAME: usize = 50;
/// Measurements would share a value in about n² / (2 · range) pairs. None in this many has a chance of e⁻²⁰.
const EXPECTED_TIES: f64 = 20.0;
/// The last word of an ID's name.
const ID_WORDS: [&str; 9] = ["id", "key", "no", "nr", "row", "rowid", "idx", "uid", "pk"];
/// The last word of a column of people.
const PERSON_WORDS: [&str; 6] = ["name", "surname", "lastname", "fullname", "phone", "address"];
/// Quantities that often come once for each step.
const SERIES_WORDS: [&str; 12] =
    ["age", "year", "month", "week", "day", "hour", "minute", "second", "time", "period", "rank", "dose"];
/// Texts of so many words on average are sentences, and not the names of categories.
const WORDS_OF_A_SENTENCE: usize = 3;
const WORDS_OF_A_REMARK: usize = 5;
const FEWEST_TEXTS: usize = 3;
const SAMPLED_TEXTS: usize = 300;

/// What a column looks like, and why.
pub struct Identifier {
    cause: String,
    pub is_certain: bool,
}

impl Identifier {
    fn id(why: &str, is_certain: bool) -> Self {
        Self { cause: format!("it looks like an ID, since {why}"), is_certain }
    }

    pub fn left_out(&self, name: &str) -> Warning {
        Warning::new(WarningKind::Column, format_args!("{}, so it is left out", self.cause))
            .advise(remedy!["if it does describe the rows, add ", (Control::Use, name)])
    }

    pub fn kept(&self, name: &str) -> Warning {
        Warning::new(WarningKind::Column, &self.cause).advise(remedy!["leave it out with ", (Control::Ignore, name)])
    }
}

/// The words of a name in lower case, as in `customer_id`, `Customer ID` and `customerID`.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for letter in name.chars() {
        spaced.extend((letter.is_uppercase() && spaced.ends_with(char::is_lowercase)).then_some(' '));
        spaced.push(letter);
    }
    spaced
        .split(|letter: char| !letter.is_alphabetic())
        .filter(|word| !word.is_empty())
        .map(str::to_lowercase)
        .collect()
}

fn is_named_as_id(words: &[String]) -> bool {
    match words {
        [only] if ["index", "unnamed"].contains(&only.as_str()) => true,
        [first, .., last] if first == "id" || (first == "row" && last.starts_with("num")) => true,
        _ => words.last().is_some_and(|last| ID_WORDS.contains(&last.as_str())),
    }
}

fn is_address(text: &str) -> bool {
    let has_host = |(person, host): (&str, &str)| !person.is_empty() && host.trim_matches('.').contains('.');
    !text.contains(char::is_whitespace) && text.split_once('@').is_some_and(has_host)
}

/// Whether a column holds sentences, and not names of people, of rows or of categories.
pub fn is_prose(name: &str, texts: &Texts) -> bool {
    let (values, name) = (texts.names.len(), words(name));
    if texts.declared || values < FEWEST_TEXTS || is_named_as_id(&name) || names_people(&name) {
        return false;
    }
    let (sample, mut length) = (texts.names.iter().step_by(values.div_ceil(SAMPLED_TEXTS)), 0);
    // Without a space, only a script that has none makes a sentence, and a path or a key does not.
    for text in sample.clone().filter(|text| text.contains(' ') || !text.is_ascii()) {
        nb_core::for_each_word(text, |_, word| {
            length += usize::from(!word.contains(|letter: char| letter.is_ascii_digit()))
        });
    }
    let sampled = sample.count();
    // Most columns of categories end here, without a pass over their rows.
    if length < WORDS_OF_A_SENTENCE * sampled {
        return false;
    }
    let (rows, once) = rows_and_singles(texts);
    // Remarks often repeat a few stock phrases, so longer texts need less variety.
    (3 * once >= 2 * rows && values >= ENOUGH_ROWS)
        || (length >= WORDS_OF_A_REMARK * sampled
            && (once == rows || (4 * once >= rows && values >= ROWS_FOR_A_PATTERN)))
}

/// The rows that have a value, and those whose value no other row has.
fn rows_and_singles(texts: &Texts) -> (usize, usize) {
    let counts = texts.counts();
    (counts.iter().sum(), counts.iter().filter(|&&count| count == 1).count())
}

/// About a column of sentences that nobody declared. Its words go into the model, which can then not be exported.
pub fn taken_for_text(name: &str) -> Warning {
    Warning::new(WarningKind::Reading, "it holds sentences, so it is read as words").advise(remedy![
        (Control::Text, name),
        " confirms that, and ",
        Control::Ignore,
        " leaves it out"
    ])
}

/// About a column of sentences, where the method does not read words.
pub fn unread(name: &str) -> Warning {
    Warning::new(WarningKind::Column, "it holds free text, which this method does not read, so it is left out")
        .advise(remedy!["naive-bayes, additive and auto read its words; for categories, add ", (Control::Use, name)])
}

fn names_people(words: &[String]) -> bool {
    words.last().is_some_and(|last| PERSON_WORDS.contains(&last.as_str()))
}

pub fn among_texts(name: &str, texts: &Texts) -> Option<Identifier> {
    let values = texts.names.len();
    if texts.declared || values < ENOUGH_ROWS {
        return None;
    }
    // An address names a person however many rows it has.
    if texts.names.iter().filter(|text| !is_address(text)).nth(values / 10).is_none() {
        return Some(Identifier { cause: "it holds e-mail addresses".to_owned(), is_certain: true });
    }
    let (rows, once) = rows_and_singles(texts);
    // In a column that is mostly blank, having a value may be what matters.
    let is_filled = 2 * rows >= texts.codes.len() || values >= ROWS_FOR_A_PATTERN;
    if 10 * once >= 9 * rows && is_filled {
        let is_certain = once == rows || values >= ROWS_FOR_A_PATTERN || is_named_as_id(&words(name));
        return Some(Identifier::id("nearly every row has a value of its own", is_certain));
    }
    (3 * once >= 2 * rows && values >= ROWS_FOR_A_PATTERN).then(|| {
        let length: usize = texts.names.iter().map(|text| text.split_whitespace().count()).sum();
        let cause = format!("in {} of {} it has a text that no other row has", grouped(once), counted(rows, "row"));
        let words = words(name);
        Identifier {
            cause,
            is_certain: length >= WORDS_OF_A_SENTENCE * values || is_named_as_id(&words) || names_people(&words),
        }
    })
}

pub fn among_numbers(name: &str, column: &RankedColumn) -> Option<Identifier> {
    // Most columns are dismissed without a sort.
    let values = || (0..column.rows()).map(|row| column.value(row));
    let present = || values().filter(|value| !value.is_nan());
    let mut seen = foldhash::HashSet::default();
    // A few records may have been entered twice.
    let is_nearly_all = |distinct: usize, rows: usize| 10 * distinct >= 9 * rows;
    let mut first = present().take(ROWS_TO_DISMISS).enumerate();
    let is_fresh = first.all(|(at, value)| {
        seen.insert(value.to_bits());
        value.fract() == 0.0 && is_nearly_all(seen.len() + ENOUGH_ROWS, at + 1)
    });
    let &[low, .., high] = (is_fresh && seen.len() >= ENOUGH_ROWS).then(|| column.distinct())? else { return None };
    let rows = column.distinct().len();
    if !is_nearly_all(rows, present().count())
        || 2 * rows < column.rows()
        || column.distinct().iter().any(|value| value.fract() != 0.0)
    {
        return None;
    }
    let words = words(name);
    let has_repeats = rows < present().count();
    if is_named_as_id(&words) {
        let each = if has_repeats { "nearly every" } else { "each" };
        return Some(Identifier::id(&format!("it is named so, and {each} row has a number of its own"), true));
    }
    let spread = (high - low + 1.0) / rows as f64;
    let is_series = words.iter().any(|word| SERIES_WORDS.contains(&word.trim_end_matches('s')));
    let is_certain = rows >= ROWS_WITHOUT_A_NAME && rows as f64 / (2.0 * spread) >= EXPECTED_TIES && !is_series;
    if spread == 1.0 && (rows >= 30 || present().is_sorted()) {
        return Some(Identifier::id("it numbers the rows", is_certain));
    }
    if has_repeats {
        return None;
    }
    // Row numbers from which some rows have been dropped, and which may have been shuffled since.
    let has_gaps = rows >= ROWS_FOR_A_PATTERN && (spread <= 1.25 || (spread <= 4.0 && present().is_sorted()));
    (has_gaps || is_certain)
        .then(|| Identifier::id("each row has a whole number of its own, close to the next", is_certain))
}
