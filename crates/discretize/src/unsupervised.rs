//! Methods that ignore the classes.

use crate::cuts::midpoint;
use crate::{Cuts, Discretizer, Error, Histogram, RankedColumn};

/// Equal steps from the smallest finite value to the largest.
///
/// ```
/// use discretize::{Discretizer, EqualWidth, Histogram};
///
/// let column = Histogram::new(&[0.0, 7.0, 30.0, f64::INFINITY], &[0; 4])?;
/// assert_eq!(EqualWidth::new(3)?.cuts(&column).points(), [10.0, 20.0]);
/// # Ok::<(), discretize::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct EqualWidth {
    bins: usize,
    sklearn: bool,
}

impl EqualWidth {
    /// This many bins.
    pub fn new(bins: usize) -> Result<Self, Error> {
        Error::check_bins("bins", bins).map(|()| Self { bins, sklearn: false })
    }

    /// As scikit-learn's `KBinsDiscretizer`: a value equal to a cut falls in the upper bin.
    #[must_use]
    pub fn as_in_sklearn(self) -> Self {
        Self { sklearn: true, ..self }
    }

    fn between(&self, low: f64, high: f64) -> Cuts {
        // Halving is exact, and keeps a range wider than the largest double finite.
        let scale = if (high - low).is_finite() { 1.0 } else { 2.0 };
        let (start, highest) = (low / scale, high.next_down());
        let step = (high / scale - start) / self.bins as f64;
        let cuts: Cuts =
            (1..self.bins as u32).map(|edge| ((start + f64::from(edge) * step) * scale).min(highest)).collect();
        if self.sklearn { cuts.ties_upward() } else { cuts }
    }
}

impl Discretizer for EqualWidth {
    fn cuts(&self, column: &Histogram) -> Cuts {
        let &[low, .., high] = column.values() else { return Cuts::default() };
        self.between(low, high)
    }

    fn cuts_without_counts(&self, column: &RankedColumn, rows: &[u32]) -> Option<Cuts> {
        column.range(rows).filter(|(low, high)| low < high).map(|(low, high)| self.between(low, high))
    }
}

/// Bins of equally many rows, as far as ties allow.
///
/// A cut lies midway between the value that holds a quantile and the next value, or the previous
/// one if it is the largest. So two distinct values always give two bins.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct EqualFrequency {
    bins: usize,
    sklearn: bool,
}

impl EqualFrequency {
    /// At most this many bins.
    pub fn new(bins: usize) -> Result<Self, Error> {
        Error::check_bins("bins", bins).map(|()| Self { bins, sklearn: false })
    }

    /// As scikit-learn's `KBinsDiscretizer`: cuts are NumPy's `averaged_inverted_cdf` quantiles,
    /// edges within 1e-8 collapse, and a value equal to a cut falls in the upper bin.
    #[must_use]
    pub fn as_in_sklearn(self) -> Self {
        Self { sklearn: true, ..self }
    }

    fn sklearn_cuts(&self, values: &[f64], rows_up_to: &[usize], rows: usize) -> Cuts {
        let value_of_row = |row: usize| values[rows_up_to.partition_point(|&seen| seen <= row).min(values.len() - 1)];
        let quantile = |edge: usize| {
            // NumPy goes by way of percentages, and their rounding decides whether it averages.
            let place = rows as f64 * (edge as f64 * (100.0 / self.bins as f64) / 100.0);
            let row = place as usize;
            if place.fract() == 0.0 {
                value_of_row(row.saturating_sub(1)).midpoint(value_of_row(row))
            } else {
                value_of_row(row)
            }
        };
        let edges: Vec<f64> = (0..=self.bins).map(quantile).collect();
        let mut kept: Vec<f64> = edges.windows(2).filter(|pair| pair[1] - pair[0] > 1e-8).map(|pair| pair[1]).collect();
        kept.pop();
        kept.into_iter().collect::<Cuts>().ties_upward()
    }
}

fn rows_by_value(column: &Histogram) -> impl Iterator<Item = usize> {
    column.iter().map(|(_, counts)| counts.iter().sum::<u32>() as usize)
}

impl Discretizer for EqualFrequency {
    fn cuts(&self, column: &Histogram) -> Cuts {
        let values = column.values();
        if values.len() < 2 {
            return Cuts::default();
        }
        let mut rows = 0;
        let rows_up_to: Vec<usize> = rows_by_value(column)
            .map(|count| {
                rows += count;
                rows
            })
            .collect();
        if self.sklearn {
            return self.sklearn_cuts(values, &rows_up_to, rows);
        }
        let cut = |edge: usize| {
            let holder =
                rows_up_to.partition_point(|&seen| (seen as u64) * (self.bins as u64) < (rows as u64) * (edge as u64));
            let below = holder.min(values.len() - 2);
            midpoint(values[below], values[below + 1])
        };
        (1..self.bins).map(cut).collect()
    }
}

/// Proportional k-interval discretization: about `√n` bins of about `√n` rows, placed as Weka places them.
///
/// Yang and Webb (2001), "Proportional k-Interval Discretization for Naive-Bayes Classifiers", ECML.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Pkid;

impl Pkid {
    /// The method has no parameters.
    pub fn new() -> Self {
        Self
    }
}

impl Discretizer for Pkid {
    fn cuts(&self, column: &Histogram) -> Cuts {
        let (values, rows) = (column.values(), column.rows());
        let bins = rows.isqrt();
        // A place is a gap between values: the index of the value below it, and the rows up to it.
        let mut chosen: Vec<usize> = Vec::with_capacity(bins);
        let mut passed: Option<(usize, usize)> = None;
        let (mut seen, mut closed) = (0, 0);
        for (gap, count) in rows_by_value(column).take(values.len().saturating_sub(1)).enumerate() {
            seen += count;
            if chosen.len() + 1 >= bins {
                break;
            }
            let target = (rows - closed) as f64 / (bins - chosen.len()) as f64;
            let excess = |rows_up_to: usize| (rows_up_to - closed) as f64 - target;
            let here = (gap, seen);
            if excess(seen) < 0.0 {
                passed = Some(here);
                continue;
            }
            let earlier = passed.filter(|place| -excess(place.1) < excess(seen));
            let place = earlier.unwrap_or(here);
            chosen.push(place.0);
            closed = place.1;
            passed = earlier.map(|_| here);
        }
        if chosen.len() + 1 < bins {
            chosen.extend(passed.map(|place| place.0));
        }
        chosen.into_iter().map(|gap| midpoint(values[gap], values[gap + 1])).collect()
    }
}
