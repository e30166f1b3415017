//! Champion against challenger: two models on the same rows.

use std::collections::BTreeMap;

use table_io::words::{listed, quoted};
use table_io::{Error, Result};

use super::rows::ScoredRows;
use crate::metrics::measure::{Answered, Measure};
use crate::metrics::stats::{Estimate, Influences};
use crate::model::SavedModel;

/// One measure of both models.
#[derive(Clone, Copy, Debug)]
pub struct PairedMeasure {
    pub measure: Measure,
    /// This model's, and the rival's.
    pub values: [f64; 2],
    /// The first less the second.
    pub difference: Estimate,
}

/// The rows to which the two give these different classes.
#[derive(Clone, Copy, Debug)]
pub struct Swap {
    /// This model's, and the rival's.
    pub predicted: [usize; 2],
    pub rows: f64,
    /// Those that have each of the two.
    pub right: [f64; 2],
}

#[derive(Clone, Debug)]
pub struct Rivalry {
    /// The rival's specs.
    pub model: String,
    pub measures: Vec<PairedMeasure>,
    /// From the commonest.
    pub swaps: Vec<Swap>,
}

pub fn check_classes(own: &SavedModel, rival: &SavedModel) -> Result<()> {
    let [own, other] = [own, rival].map(|saved| saved.model().schema().classes());
    let [these, those] = [own, other].map(|classes| listed(classes.iter().map(|class| quoted(class)), 6));
    (own == other).then_some(()).ok_or_else(|| {
        Error::invalid(format_args!("the model has the classes {these}, and the other has {those}"))
            .advise("train both on the same classes")
    })
}

/// The threshold at which the other model flags as many of the rows as this one, as nearly as ties allow.
pub fn matching_threshold(own: &ScoredRows, other: &ScoredRows, event: usize) -> f64 {
    let rows = || own.answered().rows().filter(|row| row.0 < other.answer.rows());
    let mut left: f64 = rows().filter(|row| own.answer.predicted()[row.0] as usize == event).map(|row| row.2).sum();
    let mut chances = Vec::from_iter(rows().map(|(row, _, weight)| (other.answer.probabilities(row)[event], weight)));
    chances.sort_by(|a, b| b.0.total_cmp(&a.0));
    let flagged = chances.chunk_by(|a, b| a.0 == b.0).take_while(|level| {
        let weight: f64 = level.iter().map(|row| row.1).sum();
        left -= weight;
        left + weight / 2.0 > 0.0
    });
    flagged.last().map_or(1.0, |level| level[0].0).clamp(f64::MIN_POSITIVE, 1.0 - f64::EPSILON)
}

impl Rivalry {
    /// The weights are those of the first.
    pub fn new(own: &ScoredRows, other: &ScoredRows, model: String) -> Result<Self> {
        if own.actual != other.actual {
            return Err(Error::invalid("the two models read the table's classes differently")
                .advise("train both with the same words for missing values"));
        }
        let both = [own.answered(), Answered { answer: &other.answer, ..own.answered() }];
        let paired = |measure: Measure| {
            let [first, second] = both.map(|answered| Influences::of(measure, answered, &own.squares));
            let (first, second) = first.zip(second)?;
            Some(PairedMeasure { measure, values: [first.value, second.value], difference: first.less(&second) })
        };
        let mut swaps = BTreeMap::new();
        for (row, label, weight) in both[0].rows().filter(|row| row.2 > 0.0) {
            let predicted = both.map(|answered| answered.answer.predicted()[row] as usize);
            if predicted[0] != predicted[1] {
                let swap = swaps.entry(predicted).or_insert(Swap { predicted, rows: 0.0, right: [0.0; 2] });
                swap.rows += weight;
                (0..2).filter(|&side| predicted[side] == label as usize).for_each(|side| swap.right[side] += weight);
            }
        }
        let mut swaps: Vec<Swap> = swaps.into_values().collect();
        swaps.sort_by(|a, b| b.rows.total_cmp(&a.rows));
        let measures = [Measure::Auc, Measure::LogLoss, Measure::Brier, Measure::Accuracy];
        Ok(Self { model, measures: measures.into_iter().filter_map(paired).collect(), swaps })
    }
}
