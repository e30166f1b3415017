//! A fitted additive model.

use discretize::Cuts;
use serde::{Deserialize, Serialize};

use super::pairs::PairGrid;
use crate::binning::contingency::ContingencyTable;
use crate::binning::summary::TrainingSummary;
use crate::classifiers::boosting::cells::Cells;
use crate::classifiers::boosting::derived::grid::Grid;
use crate::classifiers::boosting::fine_bins::{FineBins, SlottedRows, count};
use crate::classifiers::boosting::folds::Folds;
use crate::classifiers::boosting::loss::Outputs;
use crate::classifiers::naive_bayes::Prior;
use crate::classifiers::scorer::{Scorer, add_table_rows};
use crate::data::query::code_of;
use crate::data::view::RowsView;
use crate::{
    ColumnTable, Error, Factor, FactorTables, Formula, FormulaTable, PairTable, Part, TableEntry, Term, readable,
};

/// Every number is the logarithm of a factor, and comes once for each of the [`Outputs`].
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct AdditiveModel {
    /// By attribute: the bins and counts of a numeric column that had none, or the joined categories of a held one.
    pub(super) fine: Vec<Option<ContingencyTable>>,
    /// What the prior is corrected by, since the tables are centred.
    pub(super) offset: Vec<f64>,
    /// By attribute, then for an unseen category, for missing, and for each bin or category.
    pub(super) logs: Vec<Vec<f64>>,
    /// In the same order, their standard deviations between the bags; empty if there was one bag.
    pub(super) spreads: Vec<Vec<f64>>,
    pub(super) pairs: Vec<PairTerm>,
    pub(super) formulas: Vec<FormulaTerm>,
}

/// A file holds these keys, so they are frozen.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct FormulaTerm {
    pub(super) formula: Formula,
    pub(super) grid: Grid,
    /// By the grid's group, and class.
    rows: Vec<f64>,
    /// By the grid's group.
    pub(super) logs: Vec<f64>,
}

impl FormulaTerm {
    /// Nothing for a row of which one of the columns is not known yet.
    fn groups(&self, rows: RowsView<'_>) -> Vec<u8> {
        let is_withheld = self.formula.attributes.iter().any(|&attribute| rows.withholds(attribute));
        if is_withheld { Vec::new() } else { self.grid.groups(&self.formula.values(rows)) }
    }

