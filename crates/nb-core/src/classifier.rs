use crate::model::Fitted;
use crate::{Aode, Binned, Error, Kdb, KdbEnsemble, NaiveBayes, Tan};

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
    /// An ensemble of k-dependence classifiers: the most accurate.
    KdbEnsemble(KdbEnsemble),
    /// The class frequencies alone, as a baseline.
    Majority,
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
            Self::Majority => Ok(()),
        }
    }

    pub(crate) fn fit(&self, binned: &Binned<'_>) -> Result<Fitted, Error> {
        self.check()?;
        Ok(match self {
            Self::NaiveBayes(settings) => Fitted::NaiveBayes(settings.fit(binned)),
            Self::WeightedNaiveBayes(settings) => Fitted::NaiveBayes(settings.fit(binned).weighted(binned)),
            Self::Tan(settings) => Fitted::Network(settings.fit(binned)?),
            Self::Aode(settings) => Fitted::Aode(settings.fit(binned)?),
            Self::Kdb(settings) => Fitted::Network(settings.fit(binned)?),
            Self::KdbEnsemble(settings) => Fitted::Ensemble(settings.fit(binned)?),
            Self::Majority => Fitted::Majority(crate::naive::Majority {}),
        })
    }
}
