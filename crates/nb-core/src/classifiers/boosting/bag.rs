//! A model in training that learns from all folds but one.

use std::ops::Range;

use super::blocks::{Blocks, total};
use super::cells::Cells;
use super::folds::Folds;
use super::with_outputs;
use crate::Training;

/// So many rows stay in the nearest cache from one loop over them to the next.
const RUN: usize = 512;

#[derive(Clone)]
pub struct Bag<'a> {
    blocks: Blocks<'a>,
    pub folds: &'a Folds,
    pub held_out: Range<usize>,
    /// By row and output.
    pub scores: Vec<f32>,
    /// For each row, the log likelihood's gradient in each output, then its hessian in each. Empty until they are needed.
    pub derivatives: Vec<f32>,
}

impl<'a> Bag<'a> {
    pub fn new(training: &'a Training<'a>, folds: &'a Folds, held_out: &Range<usize>, prior: &[f64]) -> Self {
        let scores = prior.iter().map(|&score| score as f32).collect::<Vec<_>>().repeat(folds.len());
        let blocks = Blocks::new(training, folds.len());
        Self { blocks, folds, held_out: held_out.clone(), derivatives: Vec::new(), scores }
    }

    /// A lone bag that now trains on the rows that it held out too. Nothing if those must not be learnt from.
    pub fn whole(bags: &[Self]) -> Option<Self> {
        let [only] = bags else { return None };
        (only.folds.learnable.start == 0 && only.folds.all.len() > 1).then(|| Self { held_out: 0..0, ..only.clone() })
    }

    pub fn blocks(&self) -> Blocks<'a> {
        self.blocks
    }

    pub fn outputs(&self) -> usize {
        self.folds.outputs.len()
    }

    pub fn training(&self) -> [Range<usize>; 2] {
        self.folds.around(&self.held_out)
    }

    pub fn held_out_scores(&self) -> &[f32] {
        &self.scores[self.held_out.start * self.outputs()..self.held_out.end * self.outputs()]
    }

    /// Writes the derivatives that some rows have under their scores.
    pub fn derive(&self, rows: Range<usize>, derivatives: &mut [f32]) {
        let (folds, scores) = (self.folds, &self.scores[rows.start * self.outputs()..rows.end * self.outputs()]);
        folds.outputs.loss().derivatives(scores, &folds.targets[rows.clone()], &folds.weights[rows], derivatives);
    }

    /// Brings the derivatives up to date with the scores.
    pub fn refresh(&mut self) {
        let (mut derivatives, width) = (std::mem::take(&mut self.derivatives), 2 * self.outputs());
        derivatives.resize(2 * self.scores.len(), 0.0);
        self.blocks.map(derivatives.chunks_mut(self.blocks.rows * width), |first, derivatives| {
            self.derive(first..first + derivatives.len() / width, derivatives);
        });
        self.derivatives = derivatives;
    }

    /// The summed log loss of the rows held out, if they had these scores.
    fn loss_under(&self, scores: &[f32]) -> f64 {
        let (folds, width) = (self.folds, self.outputs());
        let of_block = |first: usize, rows: Range<usize>| {
            let scores = &scores[first * width..][..rows.len() * width];
            folds.outputs.loss().summed(scores, &folds.targets[rows.clone()], &folds.weights[rows])
        };
        self.blocks.map(self.blocks.of(self.held_out.clone()), of_block).into_iter().sum()
    }

    pub fn held_out_loss(&self) -> f64 {
        self.loss_under(self.held_out_scores())
    }

    /// The same if each cell's step were added to its rows.
    pub fn held_out_loss_after(&self, cells: &Cells, steps: &[f32]) -> f64 {
        let (mut moved, width) = (self.held_out_scores().to_vec(), self.outputs());
        let rows = moved.chunks_exact_mut(width).zip(self.held_out.clone());
        rows.for_each(|(scores, row)| add(scores, &steps[cells.get(row) * width..]));
        self.loss_under(&moved)
    }

    /// Adds each cell's step to its rows. The gradients follow to first order, which spares the exponentials.
    pub fn advance(&mut self, cells: &Cells, steps: &[f32]) {
        self.sweep(Some((cells, steps)), None);
    }

    /// The training rows' gradients and hessians, summed in each of `size` cells.
    pub fn histogram(&mut self, cells: &Cells, size: usize) -> Vec<f32> {
        self.sweep(None, Some((cells, size)))
    }

    /// One table's [`advance`](Self::advance) and the next one's [`histogram`](Self::histogram), in one pass over the rows.
    pub fn sweep(&mut self, last: Option<(&Cells, &[f32])>, next: Option<(&Cells, usize)>) -> Vec<f32> {
        let (outputs, training) = (self.outputs(), self.training());
        let size = next.map_or(0, |next| next.1 * 2 * outputs);
        let blocks = self.blocks.for_sums(size);
        let length = blocks.rows * outputs;
        let parts = self.scores.chunks_mut(length).zip(self.derivatives.chunks_mut(2 * length));
        total(blocks.map(parts, |first, (scores, derivatives)| {
            let (mut sums, mut room) = (vec![0.0; size], [0; RUN]);
            let runs = scores.chunks_mut(RUN * outputs).zip(derivatives.chunks_mut(RUN * 2 * outputs));
            for ((scores, derivatives), first) in runs.zip((first..).step_by(RUN)) {
                let end = first + scores.len() / outputs;
                if let Some((cells, steps)) = last {
                    add_steps(cells.widened(first..end, &mut room), steps, scores, derivatives, outputs);
                }
                let Some((cells, _)) = next else { continue };
                for rows in training.iter().map(|rows| rows.start.clamp(first, end)..rows.end.clamp(first, end)) {
                    let derivatives = &derivatives[(rows.start - first) * 2 * outputs..];
                    add_to_cells(cells.widened(rows, &mut room), derivatives, &mut sums, outputs);
                }
            }
            sums
        }))
    }
}

#[multiversion::multiversion(targets("x86_64+avx512f+avx512bw+avx512vl+avx2", "x86_64+avx2"))]
fn add_steps(cells: &[u32], steps: &[f32], scores: &mut [f32], derivatives: &mut [f32], outputs: usize) {
    with_outputs!(outputs, width => {
        let rows = scores.chunks_exact_mut(width).zip(derivatives.chunks_exact_mut(2 * width));
        for ((scores, derivatives), &cell) in rows.zip(cells) {
            let steps = &steps[cell as usize * width..][..width];
            add(scores, steps);
            (0..width).for_each(|output| derivatives[output] -= derivatives[width + output] * steps[output]);
        }
    });
}

#[multiversion::multiversion(targets("x86_64+avx512f+avx512bw+avx512vl+avx2", "x86_64+avx2"))]
fn add_to_cells(cells: &[u32], derivatives: &[f32], sums: &mut [f32], outputs: usize) {
    with_outputs!(outputs, width => for (&cell, own) in cells.iter().zip(derivatives.chunks_exact(2 * width)) {
        add(&mut sums[cell as usize * 2 * width..][..2 * width], own);
    });
}

#[inline(always)]
pub fn add(sums: &mut [f32], terms: &[f32]) {
    sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
}
