//! The words that a model knows.

use serde::{Deserialize, Serialize};

use super::numbering::Numbering;
use super::texts::Texts;
use super::words::Word;
use crate::data::counts::{Number, is_weight};
use crate::{Error, Training, Weighting};

/// A word from fewer rows is not stored, since it may be someone's name or address.
pub const LEAST_WORD_ROWS: f64 = 5.0;
const MOST_WORDS: usize = 50_000;
/// With many classes there are fewer words, so that they have at most so many numbers.
const MOST_NUMBERS: usize = 1_000_000;

/// Words in sorted order, each with the number of training rows that have it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "VocabularyRecord", into = "VocabularyRecord")]
pub(crate) struct Vocabulary {
    pub words: Vec<Box<str>>,
    pub rows: Vec<f64>,
    places: Numbering,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct VocabularyRecord {
    words: Vec<Box<str>>,
    rows: Vec<Number>,
}

impl From<Vocabulary> for VocabularyRecord {
    fn from(vocabulary: Vocabulary) -> Self {
        Self { words: vocabulary.words, rows: vocabulary.rows.into_iter().map(Number).collect() }
    }
}

impl TryFrom<VocabularyRecord> for Vocabulary {
    type Error = Error;
    fn try_from(VocabularyRecord { words, rows }: VocabularyRecord) -> Result<Self, Error> {
        let fits =
            words.len() == rows.len() && words.is_sorted_by(|a, b| a < b) && rows.iter().all(|rows| is_weight(rows.0));
        Error::intact(fits, "its words are repeated, out of order or not counted")?;
        Ok(Self::new(words.into_iter().zip(rows.into_iter().map(|rows| rows.0))))
    }
}

pub(crate) fn most_words(classes: usize) -> usize {
    MOST_WORDS.min(MOST_NUMBERS / classes.max(1))
}

/// The places of the `most` commonest of some words that have the `least` rows, in the order of the words.
pub(crate) fn commonest(words: &[(&str, f64)], least: f64, most: usize) -> Vec<usize> {
    let mut chosen = Vec::from_iter((0..words.len()).filter(|&at| words[at].1 >= least && words[at].1 > 0.0));
    if chosen.len() > most {
        chosen
            .select_nth_unstable_by(most, |&a, &b| words[b].1.total_cmp(&words[a].1).then(words[a].0.cmp(words[b].0)));
        chosen.truncate(most);
    }
    chosen.sort_unstable_by_key(|&at| words[at].0);
    chosen
}

impl Training<'_> {
    /// How many rows the training row at a position stands for. Counts have a say in that, and relative weights none.
    pub(crate) fn rows_at(&self, at: usize) -> f64 {
        self.weights().filter(|_| self.data.weighting() == Weighting::Counts).map_or(1.0, |counts| counts[at])
    }
}

impl Vocabulary {
    /// From words in sorted order.
    pub fn new(words: impl Iterator<Item = (Box<str>, f64)>) -> Self {
        let (words, rows): (Vec<Box<str>>, _) = words.unzip();
        let mut places = Numbering::default();
        words.iter().for_each(|word| _ = places.add(Word::new(word)));
        Self { words, rows, places }
    }

    pub fn len(&self) -> usize {
        self.words.len()
    }

    /// [`UNSEEN`](crate::UNSEEN) for a word that it lacks.
    pub fn place(&self, word: &str) -> u32 {
        self.places.get(Word::new(word))
    }

    /// The same for each of a column's distinct words.
    pub fn places(&self, texts: &Texts) -> Vec<u32> {
        texts.distinct().map(|word| self.place(word)).collect()
    }
}
