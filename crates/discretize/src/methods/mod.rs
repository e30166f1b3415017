//! The discretizers, one file or folder for each family.

pub(crate) mod chi2;
pub(crate) mod chi_square;
pub(crate) mod chimerge;
pub(crate) mod mdlp;
mod merging;
pub(crate) mod modl;
mod n_log_n;
pub(crate) mod one_r;
pub(crate) mod optimal;
mod orders;
mod pair_queue;
pub(crate) mod top_down;
pub(crate) mod unsupervised;
