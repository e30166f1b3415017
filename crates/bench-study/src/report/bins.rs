//! Bin tables as text, CSV, JSON and a page.

use askama::Template;
use rayon::prelude::*;
use serde_json::{Map, Value, json};
use table_io::words::{counted, quoted};
use table_io::{Error, Frame, FrameRows, Result, RowWriter};

use super::plots::{Drawing, bin_plot};
use super::table::{Table, fixed, percent, points_text, weight_json, weight_text};
use crate::explore::bin_tables::{BinLine, BinTables, ColumnBins};
use crate::files::destination::Destination;
use crate::files::staged::write_file;

#[derive(Template)]
#[template(path = "bins.html")]
struct BinsPage<'a> {
    title: &'a str,
    summary: String,
    warnings: &'a [String],
    ranking: Table,
    columns: Vec<(&'a str, Table, Drawing)>,
}

/// With more classes, a table names each bin's commonest, and has no column for each.
const MOST_CLASS_COLUMNS: usize = 12;

/// The usual words for an information value.
fn strength(iv: f64) -> &'static str {
    let words = [(0.02, "next to none"), (0.1, "weak"), (0.3, "medium"), (0.5, "strong")];
    words.iter().find(|word| iv < word.0).map_or("very strong", |word| word.1)
}

impl BinTables {
    /// The classes that get a column of rows: none where there is an event, or only one.
    fn shown_classes(&self) -> &[String] {
        if self.event.is_some() || self.classes.len() < 2 { &[] } else { &self.classes }
    }

    fn measure(&self) -> (&'static str, &'static str) {
        if self.event.is_some() { ("iv", "information value") } else { ("bits", "mutual information") }
    }

    /// The rows, and which class is the event.
    pub fn summary(&self) -> String {
        let rows = counted(self.rows.round(), "row");
        match self.event {
            Some(event) => format!(
                "{rows}. The event is {}, in {} of them. A bin's woe is ln(its share of the non-events / its share \
                 of the events).",
                quoted(&self.classes[event]),
                percent(self.rate)
            ),
            None => format!("{rows}. Weights of evidence need just two classes, so the tables count rows."),
        }
    }

    /// The columns, ranked.
    pub fn ranking(&self) -> Table {
        let (key, measure) = self.measure();
        let row = |column: &ColumnBins| {
            let word = self.event.map_or("", |_| strength(column.worth));
            vec![column.name.clone(), word.to_owned(), column.lines.len().to_string(), fixed(column.worth, 4)]
        };
        Table::new(&format!("Columns, by {measure}"), 2, ["column", "strength", "bins", key])
            .with_rows(self.columns.iter().map(row))
            .without_empty_columns()
    }

    fn commonest(&self, line: &BinLine) -> String {
        let mut classes = Vec::from_iter(self.classes.iter().zip(&line.by_class).filter(|class| *class.1 > 0.0));
        classes.sort_by(|a, b| b.1.total_cmp(a.1));
        Vec::from_iter(classes.iter().take(4).map(|(name, rows)| format!("{name} {}", percent(*rows / line.rows))))
            .join(", ")
    }

    pub(super) fn table(&self, column: &ColumnBins) -> Table {
        let word = self.event.map(|_| format!(", {}", strength(column.worth))).unwrap_or_default();
        let title = format!("{}: {} {}{word}", column.name, self.measure().0, fixed(column.worth, 4));
        if self.shown_classes().len() > MOST_CLASS_COLUMNS {
            let row = |line: &BinLine| {
                vec![line.label.clone(), self.commonest(line), weight_text(line.rows), percent(line.share)]
            };
            return Table::new(&title, 2, ["bin", "commonest classes", "rows", "share"])
                .with_rows(column.lines.iter().map(row));
        }
        let of_event: &[&str] =
            if self.event.is_some() { &["events", "event rate", "woe", "iv", "points"] } else { &[] };
        let classes = self.shown_classes();
        let headers =
            ["bin", "rows", "share"].iter().chain(of_event).copied().chain(classes.iter().map(String::as_str));
        let row = |line: &BinLine| {
            let mut cells = vec![line.label.clone(), weight_text(line.rows), percent(line.share)];
            if self.event.is_some() {
                cells.extend([
                    weight_text(line.events),
                    percent(line.rate),
                    fixed(line.woe, 4),
                    fixed(line.iv, 4),
                    points_text(line.points),
                ]);
            }
            cells.extend(line.by_class.iter().take(classes.len()).map(|&rows| weight_text(rows)));
            cells
        };
        Table::new(&title, 1, headers).with_rows(column.lines.iter().map(row)).without_empty_columns()
    }

