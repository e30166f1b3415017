//! One column's score: what its words alone add to each class's log score.

use serde::{Deserialize, Serialize};

use super::features::{FeatureReader, Weighting, vocabulary};
use super::regression::{Design, Example, FOLDS, log_total, score};
use crate::binning::summary::TrainingSummary;
use crate::classifiers::boosting::loss::Outputs;
use crate::classifiers::scorer::{Marking, WordTable};
use crate::math::cached::Cached;
use crate::math::random::mix;
use crate::text::vocabulary::{Vocabulary, most_words};
use crate::{Error, Texts, Training};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct TextScore {
    pub attribute: usize,
    vocabulary: Vocabulary,
    /// The training rows that had a text.
    rows: f64,
    /// By feature and output, and then the intercept: the mean of the folds'.
    coefficients: Vec<f64>,
    /// By output, the training rows' mean score.
    pub centre: Vec<f64>,
    #[serde(skip)]
    weighting: Cached<Weighting>,
}

fn rounded(number: f64) -> f64 {
    (number * 1e4).round() / 1e4 + 0.0
}

/// With more than two classes, makes each score the logarithm of its class's probability over the prior's.
fn normalise(scores: &mut [f64], prior: &[f64]) {
    if scores.len() > 1 {
        let total = log_total(scores.iter().zip(prior).map(|(score, prior)| score + prior), prior.len());
        scores.iter_mut().for_each(|score| *score -= total);
    }
}

impl TextScore {
    /// Also gives each training row's scores, by output, from the folds that it is not in. Rows of one `unit` share a fold.
    pub fn fit(
        attribute: usize,
        training: &Training<'_>,
        summary: &TrainingSummary,
        units: &[u64],
    ) -> Result<(Self, Vec<f64>), Error> {
        let (texts, outputs) = (training.view().texts(attribute), Outputs::new(summary));
        // Sorted and merged, so that neither the rows' order nor their being counts has a say.
        let key = |&at: &usize| (units[at], texts.key(at), training.labels[at]);
        let mut order = Vec::from_iter((0..texts.rows()).filter(|&at| texts.key(at).is_some()));
        let weight = |&at: &usize| training.weights().map_or(1.0, |weights| weights[at]);
        order.sort_unstable_by(|a, b| key(a).cmp(&key(b)).then(weight(a).total_cmp(&weight(b))));
        let equals = Vec::from_iter(order.chunk_by(|a, b| key(a) == key(b)));
        let rows = Vec::from_iter(
            equals.iter().map(|equal| (equal[0], equal.iter().map(|&at| training.rows_at(at)).sum::<f64>())),
        );
        let (vocabulary, rows) =
            (vocabulary(&texts, &rows, most_words(2 * outputs.len())), rows.iter().map(|row| row.1).sum());
        let weighting = Weighting::new(&vocabulary, rows);
        let mut reader = FeatureReader::new(&vocabulary, &weighting, &texts);
        let mut design = Design {
            examples: Vec::new(),
            features: Vec::new(),
            width: vocabulary.len(),
            prior: outputs.prior(summary),
        };
        for equal in &equals {
            let start = design.features.len();
            reader.read(texts.words(equal[0]).unwrap_or_default(), &mut design.features);
            design.examples.push(Example {
                features: start..design.features.len(),
                target: outputs.target(training.labels[equal[0]]) as usize,
                weight: equal.iter().map(weight).sum(),
                fold: (mix(units[equal[0]] ^ mix(training.seed)) % FOLDS as u64) as usize,
            });
        }
        let by_fold = design.fit(training)?;
        let (mut all, mut scores, mut centre) =
            (vec![f64::NAN; texts.rows() * outputs.len()], vec![0.0; outputs.len()], vec![0.0; outputs.len()]);
        for (equal, example) in equals.iter().zip(&design.examples) {
            score(&by_fold[example.fold], &design.features[example.features.clone()], &mut scores);
            normalise(&mut scores, &design.prior);
            equal.iter().for_each(|at| all[at * scores.len()..][..scores.len()].copy_from_slice(&scores));
            centre
                .iter_mut()
                .zip(&scores)
                .for_each(|(centre, score)| *centre += example.weight / summary.rows() * score);
        }
        let coefficients = (0..by_fold[0].len())
            .map(|at| rounded(by_fold.iter().map(|own| own[at]).sum::<f64>() / FOLDS as f64))
            .collect();
        let centre = centre.into_iter().map(rounded).collect();
        Ok((Self { attribute, vocabulary, rows, coefficients, centre, weighting: Cached::default() }, all))
    }

