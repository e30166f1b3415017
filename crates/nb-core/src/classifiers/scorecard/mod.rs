//! Logistic regression on weights of evidence.

mod flags;
mod folds;
mod newton;
mod regression;
mod screening;
mod selection;

use crate::data::positive::Positive;
use crate::data::query::slot;
use crate::{BinTable, Binned, Error, Weighting};
use newton::Design;
pub use regression::{Coefficient, LeftOut, Regression, Regressor};

/// The most weights of evidence that are held at once: 2 GB of them.
const MOST_CELLS: f64 = 2.5e8;
/// The most multiplications in one of Newton's steps.
const MOST_PRODUCTS: f64 = 5e10;

/// A logistic regression on each column's [weight of evidence](crate::Bin::woe), for two classes.
/// Siddiqi (2006), "Credit Risk Scorecards".
///
/// A column must beat noise on rows that did not choose its bins. Those that do enter from the
/// greatest information value down. A coefficient should be negative, since
/// evidence speaks against the positive class, and a column whose is not is dropped.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Scorecard {
    /// The least information value of a column that enters. The default is 0.02. With 0, no column is tested against
    /// noise either.
    pub min_iv: f64,
    /// The expected share of noise among the columns that enter. The default is 0.05, and 1 skips the test.
    pub false_discovery_rate: f64,
    /// How closely a column's weights of evidence may follow a stronger column's, from 0 to 1. The default is 0.9.
    pub max_correlation: f64,
    /// The class whose log odds are fitted; by default the [dataset's](crate::Dataset::positive).
    pub positive: Option<String>,
    /// Columns that enter whatever the tests say, unless they tell nothing or are a sum of each other. Where one has the
    /// wrong sign, the columns that follow it most closely go.
    pub keep: Vec<String>,
    /// The most columns. The least significant go, one by one. By default there is no limit.
    pub max_columns: usize,
    /// Whether a coefficient of the wrong sign stays if z² ≥ 2, which is where Akaike's criterion finds the model better with it.
    pub allows_wrong_signs: bool,
}

impl Default for Scorecard {
    fn default() -> Self {
        Self {
            min_iv: 0.02,
            false_discovery_rate: 0.05,
            max_correlation: 0.9,
            positive: None,
            keep: Vec::new(),
            max_columns: usize::MAX,
            allows_wrong_signs: false,
        }
    }
}

/// A column's weights of evidence by slot.
fn evidence(table: &BinTable) -> Vec<f64> {
    let mut woe: Vec<f64> = table.bins.iter().map(|bin| bin.woe).chain([0.0]).collect();
    // Missing and unseen go from the end to the front, unseen first.
    woe.rotate_right(2);
    woe.swap(0, 1);
    woe
}

impl Scorecard {
    pub(crate) fn check(&self) -> Result<(), Error> {
        Error::check((0.0..f64::INFINITY).contains(&self.min_iv), "min-iv", "0 or more, and finite", self.min_iv)?;
        let rate = self.false_discovery_rate;
        Error::check(rate > 0.0 && rate <= 1.0, "fdr", "above 0, and at most 1", rate)?;
        let has_room = self.max_columns >= self.keep.len().max(1);
        Error::check(has_room, "max-columns", "1 or more, and as many as keep names", self.max_columns as f64)?;
        let most = self.max_correlation;
        Error::check((0.0..=1.0).contains(&most), "max-correlation", "from 0 to 1", most)
    }

