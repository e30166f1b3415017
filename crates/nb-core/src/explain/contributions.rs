//! What each column does to a row's log odds, measured from the average training row.

use crate::classifiers::fitted::Fitted;
use crate::classifiers::scorer::Towards;
use crate::data::view::RowsView;
use crate::{Error, FactorTables, Model, Query};

/// A factor of 0 counts as this, so that it can be taken out again.
const LEAST_LOG: f64 = -1e6;
/// A mean of log factors that favours a class by more comes from a density with next to no width. It is like no row, and
/// would drown the other columns, so that column is measured from 0.
const WIDEST_CENTRE: f64 = 1000.0;
/// A sum may miss its log odds by this much, so that equal values keep equal contributions.
const ROUNDING: f64 = 1e-12;

/// Some rows' log odds of a class against all the others, in parts.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Contributions {
    /// By row, the log odds of its class for the average training row.
    pub base: Vec<f64>,
    /// By attribute and row. With the base, a row's sum to its log odds.
    pub columns: Vec<Vec<f64>>,
}

impl Contributions {
    /// A row's contributions, by attribute.
    ///
    /// # Panics
    /// If there is no such row.
    pub fn row(&self, row: usize) -> impl Iterator<Item = f64> {
        self.columns.iter().map(move |column| column[row])
    }

    /// Adds further rows.
    pub fn append(&mut self, more: Self) {
        self.base.extend(more.base);
        self.columns.iter_mut().zip(more.columns).for_each(|(column, more)| column.extend(more));
    }

    /// A row's log odds.
    ///
    /// # Panics
    /// If there is no such row.
    pub fn log_odds(&self, row: usize) -> f64 {
        self.base[row] + self.row(row).sum::<f64>()
    }
}

/// The log odds of a class, and the logarithm of each class's share among the others.
fn against_rivals(scores: &[f64], class: usize) -> (f64, impl Iterator<Item = f64>) {
    let rivals = || scores.iter().enumerate().filter(|score| score.0 != class).map(|score| score.1);
    let top = rivals().copied().fold(f64::MIN, f64::max);
    let rest = top + libm::log(rivals().map(|score| libm::exp(score - top)).sum());
    let share = move |(other, score): (usize, &f64)| if other == class { f64::NEG_INFINITY } else { score - rest };
    (scores[class] - rest, scores.iter().enumerate().map(share))
}

/// Weights of the classes' log scores, by which their changes from the `base` sum exactly to that in the log odds. A
/// rival's is the logarithmic mean of its two shares among the rivals.
fn direction(base: &[f64], scores: &[f64], class: usize) -> Vec<f64> {
    let log_mean = |(before, after): (f64, f64)| {
        let gap = (before - after).abs();
        match before.max(after) {
            _ if !gap.is_finite() => 0.0,
            most if gap < 1e-12 => libm::exp(most),
            most => -libm::exp(most) * libm::expm1(-gap) / gap,
        }
    };
    let means: Vec<f64> = against_rivals(base, class).1.zip(against_rivals(scores, class).1).map(log_mean).collect();
    let total = means.iter().sum::<f64>().max(f64::MIN_POSITIVE);
    means.iter().enumerate().map(|(other, mean)| if other == class { 1.0 } else { -mean / total }).collect()
}

impl Model {
    /// By attribute, row and class, all but the trees'.
    fn log_factors(&self, rows: RowsView<'_>) -> Vec<Vec<f64>> {
        let mut logs = vec![vec![0.0; rows.len() * self.summary.classes()]; self.schema().attributes.len()];
        self.fitted.scorer().credit(&self.summary, rows, 1.0, &mut logs);
        logs
    }

    /// Whether it needs [`centred_on`](Self::centred_on), since its counts do not tell what the average row is.
    pub fn needs_centring(&self) -> bool {
        let has_tables = self.has_own_bins() || self.regression().is_some();
        !has_tables && self.fitted.scorer().centres(&self.summary).is_none()
    }

    /// The same model, whose contributions are measured from the average of these rows. Without them, one that
    /// [needs centring](Self::needs_centring) measures from its prior.
    pub fn centred_on(self, query: &Query, weights: &[f64]) -> Result<Self, Error> {
        query.check(self.schema())?;
        let (classes, total) = (self.summary.classes(), weights.iter().sum::<f64>());
        let centre = |logs: Vec<f64>| {
            let mean = |class: usize| {
                let terms =
                    logs[class..].iter().step_by(classes).zip(weights).map(|(log, weight)| weight / total * log);
                (terms.filter(|term| term.is_finite()).sum::<f64>().clamp(-1e100, 1e100) * 1e6).round() / 1e6 + 0.0
            };
            (0..classes).filter(|_| !logs.is_empty()).map(mean).collect()
        };
        let centres =
            self.log_factors(RowsView::Queried(query)).into_iter().filter(|logs| !logs.is_empty()).map(centre);
        Ok(Self { centres: centres.collect(), ..self })
    }

