//! Exact Shapley values of trees, as Lundberg et al. (2020) define them: a column that is left out sends a row down both
//! sides of its splits, in the shares of the training rows.
//!
//! Let z be the product of those shares over a column's splits on the way to a leaf, and o be 1 if the row takes that way at
//! all of them, or else 0. The leaf gives the column its value times (o − z) times the integral from 0 to 1 of
//! Π (z + t (o − z)) over the other columns. That is a polynomial, so a few points give it exactly. The products at those
//! points are carried down the tree and their sums back up, for many rows at once, in single precision.

use super::node::{NodeKind, Tree};
use crate::math::quadrature::gauss_legendre;

const LANES: usize = 16;
/// So many rows go through the trees together.
const BLOCK: usize = 8 * LANES;
/// Enough for the deepest tree.
const MOST_POINTS: usize = 20;
/// Added to every product, since subnormal numbers are slow.
const TINY: f32 = 1e-24;
/// The credits move to double precision after so many trees.
const TREES_AT_ONCE: usize = 16;

type Lanes = [f32; LANES];

#[inline(always)]
fn lanes(of: impl FnMut(usize) -> f32) -> Lanes {
    std::array::from_fn(of)
}

/// The rows to explain.
pub struct Explicands<'a> {
    /// By column and row.
    pub groups: &'a [Vec<u8>],
    /// The same, or empty for a column whose values are all known. An unknown one is left out of every coalition.
    pub unknown: &'a [Vec<bool>],
    /// The row of each explicand.
    pub rows: &'a [u32],
    /// By explicand and output: what is explained is the sum of the outputs times these.
    pub directions: &'a [f64],
}

/// One block of rows on its way through a tree. Every list of lanes has a run of `chunks` for each of its items.
#[derive(Default)]
struct Walk {
    chunks: usize,
    /// The tree's points, with their weights.
    rule: Vec<(f32, f32)>,
    /// By column.
    groups: Vec<[u8; LANES]>,
    /// By column: 1 for a row whose value is known and has taken the way so far.
    hot: Vec<Lanes>,
    /// By column, z.
    shares: Vec<f32>,
    credits: Vec<Lanes>,
    /// By output.
    directions: Vec<Lanes>,
    /// By depth: the hot rows that a split sends left, and right.
    sides: Vec<[Lanes; 2]>,
    /// By depth, chunk and point.
    products: Vec<Lanes>,
    sums: Vec<Lanes>,
}

/// What an edge does at one point, to a row that takes it and to one that turns away there.
#[derive(Clone, Copy, Default)]
struct Edge {
    /// The change in the column's factor, less the edge's share, which is the change for every other row.
    ratios: [f32; 2],
    /// The change in (o − z) over that factor, times the point's weight.
    gains: [f32; 2],
}

impl Edge {
    #[inline(always)]
    fn new((t, weight): (f32, f32), z: f32, share: f32) -> Self {
        let [before, after] = [z, z * share].map(|z| z + t * (1.0 - z));
        let inverse = 1.0 / before;
        let so_far = (1.0 - z) * inverse;
        Self {
            ratios: [after * inverse - share, z * share * (1.0 - t) * inverse - share],
            gains: [weight * ((1.0 - z * share) / after - so_far), -weight * (1.0 / (1.0 - t) + so_far)],
        }
    }

    #[inline(always)]
    fn below(self, products: &Lanes, share: f32, [takes, turns]: [&Lanes; 2]) -> Lanes {
        lanes(|at| {
            let ratio = turns[at].mul_add(self.ratios[1], takes[at].mul_add(self.ratios[0], share));
            products[at].mul_add(ratio, TINY)
        })
    }

    #[inline(always)]
    fn gather(self, below: &Lanes, sums: &mut Lanes, gains: &mut [Lanes; 2]) {
        *sums = lanes(|at| sums[at] + below[at]);
        gains[0] = lanes(|at| below[at].mul_add(self.gains[0], gains[0][at]));
        gains[1] = lanes(|at| below[at].mul_add(self.gains[1], gains[1][at]));
    }
}

