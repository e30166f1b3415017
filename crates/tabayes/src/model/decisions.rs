//! A model at work: its measures, its drift, and the forms that it is shipped in.

use std::path::PathBuf;
use std::sync::Arc;

use bench_study::{Destination, Extras, Frame, SavedModel, Warning};
use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict};

use crate::convert::problems::{Keywords, Told, raise, warn};
use crate::convert::request::{CardRequest, ValidationRequest, segmenting};
use crate::convert::sheets::{RenderedTable, columns, json, shown};
use crate::convert::table::PyTable;
use crate::model::PyModel;
use crate::work::Work;

/// The command's JSON, the sheets by name, the tables, and the finding's sentences.
type Found<'py> = (Bound<'py, PyAny>, Bound<'py, PyDict>, Vec<RenderedTable>, Vec<String>);

fn by_name<'py>(py: Python<'py>, sheets: Vec<(&str, Frame)>) -> PyResult<Bound<'py, PyDict>> {
    let all = PyDict::new(py);
    sheets.iter().try_for_each(|(name, sheet)| all.set_item(name, columns(py, sheet)?)).map(|()| all)
}

fn worded(warnings: &[Warning]) -> Vec<String> {
    Warning::gravest_first(warnings).iter().map(|warning| warning.worded(&Keywords)).collect()
}

/// A model with the positive class, and any threshold, that a call names.
#[pyclass(frozen, module = "tabayes._native")]
pub struct Decider {
    saved: Arc<SavedModel>,
    positive: Option<String>,
    told: Arc<Told>,
}

#[pyclass(frozen, name = "Evaluation", module = "tabayes._native")]
pub struct PyEvaluation(bench_study::Evaluation);

#[pyclass(frozen, name = "Drift", module = "tabayes._native")]
pub struct PyDrift(bench_study::Drift);

#[pymethods]
impl Decider {
    #[new]
    fn new(model: &PyModel, positive: Option<String>, threshold: Option<f64>) -> PyResult<Self> {
        let saved = match threshold {
            Some(threshold) => {
                SavedModel::clone(&model.0).with_threshold(positive.as_deref(), threshold).map_err(raise)?.into()
            }
            None => Arc::clone(&model.0),
        };
        Ok(Self { saved, positive, told: Arc::clone(&model.1) })
    }

    /// The model with this positive class and threshold.
    fn model(&self) -> PyModel {
        PyModel::new(SavedModel::clone(&self.saved))
    }

