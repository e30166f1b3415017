//! The tables of tests: across datasets, and on each.

use super::finding::{direction, paired_test};
use super::table::{Table, figure, fixed, p_value, range, ratio, snapped};
use crate::metrics::stats::{Chances, Comparison, Outcome, PairTest};
use crate::study::summary::Summary;

const CHANCES: [&str; 3] = ["p better", "p rope", "p worse"];

fn chances(chances: Option<Chances>) -> [String; 3] {
    chances.map_or([f64::NAN; 3], |chances| [chances.a, chances.rope, chances.b]).map(|chance| fixed(chance, 3))
}

fn rope_note(rope: Option<f64>, test: &str) -> String {
    let note = |rope| {
        format!(
            " The last three are the chances of a lead above {rope}, of none either way, and of such a lag, by the Bayesian {test}."
        )
    };
    rope.map(note).unwrap_or_default()
}

fn record(pair: PairTest) -> String {
    pair.record.map(|count| count.to_string()).join("/")
}

/// Whom Wilcoxon's test favours, which is not always who wins more often.
fn favoured(pair: PairTest) -> String {
    if pair.lead > 0.0 {
        "a"
    } else if pair.lead < 0.0 {
        "b"
    } else {
        ""
    }
    .to_owned()
}

pub fn ranking(comparison: &Comparison, measure: &str) -> Table {
    let order = comparison.order();
    let (reference, role, pairs) = match comparison.control {
        Some(control) => (control, "the control", "its pairs"),
        None => (order[0], "the first pipeline", "all pairs"),
    };
    let row = |&at: &usize| {
        let pair = comparison.pair(at, reference);
        let own = [
            comparison.names[at].clone(),
            fixed(comparison.mean_ranks[at], 2),
            figure(comparison.mean_scores[at]),
            pair.map(record).unwrap_or_default(),
            pair.and_then(|pair| pair.wilcoxon).map(|test| p_value(test.1)).unwrap_or_default(),
            match pair.map(|pair| pair.outcome()) {
                Some(Outcome::Better) => "better",
                Some(Outcome::Worse) => "worse",
                _ => "",
            }
            .to_owned(),
        ];
        own.into_iter().chain(chances(pair.and_then(|pair| pair.chances))).collect()
    };
    let mean = format!("mean {measure}");
    let headers =
        ["pipeline", "mean rank", &mean, "wins/ties/losses", "p (Holm)", "significantly"].into_iter().chain(CHANCES);
    let note = format!(
        "Rank 1 is best, and for {measure}, {}. Wins, ties and losses are datasets, against {role}. p is from Wilcoxon's signed-rank test, corrected over {pairs}.{}",
        direction(comparison.lower_is_better),
        rope_note(comparison.rope, "signed-rank test")
    );
    let table = Table::new("Ranking", 1, headers).with_rows(order.iter().map(row)).noted(note);
    Table { is_main: true, ..table.without_empty_columns().filed("ranking") }
}

pub fn all_pairs(comparison: &Comparison) -> Table {
    let rows = comparison.pairs.iter().map(|&pair| {
        let p_values =
            pair.wilcoxon.map_or_else(Default::default, |(test, adjusted)| [p_value(test.p), p_value(adjusted)]);
        let own = [comparison.names[pair.a].clone(), comparison.names[pair.b].clone(), record(pair), favoured(pair)];
        own.into_iter().chain(p_values).chain(chances(pair.chances)).collect()
    });
    let headers = ["a", "b", "wins/ties/losses", "favours", "p", "p (Holm)", "p_a", "p_rope", "p_b"];
    Table::new("Pairs (Wilcoxon's signed-rank test)", 2, headers)
        .with_rows(rows)
        .noted(rope_note(comparison.rope, "signed-rank test").trim())
        .without_empty_columns()
        .filed("pairs")
}

pub fn differences(summary: &Summary) -> Table {
    let plan = &summary.plan;
    let tests = (0..plan.datasets.len())
        .filter_map(|dataset| Some(summary.tests_of(dataset, summary.reference(dataset)?)))
        .flatten();
    let rows = tests.map(|test| {
        let names = [&plan.datasets[test.dataset].name, plan.pipelines[test.a].shown(), plan.pipelines[test.b].shown()];
        let difference = test.difference;
        let figures = [
            ratio(test.ratio),
            figure(snapped(difference.mean)),
            range([difference.low, difference.high].map(snapped)),
            p_value(difference.p),
            p_value(test.p_holm),
        ];
        names.into_iter().cloned().chain(figures).chain(chances(test.chances)).collect()
    });
    let role = if plan.control.is_some() { "control" } else { "best" };
    let note = format!(
        "The {role} pipeline's {} less each other's, by {}. The interval goes with the uncorrected p, as if that pair were the only one; the finding goes by Holm's. Equal differences allow no test.{}",
        plan.rank_by.title(),
        paired_test(plan),
        rope_note(plan.rope, "correlated t-test")
    );
    let headers =
        ["dataset", role, "other", "ratio", "difference", "uncorrected 95% interval", "uncorrected p", "p (Holm)"];
    Table::new("Differences on each dataset", 3, headers.into_iter().chain(CHANCES))
        .with_rows(rows)
        .noted(note)
        .without_empty_columns()
        .filed("differences")
}
