//! Python's arguments as the engine's typed requests.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use bench_study::{
    BinsFile, Choice, EvaluationRequest, Extras, Keys, OptionValue, SavedModel, Segmenting, Steering, StudyRequest,
};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict, PyFrozenSet, PyMapping, PySet, PyString};

use crate::convert::problems::raise;
use crate::convert::table::PyTable;

/// A setting has no need of deeper lists, and one that holds itself has no end.
const DEEPEST: usize = 16;

/// `keyword` names it in a refusal.
pub fn option_value(value: &Bound<'_, PyAny>, keyword: &str) -> PyResult<OptionValue> {
    converted(value, keyword, 0)
}

/// A key whose value is `None` is left out, and so takes its default.
pub fn keys(mapping: &Bound<'_, PyMapping>, keyword: &str) -> PyResult<Keys> {
    converted_keys(mapping, keyword, 0)
}

fn converted_keys(mapping: &Bound<'_, PyMapping>, keyword: &str, depth: usize) -> PyResult<Keys> {
    let items: Vec<(Bound<'_, PyAny>, Bound<'_, PyAny>)> = mapping.items()?.extract()?;
    let entry = |(key, value): (Bound<'_, PyAny>, Bound<'_, PyAny>)| {
        let key = key.str()?.to_string();
        let value = converted(&value, if keyword.is_empty() { &key } else { keyword }, depth + 1)?;
        Ok((key, value))
    };
    items.into_iter().filter(|item| !item.1.is_none()).map(entry).collect()
}

fn converted(value: &Bound<'_, PyAny>, keyword: &str, depth: usize) -> PyResult<OptionValue> {
    let refusal = || {
        let advice = "give text, a number, a list or a mapping";
        PyTypeError::new_err(format!("{keyword}: {value:?} cannot be a setting; {advice}"))
    };
    if depth > DEEPEST || value.hasattr("get_params")? {
        return Err(refusal());
    }
    if value.is_instance_of::<PyString>() || value.is_instance_of::<PyBytes>() || value.hasattr("__fspath__")? {
        return value.py().import("os")?.call_method1("fsdecode", (value,))?.extract().map(OptionValue::Text);
    }
    if let Ok(mapping) = value.cast::<PyMapping>() {
        return converted_keys(mapping, keyword, depth).map(OptionValue::Keys);
    }
    if let Ok(items) = value.try_iter() {
        let mut items: Vec<OptionValue> =
            items.map(|item| converted(&item?, keyword, depth + 1)).collect::<PyResult<_>>()?;
        if value.is_instance_of::<PySet>() || value.is_instance_of::<PyFrozenSet>() {
            items.sort_by_key(|item| item.written(""));
        }
        return Ok(OptionValue::List(items));
    }
    // NumPy prints such a float as its shortest decimal, which is how the cells of a table are read.
    if ["float16", "float32"].contains(&value.get_type().name()?.to_str()?) {
        return value.str()?.to_str()?.parse().map(OptionValue::Number).map_err(|_| refusal());
    }
    (value.extract().map(OptionValue::Flag))
        .or_else(|_| value.extract().map(OptionValue::Whole))
        .or_else(|_| value.extract().map(OptionValue::Number))
        .map_err(|_: PyErr| refusal())
}

pub fn python_value<'py>(py: Python<'py>, value: &OptionValue) -> PyResult<Bound<'py, PyAny>> {
    match value {
        OptionValue::Flag(flag) => flag.into_bound_py_any(py),
        OptionValue::Whole(whole) => whole.into_bound_py_any(py),
        OptionValue::Number(number) => number.into_bound_py_any(py),
        OptionValue::Text(text) => text.into_bound_py_any(py),
        OptionValue::List(items) => {
            items.iter().map(|item| python_value(py, item)).collect::<PyResult<Vec<_>>>()?.into_bound_py_any(py)
        }
        OptionValue::Keys(keys) => {
            let mapping = PyDict::new(py);
            keys.iter().try_for_each(|(key, value)| mapping.set_item(key, python_value(py, value)?))?;
            Ok(mapping.into_any())
        }
    }
}

/// The fields of `_requests.FitRequest`.
#[derive(FromPyObject)]
pub struct FitRequest<'py> {
    discretizer: Option<String>,
    preset: Option<String>,
    classifier: Option<String>,
    columns: BTreeMap<String, String>,
    special: BTreeMap<String, Vec<String>>,
    special_everywhere: Vec<f64>,
    orders: BTreeMap<String, Vec<String>>,
    /// The columns that the table was made without.
    pub ignored: Vec<String>,
    positive: Option<String>,
    bins_file: Option<PathBuf>,
    threshold: Option<Bound<'py, PyAny>>,
    class_shares: BTreeMap<String, f64>,
    group: Option<String>,
    time: Option<String>,
    validation: Option<PyTable>,
}

