use discretize::with_class_count;
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::math::exp_of_negative;

/// A class is predicted where its probability is at least this, and otherwise the likeliest of the rest.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Threshold {
    /// The class number.
    pub class: usize,
    /// From 0 to 1.
    pub probability: f64,
}

/// The most that a classifier tells of a row. Each kind allows the measures of those before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Response {
    /// Only the predicted class.
    Classes,
    /// Also scores that rank the rows, as those of a support vector machine do.
    Scores,
    /// Also probabilities.
    #[default]
    Probabilities,
}

/// The class probabilities of some rows, and the class predicted for each.
#[derive(Clone, Debug, PartialEq)]
pub struct Posteriors {
    classes: usize,
    probabilities: Vec<f64>,
    predicted: Vec<u32>,
    /// Empty where the probabilities serve.
    scores: Vec<f64>,
    response: Response,
}

impl Posteriors {
    /// Normalises rows of log scores. Where every class scores zero, the class frequencies decide.
    pub(crate) fn new(mut scores: Vec<f64>, class_weights: &[f64], threshold: Option<Threshold>) -> Self {
        let classes = class_weights.len();
        let mut predicted: Vec<u32> =
            with_class_count!(classes, k => scores.chunks_exact_mut(k).map(|row| decide(row, class_weights)).collect());
        if let Some(Threshold { class, .. }) = threshold {
            let mut rest = Vec::new();
            for (predicted, row) in predicted.iter_mut().zip(scores.chunks_exact(classes)) {
                rest.clear();
                rest.extend(row[..class].iter().chain(&row[class + 1..]));
                let best = first_of_best(&rest, highest(&rest));
                *predicted = best + u32::from(best as usize >= class);
            }
        }
        exponentiate(&mut scores);
        with_class_count!(classes, k => scores.chunks_exact_mut(k).for_each(|row| {
            let total: f64 = row.iter().sum();
            row.iter_mut().for_each(|score| *score /= total);
        }));
        if let Some(Threshold { class, probability }) = threshold {
            let rows = predicted.iter_mut().zip(scores.chunks_exact(classes));
            rows.filter(|row| row.1[class] >= probability).for_each(|row| *row.0 = class as u32);
        }
        Self { classes, probabilities: scores, predicted, scores: Vec::new(), response: Response::Probabilities }
    }

    /// Another classifier's answer: `classes` probabilities for each row in turn. Each lies from 0
    /// to 1, and a row sums to 1 within 10⁻⁶. They are kept as given, and a tie goes to the first class.
    ///
    /// ```
    /// let answer = nb_core::Posteriors::from_probabilities(2, vec![0.5, 0.5, 0.1, 0.9])?;
    /// assert_eq!(answer.predicted(), [0, 1]);
    /// assert!(nb_core::Posteriors::from_probabilities(2, vec![0.5, 0.6]).is_err());
    /// # Ok::<(), nb_core::Error>(())
    /// ```
    pub fn from_probabilities(classes: usize, probabilities: Vec<f64>) -> Result<Self, Error> {
        if classes == 0 || !probabilities.len().is_multiple_of(classes) {
            let count = probabilities.len();
            return Err(Error::Mismatch(format!("{count} probabilities do not make rows of {classes} classes")));
        }
        let winner = |(row, number): (&[f64], usize)| {
            if let Some(stray) = row.iter().find(|share| !(0.0..=1.0).contains(*share)) {
                return Err(Error::Mismatch(format!(
                    "row {number} has the probability {stray}, which is not from 0 to 1"
                )));
            }
            let total: f64 = row.iter().sum();
            if (total - 1.0).abs() > 1e-6 {
                return Err(Error::Mismatch(format!("the probabilities of row {number} sum to {total}, not 1")));
            }
            Ok((1..classes).fold(0, |best, class| if row[class] > row[best] { class } else { best }) as u32)
        };
        let predicted = probabilities.chunks_exact(classes).zip(1..).map(winner).collect::<Result<_, _>>()?;
        Ok(Self { classes, probabilities, predicted, scores: Vec::new(), response: Response::Probabilities })
    }

    /// The answer of a classifier that has no probabilities: the class number that it predicts for each row.
    ///
    /// ```
    /// use nb_core::{Posteriors, Response};
    ///
    /// let answer = Posteriors::from_predicted(2, vec![1, 0])?.with_scores(vec![-3.0, 3.0, 0.5, -0.5])?;
    /// assert_eq!((answer.response(), answer.scores(1)), (Response::Scores, &[0.5, -0.5][..]));
    /// assert!(answer.probabilities(0)[0].is_nan());
    /// assert!(Posteriors::from_predicted(2, vec![2]).is_err());
    /// # Ok::<(), nb_core::Error>(())
    /// ```
    pub fn from_predicted(classes: usize, predicted: Vec<u32>) -> Result<Self, Error> {
        check_predicted(classes, &predicted)?;
        let probabilities = vec![f64::NAN; classes * predicted.len()];
        Ok(Self { classes, probabilities, predicted, scores: Vec::new(), response: Response::Classes })
    }