    /// What each attribute does to each row's log odds of its entry in `classes`. Trees give their Shapley values. A table
    /// or a derived column of several attributes is shared among them.
    pub fn contributions(&self, query: &Query, classes: &[u32]) -> Result<Contributions, Error> {
        query.check(self.schema())?;
        let count = self.summary.classes();
        if classes.len() != query.rows() || classes.iter().any(|&class| class as usize >= count) {
            return Err(Error::Mismatch("contributions need one of the model's classes for each row".to_owned()));
        }
        let (rows, scorer) = (RowsView::Queried(query), self.fitted.scorer());
        let centres = scorer.centres(&self.summary).unwrap_or_else(|| self.centres.clone());
        let mut base = scorer.start(&self.summary);
        self.shift(&mut base);
        let mut logs = self.log_factors(rows);
        logs.iter_mut().flatten().filter(|log| log.is_infinite()).for_each(|log| *log = LEAST_LOG);
        let possible: Vec<usize> = (0..count).filter(|&class| base[class].is_finite()).collect();
        let is_typical = |centre: &Vec<f64>| {
            possible.iter().all(|&class| (centre[class] - centre[possible[0]]).abs() < WIDEST_CENTRE)
        };
        for (logs, centre) in logs.iter_mut().zip(&centres).filter(|own| is_typical(own.1)) {
            logs.iter_mut().zip(centre.iter().cycle()).for_each(|(log, centre)| *log -= centre);
            base.iter_mut().zip(centre).for_each(|(base, centre)| *base += centre);
        }
        let mut scores = self.log_scores(rows);
        for (at, score) in scores.iter_mut().enumerate().filter(|score| score.1.is_infinite()) {
            *score = base[at % count] + logs.iter().map(|logs| logs[at]).sum::<f64>();
        }
        let lines = || scores.chunks_exact(count).zip(classes.iter().map(|&class| class as usize));
        let towards = Towards {
            rows: (0..query.rows() as u32).collect(),
            directions: lines().flat_map(|(scores, class)| direction(&base, scores, class)).collect(),
        };
        let along = |logs: Vec<f64>| {
            let own = |(logs, direction): (&[f64], &[f64])| {
                logs.iter().zip(direction).map(|(log, by)| (log - logs[0]) * by).sum()
            };
            logs.chunks_exact(count).zip(towards.directions.chunks_exact(count)).map(own).collect()
        };
        let mut columns: Vec<Vec<f64>> = logs.into_iter().map(along).collect();
        for (column, own) in columns.iter_mut().zip(scorer.credit_trees(&self.summary, rows, &towards).iter().flatten())
        {
            column.iter_mut().zip(own).for_each(|(sum, own)| *sum += own);
        }
        let base = lines().map(|(_, class)| against_rivals(&base, class).0).collect();
        let mut all = Contributions { base, columns };
        // What is left is from single precision, or for AODE the gap between a mean of products and a product of means.
        for (row, (scores, class)) in lines().enumerate() {
            let left = against_rivals(scores, class).0 - all.log_odds(row);
            let left = if left.abs() < ROUNDING { 0.0 } else { left };
            let size: f64 = all.row(row).map(f64::abs).sum();
            for column in &mut all.columns {
                let share = column[row].abs() / size * left;
                column[row] = if all.base[row].is_finite() {
                    column[row] + if share.is_finite() { share } else { 0.0 } + 0.0
                } else {
                    0.0
                };
            }
        }
        Ok(all)
    }

    /// Its [tables](Self::tables), where those of `auto` show the whole model: each column's mean contribution to the log
    /// scores of these `classes` over these weighted rows, and the strongest interactions among them.
    pub fn effects(&self, query: &Query, weights: &[f64], classes: &[usize]) -> Result<Option<FactorTables>, Error> {
        query.check(self.schema())?;
        let Fitted::Stack(stack) = self.fitted.innermost() else { return Ok(self.tables()) };
        let classes: Vec<usize> = classes.iter().copied().filter(|&class| class < self.summary.classes()).collect();
        let rows = RowsView::Queried(query);
        let Fitted::Texts(texts) = &self.fitted else {
            return Ok(Some(stack.effects(&self.summary, rows, weights, &classes)));
        };
        let inner = texts.query(&self.summary, rows);
        Ok(Some(texts.outer_tables(
            &self.summary,
            stack.effects(&texts.inner.summary, RowsView::Queried(&inner), weights, &classes),
        )))
    }
}
