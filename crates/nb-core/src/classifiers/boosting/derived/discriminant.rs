//! A Gaussian Bayes classifier whose classes share one shrunk covariance: a linear discriminant.
//!
//! It reads each numeric column through a table of standardised values by bin, so that a far value counts as the
//! outermost bin does, and a missing one as the mean.

use serde::{Deserialize, Serialize};

use crate::classifiers::boosting::fine_bins::{FineBins, SlottedRows};
use crate::classifiers::boosting::folds::Folds;
use crate::classifiers::boosting::loss::Outputs;
use crate::data::query::code_of;
use crate::data::view::RowsView;
use crate::math::cholesky::Cholesky;
use crate::math::log_linear::dot;
use crate::{Error, Training};

const MOST_INPUTS: usize = 300;
/// The multiplications that the covariances may take. Further rows are passed over.
const MOST_PRODUCTS: usize = 500_000_000;
/// The shares by which the covariance is drawn towards that of independent columns, of which the folds choose one.
const SHRINKAGES: [f64; 4] = [0.001, 0.02, 0.15, 0.6];
/// The share of those that is also added to each variance, since a column may not vary within the classes.
const RIDGE: f64 = 0.1;
/// A column with heavier tails than this is read by its ranks.
const MOST_KURTOSIS: f64 = 10.0;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Discriminant {
    pub inputs: Vec<DiscriminantInput>,
    /// By output.
    pub intercept: Vec<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DiscriminantInput {
    pub attribute: usize,
    /// By slot.
    pub values: Vec<f64>,
    /// By output.
    pub slopes: Vec<f64>,
}

fn rounded(value: f64, unit: f64) -> f64 {
    (value * unit).round() / unit + 0.0
}

/// With a mean of 0 and a variance of 1. Also gives their kurtosis, which is NaN if they do not vary.
fn standardised(values: &[f64], weights: &[f64]) -> (Vec<f64>, f64) {
    let total: f64 = weights.iter().sum();
    let with_rows = || values.iter().zip(weights).filter(|slot| *slot.1 > 0.0);
    let unit = with_rows().map(|slot| slot.0.abs()).fold(0.0, f64::max);
    let mean = with_rows().map(|(value, weight)| value / unit * weight).sum::<f64>() / total;
    let moment =
        |power: i32| with_rows().map(|(value, weight)| (value / unit - mean).powi(power) * weight).sum::<f64>() / total;
    let deviation = moment(2).sqrt();
    let own = |(value, &weight): (&f64, &f64)| {
        if weight > 0.0 { rounded((value / unit - mean) / deviation, 1e3) } else { 0.0 }
    };
    (values.iter().zip(weights).map(own).collect(), moment(4) / moment(2).powi(2))
}

/// Each slot's mean value, or the logit of its rank, standardised.
fn values_by_slot(training: &Training<'_>, columns: FineBins<'_>, folds: &Folds, attribute: usize) -> Option<Vec<f64>> {
    let mut weights = columns.weights(attribute);
    let is_exception = |slot: usize| slot < 2 || columns.contingency(attribute).is_exception(code_of(slot));
    weights.iter_mut().enumerate().filter(|slot| is_exception(slot.0)).for_each(|slot| *slot.1 = 0.0);
    let (mut numbers, mut means) = (Vec::new(), vec![0.0; weights.len()]);
    for (rows, first) in folds.rows[folds.learnable.clone()].chunks(4096).zip(folds.learnable.clone().step_by(4096)) {
        for (number, row) in RowsView::Stored(training.data, rows).numbers(attribute, &mut numbers).iter().zip(first..)
        {
            let slot = folds.slots[attribute].get(row);
            means[slot] += number * (folds.weights[row] / weights[slot]);
        }
    }
    let (values, kurtosis) = standardised(&means, &weights);
    if kurtosis < MOST_KURTOSIS {
        return Some(values);
    }
    let total: f64 = weights.iter().sum();
    let mut below = 0.0;
    let logit = |weight: &f64| {
        below += weight;
        libm::log((below - weight / 2.0) / (total - below + weight / 2.0))
    };
    let (values, kurtosis) = standardised(&weights.iter().map(logit).collect::<Vec<_>>(), &weights);
    kurtosis.is_finite().then_some(values)
}

/// The sums that a discriminant is made from.
#[derive(Clone, Default)]
struct Scatter {
    /// By class.
    weights: Vec<f64>,
    /// By class and input.
    sums: Vec<f64>,
    /// The lower triangle, by rows.
    products: Vec<f64>,
}

impl Scatter {
    fn of(inputs: &[(usize, Vec<f64>)], folds: &Folds, rows: &[usize], classes: usize) -> Self {
        let size = inputs.len();
        let mut scatter =
            Self { weights: vec![0.0; classes], sums: vec![0.0; classes * size], products: vec![0.0; size * size] };
        for rows in rows.chunks(512) {
            rows.iter().for_each(|&row| scatter.weights[folds.labels[row] as usize] += folds.weights[row]);
            let mut block: Vec<Vec<f32>> = Vec::new();
            for (input, (attribute, values)) in inputs.iter().enumerate() {
                let scaled = |&row: &usize| {
                    let value = values[folds.slots[*attribute].get(row)];
                    scatter.sums[folds.labels[row] as usize * size + input] += value * folds.weights[row];
                    (value * folds.weights[row].sqrt()) as f32
                };
                block.push(rows.iter().map(scaled).collect());
                let products = scatter.products[input * size..].iter_mut();
                products.zip(&block).for_each(|(sum, other)| *sum += dot(&block[input], other));
            }
        }
        scatter
    }

    fn sum<'a>(mut parts: impl Iterator<Item = &'a Self>) -> Option<Self> {
        let add = |sums: &mut [f64], more: &[f64]| sums.iter_mut().zip(more).for_each(|(sum, more)| *sum += more);
        let mut whole = parts.next()?.clone();
        for part in parts {
            add(&mut whole.weights, &part.weights);
            add(&mut whole.sums, &part.sums);
            add(&mut whole.products, &part.products);
        }
        Some(whole)
    }

    fn discriminant(&self, inputs: &[(usize, Vec<f64>)], outputs: &Outputs, shrinkage: f64) -> Option<Discriminant> {
        let size = inputs.len();
        // One imagined row at the centre keeps a class of few rows from a far mean.
        let mean = |class: usize| -> Vec<f64> {
            self.sums[class * size..][..size].iter().map(|sum| sum / (self.weights[class] + 1.0)).collect()
        };
        let total: f64 = self.weights.iter().sum();
        let mut covariance = self.products.clone();
        for (sums, &weight) in self.sums.chunks(size).zip(&self.weights).filter(|class| *class.1 > 0.0) {
            for (line, sum) in covariance.chunks_mut(size).zip(sums) {
                line.iter_mut().zip(sums).for_each(|(product, other)| *product -= sum * other / weight);
            }
        }
        for (at, product) in covariance.iter_mut().enumerate() {
            *product = if at % (size + 1) == 0 {
                *product / total + shrinkage * RIDGE
            } else {
                *product / total * (1.0 - shrinkage)
            };
        }
        let mut factor = Cholesky::default();
        covariance
            .chunks(size)
            .enumerate()
            .all(|(at, line)| factor.grow(line[..at].to_vec(), line[at], 0.0))
            .then_some(())?;
        let line = |class: usize| {
            let mean = mean(class);
            let slopes = factor.solve(mean.clone());
            (-0.5 * slopes.iter().zip(&mean).map(|(slope, mean)| slope * mean).sum::<f64>(), slopes)
        };
        let lines: Vec<(f64, Vec<f64>)> = outputs.classes.iter().map(|&class| line(class)).collect();
        let reference = outputs.reference.map_or((0.0, vec![0.0; size]), line);
        let input = |(at, (attribute, values)): (usize, &(usize, Vec<f64>))| DiscriminantInput {
            attribute: *attribute,
            values: values.clone(),
            slopes: lines.iter().map(|line| rounded(line.1[at] - reference.1[at], 1e6)).collect(),
        };
        Some(Discriminant {
            inputs: inputs.iter().enumerate().map(input).collect(),
            intercept: lines.iter().map(|line| rounded(line.0 - reference.0, 1e6)).collect(),
        })
    }
}