    /// A table for each column.
    pub fn tables(&self) -> impl Iterator<Item = Table> {
        self.columns.iter().map(|column| self.table(column))
    }

    fn sheet_of(&self, columns: &[ColumnBins], is_named: bool) -> Frame {
        let mut sheet = FrameRows::default();
        let classes = self.shown_classes();
        let of_event: &[&str] = if self.event.is_some() { &["events", "event_rate", "woe", "iv"] } else { &[] };
        let own = ["column", "bin", "rows", "share"].iter().skip(usize::from(!is_named)).chain(of_event);
        own.for_each(|header| _ = sheet.text(header));
        classes.iter().for_each(|class| _ = sheet.text(&format!("rows_{class}")));
        sheet.end();
        for (column, line) in columns.iter().flat_map(|column| column.lines.iter().map(move |line| (column, line))) {
            if is_named {
                sheet.text(&column.name);
            }
            sheet.text(&line.label).weight(line.rows).number(line.share);
            if self.event.is_some() {
                sheet.weight(line.events).numbers([line.rate, line.woe, line.iv]);
            }
            line.by_class.iter().take(classes.len()).for_each(|&rows| _ = sheet.weight(rows));
            sheet.end();
        }
        sheet.into()
    }

    /// Every bin of every column, in full precision.
    pub fn sheet(&self) -> Frame {
        self.sheet_of(&self.columns, true)
    }

    /// Each column's name, and its bins in full precision.
    pub fn sheets(&self) -> impl Iterator<Item = (&str, Frame)> {
        self.columns.iter().map(|column| (column.name.as_str(), self.sheet_of(std::slice::from_ref(column), false)))
    }

    /// By column: `iv`, `bins` and the `positive` class, or without an event `bits` and `bins`.
    pub fn json(&self) -> Value {
        let bin = |line: &BinLine| match self.event {
            Some(_) => json!({
                "label": line.label, "rows": weight_json(line.rows), "share": line.share,
                "events": weight_json(line.events), "event_rate": line.rate, "woe": line.woe, "iv": line.iv,
            }),
            None => {
                let rows = line.by_class.iter().map(|&rows| weight_json(rows));
                let classes: Map<_, _> = self.classes.iter().cloned().zip(rows).collect();
                json!({"label": line.label, "rows": weight_json(line.rows), "share": line.share, "classes": classes})
            }
        };
        let column = |column: &ColumnBins| {
            let bins: Value = column.lines.iter().map(bin).collect();
            let mut figures = json!({self.measure().0: column.worth, "bins": bins});
            self.positive().inspect(|class| figures["positive"] = json!(class));
            (column.name.clone(), figures)
        };
        self.columns.iter().map(column).collect()
    }

    /// Writes one page that needs no other file, with these warnings, and a plot and a table for each column.
    pub fn save_page(&self, path: impl Into<Destination>, title: &str, warnings: &[String]) -> Result<()> {
        let columns = self
            .columns
            .par_iter()
            .map(|column| Ok((column.name.as_str(), self.table(column).abridged(), bin_plot(self, column)?)));
        let columns = columns.collect::<Result<_>>()?;
        let page = BinsPage { title, summary: self.summary(), warnings, ranking: self.ranking(), columns };
        write_file(path, page.render().map_err(Error::other)?.as_bytes())
    }
}
