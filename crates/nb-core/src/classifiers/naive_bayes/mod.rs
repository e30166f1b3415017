//! Naive Bayes: the attributes are independent given the class.

mod conditional;
mod far;
mod kernel;
mod moments;
mod normal;
mod pooled;
mod settings;
mod terms;
mod weights;
mod words;

use std::borrow::Cow;
use std::cell::RefCell;

use discretize::Cuts;
use serde::{Deserialize, Serialize};

use super::scorer::{Marking, Scorer, WordTable, add_table_rows};
use crate::binning::contingency::ContingencyTable;
use crate::binning::summary::TrainingSummary;
use crate::data::query::slot;
use crate::data::view::RowsView;
use crate::explain::explanation::number_of;
use crate::{Binned, Column, Error, Factor, FactorTables, Part, TemporalKind, Term, TermSum, Training};
use conditional::Conditional;
use kernel::Kernel;
use moments::Moments;
use normal::Normals;
use words::WordFactors;

pub use settings::{Convention, Density, Estimator, NaiveBayes, Prior};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct NaiveModel {
    pub settings: NaiveBayes,
    /// By attribute, or empty if every numeric column has bins.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    densities: Vec<Option<Curves>>,
    /// By attribute and class, what normal curves were drawn from, for merging. Empty for other columns.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    moments: Vec<Vec<Moments>>,
    /// By attribute, or empty if all are 1.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    weights: Vec<f64>,
    /// Whether missing and special bins with few rows are shrunk.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    shrinks: bool,
    /// One for each column of text.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    words: Vec<WordFactors>,
}

/// A numeric column's density in each class.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Curves {
    Normal(Normals),
    Kernel(Vec<Kernel>),
}

#[derive(Default)]
struct Scratch {
    codes: Vec<u32>,
    numbers: Vec<f64>,
    table: Vec<f64>,
}

thread_local! {
    static SCRATCH: RefCell<Scratch> = RefCell::default();
}

impl NaiveBayes {
    pub(crate) fn fit(&self, binned: &Binned<'_>) -> NaiveModel {
        self.fit_counted(binned.training, &binned.summary)
    }

    /// The same, where a text only tells whether there is one.
    pub(crate) fn fit_without_words(&self, binned: &Binned<'_>) -> NaiveModel {
        self.fit_values(binned.training, &binned.summary)
    }

    /// Whether it has bins to shrink. The other tools' conventions have none.
    fn shrinks(&self, summary: &TrainingSummary) -> bool {
        let has_special = || summary.may_shrink_values();
        self.convention == Convention::Textbook && (self.missing_is_value || has_special())
    }

    pub(crate) fn fit_counted(&self, training: &Training<'_>, summary: &TrainingSummary) -> NaiveModel {
        NaiveModel { words: WordFactors::of_each(training), ..self.fit_values(training, summary) }
    }

    fn fit_values(&self, training: &Training<'_>, summary: &TrainingSummary) -> NaiveModel {
        let contingencies = &summary.contingencies;
        let unbinned = |index: usize| match &training.data.columns[index] {
            Column::Numeric(column) if contingencies[index].is_none() => Some(column),
            _ => None,
        };
        let mut moments = Vec::new();
        let densities = match self.density {
            _ if contingencies.iter().all(Option::is_some) => Vec::new(),
            Density::Gaussian => {
                let curves;
                (curves, moments) = normal::fit(self, training, summary, unbinned);
                curves.into_iter().map(|normals| normals.map(Curves::Normal)).collect()
            }
            Density::Kernel => {
                let rows_by_class = training.rows_by_class();
                let weights = training.weights_by_class();
                training.map(contingencies.len(), |index| {
                    kernel::fit(self, training, &rows_by_class, weights.as_deref(), unbinned(index)?)
                        .map(Curves::Kernel)
                })
            }
        };
        NaiveModel {
            settings: *self,
            densities,
            moments,
            weights: Vec::new(),
            shrinks: self.shrinks(summary),
            words: Vec::new(),
        }
    }
}

