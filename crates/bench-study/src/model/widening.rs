//! Gives a model further bins where later rows lie beyond all that it has counted, as they do in a sorted table.

use discretize::quantiles::{EndRule, cumulative, quantile_ends};
use nb_core::{Dataset, QueryColumn};
use table_io::{Observer, ReadOptions, Result, Source};

use super::SavedModel;
use super::fingerprint::TrainingFingerprint;
use crate::pipeline::spec::Spec;

/// Fewer rows cannot fill a bin.
const LEAST_ROWS: usize = 20;
const MOST_NEW_BINS: usize = 10;

/// A column's new values beyond each end of its range.
#[derive(Clone, Default)]
struct Beyond {
    below: Vec<f64>,
    above: Vec<f64>,
}

/// Cuts that part these values, which all exceed `edge`, from it, and into bins of about so many rows.
fn cuts_above(edge: f64, mut values: Vec<f64>, rows_a_bin: f64) -> Vec<f64> {
    values.sort_by(f64::total_cmp);
    let bins = ((values.len() as f64 / rows_a_bin.max(LEAST_ROWS as f64)) as usize).clamp(1, MOST_NEW_BINS);
    let (distinct, counts): (Vec<f64>, Vec<f64>) =
        values.chunk_by(|a, b| a == b).map(|equal| (equal[0], equal.len() as f64)).unzip();
    let ends = quantile_ends(&cumulative(counts), bins, EndRule::AtOrAbove);
    let inner = ends.into_iter().map(|end| (distinct[end], distinct[end + 1]));
    let gaps = distinct.first().map(|&first| (edge, first)).into_iter().chain(inner);
    gaps.filter_map(|(low, high)| Some(low.midpoint(high)).filter(|&cut| cut > low)).collect()
}

impl SavedModel {
    /// The same model, ready to be [widened](Self::widened_for) however large the rows that it was fitted to are.
    #[must_use]
    pub fn expecting_more(mut self, fitted_to: &Dataset) -> Self {
        self.0.seen.get_or_insert_with(|| TrainingFingerprint::of(fitted_to, &self.0.model));
        self
    }

    /// The range of an attribute whose cuts were drawn from the rows so far.
    fn range_of_drawn_cuts(&self, attribute: usize) -> Option<[f64; 2]> {
        let name = self.model().schema().attributes()[attribute].name();
        let spec = self.column_discretizers().get(name).map_or(self.discretizer(), String::as_str);
        let is_drawn = self.bins_file().is_none() && Spec::parse(spec).is_ok_and(|spec| spec.name != "manual");
        let [low, high] = self.range(attribute).filter(|_| is_drawn)?;
        let cuts = self.model().cuts(attribute)?.points();
        Some([cuts.first().map_or(low, |&cut| cut.min(low)), cuts.last().map_or(high, |&cut| cut.max(high))])
    }

    /// The same model with further, empty bins in each column where most of a table's rows lie beyond those that it has
    /// counted. Otherwise they would all fall into an outer bin. Cuts that were given stay as they are.
    pub fn widened_for(&self, source: &Source, options: &ReadOptions, observer: &dyn Observer) -> Result<Self> {
        let attributes = self.model().schema().attributes().len();
        let ranges: Vec<_> = (0..attributes).map(|attribute| self.range_of_drawn_cuts(attribute)).collect();
        if ranges.iter().all(Option::is_none) {
            return Ok(self.clone());
        }
        let special = |attribute: usize| self.model().cuts(attribute).map_or(&[][..], |cuts| cuts.special());
        let mut beyond = vec![Beyond::default(); attributes];
        let (rows, _) = self.query_reader(source, options)?.for_each(observer, |batch| {
            for (attribute, (column, beyond)) in batch.query.columns().iter().zip(&mut beyond).enumerate() {
                let (QueryColumn::Numbers(numbers), Some([low, high])) = (column, ranges[attribute]) else { continue };
                let ordinary =
                    numbers.iter().filter(|number| number.is_finite() && !special(attribute).contains(number));
                beyond.below.extend(ordinary.clone().filter(|&&number| number < low).map(|number| -number));
                beyond.above.extend(ordinary.filter(|&&number| number > high));
            }
            Ok(())
        })?;
        let mut widened = self.clone();
        for (attribute, Beyond { below, above }) in beyond.into_iter().enumerate() {
            let (Some([low, high]), Some(cuts)) = (ranges[attribute], self.model().cuts(attribute)) else { continue };
            let rows_a_bin = self.model().class_rows().iter().sum::<f64>() / (cuts.points().len() + 1) as f64;
            let is_most = 2 * (below.len() + above.len()) > rows;
            let cuts = |edge: f64, values: Vec<f64>| {
                if is_most && values.len() >= LEAST_ROWS { cuts_above(edge, values, rows_a_bin) } else { Vec::new() }
            };
            let below: Vec<f64> = cuts(-low, below).into_iter().rev().map(|cut| -cut).collect();
            let above = cuts(high, above);
            if !below.is_empty() || !above.is_empty() {
                widened.0.model = widened.model().with_outer_cuts(attribute, &below, &above)?;
            }
        }
        Ok(widened)
    }
}
