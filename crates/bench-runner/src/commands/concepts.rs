use bench_study::{Table, from_log};
use nb_core::{ConceptLearner, Concepts, Hypothesis, Schema, readable};
use serde_json::{Value, json};
use table_io::words::{grouped, instead_of, listed, printable, quoted};

use super::shared::{DataArgs, Format, print_blocks, print_json};
use crate::error::{Error, Result};
use crate::terminal;

#[derive(clap::Args)]
pub struct ConceptsArgs {
    /// The class that the concept describes
    #[arg(long, value_name = "CLASS", allow_hyphen_values = true)]
    positive: String,
    /// The chance that a label is wrong, from 0 to below 0.5
    #[arg(long, value_name = "RATE", default_value_t = 0.0)]
    noise: f64,
    /// Whether all hypotheses are equally likely, or each constraint halves the prior
    #[arg(long, default_value = "uniform", value_parser = ["uniform", "simple"])]
    prior: String,
    /// One value of a row to take the Bayes-optimal vote on; may be repeated
    #[arg(long, value_name = "COLUMN=VALUE")]
    query: Vec<String>,
    /// Also list every hypothesis
    #[arg(long)]
    all: bool,
    /// The most hypotheses to show in each other list
    #[arg(long, value_name = "N", default_value_t = 30)]
    show: usize,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    input: DataArgs,
}

struct ConceptsReport<'a> {
    schema: &'a Schema,
    concepts: &'a Concepts,
}

impl ConceptsReport<'_> {
    /// The name and the values of each attribute that hypotheses constrain.
    fn columns(&self) -> impl Iterator<Item = (&str, &[String])> {
        self.concepts
            .attributes()
            .iter()
            .map(|&index| &self.schema.attributes()[index])
            .map(|attribute| (attribute.name(), attribute.values().unwrap_or_default()))
    }

    fn constraints(&self, hypothesis: &Hypothesis) -> Option<Vec<(&str, Option<&str>)>> {
        Some(
            self.columns()
                .zip(hypothesis.constraints.as_ref()?)
                .map(|((name, values), code)| (name, code.map(|code| values[code as usize].as_str())))
                .collect(),
        )
    }

    fn table(&self, title: &str, hypotheses: impl Iterator<Item = Hypothesis>, most: usize) -> String {
        let mut hypotheses = hypotheses.peekable();
        let row = |hypothesis: Hypothesis| {
            let words = self.constraints(&hypothesis).map_or_else(
                || vec!["none"; self.columns().count()],
                |all| all.iter().map(|constraint| constraint.1.unwrap_or("any")).collect(),
            );
            let figures = [
                hypothesis.errors.to_string(),
                readable(hypothesis.prior),
                from_log(hypothesis.log_likelihood),
                readable(hypothesis.posterior),
            ];
            words.into_iter().map(str::to_owned).chain(figures).collect()
        };
        let headers = self.columns().map(|column| column.0).chain(["errors", "P(h)", "P(D|h)", "P(h|D)"]);
        let text = Table::new(title, self.columns().count(), headers)
            .with_rows(hypotheses.by_ref().take(most).map(row))
            .text();
        if hypotheses.peek().is_some() { format!("{text}and {} more\n", grouped(hypotheses.count())) } else { text }
    }

    fn json(&self, hypotheses: impl Iterator<Item = Hypothesis>) -> Value {
        let entry = |hypothesis: Hypothesis| {
            let constraints = self.constraints(&hypothesis).map(|all| {
                all.into_iter().map(|(name, value)| (name.to_owned(), json!(value))).collect::<serde_json::Map<_, _>>()
            });
            json!({"constraints": constraints, "errors": hypothesis.errors, "prior": hypothesis.prior, "likelihood": hypothesis.log_likelihood.exp(), "posterior": hypothesis.posterior})
        };
        hypotheses.map(entry).collect()
    }

    fn query(&self, pairs: &[String]) -> Result<Vec<Option<u32>>> {
        let mut row = vec![None; self.columns().count()];
        for pair in pairs {
            let named = self.columns().enumerate().find_map(|(at, (name, values))| {
                Some((at, values, pair.strip_prefix(name)?.strip_prefix('=')?.trim()))
            });
            let advice = || instead_of(pair.split('=').next().unwrap_or(""), self.columns().map(|column| column.0));
            let (at, values, value) = named.ok_or_else(|| {
                Error::input(format_args!(
                    "--query {} is not COLUMN=VALUE for a categorical column; {}",
                    quoted(pair),
                    advice()
                ))
            })?;
            let unknown = || {
                Error::input(format_args!(
                    "--query {}: there is no such value; {}",
                    quoted(pair),
                    instead_of(value, values)
                ))
            };
            row[at] = Some(values.iter().position(|known| known == value).ok_or_else(unknown)? as u32);
        }
        Ok(row)
    }
}

