//! A card's points, score and reasons. Each column's points are written line by line, as on the card.

use nb_core::{CardPart, ColumnTable, Points, SumTerm};
use table_io::Result;
use table_io::words::printable;

use super::cells::number_key;
use super::plan::{Expression, ScorePlan, added};
use crate::model::answers::{Answers, ReasonField};
use crate::model::export::{ColumnEncoding, FIRST_BIN, MISSING_SLOT, UNSEEN_SLOT};
use crate::model::importance::{LEAST_REASON, REASON_STEPS};

/// A column of the answer after the probabilities.
pub struct CardOutput {
    /// The name of the value that holds it.
    pub value: String,
    /// If that is a number which stands for a text, the texts.
    pub words: Option<Vec<Option<String>>>,
}

/// A part of the card with the feature that numbers its lines, and their logarithms.
struct PartTable<'a> {
    part: CardPart,
    feature: &'a Expression,
    logs: &'a [Vec<f64>],
}

/// A star beside a slash would end the comment, or in PostgreSQL open another.
fn comment(text: &str) -> String {
    format!("/* {} */", printable(text).replace('*', " * "))
}

fn points_text(plan: &ScorePlan<'_>, points: &Points<'_>, number: f64) -> String {
    if points.scale().round { number.to_string() } else { plan.dialect.number(number) }
}

/// The tests of a cell in turn, each with its slot, and the slot of a cell that passes none.
fn tests(plan: &ScorePlan<'_>, attribute: usize, value: &str) -> Result<(Vec<(String, usize)>, usize)> {
    let mut tests = vec![(format!("{value} IS NULL"), MISSING_SLOT)];
    match &plan.exported.columns[&attribute].reading {
        ColumnEncoding::Numbers { cuts, ties_upward, exact } => {
            let test = |sign: &str, number: f64| format!("{value} {sign} {}", plan.dialect.exact(number));
            tests.extend(exact.iter().map(|&(number, slot)| (test("=", number), slot)));
            tests.extend(cuts.iter().map(|&cut| test(if *ties_upward { "<" } else { "<=" }, cut)).zip(FIRST_BIN..));
            Ok((tests, FIRST_BIN + cuts.len()))
        }
        ColumnEncoding::Texts { texts, numbers } => {
            tests.extend(plan.look_up(value, texts)?);
            tests.extend(plan.look_up(&number_key(value), numbers)?);
            Ok((tests, UNSEEN_SLOT))
        }
    }
}

fn column_points(
    plan: &mut ScorePlan<'_>,
    points: &Points<'_>,
    table: &ColumnTable,
    own: &PartTable<'_>,
) -> Result<Expression> {
    let value = plan.value(table.attribute)?;
    let line = |slot: usize| {
        let label = match slot {
            UNSEEN_SLOT => "(unseen)",
            MISSING_SLOT => "(missing)",
            _ => &table.entries[slot - FIRST_BIN].label,
        };
        format!("{} {}", points_text(plan, points, points.of(&own.logs[slot])), comment(label))
    };
    let (tests, rest) = tests(plan, table.attribute, &value.text)?;
    let arms: String = tests.iter().map(|(test, slot)| format!("\n    WHEN {test} THEN {}", line(*slot))).collect();
    let (zero, name) = (plan.dialect.zero(), comment(&own.part.name));
    Ok(value.with(format!("{zero} + CASE {name}{arms}\n    ELSE {}\n  END", line(rest))))
}

