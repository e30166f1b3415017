//! One decision tree, and sending rows down it.

/// A leaf's values are whole multiples of this, which keeps the file short and their sums exact.
pub const UNIT: f64 = 1.0 / 4096.0;
/// A categorical attribute's groups are the bits of one word.
pub const MOST_CATEGORIES: usize = 31;

/// A fraction keeps five digits, since a file has a weight for every leaf.
pub fn shortened(weight: f64) -> f64 {
    if weight.fract() == 0.0 { weight } else { format!("{weight:.4e}").parse().unwrap_or(weight) }
}

/// Which of an attribute's groups go left.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Condition {
    /// For numbers: the groups from 1 to `last`, and perhaps group 0, which is missing.
    UpTo {
        /// The highest group that goes left.
        last: u8,
        /// Whether group 0 does.
        missing_goes_left: bool,
    },
    /// For categories: a bit for each group.
    Among(u32),
}

impl Condition {
    /// Whether a row of this group goes left.
    #[inline(always)]
    pub fn goes_left(self, group: u8) -> bool {
        match self {
            Self::UpTo { last, missing_goes_left } => (group >= u8::from(!missing_goes_left)) & (group <= last),
            Self::Among(groups) => groups.wrapping_shr(group.into()) & 1 == 1,
        }
    }
}

/// Evaluates `$body` with the kind of condition a constant, so that each kind gets loops of its own.
macro_rules! with_condition {
    ($of:expr, $condition:ident => $body:expr) => {
        match $of {
            Condition::UpTo { last, missing_goes_left } => {
                let $condition = Condition::UpTo { last, missing_goes_left };
                $body
            }
            Condition::Among(set) => {
                let $condition = Condition::Among(set);
                $body
            }
        }
    };
}
pub(super) use with_condition;

/// The question that a split asks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TreeSplit {
    /// The column that it reads.
    pub attribute: u32,
    /// The groups that go left.
    pub condition: Condition,
}

impl TreeSplit {
    /// As a file holds it: the column from 1, negated for categories, and the test.
    pub(crate) fn words(self) -> [i32; 2] {
        let column = self.attribute as i32 + 1;
        match self.condition {
            Condition::UpTo { last, missing_goes_left } => [column, 2 * i32::from(last) + i32::from(missing_goes_left)],
            Condition::Among(groups) => [-column, groups as i32],
        }
    }

    pub(crate) fn of_words(column: i32, test: i32) -> Option<Self> {
        let condition = if column < 0 {
            Condition::Among(test as u32)
        } else {
            Condition::UpTo { last: u8::try_from(test >> 1).ok()?, missing_goes_left: test & 1 == 1 }
        };
        Some(Self { attribute: column.unsigned_abs().checked_sub(1)?, condition })
    }

    /// Moves the rows that go left to the front, in order, and counts them. `group` gives a row's in its column.
    #[inline(always)]
    pub(crate) fn partition(self, group: impl Fn(usize) -> u8, rows: &mut [u32], spare: &mut Vec<u32>) -> usize {
        #[inline(always)]
        fn by(goes_left: impl Fn(usize) -> bool, rows: &mut [u32], spare: &mut [u32]) -> usize {
            let mut left = 0;
            for at in 0..rows.len() {
                // Written to both sides, since a branch here could not be predicted.
                let row = rows[at];
                rows[left] = row;
                spare[at - left] = row;
                left += usize::from(goes_left(row as usize));
            }
            let rights = &mut rows[left..];
            rights.copy_from_slice(&spare[..rights.len()]);
            left
        }
        if spare.len() < rows.len() {
            spare.resize(rows.len(), 0);
        }
        with_condition!(self.condition, condition => by(|row| condition.goes_left(group(row)), rows, spare))
    }
}

/// A leaf or a split.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum NodeKind {
    /// It has a value for each output.
    Leaf {
        /// Where they start in [`Tree::values`].
        first_value: u32,
    },
    /// Its left child is the next node.
    Split {
        /// Which rows go left.
        rule: TreeSplit,
        /// The place of its right child.
        right: u32,
        /// The left child's part of its cover.
        left_share: f64,
    },
}

/// One node of a [`Tree`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Node {
    /// The summed weight of the training rows that reach it.
    pub cover: f64,
    /// What it does with them.
    pub kind: NodeKind,
}

impl Node {
    pub(crate) fn is_leaf(&self) -> bool {
        matches!(self.kind, NodeKind::Leaf { .. })
    }
}

/// A decision tree on columns whose values are numbered groups.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Tree {
    /// Each node before its left and then its right branch.
    pub nodes: Vec<Node>,
    /// By leaf and output, in units of 1/4096.
    pub values: Vec<i32>,
    /// How many values a leaf has.
    pub outputs: usize,
}

impl Tree {
    pub(crate) fn push_leaf(&mut self, values: impl IntoIterator<Item = i32>) {
        self.nodes.push(Node { cover: 0.0, kind: NodeKind::Leaf { first_value: self.values.len() as u32 } });
        self.values.extend(values);
    }

    /// Adds a split, whose left branch must follow. Gives its place, for [`start_right`](Self::start_right).
    pub(crate) fn push_split(&mut self, rule: TreeSplit, left_share: f64) -> usize {
        self.nodes.push(Node { cover: 0.0, kind: NodeKind::Split { rule, right: 0, left_share } });
        self.nodes.len() - 1
    }

