use crate::{Error, MISSING, Schema, Texts, UNSEEN};

/// A code as a small index: 0 for unseen, 1 for missing, then the values.
#[inline(always)]
pub(crate) fn slot(code: u32) -> usize {
    code.wrapping_add(2) as usize
}

/// The code that has a [`slot`].
pub(crate) fn code_of(slot: usize) -> u32 {
    (slot as u32).wrapping_sub(2)
}

/// One cell of a row to classify.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value<'a> {
    /// Not known.
    Missing,
    /// For a numeric attribute.
    Number(f64),
    /// For an attribute of categories or of text.
    Category(&'a str),
}

/// The cells of one attribute, for rows to classify.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum QueryColumn {
    /// NaN is a missing cell.
    Numbers(Vec<f64>),
    /// Positions in [`Attribute::values`](crate::Attribute::values), [`MISSING`] or [`UNSEEN`].
    Codes(Vec<u32>),
    /// Texts.
    Texts(Texts),
}

/// Rows to classify: one column for each attribute of a schema.
#[derive(Clone, Debug, PartialEq)]
pub struct Query {
    pub(crate) rows: usize,
    pub(crate) columns: Vec<QueryColumn>,
    /// The attributes that [`without`](Self::without) took out.
    pub(crate) unknown: Vec<usize>,
}

impl Query {
    /// A batch of rows. The model checks it against its schema.
    pub fn new(rows: usize, columns: Vec<QueryColumn>) -> Self {
        Self { rows, columns, unknown: Vec::new() }
    }

    /// The same rows, of which nothing is known yet in this attribute. It then gives no evidence, whereas a missing
    /// cell may: a model can learn what it means that a record lacks a value.
    #[must_use]
    pub fn without(mut self, attribute: usize) -> Self {
        match self.columns.get_mut(attribute) {
            Some(QueryColumn::Numbers(numbers)) => numbers.fill(f64::NAN),
            Some(QueryColumn::Codes(codes)) => codes.fill(UNSEEN),
            Some(QueryColumn::Texts(texts)) => texts.clear(),
            None => {}
        }
        self.unknown.push(attribute);
        self
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The cells of each attribute.
    pub fn columns(&self) -> &[QueryColumn] {
        &self.columns
    }

    /// Those of these rows that it has.
    #[must_use]
    pub fn slice(&self, rows: std::ops::Range<usize>) -> Self {
        let rows = rows.start.min(self.rows)..rows.end.min(self.rows);
        let part = |column: &QueryColumn| match column {
            QueryColumn::Numbers(numbers) => {
                QueryColumn::Numbers(numbers.get(rows.clone()).unwrap_or_default().to_vec())
            }
            QueryColumn::Codes(codes) => QueryColumn::Codes(codes.get(rows.clone()).unwrap_or_default().to_vec()),
            QueryColumn::Texts(texts) => QueryColumn::Texts(texts.at(rows.clone().filter(|&row| row < texts.rows()))),
        };
        Self { rows: rows.len(), columns: self.columns.iter().map(part).collect(), unknown: self.unknown.clone() }
    }

    /// Adds the rows of another query that has the same columns.
    pub fn append(&mut self, other: &Self) {
        self.append_rows(other, 0..other.rows);
    }

    /// Adds these of them.
    ///
    /// # Panics
    /// If it lacks one.
    pub fn append_rows(&mut self, other: &Self, rows: impl ExactSizeIterator<Item = usize> + Clone) {
        self.rows += rows.len();
        for pair in self.columns.iter_mut().zip(&other.columns) {
            match pair {
                (QueryColumn::Numbers(own), QueryColumn::Numbers(more)) => {
                    own.extend(rows.clone().map(|row| more[row]))
                }
                (QueryColumn::Codes(own), QueryColumn::Codes(more)) => own.extend(rows.clone().map(|row| more[row])),
                (QueryColumn::Texts(own), QueryColumn::Texts(more)) => own.append_rows(more, rows.clone()),
                _ => {}
            }
        }
    }

    pub(crate) fn check(&self, schema: &Schema) -> Result<(), Error> {
        check_width(self.columns.len(), schema)?;
        for (column, attribute) in self.columns.iter().zip(&schema.attributes) {
            let fits = match (column, &attribute.values) {
                (QueryColumn::Texts(texts), _) => attribute.is_text && texts.rows() == self.rows,
                (QueryColumn::Numbers(numbers), None) => !attribute.is_text && numbers.len() == self.rows,
                (QueryColumn::Codes(codes), Some(values)) => {
                    codes.len() == self.rows && codes.iter().all(|&code| slot(code) < values.len() + 2)
                }
                _ => false,
            };
            if !fits {
                return Err(Error::Mismatch(format!(
                    "the query's column {:?} has the wrong type, length or codes",
                    attribute.name
                )));
            }
        }
        Ok(())
    }
}

fn check_width(width: usize, schema: &Schema) -> Result<(), Error> {
    let expected = schema.attributes.len();
    if width == expected {
        Ok(())
    } else {
        Err(Error::Mismatch(format!("the query has {width} columns, and the model {expected}")))
    }
}

impl Schema {
    /// A query without rows, to [append](Query::append) others to.
    pub fn empty_query(&self) -> Query {
        let column = |attribute: &crate::Attribute| match attribute.values {
            None if attribute.is_text => QueryColumn::Texts(Texts::default()),
            None => QueryColumn::Numbers(Vec::new()),
            Some(_) => QueryColumn::Codes(Vec::new()),
        };
        Query::new(0, self.attributes.iter().map(column).collect())
    }

    /// A query of one row, with a value for each attribute in order.
    pub fn query(&self, row: &[Value<'_>]) -> Result<Query, Error> {
        check_width(row.len(), self)?;
        let columns = row.iter().zip(&self.attributes).map(|(value, attribute)| match (value, &attribute.values) {
            (Value::Missing, _) if attribute.is_text => Ok(QueryColumn::Texts(Texts::new([""]))),
            (Value::Category(text), _) if attribute.is_text => Ok(QueryColumn::Texts(Texts::new([text]))),
            (Value::Missing, None) => Ok(QueryColumn::Numbers(vec![f64::NAN])),
            (Value::Missing, Some(_)) => Ok(QueryColumn::Codes(vec![MISSING])),
            (Value::Number(number), None) if !attribute.is_text => Ok(QueryColumn::Numbers(vec![*number])),
            (Value::Category(text), Some(values)) => Ok(QueryColumn::Codes(vec![
                values.iter().position(|name| name == text).map_or(UNSEEN, |code| code as u32),
            ])),
            _ => Err(Error::Mismatch(format!("{value:?} is not of the type of column {:?}", attribute.name))),
        });
        Ok(Query::new(1, columns.collect::<Result<_, _>>()?))
    }
}
