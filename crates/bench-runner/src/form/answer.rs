//! One row from the form, classified and explained.

use askama::Template;
use nb_core::{Explanation, Query, QueryColumn, UNSEEN, readable};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::error::{Error, Result};
use crate::input::typed_value;
use crate::report::arithmetic::{Worked, from_log};
use crate::report::table::Table;
use crate::store::ModelFile;
use crate::words::{instead_of, quoted};

/// The page shows the arithmetic of this many parts; `explain` shows all.
const MOST_PARTS: usize = 12;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Question {
    /// By column. One that is absent, null or empty is unknown.
    values: Map<String, Value>,
}

pub struct Answer<'a> {
    saved: &'a ModelFile,
    values: Vec<String>,
    explanation: Explanation,
    warnings: Vec<String>,
}

struct ClassRow<'a> {
    name: &'a str,
    score: String,
    probability: f64,
    written: String,
}

/// How far one thing speaks for the predicted class, or for the runner-up.
struct Bar {
    label: String,
    odds: String,
    favours_predicted: bool,
    /// In percent of the chart's width, whose middle is neutral.
    start: f64,
    length: f64,
}

#[derive(Template)]
#[template(path = "answer.html")]
struct Fragment<'a> {
    target: &'a str,
    predicted: &'a str,
    runner_up: Option<&'a str>,
    classes: Vec<ClassRow<'a>>,
    bars: Vec<Bar>,
    method: String,
    parts: usize,
    tables: Vec<Table>,
}

impl<'a> Answer<'a> {
    pub fn new(saved: &'a ModelFile, question: &Question) -> Result<Self> {
        let (schema, attributes) = (saved.model.schema(), saved.model.schema().attributes());
        let known: foldhash::HashSet<&str> = attributes
            .iter()
            .map(nb_core::Attribute::name)
            .chain(saved.file_columns.iter().map(String::as_str))
            .collect();
        if let Some(name) = question.values.keys().find(|name| !known.contains(name.as_str())) {
            return Err(Error::input(format_args!(
                "{} has no column {}; {}",
                quoted(&saved.title),
                quoted(name),
                instead_of(name, schema.attributes().iter().map(nb_core::Attribute::name))
            )));
        }
        let text = |name: &str| match question.values.get(name) {
            None | Some(Value::Null) => String::new(),
            Some(Value::String(text)) => text.clone(),
            Some(other) => other.to_string(),
        };
        let values: Vec<String> = attributes.iter().map(|attribute| text(attribute.name())).collect();
        let columns: Vec<QueryColumn> = attributes
            .iter()
            .zip(&values)
            .map(|(attribute, text)| typed_value(attribute, text, &saved.missing_tokens))
            .collect::<Result<_>>()?;
        let unseen = (0..columns.len()).filter(|&at| columns[at] == QueryColumn::Codes(vec![UNSEEN]));
        let warnings = unseen
            .map(|at| {
                format!(
                    "{}: {} was not seen in training, and adds no factor",
                    quoted(attributes[at].name()),
                    quoted(&values[at])
                )
            })
            .collect();
        Ok(Self { saved, values, explanation: saved.model.explain(&Query::new(1, columns))?, warnings })
    }

    fn worked(&self) -> Worked<'_> {
        Worked { schema: self.saved.model.schema(), values: &self.values, explanation: &self.explanation }
    }

    pub fn json(&self) -> Value {
        let mut answer = self.worked().brief_json();
        answer["warnings"] = json!(self.warnings);
        answer
    }

    fn bars(&self, runner_up: usize) -> Vec<Bar> {
        let attributes = self.saved.model.schema().attributes();
        let (prior, by_attribute) = self.explanation.evidence(attributes.len(), self.explanation.predicted, runner_up);
        let known = attributes.iter().zip(&self.values).zip(by_attribute).filter(|((_, value), _)| !value.is_empty());
        let entries: Vec<(String, f64)> = std::iter::once(("prior".to_owned(), prior))
            .chain(known.map(|((attribute, value), log)| (format!("{} = {value}", attribute.name()), log)))
            .collect();
        let longest = entries.iter().map(|entry| entry.1.abs()).filter(|log| log.is_finite()).fold(1.0, f64::max);
        let bar = |(label, log): (String, f64)| {
            let (length, odds) = (50.0 * (log.abs() / longest).min(1.0), log.abs().exp());
            let odds = if odds < 1000.0 {
                format!("×{odds:.2}")
            } else if odds.is_finite() {
                format!("×{odds:.1e}")
            } else {
                "decisive".to_owned()
            };
            Bar {
                label,
                odds,
                favours_predicted: log >= 0.0,
                start: if log >= 0.0 { 50.0 } else { 50.0 - length },
                length,
            }
        };
        entries.into_iter().map(bar).collect()
    }

    pub fn html(&self) -> Result<String> {
        let (schema, explanation, worked) = (self.saved.model.schema(), &self.explanation, self.worked());
        let others = (0..schema.classes().len()).filter(|&class| class != explanation.predicted);
        let runner_up = others.rev().max_by(|&a, &b| explanation.log_scores[a].total_cmp(&explanation.log_scores[b]));
        let class = |((name, &log), &probability): ((&'a String, &f64), &f64)| ClassRow {
            name,
            score: from_log(log),
            probability,
            written: readable(probability),
        };
        let fragment = Fragment {
            target: schema.target(),
            predicted: worked.predicted(),
            runner_up: runner_up.map(|class| schema.classes()[class].as_str()),
            classes: schema
                .classes()
                .iter()
                .zip(&explanation.log_scores)
                .zip(&explanation.posterior)
                .map(class)
                .collect(),
            bars: runner_up.map(|class| self.bars(class)).unwrap_or_default(),
            method: worked.method(),
            parts: explanation.parts.len(),
            tables: worked.part_tables().take(MOST_PARTS).collect(),
        };
        fragment.render().map_err(Error::other)
    }
}
