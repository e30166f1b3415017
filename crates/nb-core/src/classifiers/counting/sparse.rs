//! Those models on a sparse matrix, whose columns are too many to be attributes while it is fitted and used.

use discretize::with_class_count;

use super::model::{ColumnCounts, CountModel};
use super::{CountBayes, FeatureLogs, summed};
use crate::data::counts::Number;
use crate::data::positive::Positive;
use crate::math::cached::Cached;
use crate::{Error, MISSING, Posteriors, Threshold};

/// The most counts: features times classes.
const MOST_COUNTS: f64 = 2.5e8;

/// A number in a sparse matrix.
pub trait SparseValue: Copy {
    /// As a double.
    fn number(self) -> f64;
}

impl SparseValue for f64 {
    fn number(self) -> f64 {
        self
    }
}

impl SparseValue for i64 {
    fn number(self) -> f64 {
        self as f64
    }
}

/// A matrix in compressed rows, as SciPy holds one.
#[derive(Clone, Copy, Debug)]
pub struct SparseRows<'a, V> {
    /// Where each row starts among the entries, and where the last ends.
    pub starts: &'a [i32],
    /// Each entry's column.
    pub columns: &'a [i32],
    /// Each entry's value.
    pub values: &'a [V],
}

impl<'a, V: SparseValue> SparseRows<'a, V> {
    fn rows(self) -> impl ExactSizeIterator<Item = impl Iterator<Item = (usize, f64)>> {
        let entries = move |ends: &[i32]| {
            let own = ends[0] as usize..ends[1] as usize;
            self.columns[own.clone()]
                .iter()
                .zip(&self.values[own])
                .map(|(&column, value)| (column as usize, value.number()))
        };
        self.starts.windows(2).map(entries)
    }

    fn check(self, width: usize) -> Result<(), Error> {
        let entries = self.starts.last().map_or(0, |&last| last as usize);
        let is_laid_out = self.starts.first().is_some_and(|&first| first >= 0)
            && self.starts.is_sorted()
            && entries <= self.columns.len().min(self.values.len());
        if !is_laid_out
            || self.columns[..entries]
                .iter()
                .fold(false, |is_past, &column| is_past | (column as u32 as usize >= width))
        {
            return Err(Error::Mismatch(format!("the entries are not those of a matrix with {width} columns")));
        }
        let are_finite = self.values[..entries].iter().fold(true, |so_far, value| so_far & value.number().is_finite());
        are_finite.then_some(()).ok_or_else(|| {
            Error::Mismatch("the matrix has NaN or infinity, which is no count; write 0 there".to_owned())
        })
    }
}

/// A [`CountBayes`] that has counted the rows of sparse matrices. Its time follows their entries, and its memory their columns.
///
/// ```
/// use nb_core::{CountBayes, EventModel, SparseCounts, SparseRows};
///
/// let rows = SparseRows { starts: &[0, 1, 2], columns: &[0, 1], values: &[2.0, 1.0] };
/// let empty = SparseCounts::new(CountBayes::new(EventModel::Multinomial), 2)?;
/// let counts = empty.with_rows(rows, &["ham".to_owned(), "spam".to_owned()], &[0, 1], None)?;
/// // (3/4)² against (1/3)².
/// assert!((counts.predict(rows)?.probabilities(0)[0] - 81.0 / 97.0).abs() < 1e-12);
/// # Ok::<(), nb_core::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct SparseCounts {
    pub(crate) settings: CountBayes,
    width: usize,
    pub(crate) classes: Vec<String>,
    pub(crate) class_weights: Vec<f64>,
    /// By column and class.
    counts: Vec<f64>,
    pub(crate) shares: Option<Vec<f64>>,
    pub(crate) threshold: Option<Threshold>,
    logs: Cached<(FeatureLogs, Vec<f64>)>,
}

impl SparseCounts {
    /// For matrices with so many columns. It has no rows or classes yet.
    pub fn new(settings: CountBayes, width: usize) -> Result<Self, Error> {
        let (classes, class_weights, counts, shares, threshold, logs) = Default::default();
        settings.check().map(|()| Self { settings, width, classes, class_weights, counts, shares, threshold, logs })
    }

