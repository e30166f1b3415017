//! The boosting loop, with early stopping on the rows that the bags hold out.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use super::bag::Bag;
use super::options::BoostingOptions;
use crate::{Error, Training};

/// A round counts as progress if it takes this share off the held-out loss.
const LEAST_GAIN: f64 = 1e-4;
/// No one cares for less loss a row than this, which a separable table would go on giving.
const LEAST_GAIN_A_ROW: f64 = 1e-5;

/// What one bag learns, a round at a time.
pub trait WeakLearner: Send + Sync {
    /// What is needed to return to a round.
    type Checkpoint: Sync;

    /// Takes one step from the bag's scores. Returns whether there is room for another.
    fn round(&mut self, bag: &mut Bag<'_>) -> bool;
    fn checkpoint(&self) -> Self::Checkpoint;
    /// Also takes the later rounds out of the bag's scores.
    fn restore(&mut self, checkpoint: &Self::Checkpoint, bag: &mut Bag<'_>);
}

fn in_each_bag<L: WeakLearner, T: Default + Send + Sync>(
    training: &Training<'_>,
    bags: &mut [Bag<'_>],
    learners: &mut [L],
    work: impl Fn(usize, &mut Bag<'_>, &mut L) -> T + Sync,
) -> Result<Vec<T>, Error> {
    let each: Vec<_> = bags.iter_mut().zip(learners).map(Mutex::new).collect();
    training.map_until_cancelled(each.len(), |at| {
        let (bag, learner) = &mut *each[at].lock().unwrap_or_else(PoisonError::into_inner);
        work(at, bag, learner)
    })
}

/// Leaves every bag at the round in which their held-out rows together did best. `progress` is this run's part of the
/// fit, in hundredths, and may be empty. Gives the number of that round.
pub fn boost<L: WeakLearner>(
    training: &Training<'_>,
    bags: &mut [Bag<'_>],
    learners: &mut [L],
    options: &BoostingOptions,
    progress: Range<usize>,
) -> Result<usize, Error> {
    let checkpoints = |learners: &[L]| Vec::from_iter(learners.iter().map(L::checkpoint));
    let weight: f64 = bags.iter().flat_map(|bag| &bag.folds.weights[bag.held_out.clone()]).sum();
    let mut least: f64 = bags.iter().map(Bag::held_out_loss).sum();
    let mut best = checkpoints(learners);
    let mut best_round = 0;
    let mut last_progress = (0, least);
    for round in 1..=options.max_rounds {
        if !progress.is_empty() {
            training.progress(progress.start + progress.len() * round / options.max_rounds, 100)?;
        }
        let results =
            in_each_bag(training, bags, learners, |_, bag, learner| (learner.round(bag), bag.held_out_loss()))?;
        let loss: f64 = results.iter().map(|result| result.1).sum();
        if loss < least {
            (least, best, best_round) = (loss, checkpoints(learners), round);
        }
        if last_progress.1 - loss > LEAST_GAIN * loss + LEAST_GAIN_A_ROW * weight {
            last_progress = (round, loss);
        }
        if round - last_progress.0 >= options.patience || results.iter().any(|result| !result.0) {
            break;
        }
    }
    in_each_bag(training, bags, learners, |at, bag, learner| learner.restore(&best[at], bag))?;
    Ok(best_round)
}
