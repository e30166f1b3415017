use std::path::PathBuf;

use bench_study::Dialect;
use bench_study::files::write_file;
use table_io::words::{listed, quoted};

use super::scale::{CardArgs, tell_cutoff};
use super::shared::{Force, ModelArgs, print};
use crate::error::{Error, Result};
use crate::terminal;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Target {
    /// One SELECT that adds `predicted` and `p_CLASS` to a table's columns, and on request the score and the reasons
    Sql,
    /// A model for ONNX Runtime; it needs --out
    Onnx,
    /// Points for each bin, as CSV
    Scorecard,
}

#[derive(clap::Args)]
pub struct ExportArgs {
    #[command(flatten)]
    model: ModelArgs,
    /// What to make of it
    #[arg(long, value_enum, value_name = "FORM")]
    to: Target,
    /// Write to this file, not to standard output
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// The database: sqlite, duckdb or postgres [default: sqlite]
    #[arg(long, value_name = "NAME")]
    dialect: Option<Dialect>,
    /// The table to select from, or SCHEMA.TABLE [default: the name of the training table]
    #[arg(long, value_name = "NAME")]
    table: Option<String>,
    /// The class of the threshold, or that a low score warns of [default: the model's]
    #[arg(long, value_name = "CLASS", allow_negative_numbers = true)]
    positive: Option<String>,
    #[command(flatten)]
    force: Force,
    #[command(flatten)]
    card: CardArgs,
}

fn check(args: &ExportArgs) -> Result<()> {
    if args.to != Target::Sql && (args.dialect.is_some() || args.table.is_some()) {
        return Err(Error::input("--dialect and --table go with --to sql"));
    }
    if args.to != Target::Sql && args.card.adds_columns() {
        return Err(Error::input("--score, --points and --reasons go with --to sql"));
    }
    if args.to == Target::Onnx && args.card.scale.is_given() {
        return Err(Error::input("the scale of points goes with --to scorecard, or with --to sql and --score"));
    }
    Ok(())
}

pub fn run(args: &ExportArgs) -> Result<()> {
    check(args)?;
    let saved = args.model.read(args.positive.as_deref())?;
    let out = args.out.as_ref().map(|out| args.model.spare(args.force.to(out)));
    let deliver = |text: &str| match &out {
        Some(out) => Ok(write_file(out, text.as_bytes())?),
        None => print(text),
    };
    match args.to {
        Target::Scorecard => {
            let card = saved.card(&args.card.scale.scale(args.positive.as_deref()))?;
            deliver(&card.sheet().csv())?;
            terminal::tell(format_args!("More points mean a lower chance of {}", quoted(card.positive())));
            tell_cutoff(card.cutoff());
            return Ok(());
        }
        Target::Sql => {
            let extras = args.card.extras(args.positive.as_deref())?;
            deliver(&saved.sql_with(args.dialect.unwrap_or_default(), args.table.as_deref(), &extras)?)?;
            tell_cutoff(saved.answers(&extras)?.cutoff());
        }
        Target::Onnx => {
            let out = out.as_ref().ok_or_else(|| Error::input("an ONNX model is no text; name its file with --out"))?;
            saved.save_onnx(out)?;
            let classes = listed(saved.model().schema().classes().iter().map(|class| quoted(class)), 8);
            terminal::tell(format_args!("Wrote {}. Its probabilities are those of {classes}", out.path().display()));
            if saved.model().threshold().is_some() {
                terminal::tell("The threshold is in its metadata, for you to apply");
            }
        }
    }
    terminal::warn_all(&saved.export_warnings());
    Ok(())
}
