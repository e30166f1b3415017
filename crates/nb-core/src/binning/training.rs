use std::borrow::Cow;
use std::cell::Cell;
use std::sync::atomic::{AtomicBool, Ordering};

use discretize::{Discretizer, Histogram, RankedColumn};

use crate::data::counts::Counts;
use crate::data::dataset::check_total;
use crate::data::view::RowsView;
use crate::data::weighting::WeightScale;
use crate::{Dataset, Error, Executor, Monitor, Weighting, executor};

/// The rows of a dataset to learn from. No other row has any effect on the result.
pub struct Training<'a> {
    pub(crate) data: &'a Dataset,
    pub(crate) rows: Cow<'a, [u32]>,
    pub(crate) labels: Vec<u32>,
    pub(crate) weights: Option<Vec<f64>>,
    /// Present if relative weights were brought to a scale.
    pub(crate) scale: Option<WeightScale>,
    /// Counts, unless the rows have relative weights that differ. Such a row is one observation, however heavy.
    pub(crate) weighting: Weighting,
    pub(crate) seed: u64,
    executor: Option<&'a dyn Executor>,
    monitor: Option<&'a dyn Monitor>,
    is_part: bool,
}

thread_local! {
    static HISTOGRAM: Cell<Option<Box<Histogram>>> = const { Cell::new(None) };
}

impl<'a> Training<'a> {
    /// Every row.
    pub fn new(data: &'a Dataset) -> Self {
        Self::of(data, (0..data.rows() as u32).collect(), data.weighting())
    }

    /// These rows, counted from 0.
    pub fn on_rows(data: &'a Dataset, rows: &'a [u32]) -> Result<Self, Error> {
        data.check_rows(rows)?;
        Ok(Self::of(data, Cow::Borrowed(rows), data.weighting()))
    }

    fn of(data: &'a Dataset, mut rows: Cow<'a, [u32]>, weighting: Weighting) -> Self {
        let mut weights: Option<Vec<f64>> = data.weights().map(|all| {
            rows.to_mut().retain(|&row| all[row as usize] > 0.0);
            rows.iter().map(|&row| all[row as usize]).collect()
        });
        let all_labels = data.labels.as_slice();
        let labels: Vec<u32> = rows.iter().map(|&row| all_labels[row as usize]).collect();
        let differ_from_one = |weights: &mut Vec<f64>| weights.iter().any(|&weight| weight != 1.0);
        weights = weights.take_if(differ_from_one);
        let relative = weights.as_mut().filter(|_| weighting == Weighting::Relative);
        let scale = relative.map(|weights| WeightScale::fit(weights, &labels, data.schema.classes.len()));
        weights = weights.take_if(differ_from_one);
        let weighting = if weights.is_some() { weighting } else { Weighting::Counts };
        Self { data, rows, labels, weights, scale, weighting, seed: 1, executor: None, monitor: None, is_part: false }
    }

    /// Other rows of the same dataset, with the same seed, executor and monitor.
    fn with_rows(&self, rows: Cow<'a, [u32]>, weighting: Weighting) -> Self {
        Self { seed: self.seed, executor: self.executor, monitor: self.monitor, ..Self::of(self.data, rows, weighting) }
    }

