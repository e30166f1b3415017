//! An additive model's tables from a further bag of rows, and the mean of such models.

use super::learner::AdditiveTerm;
use super::model::{AdditiveModel, to_six_decimals};
use super::pairs::PairGrid;
use super::{model_of, own_tables};
use crate::binning::summary::TrainingSummary;
use crate::classifiers::boosting::fine_bins::count;
use crate::classifiers::boosting::folds::Folds;
use crate::classifiers::boosting::monotone::{self, Held};
use crate::classifiers::boosting::options::BoostingOptions;
use crate::incremental::bagging::blend;
use crate::{Error, Training};

impl AdditiveModel {
    pub(crate) fn refitted(
        &self,
        summary: &TrainingSummary,
        training: &Training<'_>,
        (held, positive): Held<'_>,
    ) -> Result<Self, Error> {
        let columns = self.columns(summary);
        let folds = &Folds::new(training, columns);
        let signs = monotone::signs(held, columns, positive)?;
        let mut fit = own_tables(training, columns, folds, (&signs, positive), &BoostingOptions::ADDITIVE, 100)?;
        let grids = self.pairs.iter().map(|pair| PairGrid::of_groups(columns, pair.attributes, pair.groups.clone()));
        let grids: Vec<PairGrid> = grids.collect();
        grids.iter().for_each(|grid| fit.add(AdditiveTerm::of_pair(grid, folds)));
        for term in &self.formulas {
            fit.add(AdditiveTerm::of_formula(
                &term.grid,
                &folds.read(training, |rows| term.formula.values(rows)),
                folds,
            ));
        }
        if fit.terms.len() > columns.len() {
            fit.boost(training, columns.len(), 0..0)?;
            fit.boost(training, 0, 0..0)?;
        }
        fit.finish(training)?;

        let mut model = model_of(columns, &fit);
        for ((pattern, grid), term) in self.pairs.iter().zip(&grids).zip(columns.len()..) {
            model.add_pair(columns, folds, grid, &fit.mean(term));
            // Completing the table has given the unknown slots new groups once more.
            let (own, outputs) = (&mut model.pairs[term - columns.len()], self.offset.len());
            let moved = |side: usize, group: usize| {
                let slot = pattern.groups[side].iter().position(|&old| usize::from(old) == group);
                slot.map_or(group, |slot| own.groups[side][slot].into())
            };
            let cell = |at: usize| moved(0, at / grid.sizes[1]) * count(&own.groups[1]) + moved(1, at % grid.sizes[1]);
            let log = |at: usize| own.logs.get(cell(at / outputs) * outputs + at % outputs).copied().unwrap_or(0.0);
            (own.logs, own.groups) = ((0..pattern.logs.len()).map(log).collect(), pattern.groups.clone());
        }
        for (pattern, term) in self.formulas.iter().zip(columns.len() + grids.len()..) {
            model.add_formula(
                columns,
                folds,
                (pattern.formula, pattern.grid.clone()),
                &fit.terms[term].cells,
                fit.mean(term),
            );
        }
        Ok(model)
    }

    /// Adds to each output's score.
    pub(crate) fn raise(&mut self, by: &[f64]) {
        self.offset.iter_mut().zip(by).for_each(|(own, by)| *own = to_six_decimals(*own + by));
    }

    /// Moves this share of the way to a model that was refitted from it. Nothing if that is none.
    pub(crate) fn blend(&mut self, other: &Self, share: f64) -> Option<()> {
        let pairs = self.pairs.iter_mut().zip(&other.pairs).map(|(own, other)| (&mut own.logs, &other.logs));
        let formulas = self.formulas.iter_mut().zip(&other.formulas).map(|(own, other)| (&mut own.logs, &other.logs));
        let tables = self.logs.iter_mut().zip(&other.logs).chain(pairs).chain(formulas);
        tables.chain([(&mut self.offset, &other.offset)]).try_for_each(|(own, other)| {
            blend(own, other, share).map(|()| own.iter_mut().for_each(|log| *log = to_six_decimals(*log)))
        })
    }
}
