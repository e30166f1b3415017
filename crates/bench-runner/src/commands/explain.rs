use std::path::PathBuf;

use super::shared::{DataArgs, Format, print_blocks, print_json};
use crate::error::{Error, Result};
use crate::input::{QueryReader, Source};
use crate::report::arithmetic::Worked;
use crate::store::ModelFile;
use crate::terminal;
use crate::words::{counted, printable};

#[derive(clap::Args)]
pub struct Args {
    /// A model that train saved
    model: PathBuf,
    /// The data row to explain, from 1
    #[arg(long, value_name = "N", default_value_t = 1)]
    row: usize,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    input: DataArgs,
}

pub fn run(args: &Args) -> Result<()> {
    let (saved, source) = (ModelFile::read(&Source::from_argument(&args.model))?, args.input.source());
    let (schema, mut found) = (saved.model.schema(), None);
    let (rows, warnings) = QueryReader::open(&source, &args.input.options, &saved.expected())?.for_each(|batch| {
        if let Some(row) = args.row.checked_sub(batch.rows_before + 1).filter(|&row| row < batch.query.rows()) {
            let values: Vec<String> =
                (0..schema.attributes().len()).map(|attribute| batch.text(row, attribute).to_owned()).collect();
            found = Some((batch.query.slice(row..row + 1), values));
        }
        Ok(())
    })?;
    terminal::warn(&warnings);
    let (query, values) = found.ok_or_else(|| {
        Error::in_file(
            &source.name(),
            format_args!("there is no row {}; it has {}, counted from 1", args.row, counted(rows, "data row")),
        )
    })?;
    let worked = Worked { schema, values: &values, explanation: &saved.model.explain(&query)? };
    if args.format == Format::Json {
        return print_json(&worked.json());
    }
    let ending = [
        worked.method() + "\n",
        worked.result_table().text(),
        printable(&format!("Row {} is predicted to be {}.", args.row, worked.predicted())) + "\n",
    ];
    print_blocks(worked.part_tables().map(|table| table.text()).chain(ending))
}
