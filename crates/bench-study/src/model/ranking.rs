//! Ranks a model's columns.

use discretize::Mdlp;
use nb_core::{Binning, Training};
use table_io::{Loaded, Result};

use super::SavedModel;
use super::factors::Factors;
use super::importance::importance_in_training;
use crate::pipeline::context::Threads;

/// What an attribute tells about the class.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ColumnRank {
    /// Its position in the schema.
    pub attribute: usize,
    /// Its mutual information with the class; NaN where it has an `effect`.
    pub bits: f64,
    /// In a model with fitted [tables](nb_core::Model::tables), its [importance](SavedModel::importances).
    pub effect: Option<f64>,
    /// How far the log loss on a sample of the training rows rises when its factor is taken out of the model.
    /// Only [`SavedModel::ranks_on`] has the rows for it.
    pub adds: Option<f64>,
}

impl SavedModel {
    /// Its attributes, from the one that tells most on its training table.
    /// A numeric one is measured on the model's bins, or on MDLP's
    /// where the model has none, so that all can be ranked together.
    /// A model with fitted [tables](nb_core::Model::tables) ranks them by their effects.
    pub fn ranks_on(&self, table: &Loaded) -> Result<Vec<ColumnRank>> {
        let model = self.model();
        let adds =
            (model.schema() == table.data.schema()).then(|| importance_in_training(model, &table.data)).transpose()?;
        let with_adds = |rank: ColumnRank| ColumnRank { adds: adds.as_ref().map(|adds| adds[rank.attribute]), ..rank };
        Ok(self.ranks_alone(table)?.into_iter().map(with_adds).collect())
    }

    fn ranks_alone(&self, table: &Loaded) -> Result<Vec<ColumnRank>> {
        let model = self.model();
        if let Some(ranks) = self.by_effect() {
            return Ok(ranks);
        }
        let attributes = table.data.schema().attributes();
        let counted: Vec<Option<f64>> = (0..attributes.len()).map(|index| model.information(index)).collect();
        let uncounted = attributes.iter().zip(&counted).filter(|column| column.1.is_none());
        let binning = uncounted
            .fold(Binning::none(), |all, (attribute, _)| all.column(attribute.name(), &Binning::new(Mdlp::new())));
        let training = Training::new(&table.data).executor(&Threads);
        let binned = counted.contains(&None).then(|| training.bin(&binning)).transpose()?;
        Ok(ranked(
            counted.into_iter().enumerate().map(|(index, bits)| bits.or_else(|| binned.as_ref()?.information(index))),
        ))
    }

    /// Its attributes, from the one that told most in training. Those without bins come last, with NaN.
    /// A model with fitted [tables](nb_core::Model::tables) ranks them by their effects.
    pub fn ranks(&self) -> Vec<ColumnRank> {
        let model = self.model();
        self.by_effect()
            .unwrap_or_else(|| ranked((0..model.schema().attributes().len()).map(|index| model.information(index))))
    }

    /// By attribute, the mean size of its contribution to the training rows' log odds. It is exact for plain tables, and
    /// otherwise measured on a sample. A model that has neither gives the effects of the tables that it has, or else bits; or
    /// nothing if it has densities, as only one from before format 4 may.
    pub fn importances(&self) -> Option<Vec<f64>> {
        let model = self.model();
        let of_tables = || {
            let factors = Factors::of(model).filter(Factors::are_finite)?;
            Some(factors.tables.columns.iter().map(|column| factors.effect(column)).collect())
        };
        let bits = || (0..model.schema().attributes().len()).map(|at| model.information(at)).collect();
        self.sampled_effects().map(<[_]>::to_vec).or_else(of_tables).or_else(bits)
    }

    /// Bits would not do: they flatter a column of many fine bins, and one that only repeats another.
    fn by_effect(&self) -> Option<Vec<ColumnRank>> {
        let is_fitted =
            self.model().has_own_bins() || self.model().regression().is_some() || self.model().reads_words();
        let rank = |(attribute, effect)| ColumnRank { attribute, bits: f64::NAN, effect: Some(effect), adds: None };
        let mut effects: Vec<(usize, f64)> = is_fitted.then(|| self.importances())??.into_iter().enumerate().collect();
        effects.sort_by(|a, b| b.1.total_cmp(&a.1));
        Some(effects.into_iter().map(rank).collect())
    }
}

fn ranked(bits: impl Iterator<Item = Option<f64>>) -> Vec<ColumnRank> {
    let mut ranks: Vec<ColumnRank> = bits
        .enumerate()
        .map(|(attribute, bits)| ColumnRank { attribute, bits: bits.unwrap_or(f64::NAN), effect: None, adds: None })
        .collect();
    ranks.sort_by(|a, b| b.bits.max(-1.0).total_cmp(&a.bits.max(-1.0)));
    ranks
}