    /// Every row of another table, with the same seed, executor and monitor.
    pub(crate) fn on_table<'b>(&self, data: &'b Dataset) -> Training<'b>
    where
        'a: 'b,
    {
        Training { seed: self.seed, executor: self.executor, monitor: self.monitor, ..Training::new(data) }
    }

    /// The same rows, with their weights taken for counts whatever the dataset says.
    pub fn as_counts(&self) -> Result<Self, Error> {
        let counted = self.with_rows(self.rows.clone(), Weighting::Counts);
        check_total(counted.weights().unwrap_or_default(), Weighting::Counts).map(|()| counted)
    }

    /// The same rows sorted by their content, so that their order in the dataset has no effect on
    /// any classifier. Equal rows become neighbours, as the copies of a weighted row are.
    #[must_use]
    pub fn in_canonical_order(self) -> Self {
        let mut rows = self.rows.to_vec();
        rows.sort_unstable_by(|&a, &b| self.data.compare_rows(a, b).then(a.cmp(&b)));
        self.with_rows(Cow::Owned(rows), if self.scale.is_some() { Weighting::Relative } else { Weighting::Counts })
    }

    /// Some rows with weights of their own, for a fit within a fit. It can be cancelled, but reports no progress.
    pub(crate) fn part(&self, rows: impl Iterator<Item = (u32, f64)>) -> Self {
        let (rows, weights): (Vec<u32>, Vec<f64>) = rows.unzip();
        Self {
            labels: rows.iter().map(|&row| self.data.labels[row as usize]).collect(),
            weights: weights.iter().any(|&weight| weight != 1.0).then_some(weights),
            rows: Cow::Owned(rows),
            scale: self.scale.clone(),
            is_part: true,
            ..*self
        }
    }

    /// The dataset. Read it at [`rows`](Self::rows) only: the rest are test rows.
    pub fn data(&self) -> &'a Dataset {
        self.data
    }

    /// The training rows, as positions in the dataset. Those of weight 0 are left out.
    pub fn rows(&self) -> &[u32] {
        &self.rows
    }

    /// The class number of each of [`rows`](Self::rows).
    pub fn labels(&self) -> &[u32] {
        &self.labels
    }

    /// The weight of each of [`rows`](Self::rows), above 0; nothing if all are 1. Relative weights are scaled to the
    /// evidence that the rows hold, so they can be used as counts are.
    pub fn weights(&self) -> Option<&[f64]> {
        self.weights.as_deref()
    }

    /// The weight of one row's worth of evidence in a class.
    pub(crate) fn row_weight(&self, class: usize) -> f64 {
        self.scale.as_ref().map_or(1.0, |scale| scale.row_weights[class])
    }

    /// The weights in rows' worth of evidence. A class's conditional probabilities are the same under these, and a class
    /// that was thinned and weighted up has the rows that it really has.
    pub(crate) fn effective_weights(&self) -> Option<Cow<'_, [f64]>> {
        let weights = self.weights()?;
        let effective = |(weight, &label): (&f64, &u32)| weight / self.row_weight(label as usize);
        Some(match self.weighting {
            Weighting::Counts => weights.into(),
            Weighting::Relative => weights.iter().zip(&self.labels).map(effective).collect(),
        })
    }

    /// Whether a method is given the [effective weights](Self::effective_weights), where those differ.
    pub(crate) fn gives_effective_weights(&self, method: &dyn Discretizer) -> bool {
        self.weighting == Weighting::Relative && method.tests_counts()
    }

    pub(crate) fn weights_for(&self, method: &dyn Discretizer) -> Option<Cow<'_, [f64]>> {
        if self.gives_effective_weights(method) { self.effective_weights() } else { self.weights().map(Cow::from) }
    }

    /// What [`seed`](Self::seed) was given.
    pub fn random_seed(&self) -> u64 {
        self.seed
    }

    /// The seed of whatever a classifier draws at random. The default is 1.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Spreads the columns over the executor's threads.
    #[must_use]
    pub fn executor(self, executor: &'a dyn Executor) -> Self {
        Self { executor: Some(executor), ..self }
    }

    /// Lets the monitor follow a long fit, and stop it.
    #[must_use]
    pub fn monitor(self, monitor: &'a dyn Monitor) -> Self {
        Self { monitor: Some(monitor), ..self }
    }

    pub(crate) fn go_on(&self) -> Result<(), Error> {
        if self.monitor.is_some_and(Monitor::is_cancelled) { Err(Error::Cancelled) } else { Ok(()) }
    }

    pub(crate) fn progress(&self, done: usize, total: usize) -> Result<(), Error> {
        self.monitor.filter(|_| !self.is_part).inspect(|monitor| monitor.progress(done, total));
        self.go_on()
    }

    /// As [`map`](Self::map), but no job starts once the fit is cancelled.
    pub(crate) fn map_until_cancelled<T: Default + Send + Sync>(
        &self,
        jobs: usize,
        job: impl Fn(usize) -> T + Sync,
    ) -> Result<Vec<T>, Error> {
        let skipped = AtomicBool::new(false);
        let results = self.map(jobs, |index| {
            self.go_on().map_or_else(
                |_| {
                    skipped.store(true, Ordering::Relaxed);
                    T::default()
                },
                |()| job(index),
            )
        });
        if skipped.into_inner() { Err(Error::Cancelled) } else { Ok(results) }
    }

    pub(crate) fn classes(&self) -> usize {
        self.data.schema.classes.len()
    }

    pub(crate) fn class_weights(&self) -> Vec<f64> {
        // With few classes, a vectorised pass for each is quicker than one that waits on its own stores.
        if self.classes() <= 4 && self.weights.is_none() {
            let rows_of = |class| self.labels.iter().map(|&label| u32::from(label == class)).sum::<u32>().into();
            return (0..self.classes() as u32).map(rows_of).collect();
        }
        let counts = Counts::of_keys(self.labels.iter().map(|&label| label as usize), self.weights(), self.classes());
        (0..self.classes()).map(|class| counts.get(class)).collect()
    }

    pub(crate) fn rows_by_class(&self) -> Vec<Vec<u32>> {
        let mut by_class = vec![Vec::new(); self.classes()];
        by_class.iter_mut().for_each(|rows| rows.reserve(self.rows.len() / self.classes() * 9 / 8));
        self.rows.iter().zip(self.labels.iter()).for_each(|(&row, &label)| by_class[label as usize].push(row));
        by_class
    }

    /// The weights of [`rows_by_class`](Self::rows_by_class); nothing if all are 1.
    pub(crate) fn weights_by_class(&self) -> Option<Vec<Vec<f64>>> {
        let weights = self.weights()?;
        let mut by_class = vec![Vec::new(); self.classes()];
        weights.iter().zip(&self.labels).for_each(|(&weight, &label)| by_class[label as usize].push(weight));
        Some(by_class)
    }

    /// If the rows have [copies](crate::Copies): by row of the dataset, the weight that it and its copies have in its
    /// class. Common cases are absent.
    pub(crate) fn weights_with_copies(&self) -> Option<foldhash::HashMap<u32, f64>> {
        let originals = crate::data::copies::originals(self.data, &self.rows)?;
        let keyed = || originals.iter().enumerate().filter_map(|(at, set)| Some((at, ((*set)?, self.labels[at]))));
        let mut sums = foldhash::HashMap::default();
        keyed().for_each(|(at, key)| *sums.entry(key).or_insert(0.0) += self.weights().map_or(1.0, |all| all[at]));
        Some(keyed().map(|(at, key)| (self.rows[at], sums[&key])).collect())
    }

    pub(crate) fn view(&self) -> RowsView<'_> {
        RowsView::Stored(self.data, &self.rows)
    }

    pub(crate) fn map<T: Send + Sync>(&self, jobs: usize, job: impl Fn(usize) -> T + Sync) -> Vec<T> {
        executor::map(self.executor, jobs, job)
    }

    pub(crate) fn with_histogram<T>(&self, column: &RankedColumn, work: impl FnOnce(&mut Histogram) -> T) -> T {
        self.with_histogram_under(self.weights(), column, work)
    }

    /// The same with other weights for its rows.
    pub(crate) fn with_histogram_under<T>(
        &self,
        weights: Option<&[f64]>,
        column: &RankedColumn,
        work: impl FnOnce(&mut Histogram) -> T,
    ) -> T {
        // Taken rather than borrowed, since `work` may run a caller's discretizer.
        let mut histogram = HISTOGRAM.take().unwrap_or_default();
        histogram.refill_weighted(column, &self.rows, &self.labels, weights, self.classes());
        histogram.set_event(None);
        let result = work(&mut histogram);
        HISTOGRAM.set(Some(histogram));
        result
    }
}
