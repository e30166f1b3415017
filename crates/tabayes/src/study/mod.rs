//! A study, from its config to its results.

pub mod compare;
mod outside;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use bench_study::{Config, Destination, Methods, Source};
use nb_core::{Column, Dataset, MISSING, TemporalKind};
use numpy::PyArray1;
use pyo3::exceptions::{PyKeyError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::convert::problems::warn;
use crate::convert::request::StudyKeywords;
use crate::convert::sheets;
use crate::convert::table::PyTable;
use crate::study::outside::{FatalError, Outside};
use crate::work::Work;

/// A study with its data read. It runs once.
#[pyclass(name = "Study", module = "tabayes._native")]
pub struct PyStudy {
    study: Option<bench_study::Study>,
    stop: FatalError,
}

#[pyclass(frozen, name = "Results", module = "tabayes._native")]
pub struct PyResults(Arc<bench_study::Results>);

fn spent() -> PyErr {
    PyValueError::new_err("the study has been run")
}

impl PyStudy {
    fn ready(py: Python<'_>, study: bench_study::Study, stop: FatalError) -> PyResult<Self> {
        warn(py, study.warnings())?;
        Ok(Self { study: Some(study), stop })
    }

    fn find(&self, name: &str) -> PyResult<(&Dataset, &[u32])> {
        let found = self.study.as_ref().ok_or_else(spent)?.data().find(|dataset| dataset.0 == name);
        found.map(|dataset| (dataset.1, dataset.2)).ok_or_else(|| PyKeyError::new_err(name.to_owned()))
    }
}

#[pymethods]
impl PyStudy {
    /// A dataset or a pipeline comes with the keyword that messages call it by. `tables` are those that a `path` may name.
    #[new]
    fn new(
        py: Python<'_>,
        request: StudyKeywords<'_>,
        tables: HashMap<String, PyRef<'_, PyTable>>,
        learners: HashMap<String, Bound<'_, PyAny>>,
        layouts: HashMap<String, String>,
        work: Work,
    ) -> PyResult<Self> {
        let stop = FatalError::default();
        let layouts = Arc::new(layouts);
        let mut methods = Methods::new();
        for (spec, object) in learners {
            methods = methods.with_classifier(&spec, Outside::new(object, Arc::clone(&layouts), stop.clone())?);
        }
        let sources: HashMap<String, Source> =
            tables.into_iter().map(|(path, table)| (path, table.source.clone())).collect();
        let request = request.typed()?;
        let study = work.run(py, move |observer| {
            let locate = |path: &str| sources.get(path).cloned().unwrap_or_else(|| PathBuf::from(path).into());
            bench_study::Study::new(Config::requested(&request, &methods, &locate)?, observer)
        })?;
        Self::ready(py, study, stop)
    }

    /// From a config file.
    #[staticmethod]
    fn read(py: Python<'_>, path: PathBuf, work: Work) -> PyResult<Self> {
        let study =
            work.run(py, move |observer| bench_study::Study::new(Config::read(&path, &Methods::new())?, observer))?;
        Self::ready(py, study, FatalError::default())
    }

    /// The options of a table, as the keys of a dataset.
    #[staticmethod]
    fn keys_of<'py>(py: Python<'py>, table: PyRef<'_, PyTable>) -> PyResult<Bound<'py, PyAny>> {
        sheets::json(py, &serde_json::json!(table.options))
    }

    /// The names of the datasets.
    fn datasets(&self) -> PyResult<Vec<&str>> {
        Ok(self.study.as_ref().ok_or_else(spent)?.data().map(|dataset| dataset.0).collect())
    }

    /// All that was read of a dataset, but for its attributes' cells.
    fn outline<'py>(&self, py: Python<'py>, name: &str) -> PyResult<Bound<'py, PyDict>> {
        let (data, unlabelled) = self.find(name)?;
        let outline = PyDict::new(py);
        let attributes: Vec<&str> = data.schema().attributes().iter().map(nb_core::Attribute::name).collect();
        outline.set_item("attributes", attributes)?;
        outline.set_item("target", data.schema().target())?;
        outline.set_item("classes", data.schema().classes())?;
        outline.set_item("labels", PyArray1::from_slice(py, data.labels()))?;
        outline.set_item("weights", data.weights().map(|weights| PyArray1::from_slice(py, weights)))?;
        let texts = data.schema().attributes().iter().filter(|attribute| attribute.is_text());
        outline.set_item("texts", Vec::from_iter(texts.map(nb_core::Attribute::name)))?;
        outline.set_item("are_counts", data.weighting() == nb_core::Weighting::Counts)?;
        outline.set_item("unlabelled", PyArray1::from_slice(py, unlabelled))?;
        Ok(outline)
    }

    /// By attribute: its cells, its categories if the cells are codes (-1 for a missing value), and whether they are dates.
    fn cells<'py>(&self, py: Python<'py>, name: &str) -> PyResult<Bound<'py, PyDict>> {
        let (data, _) = self.find(name)?;
        let columns = PyDict::new(py);
        let rows: Vec<u32> = (0..data.rows() as u32).collect();
        for (attribute, column) in data.schema().attributes().iter().zip(data.columns()) {
            let cells = match column {
                Column::Numeric(column) => {
                    let mut values = Vec::new();
                    column.values(&rows, &mut values);
                    PyArray1::from_vec(py, values).into_any()
                }
                Column::Categorical(codes) => {
                    let signed = |&code: &u32| if code == MISSING { -1 } else { i64::from(code) };
                    PyArray1::from_iter(py, codes.iter().map(signed)).into_any()
                }
                Column::Text(texts) => {
                    let (written, codes) = texts.written();
                    Vec::from_iter(codes.iter().map(|&code| written.get(code as usize))).into_pyobject(py)?
                }
                _ => return Err(PyValueError::new_err(format!("{:?} has no form in Python", attribute.name()))),
            };
            let is_dated = matches!(attribute.temporal(), Some(TemporalKind::Date | TemporalKind::DateTime));
            columns.set_item(attribute.name(), (cells, attribute.values(), is_dated))?;
        }
        Ok(columns)
    }

    fn run(
        &mut self,
        py: Python<'_>,
        out: Option<PathBuf>,
        fresh: bool,
        force: bool,
        work: Work,
    ) -> PyResult<PyResults> {
        let study = self.study.take().ok_or_else(spent)?;
        let results = work.run(py, move |observer| match out {
            Some(root) => study.run_in(Destination::new(root).force(force), None, fresh, observer)?.report(),
            None => study.run(observer),
        });
        self.stop.check(py)?;
        let results = results?;
        warn(py, results.warnings())?;
        Ok(PyResults(Arc::new(results)))
    }
}

