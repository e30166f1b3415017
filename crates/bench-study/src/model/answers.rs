//! A saved model's answers to new rows, as a table.

use std::collections::BTreeSet;

use nb_core::{CardPart, Contributions, MISSING, Points, Posteriors, Query, ReasonLabel, Scale};
use table_io::words::{counted, quoted};
use table_io::{Control, Error, Frame, Observer, ReadOptions, Result, Source, Values, Warning, remedy};

use super::SavedModel;
use super::importance::{Reason, contributions, explained_classes, reasons};
use crate::files::destination::Destination;
use crate::files::table_file::TableFile;

/// What a table of answers has after `row`, `predicted` and `p_CLASS`, in this order.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Extras {
    /// Adds `score`: the sum of the row's points on this scale. Where [scores decide](Points::cutoff), `predicted` follows it.
    pub scale: Option<Scale>,
    /// With a scale, adds `points_COLUMN` for each table of the card.
    pub points: bool,
    /// Adds so many columns from `reason_1` on. They name the attributes that push the row most towards the positive
    /// class, and are blank where no more do. As many columns from `reason_1_size` on have their contributions.
    /// With a scale, `reason_1_points` and so on have the points lost. If the model has its user's words for reasons,
    /// `reason_1_code` and `reason_1_text` follow.
    pub reasons: usize,
    /// Adds `base`, and `c_COLUMN` for each attribute. They sum to the positive class's log odds.
    pub contributions: bool,
    /// The class of the reasons and contributions. By default it is the model's positive class. Without one, the
    /// reasons are for each row's predicted class.
    pub positive: Option<String>,
    /// The table's columns to copy through, each a name or a list such as `a,b`.
    pub keep: Vec<String>,
}

/// What a column tells of a row's reason.
pub(crate) enum ReasonField {
    /// By attribute.
    Words(Vec<Option<String>>),
    Size,
    PointsLost,
}

/// Classifies tables as they are read.
pub struct Answers<'a> {
    saved: &'a SavedModel,
    pub(crate) points: Option<Points<'a>>,
    /// Those whose points are shown.
    pub(crate) parts: Vec<CardPart>,
    pub(crate) reasons: usize,
    has_contributions: bool,
    event: Option<usize>,
    keep: Vec<String>,
}

impl SavedModel {
    /// Checks the extras against the model.
    pub fn answers(&self, extras: &Extras) -> Result<Answers<'_>> {
        let attributes = self.model().schema().attributes().len();
        if extras.reasons > attributes.max(MOST_SPARE_REASONS) {
            let cause =
                format!("{} cannot come from {}", counted(extras.reasons, "reason"), counted(attributes, "column"));
            return Err(Error::invalid(cause).advise("ask for fewer"));
        }
        let event = self.event(extras.positive.as_deref())?;
        if extras.contributions && event.is_none() {
            let classes = counted(self.model().schema().classes().len(), "class");
            let error = Error::invalid(format_args!(
                "contributions are to the log odds of one class, and the model has {classes}"
            ));
            return Err(error.advise(remedy!["name one with ", Control::Positive]));
        }
        let points = extras.scale.as_ref().map(|scale| self.points(scale)).transpose()?;
        Ok(Answers {
            has_contributions: extras.contributions,
            parts: points.iter().filter(|_| extras.points).flat_map(Points::parts).collect(),
            points,
            reasons: extras.reasons,
            event,
            keep: extras.keep.clone(),
            saved: self,
        })
    }

    /// Classifies a table as it is read, and hands `write` the CSV piece by piece. A table that is refused at its
    /// start gives no piece.
    pub fn predict_csv(
        &self,
        source: &Source,
        options: &ReadOptions,
        observer: &dyn Observer,
        write: impl FnMut(&str) -> Result<()> + Send,
    ) -> Result<Vec<Warning>> {
        Answers::new(self, None).csv(source, options, observer, write)
    }

    /// Classifies a table into a file that appears whole or not at all: Parquet if its name ends in `.parquet`, and
    /// otherwise CSV.
    pub fn predict_into(
        &self,
        source: &Source,
        options: &ReadOptions,
        observer: &dyn Observer,
        output: impl Into<Destination>,
    ) -> Result<Vec<Warning>> {
        Answers::new(self, None).save(source, options, observer, output)
    }
}

/// A program may ask every model for a fixed number of reasons, and a narrow one leaves the rest blank.
const MOST_SPARE_REASONS: usize = 100;

