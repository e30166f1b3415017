//! One split, fitted and scored by each pipeline.

use std::time::{Duration, Instant};

use nb_core::{Binned, Copies, Dataset, Posteriors, Response, Training};
use table_io::{Error, ErrorKind, Observer, Result, go_on};

use super::scores::{Trial, TrialScores};
use super::{Experiment, Prepared};
use crate::metrics::measure::{Answered, Levels, Measure, normalise};
use crate::metrics::stats::Influences;
use crate::pipeline::context::{Fitting, Threads};
use crate::pipeline::learner::{Predictor, TrainingSet, attempt, check_shape};
use crate::pipeline::recipe::Recipe;
use crate::pipeline::tuning::Tuner;
use crate::resample::{InnerRows, Scheme, Split};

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
        let answer = predictor.predict(data, rows)?;
        return check_shape(&answer, rows.len(), data).map(|()| answer);
    }
    let (first, second) = rows.split_at(rows.len() / 2);
    let half = |rows| predict(predictor, data, rows, threads.div_ceil(2));
    let (first, second) = rayon::join(|| half(first), || half(second));
    Ok(first?.followed_by(second?))
}

/// The time since the last lap, in nanoseconds.
struct Stopwatch(Instant);

impl Stopwatch {
    fn lap(&mut self) -> u64 {
        let started = std::mem::replace(&mut self.0, Instant::now());
        Duration::as_nanos(&(self.0 - started)) as u64
    }
}

/// What the pipelines of one split share.
struct Shared<'a> {
    turn: Turn<'a>,
    split: &'a Split,
    training: Training<'a>,
    actual: Vec<u32>,
    weights: Option<Vec<f64>>,
}

impl Shared<'_> {
    fn answered<'a>(&'a self, answer: &'a Posteriors) -> Answered<'a> {
        Answered { actual: &self.actual, weights: self.weights.as_deref(), answer }
    }
}

impl Experiment {
    /// Gives the scores, and the time that fitting took.
    fn fit_and_score(
        &self,
        shared: &Shared<'_>,
        recipe: &Recipe,
        binned: &Binned<'_>,
        watch: &mut Stopwatch,
    ) -> Result<(TrialScores, u64)> {
        let Turn { dataset, spread, observer, .. } = shared.turn;
        let predictor =
            recipe.learner().fit(&TrainingSet { name: &self.plan.datasets[dataset].name, binned, observer })?;
        let fitting_time = watch.lap();
        let threads = if spread { rayon::current_num_threads() } else { 1 };
        let answer = predict(&*predictor, &self.datasets[dataset].data, &shared.split.test, threads)?;
        Ok((self.score(shared.turn, Some(binned), shared.answered(&answer))?, fitting_time))
    }

    /// A rival's answers, or those of the setting that does best within the training rows.
    fn run_alone(&self, shared: &Shared<'_>, pipeline: usize, watch: &mut Stopwatch) -> Result<(TrialScores, u64)> {
        let Turn { dataset, ratio, split, spread, observer } = shared.turn;
        if let Some(external) = self.externals.get(&pipeline) {
            return Ok((self.score(shared.turn, None, shared.answered(external.answer((dataset, ratio, split))))?, 0));
        }
        let Prepared { data, groups, times, copies, .. } = &self.datasets[dataset];
        let plan = &self.plan.datasets[dataset];
        let among = InnerRows {
            rows: shared.training.rows(),
            labels: data.labels(),
            groups: groups.as_deref(),
            times: times.as_deref(),
            copies: copies.as_ref().map(Copies::sets),
        };
        let measure = self.plan.rank_by;
        let seed = shared.training.random_seed();
        let candidates = &self.config.pipelines[pipeline].recipe.candidates;
        let chosen = Tuner { name: &plan.name, data, among, measure, positive: plan.positive, seed, spread, observer }
            .choose(candidates)?;
        let reweighed = candidates[chosen].reweighed(&shared.training)?;
        let binned = reweighed.as_ref().unwrap_or(&shared.training).bin(&candidates[chosen].binning(data.schema()))?;
        let (scores, fitting_time) = self.fit_and_score(shared, &candidates[chosen], &binned, watch)?;
        Ok((TrialScores { chosen: Some(chosen as u32), ..scores }, fitting_time))
    }

