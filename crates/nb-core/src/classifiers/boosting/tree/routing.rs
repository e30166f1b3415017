//! Sends neighbouring rows down a small tree, with each split tried on all of them. That is more work than following each
//! row, but it fills the processor's vectors.

use std::hint::{black_box, select_unpredictable};

use super::node::{Condition, NodeKind, Tree};

/// So many rows stay in the cache while the splits are tried.
pub const ROWS: usize = 4096;

/// A tree whose leaves' numbers fit a byte. On its way down, a row is known by the first leaf below it, so only a step
/// to the right changes that.
pub struct SmallTree {
    /// Each before those below it: the column, the condition, and the first leaf of either side.
    splits: Vec<(u32, Condition, [u8; 2])>,
}

impl SmallTree {
    /// Nothing if it has more than 256 leaves.
    pub fn new(tree: &Tree) -> Option<Self> {
        u8::try_from(tree.nodes.len() / 2).ok()?;
        let mut leaves = 0;
        let first_leaves: Vec<u8> = Vec::from_iter(tree.nodes.iter().map(|node| {
            leaves += usize::from(node.is_leaf());
            (leaves - usize::from(node.is_leaf())) as u8
        }));
        let splits = tree.nodes.iter().zip(&first_leaves).filter_map(|(node, &first)| match node.kind {
            NodeKind::Split { rule, right, .. } => {
                Some((rule.attribute, rule.condition, [first, first_leaves[right as usize]]))
            }
            NodeKind::Leaf { .. } => None,
        });
        Some(Self { splits: splits.collect() })
    }

    /// Writes the number of each row's leaf, for the rows from the `first`. `groups` is by column and row.
    pub fn route(&self, groups: &[&[u8]], first: usize, leaves: &mut [u8]) {
        route(&self.splits, groups, first, leaves);
    }
}

#[multiversion::multiversion(targets("x86_64+avx512f+avx512bw+avx512vl+avx2", "x86_64+avx2"))]
fn route(splits: &[(u32, Condition, [u8; 2])], groups: &[&[u8]], first: usize, leaves: &mut [u8]) {
    leaves.fill(0);
    for (leaves, first) in leaves.chunks_mut(ROWS).zip((first..).step_by(ROWS)) {
        for &(column, condition, [left, right]) in splits {
            // The compiler would make a masked store of a choice, and those are slow on some processors.
            let step = black_box(left ^ right);
            let rows = leaves.iter_mut().zip(&groups[column as usize][first..]);
            match condition {
                Condition::UpTo { last: u8::MAX, missing_goes_left: true } => {}
                Condition::UpTo { last, missing_goes_left } => {
                    let lowest = u8::from(!missing_goes_left);
                    let length = last.wrapping_sub(lowest).wrapping_add(1);
                    for (leaf, &group) in rows {
                        *leaf ^= if (*leaf == left) & (group.wrapping_sub(lowest) >= length) { step } else { 0 };
                    }
                }
                Condition::Among(set) => {
                    let bytes = black_box(set.to_le_bytes());
                    for (leaf, &group) in rows {
                        *leaf ^= if (*leaf == left) & !is_among(bytes, group) { step } else { 0 };
                    }
                }
            }
        }
    }
}

/// As [`Condition::Among`], in operations on bytes, of which a vector has four times as many.
#[inline(always)]
fn is_among(set: [u8; 4], group: u8) -> bool {
    let either = |bit: u8, clear: u8, given: u8| select_unpredictable(group & bit == 0, clear, given);
    let byte = either(16, either(8, set[0], set[1]), either(8, set[2], set[3]));
    byte & either(4, 0x0f, 0xf0) & either(2, 0x33, 0xcc) & either(1, 0x55, 0xaa) != 0
}
