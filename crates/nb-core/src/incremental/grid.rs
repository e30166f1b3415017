//! Cuts for a table that is never held: it is counted on a fine grid, and a method then cuts those counts.

use std::sync::Arc;

use discretize::{Cuts, Discretizer, EqualFrequency, Histogram};

use crate::binning::contingency::ContingencyTable;
use crate::binning::summary::TrainingSummary;
use crate::{Binning, Column, Error, MISSING, Model, Training};

const GRID_BINS: usize = 1024;
/// With many columns and classes the grid is coarser, so that it has about this many counts.
const GRID_COUNTS: usize = 2_000_000;

/// The same counts in the bins that a method draws, for which each interval is one value.
fn coarsened(
    contingency: &ContingencyTable,
    fine: &Cuts,
    method: &dyn Discretizer,
    model: &Model,
) -> Result<ContingencyTable, Error> {
    let intervals = fine.points().len() + 1;
    let row_weight = |class| if method.tests_counts() { model.summary.row_weight(class) } else { 1.0 };
    let mut histogram: Histogram =
        contingency.histogram(|code| ((code as usize) < intervals).then_some(code), row_weight)?;
    histogram.set_event(model.positive());
    let mut edges: Vec<usize> = method.cuts(&histogram).points().iter().map(|&place| place as usize).collect();
    edges.retain(|&edge| edge + 1 < intervals);
    edges.dedup();
    let cuts = edges.iter().map(|&edge| fine.points()[edge]).collect::<Cuts>().with_special(fine.special());
    let codes = (0..intervals).map(|bin| edges.partition_point(|&edge| edge < bin)).chain(edges.len() + 1..cuts.bins());
    Ok(recut(contingency, cuts.clone(), &codes.map(|code| code as u32).collect::<Vec<_>>()))
}

/// The same counts under other cuts, in which each bin has the given code.
fn recut(contingency: &ContingencyTable, cuts: Cuts, codes: &[u32]) -> ContingencyTable {
    let classes: Vec<u32> = (0..contingency.counts(MISSING).count() as u32).collect();
    let mut sum =
        ContingencyTable::sum([(contingency, codes, &classes[..], 1.0)].into_iter(), None, cuts.bins(), classes.len());
    sum.cuts = Some(cuts);
    sum
}

impl Model {
    fn with_contingencies(&self, contingencies: Vec<Option<ContingencyTable>>) -> Self {
        let TrainingSummary { schema, class_weights, weight_scale, .. } = &*self.summary;
        let summary =
            TrainingSummary::new(Arc::clone(schema), class_weights.clone(), weight_scale.clone(), contingencies);
        Self { summary: Arc::new(summary), ..self.clone() }
    }

    /// The model of its own `training` rows with many more cuts, at their quantiles, in each column that `binning` has a
    /// method for. After more rows have been counted in it, [`off_grid`](Self::off_grid) draws the final cuts.
    pub fn on_grid(&self, training: &Training<'_>, binning: &Binning) -> Result<Self, Error> {
        let summary = &self.summary;
        let attributes = &self.schema().attributes;
        self.check_mergeable()?;
        if training.data.schema != summary.schema {
            return Err(Error::Mismatch("the dataset's schema is not the model's".to_owned()));
        }
        let quantiles =
            EqualFrequency::new((GRID_COUNTS / (attributes.len().max(1) * summary.classes())).clamp(2, GRID_BINS))?;
        let contingencies = training.map(attributes.len(), |index| {
            let own = summary.cuts(index).filter(|_| binning.bins(&attributes[index].name));
            let (Column::Numeric(column), Some(own)) = (&training.data.columns[index], own) else {
                return summary.contingencies[index].clone();
            };
            let grid = training.with_histogram(column, |histogram| quantiles.cuts(histogram));
            let cuts: Cuts = grid.points().iter().chain(own.points()).copied().collect();
            Some(ContingencyTable::of_any_rows(column, cuts.with_special(own.special()), training))
        });
        Ok(self.with_contingencies(contingencies))
    }

    /// The same counts with further, empty bins at the ends of an attribute's intervals, for rows that lie beyond those
    /// so far. No row that it has counted may lie at or below a cut in `below`, or at or above one in `above`.
    pub fn with_outer_cuts(&self, attribute: usize, below: &[f64], above: &[f64]) -> Result<Self, Error> {
        self.check_mergeable()?;
        let unsuited = || Error::Mismatch("further cuts must lie beyond those of a numeric column".to_owned());
        let own = self.cuts(attribute).ok_or_else(unsuited)?;
        let points = [below, own.points(), above].concat();
        let cuts = own.clone().with_points(&points);
        if cuts.points() != points {
            return Err(unsuited());
        }
        let intervals = own.points().len() + 1;
        let moved = |bin: usize| (bin + below.len() + if bin < intervals { 0 } else { above.len() }) as u32;
        let codes: Vec<u32> = (0..own.bins()).map(moved).collect();
        let mut contingencies = self.summary.contingencies.clone();
        contingencies[attribute] =
            contingencies[attribute].as_ref().map(|contingency| recut(contingency, cuts, &codes));
        Ok(self.with_contingencies(contingencies))
    }

    /// The same counts in fewer bins, in each column that `binning` has a method for. The method chooses among the present
    /// cuts, and must go by the order of values alone, as [`Mdlp`](discretize::Mdlp) does.
    pub fn off_grid(&self, binning: &Binning) -> Result<Self, Error> {
        self.check_mergeable()?;
        let columns =
            self.summary.contingencies.iter().zip(&self.schema().attributes).map(|(contingency, attribute)| {
                let cut = contingency
                    .as_ref()
                    .and_then(|contingency| Some((contingency, contingency.cuts.as_ref()?)))
                    .zip(binning.method(&attribute.name));
                cut.map_or_else(
                    || Ok(contingency.clone()),
                    |((contingency, fine), method)| coarsened(contingency, fine, method, self).map(Some),
                )
            });
        Ok(self.with_contingencies(columns.collect::<Result<_, _>>()?))
    }
}