/// From a split's products at its depth, gives its sums there, and credits the columns of its branch.
#[multiversion::multiversion(targets("x86_64+avx512f+avx512bw+avx512vl+avx2+fma", "x86_64+avx2+fma"))]
fn visit(walk: &mut Walk, tree: &Tree, node: usize, depth: usize) {
    let NodeKind::Split { rule, right, left_share } = tree.nodes[node].kind else { return };
    let (chunks, points) = (walk.chunks, walk.rule.len());
    let column = rule.attribute as usize;
    let (own, level, size) = (column * chunks, depth * chunks, chunks * points);
    for chunk in 0..chunks {
        let (groups, hot) = (walk.groups[own + chunk], walk.hot[own + chunk]);
        let left = lanes(|at| if rule.condition.goes_left(groups[at]) { hot[at] } else { 0.0 });
        walk.sides[level + chunk] = [left, lanes(|at| hot[at] - left[at])];
    }
    walk.sums[depth * size..][..size].fill([0.0; LANES]);
    let z = walk.shares[column];
    let mut edges = [Edge::default(); MOST_POINTS];
    let edges = &mut edges[..points];
    for (side, (child, share)) in [(node + 1, left_share), (right as usize, 1.0 - left_share)].into_iter().enumerate() {
        let share = share as f32;
        edges.iter_mut().zip(&walk.rule).for_each(|(edge, &point)| *edge = Edge::new(point, z, share));
        let leaf = match tree.nodes[child].kind {
            NodeKind::Leaf { first_value } => Some(tree.leaf_values(first_value)),
            NodeKind::Split { .. } => None,
        };
        if leaf.is_none() {
            let (above, below) = walk.products[depth * size..].split_at_mut(size);
            for (chunk, (above, below)) in above.chunks_exact(points).zip(below.chunks_exact_mut(points)).enumerate() {
                let sides = walk.sides[level + chunk];
                for ((above, below), edge) in above.iter().zip(below).zip(&*edges) {
                    *below = edge.below(above, share, [&sides[side], &sides[1 - side]]);
                }
                walk.hot[own + chunk] = sides[side];
            }
            walk.shares[column] = z * share;
            visit(walk, tree, child, depth + 1);
        }
        let (sums, deeper) = walk.sums[depth * size..].split_at_mut(size);
        for (chunk, sums) in sums.chunks_exact_mut(points).enumerate() {
            let sides = walk.sides[level + chunk];
            let (takes, turns) = (sides[side], sides[1 - side]);
            let mut gains = [[0.0; LANES]; 2];
            if let Some(values) = leaf {
                let mut value = [0.0; LANES];
                for (output, &own) in values.iter().enumerate() {
                    let direction = walk.directions[output * chunks + chunk];
                    value = lanes(|at| direction[at].mul_add(own as f32, value[at]));
                }
                let products = &walk.products[depth * size + chunk * points..][..points];
                for ((products, sums), edge) in products.iter().zip(sums).zip(&*edges) {
                    let below = edge.below(products, share, [&takes, &turns]);
                    edge.gather(&lanes(|at| below[at] * value[at]), sums, &mut gains);
                }
            } else {
                for ((below, sums), edge) in deeper[chunk * points..].iter().zip(sums).zip(&*edges) {
                    edge.gather(below, sums, &mut gains);
                }
                walk.hot[own + chunk] = lanes(|at| takes[at] + turns[at]);
            }
            let credits = walk.credits[own + chunk];
            walk.credits[own + chunk] =
                lanes(|at| takes[at].mul_add(gains[0][at], turns[at].mul_add(gains[1][at], credits[at])));
        }
    }
    walk.shares[column] = z;
}

