//! A fitted `auto` model: the log prior plus a weighted sum of its members' log factors.

use super::counting::CountingModel;
use super::member::Member;
use crate::binning::summary::TrainingSummary;
use crate::classifiers::boosting::additive::{AdditiveModel, corrected_prior, fitted_terms};
use crate::classifiers::boosting::derived::{Derived, DerivedColumn};
use crate::classifiers::boosting::fine_bins::SlottedRows;
use crate::classifiers::boosting::loss::Outputs;
use crate::classifiers::boosting::tree::{Forest, RandomForest};
use crate::classifiers::naive_bayes::Prior;
use crate::classifiers::scorer::{Scorer, Towards};
use crate::data::view::RowsView;
use crate::{Error, Factor, FactorTables, Part, TermSum};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Stack {
    /// By [`Member`]: nothing for one that was not tried, and 0 for one that was dropped.
    pub(crate) weights: Vec<Option<f64>>,
    /// By output, or empty for none.
    pub(crate) intercept: Vec<f64>,
    /// Kept at any weight, since the other members use its bins.
    pub(crate) additive: AdditiveModel,
    pub(crate) derived: Derived,
    pub(crate) interactions: Option<Forest>,
    pub(crate) trees: Option<Forest>,
    pub(crate) derived_trees: Option<Forest>,
    pub(crate) random_trees: Option<RandomForest>,
    /// The members that count rows.
    pub(crate) counting: [Option<CountingModel>; 2],
    /// Whether it was fitted to be small enough for a query.
    pub(crate) is_compact: bool,
}

pub(super) fn add_scaled(sums: &mut [f64], factor: f64, terms: &[f64]) {
    sums.iter_mut().zip(terms.iter().cycle()).for_each(|(sum, term)| *sum += factor * term);
}

impl Stack {
    /// One that gives the class frequencies.
    pub(super) fn without_members(additive: AdditiveModel) -> Self {
        let (intercept, derived, interactions, trees, derived_trees, random_trees, counting) = Default::default();
        Self {
            weights: vec![None; Member::ALL.len()],
            intercept,
            additive,
            derived,
            interactions,
            trees,
            derived_trees,
            random_trees,
            counting,
            is_compact: false,
        }
    }

    pub(super) fn weight(&self, member: Member) -> f64 {
        self.weights.get(member as usize).copied().flatten().unwrap_or(0.0)
    }

    /// The name and weight of every member that it tried.
    pub(crate) fn members(&self) -> Vec<(&'static str, f64)> {
        Member::ALL
            .into_iter()
            .zip(&self.weights)
            .filter_map(|(member, weight)| Some((member.name(), (*weight)?)))
            .collect()
    }

    /// By class.
    fn intercept(&self, summary: &TrainingSummary) -> Vec<f64> {
        Outputs::new(summary).by_class(&self.intercept, summary.classes())
    }

    fn published(&self, summary: &TrainingSummary) -> FactorTables {
        let mut tables = self.additive.published(summary, self.weight(Member::Additive));
        add_scaled(&mut tables.base, 1.0, &self.intercept(summary));
        FactorTables { is_whole_model: false, ..tables }
    }

    fn counting(&self) -> impl Iterator<Item = (Member, &CountingModel)> {
        [Member::NaiveBayes, Member::Ensemble]
            .into_iter()
            .zip(&self.counting)
            .filter_map(|(member, model)| Some((member, model.as_ref()?)))
    }

    pub(super) fn forests(&self, summary: &TrainingSummary) -> impl Iterator<Item = (Member, &Forest)> {
        let random = self.random_trees.as_ref().and_then(|forest| forest.valued(summary));
        let all = [
            (Member::Interactions, self.interactions.as_ref()),
            (Member::Trees, self.trees.as_ref()),
            (Member::DerivedTrees, self.derived_trees.as_ref()),
            (Member::RandomTrees, random),
        ];
        all.into_iter().filter_map(|(member, forest)| Some((member, forest?)))
    }

