use std::path::PathBuf;

use bench_study::{SavedModel, Source};
use table_io::words::printable;

use super::shared::{DataArgs, Force, Format, noted, print_blocks, print_json};
use crate::error::Result;
use crate::terminal;

#[derive(clap::Args)]
pub struct ExplainArgs {
    /// A model that train saved
    model: PathBuf,
    /// The data row to explain, from 1
    #[arg(long, value_name = "N", default_value_t = 1)]
    row: usize,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Draw the row's contributions as a waterfall into this folder
    #[arg(long, value_name = "DIR")]
    plot: Option<PathBuf>,
    #[command(flatten)]
    force: Force,
    #[command(flatten)]
    input: DataArgs,
}

pub fn run(args: &ExplainArgs) -> Result<()> {
    let saved = SavedModel::read(&Source::from_argument(&args.model))?;
    let worked = saved.explain_row(&args.input.source(), &args.input.reading.0, args.row)?;
    terminal::warn_all(&worked.warnings);
    if let Some(folder) = &args.plot {
        let name = format!("row-{}", args.row);
        worked.waterfall()?.save(args.input.spare(args.force.to(folder)), &name)?;
        terminal::tell(format_args!("Drew {name} into {}", folder.display()));
    }
    if args.format == Format::Json {
        return print_json(&worked.json());
    }
    let score = worked.score().map(|score| format!(" {score}"));
    let verdict = worked.verdict(&format!("Row {}", args.row)) + &score.unwrap_or_default();
    let ending = [worked.method() + "\n", worked.result_table().text(), printable(&verdict) + "\n"];
    let texts = worked.marked_texts().into_iter().flat_map(|text| {
        [
            text.line() + "\n",
            if text.words.is_empty() { "None of its words moved it.\n".to_owned() } else { noted(&text.table()) },
        ]
    });
    print_blocks(texts.chain(worked.part_tables().map(|table| table.text())).chain(ending))
}