/// The log loss of these scores at the best of some temperatures, since a discriminant is seldom calibrated.
fn tempered_loss(scores: &[f64], rows: impl Iterator<Item = usize>, folds: &Folds, prior: &[f64]) -> f64 {
    let (targets, weights): (Vec<u32>, Vec<f64>) = rows.map(|row| (folds.targets[row], folds.weights[row])).unzip();
    let loss = |scale: f64| {
        let tempered = scores.iter().zip(prior.iter().cycle()).map(|(score, prior)| (prior + scale * score) as f32);
        folds.outputs.loss().summed(&Vec::from_iter(tempered), &targets, &weights)
    };
    [1.0, 0.6, 0.35, 0.2, 0.1].map(loss).into_iter().fold(f64::MAX, f64::min)
}

impl Discriminant {
    /// On the first numeric ones of these attributes, if there are two. Also gives each row's out-of-fold scores.
    pub fn fit(
        training: &Training<'_>,
        columns: FineBins<'_>,
        folds: &Folds,
        strongest: &[usize],
    ) -> Result<Option<(Self, Vec<f64>)>, Error> {
        let numeric: Vec<usize> =
            strongest.iter().copied().filter(|&at| columns.is_ordered(at)).take(MOST_INPUTS).collect();
        let values =
            training.map_until_cancelled(numeric.len(), |at| values_by_slot(training, columns, folds, numeric[at]))?;
        let inputs: Vec<(usize, Vec<f64>)> =
            numeric.into_iter().zip(values).filter_map(|(at, values)| Some((at, values?))).collect();
        if inputs.len() < 2 {
            return Ok(None);
        }
        let stride = (folds.len() * inputs.len() * inputs.len().max(100) / 2).div_ceil(MOST_PRODUCTS);
        let sample = |fold: usize| folds.all[fold].clone().step_by(stride);
        let count = folds.all.len();
        let scatters = training.map_until_cancelled(count, |fold| {
            Scatter::of(&inputs, folds, &sample(fold).collect::<Vec<_>>(), columns.summary.classes())
        })?;
        let without = |fold: usize, shrinkage: f64| {
            let others = (0..count).filter(|&from| folds.may_learn(fold, from)).map(|from| &scatters[from]);
            Scatter::sum(others)?.discriminant(&inputs, &folds.outputs, shrinkage)
        };
        let prior = folds.outputs.prior(columns.summary);
        let losses = training.map_until_cancelled(SHRINKAGES.len(), |at| {
            let of_fold = |fold: usize| Some(without(fold, SHRINKAGES[at])?.in_folds(folds, sample(fold)));
            let scores: Vec<Vec<f64>> = (0..folds.bags).map(of_fold).collect::<Option<_>>()?;
            Some((tempered_loss(&scores.concat(), (0..folds.bags).flat_map(sample), folds, &prior), SHRINKAGES[at]))
        })?;
        let Some((_, shrinkage)) = losses.into_iter().flatten().min_by(|a, b| a.0.total_cmp(&b.0)) else {
            return Ok(None);
        };
        let scores = training.map_until_cancelled(count, |fold| {
            Some(without(fold, shrinkage)?.in_folds(folds, folds.all[fold].clone()))
        })?;
        let whole = Scatter::sum(scatters[folds.learnt()].iter())
            .and_then(|all| all.discriminant(&inputs, &folds.outputs, shrinkage));
        Ok(whole.zip(scores.into_iter().collect::<Option<Vec<_>>>().map(|scores| scores.concat())))
    }

