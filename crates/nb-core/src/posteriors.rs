use crate::maths::exp_of_negative;
use crate::with_class_count;

/// The class probabilities of some rows, and the class predicted for each.
#[derive(Clone, Debug, PartialEq)]
pub struct Posteriors {
    classes: usize,
    probabilities: Vec<f64>,
    predicted: Vec<u32>,
}

impl Posteriors {
    /// Normalises rows of log scores. Where every class scores zero, the class frequencies decide.
    pub(crate) fn new(mut scores: Vec<f64>, class_counts: &[u32]) -> Self {
        let classes = class_counts.len();
        let predicted =
            with_class_count!(classes, k => scores.chunks_exact_mut(k).map(|row| decide(row, class_counts)).collect());
        scores.iter_mut().for_each(|score| *score = exp_of_negative(*score));
        with_class_count!(classes, k => scores.chunks_exact_mut(k).for_each(|row| {
            let total: f64 = row.iter().sum();
            row.iter_mut().for_each(|score| *score /= total);
        }));
        Self { classes, probabilities: scores, predicted }
    }

    /// These rows, then those of another answer from the same model.
    #[must_use]
    pub fn followed_by(mut self, other: Self) -> Self {
        self.probabilities.extend(other.probabilities);
        self.predicted.extend(other.predicted);
        self
    }

    /// The predicted class number of each row. A tie goes to the class that sorts first.
    pub fn predicted(&self) -> &[u32] {
        &self.predicted
    }

    /// One row's probabilities, by class number.
    ///
    /// # Panics
    /// If there is no such row.
    #[inline]
    pub fn probabilities(&self, row: usize) -> &[f64] {
        &self.probabilities[row * self.classes..][..self.classes]
    }
}

/// The winner of a row of log scores, which are left relative to the highest.
#[inline(always)]
fn decide(scores: &mut [f64], class_counts: &[u32]) -> u32 {
    let highest =
        |scores: &[f64]| scores.iter().fold(f64::NEG_INFINITY, |best, &score| if score > best { score } else { best });
    let mut top = highest(scores);
    if !top.is_finite() {
        scores.iter_mut().zip(class_counts).for_each(|(score, &count)| *score = libm::log(f64::from(count)));
        top = highest(scores);
    }
    // Equal products can differ in the last bits of their summed logarithms.
    let tied = top - 1e-14 * (100.0 + top.abs());
    let winner = scores
        .iter()
        .enumerate()
        .rev()
        .fold(0, |winner, (class, &score)| std::hint::select_unpredictable(score >= tied, class, winner));
    scores.iter_mut().for_each(|score| *score -= top);
    winner as u32
}
