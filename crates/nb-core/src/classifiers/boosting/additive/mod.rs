//! The additive model: one table for each column, and for a few pairs of columns.

mod bagging;
mod learner;
mod model;
mod pairs;
mod record;
mod selection;
mod steps;

use std::borrow::Cow;

use super::bag::Bag;
use super::fine_bins::{FineBins, MOST_BINS, fine_bins};
use super::folds::Folds;
use super::monotone::{self, Signs};
use super::options::BoostingOptions;
use crate::data::positive::Positive;
use crate::data::query::slot;
use crate::{Binned, Error, MISSING, Training};
use learner::{AdditiveTerm, TableFit, TermShape, ranks};
use selection::{Further, Selection};

pub(crate) use model::{AdditiveModel, corrected_prior, fitted_terms, to_six_decimals};
pub(crate) use selection::strongest;

/// The most scores that a bag may hold for its rows, or for its tables: 2.4 GB with their derivatives and copies.
const MOST_SCORES: f64 = 1.5e8;
const MOST_PAIRS: usize = 100;

/// Naive Bayes' form, a table of factors for each column, with the tables fitted together to the
/// conditional likelihood. After Lou, Caruana and Gehrke (2012), "Intelligible Models for
/// Classification and Regression", KDD.
///
/// A numeric column without bins gets up to 255. Small steps are boosted a column at a time, in
/// bags that each hold out one fold, until the held-out rows stop gaining; the bags are averaged.
/// Missing is a value of its own, and the factor of a rare category or of a rare missing value shrinks towards 1.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Additive {
    /// How many tables of two columns to add, up to 100. The default is none.
    pub pairs: usize,
    /// Whether it chooses its pairs itself, with formulas such as `debt / income`, by what held-out rows gain. It keeps up to 30.
    pub chooses_pairs: bool,
    /// Columns of numbers, or of declared categories, along which the positive class's probability never falls. They join no pair.
    pub rising: Vec<String>,
    /// Those along which it never rises.
    pub falling: Vec<String>,
    /// The class that `rising` and `falling` speak of; by default the [dataset's](crate::Dataset::positive).
    pub positive: Option<String>,
}

impl Additive {
    pub(crate) fn check(&self) -> Result<(), Error> {
        Error::check(self.pairs <= MOST_PAIRS, "pairs", "from 0 to 100", self.pairs as f64)?;
        monotone::check(&self.rising, &self.falling)
    }

    pub(crate) fn fit(&self, binned: &Binned<'_>, positive: Option<Positive>) -> Result<AdditiveModel, Error> {
        let training = binned.training;
        let mut fine = fine_bins(binned, MOST_BINS)?;
        monotone::join_empty([&self.rising, &self.falling], binned, &mut fine);
        let columns = FineBins { summary: &binned.summary, fine: &fine };
        let folds = Folds::new(training, columns);
        let signs = monotone::signs([&self.rising, &self.falling], columns, positive)?;
        let has_pairs = (self.pairs > 0 || self.chooses_pairs) && folds.outputs.has_two_classes() && columns.len() > 1;
        let halfway = if has_pairs { 40 } else { 100 };
        let mut fit = own_tables(training, columns, &folds, (&signs, positive), &BoostingOptions::ADDITIVE, halfway)?;
        let selection = Selection { training, columns, signs: &signs, fit: &mut fit, further: Vec::new() };
        let further = match (has_pairs, self.chooses_pairs) {
            (false, _) => Vec::new(),
            (true, true) => selection.gainful(halfway..100)?,
            (true, false) => selection.best_pairs(self.pairs, halfway..100)?,
        };
        fit.finish(training)?;
        let mut model = model_of(columns, &fit);
        for (term, further) in (columns.len()..).zip(further) {
            match further {
                Further::Pair(grid) => model.add_pair(columns, &folds, &grid, &fit.mean(term)),
                Further::Formula(formula, grid) => {
                    model.add_formula(columns, &folds, (formula, grid), &fit.terms[term].cells, fit.mean(term));
                }
            }
        }
        Ok(model)
    }
}

/// The attributes' own tables, as they stand.
pub(crate) fn model_of(columns: FineBins<'_>, fit: &TableFit<'_>) -> AdditiveModel {
    let means = (0..columns.len()).map(|attribute| fit.mean(attribute)).collect();
    let spreads = (0..columns.len()).filter(|_| fit.bags.len() > 1).map(|attribute| fit.spread(attribute)).collect();
    AdditiveModel { spreads, ..AdditiveModel::centred(columns, means) }
}

/// Boosts a table for each attribute. `share` is this fit's part of the progress, in hundredths.
pub(crate) fn own_tables<'a>(
    training: &'a Training<'a>,
    columns: FineBins<'_>,
    folds: &'a Folds,
    (signs, positive): (&Signs, Option<Positive>),
    options: &'a BoostingOptions,
    share: usize,
) -> Result<TableFit<'a>, Error> {
    let prior = folds.outputs.prior(columns.summary);
    let cells = folds.len().max((0..columns.len()).map(|attribute| columns.size(attribute)).sum());
    let remedy = "use fewer classes or rows, or naive-bayes";
    Error::check_size((cells * prior.len()) as f64, MOST_SCORES, "scores at once", remedy, || {
        format!("boosting {} classes", columns.summary.classes())
    })?;
    // Where memory is short, fewer folds are held out in turn.
    let affordable = folds.bags.min(MOST_SCORES as usize / (cells * prior.len()));
    let mut fit = TableFit::new(
        folds.all[..affordable].iter().map(|held_out| Bag::new(training, folds, held_out, &prior)).collect(),
        options,
    );
    for (attribute, sign) in signs.iter().enumerate() {
        let contingency = columns.contingency(attribute);
        let intervals = contingency.cuts.as_ref().map_or(contingency.size(), |cuts| cuts.points().len() + 1);
        let mut shrunk = columns.shrunk_slots(attribute);
        // Shrinking a category would take it out of a held order.
        shrunk.retain(|own| own.0 == slot(MISSING) || sign.is_none() || columns.is_ordered(attribute));
        fit.add(AdditiveTerm {
            shape: if columns.is_ordered(attribute) || sign.is_some() {
                TermShape::Ordered(ranks(&columns.weights(attribute)[2..]), sign.map(|sign| (sign, intervals)))
            } else {
                TermShape::Unordered
            },
            cells: Cow::Borrowed(&folds.slots[attribute]),
            size: columns.size(attribute),
            shrunk,
            weights: columns.weights(attribute),
            heavy: columns.heavy_intervals(attribute),
        });
    }
    if folds.outputs.has_two_classes() {
        fit.boost(training, 0, 0..share)?;
    }
    if let Some(classes) = columns.summary.unnamed_event(positive)
        && let Some(attribute) =
            (0..columns.len()).find(|&at| signs[at].is_some() && fit.terms[at].is_erased(&fit.mean(at), &mut fit.bags))
    {
        return Err(columns.summary.erased(attribute, classes));
    }
    Ok(fit)
}
