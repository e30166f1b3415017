//! A saved model as a card of points.

use nb_core::{Points, Scale, UNSEEN};
use table_io::{Frame, FrameRows, Observer, ReadOptions, Result, RowWriter, Source, Warning};

use super::SavedModel;
use super::answers::Answers;
use super::factors::Factors;
use crate::files::destination::Destination;

const UNSEEN_LABEL: &str = "(unseen)";

/// A two-class model's points. A row's score is the base, plus one line of each table.
pub struct Card<'a> {
    saved: &'a SavedModel,
    pub(crate) points: Points<'a>,
}

impl SavedModel {
    /// Its points. Unless the scale names the positive class, it is [the model's](nb_core::Model::positive).
    pub fn card(&self, scale: &Scale) -> Result<Card<'_>> {
        Ok(Card { saved: self, points: self.points(scale)? })
    }
}

impl Card<'_> {
    /// The class whose chance falls as the score rises.
    pub fn positive(&self) -> &str {
        &self.saved.model().schema().classes()[self.points.event()]
    }

    /// The least score at which that class is not predicted, if [scores decide](Points::cutoff).
    pub fn cutoff(&self) -> Option<f64> {
        self.points.cutoff()
    }

    /// The columns `column`, `bin` and `points`, from the base on. A column that adds nothing has no line.
    pub fn sheet(&self) -> Frame {
        let mut sheet = FrameRows::headed("column,bin,points");
        for (column, bin, points) in self.lines() {
            sheet.text(&column);
            if bin.is_empty() { sheet.blank() } else { sheet.text(&bin) }.number(points).end();
        }
        sheet.into()
    }

    pub(crate) fn lines(&self) -> Vec<(String, String, f64)> {
        let points = &self.points;
        let factors = Factors::new(self.saved.model(), points.tables().clone());
        let mut all = vec![("(base)".to_owned(), String::new(), points.base())];
        for column in factors.columns() {
            let lines = column.entries.iter().map(|entry| (entry.label.as_str(), points.of(&entry.logs)));
            let unseen = column.cuts.is_none().then_some((UNSEEN_LABEL, 0.0));
            let lines: Vec<_> = lines.chain([("(missing)", points.of(&column.missing.logs))]).chain(unseen).collect();
            if lines.iter().any(|line| line.1 != 0.0) {
                let name = factors.name(column.attribute);
                all.extend(lines.into_iter().map(|(label, points)| (name.to_owned(), label.to_owned(), points)));
            }
        }
        for pair in &factors.tables.pairs {
            let name = pair.attributes.map(|attribute| factors.name(attribute)).join(" & ");
            let [firsts, seconds] = [0, 1].map(|side| {
                let has_categories = factors.tables.columns[pair.attributes[side]].cuts.is_none();
                let unseen = has_categories.then(|| (pair.group(side, UNSEEN), UNSEEN_LABEL.to_owned()));
                let groups = factors.groups(pair, side).into_iter().map(|group| (group.number, group.label));
                groups.chain(unseen).collect::<Vec<_>>()
            });
            for (first, second) in firsts.iter().flat_map(|first| seconds.iter().map(move |second| (first, second))) {
                let label = format!("{} & {}", first.1, second.1);
                all.push((name.clone(), label, points.of(&pair.logs[first.0][second.0])));
            }
        }
        all
    }

    /// The score of each row of a table.
    pub fn scores(
        &self,
        source: &Source,
        options: &ReadOptions,
        observer: &dyn Observer,
    ) -> Result<(Vec<f64>, Vec<Warning>)> {
        let mut scores = Vec::new();
        let (_, warnings) = self.saved.answer_reader(source, options)?.for_each(observer, |batch| {
            scores.extend(self.points.scores(&batch.query)?);
            Ok(())
        })?;
        Ok((scores, warnings))
    }

    /// As [`SavedModel::predict_csv`], with a last column `score`.
    pub fn predict_csv(
        &self,
        source: &Source,
        options: &ReadOptions,
        observer: &dyn Observer,
        write: impl FnMut(&str) -> Result<()> + Send,
    ) -> Result<Vec<Warning>> {
        Answers::new(self.saved, Some(self.points.clone())).csv(source, options, observer, write)
    }

    /// As [`SavedModel::predict_into`], with a last column `score`.
    pub fn predict_into(
        &self,
        source: &Source,
        options: &ReadOptions,
        observer: &dyn Observer,
        output: impl Into<Destination>,
    ) -> Result<Vec<Warning>> {
        Answers::new(self.saved, Some(self.points.clone())).save(source, options, observer, output)
    }
}
