//! What a table's columns hold.

use nb_core::{Attribute, Column, MISSING};
use table_io::Loaded;

/// One attribute's cells, in sum.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ColumnOverview<'a> {
    /// Its name and type.
    pub attribute: &'a Attribute,
    /// The least and the greatest value of a numeric column that has any.
    pub range: Option<[f64; 2]>,
    /// The number of distinct values.
    pub distinct: usize,
    /// The number of missing cells.
    pub missing: usize,
}

impl<'a> ColumnOverview<'a> {
    /// Each attribute in sum.
    pub fn of(table: &'a Loaded) -> Vec<Self> {
        let rows = (0..table.data.rows() as u32).collect::<Vec<_>>();
        let mut numbers = Vec::new();
        let describe = |(attribute, column): (_, &Column)| {
            let (range, distinct, missing) = match column {
                Column::Numeric(column) => {
                    column.values(&rows, &mut numbers);
                    let ends = column.distinct().first().zip(column.distinct().last());
                    let missing = numbers.iter().filter(|number| number.is_nan()).count();
                    (ends.map(|(&low, &high)| [low, high]), column.distinct().len(), missing)
                }
                Column::Categorical(codes) => {
                    let distinct = Attribute::values(attribute).map_or(0, <[_]>::len);
                    (None, distinct, codes.iter().filter(|&&code| code == MISSING).count())
                }
                Column::Text(texts) => {
                    let keys = || (0..texts.rows()).map(|row| texts.key(row));
                    (None, foldhash::HashSet::from_iter(keys().flatten()).len(), keys().filter(Option::is_none).count())
                }
                _ => (None, 0, 0),
            };
            ColumnOverview { attribute, range, distinct, missing }
        };
        table.data.schema().attributes().iter().zip(table.data.columns()).map(describe).collect()
    }
}
