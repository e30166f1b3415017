//! New rows under a saved model's cuts and groups.

use nb_core::QueryColumn;
use table_io::{Observer, QueryReader, ReadOptions, Result, Source, Warning};

use super::SavedModel;
use crate::explore::bin_tables::evidence;

impl SavedModel {
    /// The names of an attribute's bins, categories or groups; nothing if it keeps its numbers.
    pub fn value_names(&self, attribute: usize) -> Option<Vec<String>> {
        let mut bins = self.model().bin_table(attribute, None).ok()??.bins;
        bins.pop();
        Some(bins.into_iter().map(|bin| bin.label).collect())
    }

    /// Each attribute's cells: as positions in its [`value_names`](Self::value_names), or else as numbers.
    pub fn transform(
        &self,
        source: &Source,
        options: &ReadOptions,
        observer: &dyn Observer,
    ) -> Result<(Vec<QueryColumn>, Vec<Warning>)> {
        let model = self.model();
        let empty = |(index, attribute): (usize, &nb_core::Attribute)| match (model.cuts(index), attribute.values()) {
            (None, None) if attribute.is_numeric() => QueryColumn::Numbers(Vec::new()),
            _ => QueryColumn::Codes(Vec::new()),
        };
        let mut columns: Vec<QueryColumn> = model.schema().attributes().iter().enumerate().map(empty).collect();
        let (_, warnings) =
            QueryReader::open(source, options, model.schema(), self.parse_settings())?.for_each(observer, |batch| {
                for ((all, cells), codes) in
                    columns.iter_mut().zip(batch.query.columns()).zip(model.all_codes(&batch.query)?)
                {
                    match (all, cells) {
                        (QueryColumn::Codes(all), _) => all.extend(codes.unwrap_or_default()),
                        (QueryColumn::Numbers(all), QueryColumn::Numbers(numbers)) => all.extend(numbers),
                        _ => {}
                    }
                }
                Ok(())
            })?;
        Ok((columns, warnings))
    }

    /// Each attribute's cells as their bins' weights of evidence in training, or as numbers if it has no bins. A gap
    /// has the weight of the missing bin, and an unseen category 0. It needs two classes.
    pub fn evidence(
        &self,
        source: &Source,
        options: &ReadOptions,
        observer: &dyn Observer,
    ) -> Result<(Vec<Vec<f64>>, Vec<Warning>)> {
        let (columns, warnings) = self.transform(source, options, observer)?;
        let weighed = |(index, column): (usize, QueryColumn)| {
            Ok(match (column, evidence(self.model(), index, None)?) {
                (QueryColumn::Codes(codes), Some(table)) => {
                    codes.into_iter().map(|code| table.bin(code).map_or(0.0, |bin| bin.woe)).collect()
                }
                (QueryColumn::Numbers(numbers), _) => numbers,
                _ => Vec::new(),
            })
        };
        Ok((columns.into_iter().enumerate().map(weighed).collect::<Result<_>>()?, warnings))
    }
}
