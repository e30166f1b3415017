//! The table of datasets by pipelines, as a paper shows it.

use super::finding::{direction, note_on_lacking, paired_test};
use super::table::{Table, figure, fixed};
use crate::metrics::stats::{Comparison, Outcome};
use crate::study::summary::{ScoreTable, Summary};

pub const WORSE: char = '•';
pub const BETTER: char = '◦';

/// `rows` have each dataset's name, and its scores with their marks.
fn table(
    title: &str,
    labels: Vec<&str>,
    lower_is_better: bool,
    rows: Vec<(&str, Vec<(f64, Outcome)>)>,
    mean_ranks: &[f64],
) -> Table {
    let mut table = Table::new(title, 1, ["dataset"].into_iter().chain(labels));
    let is_ranked = |column: usize| !mean_ranks[column].is_nan() || mean_ranks.iter().all(|rank| rank.is_nan());
    let mut add = |name: &str, merits: Vec<f64>, cells: Vec<String>| {
        let best =
            (0..merits.len()).filter(|&column| is_ranked(column)).map(|column| merits[column]).fold(f64::MIN, f64::max);
        let leaders =
            (0..merits.len()).filter(|&column| is_ranked(column) && merits[column] >= best - 1e-12 * best.abs());
        table.bold.extend(leaders.map(|column| (table.rows.len(), column + 1)));
        table.rows.push(std::iter::once(name.to_owned()).chain(cells).collect());
    };
    let has_ranks = rows.len() > 1 && mean_ranks.iter().any(|rank| !rank.is_nan());
    for (name, scores) in rows {
        let marked = |&(score, outcome): &(f64, Outcome)| match outcome {
            Outcome::Worse => format!("{}{WORSE}", figure(score)),
            Outcome::Better => format!("{}{BETTER}", figure(score)),
            _ => figure(score),
        };
        add(
            name,
            scores.iter().map(|score| if lower_is_better { -score.0 } else { score.0 }).collect(),
            scores.iter().map(marked).collect(),
        );
    }
    if has_ranks {
        add(
            "mean rank",
            mean_ranks.iter().map(|rank| -rank).collect(),
            mean_ranks.iter().map(|&rank| fixed(rank, 2)).collect(),
        );
    }
    Table { has_footer: has_ranks, ..table }
}

pub fn of_study(summary: &Summary) -> Vec<Table> {
    let plan = &summary.plan;
    let lower_is_better = summary.plan.rank_by.merit(1.0) < 0.0;
    let marks = match plan.control {
        Some(control) => format!(
            "{WORSE} is significantly worse than {} on that dataset, and {BETTER} significantly better",
            summary.labels[control]
        ),
        None => format!("{WORSE} is significantly worse than the best on that dataset"),
    };
    let note = format!(
        "The best is in bold ({}). {marks}, by {} with Holm's correction, at 5%.{}",
        direction(lower_is_better),
        paired_test(plan),
        note_on_lacking(summary, &[plan.rank_by])
    );
    let one = |ScoreTable { ratio, pipelines, rows, mean_ranks }| {
        let ratio = ratio.filter(|_| summary.ratios() > 1);
        let title = format!(
            "Mean {} by dataset{}",
            plan.rank_by.title(),
            ratio.map(|ratio| format!(", at ratio {ratio}")).unwrap_or_default()
        );
        let rows = plan.datasets.iter().map(|dataset| dataset.name.as_str()).zip(rows).collect();
        let labels = pipelines.into_iter().map(|pipeline: usize| summary.labels[pipeline].as_str()).collect();
        let file = ratio.map_or("scores".to_owned(), |ratio| format!("scores-{ratio}"));
        table(&title, labels, lower_is_better, rows, &mean_ranks).noted(&note).filed(file)
    };
    if summary.honest_pipelines().count() < 2 {
        Vec::new()
    } else {
        summary.score_tables().into_iter().map(one).collect()
    }
}

/// One score a cell allows no test, and so no mark.
pub fn of_comparison(comparison: &Comparison, measure: &str) -> Table {
    let scores = |dataset: usize| comparison.scores.iter().map(|row| (row[dataset], Outcome::Untested)).collect();
    let rows =
        comparison.dataset_names.iter().enumerate().map(|(dataset, name)| (name.as_str(), scores(dataset))).collect();
    let labels = comparison.labels.iter().map(String::as_str).collect();
    let lower_is_better = comparison.lower_is_better;
    table(&format!("The {measure} by dataset"), labels, lower_is_better, rows, &comparison.mean_ranks)
        .noted(format!("The best is in bold ({}).", direction(lower_is_better)))
        .filed("scores")
}
