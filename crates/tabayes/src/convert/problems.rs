//! The engine's errors and warnings as Python's own.

use std::collections::HashSet;
use std::sync::{Mutex, PoisonError};

use bench_study::{Control, Error, ErrorKind, Warning, WarningKind, Wording};
use pyo3::exceptions::{PyFileNotFoundError, PyKeyboardInterrupt, PyOSError, PyTypeError, PyUserWarning, PyValueError};
use pyo3::prelude::*;

pyo3::create_exception!(
    tabayes,
    TabayesWarning,
    PyUserWarning,
    "A warning about data or a model, where the work went on."
);

/// Names a setting by its keyword argument.
pub struct Keywords;

impl Wording for Keywords {
    fn control(&self, control: Control, value: Option<&str>) -> String {
        let keyword = match control {
            Control::Missing => "missing_values",
            other => other.key(),
        };
        match (control, value) {
            (Control::Count, _) => "weights=\"counts\"".to_owned(),
            (
                Control::Ignore
                | Control::Use
                | Control::Text
                | Control::Categorical
                | Control::Numeric
                | Control::Missing
                | Control::NotMissing,
                Some(value),
            ) => {
                format!("{keyword}=[{value:?}]")
            }
            (_, Some(value)) => format!("{keyword}={value:?}"),
            (_, None) if control.is_switch() => format!("{keyword}=True"),
            (_, None) => format!("{keyword}="),
        }
    }
}

pub fn raise(error: Error) -> PyErr {
    let message = error.worded(&Keywords);
    match error.kind() {
        ErrorKind::Type => PyTypeError::new_err(message),
        ErrorKind::Exists => pyo3::exceptions::PyFileExistsError::new_err(message),
        ErrorKind::NotFound => PyFileNotFoundError::new_err(message),
        ErrorKind::Unreadable | ErrorKind::Unwritable | ErrorKind::Busy => PyOSError::new_err(message),
        ErrorKind::Cancelled => PyKeyboardInterrupt::new_err(message),
        _ => PyValueError::new_err(message),
    }
}

pub fn warn(py: Python<'_>, warnings: &[Warning]) -> PyResult<()> {
    Warning::gravest_first(warnings).into_iter().try_for_each(|warning| {
        py.import("tabayes._work")?.call_method1("warn", (warning.worded(&Keywords),)).map(drop)
    })
}

/// The columns of whose unseen categories a model has told already.
#[derive(Default)]
pub struct Told(Mutex<HashSet<Option<String>>>);

impl Told {
    pub fn has(&self, column: &str) -> bool {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).contains(&Some(column.to_owned()))
    }

    /// Gives every warning but those, since a loop may ask a model the same many times.
    pub fn warn(&self, py: Python<'_>, mut warnings: Vec<Warning>) -> PyResult<()> {
        let mut told = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        warnings.retain(|own| own.kind() != WarningKind::Unseen || told.insert(own.place().column_name.clone()));
        drop(told);
        warn(py, &warnings)
    }
}