/// The score, and then each part's points.
fn scored(plan: &mut ScorePlan<'_>, points: &Points<'_>, tables: &[PartTable<'_>]) -> Result<Vec<Expression>> {
    let mut all = Vec::new();
    for own in tables {
        let expression = match own.part.attributes[..] {
            [only] => column_points(plan, points, &points.tables().columns[only], own)?,
            _ => {
                let picked = plan.picked_number(own.feature, own.logs.iter().map(|logs| points.of(logs)));
                picked.with(format!("{} {}", comment(&own.part.name), picked.text))
            }
        };
        all.push(plan.named("points", expression));
    }
    let base = format!("{} + {} {}", plan.dialect.zero(), points_text(plan, points, points.base()), comment("(base)"));
    let terms = Vec::from_iter([base].into_iter().chain(all.iter().map(|own| own.text.clone())));
    let score = plan.named("total", Expression::of(added(&terms), &all));
    Ok([score].into_iter().chain(all).collect())
}

/// For each place: its reason's attribute and size, which are NULL without one.
fn reasons(
    plan: &mut ScorePlan<'_>,
    points: &Points<'_>,
    tables: &[PartTable<'_>],
    most: usize,
) -> Vec<[Expression; 2]> {
    let (dialect, centres) = (plan.dialect, points.centres());
    let mut candidates = Vec::new();
    for (attribute, centre) in centres.iter().enumerate().filter(|_| most > 0) {
        let share = |own: &PartTable<'_>| {
            let sharers = own.part.attributes.len() as f64;
            plan.picked_number(own.feature, own.logs.iter().map(|logs| points.log_odds(logs) / sharers))
        };
        let shares = Vec::from_iter(tables.iter().filter(|own| own.part.attributes.contains(&attribute)).map(share));
        if shares.is_empty() {
            continue;
        }
        let sum = added(&Vec::from_iter(shares.iter().map(|share| share.text.clone())));
        let size = plan.named("size", Expression::of(format!("{sum} - ({})", dialect.number(*centre)), &shares));
        // A whole number that no other attribute can have, and that is higher for the earlier of two equal reasons.
        let [least, steps] = [LEAST_REASON, REASON_STEPS].map(|number| dialect.number(number));
        let (own, count) = (&size.text, centres.len());
        let key = format!("CASE WHEN {own} >= {least} THEN round({own} * {steps}) * {count} - {attribute} ELSE 0 END");
        candidates.push((attribute, plan.named("priority", size.with(key)), size));
    }
    let mut before: Option<Expression> = None;
    let place = |_| {
        let left = candidates.iter().map(|(_, key, _)| match &before {
            Some(before) => format!("CASE WHEN {0} < {1} THEN {0} ELSE 0 END", key.text, before.text),
            None => key.text.clone(),
        });
        let top = dialect.greatest(left.chain([dialect.zero().to_owned()]));
        let top = plan.named("first", Expression::of(top, candidates.iter().map(|own| &own.1).chain(&before)));
        let mut pick = |kind: &str, of: &dyn Fn(usize, &Expression) -> String| {
            let arms = candidates.iter().map(|(at, key, size)| format!(" WHEN {} THEN {}", key.text, of(*at, size)));
            let text = format!("CASE {} WHEN 0 THEN NULL + 0{} END", top.text, arms.collect::<String>());
            plan.named(kind, Expression::of(text, candidates.iter().flat_map(|own| [&own.1, &own.2]).chain([&top])))
        };
        let both = [pick("reason", &|at, _| at.to_string()), pick("reason_size", &|_, size| size.text.clone())];
        before = Some(top);
        both
    };
    (0..most).map(place).collect()
}

/// What `answers` has after the probabilities. The plan is of the [terms](Points::terms) of these `points`.
pub fn outputs(
    plan: &mut ScorePlan<'_>,
    features: &[Expression],
    points: &Points<'_>,
    answers: &Answers<'_>,
) -> Result<Vec<CardOutput>> {
    let tables = points.parts().into_iter().zip(&plan.exported.sum.terms).filter_map(|(part, term)| match term {
        SumTerm::Table { feature, logs } => Some(PartTable { part, feature: &features[*feature], logs }),
        _ => None,
    });
    let tables: Vec<PartTable<'_>> = tables.collect();
    let mut all = Vec::new();
    if answers.points.is_some() {
        let shown = scored(plan, points, &tables)?.into_iter().take(1 + answers.parts.len());
        all.extend(shown.map(|value| (value, None)));
    }
    let reasons = reasons(plan, points, &tables, answers.reasons);
    for (_, place, field) in answers.reason_columns() {
        let [attribute, size] = reasons[place].clone();
        all.push(match field {
            ReasonField::Words(words) => (attribute, Some(words)),
            ReasonField::Size => (size, None),
            ReasonField::PointsLost => {
                let lost = format!("{} * {}", plan.dialect.number(points.scale().points_a_log()), size.text);
                let lost = if points.scale().round { format!("round({lost})") } else { lost };
                (plan.named("lost", size.with(lost)), None)
            }
        });
    }
    Ok(all.into_iter().map(|(value, words)| CardOutput { value: plan.kept(&value), words }).collect())
}
