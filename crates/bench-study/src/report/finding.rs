//! What a study found, in plain words.

use super::table::{SMALLEST_P, p_value};
use crate::experiment::Plan;
use crate::stats::{ALPHA, Comparison, FEWEST_DATASETS};
use crate::summary::{Baseline, Summary};
use crate::words::{counted, grouped, listed, quoted};

const MOST_NAMES: usize = 6;
const MOST_BASELINES: usize = 3;

pub fn design(plan: &Plan) -> String {
    let (pipelines, datasets) = (counted(plan.pipelines.len(), "pipeline"), counted(plan.datasets.len(), "dataset"));
    format!(
        "{pipelines} on {datasets}, by {}: {}, with seed {}.",
        plan.resampling.describe(),
        counted(plan.trials(), "trial"),
        plan.seed
    )
}

fn p_is(p: f64) -> String {
    if p < SMALLEST_P { format!("p < {SMALLEST_P}") } else { format!("p = {}", p_value(p)) }
}

/// Which rivals a test separates from the best, and which it does not.
fn verdict(test: &str, rivals: &[(&str, f64)]) -> String {
    let (beaten, close): (Vec<&(&str, f64)>, Vec<_>) = rivals.iter().partition(|rival| rival.1 < ALPHA);
    let names = |rivals: &[&(&str, f64)]| listed(rivals.iter().map(|rival| rival.0), MOST_NAMES);
    match (beaten.is_empty(), close.is_empty()) {
        (true, true) => String::new(),
        (true, false) => format!(
            " Its lead over {} could be chance ({test}).",
            if close.len() == 1 { close[0].0 } else { "each of the others" }
        ),
        (false, true) => format!(
            " It is significantly better than {} ({test}).",
            if beaten.len() == 1 { beaten[0].0 } else { "each of the others" }
        ),
        (false, false) => format!(
            " It is significantly better than {}. Its lead over {} could be chance ({test}).",
            names(&beaten),
            names(&close)
        ),
    }
}

pub fn across(comparison: &Comparison, measure: &str) -> Vec<String> {
    let order = comparison.order();
    let (best, datasets) = (order[0], counted(comparison.datasets, "dataset"));
    let leaders: Vec<&String> = order
        .iter()
        .filter(|&&at| comparison.mean_ranks[at] == comparison.mean_ranks[best])
        .map(|&at| &comparison.names[at])
        .collect();
    let verb = if leaders.len() == 1 { "has" } else { "share" };
    let lead = format!(
        "Over {datasets}, {} {verb} the best mean rank by {measure}, {:.2} of {}.",
        if let [first, second] = leaders[..] { format!("{first} and {second}") } else { listed(&leaders, MOST_NAMES) },
        comparison.mean_ranks[best],
        order.len()
    );
    let Some(omnibus) = comparison.omnibus else {
        return vec![format!(
            "{lead} That is too few datasets to test whether a ranking holds in general; it takes at least {FEWEST_DATASETS}."
        )];
    };
    let rivals: Vec<(&str, f64)> = order[1..]
        .iter()
        .filter_map(|&at| Some((comparison.names[at].as_str(), comparison.pair(best, at)?.wilcoxon?.1)))
        .collect();
    let overall = if omnibus.iman_davenport.p < ALPHA {
        "The pipelines differ by more than chance"
    } else {
        "The differences between the pipelines could be chance"
    };
    vec![
        lead + &if leaders.len() == 1 {
            verdict("Wilcoxon's test with Holm's correction, at 5%", &rivals)
        } else {
            String::new()
        },
        format!(
            "{overall}: Iman and Davenport's statistic is {:.2} ({}). Friedman's, which is more cautious, is {:.2} ({}). Nemenyi's critical difference of mean ranks is {:.2}.",
            omnibus.iman_davenport.statistic,
            p_is(omnibus.iman_davenport.p),
            omnibus.friedman.statistic,
            p_is(omnibus.friedman.p),
            omnibus.critical_difference
        ),
    ]
}

