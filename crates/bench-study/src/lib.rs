//! Everything between a table and a report: pipelines, saved models, configs, splits, trials, journals, statistics and
//! plots. It prints nothing. Its functions return data, and so do its [errors](Error) and [warnings](Warning).
//!
//! ```
//! use bench_study::{Config, Methods, Source, Study};
//!
//! let rows: String = (0..40).map(|row| format!("{row},{}\n", if row < 20 { "low" } else { "high" })).collect();
//! let table = Source::memory("steps.csv", format!("height,class\n{rows}").as_bytes());
//! let text = "resampling.folds = 4\ndataset = [{path = 'steps'}]\npipeline = [{classifier = ['naive-bayes', 'majority']}]";
//! let config = Config::parse("demo", text, &Methods::new(), &|_| table.clone())?;
//!
//! let results = Study::new(config, &())?.run(&())?;
//! let test = &results.tests()[0];
//! assert_eq!(results.pipelines()[test.a], "mdlp + naive-bayes");
//! assert!(test.difference.mean > 0.4);
//! # Ok::<(), bench_study::Error>(())
//! ```
//!
//! | to | use |
//! |---|---|
//! | read a table | [`Source`], [`Frame`], [`ReadOptions`], [`Loaded`] |
//! | fit, save and use a model | [`Methods`], [`Recipe`], [`SavedModel`] |
//! | fit a table larger than memory | [`Streamed`], [`SavedModel::recount`], [`SavedModel::merge`], [`Bags`] |
//! | put a model to work | [`Evaluation`], [`Answers`], [`Drift`], [`Description`], [`Dialect`] |
//! | run a study | [`Config`], [`Study`], [`Results`] |
//! | add a classifier | [`Learner`], [`Predictor`] |
//! | test any table of scores | [`Comparison`] |
//! | show progress, or stop | [`Observer`] |
//!
//! Parallel work runs on the current rayon pool.

mod explore;
pub mod files;
pub mod limits;
mod metrics;
mod model;
mod pipeline;
mod report;
mod resample;
mod study;

pub use explore::bin_tables::BinTables;
pub use explore::binned::{BinnedTable, ColumnCuts};
pub use explore::overview::ColumnOverview;
pub use explore::split::Parting;
pub use files::destination::Destination;
pub use files::option_value::{Keys, OptionValue};
pub use metrics::stats::{Chances, Comparison, Estimate, Omnibus, PairTest, Test, TestOptions, Verdict};
pub use model::SavedModel;
pub use model::answers::{Answers, Extras};
pub use model::background::Background;
pub use model::bags::{Bags, sample_rows};
pub use model::card::Card;
pub use model::describe::Description;
pub use model::drift::Drift;
pub use model::evaluation::{Evaluation, EvaluationRequest};
pub use model::export::Dialect;
pub use model::importance::Reason;
pub use model::predict::SingleRows;
pub use model::ranking::ColumnRank;
pub use model::segments::{Period, Segmenting};
pub use model::stream::Streamed;
pub use model::train::steering::Steering;
pub use pipeline::fixed::BinsFile;
pub use pipeline::learner::{Learner, Predictor, TrainingSet};
pub use pipeline::methods::{Choice, Methods, Preset};
pub use pipeline::recipe::Recipe;
pub use pipeline::spec::{About, Setting};
pub use report::SHARED_CSS;
pub use report::arithmetic::Explained;
pub use report::arithmetic::from_log;
pub use report::evidence::EvidenceBar;
pub use report::marks::{MarkedText, TextPiece};
pub use report::plots::Drawing;
pub use report::table::Table;
pub use report::table::fixed;
pub use study::config::{Config, StudyRequest};
pub use study::experiment::Shard;
pub use study::scores::Scores;
pub use study::starter::Starter;
pub use study::submitted::Submitted;
pub use study::summary::PairedTest;
pub use study::{Results, Study, StudyFolder};
pub use table_io::{Arity, Loaded, Missing, ParseSettings, ReadOption, ReadOptions, Source};
pub use table_io::{Control, Error, ErrorKind, Place, Problem, Remedy, Result, Warning, WarningKind, Wording};
pub use table_io::{Frame, Values};
pub use table_io::{Observer, Stage};
