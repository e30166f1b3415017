//! Arithmetic that gives the same bits on every platform: logarithms, the log loss, fitting weights, random numbers.

pub(crate) mod cached;
pub(crate) mod cholesky;
pub(crate) mod double;
pub(crate) mod lanes;
pub(crate) mod lbfgs;
pub(crate) mod log_linear;
pub(crate) mod log_loss;
pub(crate) mod quadrature;
pub(crate) mod random;
pub(crate) mod single;

pub(crate) use double::{Logs, exp_of_negative, log_add};
