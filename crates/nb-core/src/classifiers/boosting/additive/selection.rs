//! Chooses the terms of two columns: pairs, and formulas such as `debt / income`.

use std::ops::Range;

use super::learner::{AdditiveTerm, TableFit};
use super::pairs::{self, CANDIDATES, PairGrid};
use crate::classifiers::boosting::derived::arithmetic::{self, Formula};
use crate::classifiers::boosting::derived::grid::Grid;
use crate::classifiers::boosting::fine_bins::FineBins;
use crate::classifiers::boosting::folds::Folds;
use crate::classifiers::boosting::monotone::Signs;
use crate::classifiers::boosting::residuals::Residuals;
use crate::{Error, Training};

/// As many further terms as a person will look at.
const MOST_TERMS: usize = 30;
/// Terms are sought so many times, since each changes what is left to explain.
const STAGES: usize = 3;
/// The formulas and the pairs that each stage tries, and the [score](Residuals::held_out_score) that a formula needs for that.
const TRIED: (usize, usize) = (6, 12);
const LEAST_FORMULA_SCORE: f64 = 2.0;
const FORMULA_BINS: usize = 63;
/// A term stays if it takes this much log likelihood off the held-out loss, and this share of it.
const LEAST_GAIN: (f64, f64) = (1.0, 0.0005);

/// A term of two columns.
pub enum Further {
    Pair(PairGrid),
    Formula(Formula, Grid),
}

/// The attributes that are free to join others. Those that act only together come first, and then those whose own
/// tables move the rows most.
pub fn strongest(
    training: &Training<'_>,
    columns: FineBins<'_>,
    signs: &Signs,
    fit: &TableFit<'_>,
    residuals: &Residuals<'_>,
) -> Result<Vec<usize>, Error> {
    let width = |attribute: usize| {
        let (table, weights) = (fit.mean(attribute), columns.weights(attribute));
        let outputs = table.len() / weights.len();
        let of_output = |output: usize| {
            let slots = || table[output..].iter().step_by(outputs).zip(&weights);
            let mean = slots().map(|(log, weight)| log * weight).sum::<f64>() / columns.summary.rows();
            slots().map(|(log, weight)| (log - mean).abs() * weight).sum::<f64>()
        };
        (0..outputs).map(of_output).sum()
    };
    let mut widths: Vec<f64> = (0..columns.len()).map(width).collect();
    residuals.interacting(training, columns, 3)?.into_iter().for_each(|attribute| widths[attribute] = f64::MAX);
    let mut free: Vec<usize> = (0..columns.len()).filter(|&at| signs[at].is_none()).collect();
    free.sort_by(|&a, &b| widths[b].total_cmp(&widths[a]));
    Ok(free)
}

/// Adds terms to a fit that has the attributes' own.
pub struct Selection<'a, 'fit> {
    pub training: &'a Training<'a>,
    pub columns: FineBins<'a>,
    pub signs: &'a Signs,
    pub fit: &'a mut TableFit<'fit>,
    pub further: Vec<Further>,
}

impl Selection<'_, '_> {
    /// Up to `most` groups. Some of a number's cuts are where its own table jumps most, since a rule that two columns make
    /// together leaves its thresholds there.
    fn groups(&self, attribute: usize, most: usize) -> Vec<u8> {
        if !self.columns.is_ordered(attribute) {
            return self.columns.groups(attribute, most);
        }
        let jumps = most / 4;
        let even = self.columns.groups(attribute, most - jumps);
        let table = self.fit.mean(attribute);
        let slots: Vec<&[f64]> = table.chunks(table.len() / even.len()).collect();
        let jump =
            |slot: usize| slots[slot].iter().zip(slots[slot - 1]).map(|(log, last)| (log - last).abs()).sum::<f64>();
        let mut starts: Vec<usize> = (3..even.len()).filter(|&slot| even[slot] == even[slot - 1]).collect();
        starts.sort_by(|&a, &b| jump(b).total_cmp(&jump(a)));
        starts.truncate(jumps);
        let group = |(slot, group): (usize, &u8)| group + starts.iter().filter(|&&start| start <= slot).count() as u8;
        even.iter().enumerate().map(group).collect()
    }

