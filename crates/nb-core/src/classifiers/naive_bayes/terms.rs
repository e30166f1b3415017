//! Naive Bayes as tables, and as a sum of terms.

use std::borrow::Cow;

use super::conditional::Conditional;
use super::moments::Moments;
use super::{Curves, NaiveModel};
use crate::binning::summary::TrainingSummary;
use crate::{ColumnTable, FactorTables, NormalTerm, SumTerm, TermSum};

impl NaiveModel {
    /// Nothing for a column without bins.
    fn table(&self, summary: &TrainingSummary, index: usize) -> Option<ColumnTable> {
        let mut contingency = summary.contingencies[index].clone()?;
        let mut table = Vec::new();
        let weight = self.weight(index);
        Conditional::new(self, summary, index, &contingency).fill(&mut table);
        table.iter_mut().for_each(|log| *log = if weight == 0.0 { 0.0 } else { *log * weight });
        contingency.cuts = self.query_cuts(&contingency).map(Cow::into_owned);
        Some(ColumnTable::new(
            summary,
            index,
            &contingency,
            table.chunks(summary.classes()).map(<[_]>::to_vec).collect(),
        ))
    }

    /// Those of the columns with bins or categories.
    pub(crate) fn counted_tables(&self, summary: &TrainingSummary) -> FactorTables {
        let columns = (0..summary.contingencies.len()).filter_map(|index| self.table(summary, index)).collect();
        FactorTables { is_counted: true, ..FactorTables::new(self.settings.prior.logs(summary), columns) }
    }

    /// Nothing for a column without a density, or without weight.
    fn normal(&self, index: usize) -> Result<Option<NormalTerm>, &'static str> {
        let weight = self.weight(index);
        match self.curves(index) {
            None => Ok(None),
            Some(Curves::Kernel(_)) => Err("it has kernel densities"),
            Some(Curves::Normal(normals)) => {
                let term =
                    normals.term(index, weight, self.settings.convention).ok_or("it has Weka's rounded densities")?;
                Ok((weight > 0.0).then_some(term))
            }
        }
    }

    pub(super) fn term_sum(&self, summary: &TrainingSummary) -> Result<TermSum<'static>, &'static str> {
        let mut sum = TermSum::of_tables(self.counted_tables(summary));
        for index in 0..summary.contingencies.len() {
            sum.terms.extend(self.normal(index)?.map(SumTerm::Normal));
        }
        Ok(sum)
    }

    /// By class, an attribute's mean log factor over the training rows.
    pub(super) fn centre(&self, summary: &TrainingSummary, index: usize) -> Option<Vec<f64>> {
        if let Some(table) = self.table(summary, index) {
            let mut centre = table.mean_logs();
            let of_words =
                self.words_of(summary, index).into_iter().flat_map(|(words, logs)| words.centre(summary, logs));
            centre.iter_mut().zip(of_words).for_each(|(centre, own)| *centre += own);
            return Some(centre);
        }
        let Some(term) = self.normal(index).ok()? else { return Some(vec![0.0; summary.classes()]) };
        let all = Moments::pooled(self.moments.get(index).filter(|_| term.floor.is_none())?);
        let mean = |&[mean, deviation, peak]: &[f64; 3]| {
            let squared = ((all.mean - mean) / deviation).powi(2) + (all.deviation(0.0) / deviation).powi(2);
            Some(term.weight * all.rows / summary.rows() * (peak - 0.5 * squared)).filter(|mean| mean.is_finite())
        };
        term.curves.iter().map(mean).collect()
    }
}
