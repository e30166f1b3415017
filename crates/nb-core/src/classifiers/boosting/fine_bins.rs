//! The fine bins that boosting works on.

use discretize::{Cuts, Discretizer, Histogram, quantiles};

use super::cells::Cells;
use crate::binning::contingency::ContingencyTable;
use crate::binning::shrinkage::{HEAVY, ThinBins};
use crate::binning::summary::TrainingSummary;
use crate::data::query::slot;
use crate::data::view::RowsView;
use crate::{Binned, Binning, Column, Error, MISSING, UNSEEN};

/// With one more for missing, a bin's number fits a byte.
pub const MOST_BINS: usize = 255;

/// Each attribute's counts: those of its fine bins, or else those that the summary has.
#[derive(Clone, Copy)]
pub struct FineBins<'a> {
    pub summary: &'a TrainingSummary,
    pub fine: &'a [Option<ContingencyTable>],
}

/// Rows with their slots in every attribute, which are found once for all the parts of a model.
pub struct SlottedRows<'a> {
    pub view: RowsView<'a>,
    pub slots: Vec<Cells>,
}

/// Up to `most` fine bins for each numeric attribute that has no bins yet.
pub fn fine_bins(binned: &Binned<'_>, most: usize) -> Result<Vec<Option<ContingencyTable>>, Error> {
    let training = binned.training;
    training.map_until_cancelled(binned.summary.contingencies.len(), |index| {
        let (Column::Numeric(column), None) = (&training.data.columns[index], &binned.summary.contingencies[index])
        else {
            return None;
        };
        let column = &*column.for_one_use();
        Some(training.with_histogram(column, |histogram| {
            ContingencyTable::of_bins(column, histogram, fine_cuts(histogram, most), training)
        }))
    })
}

/// The same cuts as a method, for a column that needs one since it has special values.
struct FineCuts;

impl Discretizer for FineCuts {
    fn cuts(&self, histogram: &Histogram) -> Cuts {
        fine_cuts(histogram, MOST_BINS)
    }
}

impl Binning {
    /// The bins that [`Additive`](crate::Additive) and [`Auto`](crate::Auto) draw for a column without any.
    pub fn fine() -> Self {
        Self::new(FineCuts)
    }
}

fn fine_cuts(histogram: &Histogram, most: usize) -> Cuts {
    let values = histogram.values();
    let runs =
        quantiles::balanced_runs(&(0..values.len()).map(|at| histogram.weights(at).sum()).collect::<Vec<_>>(), most);
    (1..values.len())
        .filter(|&at| runs[at] != runs[at - 1])
        .map(|at| quantiles::midpoint(values[at - 1], values[at]))
        .collect()
}

impl<'a> FineBins<'a> {
    pub fn len(self) -> usize {
        self.fine.len()
    }

