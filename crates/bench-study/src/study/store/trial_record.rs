//! A trial as a journal stores it, in postcard's encoding. The order of fields and variants is the format, and is
//! frozen. Journal 1 has a `TrialRecord`; from journal 2 on, any number of `Addition`s may follow it.

use std::borrow::Cow;

use nb_core::Response;
use serde::{Deserialize, Serialize};

use crate::metrics::measure::{Band, Confusion, Measure};
use crate::metrics::stats::Influences;
use crate::study::experiment::{Trial, TrialCuts, TrialScores};

#[derive(Serialize, Deserialize)]
struct TrialRecord<'a> {
    train_rows: u32,
    test_rows: u32,
    nanoseconds: [u64; 3],
    test: Cow<'a, [u32]>,
    outcome: Result<ScoresRecord<'a>, Cow<'a, str>>,
}

#[derive(Serialize, Deserialize)]
struct ScoresRecord<'a> {
    log_loss: f64,
    brier: Option<f64>,
    auc: Option<f64>,
    /// Actual class, predicted class, rows.
    confusion: Vec<(u32, u32, u32)>,
    /// Tenth of confidence, rows, correct rows, summed confidence.
    calibration: Vec<(u8, u64, u64, f64)>,
    binned_columns: u32,
    bins: u64,
    cuts: Cow<'a, [TrialCuts]>,
    predictions: Cow<'a, [(u32, u32)]>,
    probabilities: Cow<'a, [f64]>,
}

#[derive(Serialize, Deserialize)]
enum Addition {
    /// For test rows with weights, what replaces the counts of rows: the correct rows, then the weight in each
    /// confusion cell, and the weight and correct weight in each band.
    Weighted(u32, Vec<f64>, Vec<[f64; 2]>),
    /// From journal 3 on: the positive class's KS and average precision.
    Ranking([f64; 2]),
    /// From journal 3 on: the setting that tuning chose.
    Chosen(u32),
    /// From journal 4 on: the classifier gave scores, but no probabilities.
    OnlyScores,
    /// From journal 4 on: it gave neither.
    OnlyClasses,
    /// From journal 4 on: a measure's name, value and degrees of freedom, and each test row's influence on it.
    Influences(String, f64, f64, Vec<f64>),
}

fn scores_record(scores: &TrialScores) -> ScoresRecord<'_> {
    ScoresRecord {
        log_loss: scores.log_loss,
        brier: scores.brier,
        auc: scores.auc,
        confusion: scores
            .confusion
            .0
            .iter()
            .map(|&(actual, predicted, rows)| (actual, predicted, rows as u32))
            .collect(),
        calibration: (scores.calibration.iter())
            .map(|band| (band.decile, band.rows as u64, band.correct as u64, band.confidence_sum))
            .collect(),
        binned_columns: scores.binned_columns,
        bins: scores.bins,
        cuts: Cow::Borrowed(&scores.cuts),
        predictions: Cow::Borrowed(&scores.predictions),
        probabilities: Cow::Borrowed(&scores.probabilities),
    }
}

fn additions(scores: &TrialScores) -> impl Iterator<Item = Addition> {
    let weighted = scores.weighted.then(|| {
        let bands = scores.calibration.iter().map(|band| [band.rows, band.correct]);
        Addition::Weighted(scores.correct, scores.confusion.0.iter().map(|cell| cell.2).collect(), bands.collect())
    });
    let response = match scores.response {
        Response::Probabilities => None,
        Response::Scores => Some(Addition::OnlyScores),
        Response::Classes => Some(Addition::OnlyClasses),
    };
    [weighted, scores.ranking.map(Addition::Ranking), scores.chosen.map(Addition::Chosen), response]
        .into_iter()
        .flatten()
        .chain(scores.influences.iter().map(|(measure, own)| {
            Addition::Influences(measure.name().to_owned(), own.value, own.freedom, own.by_row.clone())
        }))
}

/// Appends the trial's bytes.
pub fn encode(trial: &Trial, bytes: Vec<u8>) -> postcard::Result<Vec<u8>> {
    let record = TrialRecord {
        train_rows: trial.train_rows,
        test_rows: trial.test_rows,
        nanoseconds: trial.nanoseconds,
        test: Cow::Borrowed(&trial.test),
        outcome: trial.outcome.as_ref().map(scores_record).map_err(|cause| Cow::Borrowed(cause.as_str())),
    };
    let bytes = postcard::to_extend(&record, bytes)?;
    trial.outcome.iter().flat_map(additions).try_fold(bytes, |bytes, addition| postcard::to_extend(&addition, bytes))
}

fn scores(record: ScoresRecord<'_>) -> TrialScores {
    let band = |(decile, rows, correct, confidence_sum): (u8, u64, u64, f64)| Band {
        decile,
        rows: rows as f64,
        correct: correct as f64,
        confidence_sum,
    };
    let hits = record.confusion.iter().filter(|cell| cell.0 == cell.1);
    TrialScores {
        correct: hits.fold(0, |sum: u32, cell| sum.saturating_add(cell.2)),
        weighted: false,
        log_loss: record.log_loss,
        brier: record.brier,
        auc: record.auc,
        ranking: None,
        chosen: None,
        influences: Vec::new(),
        response: Response::Probabilities,
        confusion: Confusion(record.confusion.iter().map(|cell| (cell.0, cell.1, f64::from(cell.2))).collect()),
        calibration: record.calibration.into_iter().map(band).collect(),
        binned_columns: record.binned_columns,
        bins: record.bins,
        cuts: record.cuts.into_owned(),
        predictions: record.predictions.into_owned(),
        probabilities: record.probabilities.into_owned(),
    }
}

impl Addition {
    fn apply(self, scores: &mut TrialScores) {
        match self {
            Self::Chosen(candidate) => scores.chosen = Some(candidate),
            Self::Influences(name, value, freedom, by_row) => {
                scores
                    .influences
                    .extend(Measure::named(&name).map(|measure| (measure, Influences { value, by_row, freedom })));
            }
            Self::OnlyScores => scores.response = Response::Scores,
            Self::OnlyClasses => scores.response = Response::Classes,
            Self::Ranking(figures) => scores.ranking = Some(figures),
            Self::Weighted(correct, cells, bands) => {
                (scores.correct, scores.weighted) = (correct, true);
                scores.confusion.0.iter_mut().zip(cells).for_each(|(cell, weight)| cell.2 = weight);
                scores
                    .calibration
                    .iter_mut()
                    .zip(bands)
                    .for_each(|(band, weights)| [band.rows, band.correct] = weights);
            }
        }
    }
}

pub fn decode(bytes: &[u8]) -> Option<Trial> {
    let (record, mut rest): (TrialRecord<'_>, _) = postcard::take_from_bytes(bytes).ok()?;
    let mut outcome = record.outcome.map(scores).map_err(Cow::into_owned);
    while !rest.is_empty() {
        let addition: Addition;
        (addition, rest) = postcard::take_from_bytes(rest).ok()?;
        addition.apply(outcome.as_mut().ok()?);
    }
    let TrialRecord { train_rows, test_rows, nanoseconds, test, .. } = record;
    Some(Trial { train_rows, test_rows, nanoseconds, test: test.into_owned(), outcome })
}
