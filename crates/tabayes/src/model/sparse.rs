//! Naive Bayes on SciPy's sparse matrices.

use bench_study::{Methods, SavedModel};
use nb_core::{MISSING, SparseCounts, SparseRows};
use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;

use super::{Array, PyModel, extend_probabilities};
use crate::convert::problems::raise;
use crate::convert::request::FitRequest;

#[derive(FromPyObject)]
enum Values<'py> {
    Floats(PyReadonlyArray1<'py, f64>),
    Whole(PyReadonlyArray1<'py, i64>),
}

/// A matrix in compressed rows: `indptr`, `indices` and `data`.
#[derive(FromPyObject)]
struct Matrix<'py>(PyReadonlyArray1<'py, i32>, PyReadonlyArray1<'py, i32>, Values<'py>);

/// Works on a matrix's rows, whichever the type of their values, without the interpreter's lock.
macro_rules! with_rows {
    ($py:ident, $matrix:ident, $rows:ident => $work:expr) => {{
        let (starts, columns) = ($matrix.0.as_slice()?, $matrix.1.as_slice()?);
        let done = match &$matrix.2 {
            Values::Floats(values) => {
                let $rows = SparseRows { starts, columns, values: values.as_slice()? };
                $py.detach(|| $work)
            }
            Values::Whole(values) => {
                let $rows = SparseRows { starts, columns, values: values.as_slice()? };
                $py.detach(|| $work)
            }
        };
        done.map_err(|error| raise(error.into()))
    }};
}

#[pyclass(frozen, module = "tabayes._native")]
pub struct Counts(SparseCounts);

#[pymethods]
impl Counts {
    #[new]
    fn new(request: FitRequest<'_>, width: usize) -> PyResult<Self> {
        Methods::new()
            .recipe(&request.choice()?)
            .and_then(|recipe| recipe.sparse_counts(width))
            .map(Self)
            .map_err(raise)
    }

    /// Nothing unless all the model's columns are counts.
    #[staticmethod]
    fn of(model: &PyModel) -> Option<Self> {
        model.0.model().sparse().map(Self)
    }

    fn model(&self, request: FitRequest<'_>, note: &str) -> PyResult<PyModel> {
        let recipe = Methods::new().recipe(&request.choice()?).map_err(raise)?;
        PyModel::noted(SavedModel::of_sparse(&self.0, &recipe).map_err(raise)?, note)
    }

    /// A label is a place in `classes`, or -1.
    fn with_rows(
        &self,
        py: Python<'_>,
        matrix: Matrix<'_>,
        classes: Vec<String>,
        labels: PyReadonlyArray1<'_, i64>,
        weights: Option<PyReadonlyArray1<'_, f64>>,
    ) -> PyResult<Self> {
        let labels = Vec::from_iter(labels.as_slice()?.iter().map(|&label| u32::try_from(label).unwrap_or(MISSING)));
        let weights = weights.as_ref().map(PyReadonlyArray1::as_slice).transpose()?;
        with_rows!(py, matrix, rows => self.0.with_rows(rows, &classes, &labels, weights)).map(Self)
    }

    fn with_prior(&self, prior: Vec<f64>) -> PyResult<Self> {
        self.0.clone().with_prior(&prior).map(Self).map_err(|error| raise(error.into()))
    }

    fn classes(&self) -> Vec<String> {
        self.0.classes().to_vec()
    }

    fn positive(&self) -> Option<usize> {
        self.0.positive()
    }

    /// One of scikit-learn's attributes, by class or by column and class.
    fn figures<'py>(&self, py: Python<'py>, name: &str) -> Array<'py> {
        let figures = match name {
            "class_count_" => self.0.class_weights().to_vec(),
            "class_log_prior_" => self.0.log_prior(),
            "feature_count_" => self.0.counts().to_vec(),
            _ => self.0.feature_logs(),
        };
        figures.into_pyarray(py)
    }

    fn joint_logs<'py>(&self, py: Python<'py>, matrix: Matrix<'_>) -> PyResult<Array<'py>> {
        with_rows!(py, matrix, rows => self.0.joint_logs(rows)).map(|logs| logs.into_pyarray(py))
    }

    fn probabilities<'py>(&self, py: Python<'py>, matrix: Matrix<'_>) -> PyResult<Array<'py>> {
        let answer = with_rows!(py, matrix, rows => self.0.predict(rows))?;
        let mut probabilities = Vec::with_capacity(answer.rows() * answer.classes());
        extend_probabilities(&mut probabilities, &answer, self.0.threshold().is_some());
        Ok(probabilities.into_pyarray(py))
    }

    fn predicted<'py>(&self, py: Python<'py>, matrix: Matrix<'_>) -> PyResult<Bound<'py, PyArray1<u32>>> {
        with_rows!(py, matrix, rows => self.0.predict(rows)).map(|answer| PyArray1::from_slice(py, answer.predicted()))
    }
}
