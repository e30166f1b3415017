//! Means and deviations that neither overflow nor cancel.

use discretize::RankedColumn;
use serde::{Deserialize, Serialize};

/// Squares of huge or tiny values leave the range of doubles. Scaling by these powers of two is exact.
const SHRINK: f64 = f64::from_bits((1023 - 600) << 52);
const MAGNIFY: f64 = 1.0 / SHRINK;

const LANES: usize = 4;
/// So many rows of a matrix stay in the processor's cache while each column is read.
const BLOCK_ROWS: usize = 64 * LANES;

/// Running sums of numbers and their squares. Measuring from the first keeps them small, and a constant's exactly 0.
#[derive(Clone, Copy, Default)]
struct ShiftedSums {
    rows: usize,
    origin: f64,
    offsets: [f64; LANES],
    squares: [f64; LANES],
}

impl ShiftedSums {
    #[inline(always)]
    fn add(&mut self, numbers: &[f64], scale: f64) {
        let Self { mut origin, mut offsets, mut squares, rows } = *self;
        if rows == 0 {
            origin = numbers.first().map_or(0.0, |first| first * scale);
        }
        let mut add = |block: &[f64]| {
            for ((sum, square), number) in offsets.iter_mut().zip(&mut squares).zip(block) {
                let offset = number * scale - origin;
                *sum += offset;
                *square += offset * offset;
            }
        };
        let (blocks, rest) = numbers.as_chunks::<LANES>();
        blocks.iter().for_each(|block| add(block));
        add(rest);
        *self = Self { rows: rows + numbers.len(), origin, offsets, squares };
    }

    /// Nothing if a sum is not finite.
    fn moments(&self, scale: f64) -> Option<Moments> {
        let (rows, sum, squares): (f64, f64, f64) =
            (self.rows as f64, self.offsets.iter().sum(), self.squares.iter().sum());
        let shift = sum / rows.max(1.0);
        let spread = ((squares - shift * sum).max(0.0).sqrt() / scale).min(f64::MAX);
        squares.is_finite().then_some(Moments { rows, mean: (self.origin + shift) / scale, spread })
    }
}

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

    /// The same numbers with their weights multiplied by a factor.
    pub fn reweighted(self, factor: f64) -> Self {
        Self { rows: self.rows * factor, mean: self.mean, spread: (self.spread * factor.sqrt()).min(f64::MAX) }
    }

    /// Of the finite `numbers`, with a weight for each if they have any.
    pub fn of_rows(numbers: &mut Vec<f64>, weights: Option<&[f64]>) -> Self {
        let Some(weights) = weights else { return Self::of(numbers) };
        let cells = numbers.iter().copied().zip(weights.iter().copied());
        let finite = cells.filter(|cell| cell.0.is_finite());
        Self::in_range(|scale| Self::weighted(finite.clone(), scale)).unwrap_or_default()
    }

    /// Measures at the scale where the squares neither overflow nor underflow.
    fn in_range(measure: impl Fn(f64) -> Option<Self>) -> Option<Self> {
        match measure(1.0) {
            None => measure(SHRINK),
            Some(tiny) if tiny.is_tiny() => measure(MAGNIFY).or(Some(tiny)),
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

    fn scaled(numbers: &[f64], scale: f64) -> Option<Self> {
        let mut sums = ShiftedSums::default();
        sums.add(numbers, scale);
        sums.moments(scale)
    }

    fn is_tiny(self) -> bool {
        self.spread < 1e-125 && self.mean.abs() < 1e-100
    }

    /// By class and column, what [`of`](Self::of) gives for the class's rows, in one pass over a matrix. Nothing for a column
    /// that needs more care, as one with a gap does.
    pub fn of_plain_columns(columns: &[Option<&RankedColumn>], rows_by_class: &[Vec<u32>]) -> Vec<Vec<Option<Self>>> {
        let (mut sums, mut numbers) =
            (vec![vec![ShiftedSums::default(); columns.len()]; rows_by_class.len()], Vec::new());
        let steps = rows_by_class.iter().map(Vec::len).max().unwrap_or(0).div_ceil(BLOCK_ROWS);
        // The classes keep pace, so that where they are mixed they read the same part of the matrix.
        for step in 0..steps {
            for (rows, sums) in rows_by_class.iter().zip(&mut sums) {
                let [start, end] =
                    [step, step + 1].map(|end| (rows.len() * end / steps).next_multiple_of(LANES).min(rows.len()));
                for (column, sums) in columns.iter().zip(sums).filter(|_| start < end) {
                    let Some(column) = column.filter(|_| sums.squares[0].is_finite()) else { continue };
                    column.values(&rows[start..end], &mut numbers);
                    sums.add(&numbers, 1.0);
                }
            }
        }
        let moments = |sums: &ShiftedSums| sums.moments(1.0).filter(|moments| !moments.is_tiny());
        sums.iter().map(|sums| sums.iter().map(moments).collect()).collect()
    }

    pub fn pooled(classes: &[Self]) -> Self {
        let join = |a: Self, b: Self| {
            let rows = a.rows + b.rows;
            let half_gap = b.mean / 2.0 - a.mean / 2.0;
            let between = half_gap * (a.rows * b.rows / rows).sqrt() * 2.0;
            let spread = libm::hypot(libm::hypot(a.spread, b.spread), between).min(f64::MAX);
            Self { rows, mean: (a.mean / 2.0 + half_gap * (b.rows / rows)) * 2.0, spread }
        };
        classes.iter().copied().filter(|class| class.rows > 0.0).reduce(join).unwrap_or_default()
    }
}