impl FitRequest<'_> {
    pub fn steering(&self) -> Steering {
        let mut steering = Steering::default();
        (steering.group, steering.time) = (self.group.clone(), self.time.clone());
        steering.validation = self.validation.clone().map(|table| (table.source, table.options));
        steering
    }

    pub fn choice(self) -> PyResult<Choice> {
        let mut choice = Choice::default();
        choice.discretizer = self.discretizer;
        (choice.classifier, choice.preset) = (self.classifier, self.preset);
        choice.columns = self.columns;
        choice.special = self.special;
        choice.special_everywhere = self.special_everywhere;
        choice.orders = self.orders;
        choice.positive = self.positive;
        choice.bins = self.bins_file.map(|path| BinsFile::read(&path.into())).transpose().map_err(raise)?;
        let threshold = self.threshold.map(|goal| option_value(&goal, "threshold")).transpose()?;
        choice.threshold = threshold.map(|goal| goal.written(","));
        choice.class_shares = self.class_shares;
        Ok(choice)
    }
}

/// The fields of `_requests.ScaleRequest`.
#[derive(FromPyObject)]
pub struct ScaleRequest {
    base_score: f64,
    base_odds: f64,
    pdo: f64,
    round: bool,
    positive: Option<String>,
    cutoff: Option<f64>,
}

impl From<ScaleRequest> for nb_core::Scale {
    fn from(request: ScaleRequest) -> Self {
        let mut scale = Self::default();
        scale.base_score = request.base_score;
        scale.base_odds = request.base_odds;
        scale.pdo = request.pdo;
        scale.round = request.round;
        scale.cutoff = request.cutoff;
        scale.positive = request.positive;
        scale
    }
}

/// The fields of `_requests.CardRequest`.
#[derive(FromPyObject)]
pub struct CardRequest {
    scale: ScaleRequest,
    score: bool,
    points: bool,
    reasons: usize,
}

impl CardRequest {
    pub fn extras(self) -> PyResult<Extras> {
        let (mut extras, scale) = (Extras::default(), nb_core::Scale::from(self.scale));
        if !(self.score || self.points) && (scale.round || scale.cutoff.is_some()) {
            return Err(PyValueError::new_err("round= and cutoff= go with score=True"));
        }
        (extras.points, extras.reasons, extras.positive) = (self.points, self.reasons, scale.positive.clone());
        extras.scale = (self.score || self.points).then_some(scale);
        Ok(extras)
    }
}

pub fn segmenting(by: Option<&str>, period: Option<&str>) -> PyResult<Option<Segmenting>> {
    if by.is_none() && period.is_some() {
        return Err(PyValueError::new_err("period= needs a column of dates in by="));
    }
    let period = period.map(str::parse).transpose().map_err(raise)?;
    by.map(|column| Segmenting::new(column, period)).transpose().map_err(raise)
}

/// The fields of `_requests.ValidationRequest`.
#[derive(FromPyObject)]
pub struct ValidationRequest {
    scale: ScaleRequest,
    by: Option<String>,
    period: Option<String>,
    grades: Vec<f64>,
    approve: Option<f64>,
}

impl ValidationRequest {
    pub fn against(self, other: Option<Arc<SavedModel>>) -> PyResult<EvaluationRequest> {
        let mut request = EvaluationRequest::default();
        request.by = segmenting(self.by.as_deref(), self.period.as_deref())?;
        (request.scale, request.grades, request.approve, request.against) =
            (self.scale.into(), self.grades, self.approve, other);
        Ok(request)
    }
}

/// The fields of `_requests.StudyKeywords`.
#[derive(FromPyObject)]
pub struct StudyKeywords<'py> {
    keys: Bound<'py, PyMapping>,
    datasets: Vec<(String, Bound<'py, PyMapping>)>,
    pipelines: Vec<(String, Bound<'py, PyMapping>)>,
}

impl StudyKeywords<'_> {
    pub fn typed(&self) -> PyResult<StudyRequest> {
        let section = |(keyword, given): &(String, Bound<'_, PyMapping>)| Ok((keyword.clone(), keys(given, keyword)?));
        let mut request = StudyRequest::default();
        request.keys = keys(&self.keys, "")?;
        request.datasets = self.datasets.iter().map(section).collect::<PyResult<_>>()?;
        request.pipelines = self.pipelines.iter().map(section).collect::<PyResult<_>>()?;
        Ok(request)
    }
}
