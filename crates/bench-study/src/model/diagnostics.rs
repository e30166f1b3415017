//! Warnings about a fitted model that learnt nothing, or does harm.

use nb_core::{Column, Dataset, Model, Posteriors, Weighting};
use table_io::words::{listed, quoted};
use table_io::{Control, Loaded, Remedy, Result, Warning, WarningKind, remedy};

use super::SavedModel;
use crate::metrics::measure::Answered;
use crate::resample::spread_rows;

/// A model is tried on at most this many of its training rows, and on so many cells.
const TRIED_ROWS: usize = 2000;
const TRIED_CELLS: usize = 400_000;

/// The column of a table's relative weights, if they could be counts.
fn whole_weights(table: &Loaded) -> Option<&str> {
    let (column, kind) = table.parse_settings.weights()?;
    let weights = table.data.weights().filter(|_| kind == Weighting::Relative)?;
    (weights.iter().all(|weight| weight.fract() == 0.0) && weights.iter().any(|&weight| weight > 1.0)).then_some(column)
}

fn if_counts(column: &str) -> Remedy {
    remedy!["if the weights say how many times each row was seen, give them as ", (Control::Count, column)]
}

/// A table of counts has few rows, so as relative weights they are too little evidence for a cut.
pub(crate) fn uncut_under_whole_weights(model: &Model, table: &Loaded) -> Option<Warning> {
    let column = whole_weights(table)?;
    let cuts: Vec<_> = (0..model.schema().attributes().len()).filter_map(|index| model.cuts(index)).collect();
    (!cuts.is_empty() && cuts.iter().all(|cuts| cuts.points().is_empty()))
        .then(|| Warning::new(WarningKind::Method, "no cut was accepted in any column").advise(if_counts(column)))
}

fn learnt_nothing(model: &Model, answer: &Posteriors, table: &Loaded) -> Option<Warning> {
    let attributes = model.schema().attributes();
    let is_mute = |index: usize| model.information(index).is_none_or(|bits| bits < 1e-12);
    let is_constant = (1..answer.rows()).all(|row| answer.probabilities(row) == answer.probabilities(0));
    let is_flat = |tables: nb_core::FactorTables| {
        let mut entries = tables.columns.iter().flat_map(|column| column.entries.iter().chain([&column.missing]));
        tables.is_whole_model && entries.all(|entry| entry.logs.iter().all(|&log| log == 0.0))
    };
    let uncut: Vec<String> = (0..attributes.len())
        .filter(|&index| model.cuts(index).is_some_and(|cuts| cuts.bins() == 1))
        .map(|index| quoted(attributes[index].name()))
        .collect();
    (is_constant && ((0..attributes.len()).all(is_mute) || model.tables().is_some_and(is_flat))).then(|| {
        let cause = "the model learnt nothing, and gives every row the same answer";
        if let Some(column) = whole_weights(table) {
            return Warning::new(WarningKind::Method, cause).advise(if_counts(column));
        }
        if model.regression().is_some() {
            let cause = format!("{cause}, since no column was both strong enough and better than noise");
            return Warning::new(WarningKind::Method, cause).advise("check the class column, or add rows or columns");
        }
        if uncut.is_empty() {
            return Warning::new(WarningKind::Method, cause).advise("check the class column, or add rows or columns");
        }
        Warning::new(WarningKind::Method, format_args!("{cause}, since no cut was accepted in {}", listed(uncut, 4)))
            .advise(remedy!["add rows, or try ", (Control::Discretizer, "none")])
    })
}

fn without_words(model: &Model) -> impl Iterator<Item = Warning> {
    let empty = model.schema().attributes().iter().enumerate().filter(|own| model.vocabulary_size(own.0) == Some(0));
    empty.map(|(_, attribute)| {
        Warning::new(WarningKind::Method, "no word is in enough rows to be stored")
            .in_column(None, Some(attribute.name()))
            .advise(remedy!["add rows, or keep every word with ", (Control::Classifier, "multinomial:min-rows=1")])
    })
}

fn separated(model: &Model) -> Option<Warning> {
    model.regression().filter(|regression| regression.is_penalised).map(|_| {
        let cause =
            "the columns tell the class of some rows for certain, so the coefficients were shrunk to stay finite";
        Warning::new(WarningKind::Method, cause)
            .advise("look for a column that gives the class away, or use larger bins")
    })
}

