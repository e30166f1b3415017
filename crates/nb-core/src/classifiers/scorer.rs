use std::borrow::Cow;

use discretize::with_class_count;

use crate::binning::summary::TrainingSummary;
use crate::data::view::RowsView;
use crate::text::vocabulary::Vocabulary;
use crate::{Error, FactorTables, Part, TermSum, Texts};

/// Sums of log scores to explain, one on each line.
pub(crate) struct Towards {
    /// Each line's row.
    pub rows: Vec<u32>,
    /// By line and class, what that class's log score is multiplied by.
    pub directions: Vec<f64>,
}

/// What the words of a column of text add.
pub(crate) struct WordTable<'a> {
    pub vocabulary: &'a Vocabulary,
    /// By word and class.
    pub logs: Cow<'a, [f64]>,
    pub marking: Marking<'a>,
}

/// How that is shared among the words of one text.
pub(crate) enum Marking<'a> {
    /// A word adds it each time.
    Each,
    /// Only the first time.
    Once,
    /// By word and class, for a column of one row.
    Own(Box<Sharing<'a>>),
}

type Sharing<'a> = dyn Fn(&Texts) -> Vec<f64> + 'a;

/// What each kind of model supplies. Normalising and deciding are shared.
pub(crate) trait Scorer {
    /// Each row's unnormalised log score for each class.
    fn log_scores(&self, summary: &TrainingSummary, rows: RowsView<'_>) -> Vec<f64>;

    /// Adds `share` of each attribute's log factors to its own list, which is by row and class.
    fn credit(&self, summary: &TrainingSummary, rows: RowsView<'_>, share: f64, credits: &mut [Vec<f64>]);

    /// The Shapley values of its trees, which `credit` leaves out, by attribute and line.
    fn credit_trees(&self, _: &TrainingSummary, _: RowsView<'_>, _: &Towards) -> Option<Vec<Vec<f64>>> {
        None
    }

    /// The log scores that its credits add to.
    fn start(&self, summary: &TrainingSummary) -> Vec<f64> {
        self.log_prior(summary)
    }

    /// By attribute and class, the mean of `credit` over the training rows, if its counts tell that.
    fn centres(&self, summary: &TrainingSummary) -> Option<Vec<Vec<f64>>> {
        Some(self.tables(summary)?.columns.iter().map(|column| column.mean_logs()).collect())
    }

    /// Its tables, if it has one for each attribute.
    fn tables(&self, _: &TrainingSummary) -> Option<FactorTables> {
        None
    }

    /// Itself as a sum of terms, or why it is none.
    fn terms(&self, summary: &TrainingSummary) -> Result<TermSum<'_>, &'static str> {
        self.tables(summary).map(TermSum::of_tables).ok_or("it averages many models")
    }

    /// Nothing unless it reads this attribute as words.
    fn words(&self, _: &TrainingSummary, _attribute: usize) -> Option<WordTable<'_>> {
        None
    }

    /// The products behind a single row's scores.
    fn parts(&self, summary: &TrainingSummary, row: RowsView<'_>) -> Vec<Part>;

    /// The logarithm of the share that it takes each class to have.
    fn log_prior(&self, summary: &TrainingSummary) -> Vec<f64> {
        summary.class_weights.iter().map(|rows| libm::log(rows / summary.rows())).collect()
    }

    /// How the parts make the scores, in words.
    fn method(&self) -> String {
        "A class's score is its prior times its factors.".to_owned()
    }

    /// Refuses a stored model on which the other methods would fail.
    fn check(&self, summary: &TrainingSummary) -> Result<(), Error>;
}

/// Adds `table[index]`, a row of `k` numbers, to the scores of each row in turn.
#[inline(always)]
pub(crate) fn add_table_rows(scores: &mut [f64], table: &[f64], indices: impl Iterator<Item = usize>, classes: usize) {
    with_class_count!(classes, k => {
        for (scores, index) in scores.chunks_exact_mut(k).zip(indices) {
            scores.iter_mut().zip(&table[index * k..][..k]).for_each(|(score, log)| *score += log);
        }
    });
}
