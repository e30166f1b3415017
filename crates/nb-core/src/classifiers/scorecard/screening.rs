//! Tells real columns from noise, on rows that did not choose their bins.
//!
//! Bins that are fitted to noise look informative on their own rows. So the rows are dealt into folds, and each fold
//! tests the weights of evidence of bins that were fitted on the folds before it. No fold has a say in its own test, which
//! makes the sum of these tests normal for a column of noise.

use discretize::Optimal;

use super::evidence;
use super::folds::{FOLDS, FoldShare, deal};
use crate::data::positive::Positive;
use crate::data::query::slot;
use crate::{Binned, Binning, Error, MISSING};

/// About how many places a cut can be chosen among that differ in more than a few rows.
const PLACES_FOR_A_CUT: f64 = 30.0;

/// A test statistic, and its variance for a column of noise.
#[derive(Clone, Copy, Default)]
struct ScoreStatistic {
    sum: f64,
    variance: f64,
}

pub fn upper_tail(z: f64) -> f64 {
    0.5 * libm::erfc(z * std::f64::consts::FRAC_1_SQRT_2)
}

/// The weight of the events and of the others, and the weight of one row's worth of evidence in each.
fn sides(pieces: &[FoldShare], event: usize) -> ([f64; 2], [f64; 2]) {
    let mut weights = [0.0; 2];
    let mut squares = [0.0; 2];
    for piece in pieces {
        let side = usize::from(piece.label != event);
        weights[side] += piece.weight;
        squares[side] += piece.square;
    }
    (weights, [0, 1].map(|side| squares[side] / weights[side]))
}

/// How much higher the other rows' weights of evidence are than the events', times the rows' worth of that contrast.
fn contrast(pieces: &[FoldShare], woe: impl Iterator<Item = f64> + Clone, event: usize) -> ScoreStatistic {
    let (weights, row_weights) = sides(pieces, event);
    if weights.contains(&0.0) {
        return ScoreStatistic::default();
    }
    let rows = [0, 1].map(|side| weights[side] / row_weights[side]);
    let cells = pieces.iter().zip(woe).map(|(piece, woe)| {
        let side = usize::from(piece.label != event);
        (side, piece.weight / row_weights[side], woe)
    });
    let mut sums = [0.0; 2];
    cells.clone().for_each(|(side, weight, woe)| sums[side] += weight * woe);
    let all = rows[0] + rows[1];
    let mean = (sums[0] + sums[1]) / all;
    let variance = cells.map(|(_, weight, woe)| weight * (woe - mean).powi(2)).sum::<f64>() / all;
    let size = rows[0] * rows[1] / all;
    ScoreStatistic { sum: size * (sums[1] / rows[1] - sums[0] / rows[0]), variance: size * variance }
}

/// Bins that were given may have been chosen on these very rows, as those of a saved bins file were. The folds then draw
/// their own.
fn drawn_afresh(binned: &Binned<'_>, event: usize) -> Binning {
    let schema = &binned.summary.schema;
    let mut binning = binned.binning.clone().positive(&schema.classes[event]);
    binning.edits.values_mut().for_each(|edits| (edits.joins, edits.neutral) = Default::default());
    for attribute in schema.attributes.iter().filter(|attribute| binned.binning.is_given(&attribute.name)) {
        if attribute.values.is_none() || binning.groups.remove(&attribute.name).is_some() {
            binning = binning.column(&attribute.name, &Binning::new(Optimal::new()));
        }
    }
    binning
}

