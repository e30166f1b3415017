//! The named values on the way from a table's cells to the scores, and the steps in which a query computes them.

use foldhash::HashMap;
use table_io::ParseSettings;

use super::dialect::{Dialect, nested};
use crate::model::export::ExportedModel;

/// Expressions with their names. A step reads only the names of the step before it.
pub type Subquery = Vec<(String, String)>;

/// A name that a table is not likely to have.
pub fn helper(kind: &str, number: usize) -> String {
    format!("tb_{kind}_{}", number + 1)
}

pub fn added(items: &[String]) -> String {
    nested(items, &|some| some.join("\n    + "))
}

/// Some SQL, with the named values that it reads.
#[derive(Clone, Default)]
pub struct Expression {
    pub text: String,
    pub reads: Vec<usize>,
}

impl Expression {
    /// Other SQL that reads the same.
    pub fn with(&self, text: String) -> Self {
        Self { text, reads: self.reads.clone() }
    }

    pub fn of<'a>(text: String, parts: impl IntoIterator<Item = &'a Self>) -> Self {
        Self { text, reads: parts.into_iter().flat_map(|part| &part.reads).copied().collect() }
    }
}

struct NamedValue {
    name: String,
    text: String,
    /// The step that computes it, and the last that must still have it.
    steps: [usize; 2],
}

pub struct ScorePlan<'a> {
    pub exported: &'a ExportedModel<'a>,
    pub settings: &'a ParseSettings,
    pub dialect: Dialect,
    values: Vec<NamedValue>,
    by_text: HashMap<String, usize>,
    /// Each with its step and its class.
    terms: Vec<(usize, usize, String)>,
}

impl<'a> ScorePlan<'a> {
    pub fn new(exported: &'a ExportedModel<'a>, settings: &'a ParseSettings, dialect: Dialect) -> Self {
        Self { exported, settings, dialect, values: Vec::new(), by_text: HashMap::default(), terms: Vec::new() }
    }

    /// The first step that can compute it. What it reads is kept until then.
    fn schedule(&mut self, expression: &Expression) -> usize {
        let step = expression.reads.iter().map(|&read| self.values[read].steps[0] + 1).max().unwrap_or(0);
        for &read in &expression.reads {
            self.values[read].steps[1] = self.values[read].steps[1].max(step - 1);
        }
        step
    }

    /// Computes it once, under a name of this kind.
    pub fn named(&mut self, kind: &str, expression: Expression) -> Expression {
        let at = *self.by_text.entry(expression.text.clone()).or_insert(self.values.len());
        if at == self.values.len() {
            let step = self.schedule(&expression);
            self.values.push(NamedValue { name: helper(kind, at), text: expression.text, steps: [step; 2] });
        }
        Expression { text: self.values[at].name.clone(), reads: vec![at] }
    }

    /// Keeps a named value to the last step, and gives its name.
    pub fn kept(&mut self, value: &Expression) -> String {
        value.reads.iter().for_each(|&read| self.values[read].steps[1] = usize::MAX);
        value.text.clone()
    }

    /// Adds it to a class's score.
    pub fn add(&mut self, class: usize, term: Expression) {
        let step = self.schedule(&term);
        self.terms.push((step, class, term.text));
    }

    /// Each term is added as soon as it can be, which keeps the steps narrow. The last has each class's `tb_sum`.
    pub fn steps(self) -> Vec<Subquery> {
        let step = |step: usize| {
            let own = self.values.iter().filter(|value| (value.steps[0]..=value.steps[1]).contains(&step));
            let own = own.map(|value| {
                ((if value.steps[0] == step { &value.text } else { &value.name }).clone(), value.name.clone())
            });
            let sum = |(class, &base): (usize, &f64)| {
                let first = format!("{} + {}", self.dialect.zero(), self.dialect.number(base));
                let so_far = if step == 0 { first } else { helper("sum", class) };
                let terms =
                    self.terms.iter().filter(|term| (term.0, term.1) == (step, class)).map(|term| term.2.clone());
                (added(&Vec::from_iter([so_far].into_iter().chain(terms))), helper("sum", class))
            };
            own.chain(self.exported.sum.base.iter().enumerate().map(sum)).collect()
        };
        let firsts = self.terms.iter().map(|term| term.0).chain(self.values.iter().map(|value| value.steps[0]));
        (0..=firsts.max().unwrap_or(0)).map(step).collect()
    }
}
