//! Which class is the positive one, and at what probability it is predicted.

use nb_core::{Points, Scale, readable};

use crate::methods::{Goal, Spec};
use crate::problem::{Control, Error, Result, remedy};
use crate::resample::rarer_of_two;
use crate::store::{SavedModel, Tuned};
use crate::words::{instead_of, listed, quoted};

impl SavedModel {
    /// The class that its classifier or else its binning was told is the positive one.
    pub(crate) fn named_positive(&self) -> Option<usize> {
        let own = Spec::parse(self.classifier()).ok().and_then(|spec| spec.positive().map(str::to_owned));
        let name = own.or_else(|| self.positive())?;
        self.model().schema().classes().iter().position(|class| *class == name)
    }

    /// That of its threshold, or else the one that was named.
    pub(crate) fn positive_class(&self) -> Option<usize> {
        self.model().threshold().map(|threshold| threshold.class).or_else(|| self.named_positive())
    }

    pub(crate) fn rarer_class(&self) -> Option<usize> {
        rarer_of_two(self.model().class_shares().unwrap_or(self.model().class_weights()))
    }

    /// The class of this name, or else the one named in training, or else the rarer of two.
    pub(crate) fn event(&self, positive: Option<&str>) -> Result<Option<usize>> {
        let classes = self.model().schema().classes();
        let Some(name) = positive else { return Ok(self.positive_class().or_else(|| self.rarer_class())) };
        let class = classes.iter().position(|class| class == name).ok_or_else(|| {
            Error::invalid(format_args!("there is no class {}", quoted(name))).advise(instead_of(name, classes))
        });
        class.map(Some)
    }

    pub(crate) fn needed_event(&self, positive: Option<&str>) -> Result<usize> {
        self.event(positive)?.ok_or_else(|| {
            Error::invalid("a threshold needs a positive class, and there are not just two classes")
                .advise(remedy!["name it with ", Control::Positive])
        })
    }

    pub(crate) fn points(&self, scale: &Scale) -> Result<Points<'_>> {
        let mut scale = scale.clone();
        scale.positive =
            self.event(scale.positive.as_deref())?.map(|class| self.model().schema().classes()[class].clone());
        Ok(self.model().points(&scale)?)
    }

    /// The same model, which predicts the positive class wherever that has at least this probability, and otherwise
    /// the likeliest of the rest. By default that class is the one named in training, or else the rarer of two.
    pub fn with_threshold(mut self, positive: Option<&str>, probability: f64) -> Result<Self> {
        let class = self.needed_event(positive)?;
        if self.model().threshold().is_some_and(|known| known.class != class) {
            self.0.threshold_choice = None;
        }
        self.0.positive = positive.map(str::to_owned).or(self.0.positive);
        self.0.model = self.0.model.with_threshold(class, probability)?;
        Ok(self)
    }

    /// What its threshold was chosen for in training, as [`Choice::threshold`](crate::Choice::threshold) writes it.
    pub fn threshold_goal(&self) -> Option<&str> {
        self.0.threshold_choice.as_ref().map(|choice| choice.goal.as_str())
    }

    pub(crate) fn goal(&self) -> Option<Goal> {
        Goal::parse(self.threshold_goal()?).ok()
    }

    /// Its tuning, its class shares and its threshold in words, if it has any.
    pub fn decision_sentences(&self) -> Vec<String> {
        let (model, classes) = (self.model(), self.model().schema().classes());
        let shares = model.class_shares().map(|shares| {
            let each =
                classes.iter().zip(shares).map(|(class, share)| format!("{} {}", quoted(class), readable(*share)));
            format!("Its probabilities are for the true class shares: {}.", listed(each, 8))
        });
        let threshold = model.threshold().map(|threshold| {
            let (class, probability) = (quoted(&classes[threshold.class]), readable(threshold.probability));
            format!("It predicts {class} where the probability of that is at least {probability}.")
        });
        let choice = self.0.threshold_choice.as_ref().zip(self.goal()).map(|(choice, goal)| {
            let aim = match goal {
                Goal::Recall(share) => format!("a recall of {share}"),
                Goal::LeastCost(_) => format!("the least cost at {goal}"),
                _ => "the best F1".to_owned(),
            };
            format!(
                "The threshold was chosen for {aim}, by {}-fold cross-validation. There it flagged {:.1}% of the rows, with \
                 precision {:.3} and recall {:.3}; new rows may do somewhat worse.",
                choice.folds,
                100.0 * choice.flagged,
                choice.precision,
                choice.recall
            )
        });
        let tuned = self.0.tuned.as_ref().map(|Tuned { by, settings }| {
            format!(
                "Of {settings} settings, {} + {} had the best {by} in cross-validation.",
                self.discretizer(),
                self.classifier()
            )
        });
        [tuned, shares, threshold, choice].into_iter().flatten().collect()
    }
}
