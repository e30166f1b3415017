use std::path::PathBuf;

use bench_study::{SavedModel, Source};

use super::shared::{DataArgs, Force, Format, check_page_name, print_finding, print_json};
use super::validation::ByArgs;
use crate::error::Result;
use crate::terminal::{self, Flags, Progress};

#[derive(clap::Args)]
pub struct DriftArgs {
    /// A model that train saved
    model: PathBuf,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Write one page with the tables, and plots of the score and of the columns that moved most
    #[arg(long, value_name = "PAGE.html")]
    out: Option<PathBuf>,
    #[command(flatten)]
    by: ByArgs,
    #[command(flatten)]
    force: Force,
    #[command(flatten)]
    input: DataArgs,
}

pub fn run(args: &DriftArgs) -> Result<()> {
    args.out.iter().try_for_each(|page| check_page_name(page))?;
    let (model, by) = (Source::from_argument(&args.model), args.by.segmenting()?);
    let drift = SavedModel::read(&model)?.drift_by(
        &args.input.source(),
        &args.input.reading.0,
        by.as_ref(),
        &Progress::new(),
    )?;
    terminal::warn_all(drift.warnings());
    if let Some(page) = &args.out {
        let destination = args.input.spare(args.force.to(page)).sparing(&model, "the model");
        terminal::warn_all(&drift.save(destination, &terminal::worded(drift.warnings(), &Flags))?);
        terminal::tell(format_args!("Wrote the page to {}", page.display()));
    }
    if args.format == Format::Json {
        return print_json(&drift.json());
    }
    print_finding(&drift.tables(), &drift.sentences())
}
