//! The one call through which everything is fitted: a study's trials, a saved model and the form.

use std::panic::{AssertUnwindSafe, catch_unwind};

use nb_core::{Binned, Bins, Classifier, Dataset, Model, Posteriors, Schema};
use table_io::words::{instead_of, quoted};
use table_io::{Error, Observer, Result};

/// A way to fit a classifier. Give it a name with [`Methods::with_classifier`](crate::Methods::with_classifier),
/// and a config can set it beside the built-in ones. The crate's `own_classifier` example does so.
pub trait Learner: Send + Sync {
    /// Learns from the training rows, and from no others.
    fn fit(&self, training: &TrainingSet<'_>) -> Result<Box<dyn Predictor>>;

    /// Whether it needs its numeric columns binned. That decides its default discretizer.
    fn bins(&self) -> Bins {
        Bins::Own
    }

    /// Text that changes whenever its answers could, so that stale trials are never reused. Without one,
    /// its trials are tied to the checksum of the running program.
    fn fingerprint(&self) -> Option<String> {
        None
    }

    /// Its fingerprint on one dataset, for a learner that knows more of a table than the study has read.
    fn fingerprint_on(&self, _dataset: &str) -> Option<String> {
        self.fingerprint()
    }

    /// Whether the order of the rows changes its model. A saved model is then fitted to them in sorted order.
    fn depends_on_row_order(&self) -> bool {
        false
    }

    /// Whether it follows a tool that takes every weight for a count, and so is given them as they are.
    fn counts_weights(&self) -> bool {
        false
    }

    /// The built-in classifier that it is, if it is one.
    fn built_in(&self) -> Option<&Classifier> {
        None
    }

    /// Refuses settings that suit none of these tables, before any work starts.
    fn check(&self, _tables: &[&Schema]) -> Result<()> {
        Ok(())
    }
}

/// A fitted classifier.
pub trait Predictor: Send + Sync {
    /// The probability of each of the schema's classes, for these rows of the dataset that it was fitted on.
    fn predict(&self, data: &Dataset, rows: &[u32]) -> Result<Posteriors>;

    /// The same as a model that can be saved and explained, if it is one.
    fn model(&self) -> Option<&Model> {
        None
    }
}

/// What a [`Learner`] is fitted to.
pub struct TrainingSet<'a> {
    pub(crate) name: &'a str,
    pub(crate) binned: &'a Binned<'a>,
    pub(crate) observer: &'a dyn Observer,
}

impl<'a> TrainingSet<'a> {
    /// The dataset's name.
    pub fn name(&self) -> &'a str {
        self.name
    }

    /// The whole dataset. Read it at [`rows`](Self::rows) only: the rest are test rows.
    pub fn data(&self) -> &'a Dataset {
        self.binned.training().data()
    }

    /// The training rows, counted from 0.
    pub fn rows(&self) -> &'a [u32] {
        self.binned.training().rows()
    }

    /// The class of each training row.
    pub fn labels(&self) -> &'a [u32] {
        self.binned.training().labels()
    }

    /// The weight of each training row, if the rows have any. Relative weights are scaled to the evidence that the rows
    /// hold, so they can be used as counts are.
    pub fn weights(&self) -> Option<&'a [f64]> {
        self.binned.training().weights()
    }

    /// The seed of whatever the learner draws at random.
    pub fn seed(&self) -> u64 {
        self.binned.training().random_seed()
    }

    /// The training rows under the pipeline's cuts, which pipelines with one discretizer share.
    pub fn binned(&self) -> &'a Binned<'a> {
        self.binned
    }

    /// Whether to give up, and return [`Error::cancelled`].
    pub fn is_cancelled(&self) -> bool {
        self.observer.is_cancelled()
    }
}

impl Learner for Classifier {
    fn fit(&self, training: &TrainingSet<'_>) -> Result<Box<dyn Predictor>> {
        Ok(Box::new(training.binned.fit(self)?))
    }

    fn bins(&self) -> Bins {
        Classifier::bins(self)
    }

    fn depends_on_row_order(&self) -> bool {
        Classifier::depends_on_row_order(self)
    }

    fn counts_weights(&self) -> bool {
        Classifier::counts_weights(self)
    }