    pub(crate) fn fit(&self, binned: &Binned<'_>, positive: Option<Positive>) -> Result<Regression, Error> {
        let summary = &*binned.summary;
        let training = binned.training;
        let present: Vec<usize> = (0..summary.classes()).filter(|&class| summary.class_weights[class] > 0.0).collect();
        if present.len() > 2 {
            return Err(Error::Mismatch(format!(
                "scorecard needs two classes, and {:?} has {}; join them into two, or use the classifier additive",
                summary.schema.target,
                present.len()
            )));
        }
        let classes = summary.event(positive);
        let tables: Vec<BinTable> =
            (0..summary.contingencies.len()).filter_map(|attribute| summary.bin_table(attribute, positive)).collect();
        let weak = |table: &BinTable| Regressor::left_out(table.iv, LeftOut::Weak);
        let mut columns: Vec<Regressor> = tables.iter().map(weak).collect();
        let Some((event, other)) = classes else {
            let intercept = Coefficient { estimate: 0.0, standard_error: 0.0 };
            return Ok(Regression { event: present[0], intercept, is_penalised: false, columns });
        };

        for attribute in self.erased_flags(binned, positive)? {
            columns[attribute].left_out = Some(LeftOut::OneBin);
        }
        let forced: Vec<usize> = self.keep.iter().filter_map(|name| summary.schema.position(name)).collect();
        let is_forced = |table: &BinTable| forced.contains(&table.attribute);
        let is_strong = |table: &&BinTable| table.iv >= if is_forced(table) { 1e-12 } else { self.min_iv.max(1e-12) };
        let mut strong: Vec<&BinTable> = tables.iter().filter(is_strong).collect();
        if self.min_iv > 0.0 && self.false_discovery_rate < 1.0 && !strong.is_empty() {
            let attributes: Vec<usize> = strong.iter().map(|table| table.attribute).collect();
            let p_values = screening::p_values(binned, &attributes, (event, other))?;
            let limit = screening::greatest_accepted(&p_values, tables.len(), self.false_discovery_rate);
            for (attribute, p) in attributes.into_iter().zip(p_values) {
                let is_noise = limit.is_none_or(|limit| p > limit) && !forced.contains(&attribute);
                columns[attribute].left_out = is_noise.then_some(LeftOut::Noise { p });
            }
            strong.retain(|table| columns[table.attribute].left_out.is_none());
        }
        // In single precision, so that rounding does not decide between columns that tie.
        strong.sort_by(|a, b| is_forced(b).cmp(&is_forced(a)).then((b.iv as f32).total_cmp(&(a.iv as f32))));
        let rows = training.rows.len() as f64;
        let width = strong.len() as f64;
        let what = || format!("a regression on {width} columns");
        let remedy = "raise min-iv, or use fewer rows";
        Error::check_size(rows * width, MOST_CELLS, "numbers at once", remedy, what)?;
        Error::check_size(rows * width * width.min(rows), MOST_PRODUCTS, "products in each step", remedy, what)?;
        let mut values = Vec::new();
        let mut codes = Vec::new();
        for table in &strong {
            binned.codes(table.attribute, &training.rows, &mut codes)?;
            let woe = evidence(table);
            values.push((table.attribute, codes.iter().map(|&code| woe[slot(code)]).collect()));
        }
        let weights = training.weights().map_or_else(|| vec![1.0; training.rows.len()], <[_]>::to_vec);
        let leave_out = |attribute: usize, why| columns[attribute].left_out = Some(why);
        let max_correlation = |attribute: usize| if forced.contains(&attribute) { 1.0 } else { self.max_correlation };
        let (mut kept, values): (Vec<usize>, _) =
            selection::distinct(values, &weights, max_correlation, training, leave_out)?.into_iter().unzip();

        let is_event = training.labels.iter().map(|&label| label as usize == event).collect();
        let mut design = Design::new(values, is_event, weights, training.weighting == Weighting::Relative);
        let mut start = vec![0.0; kept.len() + 1];
        start[0] = libm::log(summary.class_weights[event] / summary.class_weights[other]);
        let (fitted, is_penalised) = loop {
            let (fitted, is_penalised) = design.fit(&start, training)?;
            let Some((at, why)) = self.next_to_go((&kept, &fitted[1..]), &forced, &design) else {
                break (fitted, is_penalised);
            };
            columns[kept.remove(at)].left_out = Some(why);
            design.remove(at);
            start = fitted.iter().map(|coefficient| coefficient.estimate).collect();
            start.remove(at + 1);
        };
        for ((&attribute, &coefficient), inflation) in kept.iter().zip(&fitted[1..]).zip(design.inflations()) {
            let table = &tables[attribute];
            columns[attribute] = Regressor {
                iv: table.iv,
                coefficient: Some(coefficient),
                inflation,
                left_out: None,
                woe: evidence(table),
            };
        }
        Ok(Regression { event, intercept: fitted[0], is_penalised, columns })
    }
}
