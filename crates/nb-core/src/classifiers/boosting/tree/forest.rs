//! A fitted sum of trees.

use super::layout::{GroupedRows, Layout, LazyLayout, UNKNOWN};
use super::matrix::BinnedMatrix;
use super::node::{NodeKind, Tree, UNIT};
use super::shapley::{Explicands, shapley_values};
use crate::binning::shrinkage::ThinBins;
use crate::classifiers::boosting::derived::DerivedColumn;
use crate::classifiers::boosting::fine_bins::{FineBins, SlottedRows};
use crate::classifiers::boosting::loss::Outputs;
use crate::classifiers::scorer::Towards;
use crate::data::query::{code_of, slot};
use crate::{Error, SumTerm, TermSum, TreeColumn, TreeSum};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Forest {
    /// For each attribute, the group of each slot.
    pub groups: Vec<Vec<u8>>,
    /// The trees are summed, then divided by this.
    pub bags: u32,
    pub trees: Vec<Tree>,
    pub thin: ThinBins,
    /// A model from before version 4 has only rounded shares, and sends an unknown value the way of group 0.
    pub has_true_covers: bool,
    /// Whether each split has one way for an unknown value.
    pub is_settled: bool,
    pub layout: LazyLayout,
}

impl Forest {
    pub(super) fn new(columns: FineBins<'_>, matrix: &BinnedMatrix, bags: usize, trees: Vec<Tree>) -> Self {
        let groups = matrix.group_of_slot.clone();
        Self {
            groups,
            bags: bags as u32,
            trees,
            thin: columns.thin_bins(&matrix.signs),
            has_true_covers: true,
            is_settled: false,
            layout: LazyLayout::default(),
        }
    }

    /// An attribute's group for each slot, with [`UNKNOWN`] set where the slot tells nothing. Empty for a derived column.
    fn marked_groups(&self, columns: FineBins<'_>, attribute: usize) -> Vec<u16> {
        let groups = self.groups.get(attribute).map_or(&[][..], Vec::as_slice);
        let mut codes: Vec<u32> = (0..groups.len()).map(code_of).collect();
        self.thin.hide(attribute, &mut codes);
        let mark = |code: u32| if self.has_true_covers && columns.is_unknown(attribute, code) { UNKNOWN } else { 0 };
        codes.into_iter().map(|code| u16::from(groups[slot(code)]) | mark(code)).collect()
    }

    fn layout(&self, columns: FineBins<'_>) -> &Layout {
        self.layout.0.get_or_init(|| Layout::new(&self.trees, |column| self.marked_groups(columns, column)))
    }

    fn grouped(&self, columns: FineBins<'_>, rows: &SlottedRows<'_>, derived: &[DerivedColumn]) -> GroupedRows {
        let count = self.groups.len() + derived.len();
        let mut grouped = GroupedRows { groups: vec![Vec::new(); count], unknown: vec![Vec::new(); count] };
        for &(column, ref of_slots) in &self.layout(columns).columns {
            let (marked, goes_both_ways): (Vec<u16>, bool) = match column.checked_sub(self.groups.len()) {
                None => (rows.slots[column].looked_up(of_slots), !self.is_settled || rows.view.withholds(column)),
                Some(at) => {
                    let DerivedColumn { groups, knows_missing, is_withheld } = &derived[at];
                    let marked = groups.iter().map(|&group| if group == 0 { UNKNOWN } else { group.into() });
                    (marked.collect(), *is_withheld || !(*knows_missing || self.is_settled))
                }
            };
            grouped.groups[column] = marked.iter().map(|&group| group as u8).collect();
            if goes_both_ways && marked.iter().fold(0, |all, group| all | group) & UNKNOWN > 0 {
                grouped.unknown[column] = marked.iter().map(|group| group & UNKNOWN > 0).collect();
            }
        }
        grouped
    }

    fn by_class(&self, columns: FineBins<'_>, sums: impl IntoIterator<Item = f64>) -> Vec<f64> {
        let scores: Vec<f64> = sums.into_iter().map(|sum| sum * UNIT / f64::from(self.bags)).collect();
        Outputs::new(columns.summary).by_class(&scores, columns.summary.classes())
    }

    /// What the trees add to each row, by class.
    pub fn evidence(&self, columns: FineBins<'_>, rows: &SlottedRows<'_>, derived: &[DerivedColumn]) -> Vec<f64> {
        let (grouped, outputs) = (self.grouped(columns, rows, derived), Outputs::new(columns.summary).len());
        let sums = self.layout(columns).sums(&self.trees, outputs, &grouped, rows.view.len());
        self.by_class(columns, sums)
    }

    /// What the trees add to the average training row, by class.
    pub fn mean(&self, columns: FineBins<'_>) -> Vec<f64> {
        let mut sums = vec![0.0; Outputs::new(columns.summary).len()];
        for tree in &self.trees {
            sums.iter_mut().zip(tree.means()).for_each(|(sum, mean)| *sum += mean);
        }
        self.by_class(columns, sums)
    }