    fn built_in(&self) -> Option<&Classifier> {
        Some(self)
    }

    fn fingerprint(&self) -> Option<String> {
        Some(format!("{self:?}"))
    }

    fn check(&self, tables: &[&Schema]) -> Result<()> {
        if let Self::Additive(nb_core::Additive { rising, falling, positive, .. })
        | Self::Auto(nb_core::Auto { rising, falling, positive, .. }) = self
        {
            return check_directions(rising.iter().chain(falling), tables).and(check_class(positive.as_ref(), tables));
        }
        if let Self::Scorecard(scorecard) = self {
            let names = || tables.iter().flat_map(|schema| schema.attributes()).map(nb_core::Attribute::name);
            if let Some(name) = scorecard.keep.iter().find(|&name| names().all(|known| known != name)) {
                let cause = format!("there is no column {} to keep", quoted(name));
                return Err(Error::invalid(cause).advise(instead_of(name, names())));
            }
            return check_class(scorecard.positive.as_ref(), tables);
        }
        let Self::Tan(nb_core::Tan { root: Some(root), .. }) = self else { return Ok(()) };
        if tables.iter().any(|schema| schema.position(root).is_some()) {
            return Ok(());
        }
        let names = tables.iter().flat_map(|schema| schema.attributes()).map(nb_core::Attribute::name);
        Err(Error::invalid(format_args!("there is no column {} for the root", quoted(root)))
            .advise(instead_of(root, names)))
    }
}

/// Refuses a held column that none of the tables has with an order.
fn check_directions<'a>(mut held: impl Iterator<Item = &'a String>, tables: &[&Schema]) -> Result<()> {
    let attributes = tables.iter().flat_map(|schema| schema.attributes());
    let numeric: Vec<&str> =
        attributes.filter(|column| column.is_numeric() || column.is_declared()).map(|column| column.name()).collect();
    if let Some(name) = held.find(|name| !numeric.contains(&name.as_str())) {
        let remedy = match numeric.iter().find(|whole| whole.split('/').any(|piece| piece.trim() == name)) {
            Some(whole) => format!("a slash in a name is written twice, as in {}", quoted(&whole.replace('/', "//"))),
            None if tables
                .iter()
                .flat_map(|schema| schema.attributes())
                .any(|own| own.is_text() && own.name() == name) =>
            {
                "a text has no order".to_owned()
            }
            None if tables.iter().any(|schema| schema.position(name).is_some()) => {
                "its categories have no order; give them as numbers, as an ordered categorical in Python, or in ARFF"
                    .to_owned()
            }
            None => instead_of(name, numeric),
        };
        let cause = format!("there is no numeric column {} to hold rising or falling", quoted(name));
        return Err(Error::invalid(cause).advise(remedy));
    }
    Ok(())
}

fn check_class(positive: Option<&String>, tables: &[&Schema]) -> Result<()> {
    let classes = || tables.iter().flat_map(|schema| schema.classes());
    positive.filter(|&name| classes().all(|class| class != name)).map_or(Ok(()), |name| {
        Err(Error::invalid(format_args!("there is no class {}", quoted(name))).advise(instead_of(name, classes())))
    })
}

impl Predictor for Model {
    fn predict(&self, data: &Dataset, rows: &[u32]) -> Result<Posteriors> {
        Ok(self.predict_rows(data, rows)?)
    }

    fn model(&self) -> Option<&Model> {
        Some(self)
    }
}

/// Refuses an answer that is not one for so many rows of the dataset.
pub(crate) fn check_shape(answer: &Posteriors, rows: usize, data: &Dataset) -> Result<()> {
    let found = (answer.rows(), answer.classes());
    let classes = data.schema().classes().len();
    if found == (rows, classes) {
        return Ok(());
    }
    Err(Error::other(format_args!(
        "the method answered for {} rows and {} classes, not {rows} and {classes}",
        found.0, found.1
    )))
}

/// A user's method may panic, and that is the failure of one fit, not of the program.
pub(crate) fn attempt<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let message =
            panic.downcast_ref::<String>().map(String::as_str).or_else(|| panic.downcast_ref::<&str>().copied());
        Err(Error::other(format_args!("the method panicked: {}", message.unwrap_or("no message"))))
    })
}