    /// Says that the next node is this split's right child.
    pub(crate) fn start_right(&mut self, split: usize) {
        let next = self.nodes.len() as u32;
        if let NodeKind::Split { right, .. } = &mut self.nodes[split].kind {
            *right = next;
        }
    }

    pub(crate) fn leaves(&self) -> impl Iterator<Item = &Node> {
        self.nodes.iter().filter(|node| node.is_leaf())
    }

    /// A leaf's value for each output.
    pub fn leaf_values(&self, first_value: u32) -> &[i32] {
        &self.values[first_value as usize..][..self.outputs]
    }

    /// How many words it takes in a file: four for a split, and one for a leaf besides its values.
    pub(crate) fn stored_words(&self) -> usize {
        self.nodes.len() / 2 * 5 + 1 + self.values.len()
    }

    /// About how many bytes it takes there, with its covers.
    pub(crate) fn stored_bytes(&self) -> usize {
        let of_covers = self.leaves().map(|leaf| if leaf.cover.fract() == 0.0 { 4 } else { 8 });
        4 * self.stored_words() + of_covers.sum::<usize>()
    }

    /// Gives the leaves these covers, in order, and each split what follows from them.
    pub(crate) fn set_covers(&mut self, of_leaves: &[f64]) {
        let mut of_leaves = of_leaves.iter().rev().copied();
        for at in (0..self.nodes.len()).rev() {
            self.nodes[at] = match self.nodes[at].kind {
                NodeKind::Split { rule, right, .. } => {
                    let left = self.nodes[at + 1].cover;
                    let cover = left + self.nodes[right as usize].cover;
                    let left_share = if cover > 0.0 { left / cover } else { 0.5 };
                    Node { cover, kind: NodeKind::Split { rule, right, left_share } }
                }
                leaf => Node { cover: of_leaves.next().unwrap_or(0.0), kind: leaf },
            };
        }
    }

    /// Calls `leaf` with the `first_value` of each leaf below `node` that some of the rows reach, and with those rows.
    pub(crate) fn descend(
        &self,
        node: usize,
        groups: &[impl AsRef<[u8]>],
        rows: &mut [u32],
        spare: &mut Vec<u32>,
        leaf: &mut impl FnMut(u32, &[u32]),
    ) {
        match self.nodes[node].kind {
            _ if rows.is_empty() => {}
            NodeKind::Leaf { first_value } => leaf(first_value, rows),
            NodeKind::Split { rule, right, .. } => {
                let own = groups[rule.attribute as usize].as_ref();
                let count = rule.partition(|row| own[row], rows, spare);
                let (lefts, rights) = rows.split_at_mut(count);
                self.descend(node + 1, groups, lefts, spare, leaf);
                self.descend(right as usize, groups, rights, spare, leaf);
            }
        }
    }

    /// By node and output, the mean of its leaves over the training rows.
    pub(crate) fn means(&self) -> Vec<f64> {
        let width = self.outputs;
        let mut means = vec![0.0; self.nodes.len() * width];
        for (at, node) in self.nodes.iter().enumerate().rev() {
            for output in 0..width {
                means[at * width + output] = match node.kind {
                    NodeKind::Leaf { first_value } => self.leaf_values(first_value)[output].into(),
                    NodeKind::Split { right, left_share, .. } => {
                        left_share * means[(at + 1) * width + output]
                            + (1.0 - left_share) * means[right as usize * width + output]
                    }
                };
            }
        }
        means
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Groups 1 and 2 of the first attribute get 10. The others get 20 in category 1 of the second, and otherwise 40.
    fn tree() -> Tree {
        let mut tree = Tree { outputs: 1, ..Tree::default() };
        let condition = Condition::UpTo { last: 2, missing_goes_left: false };
        let root = tree.push_split(TreeSplit { attribute: 0, condition }, 0.0);
        tree.push_leaf([10]);
        tree.start_right(root);
        let inner = tree.push_split(TreeSplit { attribute: 1, condition: Condition::Among(0b10) }, 0.0);
        tree.push_leaf([20]);
        tree.start_right(inner);
        tree.push_leaf([40]);
        tree
    }

    #[test]
    fn rows_reach_the_leaves_that_the_conditions_say() {
        let tree = tree();
        let groups = [vec![1, 2, 3, 0, 0], vec![0, 1, 1, 1, 2]];
        let mut found = [0; 5];
        tree.descend(0, &groups, &mut [0, 1, 2, 3, 4], &mut Vec::new(), &mut |leaf, rows| {
            rows.iter().for_each(|&row| found[row as usize] = tree.leaf_values(leaf)[0]);
        });
        assert_eq!(found, [10, 10, 20, 20, 40]);
    }

    #[test]
    fn a_split_of_missing_from_the_rest_may_send_both_right() {
        let sides = |missing_goes_left| {
            [0, 1, 255].map(|group| Condition::UpTo { last: 0, missing_goes_left }.goes_left(group))
        };
        assert_eq!([sides(true), sides(false)], [[true, false, false], [false; 3]]);
    }

    #[test]
    fn a_node_has_the_cover_and_the_weighted_mean_of_its_leaves() {
        let mut tree = tree();
        tree.set_covers(&[4.0, 3.0, 1.0]);
        assert!(tree.nodes.iter().map(|node| node.cover).eq([8.0, 4.0, 4.0, 3.0, 1.0]));
        assert_eq!(tree.means(), [17.5, 10.0, 25.0, 20.0, 40.0]);
    }
}