    fn weighting(&self) -> &Weighting {
        self.weighting.get(|| Weighting::new(&self.vocabulary, self.rows))
    }

    /// By row and output; NaN for a missing cell.
    pub fn scores(&self, summary: &TrainingSummary, texts: &Texts) -> Vec<f64> {
        let (prior, mut features) = (Outputs::new(summary).prior(summary), Vec::new());
        let mut reader = FeatureReader::new(&self.vocabulary, self.weighting(), texts);
        let mut all = vec![f64::NAN; texts.rows() * prior.len()];
        for (row, scores) in all.chunks_exact_mut(prior.len()).enumerate() {
            let Some(words) = texts.words(row) else { continue };
            features.clear();
            reader.read(words, &mut features);
            score(&self.coefficients, &features, scores);
            normalise(scores, &prior);
        }
        all
    }

    /// By word and output, what the words of one text add. A feature is shared among those that give it.
    fn shares(&self, texts: &Texts) -> Vec<f64> {
        let (words, outputs, mut features) = (texts.words(0).unwrap_or_default(), self.centre.len(), Vec::new());
        let mut reader = FeatureReader::new(&self.vocabulary, self.weighting(), texts);
        reader.read(words, &mut features);
        let mut values: foldhash::HashMap<u32, (f64, f64)> =
            features.iter().map(|own| (own.0, (own.1.into(), 0.0))).collect();
        (0..words.len())
            .flat_map(|at| reader.at(words, at))
            .for_each(|feature| _ = values.entry(feature).and_modify(|own| own.1 += 1.0));
        let mut all = vec![0.0; words.len() * outputs];
        for (at, (kind, feature)) in
            (0..words.len()).flat_map(|at| reader.at(words, at).into_iter().enumerate().map(move |own| (at, own)))
        {
            let Some((value, times)) = values.get(&feature) else { continue };
            let givers = if kind == 3 { at - 1..at + 1 } else { at..at + 1 };
            for (word, output) in givers.clone().flat_map(|word| (0..outputs).map(move |output| (word, output))) {
                all[word * outputs + output] +=
                    value / times / givers.len() as f64 * self.coefficients[feature as usize * outputs + output];
            }
        }
        all
    }

    pub fn table<'a>(&'a self, summary: &TrainingSummary) -> WordTable<'a> {
        let (outputs, classes) = (Outputs::new(summary), summary.classes());
        let logs = outputs.by_class(&self.coefficients[..self.vocabulary.len() * outputs.len()], classes).into();
        WordTable {
            vocabulary: &self.vocabulary,
            logs,
            marking: Marking::Own(Box::new(move |texts| outputs.by_class(&self.shares(texts), classes))),
        }
    }

    pub fn is_intact(&self, summary: &TrainingSummary) -> bool {
        let outputs = Outputs::new(summary).len();
        summary.schema.attributes.get(self.attribute).is_some_and(|attribute| attribute.is_text)
            && [self.coefficients.len(), self.centre.len()] == [(self.vocabulary.len() + 1) * outputs, outputs]
            && self.coefficients.iter().chain(&self.centre).all(|own| own.abs() < 1e9)
            && (0.0..1e19).contains(&self.rows)
    }
}
