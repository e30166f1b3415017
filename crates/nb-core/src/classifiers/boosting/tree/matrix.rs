//! The training rows with a byte for each cell, which all bags share.

use std::sync::Arc;

use super::node::MOST_CATEGORIES;
use crate::classifiers::boosting::fine_bins::{FineBins, count};
use crate::classifiers::boosting::folds::Folds;
use crate::classifiers::boosting::monotone::Signs;

/// Everything is by column: the attributes, and then the derived ones. A group is a run of fine bins, or a category.
#[derive(Clone)]
pub struct BinnedMatrix {
    /// Only for the attributes.
    pub group_of_slot: Vec<Vec<u8>>,
    /// Each row's group.
    pub groups: Vec<Arc<[u8]>>,
    pub sizes: Vec<usize>,
    pub ordered: Vec<bool>,
    pub signs: Signs,
}

fn ordered(columns: FineBins<'_>, signs: &Signs) -> Vec<bool> {
    (0..columns.len()).map(|at| columns.is_ordered(at) || signs[at].is_some()).collect()
}

impl BinnedMatrix {
    /// A numeric attribute gets up to `bins` groups.
    pub fn new(columns: FineBins<'_>, folds: &Folds, signs: &Signs, bins: usize) -> Self {
        let ordered = ordered(columns, signs);
        let grouped = |at: usize| columns.groups_as(at, if ordered[at] { bins } else { MOST_CATEGORIES }, ordered[at]);
        Self::of_groups(columns, folds, signs, (0..columns.len()).map(grouped).collect())
    }

    pub fn of_groups(columns: FineBins<'_>, folds: &Folds, signs: &Signs, group_of_slot: Vec<Vec<u8>>) -> Self {
        Self {
            groups: group_of_slot.iter().zip(&folds.slots).map(|(groups, slots)| slots.looked_up(groups)).collect(),
            sizes: group_of_slot.iter().map(|groups| count(groups)).collect(),
            group_of_slot,
            ordered: ordered(columns, signs),
            signs: signs.clone(),
        }
    }

    /// The groups by row and column. A few rows of a long table then take one line of the cache each, and not one for each column.
    pub fn by_row(&self) -> Vec<u8> {
        const RUN: usize = 512;
        let width = self.groups.len();
        let mut cells = vec![0; self.groups[0].len() * width];
        for (cells, first) in cells.chunks_mut(RUN * width).zip((0..).step_by(RUN)) {
            for (column, groups) in self.groups.iter().enumerate() {
                cells.chunks_exact_mut(width).zip(&groups[first..]).for_each(|(row, &group)| row[column] = group);
            }
        }
        cells
    }

    pub fn columns(&self) -> Vec<&[u8]> {
        self.groups.iter().map(|groups| &groups[..]).collect()
    }

    pub fn with_derived(mut self, derived: &[Arc<[u8]>]) -> Self {
        self.sizes.extend(derived.iter().map(|groups| count(groups)));
        self.groups.extend_from_slice(derived);
        self.ordered.resize(self.groups.len(), true);
        self.signs.resize(self.groups.len(), None);
        self
    }
}
