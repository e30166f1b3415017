//! Finds one attribute's best split from its histogram: gradients and hessians summed by group.

use super::node::{Condition, MOST_CATEGORIES};
use crate::classifiers::boosting::options::BoostingOptions;
use crate::classifiers::boosting::with_outputs;
use crate::math::lanes::{self, LANES};

/// Sorting categories finds a gain in noise too, so it is discounted by this for each that has rows.
const CATEGORY_DISCOUNT: f32 = 0.1;
/// Room for a number for each group, in whole vectors.
const ROOM: usize = 256 + LANES;

/// Tries the splits of one node after another.
pub struct SplitFinder {
    /// The sums of all its rows.
    whole: Vec<f32>,
    /// Twice the log likelihood that it would gain as a leaf.
    unsplit: f32,
    /// The groups that have rows, in the order in which they go left, and how many they are.
    groups: [u8; ROOM],
    count: usize,
    /// For each of those sums, its running total over those groups.
    lower: Vec<[f32; ROOM]>,
    gains: [f32; ROOM],
    l2: f32,
    min_hessian: f32,
    /// The sign that the step from left to right must have, for one output.
    pub sign: Option<f32>,
}

/// The gain of sending each leading run of the groups left, but for one whose sums are `skipped`; 0 where that is not allowed.
#[multiversion::multiversion(targets("x86_64+avx512f+avx512bw+avx512vl+avx2", "x86_64+avx2"))]
fn find_gains(finder: &mut SplitFinder, skipped: Option<&[f32]>) -> f32 {
    let SplitFinder { ref whole, ref lower, count, l2, min_hessian, sign, .. } = *finder;
    let width = whole.len() / 2;
    let length = count.next_multiple_of(LANES);
    let gains = &mut finder.gains[..length];
    let (mut lefts, mut rights) = ([0.0; ROOM], [0.0; ROOM]);
    let (lefts, rights) = (&mut lefts[..length], &mut rights[..length]);
    gains.fill(0.0);
    for output in 0..width {
        let [less_gradient, less_hessian] = [output, width + output].map(|at| skipped.map_or(0.0, |sums| sums[at]));
        let (gradients, hessians) = (&lower[output][..length], &lower[width + output][..length]);
        let (all_gradient, all_hessian, sign) = (whole[output], whole[width + output], sign.unwrap_or(0.0));
        for at in 0..length {
            let (gradient, hessian) = (gradients[at] - less_gradient, hessians[at] - less_hessian);
            let (other_gradient, other_hessian) = (all_gradient - gradient, all_hessian - hessian);
            let (step, other_step) = (gradient / (hessian + l2), other_gradient / (other_hessian + l2));
            gains[at] +=
                if sign * (other_step - step) < 0.0 { 0.0 } else { gradient * step + other_gradient * other_step };
            lefts[at] += hessian;
            rights[at] += other_hessian;
        }
    }
    for at in 0..length {
        let is_allowed = (at < count) & (lefts[at] >= min_hessian) & (rights[at] >= min_hessian);
        gains[at] = if is_allowed { gains[at] } else { 0.0 };
    }
    lanes::highest_positive(gains)
}

impl SplitFinder {
    pub fn new(&BoostingOptions { l2, min_hessian, .. }: &BoostingOptions) -> Self {
        let (whole, lower) = Default::default();
        Self {
            whole,
            unsplit: 0.0,
            groups: [0; ROOM],
            count: 0,
            lower,
            gains: [0.0; ROOM],
            l2,
            min_hessian,
            sign: None,
        }
    }

    /// Turns to a node whose rows have these sums.
    pub fn start(&mut self, whole: &[f32]) {
        let (gradients, hessians) = whole.split_at(whole.len() / 2);
        self.unsplit = gradients.iter().zip(hessians).map(|(sum, hessian)| sum * (sum / (hessian + self.l2))).sum();
        whole.clone_into(&mut self.whole);
        self.lower.resize(whole.len(), [0.0; ROOM]);
    }

    /// Finds the running totals over these groups.
    fn accumulate(&mut self, sums: &[f32], order: impl Iterator<Item = usize>) {
        let mut count = 0;
        with_outputs!(self.whole.len() / 2, width => {
            let own = |group: usize| &sums[group * 2 * width..][..2 * width];
            for group in order {
                self.groups[count] = group as u8;
                count += usize::from(own(group)[width] != 0.0);
            }
            let (gradients, hessians) = self.lower.split_at_mut(width);
            for (output, (gradients, hessians)) in (0..width).zip(gradients.iter_mut().zip(hessians)) {
                let (mut gradient, mut hessian) = (0.0, 0.0);
                for ((&group, gradients), hessians) in self.groups[..count].iter().zip(gradients).zip(hessians) {
                    gradient += own(group.into())[output];
                    hessian += own(group.into())[width + output];
                    (*gradients, *hessians) = (gradient, hessian);
                }
            }
        });
        self.count = count;
    }