    /// Nothing unless every attribute is a column of counts.
    pub(crate) fn of_model(model: &CountModel, classes: &[String], class_weights: &[f64]) -> Option<Self> {
        let mut counts = Vec::new();
        for column in &model.columns {
            let ColumnCounts::Sums(sums) = column else { return None };
            counts.extend(sums.iter().map(|sum| sum.0));
        }
        let empty = Self::new(model.settings, model.columns.len()).ok()?;
        Some(Self { classes: classes.to_vec(), class_weights: class_weights.to_vec(), counts, ..empty })
    }

    pub(crate) fn model(&self) -> CountModel {
        let sums = |own: &[f64]| ColumnCounts::Sums(own.iter().copied().map(Number).collect());
        CountModel {
            settings: self.settings,
            columns: self.counts.chunks_exact(self.classes.len()).map(sums).collect(),
            features: Cached::default(),
        }
    }

    /// The same after further rows. Each row's label is a place in `classes`, or [`MISSING`]; a class needs no row.
    /// New classes end any class shares and threshold.
    pub fn with_rows<V: SparseValue>(
        &self,
        rows: SparseRows<'_, V>,
        classes: &[String],
        labels: &[u32],
        weights: Option<&[f64]>,
    ) -> Result<Self, Error> {
        rows.check(self.width)?;
        let count = rows.rows().len();
        if labels.len() != count
            || weights.is_some_and(|weights| weights.len() != count)
            || labels.iter().any(|&label| label != MISSING && label as usize >= classes.len())
        {
            return Err(Error::Mismatch(format!("each of the {count} rows needs one label and one weight")));
        }
        for &weight in weights.unwrap_or_default() {
            Error::check((0.0..=1e18).contains(&weight), "a row's weight", "from 0 to 1e18", weight)?;
        }
        let mut grown = self.with_classes(classes)?;
        let places = Vec::from_iter(classes.iter().filter_map(|name| grown.classes.binary_search(name).ok()));
        let (all, settings, mut ends) = (grown.classes.len(), self.settings, [0.0_f64; 2]);
        for (at, (entries, &label)) in rows.rows().zip(labels).enumerate().filter(|row| *row.1.1 != MISSING) {
            let (class, weight) = (places[label as usize], weights.map_or(1.0, |weights| weights[at]));
            grown.class_weights[class] += weight;
            for (column, count) in entries {
                let value = settings.value(count);
                if value < ends[0] || value > ends[1] {
                    ends = [ends[0].min(value), ends[1].max(value)];
                }
                grown.counts[column * all + class] += weight * value;
            }
        }
        settings.check_values(ends, || "the matrix".to_owned())?;
        if grown.class_weights.iter().sum::<f64>() > 0.0 {
            Ok(grown)
        } else {
            Err(Error::Mismatch("every row has no class, or the weight zero".to_owned()))
        }
    }

    fn with_classes(&self, further: &[String]) -> Result<Self, Error> {
        let classes =
            Vec::from_iter(std::collections::BTreeSet::from_iter(self.classes.iter().chain(further).cloned()));
        if classes == self.classes {
            return Ok(Self { logs: Cached::default(), ..self.clone() });
        }
        let what = || format!("counting {} columns by {} classes", self.width, classes.len());
        Error::check_size(self.width as f64 * classes.len() as f64, MOST_COUNTS, "counts", "use fewer columns", what)?;
        let (mut counts, mut class_weights) = (vec![0.0; self.width * classes.len()], vec![0.0; classes.len()]);
        for (old, new) in self.classes.iter().filter_map(|name| classes.binary_search(name).ok()).enumerate() {
            class_weights[new] = self.class_weights[old];
            (0..self.width).for_each(|column| {
                counts[column * classes.len() + new] = self.counts[column * self.classes.len() + old]
            });
        }
        Ok(Self { classes, class_weights, counts, ..Self::new(self.settings, self.width)? })
    }

