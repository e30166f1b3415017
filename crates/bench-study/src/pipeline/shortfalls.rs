//! Warnings about constraints on bins that could not be met.

use discretize::Shortfall;
use nb_core::{Binned, Binning, Model, Schema};
use table_io::words::{listed, quoted};
use table_io::{Warning, WarningKind};

/// One warning for each way in which columns fell short. `binning` is what `binned` was made with. A `model` of it may
/// have binned a column again.
pub(crate) fn shortfall_warnings(
    binned: &Binned<'_>,
    binning: &Binning,
    schema: &Schema,
    model: Option<&Model>,
) -> Vec<Warning> {
    let mut shortfalls = binned.shortfalls(binning);
    if let Some(model) = model.filter(|model| model.regression().is_some()) {
        let is_same = |at: usize| model.information(at) == binned.information(at);
        shortfalls = shortfalls.into_iter().enumerate().map(|(at, own)| own.filter(|_| is_same(at))).collect();
    }
    let columns = |kind: Shortfall| {
        let hit = schema.attributes().iter().zip(&shortfalls).filter(|column| *column.1 == Some(kind));
        let names: Vec<String> = hit.map(|column| quoted(column.0.name())).collect();
        (!names.is_empty()).then(|| listed(names, 8))
    };
    let uncut = columns(Shortfall::NoLawfulCut).map(|columns| {
        let cause =
            format!("there is only one bin for {columns}, since no split meets the constraints and adds information");
        Warning::new(WarningKind::Method, cause).advise("loosen the constraints, such as trend, min-share or rare")
    });
    let unconstrained = columns(Shortfall::NeedsTwoClasses).map(|columns| {
        let cause = format!(
            "a trend and limits on events need two classes and there are more, so only min-share and max-bins hold for {columns}"
        );
        Warning::new(WarningKind::Method, cause).advise("leave those options out, or use a class column with two values")
    });
    uncut.into_iter().chain(unconstrained).collect()
}
