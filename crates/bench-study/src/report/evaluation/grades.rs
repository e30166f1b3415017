//! Grades and cut-offs as words, tables, JSON and plots.

use serde_json::{Value, json};
use table_io::words::{listed, quoted};
use table_io::{Frame, FrameRows, Result, RowWriter};

use crate::metrics::measure::ThresholdCounts;
use crate::metrics::stats::{ALPHA, ValueWithInterval, holm};
use crate::model::evaluation::grades::{Cutoff, Grade, Grading};
use crate::report::plots::{BarPlot, Drawing, approval_plot};
use crate::report::table::{Table, fixed, p_value, percent, range, weight_json, weight_text};

fn label(grade: &Grade) -> String {
    match grade.scores.map(|end| end.is_finite().then(|| score_text(end))) {
        [Some(from), Some(below)] => format!("[{from}, {below})"),
        [Some(from), None] => format!("{from} and up"),
        [None, Some(below)] => format!("below {below}"),
        [None, None] => "all".to_owned(),
    }
}

fn score_text(score: f64) -> String {
    ((score * 1e9).round() / 1e9).to_string()
}

fn cutoff_json(own: Cutoff) -> Value {
    json!({"cutoff": own.score, "threshold": own.threshold, "approved": own.approved, "event_rate": own.event_rate, "caught": own.caught})
}

impl Grading {
    pub(super) fn sentences(&self, class: &str) -> Vec<String> {
        let class = quoted(class);
        let adjusted = holm(&Vec::from_iter(self.grades.iter().map(|grade| grade.tally.p())));
        let worse = listed(self.grades.iter().zip(adjusted).filter(|own| own.1 < ALPHA).map(|own| label(own.0)), 6);
        let test = "By the binomial test with Holm's correction, at 5%";
        let grades = match worse.is_empty() {
            true => format!("{test}, no grade has more {class} rows than predicted."),
            false => format!("{test}, there are more {class} rows than predicted at the scores {worse}."),
        };
        let wanted = self.wanted.map(|(share, own)| {
            format!(
                "Nearest to an approval rate of {} is the cut-off {}, or a probability of {}. It approves {} of these rows, and {} of those are {class}.",
                percent(share),
                score_text(own.score),
                nb_core::readable(own.threshold),
                percent(own.approved),
                percent(own.event_rate)
            )
        });
        [grades].into_iter().chain(wanted).collect()
    }

    pub(super) fn tables(&self, is_weighted: bool) -> [Table; 2] {
        let grade = |grade: &Grade| {
            let (tally, observed) = (grade.tally, grade.tally.observed());
            let [rows, events] = [tally.rows[0], tally.events[0]].map(weight_text);
            let [predicted, rate] = [tally.predicted(), observed.value].map(|rate| fixed(rate, 4));
            vec![label(grade), rows, events, predicted, rate, range(observed.interval), p_value(tally.p())]
        };
        let cutoff = |own: Cutoff| {
            vec![
                score_text(own.score),
                fixed(own.threshold, 4),
                percent(own.approved),
                fixed(own.event_rate, 4),
                percent(own.caught),
            ]
        };
        [
            Table::new(
                "Grades",
                1,
                [
                    "score",
                    if is_weighted { "weight" } else { "rows" },
                    "events",
                    "predicted",
                    "observed",
                    "95% interval",
                    "p",
                ],
            )
            .with_rows(self.grades.iter().map(grade))
            .noted("p is the binomial chance of at least so many events at the predicted rate, for that grade alone.")
            .whole(),
            Table::new("Cut-offs", 0, ["cut-off", "probability", "approved", "their event rate", "events declined"])
                .with_rows(self.cutoffs().map(cutoff))
                .noted("A row is approved if its score is at least the cut-off.")
                .whole(),
        ]
    }

    pub(super) fn sheets(&self) -> [(&'static str, Frame); 2] {
        let mut grades = FrameRows::headed("grade,from,below,rows,events,predicted_rate,observed_rate,low,high,p");
        for grade @ Grade { scores, tally } in &self.grades {
            grades.text(&label(grade)).numbers(scores.map(|end| if end.is_finite() { end } else { f64::NAN }));
            grades.weight(tally.rows[0]).weight(tally.events[0]).numbers([tally.predicted(), tally.observed().value]);
            grades.numbers(tally.observed().interval).number(tally.p()).end();
        }
        let mut cutoffs = FrameRows::headed("cutoff,threshold,approved,event_rate,caught");
        self.cutoffs().for_each(|own| {
            cutoffs.numbers([own.score, own.threshold, own.approved, own.event_rate, own.caught]).end()
        });
        [("grades", grades.into()), ("cutoffs", cutoffs.into())]
    }

    pub(super) fn json(&self) -> Vec<(&'static str, Value)> {
        let grade = |Grade { scores, tally }: &Grade| {
            json!({
                "from": scores[0], "below": scores[1], "rows": weight_json(tally.rows[0]), "events": weight_json(tally.events[0]),
                "predicted_rate": tally.predicted(), "observed_rate": tally.observed().value, "interval": tally.observed().interval,
                "p": tally.p(),
            })
        };
        let all = [
            ("grades", self.grades.iter().map(grade).collect()),
            ("cutoffs", self.cutoffs().map(cutoff_json).collect()),
        ];
        all.into_iter().chain(self.wanted.map(|wanted| ("approval", cutoff_json(wanted.1)))).collect()
    }

    pub(super) fn plots(&self, class: &str, own: ThresholdCounts) -> Result<[(&'static str, Drawing); 2]> {
        let title = format!("The rate of {} by grade", quoted(class));
        let plot =
            BarPlot { title: &title, subtitle: "With 95% intervals", axis: "rate", series: ["predicted", "observed"] };
        let line =
            |grade: &Grade| (label(grade), [ValueWithInterval::bare(grade.tally.predicted()), grade.tally.observed()]);
        Ok([("grades", plot.draw(self.grades.iter().map(line))?), ("approvals", approval_plot(class, self, own)?)])
    }
}
