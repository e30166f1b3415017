use std::cmp::Ordering;
use std::sync::Arc;

use discretize::RankedColumn;
use foldhash::{HashMap, HashSet};

use super::positive::Positive;
use super::schema::repeated;
use crate::{
    Attribute, Error, Holdout, MISSING, Query, QueryColumn, Schema, TemporalKind, Texts, Validation, Weighting,
};

/// The most that all rows may weigh together, so that a count of them fits 64 bits.
const MOST_WEIGHT: f64 = 1e18;
/// The same for relative weights, which leaves room to multiply them by a loss.
const MOST_RELATIVE_WEIGHT: f64 = 1e305;
/// A lighter row is absent, since products of such weights vanish.
const LEAST_WEIGHT: f64 = 1e-100;

pub(crate) fn check_total(weights: &[f64], weighting: Weighting) -> Result<(), Error> {
    let most = if weighting == Weighting::Counts { MOST_WEIGHT } else { MOST_RELATIVE_WEIGHT };
    let what = || "counting the weights".to_owned();
    Error::check_size(weights.iter().sum(), most, "rows", "divide them all by one number", what)
}

/// A column of categories: their names, and a code a row.
#[derive(Clone, Debug, PartialEq)]
pub struct Categories {
    names: Vec<String>,
    codes: Vec<u32>,
    declared: bool,
}

impl Categories {
    /// One text a row. An empty text is a missing cell.
    pub fn new<S: AsRef<str>>(cells: impl IntoIterator<Item = S>) -> Self {
        let mut code_of: HashMap<String, u32> = HashMap::default();
        let mut names = Vec::new();
        let mut code = |text: &str| match code_of.get(text) {
            _ if text.is_empty() => MISSING,
            Some(&code) => code,
            None => {
                code_of.insert(text.to_owned(), names.len() as u32);
                names.push(text.to_owned());
                names.len() as u32 - 1
            }
        };
        let codes = cells.into_iter().map(|cell| code(cell.as_ref())).collect();
        Self { names, codes, declared: false }.sorted()
    }

    /// Codes into `names`, or [`MISSING`]. The names are then sorted, and only those that occur in
    /// the training rows count in smoothing.
    pub fn from_codes(names: Vec<String>, codes: Vec<u32>) -> Result<Self, Error> {
        Ok(Self { declared: false, ..Self::declared(names, codes)? }.sorted())
    }

    /// Codes into `names`, or [`MISSING`]. Every name counts in smoothing, used or not.
    pub fn declared(names: Vec<String>, codes: Vec<u32>) -> Result<Self, Error> {
        if let Some(name) = repeated(&names) {
            return Err(Error::Mismatch(format!("the category {name:?} is listed twice")));
        }
        if let Some(code) = codes.iter().find(|&&code| code != MISSING && code as usize >= names.len()) {
            return Err(Error::Mismatch(format!("code {code} has no name among {} categories", names.len())));
        }
        Ok(Self { names, codes, declared: true })
    }

    fn sorted(mut self) -> Self {
        let mut order: Vec<(String, usize)> = self.names.into_iter().zip(0..).collect();
        order.sort_unstable();
        let mut new_code = vec![0; order.len()];
        order.iter().zip(0..).for_each(|((_, old), new)| new_code[*old] = new);
        self.codes.iter_mut().for_each(|code| *code = new_code.get(*code as usize).copied().unwrap_or(MISSING));
        Self { names: order.into_iter().map(|(name, _)| name).collect(), ..self }
    }
}

/// The cells of one attribute.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Column {
    /// Numbers, sorted once for every later split.
    Numeric(RankedColumn),
    /// Positions in [`Attribute::values`], or [`MISSING`].
    Categorical(Vec<u32>),
    /// Texts, split into words.
    Text(Texts),
}

/// Labelled rows, stored by column.
#[derive(Clone, Debug)]
pub struct Dataset {
    pub(crate) schema: Arc<Schema>,
    pub(crate) columns: Vec<Column>,
    pub(crate) labels: Vec<u32>,
    weights: Option<Vec<f64>>,
    weighting: Weighting,
    pub(crate) positive: Option<Positive>,
    holdout: Holdout,
    taken_names: HashSet<String>,
}

