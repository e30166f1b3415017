//! Reads a training table with what shapes the splits inside its fit.

use nb_core::Validation;
use table_io::{
    Control, Error, Loaded, Observer, QueryReader, ReadOptions, Request, Result, Source, class_column, load, remedy,
};

use crate::pipeline::recipe::Recipe;

/// The checksum of a larger frame would add much to the time of naive Bayes.
const MOST_SUMMED_CELLS: usize = 400_000;

/// What shapes every split inside a fit: early stopping, stacking, tuning and choosing a threshold.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Steering {
    /// A column that is no attribute, and whose rows of one value stay on one side.
    pub group: Option<String>,
    /// A column of dates or numbers that is no attribute, by which the latest rows are held out.
    pub time: Option<String>,
    /// Rows for `additive` and `auto` to stop on, with how to read them.
    pub validation: Option<(Source, ReadOptions)>,
}

fn validated(mut table: Loaded, source: &Source, options: &ReadOptions, observer: &dyn Observer) -> Result<Loaded> {
    let schema = table.data.schema();
    let classes = class_column(schema)?;
    let reader = QueryReader::open(source, options, schema, &table.parse_settings)?.labelled(&classes)?.weighted()?;
    let mut all = Validation { query: table.data.query(&[])?, labels: Vec::new(), weights: Vec::new() };
    let (_, warnings) = reader.for_each(observer, |batch| {
        all.query.append(&batch.query);
        all.labels.extend(batch.labels);
        all.weights.extend(batch.weights);
        Ok(())
    })?;
    if all.weights.iter().all(|&weight| weight == 0.0) {
        return Err(Error::invalid("no row has a class")
            .in_file(source.name())
            .advise("give labelled rows to stop on"));
    }
    let mut holdout = table.data.holdout().clone();
    holdout.validation = Some(all);
    table.data = table.data.with_holdout(holdout)?;
    table.warnings.extend(warnings);
    Ok(table)
}

impl Steering {
    /// Whether it asks for nothing.
    pub fn is_empty(&self) -> bool {
        self.group.is_none() && self.time.is_none() && self.validation.is_none()
    }

    /// Reads a table for a single fit of this recipe.
    pub fn load(
        &self,
        source: &Source,
        options: &ReadOptions,
        recipe: &Recipe,
        observer: &dyn Observer,
    ) -> Result<Loaded> {
        if self.validation.is_some() && !recipe.settings().iter().all(Recipe::is_boosted) {
            let advice = remedy!["leave them out, or use ", (Control::Classifier, "auto"), " or additive"];
            return Err(
                Error::invalid("this classifier does not stop early, so it takes no validation rows").advise(advice)
            );
        }
        let (group, time) = (self.group.as_deref(), self.time.as_deref());
        let is_large =
            matches!(source, Source::Frame(frame) if frame.rows() * frame.columns().len() > MOST_SUMMED_CELLS);
        let checksums = !is_large || !recipe.is_counting();
        let reads_words = recipe.reads_words();
        let table = load(&Request {
            observer,
            checksums,
            group,
            time,
            reads_words,
            defers_sorting: true,
            ..Request::new(source, options)
        })?;
        if table.groups.as_ref().is_some_and(|groups| groups.iter().all(|&group| group == groups[0])) {
            let advice = remedy!["name another column in ", Control::Group];
            return Err(Error::invalid("all rows are in one group, so none can be held out")
                .in_file(source.name())
                .advise(advice));
        }
        if table.times.as_ref().is_some_and(|times| times.iter().all(|&time| time == times[0])) {
            let advice = remedy!["name another column in ", Control::Time];
            return Err(Error::invalid("all rows have one time, so none is later")
                .in_file(source.name())
                .advise(advice));
        }
        self.validation.iter().try_fold(table, |table, (source, options)| validated(table, source, options, observer))
    }
}
