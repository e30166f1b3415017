//! Fits `additive` and `auto` to a table in [bags](nb_core::Model::refitted), of which only one is held at a time.

use std::collections::BTreeSet;

use nb_core::{Dataset, Model, Random, Training, UNSEEN};
use table_io::words::{counted, quoted};
use table_io::{
    Error, Observer, QueryReader, ReadOptions, Result, Source, Warning, WarningKind, class_column, kind_of_own,
    name_as_read,
};

use super::background::{Background, SampledEffects};
use super::drift::reference;
use super::fingerprint::TrainingFingerprint;
use super::{ModelRecord, SavedModel};
use crate::pipeline::context::{Fitting, Threads};
use crate::pipeline::methods::{Choice, Methods};
use crate::resample::spread_rows;

const SAMPLE_CELLS: usize = 10_000_000;
/// A bag is larger than a sample for bins, since the trees' splits come from the first alone.
const BAG_CELLS: usize = 30_000_000;
/// Each row costs something beside its cells, and a sample needs rows however wide they are.
const SAMPLE_ROWS: (usize, usize) = (1_000, 1_000_000);
/// Each takes a pass over a file, and a mean of more gains next to nothing.
const MOST_BAGS: u64 = 16;
/// The mean of the bags is calibrated on so many of the first's rows.
const CALIBRATING_ROWS: usize = 20_000;
/// With fewer rows of a class, the first bag gives a poor pattern for it.
const ROWS_OF_A_CLASS: f64 = 100.0;

/// Deals a table's rows into bags. The table is parted into equal stretches, and a bag has one row from each, so it is a
/// fair sample however the rows are sorted.
#[derive(Clone, Copy, Debug)]
pub struct Bags {
    rows: u64,
    stretches: u64,
    seed: u64,
}

impl Bags {
    /// Bags of `wanted` rows, or else of about thirty million cells.
    pub fn new(rows: u64, columns: usize, wanted: Option<usize>, seed: u64) -> Self {
        Self { rows, stretches: rows.min(wanted.unwrap_or(rows_with(BAG_CELLS, columns)) as u64), seed }
    }

    /// At most 16, which leaves some rows of a very long table out.
    pub fn count(&self) -> u64 {
        self.rows.div_ceil(self.stretches.max(1)).clamp(1, MOST_BAGS)
    }

    /// How many rows they have together.
    pub fn dealt(&self) -> u64 {
        self.rows.min(self.stretches * MOST_BAGS)
    }

    /// A bag's rows, from 0 and rising. Only the last may have fewer than the first.
    pub fn rows(&self, bag: u64) -> Vec<u64> {
        let mut random = Random::seeded(self.seed, 0);
        let start = |stretch: u64| (u128::from(stretch) * u128::from(self.rows) / u128::from(self.stretches)) as u64;
        let row = |stretch: u64| {
            let length = start(stretch + 1) - start(stretch);
            let first = random.word() % length;
            (bag < length).then(|| start(stretch) + (first + bag) % length)
        };
        (0..self.stretches).filter_map(row).collect()
    }
}

fn rows_with(cells: usize, columns: usize) -> usize {
    (cells / columns.max(1)).clamp(SAMPLE_ROWS.0, SAMPLE_ROWS.1)
}

/// The rows, from 0 and rising, that the bins of a large table are fitted on: one at random from each of equal stretches.
/// Unless `wanted` says how many, they have about ten million cells.
pub fn sample_rows(rows: u64, columns: usize, wanted: Option<usize>, seed: u64) -> Vec<u64> {
    Bags::new(rows, columns, wanted.or(Some(rows_with(SAMPLE_CELLS, columns))), seed).rows(0)
}

