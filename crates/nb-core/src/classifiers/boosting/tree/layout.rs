//! A forest's trees laid out for prediction alone.
//!
//! Many rows are [routed](SmallTree) through the small trees together. Otherwise a row walks down several trees at once,
//! without a branch, so that the processor waits for their nodes side by side.

use std::sync::OnceLock;

use super::node::{Condition, NodeKind, Tree};
use super::routing::{ROWS, SmallTree};
use crate::classifiers::boosting::with_outputs;

/// Set in a group whose value tells nothing.
pub const UNKNOWN: u16 = 1 << 8;
const LANES: usize = 8;
/// Fewer rows than this do not repay trying every split.
const FEWEST_ROUTED: usize = 32;

/// Either kind of split as one test. A leaf sends every row right, to itself.
#[derive(Clone, Copy, Default)]
struct Step {
    /// From 1, since a row starts with a cell for the leaves to read.
    column: u32,
    right: u32,
    set: u32,
    /// The first of a run of groups that go left, and how many they are.
    first: u16,
    length: u16,
}

pub struct Layout {
    /// For each column that is split on, its number, and for an attribute the group of each slot.
    pub columns: Vec<(usize, Vec<u16>)>,
    steps: Vec<Step>,
    /// By step, a leaf's first value in its tree.
    first_values: Vec<u32>,
    /// Each tree's place in the forest, and its first step. The small ones come first.
    roots: Vec<(usize, u32)>,
    small: Vec<SmallTree>,
}

/// Made when it is first needed. A copy starts without it, since a forest is copied to be changed.
#[derive(Default)]
pub struct LazyLayout(pub OnceLock<Layout>);

impl Clone for LazyLayout {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl PartialEq for LazyLayout {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl std::fmt::Debug for LazyLayout {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("..")
    }
}

/// Adds a row's mean leaf below `node`. Where its value is unknown it goes down both sides, as the training rows did, and
/// so acts as the average value.
fn add_mean(tree: &Tree, node: usize, group: &impl Fn(u32) -> u16, share: f64, sums: &mut [f64]) {
    match tree.nodes[node].kind {
        NodeKind::Leaf { first_value } => {
            sums.iter_mut()
                .zip(tree.leaf_values(first_value))
                .for_each(|(sum, &value)| *sum += share * f64::from(value));
        }
        NodeKind::Split { rule, right, left_share } if group(rule.attribute) & UNKNOWN > 0 => {
            add_mean(tree, node + 1, group, share * left_share, sums);
            add_mean(tree, right as usize, group, share * (1.0 - left_share), sums);
        }
        NodeKind::Split { rule, right, .. } => {
            let is_left = rule.condition.goes_left(group(rule.attribute) as u8);
            add_mean(tree, if is_left { node + 1 } else { right as usize }, group, share, sums);
        }
    }
}

impl Layout {
    /// `groups_of` gives a column's groups by slot.
    pub fn new(trees: &[Tree], groups_of: impl Fn(usize) -> Vec<u16>) -> Self {
        let (mut steps, mut first_values) = (Vec::new(), Vec::new());
        let (mut roots, mut deep, mut small) = (Vec::new(), Vec::new(), Vec::new());
        let mut is_used = Vec::new();
        for (at, tree) in trees.iter().enumerate() {
            let root = steps.len() as u32;
            let routed = SmallTree::new(tree);
            if routed.is_some() { &mut roots } else { &mut deep }.push((at, root));
            small.extend(routed);
            for node in &tree.nodes {
                let mut step = Step { right: steps.len() as u32, ..Step::default() };
                match node.kind {
                    NodeKind::Leaf { first_value } => first_values.push(first_value),
                    NodeKind::Split { rule, right, .. } => {
                        is_used.resize(is_used.len().max(rule.attribute as usize + 1), false);
                        is_used[rule.attribute as usize] = true;
                        first_values.push(0);
                        (step.column, step.right) = (rule.attribute + 1, root + right);
                        match rule.condition {
                            Condition::Among(set) => step.set = set,
                            Condition::UpTo { last, missing_goes_left } => {
                                step.first = u16::from(!missing_goes_left);
                                step.length = u16::from(last) + 1 - step.first;
                            }
                        }
                    }
                }
                steps.push(step);
            }
        }
        roots.extend(deep);
        let used = (0..is_used.len()).filter(|&column| is_used[column]);
        Self { columns: used.map(|column| (column, groups_of(column))).collect(), steps, first_values, roots, small }
    }

    /// The step that a row ends at from each root, with [`UNKNOWN`] set if it met such a value on its way.
    #[inline(always)]
    fn walk(&self, mut places: [u32; LANES], row: &[u16]) -> [(u32, u16); LANES] {
        let mut met = [0; LANES];
        loop {
            let mut columns = 0;
            for (place, met) in places.iter_mut().zip(&mut met) {
                let step = self.steps[*place as usize];
                let group = row[step.column as usize];
                let is_left =
                    (group.wrapping_sub(step.first) < step.length) | (step.set.wrapping_shr(group.into()) & 1 == 1);
                *place = std::hint::select_unpredictable(is_left, *place + 1, step.right);
                (*met, columns) = (*met | group, columns | step.column);
            }
            if columns == 0 {
                return std::array::from_fn(|lane| (places[lane], met[lane] & UNKNOWN));
            }
        }
    }

