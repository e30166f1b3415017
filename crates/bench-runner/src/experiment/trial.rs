//! One split, fitted and scored by each pipeline.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use nb_core::{Binned, Dataset, Model, Posteriors, Training};
use serde::{Deserialize, Serialize};

use super::{Prepared, Study, Threads};
use crate::measure::{self, Band, Confusion, Measure};
use crate::resample::Split;

/// Cuts are recorded for this many of a cell's splits, which shows their stability well enough.
const SPLITS_WITH_CUTS: u32 = 100;
const ROWS_WORTH_SHARING: usize = 4096;

/// What is stored of a trial. The order of the fields, here and in their types, is the journal's format.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trial {
    pub train_rows: u32,
    pub test_rows: u32,
    /// Fitting the cuts, fitting the classifier, and predicting with scoring.
    pub nanoseconds: [u64; 3],
    /// The test rows, if any saved output lists them.
    pub test: Vec<u32>,
    /// The cause, if it failed.
    pub outcome: Result<Scores, String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scores {
    pub log_loss: f64,
    pub brier: Option<f64>,
    pub auc: Option<f64>,
    pub confusion: Confusion,
    pub calibration: Vec<Band>,
    /// The numeric columns that have cuts, and their bins in all.
    pub binned_columns: u32,
    pub bins: u64,
    /// By numeric column, each cut with the share of the dataset's rows below it. Early splits only.
    pub cuts: Vec<Option<Vec<(f64, f32)>>>,
    /// Actual and predicted class by test row, if saved.
    pub predictions: Vec<(u32, u32)>,
    /// By test row and class, if saved.
    pub probabilities: Vec<f64>,
}

impl Scores {
    /// In the order of [`Measure::ALL`]; NaN where undefined or not computed.
    pub fn measures(&self, test_rows: u32, classes: usize) -> [f64; 7] {
        let [balanced, f1, kappa] = self.confusion.class_measures(classes);
        let accuracy = f64::from(self.confusion.correct()) / f64::from(test_rows);
        [accuracy, self.log_loss, balanced, f1, kappa, self.brier.unwrap_or(f64::NAN), self.auc.unwrap_or(f64::NAN)]
    }

    /// The mean over the columns that have cuts; NaN if none has.
    pub fn bins_per_column(&self) -> f64 {
        self.bins as f64 / f64::from(self.binned_columns)
    }
}

/// Which split of which dataset.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub dataset: usize,
    pub ratio: usize,
    pub split: u32,
}

/// A user's method may panic, and that is the failure of one trial, not of the study.
fn attempt<T>(work: impl FnOnce() -> Result<T, nb_core::Error>) -> Result<T, String> {
    let outcome = catch_unwind(AssertUnwindSafe(work)).map_err(|panic| {
        let message =
            panic.downcast_ref::<String>().map(String::as_str).or_else(|| panic.downcast_ref::<&str>().copied());
        format!("the method panicked: {}", message.unwrap_or("no message"))
    });
    outcome?.map_err(|error| error.to_string())
}

fn predict(model: &Model, data: &Dataset, rows: &[u32], threads: usize) -> Result<Posteriors, nb_core::Error> {
    if threads < 2 || rows.len() < ROWS_WORTH_SHARING {
        return model.predict_rows(data, rows);
    }
    let (first, second) = rows.split_at(rows.len() / 2);
    let half = |rows| predict(model, data, rows, threads.div_ceil(2));
    let (first, second) = rayon::join(|| half(first), || half(second));
    Ok(first?.followed_by(second?))
}