    pub fn contingency(self, attribute: usize) -> &'a ContingencyTable {
        let contingency = self.fine[attribute].as_ref().or(self.summary.contingencies[attribute].as_ref());
        contingency.expect("every attribute has fine bins or counts of its own")
    }

    pub fn is_ordered(self, attribute: usize) -> bool {
        self.contingency(attribute).cuts.is_some()
    }

    /// How many [slots](slot) an attribute has.
    pub fn size(self, attribute: usize) -> usize {
        self.contingency(attribute).size() + 2
    }

    /// The weight of the training rows in each slot.
    pub fn weights(self, attribute: usize) -> Vec<f64> {
        let contingency = self.contingency(attribute);
        let codes = [MISSING].into_iter().chain(0..contingency.size() as u32);
        [0.0].into_iter().chain(codes.map(|code| contingency.counts(code).sum())).collect()
    }

    /// The slots that have little evidence, each with the precision of its prior.
    pub fn shrunk_slots(self, attribute: usize) -> Vec<(usize, f64)> {
        let contingency = self.contingency(attribute);
        let codes = self.summary.codes_to_shrink(contingency);
        let precisions = codes.map(|code| (slot(code), self.summary.shrinkage(contingency, code).precision()));
        precisions.filter(|slot| slot.1 > 0.0).collect()
    }

    /// The slots of intervals whose rows are heavy, each with its [heaviness](TrainingSummary::heaviness).
    pub fn heavy_intervals(self, attribute: usize) -> Vec<(usize, f64)> {
        let contingency = self.contingency(attribute);
        let intervals = contingency.cuts.as_ref().map_or(0, |cuts| cuts.points().len() + 1);
        let each = (0..intervals as u32).map(|code| (slot(code), self.summary.heaviness(contingency, code)));
        each.filter(|slot| slot.1 >= HEAVY).collect()
    }

    /// No category of a held column is thin, since it must keep its place in the order.
    pub fn thin_bins(self, signs: &[Option<f64>]) -> ThinBins {
        let all = ThinBins::among(self.summary, (0..self.len()).map(|attribute| self.contingency(attribute)));
        all.only(|attribute, code| code == MISSING || signs[attribute].is_none() || self.is_ordered(attribute))
    }

    /// Whether a code tells nothing, since it is unseen or had no training row. An empty interval has its neighbours.
    pub fn is_unknown(self, attribute: usize, code: u32) -> bool {
        let contingency = self.contingency(attribute);
        code == UNSEEN || ((contingency.cuts.is_none() || contingency.is_exception(code)) && !contingency.has(code))
    }

    /// Each row's bin, category or group.
    pub fn codes(self, rows: RowsView<'_>, attribute: usize) -> Vec<u32> {
        let mut codes = Vec::new();
        rows.codes(attribute, self.contingency(attribute).cuts.as_ref(), &mut codes);
        self.contingency(attribute).regroup(&mut codes);
        codes
    }

    /// Each row's slot.
    pub fn slots(self, rows: RowsView<'_>, attribute: usize) -> Cells {
        Cells::new(self.size(attribute), self.codes(rows, attribute).into_iter().map(|code| slot(code) as u32))
    }

    pub fn slotted(self, view: RowsView<'_>) -> SlottedRows<'_> {
        SlottedRows { view, slots: (0..self.len()).map(|attribute| self.slots(view, attribute)).collect() }
    }

    /// A group below `most` for each slot. Bins join in runs, after group 0 for missing. The
    /// commonest categories have a group each, and group 0 holds the rest.
    pub fn groups(self, attribute: usize, most: usize) -> Vec<u8> {
        self.groups_as(attribute, most, self.is_ordered(attribute))
    }

    /// The same, where categories too may have an order.
    pub fn groups_as(self, attribute: usize, most: usize, is_ordered: bool) -> Vec<u8> {
        let weights = self.weights(attribute);
        if is_ordered {
            // Each special value is a group of its own, if there is room.
            let special =
                Some(self.contingency(attribute).special_codes().len()).filter(|&count| 2 * count < most).unwrap_or(0);
            let runs = quantiles::balanced_runs(&weights[2..weights.len() - special], most - 1 - special);
            let runs: Vec<u8> = runs.into_iter().map(|run| run as u8 + 1).collect();
            let last = runs.last().copied().unwrap_or(0);
            return [0, 0].into_iter().chain(runs).chain((1..=special as u8).map(|place| last + place)).collect();
        }
        let mut commonest: Vec<usize> = (0..weights.len()).filter(|&slot| weights[slot] > 0.0).collect();
        commonest.sort_by(|&a, &b| weights[b].total_cmp(&weights[a]));
        let mut groups = vec![0; weights.len()];
        commonest.into_iter().zip(1..most).for_each(|(slot, group)| groups[slot] = group as u8);
        groups
    }

    pub fn check(self) -> Result<(), Error> {
        let summary = self.summary;
        let has_source = self.fine.len() == summary.contingencies.len()
            && self.fine.iter().zip(&summary.contingencies).all(|(fine, own)| fine.is_some() || own.is_some());
        Error::intact(has_source, "the fine bins do not match the columns")?;
        let mut contingencies = self.fine.iter().zip(&summary.schema.attributes);
        contingencies
            .try_for_each(|(fine, attribute)| fine.iter().try_for_each(|fine| fine.check(attribute, summary.classes())))
    }
}

/// How many groups there are.
pub fn count(groups: &[u8]) -> usize {
    groups.iter().max().map_or(0, |&last| usize::from(last) + 1)
}
