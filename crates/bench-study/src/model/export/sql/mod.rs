//! One `SELECT` that gives `predict`'s answers.

mod card;
mod cells;
mod dialect;
mod features;
mod plan;
mod terms;

use std::collections::BTreeSet;

use foldhash::HashMap;
use nb_core::{Points, Scale};
use table_io::{Control, Error, Result, remedy};

use super::{ExportedModel, LOG_ZERO};
use crate::model::SavedModel;
use crate::model::answers::Extras;
use card::CardOutput;
use dialect::nested;
use plan::{ScorePlan, Subquery, helper};

pub use dialect::Dialect;

/// Below this, `exp` underflows, which PostgreSQL takes for an error.
const LEAST_EXPONENT: &str = "-690";

struct SqlQuery<'a> {
    exported: &'a ExportedModel<'a>,
    /// The steps from the table's cells to each class's `tb_sum`, and to the card's values.
    sums: Vec<Subquery>,
    /// The columns after the probabilities, from the score on.
    card: Vec<CardOutput>,
    /// If scores decide.
    deciding: Option<&'a Points<'a>>,
    /// The columns that it adds to the table's.
    outputs: Vec<String>,
    dialect: Dialect,
}

impl SqlQuery<'_> {
    fn classes(&self) -> std::ops::Range<usize> {
        0..self.exported.sum.base.len()
    }

    /// From the table's cells to each class's log score, `tb_score`.
    fn scores(&self) -> Vec<Subquery> {
        let mut steps = self.sums.clone();
        let named = |kind: &'static str| self.classes().map(move |class| helper(kind, class));
        let all_zero = format!("{} < {}", self.dialect.greatest(named("sum")), self.dialect.number(LOG_ZERO / 2.0));
        let rescued = |(class, sum): (usize, String)| match &self.exported.fallback {
            Some(logs) => format!("CASE WHEN {all_zero} THEN {} ELSE {sum} END", self.dialect.number(logs[class])),
            None => sum,
        };
        steps.push(named("sum").enumerate().map(rescued).zip(named("score")).collect());
        steps
    }

    /// The first of these classes whose score is the highest, up to rounding.
    fn likeliest(&self, classes: &[usize]) -> String {
        let arms = classes.iter().map(|&class| {
            format!("WHEN {} >= tb_best - 1e-14 * (100 + abs(tb_best)) THEN {class} ", helper("score", class))
        });
        format!("CASE {}ELSE {} END", arms.collect::<String>(), classes[0])
    }

    /// The last step has `tb_class`, a class number, each class's `tb_p`, and the card's values.
    fn steps(&self) -> Vec<Subquery> {
        let threshold = self.exported.model.threshold();
        let mut steps = self.scores();
        let named = |kind: &'static str| self.classes().map(move |class| helper(kind, class));
        let carried = |name: String| (name.clone(), name);
        let rivals: Vec<usize> =
            self.classes().filter(|&class| threshold.is_none_or(|rule| rule.class != class)).collect();
        let tops = [
            (self.dialect.greatest(named("score")), "tb_top".to_owned()),
            (self.dialect.greatest(rivals.iter().map(|&class| helper("score", class))), "tb_best".to_owned()),
        ];
        steps.push(named("score").map(carried).chain(tops).collect());
        let zero = self.dialect.zero();
        let odds = named("score").map(|score| {
            format!("CASE WHEN {score} - tb_top > {LEAST_EXPONENT} THEN exp({score} - tb_top) ELSE {zero} END")
        });
        steps.push(odds.zip(named("odds")).chain([(self.likeliest(&rivals), "tb_likeliest".to_owned())]).collect());
        let total = (nested(&named("odds").collect::<Vec<_>>(), &|some| some.join(" + ")), "tb_total".to_owned());
        steps.push(named("odds").chain(["tb_likeliest".to_owned()]).map(carried).chain([total]).collect());
        let class = threshold.map_or("tb_likeliest".to_owned(), |rule| {
            let odds = helper("odds", rule.class);
            let least = self.dialect.exact(rule.probability);
            format!("CASE WHEN {odds} / tb_total >= {least} THEN {} ELSE tb_likeliest END", rule.class)
        });
        let class =
            self.deciding.and_then(|points| Some((points, points.cutoff()?))).map_or(class, |(points, cutoff)| {
                let (score, cutoff) = (&self.card[0].value, self.dialect.exact(cutoff));
                format!("CASE WHEN {score} >= {cutoff} THEN {} ELSE {} END", points.other(), points.event())
            });
        let shares = named("odds").map(|odds| format!("{odds} / tb_total")).zip(named("p"));
        steps.push(std::iter::once((class, "tb_class".to_owned())).chain(shares).collect());
        let of_card = BTreeSet::from_iter(self.card.iter().map(|output| output.value.clone()));
        steps[self.sums.len()..].iter_mut().for_each(|step| step.extend(of_card.iter().cloned().map(carried)));
        steps
    }

    /// The text that an attribute's number stands for, or NULL.
    fn worded(&self, number: &str, words: &[Option<String>]) -> Result<String> {
        let used = self.exported.columns.keys().filter_map(|&at| Some((at, words[at].as_ref()?)));
        let arms = used.map(|(at, word)| Ok(format!(" WHEN {at} THEN {}", self.dialect.text(word)?)));
        let arms: String = arms.collect::<Result<_>>()?;
        Ok(if arms.is_empty() { "CAST(NULL AS TEXT)".to_owned() } else { format!("CASE {number}{arms} END") })
    }

    /// What follows the table after `FROM`. It makes the query fail, for an ambiguous name, on a table that has one of
    /// the new columns already. A reader of the result might otherwise get the table's.
    fn guard(&self) -> Result<String> {
        let names: Vec<String> = self.outputs.iter().map(|name| self.dialect.name(name)).collect::<Result<_>>()?;
        let columns: Vec<String> = names.iter().map(|name| format!("0 AS {name}")).collect();
        let sum = nested(&names, &|some| some.join(" + "));
        Ok(format!("\nCROSS JOIN (SELECT {}) AS new_columns WHERE {sum} = 0", columns.join(", ")))
    }

    /// The steps in turn, and not within each other, which SQLite's parser has little room for.
    /// Each dialect has its own way to keep the table's columns, and no others.
    fn text(&self, table: &str) -> Result<String> {
        let steps = self.steps();
        let dialect = self.dialect;
        dialect.check_width(steps.iter().map(Vec::len).max().unwrap_or(0))?;
        let classes = self.exported.model.schema().classes();
        let list = |items: Vec<String>| items.join(",\n  ");
        let names = |step: &Subquery| step.iter().map(|item| item.1.clone()).collect::<Vec<_>>();
        let guard = self.guard()?;
        let mut selects = Vec::new();
        for (at, step) in steps.iter().enumerate() {
            let own = step
                .iter()
                .map(|(value, name)| if value == name { name.clone() } else { format!("{value} AS {name}") });
            let kept = (dialect == Dialect::DuckDb).then(|| match at {
                0 => "t.*".to_owned(),
                _ => format!("* EXCLUDE ({})", names(&steps[at - 1]).join(", ")),
            });
            let from = match (at, dialect) {
                (0, Dialect::DuckDb) => format!("\nFROM {table} AS t{guard}"),
                (0, _) => String::new(),
                _ => format!("\nFROM {}", helper("step", at - 1)),
            };
            // Otherwise the planner would copy each expression into every place that reads it.
            let fence = match dialect {
                Dialect::Postgres => "\nOFFSET 0",
                Dialect::Sqlite => "\nLIMIT 1 OFFSET 0",
                Dialect::DuckDb => "",
            };
            let columns = list(kept.into_iter().chain(own).collect());
            selects.push(format!("{} AS (SELECT\n  {columns}{from}{fence})", helper("step", at)));
        }
        let inner = |columns: &str| {
            format!("WITH {}\nSELECT {columns} FROM {}", selects.join(",\n"), helper("step", steps.len() - 1))
        };
        let last = names(&steps[steps.len() - 1]);
        let (kept, outputs, from) = match dialect {
            Dialect::DuckDb => {
                (format!("* EXCLUDE ({})", last.join(", ")), last.clone(), format!("(\n{}\n) AS answer", inner("*")))
            }
            Dialect::Postgres => {
                let outputs = last.iter().map(|name| format!("answer.{name}")).collect();
                (
                    "t.*".to_owned(),
                    outputs,
                    format!("{table} AS t\nCROSS JOIN LATERAL (\n{}\n) AS answer{guard}", inner("*")),
                )
            }
            // SQLite has no lateral join, but a table function may read the row beside it.
            Dialect::Sqlite => {
                let arrays: Vec<String> =
                    last.chunks(100).map(|some| format!("json_array({})", some.join(", "))).collect();
                let outputs =
                    (0..last.len()).map(|at| format!("json_extract(answer.value, '$[{}][{}]')", at / 100, at % 100));
                let row = inner(&format!("json_array(json_array({}))", arrays.join(", ")));
                (
                    "t.*".to_owned(),
                    outputs.collect(),
                    format!("{table} AS t\nCROSS JOIN json_each((\n{row}\n)) AS answer{guard}"),
                )
            }
        };
        let mut items = vec![kept, format!("CASE {}", outputs[0])];
        for (class, name) in classes.iter().enumerate() {
            items[1] += &format!(" WHEN {class} THEN {}", dialect.text(name)?);
            items.push(format!("{} AS {}", outputs[class + 1], dialect.name(&self.outputs[class + 1])?));
        }
        items[1] += " END AS \"predicted\"";
        let by_name: HashMap<&String, &String> = last.iter().zip(&outputs).collect();
        for (output, name) in self.card.iter().zip(&self.outputs[1 + classes.len()..]) {
            let value = by_name[&output.value];
            let value = output.words.as_ref().map_or(Ok(value.clone()), |words| self.worded(value, words))?;
            items.push(format!("{value} AS {}", dialect.name(name)?));
        }
        Ok(format!("SELECT\n  {}\nFROM {from}\n", items.join(",\n  ")))
    }
}