pub fn run(args: &ConceptsArgs) -> Result<()> {
    let loaded = args.input.load_without_words(&args.input.source())?;
    crate::terminal::warn_all(&loaded.warnings);
    let file = &args.input.data;
    let schema = loaded.data.schema();
    if !schema.classes().contains(&args.positive) {
        return Err(Error::in_file(
            file,
            format_args!(
                "there is no class {}; {}",
                quoted(&args.positive),
                instead_of(&args.positive, schema.classes())
            ),
        ));
    }
    let numeric: Vec<String> = schema
        .attributes()
        .iter()
        .filter(|attribute| attribute.is_numeric())
        .map(|attribute| quoted(attribute.name()))
        .collect();
    let remedy = "name them in --categorical, or bin them with cuts --apply";
    if numeric.len() == schema.attributes().len() {
        return Err(Error::in_file(
            file,
            format_args!("concepts need categorical columns, and these are all numeric; {remedy}"),
        ));
    }
    if !numeric.is_empty() {
        terminal::warn(format_args!(
            "{}: numeric columns take no part ({}); {remedy}",
            file.display(),
            listed(&numeric, 4)
        ));
    }
    let mut learner = ConceptLearner::default();
    (learner.noise, learner.favour_simple) = (args.noise, args.prior == "simple");
    let concepts = learner.learn(&loaded.data, &args.positive)?;
    let shown = ConceptsReport { schema, concepts: &concepts };
    let best = concepts.maximum_a_posteriori().next();
    let vote = Some(concepts.vote(&shown.query(&args.query)?)).filter(|_| !args.query.is_empty() && best.is_some());
    let size = format!("{} hypotheses", grouped(concepts.hypotheses()));
    let finding = match (concepts.consistent(), &best) {
        (0, None) => format!(
            "No hypothesis is consistent with the data: each of the {size} gets some row wrong. With --noise 0.1, those with the fewest errors would win."
        ),
        (0, Some(_)) => format!(
            "No hypothesis is consistent with the data, but with noise each of the {size} keeps some probability."
        ),
        (consistent, _) => format!(
            "Of {size}, {} {} consistent with the data.",
            grouped(consistent),
            if consistent == 1 { "is" } else { "are" }
        ),
    };
    if args.format == Format::Json {
        return print_json(&json!({
            "hypotheses": concepts.hypotheses(),
            "consistent": concepts.consistent(),
            "posterior": best.map_or(0.0, |best| best.posterior),
            "finding": finding,
            "map": shown.json(concepts.maximum_a_posteriori().take(args.show)),
            "ml": shown.json(concepts.maximum_likelihood().take(args.show)),
            "version_space": shown.json(concepts.version_space().take(args.show)),
            "all": args.all.then(|| shown.json(concepts.all())),
            "vote": vote,
        }));
    }
    let mut blocks = vec![finding + "\n"];
    blocks.extend(args.all.then(|| shown.table("Every hypothesis", concepts.all(), usize::MAX)));
    if best.is_some() && args.noise == 0.0 && !learner.favour_simple {
        blocks.push(shown.table(
            "The version space, in which each is a MAP and an ML hypothesis",
            concepts.version_space(),
            args.show,
        ));
    } else if best.is_some() {
        blocks.push(shown.table("MAP hypotheses", concepts.maximum_a_posteriori(), args.show));
        blocks.push(shown.table("ML hypotheses", concepts.maximum_likelihood(), args.show));
        blocks.extend(
            (concepts.consistent() > 0).then(|| shown.table("The version space", concepts.version_space(), args.show)),
        );
    }
    blocks.extend(vote.map(|vote| {
        printable(&format!(
            "The Bayes-optimal vote for the query is {} for {}, and {} against.",
            readable(vote),
            args.positive,
            readable(1.0 - vote)
        )) + "\n"
    }));
    print_blocks(blocks)
}
