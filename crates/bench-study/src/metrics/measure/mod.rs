//! Scores of one trial's predictions, as scikit-learn defines them.

mod levels;

pub use levels::{Decile, Levels, ThresholdCounts};
use nb_core::{Dataset, Model, Posteriors, Response, Weighting};

/// Log loss takes a smaller probability for this.
pub const LEAST_PROBABILITY: f64 = 1e-15;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Measure {
    Accuracy,
    LogLoss,
    BalancedAccuracy,
    MacroF1,
    Kappa,
    Brier,
    Auc,
    Gini,
    Ks,
    AveragePrecision,
    Precision,
    Recall,
    F1,
}

pub const MEASURES: usize = 13;

/// Each measure with its name in configs and columns, and its title in running text.
const NAMED: ByMeasure<(Measure, &str, &str)> = [
    (Measure::Accuracy, "accuracy", "accuracy"),
    (Measure::LogLoss, "log_loss", "log loss"),
    (Measure::BalancedAccuracy, "balanced_accuracy", "balanced accuracy"),
    (Measure::MacroF1, "macro_f1", "macro F1"),
    (Measure::Kappa, "kappa", "kappa"),
    (Measure::Brier, "brier", "Brier score"),
    (Measure::Auc, "auc", "AUC"),
    (Measure::Gini, "gini", "Gini"),
    (Measure::Ks, "ks", "KS"),
    (Measure::AveragePrecision, "average_precision", "average precision"),
    (Measure::Precision, "precision", "precision"),
    (Measure::Recall, "recall", "recall"),
    (Measure::F1, "f1", "F1"),
];

/// In the order of [`Measure::all`].
pub type ByMeasure<T> = [T; MEASURES];

impl Measure {
    pub fn all() -> ByMeasure<Self> {
        NAMED.map(|named| named.0)
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::all().into_iter().find(|measure| measure.name() == name)
    }

    pub fn name(self) -> &'static str {
        NAMED[self as usize].1
    }

    pub fn title(self) -> &'static str {
        NAMED[self as usize].2
    }

    /// A score turned so that more is better.
    pub fn merit(self, score: f64) -> f64 {
        if matches!(self, Self::LogLoss | Self::Brier) { -score } else { score }
    }

    pub fn is_costly(self) -> bool {
        matches!(self, Self::Brier | Self::Auc | Self::Gini | Self::Ks | Self::AveragePrecision)
    }

    /// Whether it speaks of the positive class.
    pub fn needs_positive(self) -> bool {
        matches!(self, Self::Ks | Self::AveragePrecision | Self::Precision | Self::Recall | Self::F1)
    }

    /// The least that a classifier must give for it.
    pub fn needs(self) -> Response {
        match self {
            Self::LogLoss | Self::Brier => Response::Probabilities,
            Self::Auc | Self::Gini | Self::Ks | Self::AveragePrecision => Response::Scores,
            _ => Response::Classes,
        }
    }

    pub fn is_mean_over_rows(self) -> bool {
        matches!(self, Self::Accuracy | Self::LogLoss | Self::Brier)
    }
}

/// The cells of a confusion matrix that are not 0, as (actual, predicted, rows). A row counts by its weight.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Confusion(pub Vec<(u32, u32, f64)>);

impl Confusion {
    pub fn rows(&self) -> f64 {
        self.0.iter().map(|cell| cell.2).sum()
    }

    pub fn correct(&self) -> f64 {
        self.0.iter().filter(|cell| cell.0 == cell.1).fold(0.0, |sum, cell| sum + cell.2)
    }

    /// Each class against the rest.
    pub fn outcomes(&self, classes: usize) -> Vec<ThresholdCounts> {
        let mut all = vec![ThresholdCounts::default(); classes];
        let rows = self.rows();
        for &(actual, predicted, rows) in &self.0 {
            if actual == predicted {
                all[actual as usize].true_positive += rows;
            } else {
                all[actual as usize].false_negative += rows;
                all[predicted as usize].false_positive += rows;
            }
        }
        all.iter_mut().for_each(|class| class.true_negative = (rows - class.rows()).max(0.0));
        all
    }

    /// Balanced accuracy, macro F1 and kappa. Kappa is NaN where chance agreement is certain.
    pub fn class_measures(&self, classes: usize) -> [f64; 3] {
        let mut by_class = vec![[0.0; 3]; classes];
        for &(actual, predicted, rows) in &self.0 {
            by_class[actual as usize][0] += rows;
            by_class[predicted as usize][1] += rows;
            by_class[actual as usize][2] += if actual == predicted { rows } else { 0.0 };
        }
        let recalls = by_class.iter().map(|[actual, _, hits]| hits / actual);
        let f1s = by_class.iter().map(|[actual, predicted, hits]| 2.0 * hits / (actual + predicted));
        let rows: f64 = by_class.iter().map(|class| class[0]).sum();
        let chance = by_class.iter().map(|[actual, predicted, _]| actual * predicted).sum::<f64>() / (rows * rows);
        [mean_of_defined(recalls), mean_of_defined(f1s), (self.correct() / rows - chance) / (1.0 - chance)]
    }
}

