use std::sync::Arc;

use discretize::Cuts;
use serde::{Serialize, Serializer};

use super::contingency::ContingencyTable;
use crate::data::counts::{Number, agree, is_weight};
use crate::data::positive::{Positive, pair_with_rows};
use crate::data::weighting::WeightScale;
use crate::{Error, Schema};

/// What every kind of model has.
#[derive(Debug, PartialEq, Serialize)]
pub(crate) struct TrainingSummary {
    pub schema: Arc<Schema>,
    #[serde(rename = "class_counts", serialize_with = "as_numbers")]
    pub class_weights: Vec<f64>,
    /// Present if the rows had relative weights.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub weight_scale: Option<WeightScale>,
    /// By attribute; nothing for a numeric column without bins.
    #[serde(rename = "tallies")]
    pub contingencies: Vec<Option<ContingencyTable>>,
}

fn as_numbers<S: Serializer>(weights: &[f64], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(weights.iter().copied().map(Number))
}

impl TrainingSummary {
    pub fn new(
        schema: Arc<Schema>,
        class_weights: Vec<f64>,
        weight_scale: Option<WeightScale>,
        contingencies: Vec<Option<ContingencyTable>>,
    ) -> Self {
        Self { schema, class_weights, weight_scale, contingencies }
    }

    /// The weight of one row's worth of evidence in a class.
    #[inline(always)]
    pub fn row_weight(&self, class: usize) -> f64 {
        self.weight_scale.as_ref().map_or(1.0, |scale| scale.row_weights[class])
    }

    /// Weights by class, in rows' worth of evidence.
    pub fn effective_rows(&self, weights: impl Iterator<Item = f64>) -> Vec<f64> {
        weights.enumerate().map(|(class, weight)| weight / self.row_weight(class)).collect()
    }

    pub fn effective_class_rows(&self) -> Vec<f64> {
        self.effective_rows(self.class_weights.iter().copied())
    }

    /// The training rows of each class. Counts have a say in them, and relative weights none.
    pub fn class_rows(&self) -> &[f64] {
        self.weight_scale.as_ref().map_or(&self.class_weights, |scale| &scale.rows)
    }

    pub fn default_positive(&self) -> Option<Positive> {
        Positive::by_default(&self.schema.classes, self.class_rows())
    }

    /// The class of this name, or else `otherwise`.
    pub fn positive_named(&self, name: Option<&str>, otherwise: Option<Positive>) -> Result<Option<Positive>, Error> {
        Ok(name.map(|name| self.schema.class_named(name)).transpose()?.map(Positive::named).or(otherwise))
    }

    /// The event and the other class, if just two have rows.
    pub fn event(&self, positive: Option<Positive>) -> Option<(usize, usize)> {
        let [first, second] = pair_with_rows(&self.class_weights)?;
        let is_first = positive.or_else(|| self.default_positive())?.class == first;
        Some(if is_first { (first, second) } else { (second, first) })
    }

    pub fn classes(&self) -> usize {
        self.class_weights.len()
    }

    /// The summed weight of the training rows.
    pub fn rows(&self) -> f64 {
        self.class_weights.iter().sum()
    }

    /// A class that only test rows hold is not one that training may know of.
    pub fn knows_class(&self, class: usize) -> bool {
        self.schema.classes_declared || self.class_weights[class] > 0.0
    }

    /// The weight of one row of each known class, together.
    pub fn known_row_weights(&self) -> f64 {
        (0..self.classes()).filter(|&class| self.knows_class(class)).map(|class| self.row_weight(class)).sum()
    }

    pub fn is_text(&self, attribute: usize) -> bool {
        self.schema.attributes.get(attribute).is_some_and(|attribute| attribute.is_text)
    }

    pub fn cuts(&self, attribute: usize) -> Option<&Cuts> {
        self.contingencies.get(attribute)?.as_ref()?.cuts.as_ref()
    }

    /// The names of the categories in each group, if an attribute has groups.
    pub fn groups(&self, attribute: usize) -> Option<Vec<Vec<String>>> {
        self.contingencies.get(attribute)?.as_ref()?.members(&self.schema.attributes[attribute])
    }

    /// An attribute's mutual information with the class, in bits.
    pub fn information(&self, attribute: usize) -> Option<f64> {
        Some(self.contingencies.get(attribute)?.as_ref()?.information(&self.class_weights) / std::f64::consts::LN_2)
    }

    /// Refuses a stored one that contradicts itself.
    pub fn check(&self) -> Result<(), Error> {
        self.schema.check()?;
        let weighed = self.class_weights.iter().copied().all(is_weight) && self.rows() > 0.0;
        Error::intact(
            self.classes() == self.schema.classes.len() && weighed,
            "the class counts do not match the classes",
        )?;
        let is_scaled = self.weight_scale.iter().all(|scale| scale.is_intact(self.classes()));
        Error::intact(is_scaled, "the scale of its weights does not match the classes")?;
        Error::intact(
            self.contingencies.len() == self.schema.attributes.len(),
            "it has counts for more or fewer columns than its schema",
        )?;
        self.contingencies.iter().zip(&self.schema.attributes).try_for_each(|(contingency, attribute)| {
            let Some(contingency) = contingency else {
                return Error::intact(attribute.is_numeric(), "a categorical column has no counts");
            };
            contingency.check(attribute, self.classes())?;
            let adds_up = |(class, &weight)| agree(contingency.present(class) + contingency.missing(class), weight);
            Error::intact(
                self.class_weights.iter().enumerate().all(adds_up),
                "a column's counts do not add up to the class counts",
            )
        })
    }
}