    /// The same with the classifier's own decisions, which need not be the likeliest classes.
    pub fn with_predicted(self, predicted: Vec<u32>) -> Result<Self, Error> {
        if predicted.len() != self.rows() {
            return Err(Error::Mismatch(format!("there are {} predictions for {} rows", predicted.len(), self.rows())));
        }
        check_predicted(self.classes, &predicted)?;
        Ok(Self { predicted, ..self })
    }

    /// The same with a score for each row and class, laid out as the probabilities are. A higher one speaks for the
    /// class. They rank the rows in place of any probabilities.
    pub fn with_scores(self, scores: Vec<f64>) -> Result<Self, Error> {
        if scores.len() != self.probabilities.len() {
            let shape = format!("{} rows and {} classes", self.rows(), self.classes);
            return Err(Error::Mismatch(format!("there are {} scores for {shape}", scores.len())));
        }
        if let Some(at) = scores.iter().position(|score| score.is_nan()) {
            return Err(Error::Mismatch(format!("row {} has the score NaN", at / self.classes + 1)));
        }
        Ok(Self { scores, response: self.response.max(Response::Scores), ..self })
    }

    /// What the classifier gave.
    pub fn response(&self) -> Response {
        self.response
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.predicted.len()
    }

    /// The number of classes.
    pub fn classes(&self) -> usize {
        self.classes
    }

    /// Its answers to some of its rows.
    ///
    /// # Panics
    /// If it lacks one.
    #[must_use]
    pub fn at_rows(&self, rows: &[usize]) -> Self {
        let picked = |all: &[f64]| {
            rows.iter()
                .filter(|_| !all.is_empty())
                .flat_map(|row| &all[row * self.classes..][..self.classes])
                .copied()
                .collect()
        };
        let predicted = rows.iter().map(|&row| self.predicted[row]).collect();
        Self { probabilities: picked(&self.probabilities), scores: picked(&self.scores), predicted, ..*self }
    }

    /// These rows, then those of another answer from the same model.
    #[must_use]
    pub fn followed_by(mut self, other: Self) -> Self {
        if !(self.scores.is_empty() && other.scores.is_empty()) {
            self.scores = [self.ranking(), other.ranking()].concat();
        }
        self.response = self.response.min(other.response);
        self.probabilities.extend(other.probabilities);
        self.predicted.extend(other.predicted);
        self
    }

    /// The predicted class number of each row: the likeliest, unless the model has a [`Threshold`] or the
    /// classifier decided otherwise. A tie goes to the class that sorts first.
    pub fn predicted(&self) -> &[u32] {
        &self.predicted
    }

    /// One row's probabilities, by class number; NaN if the classifier gave none.
    ///
    /// # Panics
    /// If there is no such row.
    #[inline]
    pub fn probabilities(&self, row: usize) -> &[f64] {
        &self.probabilities[row * self.classes..][..self.classes]
    }

    /// What ranks one row among the others, by class number: the classifier's scores, or else its probabilities.
    ///
    /// # Panics
    /// If there is no such row.
    #[inline]
    pub fn scores(&self, row: usize) -> &[f64] {
        &self.ranking()[row * self.classes..][..self.classes]
    }

    #[inline]
    fn ranking(&self) -> &[f64] {
        if self.scores.is_empty() { &self.probabilities } else { &self.scores }
    }
}

fn check_predicted(classes: usize, predicted: &[u32]) -> Result<(), Error> {
    match predicted.iter().find(|&&class| class as usize >= classes) {
        Some(class) => Err(Error::Mismatch(format!("class number {class} is not among {classes} classes"))),
        None => Ok(()),
    }
}

#[multiversion::multiversion(targets("x86_64+avx+avx2"))]
fn exponentiate(scores: &mut [f64]) {
    for score in scores {
        *score = exp_of_negative(*score);
    }
}

#[inline(always)]
pub(crate) fn highest(scores: &[f64]) -> f64 {
    scores.iter().fold(f64::NEG_INFINITY, |best, &score| if score > best { score } else { best })
}

#[inline(always)]
fn first_of_best(scores: &[f64], top: f64) -> u32 {
    // Equal products can differ in the last bits of their summed logarithms.
    let tied = top - 1e-14 * (100.0 + top.abs());
    let earlier = |winner, (class, &score)| std::hint::select_unpredictable(score >= tied, class, winner);
    scores.iter().enumerate().rev().fold(0, earlier) as u32
}

/// The winner of a row of log scores, which are left relative to the highest.
#[inline(always)]
fn decide(scores: &mut [f64], class_weights: &[f64]) -> u32 {
    let mut top = highest(scores);
    if !top.is_finite() {
        scores.iter_mut().zip(class_weights).for_each(|(score, &weight)| *score = libm::log(weight));
        top = highest(scores);
    }
    let winner = first_of_best(scores, top);
    scores.iter_mut().for_each(|score| *score -= top);
    winner
}
