//! Gives a tree's leaves their steps and covers, and adds it to a bag's scores.

use std::ops::Range;

use super::matrix::BinnedMatrix;
use super::node::{NodeKind, Tree, UNIT, shortened};
use super::routing::{ROWS, SmallTree};
use crate::classifiers::boosting::bag::{Bag, add};
use crate::classifiers::boosting::blocks::total;
use crate::classifiers::boosting::options::BoostingOptions;
use crate::classifiers::boosting::with_outputs;

const LONGEST_STEP: f32 = 4.0;

/// The steps of a leaf whose rows have these summed derivatives.
pub fn steps(options: &BoostingOptions, bag: &Bag<'_>, sums: &[f32]) -> impl Iterator<Item = i32> {
    // The learning rate damps the step already.
    let rate = options.learning_rate as f32 * bag.folds.outputs.loss().damping();
    let (gradients, hessians) = sums.split_at(sums.len() / 2);
    gradients.iter().zip(hessians).map(move |(gradient, hessian)| {
        let step = (gradient / (hessian.max(0.0) + options.l2)).clamp(-LONGEST_STEP, LONGEST_STEP);
        (step * rate / UNIT as f32).round() as i32
    })
}

/// Clips the leaves below `node`, so that each split on a monotone column has one side wholly above the other.
fn hold(tree: &mut Tree, signs: &[Option<f64>], means: &[f64], node: usize, [least, most]: [i32; 2]) {
    match tree.nodes[node].kind {
        NodeKind::Leaf { first_value } => {
            tree.values[first_value as usize] = tree.values[first_value as usize].clamp(least, most)
        }
        NodeKind::Split { rule, right, .. } => {
            let middle = (f64::midpoint(means[node + 1], means[right as usize]).round() as i32).clamp(least, most);
            let [of_left, of_right] = match signs[rule.attribute as usize] {
                None => [[least, most]; 2],
                Some(0.0..) => [[least, middle], [middle, most]],
                Some(_) => [[middle, most], [least, middle]],
            };
            hold(tree, signs, means, node + 1, of_left);
            hold(tree, signs, means, right as usize, of_right);
        }
    }
}

/// Gives the leaves these covers, and then keeps them to the constraints.
pub fn finish(tree: &mut Tree, covers: &[f64], signs: &[Option<f64>]) {
    tree.set_covers(&Vec::from_iter(covers.iter().copied().map(shortened)));
    if signs.iter().any(Option::is_some) {
        hold(tree, signs, &tree.means(), 0, [i32::MIN, i32::MAX]);
    }
}

/// The leaf of each of a bag's rows, in one tree after another.
#[derive(Default)]
pub struct Leaves(Vec<u8>);

impl Leaves {
    /// Finds them, and gives what `then` makes of each block of rows while it is in the cache.
    fn find<R: Send + Sync>(
        &mut self,
        (tree, matrix, bag): (&Tree, &BinnedMatrix, &Bag<'_>),
        then: impl Fn(usize, &[u8]) -> R + Sync,
    ) -> Vec<R> {
        let small = SmallTree::new(tree).expect("a boosted tree is at most seven splits deep");
        let (columns, blocks) = (matrix.columns(), bag.blocks());
        self.0.resize(bag.folds.len(), 0);
        blocks.map(self.0.chunks_mut(blocks.rows), |first, leaves| {
            small.route(&columns, first, leaves);
            then(first, leaves)
        })
    }

    /// Adds the tree to every row's scores, times `sign`.
    pub fn apply(&mut self, tree: &Tree, matrix: &BinnedMatrix, bag: &mut Bag<'_>, sign: f32) {
        self.find((tree, matrix, bag), |_, _| ());
        self.add_steps(tree, bag, sign);
    }

    fn add_steps(&self, tree: &Tree, bag: &mut Bag<'_>, sign: f32) {
        let mut steps: Vec<f32> = tree.values.iter().map(|&value| sign * value as f32 * UNIT as f32).collect();
        steps.resize(256 * tree.outputs, 0.0);
        let blocks = bag.blocks();
        blocks.map(bag.scores.chunks_mut(blocks.rows * tree.outputs), |first, scores| {
            with_outputs!(tree.outputs, width => {
                let steps = &steps[..256 * width];
                for (scores, &leaf) in scores.chunks_exact_mut(width).zip(&self.0[first..]) {
                    add(scores, &steps[usize::from(leaf) * width..][..width]);
                }
            });
        });
    }

    /// Gives a tree's leaves the steps that suit these rows, and applies it. With `counts`, the rows set its covers too.
    pub fn fit(
        &mut self,
        tree: &mut Tree,
        (matrix, options): (&BinnedMatrix, &BoostingOptions),
        bag: &mut Bag<'_>,
        rows: &[Range<usize>],
        counts: bool,
    ) {
        let (outputs, count) = (tree.outputs, tree.leaves().count());
        let of_block = |first: usize, leaves: &[u8]| {
            let (mut sums, mut covers) = (vec![0.0; 256 * 2 * outputs], vec![0.0; 256]);
            let mut derivatives = vec![0.0; ROWS.min(leaves.len()) * 2 * outputs];
            let end = first + leaves.len();
            for rows in rows.iter().map(|rows| rows.start.clamp(first, end)..rows.end.clamp(first, end)) {
                for run in rows.clone().step_by(ROWS).map(|start| start..rows.end.min(start + ROWS)) {
                    let leaves = &leaves[run.start - first..run.end - first];
                    bag.derive(run.clone(), &mut derivatives);
                    add_by_leaf(leaves, &derivatives, &mut sums, outputs);
                    if counts {
                        add_weights(leaves, &bag.folds.weights[run], &mut covers);
                    }
                }
            }
            (sums, covers)
        };
        let (sums, covers): (Vec<_>, Vec<_>) = self.find((tree, matrix, bag), of_block).into_iter().unzip();
        let sums = total(sums);
        tree.values = sums.chunks_exact(2 * outputs).take(count).flat_map(|sums| steps(options, bag, sums)).collect();
        let covers = if counts { total(covers) } else { tree.leaves().map(|leaf| leaf.cover).collect() };
        finish(tree, &covers[..count], &matrix.signs);
        self.add_steps(tree, bag, 1.0);
    }
}

fn add_by_leaf(leaves: &[u8], derivatives: &[f32], sums: &mut [f32], outputs: usize) {
    with_outputs!(outputs, outputs => {
        let width = 2 * outputs;
        let sums = &mut sums[..256 * width];
        for (&leaf, derivatives) in leaves.iter().zip(derivatives.chunks_exact(width)) {
            add(&mut sums[usize::from(leaf) * width..][..width], derivatives);
        }
    });
}

fn add_weights(leaves: &[u8], weights: &[f64], covers: &mut [f64]) {
    let covers = &mut covers[..256];
    leaves.iter().zip(weights).for_each(|(&leaf, weight)| covers[usize::from(leaf)] += weight);
}
