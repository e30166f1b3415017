//! Which class is the positive one, and at what probability it is predicted.

use nb_core::{Points, Scale, readable};
use table_io::words::{instead_of, listed, quoted};
use table_io::{Control, Error, Result, remedy};

use super::{SavedModel, Tuned};
use crate::pipeline::goal::Goal;

impl SavedModel {
    /// The class of this name, or else its own positive class.
    pub(crate) fn event(&self, positive: Option<&str>) -> Result<Option<usize>> {
        let classes = self.model().schema().classes();
        let Some(name) = positive else { return Ok(self.model().positive()) };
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
    /// the likeliest of the rest. By default that class is [its own](nb_core::Model::positive).
    pub fn with_threshold(mut self, positive: Option<&str>, probability: f64) -> Result<Self> {
        let class = self.needed_event(positive)?;
        if self.model().threshold().is_some_and(|known| known.class != class) {
            self.0.threshold_choice = None;
        }
        self.0.model = positive.into_iter().try_fold(self.0.model, nb_core::Model::with_positive)?;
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

    /// Its tuning, its positive class, its class shares and its threshold in words, if it has any.
    pub fn decision_sentences(&self) -> Vec<String> {
        let model = self.model();
        let classes = self.model().schema().classes();
        let positive = model.positive().map(|class| format!("The positive class is {}.", quoted(&classes[class])));
        let shares = model.class_shares().map(|shares| {
            let each =
                classes.iter().zip(shares).map(|(class, share)| format!("{} {}", quoted(class), readable(*share)));
            format!("Its probabilities are for the true class shares: {}.", listed(each, 8))
        });
        let threshold = model.threshold().map(|threshold| {
            let class = quoted(&classes[threshold.class]);
            let probability = readable(threshold.probability);
            format!("It predicts {class} where the probability of that is at least {probability}.")
        });
        let choice = self.0.threshold_choice.as_ref().zip(self.goal()).map(|(choice, goal)| {
            let aim = match goal {
                Goal::Recall(share) => format!("a recall of {share}"),
                Goal::Approval(share) => format!("an approval rate of {share}"),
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
        [tuned, positive, shares, threshold, choice].into_iter().flatten().collect()
    }
}
