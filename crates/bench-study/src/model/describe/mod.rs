//! What a saved model holds and how it was made, as tables and plots.

pub(crate) mod coefficients;
pub(crate) mod evidence;
mod factors;
mod plots;
mod tables;
mod words;

use nb_core::Scale;
use table_io::{Observer, ReadOptions, Reader, Result, Source, Warning, WarningKind};

use super::SavedModel;
use super::background::Background;
use super::card::Card;
use super::drift::Drift;
use super::evaluation::{Evaluation, EvaluationRequest};
use crate::explore::bin_tables::BinTables;
use evidence::ColumnEvidence;

/// What a saved model is, and with later rows, how it holds up on them.
pub struct Description<'a> {
    pub(crate) saved: &'a SavedModel,
    /// If it has points.
    pub(crate) card: Option<Card<'a>>,
    /// Of the columns that it uses.
    pub(crate) bins: BinTables,
    pub(crate) later: Option<Validation>,
    pub(crate) warnings: Vec<Warning>,
}

pub(crate) struct Validation {
    /// If the rows have classes.
    pub evaluation: Option<Evaluation>,
    /// If the model has its training counts.
    pub drift: Option<Drift>,
    pub evidence: Vec<ColumnEvidence>,
    pub rows: Background,
}

impl SavedModel {
    /// Its description, with any points on this scale.
    pub fn describe(&self, scale: &Scale) -> Result<Description<'_>> {
        scale.check()?;
        let model = self.model();
        let event = self.event(scale.positive.as_deref())?;
        let card = if scale.round || scale.cutoff.is_some() { Some(self.card(scale)?) } else { self.card(scale).ok() };
        let mut bins = BinTables::new(model, event.map(|event| model.schema().classes()[event].as_str()))?;
        let uses = model.uses();
        bins.columns.retain(|column| uses[column.attribute]);
        let bins =
            card.iter().filter(|_| !model.has_own_bins()).fold(bins, |bins, card| bins.with_points(&card.points));
        Ok(Description { saved: self, card, bins, later: None, warnings: Vec::new() })
    }

    /// The same with its drift on a later table. If that has the classes, also with its evaluation, and with each bin's weight
    /// of evidence then and now.
    pub fn describe_on(
        &self,
        source: &Source,
        options: &ReadOptions,
        request: &EvaluationRequest,
        observer: &dyn Observer,
    ) -> Result<Description<'_>> {
        let mut description = self.describe(&request.scale)?;
        let (source, schema) = (&source.clone().repeatable()?, self.model().schema());
        let needs_classes = options.target.is_some()
            || request.against.is_some()
            || request.approve.is_some()
            || !request.grades.is_empty();
        let has_classes = needs_classes
            || options.no_header
            || Reader::open(source, options)?.headings.iter().any(|own| own.name == schema.target());
        let evaluation = has_classes.then(|| self.evaluate_with(source, options, request, observer)).transpose()?;
        let has_counts = self.0.reference.is_some() || !description.bins.columns.is_empty();
        let drift = has_counts.then(|| self.drift_by(source, options, request.by.as_ref(), observer)).transpose()?;
        let event = description
            .bins
            .event
            .or(self.event(request.scale.positive.as_deref())?)
            .filter(|_| has_classes && schema.classes().len() == 2);
        let evidence =
            event.map_or(Ok(Vec::new()), |event| evidence::then_and_now(self, (source, options), event, observer))?;
        let unlabelled = (!has_classes).then(|| {
            let cause = format!(
                "there is no column {}, so only the drift is measured",
                table_io::words::quoted(schema.target())
            );
            Warning::new(WarningKind::Unlabelled, cause).in_file(source.name())
        });
        for warning in evaluation
            .iter()
            .flat_map(Evaluation::warnings)
            .chain(drift.iter().flat_map(Drift::warnings))
            .chain(&unlabelled)
        {
            description.warnings.extend((!description.warnings.contains(warning)).then(|| warning.clone()));
        }
        description.later =
            Some(Validation { evaluation, drift, evidence, rows: self.background(source, options, observer)?.0 });
        Ok(description)
    }
}

impl Description<'_> {
    /// Doubts about the later rows.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// Each of the training table's columns that the model does not use, with the reason.
    pub(crate) fn left_out(&self) -> Vec<(String, String)> {
        let (saved, model) = (self.saved, self.saved.model());
        let of_scorecard = coefficients::lines(model).unwrap_or_default();
        let unused = model.schema().attributes().iter().zip(model.uses()).filter(|own| !own.1).map(|(attribute, _)| {
            let reason = of_scorecard
                .iter()
                .skip(1)
                .find(|line| line.name == attribute.name())
                .and_then(|line| line.left_out.clone());
            (attribute.name().to_owned(), reason.unwrap_or_else(|| "no value of it changes an answer".to_owned()))
        });
        let ignored = saved.parse_settings().options.iter().flat_map(|options| &options.ignore);
        let ignored = ignored.map(|name| (name.clone(), "it was ignored on request".to_owned()));
        unused.chain(saved.0.origin.iter().flat_map(|origin| origin.left_out.clone())).chain(ignored).collect()
    }
}
