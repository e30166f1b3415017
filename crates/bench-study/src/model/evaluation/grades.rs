//! Rows by their score: in grades, and on either side of a cut-off. A row at or above a cut-off is approved.

use nb_core::Scale;
use table_io::{Error, Result};

use super::rows::ScoredRows;
use crate::metrics::stats::{ValueWithInterval, binomial_tail, row_weight};

/// By default there are at most so many grades.
const USUAL_GRADES: f64 = 12.0;
const MOST_GRADES: usize = 1000;
/// By default the outer grades hold at least this share of the rows.
const TAIL: f64 = 0.01;

/// Some rows. Each pair is a weight and its squares.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    pub rows: [f64; 2],
    pub events: [f64; 2],
    /// The summed probability of the event.
    expected: f64,
}

impl Tally {
    fn plus(self, other: Self) -> Self {
        let sum = |a: [f64; 2], b: [f64; 2]| [a[0] + b[0], a[1] + b[1]];
        Self {
            rows: sum(self.rows, other.rows),
            events: sum(self.events, other.events),
            expected: self.expected + other.expected,
        }
    }

    fn of_row(all: &ScoredRows, row: usize, event: usize) -> Self {
        let rows = [all.weights[row], all.squares[row]];
        let events = if all.actual[row] as usize == event { rows } else { [0.0; 2] };
        Self { rows, events, expected: rows[0] * all.answer.probabilities(row)[event] }
    }

    pub fn of(all: &ScoredRows, event: usize) -> Self {
        (0..all.actual.len()).map(|row| Self::of_row(all, row, event)).fold(Self::default(), Self::plus)
    }

    pub fn predicted(self) -> f64 {
        self.expected / self.rows[0]
    }

    pub fn observed(self) -> ValueWithInterval {
        ValueWithInterval::rate(self.events, self.rows)
    }

    /// The chance of at least so many events at the predicted rate. Relative weights count at their effective size.
    pub fn p(self) -> f64 {
        let row_weight = row_weight(self.rows[0], self.rows[1]);
        binomial_tail(self.events[0] / row_weight, self.rows[0] / row_weight, self.predicted())
    }
}

/// The rows from one score up to, and not with, another.
#[derive(Clone, Copy, Debug)]
pub struct Grade {
    pub scores: [f64; 2],
    pub tally: Tally,
}

#[derive(Clone, Copy, Debug)]
pub struct Cutoff {
    pub score: f64,
    /// The probability that it stands for.
    pub threshold: f64,
    /// The share of the rows.
    pub approved: f64,
    /// Among those.
    pub event_rate: f64,
    /// The share of the events that is declined.
    pub caught: f64,
}

#[derive(Clone, Debug)]
pub struct Grading {
    /// Each distinct score, falling, with the rows at or above it.
    levels: Vec<(f64, Tally)>,
    scale: Scale,
    /// Those with rows, from the best.
    pub grades: Vec<Grade>,
    /// The approval rate that was asked for, with the cut-off that comes nearest.
    pub wanted: Option<(f64, Cutoff)>,
}

pub fn check(edges: &[f64], approve: Option<f64>) -> Result<()> {
    if edges.len() > MOST_GRADES || edges.iter().any(|edge| !edge.is_finite()) {
        return Err(Error::invalid(format_args!("grades need at most {MOST_GRADES} finite scores to part them")));
    }
    match approve.filter(|share| !(*share > 0.0 && *share < 1.0)) {
        Some(share) => {
            Err(Error::invalid(format_args!("the approval rate {share} is not between 0 and 1"))
                .advise("write 80% as 0.8"))
        }
        None => Ok(()),
    }
}

