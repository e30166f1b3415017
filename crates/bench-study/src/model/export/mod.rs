//! A model as a sum of terms, with how its columns are read: what SQL and ONNX are both written from.

mod onnx;
mod sql;

use std::collections::BTreeMap;

use discretize::Cuts;
use nb_core::{Attribute, Feature, MISSING, Model, NormalTerm, Points, SumTerm, TermSum, UNSEEN};
use table_io::words::{listed, quoted};
use table_io::{Control, Error, Lexicon, Result, Warning, WarningKind, remedy};

use super::SavedModel;

pub use sql::Dialect;

/// Stands for the logarithm of 0. No sum of real ones comes near it, and no sum of these overflows.
const LOG_ZERO: f64 = -1e30;
/// The same for a class without training rows, which must stay below any sum of far values' densities.
const LOG_IMPOSSIBLE: f64 = -1e300;

/// The first of a column's [slots](Feature::Slot).
const UNSEEN_SLOT: usize = 0;
const MISSING_SLOT: usize = 1;
const FIRST_BIN: usize = 2;

struct ExportedColumn<'a> {
    attribute: &'a Attribute,
    /// As the training table had it.
    name: &'a str,
    reading: ColumnEncoding,
}

enum ColumnEncoding {
    Numbers {
        cuts: Vec<f64>,
        /// Whether a number on a cut is in the bin above.
        ties_upward: bool,
        /// The numbers that are missing or special, each with its slot.
        exact: Vec<(f64, usize)>,
    },
    /// The two tables of a [`Lexicon`], with a slot for each entry. Any other cell is unseen.
    Texts { texts: Vec<(String, usize)>, numbers: Vec<(String, usize)> },
}

struct ExportedModel<'a> {
    model: &'a Model,
    sum: TermSum<'a>,
    /// Those that it uses, by position. There is at least one, which tells how many rows there are.
    columns: BTreeMap<usize, ExportedColumn<'a>>,
    /// The log scores of a row in which every class scores zero, if there can be one.
    fallback: Option<Vec<f64>>,
}

fn column<'a>(
    saved: &'a SavedModel,
    at: usize,
    cuts: Option<&Cuts>,
    groups: Option<&[Option<u32>]>,
) -> ExportedColumn<'a> {
    let attribute = &saved.model().schema().attributes()[at];
    let tokens = &saved.parse_settings().missing_tokens;
    let reading = match attribute.values() {
        None => {
            let cuts = cuts.cloned().unwrap_or_default();
            let gaps = tokens.codes(attribute.temporal().is_some()).iter().map(|&code| (code, MISSING_SLOT));
            let special = cuts.special().iter().map(|&value| (value, FIRST_BIN + cuts.bin(value)));
            let ties_upward = cuts.clone().ties_upward() == cuts;
            ColumnEncoding::Numbers { cuts: cuts.points().to_vec(), ties_upward, exact: gaps.chain(special).collect() }
        }
        Some(values) => {
            let slot = |code: u32| match groups {
                _ if code == MISSING => MISSING_SLOT,
                _ if code == UNSEEN => UNSEEN_SLOT,
                Some(groups) => groups[code as usize].map_or(UNSEEN_SLOT, |group| FIRST_BIN + group as usize),
                None => FIRST_BIN + code as usize,
            };
            let lexicon = Lexicon::new(values, tokens);
            let entry = |(text, code): (&str, u32)| (text.to_owned(), slot(code));
            ColumnEncoding::Texts {
                texts: lexicon.texts().map(entry).collect(),
                numbers: lexicon.numbers().map(entry).collect(),
            }
        }
    };
    ExportedColumn { attribute, name: saved.parse_settings().written_name(attribute.name()), reading }
}

impl ExportedColumn<'_> {
    /// The numbers that mean no value.
    fn missing_codes(&self) -> impl Iterator<Item = f64> {
        let exact = if let ColumnEncoding::Numbers { exact, .. } = &self.reading { &exact[..] } else { &[] };
        exact.iter().filter(|code| code.1 == MISSING_SLOT).map(|code| code.0)
    }
}

