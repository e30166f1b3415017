//! Those models on a table.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{CountBayes, EventModel, FeatureLogs, summed};
use crate::binning::summary::TrainingSummary;
use crate::classifiers::scorer::{Marking, Scorer, WordTable};
use crate::data::counts::{Number, is_weight};
use crate::data::view::RowsView;
use crate::explain::explanation::{number_of, rows_text};
use crate::math::cached::Cached;
use crate::text::counts::WordCounts;
use crate::{Column, Error, Factor, Part, Term, TermSum, Training, UNSEEN, readable};

/// What an attribute's features counted, where the summary does not tell.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub(super) enum ColumnCounts {
    /// By class.
    Sums(Vec<Number>),
    Words(Box<WordCounts>),
    /// Categories or bins.
    Tallied,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct CountModel {
    pub settings: CountBayes,
    pub(super) columns: Vec<ColumnCounts>,
    #[serde(skip)]
    pub(super) features: Cached<Features>,
}

/// All attributes' features in a row.
#[derive(Debug)]
pub(super) struct Features {
    /// By attribute, its part of the counts and of the logarithms.
    ranges: Vec<Range<usize>>,
    counts: Vec<f64>,
    logs: FeatureLogs,
}

/// For a column of true and false, which is a count of 1 or 0: the codes of false and of true, where it has them.
fn flag_codes(summary: &TrainingSummary, index: usize) -> Option<[Option<u32>; 2]> {
    let is_grouped = summary.contingencies[index].as_ref()?.groups.is_some();
    let names = summary.schema.attributes[index].values.as_ref().filter(|_| !is_grouped)?;
    let codes =
        ["false", "true"].map(|flag| names.iter().position(|name| name.eq_ignore_ascii_case(flag)).map(|at| at as u32));
    (!names.is_empty() && codes.iter().flatten().count() == names.len()).then_some(codes)
}

/// The categories or bins that are features.
fn known_codes(summary: &TrainingSummary, index: usize) -> Vec<u32> {
    let (own, attribute) = (summary.contingencies[index].iter(), &summary.schema.attributes[index]);
    own.flat_map(|own| (0..own.size() as u32).filter(|&code| own.knows(code, attribute))).collect()
}

impl CountBayes {
    fn sums(&self, training: &Training<'_>, index: usize) -> Result<Vec<Number>, Error> {
        let (mut sums, mut numbers, mut ends) = (vec![0.0; training.classes()], Vec::new(), [0.0_f64; 2]);
        let numbers = training.view().numbers(index, &mut numbers).iter().zip(&training.labels).enumerate();
        for (at, (&number, &label)) in numbers.filter(|row| !row.1.0.is_nan()) {
            let value = self.value(number);
            ends = [ends[0].min(value), ends[1].max(value)];
            sums[label as usize] += training.weights().map_or(1.0, |weights| weights[at]) * value;
        }
        self.check_values(ends, || format!("column {:?}", training.data.schema.attributes[index].name))?;
        Ok(sums.into_iter().map(Number).collect())
    }

    pub(crate) fn fit(&self, training: &Training<'_>, summary: &TrainingSummary) -> Result<CountModel, Error> {
        let column = |index: usize| match &training.data.columns[index] {
            Column::Text(texts) => Ok(ColumnCounts::Words(
                WordCounts::new(texts, training, self.min_rows, |count| self.value(count)).into(),
            )),
            _ if summary.contingencies[index].is_some() => Ok(ColumnCounts::Tallied),
            _ => self.sums(training, index).map(ColumnCounts::Sums),
        };
        let columns = training.map(training.data.columns.len(), column).into_iter().collect::<Result<_, _>>()?;
        Ok(CountModel { settings: *self, columns, features: Cached::default() })
    }

    /// Each piece comes with where its classes stand among all, and the factor that brings its weights to the common scale.
    pub(crate) fn merged(&self, pieces: &[(&CountModel, &[u32], f64)], classes: usize) -> CountModel {
        let column = |(index, first): (usize, &ColumnCounts)| match first {
            ColumnCounts::Tallied => ColumnCounts::Tallied,
            ColumnCounts::Words(_) => {
                let own = pieces
                    .iter()
                    .filter_map(|&(piece, places, factor)| Some((piece.word_counts(index)?, places, factor)));
                ColumnCounts::Words(WordCounts::sum(own, classes, self.min_rows).into())
            }
            ColumnCounts::Sums(_) => {
                let mut sums = vec![Number(0.0); classes];
                for (piece, places, factor) in pieces {
                    let ColumnCounts::Sums(own) = &piece.columns[index] else { continue };
                    own.iter().zip(*places).for_each(|(own, &class)| sums[class as usize].0 += factor * own.0);
                }
                ColumnCounts::Sums(sums)
            }
        };
        CountModel {
            settings: *self,
            columns: pieces[0].0.columns.iter().enumerate().map(column).collect(),
            features: Cached::default(),
        }
    }
}

