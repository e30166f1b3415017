//! Gradient boosting on binned columns, with two weak learners: lookup tables ([`additive`]) and trees ([`tree`]).
//!
//! The rows are dealt into [folds](folds::Folds). Each [bag](bag::Bag) trains on all folds but one, and the
//! [booster](booster::boost) stops all bags together on their held-out rows. A model is the mean of its bags.
//!
//! Gradients are those of the log likelihood, so a Newton step is `gradient / hessian`.

pub(crate) mod additive;
pub(crate) mod bag;
mod blocks;
mod booster;
pub(crate) mod cells;
pub(crate) mod derived;
pub(crate) mod fine_bins;
pub(crate) mod folds;
pub(crate) mod loss;
pub(crate) mod monotone;
pub(crate) mod options;
pub(crate) mod residuals;
pub(crate) mod tree;

/// Evaluates `$body` with `$width` a constant for the usual numbers of outputs, so that its loops unroll.
macro_rules! with_outputs {
    ($outputs:expr, $width:ident => $body:expr) => {
        crate::classifiers::boosting::with_outputs!($outputs, $width => $body, 1 3 4 5 6 7 8 10)
    };
    ($outputs:expr, $width:ident => $body:expr, $($usual:literal)*) => {
        match $outputs {
            $($usual => {
                let $width: usize = $usual;
                $body
            })*
            $width => $body,
        }
    };
}
use with_outputs;

/// The places of every two of so many things, the lower first.
pub(crate) fn all_pairs(count: usize) -> impl Iterator<Item = [usize; 2]> {
    (0..count).flat_map(|second| (0..second).map(move |first| [first, second]))
}
