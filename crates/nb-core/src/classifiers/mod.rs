//! The classifiers, one folder for each family, and the enum that names them.

pub(crate) mod auto;
pub(crate) mod boosting;
pub(crate) mod concepts;
pub(crate) mod counting;
pub(crate) mod dependence;
pub(crate) mod fitted;
pub(crate) mod naive_bayes;
pub(crate) mod scorecard;
pub(crate) mod scorer;
pub(crate) mod text_scores;

use crate::binning::contingency::ContingencyTable;
use crate::data::positive::Positive;
use crate::{
    Additive, Aode, Auto, Binned, Binning, Convention, CountBayes, Error, Kdb, KdbEnsemble, NaiveBayes, Schema,
    Scorecard, Tan,
};
use fitted::{Boosted, Fitted};
use text_scores::ScoredTexts;

/// Saves a working type through its frozen record, so that the working type is free to change.
macro_rules! stored_as {
    ($working:ty, $record:ty) => {
        impl serde::Serialize for $working {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                <$record>::from(self.clone()).serialize(serializer)
            }
        }

        impl<'de> serde::Deserialize<'de> for $working {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                <$record>::deserialize(deserializer)?.try_into().map_err(serde::de::Error::custom)
            }
        }
    };
}
use stored_as;

/// A classifier and its settings, before fitting.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Classifier {
    /// Naive Bayes.
    NaiveBayes(NaiveBayes),
    /// Naive Bayes with each attribute's factor raised to a weight from 0 to 1, fitted to the
    /// conditional likelihood of the training rows (WANBIA). Zaidi, Cerquides, Carman and Webb
    /// (2013), "Alleviating Naive Bayes Attribute Independence Assumption by Attribute Weighting", JMLR 14.
    WeightedNaiveBayes(NaiveBayes),
    /// Tree-augmented naive Bayes.
    Tan(Tan),
    /// Averaged one-dependence estimators.
    Aode(Aode),
    /// A k-dependence classifier.
    Kdb(Kdb),
    /// An ensemble of k-dependence classifiers.
    KdbEnsemble(KdbEnsemble),
    /// The class frequencies alone, as a baseline.
    Majority,
    /// A table of factors for each column, fitted together.
    Additive(Additive),
    /// A stacked ensemble of the additive model, trees and a linear discriminant: the most accurate.
    Auto(Auto),
    /// Logistic regression on weights of evidence, for two classes.
    Scorecard(Scorecard),
    /// Multinomial, complement or Bernoulli naive Bayes.
    Counts(CountBayes),
}

/// What a classifier asks of numeric columns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Bins {
    /// It only counts, so every numeric column must have bins.
    Needed,
    /// It takes a column with bins or without.
    Optional,
    /// It has its own way with a column without bins: it draws cuts, or takes the numbers for counts.
    Own,
}

impl From<NaiveBayes> for Classifier {
    fn from(settings: NaiveBayes) -> Self {
        Self::NaiveBayes(settings)
    }
}

impl Classifier {
    /// Checks that the settings are in range. Fitting does so too.
    pub fn check(&self) -> Result<(), Error> {
        match self {
            Self::NaiveBayes(settings) | Self::WeightedNaiveBayes(settings) => settings.check(),
            Self::Tan(Tan { smoothing, .. }) | Self::Aode(Aode { smoothing }) => {
                Error::check_strength("smoothing", *smoothing)
            }
            Self::Kdb(settings) => settings.check(),
            Self::KdbEnsemble(settings) => settings.check(),
            Self::Additive(settings) => settings.check(),
            Self::Scorecard(settings) => settings.check(),
            Self::Auto(settings) => settings.check(),
            Self::Counts(settings) => settings.check(),
            Self::Majority => Ok(()),
        }
    }

    /// Whether it reads a column of text as words. Any other sees only whether a row has a text.
    pub fn reads_words(&self) -> bool {
        matches!(self, Self::NaiveBayes(_) | Self::Additive(_) | Self::Auto(_) | Self::Counts(_))
    }

    /// What it asks of numeric columns.
    pub fn bins(&self) -> Bins {
        match self {
            Self::Tan(_) | Self::Aode(_) | Self::Kdb(_) | Self::Scorecard(_) => Bins::Needed,
            Self::NaiveBayes(_) | Self::WeightedNaiveBayes(_) | Self::Majority => Bins::Optional,
            Self::KdbEnsemble(_) | Self::Additive(_) | Self::Auto(_) | Self::Counts(_) => Bins::Own,
        }
    }

    /// Whether the order of the training rows can change the model by more than rounding, since it
    /// samples them or searches in single precision. See [`Training::in_canonical_order`](crate::Training::in_canonical_order).
    pub fn depends_on_row_order(&self) -> bool {
        matches!(self, Self::WeightedNaiveBayes(_) | Self::KdbEnsemble(_))
    }

    /// Whether it follows a tool that takes every weight for a count, as Weka and scikit-learn do. See
    /// [`Training::as_counts`](crate::Training::as_counts).
    pub fn counts_weights(&self) -> bool {
        let (Self::NaiveBayes(settings) | Self::WeightedNaiveBayes(settings)) = self else {
            return matches!(self, Self::Counts(_));
        };
        matches!(settings.convention, Convention::Weka | Convention::Sklearn)
    }