    fn cuts(&self) -> Cuts {
        self.grid.cuts.iter().copied().collect()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct PairTerm {
    pub(super) attributes: [usize; 2],
    /// For each side, the group of each slot.
    pub(super) groups: [Vec<u8>; 2],
    /// By the first side's group, then the second's.
    pub(super) logs: Vec<f64>,
}

/// Six decimals are far below what the rows can tell, and halve the file.
pub(crate) fn to_six_decimals(log: f64) -> f64 {
    (log * 1e6).round() / 1e6 + 0.0
}

/// The terms of a factor that was fitted, not counted.
pub(crate) fn fitted_terms(logs: &[f64]) -> Vec<Term> {
    logs.iter().map(|&log| Term::described(log, format!("exp({})", readable(log)))).collect()
}

impl PairTerm {
    fn cells(&self, rows: &SlottedRows<'_>) -> impl Iterator<Item = usize> {
        let [first, second] = self.attributes.map(|attribute| rows.slots[attribute].iter());
        let group = |side: usize, slot: usize| usize::from(self.groups[side][slot]);
        let width = count(&self.groups[1]);
        first.zip(second).map(move |(first, second)| group(0, first) * width + group(1, second))
    }
}

impl AdditiveModel {
    /// Shifts each table so that 0 is its mean over the training rows. A slot that had none of them then acts as the
    /// average value.
    pub(crate) fn centred(columns: FineBins<'_>, mut logs: Vec<Vec<f64>>) -> Self {
        let outputs = Outputs::new(columns.summary).len();
        let mut offset = vec![0.0; outputs];
        for (attribute, table) in logs.iter_mut().enumerate() {
            let weights = columns.weights(attribute);
            for (output, offset) in offset.iter_mut().enumerate() {
                let weighted = table[output..].iter().step_by(outputs).zip(&weights).map(|(log, weight)| log * weight);
                let centre = weighted.sum::<f64>() / columns.summary.rows();
                for (slot, log) in table[output..].iter_mut().step_by(outputs).enumerate() {
                    *log =
                        if columns.is_unknown(attribute, code_of(slot)) { 0.0 } else { to_six_decimals(*log - centre) };
                }
                *offset = to_six_decimals(*offset + centre);
            }
        }
        Self { fine: columns.fine.to_vec(), offset, logs, spreads: Vec::new(), pairs: Vec::new(), formulas: Vec::new() }
    }

    /// Adds a pair's table, centred in the same way.
    pub(crate) fn add_pair(&mut self, columns: FineBins<'_>, folds: &Folds, grid: &PairGrid, fitted: &[f64]) {
        let outputs = self.offset.len();
        let cells = grid.cells(&folds.slots);
        let (groups, mut logs) = grid.completed(columns, folds, fitted);
        for (output, offset) in self.offset.iter_mut().enumerate() {
            let weighted = |(cell, weight): (usize, &f64)| weight * fitted[cell * outputs + output];
            let learnt = cells.iter().zip(&folds.weights).skip(folds.learnable.start);
            let centre = learnt.map(weighted).sum::<f64>() / folds.learnt_weight();
            logs[output..].iter_mut().step_by(outputs).for_each(|log| *log = to_six_decimals(*log - centre));
            *offset = to_six_decimals(*offset + centre);
        }
        self.pairs.push(PairTerm { attributes: grid.attributes, groups, logs });
    }

    /// The same for a formula's, which is by slot as an attribute's is. `slots` are those of the rows in the folds.
    pub(crate) fn add_formula(
        &mut self,
        columns: FineBins<'_>,
        folds: &Folds,
        (formula, grid): (Formula, Grid),
        slots: &Cells,
        fitted: Vec<f64>,
    ) {
        let (outputs, classes) = (self.offset.len(), columns.summary.classes());
        let mut logs = fitted[outputs..].to_vec();
        let mut rows = vec![0.0; grid.size() * classes];
        for row in folds.learnable.clone() {
            rows[(slots.get(row) - 1) * classes + folds.labels[row] as usize] += folds.weights[row];
        }
        for (output, offset) in self.offset.iter_mut().enumerate() {
            let groups = logs[output..].iter().step_by(outputs).zip(rows.chunks(classes));
            let centre = groups.map(|(log, rows)| log * rows.iter().sum::<f64>()).sum::<f64>() / folds.learnt_weight();
            logs[output..].iter_mut().step_by(outputs).for_each(|log| *log = to_six_decimals(*log - centre));
            *offset = to_six_decimals(*offset + centre);
        }
        if !grid.knows_missing {
            logs[..outputs].fill(0.0);
        }
        self.formulas.push(FormulaTerm { formula, grid, rows: rows.into_iter().map(to_six_decimals).collect(), logs });
    }

    pub(crate) fn columns<'a>(&'a self, summary: &'a TrainingSummary) -> FineBins<'a> {
        FineBins { summary, fine: &self.fine }
    }

    /// What the tables add to each row's prior, by class.
    pub(crate) fn evidence(&self, summary: &TrainingSummary, rows: &SlottedRows<'_>) -> Vec<f64> {
        let outputs = self.offset.len();
        let mut scores = self.offset.repeat(rows.view.len());
        for (logs, slots) in self.logs.iter().zip(&rows.slots) {
            add_table_rows(&mut scores, logs, slots.iter(), outputs);
        }
        self.pairs.iter().for_each(|pair| add_table_rows(&mut scores, &pair.logs, pair.cells(rows), outputs));
        for term in &self.formulas {
            add_table_rows(&mut scores, &term.logs, term.groups(rows.view).into_iter().map(usize::from), outputs);
        }
        Outputs::new(summary).by_class(&scores, summary.classes())
    }

    /// The correction of the prior by class, and a single row's factors.
    pub(crate) fn factors(&self, summary: &TrainingSummary, row: RowsView<'_>) -> (Vec<f64>, Vec<Factor>) {
        let columns = self.columns(summary);
        let outputs = Outputs::new(summary);
        let by_class = |logs: &[f64], cell: usize| {
            outputs.by_class(&logs[cell * outputs.len()..][..outputs.len()], summary.classes())
        };
        let slotted = columns.slotted(row);
        let in_cell = |attribute: usize, logs: &[f64], cell: usize| {
            let code = code_of(slotted.slots[attribute].get(0));
            let cuts = columns.contingency(attribute).cuts.as_ref();
            Factor::new(attribute, fitted_terms(&by_class(logs, cell))).in_bin(summary, cuts, code)
        };
        let own = |(attribute, logs): (usize, &Vec<f64>)| {
            let slot = slotted.slots[attribute].get(0);
            if by_class(logs, slot).iter().all(|&log| log == 0.0) && columns.weights(attribute)[slot] == 0.0 {
                return Factor::absent(attribute, code_of(slot));
            }
            in_cell(attribute, logs, slot)
        };
        let mut factors: Vec<Factor> = self.logs.iter().enumerate().map(own).collect();
        for pair in &self.pairs {
            let factor =
                |cell| Factor { given: vec![pair.attributes[1]], ..in_cell(pair.attributes[0], &pair.logs, cell) };
            factors.extend(pair.cells(&slotted).map(factor));
        }
        for term in &self.formulas {
            let [first, second] = term.formula.attributes;
            let factor = |group: u8| Factor {
                given: vec![second],
                formula: Some(term.formula),
                bin: usize::from(group).checked_sub(1).map(|bin| term.cuts().label(bin)),
                ..Factor::new(first, fitted_terms(&by_class(&term.logs, group.into())))
            };
            factors.extend(term.groups(row).into_iter().map(factor));
        }
        (by_class(&self.offset, 0), factors)
    }

    /// The tables for anyone to read, with every logarithm times `weight`.
    pub(crate) fn published(&self, summary: &TrainingSummary, weight: f64) -> FactorTables {
        let columns = self.columns(summary);
        let outputs = Outputs::new(summary);
        let classes = summary.classes();
        let rows = |logs: &[f64]| -> Vec<Vec<f64>> {
            outputs
                .by_class(logs, classes)
                .chunks(classes)
                .map(|row| row.iter().map(|log| log * weight).collect())
                .collect()
        };
        let column = |(attribute, logs): (usize, &Vec<f64>)| {
            let mut table = ColumnTable::new(summary, attribute, columns.contingency(attribute), rows(logs));
            let spreads = self.spreads.get(attribute).map_or(Vec::new(), |spreads| rows(spreads));
            table.slots_mut().zip(spreads.into_iter().skip(1)).for_each(|(entry, spread)| entry.spread = spread);
            table
        };
        let pair = |pair: &PairTerm| PairTable {
            attributes: pair.attributes,
            groups: pair.groups.clone().map(|groups| groups.into_iter().map(usize::from).collect()),
            logs: rows(&pair.logs).chunks(count(&pair.groups[1])).map(<[_]>::to_vec).collect(),
        };
        let formula = |(term, attribute): (&FormulaTerm, usize)| {
            let cuts = term.cuts();
            let labels = (0..cuts.bins()).map(|bin| cuts.label(bin));
            let lines = ["missing".to_owned()]
                .into_iter()
                .chain(labels)
                .zip(rows(&term.logs).into_iter().zip(term.rows.chunks(classes)));
            let mut entries: Vec<TableEntry> = lines
                .map(|(label, (logs, rows))| TableEntry { label, logs, rows: rows.to_vec(), spread: Vec::new() })
                .collect();
            let missing = entries.remove(0);
            let table = ColumnTable { attribute, cuts: Some(cuts), groups: None, entries, missing };
            FormulaTable { formula: term.formula, table }
        };
        FactorTables {
            formulas: self.formulas.iter().zip(self.logs.len()..).map(formula).collect(),
            base: Prior::Frequency
                .logs(summary)
                .iter()
                .zip(&rows(&self.offset)[0])
                .map(|(prior, log)| prior + log)
                .collect(),
            columns: self.logs.iter().enumerate().map(column).collect(),
            pairs: self.pairs.iter().map(pair).collect(),
            is_whole_model: true,
            is_counted: false,
        }
    }
}

/// The class frequencies, each times a fitted correction.
pub(crate) fn corrected_prior(summary: &TrainingSummary, offset: &[f64]) -> Vec<Term> {
    let corrected = |(prior, offset): (Term, &f64)| Term {
        log: prior.log + offset,
        working: if *offset == 0.0 {
            prior.working.clone()
        } else {
            format!("{} × exp({})", prior.working, readable(*offset))
        },
        ..prior
    };
    Prior::Frequency.terms(summary).into_iter().zip(offset).map(corrected).collect()
}

impl Scorer for AdditiveModel {
    fn log_scores(&self, summary: &TrainingSummary, rows: RowsView<'_>) -> Vec<f64> {
        let mut scores = self.evidence(summary, &self.columns(summary).slotted(rows));
        let prior = Prior::Frequency.logs(summary);
        scores.iter_mut().zip(prior.iter().cycle()).for_each(|(score, prior)| *score += prior);
        scores
    }

    fn credit(&self, summary: &TrainingSummary, rows: RowsView<'_>, share: f64, credits: &mut [Vec<f64>]) {
        self.published(summary, share).credit(rows, 1.0, credits);
    }

    fn start(&self, summary: &TrainingSummary) -> Vec<f64> {
        self.published(summary, 1.0).base
    }

    fn tables(&self, summary: &TrainingSummary) -> Option<FactorTables> {
        Some(self.published(summary, 1.0))
    }

    fn parts(&self, summary: &TrainingSummary, row: RowsView<'_>) -> Vec<Part> {
        let (offset, factors) = self.factors(summary, row);
        vec![Part { name: String::new(), prior: corrected_prior(summary, &offset), factors }]
    }

    fn method(&self) -> String {
        "A class's score is its prior times its factors, which were fitted together and are read from tables."
            .to_owned()
    }

    fn check(&self, summary: &TrainingSummary) -> Result<(), Error> {
        let columns = self.columns(summary);
        let outputs = Outputs::new(summary).len();
        columns.check()?;
        let has = |logs: &[f64], cells: usize| logs.len() == cells * outputs && logs.iter().all(|log| log.abs() <= 1e9);
        let own = self.logs.len() == columns.len()
            && self.logs.iter().enumerate().all(|(attribute, logs)| has(logs, columns.size(attribute)));
        let spread_like_logs = self.spreads.iter().map(Vec::len).eq(self.logs.iter().map(Vec::len));
        let own = own && (self.spreads.is_empty() || spread_like_logs);
        let is_intact = |pair: &PairTerm| {
            let mut sides = pair.attributes.iter().zip(&pair.groups);
            sides.all(|(&attribute, groups)| attribute < columns.len() && groups.len() == columns.size(attribute))
                && has(&pair.logs, count(&pair.groups[0]) * count(&pair.groups[1]))
        };
        let fits = |term: &FormulaTerm| {
            let is_counted = term.rows.len() == term.grid.size() * summary.classes();
            term.formula.fits(&summary.schema)
                && term.grid.is_intact()
                && is_counted
                && has(&term.logs, term.grid.size())
        };
        Error::intact(
            self.formulas.iter().all(fits) && own && has(&self.offset, 1) && self.pairs.iter().all(is_intact),
            "a table does not match its column",
        )
    }
}