    /// Adds the trees with these `roots` to the sums of some rows.
    fn add_walked(&self, trees: &[Tree], roots: &[(usize, u32)], of: &GroupedRows, rows: &[usize], sums: &mut [f64]) {
        let width = self.columns.last().map_or(0, |last| last.0 + 1) + 1;
        let mut cells = vec![0; if roots.is_empty() { 0 } else { rows.len() * width }];
        for &(column, _) in &self.columns {
            cells.chunks_exact_mut(width).zip(rows).for_each(|(cells, &row)| cells[column + 1] = of.group(column, row));
        }
        for roots in roots.chunks(LANES) {
            let places = std::array::from_fn(|lane| roots[lane % roots.len()].1);
            for (cells, &row) in cells.chunks_exact(width).zip(rows) {
                for (&(tree, _), (leaf, met)) in roots.iter().zip(self.walk(places, cells)) {
                    let tree = &trees[tree];
                    let sums = &mut sums[row * tree.outputs..][..tree.outputs];
                    if met == UNKNOWN {
                        add_mean(tree, 0, &|column| cells[column as usize + 1], 1.0, sums);
                    } else {
                        let values = tree.leaf_values(self.first_values[leaf as usize]);
                        sums.iter_mut().zip(values).for_each(|(sum, &value)| *sum += f64::from(value));
                    }
                }
            }
        }
    }

    /// The sum of the trees' leaves, by row and output. Whole values add up exactly, so the way taken changes no bit.
    pub fn sums(&self, trees: &[Tree], outputs: usize, of: &GroupedRows, count: usize) -> Vec<f64> {
        let mut sums = vec![0.0; count * outputs];
        let groups: Vec<&[u8]> = of.groups.iter().map(Vec::as_slice).collect();
        let unknown: Vec<&Vec<bool>> = of.unknown.iter().filter(|rows| !rows.is_empty()).collect();
        for batch in (0..count).step_by(ROWS).map(|first| first..count.min(first + ROWS)) {
            let (known, others): (Vec<usize>, _) =
                batch.clone().partition(|&row| unknown.iter().all(|rows| !rows[row]));
            if known.len() < FEWEST_ROUTED.max(batch.len() / 8) {
                self.add_walked(trees, &self.roots, of, &Vec::from_iter(batch), &mut sums);
                continue;
            }
            let mut leaves = vec![0; batch.len()];
            for (small, &(tree, _)) in self.small.iter().zip(&self.roots) {
                small.route(&groups, batch.start, &mut leaves);
                add_leaves(&trees[tree], &leaves, &mut sums[batch.start * outputs..]);
            }
            self.add_walked(trees, &self.roots[self.small.len()..], of, &known, &mut sums);
            others.iter().for_each(|row| sums[row * outputs..][..outputs].fill(0.0));
            self.add_walked(trees, &self.roots, of, &others, &mut sums);
        }
        sums
    }
}

fn add_leaves(tree: &Tree, leaves: &[u8], sums: &mut [f64]) {
    let mut values: Vec<f64> = tree.values.iter().map(|&value| value.into()).collect();
    values.resize(256 * tree.outputs, 0.0);
    with_outputs!(tree.outputs, width => {
        let values = &values[..256 * width];
        for (sums, &leaf) in sums.chunks_exact_mut(width).zip(leaves) {
            sums.iter_mut().zip(&values[usize::from(leaf) * width..][..width]).for_each(|(sum, value)| *sum += value);
        }
    });
}

/// Some rows as the trees see them.
pub struct GroupedRows {
    /// By column and row; empty for a column that is not split on.
    pub groups: Vec<Vec<u8>>,
    /// The same for whether the value tells nothing; empty for a column without such a row.
    pub unknown: Vec<Vec<bool>>,
}

impl GroupedRows {
    fn group(&self, column: usize, row: usize) -> u16 {
        u16::from(self.groups[column][row]) | if self.unknown[column].get(row) == Some(&true) { UNKNOWN } else { 0 }
    }
}

#[cfg(test)]
mod tests {
    use super::super::node::TreeSplit;
    use super::*;
    use crate::math::random::SplitMix;

    fn grow(tree: &mut Tree, depth: usize, random: &mut SplitMix) {
        if depth == 0 || random.below(12) == 0 {
            return tree.push_leaf([0; 3].map(|_| random.below(2000) as i32 - 1000));
        }
        let condition = match random.below(3) {
            0 => Condition::Among(random.below(256) as u32),
            side => Condition::UpTo { last: random.below(8) as u8, missing_goes_left: side == 1 },
        };
        let split = tree.push_split(TreeSplit { attribute: random.below(5) as u32, condition }, 0.25);
        grow(tree, depth - 1, random);
        tree.start_right(split);
        grow(tree, depth - 1, random);
    }

    #[test]
    fn routing_and_walking_give_what_following_each_tree_gives() {
        let mut random = SplitMix::new(1);
        let mut trees = vec![Tree { outputs: 3, ..Tree::default() }; 22];
        trees.iter_mut().enumerate().for_each(|(at, tree)| grow(tree, at % 11 + at % 2, &mut random));
        let layout = Layout::new(&trees, |_| Vec::new());
        assert!((1..trees.len()).contains(&layout.small.len()));
        for count in [1, 31, 300] {
            let groups = Vec::from_iter((0..5).map(|_| Vec::from_iter((0..count).map(|_| random.below(8) as u8))));
            let mut rows = GroupedRows { groups, unknown: vec![Vec::new(); 5] };
            rows.unknown[2] = (0..count).map(|row| row % 5 == 3).collect();
            for (row, found) in layout.sums(&trees, 3, &rows, count).chunks(3).enumerate() {
                let (mut expected, group) = ([0.0; 3], |column| rows.group(column as usize, row));
                trees.iter().for_each(|tree| add_mean(tree, 0, &group, 1.0, &mut expected));
                assert!(found.iter().zip(expected).all(|(found, expected)| (found - expected).abs() < 1e-9), "{row}");
            }
        }
    }
}
