//! `additive` and `auto` on a table with text.
//!
//! They are fitted to an *inner* table. There each text is its length, and further columns have its scores.

mod features;
mod regression;
mod score;

use discretize::RankedColumn;
use serde::{Deserialize, Serialize};

use super::boosting::loss::Outputs;
use super::scorer::{Scorer, Towards, WordTable};
use crate::binning::summary::TrainingSummary;
use crate::data::copies::hashes;
use crate::data::view::RowsView;
use crate::math::random::mix;
use crate::{
    Attribute, Binned, Column, Dataset, Error, Factor, FactorTables, Holdout, Part, Query, QueryColumn, Schema, Term,
    Training, Validation,
};
use score::TextScore;

/// The scores of a table's texts, with the model of the inner table.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ScoredTexts<Inner> {
    scores: Vec<TextScore>,
    pub inner: Inner,
    /// What the scores are multiplied by, to be added to the inner model's. Only `auto` has that member.
    pub weight: Option<f64>,
}

/// A model of the inner table.
pub(crate) trait InnerModel {
    fn parts(&self) -> (&TrainingSummary, &dyn Scorer);
}

impl<Inner> ScoredTexts<Inner> {
    /// `scores` are by text, row and output.
    fn query_with(&self, rows: RowsView<'_>, scores: &[Vec<f64>]) -> Query {
        let query = rows.query();
        let length = |column: QueryColumn| match column {
            QueryColumn::Texts(texts) => {
                QueryColumn::Numbers((0..texts.rows()).map(|row| texts.letters(row)).collect())
            }
            other => other,
        };
        let mut columns: Vec<QueryColumn> = query.columns.into_iter().map(length).collect();
        let mut unknown = query.unknown;
        for (text, scores) in self.scores.iter().zip(scores) {
            for output in 0..text.centre.len() {
                unknown.extend(rows.withholds(text.attribute).then_some(columns.len()));
                columns.push(QueryColumn::Numbers(
                    scores.iter().skip(output).step_by(text.centre.len()).copied().collect(),
                ));
            }
        }
        Query { rows: query.rows, columns, unknown }
    }

    fn scores_of(&self, summary: &TrainingSummary, rows: RowsView<'_>) -> Vec<Vec<f64>> {
        self.scores.iter().map(|text| text.scores(summary, &rows.texts(text.attribute))).collect()
    }

    /// The same rows in the inner table.
    pub fn query(&self, summary: &TrainingSummary, rows: RowsView<'_>) -> Query {
        self.query_with(rows, &self.scores_of(summary, rows))
    }

    fn schema(&self, summary: &TrainingSummary) -> Schema {
        let mut schema = Schema::clone(&summary.schema);
        schema.attributes.iter_mut().for_each(|attribute| attribute.is_text = false);
        for (text, class) in self
            .scores
            .iter()
            .flat_map(|text| Outputs::new(summary).classes.into_iter().map(move |class| (text, class)))
        {
            let mut name = format!("{} ({})", schema.attributes[text.attribute].name, schema.classes[class]);
            while schema.position(&name).is_some() {
                name.push('_');
            }
            schema.attributes.push(Attribute::named(&name));
        }
        schema
    }

    /// The training rows as the inner table, where they have these scores.
    fn table_with(
        &self,
        training: &Training<'_>,
        summary: &TrainingSummary,
        scores: &[Vec<f64>],
    ) -> Result<Dataset, Error> {
        fn picked<T: Copy>(all: &[T], rows: &[u32]) -> Vec<T> {
            rows.iter().map(|&row| all[row as usize]).collect()
        }
        let (outer, rows) = (training.data, training.rows());
        let mut data = Dataset::in_schema(
            &self.schema(summary),
            self.query_with(training.view(), scores),
            training.labels.clone(),
        )?;
        let mut numbers = Vec::new();
        for column in &mut data.columns {
            if let Column::Numeric(own) = column {
                own.values(&Vec::from_iter(0..rows.len() as u32), &mut numbers);
                *own = RankedColumn::new(&numbers);
            }
        }
        let validation =
            |own: &Validation| Validation { query: self.query(summary, RowsView::Queried(&own.query)), ..own.clone() };
        let Holdout { groups, times, validation: given } = outer.holdout();
        let holdout = Holdout {
            groups: groups.as_ref().map(|all| picked(all, rows)),
            times: times.as_ref().map(|all| picked(all, rows)),
            validation: given.as_ref().map(validation),
        };
        data = data.weighted_as(
            outer.weights().map_or_else(|| vec![1.0; rows.len()], |all| picked(all, rows)),
            outer.weighting(),
        )?;
        data.positive = outer.positive;
        data.with_holdout(holdout)
    }

