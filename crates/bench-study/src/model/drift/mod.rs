//! How far a table's columns, and a model's score on it, have moved since training.

pub mod deciles;
mod shift;

use nb_core::{Attribute, FactorTables, Model, Weighting};
use table_io::words::{listed, quoted};
use table_io::{Error, Observer, QueryBatch, ReadOptions, Result, Source, Warning, WarningKind, kind_of_own};

use super::segments::{Segmenting, Segments};
use super::{BinCounts, SavedModel};
use crate::metrics::measure::class_scales;
use deciles::WeightSums;
use shift::Outside;

pub(crate) use deciles::reference;
pub use shift::{DriftSize, Shift};

/// The population stability index of each column and of the score.
#[derive(Clone, Debug)]
pub struct Drift {
    /// The table, and the one that the model was fitted to.
    pub(crate) names: [String; 2],
    pub(crate) rows: usize,
    /// The column of weights, and their kind.
    pub(crate) weights: Option<(String, Weighting)>,
    /// From the one that moved most.
    pub(crate) columns: Vec<Shift>,
    pub(crate) score: Option<Shift>,
    /// The column that parts the rows, and each segment's own drift.
    pub(crate) by: Option<(String, Vec<(String, Drift)>)>,
    pub(crate) warnings: Vec<Warning>,
}

/// What has been counted of a table, or of one of its segments.
#[derive(Clone)]
struct Counts {
    /// Each with its attribute.
    columns: Vec<(usize, Shift)>,
    score: Option<Shift>,
    sums: WeightSums,
    rows: usize,
}

impl Counts {
    /// `codes` has the batch's bins for each of the columns, and `scores` those of the score.
    fn add(&mut self, batch: &QueryBatch<'_>, (codes, scores): (&[Vec<u32>], &[usize]), mut rows: Vec<usize>) {
        self.rows += rows.len();
        rows.retain(|&row| batch.weights[row] > 0.0);
        self.columns.iter_mut().zip(codes).for_each(|((at, shift), codes)| shift.count(batch, *at, codes, &rows));
        if let Some(score) = &mut self.score {
            rows.iter().for_each(|&row| score.lines[scores[row]].now += batch.weights[row]);
        }
        self.sums.add(&Vec::from_iter(rows.iter().map(|&row| batch.weights[row])));
    }

    /// Nothing if no row counts.
    fn finished(self, is_relative: bool) -> Option<Drift> {
        let Self { columns, mut score, sums, rows } = Some(self).filter(|own| own.sums.weights > 0.0)?;
        let mut columns = Vec::from_iter(columns.into_iter().map(|column| column.1));
        if is_relative {
            columns.iter_mut().chain(&mut score).for_each(|shift| shift.divide_now_by(sums.row_weight()));
        }
        let mut columns = Vec::from_iter(columns.into_iter().map(|shift| (shift.psi(), shift)));
        columns.sort_by(|a, b| b.0.total_cmp(&a.0));
        let (names, weights, by, warnings) = Default::default();
        Some(Drift {
            names,
            rows,
            weights,
            columns: columns.into_iter().map(|column| column.1).collect(),
            score,
            by,
            warnings,
        })
    }
}

/// A column's training counts, if the model holds any.
fn column(
    saved: &SavedModel,
    tables: Option<&FactorTables>,
    at: usize,
    attribute: &Attribute,
) -> Result<Option<Shift>> {
    let model = saved.model();
    let scales = class_scales(saved.model());
    let design_effect = model.design_effect();
    let weigh =
        |by_class: &[f64]| by_class.iter().zip(&scales).map(|(rows, scale)| rows * scale).sum::<f64>() / design_effect;
    let with_new = |lines: Vec<(String, f64)>| lines.into_iter().chain([("new categories".to_owned(), 0.0)]);
    if let Some(table) = model.bin_table(at, None)? {
        let lines = table.bins.iter().map(|bin| (bin.label.clone(), weigh(&bin.rows))).collect();
        return Ok(Some(Shift::new(attribute.name(), with_new(lines), None)));
    }
    let pooled = tables.filter(|_| !attribute.is_text()).and_then(|tables| deciles::pooled(&tables.columns[at], weigh));
    let pooled = pooled.map(|(cuts, rows)| BinCounts { cuts, rows: rows.iter().map(|own| weigh(own)).collect() });
    let kept = || saved.0.reference.as_ref()?.columns.get(attribute.name()).cloned();
    Ok(pooled.or_else(kept).map(|BinCounts { cuts, rows }| {
        let labels = (0..cuts.bins())
            .map(|bin| attribute.bin_label(&cuts, bin) + if attribute.is_text() { " of words known" } else { "" })
            .chain(["missing".to_owned()]);
        Shift::new(attribute.name(), with_new(labels.zip(rows).collect()), Some(cuts))
    }))
}

fn score(model: &Model, counted: &BinCounts) -> Shift {
    let (name, labels) = match model.schema().classes() {
        [_, second] => {
            let rounded: Vec<String> = counted.cuts.points().iter().map(|&cut| nb_core::readable(cut)).collect();
            let edges = [&["0".to_owned()], &rounded[..], &["1".to_owned()]].concat();
            (format!("p_{second}"), edges.windows(2).map(|pair| pair.join(" to ")).collect())
        }
        classes => ("likeliest class".to_owned(), classes.to_vec()),
    };
    Shift::new(&name, labels.into_iter().zip(counted.rows.iter().copied()), Some(counted.cuts.clone()))
}

