//! Two ways to rank a column without sorting its rows.

use foldhash::HashMap;

use crate::RankedColumn;

/// For numbers with few decimals in a modest range: each has a slot on a grid, and the slots are in
/// order already. Nothing if they do not fit one.
pub(crate) fn on_grid(values: &[f64]) -> Option<RankedColumn> {
    let sample = values.iter().step_by(values.len() / 64 + 1).filter(|value| !value.is_nan());
    let suits = |scale: &f64| sample.clone().all(|value| (value * scale - libm::round(value * scale)).abs() < 1e-4);
    let scale = (0..10).map(|decimals| f64::from(10_u32.pow(decimals))).find(suits)?;
    let (low, high) = range(values);
    let steps = Some((high - low) * scale).filter(|steps| (0.0..2.0 * values.len() as f64).contains(steps))?;
    let missing = steps as u64 + 2;
    // Adding 2⁵² leaves the nearest whole number in the low bits, and is quicker than a cast. NaN leaves a huge one.
    let slot =
        |value: f64| (((value - low) * scale + (1_u64 << 52) as f64).to_bits() & ((1 << 52) - 1)).min(missing) as usize;

    let (mut grid, mut shared) = (vec![f64::NAN; missing as usize + 1], false);
    for &value in values {
        shared |= (std::mem::replace(&mut grid[slot(value)], value) - value).abs() > 0.0;
    }
    if shared {
        return None;
    }
    let mut below = 0;
    let rank_of_slot: Vec<u32> = grid
        .iter()
        .map(|value| {
            let rank = below;
            below += u32::from(!value.is_nan());
            rank
        })
        .collect();
    let distinct = grid.into_iter().filter(|value| !value.is_nan()).map(without_negative_zero).collect();
    Some(RankedColumn::of_ranks(distinct, values.iter().map(|&value| rank_of_slot[slot(value)])))
}

/// The least and the greatest number, found in several lanes at once.
fn range(values: &[f64]) -> (f64, f64) {
    let (mut lows, mut highs) = ([f64::MAX; 8], [f64::MIN; 8]);
    let mut widen = |block: &[f64]| {
        for ((low, high), &value) in lows.iter_mut().zip(&mut highs).zip(block) {
            (*low, *high) = (if value < *low { value } else { *low }, if value > *high { value } else { *high });
        }
    };
    let (blocks, rest) = values.as_chunks::<8>();
    blocks.iter().for_each(|block| widen(block));
    widen(rest);
    (lows.into_iter().fold(f64::MAX, f64::min), highs.into_iter().fold(f64::MIN, f64::max))
}

/// For any numbers. Measured data repeats itself, so hashing first leaves far less to sort.
pub(crate) fn by_hashing(values: &[f64]) -> RankedColumn {
    let mut seen: HashMap<u64, u32> = HashMap::default();
    let codes: Vec<u32> = values
        .iter()
        .map(|&value| {
            let canonical = if value.is_nan() { f64::NAN.abs() } else { without_negative_zero(value) };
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
    RankedColumn::of_ranks(distinct, codes.iter().map(|&code| rank_of_code[code as usize]))
}

fn without_negative_zero(value: f64) -> f64 {
    value + 0.0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_grid_ranks_as_hashing_does_or_declines() {
        let tenths: Vec<f64> = (0..500).map(|row| f64::from(row * 37 % 301 - 150) / 10.0).collect();
        let with = |odd: f64| [&tenths[..3], &[odd], &tenths[3..]].concat();
        for column in [with(f64::NAN), with(-0.0), with(15.26), vec![7.0]] {
            assert_eq!(on_grid(&column), Some(by_hashing(&column)));
        }
        for column in [with(0.1_f64.next_up()), with(f64::INFINITY), with(1e9), vec![f64::NAN], Vec::new()] {
            assert_eq!(on_grid(&column), None);
        }
    }
}
