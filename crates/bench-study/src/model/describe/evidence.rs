//! Each bin's weight of evidence in training, and on later rows.

use discretize::Cuts;
use nb_core::{MISSING, Model, QueryColumn};
use table_io::{Observer, ReadOptions, Result, Source, class_column};

use crate::explore::bin_tables::joined;
use crate::model::SavedModel;
use crate::model::drift::deciles::pooled;

/// The rows of the two classes in one bin, the event's first.
type Sides = [f64; 2];

#[derive(Clone, Debug)]
pub struct EvidenceLine {
    pub label: String,
    /// The bin's share of the rows, then and now.
    pub shares: [f64; 2],
    /// Then and now; NaN without rows.
    pub woe: [f64; 2],
}

#[derive(Clone, Debug)]
pub struct ColumnEvidence {
    pub attribute: usize,
    pub lines: Vec<EvidenceLine>,
    /// Then and now.
    pub iv: [f64; 2],
}

struct CountedBin {
    label: String,
    /// The model's own, if it has one.
    woe: Option<f64>,
    /// It then adds nothing to the information value, at either time.
    is_neutral: bool,
    then: Sides,
    now: Sides,
}

struct CountedColumn {
    attribute: usize,
    /// Where the model's own bins are pooled.
    cuts: Option<Cuts>,
    /// By code, and last for missing cells.
    places: Vec<usize>,
    /// The last is for categories that training lacked.
    bins: Vec<CountedBin>,
}

/// The weight of evidence, and its part of the information value. Half a row is added to a bin that lacks a class.
fn evidence(bin: Sides, all: Sides, half: f64) -> (f64, f64) {
    let [events, others] = [0, 1].map(|side| (bin[side] + if bin.contains(&0.0) { half } else { 0.0 }) / all[side]);
    let woe = libm::log(others / events);
    let is_for_absent_class = (bin[0] == 0.0 && woe < 0.0) || (bin[1] == 0.0 && woe > 0.0);
    match () {
        () if bin == [0.0; 2] || all.contains(&0.0) => (f64::NAN, 0.0),
        () if is_for_absent_class => (0.0, 0.0),
        () => (woe, (others - events) * woe),
    }
}

impl CountedColumn {
    /// Nothing for a column that keeps its numbers.
    fn new(
        model: &Model,
        own_bins: Option<&nb_core::FactorTables>,
        attribute: usize,
        event: usize,
    ) -> Result<Option<Self>> {
        let bin = |label: String, woe, rows: &[f64]| CountedBin {
            label,
            woe,
            is_neutral: false,
            then: [rows[event], rows[1 - event]],
            now: [0.0; 2],
        };
        let mut column = Self { attribute, cuts: None, places: Vec::new(), bins: Vec::new() };
        if let Some(table) = model.bin_table(attribute, Some(&model.schema().classes()[event]))? {
            column.places = vec![0; table.bins.len()];
            for (positions, own) in joined(&table) {
                positions.into_iter().for_each(|position| column.places[position] = column.bins.len());
                let counted = bin(own.label, (!own.is_neutral).then_some(own.woe), &own.rows);
                column.bins.push(CountedBin { is_neutral: own.is_neutral, ..counted });
            }
        } else if let Some((cuts, rows)) =
            own_bins.and_then(|tables| pooled(&tables.columns[attribute], |rows| rows.iter().sum()))
        {
            let labels = (0..cuts.bins()).map(|at| model.schema().attributes()[attribute].bin_label(&cuts, at));
            column.bins =
                labels.chain(["missing".to_owned()]).zip(&rows).map(|(label, rows)| bin(label, None, rows)).collect();
            (column.places, column.cuts) = ((0..rows.len()).collect(), Some(cuts));
        } else {
            return Ok(None);
        }
        column.bins.push(bin("new categories".to_owned(), None, &[0.0; 2]));
        Ok(Some(column))
    }

    fn place(&self, code: u32) -> usize {
        let place = if code == MISSING { self.places.last() } else { self.places.get(code as usize) };
        place.copied().unwrap_or(self.bins.len() - 1)
    }

    /// `halves` are half a row's weight, then and now.
    fn finished(self, halves: [f64; 2]) -> ColumnEvidence {
        let sides = |bin: &CountedBin| [bin.then, bin.now];
        let all = [0, 1].map(|when| [0, 1].map(|side| self.bins.iter().map(|bin| sides(bin)[when][side]).sum::<f64>()));
        let mut iv = [0.0; 2];
        let line = |bin: &CountedBin| {
            let found = [0, 1].map(|when| evidence(sides(bin)[when], all[when], halves[when]));
            if !bin.is_neutral {
                iv = [iv[0] + found[0].1, iv[1] + found[1].1];
            }
            let shares = [0, 1].map(|when| sides(bin)[when].iter().sum::<f64>() / all[when].iter().sum::<f64>());
            let woe = [bin.woe.unwrap_or(found[0].0), found[1].0];
            (shares != [0.0; 2]).then(|| EvidenceLine { label: bin.label.clone(), shares, woe })
        };
        let lines = self.bins.iter().filter_map(line).collect();
        ColumnEvidence { attribute: self.attribute, lines, iv }
    }
}

/// For a model of two classes: the columns that it uses, from the one that told most in training.
pub fn then_and_now(
    saved: &SavedModel,
    (source, options): (&Source, &ReadOptions),
    event: usize,
    observer: &dyn Observer,
) -> Result<Vec<ColumnEvidence>> {
    let model = saved.model();
    let (tables, uses) = (model.tables(), model.uses());
    let used = (0..uses.len())
        .filter(|&at| uses[at] && !model.schema().attributes()[at].is_text())
        .map(|at| CountedColumn::new(model, tables.as_ref(), at, event));
    let mut columns: Vec<CountedColumn> = used.filter_map(Result::transpose).collect::<Result<_>>()?;
    let classes = class_column(model.schema())?;
    let mut lightest = f64::MAX;
    saved.answer_reader(source, options)?.weighted()?.labelled(&classes)?.for_each(observer, |batch| {
        let mut all = model.all_codes(&batch.query)?;
        for column in &mut columns {
            let mut codes = all[column.attribute].take().unwrap_or_default();
            if let (Some(cuts), QueryColumn::Numbers(numbers)) =
                (&column.cuts, &batch.query.columns()[column.attribute])
            {
                cuts.extend_bins(numbers, &mut codes);
            }
            for ((code, &label), weight) in codes.into_iter().zip(&batch.labels).zip(&batch.weights) {
                let place = column.place(code);
                column.bins[place].now[usize::from(label as usize != event)] += weight;
            }
        }
        lightest = batch.weights.iter().copied().filter(|&weight| weight > 0.0).fold(lightest, f64::min);
        Ok(())
    })?;
    let row_weight = model.class_weights().iter().sum::<f64>() / model.class_rows().iter().sum::<f64>();
    let mut all: Vec<ColumnEvidence> =
        columns.into_iter().map(|column| column.finished([row_weight / 2.0, lightest / 2.0])).collect();
    all.sort_by(|a, b| b.iv[0].total_cmp(&a.iv[0]));
    Ok(all)
}
