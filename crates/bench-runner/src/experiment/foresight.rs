//! Warnings about what a study will meet, given before it starts.

use nb_core::{Attribute, Classifier, Column, Dataset, MISSING, Schema};

use crate::config::Pipeline;
use crate::words::{counted, quoted};

/// For each column, the categories that only the rows after the first `training_rows` have.
pub fn unseen_categories(data: &Dataset, training_rows: usize) -> impl Iterator<Item = String> {
    let warning = move |(column, attribute): (&Column, &Attribute)| {
        let (Column::Categorical(codes), Some(values)) = (column, attribute.values()) else { return None };
        let (training, test) = codes.split_at(training_rows);
        let seen: foldhash::HashSet<u32> = training.iter().copied().chain([MISSING]).collect();
        let mut unseen = test.iter().filter(|code| !seen.contains(code));
        let example = quoted(&values[*unseen.next()? as usize]);
        let rows = counted(1 + unseen.count(), "row");
        Some(format!(
            "column {}: {rows} with a category unseen in training, such as {example}",
            quoted(attribute.name())
        ))
    };
    data.columns().iter().zip(data.schema().attributes()).filter_map(warning)
}

pub fn lack_of_bins(pipeline: &Pipeline, schema: &Schema) -> Option<String> {
    if !matches!(pipeline.recipe.classifier, Classifier::Tan(_) | Classifier::Aode(_) | Classifier::Kdb(_)) {
        return None;
    }
    let binning = pipeline.recipe.binning(schema);
    let column =
        schema.attributes().iter().find(|attribute| attribute.values().is_none() && !binning.bins(attribute.name()))?;
    Some(format!(
        "{} will fail, since column {} gets no bins; give it a discretizer",
        quoted(&pipeline.recipe.name),
        quoted(column.name())
    ))
}
