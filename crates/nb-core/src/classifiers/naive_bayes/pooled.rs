//! The normal curves of several pieces of a table, as those of the whole.

use super::moments::Moments;
use super::words::WordFactors;
use super::{Curves, NaiveModel, normal};
use crate::binning::summary::TrainingSummary;
use crate::text::counts::WordCounts;
use crate::text::vocabulary::LEAST_WORD_ROWS;
use crate::{Convention, Density, Error, NaiveBayes};

impl NaiveModel {
    pub(crate) fn check_mergeable(&self, summary: &TrainingSummary) -> Result<(), Error> {
        let has_curves = !self.densities.is_empty();
        let convention = self.settings.convention;
        let obstacle = match () {
            () if !self.weights.is_empty() => "its weights were fitted on all its rows",
            () if has_curves && self.settings.density == Density::Kernel => "kernel densities are not sums",
            () if has_curves && convention == Convention::Weka => "Weka's curves round by the gaps in the whole column",
            () if has_curves && self.moments.is_empty() => "it lacks the sums behind its curves; train it again",
            () if convention == Convention::Makarevich
                && summary.contingencies.iter().flatten().any(|contingency| contingency.constant) =>
            {
                "its convention sets a constant column apart"
            }
            () => return Ok(()),
        };
        Err(Error::Mismatch(format!("this model cannot be built in pieces, since {obstacle}")))
    }
}

impl NaiveBayes {
    /// Each piece comes with where its classes stand among all, and the factor that brings its weights to the common scale.
    pub(crate) fn merged(&self, pieces: &[(&NaiveModel, &[u32], f64)], summary: &TrainingSummary) -> NaiveModel {
        let classes = summary.classes();
        let column = |index: usize| {
            let mut sums = vec![Moments::default(); if pieces[0].0.moments[index].is_empty() { 0 } else { classes }];
            for (piece, places, factor) in pieces {
                for (&moments, &class) in piece.moments[index].iter().zip(*places) {
                    sums[class as usize] = Moments::pooled(&[sums[class as usize], moments.reweighted(*factor)]);
                }
            }
            sums
        };
        let moments: Vec<Vec<Moments>> = (0..pieces[0].0.moments.len()).map(column).collect();
        let curves = normal::curves(self, summary, &moments, &[], None).into_iter();
        let densities = curves.map(|normals| normals.map(Curves::Normal)).collect();
        let words = |(at, first): (usize, &WordFactors)| {
            let own = pieces
                .iter()
                .filter_map(|&(piece, places, factor)| Some((&piece.words.get(at)?.counts, places, factor)));
            WordFactors::new(first.attribute, WordCounts::sum(own, classes, LEAST_WORD_ROWS))
        };
        let words = pieces[0].0.words.iter().enumerate().map(words).collect();
        NaiveModel { settings: *self, densities, moments, weights: Vec::new(), shrinks: self.shrinks(summary), words }
    }
}
