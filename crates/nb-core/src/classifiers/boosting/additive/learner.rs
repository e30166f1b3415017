//! Boosts tables, one term after another in each round.

use std::borrow::Cow;
use std::ops::Range;

use super::pairs::PairGrid;
use super::steps::{self, Derivatives, make_rising, of_output};
use crate::binning::direction::{LEAST_LOST_BY_SLOPE, MOST_KEPT};
use crate::classifiers::boosting::bag::Bag;
use crate::classifiers::boosting::booster::{WeakLearner, boost};
use crate::classifiers::boosting::cells::Cells;
use crate::classifiers::boosting::derived::grid::Grid;
use crate::classifiers::boosting::folds::Folds;
use crate::classifiers::boosting::options::BoostingOptions;
use crate::{Error, Training};

pub enum TermShape {
    /// With each bin's middle rank from 0 to 1, and the sign of the only slope allowed over so many intervals.
    Ordered(Vec<f64>, Option<(f64, usize)>),
    Unordered,
    Pair(PairGrid),
}

/// A table to fit, and each row's cell in it.
pub struct AdditiveTerm<'a> {
    pub shape: TermShape,
    pub cells: Cow<'a, Cells>,
    pub size: usize,
    /// The cells that are [shrunk](steps::shrink), and the weight of every cell for their mean.
    pub shrunk: Vec<(usize, f64)>,
    pub weights: Vec<f64>,
    /// The cells whose derivatives overstate their evidence, and by what factor.
    pub heavy: Vec<(usize, f64)>,
}

impl AdditiveTerm<'_> {
    /// One that no cell of is shrunk.
    fn plain(shape: TermShape, cells: Cells, size: usize) -> Self {
        Self { shape, cells: Cow::Owned(cells), size, shrunk: Vec::new(), weights: Vec::new(), heavy: Vec::new() }
    }

    pub fn of_pair(grid: &PairGrid, folds: &Folds) -> Self {
        Self::plain(TermShape::Pair(grid.clone()), grid.cells(&folds.slots), grid.size())
    }

    /// From its `values` for the rows in the folds. Its cells are slots, as an attribute's are.
    pub fn of_formula(grid: &Grid, values: &[f64], folds: &Folds) -> Self {
        let mut weights = vec![0.0; grid.size() + 1];
        let slots = Cells::new(weights.len(), values.iter().map(|&value| u32::from(grid.group(value)) + 1));
        slots.iter().zip(&folds.weights).for_each(|(slot, weight)| weights[slot] += weight);
        Self::plain(TermShape::Ordered(ranks(&weights[2..]), None), slots, weights.len())
    }

    /// Whether the rows still pull against its constraint, far more than its table moves them.
    pub fn is_erased(&self, table: &[f64], bags: &mut [Bag<'_>]) -> bool {
        let TermShape::Ordered(ranks, Some((sign, intervals))) = &self.shape else { return false };
        let bag = &mut bags[0];
        bag.refresh();
        let bins = &of_output(&bag.histogram(&self.cells, self.size), 1, 0)[2..2 + intervals];
        let hessian = steps::total(bins).hessian.max(f64::MIN_POSITIVE);
        let along = |values: &[f64]| {
            let mean = bins.iter().zip(values).map(|(bin, value)| bin.hessian * value).sum::<f64>() / hessian;
            let part = |(bin, value): (&Derivatives, &f64)| Derivatives {
                gradient: bin.gradient * (value - mean),
                hessian: bin.hessian * (value - mean).powi(2),
            };
            bins.iter().zip(values).map(part).fold(Derivatives::default(), |sum, part| sum + part)
        };
        let line = along(ranks);
        let lost = if line.gradient * sign < 0.0 { steps::gain(line) } else { 0.0 };
        lost > LEAST_LOST_BY_SLOPE && along(&table[2..]).hessian < MOST_KEPT * lost
    }
}

/// One bag's tables, by term, output and cell.
type Tables = Vec<Vec<Vec<f64>>>;

struct TableLearner<'a> {
    terms: &'a [AdditiveTerm<'a>],
    tables: &'a mut [Vec<Vec<f64>>],
    /// By term and output; see [`steps::unordered`].
    spreads: &'a mut [Vec<f64>],
    rate: f64,
    options: &'a BoostingOptions,
}

