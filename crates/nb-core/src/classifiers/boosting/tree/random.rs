//! Deep, randomised trees, after Geurts, Ernst and Wehenkel (2006), "Extremely randomized trees", Machine Learning 63.
//!
//! They find a row's near neighbours. A leaf holds its classes' weights. Its value is the logarithm of their shares, drawn
//! towards its parent's, so the forest is a sum of trees as the boosted ones are.

use std::sync::{Mutex, OnceLock, PoisonError};

use serde::{Deserialize, Serialize};

use super::forest::Forest;
use super::layout::LazyLayout;
use super::matrix::BinnedMatrix;
use super::node::{Condition, NodeKind, Tree, TreeSplit, UNIT, shortened, with_condition};
use crate::binning::shrinkage::ThinBins;
use crate::binning::summary::TrainingSummary;
use crate::classifiers::boosting::fine_bins::FineBins;
use crate::classifiers::boosting::folds::Folds;
use crate::classifiers::boosting::loss::Outputs;
use crate::data::counts::{Number, is_weight};
use crate::math::random::{SplitMix, mix};
use crate::math::single;
use crate::{Error, Training};

const DEEPEST: usize = 40;
/// A tree learns from at most so many rows, and a node chooses its split on at most so many.
const MOST_ROWS: usize = 60_000;
const MOST_TRIED_ROWS: usize = 256;
/// A long table's rows are drawn in runs, which are quicker to read.
const RUN: usize = 64;
/// What the heaviest of those counts as. All of them together fit 32 bits.
const HEAVIEST: f64 = 1_048_576.0;
/// A node is split only if it has more than this share of its tree's rows.
const LEAST_SHARE: f64 = 1.0 / 5000.0;
/// The trees of all the folds together, and of the finished forest at most.
const TREES: usize = 250;
/// The values of the finished forest, which take 4 bytes each of memory.
const MOST_VALUES: usize = 10_000_000;
const BACKOFF: f64 = 0.5;
/// Added to each class's share over its prior, so that no one tree can rule a class out. Stored forests depend on it.
const FLOOR: f32 = 0.02;

/// A tree as a file holds it, each node before its left and then its right branch.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct CountedTree {
    /// A split is its two [words](TreeSplit::words). A leaf is 0, the number of its classes, and those classes.
    words: Vec<i32>,
    /// The weight of each of those classes in its leaf.
    weights: Vec<Number>,
}

/// What a file holds of a random forest. These keys are frozen.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct RandomForest {
    groups: Vec<Vec<u8>>,
    #[serde(default, skip_serializing_if = "ThinBins::is_empty")]
    thin: ThinBins,
    /// How many imagined rows a node has in its parent's shares.
    backoff: f64,
    trees: Vec<CountedTree>,
    #[serde(skip)]
    valued: OnceLock<Option<Forest>>,
}

impl PartialEq for RandomForest {
    fn eq(&self, other: &Self) -> bool {
        (&self.groups, &self.thin, self.backoff, &self.trees)
            == (&other.groups, &other.thin, other.backoff, &other.trees)
    }
}

struct RandomGrower<'a> {
    matrix: &'a BinnedMatrix,
    folds: &'a Folds,
    /// The columns that may be split on, and how many a node tries.
    columns: Vec<usize>,
    tries: usize,
    fewest_rows: usize,
    random: SplitMix,
    spare: Vec<u32>,
    tried: TriedRows,
    tree: CountedTree,
}

/// The rows that a node chooses its split on, sorted by class.
#[derive(Default)]
struct TriedRows {
    rows: Vec<u32>,
    /// Whole numbers, which are quicker to add up.
    weights: Vec<u32>,
    /// For each class, where its rows end and what they weigh.
    classes: Vec<(usize, u32)>,
}

impl TriedRows {
    fn take(&mut self, all: &[u32], folds: &Folds) {
        self.rows.clear();
        self.rows.extend(all.iter().step_by(all.len().div_ceil(MOST_TRIED_ROWS)));
        let weights = self.rows.iter().map(|&row| folds.weights[row as usize]);
        let unit = HEAVIEST / weights.clone().fold(0.0, |most, weight| if weight > most { weight } else { most });
        self.weights.clear();
        self.weights.extend(weights.map(|weight| (weight * unit + 0.5) as u32));
        self.classes.clear();
        let mut end = 0;
        for run in self.rows.chunk_by(|&a, &b| folds.labels[a as usize] == folds.labels[b as usize]) {
            end += run.len();
            self.classes.push((end, self.weights[end - run.len()..end].iter().sum()));
        }
    }

