use serde::Serialize;

use crate::Cuts;

/// How a method reached its cuts on one column.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Trace {
    /// The name of the statistic in each step.
    pub statistic: String,
    /// The merges or splits, in order.
    pub steps: Vec<Step>,
    /// Why the method stopped.
    pub stopped: String,
    /// The result.
    pub cuts: Cuts,
}

/// One decision about one cut point.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Step {
    /// What was decided.
    pub action: Action,
    /// The cut point.
    pub at: f64,
    /// Its score.
    pub statistic: f64,
    /// What the score was compared with.
    pub threshold: f64,
    /// What decided, where it was not that comparison.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub because: Option<&'static str>,
}

/// What a [`Step`] decided.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Action {
    /// The cut was removed.
    Merge,
    /// The cut was added.
    Split,
    /// The best remaining merge or split was turned down.
    Reject,
    /// The cut was removed, and then put back.
    Undo,
}

impl Trace {
    /// A trace without steps.
    pub fn new(statistic: &str, stopped: &str, cuts: Cuts) -> Self {
        Self { statistic: statistic.to_owned(), steps: Vec::new(), stopped: stopped.to_owned(), cuts }
    }

    /// Adds a step.
    pub fn push(&mut self, action: Action, at: f64, statistic: f64, threshold: f64) {
        self.steps.push(Step { action, at, statistic, threshold, because: None });
    }

    /// Says what decided the last step.
    pub(crate) fn because(&mut self, reason: Option<&'static str>) {
        self.steps.last_mut().into_iter().for_each(|step| step.because = reason);
    }
}

pub(crate) const NOTHING_TO_SEPARATE: &str = "the column has fewer than two values or two classes";
