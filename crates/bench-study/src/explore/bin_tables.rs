//! Every column's bins with their rows and weights of evidence, ranked.

use nb_core::{Bin, BinTable, Model, Points};
use table_io::words::counted;
use table_io::{Control, Error, Result, Warning, WarningKind, remedy};

/// About what two normal classes give whose means are two standard deviations apart.
const LEAKING_IV: f64 = 4.0;
/// With more than two classes, the share of the class's entropy that one column may tell.
const LEAKING_SHARE: f64 = 0.95;
/// Fewer rows reach such values by chance.
const ROWS_FOR_A_LEAK: f64 = 100.0;

/// The bin table of every column that has bins or categories, from the one that tells most: by information value
/// with two classes, and otherwise by mutual information.
#[derive(Clone, Debug)]
pub struct BinTables {
    pub(crate) classes: Vec<String>,
    pub(crate) class_rows: Vec<f64>,
    pub(crate) event: Option<usize>,
    pub(crate) rows: f64,
    /// NaN without an event.
    pub(crate) rate: f64,
    pub(crate) columns: Vec<ColumnBins>,
}

#[derive(Clone, Debug)]
pub struct ColumnBins {
    pub attribute: usize,
    pub name: String,
    /// The information value, or without an event the mutual information in bits.
    pub worth: f64,
    /// The first so many lines are intervals.
    pub intervals: usize,
    pub lines: Vec<BinLine>,
}

#[derive(Clone, Debug)]
pub struct BinLine {
    pub label: String,
    pub by_class: Vec<f64>,
    pub rows: f64,
    pub share: f64,
    pub events: f64,
    /// NaN without rows or an event.
    pub rate: f64,
    pub woe: f64,
    pub iv: f64,
    /// NaN unless the tables are a card's.
    pub points: f64,
    /// Its first bin's position in the model's table.
    position: usize,
}

/// A table's bins as they are shown: each with the positions of those that were joined to it, and all their rows and labels.
pub fn joined(table: &BinTable) -> Vec<(Vec<usize>, Bin)> {
    let mut all: Vec<(Vec<usize>, Bin)> =
        table.bins.iter().cloned().enumerate().map(|(at, bin)| (vec![at], bin)).collect();
    for (at, bin) in table.bins.iter().enumerate() {
        if let Some((positions, head)) = bin.joined_to.map(|head| &mut all[head]) {
            positions.push(at);
            head.label += &format!(" or {}", bin.label);
            head.rows.iter_mut().zip(&bin.rows).for_each(|(sum, rows)| *sum += rows);
        }
    }
    all.retain(|own| own.1.joined_to.is_none());
    all.iter_mut().filter(|own| own.1.is_neutral).for_each(|own| own.1.label += " (neutral)");
    all
}

/// An attribute's table, for its weights of evidence; nothing if it keeps its numbers.
pub fn evidence(model: &Model, attribute: usize, positive: Option<&str>) -> Result<Option<BinTable>> {
    let classes = model.class_weights().iter().filter(|&&rows| rows > 0.0).count();
    if classes != 2 {
        return Err(Error::invalid(format_args!("weights of evidence need two classes, and there are {classes}"))
            .advise("choose another class column, or take the bins' labels"));
    }
    Ok(model.bin_table(attribute, positive)?)
}

/// A model's weights on the scale where they sum to its number of rows. Counts stay as they are.
fn in_rows(model: &Model, weights: &[f64]) -> Vec<f64> {
    let scale = model.class_rows().iter().sum::<f64>() / model.class_weights().iter().sum::<f64>();
    weights.iter().map(|weight| weight * scale).collect()
}

fn column(model: &Model, mut table: BinTable, all_rows: f64) -> ColumnBins {
    let index = table.attribute;
    let event = table.event;
    table.bins.iter_mut().for_each(|bin| bin.rows = in_rows(model, &bin.rows));
    let intervals = model.cuts(index).map_or(0, |cuts| cuts.points().len() + 1);
    let line = |(positions, bin): (Vec<usize>, Bin)| {
        let rows = bin.rows.iter().sum::<f64>();
        let events = event.map_or(f64::NAN, |event| bin.rows[event]);
        (positions[0] < intervals || rows > 0.0).then_some(BinLine {
            label: bin.label,
            by_class: bin.rows,
            rows,
            share: rows / all_rows,
            events,
            rate: events / rows,
            woe: bin.woe,
            iv: bin.iv,
            points: f64::NAN,
            position: positions[0],
        })
    };
    ColumnBins {
        attribute: index,
        name: model.schema().attributes()[index].name().to_owned(),
        worth: if event.is_some() { table.iv } else { model.information(index).unwrap_or(0.0).max(0.0) },
        intervals,
        lines: joined(&table).into_iter().filter_map(line).collect(),
    }
}

impl BinTables {
    /// Of a model's training rows. The event is the class named `positive`, or else the model's own. A special or
    /// missing bin without rows is left out, and so is a category.
    pub fn new(model: &Model, positive: Option<&str>) -> Result<Self> {
        let class_rows = in_rows(model, model.class_weights());
        let mut event = None;
        let mut columns = Vec::new();
        let rows = class_rows.iter().sum();
        for index in 0..model.schema().attributes().len() {
            if let Some(table) = model.bin_table(index, positive)? {
                event = table.event;
                columns.push(column(model, table, rows));
            }
        }
        columns.sort_by(|a, b| b.worth.total_cmp(&a.worth));
        let rate = event.map_or(f64::NAN, |event| class_rows[event] / rows);
        Ok(Self { classes: model.schema().classes().to_vec(), class_rows, event, rows, rate, columns })
    }

    /// The same with each bin's points, for a model whose tables have these very bins.
    pub(crate) fn with_points(mut self, points: &Points<'_>) -> Self {
        for column in &mut self.columns {
            let table = &points.tables().columns[column.attribute];
            let of = |position: usize| points.of(&table.entries.get(position).unwrap_or(&table.missing).logs);
            column.lines.iter_mut().for_each(|line| line.points = of(line.position));
        }
        self
    }

    /// The class that is the event, if there are two.
    pub fn positive(&self) -> Option<&str> {
        self.event.map(|event| self.classes[event].as_str())
    }

    /// The columns that tell so much that they may give the answer away, and a lack of any column.
    pub fn warnings(&self) -> Vec<Warning> {
        if self.columns.is_empty() {
            let warning = Warning::new(WarningKind::Method, "no column has bins or categories");
            return vec![warning.advise(remedy!["choose another ", Control::Discretizer])];
        }
        let shares = self.class_rows.iter().filter(|&&rows| rows > 0.0).map(|rows| rows / self.rows);
        let entropy: f64 = shares.map(|share| -share * libm::log2(share)).sum();
        let leak = |column: &ColumnBins| {
            let (is_high, how) = match self.event {
                Some(_) => (column.worth >= LEAKING_IV, format!("an information value of {:.2}", column.worth)),
                None => (
                    entropy > 0.0 && column.worth >= LEAKING_SHARE * entropy,
                    format!("{:.2} of the class's {entropy:.2} bits", column.worth),
                ),
            };
            let cause = format!("it may leak the answer, with {how} in {}", counted(column.lines.len(), "bin"));
            (is_high && self.rows >= ROWS_FOR_A_LEAK).then(|| {
                Warning::new(WarningKind::Leak, cause).in_column(None, Some(&column.name)).advise(remedy![
                    "unless it is known before the class is, leave it out with ",
                    (Control::Ignore, column.name.as_str())
                ])
            })
        };
        self.columns.iter().filter_map(leak).collect()
    }
}
