//! A fitted model, as the estimators hold it.

pub mod decisions;
pub mod explaining;
pub mod incremental;
pub mod sparse;

use std::path::PathBuf;
use std::sync::Arc;

use bench_study::{BinTables, BinsFile, Destination, Methods, SavedModel, SingleRows, Source, WarningKind};
use nb_core::{Posteriors, QueryColumn, UNSEEN, Value};
use numpy::{IntoPyArray, PyArray1};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict, PyFloat, PyInt, PyString};
use serde_json::json;

use crate::convert::problems::{Told, raise, warn};
use crate::convert::request::{FitRequest, ScaleRequest};
use crate::convert::sheets::{RenderedTable, columns, json, shown};
use crate::convert::table::PyTable;
use crate::work::Work;

/// The name under which the Python layer keeps its own facts in a model file.
const NOTE: &str = "python";

#[pyclass(frozen, name = "Model", module = "tabayes._native")]
pub struct PyModel(pub Arc<SavedModel>, Arc<Told>, SingleRows, Kept);

/// Whether a model has been in a file or a pickle.
#[derive(PartialEq)]
enum Kept {
    InMemory,
    Stored,
}

impl PyModel {
    fn new(saved: SavedModel) -> Self {
        let single_rows = SingleRows::new(&saved);
        Self(saved.into(), Arc::default(), single_rows, Kept::InMemory)
    }

    fn stored(saved: SavedModel) -> Self {
        let Self(saved, told, single_rows, _) = Self::new(saved);
        Self(saved, told, single_rows, Kept::Stored)
    }

    fn noted(mut saved: SavedModel, note: &str) -> PyResult<Self> {
        saved.set_note(NOTE, serde_json::from_str(note).map_err(|cause| PyValueError::new_err(cause.to_string()))?);
        Ok(Self::new(saved))
    }
}

type Array<'py> = Bound<'py, PyArray1<f64>>;

/// Without a threshold no class has more than the predicted one, as scikit-learn requires: the engine's ties may differ in
/// their last bits.
fn extend_probabilities(probabilities: &mut Vec<f64>, answer: &Posteriors, has_threshold: bool) {
    for (row, &predicted) in answer.predicted().iter().enumerate() {
        let shares = answer.probabilities(row);
        let most = if has_threshold { 1.0 } else { shares[predicted as usize] };
        probabilities.extend(shares.iter().map(|&share| if share < most { share } else { most }));
    }
}

/// Nothing for a cell of any type but `float`, `int`, `str` and `None`.
fn plain<'a>(cell: &'a Bound<'_, PyAny>) -> Option<Value<'a>> {
    if cell.is_instance_of::<PyFloat>() || cell.is_exact_instance_of::<PyInt>() {
        return cell
            .extract()
            .ok()
            .map(|number: f64| if number.is_nan() { Value::Missing } else { Value::Number(number) });
    }
    if cell.is_none() {
        Some(Value::Missing)
    } else {
        cell.cast_exact::<PyString>().ok()?.to_str().ok().map(Value::Category)
    }
}

impl PyModel {
    fn bin_tables(&self) -> PyResult<BinTables> {
        BinTables::new(self.0.model(), None).map_err(raise)
    }
}

#[pymethods]
impl PyModel {
    /// From a model file's content. Pickles call this, so it stays as it is.
    #[new]
    fn of_bytes(bytes: &[u8]) -> PyResult<Self> {
        SavedModel::read(&Source::memory("the pickled model", bytes)).map(Self::stored).map_err(raise)
    }

