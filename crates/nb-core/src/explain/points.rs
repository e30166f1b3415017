//! A two-class model's tables on a scale of points.

use std::f64::consts::LN_2;

use crate::data::view::RowsView;
use crate::{ColumnTable, Error, FactorTables, Model, Query, TermSum, Threshold};

/// How odds become a score: `base_score + pdo · log₂(odds / base_odds)`, where the odds are those
/// against the positive class. So more points mean a lower chance of it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Scale {
    /// The score at the base odds. The default is 600.
    pub base_score: f64,
    /// The default is 50, for 50 to 1 against.
    pub base_odds: f64,
    /// The points that double the odds. The default is 20.
    pub pdo: f64,
    /// Whether each line of the card is rounded to whole points. A score is the sum of the rounded lines.
    pub round: bool,
    /// The positive class; by default the [model's](Model::positive).
    pub positive: Option<String>,
    /// The least score at which the other class is predicted, in place of the model's threshold.
    pub cutoff: Option<f64>,
}

impl Default for Scale {
    fn default() -> Self {
        Self { base_score: 600.0, base_odds: 50.0, pdo: 20.0, round: false, positive: None, cutoff: None }
    }
}

impl Scale {
    /// Checks that its numbers are in range.
    pub fn check(&self) -> Result<(), Error> {
        for (name, score) in [("base-score", self.base_score), ("cutoff", self.cutoff.unwrap_or(0.0))] {
            Error::check(score.abs() <= 1e9, name, "from -1e9 to 1e9", score)?;
        }
        Error::check_strength("base-odds", self.base_odds)?;
        Error::check(self.pdo > 0.0 && self.pdo <= 1e9, "pdo", "above 0 and at most 1e9", self.pdo)
    }

    /// The points that one unit of log odds is worth.
    pub fn points_a_log(&self) -> f64 {
        self.pdo / LN_2
    }

    /// The points that so much of the positive class's log odds costs.
    pub fn points_lost(&self, log_odds: f64) -> f64 {
        let points = self.points_a_log() * log_odds;
        (if self.round { points.round() } else { points }) + 0.0
    }

    /// The score at which the positive class has this probability. It is finite, and not rounded.
    pub fn score_at(&self, probability: f64) -> f64 {
        self.base_score
            + self.pdo * libm::log2(((1.0 - probability) / probability).clamp(1e-300, 1e300) / self.base_odds)
    }

    /// The probability that a score stands for.
    pub fn probability_at(&self, score: f64) -> f64 {
        1.0 / (1.0 + self.base_odds * libm::exp2((score - self.base_score) / self.pdo))
    }
}

/// A model's tables, read on a [`Scale`]. A row's score is the base, plus one entry's points from each table.
#[derive(Clone, Debug)]
pub struct Points<'a> {
    model: &'a Model,
    tables: FactorTables,
    scale: Scale,
    event: usize,
    other: usize,
}

/// A table of a card that favours a class: a column's, a formula's or a pair's.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct CardPart {
    /// Such as `age`, `debt / income` or `age & job`.
    pub name: String,
    /// The one or two attributes that it reads, which share what it adds.
    pub attributes: Vec<usize>,
    /// Its place among the columns, formulas and pairs together.
    table: usize,
}

impl Model {
    /// Its points, if it has two classes and its [tables](Self::tables) are the whole model.
    pub fn points(&self, scale: &Scale) -> Result<Points<'_>, Error> {
        scale.check()?;
        let refuse = |why: &str| Error::Mismatch(format!("this model cannot be written as points, since {why}"));
        let not_two = |classes: usize| refuse(&format!("they need two classes, and it has {classes}"));
        let present = self.class_weights().iter().filter(|&&rows| rows > 0.0).count();
        let positive = self.summary.positive_named(scale.positive.as_deref(), self.policy.positive)?;
        let (event, other) = self.summary.event(positive).ok_or_else(|| not_two(present))?;
        if let Some(name) = scale.positive.as_ref().filter(|&name| *name != self.schema().classes[event]) {
            return Err(Error::Mismatch(format!("the class {name:?} had no training row")));
        }
        if self.reads_words() {
            return Err(refuse("it reads words; train it without the text"));
        }
        let remedy = "train scorecard, additive, or naive-bayes with bins";
        let tables = self.tables().ok_or_else(|| refuse(&format!("it is no sum of tables; {remedy}")))?;
        if !tables.is_whole_model {
            return Err(refuse(&format!("auto has members besides its tables; {remedy}")));
        }
        let possible = tables.base.iter().filter(|log| log.is_finite()).count();
        if possible != 2 {
            return Err(not_two(possible));
        }
        let is_certain = |column: &&ColumnTable| {
            column
                .entries
                .iter()
                .chain([&column.missing])
                .any(|entry| !(entry.logs[event] - entry.logs[other]).is_finite())
        };
        if let Some(column) = tables.columns.iter().find(is_certain) {
            let name = &self.schema().attributes[column.attribute].name;
            return Err(refuse(&format!("a value of {name:?} has the probability 0; train it with smoothing")));
        }
        Ok(Points { model: self, tables, scale: scale.clone(), event, other })
    }
}

