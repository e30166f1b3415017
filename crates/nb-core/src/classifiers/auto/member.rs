//! The kinds of model that `auto` stacks.

/// A file lists their weights in this order.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Member {
    Additive,
    /// Boosted trees that start from the additive tables.
    Interactions,
    NaiveBayes,
    Ensemble,
    /// Boosted trees that start from the prior.
    Trees,
    /// The same, with derived columns.
    DerivedTrees,
    RandomTrees,
    Discriminant,
    /// The scores of the table's texts. They are no part of the stack, which only weighs them.
    Words,
}

impl Member {
    pub const ALL: [Self; 8] = [
        Self::Additive,
        Self::Interactions,
        Self::NaiveBayes,
        Self::Ensemble,
        Self::Trees,
        Self::DerivedTrees,
        Self::RandomTrees,
        Self::Discriminant,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Additive => "additive",
            Self::Interactions => "interactions",
            Self::NaiveBayes => "weighted-naive-bayes",
            Self::Ensemble => "kdb-ensemble",
            Self::Trees => "trees",
            Self::DerivedTrees => "derived-trees",
            Self::RandomTrees => "random-trees",
            Self::Discriminant => "discriminant",
            Self::Words => "words",
        }
    }

    /// Where few rows say otherwise, its weight stays near this. Members that disagree then hedge each other.
    pub fn prior_weight(self) -> f64 {
        match self {
            Self::Additive | Self::Interactions | Self::DerivedTrees => 0.25,
            Self::Trees | Self::Words => 0.2,
            Self::RandomTrees => 0.3,
            Self::Discriminant => 0.05,
            Self::NaiveBayes | Self::Ensemble => 0.0,
        }
    }
}
