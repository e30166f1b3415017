//! Sums, differences, ratios and products of two numeric columns.

use serde::{Deserialize, Serialize};

use crate::classifiers::boosting::all_pairs;
use crate::classifiers::boosting::fine_bins::FineBins;
use crate::classifiers::boosting::residuals::Residuals;
use crate::data::view::RowsView;
use crate::{Error, Schema, Training};

/// Formulas are sought among so many columns.
const CANDIDATES: usize = 12;
/// A column with fewer bins than this is a flag or a code.
const FEWEST_BINS: usize = 5;
/// A formula is tried in so many bins, drawn from so many rows.
const TRIAL_BINS: usize = 8;
const TRIAL_SAMPLE: usize = 256;

/// What is done with two numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs, reason = "each is its name")]
pub enum Operation {
    Sum,
    Difference,
    Product,
    Ratio,
}

impl Operation {
    /// Its sign, as SQL and most programs write it.
    pub fn sign(self) -> char {
        ['+', '-', '*', '/'][self as usize]
    }
}

/// A column that is computed from two numeric ones.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Formula {
    /// Their positions in the schema.
    pub attributes: [usize; 2],
    /// What is done with them.
    pub operation: Operation,
}

impl Formula {
    /// NaN, which is missing, unless both numbers and the result are finite.
    pub fn of(self, first: f64, second: f64) -> f64 {
        let value = match self.operation {
            Operation::Sum => first + second,
            Operation::Difference => first - second,
            Operation::Product => first * second,
            Operation::Ratio => first / second,
        };
        if value.is_finite() && second.is_finite() { value } else { f64::NAN }
    }

    /// Such as `debt / income`.
    pub fn name(self, schema: &Schema) -> String {
        let [first, second] = self.attributes.map(|attribute| schema.attributes[attribute].name());
        format!("{first} {} {second}", self.operation.sign())
    }

    pub(crate) fn values(self, rows: RowsView<'_>) -> Vec<f64> {
        let (mut firsts, mut seconds) = (Vec::new(), Vec::new());
        let seconds = rows.numbers(self.attributes[1], &mut seconds);
        rows.numbers(self.attributes[0], &mut firsts)
            .iter()
            .zip(seconds)
            .map(|(&first, &second)| self.of(first, second))
            .collect()
    }

    pub(crate) fn fits(self, schema: &Schema) -> bool {
        self.attributes.iter().all(|&at| schema.attributes.get(at).is_some_and(|attribute| attribute.values.is_none()))
    }
}

fn trial_cells(values: &[f64]) -> Vec<u32> {
    let sample = values.iter().copied().step_by(values.len().div_ceil(TRIAL_SAMPLE));
    let mut sample: Vec<f64> = sample.filter(|value| !value.is_nan()).collect();
    sample.sort_by(f64::total_cmp);
    let cuts: [f64; TRIAL_BINS - 1] =
        std::array::from_fn(|at| sample.get((at + 1) * sample.len() / TRIAL_BINS).copied().unwrap_or(0.0));
    let cell = |value: &f64| u32::from(!value.is_nan()) + cuts.iter().map(|cut| u32::from(cut < value)).sum::<u32>();
    values.iter().map(cell).collect()
}

/// For each pair among the strongest of these columns, the formula that best follows the residuals on held-out rows,
/// with its [score](Residuals::held_out_score), best first. Columns whose bins the user chose take no part.
pub fn ranked(
    training: &Training<'_>,
    columns: FineBins<'_>,
    strongest: &[usize],
    residuals: &Residuals<'_>,
) -> Result<Vec<(Formula, f64)>, Error> {
    let is_amount = |at: &usize| columns.fine[*at].as_ref().is_some_and(|bins| bins.size() >= FEWEST_BINS);
    let candidates: Vec<usize> = strongest.iter().copied().filter(is_amount).take(CANDIDATES).collect();
    let rows: Vec<u32> = residuals.rows.iter().map(|&at| residuals.folds.rows[at]).collect();
    let view = RowsView::Stored(training.data, &rows);
    let numbers: Vec<Vec<f64>> = candidates.iter().map(|&at| view.numbers(at, &mut Vec::new()).to_vec()).collect();
    let pairs = Vec::from_iter(all_pairs(candidates.len()));
    let best = |at: usize| {
        let zeros = |side: usize| numbers[side].iter().filter(|&&number| number == 0.0).count();
        // The divisor is the column with fewer zeros.
        let [first, second] = pairs[at];
        let [first, second] = if zeros(second) > zeros(first) { [second, first] } else { [first, second] };
        let attributes = [candidates[first], candidates[second]];
        let operations: &[Operation] =
            match attributes.map(|at| columns.summary.schema.attributes[at].temporal.is_some()) {
                [false, false] => &[Operation::Difference, Operation::Ratio, Operation::Sum, Operation::Product],
                [true, true] => &[Operation::Difference],
                _ => &[],
            };
        let scored = |&operation: &Operation| {
            let formula = Formula { attributes, operation };
            let values: Vec<f64> =
                numbers[first].iter().zip(&numbers[second]).map(|(&a, &b)| formula.of(a, b)).collect();
            (formula, residuals.held_out_score(&trial_cells(&values), TRIAL_BINS + 1))
        };
        operations.iter().map(scored).reduce(|best, next| if next.1 > best.1 { next } else { best })
    };
    let mut found: Vec<(Formula, f64)> =
        training.map_until_cancelled(pairs.len(), best)?.into_iter().flatten().collect();
    found.sort_by(|a, b| b.1.total_cmp(&a.1));
    Ok(found)
}