    /// The Shapley values of each of so many equal `parts` of the trees, which sum to the whole's. Each is by column and line.
    pub fn credits(
        &self,
        columns: FineBins<'_>,
        (rows, derived): (&SlottedRows<'_>, &[DerivedColumn]),
        towards: &Towards,
        parts: usize,
    ) -> Vec<Vec<Vec<f64>>> {
        let GroupedRows { groups, unknown } = self.grouped(columns, rows, derived);
        let outputs = Outputs::new(columns.summary).classes;
        let by_class = towards.directions.chunks_exact(columns.summary.classes());
        let directions: Vec<f64> = by_class.flat_map(|own| outputs.iter().map(|&class| own[class])).collect();
        let explicands =
            Explicands { groups: &groups, unknown: &unknown, rows: &towards.rows, directions: &directions };
        let part = |at: usize| {
            let [start, end] = [at, at + 1].map(|end| end * self.trees.len() / parts);
            let mut values = shapley_values(&self.trees[start..end], &explicands);
            values.iter_mut().flatten().for_each(|value| *value *= UNIT / f64::from(self.bags));
            values
        };
        (0..parts).map(part).collect()
    }

    /// Adds it, times `weight`, to a sum whose first features are the attributes' slots. `derived` has each further column's
    /// feature and groups, and whether it knows missing.
    pub fn add_to<'a>(
        &'a self,
        sum: &mut TermSum<'a>,
        columns: FineBins<'_>,
        derived: impl Iterator<Item = ((usize, Vec<u8>), bool)>,
        weight: f64,
    ) {
        let goes_both_ways = self.has_true_covers && !self.is_settled;
        let of_attribute = |attribute: usize| {
            let group = |marked: u16| (!goes_both_ways || marked & UNKNOWN == 0).then_some(marked as u8);
            TreeColumn {
                feature: attribute,
                groups: self.marked_groups(columns, attribute).into_iter().map(group).collect(),
            }
        };
        let of_derived = |((feature, groups), knows_missing): ((usize, Vec<u8>), bool)| {
            let group = |group: u8| (group > 0 || knows_missing || !goes_both_ways).then_some(group);
            TreeColumn { feature, groups: groups.into_iter().map(group).collect() }
        };
        let mut used = vec![false; self.groups.len()];
        for node in self.trees.iter().flat_map(|tree| &tree.nodes) {
            if let NodeKind::Split { rule, .. } = node.kind {
                used.resize(used.len().max(rule.attribute as usize + 1), false);
                used[rule.attribute as usize] = true;
            }
        }
        let all = (0..self.groups.len()).map(of_attribute).chain(derived.map(of_derived));
        sum.terms.push(SumTerm::Trees(TreeSum {
            columns: all.zip(used).map(|(column, is_used)| is_used.then_some(column)).collect(),
            trees: &self.trees,
            classes: Outputs::new(columns.summary).classes,
            scale: weight * UNIT / f64::from(self.bags),
        }));
    }

    /// Moves its leaves this share of the way to those of the same trees, fitted again. Nothing if they are other trees.
    pub fn blend(&mut self, other: &Self, share: f64) -> Option<()> {
        let moved =
            |own: i32, other: i32| (f64::from(own) + share * (f64::from(other) - f64::from(own))).round() as i32;
        let is_alike =
            self.trees.iter().map(|tree| tree.values.len()).eq(other.trees.iter().map(|tree| tree.values.len()));
        let values =
            self.trees.iter_mut().zip(&other.trees).flat_map(|(own, other)| own.values.iter_mut().zip(&other.values));
        is_alike.then(|| values.for_each(|(own, &other)| *own = moved(*own, other)))
    }

    /// About how many bytes one bag's trees take in a file.
    pub fn bytes_a_bag(&self) -> usize {
        self.trees.iter().map(Tree::stored_bytes).sum::<usize>() / self.bags as usize
    }

    /// Drops the trees of all but the first so many bags.
    pub fn keep_bags(&mut self, bags: u32) {
        self.trees.truncate(self.trees.len() / self.bags as usize * bags as usize);
        self.bags = bags;
    }

    pub fn check(&self, columns: FineBins<'_>, derived: usize) -> Result<(), Error> {
        let outputs = Outputs::new(columns.summary).len();
        let grouped = self.groups.iter().map(Vec::len).eq((0..columns.len()).map(|attribute| columns.size(attribute)));
        let is_known = |kind: NodeKind| match kind {
            NodeKind::Split { rule, .. } => (rule.attribute as usize) < columns.len() + derived,
            NodeKind::Leaf { .. } => true,
        };
        let fits = |tree: &Tree| tree.outputs == outputs && tree.nodes.iter().all(|node| is_known(node.kind));
        Error::intact(grouped && self.trees.iter().all(fits) && self.bags > 0, "a tree does not match the columns")
    }
}