/// The most distinct columns, and the most splits, on a way from this node to a leaf. `uses` counts those above it.
fn extent(tree: &Tree, node: usize, uses: &mut [u8]) -> (usize, usize) {
    let NodeKind::Split { rule, right, .. } = tree.nodes[node].kind else { return (0, 0) };
    let column = rule.attribute as usize;
    uses[column] += 1;
    let [left, right] = [node + 1, right as usize].map(|child| extent(tree, child, uses));
    uses[column] -= 1;
    (left.0.max(right.0) + usize::from(uses[column] == 0), left.1.max(right.1) + 1)
}

impl Walk {
    fn new(of: &Explicands<'_>, first: usize, outputs: usize, depth: usize, points: usize) -> Self {
        let chunks = (of.rows.len() - first).min(BLOCK).div_ceil(LANES);
        // The last explicand fills the spare lanes.
        let explicand = |chunk: usize, at: usize| (first + chunk * LANES + at).min(of.rows.len() - 1);
        let row = |chunk: usize, at: usize| of.rows[explicand(chunk, at)] as usize;
        let runs = |items: usize| (0..items).flat_map(|item| (0..chunks).map(move |chunk| (item, chunk)));
        let columns = of.groups.len();
        let is_known = |column: usize, row: usize| of.unknown[column].get(row) != Some(&true);
        Self {
            chunks,
            rule: Vec::new(),
            groups: runs(columns)
                .map(|(column, chunk)| {
                    std::array::from_fn(|at| of.groups[column].get(row(chunk, at)).copied().unwrap_or(0))
                })
                .collect(),
            hot: runs(columns).map(|(column, chunk)| lanes(|at| is_known(column, row(chunk, at)).into())).collect(),
            shares: vec![1.0; columns],
            credits: vec![[0.0; LANES]; columns * chunks],
            directions: runs(outputs)
                .map(|(output, chunk)| lanes(|at| of.directions[explicand(chunk, at) * outputs + output] as f32))
                .collect(),
            sides: vec![[[0.0; LANES]; 2]; depth * chunks],
            products: vec![[1.0; LANES]; depth * chunks * points],
            sums: vec![[0.0; LANES]; depth * chunks * points],
        }
    }
}

/// The trees' summed values by column and explicand, in the units of their leaves.
pub fn shapley_values(trees: &[Tree], of: &Explicands<'_>) -> Vec<Vec<f64>> {
    let mut values = vec![vec![0.0; of.rows.len()]; of.groups.len()];
    let mut uses = vec![0; of.groups.len()];
    let extents: Vec<(usize, usize)> = trees.iter().map(|tree| extent(tree, 0, &mut uses)).collect();
    let (columns, depth) = extents.iter().fold((0, 0), |most, own| (own.0.max(most.0), own.1.max(most.1)));
    let in_singles = |count| gauss_legendre(count).into_iter().map(|point| (point.0 as f32, point.1 as f32)).collect();
    let rules: Vec<Vec<(f32, f32)>> = (0..=columns.div_ceil(2)).map(in_singles).collect();
    for first in (0..of.rows.len()).step_by(BLOCK).filter(|_| depth > 0) {
        let mut walk = Walk::new(of, first, trees[0].outputs, depth, columns.div_ceil(2));
        for (trees, extents) in trees.chunks(TREES_AT_ONCE).zip(extents.chunks(TREES_AT_ONCE)) {
            for (tree, extent) in trees.iter().zip(extents) {
                walk.rule.clone_from(&rules[extent.0.div_ceil(2)]);
                walk.products[..walk.chunks * walk.rule.len()].fill([1.0; LANES]);
                visit(&mut walk, tree, 0, 0);
            }
            for (values, credits) in values.iter_mut().zip(walk.credits.chunks_exact_mut(walk.chunks)) {
                let own = values[first..].iter_mut().zip(credits.as_flattened_mut());
                own.for_each(|(value, credit)| *value += f64::from(std::mem::take(credit)));
            }
        }
    }
    values
}

