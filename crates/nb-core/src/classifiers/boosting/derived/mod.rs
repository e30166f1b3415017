//! Columns that are computed from the attributes, for what single splits follow badly: arithmetic, slanted boundaries and
//! thousands of categories. The trees number them after the attributes, in that order.

pub(crate) mod arithmetic;
pub(crate) mod discriminant;
pub(crate) mod grid;
mod rates;
mod terms;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::fine_bins::{FineBins, SlottedRows};
use super::residuals::Residuals;
use crate::{Error, Training};
use arithmetic::Formula;
use discriminant::Discriminant;
use grid::Grid;
use rates::Rates;

/// The [score](Residuals::held_out_score) that a formula or a cross needs, which chance seldom gives the best of them.
pub const LEAST_SCORE: f64 = 3.0;
const MOST_FORMULAS: usize = 8;
const MOST_DIRECTIONS: usize = 12;
const MOST_RATE_COLUMNS: usize = 90;
const BINS: usize = 63;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Derived {
    pub formulas: Vec<(Formula, Grid)>,
    pub discriminant: Option<Discriminant>,
    /// Outputs of the discriminant.
    pub directions: Vec<(usize, Grid)>,
    pub rates: Vec<Rates>,
}

/// One derived column of some rows.
pub struct DerivedColumn {
    pub groups: Vec<u8>,
    /// Whether group 0 says something, as opposed to a value that training had no example of.
    pub knows_missing: bool,
    /// Whether one of its attributes is not known yet.
    pub is_withheld: bool,
}

/// What the derived columns are for the rows in the folds, each row's being fitted without it.
pub struct OutOfFold {
    /// By column and row.
    pub groups: Vec<Arc<[u8]>>,
    /// By row and output.
    pub discriminant: Vec<f64>,
}

impl Derived {
    /// From these attributes, which come strongest first. All rates together take at most `rate_numbers` in a file.
    pub fn fit(
        training: &Training<'_>,
        columns: FineBins<'_>,
        strongest: &[usize],
        residuals: &Residuals<'_>,
        rate_numbers: usize,
    ) -> Result<(Self, OutOfFold), Error> {
        let folds = residuals.folds;
        let mut derived = Self::default();
        let mut groups = Vec::new();
        let mut binned = |values: Vec<f64>| {
            let grid = Grid::new(&values, folds, BINS);
            groups.push(grid.groups(&values).into());
            grid
        };
        let formulas = arithmetic::ranked(training, columns, strongest, residuals)?.into_iter();
        for (formula, _) in formulas.filter(|found| found.1 > LEAST_SCORE).take(MOST_FORMULAS) {
            derived.formulas.push((formula, binned(folds.read(training, |rows| formula.values(rows)))));
        }
        let (discriminant, scores) = Discriminant::fit(training, columns, folds, strongest)?.unzip();
        let scores = scores.unwrap_or_default();
        let mut outputs: Vec<usize> = (0..folds.outputs.len()).filter(|_| discriminant.is_some()).collect();
        let weight = |output: usize| columns.summary.class_weights[folds.outputs.classes[output]];
        outputs.sort_by(|&a, &b| weight(b).total_cmp(&weight(a)));
        for output in outputs.into_iter().take(MOST_DIRECTIONS) {
            derived
                .directions
                .push((output, binned(scores[output..].iter().copied().step_by(folds.outputs.len()).collect())));
        }
        derived.discriminant = discriminant;
        let (mut room, mut columns_left) = (rate_numbers, MOST_RATE_COLUMNS);
        for attributes in rates::ranked(training, columns, strongest, residuals, LEAST_SCORE)? {
            training.go_on()?;
            let (rates, own) = Rates::fit(attributes, columns, folds);
            let Some(left) = columns_left.checked_sub(rates.columns()) else { break };
            if rates.size() <= room {
                (room, columns_left) = (room - rates.size(), left);
                groups.extend(own.into_iter().map(Arc::from));
                derived.rates.push(rates);
            }
        }
        Ok((derived, OutOfFold { groups, discriminant: scores }))
    }