    /// The derived columns, and the discriminant's scores by row and output.
    pub(super) fn derived(&self, summary: &TrainingSummary, rows: &SlottedRows<'_>) -> (Vec<DerivedColumn>, Vec<f64>) {
        let scores = self.derived.discriminant.as_ref().map_or(Vec::new(), |discriminant| discriminant.scores(rows));
        (self.derived.columns(self.additive.columns(summary), rows, &scores), scores)
    }

    /// A forest's Shapley values in so many parts, times its weight, each by attribute and line.
    pub(super) fn forest_credits(
        &self,
        summary: &TrainingSummary,
        (member, forest): (Member, &Forest),
        (rows, derived): (&SlottedRows<'_>, &[DerivedColumn]),
        towards: &Towards,
        parts: usize,
    ) -> Vec<Vec<Vec<f64>>> {
        let columns = self.additive.columns(summary);
        let mut parts = forest.credits(columns, (rows, derived), towards, parts);
        for credits in &mut parts {
            self.derived.share(rows, &towards.rows, credits);
            credits.iter_mut().flatten().for_each(|credit| *credit *= self.weight(member));
        }
        parts
    }

    /// The additive member's tables with the discriminant's terms, since each of those reads one attribute's slot.
    pub(super) fn linear_tables(&self, summary: &TrainingSummary) -> FactorTables {
        let mut tables = self.published(summary);
        let (outputs, weight) = (Outputs::new(summary), self.weight(Member::Discriminant));
        for discriminant in self.derived.discriminant.iter().filter(|_| weight > 0.0) {
            add_scaled(&mut tables.base, weight, &outputs.by_class(&discriminant.intercept, summary.classes()));
            for input in &discriminant.inputs {
                let slopes = outputs.by_class(&input.slopes, summary.classes());
                let slots = tables.columns[input.attribute].slots_mut().zip(&input.values[1..]);
                slots.for_each(|(entry, value)| add_scaled(&mut entry.logs, weight * value, &slopes));
            }
        }
        tables
    }
}

impl Scorer for Stack {
    fn log_scores(&self, summary: &TrainingSummary, rows: RowsView<'_>) -> Vec<f64> {
        let mut scores = Prior::Frequency.logs(summary).repeat(rows.len());
        add_scaled(&mut scores, 1.0, &self.intercept(summary));
        let mut add = |member: Member, evidence: Vec<f64>| add_scaled(&mut scores, self.weight(member), &evidence);
        let slotted = &self.additive.columns(summary).slotted(rows);
        add(Member::Additive, self.additive.evidence(summary, slotted));
        let (derived, discriminant) = self.derived(summary, slotted);
        for (member, forest) in self.forests(summary) {
            add(member, forest.evidence(self.additive.columns(summary), slotted, &derived));
        }
        add(Member::Discriminant, Outputs::new(summary).by_class(&discriminant, summary.classes()));
        self.counting().for_each(|(member, model)| add(member, model.evidence(rows)));
        scores
    }

    fn credit(&self, summary: &TrainingSummary, rows: RowsView<'_>, share: f64, credits: &mut [Vec<f64>]) {
        self.linear_tables(summary).credit(rows, share, credits);
        self.counting().for_each(|(member, model)| model.credit(rows, share * self.weight(member), credits));
    }

    fn credit_trees(&self, summary: &TrainingSummary, rows: RowsView<'_>, towards: &Towards) -> Option<Vec<Vec<f64>>> {
        let rows = &self.additive.columns(summary).slotted(rows);
        let (derived, _) = self.derived(summary, rows);
        let of_forest = |forest| self.forest_credits(summary, forest, (rows, &derived), towards, 1);
        self.forests(summary).flat_map(of_forest).reduce(|mut sums, own| {
            sums.iter_mut().zip(&own).for_each(|(sums, own)| add_scaled(sums, 1.0, own));
            sums
        })
    }

