use std::path::{Path, PathBuf};

use bench_study::{BinnedTable, ColumnCuts, Methods, Table};
use discretize::{Action, Cuts, Trace};
use nb_core::{Attribute, readable};
use serde_json::{Value, json};
use table_io::words::{counted, printable};

use super::shared::{BinningArgs, DataArgs, Force, Format, check_output_name, print_blocks, print_json, tell_positive};
use crate::error::Result;
use crate::terminal::{self, Pending, Progress};

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum ValuesArg {
    /// Each bin's interval or group
    #[default]
    Labels,
    /// Each bin's weight of evidence
    Woe,
}

#[derive(clap::Args)]
pub struct CutsArgs {
    #[command(flatten)]
    binning: BinningArgs,
    /// Show each merge or split with its statistic, and why the method stopped
    #[arg(long)]
    trace: bool,
    /// Draw each column's class histogram with its cuts into this folder
    #[arg(long, value_name = "DIR")]
    plot: Option<PathBuf>,
    /// Write the table to this CSV or Parquet file, with bins in place of its cells
    #[arg(long, value_name = "FILE")]
    apply: Option<PathBuf>,
    /// What --apply writes for a bin
    #[arg(long = "as", value_name = "WHAT", value_enum, default_value_t, requires = "apply")]
    written: ValuesArg,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    force: Force,
    #[command(flatten)]
    input: DataArgs,
}

/// As the labels of its intervals write them.
fn written_cuts(attribute: &Attribute, cuts: &Cuts) -> Vec<String> {
    cuts.points().iter().map(|&cut| attribute.cut_text(cut)).collect()
}

fn trace_text(attribute: &Attribute, trace: &Trace) -> String {
    let name = attribute.name();
    let place = |at: f64| attribute.temporal().map_or_else(|| readable(at), |temporal| temporal.text(at));
    let step = |step: &discretize::Step| {
        let action = match step.action {
            Action::Merge => "merge",
            Action::Split => "split",
            Action::Undo => "undo",
            _ => "reject",
        };
        vec![
            action.to_owned(),
            place(step.at),
            readable(step.statistic),
            readable(step.threshold),
            step.because.unwrap_or_default().to_owned(),
        ]
    };
    let table = Table::new(name, 1, ["step", "at", &trace.statistic, "against", "because"])
        .with_rows(trace.steps.iter().map(step))
        .without_empty_columns();
    format!(
        "{}Stopped: {}.\n",
        if trace.steps.is_empty() { printable(name) + "\n" } else { table.text() },
        trace.stopped
    )
}

fn as_json(column: &ColumnCuts<'_>, trace: Option<&Trace>) -> (String, Value) {
    let cuts = column.cuts.clone().unwrap_or_default();
    let is_dated = column.attribute.temporal().is_some();
    let points = if is_dated { json!(written_cuts(column.attribute, &cuts)) } else { json!(cuts.points()) };
    let traced = |trace: &Trace| json!({"cuts": points, "statistic": trace.statistic, "steps": trace.steps, "stopped": trace.stopped});
    (column.attribute.name().to_owned(), trace.map_or(points.clone(), traced))
}

pub fn run(args: &CutsArgs, methods: &Methods) -> Result<()> {
    let recipe = methods.recipe(&args.binning.choice()?)?;
    let destination = |output: &Path| args.binning.spare(args.input.spare(args.force.to(output)));
    if let Some(output) = &args.apply {
        check_output_name(output)?;
        destination(output).check()?;
    }
    let source = if args.apply.is_some() { args.input.source().repeatable()? } else { args.input.source() };
    let loaded = args.input.load_without_words(&source)?;
    let mut pending = Pending(loaded.warnings.clone());
    let binned = BinnedTable::new(&loaded, &recipe, &Progress::waiting("cutting"))?;
    pending.0.extend([binned.warnings(), &recipe.diagnostics(&loaded)].concat());
    drop(pending);
    let columns = binned.columns();
    let model = binned.model();
    let grouped = model.schema().attributes().iter().enumerate().filter_map(|(index, attribute)| {
        let groups = model.groups(index)?;
        let labels: Vec<String> = groups.iter().map(|names| format!("{{{}}}", names.join(", "))).collect();
        Some(vec![attribute.name().to_owned(), groups.len().to_string(), labels.join(" ")])
    });
    let grouped = Table::new("", 3, ["column", "bins", "groups"]).with_rows(grouped);
    if columns.is_empty() && grouped.rows.is_empty() {
        terminal::warn(format_args!(
            "{}: there is no numeric column to cut; inspect shows how each is read",
            source.name()
        ));
    }
    if let Some(folder) = &args.plot {
        terminal::warn_all(&binned.save_plots(destination(folder))?);
        terminal::tell(format_args!("Drew {} into {}", counted(columns.len(), "column"), folder.display()));
    }
    if let Some(output) = &args.apply {
        match args.written {
            ValuesArg::Labels => binned.relabel(&source, &args.input.reading.0, destination(output))?,
            ValuesArg::Woe => {
                binned.write_evidence(&source, &args.input.reading.0, destination(output))?;
                tell_positive(model, recipe.positive());
            }
        }
        terminal::tell(format_args!("Wrote the binned table to {}", output.display()));
    }

    let traces = if args.trace { binned.traces()? } else { vec![None; columns.len()] };
    let traced = columns.iter().zip(&traces);
    if args.format == Format::Json {
        return print_json(&traced.map(|(column, trace)| as_json(column, trace.as_ref())).collect());
    }
    let special = |attribute: &Attribute, cuts: &Cuts| {
        cuts.special().iter().map(|&value| attribute.cut_text(value)).collect::<Vec<_>>().join(" ")
    };
    let row = |ColumnCuts { attribute, cuts, .. }: &ColumnCuts<'_>| {
        vec![
            attribute.name().to_owned(),
            cuts.as_ref().map_or("none".to_owned(), |cuts| cuts.bins().to_string()),
            cuts.as_ref().map(|cuts| written_cuts(attribute, cuts).join(" ")).unwrap_or_default(),
            cuts.as_ref().map(|cuts| special(attribute, cuts)).unwrap_or_default(),
        ]
    };
    let mut table = Table::new("", 4, ["column", "bins", "cuts", "special"]).with_rows(columns.iter().map(row));
    if table.rows.iter().all(|row| row[3].is_empty()) {
        table.rows.iter_mut().chain([&mut table.headers]).for_each(|row| row.truncate(3));
    }
    let tables = [table.text()].into_iter().chain((!grouped.rows.is_empty()).then(|| grouped.text()));
    print_blocks(traced.filter_map(|(column, trace)| Some(trace_text(column.attribute, trace.as_ref()?))).chain(tables))
}
