use std::path::PathBuf;

use bench_study::Source;

use super::reading::ReadingArgs;
use super::shared::{Force, Format, ModelArgs, check_page_name, print_finding, print_json};
use super::validation::ValidationArgs;
use crate::error::{Error, Result};
use crate::terminal::{self, Flags, Progress};

#[derive(clap::Args)]
pub struct DescribeArgs {
    #[command(flatten)]
    model: ModelArgs,
    /// A later table to validate it on
    data: Option<PathBuf>,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Write one page with every table and plot
    #[arg(long, value_name = "PAGE.html")]
    out: Option<PathBuf>,
    #[command(flatten)]
    validation: ValidationArgs,
    #[command(flatten)]
    force: Force,
    #[command(flatten)]
    reading: ReadingArgs,
}

pub fn run(args: &DescribeArgs) -> Result<()> {
    args.out.iter().try_for_each(|page| check_page_name(page))?;
    let saved = args.model.read(args.validation.positive.as_deref())?;
    let (request, later) = (args.validation.request()?, args.data.as_deref().map(Source::from_argument));
    let description = match &later {
        Some(source) => saved.describe_on(source, &args.reading.0, &request, &Progress::new())?,
        None if args.validation.needs_rows() => {
            return Err(Error::input("--by, --against, --grades and --approve need a table; name one after the model"));
        }
        None => saved.describe(&request.scale)?,
    };
    terminal::warn_all(description.warnings());
    if let Some(page) = &args.out {
        let destination = args.validation.spare(args.model.spare(args.force.to(page)));
        let destination =
            later.iter().fold(destination, |destination, source| destination.sparing(source, "the data file"));
        terminal::warn_all(&description.save(destination, &terminal::worded(description.warnings(), &Flags))?);
        terminal::tell(format_args!("Wrote the page to {}", page.display()));
    }
    match args.format {
        Format::Json => print_json(&description.json()),
        Format::Text => print_finding(&description.tables(), &description.sentences()),
    }
}
