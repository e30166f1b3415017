//! One distribution in training and now: a column's, or the score's.

use std::collections::BTreeMap;

use discretize::Cuts;
use nb_core::{MISSING, QueryColumn, TemporalKind, UNSEEN};
use statrs::function::gamma::gamma_ur;
use table_io::QueryBatch;

/// Further new categories of a column are counted, but not named.
const MOST_NEW_NAMES: usize = 1000;
/// Values outside the training range stand out from this share of the rows up,
const OUTSIDE_SHARE: f64 = 0.01;
/// if they are also so many rows' worth on both sides. By chance, two in as many rows as training had are outside.
const OUTSIDE_ROWS: f64 = 10.0;

/// The numbers that lie outside a column's training range. Special values do not.
#[derive(Clone, Debug)]
pub struct Outside {
    pub range: [f64; 2],
    pub special: Vec<f64>,
    /// The rows below it, and above it.
    pub rows: [f64; 2],
    /// The least and the greatest number now, if they are beyond the range's own ends.
    pub extremes: [f64; 2],
}

/// Its weights are in rows' worth of evidence.
#[derive(Clone, Debug)]
pub struct DriftBin {
    pub label: String,
    pub then: f64,
    pub now: f64,
}

/// One distribution, then and now.
#[derive(Clone, Debug)]
pub struct Shift {
    pub name: String,
    /// A column's last two are for missing cells and for new categories.
    pub lines: Vec<DriftBin>,
    pub new_categories: BTreeMap<String, f64>,
    /// For a column that the model itself does not bin in this way.
    pub(super) cuts: Option<Cuts>,
    /// Whether it can change the model's answers.
    pub is_used: bool,
    /// For numbers, if the model has their range.
    pub outside: Option<Outside>,
    pub temporal: Option<TemporalKind>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DriftSize {
    Small,
    /// It would be moderate or large, but so few rows often differ as much.
    WithinChance,
    Moderate,
    /// The index is not large, but many values lie outside the training range, which the outer bins hide.
    OutOfRange,
    Large,
}

impl Shift {
    pub(super) fn new(name: &str, then: impl Iterator<Item = (String, f64)>, cuts: Option<Cuts>) -> Self {
        let lines = then.map(|(label, then)| DriftBin { label, then, now: 0.0 }).collect();
        Self {
            name: name.to_owned(),
            lines,
            new_categories: BTreeMap::new(),
            cuts,
            is_used: true,
            outside: None,
            temporal: None,
        }
    }

    fn totals(&self) -> [f64; 2] {
        self.lines.iter().fold([0.0; 2], |sums, line| [sums[0] + line.then, sums[1] + line.now])
    }

    /// Each line that has rows, with its share then and now, and its part of the index.
    pub fn shares(&self) -> impl Iterator<Item = (&DriftBin, [f64; 3])> {
        let [all_then, all_now] = self.totals();
        self.lines.iter().filter(|line| line.then + line.now > 0.0).map(move |line| {
            let then = line.then / all_then;
            let now = line.now / all_now;
            // An empty bin counts as half a row, or as the other side's share if that is less.
            let a = if then > 0.0 { then } else { now.min(0.5 / all_then.max(1.0)) };
            let b = if now > 0.0 { now } else { then.min(0.5 / all_now.max(1.0)) };
            (line, [then, now, (b - a) * libm::log(b / a)])
        })
    }

    pub fn psi(&self) -> f64 {
        self.shares().map(|line| line.1[2]).sum()
    }

    /// The chance of so large an index from one population: it is then chi-square times `1/n + 1/m`.
    pub fn p(&self) -> f64 {
        let [then, now] = self.totals();
        let freedom = self.shares().count() as f64 - 1.0;
        let statistic = self.psi() / (1.0 / then + 1.0 / now);
        if statistic > 0.0 && statistic.is_finite() && freedom > 0.0 {
            gamma_ur(freedom / 2.0, statistic / 2.0)
        } else {
            1.0
        }
    }

    pub fn size(&self) -> DriftSize {
        match self.psi() {
            psi if self.is_out_of_range() && (psi <= 0.25 || self.p() > 0.01) => DriftSize::OutOfRange,
            psi if psi < 0.1 => DriftSize::Small,
            _ if self.p() > 0.01 => DriftSize::WithinChance,
            psi if psi <= 0.25 => DriftSize::Moderate,
            _ => DriftSize::Large,
        }
    }

    /// The share of the rows that lie outside the training range; NaN without one.
    pub fn outside_share(&self) -> f64 {
        self.outside.as_ref().map_or(f64::NAN, |outside| (outside.rows[0] + outside.rows[1]) / self.totals()[1])
    }

    pub fn is_out_of_range(&self) -> bool {
        let [then, now] = self.totals();
        self.outside_share() >= OUTSIDE_SHARE.max(OUTSIDE_ROWS / then.min(now))
    }

    /// A column's share of missing cells, then and now.
    pub fn missing(&self) -> [f64; 2] {
        let [then, now] = self.totals();
        let line = &self.lines[self.lines.len() - 2];
        [line.then / then, line.now / now]
    }

    /// A column's share of rows in categories that training lacked.
    pub fn new_share(&self) -> f64 {
        self.lines[self.lines.len() - 1].now / self.totals()[1]
    }

    pub(super) fn divide_now_by(&mut self, row_weight: f64) {
        self.outside.iter_mut().flat_map(|outside| &mut outside.rows).for_each(|rows| *rows /= row_weight);
        self.lines.iter_mut().for_each(|line| line.now /= row_weight);
        self.new_categories.values_mut().for_each(|weight| *weight /= row_weight);
    }

    /// A column's bins, where `own` are the model's.
    pub(super) fn codes(&self, column: &QueryColumn, own: Option<Vec<u32>>) -> Vec<u32> {
        let (Some(cuts), QueryColumn::Numbers(numbers)) = (&self.cuts, column) else { return own.unwrap_or_default() };
        numbers.iter().map(|&number| if number.is_nan() { MISSING } else { cuts.bin(number) as u32 }).collect()
    }

    /// Counts some rows of a batch, whose [bins](Self::codes) are given.
    pub(super) fn count(&mut self, batch: &QueryBatch<'_>, attribute: usize, codes: &[u32], rows: &[usize]) {
        let column = &batch.query.columns()[attribute];
        if let (Some(outside), QueryColumn::Numbers(numbers)) = (&mut self.outside, column) {
            for (number, weight) in rows.iter().map(|&row| (numbers[row], batch.weights[row])) {
                if (number < outside.range[0] || number > outside.range[1]) && !outside.special.contains(&number) {
                    outside.rows[usize::from(number > outside.range[1])] += weight;
                    outside.extremes = [outside.extremes[0].min(number), outside.extremes[1].max(number)];
                }
            }
        }
        let (bins, has_categories) = (self.lines.len() - 2, matches!(column, QueryColumn::Codes(_)));
        for (row, code, weight) in rows.iter().map(|&row| (row, codes[row], batch.weights[row])) {
            let is_new = code == UNSEEN || (has_categories && code != MISSING && self.lines[code as usize].then == 0.0);
            self.lines[if is_new { bins + 1 } else { bins.min(code as usize) }].now += weight;
            if is_new {
                let name = batch.text(row, attribute);
                if self.new_categories.len() < MOST_NEW_NAMES || self.new_categories.contains_key(&*name) {
                    *self.new_categories.entry(name.into_owned()).or_default() += weight;
                }
            }
        }
    }
}
