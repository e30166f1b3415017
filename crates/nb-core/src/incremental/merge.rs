//! Counts add up, so naive Bayes can be built from pieces of a table.

use std::sync::Arc;

use foldhash::HashMap;

use super::union::positions;
use crate::binning::contingency::ContingencyTable;
use crate::binning::summary::TrainingSummary;
use crate::classifiers::fitted::Fitted;
use crate::classifiers::naive_bayes::Majority;
use crate::data::weighting::WeightScale;
use crate::model::policy::DecisionPolicy;
use crate::{Classifier, Column, Error, MISSING, Model, Schema, Training};

fn no_sum() -> Error {
    Error::Mismatch("only naive-bayes, multinomial, complement, bernoulli and majority are sums of counts, which can be built in pieces".to_owned())
}

/// The groups of `known` for a column with other `names`. Another category that has rows stands on its own.
fn same_groups(
    known: (&[String], &[Option<u32>]),
    names: &[String],
    counts: &ContingencyTable,
    mut next: u32,
) -> Vec<Option<u32>> {
    let group_of: HashMap<&String, &Option<u32>> = known.0.iter().zip(known.1).collect();
    let group = |(name, code): (&String, u32)| {
        let own = || counts.has(code).then(|| (next, next += 1).0);
        group_of.get(name).and_then(|group| **group).or_else(own)
    };
    names.iter().zip(0..).map(group).collect()
}

/// A piece of a table as it was counted, with where its classes stand in the whole.
struct CountedPart<'a> {
    summary: &'a TrainingSummary,
    classes: Vec<u32>,
    /// What brings its weights to the scale of the whole.
    factor: f64,
}

type GroupOfCategory = Vec<Option<u32>>;

/// The group of each of the whole's categories, and for each piece where its groups go.
fn joined_groups(pieces: &[(&ContingencyTable, Vec<u32>)], values: usize) -> Option<(GroupOfCategory, Vec<Vec<u32>>)> {
    let mut groups = vec![None; values];
    let mut places = Vec::new();
    let mut count = 0;
    for (contingency, codes) in pieces {
        let own = contingency.groups.as_ref()?.iter().zip(codes);
        let members = own.filter_map(|(group, &code)| Some(((*group)? as usize, code as usize)));
        let mut place = vec![MISSING; contingency.size()];
        let mut source = HashMap::default();
        for (group, code) in members.clone() {
            let Some(known) = groups[code] else { continue };
            if ![MISSING, known].contains(&place[group]) || *source.entry(known).or_insert(group) != group {
                return None;
            }
            place[group] = known;
        }
        for (group, code) in members {
            if place[group] == MISSING {
                (place[group], count) = (count, count + 1);
            }
            groups[code] = Some(place[group]);
        }
        places.push(place);
    }
    Some((groups, places))
}

