//! What the bags' scores leave unexplained, by which new terms are sought.

use super::bag::{Bag, add};
use super::fine_bins::FineBins;
use super::folds::Folds;
use super::with_outputs;
use crate::math::log_linear::dot;
use crate::{Error, Training};

/// A search reads about this many rows.
const MOST_ROWS: usize = 20_000;
/// The multiplications that trying every pair of columns may take.
const MOST_PRODUCTS: usize = 4_000_000_000;
/// The prior precision of a cell's step, in rows' worth of hessian.
const PRECISION: f32 = 4.0;

/// The derivatives of some rows, each from the bag that holds it out if one does.
pub struct Residuals<'a> {
    pub folds: &'a Folds,
    /// Places in the folds, rising.
    pub rows: Vec<usize>,
    /// As in a bag.
    derivatives: Vec<f32>,
}

impl<'a> Residuals<'a> {
    pub fn new(bags: &mut [Bag<'a>]) -> Self {
        bags.iter_mut().for_each(Bag::refresh);
        let folds = bags[0].folds;
        let width = 2 * folds.outputs.len();
        let rows: Vec<usize> = folds.learnable.clone().step_by(folds.learnable.len().div_ceil(MOST_ROWS)).collect();
        let of_row = |&row: &usize| {
            let bag = bags.iter().find(|bag| bag.held_out.contains(&row)).unwrap_or(&bags[0]);
            bag.derivatives[row * width..][..width].iter().copied()
        };
        Self { derivatives: rows.iter().flat_map(of_row).collect(), rows, folds }
    }

    /// The derivatives summed in each of `size` cells. `cells` has one for each of its rows.
    pub fn histogram(&self, cells: impl Iterator<Item = usize>, size: usize) -> Vec<f32> {
        with_outputs!(self.folds.outputs.len(), outputs => {
            let width = 2 * outputs;
            let mut sums = vec![0.0; size * width];
            cells.zip(self.derivatives.chunks_exact(width)).for_each(|(cell, own)| add(&mut sums[cell * width..][..width], own));
            sums
        })
    }

    /// How well a table over these cells that is fitted on the other folds follows each fold's gradients, in standard
    /// errors. For noise it is about normal.
    pub fn held_out_score(&self, cells: &[u32], size: usize) -> f64 {
        let outputs = self.folds.outputs.len();
        let all = self.histogram(cells.iter().map(|&cell| cell as usize), size);
        let mut own = vec![0.0; all.len()];
        let (mut sum, mut squares) = (0.0, 0.0);
        for fold in &self.folds.all {
            let [start, end] = [fold.start, fold.end].map(|end| self.rows.partition_point(|&row| row < end));
            let places = || cells[start..end].iter().map(|&cell| cell as usize * 2 * outputs);
            let derivatives = self.derivatives[start * 2 * outputs..].chunks_exact(2 * outputs);
            places().zip(derivatives).for_each(|(at, row)| add(&mut own[at..][..2 * outputs], row));
            for at in places() {
                let other = |place: usize| all[at + place] - own[at + place];
                let step = |output: usize| other(output) / (other(outputs + output).max(0.0) + PRECISION);
                let agreement = f64::from((0..outputs).map(|output| own[at + output] * step(output)).sum::<f32>());
                let variance = (0..outputs).map(|output| own[at + outputs + output] * step(output).powi(2));
                (sum, squares) = (sum + agreement, squares + f64::from(variance.sum::<f32>()));
                own[at..][..2 * outputs].fill(0.0);
            }
        }
        // Each two folds meet twice.
        sum / (2.0 * squares / f64::from(self.folds.outputs.loss().damping())).sqrt().max(1e-9)
    }

    /// Whether each row lies in an attribute's upper half, as 1 or -1, less the mean of that.
    fn halves(&self, columns: FineBins<'_>, attribute: usize, rows: &[usize]) -> Vec<f32> {
        let weights = columns.weights(attribute);
        let total = columns.summary.rows();
        let mut below = 0.0;
        let side = |weight: &f64| {
            below += weight;
            if 2.0 * below - weight > total { 1.0 } else { -1.0 }
        };
        let sides: Vec<f64> = weights.iter().map(side).collect();
        let mean = sides.iter().zip(&weights).map(|(side, weight)| side * weight).sum::<f64>() / total;
        rows.iter().map(|&at| (sides[self.folds.slots[attribute].get(self.rows[at])] - mean) as f32).collect()
    }

    /// The columns of up to `most` pairs whose halves act together far beyond chance, strongest first. It is cheap
    /// enough to try every pair of a wide table, where such columns may show nothing alone.
    pub fn interacting(
        &self,
        training: &Training<'_>,
        columns: FineBins<'_>,
        most: usize,
    ) -> Result<Vec<usize>, Error> {
        let count = columns.len();
        let pairs = count * count / 2 + 1;
        let outputs = self.folds.outputs.len();
        let taken = (MOST_PRODUCTS / (pairs * outputs)).min(self.rows.len());
        if taken < self.rows.len().min(200) {
            return Ok(Vec::new());
        }
        let rows: Vec<usize> = (0..taken).map(|at| at * self.rows.len() / taken).collect();
        let halves = training.map(count, |attribute| self.halves(columns, attribute, &rows));
        let best_partner = |first: usize| {
            let mut best = (0.0, first, first);
            for output in 0..outputs {
                let pull = |(&at, half): (&usize, &f32)| self.derivatives[at * 2 * outputs + output] * half;
                let pulls: Vec<f32> = rows.iter().zip(&halves[first]).map(pull).collect();
                let variance = dot(&pulls, &pulls).max(1e-9);
                for (second, other) in halves[..first].iter().enumerate() {
                    let statistic = dot(&pulls, other).powi(2) / variance;
                    best = if statistic > best.0 { (statistic, first, second) } else { best };
                }
            }
            best
        };
        let mut found = training.map_until_cancelled(count, best_partner)?;
        found.retain(|pair| pair.0 > 2.0 * libm::log((pairs * outputs) as f64));
        found.sort_by(|a, b| b.0.total_cmp(&a.0));
        Ok(found.into_iter().take(most).flat_map(|(_, first, second)| [first, second]).collect())
    }
}