    /// The weight of the rows less Gini's impurity, on both sides together, and whether each side has one class.
    #[inline(always)]
    fn purity(&self, goes_left: impl Fn(usize) -> bool) -> (f32, bool) {
        let (mut sums, mut squares, mut start, mut kinds) = ([1e-9; 2], [0.0; 2], 0, [0; 2]);
        for &(end, whole) in &self.classes {
            let rows = self.rows[start..end].iter().zip(&self.weights[start..end]);
            let left: u32 = rows.map(|(&row, weight)| weight * u32::from(goes_left(row as usize))).sum();
            for (side, weight) in [left as f32, (whole - left) as f32].into_iter().enumerate() {
                (sums[side], squares[side]) = (sums[side] + weight, squares[side] + weight * weight);
                kinds[side] += u32::from(weight > 0.0);
            }
            start = end;
        }
        (squares[0] / sums[0] + squares[1] / sums[1], kinds == [1, 1])
    }
}

impl RandomGrower<'_> {
    /// A split that parts two random ones of the tried rows, unless they are all alike in this column.
    fn draw_split(&mut self, column: usize) -> Option<TreeSplit> {
        let (groups, rows) = (&self.matrix.groups[column][..], &self.tried.rows);
        let first = groups[rows[self.random.below(rows.len())] as usize];
        let (before, after) = rows.split_at(self.random.below(rows.len()));
        let other = |rows: &[u32]| rows.iter().map(|&row| groups[row as usize]).find(|&group| group != first);
        let second = other(after).or_else(|| other(before))?;
        let (lower, upper) = (first.min(second), first.max(second));
        let condition = if self.matrix.ordered[column] {
            let last = lower + self.random.below(usize::from(upper - lower)) as u8;
            Condition::UpTo { last, missing_goes_left: (lower == 0) | (self.random.below(2) == 0) }
        } else {
            Condition::Among((self.random.below(1 << self.matrix.sizes[column]) as u32 | 1 << lower) & !(1 << upper))
        };
        Some(TreeSplit { attribute: column as u32, condition })
    }

    /// The best by Gini's impurity of some random splits. The rows are sorted by class.
    fn best_split(&mut self, rows: &[u32]) -> Option<TreeSplit> {
        self.tried.take(rows, self.folds);
        let mut best = (f32::MIN, None);
        let mut tried = 0;
        for drawn in 0..self.columns.len().min(8 * self.tries) {
            let place = drawn + self.random.below(self.columns.len() - drawn);
            self.columns.swap(drawn, place);
            let Some(split) = self.draw_split(self.columns[drawn]) else { continue };
            let groups = &self.matrix.groups[split.attribute as usize][..];
            let (purity, is_pure) = with_condition!(split.condition, condition => self.tried.purity(|row| condition.goes_left(groups[row])));
            best = if purity > best.0 { (purity, Some(split)) } else { best };
            tried += 1;
            if tried == self.tries || is_pure {
                break;
            }
        }
        best.1
    }

    fn grow(&mut self, rows: &mut [u32], depth: usize) {
        let labels = &self.folds.labels;
        let is_mixed = labels[rows[0] as usize] != labels[rows[rows.len() - 1] as usize];
        let may_split = is_mixed && rows.len() >= self.fewest_rows && depth < DEEPEST;
        if let Some(split) = may_split.then(|| self.best_split(rows)).flatten() {
            self.tree.words.extend(split.words());
            let groups = &self.matrix.groups[split.attribute as usize][..];
            let count = split.partition(|row| groups[row], rows, &mut self.spare);
            let (left, right) = rows.split_at_mut(count);
            self.grow(left, depth + 1);
            return self.grow(right, depth + 1);
        }
        let classes = || rows.chunk_by(|&a, &b| labels[a as usize] == labels[b as usize]);
        self.tree.words.extend([0, classes().count() as i32]);
        self.tree.words.extend(classes().map(|run| labels[run[0] as usize] as i32));
        self.tree.weights.extend(classes().map(|run| Number(shortened(self.folds.weight_of(run)))));
    }
}

/// Reads a counted tree's branches.
struct BranchReader<'a> {
    words: &'a [i32],
    weights: &'a [Number],
    classes: usize,
    tree: Tree,
    /// By node and class.
    counts: Vec<f32>,
}

