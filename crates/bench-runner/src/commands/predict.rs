use std::path::PathBuf;

use bench_study::files::FileKind;

use super::scale::{CardArgs, tell_cutoff};
use super::shared::{DataArgs, Force, ModelArgs, check_output_name, print, tell_positive};
use crate::error::{Error, Result};
use crate::terminal::{self, Progress};

const INCOMPLETE: &str = "The output is incomplete: only some earlier rows were printed. --out writes all or nothing";

#[derive(clap::Args)]
pub struct PredictArgs {
    #[command(flatten)]
    model: ModelArgs,
    /// The class of the threshold, reasons, contributions and score [default: the model's]
    #[arg(long, value_name = "CLASS", allow_negative_numbers = true)]
    positive: Option<String>,
    /// Copy these columns of the table through, as they are written
    #[arg(long, value_name = "A,B")]
    keep: Vec<String>,
    /// Add base and c_COLUMN for each column, which sum to the log odds of the positive class
    #[arg(long)]
    contributions: bool,
    /// Write to this file, not to standard output: Parquet if it ends in .parquet, and otherwise CSV
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    force: Force,
    #[command(flatten)]
    card: CardArgs,
    #[command(flatten)]
    input: DataArgs,
}

pub fn run(args: &PredictArgs) -> Result<()> {
    let saved = args.model.read(args.positive.as_deref())?;
    let mut extras = args.card.extras(args.positive.as_deref())?;
    (extras.keep, extras.contributions) = (args.keep.clone(), args.contributions);
    let answers = saved.answers(&extras)?;
    let source = args.input.source();
    let options = &args.input.reading.0;
    let speaks_of_class = args.card.adds_columns() || args.contributions;
    if args.positive.is_some() && !speaks_of_class && args.model.threshold.is_none() {
        terminal::warn("--positive changes nothing without --threshold, --reasons, --contributions or --score");
    }
    if speaks_of_class || saved.model().threshold().is_some() {
        tell_positive(saved.model(), args.positive.as_deref());
    }
    tell_cutoff(answers.cutoff());
    if let Some(out) = &args.out {
        check_output_name(out)?;
        let destination = args.model.spare(args.input.spare(args.force.to(out)));
        destination.check_for(&FileKind::Predictions)?;
        terminal::warn_all(&answers.save(&source, options, &Progress::new(), destination)?);
        terminal::tell(format_args!("Wrote the predictions to {}", out.display()));
        return Ok(());
    }
    let mut printed = Ok(());
    let mut has_begun = false;
    let outcome = answers.csv(&source, options, &(), |text| {
        has_begun = true;
        printed = print(text);
        printed.clone().map_err(|_| bench_study::Error::cancelled())
    });
    printed?;
    let told = |error: Error| if has_begun { error.and(INCOMPLETE) } else { error };
    terminal::warn_all(&outcome.map_err(|error| told(error.into()))?);
    Ok(())
}
