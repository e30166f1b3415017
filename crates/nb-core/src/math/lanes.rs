//! Sums and maxima in a fixed number of lanes, which vectorise and come out alike on every processor.

pub const LANES: usize = 16;

#[inline(always)]
fn fold(values: &[f32], start: f32, join: impl Fn(f32, f32) -> f32) -> f32 {
    let (blocks, rest) = values.as_chunks::<LANES>();
    let mut lanes = [start; LANES];
    for block in blocks {
        (0..LANES).for_each(|lane| lanes[lane] = join(lanes[lane], block[lane]));
    }
    for half in [8, 4, 2, 1] {
        (0..half).for_each(|lane| lanes[lane] = join(lanes[lane], lanes[lane + half]));
    }
    rest.iter().copied().fold(lanes[0], join)
}

#[inline(always)]
pub fn sum(values: &[f32]) -> f32 {
    fold(values, 0.0, |sum, value| sum + value)
}

/// The highest of these, or 0 if none is above it.
#[inline(always)]
pub fn highest_positive(values: &[f32]) -> f32 {
    fold(values, 0.0, |top, value| if value > top { value } else { top })
}