impl WeakLearner for TableLearner<'_> {
    type Checkpoint = Tables;

    fn round(&mut self, bag: &mut Bag<'_>) -> bool {
        let outputs = bag.outputs();
        self.rate = (self.rate + self.options.rate_growth).min(1.0);
        bag.refresh();
        let mut last: Option<(&Cells, Vec<f32>)> = None;
        for ((term, tables), spreads) in self.terms.iter().zip(&mut *self.tables).zip(&mut *self.spreads) {
            let sums = bag.sweep(last.as_ref().map(|last| (last.0, &last.1[..])), Some((&term.cells, term.size)));
            let mut moves = vec![0.0; term.size * outputs];
            for (output, (table, spread)) in tables.iter_mut().zip(spreads).enumerate() {
                let mut sums = of_output(&sums, outputs, output);
                for &(cell, heaviness) in &term.heavy {
                    sums[cell].gradient /= heaviness;
                    sums[cell].hessian /= heaviness;
                }
                let mut next = match &term.shape {
                    TermShape::Ordered(ranks, _) => steps::ordered(&sums, ranks),
                    TermShape::Unordered => steps::unordered(&sums, table, spread),
                    TermShape::Pair(grid) => grid.step(&sums),
                };
                next.iter_mut()
                    .zip(&*table)
                    .for_each(|(step, value)| *step = value + self.rate * step.clamp(-4.0, 4.0));
                if let TermShape::Ordered(_, Some((sign, intervals))) = term.shape {
                    let bins = &mut next[2..2 + intervals];
                    bins.iter_mut().for_each(|value| *value *= sign);
                    make_rising(bins, sums[2..].iter().map(|sum| sum.hessian));
                    bins.iter_mut().for_each(|value| *value *= sign);
                }
                if !term.shrunk.is_empty() {
                    steps::shrink(&mut next, table, &sums, &term.shrunk, &term.weights);
                }
                let changes = next.iter().zip(&*table).map(|(new, old)| (new - old) as f32);
                moves[output..].iter_mut().step_by(outputs).zip(changes).for_each(|(slot, change)| *slot = change);
                *table = next;
            }
            last = Some((&term.cells, moves));
        }
        last.into_iter().for_each(|(cells, moves)| bag.advance(cells, &moves));
        true
    }

    fn checkpoint(&self) -> Self::Checkpoint {
        self.tables.to_vec()
    }

    fn restore(&mut self, checkpoint: &Self::Checkpoint, bag: &mut Bag<'_>) {
        let outputs = bag.outputs();
        for ((term, now), then) in self.terms.iter().zip(&*self.tables).zip(checkpoint).filter(|own| own.0.1 != own.1) {
            let step = |at: usize| (then[at % outputs][at / outputs] - now[at % outputs][at / outputs]) as f32;
            bag.advance(&term.cells, &Vec::from_iter((0..term.size * outputs).map(step)));
        }
        self.tables.clone_from_slice(checkpoint);
    }
}

/// Terms that are being fitted in every bag. More may join them.
pub struct TableFit<'a> {
    pub bags: Vec<Bag<'a>>,
    pub terms: Vec<AdditiveTerm<'a>>,
    /// By bag: the tables, and their spreads.
    states: Vec<(Tables, Vec<Vec<f64>>)>,
    options: &'a BoostingOptions,
    rounds: usize,
}

impl<'a> TableFit<'a> {
    pub fn new(bags: Vec<Bag<'a>>, options: &'a BoostingOptions) -> Self {
        Self { states: vec![Default::default(); bags.len()], bags, terms: Vec::new(), options, rounds: 0 }
    }

    pub fn add(&mut self, term: AdditiveTerm<'a>) {
        let outputs = self.bags[0].outputs();
        for (tables, spreads) in &mut self.states {
            tables.push(vec![vec![0.0; term.size]; outputs]);
            spreads.push(vec![0.1; outputs]);
        }
        self.terms.push(term);
    }

    /// Boosts the terms from the `first` on.
    pub fn boost(&mut self, training: &Training<'_>, first: usize, progress: Range<usize>) -> Result<(), Error> {
        let (terms, options) = (&self.terms, self.options);
        let mut learners: Vec<_> = (self.states.iter_mut())
            .map(|(tables, spreads)| TableLearner {
                terms: &terms[first..],
                tables: &mut tables[first..],
                spreads: &mut spreads[first..],
                rate: options.learning_rate,
                options,
            })
            .collect();
        self.rounds = self.rounds.max(boost(training, &mut self.bags, &mut learners, options, progress)?);
        Ok(())
    }