impl BranchReader<'_> {
    fn read(&mut self, depth: usize) -> Option<()> {
        let node = self.tree.nodes.len();
        let &[first, second] = self.words.split_off(..2)? else { return None };
        self.counts.resize((node + 1) * self.classes, 0.0);
        if first == 0 {
            let count = usize::try_from(second).ok()?;
            for (&class, weight) in self.words.split_off(..count)?.iter().zip(self.weights.split_off(..count)?) {
                *self.counts[node * self.classes..].get_mut(class as usize)? =
                    is_weight(weight.0).then_some(weight.0 as f32)?;
            }
            self.tree.push_leaf(std::iter::repeat_n(0, self.tree.outputs));
            return Some(());
        }
        self.tree.push_split(TreeSplit::of_words(first, second).filter(|_| depth < DEEPEST)?, 0.0);
        self.read(depth + 1)?;
        let right = self.tree.nodes.len();
        self.tree.start_right(node);
        self.read(depth + 1)?;
        for class in 0..self.classes {
            self.counts[node * self.classes + class] =
                self.counts[(node + 1) * self.classes + class] + self.counts[right * self.classes + class];
        }
        Some(())
    }
}

impl CountedTree {
    fn leaves(&self) -> usize {
        // A split and a leaf have two words each, besides the leaf's classes.
        (self.words.len() - self.weights.len()).div_ceil(4)
    }

    /// About how many it takes in a file.
    fn bytes(&self) -> usize {
        5 * self.words.len() / 2
            + self.weights.iter().map(|weight| if weight.0.fract() == 0.0 { 2 } else { 8 }).sum::<usize>()
    }

    /// With what each leaf adds to the log prior. Nothing if it is malformed.
    fn valued(&self, summary: &TrainingSummary, outputs: &Outputs, backoff: f32) -> Option<Tree> {
        let classes = summary.classes();
        let tree = Tree { outputs: outputs.len(), ..Tree::default() };
        let mut reader = BranchReader { words: &self.words, weights: &self.weights, classes, tree, counts: Vec::new() };
        reader.read(0).filter(|()| reader.words.is_empty())?;
        let BranchReader { mut tree, counts, .. } = reader;
        let prior: Vec<f32> = summary.class_weights.iter().map(|weight| (weight / summary.rows()) as f32).collect();
        // Each node's place holds its parent's shares until its turn.
        let mut shares = prior.repeat(tree.nodes.len());
        let mut covers = Vec::new();
        for node in 0..tree.nodes.len() {
            let own = node * classes..(node + 1) * classes;
            let weight: f32 = counts[own.clone()].iter().sum();
            let drawn = shares[own.clone()].iter_mut().zip(&counts[own.clone()]);
            drawn.for_each(|(share, count)| *share = (count + backoff * *share) / (weight + backoff));
            match tree.nodes[node].kind {
                NodeKind::Split { right, .. } => {
                    [node + 1, right as usize]
                        .into_iter()
                        .for_each(|child| shares.copy_within(own.clone(), child * classes));
                }
                NodeKind::Leaf { first_value } => {
                    let log = |class: usize| {
                        single::log(shares[own.start + class] / prior[class].max(f32::MIN_POSITIVE) + FLOOR)
                    };
                    let reference = outputs.reference.map_or(0.0, log);
                    let values = tree.values[first_value as usize..].iter_mut().zip(&outputs.classes);
                    values.for_each(|(value, &class)| *value = ((log(class) - reference) / UNIT as f32).round() as i32);
                    covers.push(weight.into());
                }
            }
        }
        tree.set_covers(&covers);
        Some(tree)
    }
}

/// Grows trees on some of the folds.
pub struct RandomTrees<'a> {
    pub training: &'a Training<'a>,
    pub columns: FineBins<'a>,
    pub matrix: &'a BinnedMatrix,
    pub folds: &'a Folds,
}

