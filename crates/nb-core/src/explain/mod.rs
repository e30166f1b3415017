//! What a model says of itself: its arithmetic, contributions, tables, points and terms.

pub(crate) mod contributions;
pub(crate) mod explanation;
pub(crate) mod factor_tables;
pub(crate) mod points;
mod row;
pub(crate) mod term_sum;
pub(crate) mod words;