    /// The best gain from sending a leading run of them left, and the run's last group.
    fn best(&mut self, skipped: Option<&[f32]>) -> (f32, u8) {
        let top = find_gains(self, skipped);
        (top - self.unsplit, self.groups[self.gains.iter().position(|&gain| gain == top).unwrap_or(0)])
    }

    /// The gain and the condition for groups that have an order, after missing.
    pub fn by_order(&mut self, sums: &[f32]) -> (f32, Condition) {
        let width = self.whole.len();
        self.accumulate(sums, 0..sums.len() / width);
        let (gain, last) = self.best(None);
        match (sums[width / 2] > 0.0).then(|| self.best(Some(&sums[..width]))) {
            Some((without, last)) if without > gain => (without, Condition::UpTo { last, missing_goes_left: false }),
            _ => (gain, Condition::UpTo { last, missing_goes_left: true }),
        }
    }

    /// The same for categories, which are ordered by the output in which they differ most.
    pub fn by_category(&mut self, sums: &[f32]) -> (f32, Condition) {
        let Self { ref whole, l2, .. } = *self;
        let width = whole.len() / 2;
        // A group's gradient beyond its share of the whole's, and its hessian.
        let surplus = |group: usize, output: usize| {
            let gradient = sums[group * 2 * width + output];
            let hessian = sums[(group * 2 + 1) * width + output];
            (gradient - hessian * whole[output] / (whole[width + output] + l2), hessian + l2)
        };
        let with_rows = || (0..sums.len() / (2 * width)).filter(|group| sums[(group * 2 + 1) * width] > 0.0);
        let spread =
            |output: usize| with_rows().map(|group| surplus(group, output)).map(|(a, b)| a * a / b).sum::<f32>();
        let widest =
            || (0..width).map(|output| (spread(output), output)).fold((0.0, 0), |a, b| if b.0 > a.0 { b } else { a });
        let output = if width == 1 { 0 } else { widest().1 };
        let (mut order, mut count, mut trusted) = ([(0.0, 0); MOST_CATEGORIES], 0, 0.0_f32);
        for (group, place) in with_rows().zip(&mut order) {
            let (gradient, hessian) = surplus(group, output);
            (*place, count, trusted) = ((gradient / hessian, group), count + 1, trusted + 1.0 - l2 / hessian);
        }
        let order = &mut order[..count];
        order.sort_by(|a, b| a.0.total_cmp(&b.0));

        self.accumulate(sums, order.iter().map(|own| own.1));
        let (gain, last) = self.best(None);
        let length = order.iter().position(|own| own.1 == usize::from(last)).map_or(0, |at| at + 1);
        (
            gain / (1.0 + CATEGORY_DISCOUNT * trusted.max(0.0)),
            Condition::Among(order[..length].iter().map(|own| 1 << own.1).sum()),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn finder(whole: &[f32]) -> SplitFinder {
        let mut finder = SplitFinder::new(&BoostingOptions::TREES);
        finder.start(whole);
        finder
    }

    // Each group has a hessian of 10, and a leaf gains gradient² / (hessian + 5).

    #[test]
    fn missing_goes_to_the_side_that_it_resembles() {
        let mut finder = finder(&[0.0, 30.0]);
        let (gain, condition) = finder.by_order(&[5.0, 10.0, -10.0, 10.0, 5.0, 10.0]);
        assert_eq!(condition, Condition::UpTo { last: 1, missing_goes_left: false });
        assert!((gain - (100.0 / 15.0 + 100.0 / 25.0)).abs() < 1e-5);
        let (_, condition) = finder.by_order(&[-5.0, 10.0, -5.0, 10.0, 10.0, 10.0]);
        assert_eq!(condition, Condition::UpTo { last: 1, missing_goes_left: true });
    }

    #[test]
    fn categories_that_pull_alike_share_a_side() {
        let mut finder = finder(&[0.0, 40.0]);
        let (_, condition) = finder.by_category(&[5.0, 10.0, -5.0, 10.0, 6.0, 10.0, -6.0, 10.0]);
        assert_eq!(condition, Condition::Among(0b1010));
    }

    #[test]
    fn a_leaf_below_the_least_hessian_is_not_made() {
        let mut finder = finder(&[0.0, 10.5]);
        assert_eq!(finder.by_order(&[0.0, 0.0, -9.0, 0.5, 9.0, 10.0]).0, 0.0);
    }
}