#[pymethods]
impl PyResults {
    /// Every sheet by name, as a list for each column.
    fn sheets<'py>(&self, py: Python<'py>, work: Work) -> PyResult<Bound<'py, PyDict>> {
        let results = Arc::clone(&self.0);
        let by_name = PyDict::new(py);
        let made: Vec<_> = work.run(py, move |_| {
            results.sheet_names().into_iter().map(|name| Ok((name, results.sheet(name)?))).collect()
        })?;
        for (name, sheet) in made {
            by_name.set_item(name, sheets::columns(py, &sheet)?)?;
        }
        Ok(by_name)
    }

    fn failures(&self) -> u64 {
        self.0.failures()
    }

    fn finding(&self) -> Vec<String> {
        self.0.finding()
    }

    fn warnings(&self) -> Vec<String> {
        self.0.warnings().iter().map(ToString::to_string).collect()
    }

    /// The report's main tables.
    fn tables(&self) -> Vec<sheets::RenderedTable> {
        self.0.tables().iter().filter(|table| table.is_main).map(sheets::shown).collect()
    }

    /// The report's first plot, as SVG.
    fn overview(&self, py: Python<'_>, work: Work) -> PyResult<String> {
        let results = Arc::clone(&self.0);
        work.run(py, move |_| Ok(results.overview()?.svg().to_owned()))
    }

    fn page(&self, py: Python<'_>, work: Work) -> PyResult<String> {
        let results = Arc::clone(&self.0);
        work.run(py, move |_| results.page())
    }
}