    fn in_folds(&self, folds: &Folds, rows: impl ExactSizeIterator<Item = usize> + Clone) -> Vec<f64> {
        let mut scores = self.intercept.repeat(rows.len());
        for input in &self.inputs {
            input.add_to(&mut scores, rows.clone().map(|row| folds.slots[input.attribute].get(row)));
        }
        scores
    }

    /// What it adds to each row's prior, by output.
    pub fn scores(&self, rows: &SlottedRows<'_>) -> Vec<f64> {
        let mut scores = self.intercept.repeat(rows.view.len());
        self.inputs.iter().for_each(|input| input.add_to(&mut scores, rows.slots[input.attribute].iter()));
        scores
    }

    /// Shares what trees credit some outputs with among the inputs. Each gets its own term's part of the score where the
    /// terms agree, and a part by its size where they cancel.
    pub fn share<'a>(
        &self,
        rows: &SlottedRows<'_>,
        lines: &[u32],
        by_output: impl Iterator<Item = (usize, &'a Vec<f64>)>,
        credits: &mut [Vec<f64>],
    ) {
        for (output, own) in by_output {
            for (line, (&row, &credit)) in lines.iter().zip(own).enumerate().filter(|line| *line.1.1 != 0.0) {
                let value = |input: &DiscriminantInput| input.values[rows.slots[input.attribute].get(row as usize)];
                let terms: Vec<f64> = self.inputs.iter().map(|input| input.slopes[output] * value(input)).collect();
                let sum: f64 = terms.iter().sum();
                let squares: f64 = terms.iter().map(|term| term * term).sum();
                let slope = credit * sum / (sum * sum + 0.25 * squares + f64::MIN_POSITIVE);
                for (input, term) in self.inputs.iter().zip(&terms) {
                    let size = if squares > 0.0 { term * term / squares } else { 1.0 / terms.len() as f64 };
                    credits[input.attribute][line] += slope * term + (credit - slope * sum) * size;
                }
            }
        }
    }

    pub fn is_intact(&self, columns: FineBins<'_>) -> bool {
        let outputs = Outputs::new(columns.summary).len();
        let has =
            |numbers: &[f64], count: usize| numbers.len() == count && numbers.iter().all(|number| number.abs() <= 1e12);
        let fits = |input: &DiscriminantInput| {
            input.attribute < columns.len()
                && has(&input.values, columns.size(input.attribute))
                && has(&input.slopes, outputs)
        };
        has(&self.intercept, outputs) && self.inputs.iter().all(fits)
    }
}

impl DiscriminantInput {
    /// Adds its term to scores by row and output.
    pub fn add_to(&self, scores: &mut [f64], slots: impl Iterator<Item = usize>) {
        for (scores, slot) in scores.chunks_exact_mut(self.slopes.len()).zip(slots) {
            let value = self.values[slot];
            scores.iter_mut().zip(&self.slopes).for_each(|(score, slope)| *score += slope * value);
        }
    }
}
