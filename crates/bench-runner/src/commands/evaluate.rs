use std::path::PathBuf;

use super::shared::{DataArgs, Force, Format, ModelArgs, print_finding, print_json};
use super::validation::ValidationArgs;
use crate::error::Result;
use crate::terminal::{self, Flags, Progress};

#[derive(clap::Args)]
pub struct EvaluateArgs {
    #[command(flatten)]
    model: ModelArgs,
    #[command(flatten)]
    validation: ValidationArgs,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Write one page with every table and plot into this folder
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    force: Force,
    #[command(flatten)]
    input: DataArgs,
}

pub fn run(args: &EvaluateArgs) -> Result<()> {
    let saved = args.model.read(args.validation.positive.as_deref())?;
    let request = args.validation.request()?;
    let evaluation = saved.evaluate_with(&args.input.source(), &args.input.reading.0, &request, &Progress::new())?;
    terminal::warn_all(evaluation.warnings());
    if let Some(folder) = &args.out {
        let worded = terminal::worded(evaluation.warnings(), &Flags);
        let destination = args.validation.spare(args.model.spare(args.input.spare(args.force.to(folder))));
        terminal::warn_all(&evaluation.save(destination, &worded)?);
        terminal::tell(format_args!("The page is {}", folder.join("evaluation.html").display()));
    }
    if args.format == Format::Json {
        return print_json(&evaluation.json());
    }
    print_finding(&evaluation.tables(), &evaluation.sentences())
}
