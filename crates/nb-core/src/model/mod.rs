//! A fitted model: predicting, deciding, and the checks on one that is read from a file.

pub(crate) mod policy;
pub(crate) mod posteriors;
mod sparse;
pub(crate) mod unchecked;

use std::sync::Arc;

use discretize::Cuts;
use serde::{Deserialize, Serialize};

use crate::binning::summary::TrainingSummary;
use crate::classifiers::auto::Member;
use crate::classifiers::fitted::Fitted;
use crate::data::positive::Positive;
use crate::data::view::RowsView;
use crate::{
    BinTable, Binned, Classifier, Dataset, Error, FactorTables, Posteriors, Query, ReasonLabel, Regression, Schema,
    TermSum, Threshold,
};
use policy::DecisionPolicy;
use posteriors::highest;
use unchecked::UncheckedModel;

/// A fitted classifier with its schema, cuts and counts.
///
/// It holds counts, not rounded probabilities, so one that is saved and read again (with a reader
/// that keeps every bit of a float) gives the same probabilities bit for bit.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "UncheckedModel<Fitted>")]
pub struct Model {
    #[serde(flatten)]
    pub(crate) summary: Arc<TrainingSummary>,
    pub(crate) fitted: Fitted,
    #[serde(skip_serializing_if = "DecisionPolicy::is_plain")]
    pub(crate) policy: DecisionPolicy,
    /// By attribute and class, the mean log factor over a sample of the training rows; empty where the counts tell it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) centres: Vec<Vec<f64>>,
}

impl TryFrom<UncheckedModel<Fitted>> for Model {
    type Error = Error;
    fn try_from(stored: UncheckedModel<Fitted>) -> Result<Self, Error> {
        let (policy, centres) = (stored.policy.clone(), stored.centres.clone());
        stored.checked(Fitted::scorer).map(|(summary, fitted)| Self {
            policy: policy.migrated(&summary),
            summary,
            fitted,
            centres,
        })
    }
}

impl Binned<'_> {
    /// Fits a classifier.
    pub fn fit(&self, classifier: &Classifier) -> Result<Model, Error> {
        let positive = self.summary.positive_named(classifier.positive(), self.positive)?;
        let policy = DecisionPolicy { positive, ..DecisionPolicy::default() };
        let rebinned = classifier.rebinned(self, positive)?;
        let binned = rebinned.as_ref().unwrap_or(self);
        Ok(Model {
            summary: Arc::clone(&binned.summary),
            fitted: classifier.fit(binned, positive)?,
            policy,
            centres: Vec::new(),
        })
    }
}

impl Model {
    /// The columns that it reads, and its classes.
    pub fn schema(&self) -> &Schema {
        &self.summary.schema
    }

    /// The summed weight of each class's training rows. Relative weights are on a scale of the model's own.
    pub fn class_weights(&self) -> &[f64] {
        &self.summary.class_weights
    }

    /// The number of each class's training rows. Counts have a say in it, and relative weights none.
    pub fn class_rows(&self) -> &[f64] {
        self.summary.class_rows()
    }

    /// What all its [weights](Self::class_weights) are divided by to give Kish's effective sample size. It is 1 unless
    /// they are relative.
    pub fn design_effect(&self) -> f64 {
        let squares = self.class_weights().iter().enumerate().map(|(class, sum)| sum * self.summary.row_weight(class));
        squares.sum::<f64>() / self.summary.rows()
    }

    /// The positive class, as the [dataset](Dataset::positive) had it unless another was named.
    pub fn positive(&self) -> Option<usize> {
        self.policy.positive.map(|positive| positive.class)
    }

    /// The same, only if it was named.
    pub fn named_positive(&self) -> Option<usize> {
        self.policy.positive.filter(|positive| positive.is_named).map(|positive| positive.class)
    }

    /// The same model with this positive class, which any threshold is then for.
    pub fn with_positive(self, class: &str) -> Result<Self, Error> {
        let positive = Positive::named(self.schema().class_named(class)?);
        Ok(self.moved_to(positive))
    }

    /// The same model with the positive class that its own rows give, unless one was named. Any threshold follows.
    #[must_use]
    pub fn with_default_positive(self) -> Self {
        let by_rule = self.summary.default_positive().filter(|_| self.named_positive().is_none());
        by_rule.into_iter().fold(self, Self::moved_to)
    }

    fn moved_to(mut self, positive: Positive) -> Self {
        self.policy.positive = Some(positive);
        self.policy.threshold.iter_mut().for_each(|threshold| threshold.class = positive.class);
        self
    }

    /// An attribute's cuts; nothing if it is categorical or text, or keeps its numbers.
    pub fn cuts(&self, attribute: usize) -> Option<&Cuts> {
        self.summary.cuts(attribute).filter(|_| !self.summary.is_text(attribute))
    }

    /// The names of the categories in each group; nothing unless the attribute's were joined.
    pub fn groups(&self, attribute: usize) -> Option<Vec<Vec<String>>> {
        self.summary.groups(attribute)
    }