impl SavedModel {
    /// One `SELECT` that gives a table's own columns, `predicted`, and `p_CLASS` for each class. Dots divide the
    /// `table`'s name, as in `schema.table`, and two stand for one; by default it is the model's title.
    pub fn sql(&self, dialect: Dialect, table: Option<&str>) -> Result<String> {
        self.sql_with(dialect, table, &Extras::default())
    }

    /// The same with the columns that these extras add to the [answers](Self::answers): the score, the points and the
    /// reasons. They need a model that has [points](nb_core::Model::points).
    pub fn sql_with(&self, dialect: Dialect, table: Option<&str>, extras: &Extras) -> Result<String> {
        if extras.contributions || !extras.keep.is_empty() {
            return Err(
                Error::invalid("SQL gives no contributions, and keeps every column").advise("ask for points instead")
            );
        }
        if self.model().is_full_stack() {
            let advice =
                remedy!["train it with ", (Control::Classifier, "auto:compact=true"), ", or export it to ONNX"];
            return Err(Error::invalid("auto is not written as SQL, since its trees may be too many for a query")
                .advise(advice));
        }
        let answers = self.answers(extras)?;
        let mut scale = Scale::default();
        scale.positive.clone_from(&extras.positive);
        let for_reasons =
            || self.points(&scale).map_err(|error| error.advise_also("SQL takes its reasons from the points"));
        let points = answers.points.clone().map(Ok).or_else(|| (extras.reasons > 0).then(for_reasons)).transpose()?;
        let exported = ExportedModel::new(self, points.as_ref(), "SQL")?;
        let outputs = answers.names()?;
        dialect.check_names(
            exported.columns.values().map(|column| column.name).chain(outputs.iter().map(String::as_str)),
        )?;
        let table = table.map_or_else(|| dialect.name(self.title()), |table| dialect.path(table))?;
        let mut plan = ScorePlan::new(&exported, self.parse_settings(), dialect);
        let features = plan.features()?;
        terms::add_all(&mut plan, &features)?;
        let card =
            points.as_ref().map_or(Ok(Vec::new()), |points| card::outputs(&mut plan, &features, points, &answers))?;
        let deciding = answers.points.as_ref();
        SqlQuery { exported: &exported, sums: plan.steps(), card, deciding, outputs, dialect }.text(&table)
    }
}
