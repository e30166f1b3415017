//! A model of counts as one of a sparse matrix, and back.

use std::sync::Arc;

use super::policy::DecisionPolicy;
use crate::binning::summary::TrainingSummary;
use crate::classifiers::fitted::Fitted;
use crate::{Attribute, Error, Model, Schema, SparseCounts};

impl Model {
    /// The model of a table whose columns, `x0` and so on, are those of the matrix.
    pub fn of_sparse(counts: &SparseCounts, target: &str) -> Result<Self, Error> {
        let attributes = (0..counts.width()).map(|at| Attribute::named(&format!("x{at}"))).collect();
        let schema =
            Schema { target: target.to_owned(), classes: counts.classes.clone(), classes_declared: true, attributes };
        let summary =
            TrainingSummary::new(Arc::new(schema), counts.class_weights.clone(), None, vec![None; counts.width()]);
        let policy = DecisionPolicy {
            positive: summary.default_positive(),
            shares: counts.shares.clone(),
            threshold: counts.threshold,
        };
        summary.check().and_then(|()| policy.check(&summary))?;
        Ok(Self { summary: Arc::new(summary), fitted: Fitted::Counts(counts.model()), policy, centres: Vec::new() })
    }

    /// The same model for sparse rows, if it is a [`CountBayes`](crate::CountBayes) of numbers alone.
    pub fn sparse(&self) -> Option<SparseCounts> {
        let Fitted::Counts(model) = &self.fitted else { return None };
        let mut counts = SparseCounts::of_model(model, &self.schema().classes, self.class_weights())?;
        (counts.shares, counts.threshold) = (self.policy.shares.clone(), self.policy.threshold);
        Some(counts)
    }
}