    /// Rows that the scores were not fitted on, as the inner table.
    pub fn table(&self, training: &Training<'_>, summary: &TrainingSummary) -> Result<Dataset, Error> {
        self.table_with(training, summary, &self.scores_of(summary, training.view()))
    }

    pub fn with_inner<Other>(&self, inner: Other) -> ScoredTexts<Other> {
        ScoredTexts { scores: self.scores.clone(), inner, weight: self.weight }
    }

    /// The attribute of the outer table that one of the inner comes from.
    fn owner(&self, summary: &TrainingSummary, inner: usize) -> usize {
        let further = inner.checked_sub(summary.contingencies.len());
        further.map_or(inner, |at| self.scores[at / self.scores[0].centre.len()].attribute)
    }

    /// Lists by inner attribute, summed by outer.
    fn gathered(&self, summary: &TrainingSummary, mut all: Vec<Vec<f64>>) -> Vec<Vec<f64>> {
        let first = summary.contingencies.len().min(all.len());
        for (own, inner) in all.split_off(first).into_iter().zip(first..) {
            all[self.owner(summary, inner)].iter_mut().zip(own).for_each(|(sum, own)| *sum += own);
        }
        all
    }

    /// Adds `share` of the weighted scores, which are by row and output, to sums by row and class.
    fn add_member(&self, summary: &TrainingSummary, scores: &[f64], share: f64, sums: &mut [f64]) {
        let (weight, logs) =
            (share * self.weight.unwrap_or(0.0), Outputs::new(summary).by_class(scores, summary.classes()));
        sums.iter_mut().zip(logs).filter(|own| !own.1.is_nan()).for_each(|(sum, log)| *sum += weight * log);
    }

    /// Those of the inner model's tables that are not about text.
    pub fn outer_tables(&self, summary: &TrainingSummary, mut tables: FactorTables) -> FactorTables {
        let is_plain = |attributes: [usize; 2]| {
            attributes.iter().all(|&at| summary.schema.attributes.get(at).is_some_and(|own| !own.is_text))
        };
        tables.columns.truncate(summary.contingencies.len());
        tables.pairs.retain(|pair| is_plain(pair.attributes));
        tables.formulas.retain(|own| is_plain(own.formula.attributes));
        tables.formulas.iter_mut().zip(summary.contingencies.len()..).for_each(|(own, at)| own.table.attribute = at);
        FactorTables { is_whole_model: false, ..tables }
    }
}

impl ScoredTexts<()> {
    /// `fit` gets the binned inner table, and for each text the attributes of its scores. It gives a model, and any weight.
    pub fn fit<Inner>(
        binned: &Binned<'_>,
        fit: impl FnOnce(&Binned<'_>, &[Vec<usize>]) -> Result<(Inner, Option<f64>), Error>,
    ) -> Result<ScoredTexts<Inner>, Error> {
        let (training, summary) = (binned.training, &*binned.summary);
        let units = match &training.data.holdout().groups {
            Some(groups) => training.rows.iter().map(|&row| mix(groups[row as usize].into())).collect(),
            None => hashes(training.data, &training.rows),
        };
        let texts = (0..summary.contingencies.len()).filter(|&at| summary.schema.attributes[at].is_text);
        let (scores, out_of_fold): (Vec<_>, Vec<_>) =
            texts.map(|at| TextScore::fit(at, training, summary, &units)).collect::<Result<_, _>>()?;
        let scored = Self { scores, inner: (), weight: None };
        let data = scored.table_with(training, summary, &out_of_fold)?;
        let (first, outputs) = (summary.contingencies.len(), Outputs::new(summary).len());
        let attributes =
            Vec::from_iter((0..out_of_fold.len()).map(|text| Vec::from_iter((first + text * outputs..).take(outputs))));
        let (inner, weight) = fit(&training.on_table(&data).bin(&binned.binning)?, &attributes)?;
        Ok(ScoredTexts { weight, ..scored.with_inner(inner) })
    }
}

impl<Inner: InnerModel> ScoredTexts<Inner> {
    /// An inner model's factor as one of the outer table's attributes.
    fn outer_factor(&self, summary: &TrainingSummary, mut factor: Factor) -> Factor {
        let schema = &self.inner.parts().0.schema;
        let is_derived = |at: usize| summary.schema.attributes[self.owner(summary, at)].is_text;
        let what = match factor.formula.take_if(|formula| formula.attributes.into_iter().any(is_derived)) {
            Some(formula) => Some(formula.name(schema)),
            None if factor.attribute >= summary.contingencies.len() => {
                Some(format!("score of {}", schema.attributes[factor.attribute].name))
            }
            None => is_derived(factor.attribute).then(|| "length".to_owned()),
        };
        factor.bin = what.zip(factor.bin.clone()).map(|(what, bin)| format!("{what} in {bin}")).or(factor.bin);
        factor.given.iter_mut().chain([&mut factor.attribute]).for_each(|at| *at = self.owner(summary, *at));
        factor
    }
}

impl<Inner: InnerModel> Scorer for ScoredTexts<Inner> {
    fn log_scores(&self, summary: &TrainingSummary, rows: RowsView<'_>) -> Vec<f64> {
        let ((own, inner), scores) = (self.inner.parts(), self.scores_of(summary, rows));
        let mut all = inner.log_scores(own, RowsView::Queried(&self.query_with(rows, &scores)));
        scores.iter().for_each(|scores| self.add_member(summary, scores, 1.0, &mut all));
        all
    }