    /// Runs the pipelines that are `wanted`, and hands each one's trial to `finish`. A failed fit is a trial too, unless
    /// it was cancelled or needs the user's word.
    pub(super) fn run_split(
        &self,
        turn: Turn<'_>,
        split: &mut Split,
        wanted: impl Fn(usize) -> bool,
        mut finish: impl FnMut(usize, Trial),
    ) -> Result<()> {
        let dataset = &self.datasets[turn.dataset];
        let save = self.plan.save;
        let data = &self.datasets[turn.dataset].data;
        dataset.splitter.draw(turn.ratio, turn.split, split);
        let training = Training::on_rows(data, &split.train)?.seed(dataset.splitter.model_seed(turn.ratio, turn.split));
        let monitor = Fitting { observer: turn.observer, tells: false };
        let shared = Shared {
            turn,
            split,
            training: if turn.spread { training.executor(&Threads) } else { training }.monitor(&monitor),
            actual: split.test.iter().map(|&row| data.labels()[row as usize]).collect(),
            weights: data.weights().map(|all| split.test.iter().map(|&row| all[row as usize]).collect()),
        };
        let mut record = |pipeline: usize,
                          outcome: Result<(TrialScores, u64)>,
                          binning_time: u64,
                          scoring_time: u64| {
            // Whatever a method made of being interrupted is no result of the method's.
            if outcome.as_ref().is_err_and(|error| error.kind() == ErrorKind::Cancelled || turn.observer.is_cancelled())
            {
                return Err(Error::cancelled());
            }
            if let Some(error) = outcome.as_ref().err().filter(|error| error.kind() == ErrorKind::NeedsPositive) {
                let dataset = &self.config.datasets[turn.dataset];
                return Err(self.config.blame(dataset.line, error.clone().in_file(dataset.source.name())));
            }
            let is_listed = save.predictions || save.probabilities || save.splits;
            let trial = Trial {
                train_rows: split.train.len() as u32,
                test_rows: split.test.len() as u32,
                nanoseconds: [binning_time, outcome.as_ref().map_or(0, |found| found.1), scoring_time],
                test: if is_listed { split.test.clone() } else { Vec::new() },
                outcome: outcome.map(|found| found.0).map_err(|error| error.to_string()),
            };
            finish(pipeline, trial);
            Ok(())
        };
        let mut watch = Stopwatch(Instant::now());
        for (binning, pipelines) in
            dataset.binnings.iter().filter(|group| group.1.iter().any(|&pipeline| wanted(pipeline)))
        {
            let reweighed = self.config.pipelines[pipelines[0]].recipe.reweighed(&shared.training);
            let binned = attempt(|| {
                let training = reweighed.as_ref().map_err(Clone::clone)?.as_ref().unwrap_or(&shared.training);
                Ok(training.bin(binning.as_ref().map_err(Clone::clone)?)?)
            });
            let binning_time = watch.lap();
            for &pipeline in pipelines.iter().filter(|&&pipeline| wanted(pipeline)) {
                go_on(turn.observer)?;
                let recipe = &self.config.pipelines[pipeline].recipe;
                let outcome =
                    attempt(|| self.fit_and_score(&shared, recipe, binned.as_ref().map_err(Clone::clone)?, &mut watch));
                record(pipeline, outcome, binning_time, watch.lap())?;
            }
        }
        for pipeline in
            (0..self.config.pipelines.len()).filter(|&at| !self.config.pipelines[at].shares_cuts() && wanted(at))
        {
            go_on(turn.observer)?;
            let outcome = attempt(|| self.run_alone(&shared, pipeline, &mut watch));
            record(pipeline, outcome, 0, watch.lap())?;
        }
        Ok(())
    }

    /// Nothing unless there is one test file, whose rows are not in groups and so count as independent.
    fn influences(&self, dataset: &Prepared, answered: Answered<'_>) -> Vec<(Measure, Influences)> {
        if self.plan.resampling.scheme != Scheme::Pair || dataset.groups.is_some() {
            return Vec::new();
        }
        let mut weights: Vec<f64> = answered.rows().map(|row| row.2).collect();
        let squares = normalise(&mut weights, dataset.data.weighting());
        let answered = Answered { weights: Some(&weights), ..answered };
        let is_asked = |own: &Measure| {
            !own.is_costly()
                || self
                    .plan
                    .measures
                    .iter()
                    .any(|asked| asked == own || (*asked, *own) == (Measure::Gini, Measure::Auc))
        };
        let asked = Influences::MEASURES.into_iter().filter(is_asked);
        asked.filter_map(|measure| Some((measure, Influences::of(measure, answered, &squares)?))).collect()
    }

    fn score(&self, turn: Turn<'_>, binned: Option<&Binned<'_>>, answered: Answered<'_>) -> Result<TrialScores> {
        let dataset = &self.datasets[turn.dataset];
        let split = turn.split;
        let Answered { actual, answer, weights } = answered;
        let save = self.plan.save;
        if answered.weight() == 0.0 {
            return Err(Error::invalid("every test row has the weight 0").advise("use larger test sets"));
        }
        let asked = |measure: Measure| self.plan.measures.contains(&measure) && answered.allows(measure);
        let all_cuts = dataset.landmarks.iter().filter_map(|(attribute, _)| binned?.cuts(*attribute));
        let (binned_columns, bins) =
            all_cuts.fold((0, 0), |(columns, bins), cuts| (columns + 1, bins + cuts.bins() as u64));
        let placed = |(attribute, sorted): &(usize, Vec<f64>)| {
            let share_below =
                |cut: f64| sorted.partition_point(|&value| value <= cut) as f32 / sorted.len().max(1) as f32;
            binned?.cuts(*attribute).map(|cuts| cuts.points().iter().map(|&cut| (cut, share_below(cut))).collect())
        };
        let has_cuts = split < SPLITS_WITH_CUTS && binned_columns > 0;
        let pairs = || actual.iter().copied().zip(answer.predicted().iter().copied());
        Ok(TrialScores {
            correct: pairs().filter(|pair| pair.0 == pair.1).count() as u32,
            weighted: weights.is_some(),
            chosen: None,
            influences: self.influences(dataset, answered),
            response: answer.response(),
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
            probabilities: if save.probabilities && answer.response() == Response::Probabilities {
                (0..actual.len()).flat_map(|row| answer.probabilities(row)).copied().collect()
            } else {
                Vec::new()
            },
        })
    }
}
