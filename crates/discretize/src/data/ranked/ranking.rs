//! Three ways to rank a column, of which two need not sort its rows.

use foldhash::{HashMap, HashSet};

use super::Ranked;
use crate::data::ordered_bits;

pub(super) fn rank(values: &[f64]) -> Ranked {
    on_grid(values).unwrap_or_else(|| if seldom_repeats(values) { by_sorting(values) } else { by_hashing(values) })
}

/// Whether a sample has so few equal pairs that most of the values must be distinct.
fn seldom_repeats(values: &[f64]) -> bool {
    const SAMPLE: usize = 4096;
    if values.len() < 16 * SAMPLE {
        return false;
    }
    let sample =
        values.iter().step_by(values.len() / SAMPLE).filter(|value| !value.is_nan()).map(|value| value.to_bits());
    let (count, distinct) = (sample.clone().count(), HashSet::from_iter(sample).len());
    (count - distinct) * values.len() < count * count
}

fn by_sorting(values: &[f64]) -> Ranked {
    // Adding zero makes −0 and 0 one value.
    let known = values.iter().zip(0..).filter(|row| !row.0.is_nan());
    let mut sorted: Vec<(u64, u32)> = known.map(|(value, row)| (ordered_bits(value + 0.0), row)).collect();
    sorted.sort_unstable_by_key(|row| row.0);
    let (mut distinct, mut ranks) = (Vec::new(), vec![u32::MAX; values.len()]);
    for equal in sorted.chunk_by(|a, b| a.0 == b.0) {
        equal.iter().for_each(|row| ranks[row.1 as usize] = distinct.len() as u32);
        distinct.push(values[equal[0].1 as usize] + 0.0);
    }
    drop(sorted);
    let missing = distinct.len() as u32;
    Ranked::new(distinct, ranks.iter().map(|&rank| rank.min(missing)))
}

/// For numbers with few decimals in a modest range: each has a slot on a grid, and the slots are in
/// order already. Nothing if they do not fit one.
fn on_grid(values: &[f64]) -> Option<Ranked> {
    let fits = |value: f64, scale: f64| (rounded(value * scale) / scale == value) | value.is_nan();
    let suits = |&scale: &f64| values.iter().step_by(values.len() / 64 + 1).all(|&value| fits(value, scale));
    let scale = (0..10).map(|decimals| f64::from(10_u32.pow(decimals))).find(suits)?;
    let [low, high] = range(values).map(|end| rounded(end * scale));
    let is_modest = (0.0..(2.0 * values.len() as f64).min(1e9)).contains(&(high - low)) && low.abs() < 1e12;
    if !is_modest || !values.iter().fold(true, |all, &value| all & fits(value, scale)) {
        return None;
    }
    let missing = high - low + 1.0;
    let slot = |&value: &f64| {
        let steps = value * scale - low;
        (if steps < missing { steps } else { missing } + ROUNDER).to_bits() as u32
    };
    let slots: Vec<u32> = values.iter().map(slot).collect();
    Some(of_slots(slots.iter().copied(), missing as usize, |slot| (low + f64::from(slot)) / scale))
}

/// For whole numbers over a common scale, which need no test of whether they fit a grid. `i32::MIN` is a missing cell.
pub(super) fn of_fractions(wholes: impl ExactSizeIterator<Item = i32> + Clone, scale: f64) -> Option<Ranked> {
    let widen = |(low, high): (i32, i32), whole: i32| (low.min(whole.wrapping_sub(1)), high.max(whole));
    let (below, high) = wholes.clone().fold((i32::MAX, i32::MIN), widen);
    let missing =
        u32::try_from(i64::from(high) - i64::from(below)).ok().filter(|&slots| slots as usize <= 2 * wholes.len())?;
    let slots = wholes.map(|whole| (whole.wrapping_sub(below).wrapping_sub(1) as u32).min(missing));
    Some(of_slots(slots, missing as usize, |slot| (f64::from(below) + 1.0 + f64::from(slot)) / scale))
}

