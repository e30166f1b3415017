//! Classifiers for tables, whose every prediction can be explained factor by factor.
//!
//! | family | classifiers |
//! |---|---|
//! | Bayesian | [`NaiveBayes`], [`Tan`], [`Aode`], [`Kdb`], [`KdbEnsemble`], and the MAP [`ConceptLearner`] |
//! | logistic regression on weights of evidence | [`Scorecard`] |
//! | gradient boosting | [`Additive`]; and [`Auto`], which stacks it with boosted trees, random trees and a linear discriminant |
//!
//! A [`Dataset`] is binned by a [`Binning`], and a [`Classifier`] is fitted to the result:
//!
//! ```
//! use nb_core::{Binning, Categories, Dataset, NaiveBayes, Training, Value};
//!
//! let data = Dataset::new("play", Categories::new(["no", "no", "yes", "yes", "yes"]))?
//!     .categorical("sky", Categories::new(["rain", "rain", "sun", "sun", "rain"]))?
//!     .numeric("wind", &[30.0, 25.0, 5.0, 10.0, 12.0])?;
//! let model = Training::new(&data).bin(&Binning::new(discretize::Mdlp::new()))?.fit(&NaiveBayes::default().into())?;
//!
//! // no: 2/5 · 1/4 = 0.1 and yes: 3/5 · 3/5 = 0.36. The unknown wind adds no factor.
//! let answer = model.predict(&model.schema().query(&[Value::Category("sun"), Value::Missing])?)?;
//! assert_eq!(model.schema().classes()[answer.predicted()[0] as usize], "yes");
//! assert!((answer.probabilities(0)[1] - 0.36 / 0.46).abs() < 1e-12);
//! # Ok::<(), nb_core::Error>(())
//! ```
//!
//! Rows may have [weights](Dataset::weighted_as), which are either relative or counts.
//!
//! A [`Model`] implements serde's traits, and is checked as it is read. The crate opens no file and
//! starts no thread; give [`Training`] an [`Executor`] to spread its work.

mod binning;
mod classifiers;
mod data;
mod error;
mod executor;
mod explain;
mod incremental;
mod math;
mod model;
mod text;

pub use binning::Binning;
pub use binning::bin_table::{Bin, BinTable};
pub use binning::binned::Binned;
pub use binning::edits::{BinEdits, BinName, ReasonLabel};
pub use binning::training::Training;
pub use classifiers::auto::Auto;
pub use classifiers::boosting::additive::Additive;
pub use classifiers::boosting::derived::arithmetic::{Formula, Operation};
pub use classifiers::boosting::tree::{Condition, Node, NodeKind, Tree, TreeSplit};
pub use classifiers::concepts::{ConceptLearner, Concepts, Hypothesis};
pub use classifiers::counting::sparse::{SparseCounts, SparseRows, SparseValue};
pub use classifiers::counting::{CountBayes, EventModel};
pub use classifiers::dependence::{Aode, Kdb, KdbEnsemble, Tan};
pub use classifiers::naive_bayes::{Convention, Density, Estimator, NaiveBayes, Prior};
pub use classifiers::scorecard::{Coefficient, LeftOut, Regression, Regressor, Scorecard};
pub use classifiers::{Bins, Classifier};
pub use data::codes::{MISSING, UNSEEN};
pub use data::copies::Copies;
pub use data::dataset::{Categories, Column, Dataset};
pub use data::holdout::{Holdout, Validation};
pub use data::query::{Query, QueryColumn, Value};
pub use data::schema::{Attribute, Schema};
pub use data::temporal::TemporalKind;
pub use data::weighting::Weighting;
pub use error::Error;
pub use executor::{Executor, Monitor};
pub use explain::contributions::Contributions;
pub use explain::explanation::{Explanation, Factor, Part, Term, readable};
pub use explain::factor_tables::{ColumnTable, FactorTables, FormulaTable, PairTable, TableEntry};
pub use explain::points::{CardPart, Points, Scale};
pub use explain::term_sum::{Feature, NormalTerm, SumTerm, TermSum, TreeColumn, TreeSum};
pub use explain::words::{MarkedWord, TellingWord};
pub use math::log_loss::logistic_loss;
pub use math::random::Random;
pub use model::Model;
pub use model::posteriors::{Posteriors, Response, Threshold};
pub use text::texts::Texts;
pub use text::words::for_each_word;
