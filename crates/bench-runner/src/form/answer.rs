//! One row from the form, classified and explained.

use askama::Template;
use bench_study::{EvidenceBar, Explained, MarkedText, SavedModel, Table, from_log};
use nb_core::readable;
use serde::Deserialize;
use serde_json::{Map, Value, json};
use table_io::words::listed;

use crate::error::{Error, Result};
use crate::terminal::{Flags, worded};

/// The page shows the arithmetic of this many parts; `explain` shows all.
const MOST_PARTS: usize = 12;
const MOST_CLASSES: usize = 6;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Question {
    /// By column. One that is absent, null or empty is unknown, and no evidence.
    values: Map<String, Value>,
    /// The columns in which the record has no value.
    #[serde(default)]
    missing: Vec<String>,
}

impl Question {
    /// The questions of a script, and whether they came as a list. Its items may also be plain rows, and it may stand under `rows` or `values`.
    pub fn of_script(mut body: Value) -> serde_json::Result<(Vec<Self>, bool)> {
        let list = match &mut body {
            Value::Array(items) => std::mem::take(items),
            Value::Object(keys)
                if keys.len() == 1
                    && ["values", "rows"].iter().any(|&key| keys.get(key).is_some_and(Value::is_array)) =>
            {
                keys.values_mut().filter_map(Value::as_array_mut).flat_map(std::mem::take).collect()
            }
            _ => return Ok((vec![serde_json::from_value(body)?], false)),
        };
        let question = |item: Value| {
            serde_json::from_value(if item["values"].is_object() { item } else { json!({"values": item}) })
        };
        Ok((list.into_iter().map(question).collect::<serde_json::Result<_>>()?, true))
    }

    pub fn put_to(self, saved: &SavedModel) -> bench_study::Result<Explained<'_>> {
        let (typed, missing) = self.typed();
        saved.explain_record(&typed, &missing)
    }

    pub fn json(self, saved: &SavedModel) -> bench_study::Result<Value> {
        let (typed, missing) = self.typed();
        let explained = saved.answer_record(&typed, &missing)?;
        let mut answer = explained.brief_json();
        answer["warnings"] = json!(worded(&explained.warnings, &Flags));
        Ok(answer)
    }

    fn typed(self) -> (Vec<(String, String)>, Vec<String>) {
        let text = |value: Value| match value {
            Value::Null => String::new(),
            Value::String(text) => text,
            other => other.to_string(),
        };
        (self.values.into_iter().map(|(name, value)| (name, text(value))).collect(), self.missing)
    }
}

/// The rule that gave the verdict, and the probability that it was put to.
struct Rule<'a> {
    class: &'a str,
    threshold: String,
    probability: String,
    is_reached: bool,
}

struct ClassRow<'a> {
    name: &'a str,
    score: String,
    probability: f64,
    written: String,
}

#[derive(Template)]
#[template(path = "answer.html")]
struct Fragment<'a> {
    target: &'a str,
    predicted: &'a str,
    /// The classes that share the lead, in words.
    tie: Option<String>,
    rule: Option<Rule<'a>>,
    /// Each with its column.
    notes: Vec<(&'a str, &'a str)>,
    runner_up: Option<&'a str>,
    classes: Vec<ClassRow<'a>>,
    texts: Vec<MarkedText>,
    bars: Vec<EvidenceBar>,
    score: Option<String>,
    /// Whether the first table is open.
    is_by_hand: bool,
    method: String,
    parts: usize,
    tables: Vec<Table>,
}

impl Fragment<'_> {
    /// Of many classes, all but the two likeliest are folded away.
    fn class_tables(&self) -> [(&str, &[ClassRow<'_>]); 2] {
        let (first, others) =
            self.classes.split_at(if self.classes.len() > MOST_CLASSES { 2 } else { self.classes.len() });
        [("classes", first), ("other-classes", others)]
    }
}

pub fn html(worked: &Explained<'_>) -> Result<String> {
    let schema = worked.schema;
    let explanation = &worked.explanation;
    let posterior = &explanation.posterior;
    let logs = &explanation.log_scores;
    let ranked = worked.ranked_classes();
    let runner_up = ranked.get(1).copied();
    let tied = worked.tied();
    let class = |class: usize| ClassRow {
        name: &schema.classes()[class],
        score: from_log(logs[class]),
        probability: posterior[class],
        written: readable(posterior[class]),
    };
    let rule = explanation.threshold.map(|rule| Rule {
        class: &schema.classes()[rule.class],
        threshold: readable(rule.probability),
        probability: readable(posterior[rule.class]),
        is_reached: rule.class == explanation.predicted,
    });
    let notes = worked.warnings.iter().filter_map(|note| Some((note.place().column_name.as_deref()?, note.cause())));
    let fragment = Fragment {
        rule,
        notes: notes.collect(),
        tie: (!tied.is_empty()).then(|| listed(tied, 4)),
        target: schema.target(),
        predicted: worked.predicted(),
        runner_up: runner_up.map(|class| schema.classes()[class].as_str()),
        classes: ranked.into_iter().map(class).collect(),
        texts: worked.marked_texts(),
        bars: worked.bars(),
        score: worked.score(),
        is_by_hand: worked.is_by_hand(),
        method: worked.method(),
        parts: explanation.parts.len(),
        tables: worked.part_tables().take(MOST_PARTS).collect(),
    };
    fragment.render().map_err(Error::other)
}