    fn credit(&self, summary: &TrainingSummary, rows: RowsView<'_>, share: f64, credits: &mut [Vec<f64>]) {
        let ((own, inner), scores) = (self.inner.parts(), self.scores_of(summary, rows));
        let mut all = vec![vec![0.0; rows.len() * summary.classes()]; own.contingencies.len()];
        inner.credit(own, RowsView::Queried(&self.query_with(rows, &scores)), share, &mut all);
        credits
            .iter_mut()
            .flatten()
            .zip(self.gathered(summary, all).into_iter().flatten())
            .for_each(|(credit, own)| *credit += own);
        self.scores
            .iter()
            .zip(&scores)
            .for_each(|(text, scores)| self.add_member(summary, scores, share, &mut credits[text.attribute]));
    }

    fn credit_trees(&self, summary: &TrainingSummary, rows: RowsView<'_>, towards: &Towards) -> Option<Vec<Vec<f64>>> {
        let (own, inner) = self.inner.parts();
        Some(self.gathered(summary, inner.credit_trees(own, RowsView::Queried(&self.query(summary, rows)), towards)?))
    }

    fn start(&self, _: &TrainingSummary) -> Vec<f64> {
        self.inner.parts().1.start(self.inner.parts().0)
    }

    fn centres(&self, summary: &TrainingSummary) -> Option<Vec<Vec<f64>>> {
        let mut centres = self.gathered(summary, self.inner.parts().1.centres(self.inner.parts().0)?);
        self.scores.iter().for_each(|text| self.add_member(summary, &text.centre, 1.0, &mut centres[text.attribute]));
        Some(centres)
    }

    fn tables(&self, summary: &TrainingSummary) -> Option<FactorTables> {
        Some(self.outer_tables(summary, self.inner.parts().1.tables(self.inner.parts().0)?))
    }

    fn words(&self, summary: &TrainingSummary, attribute: usize) -> Option<WordTable<'_>> {
        self.scores.iter().find(|text| text.attribute == attribute).map(|text| text.table(summary))
    }

    fn parts(&self, summary: &TrainingSummary, row: RowsView<'_>) -> Vec<Part> {
        let ((own, inner), scores) = (self.inner.parts(), self.scores_of(summary, row));
        let mut parts = inner.parts(own, RowsView::Queried(&self.query_with(row, &scores)));
        for part in &mut parts {
            part.factors = std::mem::take(&mut part.factors)
                .into_iter()
                .map(|factor| self.outer_factor(summary, factor))
                .collect();
            for (text, scores) in
                self.scores.iter().zip(&scores).filter(|own| self.weight > Some(0.0) && !own.1[0].is_nan())
            {
                let mut logs = vec![0.0; summary.classes()];
                self.add_member(summary, scores, 1.0, &mut logs);
                part.factors.push(Factor::new(
                    text.attribute,
                    logs.into_iter().map(|log| Term::described(log, "from its words".to_owned())).collect(),
                ));
            }
        }
        parts
    }

    fn log_prior(&self, _: &TrainingSummary) -> Vec<f64> {
        self.inner.parts().1.log_prior(self.inner.parts().0)
    }

    fn method(&self) -> String {
        self.inner.parts().1.method() + " A text counts by its length, and by the score that its words give."
    }

    fn check(&self, summary: &TrainingSummary) -> Result<(), Error> {
        let texts = summary.schema.attributes.iter().filter(|attribute| attribute.is_text).count();
        let is_intact = texts > 0
            && self.scores.len() == texts
            && self.scores.is_sorted_by(|a, b| a.attribute < b.attribute)
            && self.scores.iter().all(|text| text.is_intact(summary))
            && self.weight.is_none_or(|weight| (0.0..=100.0).contains(&weight))
            && *self.inner.parts().0.schema == self.schema(summary);
        Error::intact(is_intact, "the scores of its texts do not match its columns")
    }
}