/// From each row's slot, of which the last is for `missing` cells.
#[inline(always)]
fn of_slots(slots: impl Iterator<Item = u32> + Clone, missing: usize, value: impl Fn(u32) -> f64) -> Ranked {
    let mut taken = vec![false; missing + 1];
    slots.clone().for_each(|slot| taken[slot as usize] = true);

    let mut distinct = Vec::new();
    let mut rank_of_slot = Vec::with_capacity(taken.len());
    for (slot, &taken) in (0_u32..).zip(&taken[..missing]) {
        rank_of_slot.push(distinct.len() as u32);
        distinct.extend(taken.then(|| value(slot)));
    }
    rank_of_slot.push(distinct.len() as u32);
    Ranked::new(distinct, slots.map(|slot| rank_of_slot[slot as usize]))
}

/// Adding it leaves the nearest whole number in the low bits, in a way that the compiler vectorises.
const ROUNDER: f64 = (3_u64 << 51) as f64;

#[inline(always)]
fn rounded(value: f64) -> f64 {
    value + ROUNDER - ROUNDER
}

/// The least and the greatest number, found in several lanes at once.
pub(super) fn range(values: &[f64]) -> [f64; 2] {
    let mut lows = [f64::MAX; 8];
    let mut highs = [f64::MIN; 8];
    let mut widen = |block: &[f64]| {
        for ((low, high), &value) in lows.iter_mut().zip(&mut highs).zip(block) {
            (*low, *high) = (if value < *low { value } else { *low }, if value > *high { value } else { *high });
        }
    };
    let (blocks, rest) = values.as_chunks::<8>();
    blocks.iter().for_each(|block| widen(block));
    widen(rest);
    [lows.into_iter().fold(f64::MAX, f64::min), highs.into_iter().fold(f64::MIN, f64::max)]
}

/// For any numbers. Measured data repeats itself, so hashing first leaves far less to sort.
fn by_hashing(values: &[f64]) -> Ranked {
    let mut seen: HashMap<u64, u32> = HashMap::default();
    let codes: Vec<u32> = values
        .iter()
        .map(|&value| {
            // Adding zero makes −0 and 0 one value.
            let canonical = if value.is_nan() { f64::NAN.abs() } else { value + 0.0 };
            let next = seen.len() as u32;
            *seen.entry(canonical.to_bits()).or_insert(next)
        })
        .collect();
    let mut sorted: Vec<(f64, u32)> = seen.into_iter().map(|(bits, code)| (f64::from_bits(bits), code)).collect();
    sorted.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let mut rank_of_code = vec![0; sorted.len()];
    for (rank, &(_, code)) in sorted.iter().enumerate() {
        rank_of_code[code as usize] = rank as u32;
    }
    let distinct = sorted.iter().map(|pair| pair.0).filter(|value| !value.is_nan()).collect();
    Ranked::new(distinct, codes.iter().map(|&code| rank_of_code[code as usize]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fractions_rank_as_their_floats_do_or_are_declined() {
        let floats = |wholes: &[i32]| -> Vec<f64> {
            wholes.iter().map(|&whole| if whole == i32::MIN { f64::NAN } else { f64::from(whole) / 10.0 }).collect()
        };
        for wholes in [&[3, -2, i32::MIN, 0, 3][..], &[i32::MAX, i32::MIN], &[i32::MIN + 1, i32::MIN]] {
            assert_eq!(of_fractions(wholes.iter().copied(), 10.0), Some(by_hashing(&floats(wholes))));
        }
        for wholes in [&[0, 100][..], &[i32::MIN], &[]] {
            assert_eq!(of_fractions(wholes.iter().copied(), 10.0), None);
        }
    }

    #[test]
    fn sorting_ranks_as_hashing_does_and_so_does_the_grid_unless_it_declines() {
        let deciles: Vec<f64> = (0..500).map(|row| f64::from(row * 37 % 301 - 150) / 10.0).collect();
        let with = |odd: f64| [&deciles[..3], &[odd], &deciles[3..]].concat();
        for column in [with(f64::NAN), with(-0.0), with(15.2), vec![7.0]] {
            assert_eq!(on_grid(&column), Some(by_hashing(&column)));
            assert_eq!(by_sorting(&column), by_hashing(&column));
        }
        for column in [with(0.1_f64.next_up()), with(f64::INFINITY), with(1e9), vec![f64::NAN], Vec::new()] {
            assert_eq!((on_grid(&column), by_sorting(&column)), (None, by_hashing(&column)));
        }
    }
}
