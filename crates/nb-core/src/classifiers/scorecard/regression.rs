//! A fitted scorecard.

use serde::{Deserialize, Serialize};

use crate::binning::contingency::ContingencyTable;
use crate::binning::summary::TrainingSummary;
use crate::classifiers::scorer::Scorer;
use crate::data::query::slot;
use crate::data::view::RowsView;
use crate::{ColumnTable, Error, Factor, FactorTables, Part, Term, UNSEEN, readable};

/// The log odds of the event are the intercept, plus each coefficient times its column's weight of evidence.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Regression {
    /// The positive class.
    pub event: usize,
    /// The log odds of a row without evidence.
    pub intercept: Coefficient,
    /// Whether the likelihood had no maximum, so that the columns' coefficients got a standard normal prior.
    pub is_penalised: bool,
    /// One for each attribute, in order.
    pub columns: Vec<Regressor>,
}

/// A fitted number of a [`Regression`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Coefficient {
    /// Its value.
    pub estimate: f64,
    /// From the curvature of the likelihood, or under relative weights the sandwich estimate. It takes the bins and the choice of columns as given.
    pub standard_error: f64,
}

impl Coefficient {
    /// The two-sided p-value of Wald's test that it is 0. The bins were drawn on the same rows, which flatters it.
    pub fn p(self) -> f64 {
        2.0 * super::screening::upper_tail((self.estimate / self.standard_error).abs())
    }
}

/// What became of one column in a [`Regression`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Regressor {
    /// Its information value.
    pub iv: f64,
    /// Present if it was kept.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub coefficient: Option<Coefficient>,
    /// If it was kept, its variance inflation factor: 1 / (1 − R²) of its weights of evidence on the other kept columns'.
    /// Absent before format 4.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub inflation: Option<f64>,
    /// Present if it was not.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub left_out: Option<LeftOut>,
    /// By slot, if it was kept.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) woe: Vec<f64>,
}

/// Why a column has no coefficient.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum LeftOut {
    /// Its information value is 0, or below the least.
    Weak,
    /// On rows that did not choose its bins, it did not do clearly better than noise.
    Noise {
        /// The chance that noise would do as well.
        p: f64,
    },
    /// Its weights of evidence follow those of a stronger column too closely.
    Correlated {
        /// That column's position in the schema.
        with: usize,
        /// Pearson's, over the training rows.
        correlation: f64,
    },
    /// Its weights of evidence are a weighted sum of those of stronger columns.
    Collinear,
    /// Its coefficient had the wrong sign.
    WrongSign,
    /// Beside it, a column that must be kept had the wrong sign.
    TurnsSign {
        /// That column's position in the schema.
        of: usize,
    },
    /// There were too many columns, and it was the least significant.
    TooMany,
    /// It has one bin, as was asked, though a small second one would tell enough.
    OneBin,
}

impl Regressor {
    pub(super) fn left_out(iv: f64, why: LeftOut) -> Self {
        Self { iv, coefficient: None, inflation: None, left_out: Some(why), woe: Vec::new() }
    }

    /// What a slot adds to the log odds.
    fn log(&self, slot: usize) -> f64 {
        self.coefficient.map_or(0.0, |coefficient| coefficient.estimate * self.woe[slot] + 0.0)
    }
}

fn contingency(summary: &TrainingSummary, attribute: usize) -> &ContingencyTable {
    summary.contingencies[attribute].as_ref().expect("a scorecard's columns all have bins")
}

fn codes(summary: &TrainingSummary, rows: RowsView<'_>, attribute: usize) -> Vec<u32> {
    contingency(summary, attribute).code(rows, attribute, &summary.schema.attributes[attribute])
}

impl Regression {
    fn by_class(&self, summary: &TrainingSummary, log: f64) -> Vec<f64> {
        (0..summary.classes()).map(|class| if class == self.event { log } else { 0.0 }).collect()
    }

    fn base(&self, summary: &TrainingSummary) -> Vec<f64> {
        let logs = self.by_class(summary, self.intercept.estimate).into_iter().zip(&summary.class_weights);
        logs.map(|(log, &rows)| if rows > 0.0 { log } else { f64::NEG_INFINITY }).collect()
    }