impl Dataset {
    /// Starts a dataset from its class column, which may have no missing cell.
    pub fn new(target: &str, labels: Categories) -> Result<Self, Error> {
        if let Some(row) = labels.codes.iter().position(|&code| code == MISSING) {
            return Err(Error::Mismatch(format!("row {} has no class; leave it out", row + 1)));
        }
        let Categories { names, codes, declared } = labels.sorted();
        let schema =
            Schema { target: target.to_owned(), classes: names, classes_declared: declared, attributes: Vec::new() };
        let data = Self {
            schema: Arc::new(schema),
            columns: Vec::new(),
            labels: codes,
            weights: None,
            weighting: Weighting::Counts,
            positive: None,
            holdout: Holdout::default(),
            taken_names: HashSet::default(),
        };
        Ok(data.with_default_positive())
    }

    /// Rows as a model of this schema reads them, each with its class number. They may have [unseen](crate::UNSEEN)
    /// categories, and are for [`Model::refitted`](crate::Model::refitted).
    pub fn in_schema(schema: &Schema, query: Query, labels: Vec<u32>) -> Result<Self, Error> {
        query.check(schema)?;
        if labels.len() != query.rows() || labels.iter().any(|&label| label as usize >= schema.classes.len()) {
            return Err(Error::Mismatch("each row needs one of the schema's classes".to_owned()));
        }
        let column = |column: QueryColumn| match column {
            QueryColumn::Numbers(numbers) => Column::Numeric(RankedColumn::deferred(numbers.into())),
            QueryColumn::Codes(codes) => Column::Categorical(codes),
            QueryColumn::Texts(texts) => Column::Text(texts),
        };
        let data = Self {
            schema: Arc::new(schema.clone()),
            columns: query.columns.into_iter().map(column).collect(),
            labels,
            taken_names: schema.attributes.iter().map(|attribute| attribute.name.clone()).collect(),
            ..Self::new("", Categories::new([""; 0]))?
        };
        Ok(data.with_default_positive())
    }

    /// Decides the positive class by its rule, unless it was named.
    pub(crate) fn with_default_positive(self) -> Self {
        if self.positive.is_some_and(|positive| positive.is_named) {
            return self;
        }
        let mut rows = vec![0.0; self.schema.classes.len()];
        for (row, &label) in self.labels.iter().enumerate() {
            let weight = self.weights().map_or(1.0, |weights| weights[row]);
            rows[label as usize] += if self.weighting == Weighting::Counts { weight } else { f64::from(weight > 0.0) };
        }
        Self { positive: Positive::by_default(&self.schema.classes, &rows), ..self }
    }

    /// Names the [positive class](Self::positive).
    pub fn with_positive(self, class: &str) -> Result<Self, Error> {
        Ok(Self { positive: Some(Positive::named(self.schema.class_named(class)?)), ..self })
    }

    /// The positive class, or event. Unless it was named, it is the one of two that is `1`, `true` or `yes` where the
    /// other is `0`, `-1`, `false` or `no`, and otherwise the one with fewer rows. Relative weights have no say.
    pub fn positive(&self) -> Option<usize> {
        self.positive.map(|positive| positive.class)
    }

    /// Adds a numeric column. NaN is a missing cell.
    pub fn numeric(self, name: &str, values: &[f64]) -> Result<Self, Error> {
        self.ranked(name, RankedColumn::new(values))
    }

    /// Adds a numeric column that is already ranked.
    pub fn ranked(self, name: &str, column: RankedColumn) -> Result<Self, Error> {
        self.add(Attribute::named(name), column.rows(), Column::Numeric(column))
    }

    /// Adds a column of dates or times, in seconds as the [`TemporalKind`] says. It is a numeric column
    /// whose cuts are written as dates or times.
    pub fn temporal(self, name: &str, column: RankedColumn, temporal: TemporalKind) -> Result<Self, Error> {
        let attribute = Attribute { temporal: Some(temporal), ..Attribute::named(name) };
        self.add(attribute, column.rows(), Column::Numeric(column))
    }

    /// Gives each row a count: a row of weight `w` counts as `w` rows, and one of weight 0 is absent.
    ///
    /// Counts are finite, not negative, and at most 10¹⁸ together. One below 10⁻¹⁰⁰ becomes 0.
    pub fn weighted(self, weights: Vec<f64>) -> Result<Self, Error> {
        self.weighted_as(weights, Weighting::Counts)
    }

