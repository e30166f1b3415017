//! What a model says of itself, and of one row.

use std::path::PathBuf;
use std::sync::Arc;

use bench_study::{Destination, SavedModel};
use pyo3::prelude::*;
use serde_json::json;

use crate::convert::problems::warn;
use crate::convert::sheets::{RenderedTable, json, shown};
use crate::convert::table::PyTable;
use crate::model::PyModel;
use crate::work::Work;

#[pyclass(frozen, module = "tabayes._native")]
pub struct Explainer(Arc<SavedModel>);

#[pymethods]
impl Explainer {
    #[new]
    fn new(model: &PyModel) -> Self {
        Self(Arc::clone(&model.0))
    }

    fn importances(&self, py: Python<'_>) -> Option<Vec<f64>> {
        py.detach(|| self.0.importances())
    }

    /// The words that count most for each class: their column, class, spelling, rows and lead.
    fn words(&self, most: usize) -> Vec<(&str, usize, String, f64, f64)> {
        let (model, mut all) = (self.0.model(), Vec::new());
        for (at, attribute) in model.schema().attributes().iter().enumerate() {
            for (class, words) in model.telling_words(at, most).into_iter().enumerate() {
                all.extend(words.into_iter().map(|own| (attribute.name(), class, own.word, own.rows, own.lead)));
            }
        }
        all
    }

    /// The arithmetic for a row counted from 1: as JSON, with what a page shows of it, and as tables.
    fn row<'py>(
        &self,
        py: Python<'py>,
        table: PyTable,
        row: usize,
        work: Work,
    ) -> PyResult<(Bound<'py, PyAny>, Vec<RenderedTable>)> {
        let saved = Arc::clone(&self.0);
        let (figures, tables, warnings) = work.run(py, move |_| {
            let explained = saved.explain_row(&table.source, &table.options, row)?;
            let tables = explained.part_tables().chain([explained.result_table()]).map(|table| shown(&table)).collect();
            let bars = explained.bars().into_iter().map(|bar| json!([bar.label, bar.odds, bar.start, bar.length]));
            let mut figures = explained.json();
            figures["shown"] = json!({
                "verdict": ([explained.verdict("The row")].into_iter().chain(explained.score()).collect::<Vec<_>>().join(" ")),
                "ranked": explained.ranked_classes(), "bars": Vec::from_iter(bars), "is_by_hand": explained.is_by_hand(),
                "lines": Vec::from_iter(explained.marked_texts().iter().map(bench_study::MarkedText::line)),
                "waterfall": explained.waterfall()?.svg(),
            });
            Ok((figures, tables, explained.warnings))
        })?;
        warn(py, &warnings)?;
        Ok((json(py, &figures)?, tables))
    }

    /// As SVG, with their titles.
    fn plots(
        &self,
        py: Python<'_>,
        table: Option<PyTable>,
        most: usize,
        work: Work,
    ) -> PyResult<Vec<(String, String)>> {
        let saved = Arc::clone(&self.0);
        let (plots, warnings) = work.run(py, move |observer| {
            let Some(table) = table else { return Ok((saved.factor_plots(most)?, Vec::new())) };
            let (rows, warnings) = saved.background(&table.source, &table.options, observer)?;
            Ok((saved.plots_on(Some(&rows), most)?, warnings))
        })?;
        warn(py, &warnings).map(|()| plots.into_iter().map(|(title, plot)| (title, plot.svg().to_owned())).collect())
    }

    fn save_plots(
        &self,
        py: Python<'_>,
        table: Option<PyTable>,
        folder: PathBuf,
        force: bool,
        work: Work,
    ) -> PyResult<()> {
        let (saved, folder) = (Arc::clone(&self.0), Destination::new(folder).force(force));
        let warnings = work.run(py, move |observer| {
            let Some(table) = table else { return Ok(saved.save_plots(folder)?.1) };
            let (rows, warnings) = saved.background(&table.source, &table.options, observer)?;
            Ok([warnings, saved.save_plots_on(Some(&rows), folder)?.1].concat())
        })?;
        warn(py, &warnings)
    }
}
