//! Warnings about columns that were read, but may not be what their owner meant.

use discretize::RankedColumn;
use foldhash::HashMap;
use nb_core::Clock;
use unicode_normalization::UnicodeNormalization;

use super::missing::{Missing, WORDS_AMONG_NUMBERS};
use super::number::Spelling;
use super::site::Doubt;
use super::texts::Texts;
use crate::problem::{Control, Warning, WarningKind, remedy};
use crate::words::{counted, grouped, quoted};

/// Fewer rows than this are all different by chance.
const ENOUGH_ROWS: usize = 8;
/// Fewer rows than this say little of the rows to come.
const ROWS_FOR_A_PATTERN: usize = 20;
const ROWS_TO_DISMISS: usize = 1000;

/// A category's name without what is easily typed in two ways: letter case, width,
/// spacing, a closing full stop, and `1`, `+1` or `1.0`.
pub fn folded(name: &str) -> String {
    if name.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
        return name.to_ascii_lowercase();
    }
    match Spelling::of(name, None) {
        Some(number) if name.contains(['.', ',', '+', '−']) && number.value.fract() == 0.0 => {
            number.value.to_string()
        }
        _ => name
            .nfkc()
            .collect::<String>()
            .trim_end_matches('.')
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ")
            .to_lowercase(),
    }
}

pub fn twins(texts: &Texts) -> Option<Doubt> {
    twins_among(if texts.declared { &[] } else { &texts.names }).map(|(at, warning)| (texts.lines[at], warning))
}

/// The first name that is an earlier one in another spelling.
pub fn twins_among(names: &[String]) -> Option<(usize, Warning)> {
    let mut first_of: HashMap<String, &str> = HashMap::default();
    names.iter().enumerate().find_map(|(at, name)| {
        let twin = first_of.insert(folded(name), name)?;
        let how = if twin.to_lowercase() == name.to_lowercase() { "letter case" } else { "spelling" };
        let cause = format!("{} and {} differ only in {how}, and count as two values", quoted(twin), quoted(name));
        Some((at, Warning::new(WarningKind::Reading, cause).advise("make them alike if they are one")))
    })
}

fn like_an_id(name: &str, why: &str) -> Warning {
    Warning::new(WarningKind::Column, format_args!("it looks like an ID, since {why}"))
        .advise(remedy!["leave it out with ", (Control::Ignore, name)])
}

pub fn text_id(name: &str, texts: &Texts) -> Option<Warning> {
    let rows = texts.codes.len();
    (!texts.declared && rows >= ENOUGH_ROWS && 20 * texts.names.len() >= 19 * rows)
        .then(|| like_an_id(name, "nearly every row has a value of its own"))
}

/// Free text, and whatever else seldom comes twice.
pub fn seldom_repeated(name: &str, texts: &Texts) -> Option<Warning> {
    if texts.declared || texts.names.len() < ROWS_FOR_A_PATTERN {
        return None;
    }
    let counts = texts.counts();
    let (once, rows) = (counts.iter().filter(|&&count| count == 1).count(), counts.iter().sum::<usize>());
    (3 * once >= 2 * rows).then(|| {
        let rows = counted(rows, "row");
        let cause =
            format!("each text is one category, and in {} of {rows} it is one that no other row has", grouped(once));
        Warning::new(WarningKind::Column, cause)
            .advise(remedy!["such texts say nothing of new rows, so leave it out with ", (Control::Ignore, name)])
    })
}

/// `distinct` is in rising order.
pub fn dates(name: &str, rows: usize, distinct: &[f64], clock: Clock) -> Option<Warning> {
    let last = clock.text(*distinct.last().filter(|_| clock != Clock::Time && rows >= ROWS_FOR_A_PATTERN)?);
    let cause = format!("its dates end at {last}, and any later one falls into the last bin");
    let advice = "if new rows will be later, test with a split by time, or leave it out with ";
    Some(Warning::new(WarningKind::Column, cause).advise(remedy![advice, (Control::Ignore, name)]))
}