    fn __getnewargs__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyBytes>,)> {
        Ok((PyBytes::new(py, &self.0.bytes().map_err(raise)?),))
    }

    #[staticmethod]
    fn load(py: Python<'_>, path: PathBuf, work: Work) -> PyResult<Self> {
        work.run(py, |_| SavedModel::read(&path.into()).map(Self::stored))
    }

    /// With `to_come`, the classes are a stand-in or only the first of more. Nothing is then said about them, and those are added.
    #[staticmethod]
    fn fit(
        py: Python<'_>,
        table: PyTable,
        request: FitRequest<'_>,
        seed: u64,
        note: &str,
        to_come: Option<Vec<String>>,
        work: Work,
    ) -> PyResult<Self> {
        let steering = request.steering();
        let ignored = request.ignored.clone();
        let choice = request.choice()?;
        let recipe = Methods::new().recipe(&choice).map_err(raise)?;
        let has_every_class = to_come.is_none();
        let (saved, mut warnings) = work.run(py, move |observer| {
            let mut loaded = steering.load(&table.source, &table.options, &recipe, observer)?;
            loaded
                .parse_settings
                .options
                .iter_mut()
                .for_each(|options| options.ignore.extend(ignored.iter().map(|name| table_io::name_as_read(name))));
            if let Some(classes) = to_come.filter(|classes| !classes.is_empty()) {
                loaded.data = loaded.data.with_classes(&classes)?;
            }
            let saved = SavedModel::fit(&loaded, &recipe, seed, observer)?;
            let saved = if has_every_class { saved } else { saved.expecting_more(&loaded.data) };
            let diagnostics = [recipe.diagnostics(&loaded), saved.diagnostics(&loaded)?].concat();
            Ok((saved, [loaded.warnings, diagnostics].concat()))
        })?;
        warnings.retain(|warning| has_every_class || warning.kind() != WarningKind::Classes);
        warn(py, &warnings)?;
        Self::noted(saved, note)
    }

    fn save(&self, py: Python<'_>, path: PathBuf, force: bool) -> PyResult<()> {
        py.detach(|| self.0.save(Destination::new(path).force(force))).map_err(raise)?;
        warn(py, self.0.sharing_warning().as_slice())
    }

    /// How it was made, and its classes and attributes.
    fn facts<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let saved = &self.0;
        let model = self.0.model();
        let attribute = |(index, attribute): (usize, &nb_core::Attribute)| json!({"name": attribute.name(), "is_categorical": attribute.values().is_some(), "temporal": attribute.temporal(), "cuts": model.cuts(index).map(|cuts| cuts.points()), "special": model.cuts(index).map(|cuts| cuts.special())});
        let attributes: Vec<_> = model.schema().attributes().iter().enumerate().map(attribute).collect();
        let weights = saved.parse_settings().weights();
        let (missing, not_missing) = saved.parse_settings().missing_tokens.changes();
        let facts = json!({
            "discretizer": saved.discretizer(), "column_discretizers": saved.column_discretizers(),
            "classifier": saved.classifier(), "seed": saved.seed(), "note": saved.note(NOTE),
            "special": saved.special(), "special_everywhere": saved.special_everywhere(),
            "threshold": model.threshold(), "threshold_goal": saved.threshold_goal(), "class_shares": model.class_shares(),
            "options": saved.parse_settings().options, "missing": missing, "not_missing": not_missing,
            "decision": saved.decision_sentences(),
            "weight_column": weights.map(|weights| weights.0), "weights": weights.map(|weights| weights.1),
            "positive": saved.positive(), "event": model.positive(), "bins_file": saved.bins_file(),
            "target": model.schema().target(), "classes": model.schema().classes(), "attributes": attributes,
        });
        json(py, &facts)
    }

    /// A word from too few rows is never stored.
    fn has_lost_words(&self) -> bool {
        self.3 == Kept::Stored && self.0.model().reads_words()
    }

    fn classes(&self) -> Vec<String> {
        self.0.model().schema().classes().to_vec()
    }

    fn threshold(&self) -> Option<f64> {
        self.0.model().threshold().map(|threshold| threshold.probability)
    }

    fn value_names(&self) -> Vec<Option<Vec<String>>> {
        (0..self.0.model().schema().attributes().len()).map(|index| self.0.value_names(index)).collect()
    }

    /// By attribute, the categories in each group, if they are joined.
    fn groups(&self) -> Vec<Option<Vec<Vec<String>>>> {
        (0..self.0.model().schema().attributes().len()).map(|index| self.0.model().groups(index)).collect()
    }

    /// Each column's bins, from the column that tells most.
    fn bin_sheets<'py>(&self, py: Python<'py>) -> PyResult<Vec<(String, Bound<'py, PyDict>)>> {
        self.bin_tables()?.sheets().map(|(name, sheet)| Ok((name.to_owned(), columns(py, &sheet)?))).collect()
    }

    /// The same as the command's JSON.
    fn bin_figures<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        json(py, &self.bin_tables()?.json())
    }

    fn save_bins(&self, py: Python<'_>, path: PathBuf, force: bool) -> PyResult<()> {
        py.detach(|| BinsFile::save(self.0.model(), Destination::new(path).force(force))).map_err(raise)
    }

    /// Each attribute's weights of evidence, or its numbers if it has no bins.
    fn evidence<'py>(&self, py: Python<'py>, table: PyTable, work: Work) -> PyResult<Vec<Array<'py>>> {
        let saved = Arc::clone(&self.0);
        let (columns, warnings) =
            work.run(py, move |observer| saved.evidence(&table.source, &table.options, observer))?;
        warn(py, &warnings).map(|()| columns.into_iter().map(|column| column.into_pyarray(py)).collect())
    }

    /// One row's probabilities, on the caller's thread; nothing if its cells need a table, or a warning.
    fn row_probabilities<'py>(&self, py: Python<'py>, cells: Vec<Bound<'py, PyAny>>) -> Option<Array<'py>> {
        let row = cells.iter().map(plain).collect::<Option<Vec<_>>>()?;
        let mut probabilities = Vec::new();
        let (answer, new) = py.detach(|| self.2.predict(&self.0, &row))?;
        extend_probabilities(&mut probabilities, &answer, self.threshold().is_some());
        let attributes = self.0.model().schema().attributes();
        new.iter().all(|&at| self.1.has(attributes[at].name())).then(|| probabilities.into_pyarray(py))
    }

    /// The probabilities, row after row.
    fn probabilities<'py>(&self, py: Python<'py>, table: PyTable, work: Work) -> PyResult<Array<'py>> {
        let saved = Arc::clone(&self.0);
        let (probabilities, warnings) = work.run(py, move |observer| {
            let mut probabilities = Vec::new();
            let warnings = saved.predict(&table.source, &table.options, observer, |answer| {
                extend_probabilities(&mut probabilities, &answer, saved.model().threshold().is_some());
                Ok(())
            })?;
            Ok((probabilities, warnings))
        })?;
        self.1.warn(py, warnings).map(|()| probabilities.into_pyarray(py))
    }

    fn log_probabilities<'py>(&self, py: Python<'py>, table: PyTable, work: Work) -> PyResult<Array<'py>> {
        let saved = Arc::clone(&self.0);
        let (logs, warnings) =
            work.run(py, move |observer| saved.log_probabilities(&table.source, &table.options, observer))?;
        self.1.warn(py, warnings).map(|()| logs.into_pyarray(py))
    }

    fn joint_logs<'py>(&self, py: Python<'py>, table: PyTable, work: Work) -> PyResult<Array<'py>> {
        let saved = Arc::clone(&self.0);
        let (logs, warnings) =
            work.run(py, move |observer| saved.joint_logs(&table.source, &table.options, observer))?;
        self.1.warn(py, warnings).map(|()| logs.into_pyarray(py))
    }

    /// Each attribute's bin, category or number; NaN for a missing value or an unseen category.
    fn transform<'py>(&self, py: Python<'py>, table: PyTable, work: Work) -> PyResult<Vec<Array<'py>>> {
        let saved = Arc::clone(&self.0);
        let (columns, warnings) =
            work.run(py, move |observer| saved.transform(&table.source, &table.options, observer))?;
        let numbers = |column: QueryColumn| match column {
            QueryColumn::Codes(codes) => {
                codes.into_iter().map(|code| if code < UNSEEN { code.into() } else { f64::NAN }).collect()
            }
            QueryColumn::Numbers(numbers) => numbers,
            _ => Vec::new(),
        };
        warn(py, &warnings).map(|()| columns.into_iter().map(|column| numbers(column).into_pyarray(py)).collect())
    }

    fn tables(&self) -> Vec<RenderedTable> {
        let common = [self.0.class_table(), self.0.column_table(&self.0.ranks())];
        common.iter().chain(&self.0.part_tables()).map(shown).collect()
    }

    fn members(&self) -> Vec<(&'static str, f64)> {
        self.0.model().members()
    }

    /// Each class's log score before the tables; nothing for a model without tables.
    fn base(&self) -> Option<Vec<f64>> {
        self.0.model().tables().map(|tables| tables.base)
    }

    fn factor_sheets<'py>(&self, py: Python<'py>) -> PyResult<Vec<(Vec<String>, Bound<'py, PyDict>)>> {
        self.0.factor_sheets().into_iter().map(|(names, sheet)| Ok((names, columns(py, &sheet)?))).collect()
    }

    fn coefficients<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyDict>>> {
        self.0.coefficient_sheet().map(|sheet| columns(py, &sheet)).transpose()
    }

    fn points<'py>(&self, py: Python<'py>, scale: ScaleRequest) -> PyResult<Bound<'py, PyDict>> {
        columns(py, &self.0.card(&scale.into()).map_err(raise)?.sheet())
    }

    fn scores<'py>(&self, py: Python<'py>, table: PyTable, scale: ScaleRequest, work: Work) -> PyResult<Array<'py>> {
        let saved = Arc::clone(&self.0);
        let (scores, warnings) =
            work.run(py, move |observer| saved.card(&scale.into())?.scores(&table.source, &table.options, observer))?;
        self.1.warn(py, warnings).map(|()| scores.into_pyarray(py))
    }
}