impl CountModel {
    fn word_counts(&self, index: usize) -> Option<&WordCounts> {
        if let ColumnCounts::Words(counts) = self.columns.get(index)? { Some(counts) } else { None }
    }

    fn features(&self, summary: &TrainingSummary) -> &Features {
        self.features.get(|| {
            let (mut ranges, mut counts) = (Vec::new(), Vec::new());
            for (index, column) in self.columns.iter().enumerate() {
                let start = counts.len();
                match (column, &summary.contingencies[index]) {
                    (ColumnCounts::Sums(sums), _) => counts.extend(sums.iter().map(|sum| sum.0)),
                    (ColumnCounts::Words(words), _) => counts.extend(words.counts()),
                    (_, Some(own)) if flag_codes(summary, index).is_some() => {
                        counts.extend(
                            flag_codes(summary, index)
                                .and_then(|codes| codes[1])
                                .into_iter()
                                .flat_map(|code| own.counts(code)),
                        );
                        counts.resize(start + summary.classes(), 0.0);
                    }
                    (_, own) => counts.extend(
                        known_codes(summary, index)
                            .into_iter()
                            .flat_map(|code| own.iter().flat_map(move |own| own.counts(code))),
                    ),
                }
                ranges.push(start..counts.len());
            }
            Features { logs: self.settings.logs(&counts, &summary.class_weights), ranges, counts }
        })
    }

    /// What each unit of an attribute's features adds, and by class what they add together at 0.
    fn logs_of(&self, summary: &TrainingSummary, index: usize) -> (&[f64], Vec<f64>) {
        let Features { ranges, logs, .. } = self.features(summary);
        let absent = logs.absent.get(ranges[index].clone()).unwrap_or_default();
        (&logs.each[ranges[index].clone()], summed(absent, summary.classes()))
    }

    /// Adds an attribute's log factors to each row's scores. A missing cell adds none.
    fn add(&self, summary: &TrainingSummary, rows: RowsView<'_>, index: usize, scores: &mut [f64]) {
        let ((logs, absent), classes) = (self.logs_of(summary, index), summary.classes());
        let add = |scores: &mut [f64], feature: usize, value: f64| {
            for (class, score) in scores.iter_mut().enumerate() {
                *score += absent[class] + if value == 0.0 { 0.0 } else { value * logs[feature * classes + class] };
            }
        };
        match (&self.columns[index], &summary.contingencies[index]) {
            (ColumnCounts::Words(words), _) => {
                let texts = rows.texts(index);
                if !matches!(self.settings.events, EventModel::Bernoulli { .. }) {
                    return words.add_logs(&texts, logs, 1.0, scores);
                }
                words.add_logs_once(&texts, logs, |count| self.settings.value(count), scores);
                scores
                    .chunks_exact_mut(classes)
                    .enumerate()
                    .filter(|row| texts.words(row.0).is_some())
                    .for_each(|row| add(row.1, 0, 0.0));
            }
            (ColumnCounts::Tallied, Some(contingency)) => {
                let (known, codes) =
                    (known_codes(summary, index), contingency.code(rows, index, &summary.schema.attributes[index]));
                let flags = flag_codes(summary, index);
                for (scores, code) in scores.chunks_exact_mut(classes).zip(codes) {
                    match (known.binary_search(&code), flags) {
                        (Ok(_), Some([_, of_true])) => add(scores, 0, f64::from(of_true == Some(code))),
                        (Ok(feature), None) => add(scores, feature, 1.0),
                        (Err(_), _) => {}
                    }
                }
            }
            _ => {
                let mut numbers = Vec::new();
                let cells = scores
                    .chunks_exact_mut(classes)
                    .zip(rows.numbers(index, &mut numbers))
                    .filter(|row| row.1.is_finite());
                cells.for_each(|(scores, &number)| add(scores, 0, self.settings.value(number).clamp(-1e290, 1e290)));
            }
        }
    }

