//! The pipelines on one dataset, in words.

use super::{PRACTICAL, all_of, direction, names_of, paired_test, standing, tested_rows};
use crate::metrics::stats::{Outcome, SURE};
use crate::report::table::figure;
use crate::resample::Scheme;
use crate::study::summary::{Rivalry, Summary};

type OutcomesByRatio = [(Option<f64>, Outcome)];

fn ratios_with(outcomes: &OutcomesByRatio, wanted: Outcome) -> Vec<f64> {
    outcomes.iter().filter(|found| found.1 == wanted).filter_map(|found| found.0).collect()
}

fn at(ratios: &[f64]) -> String {
    format!(" at ratio{} {}", if ratios.len() > 1 { "s" } else { "" }, all_of(ratios))
}

struct Speaker<'a> {
    summary: &'a Summary,
    rivalries: Vec<Rivalry>,
}

impl Speaker<'_> {
    /// A clause for each set of rivals with the same outcomes. It names the ratios unless all agree.
    fn clauses(
        &self,
        of: fn(&Rivalry) -> &OutcomesByRatio,
        kinds: &[Outcome],
        word: impl Fn(Outcome, &str) -> String,
    ) -> Vec<String> {
        let mut clauses = Vec::new();
        for &kind in kinds {
            let mut groups: Vec<(String, Vec<&str>)> = Vec::new();
            for rivalry in &self.rivalries {
                let outcomes = of(rivalry);
                let ratios = ratios_with(of(rivalry), kind);
                let place = match outcomes.iter().filter(|found| found.1 == kind).count() {
                    0 => continue,
                    _ if self.summary.ratios() == 1 => String::new(),
                    count if count == self.summary.ratios() => " at every ratio".to_owned(),
                    _ => at(&ratios),
                };
                let name = self.summary.plan.pipelines[rivalry.rival].name.as_str();
                match groups.iter_mut().find(|group| group.0 == place) {
                    Some(group) => group.1.push(name),
                    None => groups.push((place, vec![name])),
                }
            }
            let others = self.summary.honest_pipelines().count() - 1;
            clauses.extend(
                groups.into_iter().map(|(place, names)| word(kind, &names_of(names.into_iter(), others)) + &place),
            );
        }
        clauses
    }

    fn significance(&self, subject: &str) -> Vec<String> {
        let kinds = [Outcome::Better, Outcome::Worse, Outcome::Open];
        let tested = self.clauses(|found| &found.outcomes, &kinds, standing);
        let untested = self.clauses(|found| &found.outcomes, &[Outcome::Untested], |_, names| names.to_owned());
        let turning = self.rivalries.iter().filter(|rivalry| rivalry.turns);
        let turning = all_of(turning.map(|rivalry| &self.summary.plan.pipelines[rivalry.rival].name));
        let sentences = [
            (!turning.is_empty()).then(|| format!("Against {turning}, the order depends on the ratio.")),
            (!tested.is_empty()).then(|| format!("By {} with Holm's correction, at 5%, {subject} is {}.", paired_test(&self.summary.plan), tested.join("; "))),
            (!untested.is_empty()).then(|| {
                format!("Every split gives the same difference from {}. That leaves no variance, so the t-test does not apply.", untested.join("; and from "))
            }),
        ];
        sentences.into_iter().flatten().collect()
    }

    fn practice(&self, subject: &str) -> Option<String> {
        let word = |kind: Outcome, names: &str| {
            PRACTICAL.iter().filter(|known| known.0 == kind).map(|known| format!("{} {names}", known.1)).collect()
        };
        let rope = self.summary.plan.rope?;
        let clauses = self.clauses(|found| &found.practical, &PRACTICAL.map(|known| known.0), word);
        (!clauses.is_empty()).then(|| {
            format!(
                "By the Bayesian correlated t-test with a rope of {rope}, at a probability of {SURE}, {subject} is {}.",
                clauses.join("; ")
            )
        })
    }
}

pub fn on_dataset(summary: &Summary, dataset: usize) -> Option<String> {
    let plan = &summary.plan;
    let order = summary.best_first(dataset);
    let best = *order.first()?;
    let name = |pipeline: usize| &plan.pipelines[pipeline].name;
    let score = summary.score(dataset, best);
    let leaders: Vec<usize> = order
        .iter()
        .copied()
        .filter(|&other| (summary.score(dataset, other) - score).abs() <= 1e-12 * score.abs())
        .collect();
    let (verb, side) = match (order.len(), leaders.len()) {
        (1, _) => ("has a", String::new()),
        (_, count) => (
            if count > 1 { "share the best" } else { "has the best" },
            format!(" ({})", direction(plan.rank_by.merit(1.0) < 0.0)),
        ),
    };
    let mut sentences = vec![format!(
        "On {}, {} {verb} mean {} of {}{}{side}{}.",
        tested_rows(plan, dataset),
        all_of(leaders.iter().map(|&pipeline| name(pipeline))),
        plan.rank_by.title(),
        figure(score),
        if summary.ratios() > 1 { " over the ratios" } else { "" },
        if order.len() < summary.honest_pipelines().count() { ", among the pipelines that are ranked" } else { "" },
    )];
    let subject = summary.reference(dataset).filter(|subject| order.contains(subject) && order.len() > 1);
    if let Some(subject) = subject {
        let speaker = Speaker { summary, rivalries: summary.rivalries(dataset, subject) };
        let subject = match () {
            () if plan.control.is_some() => format!("{}, the control,", name(subject)),
            () if leaders.len() > 1 => name(subject).clone(),
            () => "it".to_owned(),
        };
        let untested = match plan.resampling.scheme {
            Scheme::Pair => {
                "One test file allows a test only of accuracy, log loss, the Brier score, AUC or Gini, and only on rows without groups."
            }
            _ => "One split allows no test.",
        };
        sentences.extend(speaker.rivalries.is_empty().then(|| untested.to_owned()));
        sentences.extend(speaker.significance(&subject).into_iter().chain(speaker.practice(&subject)));
    }
    Some(sentences.join(" "))
}
