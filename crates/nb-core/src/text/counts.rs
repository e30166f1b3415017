//! How often each word comes in each class.

use std::sync::Arc;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::texts::{Tally, Texts};
use super::vocabulary::{Vocabulary, commonest, most_words};
use crate::Training;
use crate::data::counts::{Number, is_weight};

/// So many times the vocabulary's greatest size of further words are remembered until the model is saved.
const SPARE: usize = 4;

/// Words with their rows, and their counts by word and class.
#[derive(Clone, Debug, Default)]
struct RareWords {
    words: Vec<(Box<str>, f64)>,
    counts: Vec<f64>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct WordCounts {
    pub vocabulary: Vocabulary,
    /// By word and class.
    counts: Vec<Number>,
    /// Further rows may yet bring these into the vocabulary. They are never stored, and have no effect until then.
    #[serde(skip)]
    rare: Arc<RareWords>,
}

impl PartialEq for WordCounts {
    fn eq(&self, other: &Self) -> bool {
        self.vocabulary == other.vocabulary && self.counts().eq(other.counts())
    }
}

impl WordCounts {
    /// From words with their rows, and `counts` by word and class. The vocabulary's words have the `least` rows.
    fn of(words: &[(&str, f64)], counts: &[f64], classes: usize, least: f64) -> Self {
        let known = commonest(words, least, most_words(classes));
        let mut is_rare = Vec::from_iter(words.iter().map(|word| word.1 > 0.0));
        known.iter().for_each(|&at| is_rare[at] = false);
        let mut rare = Vec::from_iter((0..words.len()).filter(|&at| is_rare[at]));
        if rare.len() > SPARE * most_words(classes) {
            rare = commonest(words, 0.0, (SPARE + 1) * most_words(classes));
            rare.retain(|&at| is_rare[at]);
        }
        let word = |&at: &usize| (words[at].0.into(), words[at].1);
        let own = |&at: &usize| counts[at * classes..][..classes].iter().copied();
        Self {
            vocabulary: Vocabulary::new(known.iter().map(word)),
            counts: known.iter().flat_map(own).map(Number).collect(),
            rare: Arc::new(RareWords {
                words: rare.iter().map(word).collect(),
                counts: rare.iter().flat_map(own).collect(),
            }),
        }
    }

    /// `value` gives what a word counts for in a row that has it so many times.
    pub fn new(texts: &Texts, training: &Training<'_>, least: f64, value: impl Fn(f64) -> f64) -> Self {
        let classes = training.classes();
        let mut words = Vec::from_iter(texts.distinct().map(|word| (word, 0.0)));
        let (mut counts, mut tally) = (vec![0.0; words.len() * classes], Tally::new(words.len()));
        for (at, (&row, &label)) in training.rows.iter().zip(&training.labels).enumerate() {
            let (weight, rows) = (training.weights().map_or(1.0, |weights| weights[at]), training.rows_at(at));
            texts.words(row as usize).unwrap_or_default().iter().for_each(|&word| tally.add(word));
            tally.drain(|word, count| {
                words[word].1 += rows;
                counts[word * classes + label as usize] += weight * value(count);
            });
        }
        Self::of(&words, &counts, classes, least)
    }

    /// Each piece comes with where its classes stand among all, and the factor that brings its weights to the common scale.
    pub fn sum<'a>(pieces: impl Iterator<Item = (&'a Self, &'a [u32], f64)>, classes: usize, least: f64) -> Self {
        let (mut words, mut counts, mut places) = (Vec::new(), Vec::new(), HashMap::default());
        for (piece, own_classes, factor) in pieces {
            let known = piece.vocabulary.words.iter().map(|word| &**word).zip(piece.vocabulary.rows.iter().copied());
            let mut own_counts = piece.counts().chain(piece.rare.counts.iter().copied());
            for (word, rows) in known.chain(piece.rare.words.iter().map(|word| (&*word.0, word.1))) {
                let at = *places.entry(word).or_insert(words.len());
                if at == words.len() {
                    words.push((word, 0.0));
                    counts.resize(words.len() * classes, 0.0);
                }
                words[at].1 += rows;
                own_classes
                    .iter()
                    .zip(&mut own_counts)
                    .for_each(|(&class, count)| counts[at * classes + class as usize] += factor * count);
            }
        }
        Self::of(&words, &counts, classes, least)
    }

    /// By word and class.
    pub fn counts(&self) -> impl Iterator<Item = f64> + Clone {
        self.counts.iter().map(|count| count.0)
    }

    /// Adds each row's words to its scores: `logs`, by word and class, times `share`.
    pub fn add_logs(&self, texts: &Texts, logs: &[f64], share: f64, scores: &mut [f64]) {
        let places = self.vocabulary.places(texts);
        discretize::with_class_count!((scores.len() / texts.rows().max(1)).max(1), k => {
            let zeros = vec![0.0; k];
            for (row, scores) in scores.chunks_exact_mut(k).enumerate() {
                for &word in texts.words(row).unwrap_or_default() {
                    let first = places[word as usize] as usize * k;
                    let own = logs.get(first..first + k).unwrap_or(&zeros);
                    scores.iter_mut().zip(&own[..k]).for_each(|(score, log)| *score += share * log);
                }
            }
        });
    }

    /// The same, where a word counts once, with the `value` of how often the row has it.
    pub fn add_logs_once(&self, texts: &Texts, logs: &[f64], value: impl Fn(f64) -> f64, scores: &mut [f64]) {
        let (places, mut tally) = (self.vocabulary.places(texts), Tally::new(self.vocabulary.len()));
        let classes = scores.len() / texts.rows().max(1);
        for (row, scores) in scores.chunks_exact_mut(classes.max(1)).enumerate() {
            texts.words(row).unwrap_or_default().iter().for_each(|&word| tally.add(places[word as usize]));
            tally.drain(|word, count| {
                let times = value(count);
                scores.iter_mut().zip(&logs[word * classes..]).for_each(|(score, log)| *score += times * log);
            });
        }
    }

    /// How many of a row's words it knows.
    pub fn known_in(&self, texts: &Texts, row: usize) -> usize {
        let places = self.vocabulary.places(texts);
        texts
            .words(row)
            .unwrap_or_default()
            .iter()
            .filter(|&&word| (places[word as usize] as usize) < self.vocabulary.len())
            .count()
    }

    pub fn is_intact(&self, classes: usize) -> bool {
        self.counts.len() == self.vocabulary.len() * classes && self.counts().all(is_weight)
    }
}
