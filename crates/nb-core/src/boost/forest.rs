//! Small trees that add what the columns say only together.

use serde::{Deserialize, Serialize};

use super::columns::{Columns, Outputs};
use super::with_outputs;
use crate::Error;
use crate::query::Rows;

/// A leaf's values are whole multiples of this, which keeps the file short.
pub const UNIT: f64 = 1.0 / 4096.0;
/// A categorical attribute's groups are the bits of one word.
pub const MOST_CATEGORIES: usize = 31;
pub const DEEPEST: usize = 16;
/// Rows are sent down the trees this many at a time, so that they stay in the cache.
const BATCH: usize = 4096;

/// A tree is a list of words, each node before its left and then its right branch.
///
/// - A leaf is 0, then a value for each output.
/// - A split is its attribute counted from 1, its test, the percentage of rows that went left, and the
///   length of the left branch. For a number, the test is twice the last group that goes left, plus 1 if
///   missing goes left too. For a category, the attribute is negated, and the test has a bit for each group that goes left.
pub type Tree = Vec<i32>;
pub const SPLIT_WORDS: usize = 4;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Forest {
    /// For each attribute, the group of each slot.
    pub groups: Vec<Vec<u8>>,
    /// The trees are summed, then divided by this.
    pub bags: u32,
    pub trees: Vec<Tree>,
}

/// Moves the rows that go left to the front, in order, and counts them. `groups` is by attribute and row.
pub fn part(split: &[i32], groups: &[Vec<u8>], rows: &mut [u32], spare: &mut Vec<u32>) -> usize {
    #[inline(always)]
    fn by(rows: &mut [u32], spare: &mut [u32], groups: &[u8], goes_left: impl Fn(u8) -> bool) -> usize {
        let (mut left, mut right) = (0, 0);
        for at in 0..rows.len() {
            // Written to both sides, since a branch here could not be predicted.
            let row = rows[at];
            let is_left = usize::from(goes_left(groups[row as usize]));
            (rows[left], spare[right]) = (row, row);
            (left, right) = (left + is_left, right + 1 - is_left);
        }
        rows[left..].copy_from_slice(&spare[..right]);
        left
    }
    if spare.len() < rows.len() {
        spare.resize(rows.len(), 0);
    }
    let (groups, test) = (&groups[split[0].unsigned_abs() as usize - 1], split[1]);
    if split[0] < 0 {
        return by(rows, spare, groups, |group| test.wrapping_shr(group.into()) & 1 == 1);
    }
    // Missing is group 0, which wraps round to the far right.
    let skipped = 1 - (test & 1) as u8;
    let last = ((test >> 1) as u8).wrapping_sub(skipped);
    by(rows, spare, groups, |group| group.wrapping_sub(skipped) <= last)
}

fn branches(split: &[i32]) -> (&[i32], &[i32]) {
    split[SPLIT_WORDS..].split_at(split[3] as usize)
}

/// Calls `leaf` with each leaf's values, and the rows that reach it.
pub fn descend(
    tree: &[i32],
    groups: &[Vec<u8>],
    rows: &mut [u32],
    spare: &mut Vec<u32>,
    leaf: &mut impl FnMut(&[i32], &[u32]),
) {
    if tree[0] == 0 {
        return leaf(&tree[1..], rows);
    }
    let (count, (left, right)) = (part(tree, groups, rows, spare), branches(tree));
    let (lefts, rights) = rows.split_at_mut(count);
    for (branch, rows) in [(left, lefts), (right, rights)].into_iter().filter(|branch| !branch.1.is_empty()) {
        descend(branch, groups, rows, spare, leaf);
    }
}

/// The mean of a branch's leaves over the rows that it was grown on.
fn mean(tree: &[i32]) -> Vec<f64> {
    if tree[0] == 0 {
        return tree[1..].iter().map(|&value| value.into()).collect();
    }
    let ((left, right), share) = (branches(tree), f64::from(tree[2]) / 100.0);
    mean(left).into_iter().zip(mean(right)).map(|(left, right)| share * left + (1.0 - share) * right).collect()
}