impl Curves {
    /// Whether a finite number is far from every class. Weka and e1071 have floors of their own for that.
    #[inline]
    fn is_far(&self, number: f64, convention: Convention) -> bool {
        let is_far = match self {
            Self::Normal(normals) => {
                normals.is_far(number) && !matches!(convention, Convention::Weka | Convention::E1071)
            }
            Self::Kernel(kernels) => kernels.iter().all(|kernel| kernel.is_far(number)),
        };
        is_far && number.is_finite()
    }

    /// Adds `weight` times the log density of each finite number; of a far one, as a share of the likeliest class's.
    fn add_logs(&self, numbers: &[f64], weight: f64, convention: Convention, scores: &mut [f64]) {
        let are_near = matches!(self, Self::Normal(normals) if normals.are_all_near(numbers));
        if are_near || !numbers.iter().any(|&number| self.is_far(number, convention)) {
            return self.add_densities(numbers, weight, convention, scores);
        }
        for (&number, scores) in numbers.iter().zip(scores.chunks_exact_mut(scores.len() / numbers.len())) {
            if !self.is_far(number, convention) {
                self.add_densities(&[number], weight, convention, scores);
                continue;
            }
            let bells = match self {
                Self::Normal(normals) => normals.bells(),
                Self::Kernel(kernels) => kernels.iter().map(|kernel| kernel.bell(number)).collect(),
            };
            scores.iter_mut().zip(far::relative_logs(number, &bells)).for_each(|(score, log)| *score += weight * log);
        }
    }

    fn add_densities(&self, numbers: &[f64], weight: f64, convention: Convention, scores: &mut [f64]) {
        match self {
            Self::Normal(normals) => normals.add_logs(numbers, weight, convention, scores),
            Self::Kernel(kernels) => {
                for (scores, &number) in
                    scores.chunks_exact_mut(kernels.len()).zip(numbers).filter(|row| row.1.is_finite())
                {
                    scores
                        .iter_mut()
                        .zip(kernels)
                        .for_each(|(score, kernel)| *score += weight * kernel.log_density(number));
                }
            }
        }
    }

    fn working(&self, class: usize, temporal: Option<TemporalKind>) -> String {
        match self {
            Self::Normal(normals) => normals.working(class, temporal),
            Self::Kernel(kernels) => kernels[class].working(temporal),
        }
    }

    fn is_intact(&self, classes: usize) -> bool {
        match self {
            Self::Normal(normals) => normals.is_intact(classes),
            Self::Kernel(kernels) => kernels.len() == classes && kernels.iter().all(Kernel::is_intact),
        }
    }
}

impl NaiveModel {
    fn weight(&self, attribute: usize) -> f64 {
        self.weights.get(attribute).copied().unwrap_or(1.0)
    }

    pub fn holds_values(&self) -> bool {
        let holds =
            |curves: &Curves| matches!(curves, Curves::Kernel(kernels) if kernels.iter().any(Kernel::holds_values));
        self.densities.iter().flatten().any(holds)
    }

    /// A column's words with their logarithms, if it is one of text.
    fn words_of(&self, summary: &TrainingSummary, attribute: usize) -> Option<(&WordFactors, &[f64])> {
        self.words
            .iter()
            .find(|own| own.attribute == attribute)
            .map(|own| (own, own.logs(summary, self.settings.estimator)))
    }

    fn curves(&self, attribute: usize) -> Option<&Curves> {
        self.densities.get(attribute)?.as_ref()
    }

