use std::sync::Arc;

use discretize::{Cuts, Histogram, RankedColumn, Shortfall, Table, Trace};

use super::contingency::ContingencyTable;
use super::edits::EditedBins;
use super::grouping;
use super::summary::TrainingSummary;
use crate::data::positive::Positive;
use crate::data::view::RowsView;
use crate::{Attribute, BinEdits, Binning, Column, Error, Training};

/// The most counts that one column's histogram or table may have: 2 GB of them.
const MOST_CELLS: f64 = 5e8;
/// The most memory for those counts and a method's copy of them.
const MOST_BYTES: f64 = 2.4e9;

/// Training rows with their cuts fitted and their values counted. Several classifiers can share it.
pub struct Binned<'a> {
    pub(crate) training: &'a Training<'a>,
    pub(crate) summary: Arc<TrainingSummary>,
    pub(crate) binning: Binning,
    pub(crate) positive: Option<Positive>,
}

impl<'a> Training<'a> {
    /// Fits the cuts, and counts each column's values by class.
    pub fn bin(&'a self, binning: &Binning) -> Result<Binned<'a>, Error> {
        self.check(binning)?;
        let schema = &self.data.schema;
        let positive = self.positive(binning)?;
        let event = positive.map(|positive| positive.class);
        let masked = self.masked(binning);
        let joint = self.jointly(binning, &masked, |method, table| method.cuts_jointly(table))?;
        let is_plain = self.weights.is_none() && masked.is_empty() && joint.is_empty();
        let numeric = self.data.columns.iter().enumerate().filter_map(|(index, column)| match column {
            Column::Numeric(column) if is_plain && column.is_strided() => {
                Some((index, column, binning.method(&schema.attributes[index].name)?))
            }
            _ => None,
        });
        let swept = self.count_by_range(numeric);
        let contingencies = self.map_until_cancelled(self.data.columns.len(), |index| {
            if let Some(Some(contingency)) = swept.get(index) {
                return Some(Ok(contingency.clone()));
            }
            let attribute = &schema.attributes[index];
            let column = match &self.data.columns[index] {
                Column::Categorical(codes) => return Some(self.count_categories(codes, attribute, binning, event)),
                Column::Text(texts) => return Some(Ok(ContingencyTable::of_texts(texts, self))),
                Column::Numeric(column) => column,
            };
            let method = binning.method(&attribute.name)?;
            let fitted = joint.get(index).cloned().flatten();
            let cuts_of = |histogram: &mut Histogram| {
                histogram.set_event(event);
                fitted.clone().unwrap_or_else(|| method.cuts(histogram))
            };
            let masked = masked.get(index).and_then(Option::as_ref);
            if masked.is_some() || self.gives_effective_weights(method) {
                let weights = self.weights_for(method);
                let cuts = self.with_histogram_under(weights.as_deref(), masked.unwrap_or(column), cuts_of);
                return Some(Ok(match binning.special.get(&attribute.name) {
                    Some(special) => ContingencyTable::of_any_rows(column, cuts.with_special(special), self),
                    None => self
                        .with_histogram(column, |histogram| ContingencyTable::of_bins(column, histogram, cuts, self)),
                }));
            }
            let may_be_early = fitted.is_none() && self.weights.is_none();
            let early = may_be_early.then(|| method.cuts_without_counts(column, &self.rows)).flatten();
            // The histogram also tells whether a column without a cut is constant.
            Some(Ok(match early.filter(|cuts| cuts.bins() > 1) {
                Some(cuts) => ContingencyTable::of_rows(column, cuts, self),
                None => self.with_histogram(column, |histogram| match cuts_of(histogram) {
                    cuts if cuts.special().is_empty() => ContingencyTable::of_bins(column, histogram, cuts, self),
                    cuts => ContingencyTable::of_any_rows(column, cuts, self),
                }),
            }))
        })?;
        let mut contingencies: Vec<_> = contingencies.into_iter().map(Option::transpose).collect::<Result<_, _>>()?;
        for (contingency, attribute) in
            contingencies.iter_mut().zip(&schema.attributes).filter(|_| !binning.edits.is_empty())
        {
            if let (Some(contingency), Some(edits)) = (contingency, binning.edits.get(&attribute.name)) {
                contingency.edits =
                    EditedBins::new(edits, attribute, contingency.cuts.as_ref(), |codes| contingency.regroup(codes));
            }
        }
        let binned =
            Binned { training: self, summary: self.summary(contingencies), binning: binning.clone(), positive };
        binned.check_trends(&masked).map(|()| binned)
    }

    pub(crate) fn summary(&self, contingencies: Vec<Option<ContingencyTable>>) -> Arc<TrainingSummary> {
        Arc::new(TrainingSummary::new(
            Arc::clone(&self.data.schema),
            self.class_weights(),
            self.scale.clone(),
            contingencies,
        ))
    }

    fn positive(&self, binning: &Binning) -> Result<Option<Positive>, Error> {
        let named = binning.positive.as_deref().map(|name| self.data.schema.class_named(name)).transpose()?;
        Ok(named.map(Positive::named).or(self.data.positive))
    }

    fn count_categories(
        &self,
        codes: &[u32],
        attribute: &Attribute,
        binning: &Binning,
        event: Option<usize>,
    ) -> Result<ContingencyTable, Error> {
        let names = attribute.values.as_deref().unwrap_or_default();
        let counts = ContingencyTable::of_categories(codes, names.len(), self);
        let unedited = BinEdits::default();
        let edits = binning.edits.get(&attribute.name).unwrap_or(&unedited);
        let groups = match (binning.groups.get(&attribute.name), binning.method(&attribute.name)) {
            (Some(groups), _) => grouping::listed(&[&groups[..], &edits.special].concat(), names, &counts),
            (None, Some(method)) if method.is_grouping() => {
                grouping::fitted(method, (names, &counts), edits, event, self)?
            }
            _ if !edits.special.is_empty() => grouping::listed(&edits.special, names, &counts),
            _ => return Ok(counts),
        };
        Ok(ContingencyTable::of_groups(codes, groups, self))
    }

    /// By attribute, a column that has special values with those missing. Empty if none has any.
    fn masked(&self, binning: &Binning) -> Vec<Option<RankedColumn>> {
        let columns = if binning.special.is_empty() { 0 } else { self.data.columns.len() };
        self.map(columns, |index| {
            let special = binning.special.get(&self.data.schema.attributes[index].name)?;
            let Column::Numeric(column) = &self.data.columns[index] else { return None };
            let values = (0..column.rows()).map(|row| column.value(row));
            let masked =
                values.map(|value| if value.is_finite() && special.contains(&value) { f64::NAN } else { value });
            Some(RankedColumn::new(&masked.collect::<Vec<_>>()))
        })
    }

    /// How each attribute gets its cuts; nothing for one that gets none.
    pub fn trace(&self, binning: &Binning) -> Result<Vec<Option<Trace>>, Error> {
        self.check(binning)?;
        let event = self.positive(binning)?.map(|positive| positive.class);
        let masked = self.masked(binning);
        let joint = self.jointly(binning, &masked, |method, table| method.trace_jointly(table))?;
        Ok(self.map(self.data.columns.len(), |index| {
            let Column::Numeric(column) = &self.data.columns[index] else { return None };
            let method = binning.method(&self.data.schema.attributes[index].name)?;
            let column = masked.get(index).and_then(Option::as_ref).unwrap_or(column);
            let trace = |histogram: &mut Histogram| {
                histogram.set_event(event);
                method.trace(histogram)
            };
            let alone = || self.with_histogram_under(self.weights_for(method).as_deref(), column, trace);
            Some(joint.get(index).cloned().flatten().unwrap_or_else(alone))
        }))
    }

    fn check(&self, binning: &Binning) -> Result<(), Error> {
        if self.rows.is_empty() {
            return Err(Error::NoRows);
        }
        for (column, attribute) in self.data.columns.iter().zip(&self.data.schema.attributes) {
            // No limit is this low, and most tables are this small.
            if attribute.values.is_none() && self.data.rows().saturating_mul(self.classes()) < 1 << 20 {
                continue;
            }
            let method = binning.method(&attribute.name).filter(|_| attribute.values.is_none());
            let most = MOST_CELLS.min(MOST_BYTES / (4 + method.map_or(0, |method| method.bytes_per_count())) as f64);
            let counts = |values: usize| values as f64 * self.classes() as f64;
            let needed = match column {
                // Counting the distinct values may take a sort.
                Column::Numeric(column) if counts(column.rows()) <= most => continue,
                Column::Numeric(column) => counts(column.distinct().len()),
                Column::Categorical(_) | Column::Text(_) => counts(attribute.values.as_ref().map_or(0, Vec::len)),
            };
            let what = || format!("counting column {:?} by class", attribute.name);
            Error::check_size(needed, most, "counts", "round its values, or leave it out", what)?;
        }
        binning.check(&self.data.schema)
    }

    /// A joint method's result for each attribute that it covers. Empty for other methods.
    fn jointly<T>(
        &self,
        binning: &Binning,
        masked: &[Option<RankedColumn>],
        fit: impl Fn(&dyn discretize::Discretizer, &Table<'_>) -> Vec<T>,
    ) -> Result<Vec<Option<T>>, Error> {
        let Some(method) = binning.joint() else { return Ok(Vec::new()) };
        let attributes = &self.data.schema.attributes;
        let covered = |index: usize| attributes[index].is_numeric() && binning.is_general(&attributes[index].name);
        let mut table = Table::new(&self.rows, &self.labels)?;
        let weights = self.weights_for(method);
        if let Some(weights) = &weights {
            table = table.weighted(weights)?;
        }
        for (index, column) in self.data.columns.iter().enumerate() {
            table = match column {
                Column::Numeric(column) if covered(index) => {
                    table.numeric(masked.get(index).and_then(Option::as_ref).unwrap_or(column))?
                }
                Column::Numeric(_) | Column::Text(_) => table,
                Column::Categorical(codes) => table.categorical(codes)?,
            };
        }
        let mut results = fit(method, &table).into_iter();
        Ok((0..attributes.len()).map(|index| if covered(index) { results.next() } else { None }).collect())
    }
}

impl<'a> Binned<'a> {
    /// The rows that were binned.
    pub fn training(&self) -> &'a Training<'a> {
        self.training
    }

    /// Replaces `codes` with an attribute's bin or category in these rows of the dataset, and
    /// returns the number of bins or categories. A code is below that number, or is
    /// [`MISSING`](crate::MISSING), or [`UNSEEN`](crate::UNSEEN) for a category that training lacked.
    pub fn codes(&self, attribute: usize, rows: &[u32], codes: &mut Vec<u32>) -> Result<usize, Error> {
        let data = self.training.data;
        data.check_rows(rows)?;
        let Some(described) = data.schema.attributes.get(attribute) else {
            return Err(Error::Mismatch(format!("the dataset has no attribute {attribute}")));
        };
        let Some(contingency) = &self.summary.contingencies[attribute] else {
            return Err(Error::NeedsBins { classifier: "this classifier", column: described.name.clone() });
        };
        *codes = contingency.code(RowsView::Stored(data, rows), attribute, described);
        Ok(contingency.size())
    }

    /// An attribute's cuts; nothing if it is categorical or keeps its numbers.
    pub fn cuts(&self, attribute: usize) -> Option<&Cuts> {
        self.summary.cuts(attribute).filter(|_| !self.summary.is_text(attribute))
    }

    /// By attribute, how its bins fall short of what was asked. `binning` is the one that made them.
    pub fn shortfalls(&self, binning: &Binning) -> Vec<Option<Shortfall>> {
        let classes = self.summary.class_weights.iter().filter(|&&rows| rows > 0.0).count();
        let of_column = |(contingency, attribute): (&Option<ContingencyTable>, &Attribute)| {
            let contingency =
                contingency.as_ref().filter(|_| !attribute.is_text && !binning.groups.contains_key(&attribute.name))?;
            let (bins, varies) = match (&contingency.cuts, &contingency.groups) {
                (Some(cuts), _) => {
                    (cuts.points().len() + 1, !contingency.constant && (cuts.bins() > 1 || contingency.has(0)))
                }
                (None, groups) => (contingency.size(), groups.as_ref()?.iter().flatten().count() > 1),
            };
            binning.method(&attribute.name).filter(|_| varies)?.shortfall(bins, classes)
        };
        self.summary.contingencies.iter().zip(&self.summary.schema.attributes).map(of_column).collect()
    }

    /// The bits that an attribute's bins or categories tell about the class (their mutual
    /// information); nothing if it keeps its numbers.
    pub fn information(&self, attribute: usize) -> Option<f64> {
        self.summary.information(attribute)
    }
}