fn mean_of_defined(values: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) =
        values.filter(|value| !value.is_nan()).fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}

pub const CONFIDENCE_BANDS: usize = 10;

/// The rows whose predicted class had a probability in one tenth of the range.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Band {
    pub decile: u8,
    pub rows: f64,
    pub correct: f64,
    pub confidence_sum: f64,
}

impl Band {
    pub fn confidence(&self) -> f64 {
        self.confidence_sum / self.rows
    }

    pub fn accuracy(&self) -> f64 {
        self.correct / self.rows
    }
}

/// By class, what a training row's weight is multiplied by to give the classes their true shares.
pub fn class_scales(model: &Model) -> Vec<f64> {
    let rows = model.class_weights();
    let total = model.class_weights().iter().sum::<f64>();
    let scale = |class: usize| {
        model.class_shares().filter(|_| rows[class] > 0.0).map_or(1.0, |shares| shares[class] * total / rows[class])
    };
    (0..rows.len()).map(scale).collect()
}

/// The weights of some of a model's training rows, in the population that it is meant for.
pub fn population_weights(model: &Model, data: &Dataset, rows: &[u32]) -> Vec<f64> {
    let scales = class_scales(model);
    let weight = |row: usize| data.weights().map_or(1.0, |all| all[row]) * scales[data.labels()[row] as usize];
    rows.iter().map(|&row| weight(row as usize)).collect()
}

/// Brings relative weights to a mean of 1 over the rows that have any. Gives the squares that variances go by.
pub fn normalise(weights: &mut [f64], weighting: Weighting) -> Vec<f64> {
    if weighting == Weighting::Counts {
        return weights.to_vec();
    }
    let heaviest = weights.iter().copied().fold(0.0, f64::max);
    let rows = weights.iter().filter(|&&weight| weight > 0.0).count() as f64;
    let mean = weights.iter().map(|weight| weight / heaviest).sum::<f64>() / rows;
    weights.iter_mut().for_each(|weight| *weight = *weight / heaviest / mean);
    weights.iter().map(|weight| weight * weight).collect()
}

/// Labelled rows with a classifier's answer to them.
#[derive(Clone, Copy)]
pub struct Answered<'a> {
    pub actual: &'a [u32],
    pub weights: Option<&'a [f64]>,
    pub answer: &'a Posteriors,
}

impl<'a> Answered<'a> {
    pub fn weight(self) -> f64 {
        self.weights.map_or(self.actual.len() as f64, |weights| weights.iter().sum())
    }

    /// Whether the classifier gave what the measure needs.
    pub fn allows(self, measure: Measure) -> bool {
        self.answer.response() >= measure.needs()
    }

