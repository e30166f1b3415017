//! One boosting step on one table, for one output, from the summed gradients in its cells.
//!
//! Plain boosting takes the best cut, however weak. Here every candidate has a say in proportion to
//! its Bayes factor against doing nothing, so a table stays smooth, and a column of noise nearly flat.

use crate::math::{lanes, single};

/// The prior precision of a step's size, in rows' worth of hessian.
const PRECISION: f64 = 0.5;
/// The prior odds that a single slot stands out. Those of a jump, and of a line, are even.
const SPIKE_ODDS: f64 = 0.5;

/// The gradient and hessian of the log likelihood, summed over some rows.
#[derive(Clone, Copy, Default)]
pub struct Derivatives {
    pub gradient: f64,
    pub hessian: f64,
}

impl std::ops::Add for Derivatives {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self { gradient: self.gradient + other.gradient, hessian: self.hessian + other.hessian }
    }
}

impl std::ops::Sub for Derivatives {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self { gradient: self.gradient - other.gradient, hessian: self.hessian - other.hessian }
    }
}

pub fn total(cells: &[Derivatives]) -> Derivatives {
    cells.iter().fold(Derivatives::default(), |sum, &cell| sum + cell)
}

/// One output's sums, from those of all outputs by cell.
pub fn of_output(sums: &[f32], outputs: usize, output: usize) -> Vec<Derivatives> {
    let sum = |cell: &[f32]| Derivatives { gradient: cell[output].into(), hessian: cell[outputs + output].into() };
    sums.chunks_exact(2 * outputs).map(sum).collect()
}

/// The part's share of the whole's hessian.
#[inline(always)]
pub fn share(part: Derivatives, whole: Derivatives) -> f64 {
    // A loop over the parts then divides once.
    part.hessian * (1.0 / (whole.hessian + 1e-30))
}

/// The sums for moving a part against the rest of a whole, whose mean stays.
#[inline(always)]
pub fn contrast(part: Derivatives, whole: Derivatives) -> Derivatives {
    let share = share(part, whole);
    Derivatives { gradient: part.gradient - share * whole.gradient, hessian: (part.hessian * (1.0 - share)).max(0.0) }
}

/// Twice the log likelihood that a contrast would gain.
pub fn gain(contrast: Derivatives) -> f64 {
    contrast.gradient * contrast.gradient / (contrast.hessian + PRECISION)
}

/// The posterior mean of each contrast's size, if at most one is real. They come in runs, and `odds` has each run's
/// length and its contrasts' prior odds against none.
#[multiversion::multiversion(targets("x86_64+avx512f+avx512bw+avx512vl+avx2", "x86_64+avx2"))]
pub fn posterior_sizes(contrasts: &[Derivatives], odds: &[(usize, f64)]) -> Vec<f64> {
    let mut room = vec![0.0_f32; 3 * contrasts.len()];
    let (sizes, rest) = room.split_at_mut(contrasts.len());
    let (gains, beliefs) = rest.split_at_mut(contrasts.len());
    for ((sum, size), (gain, belief)) in contrasts.iter().zip(&mut *sizes).zip(gains.iter_mut().zip(&mut *beliefs)) {
        let variance = 1.0 / (sum.hessian + PRECISION) as f32;
        *size = sum.gradient as f32 * variance;
        (*gain, *belief) = (sum.gradient as f32 * *size, (PRECISION as f32 * variance).sqrt());
    }
    let top = lanes::highest_positive(gains);
    let mut start = 0;
    for &(length, odds) in odds {
        for (belief, gain) in beliefs[start..start + length].iter_mut().zip(&gains[start..]) {
            *belief *= odds as f32 * single::exp_of_negative(0.5 * (gain - top));
        }
        start += length;
    }
    let scale = 1.0 / (lanes::sum(beliefs) + single::exp_of_negative(-0.5 * top));
    sizes.iter().zip(&*beliefs).map(|(size, belief)| f64::from(size * (belief * scale))).collect()
}

