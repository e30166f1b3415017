//! The figures of one dataset, pipeline and ratio.

use std::collections::BTreeMap;

use foldhash::HashMap;
use nb_core::Response;

use super::StoredTrial;
use super::stability::{ColumnStability, CutLog};
use crate::metrics::measure::{Band, ByMeasure, CONFIDENCE_BANDS, Measure};
use crate::metrics::stats::{Estimate, Influences, corrected_mean};
use crate::study::experiment::{Cell, Plan};

/// Published figures have four decimals, so they equal ours within half of the last.
const PRINTED_PRECISION: f64 = 0.5e-4 + 1e-12;

/// The range of fewer splits holds less than 99% of further ones.
pub const SPLITS_FOR_99: u32 = 199;

/// NaN where there are too few trials.
#[derive(Clone, Copy, Debug)]
pub struct Spread {
    pub mean: f64,
    pub sd: f64,
}

/// Scores that trials did reach, each pair holding a central share of them.
#[derive(Clone, Copy, Debug)]
pub struct Quantiles {
    pub median: f64,
    pub half: [f64; 2],
    pub most_95: [f64; 2],
    pub most_99: [f64; 2],
}

#[derive(Clone, Copy, Debug)]
pub struct Published {
    pub figure: f64,
    /// The percentage of trials below it, with equal ones counted half.
    pub percentile: f64,
    pub inside_99: bool,
}

pub struct CellSummary {
    pub cell: Cell,
    /// The trials that were scored.
    pub trials: u32,
    pub failed: u32,
    pub first_failure: Option<String>,
    /// The least that the classifier gave in any trial.
    pub response: Response,
    spreads: ByMeasure<Spread>,
    pub accuracies: Quantiles,
    /// Of the ranking measure.
    pub scores: Quantiles,
    /// For the mean, at 95%.
    pub accuracy_interval: [f64; 2],
    /// Over all test rows together, so that larger folds weigh more.
    pub pooled_accuracy: f64,
    pub pooled_log_loss: f64,
    pub test_to_train: f64,
    pub bins_per_column: f64,
    pub published: Option<Published>,
    /// (actual, predicted) with their rows, sorted.
    pub confusion: Vec<((u32, u32), f64)>,
    pub calibration: Vec<Band>,
    pub stability: Vec<ColumnStability>,
    /// Each setting that tuning chose, with its splits, from the commonest.
    pub choices: Vec<(usize, u32)>,
    /// A trial's mean seconds in each of its three stages.
    pub seconds: [f64; 3],
}

impl CellSummary {
    pub fn spread(&self, measure: Measure) -> Spread {
        self.spreads[measure as usize]
    }

    /// A measure's mean; NaN if a trial failed.
    pub fn score(&self, measure: Measure) -> f64 {
        if self.failed == 0 { self.spread(measure).mean } else { f64::NAN }
    }

    /// The column whose bins agree least between splits, and the mean agreement of all.
    pub fn agreement(&self) -> Option<(&ColumnStability, f64)> {
        let defined = self.stability.iter().filter(|column| !column.agreement.is_nan());
        let weakest = defined.min_by(|a, b| a.agreement.total_cmp(&b.agreement))?;
        Some((weakest, self.stability.iter().map(|column| column.agreement).sum::<f64>() / self.stability.len() as f64))
    }

    /// Each band of confidence with its share of the predictions.
    pub fn band_shares(&self) -> impl Iterator<Item = (&Band, f64)> {
        let rows: f64 = self.calibration.iter().map(|band| band.rows).sum();
        self.calibration.iter().map(move |band| (band, band.rows / rows))
    }

    /// The test rows of each class.
    pub fn class_rows(&self, classes: usize) -> Vec<f64> {
        let mut totals = vec![0.0; classes];
        self.confusion.iter().for_each(|&((actual, _), rows)| totals[actual as usize] += rows);
        totals
    }
}

/// Welford's running mean and variance, of the values that are not NaN.
#[derive(Clone, Copy, Default)]
struct RunningMoments {
    count: f64,
    mean: f64,
    squares: f64,
}

impl RunningMoments {
    fn add(&mut self, value: f64) {
        if !value.is_nan() {
            let offset = value - self.mean;
            self.count += 1.0;
            self.mean += offset / self.count;
            self.squares += offset * (value - self.mean);
        }
    }

    fn spread(self) -> Spread {
        Spread {
            mean: if self.count > 0.0 { self.mean } else { f64::NAN },
            sd: if self.count > 1.0 { (self.squares / (self.count - 1.0)).sqrt() } else { f64::NAN },
        }
    }
}

fn sorted(values: &[f64]) -> Vec<f64> {
    let mut sorted: Vec<f64> = values.iter().copied().filter(|value| !value.is_nan()).collect();
    sorted.sort_unstable_by(f64::total_cmp);
    sorted
}

impl Quantiles {
    fn of(sorted: &[f64]) -> Self {
        let central = |per_mille_outside: usize| {
            let tail = sorted.len().saturating_sub(1) * per_mille_outside / 2000;
            [sorted.get(tail), sorted.iter().nth_back(tail)].map(|value| value.copied().unwrap_or(f64::NAN))
        };
        let [low, high] = central(1000);
        Self { median: low.midpoint(high), half: central(500), most_95: central(50), most_99: central(10) }
    }
}

/// The ranking measure, in the forms by which pipelines are paired.
#[derive(Default)]
pub(super) struct Pairing {
    /// NaN included.
    pub by_split: Vec<f64>,
    /// If there is one test file.
    pub by_row: Option<Influences>,
}