    /// The same with this prior by class, in place of its own.
    pub fn with_prior(self, prior: &[f64]) -> Result<Self, Error> {
        let total: f64 = prior.iter().sum();
        if prior.len() != self.classes.len()
            || !prior.iter().all(|share| (0.0..f64::INFINITY).contains(share))
            || total == 0.0
        {
            return Err(Error::Mismatch(format!(
                "the prior needs a share from 0 up for each of the {} classes",
                self.classes.len()
            )));
        }
        Ok(Self { shares: Some(prior.iter().map(|share| share / total).collect()), ..self })
    }

    /// The number of columns.
    pub fn width(&self) -> usize {
        self.width
    }

    /// Its classes, sorted.
    pub fn classes(&self) -> &[String] {
        &self.classes
    }

    /// The positive class by [the usual rule](crate::Dataset::positive).
    pub fn positive(&self) -> Option<usize> {
        Positive::by_default(&self.classes, &self.class_weights).map(|positive| positive.class)
    }

    /// The threshold of the model that it came from.
    pub fn threshold(&self) -> Option<Threshold> {
        self.threshold
    }

    /// The summed weight of each class's rows.
    pub fn class_weights(&self) -> &[f64] {
        &self.class_weights
    }

    /// By column and class, the weighted sum of the values.
    pub fn counts(&self) -> &[f64] {
        &self.counts
    }

    /// By class.
    pub fn log_prior(&self) -> Vec<f64> {
        let own = || self.settings.log_prior(&self.class_weights, |_| true);
        self.shares.as_ref().map_or_else(own, |shares| shares.iter().map(|&share| libm::log(share)).collect())
    }

    /// The logarithms, and by class what a row of zeros adds.
    fn logs(&self) -> &(FeatureLogs, Vec<f64>) {
        self.logs.get(|| {
            let logs = self.settings.logs(&self.counts, &self.class_weights);
            let absent = summed(&logs.absent, self.classes.len());
            (logs, absent)
        })
    }

    /// By column and class, the logarithm of its probability; for the complement, its weight.
    pub fn feature_logs(&self) -> Vec<f64> {
        let FeatureLogs { each, absent } = &self.logs().0;
        each.iter().enumerate().map(|(at, log)| log + absent.get(at).unwrap_or(&0.0)).collect()
    }

    /// The rows' log scores before they are normalised, row after row.
    pub fn joint_logs<V: SparseValue>(&self, rows: SparseRows<'_, V>) -> Result<Vec<f64>, Error> {
        rows.check(self.width)?;
        if self.classes.is_empty() {
            return Err(Error::NoRows);
        }
        let ((logs, absent), settings) = (self.logs(), self.settings);
        let start = Vec::from_iter(self.log_prior().iter().zip(absent).map(|(prior, absent)| prior + absent));
        let mut scores = start.repeat(rows.rows().len());
        with_class_count!(self.classes.len(), k => {
            for (scores, entries) in scores.chunks_exact_mut(k).zip(rows.rows()) {
                if let [first, second] = scores {
                    // Held in registers, the sums need not wait on their own stores.
                    let add = |sums: [f64; 2], (column, count): (usize, f64)| {
                        let (own, value) = (&logs.each[2 * column..][..2], settings.value(count));
                        [sums[0] + value * own[0], sums[1] + value * own[1]]
                    };
                    [*first, *second] = entries.fold([*first, *second], add);
                    continue;
                }
                for (column, count) in entries {
                    let value = settings.value(count);
                    scores.iter_mut().zip(&logs.each[column * k..][..k]).for_each(|(score, log)| *score += value * log);
                }
            }
        });
        Ok(scores)
    }

    /// Classifies rows.
    pub fn predict<V: SparseValue>(&self, rows: SparseRows<'_, V>) -> Result<Posteriors, Error> {
        Ok(Posteriors::new(
            self.joint_logs(rows)?,
            self.shares.as_deref().unwrap_or(&self.class_weights),
            self.threshold,
        ))
    }
}