    /// Gives each row a weight of either kind, which is finite and not negative. A row of weight 0 is absent.
    pub fn weighted_as(self, mut weights: Vec<f64>, weighting: Weighting) -> Result<Self, Error> {
        if weights.len() != self.rows() {
            return Err(Error::Mismatch(format!("there are {} weights for {} rows", weights.len(), self.rows())));
        }
        for &weight in &weights {
            Error::check(weight.is_finite() && weight >= 0.0, "a row's weight", "0 or more, and finite", weight)?;
        }
        if weighting == Weighting::Counts {
            weights.iter_mut().filter(|weight| **weight < LEAST_WEIGHT).for_each(|weight| *weight = 0.0);
        }
        check_total(&weights, weighting)?;
        let weights = weights.iter().any(|&weight| weight != 1.0).then_some(weights);
        Ok(Self { weights, weighting, ..self }.with_default_positive())
    }

    /// Says how a fit is to hold rows out from itself.
    pub fn with_holdout(self, holdout: Holdout) -> Result<Self, Error> {
        let lengths = [holdout.groups.as_ref().map(Vec::len), holdout.times.as_ref().map(Vec::len)];
        if let Some(length) = lengths.into_iter().flatten().find(|&length| length != self.rows()) {
            return Err(Error::Mismatch(format!("there are {length} groups or times for {} rows", self.rows())));
        }
        if let Some(Validation { query, labels, weights }) = &holdout.validation {
            query.check(&self.schema)?;
            if [labels.len(), weights.len()] != [query.rows(); 2] {
                return Err(Error::Mismatch("the validation rows need a class and a weight each".to_owned()));
            }
            for &weight in weights {
                Error::check(weight.is_finite() && weight >= 0.0, "a row's weight", "0 or more, and finite", weight)?;
            }
        }
        Ok(Self { holdout, ..self })
    }

    /// What [`with_holdout`](Self::with_holdout) was given.
    pub fn holdout(&self) -> &Holdout {
        &self.holdout
    }

    /// Adds a categorical column.
    pub fn categorical(self, name: &str, column: Categories) -> Result<Self, Error> {
        let Categories { names, codes, declared } = column;
        self.add(
            Attribute { values: Some(names), declared, ..Attribute::named(name) },
            codes.len(),
            Column::Categorical(codes),
        )
    }

    /// Adds a column of text.
    pub fn text(self, name: &str, column: Texts) -> Result<Self, Error> {
        self.add(Attribute { is_text: true, ..Attribute::named(name) }, column.rows(), Column::Text(column))
    }

    fn add(mut self, attribute: Attribute, rows: usize, column: Column) -> Result<Self, Error> {
        if rows != self.rows() {
            return Err(Error::Mismatch(format!(
                "column {:?} has {rows} cells for {} rows",
                attribute.name,
                self.rows()
            )));
        }
        if !self.taken_names.insert(attribute.name.clone()) {
            return Err(Error::Mismatch(format!("two columns are named {:?}", attribute.name)));
        }
        Arc::make_mut(&mut self.schema).attributes.push(attribute);
        self.columns.push(column);
        Ok(self)
    }

    /// The names, types and classes.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.labels.len()
    }

    /// Each row's class number.
    pub fn labels(&self) -> &[u32] {
        &self.labels
    }

    /// What its weights stand for.
    pub fn weighting(&self) -> Weighting {
        self.weighting
    }

    /// Each row's weight as it was given; nothing if all are 1.
    pub fn weights(&self) -> Option<&[f64]> {
        self.weights.as_deref()
    }

    /// The cells of each attribute.
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// Orders two rows by class, then cell by cell, then by weight.
    pub(crate) fn compare_rows(&self, a: u32, b: u32) -> Ordering {
        let by_weight = |weights: &[f64]| weights[a as usize].total_cmp(&weights[b as usize]);
        self.compare_cells(a, b).then_with(|| self.weights().map_or(Ordering::Equal, by_weight))
    }

    /// The same without the weights.
    pub(crate) fn compare_cells(&self, a: u32, b: u32) -> Ordering {
        let a = a as usize;
        let b = b as usize;
        let cells = |column: &Column| match column {
            Column::Numeric(column) => column.value(a).total_cmp(&column.value(b)),
            Column::Categorical(codes) => codes[a].cmp(&codes[b]),
            Column::Text(texts) => texts.key(a).cmp(&texts.key(b)),
        };
        self.labels[a]
            .cmp(&self.labels[b])
            .then_with(|| self.columns.iter().map(cells).find(|order| order.is_ne()).unwrap_or(Ordering::Equal))
    }

    pub(crate) fn check_rows(&self, rows: &[u32]) -> Result<(), Error> {
        let count = self.rows() as u32;
        if rows.iter().fold(true, |within, &row| within & (row < count)) {
            Ok(())
        } else {
            Err(Error::Mismatch(format!("a row index is past the dataset's {count} rows")))
        }
    }
}