fn is_intact(tree: &[i32], attributes: usize, outputs: usize, depth: usize) -> bool {
    match *tree {
        [0, ref values @ ..] => values.len() == outputs,
        [attribute, _, 0..=100, length, ref rest @ ..] => {
            let within = attribute.unsigned_abs() as usize <= attributes && depth < DEEPEST;
            let sides = usize::try_from(length).ok().and_then(|length| rest.split_at_checked(length));
            within
                && sides.is_some_and(|(left, right)| {
                    [left, right].iter().all(|side| is_intact(side, attributes, outputs, depth + 1))
                })
        }
        _ => false,
    }
}

impl Forest {
    fn grouped(&self, columns: Columns<'_>, rows: Rows<'_>) -> Vec<Vec<u8>> {
        let of_rows = |(attribute, groups): (usize, &Vec<u8>)| {
            columns.slots(rows, attribute).into_iter().map(|slot| groups[slot as usize]).collect()
        };
        self.groups.iter().enumerate().map(of_rows).collect()
    }

    fn by_class(&self, columns: Columns<'_>, sums: impl IntoIterator<Item = f64>) -> Vec<f64> {
        let scores: Vec<f64> = sums.into_iter().map(|sum| sum * UNIT / f64::from(self.bags)).collect();
        Outputs::new(columns.basis).by_class(&scores, columns.basis.classes())
    }

    /// What the trees add to each row, by class.
    pub fn evidence(&self, columns: Columns<'_>, rows: Rows<'_>) -> Vec<f64> {
        let (groups, outputs) = (self.grouped(columns, rows), Outputs::new(columns.basis).len());
        let (mut sums, mut spare) = (vec![0_i64; rows.len() * outputs], Vec::new());
        for batch in (0..rows.len() as u32).collect::<Vec<_>>().chunks_mut(BATCH) {
            for tree in &self.trees {
                descend(tree, &groups, batch, &mut spare, &mut |values, rows| {
                    with_outputs!(outputs, width => for &row in rows {
                        let sums = sums[row as usize * width..][..width].iter_mut();
                        sums.zip(&values[..width]).for_each(|(sum, &value)| *sum += i64::from(value));
                    });
                });
            }
        }
        self.by_class(columns, sums.into_iter().map(|sum| sum as f64))
    }

    /// The rows' evidence in parts: the mean row's by class, then each attribute's by row and class. A split's
    /// attribute is credited with the change in the mean as a row passes it.
    pub fn credits(&self, columns: Columns<'_>, rows: Rows<'_>) -> (Vec<f64>, Vec<Vec<f64>>) {
        let (groups, outputs) = (self.grouped(columns, rows), Outputs::new(columns.basis).len());
        let (mut start, mut credits) = (vec![0.0; outputs], vec![vec![0.0; rows.len() * outputs]; groups.len()]);
        let (mut order, mut spare) = ((0..rows.len() as u32).collect::<Vec<_>>(), Vec::new());
        for tree in &self.trees {
            let mut open = vec![(tree.as_slice(), mean(tree), order.as_mut_slice())];
            start.iter_mut().zip(&open[0].1).for_each(|(sum, mean)| *sum += mean);
            while let Some((branch, before, rows)) = open.pop() {
                if branch[0] == 0 || rows.is_empty() {
                    continue;
                }
                let ((left, right), own) = (branches(branch), &mut credits[branch[0].unsigned_abs() as usize - 1]);
                let on_left = part(branch, &groups, rows, &mut spare);
                for (side, rows) in [left, right].into_iter().zip(<[_; 2]>::from(rows.split_at_mut(on_left))) {
                    let now = mean(side);
                    for &row in &*rows {
                        (0..outputs)
                            .for_each(|output| own[row as usize * outputs + output] += now[output] - before[output]);
                    }
                    open.push((side, now, rows));
                }
            }
        }
        (self.by_class(columns, start), credits.into_iter().map(|sums| self.by_class(columns, sums)).collect())
    }

    pub fn check(&self, columns: Columns<'_>) -> Result<(), Error> {
        let outputs = Outputs::new(columns.basis).len();
        let grouped = self.groups.iter().map(Vec::len).eq((0..columns.len()).map(|attribute| columns.size(attribute)));
        let grown = self.trees.iter().all(|tree| is_intact(tree, columns.len(), outputs, 0));
        Error::intact(grouped && grown && self.bags > 0, "a tree does not match the columns")
    }
}