/// For a column's slots, whose bins have an order. The candidates are a jump at each cut, each slot
/// against the rest, and a straight line in the rows' ranks.
#[multiversion::multiversion(targets("x86_64+avx512f+avx512bw+avx512vl+avx2", "x86_64+avx2"))]
pub fn ordered(slots: &[Derivatives], ranks: &[f64]) -> Vec<f64> {
    let bins = &slots[2..];
    let count = bins.len();
    let mut lower = bins.to_vec();
    let (mut known, mut by_rank, mut by_square) = (Derivatives::default(), Derivatives::default(), 0.0);
    for (bin, rank) in lower.iter_mut().zip(ranks) {
        by_rank = by_rank + Derivatives { gradient: bin.gradient * rank, hessian: bin.hessian * rank };
        by_square += bin.hessian * rank * rank;
        known = known + *bin;
        *bin = known;
    }
    let all = known + slots[0] + slots[1];
    let middle = share(by_rank, known);
    let line = Derivatives {
        gradient: by_rank.gradient - middle * known.gradient,
        hessian: (by_square - middle * by_rank.hessian).max(0.0),
    };

    let mut contrasts = vec![line; 2 * count + 2];
    let (jumps, spikes) = contrasts.split_at_mut(count);
    for ((jump, spike), (&lower, &bin)) in jumps.iter_mut().zip(spikes).zip(lower.iter().zip(bins)) {
        (*jump, *spike) = (contrast(lower, known), contrast(bin, all));
    }
    contrasts[2 * count] = contrast(slots[1], all);
    let of_missing = if slots[1].hessian > 0.0 { SPIKE_ODDS } else { 0.0 };
    let odds = [(count, 1.0 / count as f64), (count, SPIKE_ODDS / count as f64), (1, of_missing), (1, 1.0)];
    let sizes = posterior_sizes(&contrasts, &odds);
    let (jumps, spikes) = sizes.split_at(count);
    let (missing, line) = (spikes[count], spikes[count + 1]);

    // Each candidate leaves the mean where it was.
    let mut steps = vec![0.0; slots.len()];
    let (mut above, mut jumped, mut spiked) = (0.0, 0.0, missing * share(slots[1], all));
    for bin in (0..count).rev() {
        above += jumps[bin];
        jumped += jumps[bin] * share(lower[bin], known);
        spiked += spikes[bin] * share(bins[bin], all);
        steps[bin + 2] = above + spikes[bin] + line * (ranks[bin] - middle);
    }
    let level = all.gradient / (all.hessian + PRECISION) - spiked;
    (steps[0], steps[1]) = (level, level + missing);
    steps[2..].iter_mut().for_each(|step| *step += level - jumped);
    steps
}

/// For categories, which are drawn to their common mean by as much as their spread shows to be
/// right (empirical Bayes). `spread` is the variance of their true values, and is updated.
pub fn unordered(slots: &[Derivatives], table: &[f64], spread: &mut f64) -> Vec<f64> {
    /// A weak prior for the spread: this many categories with this variance.
    const IMAGINED: (f64, f64) = (1.0, 0.02);
    let precision = 1.0 / *spread;
    let mean = table[0];
    // Each slot's pull away from the mean, and how far it is trusted.
    let pull = |(slot, value): (&Derivatives, &f64)| slot.gradient + slot.hessian * (value - mean);
    let trust = |slot: &Derivatives| slot.hessian / (slot.hessian + precision);
    let trusted: f64 = slots.iter().map(trust).sum();
    let alone: Vec<f64> = slots.iter().zip(table).map(|each| pull(each) / (each.0.hessian + precision)).collect();
    let shift = alone.iter().sum::<f64>() / (trusted + PRECISION * *spread);
    let offsets: Vec<f64> = alone.iter().zip(slots).map(|(alone, slot)| alone - shift * trust(slot)).collect();
    let free = trusted - slots.iter().map(|slot| trust(slot).powi(2)).sum::<f64>() / (trusted + 1e-30);
    let squares: f64 = offsets.iter().map(|offset| offset * offset).sum();
    *spread = ((squares + IMAGINED.0 * IMAGINED.1) / (free + IMAGINED.0)).min(25.0);
    // Far from the optimum the hessian misleads, so no step is longer than 2.
    offsets.iter().zip(table).map(|(offset, value)| (mean + shift + offset - value).clamp(-2.0, 2.0)).collect()
}

