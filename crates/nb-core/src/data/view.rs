//! A dataset's rows or a query's, as a model reads them.

use std::borrow::Cow;

use discretize::Cuts;

use crate::{Column, Dataset, Error, MISSING, Query, QueryColumn, Texts, UNSEEN};

impl Dataset {
    /// Some of its rows, counted from 0, without their classes.
    pub fn query(&self, rows: &[u32]) -> Result<Query, Error> {
        self.check_rows(rows).map(|()| self.query_of(rows))
    }

    fn query_of(&self, rows: &[u32]) -> Query {
        let empty = |column: &Column| match column {
            Column::Numeric(_) => QueryColumn::Numbers(Vec::with_capacity(rows.len())),
            Column::Categorical(codes) => QueryColumn::Codes(rows.iter().map(|&row| codes[row as usize]).collect()),
            Column::Text(texts) => QueryColumn::Texts(texts.at(rows.iter().map(|&row| row as usize))),
        };
        let (mut columns, mut values): (Vec<QueryColumn>, _) = (self.columns.iter().map(empty).collect(), Vec::new());
        // Some rows at a time, since the columns may be those of one matrix.
        for block in rows.chunks(128) {
            for pair in self.columns.iter().zip(&mut columns) {
                if let (Column::Numeric(column), QueryColumn::Numbers(numbers)) = pair {
                    column.values(block, &mut values);
                    numbers.extend_from_slice(&values);
                }
            }
        }
        Query::new(rows.len(), columns)
    }
}

/// The rows that a model reads, so that studies and queries go through the same code.
#[derive(Clone, Copy)]
pub(crate) enum RowsView<'a> {
    Stored(&'a Dataset, &'a [u32]),
    Queried(&'a Query),
}

impl<'v> RowsView<'v> {
    pub fn query(self) -> Query {
        match self {
            Self::Stored(data, rows) => data.query_of(rows),
            Self::Queried(query) => query.clone(),
        }
    }

    /// No rows unless the attribute is text.
    pub fn texts(self, attribute: usize) -> Cow<'v, Texts> {
        match self {
            Self::Stored(data, rows) => match &data.columns[attribute] {
                Column::Text(texts) => Cow::Owned(texts.at(rows.iter().map(|&row| row as usize))),
                _ => Cow::default(),
            },
            Self::Queried(query) => {
                if let QueryColumn::Texts(texts) = &query.columns[attribute] {
                    Cow::Borrowed(texts)
                } else {
                    Cow::default()
                }
            }
        }
    }

    pub fn len(self) -> usize {
        match self {
            Self::Stored(_, rows) => rows.len(),
            Self::Queried(query) => query.rows,
        }
    }

    /// Whether nothing is known yet of this attribute.
    pub fn withholds(self, attribute: usize) -> bool {
        matches!(self, Self::Queried(query) if query.unknown.contains(&attribute))
    }

    /// A numeric column's values, which may be written to `numbers`.
    #[must_use]
    pub fn numbers<'a>(self, attribute: usize, numbers: &'a mut Vec<f64>) -> &'a [f64]
    where
        Self: 'a,
    {
        numbers.clear();
        match self {
            Self::Stored(data, rows) => {
                if let Column::Numeric(column) = &data.columns[attribute] {
                    column.values(rows, numbers);
                }
            }
            Self::Queried(query) => {
                if let QueryColumn::Numbers(values) = &query.columns[attribute] {
                    return values;
                }
            }
        }
        numbers
    }

    /// A categorical column's codes, or a numeric column's bins under `cuts`. Every text has the code 0.
    pub fn codes(self, attribute: usize, cuts: Option<&Cuts>, codes: &mut Vec<u32>) {
        let no_cuts = Cuts::default();
        let cuts = cuts.unwrap_or(&no_cuts);
        codes.clear();
        match self {
            Self::Stored(data, rows) => match &data.columns[attribute] {
                Column::Numeric(column) => column.bins(rows, cuts, codes),
                Column::Categorical(all) => codes.extend(rows.iter().map(|&row| all[row as usize])),
                Column::Text(texts) => {
                    codes.extend(rows.iter().map(|&row| texts.key(row as usize).map_or(MISSING, |_| 0)))
                }
            },
            Self::Queried(query) if query.unknown.contains(&attribute) => codes.resize(query.rows, UNSEEN),
            Self::Queried(query) => match &query.columns[attribute] {
                QueryColumn::Numbers(values) => cuts.extend_bins(values, codes),
                QueryColumn::Codes(all) => codes.extend_from_slice(all),
                QueryColumn::Texts(texts) => {
                    codes.extend((0..texts.rows()).map(|row| texts.key(row).map_or(MISSING, |_| 0)))
                }
            },
        }
    }
}
