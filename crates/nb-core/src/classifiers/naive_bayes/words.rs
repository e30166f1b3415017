//! A column of text: each word is a draw from its class's distribution over the vocabulary.

use serde::{Deserialize, Serialize};

use super::Estimator;
use crate::binning::summary::TrainingSummary;
use crate::data::view::RowsView;
use crate::math::cached::Cached;
use crate::text::counts::WordCounts;
use crate::text::vocabulary::LEAST_WORD_ROWS;
use crate::{Column, Factor, Term, Training};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct WordFactors {
    pub attribute: usize,
    pub counts: WordCounts,
    #[serde(skip)]
    logs: Cached<Vec<f64>>,
}

impl WordFactors {
    pub fn new(attribute: usize, counts: WordCounts) -> Self {
        Self { attribute, counts, logs: Cached::default() }
    }

    pub fn of_each(training: &Training<'_>) -> Vec<Self> {
        let own = |(attribute, column): (usize, &Column)| {
            let Column::Text(texts) = column else { return None };
            Some(Self::new(attribute, WordCounts::new(texts, training, LEAST_WORD_ROWS, |count| count)))
        };
        training.data.columns.iter().enumerate().filter_map(own).collect()
    }

    /// By word and class. Every estimator but Lidstone's adds 1, since a text would seldom escape a factor of 0.
    pub fn logs(&self, summary: &TrainingSummary, estimator: Estimator) -> &[f64] {
        self.logs.get(|| {
            let (classes, words) = (summary.classes(), self.counts.vocabulary.len() as f64);
            let added = |class: usize| {
                summary.row_weight(class) * if let Estimator::Lidstone(alpha) = estimator { alpha } else { 1.0 }
            };
            let total = |class: usize| {
                libm::log(self.counts.counts().skip(class).step_by(classes).sum::<f64>() + added(class) * words)
            };
            let totals = Vec::from_iter((0..classes).map(total));
            self.counts
                .counts()
                .zip((0..classes).cycle())
                .map(|(count, class)| libm::log(count + added(class)) - totals[class])
                .collect()
        })
    }

    pub fn add(&self, logs: &[f64], rows: RowsView<'_>, share: f64, scores: &mut [f64]) {
        self.counts.add_logs(&rows.texts(self.attribute), logs, share, scores);
    }

    /// `logs` are the row's, by class.
    pub fn factor(&self, row: RowsView<'_>, logs: Vec<f64>) -> Factor {
        let texts = row.texts(self.attribute);
        match self.counts.known_in(&texts, 0) {
            0 if logs.iter().all(|&log| log == 0.0) => {
                Factor::skipped(self.attribute, texts.key(0).map_or("missing", |_| "no word is known"))
            }
            known => Factor::new(
                self.attribute,
                logs.into_iter().map(|log| Term::described(log, format!("from {known} of its words"))).collect(),
            ),
        }
    }

    /// By class, the mean log factor of the training rows.
    pub fn centre(&self, summary: &TrainingSummary, logs: &[f64]) -> Vec<f64> {
        let (counts, classes) = (Vec::from_iter(self.counts.counts()), summary.classes());
        let means = || counts.chunks_exact(classes).map(|own| own.iter().sum::<f64>() / summary.rows());
        (0..classes)
            .map(|class| means().zip(logs.chunks_exact(classes)).map(|(mean, logs)| mean * logs[class]).sum())
            .collect()
    }
}
