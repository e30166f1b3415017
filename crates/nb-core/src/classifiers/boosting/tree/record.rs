//! Trees as a file holds them. These keys are frozen: a later version may only add optional ones.
//!
//! A tree is a list of words, each node before its left and then its right branch.
//!
//! - A leaf is 0, then a value for each output.
//! - A split is its attribute counted from 1, its test, the percentage of the weight that went left, and the length of
//!   the left branch. For a number, the test is twice the last group that goes left, plus 1 if missing goes left too.
//!   For a category, the attribute is negated, and the test has a bit for each group that goes left.

use serde::{Deserialize, Serialize};

use super::forest::Forest;
use super::layout::LazyLayout;
use super::node::{NodeKind, Tree, TreeSplit};
use crate::Error;
use crate::binning::shrinkage::ThinBins;
use crate::classifiers::stored_as;
use crate::data::counts::{Number, is_weight};

const DEEPEST: usize = 16;
const DAMAGED: &str = "a tree is malformed";

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct ForestRecord {
    groups: Vec<Vec<u8>>,
    bags: u32,
    trees: Vec<Vec<i32>>,
    #[serde(default, skip_serializing_if = "ThinBins::is_empty")]
    thin: ThinBins,
    /// By tree and leaf. They take the place of the percentages, and are absent before version 4.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    covers: Option<Vec<Vec<Number>>>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    settled: bool,
}

fn write_branch(tree: &Tree, node: usize, words: &mut Vec<i32>) {
    match tree.nodes[node].kind {
        NodeKind::Leaf { first_value } => {
            words.push(0);
            words.extend(tree.leaf_values(first_value));
        }
        NodeKind::Split { rule, right, left_share } => {
            words.extend(rule.words());
            words.extend([(100.0 * left_share).round() as i32, 0]);
            let start = words.len();
            write_branch(tree, node + 1, words);
            words[start - 1] = (words.len() - start) as i32;
            write_branch(tree, right as usize, words);
        }
    }
}

/// Until true covers are set, a node's is its share of the root's.
fn read_branch(words: &[i32], cover: f64, depth: usize, tree: &mut Tree) -> Option<()> {
    let node = tree.nodes.len();
    match *words {
        [0, ref values @ ..] if tree.values.is_empty() || values.len() == tree.outputs => {
            tree.outputs = Some(values.len()).filter(|&outputs| outputs > 0)?;
            tree.push_leaf(values.iter().copied());
        }
        [attribute, test, percent @ 0..=100, length, ref rest @ ..] if attribute != 0 && depth < DEEPEST => {
            let (left, right) = rest.split_at_checked(usize::try_from(length).ok()?)?;
            let left_share = f64::from(percent) / 100.0;
            tree.push_split(TreeSplit::of_words(attribute, test)?, left_share);
            read_branch(left, cover * left_share, depth + 1, tree)?;
            tree.start_right(node);
            read_branch(right, cover * (1.0 - left_share), depth + 1, tree)?;
        }
        _ => return None,
    }
    tree.nodes[node].cover = cover;
    Some(())
}

stored_as!(Forest, ForestRecord);

impl TryFrom<ForestRecord> for Forest {
    type Error = Error;

    fn try_from(
        ForestRecord { groups, bags, trees: stored, thin, covers, settled }: ForestRecord,
    ) -> Result<Self, Error> {
        let mut trees = vec![Tree::default(); stored.len()];
        for (tree, words) in trees.iter_mut().zip(&stored) {
            Error::intact(read_branch(words, 1.0, 0, tree).is_some(), DAMAGED)?;
        }
        Error::intact(covers.as_ref().is_none_or(|covers| covers.len() == trees.len()), DAMAGED)?;
        for (tree, covers) in trees.iter_mut().zip(covers.iter().flatten()) {
            let covers: Vec<f64> = covers.iter().map(|cover| cover.0).collect();
            Error::intact(covers.len() == tree.leaves().count() && covers.iter().copied().all(is_weight), DAMAGED)?;
            tree.set_covers(&covers);
        }
        Ok(Self {
            groups,
            bags,
            trees,
            thin,
            has_true_covers: covers.is_some(),
            is_settled: settled,
            layout: LazyLayout::default(),
        })
    }
}

impl From<Forest> for ForestRecord {
    fn from(Forest { groups, bags, trees, thin, has_true_covers, is_settled, .. }: Forest) -> Self {
        let words = |tree: &Tree| {
            let mut words = Vec::with_capacity(tree.stored_words());
            write_branch(tree, 0, &mut words);
            words
        };
        let covers = |tree: &Tree| tree.leaves().map(|leaf| Number(leaf.cover)).collect();
        let covers = has_true_covers.then(|| trees.iter().map(covers).collect());
        Self { groups, bags, trees: trees.iter().map(words).collect(), thin, covers, settled: is_settled }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(words: &[i32]) -> Option<Tree> {
        let mut tree = Tree::default();
        read_branch(words, 1.0, 0, &mut tree).map(|()| tree)
    }

    #[test]
    fn words_read_back_and_malformed_ones_are_refused() {
        let words = [2, 7, 25, 2, 0, 10, -1, 6, 50, 2, 0, 20, 0, -40];
        let tree = read(&words).unwrap();
        assert!(tree.leaves().map(|leaf| leaf.cover).eq([0.25, 0.375, 0.375]));
        let mut written = Vec::new();
        write_branch(&tree, 0, &mut written);
        assert_eq!((&written[..], tree.stored_words()), (&words[..], words.len()));

        let malformed: [&[i32]; 5] =
            [&[], &[0], &[1, 7, 25, 9, 0, 1, 0, 1], &[1, 7, 101, 2, 0, 1, 0, 1], &[1, 7, 25, 2, 0, 1, 0, 1, 2]];
        assert!(malformed.iter().all(|words| read(words).is_none()));
    }
}
