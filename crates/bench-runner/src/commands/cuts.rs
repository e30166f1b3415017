use std::path::{Path, PathBuf};

use discretize::{Action, Cuts, Histogram, Trace};
use foldhash::HashMap;
use nb_core::{Column, Training, readable};
use rayon::prelude::*;
use serde_json::{Map, Value, json};

use super::shared::{BinningArgs, DataArgs, Format, load_and_warn, print_blocks, print_json};
use crate::error::{Error, Result};
use crate::experiment::Threads;
use crate::input::{Loaded, ReadOptions, Reader, Source};
use crate::methods::{Methods, Recipe};
use crate::report::csv_text::Line;
use crate::report::plots::column_histogram;
use crate::report::table::Table;
use crate::store::{Staged, file_names, write_file};
use crate::terminal;
use crate::words::{counted, printable};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    binning: BinningArgs,
    /// Show each merge or split with its statistic, and why the method stopped
    #[arg(long)]
    trace: bool,
    /// Draw each column's class histogram with its cuts into this folder
    #[arg(long, value_name = "DIR")]
    plot: Option<PathBuf>,
    /// Write the table to this CSV file, with intervals in place of the numbers
    #[arg(long, value_name = "FILE")]
    apply: Option<PathBuf>,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    input: DataArgs,
}

/// A numeric column with its cuts; nothing if it keeps its numbers.
struct Cut<'a> {
    attribute: usize,
    name: &'a str,
    cuts: Option<&'a Cuts>,
}

/// As the labels of its intervals write them.
pub fn listed_cuts(cuts: &Cuts) -> String {
    let upper_end =
        |bin: usize| cuts.label(bin).split_once(", ").map(|(_, end)| end.trim_end_matches([']', ')']).to_owned());
    (0..cuts.points().len()).filter_map(upper_end).collect::<Vec<_>>().join(" ")
}

fn trace_text(name: &str, trace: &Trace) -> String {
    let step = |step: &discretize::Step| {
        let action = match step.action {
            Action::Merge => "merge",
            Action::Split => "split",
            _ => "reject",
        };
        vec![action.to_owned(), readable(step.at), readable(step.statistic), readable(step.threshold)]
    };
    let table =
        Table::new(name, 1, ["step", "at", &trace.statistic, "against"]).with_rows(trace.steps.iter().map(step));
    format!(
        "{}Stopped: {}.\n",
        if trace.steps.is_empty() { printable(name) + "\n" } else { table.text() },
        trace.stopped
    )
}