#[cfg(test)]
mod tests {
    use super::super::node::{Condition, TreeSplit};
    use super::*;
    use crate::math::random::SplitMix;

    const COLUMNS: usize = 7;

    fn grow(tree: &mut Tree, random: &mut SplitMix, depth: usize) {
        if depth == 0 || (tree.nodes.len() > 2 && random.below(5) == 0) {
            return tree.push_leaf([0, 1].map(|_| random.below(2000) as i32 - 1000));
        }
        let attribute = random.below(COLUMNS) as u32;
        let condition = match attribute % 2 {
            0 => Condition::Among(random.below(32) as u32),
            _ => Condition::UpTo { last: random.below(4) as u8, missing_goes_left: random.below(2) == 0 },
        };
        let split = tree.push_split(TreeSplit { attribute, condition }, 0.0);
        grow(tree, random, depth - 1);
        tree.start_right(split);
        grow(tree, random, depth - 1);
    }

    /// The tree's value when only the columns in the set `given` are known.
    fn worth(tree: &Tree, node: usize, row: &[u8], given: usize, direction: &[f64]) -> f64 {
        match tree.nodes[node].kind {
            NodeKind::Leaf { first_value } => {
                tree.leaf_values(first_value).iter().zip(direction).map(|(&value, by)| f64::from(value) * by).sum()
            }
            NodeKind::Split { rule, right, left_share } => {
                let goes_left = rule.condition.goes_left(row[rule.attribute as usize]);
                let left = if given >> rule.attribute & 1 == 1 { goes_left.into() } else { left_share };
                let [lower, upper] = [node + 1, right as usize].map(|child| worth(tree, child, row, given, direction));
                left * lower + (1.0 - left) * upper
            }
        }
    }

    #[test]
    fn values_are_the_sum_over_all_coalitions() {
        let mut random = SplitMix::new(1);
        let mut tree = |depth: usize| {
            let mut tree = Tree { outputs: 2, ..Tree::default() };
            grow(&mut tree, &mut random, depth);
            tree.set_covers(&Vec::from_iter((0..tree.leaves().count()).map(|_| random.below(20) as f64)));
            tree
        };
        let trees = [0, 1, 3, 6, 9].map(&mut tree);
        let rows: Vec<u32> = (0..BLOCK as u32 + 3).collect();
        let groups = Vec::from_iter((0..COLUMNS).map(|_| Vec::from_iter(rows.iter().map(|_| random.below(5) as u8))));
        let mut unknown = vec![Vec::new(); COLUMNS];
        unknown[3] = rows.iter().map(|row| row % 4 == 0).collect();
        let directions: Vec<f64> = (0..2 * rows.len()).map(|_| random.uniform() - 0.5).collect();
        let found = shapley_values(
            &trees,
            &Explicands { groups: &groups, unknown: &unknown, rows: &rows, directions: &directions },
        );

        let factorial = |n: usize| (1..=n).product::<usize>() as f64;
        for at in (0..rows.len()).step_by(5) {
            let row: Vec<u8> = groups.iter().map(|groups| groups[at]).collect();
            let known = if unknown[3][at] { !(1 << 3) } else { usize::MAX };
            let of_set = |set| trees.iter().map(|tree| worth(tree, 0, &row, set & known, &directions[2 * at..])).sum();
            let worths: Vec<f64> = (0..1 << COLUMNS).map(of_set).collect();
            for (column, found) in found.iter().enumerate() {
                let gain = |set: usize| {
                    let size = set.count_ones() as usize;
                    factorial(size) * factorial(COLUMNS - 1 - size) * (worths[set | 1 << column] - worths[set])
                };
                let others = (0..worths.len()).filter(|set| set >> column & 1 == 0);
                let expected = others.map(gain).sum::<f64>() / factorial(COLUMNS);
                assert!((found[at] - expected).abs() < 1e-3, "{at} {column}: {} {expected}", found[at]);
            }
        }
    }
}
