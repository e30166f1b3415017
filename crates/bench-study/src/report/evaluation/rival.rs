//! A model beside its rival, as words, tables and JSON.

use serde_json::{Value, json};
use table_io::{Frame, FrameRows, RowWriter};

use crate::metrics::measure::Measure;
use crate::metrics::stats::ALPHA;
use crate::model::evaluation::rival::{PairedMeasure, Rivalry, Swap};
use crate::report::table::{Table, figure, p_value, percent, range, snapped, weight_json, weight_text};

const MOST_SWAPS: usize = 20;

fn sentence(own: &PairedMeasure) -> Option<String> {
    let test = match own.measure {
        Measure::Auc => "DeLong's test",
        Measure::LogLoss => "the paired t-test",
        _ => return None,
    };
    let standing = match own.measure.merit(own.difference.mean) {
        _ if own.difference.p.is_nan() => return None,
        _ if own.difference.p >= ALPHA => "not significantly different",
        merit if merit > 0.0 => "significantly better",
        _ => "significantly worse",
    };
    let [this, other] = own.values.map(figure);
    Some(format!("By {test}, at 5%, its {} is {standing}: {this} against {other}.", own.measure.title()))
}

impl Rivalry {
    /// `rows` is the weight of all.
    pub(super) fn sentences(&self, rows: f64) -> Vec<String> {
        let swapped = percent(self.swaps.iter().fold(0.0, |sum, swap| sum + swap.rows) / rows);
        let lead = format!("The other model is {}, and decides {swapped} of the rows otherwise.", self.model);
        [lead].into_iter().chain(self.measures.iter().filter_map(sentence)).collect()
    }

    pub(super) fn tables(&self, classes: &[String]) -> [Table; 2] {
        let measure = |PairedMeasure { measure, values, difference }: &PairedMeasure| {
            let [this, other, gap] = [values[0], values[1], snapped(difference.mean)].map(figure);
            vec![
                measure.title().to_owned(),
                this,
                other,
                gap,
                range([difference.low, difference.high].map(snapped)),
                p_value(difference.p),
            ]
        };
        let swap = |own: &Swap| {
            let [this, other] = own.predicted.map(|class| classes[class].clone());
            vec![this, other, weight_text(own.rows), percent(own.right[0] / own.rows), percent(own.right[1] / own.rows)]
        };
        [
            Table::new("Against the other model", 1, ["measure", "this", "other", "difference", "95% interval", "p"])
                .with_rows(self.measures.iter().filter(|own| !own.values[0].is_nan()).map(measure))
                .noted("The AUC has DeLong's paired test, and the others the paired t-test over the rows."),
            Table::new(
                "Rows that swap sides",
                2,
                ["this says", "the other says", "rows", "this is right", "the other is"],
            )
            .with_rows(self.swaps.iter().take(MOST_SWAPS).map(swap)),
        ]
    }

    pub(super) fn sheets(&self, classes: &[String]) -> [(&'static str, Frame); 2] {
        let mut measures = FrameRows::headed("measure,this,other,difference,low,high,p");
        for PairedMeasure { measure, values, difference: gap } in &self.measures {
            measures.text(measure.name()).numbers(*values).numbers([gap.mean, gap.low, gap.high, gap.p]).end();
        }
        let mut swaps = FrameRows::headed("this,other,rows,this_right,other_right");
        for Swap { predicted: [this, other], rows, right } in &self.swaps {
            swaps.text(&classes[*this]).text(&classes[*other]).weight(*rows).weight(right[0]).weight(right[1]).end();
        }
        [("against", measures.into()), ("swaps", swaps.into())]
    }

    pub(super) fn json(&self, classes: &[String]) -> Value {
        let measure = |PairedMeasure { measure, values, difference: gap }: &PairedMeasure| {
            let figures = json!({"difference": gap.mean, "p": gap.p, "interval": [gap.low, gap.high], "this": values[0], "other": values[1]});
            (measure.name(), figures)
        };
        let swap = |Swap { predicted: [this, other], rows, right }: &Swap| {
            json!({
                "this": classes[*this], "other": classes[*other], "rows": weight_json(*rows),
                "this_right": weight_json(right[0]), "other_right": weight_json(right[1]),
            })
        };
        let rest = [("model", json!(self.model)), ("swaps", self.swaps.iter().map(swap).collect())];
        self.measures.iter().map(measure).chain(rest).collect()
    }
}
