//! The files with a line for each trial, or for each row of each trial.

use super::csv_text::{Line, field};
use crate::experiment::{Cell, Plan};
use crate::summary::Row;

#[derive(Clone, Copy)]
enum Kind {
    Trials,
    Predictions,
    Probabilities,
    Splits,
}

pub struct TrialFiles<'a> {
    plan: &'a Plan,
    kinds: Vec<Kind>,
    /// `dataset,pipeline,ratio`, by cell.
    cell_names: Vec<String>,
    /// By dataset.
    classes: Vec<Vec<String>>,
}

pub fn cell_name(plan: &Plan, cell: &Cell) -> String {
    let mut text = String::new();
    Line::new(&mut text)
        .text(&plan.datasets[cell.dataset].name)
        .text(&plan.pipelines[cell.pipeline].name)
        .ratio(cell.ratio);
    text
}

impl<'a> TrialFiles<'a> {
    pub fn new(plan: &'a Plan) -> Self {
        let wanted = [
            (Kind::Trials, true),
            (Kind::Predictions, plan.save.predictions),
            (Kind::Probabilities, plan.save.probabilities),
            (Kind::Splits, plan.save.splits),
        ];
        Self {
            plan,
            kinds: wanted.into_iter().filter(|kind| kind.1).map(|kind| kind.0).collect(),
            cell_names: plan.cells().iter().map(|cell| cell_name(plan, cell)).collect(),
            classes: plan
                .datasets
                .iter()
                .map(|dataset| dataset.classes.iter().map(|class| field(class)).collect())
                .collect(),
        }
    }

    pub fn names_and_headers(&self) -> impl Iterator<Item = (&'static str, String)> {
        let measures: Vec<&str> = self.plan.measures.iter().map(|measure| measure.name()).collect();
        self.kinds.iter().map(move |kind| match kind {
            Kind::Trials => (
                "trials.csv",
                format!(
                    "dataset,pipeline,ratio,repeat,fold,train_rows,test_rows,correct,{},bins_per_column,error\n",
                    measures.join(",")
                ),
            ),
            Kind::Predictions => {
                ("predictions.csv", "dataset,pipeline,ratio,repeat,fold,row,actual,predicted\n".to_owned())
            }
            Kind::Probabilities => {
                ("probabilities.csv", "dataset,pipeline,ratio,repeat,fold,row,actual,class,probability\n".to_owned())
            }
            Kind::Splits => ("splits.csv", "dataset,ratio,repeat,fold,row,set\n".to_owned()),
        })
    }

    /// Adds a trial's lines to the text of each file.
    pub fn render(&self, row: &Row<'_>, texts: &mut Vec<String>) {
        texts.resize_with(self.kinds.len(), String::new);
        for (kind, text) in self.kinds.iter().zip(texts) {
            match kind {
                Kind::Trials => self.trial(row, text),
                Kind::Predictions | Kind::Probabilities => {
                    self.predictions(row, matches!(kind, Kind::Probabilities), text)
                }
                // Every pipeline has the same splits.
                Kind::Splits if row.cell.pipeline == 0 => self.split(row, text),
                Kind::Splits => {}
            }
        }
    }

    fn start<'t>(&self, row: &Row<'_>, text: &'t mut String) -> Line<'t> {
        let ((repeat, fold), mut line) = (self.plan.place(row.cell.dataset, row.split), Line::new(text));
        line.raw(&self.cell_names[row.cell_index]).count(repeat).maybe_count(fold);
        line
    }

    fn trial(&self, row: &Row<'_>, text: &mut String) {
        let scores = row.trial.outcome.as_ref();
        self.start(row, text)
            .count(row.trial.train_rows)
            .count(row.trial.test_rows)
            .maybe_count(scores.ok().map(|scores| scores.confusion.correct()))
            .numbers(self.plan.measures.iter().map(|&measure| row.measures[measure as usize]))
            .number(scores.map_or(f64::NAN, |scores| scores.bins_per_column()))
            .text(scores.err().map_or("", String::as_str))
            .end();
    }

    fn predictions(&self, row: &Row<'_>, by_class: bool, text: &mut String) {
        let Ok(scores) = &row.trial.outcome else { return };
        let (dataset, classes) = (&self.plan.datasets[row.cell.dataset], &self.classes[row.cell.dataset]);
        let mut probabilities = scores.probabilities.iter();
        for (&test_row, &(actual, predicted)) in row.trial.test.iter().zip(&scores.predictions) {
            let (number, actual) = (dataset.row_number(test_row), &classes[actual as usize]);
            if by_class {
                classes
                    .iter()
                    .zip(&mut probabilities)
                    .for_each(|(class, &p)| self.start(row, text).count(number).raw(actual).raw(class).number(p).end());
            } else {
                self.start(row, text).count(number).raw(actual).raw(&classes[predicted as usize]).end();
            }
        }
    }

    fn split(&self, row: &Row<'_>, text: &mut String) {
        let (dataset, (repeat, fold)) =
            (&self.plan.datasets[row.cell.dataset], self.plan.place(row.cell.dataset, row.split));
        let mut place = String::new();
        Line::new(&mut place).text(&dataset.name).ratio(row.cell.ratio).count(repeat).maybe_count(fold);
        let mut tests = row.trial.test.iter().peekable();
        for own in 0..dataset.rows {
            Line::new(text)
                .raw(&place)
                .count(dataset.row_number(own))
                .raw(if tests.next_if_eq(&&own).is_some() { "test" } else { "train" })
                .end();
        }
    }
}