    fn factor(&self, summary: &TrainingSummary, row: RowsView<'_>, index: usize) -> Factor {
        let mut logs = vec![0.0; summary.classes()];
        self.add(summary, row, index, &mut logs);
        let code = summary.contingencies[index]
            .as_ref()
            .map_or(0, |own| own.code(row, index, &summary.schema.attributes[index])[0]);
        let working = match &self.columns[index] {
            ColumnCounts::Sums(_) if !number_of(row, index).is_finite() => return Factor::skipped(index, "missing"),
            ColumnCounts::Sums(_) => format!("at a count of {}", readable(self.settings.value(number_of(row, index)))),
            _ if code >= UNSEEN => return Factor::absent(index, code),
            ColumnCounts::Words(words) => format!("from {} of its words", words.known_in(&row.texts(index), 0)),
            _ => "at this value".to_owned(),
        };
        Factor::new(index, logs.into_iter().map(|log| Term::described(log, working.clone())).collect())
    }
}

impl Scorer for CountModel {
    fn log_scores(&self, summary: &TrainingSummary, rows: RowsView<'_>) -> Vec<f64> {
        let mut scores = self.log_prior(summary).repeat(rows.len());
        (0..self.columns.len()).for_each(|index| self.add(summary, rows, index, &mut scores));
        scores
    }

    fn credit(&self, summary: &TrainingSummary, rows: RowsView<'_>, share: f64, credits: &mut [Vec<f64>]) {
        for (index, credits) in credits.iter_mut().enumerate() {
            let mut own = vec![0.0; credits.len()];
            self.add(summary, rows, index, &mut own);
            credits.iter_mut().zip(own).for_each(|(credit, own)| *credit += share * own);
        }
    }

    fn centres(&self, summary: &TrainingSummary) -> Option<Vec<Vec<f64>>> {
        let (features, classes) = (self.features(summary), summary.classes());
        let centre = |index: usize| {
            let (logs, mut centre) = self.logs_of(summary, index);
            for (counts, logs) in
                features.counts[features.ranges[index].clone()].chunks_exact(classes).zip(logs.chunks_exact(classes))
            {
                let mean = counts.iter().sum::<f64>() / summary.rows();
                centre.iter_mut().zip(logs).for_each(|(centre, log)| *centre += mean * log);
            }
            centre
        };
        Some((0..self.columns.len()).map(centre).collect())
    }

    fn terms(&self, _: &TrainingSummary) -> Result<TermSum<'_>, &'static str> {
        Err("it multiplies by counts")
    }

    fn words(&self, summary: &TrainingSummary, attribute: usize) -> Option<WordTable<'_>> {
        let marking =
            if matches!(self.settings.events, EventModel::Bernoulli { .. }) { Marking::Once } else { Marking::Each };
        Some(WordTable {
            vocabulary: &self.word_counts(attribute)?.vocabulary,
            logs: self.logs_of(summary, attribute).0.into(),
            marking,
        })
    }

    fn parts(&self, summary: &TrainingSummary, row: RowsView<'_>) -> Vec<Part> {
        let working = |weight: f64| match self.settings.events {
            EventModel::Complement { .. } => "none".to_owned(),
            _ if self.settings.fit_prior => format!("{} / {}", rows_text(weight), rows_text(summary.rows())),
            _ => "uniform".to_owned(),
        };
        let prior = self
            .log_prior(summary)
            .into_iter()
            .zip(&summary.class_weights)
            .map(|(log, &weight)| Term::described(log, working(weight)));
        let factors = (0..self.columns.len()).map(|index| self.factor(summary, row, index));
        vec![Part { name: String::new(), prior: prior.collect(), factors: factors.collect() }]
    }

    fn log_prior(&self, summary: &TrainingSummary) -> Vec<f64> {
        self.settings.log_prior(&summary.class_weights, |class| summary.knows_class(class))
    }

    fn check(&self, summary: &TrainingSummary) -> Result<(), Error> {
        self.settings.check()?;
        let fits = |(index, column): (usize, &ColumnCounts)| match (column, summary.schema.attributes[index].is_text) {
            (ColumnCounts::Sums(sums), false) => {
                summary.contingencies[index].is_none()
                    && sums.len() == summary.classes()
                    && sums.iter().all(|sum| is_weight(sum.0))
            }
            (ColumnCounts::Tallied, false) => summary.contingencies[index].is_some(),
            (ColumnCounts::Words(words), is_text) => is_text && words.is_intact(summary.classes()),
            _ => false,
        };
        let intact = self.columns.len() == summary.contingencies.len() && self.columns.iter().enumerate().all(fits);
        Error::intact(intact, "its counts do not match its columns")
    }
}
