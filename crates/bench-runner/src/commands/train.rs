use std::path::PathBuf;

use discretize::Mdlp;
use nb_core::{Binning, Dataset, Model, Training};

use super::cuts::listed_cuts;
use super::inspect::class_table;
use super::shared::{DataArgs, PipelineArgs, print_blocks};
use crate::error::Result;
use crate::experiment::Threads;
use crate::methods::Methods;
use crate::report::table::{Table, fixed};
use crate::store::{ModelFile, Staged};
use crate::terminal;
use crate::words::{counted, listed, printable};

const MOST_LISTED_COLUMNS: usize = 100;

#[derive(clap::Args)]
pub struct Args {
    /// Where to save the model, as JSON
    #[arg(long, value_name = "FILE")]
    model: PathBuf,
    #[command(flatten)]
    pipeline: PipelineArgs,
    #[command(flatten)]
    input: DataArgs,
}

/// The columns, from the one that tells most about the class.
fn column_table(data: &Dataset, model: &Model) -> Result<Table> {
    let attributes = data.schema().attributes();
    let unbinned = |index: usize| attributes[index].values().is_none() && model.cuts(index).is_none();
    // A column without bins is measured on MDLP's, so that all can be ranked together.
    let own_cuts =
        attributes.iter().enumerate().filter_map(|(index, attribute)| Some((attribute.name(), model.cuts(index)?)));
    let binning = own_cuts
        .fold(Binning::new(Mdlp::new()), |binning, (name, cuts)| binning.column(name, &Binning::new(cuts.clone())));
    let training = Training::new(data).executor(&Threads);
    let binned = training.bin(&binning)?;
    let mut ranked: Vec<(usize, f64)> =
        (0..attributes.len()).map(|index| (index, binned.information(index).unwrap_or(0.0))).collect();
    ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
    let row = |&(index, bits): &(usize, f64)| {
        let (size, cuts) = match model.cuts(index) {
            Some(cuts) => (counted(cuts.bins(), "bin"), listed(listed_cuts(cuts).split_whitespace(), 6)),
            None if unbinned(index) => ("numbers".to_owned(), String::new()),
            None => (counted(attributes[index].values().map_or(0, <[_]>::len), "value"), String::new()),
        };
        vec![attributes[index].name().to_owned(), size, cuts, fixed(bits, 4)]
    };
    let some =
        if ranked.len() > MOST_LISTED_COLUMNS { format!(" (the first {MOST_LISTED_COLUMNS})") } else { String::new() };
    let table = Table::new(
        &format!("Columns, by the bits that they tell about the class{some}"),
        3,
        ["column", "holds", "cuts", "bits"],
    );
    Ok(table.with_rows(ranked.iter().take(MOST_LISTED_COLUMNS).map(row)).without_empty_columns())
}

pub fn run(args: &Args, methods: &Methods) -> Result<()> {
    let recipe = methods.recipe(&args.pipeline.choice()?)?;
    args.input.check_output(&args.model)?;
    let loaded = args.input.load()?;
    let saved = terminal::while_waiting("fitting", || ModelFile::train(&loaded, &recipe, args.pipeline.seed))?;
    Staged::beside(&args.model)?.finish_with(&saved.bytes()?)?;
    terminal::tell(format_args!("Saved the model to {}", args.model.display()));
    let heading = printable(&format!("Fitted {} to {}.", recipe.name, counted(loaded.data.rows(), "row"))) + "\n";
    print_blocks([heading, class_table(&loaded.data).text(), column_table(&loaded.data, &saved.model)?.text()])
}