    /// About how many bytes it takes in a file.
    pub fn bytes(&self) -> usize {
        let inputs = self.discriminant.iter().flat_map(|discriminant| &discriminant.inputs);
        4 * self.rates.iter().map(Rates::size).sum::<usize>()
            + inputs.map(|input| 8 * (input.values.len() + input.slopes.len())).sum::<usize>()
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Its columns for any rows, given the discriminant's `scores` for them.
    pub fn columns(&self, columns: FineBins<'_>, rows: &SlottedRows<'_>, scores: &[f64]) -> Vec<DerivedColumn> {
        let is_withheld = |attributes: &[usize]| attributes.iter().any(|&attribute| rows.view.withholds(attribute));
        let formulas = self.formulas.iter().map(|(formula, grid)| DerivedColumn {
            groups: grid.groups(&formula.values(rows.view)),
            knows_missing: grid.knows_missing,
            is_withheld: is_withheld(&formula.attributes),
        });
        let outputs = self.discriminant.as_ref().map_or(1, |discriminant| discriminant.intercept.len());
        let directions = self.directions.iter().map(|(output, grid)| DerivedColumn {
            groups: scores.chunks_exact(outputs).map(|scores| grid.group(scores[*output])).collect(),
            knows_missing: true,
            is_withheld: false,
        });
        let rates = self.rates.iter().flat_map(|rates| {
            let (knows_missing, is_withheld) = (rates.knows_unseen, is_withheld(&rates.attributes));
            rates.groups(columns, rows).into_iter().map(move |groups| DerivedColumn {
                groups,
                knows_missing,
                is_withheld,
            })
        });
        formulas.chain(directions).chain(rates).collect()
    }

    /// By column, as [`DerivedColumn::knows_missing`].
    pub fn knows_missing(&self) -> Vec<bool> {
        let of_rates = self.rates.iter().flat_map(|rates| vec![rates.knows_unseen; rates.columns()]);
        let of_formulas = self.formulas.iter().map(|formula| formula.1.knows_missing);
        of_formulas.chain(self.directions.iter().map(|_| true)).chain(of_rates).collect()
    }

    /// Moves its columns' credits, which follow the attributes', to the attributes that they are made of. `lines` is the
    /// row of each credit.
    pub fn share(&self, rows: &SlottedRows<'_>, lines: &[u32], credits: &mut Vec<Vec<f64>>) {
        let derived = credits.split_off(rows.slots.len());
        let (of_formulas, rest) = derived.split_at(self.formulas.len());
        let (of_directions, of_rates) = rest.split_at(self.directions.len());
        let formulas = self.formulas.iter().map(|formula| &formula.0.attributes[..]);
        let rates = self.rates.iter().flat_map(|rates| vec![&rates.attributes[..]; rates.columns()]);
        for (attributes, own) in formulas.zip(of_formulas).chain(rates.zip(of_rates)) {
            for &attribute in attributes {
                credits[attribute].iter_mut().zip(own).for_each(|(sum, own)| *sum += own / attributes.len() as f64);
            }
        }
        if let Some(discriminant) = &self.discriminant {
            let outputs = self.directions.iter().map(|direction| direction.0);
            discriminant.share(rows, lines, outputs.zip(of_directions), credits);
        }
    }

    pub fn check(&self, columns: FineBins<'_>) -> Result<(), Error> {
        let outputs = self.discriminant.as_ref().map_or(0, |discriminant| discriminant.intercept.len());
        let is_intact =
            self.formulas.iter().all(|(formula, grid)| formula.fits(&columns.summary.schema) && grid.is_intact())
                && self.discriminant.iter().all(|discriminant| discriminant.is_intact(columns))
                && self.directions.iter().all(|(output, grid)| *output < outputs && grid.is_intact())
                && self.rates.iter().all(|rates| rates.is_intact(columns.len()));
        Error::intact(is_intact, "a derived column does not match the columns")
    }
}