impl<'a> Answers<'a> {
    pub(crate) fn new(saved: &'a SavedModel, points: Option<Points<'a>>) -> Self {
        Self { saved, points, parts: Vec::new(), reasons: 0, has_contributions: false, event: None, keep: Vec::new() }
    }

    /// The least score at which the positive class is not predicted, if scores decide.
    pub fn cutoff(&self) -> Option<f64> {
        self.points.as_ref()?.cutoff()
    }

    /// The columns about reasons, each with its name and its reason's place from 0.
    pub(crate) fn reason_columns(&self) -> Vec<(String, usize, ReasonField)> {
        let model = self.saved.model();
        let attributes = model.schema().attributes();
        let labels = || (0..attributes.len()).map(|at| model.reason_label(at));
        let words = |of: fn(&ReasonLabel) -> &String| {
            let own = Vec::from_iter(labels().map(|label| label.map(of).filter(|text| !text.is_empty()).cloned()));
            own.iter().any(Option::is_some).then_some(ReasonField::Words(own))
        };
        let field = |ending: &str| match ending {
            "" => Some(ReasonField::Words(attributes.iter().map(|own| Some(own.name().to_owned())).collect())),
            "_size" => Some(ReasonField::Size),
            "_points" => self.points.as_ref().map(|_| ReasonField::PointsLost),
            "_code" => words(|label| &label.code),
            _ => words(|label| &label.text),
        };
        let endings = ["", "_size", "_points", "_code", "_text"].into_iter();
        let all = endings.flat_map(|ending| (0..self.reasons).map(move |place| (ending, place)));
        all.filter_map(|(ending, place)| Some((format!("reason_{}{ending}", place + 1), place, field(ending)?)))
            .collect()
    }

    /// The names of its columns after `row`.
    pub(crate) fn names(&self) -> Result<Vec<String>> {
        Ok(self.frame(0, None, &())?.columns().skip(1).map(|column| column.0.to_owned()).collect())
    }

    fn with_reasons(&self, frame: Frame, reasons: &[Vec<Reason>]) -> Frame {
        self.reason_columns().into_iter().fold(frame, |frame, (name, place, field)| {
            let own = reasons.iter().map(|row| row.get(place));
            let sizes = own.clone().map(|reason| reason.map_or(f64::NAN, |reason| reason.size));
            match (field, &self.points) {
                (ReasonField::Words(words), _) => {
                    // Two columns may have one code, and a column's names must differ.
                    let distinct = Vec::from_iter(BTreeSet::from_iter(words.iter().flatten().cloned()));
                    let code = |reason: &Reason| distinct.binary_search(words[reason.attribute].as_ref()?).ok();
                    let codes = own.map(|reason| reason.and_then(code).map_or(MISSING, |code| code as u32)).collect();
                    frame.coded(&name, distinct, codes)
                }
                (ReasonField::PointsLost, Some(points)) => {
                    frame.numbers(&name, Vec::from_iter(sizes.map(|size| points.scale().points_lost(size))))
                }
                _ => frame.numbers(&name, Vec::from_iter(sizes)),
            }
        })
    }

    fn contributions_of(&self, query: &Query, observer: &dyn Observer) -> Result<Contributions> {
        let model = self.saved.model();
        contributions(model, query, &explained_classes(model, query, self.event)?, observer)
    }

    /// Without a query, the columns have no rows.
    fn frame(&self, rows_before: usize, query: Option<&Query>, observer: &dyn Observer) -> Result<Frame> {
        let schema = self.saved.model().schema();
        let pieces = query.map_or(Ok(Vec::new()), |query| self.saved.predict_query(query))?;
        let scored = self.points.as_ref().zip(query);
        let scores = scored.map_or(Ok(Vec::new()), |(points, query)| points.scores(query))?;
        let by_score = self.points.as_ref().and_then(|points| points.decisions(&scores));
        let predicted = by_score.unwrap_or_else(|| pieces.iter().flat_map(Posteriors::predicted).copied().collect());
        let explained = query.filter(|_| self.reasons > 0 || self.has_contributions);
        let found = explained.map(|query| self.contributions_of(query, observer)).transpose()?;
        let of_rows =
            |found: &Contributions| Vec::from_iter((0..predicted.len()).map(|row| reasons(found, row, self.reasons)));
        let reasons = found.as_ref().map(of_rows).unwrap_or_default();
        let rows = (rows_before + 1..=rows_before + predicted.len()).map(|row| row as i64);
        let mut frame =
            Frame::new("predictions").wholes("row", rows).coded("predicted", schema.classes().to_vec(), predicted);
        for (class, name) in schema.classes().iter().enumerate() {
            let column =
                pieces.iter().flat_map(|piece| (0..piece.rows()).map(move |row| piece.probabilities(row)[class]));
            frame = frame.numbers(&format!("p_{name}"), column.collect::<Vec<_>>());
        }
        if self.points.is_some() {
            frame = frame.numbers("score", scores);
        }
        for part in &self.parts {
            let own = scored.map_or(Ok(Vec::new()), |(points, query)| points.of_part(part, query))?;
            frame = frame.numbers(&format!("points_{}", part.name), own);
        }
        frame = self.with_reasons(frame, &reasons);
        let names = schema.attributes().iter().map(|attribute| format!("c_{}", attribute.name()));
        let mut columns = found.into_iter().flat_map(|found| [found.base].into_iter().chain(found.columns));
        for name in ["base".to_owned()].into_iter().chain(names).filter(|_| self.has_contributions) {
            frame = frame.numbers(&name, columns.next().unwrap_or_default());
        }
        Ok(frame)
    }

