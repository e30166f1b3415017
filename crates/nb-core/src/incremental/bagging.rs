//! Boosted models of a table that is never held whole.
//!
//! A model of a sample is the pattern: it has the bins, the terms, the trees' splits and the members' weights. Each further
//! bag of rows gets tables and leaves of its own in that pattern, and their mean is a model of the pattern's size.

use crate::binning::summary::TrainingSummary;
use crate::classifiers::boosting::loss::Outputs;
use crate::classifiers::fitted::{Boosted, Fitted};
use crate::data::positive::Positive;
use crate::{Additive, Auto, Classifier, Error, Model, Query, Training};

const CALIBRATING_ROUNDS: usize = 8;

/// Moves `mean` by this share of the way to `other`.
pub(crate) fn blend(mean: &mut [f64], other: &[f64], share: f64) -> Option<()> {
    let is_alike = mean.len() == other.len();
    is_alike.then(|| mean.iter_mut().zip(other).for_each(|(mean, other)| *mean += share * (other - *mean)))
}

fn refit(
    fitted: &Fitted,
    summary: &TrainingSummary,
    (classifier, positive): (&Classifier, Option<Positive>),
    training: &Training<'_>,
) -> Result<Fitted, Error> {
    Ok(match (fitted, classifier) {
        _ if training.rows.is_empty() => return Err(Error::NoRows),
        (Fitted::Additive(model), Classifier::Additive(Additive { rising, falling, .. })) => {
            Fitted::Additive(model.refitted(summary, training, ([rising, falling], positive))?)
        }
        (Fitted::Stack(stack), Classifier::Auto(Auto { rising, falling, .. })) => {
            Fitted::Stack(Box::new(stack.refitted(summary, training, ([rising, falling], positive))?))
        }
        (Fitted::Texts(texts), _) => {
            let (inner, table) = (&texts.inner, texts.table(training, summary)?);
            let fitted = refit(&inner.fitted, &inner.summary, (classifier, positive), &training.on_table(&table))?;
            Fitted::Texts(texts.with_inner(Boosted { summary: inner.summary.clone(), fitted }).into())
        }
        _ => return Err(Error::Mismatch("only additive and auto are fitted in bags".to_owned())),
    })
}

impl Model {
    /// The same [`Additive`] or [`Auto`] model, with tables and leaves from these rows alone. They are of a dataset
    /// [in its schema](crate::Dataset::in_schema), and `classifier` has the settings that it was fitted with.
    pub fn refitted(&self, classifier: &Classifier, training: &Training<'_>) -> Result<Self, Error> {
        let (summary, positive) = (&*self.summary, self.policy.positive);
        let is_known = |&label: &u32| summary.class_weights[label as usize] > 0.0;
        if training.data.schema != summary.schema || !training.labels.iter().all(is_known) {
            return Err(Error::Mismatch(
                "the rows must have the model's schema, and classes that it learnt".to_owned(),
            ));
        }
        let fitted = refit(&self.fitted, summary, (classifier, positive), training)?;
        Ok(Self { fitted, summary: self.summary.clone(), policy: self.policy.clone(), centres: self.centres.clone() })
    }

    /// By class, the mean probability of some weighted rows.
    fn mean_probabilities(&self, query: &Query, weights: &[f64]) -> Result<Vec<f64>, Error> {
        let (answer, total) = (self.predict(query)?, weights.iter().sum::<f64>());
        let mean = |class: usize| {
            (0..answer.rows()).zip(weights).map(|(row, weight)| weight * answer.probabilities(row)[class]).sum::<f64>()
                / total
        };
        Ok((0..answer.classes()).map(mean).collect())
    }

    /// The weighted mean of a model and of those that were [refitted](Self::refitted) from it. A mean of log odds understates
    /// a rare class, so it is then shifted until it expects as many of each class among some weighted rows as the bags do.
    pub fn mean(bags: &[(&Self, f64)], query: &Query, weights: &[f64]) -> Result<Self, Error> {
        let mut mean = Self::mean_of_scores(bags)?;
        let (mut wanted, mut so_far) = (vec![0.0; mean.summary.classes()], 0.0);
        for &(bag, weight) in bags.iter().filter(|bag| bag.1 > 0.0) {
            so_far += weight;
            blend(&mut wanted, &bag.mean_probabilities(query, weights)?, weight / so_far);
        }
        let outputs = Outputs::new(&mean.summary);
        for _ in 0..CALIBRATING_ROUNDS {
            let found = mean.mean_probabilities(query, weights)?;
            let gap = |class: usize| {
                Some(libm::log(wanted[class] / found[class])).filter(|gap| gap.is_finite()).unwrap_or(0.0)
            };
            let by =
                Vec::from_iter(outputs.classes.iter().map(|&class| gap(class) - outputs.reference.map_or(0.0, gap)));
            match mean.fitted.innermost_mut() {
                _ if by.iter().all(|gap| gap.abs() < 1e-3) => break,
                Fitted::Additive(model) => model.raise(&by),
                Fitted::Stack(stack) => stack.raise(&by),
                _ => break,
            }
        }
        Ok(mean)
    }

    fn mean_of_scores(bags: &[(&Self, f64)]) -> Result<Self, Error> {
        let mean = || {
            let (first, mut so_far) = *bags.first()?;
            let mut mean = first.clone();
            for &(bag, weight) in bags[1..].iter().filter(|bag| bag.1 > 0.0) {
                so_far += weight;
                match (mean.fitted.innermost_mut(), bag.fitted.innermost()) {
                    _ if bag.summary != first.summary => None,
                    (Fitted::Additive(mean), Fitted::Additive(bag)) => mean.blend(bag, weight / so_far),
                    (Fitted::Stack(mean), Fitted::Stack(bag)) => mean.blend(bag, weight / so_far),
                    _ => None,
                }?;
            }
            Some(mean)
        };
        mean().ok_or_else(|| Error::Mismatch("the bags are not those of one additive or auto model".to_owned()))
    }
}