impl SavedModel {
    /// A table's rows of the classes that it learnt, or `only` some of them, in its own schema.
    pub fn read_bag(
        &self,
        source: &Source,
        options: &ReadOptions,
        only: Option<&[u64]>,
        observer: &dyn Observer,
    ) -> Result<(Dataset, Vec<Warning>)> {
        let (model, settings) = (self.model(), self.parse_settings().for_training());
        let classes = class_column(model.schema())?;
        let reader = QueryReader::open(source, options, model.schema(), &settings)?
            .labelled(&classes)?
            .with_new_classes()
            .weighted()?;
        let weighting = reader.weight_column().map(|(_, kind)| kind);
        let is_learnt = |label: u32| model.class_weights().get(label as usize).is_some_and(|&weight| weight > 0.0);
        let (mut query, mut labels, mut weights, mut strangers) =
            (model.schema().empty_query(), Vec::new(), Vec::new(), BTreeSet::new());
        let (_, mut warnings) = reader
            .for_each(observer, |batch| {
                let first = batch.rows_before as u64;
                let mut rows: Vec<usize> = match only {
                    None => (0..batch.query.rows()).collect(),
                    Some(only) => {
                        let later = only[only.partition_point(|&row| row < first)..].iter();
                        later.map(|row| (row - first) as usize).take_while(|&row| row < batch.query.rows()).collect()
                    }
                };
                let is_stranger = |row: &&usize| batch.labels[**row] <= UNSEEN && !is_learnt(batch.labels[**row]);
                let new = rows.iter().filter(is_stranger).filter(|row| batch.weights[**row] > 0.0);
                strangers.extend(new.map(|&row| name_as_read(&batch.label_text(row))));
                rows.retain(|&row| is_learnt(batch.labels[row]));
                query.append_rows(&batch.query, rows.iter().copied());
                labels.extend(rows.iter().map(|&row| batch.labels[row]));
                weights.extend(rows.iter().map(|&row| batch.weights[row]));
                Ok(())
            })
            .map_err(|error| super::incremental::with_origin_of_type(error, model.schema()))?;
        warnings.retain(|warning| warning.kind() != WarningKind::Unseen);
        warnings.extend(strangers.iter().map(|class| {
            let cause = format!("left out the rows of the class {}, which the first bag lacks", quoted(class));
            Warning::new(WarningKind::Classes, cause).in_file(source.name()).advise("fit so rare a class in memory")
        }));
        let weighting = weighting.unwrap_or_else(|| kind_of_own(&weights));
        Ok((Dataset::in_schema(model.schema(), query, labels)?.weighted_as(weights, weighting)?, warnings))
    }

    /// The same `additive` or `auto` model with tables and leaves from [a bag's rows](Self::read_bag), which are not those
    /// that it was fitted on; nothing if none of them counts.
    pub fn refitted(&self, bag: &Dataset, observer: &dyn Observer) -> Result<Option<Self>> {
        let recipe =
            Methods::new().recipe(&Choice { classifier: Some(self.classifier().to_owned()), ..Choice::default() })?;
        let classifier = recipe.learner().built_in().ok_or_else(|| Error::other("the classifier is not built in"))?;
        let monitor = Fitting { observer, tells: false };
        let training = Training::new(bag).seed(self.seed()).executor(&Threads).monitor(&monitor);
        if training.rows().is_empty() {
            return Ok(None);
        }
        let model = self.model().refitted(classifier, &training)?;
        Ok(Some(Self(ModelRecord { model, seen: Some(TrainingFingerprint::of(bag, self.model())), ..self.0.clone() })))
    }

    /// A doubt about this model of a first bag as the pattern of further ones.
    pub fn pattern_warning(&self) -> Option<Warning> {
        let model = self.model();
        let by_class = model.schema().classes().iter().zip(model.class_rows()).filter(|class| *class.1 > 0.0);
        let (class, rows) = by_class.min_by(|a, b| a.1.total_cmp(b.1)).filter(|class| *class.1 < ROWS_OF_A_CLASS)?;
        let cause = format!(
            "the first bag shapes the model, and has only {} of {}",
            counted(rows.round(), "row"),
            quoted(class)
        );
        Some(Warning::new(WarningKind::Method, cause).advise("use larger bags, or fit the table in memory"))
    }

    /// The mean of this model, which was fitted on the `first` bag, and of those that were [refitted](Self::refitted) from
    /// it. Each counts by its rows.
    pub fn with_bags(&self, first: &Dataset, others: &[&Self]) -> Result<Self> {
        let mut seen = TrainingFingerprint::of(first, self.model());
        let mut bags = vec![(self.model(), first.rows() as f64)];
        for (bag, own) in others.iter().filter_map(|bag| Some((bag.model(), bag.0.seen.as_ref()?))) {
            bags.push((bag, own.rows() as f64));
            seen = seen.joined(own);
        }
        let rows = spread_rows(first.rows(), CALIBRATING_ROWS);
        let weights = Vec::from_iter(rows.iter().map(|&row| first.weights().map_or(1.0, |all| all[row as usize])));
        let model = Model::mean(&bags, &first.query(&rows)?, &weights)?;
        Ok(Self(ModelRecord {
            reference: Some(reference(&model, first)?),
            effects: SampledEffects::on(Some(Background::of_training(first)?.into())),
            seen: Some(seen),
            origin: None,
            model,
            ..self.0.clone()
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_is_in_one_bag_until_they_are_too_many() {
        for (rows, wanted, count, dealt) in [(0, 5, 1, 0), (4, 5, 1, 4), (103, 25, 5, 103), (1000, 10, 16, 160)] {
            let bags = Bags::new(rows, 3, Some(wanted), 1);
            let mut all: Vec<u64> = (0..bags.count()).flat_map(|bag| bags.rows(bag)).collect();
            all.sort_unstable();
            assert!(all.is_sorted_by(|a, b| a < b) && all.iter().all(|&row| row < rows));
            assert_eq!((bags.count(), bags.dealt(), all.len() as u64), (count, dealt, dealt));
        }
    }
}
