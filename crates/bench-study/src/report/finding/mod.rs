//! What a study found, in plain words. Whatever speaks of significance is worded from an [`Outcome`].

mod across;
mod within;

use std::fmt::Display;

use nb_core::Response;
use table_io::words::{counted, grouped, listed, quoted};

use super::table::{SMALLEST_P, figure, p_value, range, snapped};
use crate::metrics::measure::Measure;
use crate::metrics::stats::{FEWEST_DATASETS, Outcome};
use crate::resample::Scheme;
use crate::resample::repeats_in_words;
use crate::study::experiment::Plan;
use crate::study::summary::{Baseline, SPLITS_FOR_99, Summary};

const MOST_NAMES: usize = 6;
const MOST_BASELINES: usize = 3;
const MOST_COPIED: usize = 3;
/// From so many pipelines on, picking the best flatters it enough to say so.
const MANY_PIPELINES: usize = 4;

/// How a Bayesian test sets one pipeline beside others.
const PRACTICAL: [(Outcome, &str); 4] = [
    (Outcome::Better, "practically better than"),
    (Outcome::Equivalent, "practically equivalent to"),
    (Outcome::Worse, "practically worse than"),
    (Outcome::Open, "undecided against"),
];

pub fn design(plan: &Plan) -> String {
    let pipelines = counted(plan.pipelines.len(), "pipeline");
    let datasets = counted(plan.datasets.len(), "dataset");
    format!(
        "{pipelines} on {datasets}, by {}: {}, with seed {}.",
        plan.resampling.describe(),
        counted(plan.trials(), "trial"),
        plan.seed
    )
}

/// What a dataset's scores were measured on. A pair of files is named after the one that trains.
fn tested_rows(plan: &Plan, dataset: usize) -> String {
    let name = &plan.datasets[dataset].name;
    if plan.resampling.scheme == Scheme::Pair { format!("the test file of {name}") } else { name.clone() }
}

/// The test by which pipelines are set against each other on one dataset.
pub fn paired_test(plan: &Plan) -> &'static str {
    match plan.rank_by {
        _ if plan.resampling.scheme != Scheme::Pair => "the corrected resampled t-test",
        Measure::Auc | Measure::Gini => "DeLong's paired test",
        _ => "the paired t-test over the test rows",
    }
}

fn p_is(p: f64) -> String {
    if p < SMALLEST_P { format!("p < {SMALLEST_P}") } else { format!("p = {}", p_value(p)) }
}

pub fn direction(lower_is_better: bool) -> &'static str {
    if lower_is_better { "lower is better" } else { "higher is better" }
}

/// `a, b and c`.
fn all_of(items: impl IntoIterator<Item = impl Display>) -> String {
    joined_by("and", items)
}

fn joined_by(conjunction: &str, items: impl IntoIterator<Item = impl Display>) -> String {
    let items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    match items.split_last() {
        Some((last, rest)) if (1..MOST_NAMES).contains(&rest.len()) => {
            format!("{} {conjunction} {last}", rest.join(", "))
        }
        _ => listed(items, MOST_NAMES),
    }
}

/// Some of so many other pipelines.
fn names_of<'a>(names: impl ExactSizeIterator<Item = &'a str>, others: usize) -> String {
    if names.len() == others && others > 1 { "each of the others".to_owned() } else { all_of(names) }
}

/// How a test of significance sets one pipeline beside others.
fn standing(outcome: Outcome, others: &str) -> String {
    match outcome {
        Outcome::Better => format!("significantly better than {others}"),
        Outcome::Worse => format!("significantly worse than {others}"),
        _ => format!("within chance of {others}"),
    }
}

fn published(summary: &Summary) -> Vec<String> {
    let sentence = |pipeline: usize| {
        let cells = summary.cells.iter().filter(|cell| cell.cell.pipeline == pipeline && cell.trials > 0);
        let placed: Vec<_> = cells.filter_map(|cell| Some((cell.published?, cell.trials))).collect();
        let splits = placed.iter().map(|found| found.1).min()?;
        let name = &summary.plan.pipelines[pipeline].name;
        let figures = counted(placed.len(), "published figure");
        let inside = placed.iter().filter(|found| found.0.inside_99).count();
        let verb = if inside == 1 { "lies" } else { "lie" };
        Some(match splits {
            1 => format!("One split of {name} gives no range to set {figures} against; use more repeats."),
            ..SPLITS_FOR_99 => format!(
                "Of {figures}, {inside} {verb} inside the range of the {splits} accuracies that {name} gives. A further split would fall outside it {:.0}% of the time.",
                200.0 / f64::from(splits + 1)
            ),
            _ => format!("Of {figures}, {inside} {verb} inside the central 99% of the accuracies that {name} gives."),
        })
    };
    summary.honest_pipelines().take(MOST_NAMES).filter_map(sentence).collect()
}

