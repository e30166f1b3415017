//! Warnings about what a study will meet, given before it starts.

use nb_core::{Attribute, Binning, Column, Dataset, MISSING, Schema, Training};
use table_io::words::{counted, quoted};
use table_io::{Warning, WarningKind};

use crate::pipeline::context::Threads;
use crate::pipeline::shortfalls::shortfall_warnings;
use crate::study::config::Pipeline;

/// For each column, the categories that only the rows after the first `training_rows` have.
pub fn unseen_categories(data: &Dataset, training_rows: usize) -> impl Iterator<Item = Warning> {
    let warning = move |(column, attribute): (&Column, &Attribute)| {
        let (Column::Categorical(codes), Some(values)) = (column, attribute.values()) else { return None };
        let (training, test) = codes.split_at(training_rows);
        let seen: foldhash::HashSet<u32> = training.iter().copied().chain([MISSING]).collect();
        let mut unseen = test.iter().filter(|code| !seen.contains(code));
        let example = quoted(&values[*unseen.next()? as usize]);
        let rows = counted(1 + unseen.count(), "row");
        let cause = format!("{rows} with a category unseen in training, such as {example}");
        Some(Warning::new(WarningKind::Unseen, cause).in_column(None, Some(attribute.name())))
    };
    data.columns().iter().zip(data.schema().attributes()).filter_map(warning)
}

/// The constraints on bins that cannot be met on these training rows.
pub fn shortfalls(data: &Dataset, rows: &[u32], binning: &Binning) -> Vec<Warning> {
    let training = Training::on_rows(data, rows).map(|training| training.executor(&Threads));
    // A fit that fails is reported as a failed trial.
    let binned = training.as_ref().ok().and_then(|training| training.bin(binning).ok());
    binned.map(|binned| shortfall_warnings(&binned, binning, data.schema(), None)).unwrap_or_default()
}

pub fn lack_of_bins(pipeline: &Pipeline, schema: &Schema) -> Option<Warning> {
    let pipeline = Some(pipeline).filter(|pipeline| pipeline.shares_cuts())?;
    let name = quoted(&pipeline.recipe.name);
    let column = quoted(pipeline.recipe.lacks_bins(schema)?);
    let cause = format!("{name} will fail, since column {column} gets no bins");
    Some(Warning::new(WarningKind::Method, cause).advise("give it a discretizer"))
}
