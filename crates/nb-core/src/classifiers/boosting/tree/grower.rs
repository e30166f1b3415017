//! Grows one bag's trees.

use std::ops::Range;

use super::histogram::{SPARE_GROUPS, Summands, add_rows, subtract};
use super::leaves::{self, Leaves};
use super::matrix::BinnedMatrix;
use super::node::{Tree, TreeSplit};
use super::split::SplitFinder;
use crate::classifiers::boosting::bag::{Bag, add};
use crate::classifiers::boosting::blocks::total;
use crate::classifiers::boosting::booster::WeakLearner;
use crate::classifiers::boosting::options::BoostingOptions;
use crate::classifiers::boosting::with_outputs;
use crate::math::random::SplitMix;

/// On a long table, a tree chooses its splits on about so many rows, which are drawn in runs. All rows set its leaves.
const MOST_DRAWN: f64 = 80_000.0;
const RUN: usize = 32;
/// The merit that the most favoured column starts with, and the share of its merit that a column keeps when it is drawn.
const FIRST_MERIT: f32 = 1000.0;
const KEPT_MERIT: f32 = 0.8;

pub struct Grower<'a> {
    pub trees: Vec<Tree>,
    matrix: &'a BinnedMatrix,
    /// The same [by row](BinnedMatrix::by_row).
    by_row: &'a [u8],
    options: &'a BoostingOptions,
    /// How many more bytes its trees may take in a file.
    room: usize,
    random: SplitMix,
    /// The attributes that this tree may use, each with the place of its first group in a histogram.
    chosen: Vec<(usize, usize)>,
    histogram_groups: usize,
    /// By column, what its splits have gained of late.
    merits: Vec<f32>,
    /// The rows that this tree has drawn, with their groups and derivatives.
    sample: Sample,
    covers: Vec<f64>,
    finder: SplitFinder,
    leaves: Leaves,
    spare: Vec<u32>,
}

/// Some rows, copied together so that they stay in the cache.
#[derive(Default)]
struct Sample {
    /// By row and column.
    groups: Vec<u8>,
    /// As in a bag.
    derivatives: Vec<f32>,
    weights: Vec<f64>,
}

impl<'a> Grower<'a> {
    pub fn new(
        (matrix, by_row): (&'a BinnedMatrix, &'a [u8]),
        favoured: &[usize],
        options: &'a BoostingOptions,
        room: usize,
        random: SplitMix,
    ) -> Self {
        let mut merits = vec![0.0; matrix.sizes.len()];
        favoured
            .iter()
            .enumerate()
            .rev()
            .for_each(|(place, &column)| merits[column] = FIRST_MERIT / (place + 1) as f32);
        Self {
            trees: Vec::new(),
            matrix,
            by_row,
            options,
            room,
            random,
            chosen: Vec::new(),
            histogram_groups: 0,
            merits,
            sample: Sample::default(),
            covers: Vec::new(),
            finder: SplitFinder::new(options),
            leaves: Leaves::default(),
            spare: Vec::new(),
        }
    }

    /// Where a tree cannot draw its share of the columns, it draws half of its own among those with most merit. Columns
    /// that matter only together then meet.
    fn choose_columns(&mut self) {
        let mut columns: Vec<usize> = (0..self.matrix.sizes.len()).collect();
        let share = (columns.len() as f64 * self.options.column_share).ceil() as usize;
        let most = self.options.max_columns;
        let by_merit = if share > most { most / 2 } else { 0 };
        if by_merit > 0 {
            columns.sort_by(|&a, &b| self.merits[a].total_cmp(&self.merits[b]));
        }
        self.chosen.clear();
        self.histogram_groups = 0;
        for drawn in 0..share.clamp(4, most).min(columns.len()) {
            let among = if drawn < by_merit { most * 3 / 4 - drawn } else { columns.len() };
            let column = columns.remove(columns.len() - 1 - self.random.below(among));
            self.merits[column] *= KEPT_MERIT;
            self.chosen.push((column, self.histogram_groups));
            self.histogram_groups += self.matrix.sizes[column];
        }
    }

    /// Copies a share of the training rows to the sample. Rows lie in no order within
    /// a class and a fold, so a run of them is as good as any, and quicker to read.
    fn draw_runs(&mut self, bag: &Bag<'_>, share: f64) -> Vec<u32> {
        let (columns, width) = (self.matrix.sizes.len(), 2 * bag.outputs());
        let runs = |rows: Range<usize>| rows.clone().step_by(RUN).map(move |first| first..rows.end.min(first + RUN));
        let Sample { groups, derivatives, weights } = &mut self.sample;
        groups.clear();
        weights.clear();
        derivatives.clear();
        for run in bag.training().into_iter().flat_map(runs).filter(|_| self.random.uniform() < share) {
            groups.extend_from_slice(&self.by_row[run.start * columns..run.end * columns]);
            derivatives.resize((weights.len() + run.len()) * width, 0.0);
            bag.derive(run.clone(), &mut derivatives[weights.len() * width..]);
            weights.extend_from_slice(&bag.folds.weights[run]);
        }
        (0..weights.len() as u32).collect()
    }

    fn draw_rows(&mut self, bag: &mut Bag<'_>) -> Vec<u32> {
        bag.refresh();
        let mut rows = vec![0; bag.folds.len() + 1];
        let mut drawn = 0;
        for row in bag.training().into_iter().flatten() {
            rows[drawn] = row as u32;
            drawn += usize::from(self.random.uniform() < self.options.subsample);
        }
        rows.truncate(drawn);
        rows
    }