fn summed_tally(pieces: &[CountedPart<'_>], schema: &Schema, index: usize) -> Result<Option<ContingencyTable>, Error> {
    let attribute = &schema.attributes[index];
    let first = pieces[0].summary;
    let unlike = |what: &str| Error::Mismatch(format!("the models have other {what} for column {:?}", attribute.name));
    if pieces.iter().any(|piece| piece.summary.cuts(index) != first.cuts(index)) {
        return Err(unlike("bins"));
    }
    let coded = pieces.iter().filter_map(|piece| {
        let contingency = piece.summary.contingencies[index].as_ref()?;
        let own = &piece.summary.schema.attributes[index];
        Some((
            contingency,
            own.values()
                .zip(attribute.values())
                .map_or_else(|| (0..contingency.size() as u32).collect(), |(own, all)| positions(own, all)),
        ))
    });
    let coded: Vec<(&ContingencyTable, Vec<u32>)> = coded.collect();
    let Some(&(model, _)) = coded.first() else { return Ok(None) };
    let values = attribute.values().map_or(model.size(), <[_]>::len);
    let (groups, places) = match coded.iter().any(|piece| piece.0.groups.is_some()) {
        true => joined_groups(&coded, values)
            .map(|(groups, places)| (Some(groups), places))
            .ok_or_else(|| unlike("groups"))?,
        false => (None, coded.iter().map(|piece| piece.1.clone()).collect()),
    };
    let terms = coded
        .iter()
        .zip(&places)
        .zip(pieces)
        .map(|((coded, codes), piece)| (coded.0, &codes[..], &piece.classes[..], piece.factor));
    Ok(Some(ContingencyTable::sum(terms, groups, values, schema.classes.len())))
}

impl Model {
    /// Refuses a model that cannot be [merged](Self::merge): any but majority, and naive Bayes on counts, bins or normal curves.
    pub fn check_mergeable(&self) -> Result<(), Error> {
        match &self.fitted {
            Fitted::NaiveBayes(naive) => naive.check_mergeable(&self.summary),
            Fitted::Majority(_) | Fitted::Counts(_) => Ok(()),
            _ => Err(no_sum()),
        }
    }

    /// A model with the same bins and settings, which has counted these rows instead. They have the same columns, but
    /// may have other categories and classes. It has no threshold and no class shares.
    pub fn recount(&self, training: &Training<'_>) -> Result<Self, Error> {
        self.check_mergeable()?;
        let counts_weights = matches!(self.fitted, Fitted::Counts(_))
            || matches!(&self.fitted, Fitted::NaiveBayes(naive) if Classifier::from(naive.settings).counts_weights());
        let counted = counts_weights.then(|| training.as_counts()).transpose()?;
        let training = counted.as_ref().unwrap_or(training);
        let own = &*self.summary;
        let schema = &training.data.schema;
        own.schema.check_alike(schema)?;
        if training.rows.is_empty() {
            return Err(Error::NoRows);
        }
        let contingencies = training.map_until_cancelled(own.contingencies.len(), |index| {
            let known = own.contingencies[index].as_ref()?;
            Some(match &training.data.columns[index] {
                Column::Numeric(column) if training.weights().is_some() => {
                    ContingencyTable::of_any_rows(column, known.cuts.clone()?, training)
                }
                Column::Numeric(column) => ContingencyTable::of_rows(column, known.cuts.clone()?, training),
                Column::Text(texts) => ContingencyTable::of_texts(texts, training),
                Column::Categorical(codes) => {
                    let names = schema.attributes[index].values()?;
                    let counts = ContingencyTable::of_categories(codes, names.len(), training);
                    let Some(groups) = own.schema.attributes[index].values().zip(known.groups.as_deref()) else {
                        return Some(counts);
                    };
                    ContingencyTable::of_groups(
                        codes,
                        same_groups(groups, names, &counts, known.size() as u32),
                        training,
                    )
                }
            })
        })?;
        let summary = training.summary(contingencies);
        let fitted = match &self.fitted {
            Fitted::NaiveBayes(naive) => Fitted::NaiveBayes(naive.settings.fit_counted(training, &summary)),
            Fitted::Counts(counts) => Fitted::Counts(counts.settings.fit(training, &summary)?),
            other => other.clone(),
        };
        Ok(Self {
            summary,
            fitted,
            centres: Vec::new(),
            policy: DecisionPolicy { positive: training.data.positive, ..DecisionPolicy::default() },
        })
    }

    /// The model of all these models' rows together, with the first one's threshold and class shares. They must have the
    /// same columns, cuts and settings. Classes and categories are matched by name.
    ///
    /// ```
    /// use discretize::Cuts;
    /// use nb_core::{Binning, Categories, Classifier, Dataset, Model, NaiveBayes, Training};
    ///
    /// let (binning, naive) = (Binning::new(Cuts::new(vec![2.5])?), Classifier::NaiveBayes(NaiveBayes::default()));
    /// let fit = |labels: &[&str], sizes: &[f64]| {
    ///     let data = Dataset::new("class", Categories::new(labels))?.numeric("size", sizes)?;
    ///     Training::new(&data).bin(&binning)?.fit(&naive)
    /// };
    /// let merged = Model::merge(&[&fit(&["b", "b"], &[3.0, 4.0])?, &fit(&["a", "b"], &[1.0, 2.0])?])?;
    /// assert_eq!(merged, fit(&["b", "b", "a", "b"], &[3.0, 4.0, 1.0, 2.0])?);
    /// # Ok::<(), nb_core::Error>(())
    /// ```
    pub fn merge(models: &[&Self]) -> Result<Self, Error> {
        let (first, rest) = models.split_first().ok_or(Error::NoRows)?;
        Self::sum(models, rest.iter().try_fold(first.schema().clone(), |all, model| all.union(model.schema()))?)
    }

    /// The same model, which also has these classes. One that it lacked has no rows, and so probability 0.
    pub fn with_classes(&self, classes: &[String]) -> Result<Self, Error> {
        Self::sum(&[self], self.schema().union(&Schema { classes: classes.to_vec(), ..self.schema().clone() })?)
    }

    fn sum(models: &[&Self], schema: Schema) -> Result<Self, Error> {
        models.iter().try_for_each(|model| model.check_mergeable())?;
        let places: Vec<Vec<u32>> =
            models.iter().map(|model| positions(model.schema().classes(), &schema.classes)).collect();
        let scales = models.iter().zip(&places);
        let scales =
            scales.map(|(model, places)| (model.summary.weight_scale.as_ref(), model.class_weights(), &places[..]));
        let scale = WeightScale::pooled(&scales.collect::<Vec<_>>(), schema.classes.len());
        let pieces = models.iter().zip(places).map(|(model, classes)| {
            let factor =
                WeightScale::unit_of(model.summary.weight_scale.as_ref()) / WeightScale::unit_of(scale.as_ref());
            CountedPart { summary: &model.summary, classes, factor }
        });
        let pieces: Vec<CountedPart<'_>> = pieces.collect();
        let mut class_weights = vec![0.0; schema.classes.len()];
        for piece in &pieces {
            piece
                .classes
                .iter()
                .zip(&piece.summary.class_weights)
                .for_each(|(&class, rows)| class_weights[class as usize] += rows * piece.factor);
        }
        let contingencies = (0..schema.attributes.len())
            .map(|index| summed_tally(&pieces, &schema, index))
            .collect::<Result<_, _>>()?;
        let summary = TrainingSummary::new(Arc::new(schema), class_weights, scale, contingencies);
        let naive = models.iter().zip(&pieces).filter_map(|(model, piece)| match &model.fitted {
            Fitted::NaiveBayes(naive) => Some((naive, &piece.classes[..], piece.factor)),
            _ => None,
        });
        let naive: Vec<_> = naive.collect();
        let counts = models.iter().zip(&pieces).filter_map(|(model, piece)| match &model.fitted {
            Fitted::Counts(counts) => Some((counts, &piece.classes[..], piece.factor)),
            _ => None,
        });
        let counts: Vec<_> = counts.collect();
        let fitted = match naive.first() {
            None if counts.is_empty() => Fitted::Majority(Majority {}),
            None if counts.len() == models.len()
                && counts.iter().all(|other| other.0.settings == counts[0].0.settings) =>
            {
                Fitted::Counts(counts[0].0.settings.merged(&counts, summary.classes()))
            }
            Some((first, ..))
                if naive.len() == models.len() && naive.iter().all(|other| other.0.settings == first.settings) =>
            {
                Fitted::NaiveBayes(first.settings.merged(&naive, &summary))
            }
            _ => return Err(Error::Mismatch("the models have other classifiers, or other options".to_owned())),
        };
        let policy = models[0].policy.among(&pieces[0].classes, summary.classes()).for_rows_of(&summary);
        summary.check().and_then(|()| policy.check(&summary))?;
        Ok(Self { summary: Arc::new(summary), fitted, policy, centres: Vec::new() })
    }
}