    /// Each row's class number.
    fn predicted<'py>(&self, py: Python<'py>, table: PyTable, work: Work) -> PyResult<Bound<'py, PyArray1<u32>>> {
        let saved = Arc::clone(&self.saved);
        let (predicted, warnings) = work.run(py, move |observer| {
            let mut predicted = Vec::new();
            let warnings = saved.predict(&table.source, &table.options, observer, |answer| {
                predicted.extend(answer.predicted());
                Ok(())
            })?;
            Ok((predicted, warnings))
        })?;
        self.told.warn(py, warnings).map(|()| predicted.into_pyarray(py))
    }

    /// For each row, positions among the attributes with their contributions.
    fn reasons(&self, py: Python<'_>, table: PyTable, most: usize, work: Work) -> PyResult<Vec<Vec<(usize, f64)>>> {
        let saved = Arc::clone(&self.saved);
        let mut extras = Extras::default();
        (extras.reasons, extras.positive) = (most, self.positive.clone());
        let (reasons, warnings) =
            work.run(py, move |observer| saved.answers(&extras)?.reasons(&table.source, &table.options, observer))?;
        self.told.warn(py, warnings)?;
        Ok(reasons.iter().map(|row| row.iter().map(|reason| (reason.attribute, reason.size)).collect()).collect())
    }

    /// Each attribute's, and then the base.
    fn contributions<'py>(
        &self,
        py: Python<'py>,
        table: PyTable,
        work: Work,
    ) -> PyResult<Vec<Bound<'py, PyArray1<f64>>>> {
        let saved = Arc::clone(&self.saved);
        let mut extras = Extras::default();
        (extras.contributions, extras.positive) = (true, self.positive.clone());
        let (found, warnings) = work
            .run(py, move |observer| saved.answers(&extras)?.contributions(&table.source, &table.options, observer))?;
        self.told.warn(py, warnings)?;
        Ok(found.columns.into_iter().chain([found.base]).map(|column| column.into_pyarray(py)).collect())
    }

    fn additions(&self, py: Python<'_>, table: PyTable, work: Work) -> PyResult<Vec<f64>> {
        let saved = Arc::clone(&self.saved);
        let (additions, warnings) =
            work.run(py, move |observer| saved.additions(&table.source, &table.options, observer))?;
        warn(py, &warnings).map(|()| additions)
    }

    /// The columns of `predict`, some rows at a time.
    fn answers<'py>(
        &self,
        py: Python<'py>,
        table: PyTable,
        card: CardRequest,
        work: Work,
    ) -> PyResult<Vec<Bound<'py, PyDict>>> {
        let (saved, extras) = (Arc::clone(&self.saved), card.extras()?);
        let (frames, warnings) = work.run(py, move |observer| {
            let mut frames = Vec::new();
            let warnings = saved.answers(&extras)?.frames(&table.source, &table.options, observer, &mut |frame| {
                frames.push(frame.clone());
                Ok(())
            })?;
            Ok((frames, warnings))
        })?;
        self.told.warn(py, warnings)?;
        frames.iter().map(|frame| columns(py, frame)).collect()
    }

    fn evaluate(
        &self,
        py: Python<'_>,
        table: PyTable,
        request: ValidationRequest,
        against: Option<&PyModel>,
        work: Work,
    ) -> PyResult<PyEvaluation> {
        let (saved, request) = (Arc::clone(&self.saved), request.against(against.map(|other| Arc::clone(&other.0)))?);
        let evaluation =
            work.run(py, move |observer| saved.evaluate_with(&table.source, &table.options, &request, observer))?;
        warn(py, evaluation.warnings()).map(|()| PyEvaluation(evaluation))
    }

    fn drift(
        &self,
        py: Python<'_>,
        table: PyTable,
        by: Option<&str>,
        period: Option<&str>,
        work: Work,
    ) -> PyResult<PyDrift> {
        let (saved, by) = (Arc::clone(&self.saved), segmenting(by, period)?);
        let drift =
            work.run(py, move |observer| saved.drift_by(&table.source, &table.options, by.as_ref(), observer))?;
        warn(py, drift.warnings()).map(|()| PyDrift(drift))
    }

    /// What it found, and the page.
    fn describe<'py>(
        &self,
        py: Python<'py>,
        table: Option<PyTable>,
        request: ValidationRequest,
        against: Option<&PyModel>,
        work: Work,
    ) -> PyResult<(Found<'py>, String)> {
        let (saved, request) = (Arc::clone(&self.saved), request.against(against.map(|other| Arc::clone(&other.0)))?);
        let (figures, tables, sentences, page, warnings) = work.run(py, move |observer| {
            let found = match &table {
                Some(table) => saved.describe_on(&table.source, &table.options, &request, observer)?,
                None => saved.describe(&request.scale)?,
            };
            let page = found.html(&worded(found.warnings()))?;
            Ok((found.json(), found.tables(), found.sentences(), page, found.warnings().to_vec()))
        })?;
        warn(py, &warnings)?;
        Ok(((json(py, &figures)?, PyDict::new(py), tables.iter().map(shown).collect(), sentences), page))
    }

    #[staticmethod]
    fn save_page(page: &str, path: PathBuf, force: bool) -> PyResult<()> {
        bench_study::files::write_file(Destination::new(path).force(force), page.as_bytes()).map_err(raise)
    }

    fn sql(&self, py: Python<'_>, dialect: &str, table: Option<&str>, card: CardRequest) -> PyResult<String> {
        let extras = card.extras()?;
        let query = dialect.parse().and_then(|dialect| self.saved.sql_with(dialect, table, &extras)).map_err(raise)?;
        warn(py, &self.saved.export_warnings()).map(|()| query)
    }

    fn onnx<'py>(
        &self,
        py: Python<'py>,
        order: Vec<String>,
        path: Option<PathBuf>,
        force: bool,
    ) -> PyResult<Bound<'py, PyBytes>> {
        let bytes = self.saved.onnx_in_order(&order).map_err(raise)?;
        path.iter()
            .try_for_each(|path| bench_study::files::write_file(Destination::new(path).force(force), &bytes))
            .map_err(raise)?;
        warn(py, &self.saved.export_warnings()).map(|()| PyBytes::new(py, &bytes))
    }
}

#[pymethods]
impl PyEvaluation {
    fn found<'py>(&self, py: Python<'py>) -> PyResult<Found<'py>> {
        let tables = self.0.tables().iter().map(shown).collect();
        Ok((json(py, &self.0.json())?, by_name(py, self.0.sheets())?, tables, self.0.sentences()))
    }

    /// As SVG, by name.
    fn plots(&self) -> PyResult<Vec<(&'static str, String)>> {
        Ok(self.0.plots().map_err(raise)?.into_iter().map(|(name, drawing)| (name, drawing.svg().to_owned())).collect())
    }

    fn save(&self, py: Python<'_>, folder: PathBuf, force: bool) -> PyResult<()> {
        let worded = worded(self.0.warnings());
        warn(py, &py.detach(|| self.0.save(Destination::new(folder).force(force), &worded)).map_err(raise)?)
    }
}

#[pymethods]
impl PyDrift {
    fn found<'py>(&self, py: Python<'py>) -> PyResult<Found<'py>> {
        let tables = self.0.tables().iter().map(shown).collect();
        Ok((json(py, &self.0.json())?, by_name(py, self.0.sheets())?, tables, self.0.sentences()))
    }

    fn page(&self) -> PyResult<String> {
        self.0.html(&worded(self.0.warnings())).map_err(raise)
    }
}