    /// The rows that those drawn are counted among, with their weights.
    fn summands<'b>(&'b self, bag: &'b Bag<'_>) -> (Summands<'b>, &'b [f64]) {
        let (groups, derivatives, weights) = match &self.sample {
            Sample { weights, .. } if weights.is_empty() => (self.by_row, &bag.derivatives, &bag.folds.weights),
            Sample { groups, derivatives, weights } => (&groups[..], derivatives, weights),
        };
        let (columns, outputs) = (self.matrix.sizes.len(), bag.outputs());
        (Summands { groups, columns, derivatives, outputs, chosen: &self.chosen }, weights)
    }

    /// These rows' gradients and hessians, summed in each group of each chosen attribute.
    fn histogram(&self, bag: &Bag<'_>, rows: &[u32]) -> Vec<f32> {
        let size = (self.histogram_groups + SPARE_GROUPS) * 2 * bag.outputs();
        let of_block = |_, rows: &[u32]| {
            let mut sums = vec![0.0; size];
            add_rows(&self.summands(bag).0, rows, &mut sums);
            sums
        };
        let blocks = bag.blocks().for_sums(size);
        if rows.len() <= blocks.rows {
            of_block(0, rows)
        } else {
            total(blocks.map(rows.chunks(blocks.rows), of_block))
        }
    }

    /// The best split, if any gains.
    fn best_split(&mut self, histogram: &[f32], whole: &[f32]) -> Option<TreeSplit> {
        let finder = &mut self.finder;
        finder.start(whole);
        let mut best = (0.0, None);
        for &(attribute, start) in &self.chosen {
            let sums = &histogram[start * whole.len()..][..self.matrix.sizes[attribute] * whole.len()];
            finder.sign = self.matrix.signs[attribute].map(|sign| sign as f32);
            let (gain, condition) =
                if self.matrix.ordered[attribute] { finder.by_order(sums) } else { finder.by_category(sums) };
            let merit = gain * (1.0 - self.options.random_strength * self.random.uniform() as f32);
            if merit > best.0 {
                best = (merit, Some(TreeSplit { attribute: attribute as u32, condition }));
            }
        }
        best.1.inspect(|split| self.merits[split.attribute as usize] += best.0)
    }

    /// Appends the branch for these rows, whose histogram it is given unless it must be a leaf.
    fn grow(&mut self, bag: &Bag<'_>, rows: &mut [u32], histogram: Option<Vec<f32>>, depth: usize, tree: &mut Tree) {
        let options = self.options;
        let mut whole = vec![0.0; 2 * tree.outputs];
        let derivatives = self.summands(bag).0.derivatives;
        with_outputs!(tree.outputs, width => match &histogram {
            Some(sums) => sums.chunks_exact(2 * width).take(self.matrix.sizes[self.chosen[0].0]).for_each(|sums| add(&mut whole, sums)),
            None => rows.iter().for_each(|&row| add(&mut whole[..2 * width], &derivatives[row as usize * 2 * width..][..2 * width])),
        });
        let may_split = whole[tree.outputs..].iter().sum::<f32>() >= 2.0 * options.min_hessian;
        let split = histogram.filter(|_| may_split).and_then(|sums| Some((self.best_split(&sums, &whole)?, sums)));
        let Some((rule, mut larger)) = split else {
            let weights = self.summands(bag).1;
            let weight = || rows.iter().map(|&row| weights[row as usize]).sum();
            self.covers.push(if bag.folds.is_weighted { weight() } else { rows.len() as f64 });
            return tree.push_leaf(leaves::steps(options, bag, &whole));
        };
        let mut spare = std::mem::take(&mut self.spare);
        let Summands { groups, columns, .. } = self.summands(bag).0;
        let count = rule.partition(|row| groups[row * columns + rule.attribute as usize], rows, &mut spare);
        self.spare = spare;
        let (left, right) = rows.split_at_mut(count);
        let [of_left, of_right] = if depth + 1 < options.max_depth {
            let is_left_smaller = left.len() <= right.len();
            let smaller = self.histogram(bag, if is_left_smaller { left } else { right });
            subtract(&mut larger[..self.histogram_groups * whole.len()], &smaller);
            if is_left_smaller { [Some(smaller), Some(larger)] } else { [Some(larger), Some(smaller)] }
        } else {
            [None, None]
        };
        let split = tree.push_split(rule, 0.0);
        self.grow(bag, left, of_left, depth + 1, tree);
        tree.start_right(split);
        self.grow(bag, right, of_right, depth + 1, tree);
    }
}

impl WeakLearner for Grower<'_> {
    type Checkpoint = usize;

    fn round(&mut self, bag: &mut Bag<'_>) -> bool {
        self.choose_columns();
        let affordable = MOST_DRAWN / (bag.folds.len() - bag.held_out.len()) as f64;
        let is_long = affordable < self.options.subsample;
        let mut rows = if is_long { self.draw_runs(bag, affordable) } else { self.draw_rows(bag) };
        let mut tree = Tree { outputs: bag.outputs(), ..Tree::default() };
        let histogram = self.histogram(bag, &rows);
        self.grow(bag, &mut rows, Some(histogram), 0, &mut tree);
        let covers = std::mem::take(&mut self.covers);
        leaves::finish(&mut tree, &covers, &self.matrix.signs);
        if is_long {
            let rows = bag.training();
            self.leaves.fit(&mut tree, (self.matrix, self.options), bag, &rows, false);
        } else {
            self.leaves.apply(&tree, self.matrix, bag, 1.0);
        }
        self.room = self.room.saturating_sub(tree.stored_bytes());
        self.trees.push(tree);
        self.room > 0
    }

    fn checkpoint(&self) -> usize {
        self.trees.len()
    }

    fn restore(&mut self, &checkpoint: &usize, bag: &mut Bag<'_>) {
        self.trees.drain(checkpoint..).for_each(|tree| self.leaves.apply(&tree, self.matrix, bag, -1.0));
    }
}