fn on_dataset(summary: &Summary, dataset: usize) -> Option<String> {
    let (plan, order) = (&summary.plan, summary.best_first(dataset));
    let best = *order.first()?;
    let over = if summary.ratios() > 1 { " over the ratios" } else { "" };
    let tied = order.iter().filter(|&&other| summary.score(dataset, other) == summary.score(dataset, best)).count() > 1;
    let standing = match order.len() {
        1 => "has a",
        _ if tied => "shares the best",
        _ => "has the best",
    };
    let lead = format!(
        "On {}, {} {standing} mean {} of {:.4}{over}.",
        plan.datasets[dataset].name,
        plan.pipelines[best].name,
        plan.rank_by.title(),
        summary.score(dataset, best)
    );
    if tied {
        return Some(lead);
    }
    let ratio = summary.main_cell(dataset, best).cell.ratio;
    let tests = summary.tests.iter().filter(|test| (test.dataset, test.ratio, test.a) == (dataset, ratio, best));
    // At one ratio the overall best may be behind, which is no win for it however significant.
    let rivals: Vec<(&str, f64)> = tests
        .map(|test| {
            (
                plan.pipelines[test.b].name.as_str(),
                if plan.rank_by.merit(test.difference.mean) > 0.0 { test.p_holm } else { 1.0 },
            )
        })
        .collect();
    let at = ratio.filter(|_| summary.ratios() > 1).map(|ratio| format!(" at ratio {ratio}")).unwrap_or_default();
    Some(lead + &verdict(&format!("corrected resampled t-test{at} with Holm's correction, at 5%"), &rivals))
}

fn published(summary: &Summary) -> Vec<String> {
    let sentence = |pipeline: usize| {
        let placed: Vec<_> = summary
            .cells
            .iter()
            .filter(|cell| cell.cell.pipeline == pipeline && cell.trials > 0)
            .filter_map(|cell| cell.published)
            .collect();
        let (inside, name) =
            (placed.iter().filter(|figure| figure.inside_99).count(), &summary.plan.pipelines[pipeline].name);
        (!placed.is_empty()).then(|| {
            format!(
                "Of {}, {inside} {} inside the central 99% of the accuracies that {name} gives.",
                counted(placed.len(), "published figure"),
                if inside == 1 { "lies" } else { "lie" }
            )
        })
    };
    summary.honest_pipelines().take(MOST_NAMES).filter_map(sentence).collect()
}

fn baseline(summary: &Summary, found: &Baseline) -> String {
    let dataset = &summary.plan.datasets[found.dataset];
    let (class, share, best) = (quoted(&dataset.classes[found.class]), found.share, found.best_accuracy);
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
    format!("On {}, {standing}.{}", dataset.name, probabilities.unwrap_or_default())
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
    let (pipeline, dataset) = (&plan.pipelines[largest.pipeline].name, &plan.datasets[largest.dataset].name);
    Some(format!(
        "Fitting the cuts on all rows before splitting (leaky) moves {} by {mean:+.4} on average. It flatters {pipeline} on {dataset} most, by {:+.4}. Leaky pipelines are in no ranking.",
        plan.rank_by.title(),
        largest.gap
    ))
}

pub fn sentences(summary: &Summary) -> Vec<String> {
    let (plan, failures) = (&summary.plan, summary.failures());
    let failed = (failures > 0).then(|| {
        format!(
            "{} of {} failed. They are in no mean, and their pipelines are left out of the ranking.",
            grouped(failures),
            counted(plan.trials(), "trial")
        )
    });
    let ranking = summary.ranking.as_ref().filter(|comparison| comparison.datasets > 1);
    let overall = ranking.map(|comparison| across(comparison, plan.rank_by.title())).unwrap_or_default();
    let by_dataset: Vec<String> = match (plan.datasets.len() < FEWEST_DATASETS, ranking, summary.best_first(0).first())
    {
        (true, ..) => (0..plan.datasets.len()).filter_map(|dataset| on_dataset(summary, dataset)).collect(),
        (false, None, Some(&only)) => {
            let mean = summary.mean_score(0..plan.datasets.len(), only);
            let sentence = || {
                format!(
                    "Over {}, {} has a mean {} of {mean:.4}.",
                    counted(plan.datasets.len(), "dataset"),
                    plan.pipelines[only].name,
                    plan.rank_by.title()
                )
            };
            mean.is_finite().then(sentence).into_iter().collect()
        }
        _ => Vec::new(),
    };
    baselines(summary)
        .into_iter()
        .chain(failed)
        .chain(published(summary))
        .chain(overall)
        .chain(by_dataset)
        .chain(leak(summary))
        .collect()
}
