//! Scores of one trial's predictions, as scikit-learn defines them.

use nb_core::Posteriors;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Measure {
    Accuracy,
    LogLoss,
    BalancedAccuracy,
    MacroF1,
    Kappa,
    Brier,
    Auc,
}

impl Measure {
    pub const ALL: [Self; 7] =
        [Self::Accuracy, Self::LogLoss, Self::BalancedAccuracy, Self::MacroF1, Self::Kappa, Self::Brier, Self::Auc];

    /// In configs and column names.
    pub fn name(self) -> &'static str {
        ["accuracy", "log_loss", "balanced_accuracy", "macro_f1", "kappa", "brier", "auc"][self as usize]
    }

    /// In running text.
    pub fn title(self) -> &'static str {
        ["accuracy", "log loss", "balanced accuracy", "macro F1", "kappa", "Brier score", "AUC"][self as usize]
    }

    /// A score turned so that more is better.
    pub fn merit(self, score: f64) -> f64 {
        if matches!(self, Self::LogLoss | Self::Brier) { -score } else { score }
    }

    pub fn is_costly(self) -> bool {
        matches!(self, Self::Brier | Self::Auc)
    }

    pub fn is_mean_over_rows(self) -> bool {
        matches!(self, Self::Accuracy | Self::LogLoss | Self::Brier)
    }
}

/// The cells of a confusion matrix that are not 0, as (actual, predicted, rows).
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Confusion(pub Vec<(u32, u32, u32)>);

impl Confusion {
    pub fn new(actual: &[u32], predicted: &[u32], classes: usize) -> Self {
        let mut cells: Vec<(u32, u32, u32)> = Vec::with_capacity(2 * classes);
        cells.extend((0..classes as u32).map(|class| (class, class, 0)));
        let mut errors = Vec::new();
        for (&actual, &predicted) in actual.iter().zip(predicted) {
            if actual == predicted { cells[actual as usize].2 += 1 } else { errors.push((actual, predicted)) }
        }
        errors.sort_unstable();
        cells.retain(|cell| cell.2 > 0);
        cells.extend(errors.chunk_by(|a, b| a == b).map(|run| (run[0].0, run[0].1, run.len() as u32)));
        Self(cells)
    }

    pub fn correct(&self) -> u32 {
        self.0.iter().filter(|cell| cell.0 == cell.1).map(|cell| cell.2).sum()
    }

    /// Balanced accuracy, macro F1 and kappa. Kappa is NaN where chance agreement is certain.
    pub fn class_measures(&self, classes: usize) -> [f64; 3] {
        let mut by_class = vec![[0.0; 3]; classes];
        for &(actual, predicted, rows) in &self.0 {
            by_class[actual as usize][0] += f64::from(rows);
            by_class[predicted as usize][1] += f64::from(rows);
            by_class[actual as usize][2] += f64::from(if actual == predicted { rows } else { 0 });
        }
        let recalls = by_class.iter().map(|[actual, _, hits]| hits / actual);
        let f1s = by_class.iter().map(|[actual, predicted, hits]| 2.0 * hits / (actual + predicted));
        let rows: f64 = by_class.iter().map(|class| class[0]).sum();
        let chance = by_class.iter().map(|[actual, predicted, _]| actual * predicted).sum::<f64>() / (rows * rows);
        [mean_of_defined(recalls), mean_of_defined(f1s), (f64::from(self.correct()) / rows - chance) / (1.0 - chance)]
    }
}

fn mean_of_defined(values: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) =
        values.filter(|value| !value.is_nan()).fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}

pub fn log_loss(actual: &[u32], answer: &Posteriors) -> f64 {
    // Sixteen probabilities clipped at 1e-15 multiply without underflow, and share one logarithm.
    let block_loss = |(block, labels): (usize, &[u32])| {
        -libm::log(
            labels
                .iter()
                .enumerate()
                .map(|(at, &label)| answer.probabilities(16 * block + at)[label as usize].max(1e-15))
                .product(),
        )
    };
    actual.chunks(16).enumerate().map(block_loss).sum::<f64>() / actual.len() as f64 + 0.0
}

/// Summed over the classes, and halved if there are two.
pub fn brier(actual: &[u32], answer: &Posteriors, classes: usize) -> f64 {
    let row_score = |(row, &label): (usize, &u32)| {
        (0..).zip(answer.probabilities(row)).map(|(class, p)| (p - f64::from(class == label)).powi(2)).sum::<f64>()
    };
    actual.iter().enumerate().map(row_score).sum::<f64>() / actual.len() as f64 / if classes == 2 { 2.0 } else { 1.0 }
}

/// The second class against the first, or else the mean of each class against the rest.
/// NaN if the test rows have one class.
pub fn auc(actual: &[u32], answer: &Posteriors, classes: usize) -> f64 {
    let against_rest = |class: usize| {
        let mut rows: Vec<(f64, bool)> = actual
            .iter()
            .enumerate()
            .map(|(row, &label)| (answer.probabilities(row)[class], label as usize == class))
            .collect();
        rows.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let (mut wins, mut negatives_below) = (0.0, 0.0);
        for tied in rows.chunk_by(|a, b| a.0 == b.0) {
            let positives = tied.iter().filter(|row| row.1).count() as f64;
            let negatives = tied.len() as f64 - positives;
            wins += positives * (negatives_below + negatives / 2.0);
            negatives_below += negatives;
        }
        wins / (negatives_below * (rows.len() as f64 - negatives_below))
    };
    mean_of_defined((usize::from(classes == 2)..classes).map(against_rest))
}

pub const CONFIDENCE_BANDS: usize = 10;

/// The rows whose predicted class had a probability in one tenth of the range.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Band {
    pub tenth: u8,
    pub rows: u64,
    pub correct: u64,
    pub confidence_sum: f64,
}

/// The bands that have rows.
pub fn calibration(actual: &[u32], answer: &Posteriors) -> Vec<Band> {
    let mut bands: [Band; CONFIDENCE_BANDS] =
        std::array::from_fn(|tenth| Band { tenth: tenth as u8, ..Band::default() });
    for (row, (&actual, &predicted)) in actual.iter().zip(answer.predicted()).enumerate() {
        let confidence = answer.probabilities(row)[predicted as usize];
        let band = &mut bands[((confidence * CONFIDENCE_BANDS as f64) as usize).min(CONFIDENCE_BANDS - 1)];
        band.rows += 1;
        band.correct += u64::from(actual == predicted);
        band.confidence_sum += confidence;
    }
    let mut filled = Vec::with_capacity(CONFIDENCE_BANDS);
    filled.extend(bands.into_iter().filter(|band| band.rows > 0));
    filled
}

impl Band {
    pub fn confidence(&self) -> f64 {
        self.confidence_sum / self.rows as f64
    }

    pub fn accuracy(&self) -> f64 {
        self.correct as f64 / self.rows as f64
    }
}