/// The range to which a number is clamped before its densities are taken. Beyond it, only the winner's lead would grow.
fn horizon(normal: &NormalTerm) -> [f64; 2] {
    let narrowest = normal.curves.iter().map(|curve| curve[1]).fold(f64::MAX, f64::min);
    let reach = normal.curves.iter().map(|curve| 1e100 * curve[1]).fold(0.0, f64::max).min(1e140 * narrowest);
    [-reach, reach].map(|reach| (normal.curves[0][0] + reach).clamp(f64::MIN, f64::MAX))
}

impl<'a> ExportedModel<'a> {
    /// With `points`, it has their terms.
    fn new(saved: &'a SavedModel, points: Option<&Points<'_>>, form: &str) -> Result<Self> {
        let model = saved.model();
        if let Some(text) = model.schema().attributes().iter().find(|attribute| attribute.is_text()) {
            let cause = format!(
                "this model cannot be written as {form}, which would not split the text of {} into the same words",
                quoted(text.name())
            );
            return Err(Error::invalid(cause)
                .advise(remedy!["use predict or serve, or train it again with ", (Control::Ignore, text.name())]));
        }
        let refusal = |why: &dyn std::fmt::Display| {
            let advice = match model.has_densities() {
                true => {
                    remedy!["bin the numbers, as with ", (Control::Discretizer, "mdlp"), ", or use plain normal curves"]
                }
                false => {
                    remedy!["train it again, with ", (Control::Classifier, "auto"), ", additive, kdb or naive-bayes"]
                }
            };
            Error::invalid(format_args!("this model cannot be written as {form}, since {why}")).advise(advice)
        };
        let mut sum = points.map_or_else(|| model.terms(), |points| Ok(points.terms())).map_err(|why| refusal(&why))?;
        if model.schema().attributes().is_empty() {
            return Err(refusal(&"it has no column"));
        }
        let possible = sum.base.iter().position(|log| log.is_finite()).unwrap_or(0);
        let mut has_zero = false;
        for term in &mut sum.terms {
            if let SumTerm::Normal(normal) = term {
                // A class that cannot occur must not be the likeliest by its curve.
                let other = normal.curves[possible];
                normal
                    .curves
                    .iter_mut()
                    .zip(&sum.base)
                    .filter(|own| own.1.is_infinite())
                    .for_each(|own| *own.0 = other);
            }
            let SumTerm::Table { logs, .. } = term else { continue };
            logs.iter_mut().flatten().for_each(|log| *log = log.max(LOG_ZERO));
            has_zero |= logs.iter().flatten().any(|&log| log == LOG_ZERO);
        }
        sum.base.iter_mut().for_each(|log| *log = log.max(LOG_IMPOSSIBLE));
        let mut binned = BTreeMap::new();
        for feature in &sum.features {
            if let Feature::Slot { attribute, cuts, groups, .. } = feature {
                binned.insert(*attribute, (cuts.as_ref(), groups.as_deref()));
            }
        }
        let used = Some(sum.used_attributes()).filter(|used| !used.is_empty()).unwrap_or(vec![0]);
        let read = |at: usize| {
            let (cuts, groups) = binned.get(&at).copied().unwrap_or_default();
            (at, column(saved, at, cuts, groups))
        };
        let shares = model.class_shares().unwrap_or(model.class_weights()).iter();
        Ok(Self {
            fallback: has_zero.then(|| shares.map(|&share| libm::log(share).max(LOG_ZERO)).collect()),
            columns: used.into_iter().map(read).collect(),
            sum,
            model,
        })
    }
}

impl SavedModel {
    /// The cells that `predict` reads, and an exported model refuses.
    pub fn export_warnings(&self) -> Vec<Warning> {
        let amounts = listed(self.parse_settings().amounts().map(quoted), 4);
        let causes = [
            (!amounts.is_empty()).then(|| {
                format!("training read {amounts} from text with units or quote marks, or as days from durations")
            }),
            self.parse_settings().decimal_comma.then(|| "training read numbers with a decimal comma".to_owned()),
        ];
        let warning = |cause| Warning::new(WarningKind::Output, cause).advise("give the exported model plain numbers");
        causes.into_iter().flatten().map(warning).collect()
    }
}
