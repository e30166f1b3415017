//! Trees on binned columns: gradient-boosted ones, grown depth first on histograms, and deep random ones.

mod forest;
mod grower;
mod histogram;
mod layout;
mod leaves;
mod matrix;
mod node;
mod random;
mod record;
mod routing;
mod settle;
mod shapley;
mod split;

use std::ops::Range;

use super::bag::Bag;
use super::booster::boost;
use super::fine_bins::FineBins;
use super::options::BoostingOptions;
use crate::math::random::{SplitMix, mix};
use crate::{Error, Training};
use grower::Grower;
use leaves::Leaves;

pub(crate) use forest::Forest;
pub(crate) use matrix::BinnedMatrix;
pub use node::{Condition, Node, NodeKind, Tree, TreeSplit};
pub(crate) use random::{RandomForest, RandomTrees};

/// Boosts trees on one matrix, which must have a column.
pub struct BoostedTrees<'a> {
    pub training: &'a Training<'a>,
    pub columns: FineBins<'a>,
    pub matrix: &'a BinnedMatrix,
    /// On a wide table, the trees try these columns first.
    pub favoured: &'a [usize],
    pub options: &'a BoostingOptions,
}

impl BoostedTrees<'_> {
    /// From the scores that the bags have, which then include the trees. These take about `bytes` of a file at most.
    /// Each `stream` has random draws of its own.
    pub fn fit(
        &self,
        bags: &mut [Bag<'_>],
        bytes: usize,
        stream: u64,
        progress: Range<usize>,
    ) -> Result<Forest, Error> {
        let &Self { training, columns, matrix, favoured, options } = self;
        let random = |bag: usize| SplitMix::new(mix(training.seed ^ stream << 32) ^ bag as u64);
        let by_row = matrix.by_row();
        let grower = |bag: usize| Grower::new((matrix, &by_row), favoured, options, bytes / bags.len(), random(bag));
        let mut growers: Vec<Grower<'_>> = (0..bags.len()).map(grower).collect();
        boost(training, bags, &mut growers, options, progress)?;
        Ok(Forest::new(columns, matrix, bags.len(), growers.into_iter().flat_map(|grower| grower.trees).collect()))
    }

    /// Fits the leaves of each bag's trees again, in turn, with the rows that it held out. `starts` are the bags as they
    /// were before the trees.
    pub fn refit(&self, mut forest: Forest, starts: &[Bag<'_>]) -> Result<Forest, Error> {
        let length = forest.trees.len() / forest.bags as usize;
        let of_bag = |at: usize| {
            let (mut bag, mut trees) =
                (starts[at % starts.len()].clone(), forest.trees[at * length..][..length].to_vec());
            let (rows, mut leaves) = ([bag.folds.learnable.clone()], Leaves::default());
            for tree in trees.iter_mut().take_while(|_| self.training.go_on().is_ok()) {
                leaves.fit(tree, (self.matrix, self.options), &mut bag, &rows, true);
            }
            trees
        };
        forest.trees = self.training.map_until_cancelled(forest.bags as usize, of_bag)?.concat();
        self.training.go_on().map(|()| forest)
    }
}