/// Redoes the step of each `shrunk` slot, given with its precision, under a prior at the mean of the others. `table` is
/// as it was before the step, and `next` as it will be.
pub fn shrink(next: &mut [f64], table: &[f64], slots: &[Derivatives], shrunk: &[(usize, f64)], weights: &[f64]) {
    let mut is_shrunk = vec![false; next.len()];
    shrunk.iter().for_each(|slot| is_shrunk[slot.0] = true);
    let others = || (0..next.len()).filter(|&at| !is_shrunk[at]);
    let weight: f64 = others().map(|at| weights[at]).sum();
    let mean = others().map(|at| weights[at] * next[at]).sum::<f64>() / weight.max(f64::MIN_POSITIVE);
    for &(at, precision) in shrunk {
        let pull = slots[at].gradient + slots[at].hessian * (table[at] - mean);
        next[at] = mean + (pull / (slots[at].hessian + precision)).clamp(-4.0, 4.0);
    }
}

/// Replaces values by the nearest that never fall, by pooling adjacent violators.
pub fn make_rising(values: &mut [f64], weights: impl Iterator<Item = f64>) {
    let mut pools: Vec<(f64, f64, usize)> = Vec::new();
    for (&value, weight) in values.iter().zip(weights) {
        let mut mean = value;
        let mut weight = weight + 1e-9;
        let mut length = 1;
        while let Some((last, last_weight, last_length)) = pools.pop_if(|last| last.0 > mean) {
            mean = (mean * weight + last * last_weight) / (weight + last_weight);
            (weight, length) = (weight + last_weight, length + last_length);
        }
        pools.push((mean, weight, length));
    }
    let means = pools.into_iter().flat_map(|(mean, _, length)| std::iter::repeat_n(mean, length));
    values.iter_mut().zip(means).for_each(|(value, mean)| *value = mean);
}

#[cfg(test)]
mod tests {
    use super::*;

    fn slots(gradients: &[f64]) -> Vec<Derivatives> {
        let bins = gradients.iter().map(|&gradient| Derivatives { gradient, hessian: 100.0 });
        [Derivatives::default(); 2].into_iter().chain(bins).collect()
    }

    #[test]
    fn a_clear_jump_gets_its_newton_step_and_noise_next_to_none() {
        let ranks = [0.125, 0.375, 0.625, 0.875];
        // The halves differ by 200 / (100 + 0.5), the contrast's gradient over its hessian and the prior's.
        let steps = ordered(&slots(&[-100.0, -100.0, 100.0, 100.0]), &ranks);
        assert!((steps[4] - steps[3] - 200.0 / 100.5).abs() < 1e-3 && (steps[2] - steps[3]).abs() < 1e-3);
        // A plain Newton step would be 0.05.
        assert!(ordered(&slots(&[5.0, -5.0, 5.0, -5.0]), &ranks).iter().all(|step| step.abs() < 0.01));
    }

    #[test]
    fn values_that_fall_are_pooled_by_weight() {
        let mut values = [1.0, 4.0, 0.0, 5.0];
        make_rising(&mut values, [1.0, 3.0, 1.0, 1.0].into_iter());
        assert!(values.iter().zip([1.0, 3.0, 3.0, 5.0]).all(|(found, expected)| (found - expected).abs() < 1e-8));
    }
}
