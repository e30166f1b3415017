//! Rows to learn from, rows to classify, and what their weights and classes mean.

pub(crate) mod codes;
pub(crate) mod copies;
pub(crate) mod counts;
pub(crate) mod dataset;
pub(crate) mod holdout;
pub(crate) mod positive;
pub(crate) mod query;
pub(crate) mod schema;
pub(crate) mod temporal;
pub(crate) mod units;
pub(crate) mod view;
pub(crate) mod weighting;