impl Grading {
    /// Without `edges`, the grades are whole multiples of the points that double the odds wide.
    pub fn new(
        all: &ScoredRows,
        (scores, event): (&[f64], usize),
        scale: &Scale,
        edges: &[f64],
        approve: Option<f64>,
    ) -> Self {
        let counted = (0..scores.len()).filter(|&row| all.weights[row] > 0.0);
        let mut rows = Vec::from_iter(counted.map(|row| (scores[row], Tally::of_row(all, row, event))));
        rows.sort_by(|a, b| b.0.total_cmp(&a.0));
        let sum = |start: Tally, rows: &[(f64, Tally)]| rows.iter().fold(start, |sum, row| sum.plus(row.1));
        let levels = rows.chunk_by(|a, b| a.0 == b.0).scan(Tally::default(), |above, equal| {
            *above = sum(*above, equal);
            Some((equal[0].0, *above))
        });
        let mut grading = Self { levels: levels.collect(), scale: scale.clone(), grades: Vec::new(), wanted: None };
        let mut edges = if edges.is_empty() { grading.usual_edges() } else { edges.to_vec() };
        edges.extend([f64::INFINITY, f64::NEG_INFINITY]);
        edges.sort_by(|a, b| b.total_cmp(a));
        let reaching = |edge: f64| rows.partition_point(|row| row.0 >= edge);
        let grade = |ends: &[f64]| Grade {
            scores: [ends[1], ends[0]],
            tally: sum(Tally::default(), &rows[reaching(ends[0])..reaching(ends[1])]),
        };
        grading.grades = edges.windows(2).map(grade).filter(|grade| grade.tally.rows[0] > 0.0).collect();
        grading.wanted = approve.map(|share| (share, grading.nearest(share)));
        grading
    }

    fn all(&self) -> Tally {
        self.levels.last().map(|level| level.1).unwrap_or_default()
    }

    fn usual_edges(&self) -> Vec<f64> {
        let score_at = |share: f64| {
            let at = self.levels.partition_point(|level| level.1.rows[0] < share * self.all().rows[0]);
            self.levels[at.min(self.levels.len() - 1)].0 - self.scale.base_score
        };
        let (high, low) = (score_at(TAIL), score_at(1.0 - TAIL));
        let step = self.scale.pdo * ((high - low) / self.scale.pdo / (USUAL_GRADES - 2.0)).ceil().max(1.0);
        let steps = (low / step).floor() as i64 + 1..=(high / step).floor() as i64;
        steps.map(|steps| self.scale.base_score + step * steps as f64).collect()
    }

    pub fn at(&self, score: f64) -> Cutoff {
        let reaching = self.levels.partition_point(|level| level.0 >= score);
        let (approved, all) = (reaching.checked_sub(1).map(|at| self.levels[at].1).unwrap_or_default(), self.all());
        Cutoff {
            score,
            threshold: self.scale.probability_at(score),
            approved: approved.rows[0] / all.rows[0],
            event_rate: approved.events[0] / approved.rows[0],
            caught: 1.0 - approved.events[0] / all.events[0],
        }
    }

    fn nearest(&self, share: f64) -> Cutoff {
        let miss = |at: &usize| (self.levels[*at].1.rows[0] - share * self.all().rows[0]).abs();
        let at = (0..self.levels.len()).min_by(|a, b| miss(a).total_cmp(&miss(b))).unwrap_or(0);
        let lowest = self.levels[at].0;
        let next = self.levels.get(at + 1).map_or(lowest - 1.0, |next| next.0);
        // The fewest decimals that part the two, and that leave room for rounding unless scores are whole.
        let decimals = (0..16).map(|digits| libm::exp10(digits.into())).map(|power| (lowest * power).floor() / power);
        let mut fitting = decimals.filter(|&score| score > next && (score < lowest || self.scale.round));
        self.at(fitting.next().unwrap_or(lowest))
    }

    /// Where each grade but the worst begins.
    pub fn cutoffs(&self) -> impl Iterator<Item = Cutoff> {
        self.grades[..self.grades.len() - 1].iter().map(|grade| self.at(grade.scores[0]))
    }

    /// The share that is approved and its event rate, as the cut-off falls.
    pub fn curve(&self) -> impl Iterator<Item = (f64, f64)> + Clone {
        let all = self.all().rows[0];
        self.levels.iter().map(move |(_, above)| (above.rows[0] / all, above.events[0] / above.rows[0]))
    }
}
