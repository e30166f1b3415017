//! A model's tables, densities and trees, as terms of the scores.

use nb_core::{Condition, NodeKind, NormalTerm, SumTerm, Tree, TreeSum};
use table_io::Result;

use super::plan::{Expression, ScorePlan, added};
use crate::model::export::horizon;

/// A branch as a `CASE`. `columns` has a number's group, and a category's as a bit.
fn branch(tree: &Tree, node: usize, columns: &[Expression], leaf: &impl Fn(u32) -> String) -> String {
    let mut arms = String::new();
    let mut node = node;
    while let NodeKind::Split { rule, right, .. } = tree.nodes[node].kind {
        let column = &columns[rule.attribute as usize].text;
        let test = match rule.condition {
            Condition::UpTo { last, missing_goes_left: true } => format!("{column} <= {last}"),
            Condition::UpTo { last, .. } => format!("{column} BETWEEN 1 AND {last}"),
            Condition::Among(set) => format!("({column} & {set}) > 0"),
        };
        arms += &format!("WHEN {test} THEN {} ", branch(tree, node + 1, columns, leaf));
        node = right as usize;
    }
    let NodeKind::Leaf { first_value } = tree.nodes[node].kind else { return arms };
    if arms.is_empty() { leaf(first_value) } else { format!("CASE {arms}ELSE {} END", leaf(first_value)) }
}

impl ScorePlan<'_> {
    /// Each class's log density less the likeliest's, so that a far value does not swamp the other terms.
    fn add_normal(&mut self, normal: &NormalTerm) -> Result<()> {
        let dialect = self.dialect;
        let cell = self.number(normal.attribute)?;
        let ([least, most], text) = (horizon(normal).map(|end| dialect.number(end)), &cell.text);
        let clamped =
            format!("CASE WHEN {text} < {least} THEN {least} WHEN {text} > {most} THEN {most} ELSE {text} END");
        let finite = format!("CASE WHEN abs({text}) <= {} THEN {clamped} END", dialect.number(f64::MAX));
        let number = self.named("number", cell.with(finite));
        let log = |curve: &[f64; 3]| {
            let [mean, deviation, peak] = curve.map(|number| format!("({})", dialect.exact(number)));
            let exponent = format!("-power(({} - {mean}) / {deviation}, 2) / 2", number.text);
            let Some([least, instead]) = normal.floor else { return format!("({exponent} + {peak})") };
            let [least, instead] = [least - curve[2].min(0.0), instead].map(|log| dialect.number(log));
            format!("CASE WHEN {exponent} < {least} THEN {instead} ELSE {exponent} + {peak} END")
        };
        let logs: Vec<String> = normal.curves.iter().map(log).collect();
        let top = self.named("peak", number.with(dialect.greatest(logs.clone())));
        for (class, log) in logs.iter().enumerate() {
            let term = format!("coalesce({} * ({log} - {}), 0)", dialect.number(normal.weight), top.text);
            self.add(class, Expression::of(term, [&number, &top]));
        }
        Ok(())
    }

    /// Every value must have a group.
    fn add_trees(&mut self, sum: &TreeSum<'_>, features: &[Expression]) {
        let mut has_bits = vec![false; sum.columns.len()];
        for node in sum.trees.iter().flat_map(|tree| &tree.nodes) {
            if let NodeKind::Split { rule, .. } = node.kind {
                has_bits[rule.attribute as usize] = matches!(rule.condition, Condition::Among(_));
            }
        }
        let mut columns = Vec::new();
        for (column, has_bits) in sum.columns.iter().zip(has_bits) {
            columns.push(column.as_ref().map_or_else(Expression::default, |column| {
                let groups = column.groups.iter().map(|group| u32::from(group.unwrap_or(0)));
                let own = groups.map(|group| if has_bits { 1_u32.wrapping_shl(group) } else { group });
                self.named("group", self.picked(&features[column.feature], own))
            }));
        }
        let mut by_output = vec![Vec::new(); sum.classes.len()];
        for tree in sum.trees {
            let case = |leaf: &dyn Fn(u32) -> String| Expression::of(branch(tree, 0, &columns, &leaf), &columns);
            if let [only] = &mut by_output[..] {
                // DuckDB plans many small expressions sooner than one large one.
                only.push(self.named("tree", case(&|first| tree.leaf_values(first)[0].to_string())));
                continue;
            }
            let leaf = self.named("leaf", case(&|first| (first as usize / tree.outputs).to_string()));
            for (output, own) in by_output.iter_mut().enumerate() {
                own.push(self.picked(&leaf, tree.values[output..].iter().step_by(tree.outputs)));
            }
        }
        for (&class, trees) in sum.classes.iter().zip(by_output) {
            let total = added(&Vec::from_iter(trees.iter().map(|tree| tree.text.clone())));
            self.add(
                class,
                Expression::of(
                    format!("({} + {}) * ({total})", self.dialect.zero(), self.dialect.number(sum.scale)),
                    &trees,
                ),
            );
        }
    }
}

/// Adds each term to the classes' scores.
pub fn add_all(plan: &mut ScorePlan<'_>, features: &[Expression]) -> Result<()> {
    let sum = &plan.exported.sum;
    for term in &sum.terms {
        match term {
            SumTerm::Table { feature, logs } => {
                for class in (0..sum.base.len()).filter(|&class| logs.iter().any(|line| line[class] != 0.0)) {
                    plan.add(class, plan.picked_number(&features[*feature], logs.iter().map(|line| line[class])));
                }
            }
            SumTerm::Normal(normal) => plan.add_normal(normal)?,
            SumTerm::Trees(trees) => plan.add_trees(trees, features),
        }
    }
    Ok(())
}
