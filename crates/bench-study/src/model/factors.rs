//! The tables of a model that is a sum of them, with their lines named and their effects measured.

use discretize::Cuts;
use nb_core::{ColumnTable, FactorTables, MISSING, Model, PairTable, Schema, TableEntry, UNSEEN};
use table_io::{Frame, FrameRows, RowWriter};

pub struct Factors<'a> {
    pub schema: &'a Schema,
    pub tables: FactorTables,
    /// The classes that had training rows, from the commonest.
    pub classes: Vec<usize>,
    formula_names: Vec<String>,
}

/// The bins or categories that share a line of a pair's table.
pub struct PairGroup {
    pub number: usize,
    pub label: String,
    pub rows: f64,
}

pub fn rows_of(entry: &TableEntry) -> f64 {
    entry.rows.iter().sum()
}

impl<'a> Factors<'a> {
    pub fn of(model: &'a Model) -> Option<Self> {
        Some(Self::new(model, model.tables()?))
    }

    pub fn new(model: &'a Model, tables: FactorTables) -> Self {
        let weights = model.class_weights();
        let mut classes: Vec<usize> = (0..weights.len()).filter(|&class| weights[class] > 0.0).collect();
        classes.sort_by(|&a, &b| weights[b].total_cmp(&weights[a]));
        let formula_names = tables.formulas.iter().map(|table| table.formula.name(model.schema())).collect();
        Self { schema: model.schema(), tables, classes, formula_names }
    }

    /// False if a factor is 0, which no scale of logarithms can show.
    pub fn are_finite(&self) -> bool {
        let mut entries = self.tables.columns.iter().flat_map(|column| column.entries.iter().chain([&column.missing]));
        entries.all(|entry| self.classes.iter().all(|&class| entry.logs[class].is_finite()))
    }

    /// The attributes' tables, and then the formulas'.
    pub fn columns(&self) -> impl Iterator<Item = &ColumnTable> {
        self.tables.columns.iter().chain(self.tables.formulas.iter().map(|formula| &formula.table))
    }

    pub fn is_text(&self, column: usize) -> bool {
        self.schema.attributes().get(column).is_some_and(nb_core::Attribute::is_text)
    }

    /// Of an attribute, or of a formula.
    pub fn name(&self, column: usize) -> &str {
        let attributes = self.schema.attributes();
        attributes
            .get(column)
            .map_or_else(|| self.formula_names[column - attributes.len()].as_str(), |attribute| attribute.name())
    }

    /// How far the column moves the log odds from their mean, on average over the training rows. With more than two
    /// classes, the odds are those between the classes that it favours most and least.
    pub fn effect(&self, column: &ColumnTable) -> f64 {
        let mean = |of: &dyn Fn(&TableEntry) -> f64| {
            let entries = || column.entries.iter().chain([&column.missing]);
            entries().map(|entry| rows_of(entry) * of(entry)).sum::<f64>() / entries().map(rows_of).sum::<f64>()
        };
        let centres: Vec<f64> = self.classes.iter().map(|&class| mean(&|entry| entry.logs[class])).collect();
        mean(&|entry| {
            let moves = || self.classes.iter().zip(&centres).map(|(&class, centre)| entry.logs[class] - centre);
            moves().fold(f64::MIN, f64::max) - moves().fold(f64::MAX, f64::min)
        })
    }

    /// Neighbouring entries of a numeric column: one interval, and any special values.
    fn run_label(&self, column: &ColumnTable, cuts: &Cuts, run: &[usize]) -> String {
        let (intervals, special) = run.split_at(run.partition_point(|&entry| entry <= cuts.points().len()));
        let joined = intervals.first().zip(intervals.last()).map(|(&first, &last)| {
            let below = first.checked_sub(1).map(|at| cuts.points()[at]);
            let ends: Cuts = below.into_iter().chain(cuts.points().get(last).copied()).collect();
            self.schema.attributes()[column.attribute].bin_label(&ends, usize::from(first > 0))
        });
        let special = special.iter().map(|&entry| column.entries[entry].label.clone());
        joined.into_iter().chain(special).collect::<Vec<_>>().join(" or ")
    }

