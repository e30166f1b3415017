//! An evaluation's segments as words, tables and plots.

use table_io::words::quoted;
use table_io::{Frame, FrameRows, Result, RowWriter};

use crate::metrics::measure::Measure;
use crate::metrics::stats::ValueWithInterval;
use crate::model::evaluation::{Evaluation, ROWS_FOR_A_REFERENCE, Segment};
use crate::report::plots::{BarPlot, Drawing};
use crate::report::table::{Table, figure, fixed, percent, range};

pub const RATIOS: [&str; 2] = ["flagged_ratio", "approval_ratio"];
const INTERVAL: &str = "95% interval";

/// The measures that a table has room for, from the one that leads.
fn leading(all: &Evaluation) -> [Measure; 3] {
    match all.classes.len() {
        2 => [Measure::Gini, Measure::Ks, Measure::LogLoss],
        _ => [Measure::Accuracy, Measure::Auc, Measure::LogLoss],
    }
}

fn figure_of(segment: &Segment, measure: Measure) -> ValueWithInterval {
    let found = segment.evaluation.measures.iter().find(|own| own.0 == measure);
    found.map_or(ValueWithInterval::bare(f64::NAN), |own| own.1)
}

impl Evaluation {
    pub(super) fn segment_sentences(&self) -> Vec<String> {
        let Some((column, segments)) = &self.by else { return Vec::new() };
        let extremes = |of: &dyn Fn(&Segment) -> f64, text: fn(f64) -> String| {
            let large = segments.iter().filter(|own| own.evaluation.confusion.rows() >= ROWS_FOR_A_REFERENCE as f64);
            let mut known = Vec::from_iter(large.map(|own| (of(own), &own.name)).filter(|own| !own.0.is_nan()));
            known.sort_by(|a, b| a.0.total_cmp(&b.0));
            let [low, .., high] = known[..] else { return None };
            Some(format!("from {} in {} to {} in {}", text(low.0), quoted(low.1), text(high.0), quoted(high.1)))
        };
        let lead = leading(self)[0];
        let among = format!("Among the groups by {} with at least {ROWS_FOR_A_REFERENCE} rows", quoted(column));
        let flagged = |own: &Segment| own.evaluation.rates.map_or(f64::NAN, |rates| rates.flagged.value);
        let sentences = [
            extremes(&|own| figure_of(own, lead).value, figure)
                .map(|span| format!("{among}, the {} runs {span}.", lead.title())),
            extremes(&flagged, percent).map(|span| format!("The share flagged runs {span}.")),
        ];
        sentences.into_iter().flatten().collect()
    }

    pub(super) fn segment_tables(&self) -> Vec<Table> {
        let Some((column, segments)) = &self.by else { return Vec::new() };
        let cells = |own: ValueWithInterval| [figure(own.value), range(own.interval)];
        let measures = |own: &Segment| {
            let figures = leading(self).into_iter().flat_map(|measure| cells(figure_of(own, measure)));
            [own.name.clone(), own.evaluation.rows.to_string()].into_iter().chain(figures).collect()
        };
        let rates = |own: &Segment| {
            let rates = own.evaluation.rates?;
            let figures = cells(rates.observed)
                .into_iter()
                .chain(cells(rates.flagged))
                .chain(own.ratios.map(|ratio| fixed(ratio, 2)));
            Some([own.name.clone(), figure(rates.predicted)].into_iter().chain(figures).collect())
        };
        let headers = [column.as_str(), "rows"]
            .into_iter()
            .chain(leading(self).into_iter().flat_map(|own| [own.title(), INTERVAL]));
        let of_rates =
            [column, "predicted", "observed", INTERVAL, "flagged", INTERVAL, "flagged ratio", "approval ratio"];
        vec![
            Table::new(&format!("Measures by {}", quoted(column)), 1, headers).with_rows(segments.iter().map(measures)),
            Table::new(&format!("Rates of the positive class by {}", quoted(column)), 1, of_rates)
                .with_rows(segments.iter().filter_map(rates))
                .noted(format!(
                    "A ratio is a group's share of flagged, or of other, rows over the highest among the groups of at least {ROWS_FOR_A_REFERENCE} rows."
                )),
        ]
    }

    pub(super) fn segment_sheet(&self) -> Option<Frame> {
        let mut sheet = FrameRows::headed("group,rows,measure,value,low,high");
        for Segment { name, evaluation, ratios } in &self.by.as_ref()?.1 {
            let ratios =
                RATIOS.into_iter().zip(ratios.map(ValueWithInterval::bare)).filter(|_| evaluation.rates.is_some());
            let figures = evaluation.figures().map(|own| (own.0, own.2)).chain(evaluation.named_rates()).chain(ratios);
            for (measure, own) in figures {
                sheet
                    .text(name)
                    .count(evaluation.rows as u64)
                    .text(measure)
                    .number(own.value)
                    .numbers(own.interval)
                    .end();
            }
        }
        Some(sheet.into())
    }

    pub(super) fn segment_plots(&self) -> Result<Vec<(&'static str, Drawing)>> {
        let Some((column, segments)) = &self.by else { return Ok(Vec::new()) };
        let (lead, subtitle) = (leading(self)[0], "With 95% intervals");
        let title = format!("The {} by {}", lead.title(), quoted(column));
        let measure = BarPlot { title: &title, subtitle, axis: lead.title(), series: [""] };
        let mut plots =
            vec![("by-measure", measure.draw(segments.iter().map(|own| (own.name.clone(), [figure_of(own, lead)])))?)];
        if let Some((class, _)) = &self.ranking {
            let title = format!("The rate of {} by {}", quoted(&self.classes[*class]), quoted(column));
            let line = |own: &Segment| {
                own.evaluation
                    .rates
                    .map(|rates| (own.name.clone(), [ValueWithInterval::bare(rates.predicted), rates.observed]))
            };
            let rates = BarPlot { title: &title, subtitle, axis: "rate", series: ["predicted", "observed"] };
            plots.push(("by-rate", rates.draw(segments.iter().filter_map(line))?));
        }
        Ok(plots)
    }
}