#[derive(Default)]
pub(super) struct Tallying {
    running: ByMeasure<RunningMoments>,
    bins: RunningMoments,
    accuracies: Vec<f64>,
    scores: Pairing,
    failed: u32,
    first_failure: Option<String>,
    response: Response,
    train_rows: u64,
    test_rows: u64,
    test_weight: f64,
    correct: f64,
    loss: f64,
    confusion: HashMap<(u32, u32), f64>,
    calibration: [Band; CONFIDENCE_BANDS],
    cuts: CutLog,
    choices: BTreeMap<usize, u32>,
    nanoseconds: [u64; 3],
}

impl Tallying {
    pub fn add(&mut self, plan: &Plan, StoredTrial { cell, trial, measures, .. }: &StoredTrial) {
        self.scores.by_split.push(measures[plan.rank_by as usize]);
        self.nanoseconds.iter_mut().zip(trial.nanoseconds).for_each(|(sum, time)| *sum += time);
        let scores = match &trial.outcome {
            Ok(scores) => scores,
            Err(cause) => {
                self.failed += 1;
                self.first_failure.get_or_insert_with(|| cause.clone());
                return;
            }
        };
        self.running.iter_mut().zip(measures).for_each(|(running, &value)| running.add(value));
        scores.chosen.into_iter().for_each(|chosen| *self.choices.entry(chosen as usize).or_default() += 1);
        self.scores.by_row = scores.influences_on(plan.rank_by);
        self.response = self.response.min(scores.response);
        self.bins.add(scores.bins_per_column());
        self.accuracies.push(measures[Measure::Accuracy as usize]);
        self.train_rows += u64::from(trial.train_rows);
        self.test_rows += u64::from(trial.test_rows);
        self.test_weight += scores.confusion.rows();
        self.correct += scores.confusion.correct();
        self.loss += scores.log_loss * scores.confusion.rows();
        for &(actual, predicted, rows) in &scores.confusion.0 {
            *self.confusion.entry((actual, predicted)).or_default() += rows;
        }
        for band in &scores.calibration {
            let sum = &mut self.calibration[usize::from(band.decile) % CONFIDENCE_BANDS];
            *sum = Band {
                decile: band.decile,
                rows: sum.rows + band.rows,
                correct: sum.correct + band.correct,
                confidence_sum: sum.confidence_sum + band.confidence_sum,
            };
        }
        self.cuts.add(&scores.cuts, &plan.datasets[cell.dataset].numeric);
    }

    /// A search may choose a classifier with probabilities on some splits only. A mean over those is not comparable.
    fn forget_partial_measures(&mut self, plan: &Plan) {
        for measure in Measure::all().into_iter().filter(|measure| measure.needs() > self.response) {
            self.running[measure as usize] = RunningMoments::default();
        }
        if plan.rank_by.needs() > self.response {
            self.scores.by_split.fill(f64::NAN);
        }
        if self.response < Response::Probabilities {
            self.calibration = Default::default();
        }
    }

    pub fn finish(mut self, plan: &Plan, cell: Cell) -> (CellSummary, Pairing) {
        self.forget_partial_measures(plan);
        let by_size = sorted(&self.accuracies);
        let test_rows = self.test_rows as f64;
        let accuracies = Quantiles::of(&by_size);
        let test_to_train = test_rows / self.train_rows as f64;
        let place = |figure: f64| {
            let below = |bound: f64| by_size.partition_point(|&accuracy| accuracy < bound);
            let percentile = 50.0 * (below(figure - PRINTED_PRECISION) + below(figure + PRINTED_PRECISION)) as f64
                / by_size.len() as f64;
            Published {
                figure,
                percentile,
                inside_99: figure + PRINTED_PRECISION >= accuracies.most_99[0]
                    && figure - PRINTED_PRECISION <= accuracies.most_99[1],
            }
        };
        let figure = plan.datasets[cell.dataset].published.iter().find(|published| Some(published.0) == cell.ratio);
        let mut confusion: Vec<_> = self.confusion.into_iter().collect();
        confusion.sort_unstable_by_key(|cell| cell.0);
        let mut choices: Vec<_> = self.choices.into_iter().collect();
        choices.sort_by_key(|choice| std::cmp::Reverse(choice.1));
        let summary = CellSummary {
            choices,
            cell,
            trials: by_size.len() as u32,
            failed: self.failed,
            first_failure: self.first_failure,
            response: self.response,
            spreads: self.running.map(RunningMoments::spread),
            accuracies,
            scores: if plan.rank_by == Measure::Accuracy {
                accuracies
            } else {
                Quantiles::of(&sorted(&self.scores.by_split))
            },
            accuracy_interval: Estimate::interval(corrected_mean(&self.accuracies, test_to_train))
                .map(|end| end.clamp(0.0, 1.0)),
            pooled_accuracy: self.correct / self.test_weight,
            pooled_log_loss: self.loss / self.test_weight,
            test_to_train,
            bins_per_column: self.bins.spread().mean,
            published: figure.map(|published| place(published.1)),
            confusion,
            calibration: self.calibration.into_iter().filter(|band| band.rows > 0.0).collect(),
            stability: self.cuts.finish(),
            seconds: self.nanoseconds.map(|sum| sum as f64 / 1e9 / f64::from(cell.splits)),
        };
        (summary, self.scores)
    }
}
