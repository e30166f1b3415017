//! Chooses a threshold on predictions for rows that their model never saw.

use nb_core::{Posteriors, Training};
use table_io::words::quoted;
use table_io::{Error, Result, Warning, WarningKind};

use super::FitContext;
use crate::metrics::measure::{Answered, Levels, ThresholdCounts, population_weights};
use crate::model::{SavedModel, ThresholdChoice};
use crate::pipeline::goal::Goal;
use crate::resample::{InnerRows, inner_splits};

const FOLDS: usize = 5;

/// The best threshold, halfway between two probabilities, and what it does. Of equals, the highest.
fn best(levels: &Levels, goal: Goal) -> (f64, ThresholdCounts) {
    let steps = || std::iter::once((1.0, levels.none_flagged())).chain(levels.steps());
    let next_lower = levels.steps().map(|step| Some(step.0)).chain([None]);
    let placed = steps().zip(next_lower).filter_map(|((above, outcomes), below)| match below {
        None => Some((0.0, outcomes)),
        // No threshold passes over a probability of 1.
        Some(below) if below >= above => None,
        Some(below) => Some((below.midpoint(above).max(below.next_up()), outcomes)),
    });
    let merit = |outcomes: ThresholdCounts| match goal {
        Goal::Recall(wanted) => f64::from(outcomes.recall() >= wanted - 1e-12),
        Goal::Approval(wanted) => -(1.0 - outcomes.flagged() / outcomes.rows() - wanted).abs(),
        Goal::LeastCost(costs) => -costs.of(outcomes).iter().map(|(cost, rows)| cost * rows).sum::<f64>(),
        Goal::BestF1 | Goal::Given(_) => outcomes.f1(),
    };
    placed.reduce(|best, next| if merit(next.1) > merit(best.1) { next } else { best }).unwrap_or_default()
}

pub(super) fn choose(fit: &FitContext<'_>, saved: SavedModel, goal: Goal) -> Result<SavedModel> {
    let data = &fit.table.data;
    let class = saved.needed_event(None)?;
    let name = quoted(&data.schema().classes()[class]);
    // Sorted, so that the file's order has no say in the folds.
    let sorted = Training::new(data).in_canonical_order();
    let distinct = |is_event: bool| {
        let rows = sorted.rows().iter().filter(|&&row| (data.labels()[row as usize] as usize == class) == is_event);
        let mut sets = foldhash::HashSet::default();
        rows.filter(|&&row| sets.insert(fit.copies.map_or(row, |sets| sets[row as usize]))).take(FOLDS).count()
    };
    let folds = distinct(true).min(distinct(false));
    if folds < 2 {
        let rows = if fit.copies.is_some() { "distinct rows" } else { "rows" };
        let cause = format!("a threshold cannot be chosen without two {rows} of {name} and two of other classes");
        return Err(Error::invalid(cause).advise("add rows, or give the threshold as a number"));
    }
    let mut tested = Vec::new();
    let mut answers = Vec::new();
    let among = InnerRows {
        rows: sorted.rows(),
        labels: data.labels(),
        groups: fit.table.groups.as_deref(),
        times: fit.table.times.as_deref(),
        copies: fit.copies,
    };
    for split in inner_splits(among, folds, fit.seed)? {
        let (model, _) = fit.model(Training::on_rows(data, &split.train)?)?;
        answers.push(model.predict_rows(data, &split.test)?);
        tested.extend(split.test);
    }
    let Some(answer) = answers.into_iter().reduce(Posteriors::followed_by) else { return Ok(saved) };
    let actual: Vec<u32> = tested.iter().map(|&row| data.labels()[row as usize]).collect();
    let weights = population_weights(saved.model(), data, &tested);
    let levels = Levels::new(Answered { actual: &actual, weights: Some(&weights), answer: &answer }, class);
    let (probability, outcomes) = best(&levels, goal);
    let mut saved = saved.with_threshold(None, probability)?;
    let flagged = outcomes.flagged() / outcomes.rows();
    if outcomes.flagged() == 0.0 || probability == 0.0 {
        let cause = format!(
            "out of fold, the threshold for {goal} calls {} row {name}",
            if flagged > 0.0 { "every" } else { "no" }
        );
        saved
            .0
            .shortfalls
            .0
            .push(Warning::new(WarningKind::Method, cause).advise("check that aim, or try a better model"));
    }
    let precision = outcomes.precision();
    let recall = outcomes.recall();
    saved.0.threshold_choice = Some(ThresholdChoice { goal: goal.to_string(), folds, precision, recall, flagged });
    Ok(saved)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// By hand. From the top, the rows are: event, other, event, event, other, other.
    #[test]
    fn each_goal_gets_the_threshold_that_counting_gives() {
        let probabilities = [0.9, 0.8, 0.6, 0.4, 0.3, 0.1].into_iter().flat_map(|p| [1.0 - p, p]).collect();
        let answer = Posteriors::from_probabilities(2, probabilities).unwrap();
        let levels = Levels::new(Answered { actual: &[1, 0, 1, 1, 0, 0], weights: None, answer: &answer }, 1);
        for (goal, expected) in [
            ("f1", 0.35),
            ("approve=0.7", 0.7),
            ("recall=0.6", 0.5),
            ("recall=0.3", 0.85),
            ("fn=1,fp=5", 0.85),
            ("fn=5,fp=1", 0.35),
        ] {
            assert!((best(&levels, Goal::parse(goal).unwrap()).0 - expected).abs() < 1e-12, "{goal}");
        }
    }
}
