//! What a trial leaves behind.

use nb_core::Response;

use crate::metrics::measure::{Band, ByMeasure, Confusion, Measure};
use crate::metrics::stats::Influences;

#[derive(Clone, Debug, PartialEq)]
pub struct Trial {
    pub train_rows: u32,
    pub test_rows: u32,
    /// Fitting the cuts, fitting the classifier, and predicting with scoring.
    pub nanoseconds: [u64; 3],
    /// The test rows, if any saved output lists them.
    pub test: Vec<u32>,
    /// The cause, if it failed.
    pub outcome: Result<TrialScores, String>,
}

/// Each cut with the share of the dataset's rows below it; nothing for a column that keeps its numbers.
pub type TrialCuts = Option<Vec<(f64, f32)>>;

#[derive(Clone, Debug, PartialEq)]
pub struct TrialScores {
    /// A count of rows, whatever their weights.
    pub correct: u32,
    pub weighted: bool,
    /// The setting that tuning chose.
    pub chosen: Option<u32>,
    /// What the classifier gave, and so which measures it has.
    pub response: Response,
    /// NaN without probabilities.
    pub log_loss: f64,
    pub brier: Option<f64>,
    pub auc: Option<f64>,
    /// The positive class's KS and average precision.
    pub ranking: Option<[f64; 2]>,
    pub confusion: Confusion,
    pub calibration: Vec<Band>,
    /// The numeric columns that have cuts, and their bins in all.
    pub binned_columns: u32,
    pub bins: u64,
    /// By numeric column. Early splits only.
    pub cuts: Vec<TrialCuts>,
    /// Actual and predicted class by test row, if saved.
    pub predictions: Vec<(u32, u32)>,
    /// By test row and class, if saved.
    pub probabilities: Vec<f64>,
    /// For the paired tests of a study with one test file.
    pub influences: Vec<(Measure, Influences)>,
}

impl TrialScores {
    /// NaN where undefined or not computed.
    pub fn measures(&self, classes: usize, positive: Option<usize>) -> ByMeasure<f64> {
        let [balanced, macro_f1, kappa] = self.confusion.class_measures(classes);
        let accuracy = self.confusion.correct() / self.confusion.rows();
        let [brier, auc] = [self.brier, self.auc].map(|figure| figure.unwrap_or(f64::NAN));
        let [ks, average_precision] = self.ranking.unwrap_or([f64::NAN; 2]);
        let outcomes = positive.map(|class| self.confusion.outcomes(classes)[class]);
        let [precision, recall, f1] =
            outcomes.map_or([f64::NAN; 3], |class| [class.precision(), class.recall(), class.f1()]);
        let gini = 2.0 * auc - 1.0;
        [
            accuracy,
            self.log_loss,
            balanced,
            macro_f1,
            kappa,
            brier,
            auc,
            gini,
            ks,
            average_precision,
            precision,
            recall,
            f1,
        ]
    }

    pub fn influences_on(&self, measure: Measure) -> Option<Influences> {
        if measure == Measure::Gini {
            return self.influences_on(Measure::Auc).map(|auc| auc.as_gini());
        }
        self.influences.iter().find(|own| own.0 == measure).map(|own| own.1.clone())
    }

    /// The mean over the columns that have cuts; NaN if none has.
    pub fn bins_per_column(&self) -> f64 {
        self.bins as f64 / f64::from(self.binned_columns)
    }
}
