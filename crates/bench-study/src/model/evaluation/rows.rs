//! A table's labelled rows with a model's answers to them.

use nb_core::{MISSING, Points, Posteriors, Weighting};
use table_io::words::counted;
use table_io::{Error, Observer, ReadOptions, Result, Source, Warning, WarningKind, class_column, kind_of_own};

use crate::metrics::measure::{Answered, normalise};
use crate::model::SavedModel;
use crate::model::fingerprint::{RowChecksum, RowHasher};
use crate::model::segments::{Segmenting, Segments};

pub struct ScoredRows {
    /// A row without a class has the first, and the weight 0.
    pub actual: Vec<u32>,
    pub weights: Vec<f64>,
    pub squares: Vec<f64>,
    pub weighting: Weighting,
    pub answer: Posteriors,
}

impl ScoredRows {
    fn new(actual: Vec<u32>, mut weights: Vec<f64>, weighting: Weighting, answer: Posteriors) -> Self {
        let squares = normalise(&mut weights, weighting);
        Self { actual, weights, squares, weighting, answer }
    }

    pub fn answered(&self) -> Answered<'_> {
        Answered { actual: &self.actual, weights: Some(&self.weights), answer: &self.answer }
    }

    /// Some of them; nothing if none of those counts.
    pub fn at(&self, rows: &[usize]) -> Option<Self> {
        let (actual, weights): (Vec<u32>, Vec<f64>) =
            rows.iter().map(|&row| (self.actual[row], self.weights[row])).unzip();
        let counts = weights.iter().any(|&weight| weight > 0.0);
        counts.then(|| Self::new(actual, weights, self.weighting, self.answer.at_rows(rows)))
    }
}

pub struct ScoredTable {
    pub rows: ScoredRows,
    /// How many have a class.
    pub labelled: usize,
    /// By row, if scores decide.
    pub scores: Option<Vec<f64>>,
    /// Each with its labelled rows.
    pub segments: Vec<(String, Vec<usize>)>,
    pub weight_column: Option<(String, Weighting)>,
    pub is_on_training_rows: bool,
    pub warnings: Vec<Warning>,
}

/// The answers that a card gives: the probabilities that its scores stand for, and their decisions.
fn by_scores(points: &Points<'_>, scores: &[f64], classes: usize) -> Result<Posteriors> {
    let mut probabilities = vec![0.0; classes * scores.len()];
    for (own, &score) in probabilities.chunks_exact_mut(classes).zip(scores) {
        own[points.event()] = points.scale().probability_at(score);
        own[points.other()] = 1.0 - own[points.event()];
    }
    let answer = Posteriors::from_probabilities(classes, probabilities)?;
    Ok(points.decisions(scores).into_iter().try_fold(answer, Posteriors::with_predicted)?)
}

impl ScoredTable {
    /// With a `card`, its scores decide.
    pub fn read(
        saved: &SavedModel,
        (source, options): (&Source, &ReadOptions),
        card: Option<&Points<'_>>,
        by: Option<&Segmenting>,
        observer: &dyn Observer,
    ) -> Result<Self> {
        let schema = saved.model().schema();
        let classes = class_column(schema)?;
        let reader = Segmenting::reading(by, saved.answer_reader(source, options)?.weighted()?.labelled(&classes)?)?;
        let weight_column = reader.weight_column();
        let hasher = RowHasher::new(schema);
        let (mut labels, mut weights, mut pieces, mut scores) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        let (mut checksum, mut segments, mut segment_of) = (RowChecksum::default(), Segments::default(), Vec::new());
        let (_, mut warnings) = reader.for_each(observer, |batch| {
            checksum = checksum + hasher.of_query(&batch.query, &batch.labels);
            match card {
                Some(points) => scores.extend(points.scores(&batch.query)?),
                None => pieces.extend(saved.predict_query(&batch.query)?),
            }
            if let Some(by) = by {
                segment_of.extend(segments.of(by, &batch).map_err(|error| error.in_file(source.name()))?);
            }
            labels.extend(batch.labels);
            weights.extend(batch.weights);
            Ok(())
        })?;
        pieces.extend(card.map(|points| by_scores(points, &scores, schema.classes().len())).transpose()?);
        let labelled = labels.iter().filter(|&&label| label != MISSING).count();
        let answer = pieces.into_iter().reduce(Posteriors::followed_by);
        let Some(answer) = answer.filter(|_| weights.iter().any(|&weight| weight > 0.0)) else {
            let cause = if labelled == 0 { "no row has a class" } else { "every weight is zero" };
            return Err(Error::invalid(cause).in_file(source.name()).advise("give it rows to score the model on"));
        };
        warnings.extend((labelled < labels.len()).then(|| {
            let cause = format!("left out {} without a class", counted(labels.len() - labelled, "row"));
            Warning::new(WarningKind::Unlabelled, cause).in_file(source.name())
        }));
        let names = segments.in_order();
        let mut members = vec![Vec::new(); names.len()];
        segment_of
            .iter()
            .enumerate()
            .filter(|row| labels[row.0] != MISSING)
            .for_each(|(row, &own)| members[own].push(row));
        let weighting = weight_column.as_ref().map_or_else(|| kind_of_own(&weights), |(_, kind)| *kind);
        let actual = labels.iter().map(|&label| if label == MISSING { 0 } else { label }).collect();
        Ok(Self {
            rows: ScoredRows::new(actual, weights, weighting, answer),
            labelled,
            scores: card.map(|_| scores),
            segments: names.into_iter().map(|(name, own)| (name, std::mem::take(&mut members[own]))).collect(),
            weight_column,
            is_on_training_rows: saved.0.seen.as_ref().is_some_and(|seen| seen.checksum == checksum),
            warnings,
        })
    }
}
