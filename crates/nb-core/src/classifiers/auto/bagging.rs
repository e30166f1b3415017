//! A stack's tables and leaves from a further bag of rows, and the mean of such stacks.
//!
//! The derived columns, the random trees and the members' weights stay those of the pattern.

use std::sync::Arc;

use super::member::Member;
use super::stack::Stack;
use super::{ADDITIVE, options_of};
use crate::binning::summary::TrainingSummary;
use crate::classifiers::boosting::additive::{model_of, own_tables, to_six_decimals};
use crate::classifiers::boosting::bag::Bag;
use crate::classifiers::boosting::fine_bins::SlottedRows;
use crate::classifiers::boosting::folds::Folds;
use crate::classifiers::boosting::monotone::{self, Held};
use crate::classifiers::boosting::options::BoostingOptions;
use crate::classifiers::boosting::tree::{BinnedMatrix, BoostedTrees, Forest};
use crate::data::view::RowsView;
use crate::{Error, Training};

/// These rows did not choose the splits, and the mean evens out their noise, so they can take long steps.
const LEARNING_RATE: f64 = 0.5;
/// Steps lengthen from a member's own to that between these effective numbers of rows. On fewer they would overshoot.
const ROWS_FOR_LONG_STEPS: [f64; 2] = [1000.0, 5000.0];

impl Stack {
    pub(crate) fn refitted(
        &self,
        summary: &TrainingSummary,
        training: &Training<'_>,
        (held, positive): Held<'_>,
    ) -> Result<Self, Error> {
        let columns = self.additive.columns(summary);
        let folds = &Folds::new(training, columns);
        let signs = monotone::signs(held, columns, positive)?;
        let mut tables = own_tables(training, columns, folds, (&signs, positive), &ADDITIVE, 100)?;
        let from_tables = tables.finish(training)?.map_or_else(|| tables.bags.clone(), |whole| vec![whole]);
        let from_prior = vec![Bag::new(training, folds, &(0..0), &folds.outputs.prior(summary))];
        let rows = SlottedRows { view: RowsView::Stored(training.data, &folds.rows), slots: folds.slots.clone() };
        let derived: Vec<Arc<[u8]>> = self.derived(summary, &rows).0.into_iter().map(|own| own.groups.into()).collect();
        drop(rows);
        let rows = folds.learnt_weight().powi(2) / folds.weights.iter().map(|weight| weight * weight).sum::<f64>();
        let [few, enough] = ROWS_FOR_LONG_STEPS;
        let lengthening = ((rows - few) / (enough - few)).clamp(0.0, 1.0);
        let refit = |member: Member, forest: &Option<Forest>, starts: &[Bag<'_>]| {
            let Some(forest) = forest else { return Ok(None) };
            let matrix = &BinnedMatrix::of_groups(columns, folds, &signs, forest.groups.clone()).with_derived(&derived);
            let own = options_of(member, self.is_compact);
            let options = &BoostingOptions {
                learning_rate: own.learning_rate + lengthening * (LEARNING_RATE - own.learning_rate),
                ..own
            };
            BoostedTrees { training, columns, matrix, favoured: &[], options }.refit(forest.clone(), starts).map(Some)
        };
        Ok(Self {
            additive: model_of(columns, &tables),
            interactions: refit(Member::Interactions, &self.interactions, &from_tables)?,
            trees: refit(Member::Trees, &self.trees, &from_prior)?,
            derived_trees: refit(Member::DerivedTrees, &self.derived_trees, &from_prior)?,
            ..self.clone()
        })
    }

    /// Adds to each output's score.
    pub(crate) fn raise(&mut self, by: &[f64]) {
        self.intercept.resize(by.len(), 0.0);
        self.intercept.iter_mut().zip(by).for_each(|(own, by)| *own = to_six_decimals(*own + by));
    }

    /// Moves this share of the way to a stack that was refitted from it. Nothing if that is none.
    pub(crate) fn blend(&mut self, other: &Self, share: f64) -> Option<()> {
        self.additive.blend(&other.additive, share).filter(|()| self.weights == other.weights)?;
        let own = [&mut self.interactions, &mut self.trees, &mut self.derived_trees].into_iter().flatten();
        let others = [&other.interactions, &other.trees, &other.derived_trees].into_iter().flatten();
        own.zip(others).try_for_each(|(own, other)| own.blend(other, share))
    }
}