impl Points<'_> {
    /// The tables whose logarithms [`of`](Self::of) reads.
    pub fn tables(&self) -> &FactorTables {
        &self.tables
    }

    /// The positive class.
    pub fn event(&self) -> usize {
        self.event
    }

    /// The other class.
    pub fn other(&self) -> usize {
        self.other
    }

    /// What it is read on.
    pub fn scale(&self) -> &Scale {
        &self.scale
    }

    /// The least score at which the other class is predicted, if scores decide and not probabilities. They do where a cut-off
    /// is given, and where they are rounded, so that equal scores get equal decisions.
    pub fn cutoff(&self) -> Option<f64> {
        let of_threshold = || match self.model.threshold() {
            Some(Threshold { class, probability }) if class == self.other => {
                self.scale.score_at(1.0 - probability).ceil()
            }
            threshold => self.scale.score_at(threshold.map_or(0.5, |own| own.probability)).floor() + 1.0,
        };
        self.scale.cutoff.or_else(|| self.scale.round.then(of_threshold))
    }

    /// The class of each of these scores, if [they decide](Self::cutoff).
    pub fn decisions(&self, scores: &[f64]) -> Option<Vec<u32>> {
        let cutoff = self.cutoff()?;
        Some(scores.iter().map(|&score| if score >= cutoff { self.other } else { self.event } as u32).collect())
    }

    /// The positive class's log odds in a table's entry.
    ///
    /// # Panics
    /// If `logs` lacks one of the model's classes.
    pub fn log_odds(&self, logs: &[f64]) -> f64 {
        logs[self.event] - logs[self.other]
    }

    /// By attribute, the log odds from which its [contribution](Model::contributions) is measured.
    pub fn centres(&self) -> Vec<f64> {
        let centres = self.model.fitted.scorer().centres(&self.model.summary).unwrap_or_default();
        let centre = |attribute: usize| centres.get(attribute).map_or(0.0, |logs| self.log_odds(logs));
        (0..self.tables.columns.len()).map(centre).collect()
    }

    /// The tables that favour a class.
    pub fn parts(&self) -> Vec<CardPart> {
        let schema = self.model.schema();
        let name = |attribute: usize| schema.attributes[attribute].name.clone();
        let favours = |logs: &Vec<f64>| self.log_odds(logs) != 0.0;
        let tells =
            |table: &ColumnTable| table.entries.iter().chain([&table.missing]).any(|entry| favours(&entry.logs));
        let FactorTables { columns, formulas, pairs, .. } = &self.tables;
        let columns = columns.iter().map(|own| (tells(own), name(own.attribute), vec![own.attribute]));
        let formulas =
            formulas.iter().map(|own| (tells(&own.table), own.formula.name(schema), own.formula.attributes.to_vec()));
        let pairs = pairs.iter().map(|own| {
            (own.logs.iter().flatten().any(favours), own.attributes.map(name).join(" & "), own.attributes.to_vec())
        });
        let all = columns.chain(formulas).chain(pairs).zip(0..);
        all.filter_map(|((tells, name, attributes), table)| tells.then_some(CardPart { name, attributes, table }))
            .collect()
    }

    /// The model with one table for each of the [parts](Self::parts), in their order.
    pub fn terms(&self) -> TermSum<'static> {
        TermSum::of_tables(self.tables.clone())
    }

    /// Each row's points in one of its parts.
    pub fn of_part(&self, part: &CardPart, query: &Query) -> Result<Vec<f64>, Error> {
        query.check(self.model.schema())?;
        let rows = RowsView::Queried(query);
        let FactorTables { columns, formulas, pairs, .. } = &self.tables;
        let mut points: Vec<f64> = if let Some(column) = columns.get(part.table) {
            column.codes(rows).map(|code| column.entry(code).map_or(0.0, |entry| self.of(&entry.logs))).collect()
        } else if let Some(formula) = formulas.get(part.table - columns.len()) {
            formula.cells(rows).map(|logs| self.of(logs)).collect()
        } else {
            let pair = pairs.get(part.table - columns.len() - formulas.len());
            pair.into_iter().flat_map(|pair| self.tables.cells(pair, rows)).map(|logs| self.of(logs)).collect()
        };
        // A formula of a column that is not known yet adds nothing.
        points.resize(query.rows(), 0.0);
        Ok(points)
    }

    fn scaled(&self, logs: &[f64], start: f64) -> f64 {
        let points = start + self.scale.points_a_log() * (logs[self.other] - logs[self.event]);
        (if self.scale.round { points.round() } else { points }) + 0.0
    }

    /// The points that every row starts with.
    pub fn base(&self) -> f64 {
        self.scaled(&self.tables.base, self.scale.base_score - self.scale.pdo * libm::log2(self.scale.base_odds))
    }

    /// The points of a table's entry.
    ///
    /// # Panics
    /// If `logs` lacks one of the model's classes.
    pub fn of(&self, logs: &[f64]) -> f64 {
        self.scaled(logs, 0.0)
    }

    /// Each row's score.
    pub fn scores(&self, query: &Query) -> Result<Vec<f64>, Error> {
        query.check(self.model.schema())?;
        let mut scores = vec![self.base(); query.rows()];
        for part in self.parts() {
            scores.iter_mut().zip(self.of_part(&part, query)?).for_each(|(score, points)| *score += points);
        }
        Ok(scores)
    }
}
