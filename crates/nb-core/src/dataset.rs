use std::sync::Arc;

use discretize::RankedColumn;
use foldhash::{HashMap, HashSet};

use crate::schema::repeated;
use crate::{Attribute, Error, MISSING, Schema};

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
}

/// Labelled rows, stored by column.
#[derive(Clone, Debug)]
pub struct Dataset {
    pub(crate) schema: Arc<Schema>,
    pub(crate) columns: Vec<Column>,
    pub(crate) labels: Vec<u32>,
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
        Ok(Self { schema: Arc::new(schema), columns: Vec::new(), labels: codes, taken_names: HashSet::default() })
    }

    /// Adds a numeric column. NaN is a missing cell.
    pub fn numeric(self, name: &str, values: &[f64]) -> Result<Self, Error> {
        self.ranked(name, RankedColumn::new(values))
    }

    /// Adds a numeric column that is already ranked.
    pub fn ranked(self, name: &str, column: RankedColumn) -> Result<Self, Error> {
        self.add(
            Attribute { name: name.to_owned(), values: None, declared: false },
            column.rows(),
            Column::Numeric(column),
        )
    }

    /// Adds a categorical column.
    pub fn categorical(self, name: &str, column: Categories) -> Result<Self, Error> {
        let Categories { names, codes, declared } = column;
        self.add(
            Attribute { name: name.to_owned(), values: Some(names), declared },
            codes.len(),
            Column::Categorical(codes),
        )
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

    /// The cells of each attribute.
    pub fn columns(&self) -> &[Column] {
        &self.columns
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