/// The columns without bins in which one class never varies, so that its density is a spike.
fn flat_columns(model: &Model, data: &Dataset) -> Vec<String> {
    let rows = (0..data.rows() as u32).collect::<Vec<_>>();
    let mut values = Vec::new();
    let mut is_flat = |index: usize| {
        let (Column::Numeric(column), None) = (&data.columns()[index], model.cuts(index)) else { return false };
        column.values(&rows, &mut values);
        let mut ranges = vec![[f64::INFINITY, f64::NEG_INFINITY]; model.schema().classes().len()];
        for (&value, &label) in values.iter().zip(data.labels()) {
            let [low, high] = &mut ranges[label as usize];
            (*low, *high) = (low.min(value), high.max(value));
        }
        column.distinct().len() > 1 && ranges.iter().any(|[low, high]| low == high)
    };
    let attributes = model.schema().attributes().iter().enumerate();
    attributes.filter(|column| is_flat(column.0)).map(|column| quoted(column.1.name())).collect()
}

fn worse_than_commonest(model: &Model, data: &Dataset, answered: Answered<'_>) -> Option<Warning> {
    let confusion = answered.confusion();
    let classes = model.schema().classes();
    let mut shares = vec![0.0; classes.len()];
    confusion.0.iter().for_each(|&(actual, _, rows)| shares[actual as usize] += rows / confusion.rows());
    let commonest = (0..classes.len()).rev().max_by(|&a, &b| shares[a].total_cmp(&shares[b]))?;
    let entropy: f64 = shares.iter().filter(|&&share| share > 0.0).map(|share| -share * libm::log(*share)).sum();
    let accuracy = confusion.correct() / confusion.rows();
    // A sound model of a rare class may lose a little accuracy, but then its probabilities are still worth having.
    if !(accuracy < shares[commonest] - 0.01 && answered.log_loss() > entropy) {
        return None;
    }
    let some = if answered.actual.len() < data.rows() { "a sample of " } else { "" };
    let cause = format!(
        "on {some}its own training rows the model is right for {:.0}%, and always saying {} for {:.0}%",
        100.0 * accuracy,
        quoted(&classes[commonest]),
        100.0 * shares[commonest]
    );
    if model.tables().is_some_and(|tables| !tables.is_counted) {
        return Some(Warning::new(WarningKind::Method, cause).advise("add rows, or check the class column"));
    }
    Some(match flat_columns(model, data) {
        flat if flat.is_empty() => Warning::new(WarningKind::Method, cause).advise(remedy![
            "its columns may repeat each other, so try ",
            (Control::Classifier, "weighted-naive-bayes")
        ]),
        flat => {
            Warning::new(WarningKind::Method, format_args!("{cause}. One class never varies in {}", listed(flat, 4)))
                .advise(remedy!["bin the numbers, as with ", (Control::Discretizer, "mdlp")])
        }
    })
}

impl SavedModel {
    /// What to tell someone who saves the model, if its file holds the training rows.
    pub fn sharing_warning(&self) -> Option<Warning> {
        let held = match self.model() {
            model if model.holds_rows() => "the binned training rows",
            model if model.holds_values() => "the training values of its kernel densities",
            _ => return None,
        };
        let advice = "share it only where you would share the data, or train it again without store=rows";
        Some(Warning::new(WarningKind::Output, format_args!("the model file holds {held}")).advise(advice))
    }

    /// Tries the model on the table that it was fitted to, and warns if it is no better than the commonest class.
    /// A model that was just fitted also tells of constraints on its bins that could not be met.
    pub fn diagnostics(&self, table: &Loaded) -> Result<Vec<Warning>> {
        let model = self.model();
        let data = &table.data;
        let mut diagnostics = self.0.shortfalls.0.clone();
        if self.classifier() == "majority" || model.class_weights().iter().filter(|&&rows| rows > 0.0).count() < 2 {
            return Ok(diagnostics);
        }
        diagnostics.extend(without_words(model));
        let columns = data.columns().len().max(1);
        // Such a model knows its own rows, and any question costs a pass over them all.
        if model.holds_rows() && data.rows() * columns > TRIED_CELLS {
            return Ok(diagnostics);
        }
        let rows = spread_rows(data.rows(), (TRIED_CELLS / columns).clamp(200, TRIED_ROWS));
        let actual: Vec<u32> = rows.iter().map(|&row| data.labels()[row as usize]).collect();
        let weights: Option<Vec<f64>> = data.weights().map(|all| rows.iter().map(|&row| all[row as usize]).collect());
        let answer = model.predict_rows(data, &rows)?;
        let answered = Answered { actual: &actual, weights: weights.as_deref(), answer: &answer };
        // A threshold or other class shares give up accuracy on these rows on purpose.
        let is_plain = model.threshold().is_none() && model.class_shares().is_none();
        let useless = learnt_nothing(model, &answer, table)
            .or_else(|| uncut_under_whole_weights(model, table))
            .or_else(|| worse_than_commonest(model, data, answered).filter(|_| is_plain));
        diagnostics.extend(useless.into_iter().chain(separated(model)));
        Ok(diagnostics)
    }
}
