//! What a new model keeps of its training rows, for a later table to be set against.

use discretize::Cuts;
use nb_core::{Column, Dataset, MISSING, Model, Posteriors};
use rayon::prelude::*;

use crate::measure::population_weights;
use crate::problem::Result;
use crate::resample::spread_rows;
use crate::store::{Counted, Reference};

/// The score, and each column without bins, is counted on at most this many rows.
const SAMPLE_ROWS: usize = 4000;

/// The items after which a run of these weights is cut into tenths, as nearly as it can be.
pub fn ends(weights: &[f64]) -> Vec<usize> {
    let sums: Vec<f64> =
        weights.iter().scan(0.0, |sum, weight| Some(std::mem::replace(sum, *sum + weight) + weight)).collect();
    let Some((&total, inner)) = sums.split_last().filter(|sums| !sums.1.is_empty()) else { return Vec::new() };
    let nearest = |tenth: u32| {
        let wanted = total * f64::from(tenth) / 10.0;
        let above = inner.partition_point(|&sum| sum < wanted).min(inner.len() - 1);
        above - usize::from(above > 0 && wanted - inner[above - 1] <= inner[above] - wanted)
    };
    let mut ends: Vec<usize> = (1..10).map(nearest).collect();
    ends.dedup();
    ends
}

/// Halfway between values, so that rounding moves no row across.
fn cuts(values: &[f64], weights: &[f64]) -> Cuts {
    let cells = values.iter().copied().zip(weights.iter().copied());
    let mut cells: Vec<(f64, f64)> = cells.filter(|cell| cell.0.is_finite() && cell.1 > 0.0).collect();
    cells.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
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

pub fn reference(model: &Model, data: &Dataset) -> Result<Reference> {
    let (sample, classes) = (spread_rows(data.rows(), SAMPLE_ROWS), model.schema().classes().len());
    let (weights, answer) = (population_weights(model, data, &sample), model.predict_rows(data, &sample)?);
    let seconds = (0..sample.len()).filter(|_| classes == 2).map(|row| answer.probabilities(row)[1]);
    let score_cuts = cuts(&seconds.collect::<Vec<_>>(), &weights);
    let mut score =
        Counted { rows: vec![0.0; if classes == 2 { score_cuts.bins() } else { classes }], cuts: score_cuts };
    weights.iter().enumerate().for_each(|(row, weight)| score.rows[score_bin(&score.cuts, &answer, row)] += weight);

    let unbinned = |at: &usize| model.cuts(*at).is_none() && model.schema().attributes()[*at].values().is_none();
    let mut unbinned: Vec<usize> = (0..data.columns().len()).filter(unbinned).collect();
    if !unbinned.is_empty() && model.tables().is_some() {
        unbinned.clear();
    }

    let count = |at: usize| {
        let (Column::Numeric(column), mut values, mut bins) = (&data.columns()[at], Vec::new(), Vec::new()) else {
            return None;
        };
        column.values(&sample, &mut values);
        let cuts = cuts(&values, &weights);
        cuts.extend_bins(&values, &mut bins);
        let mut rows = vec![0.0; cuts.bins() + 1];
        for (bin, weight) in bins.into_iter().zip(&weights) {
            rows[if bin == MISSING { cuts.bins() } else { bin as usize }] += weight;
        }
        Some((model.schema().attributes()[at].name().to_owned(), Counted { cuts, rows }))
    };
    Ok(Reference { score, columns: unbinned.into_par_iter().filter_map(count).collect() })
}
