//! Reasons and feature importance: what each column does to one row's odds, and to the log loss of many.

use nb_core::{Contributions, Dataset, MISSING, Model, Query};
use rayon::prelude::*;
use table_io::{Error, Observer, ReadOptions, Result, Source, Warning, class_column, go_on};

use super::SavedModel;
use crate::metrics::measure::{LEAST_PROBABILITY, population_weights};
use crate::resample::spread_rows;

/// The most numbers that one thread holds at a time.
const PIECE_CELLS: usize = 1 << 20;
/// Trees take long enough on so many rows for a user to want to cancel.
const PIECE_ROWS: usize = 2048;
/// A smaller contribution changes the odds by about a twentieth or less, and is no reason.
pub(crate) const LEAST_REASON: f64 = 0.05;
/// Reasons are ordered in so many steps to a unit, so that rounding does not decide between equal ones.
pub(crate) const REASON_STEPS: f64 = 1e9;
/// What a column adds is measured on at most so many training rows, and on so many cells.
const TRIED_ROWS: usize = 2000;
const TRIED_CELLS: usize = 200_000;

/// A column that raises a row's log odds.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Reason {
    /// Its position in the schema.
    pub attribute: usize,
    /// Its contribution.
    pub size: f64,
}

/// By row, the class that its contributions speak of: the `event`, or without one its predicted class.
pub(crate) fn explained_classes(model: &Model, query: &Query, event: Option<usize>) -> Result<Vec<u32>> {
    Ok(match event {
        Some(class) => vec![class as u32; query.rows()],
        None => model.predict(query)?.predicted().to_vec(),
    })
}

/// [`Model::contributions`], in pieces on all threads.
pub(crate) fn contributions(
    model: &Model,
    query: &Query,
    classes: &[u32],
    observer: &dyn Observer,
) -> Result<Contributions> {
    let cells = model.schema().attributes().len().max(1) * model.schema().classes().len();
    let length = (PIECE_CELLS / cells).min(query.rows().div_ceil(rayon::current_num_threads())).clamp(1, PIECE_ROWS);
    let piece = |(at, classes): (usize, &[u32])| {
        go_on(observer)?;
        Ok(model.contributions(&query.slice(at * length..(at + 1) * length), classes)?)
    };
    let pieces: Vec<Contributions> = classes.par_chunks(length).enumerate().map(piece).collect::<Result<_>>()?;
    let mut pieces = pieces.into_iter();
    let mut all = pieces.next().map_or_else(|| model.contributions(query, classes), Ok)?;
    pieces.for_each(|piece| all.append(piece));
    Ok(all)
}

/// A row's largest contributions, from the first.
pub(crate) fn reasons(contributions: &Contributions, row: usize, most: usize) -> Vec<Reason> {
    let all = contributions.row(row).enumerate().map(|(attribute, size)| Reason { attribute, size });
    let mut reasons: Vec<Reason> = all.filter(|reason| reason.size >= LEAST_REASON).collect();
    let step = |reason: &Reason| (reason.size * REASON_STEPS).round();
    reasons.sort_by(|a, b| step(b).total_cmp(&step(a)));
    reasons.truncate(most);
    reasons
}

/// By attribute, the rise in log loss without it, summed over rows, and their weight.
struct LossIncreases(Vec<f64>, f64);

impl LossIncreases {
    fn add(
        &mut self,
        model: &Model,
        query: &Query,
        labels: &[u32],
        weights: &[f64],
        observer: &dyn Observer,
    ) -> Result<()> {
        let loss = |log_odds: f64| nb_core::logistic_loss(log_odds).min(-libm::log(LEAST_PROBABILITY));
        let classes: Vec<u32> = labels.iter().map(|&label| if label == MISSING { 0 } else { label }).collect();
        let found = contributions(model, query, &classes, observer)?;
        for (row, weight) in weights.iter().enumerate().filter(|row| labels[row.0] != MISSING) {
            let with = found.log_odds(row);
            let rises = found.row(row).map(|contribution| loss(with - contribution) - loss(with));
            // A class that training lacked has no odds to move.
            let known = self.0.iter_mut().zip(rises).filter(|rise| rise.1.is_finite());
            known.for_each(|(sum, rise)| *sum += weight * rise);
            self.1 += weight;
        }
        Ok(())
    }

    fn means(self) -> Vec<f64> {
        self.0.into_iter().map(|sum| sum / self.1).collect()
    }
}

/// As [`SavedModel::additions`], on a sample of the rows that the model was fitted to.
pub(crate) fn importance_in_training(model: &Model, data: &Dataset) -> Result<Vec<f64>> {
    let attributes = model.schema().attributes().len();
    let most = if model.members().is_empty() { TRIED_ROWS } else { TRIED_ROWS / 2 };
    let rows = spread_rows(data.rows(), (TRIED_CELLS / attributes.max(1)).clamp(100, most));
    let labels: Vec<u32> = rows.iter().map(|&row| data.labels()[row as usize]).collect();
    let mut rises = LossIncreases(vec![0.0; attributes], 0.0);
    rises.add(model, &data.query(&rows)?, &labels, &population_weights(model, data, &rows), &())?;
    Ok(rises.means())
}

impl SavedModel {
    /// By attribute, what it adds to the model: how far the log loss on a table's labelled rows rises when its
    /// contribution is taken out, and nothing is fitted again. It is negative where the model does better without.
    pub fn additions(
        &self,
        source: &Source,
        options: &ReadOptions,
        observer: &dyn Observer,
    ) -> Result<(Vec<f64>, Vec<Warning>)> {
        let model = self.model();
        let classes = class_column(self.model().schema())?;
        let mut rises = LossIncreases(vec![0.0; model.schema().attributes().len()], 0.0);
        let reader = self.answer_reader(source, options)?.weighted()?.labelled(&classes)?;
        let (_, warnings) = reader
            .for_each(observer, |batch| rises.add(model, &batch.query, &batch.labels, &batch.weights, observer))?;
        if rises.1 == 0.0 {
            return Err(Error::invalid("no row has a class and a weight above 0").in_file(source.name()));
        }
        Ok((rises.means(), warnings))
    }
}
