//! Everything that a report shows, worked out in one pass over the stored trials.

mod cell;
mod comparisons;
mod stability;

pub use cell::CellSummary;
use cell::Tallying;
pub use comparisons::{Leak, PairedTest};
use rayon::prelude::*;
pub use stability::{ColumnStability, SLOTS};

use crate::error::{Error, Result};
use crate::experiment::{Cell, Plan, Trial};
use crate::stats::Comparison;
use crate::store::Stored;

/// Trials are read, decoded and rendered this many bytes at a time, so memory stays flat.
const WINDOW_BYTES: usize = 4 << 20;

pub struct Summary<'a> {
    pub plan: &'a Plan,
    /// By dataset, pipeline and ratio.
    pub cells: Vec<CellSummary>,
    pub tests: Vec<PairedTest>,
    pub leaks: Vec<Leak>,
    /// Of the honest pipelines that have every score, if there are two.
    pub ranking: Option<Comparison>,
}

/// A stored trial with its scores.
pub struct Row<'a> {
    pub cell: &'a Cell,
    /// The cell's position in the plan.
    pub cell_index: usize,
    pub split: u32,
    pub trial: Trial,
    /// In the order of `Measure::ALL`; NaN where there is none.
    pub measures: [f64; 7],
}

impl<'a> Row<'a> {
    fn decode(plan: &Plan, cells: &'a [Cell], (cell_index, split, bytes): &(usize, u32, Vec<u8>)) -> Result<Self> {
        let cell = &cells[*cell_index];
        let dataset = &plan.datasets[cell.dataset];
        let classes = dataset.classes.len();
        let fits = |trial: &Trial| {
            let Ok(scores) = &trial.outcome else { return true };
            let pairs =
                scores.confusion.0.iter().map(|cell| (cell.0, cell.1)).chain(scores.predictions.iter().copied());
            pairs.into_iter().all(|(actual, predicted)| (actual.max(predicted) as usize) < classes)
        };
        let trial = Stored::decode(bytes)
            .filter(fits)
            .ok_or_else(|| Error::input("a stored trial does not fit study.json; run the study again with --fresh"))?;
        let measures = trial.outcome.as_ref().map_or([f64::NAN; 7], |scores| scores.measures(trial.test_rows, classes));
        Ok(Self { cell, cell_index: *cell_index, split: *split, trial, measures })
    }
}

impl<'a> Summary<'a> {
    /// Also has `render` turn the trials into text, in parallel, and hands that to `write` in order.
    pub fn build<T: Default + Send>(
        plan: &'a Plan,
        stored: &mut Stored,
        render: impl Fn(&Row<'_>, &mut T) + Sync,
        mut write: impl FnMut(T) -> Result<()>,
    ) -> Result<Self> {
        let cells = plan.cells();
        let mut summary = Self { plan, cells: Vec::new(), tests: Vec::new(), leaks: Vec::new(), ranking: None };
        let mut places = cells
            .iter()
            .enumerate()
            .flat_map(|(index, cell)| (0..cell.splits).map(move |split| (index, split)))
            .peekable();
        let (mut tallying, mut dataset_scores) = (Tallying::default(), Vec::new());
        while places.peek().is_some() {
            let (mut window, mut weight) = (Vec::new(), 0);
            while let Some((index, split)) = places.next_if(|_| weight < WINDOW_BYTES) {
                let bytes = stored.read(cells[index].key, split)?;
                weight += 256
                    + bytes.len()
                    + if plan.save.splits { 4 * plan.datasets[cells[index].dataset].rows as usize } else { 0 };
                window.push((index, split, bytes));
            }
            let decode = |chunk: &[(usize, u32, Vec<u8>)]| {
                let rows: Vec<Row<'_>> =
                    chunk.iter().map(|record| Row::decode(plan, &cells, record)).collect::<Result<_>>()?;
                let mut text = T::default();
                rows.iter().for_each(|row| render(row, &mut text));
                Ok((rows, text))
            };
            for (rows, text) in window.par_chunks(128).map(decode).collect::<Result<Vec<_>>>()? {
                write(text)?;
                for row in rows {
                    tallying.add(plan, &row);
                    if row.split + 1 == row.cell.splits {
                        let (cell, scores) = std::mem::take(&mut tallying).finish(plan, *row.cell);
                        summary.cells.push(cell);
                        dataset_scores.push(scores);
                    }
                    if dataset_scores.len() == summary.cells_per_dataset() {
                        summary.compare_within(row.cell.dataset, &std::mem::take(&mut dataset_scores));
                    }
                }
            }
        }
        summary.ranking = summary.rank();
        Ok(summary)
    }

    pub fn ratios(&self) -> usize {
        self.plan.keys.len() / (self.plan.datasets.len() * self.plan.pipelines.len())
    }

    fn cells_per_dataset(&self) -> usize {
        self.plan.keys.len() / self.plan.datasets.len()
    }

    /// One for each ratio.
    pub fn cells_of(&self, dataset: usize, pipeline: usize) -> &[CellSummary] {
        &self.cells[dataset * self.cells_per_dataset() + pipeline * self.ratios()..][..self.ratios()]
    }

    /// The cell at the largest ratio, which stands for the others where there is room for only one.
    pub fn main_cell(&self, dataset: usize, pipeline: usize) -> &CellSummary {
        let cells = self.cells_of(dataset, pipeline);
        cells.iter().fold(&cells[0], |largest, cell| if cell.cell.ratio > largest.cell.ratio { cell } else { largest })
    }

    /// The ranking measure's mean over the ratios; NaN if a trial failed.
    pub fn score(&self, dataset: usize, pipeline: usize) -> f64 {
        let cells = self.cells_of(dataset, pipeline);
        cells
            .iter()
            .map(|cell| if cell.failed == 0 { cell.spread(self.plan.rank_by).mean } else { f64::NAN })
            .sum::<f64>()
            / cells.len() as f64
    }

    pub fn honest_pipelines(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.plan.pipelines.len()).filter(|&pipeline| self.plan.pipelines[pipeline].leaky_twin_of.is_none())
    }

    /// The honest pipelines without a failure on a dataset, best first.
    pub fn best_first(&self, dataset: usize) -> Vec<usize> {
        let merit = |pipeline: usize| self.plan.rank_by.merit(self.score(dataset, pipeline));
        let mut pipelines: Vec<usize> = self.honest_pipelines().filter(|&pipeline| !merit(pipeline).is_nan()).collect();
        pipelines.sort_by(|&a, &b| merit(b).total_cmp(&merit(a)));
        pipelines
    }

    /// For each way of fitting cuts, the first honest pipeline that shows its stability on a dataset.
    pub fn distinct_binnings(&self, dataset: usize) -> Vec<usize> {
        let mut seen = foldhash::HashSet::default();
        let shows = |&pipeline: &usize| {
            !self.main_cell(dataset, pipeline).stability.is_empty()
                && seen.insert(&self.plan.pipelines[pipeline].discretizer)
        };
        self.honest_pipelines().filter(shows).collect()
    }

    pub fn failures(&self) -> u64 {
        self.cells.iter().map(|cell| u64::from(cell.failed)).sum()
    }
}
