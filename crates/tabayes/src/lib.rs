//! The compiled part of the Python package. It converts values and errors; the work is the engine's.
#![cfg(feature = "python")]

mod command;
mod convert;
mod methods;
mod model;
mod study;
mod work;

use pyo3::prelude::*;

use convert::{problems, table, texts};
use model::{decisions, incremental};
use study::compare;

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add("TabayesWarning", module.py().get_type::<problems::TabayesWarning>())?;
    module.add_class::<table::FrameBuilder>()?;
    module.add_class::<table::PyTable>()?;
    module.add_class::<model::PyModel>()?;
    module.add_class::<model::sparse::Counts>()?;
    module.add_class::<decisions::Decider>()?;
    module.add_class::<model::explaining::Explainer>()?;
    module.add_class::<decisions::PyEvaluation>()?;
    module.add_class::<decisions::PyDrift>()?;
    module.add_class::<study::PyStudy>()?;
    module.add_class::<study::PyResults>()?;
    module.add_function(wrap_pyfunction!(compare::compare, module)?)?;
    module.add_function(wrap_pyfunction!(command::run_command, module)?)?;
    module.add_function(wrap_pyfunction!(methods::methods, module)?)?;
    module.add_function(wrap_pyfunction!(methods::spec_parts, module)?)?;
    module.add_function(wrap_pyfunction!(methods::spec_text, module)?)?;
    module.add_function(wrap_pyfunction!(texts::name_as_read, module)?)?;
    module.add_function(wrap_pyfunction!(texts::text_of_bytes, module)?)?;
    module.add_function(wrap_pyfunction!(incremental::merge, module)?)?;
    module.add_function(wrap_pyfunction!(incremental::with_classes, module)?)?;
    module.add_function(wrap_pyfunction!(incremental::recount, module)?)?;
    module.add_function(wrap_pyfunction!(incremental::widened, module)?)?;
    module.add_function(wrap_pyfunction!(incremental::sample_rows, module)?)?;
    module.add_function(wrap_pyfunction!(incremental::bag_rows, module)?)?;
    module.add_function(wrap_pyfunction!(incremental::refitted, module)?)?;
    module.add_function(wrap_pyfunction!(incremental::with_bags, module)?)?;
    Ok(())
}
