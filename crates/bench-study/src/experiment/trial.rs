//! One split, fitted and scored by each pipeline.

use std::time::{Duration, Instant};

use nb_core::{Binned, Dataset, Posteriors, Training};

use super::Experiment;
use super::scores::{Scores, Trial};
use crate::learner::{Predictor, TrainingSet, attempt};
use crate::measure::{Answered, Levels, Measure};
use crate::observer::{Fitting, Observer, go_on};
use crate::problem::{Error, ErrorKind, Result};
use crate::resample::Split;
use crate::threads::Threads;

/// Cuts are recorded for this many of a cell's splits, which shows their stability well enough.
const SPLITS_WITH_CUTS: u32 = 100;
const ROWS_WORTH_SHARING: usize = 4096;

/// Which split of which dataset, and how it is run.
#[derive(Clone, Copy)]
pub(super) struct Turn<'a> {
    pub dataset: usize,
    pub ratio: usize,
    pub split: u32,
    /// Whether one trial should use all the threads.
    pub spread: bool,
    pub observer: &'a dyn Observer,
}

fn predict(predictor: &dyn Predictor, data: &Dataset, rows: &[u32], threads: usize) -> Result<Posteriors> {
    if threads < 2 || rows.len() < ROWS_WORTH_SHARING || predictor.model().is_none() {
        let (answer, classes) = (predictor.predict(data, rows)?, data.schema().classes().len());
        if (answer.rows(), answer.classes()) != (rows.len(), classes) {
            return Err(Error::other(format_args!(
                "the method answered for {} rows and {} classes, not {} and {classes}",
                answer.rows(),
                answer.classes(),
                rows.len()
            )));
        }
        return Ok(answer);
    }
    let (first, second) = rows.split_at(rows.len() / 2);
    let half = |rows| predict(predictor, data, rows, threads.div_ceil(2));
    let (first, second) = rayon::join(|| half(first), || half(second));
    Ok(first?.followed_by(second?))
}

impl Experiment {
    /// Runs the pipelines that are `wanted`, and hands each one's trial to `finish`. Only cancelling is an error.
    pub(super) fn run_split(
        &self,
        turn: Turn<'_>,
        split: &mut Split,
        wanted: impl Fn(usize) -> bool,
        mut finish: impl FnMut(usize, Trial),
    ) -> Result<()> {
        let (dataset, save) = (&self.datasets[turn.dataset], self.plan.save);
        let (name, data) = (self.plan.datasets[turn.dataset].name.as_str(), &dataset.data);
        dataset.splitter.draw(turn.ratio, turn.split, split);
        let actual: Vec<u32> = split.test.iter().map(|&row| data.labels()[row as usize]).collect();
        let weights: Option<Vec<f64>> =
            data.weights().map(|all| split.test.iter().map(|&row| all[row as usize]).collect());
        let training = Training::on_rows(data, &split.train)?.seed(dataset.splitter.model_seed(turn.ratio, turn.split));
        let monitor = Fitting { observer: turn.observer, tells: false };
        let training = if turn.spread { training.executor(&Threads) } else { training }.monitor(&monitor);
        let threads = if turn.spread { rayon::current_num_threads() } else { 1 };
        let mut clock = Instant::now();
        let mut lap = || {
            let started = std::mem::replace(&mut clock, Instant::now());
            Duration::as_nanos(&(clock - started)) as u64
        };
        for (binning, pipelines) in
            dataset.binnings.iter().filter(|group| group.1.iter().any(|&pipeline| wanted(pipeline)))
        {
            let binned = attempt(|| Ok(training.bin(binning.as_ref().map_err(Clone::clone)?)?));
            let binning_time = lap();
            for &pipeline in pipelines.iter().filter(|&&pipeline| wanted(pipeline)) {
                go_on(turn.observer)?;
                let mut fitting_time = 0;
                let outcome = attempt(|| {
                    let binned = binned.as_ref().map_err(Clone::clone)?;
                    let learner = self.config.pipelines[pipeline].recipe.learner();
                    let predictor = learner.fit(&TrainingSet { name, binned, observer: turn.observer })?;
                    fitting_time = lap();
                    let answer = predict(&*predictor, data, &split.test, threads)?;
                    let answered = Answered { actual: &actual, weights: weights.as_deref(), answer: &answer };
                    self.score(turn, binned, answered)
                });
                // Whatever a method made of being interrupted is no result of the method's.
                if outcome
                    .as_ref()
                    .is_err_and(|error| error.kind() == ErrorKind::Cancelled || turn.observer.is_cancelled())
                {
                    return Err(Error::cancelled());
                }
                let is_listed = save.predictions || save.probabilities || save.splits;
                let trial = Trial {
                    train_rows: split.train.len() as u32,
                    test_rows: actual.len() as u32,
                    nanoseconds: [binning_time, fitting_time, lap()],
                    test: if is_listed { split.test.clone() } else { Vec::new() },
                    outcome: outcome.map_err(|error| error.to_string()),
                };
                finish(pipeline, trial);
            }
        }
        Ok(())
    }

    fn score(&self, turn: Turn<'_>, binned: &Binned<'_>, answered: Answered<'_>) -> Result<Scores> {
        let (dataset, split) = (&self.datasets[turn.dataset], turn.split);
        let (Answered { actual, answer, weights }, save) = (answered, self.plan.save);
        if answered.weight() == 0.0 {
            return Err(Error::invalid("every test row has the weight 0").advise("use larger test sets"));
        }
        let asked = |measure: Measure| self.plan.measures.contains(&measure);
        let all_cuts = dataset.landmarks.iter().filter_map(|(attribute, _)| binned.cuts(*attribute));
        let (binned_columns, bins) =
            all_cuts.fold((0, 0), |(columns, bins), cuts| (columns + 1, bins + cuts.bins() as u64));
        let placed = |(attribute, sorted): &(usize, Vec<f64>)| {
            let share_below =
                |cut: f64| sorted.partition_point(|&value| value <= cut) as f32 / sorted.len().max(1) as f32;
            binned.cuts(*attribute).map(|cuts| cuts.points().iter().map(|&cut| (cut, share_below(cut))).collect())
        };
        let has_cuts = split < SPLITS_WITH_CUTS && binned_columns > 0;
        let pairs = || actual.iter().copied().zip(answer.predicted().iter().copied());
        Ok(Scores {
            correct: pairs().filter(|pair| pair.0 == pair.1).count() as u32,
            weighted: weights.is_some(),
            log_loss: answered.log_loss(),
            brier: asked(Measure::Brier).then(|| answered.brier()),
            auc: (asked(Measure::Auc) || asked(Measure::Gini)).then(|| answered.auc()),
            ranking: (self.plan.datasets[turn.dataset].positive)
                .filter(|_| asked(Measure::Ks) || asked(Measure::AveragePrecision))
                .map(|class| Levels::new(answered, class))
                .map(|levels| [levels.ks(), levels.average_precision()]),
            confusion: answered.confusion(),
            calibration: answered.calibration(),
            binned_columns,
            bins,
            cuts: if has_cuts { dataset.landmarks.iter().map(placed).collect() } else { Vec::new() },
            predictions: if save.predictions || save.probabilities { pairs().collect() } else { Vec::new() },
            probabilities: if save.probabilities {
                (0..actual.len()).flat_map(|row| answer.probabilities(row)).copied().collect()
            } else {
                Vec::new()
            },
        })
    }
}