fn baseline(summary: &Summary, found: &Baseline) -> String {
    let dataset = &summary.plan.datasets[found.dataset];
    let class = quoted(&dataset.classes[found.class]);
    let share = found.share;
    let best = found.best_accuracy;
    let standing = if found.is_exceeded {
        format!(
            "no pipeline clearly beats always saying {class}, the commonest class: that scores {share:.4}, which is within the 95% interval of the best accuracy, {best:.4}"
        )
    } else {
        format!(
            "no pipeline beats always saying {class}, the commonest class: that scores {share:.4}, and the best accuracy is {best:.4}"
        )
    };
    let probabilities = found.better_log_loss.map(|[best, prior]| {
        format!(" The probabilities may still be of use: the best log loss is {best:.4}, against {prior:.4} for the class shares alone.")
    });
    format!("On {}, {standing}.{}", tested_rows(&summary.plan, found.dataset), probabilities.unwrap_or_default())
}

fn baselines(summary: &Summary) -> Vec<String> {
    let unbeaten: Vec<Baseline> =
        (0..summary.plan.datasets.len()).filter_map(|dataset| summary.unbeaten_baseline(dataset)).collect();
    let (told, rest) = unbeaten.split_at(unbeaten.len().min(MOST_BASELINES));
    let rest = listed(rest.iter().map(|found| &summary.plan.datasets[found.dataset].name), MOST_NAMES);
    let rest = (!rest.is_empty()).then(|| format!("Nor does any clearly beat the commonest class on {rest}."));
    told.iter().map(|found| baseline(summary, found)).chain(rest).collect()
}

fn leak(summary: &Summary) -> Option<String> {
    let plan = &summary.plan;
    let (mean, largest) = summary.leak_size()?;
    let most = largest.map_or("It improves no pipeline's mean.".to_owned(), |leak| {
        let ratio =
            leak.ratio.filter(|_| summary.ratios() > 1).map(|ratio| format!(" at ratio {ratio}")).unwrap_or_default();
        let doubt = match leak.interval {
            [low, high] if low <= 0.0 && high >= 0.0 => {
                format!(", which could be chance (corrected 95% interval {})", range(leak.interval))
            }
            [low, _] if low.is_nan() => String::new(),
            interval => format!(" (corrected 95% interval {})", range(interval)),
        };
        let pipeline = &plan.pipelines[leak.pipeline].name;
        let dataset = &plan.datasets[leak.dataset].name;
        format!("Its greatest gain is {}, for {pipeline} on {dataset}{ratio}{doubt}.", figure(leak.gap.abs()))
    });
    let change = match snapped(mean) {
        0.0 => format!("leaves {} as it is", plan.rank_by.title()),
        mean => format!(
            "{} {} by {}",
            if mean > 0.0 { "raises" } else { "lowers" },
            plan.rank_by.title(),
            figure(mean.abs())
        ),
    };
    let over = if summary.ratios() > 1 { " over the ratios" } else { "" };
    Some(format!(
        "Fitting the cuts on all rows before splitting (leaky) {change}, on average{over}. {most} Leaky pipelines are in no ranking."
    ))
}

/// What the splits did about copied rows.
fn copied_rows(plan: &Plan) -> Vec<String> {
    let copied: Vec<_> = plan.datasets.iter().filter_map(|dataset| Some((dataset, dataset.copies.as_ref()?))).collect();
    let consequence = match plan.resampling.scheme.follows_time() {
        true => "A copy of a training row is not tested",
        false => "Copies stay on one side of every split",
    };
    let (told, rest) = copied.split_at(copied.len().min(MOST_COPIED));
    let told = told.iter().map(|(dataset, copies)| {
        let found = repeats_in_words(copies.repeats as usize, dataset.rows as usize);
        format!("On {}, {found}. {consequence}.", dataset.name)
    });
    let rest =
        (!rest.is_empty()).then(|| format!("{consequence} on {} too.", all_of(rest.iter().map(|found| &found.0.name))));
    told.chain(rest).collect()
}