    /// An attribute's training rows and weights of evidence, by bin; nothing if it keeps its numbers.
    /// The event is the class named `positive`, or else [its own](Self::positive).
    pub fn bin_table(&self, attribute: usize, positive: Option<&str>) -> Result<Option<BinTable>, Error> {
        let positive = self.summary.positive_named(positive, self.policy.positive)?;
        Ok(self.summary.bin_table(attribute, positive).filter(|_| !self.summary.is_text(attribute)))
    }

    /// What its user [calls](crate::BinEdits::reason) an attribute where that is a reason.
    pub fn reason_label(&self, attribute: usize) -> Option<&ReasonLabel> {
        self.summary.contingencies.get(attribute)?.as_ref()?.edits.reason.as_ref()
    }

    /// The bin, category or group of each row of a query, as [`BinTable::bin`] takes it; nothing if
    /// the attribute keeps its numbers.
    pub fn codes(&self, attribute: usize, query: &Query) -> Result<Option<Vec<u32>>, Error> {
        query.check(self.schema())?;
        let contingency = self.summary.contingencies.get(attribute).and_then(Option::as_ref);
        Ok(contingency.map(|contingency| {
            contingency.code(RowsView::Queried(query), attribute, &self.schema().attributes[attribute])
        }))
    }

    /// The same for every attribute.
    pub fn all_codes(&self, query: &Query) -> Result<Vec<Option<Vec<u32>>>, Error> {
        query.check(self.schema())?;
        let columns = self.summary.contingencies.iter().zip(&self.schema().attributes).enumerate();
        Ok(columns
            .map(|(at, (contingency, named))| Some(contingency.as_ref()?.code(RowsView::Queried(query), at, named)))
            .collect())
    }

    /// The same model for a population in which the classes have these shares, which sum to 1. Each class's score is
    /// multiplied by its share over its prior, which undoes sampling by class.
    pub fn with_class_shares(mut self, shares: &[f64]) -> Result<Self, Error> {
        self.policy.shares = Some(shares.to_vec());
        self.policy.check(&self.summary).map(|()| self)
    }

    /// What [`with_class_shares`](Self::with_class_shares) was given.
    pub fn class_shares(&self) -> Option<&[f64]> {
        self.policy.shares.as_deref()
    }

    /// The same model, which predicts a class wherever it has at least this probability. That class becomes the positive one.
    pub fn with_threshold(mut self, class: usize, probability: f64) -> Result<Self, Error> {
        if self.positive() != Some(class) {
            self.policy.positive = Some(Positive::named(class));
        }
        self.policy.threshold = Some(Threshold { class, probability });
        self.policy.check(&self.summary).map(|()| self)
    }

    /// What [`with_threshold`](Self::with_threshold) was given.
    pub fn threshold(&self) -> Option<Threshold> {
        self.policy.threshold
    }

    /// The same model with another's positive class, threshold and class shares. It must have all of that one's classes.
    pub fn deciding_as(mut self, other: &Self) -> Result<Self, Error> {
        let places = other.schema().classes().iter().map(|name| Ok(self.schema().class_named(name)? as u32));
        let policy = other.policy.among(&places.collect::<Result<Vec<_>, Error>>()?, self.summary.classes());
        self.policy = policy.for_rows_of(&self.summary);
        self.policy.check(&self.summary).map(|()| self)
    }

    /// The bits that an attribute's bins or categories told about the class in training; nothing if it keeps its numbers.
    pub fn information(&self, attribute: usize) -> Option<f64> {
        self.summary.information(attribute)
    }

    /// Whether it holds its binned training rows, as a [`KdbEnsemble`](crate::KdbEnsemble) does that is not pruned.
    pub fn holds_rows(&self) -> bool {
        matches!(self.fitted, Fitted::Ensemble(_))
    }

    /// Whether it has kernel densities that hold the training values themselves.
    pub fn holds_values(&self) -> bool {
        matches!(&self.fitted, Fitted::NaiveBayes(naive) if naive.holds_values())
    }

    /// Whether it is naive Bayes with a numeric column that has no bins.
    pub fn has_densities(&self) -> bool {
        matches!(self.fitted, Fitted::NaiveBayes(_)) && self.summary.contingencies.iter().any(Option::is_none)
    }

    /// A scorecard's coefficients; nothing for other models.
    pub fn regression(&self) -> Option<&Regression> {
        if let Fitted::Scorecard(regression) = &self.fitted { Some(regression) } else { None }
    }

    /// The tables of a scorecard, an additive model, `auto`'s additive member, or naive Bayes with
    /// bins for every numeric column; nothing for other models.
    pub fn tables(&self) -> Option<FactorTables> {
        let mut tables = self.fitted.scorer().tables(&self.summary)?;
        self.shift(&mut tables.base);
        Some(tables)
    }

