use std::path::PathBuf;

use bench_study::Parting;
use table_io::words::counted;

use super::shared::{DataArgs, Force, check_output_name};
use crate::error::Result;
use crate::terminal::{self, Progress};

#[derive(clap::Args)]
pub struct SplitArgs {
    /// Where the rows to train on go: Parquet if it ends in .parquet, and otherwise CSV
    #[arg(long, value_name = "FILE")]
    train: PathBuf,
    /// Where the other rows go
    #[arg(long, value_name = "FILE")]
    test: PathBuf,
    /// The share of the rows that trains
    #[arg(long, value_name = "SHARE", default_value_t = 0.7, allow_negative_numbers = true)]
    ratio: f64,
    /// The seed of the draw
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u32,
    /// A column, such as a customer's number, whose rows stay on one side
    #[arg(long, value_name = "COLUMN")]
    group: Option<String>,
    /// A column of dates or numbers; the earliest rows train, in place of a draw
    #[arg(long, value_name = "COLUMN")]
    time: Option<String>,
    #[command(flatten)]
    force: Force,
    #[command(flatten)]
    input: DataArgs,
}

pub fn run(args: &SplitArgs) -> Result<()> {
    let mut parting = Parting::default();
    (parting.ratio, parting.seed) = (args.ratio, args.seed.into());
    (parting.group, parting.time) = (args.group.clone(), args.time.clone());
    let paths = [&args.train, &args.test];
    paths.into_iter().try_for_each(|path| check_output_name(path))?;
    let outputs = paths.map(|path| args.input.spare(args.force.to(path)));
    let (rows, warnings) = parting.write(&args.input.source(), &args.input.reading.0, outputs, &Progress::new())?;
    terminal::warn_all(&warnings);
    rows.into_iter()
        .zip(paths)
        .for_each(|(rows, path)| terminal::tell(format_args!("Wrote {} to {}", counted(rows, "row"), path.display())));
    Ok(())
}
