//! Models that are built from pieces of a table.

use std::sync::Arc;

use bench_study::{Bags, SavedModel};
use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;

use crate::convert::problems::{Keywords, raise, warn};
use crate::convert::table::PyTable;
use crate::model::PyModel;
use crate::work::Work;

/// The threshold and the class shares are those of `deciding_as`, or else the first's.
#[pyfunction]
pub fn merge(py: Python<'_>, models: Vec<Py<PyModel>>, deciding_as: Option<Py<PyModel>>) -> PyResult<PyModel> {
    let sum = py.detach(|| {
        let sum = SavedModel::merge(&models.iter().map(|model| &*model.get().0).collect::<Vec<_>>())?;
        deciding_as.iter().try_fold(sum, |sum, other| sum.deciding_as(&other.get().0))
    });
    sum.map(PyModel::new).map_err(raise)
}

#[pyfunction]
pub fn with_classes(model: &PyModel, classes: Vec<String>) -> PyResult<PyModel> {
    model.0.with_classes(&classes).map(PyModel::new).map_err(raise)
}

/// The model with further bins where the table's rows need them.
#[pyfunction]
pub fn widened(py: Python<'_>, model: &PyModel, table: PyTable, work: Work) -> PyResult<PyModel> {
    let saved = Arc::clone(&model.0);
    work.run(py, move |observer| Ok(PyModel::new(saved.widened_for(&table.source, &table.options, observer)?)))
}

/// The table's rows in the model's bins; nothing if none of them counts.
#[pyfunction]
pub fn recount(py: Python<'_>, model: &PyModel, table: PyTable, work: Work) -> PyResult<Option<PyModel>> {
    let saved = Arc::clone(&model.0);
    let (piece, warnings) = work.run(py, move |observer| saved.recount(&table.source, &table.options, observer))?;
    warn(py, &warnings).map(|()| piece.map(PyModel::new))
}

#[pyfunction]
pub fn sample_rows(py: Python<'_>, rows: u64, columns: usize, seed: u64) -> Bound<'_, PyArray1<u64>> {
    bench_study::sample_rows(rows, columns, None, seed).into_pyarray(py)
}

/// The rows of each bag, which have so many rows or else the engine's number of cells.
#[pyfunction]
pub fn bag_rows(
    py: Python<'_>,
    rows: u64,
    columns: usize,
    wanted: Option<usize>,
    seed: u64,
) -> Vec<Bound<'_, PyArray1<u64>>> {
    let bags = Bags::new(rows, columns, wanted, seed);
    (0..bags.count()).map(|bag| bags.rows(bag).into_pyarray(py)).collect()
}

/// The model with tables and leaves from this bag, or nothing if none of its rows counts; and the warnings, for the
/// process that asked.
#[pyfunction]
pub fn refitted(
    py: Python<'_>,
    model: &PyModel,
    table: PyTable,
    work: Work,
) -> PyResult<(Option<PyModel>, Vec<String>)> {
    let saved = Arc::clone(&model.0);
    work.run(py, move |observer| {
        let (bag, warnings) = saved.read_bag(&table.source, &table.options, None, observer)?;
        let warnings = warnings.iter().map(|warning| warning.worded(&Keywords)).collect();
        Ok((saved.refitted(&bag, observer)?.map(PyModel::new), warnings))
    })
}

/// The mean of a model, which was fitted on the `first` bag, and of those that were refitted from it.
#[pyfunction]
pub fn with_bags(
    py: Python<'_>,
    model: &PyModel,
    first: PyTable,
    others: Vec<Py<PyModel>>,
    work: Work,
) -> PyResult<PyModel> {
    let saved = Arc::clone(&model.0);
    warn(py, saved.pattern_warning().as_slice())?;
    let others: Vec<Arc<SavedModel>> = others.iter().map(|other| Arc::clone(&other.get().0)).collect();
    work.run(py, move |observer| {
        let (first, _) = saved.read_bag(&first.source, &first.options, None, observer)?;
        saved.with_bags(&first, &Vec::from_iter(others.iter().map(|other| &**other))).map(PyModel::new)
    })
}
