//! A fitted `auto` model: the prior times each member's factors, raised to the member's power.

use serde::{Deserialize, Serialize};

use super::counted::Counted;
use super::forest::Forest;
use super::tables::{Tables, corrected_prior, fitted_terms};
use crate::basis::Basis;
use crate::naive::Prior;
use crate::query::Rows;
use crate::scorer::Scorer;
use crate::{Error, Factor, FactorTables, Part, readable};

pub const NAMES: [&str; 4] = ["additive", "interactions", "weighted-naive-bayes", "kdb-ensemble"];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Blend {
    /// In the order of [`NAMES`]; 0 for a member that was dropped.
    pub(super) powers: [f64; 4],
    /// Kept at any power, since the trees use its bins.
    pub(super) additive: Tables,
    pub(super) interactions: Option<Forest>,
    /// The members that count rows.
    pub(super) counted: [Option<Counted>; 2],
}

impl Blend {
    /// Every member's name and power.
    pub(crate) fn members(&self) -> Vec<(&'static str, f64)> {
        NAMES.into_iter().zip(self.powers).collect()
    }

    pub(crate) fn published(&self, basis: &Basis) -> FactorTables {
        let is_whole_model = self.interactions.is_none() && self.counted.iter().all(Option::is_none);
        FactorTables { is_whole_model, ..self.additive.published(basis, self.powers[0]) }
    }

    fn counted(&self) -> impl Iterator<Item = (usize, &Counted)> {
        (2..).zip(&self.counted).filter_map(|(member, model)| Some((member, model.as_ref()?)))
    }
}

impl Scorer for Blend {
    fn log_scores(&self, basis: &Basis, rows: Rows<'_>) -> Vec<f64> {
        let mut scores = Prior::Frequency.logs(basis).repeat(rows.len());
        let mut add = |member: usize, evidence: Vec<f64>| {
            scores.iter_mut().zip(evidence).for_each(|(score, log)| *score += self.powers[member] * log);
        };
        add(0, self.additive.evidence(basis, rows));
        self.interactions.iter().for_each(|forest| add(1, forest.evidence(self.additive.columns(basis), rows)));
        self.counted().for_each(|(member, model)| add(member, model.evidence(rows)));
        scores
    }

    fn credit(&self, basis: &Basis, rows: Rows<'_>, share: f64, credits: &mut [Vec<f64>]) {
        self.additive.credit(basis, rows, share * self.powers[0], credits);
        if let Some(forest) = &self.interactions {
            let (_, own) = forest.credits(self.additive.columns(basis), rows);
            credits
                .iter_mut()
                .flatten()
                .zip(own.iter().flatten())
                .for_each(|(sum, log)| *sum += share * self.powers[1] * log);
        }
        self.counted().for_each(|(member, model)| model.credit(rows, share * self.powers[member], credits));
    }

    /// One factor for each attribute, which gathers what all the members say of it.
    fn parts(&self, basis: &Basis, row: Rows<'_>) -> Vec<Part> {
        let (classes, attributes) = (basis.classes(), basis.tallies.len());
        let gathered = |parts: &[Vec<Factor>]| {
            let mut logs = vec![vec![0.0; classes]; attributes];
            for factor in parts.iter().flatten() {
                let logs = logs[factor.attribute].iter_mut().enumerate();
                logs.for_each(|(class, log)| *log += factor.weighted_log(class) / parts.len() as f64);
            }
            logs
        };
        let (mut offset, own) = self.additive.factors(basis, row);
        offset.iter_mut().for_each(|offset| *offset *= self.powers[0]);
        let mut members = vec![(0, gathered(std::slice::from_ref(&own)))];
        if let Some(forest) = &self.interactions {
            let (mean, credits) = forest.credits(self.additive.columns(basis), row);
            offset.iter_mut().zip(mean).for_each(|(offset, mean)| *offset += self.powers[1] * mean);
            members.push((1, credits));
        }
        for (member, model) in self.counted() {
            let parts = model.parts(row).into_iter().map(|part| part.factors);
            members.push((member, gathered(&parts.collect::<Vec<_>>())));
        }
        members.retain(|(member, _)| self.powers[*member] > 0.0);
        let factor = |own: Factor| {
            let said = |class: usize| {
                members.iter().map(move |(member, logs)| (self.powers[*member], logs[own.attribute][class]))
            };
            let logs: Vec<f64> = (0..classes).map(|class| said(class).map(|(power, log)| power * log).sum()).collect();
            if own.skipped.is_some() && logs.iter().all(|&log| log == 0.0) {
                return own;
            }
            let mut terms = fitted_terms(&logs);
            for (class, term) in terms.iter_mut().enumerate().filter(|_| !members.is_empty()) {
                let products = said(class).map(|(power, log)| format!("{} × {}", readable(power), readable(log)));
                term.working = format!("exp({})", products.collect::<Vec<_>>().join(" + "));
            }
            Factor { terms, skipped: None, ..own }
        };
        let factors = own.into_iter().take(attributes).map(factor).collect();
        vec![Part { name: String::new(), prior: corrected_prior(basis, &offset), factors }]
    }

    fn method(&self) -> String {
        let kept: Vec<&str> =
            self.members().into_iter().filter(|member| member.1 > 0.0).map(|member| member.0).collect();
        if kept.is_empty() {
            return "No member did better out of fold than the class frequencies, so they are the scores.".to_owned();
        }
        let trees = if self.interactions.is_some() {
            " An interaction is credited to the columns that its trees split on."
        } else {
            ""
        };
        format!(
            "A class's score is its prior times its factors. A factor's logarithm sums power × log factor over the members: {}.{trees}",
            kept.join(", ")
        )
    }

    fn check(&self, basis: &Basis) -> Result<(), Error> {
        Error::intact(
            self.powers.iter().all(|power| (0.0..=100.0).contains(power)),
            "a member's power is out of range",
        )?;
        self.additive.check(basis)?;
        self.interactions.iter().try_for_each(|forest| forest.check(self.additive.columns(basis)))?;
        let fits = |model: &Counted| model.basis.schema == basis.schema;
        Error::intact(self.counted().all(|(_, model)| fits(model)), "a member does not match the columns")
    }
}