impl RandomTrees<'_> {
    /// Monotone columns take no part.
    pub fn usable(&self) -> Vec<usize> {
        (0..self.matrix.sizes.len()).filter(|&column| self.matrix.signs[column].is_none()).collect()
    }

    fn by_class(&self, rows: impl Iterator<Item = usize>) -> Vec<u32> {
        let mut rows: Vec<u32> = rows.map(|row| row as u32).collect();
        rows.sort_by_key(|&row| self.folds.labels[row as usize]);
        rows
    }

    fn tree(&self, rows: &[u32], number: usize) -> CountedTree {
        let mut random = SplitMix::new(mix(!self.training.seed) ^ number as u64);
        let stride = rows.len().div_ceil(MOST_ROWS);
        let runs = rows.chunks(stride * RUN).filter_map(|runs| runs.chunks(RUN).nth(random.below(stride)));
        let mut rows: Vec<u32> = runs.flatten().copied().collect();
        let columns = self.usable();
        let mut grower = RandomGrower {
            matrix: self.matrix,
            folds: self.folds,
            tries: ((1.5 * (columns.len() as f64).sqrt()).ceil() as usize).max(2),
            columns,
            fewest_rows: (rows.len() as f64 * LEAST_SHARE) as usize,
            random,
            spare: Vec::new(),
            tried: TriedRows::default(),
            tree: CountedTree::default(),
        };
        grower.grow(&mut rows, 0);
        grower.tree
    }

    /// What forests without each of the first `bags` folds add to its rows' prior, by row and output; and how many trees
    /// the finished forest has room for in so many `bytes`.
    pub fn out_of_fold(&self, bags: usize, bytes: usize) -> Result<(Vec<f64>, usize), Error> {
        let Self { folds, columns, .. } = *self;
        let outputs = folds.outputs.len();
        let trees = (TREES / bags).clamp(24, 64);
        let (mut scores, mut room) = (Vec::new(), TREES);
        for (fold, held_out) in folds.all.iter().take(bags).enumerate() {
            let rows = self.by_class(folds.around(held_out).into_iter().flatten());
            let sums = Mutex::new(vec![0_i64; held_out.len() * outputs]);
            let of_tree = |at: usize| {
                let counted = self.tree(&rows, (fold + 1) << 16 | at);
                let mut values = vec![0; held_out.len() * outputs];
                if let Some(tree) = counted.valued(columns.summary, &folds.outputs, BACKOFF as f32) {
                    let mut rows: Vec<u32> = held_out.clone().map(|row| row as u32).collect();
                    tree.descend(0, &self.matrix.groups, &mut rows, &mut Vec::new(), &mut |leaf, rows| {
                        for &row in rows {
                            values[(row as usize - held_out.start) * outputs..][..outputs]
                                .copy_from_slice(tree.leaf_values(leaf));
                        }
                    });
                }
                let mut sums = sums.lock().unwrap_or_else(PoisonError::into_inner);
                sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += i64::from(value));
                (bytes / counted.bytes()).min(MOST_VALUES / (outputs * counted.leaves()))
            };
            let rooms = self.training.map_until_cancelled(trees, of_tree)?;
            let sums = sums.into_inner().unwrap_or_else(PoisonError::into_inner);
            scores.extend(sums.into_iter().map(|sum| sum as f64 * UNIT / trees as f64));
            // A tree on all the rows is larger.
            room = room.min(rooms.iter().sum::<usize>() / trees * rows.len() / folds.learnable.len());
        }
        Ok((scores, room.max(1)))
    }

    pub fn fit(&self, trees: usize) -> Result<RandomForest, Error> {
        let rows = self.by_class(self.folds.learnable.clone());
        let trees = self.training.map_until_cancelled(trees, |at| self.tree(&rows, at))?;
        Ok(RandomForest {
            groups: self.matrix.group_of_slot.clone(),
            thin: self.columns.thin_bins(&self.matrix.signs),
            backoff: BACKOFF,
            trees,
            valued: OnceLock::new(),
        })
    }
}

impl RandomForest {
    /// The same trees with values in their leaves. Nothing if one is malformed.
    pub fn valued(&self, summary: &TrainingSummary) -> Option<&Forest> {
        self.valued.get_or_init(|| self.with_values(summary)).as_ref()
    }

    fn with_values(&self, summary: &TrainingSummary) -> Option<Forest> {
        let outputs = Outputs::new(summary);
        let backoff = (1e-3..1e6).contains(&self.backoff).then_some(self.backoff as f32)?;
        let trees: Vec<Tree> =
            self.trees.iter().map(|tree| tree.valued(summary, &outputs, backoff)).collect::<Option<_>>()?;
        Some(Forest {
            groups: self.groups.clone(),
            bags: trees.len() as u32,
            trees,
            thin: self.thin.clone(),
            has_true_covers: true,
            is_settled: false,
            layout: LazyLayout::default(),
        })
    }
}
