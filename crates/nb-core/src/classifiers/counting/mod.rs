//! Multinomial, complement and Bernoulli naive Bayes, with scikit-learn's conventions.

pub(crate) mod model;
pub(crate) mod sparse;

use discretize::with_class_count;
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::math::double::Logs;
use crate::text::vocabulary::LEAST_WORD_ROWS;

/// Stands in for an `alpha` of 0, whose logarithms would not be finite.
const LEAST_ALPHA: f64 = 1e-10;

/// How a row's counts are taken to come about. McCallum and Nigam (1998), "A Comparison of Event Models for Naive Bayes Text Classification".
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum EventModel {
    /// Each count is of draws from the class's distribution over the features.
    Multinomial,
    /// A feature speaks against the classes without which it is common. Rennie, Shih, Teevan and Karger (2003),
    /// "Tackling the Poor Assumptions of Naive Bayes Text Classifiers". It has no prior.
    Complement {
        /// Whether each class's logarithms are divided by their sum.
        norm: bool,
    },
    /// Each feature is there or not, and both are evidence.
    Bernoulli {
        /// A count above this is there. Without it, the counts are 0 and 1 already.
        binarize: Option<f64>,
    },
}

/// Naive Bayes on counts. Each word, each category and each column of numbers is one feature. Weights are counts.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct CountBayes {
    /// Which of the three it is.
    pub events: EventModel,
    /// What is added to each count. The default is 1.
    pub alpha: f64,
    /// Whether the prior is the class frequencies, as by default, and not uniform.
    pub fit_prior: bool,
    /// A word from fewer training rows is not stored. The default is 5.
    pub min_rows: f64,
}

/// By feature and class.
#[derive(Debug, Default)]
struct FeatureLogs {
    /// What each unit of a feature's value adds.
    each: Vec<f64>,
    /// For Bernoulli's model, what a feature adds at 0.
    absent: Vec<f64>,
}

impl CountBayes {
    /// With the default settings.
    pub fn new(events: EventModel) -> Self {
        Self { events, alpha: 1.0, fit_prior: true, min_rows: LEAST_WORD_ROWS }
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        Error::check((0.0..=1e12).contains(&self.alpha), "alpha", "from 0 to 1e12", self.alpha)?;
        Error::check((0.0..=1e12).contains(&self.min_rows), "min-rows", "from 0 to 1e12", self.min_rows)?;
        let EventModel::Bernoulli { binarize: Some(limit) } = self.events else { return Ok(()) };
        Error::check((0.0..f64::INFINITY).contains(&limit), "binarize", "0 or more, and finite", limit)
    }

    pub(crate) fn name(&self) -> &'static str {
        match self.events {
            EventModel::Multinomial => "multinomial",
            EventModel::Complement { .. } => "complement",
            EventModel::Bernoulli { .. } => "bernoulli",
        }
    }

    /// What a count is worth.
    #[inline(always)]
    fn value(&self, count: f64) -> f64 {
        if let EventModel::Bernoulli { binarize: Some(limit) } = self.events { f64::from(count > limit) } else { count }
    }

    /// Refuses the least and the greatest of some training values, if they are no counts.
    fn check_values(&self, [least, most]: [f64; 2], of: impl Fn() -> String) -> Result<(), Error> {
        let is_flag = matches!(self.events, EventModel::Bernoulli { .. });
        let cause = match () {
            // scikit-learn asks for these very words.
            () if least < 0.0 => format!("Negative values in data: {} has {least}", of()),
            () if most > if is_flag { 1.0 } else { 1e18 } => format!("{} has {most}", of()),
            () => return Ok(()),
        };
        let wanted = if is_flag { "0 and 1, unless binarize is given" } else { "counts" };
        Err(Error::Mismatch(format!("{cause}, and {} takes {wanted}; use naive-bayes for other numbers", self.name())))
    }

    /// A class that training does not know has minus infinity.
    fn log_prior(&self, class_weights: &[f64], is_known: impl Fn(usize) -> bool) -> Vec<f64> {
        let (total, known) =
            (class_weights.iter().sum::<f64>(), (0..class_weights.len()).filter(|&class| is_known(class)).count());
        let prior = |(class, weight): (usize, &f64)| match self.events {
            _ if !is_known(class) => f64::NEG_INFINITY,
            EventModel::Complement { .. } => 0.0,
            _ if self.fit_prior => libm::log(*weight) - libm::log(total),
            _ => -libm::log(known as f64),
        };
        class_weights.iter().enumerate().map(prior).collect()
    }

    /// From `counts` by feature and class.
    fn logs(&self, counts: &[f64], class_weights: &[f64]) -> FeatureLogs {
        let (alpha, classes, logs) =
            (if self.alpha > 0.0 { self.alpha } else { LEAST_ALPHA }, class_weights.len(), Logs::new());
        // Most words are rare, so most counts are small whole numbers.
        let of_small: [f64; 64] = std::array::from_fn(|count| logs.of(count as f64 + alpha));
        let log = |count: f64| match count as u8 {
            small @ ..64 if f64::from(small) == count => of_small[usize::from(small)],
            _ => logs.of(count + alpha),
        };
        let shares = |mut counts: Vec<f64>| {
            let added = alpha * (counts.len() / classes) as f64;
            let totals = Vec::from_iter(summed(&counts, classes).iter().map(|total| libm::log(total + added)));
            replace(&mut counts, &totals, |count, total| log(count) - total);
            counts
        };
        let mut all = counts.to_vec();
        match self.events {
            EventModel::Multinomial => FeatureLogs { each: shares(all), absent: Vec::new() },
            EventModel::Complement { norm } => {
                with_class_count!(classes, k => for own in all.chunks_exact_mut(k) {
                    let total: f64 = own.iter().sum();
                    own.iter_mut().for_each(|own| *own = (total - *own).max(0.0));
                });
                let mut each = shares(all);
                let divisors = if norm { summed(&each, classes) } else { vec![-1.0; classes] };
                replace(&mut each, &divisors, |log, by| if by == 0.0 { 0.0 } else { log / by });
                FeatureLogs { each, absent: Vec::new() }
            }
            EventModel::Bernoulli { .. } => {
                let totals = Vec::from_iter(class_weights.iter().map(|rows| libm::log(rows + 2.0 * alpha)));
                replace(&mut all, class_weights, |count, rows| log((rows - count).max(0.0)));
                let odds = counts.iter().zip(&all).map(|(&count, without)| log(count) - without).collect();
                replace(&mut all, &totals, |without, total| without - total);
                FeatureLogs { each: odds, absent: all }
            }
        }
    }
}

/// Replaces each number, by feature and class, with what follows from it and from its class's.
fn replace(all: &mut [f64], by_class: &[f64], of: impl Fn(f64, f64) -> f64) {
    with_class_count!(by_class.len(), k => for own in all.chunks_exact_mut(k) {
        own.iter_mut().zip(&by_class[..k]).for_each(|(own, &other)| *own = of(*own, other));
    });
}

/// By class, the sum of some numbers by feature and class.
fn summed(logs: &[f64], classes: usize) -> Vec<f64> {
    let mut sums = vec![0.0; classes];
    with_class_count!(classes, k => for own in logs.chunks_exact(k) {
        sums[..k].iter_mut().zip(own).for_each(|(sum, own)| *sum += own);
    });
    sums
}
