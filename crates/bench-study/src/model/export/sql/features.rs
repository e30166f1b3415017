//! From a table's cells to a model's features.

use std::collections::BTreeMap;

use nb_core::{Feature, Formula, Operation};
use table_io::Result;

use super::cells::{Cell, number_key};
use super::plan::{Expression, ScorePlan};
use crate::model::export::{ColumnEncoding, ExportedColumn, FIRST_BIN, MISSING_SLOT, UNSEEN_SLOT};

/// More cuts or keys than this are searched by quarters.
const MOST_IN_TURN: usize = 12;

/// A key's place among these, counted from `first`; or else 0.
fn place_among(key: &str, keys: &[u64], first: usize) -> String {
    let length = keys.len().div_ceil(4);
    let arm = |(own, place): (&u64, usize)| format!("WHEN {own} THEN {place} ");
    let quarter = |(own, first): (&[u64], usize)| {
        format!("WHEN {key} <= {} THEN {} ", own[own.len() - 1], place_among(key, own, first))
    };
    match keys.len() {
        0 => "0".to_owned(),
        1..=MOST_IN_TURN => format!("CASE {key} {}ELSE 0 END", keys.iter().zip(first..).map(arm).collect::<String>()),
        _ => format!(
            "CASE {}ELSE 0 END",
            keys.chunks(length).zip((first..).step_by(length)).map(quarter).collect::<String>()
        ),
    }
}