impl Study {
    /// Runs the pipelines that are `wanted`, and hands each one's trial to `finish`.
    pub(super) fn run_split(
        &self,
        place: Place,
        split: &mut Split,
        spread: bool,
        wanted: impl Fn(usize) -> bool,
        mut finish: impl FnMut(usize, Trial),
    ) {
        let (dataset, save) = (&self.datasets[place.dataset], self.plan.save);
        dataset.splitter.draw(place.ratio, place.split, split);
        let actual: Vec<u32> = split.test.iter().map(|&row| dataset.data.labels()[row as usize]).collect();
        let training = Training::on_rows(&dataset.data, &split.train).map(|training| {
            let training = training.seed(dataset.splitter.model_seed(place.ratio, place.split));
            if spread { training.executor(&Threads) } else { training }
        });
        let mut clock = Instant::now();
        let mut lap = || {
            let started = std::mem::replace(&mut clock, Instant::now());
            Duration::as_nanos(&(clock - started)) as u64
        };
        for (binning, pipelines) in
            dataset.binnings.iter().filter(|group| group.1.iter().any(|&pipeline| wanted(pipeline)))
        {
            let binned =
                attempt(|| training.as_ref().map_err(Clone::clone)?.bin(binning.as_ref().map_err(Clone::clone)?));
            let binning_time = lap();
            for &pipeline in pipelines.iter().filter(|&&pipeline| wanted(pipeline)) {
                let mut fitting_time = 0;
                let outcome = binned.as_ref().map_err(Clone::clone).and_then(|binned| {
                    attempt(|| {
                        let model = binned.fit(&self.config.pipelines[pipeline].recipe.classifier)?;
                        fitting_time = lap();
                        Ok(self.score(
                            dataset,
                            binned,
                            &actual,
                            &predict(
                                &model,
                                &dataset.data,
                                &split.test,
                                if spread { rayon::current_num_threads() } else { 1 },
                            )?,
                            place.split,
                        ))
                    })
                });
                let test =
                    if save.predictions || save.probabilities || save.splits { split.test.clone() } else { Vec::new() };
                let nanoseconds = [binning_time, fitting_time, lap()];
                finish(
                    pipeline,
                    Trial {
                        train_rows: split.train.len() as u32,
                        test_rows: actual.len() as u32,
                        nanoseconds,
                        test,
                        outcome,
                    },
                );
            }
        }
    }

    fn score(
        &self,
        dataset: &Prepared,
        binned: &Binned<'_>,
        actual: &[u32],
        answer: &Posteriors,
        split: u32,
    ) -> Scores {
        let (classes, save) = (dataset.data.schema().classes().len(), self.plan.save);
        let asked = |measure: Measure| self.plan.measures.contains(&measure);
        let all_cuts = dataset.landmarks.iter().filter_map(|(attribute, _)| binned.cuts(*attribute));
        let (binned_columns, bins) =
            all_cuts.fold((0, 0), |(columns, bins), cuts| (columns + 1, bins + cuts.bins() as u64));
        let placed = |(attribute, sorted): &(usize, Vec<f64>)| {
            let share_below =
                |cut: f64| sorted.partition_point(|&value| value <= cut) as f32 / sorted.len().max(1) as f32;
            binned.cuts(*attribute).map(|cuts| cuts.points().iter().map(|&cut| (cut, share_below(cut))).collect())
        };
        Scores {
            log_loss: measure::log_loss(actual, answer),
            brier: asked(Measure::Brier).then(|| measure::brier(actual, answer, classes)),
            auc: asked(Measure::Auc).then(|| measure::auc(actual, answer, classes)),
            confusion: Confusion::new(actual, answer.predicted(), classes),
            calibration: measure::calibration(actual, answer),
            binned_columns,
            bins,
            cuts: if split < SPLITS_WITH_CUTS && binned_columns > 0 {
                dataset.landmarks.iter().map(placed).collect()
            } else {
                Vec::new()
            },
            predictions: if save.predictions || save.probabilities {
                actual.iter().copied().zip(answer.predicted().iter().copied()).collect()
            } else {
                Vec::new()
            },
            probabilities: if save.probabilities {
                (0..actual.len()).flat_map(|row| answer.probabilities(row)).copied().collect()
            } else {
                Vec::new()
            },
        }
    }
}