/// A word among categories that was taken for no value, but may be one.
pub fn dropped_word(texts: &Texts, missing: &Missing) -> Option<Doubt> {
    let is_like_na = |name: &String| name.len() == 2 && name.bytes().all(|byte| byte.is_ascii_uppercase());
    let among_codes = || !texts.declared && !texts.names.is_empty() && texts.names.iter().all(is_like_na);
    let (word, line) = texts.gaps.iter().find(|(word, _)| missing.has_word(word) || (word == "NA" && among_codes()))?;
    let beside =
        if word == "NA" { format!(", though it looks like {}", quoted(&texts.names[0])) } else { String::new() };
    let warning = Warning::new(WarningKind::Reading, format_args!("{} is read as no value{beside}", quoted(word)));
    Some((*line, warning.advise(remedy!["if it is a category, add ", (Control::NotMissing, word)])))
}

/// A word among categories that was kept, but may mean no value.
pub fn kept_word(texts: &Texts, missing: &Missing) -> Option<Doubt> {
    let is_word = |name: &String| WORDS_AMONG_NUMBERS.contains(&name.as_str()) && missing.has_word(name);
    let code = texts.names.iter().position(is_word).filter(|_| !texts.declared)?;
    let word = &texts.names[code];
    let warning = Warning::new(WarningKind::Reading, format_args!("{} is read as a value of its own", quoted(word)));
    let advice = remedy!["add ", (Control::Missing, word), " if it means none, or else ", (Control::NotMissing, word)];
    Some((texts.lines[code], warning.advise(advice)))
}

pub fn numeric_id(name: &str, column: &RankedColumn) -> Option<Warning> {
    // Most columns are dismissed without a sort.
    let values = || (0..column.rows()).map(|row| column.value(row));
    let mut seen = foldhash::HashSet::default();
    let is_fresh = values().take(ROWS_TO_DISMISS).all(|value| value.fract() == 0.0 && seen.insert(value.to_bits()));
    let &[low, .., high] = (is_fresh && column.rows() >= ENOUGH_ROWS).then(|| column.distinct())? else { return None };
    let distinct = column.distinct().len();
    if distinct < column.rows() {
        return None;
    }
    let whole = || column.distinct().iter().all(|value| value.fract() == 0.0);
    let words: Vec<String> = name.split(|letter: char| !letter.is_alphanumeric()).map(str::to_lowercase).collect();
    let named_so = name.ends_with("Id")
        || name.ends_with("ID")
        || words.iter().any(|word| ["id", "index", "key", "no", "nr", "row", "unnamed"].contains(&word.as_str()));

    let consecutive = high - low + 1.0 == distinct as f64 && (values().is_sorted() || distinct >= 30);
    // Row numbers from which some rows have been dropped, and which may have been shuffled since.
    let spread = (high - low + 1.0) / distinct as f64;
    let with_gaps = distinct >= ROWS_FOR_A_PATTERN && (spread <= 1.25 || (spread <= 4.0 && values().is_sorted()));
    let why = if named_so || consecutive {
        "it numbers the rows"
    } else {
        "each row has a whole number of its own, close to the next"
    };
    ((named_so || consecutive || with_gaps) && whole()).then(|| like_an_id(name, why))
}

pub fn target(labels: &Texts) -> Option<Warning> {
    let (rows, classes) = (labels.codes.len(), labels.counts().iter().filter(|&&count| count > 0).count());
    let cause = if classes == 1 {
        let only = quoted(&labels.names[labels.codes[0] as usize]);
        format!("the target has one class, {only}, so there is nothing to learn")
    } else if rows >= ENOUGH_ROWS && 2 * classes > rows {
        format!("the target has {} in {}, like a measurement or an ID", counted(classes, "class"), counted(rows, "row"))
    } else {
        return None;
    };
    Some(Warning::new(WarningKind::Classes, cause).advise(remedy!["choose another with ", Control::Target]))
}