impl ScorePlan<'_> {
    pub fn value(&mut self, attribute: usize) -> Result<Expression> {
        let text = Cell::new(self.dialect, &self.exported.columns[&attribute], self.settings)?.value()?;
        Ok(self.named("value", Expression { text, reads: Vec::new() }))
    }

    /// NULL for whatever means no value.
    pub fn number(&mut self, attribute: usize) -> Result<Expression> {
        let value = self.value(attribute)?;
        let known = |text: String, code: f64| format!("NULLIF({text}, {})", self.dialect.exact(code));
        Ok(value.with(self.exported.columns[&attribute].missing_codes().fold(value.text.clone(), known)))
    }

    fn slot(&self, column: &ExportedColumn<'_>, value: &str) -> Result<String> {
        let mut arms = vec![format!("{value} IS NULL THEN {MISSING_SLOT}")];
        let last = match &column.reading {
            ColumnEncoding::Numbers { cuts, ties_upward, exact } => {
                arms.extend(
                    exact.iter().map(|&(number, slot)| format!("{value} = {} THEN {slot}", self.dialect.exact(number))),
                );
                self.search(&format!("{value} {}", if *ties_upward { "<" } else { "<=" }), cuts, FIRST_BIN)
            }
            ColumnEncoding::Texts { texts, numbers } => {
                arms.extend(self.look_up(value, texts)?.iter().map(|(test, slot)| format!("{test} THEN {slot}")));
                let arm = |(key, slot): &(String, usize)| format!("WHEN '{key}' THEN {slot} ");
                match numbers.iter().map(arm).collect::<String>() {
                    none if none.is_empty() => UNSEEN_SLOT.to_string(),
                    arms => format!("CASE {} {arms}ELSE {UNSEEN_SLOT} END", number_key(value)),
                }
            }
        };
        Ok(format!("CASE WHEN {} ELSE {last} END", arms.join(" WHEN ")))
    }

    /// For each slot among these entries, the test of a key's being in it.
    pub fn look_up(&self, key: &str, entries: &[(String, usize)]) -> Result<Vec<(String, usize)>> {
        let mut by_slot: BTreeMap<usize, Vec<String>> = BTreeMap::new();
        for (text, slot) in entries {
            by_slot.entry(*slot).or_default().push(self.dialect.text(text)?);
        }
        Ok(by_slot.into_iter().map(|(slot, texts)| (format!("{key} IN ({})", texts.join(", ")), slot)).collect())
    }

    /// The bin among some cuts, counted from `first`.
    fn search(&self, is_below: &str, cuts: &[f64], first: usize) -> String {
        let length = if cuts.len() > MOST_IN_TURN { cuts.len() / 4 + 1 } else { 1 };
        let (runs, rest) = cuts.split_at(cuts.len() / length * length);
        let arms = runs.chunks(length).zip((first..).step_by(length)).map(|(run, first)| {
            let within = self.search(is_below, &run[..length - 1], first);
            let cut = self.dialect.exact(run[length - 1]);
            format!("WHEN {is_below} {cut} THEN {within} ")
        });
        if cuts.is_empty() {
            return first.to_string();
        }
        format!("CASE {}ELSE {} END", arms.collect::<String>(), self.search(is_below, rest, first + runs.len()))
    }

    fn formula(&mut self, formula: Formula, cuts: &[f64]) -> Result<Expression> {
        let [first, second] = [self.number(formula.attributes[0])?, self.number(formula.attributes[1])?];
        let divisor = if formula.operation == Operation::Ratio {
            format!("NULLIF({}, 0)", second.text)
        } else {
            second.text.clone()
        };
        let value = format!("{} {} {divisor}", first.text, formula.operation.sign());
        let most = self.dialect.number(f64::MAX);
        let finite = format!("CASE WHEN abs({value}) <= {most} AND abs({divisor}) <= {most} THEN {value} END");
        let value = self.named("formula", Expression::of(finite, [&first, &second]));
        let bin = self.search(&format!("{} <=", value.text), cuts, 1);
        Ok(value.with(format!("CASE WHEN {} IS NULL THEN 0 ELSE {bin} END", value.text)))
    }

    /// The whole number that a feature's value picks from a list.
    pub fn picked(&self, feature: &Expression, wholes: impl Iterator<Item = impl ToString>) -> Expression {
        feature.with(self.dialect.item(&feature.text, wholes.map(|whole| whole.to_string()), "0", "bigint"))
    }

    /// The same for doubles.
    pub fn picked_number(&self, feature: &Expression, numbers: impl Iterator<Item = f64>) -> Expression {
        let numbers = numbers.map(|number| self.dialect.number(number));
        feature.with(self.dialect.item(&feature.text, numbers, &self.dialect.number(0.0), "float8"))
    }

    /// By feature; empty for one that is not used.
    pub fn features(&mut self) -> Result<Vec<Expression>> {
        let sum = &self.exported.sum;
        let mut all = vec![Expression::default(); sum.features.len()];
        for at in sum.used_features() {
            let own = match &sum.features[at] {
                Feature::Slot { attribute, .. } => {
                    let value = self.value(*attribute)?;
                    value.with(self.slot(&self.exported.columns[attribute], &value.text)?)
                }
                Feature::Formula { formula, cuts } => self.formula(*formula, cuts)?,
                Feature::Projection { start, parts, cuts } => {
                    let parts = Vec::from_iter(
                        parts.iter().map(|part| self.picked_number(&all[part.0], part.1.iter().copied())),
                    );
                    // In this order and without brackets, so that it rounds as `predict` does.
                    let text =
                        parts.iter().fold(self.dialect.number(*start), |text, part| text + "\n    + " + &part.text);
                    let total = self.named("projection", Expression::of(text, &parts));
                    total.with(self.search(&format!("{} <=", total.text), cuts, 0))
                }
                Feature::Mapped { feature, to } => {
                    all[at] = self.picked(&all[*feature], to.iter());
                    continue;
                }
                Feature::Cross { features, keys } => {
                    let digit = |key: String, &feature: &usize| {
                        format!("({key} * {} + {})", sum.size(feature), all[feature].text)
                    };
                    let key = features[1..].iter().fold(format!("CAST({} AS BIGINT)", all[features[0]].text), digit);
                    let key = Expression::of(key, features.iter().map(|&feature| &all[feature]));
                    let Some(keys) = keys else {
                        all[at] = key;
                        continue;
                    };
                    let key = self.named("key", key);
                    key.with(place_among(&key.text, keys, 1))
                }
            };
            all[at] = self.named("bin", own);
        }
        Ok(all)
    }
}
