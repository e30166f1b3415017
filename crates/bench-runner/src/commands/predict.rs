use std::path::PathBuf;

use rayon::prelude::*;

use super::shared::{DataArgs, print};
use crate::error::Result;
use crate::input::{QueryReader, Source};
use crate::report::csv_text::{Line, field};
use crate::store::ModelFile;
use crate::terminal;

#[derive(clap::Args)]
pub struct Args {
    /// A model that train saved
    model: PathBuf,
    #[command(flatten)]
    input: DataArgs,
}

pub fn run(args: &Args) -> Result<()> {
    let saved = ModelFile::read(&Source::from_argument(&args.model))?;
    let classes = saved.model.schema().classes();
    let labels: Vec<String> = classes.iter().map(|class| field(class)).collect();
    // Held back until the first rows are read, so that a file which is refused prints nothing.
    let mut header = String::new();
    classes
        .iter()
        .fold(Line::new(&mut header).raw("row,predicted"), |line, class| line.text(&format!("p_{class}")))
        .end();
    let (_, warnings) =
        QueryReader::open(&args.input.source(), &args.input.options, &saved.expected())?.for_each(|batch| {
            let length = batch.query.rows().div_ceil(rayon::current_num_threads());
            let render = |start: usize| {
                let (answer, mut text) =
                    (saved.model.predict(&batch.query.slice(start..start + length))?, String::new());
                for (row, &predicted) in answer.predicted().iter().enumerate() {
                    Line::new(&mut text)
                        .count(batch.rows_before + start + row + 1)
                        .raw(&labels[predicted as usize])
                        .numbers(answer.probabilities(row).iter().copied())
                        .end();
                }
                Ok(text)
            };
            let texts: Vec<String> =
                (0..batch.query.rows()).into_par_iter().step_by(length).map(render).collect::<Result<_>>()?;
            std::iter::once(std::mem::take(&mut header)).chain(texts).try_for_each(|text| print(&text))
        })?;
    terminal::warn(&warnings);
    print(&header)
}
