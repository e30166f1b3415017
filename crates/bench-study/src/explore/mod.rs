//! A table without a classifier: its columns, cuts and bins.

pub(crate) mod bin_tables;
pub(crate) mod binned;
pub(crate) mod overview;
mod relabel;
pub(crate) mod split;
