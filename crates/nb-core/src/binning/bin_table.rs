//! A column's bins with their rows and weights of evidence.

use super::shrinkage::Shrinkage;
use super::summary::TrainingSummary;
use crate::MISSING;
use crate::data::positive::Positive;

/// Added to both counts of a bin that lacks events or non-events, whose weight would be infinite.
const CORRECTION: f64 = 0.5;

/// One column's training rows, by bin.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct BinTable {
    /// The attribute's position in the schema.
    pub attribute: usize,
    /// The class that counts as the event; nothing unless just two classes have rows.
    pub event: Option<usize>,
    /// One for each code, with or without rows: intervals in rising order and then special values,
    /// or categories, or groups of them. The last is for missing cells.
    pub bins: Vec<Bin>,
    /// The information value: the sum over the bins. It is 0 without an event.
    pub iv: f64,
}

/// One line of a [`BinTable`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Bin {
    /// The interval, value or categories, or `missing`.
    pub label: String,
    /// The summed weight of its rows, by class.
    pub rows: Vec<f64>,
    /// The weight of evidence: ln(its share of the non-events / its share of the events). It is 0
    /// without rows or an event. Where one of the two counts is 0, half a row is added to both, but a bin is never
    /// evidence for a class that it lacks. Such a bin, and that of a missing or special value, is shrunk towards 0 if
    /// it has few rows.
    pub woe: f64,
    /// `(share of the non-events − share of the events) · woe`.
    pub iv: f64,
    /// The position of the bin that it was [joined](crate::BinEdits::joins) to. Both have the weight of evidence of their
    /// rows together, and that one has their information value.
    pub joined_to: Option<usize>,
    /// Whether its weight of evidence was [set to 0](crate::BinEdits::neutral).
    pub is_neutral: bool,
}

impl BinTable {
    /// The bin of a code or of [`MISSING`]; nothing for [`UNSEEN`](crate::UNSEEN), whose weight of evidence is 0.
    pub fn bin(&self, code: u32) -> Option<&Bin> {
        if code == MISSING { self.bins.last() } else { self.bins.get(code as usize) }
    }
}

/// The weight of evidence and its part of the information value, from the events and the others in a bin and in all.
fn evidence(bin: [f64; 2], all: [f64; 2], may_shrink: bool, heaviness: f64) -> (f64, f64) {
    if bin == [0.0; 2] {
        return (0.0, 0.0);
    }
    let is_pure = bin.contains(&0.0);
    let shrinkage = Shrinkage::of(&bin, &all, heaviness);
    let prior_rows = if is_pure || may_shrink { shrinkage.prior_rows() } else { 0.0 };
    let correction = if is_pure { CORRECTION * shrinkage.filled * heaviness } else { 0.0 };
    let shares = [0, 1].map(|side| (bin[side] + correction) / all[side]);
    let [events, others] = shares.map(|share| share + prior_rows / (all[0] + all[1]));
    let woe = libm::log(others / events);
    let is_for_absent_class = (bin[0] == 0.0 && woe < 0.0) || (bin[1] == 0.0 && woe > 0.0);
    if is_for_absent_class { (0.0, 0.0) } else { (woe, (shares[1] - shares[0]) * woe) }
}

impl TrainingSummary {
    pub fn bin_table(&self, attribute: usize, positive: Option<Positive>) -> Option<BinTable> {
        let classes = self.event(positive);
        let contingency = self.contingencies.get(attribute)?.as_ref()?;
        let bin = |(code, label): (u32, String)| {
            let rows: Vec<f64> = contingency.counts(code).collect();
            let edits = &contingency.edits;
            let (head, is_neutral) = (edits.head(code), edits.is_neutral(code));
            let (woe, iv) = classes.filter(|_| !is_neutral).map_or((0.0, 0.0), |(event, other)| {
                let effective = |weights: &[f64]| [event, other].map(|class| weights[class] / self.row_weight(class));
                let own = edits.pool(code).map(|code| effective(&Vec::from_iter(contingency.counts(code))));
                evidence(
                    own.fold([0.0; 2], |sums, own| [sums[0] + own[0], sums[1] + own[1]]),
                    effective(&self.class_weights),
                    edits.pool(code).all(|code| self.may_shrink(contingency, code)),
                    self.heaviness(contingency, head),
                )
            });
            let joined_to = (head != code).then_some(head as usize);
            Bin { label, rows, woe, iv: if head == code { iv } else { 0.0 }, joined_to, is_neutral }
        };
        let labels = (0..).zip(contingency.labels(&self.schema.attributes[attribute]));
        let bins: Vec<Bin> = labels.chain([(MISSING, "missing".to_owned())]).map(bin).collect();
        Some(BinTable { attribute, event: classes.map(|pair| pair.0), iv: bins.iter().map(|bin| bin.iv).sum(), bins })
    }
}