/// The pipelines that lack some of these measures, and why. With `in_ranking`, also what follows for the ranking.
fn lacking(summary: &Summary, measures: &[Measure], in_ranking: bool) -> Vec<String> {
    let plan = &summary.plan;
    let sentence = |(response, given): (Response, &str)| {
        let pipelines = (0..plan.pipelines.len()).filter(|&at| summary.response(at) == response);
        let names: Vec<&String> = pipelines.map(|at| &plan.pipelines[at].name).collect();
        let absent: Vec<&str> =
            measures.iter().filter(|measure| measure.needs() > response).map(|measure| measure.title()).collect();
        let [gives, has, is] = if names.len() == 1 { ["gives", "it has", "is"] } else { ["give", "they have", "are"] };
        let ranking = match in_ranking && plan.rank_by.needs() > response {
            true => format!(", and {is} left out of the ranking by {}", plan.rank_by.title()),
            false => String::new(),
        };
        (!names.is_empty() && !absent.is_empty())
            .then(|| format!("{} {gives} {given}, so {has} no {}{ranking}.", all_of(names), joined_by("or", absent)))
    };
    let kinds = [
        (Response::Scores, "no probabilities (predict_proba)"),
        (Response::Classes, "neither probabilities nor scores (predict_proba, decision_function)"),
    ];
    kinds.into_iter().filter_map(sentence).collect()
}

/// What a table of these measures adds to its note, to explain its empty cells.
pub fn note_on_lacking(summary: &Summary, measures: &[Measure]) -> String {
    lacking(summary, measures, false).into_iter().map(|sentence| format!(" {sentence}")).collect()
}

/// What takes no part in the ranking, and why.
fn left_out(summary: &Summary) -> Vec<String> {
    let plan = &summary.plan;
    let datasets = |some: &[usize]| all_of(some.iter().map(|&dataset| &plan.datasets[dataset].name));
    let failed = (summary.failures() > 0).then(|| {
        let names = (0..plan.pipelines.len()).filter(|&at| summary.has_failed(at)).map(|at| &plan.pipelines[at].name);
        let failures = grouped(summary.failures());
        let trials = counted(plan.trials(), "trial");
        format!(
            "{failures} of {trials} failed. They are in no mean, and their pipelines are left out of the ranking: {}.",
            all_of(names)
        )
    });
    let no_control = plan.control.filter(|&control| !summary.can_be_ranked(control));
    let no_control = no_control.map(|_| "Without the control, the datasets have no tests of their own.".to_owned());
    let undefined = Some(summary.undefined()).filter(|some| !some.is_empty()).map(|some| {
        let rest = if some.len() < plan.datasets.len() { "the ranking is over the rest" } else { "nothing is ranked" };
        format!("On {}, {} is not defined, so {rest}.", datasets(&some), plan.rank_by.title())
    });
    let copies = summary.independent().into_iter().filter(|group| group.len() > 1);
    let copies = copies.map(|group| {
        format!("{} are the same rows, so the ranking counts their mean as one dataset.", datasets(&group))
    });
    let unranked = failed.into_iter().chain(lacking(summary, &plan.measures, true));
    unranked.chain(no_control).chain(undefined).chain(copies.take(MOST_NAMES)).collect()
}

fn verdicts(summary: &Summary) -> Vec<String> {
    let plan = &summary.plan;
    let groups = summary.independent();
    let contenders = summary.contenders().collect::<Vec<_>>();
    let ranking = summary.ranking.as_ref().filter(|comparison| comparison.datasets > 1);
    let mut sentences = ranking.map(|comparison| comparison.finding(plan.rank_by.title())).unwrap_or_default();
    if groups.len() < FEWEST_DATASETS {
        let datasets = groups.concat().into_iter().take(MOST_NAMES);
        sentences.extend(datasets.filter_map(|dataset| within::on_dataset(summary, dataset)));
    } else if let [only] = contenders[..] {
        let mean = groups.iter().map(|group| summary.mean_score(group, only)).sum::<f64>() / groups.len() as f64;
        let datasets = counted(groups.len(), "dataset");
        let name = &plan.pipelines[only].name;
        sentences.push(format!("Over {datasets}, {name} has a mean {} of {}.", plan.rank_by.title(), figure(mean)));
    }
    sentences.extend((contenders.len() >= MANY_PIPELINES && !groups.is_empty()).then(|| {
        format!(
            "The best of {} pipelines was picked on the same test rows that score it, so its score is optimistic. With tune = true, a pipeline picks among its settings inside each training split.",
            contenders.len()
        )
    }));
    sentences
}

pub fn sentences(summary: &Summary) -> Vec<String> {
    // The baseline speaks of accuracy, so it leads only where that ranks the pipelines.
    let (leading, trailing) = match summary.plan.rank_by {
        Measure::Accuracy => (baselines(summary), Vec::new()),
        _ => (Vec::new(), baselines(summary)),
    };
    let leak = Vec::from_iter(leak(summary));
    [copied_rows(&summary.plan), leading, left_out(summary), published(summary), verdicts(summary), trailing, leak]
        .concat()
}