    /// The cuts as a query meets them.
    fn query_cuts<'a>(&self, contingency: &'a ContingencyTable) -> Option<Cow<'a, Cuts>> {
        let cuts = contingency.cuts.as_ref()?;
        Some(if self.settings.convention == Convention::Makarevich {
            Cow::Owned(cuts.clone().ties_upward())
        } else {
            Cow::Borrowed(cuts)
        })
    }

    fn factor(&self, summary: &TrainingSummary, row: RowsView<'_>, index: usize) -> Factor {
        if let Some((words, _)) = self.words_of(summary, index) {
            let mut logs = vec![0.0; summary.classes()];
            self.add_factor(summary, row, index, 1.0, &mut Scratch::default(), &mut logs);
            return words.factor(row, logs);
        }
        if let Some(contingency) = &summary.contingencies[index] {
            let cuts = self.query_cuts(contingency);
            let mut codes = Vec::new();
            row.codes(index, cuts.as_deref(), &mut codes);
            contingency.regroup(&mut codes);
            return match Conditional::new(self, summary, index, contingency).terms(codes[0]) {
                Some(terms) => Factor::new(index, terms).in_bin(summary, cuts.as_deref(), codes[0]),
                None => Factor::absent(index, codes[0]),
            };
        }
        let number = number_of(row, index);
        match self.curves(index) {
            None => Factor::skipped(index, "constant in training"),
            Some(_) if number.is_nan() => Factor::skipped(index, "missing"),
            Some(_) if number.is_infinite() => Factor::skipped(index, "infinite"),
            Some(curves) => {
                let mut logs = vec![0.0; summary.classes()];
                curves.add_logs(&[number], 1.0, self.settings.convention, &mut logs);
                let over =
                    if curves.is_far(number, self.settings.convention) { " / the likeliest class's" } else { "" };
                let working = |class: usize| curves.working(class, summary.schema.attributes[index].temporal) + over;
                Factor::new(
                    index,
                    logs.into_iter().enumerate().map(|(class, log)| Term::described(log, working(class))).collect(),
                )
            }
        }
    }
}

impl NaiveModel {
    /// Adds `share` of an attribute's weighted log factors to each row's scores.
    #[inline]
    fn add_factor(
        &self,
        summary: &TrainingSummary,
        rows: RowsView<'_>,
        index: usize,
        share: f64,
        scratch: &mut Scratch,
        scores: &mut [f64],
    ) {
        let Scratch { codes, numbers, table } = scratch;
        let weight = share * self.weight(index);
        if weight == 0.0 {
            return;
        }
        if let Some((words, logs)) = self.words_of(summary, index) {
            words.add(logs, rows, weight, scores);
        }
        if let Some(contingency) = &summary.contingencies[index] {
            Conditional::new(self, summary, index, contingency).fill(table);
            if weight != 1.0 {
                table.iter_mut().for_each(|log| *log *= weight);
            }
            rows.codes(index, self.query_cuts(contingency).as_deref(), codes);
            contingency.regroup(codes);
            add_table_rows(scores, table, codes.iter().map(|&code| slot(code)), summary.classes());
        } else if let Some(curves) = self.curves(index) {
            curves.add_logs(rows.numbers(index, numbers), weight, self.settings.convention, scores);
        }
    }
}

impl Scorer for NaiveModel {
    fn log_scores(&self, summary: &TrainingSummary, rows: RowsView<'_>) -> Vec<f64> {
        let mut scores = self.settings.prior.logs(summary).repeat(rows.len());
        SCRATCH.with_borrow_mut(|scratch| {
            (0..summary.contingencies.len())
                .for_each(|index| self.add_factor(summary, rows, index, 1.0, scratch, &mut scores));
        });
        scores
    }

    fn credit(&self, summary: &TrainingSummary, rows: RowsView<'_>, share: f64, credits: &mut [Vec<f64>]) {
        SCRATCH.with_borrow_mut(|scratch| {
            credits
                .iter_mut()
                .enumerate()
                .for_each(|(index, own)| self.add_factor(summary, rows, index, share, scratch, own));
        });
    }

    fn parts(&self, summary: &TrainingSummary, row: RowsView<'_>) -> Vec<Part> {
        let factors = (0..summary.contingencies.len())
            .map(|index| Factor { weight: self.weight(index), ..self.factor(summary, row, index) });
        vec![Part { name: String::new(), prior: self.settings.prior.terms(summary), factors: factors.collect() }]
    }

