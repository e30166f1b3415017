//! A column of text, split into words once for every later fit.

use std::sync::Arc;

use super::numbering::Numbering;
use super::words::{Word, split};
use crate::math::random::mix;
use crate::{Error, MISSING, UNSEEN};

#[derive(Clone, Copy, Debug)]
struct Document {
    /// Where its words start and end among all.
    words: [usize; 2],
    letters: usize,
    key: u64,
}

#[derive(Clone, Debug, Default)]
struct Corpus {
    /// The distinct words, one after another, and where each ends.
    spellings: String,
    ends: Vec<usize>,
    /// By word, a hash that is the same in every table.
    hashes: Vec<u64>,
    numbers: Numbering,
    /// Every document's words, as their numbers.
    running: Vec<u32>,
    documents: Vec<Document>,
    /// The first documents as they were written, if those were kept.
    written: Vec<String>,
}

impl Corpus {
    #[inline(always)]
    fn number(&mut self, word: Word<'_>) -> u32 {
        match self.numbers.get(word) {
            UNSEEN => self.learn(word),
            known => known,
        }
    }

    fn learn(&mut self, word: Word<'_>) -> u32 {
        word.spelled(|word| {
            self.spellings.push_str(word);
            self.hashes.push(word.bytes().fold(0, |hash, byte| mix(hash ^ u64::from(byte))));
        });
        self.ends.push(self.spellings.len());
        self.numbers.add(word)
    }

    fn word(&self, number: usize) -> &str {
        &self.spellings[number.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[number]]
    }

    /// Ends the document whose words run from `start`, and gives its number.
    fn close(&mut self, start: usize, letters: usize) -> u32 {
        let key = self.running[start..].iter().fold(1, |key: u64, &word| {
            key.rotate_left(7).wrapping_mul(0x9e37_79b9_7f4a_7c15) ^ self.hashes[word as usize]
        });
        self.documents.push(Document { words: [start, self.running.len()], letters, key: mix(key) });
        self.documents.len() as u32 - 1
    }

    fn add(&mut self, text: &str) -> u32 {
        let start = self.running.len();
        split(text, |_, word| {
            let number = self.number(word);
            self.running.push(number);
        });
        self.close(start, text.chars().count())
    }
}

/// The cells of a column of text. Its clones and slices share their words.
#[derive(Clone, Debug, Default)]
pub struct Texts {
    corpus: Arc<Corpus>,
    /// By row: a document, or [`MISSING`].
    rows: Vec<u32>,
}

/// Two are equal if their rows have the same words.
impl PartialEq for Texts {
    fn eq(&self, other: &Self) -> bool {
        self.rows() == other.rows() && (0..self.rows()).all(|row| self.key(row) == other.key(row))
    }
}

impl Texts {
    /// One text a row. An empty text is a missing cell.
    pub fn new<S: AsRef<str>>(cells: impl IntoIterator<Item = S>) -> Self {
        let mut corpus = Corpus::default();
        let rows = cells
            .into_iter()
            .map(|cell| if cell.as_ref().is_empty() { MISSING } else { corpus.add(cell.as_ref()) })
            .collect();
        Self { corpus: Arc::new(corpus), rows }
    }

    /// Codes into `texts`, or [`MISSING`]. It keeps the texts as they are [written](Self::written).
    pub fn from_codes(texts: Vec<String>, codes: Vec<u32>) -> Result<Self, Error> {
        if let Some(code) = codes.iter().find(|&&code| code != MISSING && code as usize >= texts.len()) {
            return Err(Error::Mismatch(format!("code {code} is not among {} texts", texts.len())));
        }
        let mut corpus = Corpus::default();
        texts.iter().for_each(|text| _ = corpus.add(text));
        Ok(Self { corpus: Arc::new(Corpus { written: texts, ..corpus }), rows: codes })
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows.len()
    }

    /// The texts and codes that [`from_codes`](Self::from_codes) was given.
    pub fn written(&self) -> (&[String], &[u32]) {
        (&self.corpus.written, &self.rows)
    }

    /// The number of distinct words, and of all that it holds.
    pub fn word_counts(&self) -> [usize; 2] {
        [self.corpus.ends.len(), self.corpus.running.len()]
    }

    fn document(&self, row: usize) -> Option<&Document> {
        self.corpus.documents.get(self.rows[row] as usize)
    }

    /// A hash of a row's words; nothing for a missing cell.
    ///
    /// # Panics
    /// If there is no such row.
    pub fn key(&self, row: usize) -> Option<u64> {
        self.document(row).map(|document| document.key)
    }

    /// NaN for a missing cell.
    pub(crate) fn letters(&self, row: usize) -> f64 {
        self.document(row).map_or(f64::NAN, |document| document.letters as f64)
    }

    /// A row's words, as places in the [distinct](Self::distinct) ones; nothing for a missing cell.
    pub(crate) fn words(&self, row: usize) -> Option<&[u32]> {
        self.document(row).map(|document| &self.corpus.running[document.words[0]..document.words[1]])
    }

    pub(crate) fn distinct(&self) -> impl ExactSizeIterator<Item = &str> {
        (0..self.corpus.ends.len()).map(|number| self.corpus.word(number))
    }

    pub(crate) fn at(&self, rows: impl Iterator<Item = usize>) -> Self {
        Self { corpus: Arc::clone(&self.corpus), rows: rows.map(|row| self.rows[row]).collect() }
    }

    pub(crate) fn clear(&mut self) {
        self.rows.fill(MISSING);
    }

    /// Adds some rows of another column.
    ///
    /// # Panics
    /// If that lacks one.
    pub fn append_rows(&mut self, other: &Self, rows: impl Iterator<Item = usize>) {
        if Arc::ptr_eq(&self.corpus, &other.corpus) {
            return self.rows.extend(rows.map(|row| other.rows[row]));
        }
        let corpus = Arc::make_mut(&mut self.corpus);
        let copied = |row: usize| {
            let (start, document) = (corpus.running.len(), other.document(row)?);
            for &word in other.words(row)? {
                let number = corpus.number(Word::new(other.corpus.word(word as usize)));
                corpus.running.push(number);
            }
            Some(corpus.close(start, document.letters))
        };
        self.rows.extend(rows.map(copied).map(|document| document.unwrap_or(MISSING)));
    }
}

/// Counts how often each number comes in one document after another.
pub(crate) struct Tally {
    counts: Vec<u32>,
    met: Vec<u32>,
}

impl Tally {
    /// For numbers below this size.
    pub fn new(size: usize) -> Self {
        Self { counts: vec![0; size], met: Vec::new() }
    }

    /// Passes over a number past its size.
    #[inline]
    pub fn add(&mut self, number: u32) {
        if let Some(count) = self.counts.get_mut(number as usize) {
            self.met.extend((*count == 0).then_some(number));
            *count += 1;
        }
    }

    /// Hands `take` each number with its count, and starts afresh.
    #[inline]
    pub fn drain(&mut self, mut take: impl FnMut(usize, f64)) {
        self.met
            .drain(..)
            .for_each(|number| take(number as usize, std::mem::take(&mut self.counts[number as usize]).into()));
    }
}
