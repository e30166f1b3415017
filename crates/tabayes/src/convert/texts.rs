//! A column of Python strings as names and codes.

use foldhash::HashMap;
use nb_core::MISSING;
use numpy::ndarray::ArrayView1;
use pyo3::prelude::*;
use pyo3::types::{PyFloat, PyString};

/// So many objects are remembered, which fit the processor's cache.
const MOST_REMEMBERED: usize = 1 << 14;
/// CPython's objects lie at multiples of this.
const ALIGNMENT: usize = 16;

fn is_gap(cell: &Bound<'_, PyAny>) -> bool {
    cell.is_none() || cell.cast::<PyFloat>().is_ok_and(|number| number.value().is_nan())
}

/// Names in order of appearance. Nothing unless there is a string, and every other cell is one too, `None` or NaN.
pub fn coded(py: Python<'_>, cells: ArrayView1<'_, Py<PyAny>>) -> Option<(Vec<String>, Vec<u32>)> {
    // Equal cells are mostly one object, as `read_csv` makes them, so an address spares hashing the text.
    let mut remembered = vec![(0, MISSING); cells.len().next_power_of_two().min(MOST_REMEMBERED)];
    let last_slot = remembered.len() - 1;
    let mut names = Vec::new();
    let mut code_of = HashMap::default();
    let mut codes = Vec::with_capacity(cells.len());
    for cell in cells {
        let address = cell.as_ptr().addr();
        let slot = &mut remembered[(address / ALIGNMENT) & last_slot];
        if slot.0 != address {
            let cell = cell.bind(py);
            let code = if is_gap(cell) {
                MISSING
            } else {
                let text = cell.cast_exact::<PyString>().ok()?.to_str().ok()?;
                *code_of.entry(text).or_insert_with(|| {
                    names.push(text.to_owned());
                    names.len() as u32 - 1
                })
            };
            *slot = (address, code);
        }
        codes.push(slot.1);
    }
    (!names.is_empty()).then_some((names, codes))
}

#[pyfunction]
pub fn name_as_read(text: &str) -> String {
    table_io::name_as_read(text)
}

#[pyfunction]
pub fn text_of_bytes(bytes: &[u8]) -> String {
    table_io::text_of_bytes(bytes).into_owned()
}