    fn start(&self, summary: &TrainingSummary) -> Vec<f64> {
        let mut start = self.linear_tables(summary).base;
        for (member, forest) in self.forests(summary) {
            add_scaled(&mut start, self.weight(member), &forest.mean(self.additive.columns(summary)));
        }
        start
    }

    fn tables(&self, summary: &TrainingSummary) -> Option<FactorTables> {
        Some(self.published(summary))
    }

    fn terms(&self, summary: &TrainingSummary) -> Result<TermSum<'_>, &'static str> {
        if self.counting().next().is_some() {
            return Err("it is an auto of release 0.1, with members that count rows");
        }
        let mut sum = TermSum::of_tables(self.linear_tables(summary));
        let derived = self.derived.add_features(&mut sum);
        for (member, forest) in self.forests(summary) {
            let derived = derived.iter().cloned().zip(self.derived.knows_missing());
            forest.add_to(&mut sum, self.additive.columns(summary), derived, self.weight(member));
        }
        Ok(sum)
    }

    /// One factor for each attribute, which gathers what all the members say of it.
    fn parts(&self, summary: &TrainingSummary, row: RowsView<'_>) -> Vec<Part> {
        let classes = summary.classes();
        let mut logs = vec![vec![0.0; classes]; summary.contingencies.len()];
        self.credit(summary, row, 1.0, &mut logs);
        let directions = (0..classes * classes).map(|at| f64::from(at % (classes + 1) == 0)).collect();
        let of_trees = self.credit_trees(summary, row, &Towards { rows: vec![0; classes], directions });
        logs.iter_mut().zip(of_trees.iter().flatten()).for_each(|(logs, own)| add_scaled(logs, 1.0, own));
        // The prior takes up the last digits, which Shapley values in single precision lack.
        let mut offset = self.log_scores(summary, row);
        logs.iter().chain([&Prior::Frequency.logs(summary)]).for_each(|logs| add_scaled(&mut offset, -1.0, logs));
        offset.iter_mut().filter(|offset| !offset.is_finite()).for_each(|offset| *offset = 0.0);
        let factor = |(own, logs): (Factor, &Vec<f64>)| match own.skipped {
            Some(_) if logs.iter().all(|log| log.abs() < 1e-12) => own,
            _ => Factor { terms: fitted_terms(logs), skipped: None, ..own },
        };
        let factors = self.additive.factors(summary, row).1.into_iter().zip(&logs).map(factor).collect();
        vec![Part { name: String::new(), prior: corrected_prior(summary, &offset), factors }]
    }

    fn method(&self) -> String {
        let kept: Vec<&str> =
            self.members().into_iter().filter(|member| member.1 > 0.0).map(|member| member.0).collect();
        if kept.is_empty() {
            return "No member did better out of fold than the class frequencies, so they are the scores.".to_owned();
        }
        format!(
            "A class's score is its prior times its factors. A factor gathers all that the members say of its column, with Shapley values for trees. The members are {}.",
            kept.join(", ")
        )
    }

    fn check(&self, summary: &TrainingSummary) -> Result<(), Error> {
        Error::intact(
            self.weights.len() <= Member::ALL.len()
                && self.weights.iter().flatten().all(|weight| (0.0..=100.0).contains(weight)),
            "a member's weight is out of range",
        )?;
        self.additive.check(summary)?;
        let has_intercept =
            self.intercept.len() == Outputs::new(summary).len() && self.intercept.iter().all(|log| log.abs() <= 1e9);
        Error::intact(has_intercept || self.intercept.is_empty(), "the intercept does not match the classes")?;
        let columns = self.additive.columns(summary);
        self.derived.check(columns)?;
        Error::intact(self.random_trees.iter().all(|forest| forest.valued(summary).is_some()), "a tree is malformed")?;
        let derived = self.derived.knows_missing().len();
        self.forests(summary).try_for_each(|(_, forest)| forest.check(columns, derived))?;
        let fits = |model: &CountingModel| model.summary.schema == summary.schema;
        Error::intact(self.counting().all(|(_, model)| fits(model)), "a member does not match the columns")
    }
}