impl SavedModel {
    /// Its training counts, and what it lacks of them.
    fn training_counts(&self) -> Result<(Counts, Option<Warning>)> {
        let model = self.model();
        let (tables, uses) = (model.tables(), model.uses());
        let score = self.0.reference.as_ref().map(|reference| score(model, &reference.score));
        let mut uncounted = Vec::from_iter(score.is_none().then(|| "its score".to_owned()));
        let mut columns = Vec::new();
        for (at, attribute) in model.schema().attributes().iter().enumerate() {
            let Some(mut shift) = column(self, tables.as_ref(), at, attribute)? else {
                uncounted.push(quoted(attribute.name()));
                continue;
            };
            let special =
                shift.cuts.as_ref().or(model.cuts(at)).map(|cuts| cuts.special().to_vec()).unwrap_or_default();
            shift.outside = self.range(at).map(|range| Outside { range, special, rows: [0.0; 2], extremes: range });
            (shift.is_used, shift.temporal) = (uses[at], attribute.temporal());
            columns.push((at, shift));
        }
        let lack = Error::invalid(format_args!("the model holds no training counts of {}", listed(&uncounted, 6)))
            .advise("train it again with this release, in one piece");
        if columns.is_empty() && score.is_none() {
            return Err(lack);
        }
        let warning = (!uncounted.is_empty()).then(|| lack.recast(WarningKind::Output));
        Ok((Counts { columns, score, sums: WeightSums::default(), rows: 0 }, warning))
    }

    /// Sets a table's rows against those of training. It needs no labels, and takes weights from the column of training if
    /// the table has it.
    pub fn drift(&self, source: &Source, options: &ReadOptions, observer: &dyn Observer) -> Result<Drift> {
        self.drift_by(source, options, None, observer)
    }

    /// The same, where each segment is set against all the training rows too.
    pub fn drift_by(
        &self,
        source: &Source,
        options: &ReadOptions,
        by: Option<&Segmenting>,
        observer: &dyn Observer,
    ) -> Result<Drift> {
        let (mut empty, lack) = self.training_counts()?;
        let reader = Segmenting::reading(by, self.answer_reader(source, options)?.measuring().weighted()?)?;
        empty.columns.retain(|column| reader.has(column.0));
        let weights = reader.weight_column();
        let mut is_relative = weights.as_ref().is_some_and(|(_, kind)| *kind == Weighting::Relative);
        let (mut all, mut segments, mut parts) = (empty.clone(), Segments::default(), Vec::new());
        let (_, mut warnings) = reader.for_each(observer, |batch| {
            let mut own = self.model().all_codes(&batch.query)?;
            let bins = |(at, shift): &(usize, Shift)| {
                let known = self.model().known_shares(*at, &batch.query, false)?.map(nb_core::QueryColumn::Numbers);
                Ok(shift.codes(known.as_ref().unwrap_or(&batch.query.columns()[*at]), own[*at].take()))
            };
            let (codes, mut scores) = (empty.columns.iter().map(bins).collect::<Result<Vec<_>>>()?, Vec::new());
            if let Some(cuts) = empty.score.as_ref().and_then(|score| score.cuts.as_ref()) {
                for answer in self.predict_query(&batch.query)? {
                    scores.extend((0..answer.rows()).map(|row| deciles::score_bin(cuts, &answer, row)));
                }
            }
            let mut rows: Vec<usize> = (0..batch.query.rows()).collect();
            all.add(&batch, (&codes, &scores), rows.clone());
            if let Some(by) = by {
                let numbers = segments.of(by, &batch).map_err(|error| error.in_file(source.name()))?;
                rows.sort_by_key(|&row| numbers[row]);
                for rows in rows.chunk_by(|&a, &b| numbers[a] == numbers[b]) {
                    parts.resize_with(parts.len().max(numbers[rows[0]] + 1), || Some(empty.clone()));
                    parts[numbers[rows[0]]]
                        .iter_mut()
                        .for_each(|part| part.add(&batch, (&codes, &scores), rows.to_vec()));
                }
            }
            is_relative |= weights.is_none() && kind_of_own(&batch.weights) == Weighting::Relative;
            Ok(())
        })?;
        let drift = all.finished(is_relative).ok_or_else(|| {
            Error::invalid("there are no rows to set against those of training").in_file(source.name())
        })?;
        // New categories are a result here.
        warnings.retain(|warning| warning.kind() != WarningKind::Unseen);
        warnings.extend(lack);
        let part = |(name, number): (String, usize)| Some((name, parts[number].take()?.finished(is_relative)?));
        let by = by.map(|by| (by.column.clone(), segments.in_order().into_iter().filter_map(part).collect()));
        Ok(Drift { names: [source.stem(), self.title().to_owned()], weights, by, warnings, ..drift })
    }
}

impl Drift {
    /// Each column's name and index, from the greatest.
    pub fn psi(&self) -> impl Iterator<Item = (&str, f64)> {
        self.columns.iter().map(|shift| (shift.name.as_str(), shift.psi()))
    }

    /// The index of the score, unless the model is too old to hold its counts.
    pub fn score_psi(&self) -> Option<f64> {
        self.score.as_ref().map(Shift::psi)
    }

    /// Doubts about the table, and what an old model cannot tell.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }
}
