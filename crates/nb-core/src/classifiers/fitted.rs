use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::auto::Stack;
use super::boosting::additive::AdditiveModel;
use super::counting::model::CountModel;
use super::dependence::{AodeModel, Ensemble, Network, Pruned};
use super::naive_bayes::{Majority, NaiveModel};
use super::scorecard::Regression;
use super::scorer::Scorer;
use super::text_scores::{InnerModel, ScoredTexts};
use crate::Error;
use crate::binning::summary::TrainingSummary;
use crate::model::unchecked::UncheckedModel;

/// `additive` or `auto` on the table in which each text is some numbers. It is stored as a model is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "UncheckedModel<Fitted>")]
pub(crate) struct Boosted {
    #[serde(flatten)]
    pub summary: Arc<TrainingSummary>,
    pub fitted: Fitted,
}

impl TryFrom<UncheckedModel<Fitted>> for Boosted {
    type Error = Error;
    fn try_from(stored: UncheckedModel<Fitted>) -> Result<Self, Error> {
        stored.checked(Fitted::scorer).map(|(summary, fitted)| Self { summary, fitted })
    }
}

impl InnerModel for Boosted {
    fn parts(&self) -> (&TrainingSummary, &dyn Scorer) {
        (&self.summary, self.fitted.scorer())
    }
}

/// What a classifier learns beyond the counts that all share.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Fitted {
    NaiveBayes(NaiveModel),
    Network(Network),
    Aode(AodeModel),
    Ensemble(Ensemble),
    Pruned(Pruned),
    Additive(AdditiveModel),
    #[serde(rename = "blend")]
    Stack(Box<Stack>),
    Scorecard(Regression),
    Majority(Majority),
    Counts(CountModel),
    Texts(Box<ScoredTexts<Boosted>>),
}

impl Fitted {
    pub fn scorer(&self) -> &dyn Scorer {
        match self {
            Self::NaiveBayes(model) => model,
            Self::Network(model) => model,
            Self::Aode(model) => model,
            Self::Ensemble(model) => model,
            Self::Pruned(model) => model,
            Self::Additive(model) => model,
            Self::Stack(model) => &**model,
            Self::Scorecard(model) => model,
            Self::Majority(model) => model,
            Self::Counts(model) => model,
            Self::Texts(model) => &**model,
        }
    }

    /// Itself, or the model behind its texts' scores.
    pub fn innermost(&self) -> &Self {
        if let Self::Texts(texts) = self { &texts.inner.fitted } else { self }
    }

    pub fn innermost_mut(&mut self) -> &mut Self {
        if let Self::Texts(texts) = self { &mut texts.inner.fitted } else { self }
    }
}
