//! Seeded tables, and short ways to fit and use a model.

use bench_study::{Choice, Loaded, Methods, ReadOptions, Result, SavedModel, Source};
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{RngCore, SeedableRng};

pub struct Random(ChaCha8Rng);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(ChaCha8Rng::seed_from_u64(seed))
    }

    pub fn uniform(&mut self) -> f64 {
        (self.0.next_u64() >> 11) as f64 / (1_u64 << 53) as f64
    }

    pub fn below(&mut self, bound: usize) -> usize {
        (self.uniform() * bound as f64) as usize
    }

    /// Nearly standard normal, to two decimals.
    pub fn normal(&mut self) -> f64 {
        (((0..12).map(|_| self.uniform()).sum::<f64>() - 6.0) * 100.0).round() / 100.0
    }

    /// `yes` at these log odds.
    pub fn label(&mut self, log_odds: f64) -> &'static str {
        if self.uniform() < 1.0 / (1.0 + (-log_odds).exp()) { "yes" } else { "no" }
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        (1..items.len()).rev().for_each(|last| items.swap(last, self.below(last + 1)));
    }
}

pub fn csv(header: &str, rows: impl IntoIterator<Item = impl AsRef<str>>) -> Source {
    let lines: Vec<String> = rows.into_iter().map(|row| row.as_ref().to_owned()).collect();
    Source::memory("t.csv", format!("{header}\n{}\n", lines.join("\n")).as_bytes())
}

pub fn weighted() -> ReadOptions {
    let mut options = ReadOptions::default();
    options.weight = Some("w".to_owned());
    options
}

pub fn counted() -> ReadOptions {
    let mut options = ReadOptions::default();
    options.count = Some("w".to_owned());
    options
}

pub fn classifier(spec: &str) -> Choice {
    let mut choice = Choice::default();
    choice.classifier = Some(spec.to_owned());
    choice
}

/// Every built-in classifier that takes any numbers, and the options that take another path through a fit.
pub fn every_classifier() -> Vec<Choice> {
    let further = ["additive:pairs=1", "kdb-ensemble:store=rows", "naive-bayes:missing=value"];
    let of_counts = ["multinomial", "complement", "bernoulli"];
    let specs = Methods::classifiers().map(|about| about.name).filter(|name| !of_counts.contains(name)).chain(further);
    let without_bins = ["naive-bayes", "naive-bayes:density=kernel"].map(|spec| {
        let mut choice = classifier(spec);
        choice.discretizer = Some("none".to_owned());
        choice
    });
    specs.map(classifier).chain(without_bins).collect()
}

pub fn try_fit(source: &Source, options: &ReadOptions, choice: &Choice) -> Result<SavedModel> {
    let fitted = SavedModel::fit(&Loaded::read(source, options, &())?, &Methods::new().recipe(choice)?, 1, &())?;
    SavedModel::read(&Source::memory("model", &fitted.bytes()?))
}

/// The model as it is read back from its file.
pub fn fit(source: &Source, options: &ReadOptions, choice: &Choice) -> SavedModel {
    try_fit(source, options, choice).unwrap()
}

/// Each row's probability of the second class.
pub fn chances(model: &SavedModel, source: &Source) -> Vec<f64> {
    let mut chances = Vec::new();
    let take = |answer: nb_core::Posteriors| {
        chances.extend((0..answer.rows()).map(|row| answer.probabilities(row)[1]));
        Ok(())
    };
    model.predict(source, &ReadOptions::default(), &(), take).unwrap();
    chances
}

pub fn widest_gap(a: &[f64], b: &[f64]) -> f64 {
    assert_eq!(a.len(), b.len());
    a.iter().zip(b).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max)
}

pub fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}