    fn add_pair(&mut self, attributes: [usize; 2], folds: &Folds) {
        let groups = pairs::groups_for(folds.len());
        let grid =
            PairGrid::of_groups(self.columns, attributes, attributes.map(|attribute| self.groups(attribute, groups)));
        self.fit.add(AdditiveTerm::of_pair(&grid, folds));
        self.further.push(Further::Pair(grid));
    }

    fn add_formula(&mut self, formula: Formula, folds: &Folds) {
        let values = folds.read(self.training, |rows| formula.values(rows));
        let grid = Grid::new(&values, folds, FORMULA_BINS);
        self.fit.add(AdditiveTerm::of_formula(&grid, &values, folds));
        self.further.push(Further::Formula(formula, grid));
    }

    /// So many pairs, however little they gain.
    pub fn best_pairs(mut self, count: usize, progress: Range<usize>) -> Result<Vec<Further>, Error> {
        let Self { training, columns, signs, .. } = self;
        let residuals = Residuals::new(&mut self.fit.bags);
        let strongest = strongest(training, columns, signs, self.fit, &residuals)?;
        let ranked = pairs::ranked(training, columns, &strongest[..strongest.len().min(CANDIDATES)], &residuals)?;
        ranked.into_iter().take(count).for_each(|pair| self.add_pair(pair.0, residuals.folds));
        self.fit.boost(training, columns.len(), progress).map(|()| self.further)
    }

    /// Drops the terms that the held-out rows gain little from, weakest first, and any past the most.
    fn prune(&mut self) {
        let first = self.columns.len();
        let loss: f64 = self.fit.bags.iter().map(|bag| bag.held_out_loss()).sum();
        let least = LEAST_GAIN.0.max(LEAST_GAIN.1 * loss);
        let mut gains = self.training.map(self.further.len(), |at| self.fit.held_out_gain(first + at));
        while let Some(weakest) = (0..gains.len()).min_by(|&a, &b| gains[a].total_cmp(&gains[b]))
            && (gains[weakest] < least || gains.len() > MOST_TERMS)
        {
            gains.remove(weakest);
            self.further.remove(weakest);
            self.fit.remove(first + weakest);
        }
    }

    /// The pairs and formulas that the held-out rows gain from.
    pub fn gainful(mut self, progress: Range<usize>) -> Result<Vec<Further>, Error> {
        let Self { training, columns, signs, .. } = self;
        let mut tried_pairs = Vec::new();
        let mut tried_formulas = Vec::new();
        for stage in 0..STAGES {
            let residuals = Residuals::new(&mut self.fit.bags);
            let folds = residuals.folds;
            let strongest = strongest(training, columns, signs, self.fit, &residuals)?;
            let mut formulas = arithmetic::ranked(training, columns, &strongest, &residuals)?;
            formulas.retain(|(formula, score)| *score > LEAST_FORMULA_SCORE && !tried_formulas.contains(formula));
            let mut pairs =
                pairs::ranked(training, columns, &strongest[..strongest.len().min(CANDIDATES)], &residuals)?;
            pairs.retain(|pair| !tried_pairs.contains(&pair.0));
            for (formula, _) in formulas.into_iter().take(TRIED.0) {
                tried_formulas.push(formula);
                self.add_formula(formula, folds);
            }
            for (pair, _) in pairs.into_iter().take(TRIED.1) {
                tried_pairs.push(pair);
                self.add_pair(pair, folds);
            }
            let at = |stage: usize| progress.start + progress.len() * stage / STAGES;
            self.fit.boost(training, columns.len(), at(stage)..at(stage + 1))?;
            self.prune();
            if self.further.is_empty() {
                break;
            }
        }
        // The attributes' own tables may now give back what they took of the further terms.
        self.fit.boost(training, 0, progress.end..progress.end).map(|()| self.further)
    }
}