    /// A term's steps in one bag, by cell and output, less their mean over the rows and times `factor`.
    fn steps(&self, bag: usize, term: usize, factor: f64) -> Vec<f32> {
        let (tables, cells) = (&self.states[bag].0[term], &self.terms[term].cells);
        let weights = &self.bags[bag].folds.weights;
        let total: f64 = weights.iter().sum();
        let mean = |table: &Vec<f64>| {
            cells.iter().zip(weights).map(|(cell, weight)| table[cell] * weight).sum::<f64>() / total
        };
        let means: Vec<f64> = tables.iter().map(mean).collect();
        let step =
            |at: usize| (factor * (tables[at % tables.len()][at / tables.len()] - means[at % tables.len()])) as f32;
        (0..self.terms[term].size * tables.len()).map(step).collect()
    }

    /// How much the held-out loss would rise without a term.
    pub fn held_out_gain(&self, term: usize) -> f64 {
        let of_bag = |(at, bag): (usize, &Bag<'_>)| {
            bag.held_out_loss_after(&self.terms[term].cells, &self.steps(at, term, -1.0)) - bag.held_out_loss()
        };
        self.bags.iter().enumerate().map(of_bag).sum()
    }

    /// Takes a term out of the bags' scores. Its mean stays, in the first term.
    pub fn remove(&mut self, term: usize) {
        for at in 0..self.bags.len() {
            let steps = self.steps(at, term, -1.0);
            self.bags[at].advance(&self.terms[term].cells, &steps);
            let (tables, spreads) = &mut self.states[at];
            spreads.remove(term);
            for (output, table) in tables.remove(term).into_iter().enumerate() {
                tables[0][output].iter_mut().for_each(|log| *log += table[0] + f64::from(steps[output]));
            }
        }
        self.terms.remove(term);
    }

    /// A term's mean table over the bags, by cell and output.
    pub fn mean(&self, term: usize) -> Vec<f64> {
        let outputs = self.bags[0].outputs();
        let sum = |at: usize| self.states.iter().map(|state| state.0[term][at % outputs][at / outputs]).sum::<f64>();
        (0..self.terms[term].size * outputs).map(|at| sum(at) / self.states.len() as f64).collect()
    }

    /// In the same order, the standard deviation between the bags' tables, each centred on the training rows.
    pub fn spread(&self, term: usize) -> Vec<f64> {
        let (outputs, bags) = (self.bags[0].outputs(), self.states.len() as f64);
        let (mean, weights) = (self.mean(term), &self.terms[term].weights);
        let mut squares = vec![0.0; mean.len()];
        for (output, table) in self.states.iter().flat_map(|state| state.0[term].iter().enumerate()) {
            let gaps = || table.iter().zip(mean[output..].iter().step_by(outputs)).map(|(own, mean)| own - mean);
            let centre =
                gaps().zip(weights).map(|(gap, weight)| gap * weight).sum::<f64>() / weights.iter().sum::<f64>();
            squares[output..]
                .iter_mut()
                .step_by(outputs)
                .zip(gaps())
                .for_each(|(sum, gap)| *sum += (gap - centre).powi(2));
        }
        squares.into_iter().map(|sum| ((sum / (bags - 1.0)).sqrt() * 1e3).round() / 1e3).collect()
    }

    /// Lets a lone bag's tables learn for some further rounds from the rows that it held out too, and gives their scores.
    /// The bag itself keeps those that it had.
    pub fn finish(&mut self, training: &Training<'_>) -> Result<Option<Bag<'a>>, Error> {
        let Some(mut whole) = Bag::whole(&self.bags) else { return Ok(None) };
        let (tables, spreads) = &mut self.states[0];
        let mut learner = TableLearner {
            terms: &self.terms,
            tables,
            spreads,
            rate: self.options.learning_rate,
            options: self.options,
        };
        for _ in 0..self.rounds.div_ceil(3) {
            training.go_on()?;
            learner.round(&mut whole);
        }
        whole.derivatives = Vec::new();
        Ok(Some(whole))
    }
}

/// The middle rank of each bin's rows, from 0 to 1.
pub fn ranks(weights: &[f64]) -> Vec<f64> {
    let total = weights.iter().sum::<f64>().max(f64::MIN_POSITIVE);
    let mut below = 0.0;
    let rank = |weight: &f64| {
        below += weight;
        (below - weight / 2.0) / total
    };
    weights.iter().map(rank).collect()
}