    /// Each row's number, class and weight.
    pub fn rows(self) -> impl Iterator<Item = (usize, u32, f64)> + Clone + 'a {
        let weight = move |row: usize| self.weights.map_or(1.0, |weights| weights[row]);
        self.actual.iter().enumerate().map(move |(row, &label)| (row, label, weight(row)))
    }

    pub fn confusion(self) -> Confusion {
        let mut cells: Vec<(u32, u32, f64)> = Vec::with_capacity(2 * self.answer.classes());
        cells.extend((0..self.answer.classes() as u32).map(|class| (class, class, 0.0)));
        let mut errors = Vec::new();
        for ((_, actual, weight), &predicted) in self.rows().zip(self.answer.predicted()) {
            if actual == predicted {
                cells[actual as usize].2 += weight
            } else {
                errors.push((actual, predicted, weight))
            }
        }
        errors.sort_by_key(|error| (error.0, error.1));
        let runs = errors.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1));
        cells.extend(runs.map(|run| (run[0].0, run[0].1, run.iter().map(|error| error.2).sum())));
        cells.retain(|cell| cell.2 > 0.0);
        Confusion(cells)
    }

    #[inline]
    pub fn own_probability(self, row: usize, label: u32) -> f64 {
        self.answer.probabilities(row)[label as usize].max(LEAST_PROBABILITY)
    }

    /// NaN without probabilities.
    pub fn log_loss(self) -> f64 {
        if !self.allows(Measure::LogLoss) {
            return f64::NAN;
        }
        let own = |row: usize, label: u32| self.own_probability(row, label);
        // Sixteen probabilities clipped at 1e-15 multiply without underflow, and share one logarithm.
        let block_loss = |(block, labels): (usize, &[u32])| {
            -libm::log(labels.iter().enumerate().map(|(at, &label)| own(16 * block + at, label)).product())
        };
        let loss: f64 = match self.weights {
            None => self.actual.chunks(16).enumerate().map(block_loss).sum(),
            Some(_) => self.rows().map(|(row, label, weight)| -weight * libm::log(own(row, label))).sum(),
        };
        loss / self.weight() + 0.0
    }

    /// Summed over the classes.
    pub fn squared_error(self, row: usize, label: u32) -> f64 {
        (0..).zip(self.answer.probabilities(row)).map(|(class, p)| (p - f64::from(class == label)).powi(2)).sum()
    }

    /// With two classes, the Brier score counts only one.
    pub fn brier_scale(self) -> f64 {
        if self.answer.classes() == 2 { 2.0 } else { 1.0 }
    }

    pub fn brier(self) -> f64 {
        let errors = self.rows().map(|(row, label, weight)| weight * self.squared_error(row, label));
        errors.sum::<f64>() / self.weight() / self.brier_scale()
    }

    /// Each distinct probability or score of a class, rising, with the weight of its rows and of the others' there.
    pub fn by_probability(self, class: usize) -> Vec<(f64, f64, f64)> {
        let scored = |(row, label, weight): (usize, u32, f64)| {
            let own = if label as usize == class { weight } else { 0.0 };
            (self.answer.scores(row)[class], own, weight - own)
        };
        let mut levels: Vec<(f64, f64, f64)> = self.rows().filter(|row| row.2 > 0.0).map(scored).collect();
        levels.sort_by(|a, b| a.0.total_cmp(&b.0));
        levels.dedup_by(|next, level| {
            let tied = next.0 == level.0;
            if tied {
                (level.1, level.2) = (level.1 + next.1, level.2 + next.2);
            }
            tied
        });
        levels
    }

    /// The second class against the first, or else the mean of each class against the rest.
    /// NaN if the rows have one class.
    pub fn auc(self) -> f64 {
        let against_rest = |class: usize| {
            let mut wins = 0.0;
            let mut positives = 0.0;
            let mut negatives = 0.0;
            for (_, own, others) in self.by_probability(class) {
                wins += own * (negatives + others / 2.0);
                (positives, negatives) = (positives + own, negatives + others);
            }
            wins / (negatives * positives)
        };
        let classes = self.answer.classes();
        mean_of_defined((usize::from(classes == 2)..classes).map(against_rest))
    }

    /// Any one measure; NaN where it is not defined.
    pub fn measure(self, measure: Measure, positive: Option<usize>) -> f64 {
        let classes = self.answer.classes();
        let of_class = |figure: fn(ThresholdCounts) -> f64| {
            positive.map_or(f64::NAN, |class| figure(self.confusion().outcomes(classes)[class]))
        };
        let of_ranking =
            |figure: fn(&Levels) -> f64| positive.map_or(f64::NAN, |class| figure(&Levels::new(self, class)));
        match measure {
            _ if !self.allows(measure) => f64::NAN,
            Measure::Accuracy => self.confusion().correct() / self.weight(),
            Measure::LogLoss => self.log_loss(),
            Measure::BalancedAccuracy => self.confusion().class_measures(classes)[0],
            Measure::MacroF1 => self.confusion().class_measures(classes)[1],
            Measure::Kappa => self.confusion().class_measures(classes)[2],
            Measure::Brier => self.brier(),
            Measure::Auc => self.auc(),
            Measure::Gini => 2.0 * self.auc() - 1.0,
            Measure::Ks => of_ranking(Levels::ks),
            Measure::AveragePrecision => of_ranking(Levels::average_precision),
            Measure::Precision => of_class(ThresholdCounts::precision),
            Measure::Recall => of_class(ThresholdCounts::recall),
            Measure::F1 => of_class(ThresholdCounts::f1),
        }
    }

    /// The bands that have rows; none without probabilities.
    pub fn calibration(self) -> Vec<Band> {
        if self.answer.response() < Response::Probabilities {
            return Vec::new();
        }
        let mut bands: [Band; CONFIDENCE_BANDS] =
            std::array::from_fn(|decile| Band { decile: decile as u8, ..Band::default() });
        for ((row, actual, weight), &predicted) in self.rows().zip(self.answer.predicted()) {
            let confidence = self.answer.probabilities(row)[predicted as usize];
            let band = &mut bands[((confidence * CONFIDENCE_BANDS as f64) as usize).min(CONFIDENCE_BANDS - 1)];
            band.rows += weight;
            band.correct += weight * f64::from(actual == predicted);
            band.confidence_sum += weight * confidence;
        }
        let mut filled = Vec::with_capacity(CONFIDENCE_BANDS);
        filled.extend(bands.into_iter().filter(|band| band.rows > 0.0));
        filled
    }
}