    /// The tables of naive Bayes' columns with bins or categories, also where others have densities.
    pub fn counted_tables(&self) -> Option<FactorTables> {
        if let Fitted::NaiveBayes(naive) = &self.fitted { Some(naive.counted_tables(&self.summary)) } else { None }
    }

    /// The whole model as a sum of terms, unless it averages models or has densities that need its training values.
    pub fn terms(&self) -> Result<TermSum<'_>, Error> {
        if self.reads_words() {
            return Err(Error::Mismatch(
                "it reads words, which another program would not split as this one does".to_owned(),
            ));
        }
        let mut sum = self.fitted.scorer().terms(&self.summary).map_err(|why| Error::Mismatch(why.to_owned()))?;
        self.shift(&mut sum.base);
        Ok(sum)
    }

    /// By attribute, whether its value can change any probability.
    pub fn uses(&self) -> Vec<bool> {
        let used = self.terms().map(|sum| sum.used_attributes());
        let uses = |attribute: usize| used.as_ref().map_or(true, |used| used.binary_search(&attribute).is_ok());
        (0..self.schema().attributes.len()).map(uses).collect()
    }

    /// Whether it reads some column as words.
    pub fn reads_words(&self) -> bool {
        (0..self.schema().attributes.len())
            .any(|at| self.summary.is_text(at) && self.fitted.scorer().words(&self.summary, at).is_some())
    }

    /// Whether it is an `auto` that was not fitted to be [compact](crate::Auto::compact).
    pub fn is_full_stack(&self) -> bool {
        matches!(&self.fitted, Fitted::Stack(stack) if !stack.is_compact)
    }

    /// Whether it draws finer bins of its own for its [tables](Self::tables), as an additive model and `auto` do.
    pub fn has_own_bins(&self) -> bool {
        matches!(self.fitted.innermost(), Fitted::Additive(_) | Fitted::Stack(_))
    }

    /// The name and weight of each member that `auto` tried, with 0 for those that it dropped.
    /// Other models have none.
    pub fn members(&self) -> Vec<(&'static str, f64)> {
        let Fitted::Stack(stack) = self.fitted.innermost() else { return Vec::new() };
        let of_words = if let Fitted::Texts(texts) = &self.fitted { texts.weight } else { None };
        stack.members().into_iter().chain(of_words.map(|weight| (Member::Words.name(), weight))).collect()
    }

    /// Classifies new rows.
    pub fn predict(&self, query: &Query) -> Result<Posteriors, Error> {
        query.check(self.schema())?;
        Ok(self.classify(RowsView::Queried(query)))
    }

    /// Classifies rows, counted from 0, of the dataset that the training rows came from.
    pub fn predict_rows(&self, data: &Dataset, rows: &[u32]) -> Result<Posteriors, Error> {
        if !Arc::ptr_eq(&data.schema, &self.summary.schema) && data.schema != self.summary.schema {
            return Err(Error::Mismatch("the dataset's schema is not the model's; use a query".to_owned()));
        }
        data.check_rows(rows)?;
        Ok(self.classify(RowsView::Stored(data, rows)))
    }

    /// The natural logarithms of new rows' probabilities, row after row. They stay finite where a probability is too
    /// small for a float.
    pub fn log_probabilities(&self, query: &Query) -> Result<Vec<f64>, Error> {
        query.check(self.schema())?;
        let mut logs = self.log_scores(RowsView::Queried(query));
        let answer = self.policy.decide(&self.summary, logs.clone());
        for (row, scores) in logs.chunks_exact_mut(answer.classes()).enumerate() {
            let shares = answer.probabilities(row);
            let top = highest(scores);
            // Where every class scores zero, the class frequencies have decided.
            if top.is_finite() && !shares.iter().all(|share| share.is_normal()) {
                let total = top - libm::log(highest(shares));
                scores.iter_mut().for_each(|score| *score -= total);
            } else {
                scores.iter_mut().zip(shares).for_each(|(score, share)| *score = libm::log(*share));
            }
        }
        Ok(logs)
    }

    /// The same before they are normalised. For naive Bayes they are the logarithms of the joint probabilities.
    pub fn joint_logs(&self, query: &Query) -> Result<Vec<f64>, Error> {
        query.check(self.schema()).map(|()| self.log_scores(RowsView::Queried(query)))
    }

    pub(crate) fn shift(&self, log_scores: &mut [f64]) {
        if let Some(shift) = self.policy.shift(&self.summary, self.fitted.scorer()) {
            log_scores.iter_mut().zip(shift.iter().cycle()).for_each(|(score, shift)| *score += shift);
        }
    }

    pub(crate) fn log_scores(&self, rows: RowsView<'_>) -> Vec<f64> {
        let mut scores = self.fitted.scorer().log_scores(&self.summary, rows);
        self.shift(&mut scores);
        scores
    }

    fn classify(&self, rows: RowsView<'_>) -> Posteriors {
        self.policy.decide(&self.summary, self.log_scores(rows))
    }
}