    fn centres(&self, summary: &TrainingSummary) -> Option<Vec<Vec<f64>>> {
        (0..summary.contingencies.len()).map(|index| self.centre(summary, index)).collect()
    }

    fn tables(&self, summary: &TrainingSummary) -> Option<FactorTables> {
        (self.words.is_empty() && summary.contingencies.iter().all(Option::is_some))
            .then(|| self.counted_tables(summary))
    }

    fn words(&self, summary: &TrainingSummary, attribute: usize) -> Option<WordTable<'_>> {
        let (words, logs) = self.words_of(summary, attribute)?;
        Some(WordTable { vocabulary: &words.counts.vocabulary, logs: logs.into(), marking: Marking::Each })
    }

    fn terms(&self, summary: &TrainingSummary) -> Result<TermSum<'_>, &'static str> {
        self.term_sum(summary)
    }

    fn log_prior(&self, summary: &TrainingSummary) -> Vec<f64> {
        self.settings.prior.logs(summary)
    }

    fn method(&self) -> String {
        let powers = if self.weights.is_empty() { "" } else { ", each raised to its weight" };
        format!("A class's score is its prior times its factors{powers}.")
    }

    fn check(&self, summary: &TrainingSummary) -> Result<(), Error> {
        self.settings.check()?;
        let attributes = summary.contingencies.len();
        let expected = if summary.contingencies.iter().all(Option::is_some) { 0 } else { attributes };
        let intact = self.densities.len() == expected
            && self.densities.iter().flatten().all(|curves| curves.is_intact(summary.classes()));
        Error::intact(intact, "a density is absent or out of range")?;
        let suits = |(moments, contingency): (&Vec<Moments>, &Option<ContingencyTable>)| {
            moments.len() == if contingency.is_some() { 0 } else { summary.classes() }
                && moments.iter().all(Moments::is_intact)
        };
        let intact =
            [0, expected].contains(&self.moments.len()) && self.moments.iter().zip(&summary.contingencies).all(suits);
        Error::intact(intact, "the sums behind a density are absent or out of range")?;
        let is_text = |at: usize| summary.schema.attributes.get(at).is_some_and(|attribute| attribute.is_text);
        let intact = self.words.iter().all(|own| is_text(own.attribute) && own.counts.is_intact(summary.classes()));
        Error::intact(intact, "its words do not match its columns")?;
        let in_range = self.weights.iter().all(|weight| (0.0..=1.0).contains(weight));
        Error::intact(in_range && [0, attributes].contains(&self.weights.len()), "a weight is absent or out of range")
    }
}

/// Naive Bayes without attributes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Majority {}

impl Scorer for Majority {
    fn log_scores(&self, summary: &TrainingSummary, rows: RowsView<'_>) -> Vec<f64> {
        Prior::Frequency.logs(summary).repeat(rows.len())
    }

    fn credit(&self, _basis: &TrainingSummary, _rows: RowsView<'_>, _share: f64, _credits: &mut [Vec<f64>]) {}

    fn centres(&self, summary: &TrainingSummary) -> Option<Vec<Vec<f64>>> {
        Some(vec![vec![0.0; summary.classes()]; summary.contingencies.len()])
    }

    fn terms(&self, summary: &TrainingSummary) -> Result<TermSum<'_>, &'static str> {
        Ok(TermSum::new(Prior::Frequency.logs(summary)))
    }

    fn parts(&self, summary: &TrainingSummary, _row: RowsView<'_>) -> Vec<Part> {
        vec![Part { name: String::new(), prior: Prior::Frequency.terms(summary), factors: Vec::new() }]
    }

    fn method(&self) -> String {
        "A class's score is its share of the training rows.".to_owned()
    }

    fn check(&self, _basis: &TrainingSummary) -> Result<(), Error> {
        Ok(())
    }
}