    /// The positive class, if its settings name one.
    pub(crate) fn positive(&self) -> Option<&str> {
        match self {
            Self::Additive(Additive { positive, .. })
            | Self::Auto(Auto { positive, .. })
            | Self::Scorecard(Scorecard { positive, .. }) => positive.as_deref(),
            _ => None,
        }
    }

    /// The [`Error::NeedsBins`] that fitting would give under this binning, before any work is done.
    pub fn check_binning(&self, schema: &Schema, binning: &Binning) -> Result<(), Error> {
        self.check_bins(schema, |index| {
            !schema.attributes[index].is_numeric() || binning.bins(&schema.attributes[index].name)
        })
    }

    fn check_bins(&self, schema: &Schema, is_counted: impl Fn(usize) -> bool) -> Result<(), Error> {
        if self.bins() != Bins::Needed {
            return Ok(());
        }
        (0..schema.attributes.len()).find(|&index| !is_counted(index)).map_or(Ok(()), |index| {
            Err(Error::NeedsBins { classifier: self.name(), column: schema.attributes[index].name.clone() })
        })
    }

    fn name(&self) -> &'static str {
        match self {
            Self::NaiveBayes(_) => "naive-bayes",
            Self::WeightedNaiveBayes(_) => "weighted-naive-bayes",
            Self::Tan(_) => "tan",
            Self::Aode(_) => "aode",
            Self::Kdb(_) => "kdb",
            Self::KdbEnsemble(_) => "kdb-ensemble",
            Self::Majority => "majority",
            Self::Additive(_) => "additive",
            Self::Auto(_) => "auto",
            Self::Scorecard(_) => "scorecard",
            Self::Counts(settings) => settings.name(),
        }
    }

    /// The rows in other bins, if it needs those.
    pub(crate) fn rebinned<'a>(
        &self,
        binned: &Binned<'a>,
        positive: Option<Positive>,
    ) -> Result<Option<Binned<'a>>, Error> {
        if let Self::Scorecard(settings) = self { settings.with_flags(binned, positive) } else { Ok(None) }
    }

    fn check_edits(&self, binned: &Binned<'_>) -> Result<(), Error> {
        let is_edited = |own: &Option<ContingencyTable>| own.as_ref().is_some_and(|own| own.edits.changes_evidence());
        match binned.summary.contingencies.iter().position(is_edited) {
            Some(at) if !matches!(self, Self::Scorecard(_) | Self::Majority) => Err(Error::Mismatch(format!(
                "column {:?} has bins that are joined or neutral, which {} cannot follow; use the classifier scorecard, or undo those edits",
                binned.summary.schema.attributes[at].name,
                self.name()
            ))),
            _ => Ok(()),
        }
    }

    fn fit_with_texts(&self, binned: &Binned<'_>, positive: Option<Positive>) -> Result<Fitted, Error> {
        let scored = ScoredTexts::fit(binned, |inner, scores| {
            let (fitted, weight) = match self {
                Self::Auto(settings) => settings
                    .fit(inner, positive, scores)
                    .map(|(stack, weight)| (Fitted::Stack(stack.into()), weight))?,
                _ => (self.fit(inner, positive)?, None),
            };
            Ok((Boosted { summary: inner.summary.clone(), fitted }, weight))
        })?;
        Ok(Fitted::Texts(scored.into()))
    }

    pub(crate) fn fit(&self, binned: &Binned<'_>, positive: Option<Positive>) -> Result<Fitted, Error> {
        self.check()?;
        self.check_edits(binned)?;
        self.check_bins(&binned.summary.schema, |index| binned.summary.contingencies[index].is_some())?;
        Ok(match self {
            Self::Additive(_) | Self::Auto(_) if binned.summary.schema.has_text() => {
                self.fit_with_texts(binned, positive)?
            }
            Self::Counts(settings) => Fitted::Counts(settings.fit(binned.training, &binned.summary)?),
            Self::NaiveBayes(settings) => Fitted::NaiveBayes(settings.fit(binned)),
            Self::WeightedNaiveBayes(settings) => {
                Fitted::NaiveBayes(settings.fit_without_words(binned).weighted(binned))
            }
            Self::Tan(settings) => Fitted::Network(settings.fit(binned)?),
            Self::Aode(settings) => Fitted::Aode(settings.fit(binned)?),
            Self::Kdb(settings) => Fitted::Network(settings.fit(binned)?),
            Self::KdbEnsemble(settings) if settings.pruned => {
                Fitted::Pruned(settings.fit(binned)?.pruned(&binned.summary, KdbEnsemble::MOST_NUMBERS))
            }
            Self::KdbEnsemble(settings) => Fitted::Ensemble(settings.fit(binned)?),
            Self::Additive(settings) => Fitted::Additive(settings.fit(binned, positive)?),
            Self::Auto(settings) => Fitted::Stack(Box::new(settings.fit(binned, positive, &[])?.0)),
            Self::Scorecard(settings) => Fitted::Scorecard(settings.fit(binned, positive)?),
            Self::Majority => Fitted::Majority(crate::classifiers::naive_bayes::Majority {}),
        })
    }
}
