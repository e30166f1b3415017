//! Turns a numeric column into bins: ChiMerge, MDLP, CAIM, CACC, Ameva, the Chi2 family, MODL, 1R,
//! optimal bins under constraints, equal width, equal frequency, PKID and manual cuts.
//!
//! Every method is a [`Discretizer`]: it reads a [`Histogram`] (class counts by distinct value)
//! and returns [`Cuts`].
//!
//! ```
//! use discretize::{Discretizer, Histogram, Mdlp};
//!
//! let lengths = [1.0, 1.5, 1.5, 2.0, 4.0, 4.5, 5.0, 6.0];
//! let classes = [0, 0, 0, 0, 1, 1, 1, 1];
//! let cuts = Mdlp::new().cuts(&Histogram::new(&lengths, &classes)?);
//! assert_eq!(cuts.points(), [3.0]);
//! assert_eq!(cuts.bin(4.2), 1);
//! # Ok::<(), discretize::Error>(())
//! ```
//!
//! To fit many subsets of one column, as cross-validation does, sort it once as a
//! [`RankedColumn`] and refill one histogram with [`Histogram::refill`].
//!
//! Every method takes row weights, through [`Histogram::weighted`] or [`Table::weighted`]. A row of
//! weight `w` counts as `w` rows, so whole weights give the cuts of repeated rows.

mod chi2;
mod chi_square;
mod chimerge;
mod count;
mod cuts;
mod discretizer;
mod error;
mod histogram;
mod mdlp;
mod merging;
mod modl;
mod n_log_n;
mod one_r;
mod optimal;
mod orders;
mod ranked;
mod running;
mod sparse;
mod strided;
mod table;
mod top_down;
mod trace;
mod unsupervised;

pub use chi_square::Significance;
pub use chi2::Chi2;
pub use chimerge::ChiMerge;
pub use cuts::Cuts;
pub use discretizer::{Discretizer, Shortfall};
pub use error::Error;
pub use histogram::Histogram;
pub use mdlp::Mdlp;
pub use modl::Modl;
pub use one_r::OneR;
pub use optimal::{Optimal, Trend};
pub use ranked::RankedColumn;
pub use strided::Strided;
pub use table::Table;
pub use top_down::TopDown;
pub use trace::{Action, Step, Trace};
pub use unsupervised::{EqualFrequency, EqualWidth, Pkid};

/// The code of a missing cell, among bins and categories alike.
pub const MISSING: u32 = u32::MAX;

/// Scores closer than this are tied, and the leftmost wins.
const TIE: f64 = 1e-12;

/// Evaluates `$body` with `$k` a constant for the usual class counts, so that its loops unroll.
macro_rules! with_class_count {
    ($classes:expr, $k:ident => $body:expr) => {
        match $classes {
            2 => {
                let $k = 2;
                $body
            }
            3 => {
                let $k = 3;
                $body
            }
            $k => $body,
        }
    };
}
use with_class_count;