fn plot(folder: &Path, loaded: &Loaded, recipe: &Recipe, columns: &[Cut<'_>]) -> Result<()> {
    let (data, rows) = (&loaded.data, (0..loaded.data.rows() as u32).collect::<Vec<_>>());
    columns.par_iter().zip(file_names(columns.iter().map(|column| column.name))).try_for_each(|(column, file)| {
        let (Column::Numeric(ranked), mut histogram) = (&data.columns()[column.attribute], Histogram::default()) else {
            return Ok(());
        };
        histogram.refill(ranked, &rows, data.labels(), data.schema().classes().len());
        let method = recipe.columns.get(column.name).unwrap_or(&recipe.discretizer).spec.to_string();
        let drawing = column_histogram(
            column.name,
            &method,
            data.schema().classes(),
            &histogram,
            column.cuts.unwrap_or(&Cuts::default()),
        )?;
        write_file(&folder.join(format!("{file}.svg")), drawing.svg.as_bytes())?;
        write_file(&folder.join(format!("{file}.png")), &drawing.png()?)
    })?;
    terminal::tell(format_args!("Drew {} into {}", counted(columns.len(), "column"), folder.display()));
    Ok(())
}

/// Reads the file again, so that ignored columns and rows without a class come through too.
fn apply(output: &Path, source: &Source, options: &ReadOptions, loaded: &Loaded, columns: &[Cut<'_>]) -> Result<()> {
    let labelled = |cuts: &'_ Cuts| {
        (0..cuts.bins()).map(|bin| crate::report::csv_text::field(&cuts.label(bin))).collect::<Vec<_>>()
    };
    let by_name: HashMap<&str, _> =
        columns.iter().map(|column| (column.name, column.cuts.map(|cuts| (cuts, labelled(cuts))))).collect();
    let (mut reader, mut file, mut text) = (Reader::open(source, options)?, Staged::beside(output)?, String::new());
    reader.columns().fold(&mut Line::new(&mut text), |line, (name, _)| line.text(name)).end();
    let cells: Vec<_> = reader.columns().map(|(name, cell)| (cell, by_name.get(name))).collect();
    reader.for_each_batch(|batch| {
        for row in 0..batch.rows() {
            let mut line = Line::new(&mut text);
            for &(cell, numeric) in &cells {
                let cell = batch.cell(row, cell);
                match numeric.map(|binned| {
                    (options.number(cell).filter(|number| !number.is_nan() && !loaded.missing.covers(cell)), binned)
                }) {
                    None => line.text(cell),
                    Some((None, _)) => line.raw(""),
                    Some((Some(number), None)) => line.number(number),
                    Some((Some(number), Some((cuts, labels)))) => line.raw(&labels[cuts.bin(number)]),
                };
            }
            line.end();
        }
        file.write(std::mem::take(&mut text).as_bytes())
    })?;
    file.finish().inspect(|()| terminal::tell(format_args!("Wrote the binned table to {}", output.display())))
}

pub fn run(args: &Args, methods: &Methods) -> Result<()> {
    let recipe = methods.recipe(&args.binning.choice()?)?;
    args.apply.iter().try_for_each(|output| args.input.check_output(output))?;
    let source = if args.apply.is_some() { args.input.source().repeatable()? } else { args.input.source() };
    let loaded = load_and_warn(&source, &args.input.options)?;
    let schema = loaded.data.schema();
    recipe.check_columns(&[schema])?;
    let (training, binning) = (Training::new(&loaded.data).executor(&Threads), recipe.binning(schema));
    let binned = terminal::while_waiting("cutting", || training.bin(&binning))?;
    let numeric = schema.attributes().iter().enumerate().filter(|(_, attribute)| attribute.values().is_none());
    let columns: Vec<Cut<'_>> = numeric
        .map(|(attribute, described)| Cut { attribute, name: described.name(), cuts: binned.cuts(attribute) })
        .collect();
    if columns.is_empty() {
        terminal::warn(&[format!(
            "{}: there is no numeric column to cut; inspect shows how each is read",
            source.name()
        )]);
    }
    args.plot.iter().try_for_each(|folder| plot(folder, &loaded, &recipe, &columns))?;
    args.apply.iter().try_for_each(|output| apply(output, &source, &args.input.options, &loaded, &columns))?;

    let traces = if args.trace { training.trace(&binning)? } else { Vec::new() };
    let trace_of = |column: &Cut<'_>| traces.get(column.attribute).and_then(Option::as_ref);
    if args.format == Format::Json {
        let entry = |column: &Cut<'_>| {
            let points = json!(column.cuts.map_or(&[][..], Cuts::points));
            let traced = |trace: &Trace| json!({"cuts": points, "statistic": trace.statistic, "steps": trace.steps, "stopped": trace.stopped});
            Ok::<_, Error>((column.name.to_owned(), trace_of(column).map_or(points.clone(), traced)))
        };
        return print_json(&Value::Object(columns.iter().map(entry).collect::<Result<Map<_, _>>>()?));
    }
    let row = |column: &Cut<'_>| {
        vec![
            column.name.to_owned(),
            column.cuts.map_or("none".to_owned(), |cuts| cuts.bins().to_string()),
            column.cuts.map(listed_cuts).unwrap_or_default(),
        ]
    };
    let table = Table::new("", 3, ["column", "bins", "cuts"]).with_rows(columns.iter().map(row));
    print_blocks(
        columns.iter().filter_map(|column| Some(trace_text(column.name, trace_of(column)?))).chain([table.text()]),
    )
}
