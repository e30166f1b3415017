//! What a model makes of single words.

use std::ops::Range;

use crate::classifiers::scorer::{Marking, WordTable};
use crate::data::view::RowsView;
use crate::text::vocabulary::LEAST_WORD_ROWS;
use crate::{Error, Model, Query, Texts, for_each_word};

/// A word that speaks for a class.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct TellingWord {
    /// For `additive` and `auto` it may also be a pair of words, a start such as `priz…`, or `#####` for five digits.
    pub word: String,
    /// The training rows that have it.
    pub rows: f64,
    /// What it adds to the class's log score, less the most that it adds to another's. For `additive` and `auto` it is a
    /// coefficient of the text's score.
    pub lead: f64,
}

/// One word of a text.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct MarkedWord {
    /// Where it stands in the text.
    pub bytes: Range<usize>,
    /// By class, what it adds to the log score; for `additive` and `auto`, to the text's score.
    pub logs: Vec<f64>,
}

impl Model {
    fn word_table(&self, attribute: usize) -> Option<WordTable<'_>> {
        self.fitted.scorer().words(&self.summary, attribute)
    }

    /// How many words it knows in an attribute; nothing unless it reads that as words.
    pub fn vocabulary_size(&self, attribute: usize) -> Option<usize> {
        self.word_table(attribute).map(|table| table.vocabulary.len())
    }

    /// By class, the `most` words that count most for it: by their lead, times the logarithm of their rows. Empty unless it
    /// reads the attribute as words.
    pub fn telling_words(&self, attribute: usize, most: usize) -> Vec<Vec<TellingWord>> {
        let Some(WordTable { vocabulary, logs, .. }) = self.word_table(attribute) else { return Vec::new() };
        let classes = self.summary.classes();
        let present = Vec::from_iter((0..classes).filter(|&class| self.class_weights()[class] > 0.0));
        let mut all = vec![Vec::new(); classes];
        for ((word, &rows), logs) in
            vocabulary.words.iter().zip(&vocabulary.rows).zip(logs.chunks_exact(classes)).filter(|_| present.len() > 1)
        {
            let best = present
                .iter()
                .copied()
                .fold(present[0], |best, class| if logs[class] > logs[best] { class } else { best });
            let lead = logs[best]
                - present.iter().filter(|&&class| class != best).map(|&class| logs[class]).fold(f64::MIN, f64::max);
            all[best].extend((lead > 0.0).then(|| TellingWord { word: word.to_string(), rows, lead }));
        }
        let merit = |word: &TellingWord| word.lead * libm::log1p(word.rows);
        for words in &mut all {
            words.sort_by(|a, b| merit(b).total_cmp(&merit(a)));
            words.truncate(most);
        }
        all
    }

    /// Each word of a text in this attribute. Empty unless it reads that as words.
    pub fn marked_words(&self, attribute: usize, text: &str) -> Vec<MarkedWord> {
        let Some(WordTable { vocabulary, logs, marking }) = self.word_table(attribute) else { return Vec::new() };
        let (classes, mut all, mut met) = (self.summary.classes(), Vec::new(), foldhash::HashSet::default());
        let shares = if let Marking::Own(share) = &marking { share(&Texts::new([text])) } else { Vec::new() };
        for_each_word(text, |bytes, word| {
            let place = vocabulary.place(word);
            let own = match marking {
                Marking::Own(_) => &shares[all.len() * classes..],
                Marking::Once if !met.insert(place) => &[],
                _ => logs.get(place as usize * classes..).unwrap_or_default(),
            };
            all.push(MarkedWord { bytes, logs: own.get(..classes).map_or_else(|| vec![0.0; classes], <[_]>::to_vec) });
        });
        all
    }

    /// By row, the share of a text's words that it knows; NaN for a missing cell. Nothing unless it reads the attribute as words.
    /// For rows that `were_trained_on`, a word counts only if the other rows would have made it known.
    pub fn known_shares(
        &self,
        attribute: usize,
        query: &Query,
        were_trained_on: bool,
    ) -> Result<Option<Vec<f64>>, Error> {
        let Some(table) = self.word_table(attribute) else { return Ok(None) };
        query.check(self.schema())?;
        let texts = RowsView::Queried(query).texts(attribute);
        let places = table.vocabulary.places(&texts);
        let rows = &table.vocabulary.rows;
        let least = if were_trained_on { 1.0 + rows.iter().copied().fold(LEAST_WORD_ROWS, f64::min) } else { 0.0 };
        let is_known = |word: &&u32| rows.get(places[**word as usize] as usize).is_some_and(|&rows| rows >= least);
        let share = |words: &[u32]| words.iter().filter(is_known).count() as f64 / words.len().max(1) as f64;
        Ok(Some((0..texts.rows()).map(|row| texts.words(row).map_or(f64::NAN, share)).collect()))
    }
}
