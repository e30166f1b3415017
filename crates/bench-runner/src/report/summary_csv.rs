//! The summary's figures in full precision, one file a kind.

use super::csv_text::Line;
use super::trial_csv::cell_name;
use crate::stats::Estimate;
use crate::summary::{CellSummary, Summary};

/// The files that have something in them.
pub fn files(summary: &Summary<'_>) -> Vec<(&'static str, String)> {
    let all = [
        ("summary.csv", results(summary)),
        ("confusion.csv", confusion(summary)),
        ("calibration.csv", calibration(summary)),
        ("stability.csv", stability(summary)),
        ("tests.csv", tests(summary)),
        ("ranks.csv", ranks(summary)),
        ("pairs.csv", pairs(summary)),
        ("leak.csv", leaks(summary)),
        ("timings.csv", timings(summary)),
    ];
    all.into_iter().filter(|file| file.1.lines().nth(1).is_some()).collect()
}

/// `fill` is given the encoded `dataset,pipeline,ratio` of each cell.
fn by_cell(summary: &Summary<'_>, columns: &str, fill: impl Fn(&CellSummary, &str, &mut String)) -> String {
    let mut text = format!("dataset,pipeline,ratio,{columns}\n");
    summary.cells.iter().for_each(|cell| fill(cell, &cell_name(summary.plan, &cell.cell), &mut text));
    text
}

fn interval(estimate: Option<Estimate>) -> [f64; 2] {
    estimate.map_or([f64::NAN; 2], |estimate| [estimate.low, estimate.high])
}

fn results(summary: &Summary<'_>) -> String {
    let plan = summary.plan;
    let spreads: String = plan.measures.iter().map(|measure| format!("{0}_mean,{0}_sd,", measure.name())).collect();
    let further = "accuracy_ci_low,accuracy_ci_high,accuracy_99_low,accuracy_99_high,published,published_percentile,accuracy_pooled,log_loss_pooled,bins_per_column,failed,protocol";
    by_cell(summary, &format!("trials,{spreads}{further}"), |cell, name, text| {
        Line::new(text)
            .raw(name)
            .count(cell.trials)
            .numbers(plan.measures.iter().flat_map(|&measure| [cell.spread(measure).mean, cell.spread(measure).sd]))
            .numbers(interval(cell.interval).map(|end| end.clamp(0.0, 1.0)))
            .numbers(cell.accuracies.most_99)
            .numbers(cell.published.map_or([f64::NAN; 2], |published| [published.figure, published.percentile]))
            .numbers([cell.pooled_accuracy, cell.pooled_log_loss, cell.bins_per_column])
            .count(cell.failed)
            .raw(if plan.pipelines[cell.cell.pipeline].leaky_twin_of.is_some() { "leaky" } else { "honest" })
            .end();
    })
}

fn confusion(summary: &Summary<'_>) -> String {
    by_cell(summary, "actual,predicted,rows", |cell, name, text| {
        let class = |class: u32| &summary.plan.datasets[cell.cell.dataset].classes[class as usize];
        cell.confusion.iter().for_each(|&((actual, predicted), rows)| {
            Line::new(text).raw(name).text(class(actual)).text(class(predicted)).count(rows).end()
        });
    })
}

fn calibration(summary: &Summary<'_>) -> String {
    by_cell(summary, "confidence_from,rows,confidence_mean,accuracy", |cell, name, text| {
        for band in &cell.calibration {
            Line::new(text)
                .raw(name)
                .number(f64::from(band.tenth) / 10.0)
                .count(band.rows)
                .numbers([band.confidence(), band.accuracy()])
                .end();
        }
    })
}

fn stability(summary: &Summary<'_>) -> String {
    by_cell(summary, "column,splits,bins_mean,bins_min,bins_max,agreement", |cell, name, text| {
        for found in &cell.stability {
            let (column, [fewest, most]) =
                (&summary.plan.datasets[cell.cell.dataset].numeric[found.column].0, found.bins_range);
            Line::new(text)
                .raw(name)
                .text(column)
                .count(found.splits)
                .number(found.mean_bins)
                .count(fewest)
                .count(most)
                .number(found.agreement)
                .end();
        }
    })
}

fn timings(summary: &Summary<'_>) -> String {
    by_cell(summary, "trials,cuts_seconds,fit_seconds,predict_seconds", |cell, name, text| {
        Line::new(text).raw(name).count(cell.cell.splits).numbers(cell.seconds).end()
    })
}

fn tests(summary: &Summary<'_>) -> String {
    let (plan, mut text) =
        (summary.plan, "dataset,ratio,measure,a,b,difference,ci_low,ci_high,t,p,p_holm\n".to_owned());
    for test in &summary.tests {
        let Estimate { mean, low, high, t, p } = test.difference;
        let mut line = Line::new(&mut text);
        line.text(&plan.datasets[test.dataset].name).ratio(test.ratio).raw(plan.rank_by.name());
        line.text(&plan.pipelines[test.a].name)
            .text(&plan.pipelines[test.b].name)
            .numbers([mean, low, high, t, p, test.p_holm])
            .end();
    }
    text
}

fn leaks(summary: &Summary<'_>) -> String {
    let (plan, mut text) =
        (summary.plan, "dataset,pipeline,ratio,measure,honest,leaky,gap,ci_low,ci_high\n".to_owned());
    for leak in &summary.leaks {
        let mut line = Line::new(&mut text);
        line.text(&plan.datasets[leak.dataset].name)
            .text(&plan.pipelines[leak.pipeline].name)
            .ratio(leak.ratio)
            .raw(plan.rank_by.name());
        line.numbers([leak.honest, leak.leaky, leak.leaky - leak.honest]).numbers(interval(leak.gap)).end();
    }
    text
}

fn ranks(summary: &Summary<'_>) -> String {
    let mut text = "pipeline,measure,mean_score,mean_rank\n".to_owned();
    for (ranking, at) in
        summary.ranking.iter().flat_map(|ranking| ranking.order().into_iter().map(move |at| (ranking, at)))
    {
        Line::new(&mut text)
            .text(&ranking.names[at])
            .raw(summary.plan.rank_by.name())
            .numbers([ranking.mean_scores[at], ranking.mean_ranks[at]])
            .end();
    }
    text
}

fn pairs(summary: &Summary<'_>) -> String {
    let mut text = "a,b,wins,ties,losses,p,p_holm\n".to_owned();
    for (ranking, pair) in
        summary.ranking.iter().flat_map(|ranking| ranking.pairs.iter().map(move |pair| (ranking, pair)))
    {
        let ([wins, ties, losses], p_values) =
            (pair.record, pair.wilcoxon.map_or([f64::NAN; 2], |(test, adjusted)| [test.p, adjusted]));
        Line::new(&mut text)
            .text(&ranking.names[pair.a])
            .text(&ranking.names[pair.b])
            .count(wins)
            .count(ties)
            .count(losses)
            .numbers(p_values)
            .end();
    }
    text
}
