use bench_study::{ColumnOverview, Loaded, Table};
use nb_core::{Attribute, TemporalKind, readable};
use serde_json::json;
use table_io::words::{counted, grouped, listed, printable, quoted};

use super::shared::{DataArgs, Format, print_blocks, print_json};
use crate::error::Result;
use crate::terminal::{self, Flags};

#[derive(clap::Args)]
pub struct InspectArgs {
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    input: DataArgs,
}

fn missing_cells(loaded: &Loaded) -> String {
    let missing = &loaded.parse_settings.missing_tokens;
    let (anywhere, among_numbers) = missing.words();
    let cells = missing.tokens().iter().map(String::as_str).chain(anywhere).map(quoted);
    let cells = listed(std::iter::once("blank".to_owned()).chain(cells), 30);
    match listed(among_numbers.into_iter().map(quoted), 30).as_str() {
        "" => format!("Missing cells are {cells}."),
        further => format!("Missing cells are {cells}; among numbers and dates also {further}."),
    }
}

fn kind(attribute: &Attribute) -> &'static str {
    match attribute.temporal() {
        Some(TemporalKind::Date) => "date",
        Some(TemporalKind::Time) => "time",
        Some(_) => "date and time",
        None if attribute.values().is_some() => "categorical",
        None if attribute.is_text() => "text",
        None => "numeric",
    }
}

fn values(column: &ColumnOverview<'_>) -> String {
    let written =
        |value: f64| column.attribute.temporal().map_or_else(|| readable(value), |temporal| temporal.text(value));
    match column.attribute.values() {
        Some(names) => listed(names.iter().map(|name| quoted(name)), 4),
        None => column.range.map(|range| range.map(written).join(" to ")).unwrap_or_default(),
    }
}

/// Each class with its rows.
fn classes(table: &Loaded) -> impl Iterator<Item = (&String, usize)> {
    table.data.schema().classes().iter().zip(table.class_rows())
}

pub fn class_table(table: &Loaded) -> Table {
    let data = &table.data;
    let mut weights = vec![0.0; table.data.schema().classes().len()];
    data.labels()
        .iter()
        .zip(data.weights().unwrap_or_default())
        .for_each(|(&label, weight)| weights[label as usize] += weight);
    let total: f64 = weights.iter().sum();
    let row = |((class, rows), &weight): ((&String, usize), &f64)| {
        let share = if total > 0.0 { weight / total } else { rows as f64 / data.rows() as f64 };
        let weight = if total > 0.0 { readable(weight) } else { String::new() };
        vec![class.clone(), grouped(rows), weight, format!("{:.1}%", 100.0 * share)]
    };
    Table::new(&format!("Classes of {}", quoted(data.schema().target())), 1, ["class", "rows", "weight", "share"])
        .with_rows(classes(table).zip(&weights).map(row))
        .without_empty_columns()
}

pub fn run(args: &InspectArgs) -> Result<()> {
    let loaded = Loaded::read(&args.input.source(), &args.input.reading.0, &terminal::Progress::new())?;
    // This is the one place that shows them all.
    terminal::worded(&loaded.warnings, &Flags).into_iter().for_each(terminal::warn);
    let data = &loaded.data;
    let columns = ColumnOverview::of(&loaded);
    if args.format == Format::Json {
        let columns: Vec<_> = columns.iter().map(|column| json!({"name": column.attribute.name(), "type": kind(column.attribute), "distinct": column.distinct, "missing": column.missing})).collect();
        let classes: serde_json::Map<_, _> =
            classes(&loaded).map(|(class, rows)| (class.clone(), json!(rows))).collect();
        return print_json(
            &json!({"rows": data.rows(), "unlabelled": loaded.unlabelled.len(), "target": data.schema().target(), "classes": classes, "columns": columns}),
        );
    }
    let decimal = if loaded.parse_settings.decimal_comma { ", with decimal commas" } else { "" };
    let facts = [
        format!(
            "Read as {}{decimal}: {} and {}.",
            loaded.format,
            counted(data.rows(), "row"),
            counted(columns.len(), "attribute")
        ),
        missing_cells(&loaded),
    ];
    let lines = facts
        .into_iter()
        .chain(loaded.notes.iter().map(|note| format!("Note: {note}.")))
        .map(|line| printable(&line) + "\n");
    let rows = columns.into_iter().map(|column| {
        vec![
            column.attribute.name().to_owned(),
            kind(column.attribute).to_owned(),
            values(&column),
            grouped(column.distinct),
            grouped(column.missing),
        ]
    });
    print_blocks([
        lines.collect(),
        Table::new("", 3, ["column", "type", "values", "distinct", "missing"]).with_rows(rows).text(),
        class_table(&loaded).text(),
    ])
}