    /// The groups on one side of a pair, with that of missing last.
    pub fn groups(&self, pair: &PairTable, side: usize) -> Vec<PairGroup> {
        let column = &self.tables.columns[pair.attributes[side]];
        let of = |entry: &usize| pair.group(side, *entry as u32);
        let missing = pair.group(side, MISSING);
        let mut entries: Vec<usize> = (0..column.entries.len()).collect();
        entries.sort_by_key(|entry| (column.cuts.is_none() && of(entry) == pair.group(side, UNSEEN), of(entry)));
        let runs: Vec<&[usize]> = entries.chunk_by(|a, b| of(a) == of(b)).collect();
        let group = |run: &&[usize]| PairGroup {
            number: of(&run[0]),
            label: match (&column.cuts, run) {
                (Some(cuts), _) => self.run_label(column, cuts, run),
                (None, [only]) if of(only) != pair.group(side, UNSEEN) => column.entries[*only].label.clone(),
                (None, _) => "(other)".to_owned(),
            },
            rows: run.iter().map(|&entry| rows_of(&column.entries[entry])).sum(),
        };
        let mut groups: Vec<PairGroup> = runs.iter().map(group).collect();
        match groups.iter_mut().find(|group| group.number == missing) {
            Some(shared) => {
                shared.label = "(other or missing)".to_owned();
                shared.rows += rows_of(&column.missing);
            }
            None => groups.push(PairGroup {
                number: missing,
                label: "(missing)".to_owned(),
                rows: rows_of(&column.missing),
            }),
        }
        groups
    }

    fn sheet(&self, headers: &[&str], kinds: &[&str]) -> FrameRows {
        let mut sheet = FrameRows::default();
        headers.iter().for_each(|header| _ = sheet.text(header));
        for kind in kinds {
            self.schema.classes().iter().for_each(|class| _ = sheet.text(&format!("{kind}_{class}")));
        }
        sheet.end();
        sheet
    }

    /// A line for each bin or category, and a last one without a value for missing.
    pub fn column_sheet(&self, column: &ColumnTable) -> Frame {
        let ends: Option<Vec<[f64; 2]>> = column.cuts.as_ref().map(|cuts| {
            let edges = [&[f64::NEG_INFINITY], cuts.points(), &[f64::INFINITY]].concat();
            let special = cuts.special().iter().map(|_| [f64::NAN; 2]);
            edges.windows(2).map(|pair| [pair[0], pair[1]]).chain(special).collect()
        });
        let headers: &[&str] = if ends.is_some() { &["value", "above", "up_to", "rows"] } else { &["value", "rows"] };
        let kinds: &[&str] = if self.tables.is_counted { &["log", "rows", "p"] } else { &["log"] };
        let mut sheet = self.sheet(headers, kinds);
        let figures = |entry: &TableEntry| {
            let counted = entry.rows.iter().copied().chain(entry.logs.iter().map(|&log| libm::exp(log)));
            Vec::from_iter(entry.logs.iter().copied().chain(counted.filter(|_| self.tables.is_counted)))
        };
        for (at, entry) in column.entries.iter().enumerate() {
            sheet.text(&entry.label).numbers(ends.iter().flat_map(|ends| ends[at]));
            sheet.weight(rows_of(entry)).numbers(figures(entry)).end();
        }
        sheet.blank().numbers(ends.iter().flat_map(|_| [f64::NAN; 2]));
        sheet.weight(rows_of(&column.missing)).numbers(figures(&column.missing)).end();
        sheet.into()
    }

    pub fn pair_sheet(&self, pair: &PairTable) -> Frame {
        let mut sheet = self.sheet(&["first", "second"], &["log"]);
        let seconds = self.groups(pair, 1);
        for first in self.groups(pair, 0) {
            for second in &seconds {
                let logs = pair.logs[first.number][second.number].iter().copied();
                sheet.text(&first.label).text(&second.label).numbers(logs).end();
            }
        }
        sheet.into()
    }
}