    pub(crate) fn published(&self, summary: &TrainingSummary) -> FactorTables {
        let column = |(attribute, column): (usize, &Regressor)| {
            let contingency = contingency(summary, attribute);
            let logs = (0..contingency.size() + 2).map(|slot| self.by_class(summary, column.log(slot))).collect();
            ColumnTable::new(summary, attribute, contingency, logs)
        };
        FactorTables::new(self.base(summary), self.columns.iter().enumerate().map(column).collect())
    }
}

impl Scorer for Regression {
    fn log_scores(&self, summary: &TrainingSummary, rows: RowsView<'_>) -> Vec<f64> {
        let mut scores = self.base(summary).repeat(rows.len());
        for (attribute, column) in self.columns.iter().enumerate().filter(|column| column.1.coefficient.is_some()) {
            for (scores, code) in scores.chunks_exact_mut(summary.classes()).zip(codes(summary, rows, attribute)) {
                scores[self.event] += column.log(slot(code));
            }
        }
        scores
    }

    fn credit(&self, summary: &TrainingSummary, rows: RowsView<'_>, share: f64, credits: &mut [Vec<f64>]) {
        self.published(summary).credit(rows, share, credits);
    }

    fn start(&self, summary: &TrainingSummary) -> Vec<f64> {
        self.base(summary)
    }

    fn tables(&self, summary: &TrainingSummary) -> Option<FactorTables> {
        Some(self.published(summary))
    }

    fn parts(&self, summary: &TrainingSummary, row: RowsView<'_>) -> Vec<Part> {
        let terms = |logs: Vec<f64>, exponent: String| -> Vec<Term> {
            let working =
                |class, log| format!("exp({})", if class == self.event { exponent.clone() } else { readable(log) });
            logs.into_iter().enumerate().map(|(class, log)| Term::described(log, working(class, log))).collect()
        };
        let factor = |(attribute, column): (usize, &Regressor)| {
            let Some(coefficient) = column.coefficient else { return Factor::skipped(attribute, "left out") };
            let contingency = contingency(summary, attribute);
            let code = codes(summary, row, attribute)[0];
            if code == UNSEEN || (code > UNSEEN && !contingency.has(code) && contingency.edits.head(code) == code) {
                return Factor::absent(attribute, code);
            }
            let product = format!("{} × {}", readable(coefficient.estimate), readable(column.woe[slot(code)]));
            let terms = terms(self.by_class(summary, column.log(slot(code))), product);
            Factor::new(attribute, terms).in_bin(summary, contingency.cuts.as_ref(), code)
        };
        let prior = terms(self.base(summary), readable(self.intercept.estimate));
        vec![Part { name: String::new(), prior, factors: self.columns.iter().enumerate().map(factor).collect() }]
    }

    fn method(&self) -> String {
        "The positive class's log odds are the intercept, plus each coefficient times a weight of evidence.".to_owned()
    }

    fn check(&self, summary: &TrainingSummary) -> Result<(), Error> {
        let is_modest = |number: &f64| number.abs() <= 1e9;
        let is_intact = |(column, contingency): (&Regressor, &Option<ContingencyTable>)| match (
            contingency,
            column.coefficient,
            column.left_out,
        ) {
            (Some(contingency), Some(coefficient), None) => {
                column.woe.len() == contingency.size() + 2
                    && column.woe[slot(UNSEEN)] == 0.0
                    && column.woe.iter().chain([&coefficient.estimate]).all(is_modest)
            }
            (Some(_), None, Some(LeftOut::Correlated { with, .. } | LeftOut::TurnsSign { of: with })) => {
                with < self.columns.len()
            }
            (Some(_), None, Some(_)) => true,
            _ => false,
        };
        Error::intact(
            summary.class_weights.get(self.event).is_some_and(|&rows| rows > 0.0)
                && is_modest(&self.intercept.estimate)
                && self.columns.len() == summary.contingencies.len()
                && self.columns.iter().zip(&summary.contingencies).all(is_intact),
            "a coefficient does not match its column",
        )
    }
}
