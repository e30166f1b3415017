//! Naive Bayes from parts of a table, for data that arrives over time or exceeds memory.

pub(crate) mod bagging;
mod grid;
mod merge;
mod union;
