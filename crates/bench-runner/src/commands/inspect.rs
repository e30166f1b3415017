use nb_core::{Attribute, Column, Dataset, MISSING, readable};
use serde_json::json;

use super::shared::{DataArgs, Format, print_blocks, print_json};
use crate::error::Result;
use crate::report::table::Table;
use crate::words::{counted, grouped, listed, printable, quoted};

#[derive(clap::Args)]
pub struct Args {
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    input: DataArgs,
}

struct Described<'a> {
    name: &'a str,
    kind: &'static str,
    values: String,
    distinct: usize,
    missing: usize,
}

fn describe<'a>(attribute: &'a Attribute, column: &Column, rows: &[u32]) -> Described<'a> {
    let (name, names) = (attribute.name(), attribute.values().unwrap_or_default());
    let Column::Numeric(column) = column else {
        let missing = if let Column::Categorical(codes) = column {
            codes.iter().filter(|&&code| code == MISSING).count()
        } else {
            0
        };
        return Described {
            name,
            kind: "categorical",
            values: listed(names.iter().map(|name| quoted(name)), 4),
            distinct: names.len(),
            missing,
        };
    };
    let mut numbers = Vec::new();
    column.values(rows, &mut numbers);
    let values = column
        .distinct()
        .first()
        .zip(column.distinct().last())
        .map(|(low, high)| format!("{} to {}", readable(*low), readable(*high)));
    Described {
        name,
        kind: "numeric",
        values: values.unwrap_or_default(),
        distinct: column.distinct().len(),
        missing: numbers.iter().filter(|number| number.is_nan()).count(),
    }
}

/// Each class with its rows.
pub fn classes(data: &Dataset) -> Vec<(&String, usize)> {
    let mut classes: Vec<(&String, usize)> = data.schema().classes().iter().map(|class| (class, 0)).collect();
    data.labels().iter().for_each(|&label| classes[label as usize].1 += 1);
    classes
}

pub fn class_table(data: &Dataset) -> Table {
    let row = |(class, rows): (&String, usize)| {
        vec![class.clone(), grouped(rows), format!("{:.1}%", 100.0 * rows as f64 / data.rows() as f64)]
    };
    Table::new(&format!("Classes of {}", quoted(data.schema().target())), 1, ["class", "rows", "share"])
        .with_rows(classes(data).into_iter().map(row))
}

pub fn run(args: &Args) -> Result<()> {
    let loaded = args.input.load()?;
    let (data, rows) = (&loaded.data, (0..loaded.data.rows() as u32).collect::<Vec<_>>());
    let columns: Vec<Described<'_>> = data
        .schema()
        .attributes()
        .iter()
        .zip(data.columns())
        .map(|(attribute, column)| describe(attribute, column, &rows))
        .collect();
    if args.format == Format::Json {
        let columns: Vec<_> = columns.iter().map(|column| json!({"name": column.name, "type": column.kind, "distinct": column.distinct, "missing": column.missing})).collect();
        let classes: serde_json::Map<_, _> =
            classes(data).into_iter().map(|(class, rows)| (class.clone(), json!(rows))).collect();
        return print_json(
            &json!({"rows": data.rows(), "unlabelled": loaded.unlabelled.len(), "target": data.schema().target(), "classes": classes, "columns": columns}),
        );
    }
    let decimal = if loaded.decimal_comma { ", with decimal commas" } else { "" };
    let facts = [
        format!(
            "Read as {}{decimal}: {} and {}.",
            loaded.format,
            counted(data.rows(), "row"),
            counted(columns.len(), "attribute")
        ),
        format!(
            "Missing cells are {}.",
            listed(
                std::iter::once("blank".to_owned()).chain(loaded.missing.tokens().iter().map(|token| quoted(token))),
                20
            )
        ),
    ];
    let lines = facts
        .into_iter()
        .chain(loaded.notes.iter().map(|note| format!("Note: {note}.")))
        .map(|line| printable(&line) + "\n");
    let rows = columns.into_iter().map(|column| {
        vec![
            column.name.to_owned(),
            column.kind.to_owned(),
            column.values,
            grouped(column.distinct),
            grouped(column.missing),
        ]
    });
    print_blocks([
        lines.collect(),
        Table::new("", 3, ["column", "type", "values", "distinct", "missing"]).with_rows(rows).text(),
        class_table(data).text(),
    ])
}
