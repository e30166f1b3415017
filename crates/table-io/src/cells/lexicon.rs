//! Which category a cell stands for. `predict` asks this, and the exports write out its tables, so they agree.
//!
//! A cell loses its [`PADDING`](crate::PADDING), and its [`SPACES`](crate::SPACES) become plain ones. It is then looked up
//! among the [texts](Lexicon::texts), and failing that by its [`number_key`] among the [numbers](Lexicon::numbers).

use std::collections::BTreeMap;
use std::sync::OnceLock;

use foldhash::HashMap;
use nb_core::{MISSING, UNSEEN};

use super::missing::Missing;
use super::spellings::{self, number_key};
use crate::batch::record::composed;

/// Texts, each with a category's position, `MISSING` or `UNSEEN`.
type Codes = BTreeMap<String, u32>;

/// A column's categories, in every spelling that files, frames and databases have for them.
pub struct Lexicon<'a> {
    names: &'a [String],
    by_name: HashMap<&'a str, u32>,
    gaps: Vec<String>,
    /// Most tables never need them.
    tables: OnceLock<Spellings>,
}

/// A lexicon's texts and numbers, apart from the names that they were made of.
pub struct Spellings(Codes, Codes);

impl Spellings {
    /// As [`Lexicon::code`], for a cell that is not empty.
    pub fn code(&self, cell: &str) -> u32 {
        let cell = composed(cell);
        self.0.get(&cell).or_else(|| self.1.get(&number_key(&cell))).copied().unwrap_or(UNSEEN)
    }
}

/// A spelling that two categories share, as `1` and `01` share a value, stands for neither.
fn unshared(spellings: impl Iterator<Item = (String, u32)>) -> Codes {
    let mut codes = Codes::new();
    for (text, code) in spellings {
        let known = codes.entry(text).or_insert(code);
        if *known != code {
            *known = UNSEEN;
        }
    }
    codes.retain(|_, code| *code != UNSEEN);
    codes
}

impl<'a> Lexicon<'a> {
    /// For the categories of one column.
    pub fn new(names: &'a [String], missing: &Missing) -> Self {
        let code = |(name, code): (&'a String, u32)| {
            (name.as_str(), if missing.covers_declared(name) { MISSING } else { code })
        };
        let gaps = missing.among_categories().map(str::to_owned).collect();
        Self { names, by_name: names.iter().zip(0..).map(code).collect(), gaps, tables: OnceLock::new() }
    }

    fn tables(&self) -> &Spellings {
        self.tables.get_or_init(|| self.spellings())
    }

    /// Its tables, made anew.
    pub fn spellings(&self) -> Spellings {
        let names = self.by_name.iter().map(|(&name, &code)| (name, code));
        let gaps = self.gaps.iter().map(|gap| (gap.as_str(), MISSING));
        let gaps = gaps.filter(|gap| !self.by_name.contains_key(gap.0));
        let own = names.chain(gaps);
        let respelled = |respell: fn(&str) -> Vec<String>| {
            own.clone().flat_map(move |(text, code)| respell(text).into_iter().map(move |other| (other, code)))
        };
        // SAS writes a point for no value, and its key is that of 0.
        let mut texts = Codes::from([(".".to_owned(), UNSEEN)]);
        texts.extend(unshared(respelled(spellings::of_value).chain(spellings::of_booleans(self.names))));
        texts.extend(respelled(spellings::of_letters).collect::<std::collections::BTreeSet<_>>());
        texts.extend(own.clone().map(|(text, code)| (text.to_owned(), code)));
        Spellings(texts, unshared(respelled(spellings::number_keys)))
    }

    /// Each text with its category's position, `MISSING` or `UNSEEN`, in sorted order.
    pub fn texts(&self) -> impl Iterator<Item = (&str, u32)> {
        self.tables().0.iter().map(|(text, &code)| (text.as_str(), code))
    }

    /// The same for each [`number_key`].
    pub fn numbers(&self) -> impl Iterator<Item = (&str, u32)> {
        self.tables().1.iter().map(|(key, &code)| (key.as_str(), code))
    }

    /// The position, `MISSING` or `UNSEEN`, of a cell without its padding.
    pub fn code(&self, cell: &str) -> u32 {
        match self.by_name.get(cell) {
            Some(&code) => code,
            None if cell.is_empty() => MISSING,
            None => self.tables().code(cell),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn codes<const N: usize>(names: &[&str], cells: [&str; N]) -> [u32; N] {
        let names: Vec<String> = names.iter().map(|&name| name.to_owned()).collect();
        let missing = Missing::from(vec!["-999".to_owned(), "NA".to_owned()]);
        cells.map(|cell| Lexicon::new(&names, &missing).code(cell))
    }

    #[test]
    fn a_number_is_known_by_all_its_digits_and_not_by_its_zeros() {
        assert_eq!(
            codes(&["007", "2.5", "0"], ["7", "+7.00", "2.50", "-0.0", "70", "."]),
            [0, 0, 1, 2, UNSEEN, UNSEEN]
        );
        assert_eq!(codes(&["2.1", "2.10"], ["2.10", "2.100", "-999.0"]), [1, UNSEEN, MISSING]);
        assert_eq!(codes(&["9007199254740992"], ["9007199254740992.0", "9007199254740993"]), [0, UNSEEN]);
        assert_eq!(codes(&["0.00001", "1e16"], ["1e-05", "10000000000000000", "1.0e+16"]), [0, 1, 1]);
    }

    #[test]
    fn booleans_are_known_only_among_booleans() {
        assert_eq!(codes(&["f", "t"], ["True", "0", "1.0", "2"]), [1, 0, 1, UNSEEN]);
        assert_eq!(codes(&["No", "Yes"], ["true", "FALSE", "1"]), [1, 0, UNSEEN]);
        assert_eq!(codes(&["F", "M"], ["false", "0"]), [UNSEEN; 2]);
    }

    #[test]
    fn a_category_goes_before_a_word_for_no_value() {
        assert_eq!(codes(&["EU", "NA"], ["NA", ""]), [1, MISSING]);
        assert_eq!(codes(&["EU", "US"], ["NA"]), [MISSING]);
    }
}
