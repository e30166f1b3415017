//! Means and deviations that neither overflow nor cancel.

use serde::{Deserialize, Serialize};

use crate::Training;

/// Squares of huge or tiny values leave the range of doubles. Scaling by these powers of two is exact.
const SHRINK: f64 = f64::from_bits((1023 - 600) << 52);
const MAGNIFY: f64 = 1.0 / SHRINK;

/// The count and mean of some numbers, and the root of their summed squared deviations.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Moments {
    pub rows: f64,
    pub mean: f64,
    pub spread: f64,
}

impl Moments {
    pub fn is_intact(&self) -> bool {
        (0.0..1e30).contains(&self.rows) && self.mean.is_finite() && (0.0..=f64::MAX).contains(&self.spread)
    }
    /// The standard deviation over `rows − lost`. Light rows would take that to 0 or below, so the
    /// divisor is at least 1, or `rows` if that is less.
    pub fn deviation(self, lost: f64) -> f64 {
        if self.rows > 0.0 { self.spread / (self.rows - lost).max(self.rows.min(1.0)).sqrt() } else { 0.0 }
    }

    /// Of the finite `numbers`, which are the values of these `rows` of the dataset.
    pub fn of_rows(numbers: &mut Vec<f64>, rows: &[u32], training: &Training<'_>) -> Self {
        let Some(weights) = training.weights().and(training.data.weights()) else { return Self::of(numbers) };
        let cells = numbers.iter().zip(rows).map(|(&number, &row)| (number, weights[row as usize]));
        let finite = cells.filter(|cell| cell.0.is_finite());
        Self::in_range(|scale| Self::weighted(finite.clone(), scale)).unwrap_or_default()
    }

    /// Measures at the scale where the squares neither overflow nor underflow.
    fn in_range(measure: impl Fn(f64) -> Option<Self>) -> Option<Self> {
        match measure(1.0) {
            None => measure(SHRINK),
            Some(tiny) if tiny.spread < 1e-125 && tiny.mean.abs() < 1e-100 => measure(MAGNIFY).or(Some(tiny)),
            plain => plain,
        }
    }

    /// In two passes, since the first value may be too light to lie near the mean.
    fn weighted(cells: impl Iterator<Item = (f64, f64)> + Clone, scale: f64) -> Option<Self> {
        let origin = cells.clone().next()?.0 * scale;
        let offsets = cells.map(|(number, weight)| (number * scale - origin, weight));
        let (rows, sum) =
            offsets.clone().fold((0.0, 0.0), |(rows, sum), (offset, weight)| (rows + weight, sum + weight * offset));
        let shift = sum / rows;
        let squares: f64 = offsets.map(|(offset, weight)| weight * (offset - shift).powi(2)).sum();
        let spread = (squares.sqrt() / scale).min(f64::MAX);
        squares.is_finite().then_some(Self { rows, mean: (origin + shift) / scale, spread })
    }

    /// Of the finite numbers, each of weight 1. The others may be taken out.
    pub fn of(numbers: &mut Vec<f64>) -> Self {
        Self::in_range(|scale| Self::scaled(numbers, scale)).unwrap_or_else(|| {
            numbers.retain(|number| number.is_finite());
            Self::in_range(|scale| Self::scaled(numbers, scale)).unwrap_or_default()
        })
    }

    /// Nothing if a sum is not finite.
    fn scaled(numbers: &[f64], scale: f64) -> Option<Self> {
        const LANES: usize = 4;
        // Measuring from the first value keeps the sums small, and a constant's exactly 0.
        let origin = numbers.first().map_or(0.0, |first| first * scale);
        let (mut sums, mut squares) = ([0.0; LANES], [0.0; LANES]);
        let mut add = |block: &[f64]| {
            for ((sum, square), number) in sums.iter_mut().zip(&mut squares).zip(block) {
                let offset = number * scale - origin;
                *sum += offset;
                *square += offset * offset;
            }
        };
        let (blocks, rest) = numbers.as_chunks::<LANES>();
        blocks.iter().for_each(|block| add(block));
        add(rest);
        let (rows, sum, squares): (f64, f64, f64) = (numbers.len() as f64, sums.iter().sum(), squares.iter().sum());
        let shift = sum / rows.max(1.0);
        let spread = ((squares - shift * sum).max(0.0).sqrt() / scale).min(f64::MAX);
        squares.is_finite().then_some(Self { rows, mean: (origin + shift) / scale, spread })
    }

    pub fn pooled(classes: &[Self]) -> Self {
        let join = |a: Self, b: Self| {
            let (rows, half_gap) = (a.rows + b.rows, b.mean / 2.0 - a.mean / 2.0);
            let between = half_gap * (a.rows * b.rows / rows).sqrt() * 2.0;
            let spread = libm::hypot(libm::hypot(a.spread, b.spread), between).min(f64::MAX);
            Self { rows, mean: (a.mean / 2.0 + half_gap * (b.rows / rows)) * 2.0, spread }
        };
        classes.iter().copied().filter(|class| class.rows > 0.0).reduce(join).unwrap_or_default()
    }
}
