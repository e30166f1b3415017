//! What a new model keeps of its training rows, for a later table to be set against.

use discretize::Cuts;
use discretize::quantiles::{EndRule, cumulative, quantile_ends};
use nb_core::{ColumnTable, Dataset, MISSING, Model, Posteriors, QueryColumn, TableEntry, Weighting};
use rayon::prelude::*;
use table_io::Result;

use crate::metrics::measure::population_weights;
use crate::model::{BinCounts, DriftReference};
use crate::resample::spread_rows;

/// The score, and each column without bins, is counted on at most this many rows.
const SAMPLE_ROWS: usize = 4000;
/// A wide table has fewer, so that trying the model costs little beside fitting it.
const SAMPLE_CELLS: usize = 400_000;
const FEWEST_ROWS: usize = 500;
/// A text is counted by the share of its words that the model knows. In training that may always be 1, so tenths would not do.
const KNOWN_SHARES: [f64; 5] = [0.5, 0.7, 0.8, 0.9, 0.99];

/// The sum of some weights, and the root of their summed squares.
#[derive(Clone, Copy, Default)]
pub struct WeightSums {
    pub weights: f64,
    norm: f64,
}

impl WeightSums {
    pub fn add(&mut self, weights: &[f64]) {
        let heaviest = weights.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
        self.weights += weights.iter().sum::<f64>();
        let squares: f64 = weights.iter().map(|weight| (weight / heaviest).powi(2)).sum();
        self.norm = libm::hypot(self.norm, heaviest * squares.sqrt());
    }

    /// What relative weights are divided by to sum to Kish's effective sample size.
    pub fn row_weight(self) -> f64 {
        self.norm / self.weights * self.norm
    }
}

/// The items after which a run of these weights is cut into tenths, as nearly as it can be.
fn ends(weights: &[f64]) -> Vec<usize> {
    quantile_ends(&cumulative(weights.iter().copied()), 10, EndRule::Nearest)
}

/// A numeric column's fine bins, pooled into tenths: their cuts, and each one's rows by class, with missing cells last.
/// An additive model's own bins are so many that each is mostly noise. `weigh` gives the weight of some rows by class.
pub fn pooled(table: &ColumnTable, weigh: impl Fn(&[f64]) -> f64) -> Option<(Cuts, Vec<Vec<f64>>)> {
    let fine = table.cuts.as_ref()?;
    let (intervals, special) = table.entries.split_at(fine.points().len() + 1);
    let ends = ends(&Vec::from_iter(intervals.iter().map(|entry| weigh(&entry.rows))));
    let starts = std::iter::once(0).chain(ends.iter().map(|end| end + 1));
    let runs =
        starts.zip(ends.iter().copied().chain([intervals.len() - 1])).map(|(start, end)| &intervals[start..=end]);
    let sum = |run: &[TableEntry]| {
        (0..table.missing.rows.len()).map(|class| run.iter().map(|own| own.rows[class]).sum()).collect()
    };
    let rows = runs.map(sum).chain(special.iter().chain([&table.missing]).map(|entry| entry.rows.clone())).collect();
    Some((ends.iter().map(|&end| fine.points()[end]).collect::<Cuts>().with_special(fine.special()), rows))
}

/// Halfway between values, so that rounding moves no row across.
fn cuts(values: &[f64], weights: &[f64]) -> Cuts {
    let cells = values.iter().copied().zip(weights.iter().copied());
    let mut cells: Vec<(f64, f64)> = cells.filter(|cell| cell.0.is_finite() && cell.1 > 0.0).collect();
    if cells.iter().all(|cell| cell.1 == cells[0].1) {
        // Whole numbers sort sooner. Flipping these bits makes them order as the floats do, and is its own inverse.
        let flipped = |bits: i64| bits ^ ((bits >> 63) as u64 >> 1) as i64;
        let mut keys: Vec<i64> = cells.iter().map(|cell| flipped(cell.0.to_bits() as i64)).collect();
        keys.sort_unstable();
        cells.iter_mut().zip(keys).for_each(|(cell, key)| cell.0 = f64::from_bits(flipped(key) as u64));
    } else {
        cells.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    }
    let runs = cells.chunk_by(|a, b| b.0 - a.0 <= 1e-12 * a.0.abs());
    let (runs, weights): (Vec<_>, Vec<f64>) = runs.map(|run| (run, run.iter().map(|cell| cell.1).sum::<f64>())).unzip();
    ends(&weights).into_iter().map(|end| runs[end][runs[end].len() - 1].0.midpoint(runs[end + 1][0].0)).collect()
}

/// A row's bin of the score: with two classes by the second's probability, and otherwise its likeliest class.
pub fn score_bin(cuts: &Cuts, answer: &Posteriors, row: usize) -> usize {
    match answer.probabilities(row) {
        &[_, second] => cuts.bin(second),
        all => (1..all.len()).fold(0, |best, class| if all[class] > all[best] { class } else { best }),
    }
}

pub fn reference(model: &Model, data: &Dataset) -> Result<DriftReference> {
    let sample = spread_rows(data.rows(), (SAMPLE_CELLS / data.columns().len().max(1)).clamp(FEWEST_ROWS, SAMPLE_ROWS));
    let query = data.query(&sample)?;
    let classes = model.schema().classes().len();
    let mut weights = population_weights(model, data, &sample);
    let answer = model.predict(&query)?;
    let mut sums = WeightSums::default();
    sums.add(&weights);
    if data.weights().is_some() && data.weighting() == Weighting::Relative && sums.weights > 0.0 {
        weights.iter_mut().for_each(|weight| *weight /= sums.row_weight());
    }
    let seconds = (0..sample.len()).filter(|_| classes == 2).map(|row| answer.probabilities(row)[1]);
    let score_cuts = cuts(&seconds.collect::<Vec<_>>(), &weights);
    let mut score =
        BinCounts { rows: vec![0.0; if classes == 2 { score_cuts.bins() } else { classes }], cuts: score_cuts };
    weights.iter().enumerate().for_each(|(row, weight)| score.rows[score_bin(&score.cuts, &answer, row)] += weight);

    let count = |at: usize| {
        let is_unbinned = model.cuts(at).is_none() && !model.has_own_bins();
        let known = model.known_shares(at, &query, true).ok()?;
        let (values, cuts) = match (&known, &query.columns()[at]) {
            (Some(shares), _) => (shares, Cuts::from_iter(KNOWN_SHARES)),
            (_, QueryColumn::Numbers(values)) if is_unbinned => (values, cuts(values, &weights)),
            _ => return None,
        };
        let mut bins = Vec::new();
        cuts.extend_bins(values, &mut bins);
        let mut rows = vec![0.0; cuts.bins() + 1];
        for (bin, weight) in bins.into_iter().zip(&weights) {
            rows[if bin == MISSING { cuts.bins() } else { bin as usize }] += weight;
        }
        Some((model.schema().attributes()[at].name().to_owned(), BinCounts { cuts, rows }))
    };
    Ok(DriftReference { score, columns: (0..data.columns().len()).into_par_iter().filter_map(count).collect() })
}