    /// Classifies a table as it is read, and hands `take` at least one frame, unless the table is refused at its start.
    pub fn frames(
        &self,
        source: &Source,
        options: &ReadOptions,
        observer: &dyn Observer,
        take: &mut (dyn FnMut(&Frame) -> Result<()> + Send),
    ) -> Result<Vec<Warning>> {
        let reader = self.saved.answer_reader(source, options)?.keeping(&self.keep)?;
        let empty = self.frame(0, None, observer)?;
        let kept = reader.kept_names();
        if let Some(name) = kept.iter().find(|name| empty.column(name).is_some()) {
            let cause = format!("the answers have a column {} of their own", quoted(name));
            return Err(Error::invalid(cause).advise(remedy!["rename the table's, or leave it out of ", Control::Keep]));
        }
        let joined = |frame: Frame, values: Vec<Values>| {
            kept.iter().zip(values).fold(frame, |frame, (name, values)| frame.with(name, values))
        };
        let (rows, warnings) = reader.for_each(observer, |batch| {
            take(&joined(self.frame(batch.rows_before, Some(&batch.query), observer)?, batch.kept()))
        })?;
        if rows == 0 {
            take(&joined(empty, vec![Values::Text(Default::default()); kept.len()]))?;
        }
        Ok(warnings)
    }

    /// As [`SavedModel::predict_csv`].
    pub fn csv(
        &self,
        source: &Source,
        options: &ReadOptions,
        observer: &dyn Observer,
        mut write: impl FnMut(&str) -> Result<()> + Send,
    ) -> Result<Vec<Warning>> {
        let mut is_first = true;
        self.frames(source, options, observer, &mut |frame| {
            frame.csv_pieces(std::mem::take(&mut is_first)).iter().try_for_each(|piece| write(piece))
        })
    }

    /// As [`SavedModel::predict_into`].
    pub fn save(
        &self,
        source: &Source,
        options: &ReadOptions,
        observer: &dyn Observer,
        output: impl Into<Destination>,
    ) -> Result<Vec<Warning>> {
        let mut file = TableFile::create(output)?;
        let warnings = self.frames(source, options, observer, &mut |frame| file.write(frame))?;
        file.finish().map(|()| warnings)
    }

    /// Each row's contributions alone.
    pub fn contributions(
        &self,
        source: &Source,
        options: &ReadOptions,
        observer: &dyn Observer,
    ) -> Result<(Contributions, Vec<Warning>)> {
        let mut all = self.contributions_of(&self.saved.model().schema().empty_query(), observer)?;
        let (_, warnings) = self.saved.answer_reader(source, options)?.for_each(observer, |batch| {
            all.append(self.contributions_of(&batch.query, observer)?);
            Ok(())
        })?;
        Ok((all, warnings))
    }

    /// Each row's reasons alone.
    pub fn reasons(
        &self,
        source: &Source,
        options: &ReadOptions,
        observer: &dyn Observer,
    ) -> Result<(Vec<Vec<Reason>>, Vec<Warning>)> {
        let mut all = Vec::new();
        let (_, warnings) = self.saved.answer_reader(source, options)?.for_each(observer, |batch| {
            let found = self.contributions_of(&batch.query, observer)?;
            all.extend((0..batch.query.rows()).map(|row| reasons(&found, row, self.reasons)));
            Ok(())
        })?;
        Ok((all, warnings))
    }
}