/// A p-value for given bins that holds however they were chosen. It keeps a rare flag that a discretizer would not find.
fn p_of_given_bins(binned: &Binned<'_>, attribute: usize, row_weights: [f64; 2], classes: [usize; 2]) -> f64 {
    let summary = &*binned.summary;
    let Some(contingency) = &summary.contingencies[attribute] else { return 1.0 };
    let rows = |weights: &[f64]| [0, 1].map(|side| weights[classes[side]] / row_weights[side]);
    let all = rows(&summary.class_weights);
    let codes = (0..contingency.size() as u32).chain([MISSING]).filter(|&code| contingency.has(code));
    let of_bin = |code: u32| {
        let bin = rows(&contingency.counts(code).collect::<Vec<_>>());
        let expected = |side: usize| all[side] * (bin[0] + bin[1]) / (all[0] + all[1]);
        (0..2)
            .filter(|&side| bin[side] > 0.0)
            .map(|side| 2.0 * bin[side] * libm::log(bin[side] / expected(side)))
            .sum::<f64>()
    };
    let statistic = codes.clone().map(of_bin).sum::<f64>().max(0.0);
    // No grouping has a greater statistic than the categories have one by one.
    let ungrouped = contingency.groups.as_ref().map(|groups| groups.iter().flatten().count());
    let freedom = ungrouped.unwrap_or(codes.count() - 1).max(1) as f64;
    let choices = PLACES_FOR_A_CUT.powi(contingency.cuts.as_ref().map_or(0, |cuts| cuts.points().len()) as i32);
    // The cube root of a chi-square is nearly normal.
    let spread = 2.0 / (9.0 * freedom);
    (choices * upper_tail((libm::cbrt(statistic / freedom) - 1.0 + spread) / spread.sqrt())).min(1.0)
}

/// For each of these attributes, the chance that noise would do as well.
pub fn p_values(binned: &Binned<'_>, attributes: &[usize], (event, other): (usize, usize)) -> Result<Vec<f64>, Error> {
    let folds = deal(binned.training);
    let binning = drawn_afresh(binned, event);
    let mut scores = vec![ScoreStatistic::default(); attributes.len()];
    for fold in 1..FOLDS {
        let earlier = binned.training.part(folds[..fold].iter().flatten().map(|piece| (piece.row, piece.weight)));
        if earlier.rows.is_empty() {
            continue;
        }
        let earlier = earlier.bin(&binning)?;
        let rows: Vec<u32> = folds[fold].iter().map(|piece| piece.row).collect();
        let mut codes = Vec::new();
        for (&attribute, score) in attributes.iter().zip(&mut scores) {
            let Some(table) = earlier.summary.bin_table(attribute, Some(Positive::named(event))) else { continue };
            earlier.codes(attribute, &rows, &mut codes)?;
            let woe = evidence(&table);
            let own = contrast(&folds[fold], codes.iter().map(|&code| woe[slot(code)]), event);
            // Bins from more rows are better, so their fold counts for more.
            score.sum += fold as f64 * own.sum;
            score.variance += (fold * fold) as f64 * own.variance;
        }
    }
    let (_, row_weights) = sides(&folds.concat(), event);
    let p = |(&attribute, score): (&usize, ScoreStatistic)| {
        let held_out = if score.variance > 1e-12 { upper_tail(score.sum / score.variance.sqrt()) } else { 1.0 };
        let is_given = binned.binning.is_given(&binned.summary.schema.attributes[attribute].name);
        if is_given { held_out.min(p_of_given_bins(binned, attribute, row_weights, [event, other])) } else { held_out }
    };
    Ok(attributes.iter().zip(scores).map(p).collect())
}

/// The greatest p-value that Benjamini and Hochberg's procedure accepts among so many tests, of which the others failed.
pub fn greatest_accepted(p_values: &[f64], tests: usize, false_discovery_rate: f64) -> Option<f64> {
    let mut sorted = p_values.to_vec();
    sorted.sort_by(f64::total_cmp);
    let accepted =
        sorted.into_iter().zip(1..).filter(|&(p, rank)| p <= false_discovery_rate * f64::from(rank) / tests as f64);
    accepted.last().map(|(p, _)| p)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// By hand: of five tests at 5%, the limits are 0.01, 0.02, 0.03 and 0.04, and the third p-value is the last within its own.
    #[test]
    fn the_last_p_value_within_its_limit_carries_those_before_it() {
        assert_eq!(greatest_accepted(&[0.3, 0.028, 0.015, 0.025], 5, 0.05), Some(0.028));
        assert_eq!(greatest_accepted(&[0.015, 0.3], 5, 0.05), None);
    }
}
