use std::collections::BTreeMap;
use std::sync::Arc;

use nb_core::{Attribute, Binning, Bins, Classifier, Column, Dataset, Schema, Training, Weighting};
use table_io::words::{instead_of, quoted};
use table_io::{Control, Error, Loaded, Result, Warning, WarningKind, remedy};

use super::fixed::{BinsFile, Point};
use super::goal::Goal;
use super::learner::Learner;
use super::spec::Spec;
use crate::metrics::measure::Measure;

/// The built-in methods whose results changed since the last `READER_VERSION`, each with how often. Their stored
/// trials are run again.
const CORRECTIONS: &[(&str, u32)] = &[];

/// The options that speak of the positive class.
const DIRECTING_OPTIONS: [&str; 5] = ["rising", "falling", "trend", "min-events", "min-non-events"];

/// Whose code a method is, which decides when its stored trials go stale.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    BuiltIn { corrections: u32 },
    Own,
}

impl Origin {
    pub fn of(built_in: &Spec) -> Self {
        Self::BuiltIn { corrections: CORRECTIONS.iter().find(|row| row.0 == built_in.name).map_or(0, |row| row.1) }
    }
}

/// A method with the spec that named it.
#[derive(Clone)]
pub struct Chosen<Method> {
    pub spec: Spec,
    pub method: Method,
    pub origin: Origin,
}

/// A pipeline that is ready to fit: a discretizer, any others for single columns, and a classifier.
#[derive(Clone)]
pub struct Recipe {
    pub(crate) name: String,
    pub(crate) discretizer: Chosen<Binning>,
    pub(crate) columns: BTreeMap<String, Chosen<Binning>>,
    pub(crate) classifier: Chosen<Arc<dyn Learner>>,
    pub(crate) special: BTreeMap<String, Vec<Point>>,
    pub(crate) special_everywhere: Vec<f64>,
    pub(crate) orders: BTreeMap<String, Vec<String>>,
    pub(crate) positive: Option<String>,
    pub(crate) bins: Option<BinsFile>,
    /// The settings that it is tuned among, if it is tuned. Its own methods are then the first's.
    pub(crate) candidates: Vec<Recipe>,
    /// What they are judged by, outside a study.
    pub(crate) tune_by: Measure,
    pub(crate) threshold: Option<Goal>,
    pub(crate) class_shares: BTreeMap<String, f64>,
}

fn numeric_names(schema: &Schema) -> impl Iterator<Item = &str> {
    schema.attributes().iter().filter(|attribute| attribute.is_numeric()).map(Attribute::name)
}

/// Gives an error about an absent column another remedy, if that column was left out as an ID.
pub fn unless_left_out(error: Error, left_out: &[String]) -> Error {
    match left_out.iter().find(|name| error.cause().contains(&quoted(name))) {
        Some(name) => error.advise(remedy!["it is left out as an ID, so add ", (Control::Use, name)]),
        None => error,
    }
}

impl Recipe {
    pub(crate) fn tuned(name: String, candidates: Vec<Self>) -> Result<Self> {
        let [first, _, ..] = &candidates[..] else {
            return Err(Error::invalid("there is nothing to tune")
                .advise("give a spec some settings to choose among, as in equal-width:bins=2|5|10"));
        };
        Ok(Self { name, candidates: candidates.clone(), ..first.clone() })
    }

    /// Those that it is tuned among, or else itself.
    pub(crate) fn settings(&self) -> &[Self] {
        if self.candidates.is_empty() { std::slice::from_ref(self) } else { &self.candidates }
    }

    /// Its name in tables, made from its specs.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its name in a sentence, which leaves out the discretizer of a classifier that draws its own cuts.
    pub fn title(&self) -> &str {
        self.name.strip_prefix("none + ").filter(|_| self.learner().bins() == Bins::Own).unwrap_or(&self.name)
    }

    /// The class that it names as the positive one, by itself or in a spec.
    pub fn positive(&self) -> Option<&str> {
        self.named_positives().next()
    }

    fn named_positives(&self) -> impl Iterator<Item = &str> {
        let specs = [&self.classifier.spec, &self.discretizer.spec].into_iter();
        let specs = specs.chain(self.columns.values().map(|binner| &binner.spec));
        self.positive.as_deref().into_iter().chain(specs.filter_map(Spec::positive))
    }

    /// Refuses it if it names two positive classes.
    pub(crate) fn with_one_positive(self) -> Result<Self> {
        let (Some(first), Some(other)) =
            (self.positive(), self.named_positives().find(|&name| Some(name) != self.positive()))
        else {
            return Ok(self);
        };
        let cause = format!("both {} and {} are named as the positive class", quoted(first), quoted(other));
        Err(Error::invalid(cause).advise("name one"))
    }

    /// Whether its results depend on which class is the positive one.
    pub(crate) fn has_direction(&self) -> bool {
        let directs = |spec: &Spec| spec.options.iter().any(|option| DIRECTING_OPTIONS.contains(&option.0.as_str()));
        let has = |setting: &Self| {
            directs(&setting.classifier.spec)
                || setting.columns.values().chain([&setting.discretizer]).any(|binner| directs(&binner.spec))
        };
        self.settings().iter().any(has)
    }

    /// Whether its classifier takes this table's relative weights for counts.
    fn recounts(&self, data: &Dataset) -> bool {
        self.learner().counts_weights() && data.weights().is_some() && data.weighting() == Weighting::Relative
    }

    /// The rows as its classifier weighs them, if that is not as they are.
    pub(crate) fn reweighed<'a>(&self, training: &Training<'a>) -> Result<Option<Training<'a>>> {
        Ok(self.recounts(training.data()).then(|| training.as_counts()).transpose()?)
    }

    /// The rows as its classifier weighs them.
    pub(crate) fn training<'a>(&self, training: Training<'a>) -> Result<Training<'a>> {
        Ok(self.reweighed(&training)?.unwrap_or(training))
    }

    /// Recipes that agree in this share their cuts on this table.
    pub(crate) fn binning_key(&self, data: &Dataset) -> (String, bool) {
        (self.binning_spec(), self.recounts(data))
    }

    /// Refuses it unless it suits a table. A bins file may have columns that the table leaves out, but no option may name one.
    pub(crate) fn check_for(&self, table: &Loaded) -> Result<()> {
        let settings = &table.parse_settings;
        let ignored = settings.options.as_ref().map_or(&[][..], |options| &options.ignore);
        let checked = self.check_columns(&[table.data.schema()], &[&settings.file_columns, ignored].concat());
        checked.map_err(|error| unless_left_out(error, &table.left_out))?;
        let classes = table.data.schema().classes();
        if let Some(class) = self.positive().filter(|&name| classes.iter().all(|class| class != name)) {
            return Err(
                Error::invalid(format_args!("there is no class {}", quoted(class))).advise(instead_of(class, classes))
            );
        }
        Ok(())
    }

    /// Warns of the special values, and the intervals and categories of its bins file, that a table lacks.
    pub fn diagnostics(&self, table: &Loaded) -> Vec<Warning> {
        let schema = table.data.schema();
        let mut warnings = self.bins.as_ref().map(|bins| bins.diagnostics(&table.data)).unwrap_or_default();
        warnings.extend(self.unread_text(schema));
        for (attribute, column) in schema.attributes().iter().zip(table.data.columns()) {
            let (Some(points), Column::Numeric(column)) = (self.special.get(attribute.name()), column) else {
                continue;
            };
            warnings.extend(points.iter().filter(|point| !column.distinct().contains(&point.value)).map(|point| {
                let cause = format!("no row has the special value {}", attribute.cut_text(point.value));
                let warning = Warning::new(WarningKind::Column, cause).in_column(None, Some(attribute.name()));
                warning.advise("check it, and that it is not read as missing")
            }));
        }
        warnings
    }

    /// Whether its classifier boosts on fine bins, and stops early.
    pub(crate) fn is_boosted(&self) -> bool {
        matches!(self.learner().built_in(), Some(Classifier::Additive(_) | Classifier::Auto(_)))
    }

    /// Whether its classifier reads text as words, in every setting.
    pub(crate) fn reads_words(&self) -> bool {
        self.settings().iter().all(|setting| setting.learner().built_in().is_some_and(Classifier::reads_words))
    }

    /// Whether its classifier is a sum of counts, at least on some bins.
    pub(crate) fn is_counting(&self) -> bool {
        matches!(
            self.learner().built_in(),
            Some(Classifier::NaiveBayes(_) | Classifier::Counts(_) | Classifier::Majority)
        )
    }

    /// Tells of a text that its built-in classifier cannot read.
    pub(crate) fn unread_text(&self, schema: &Schema) -> Option<Warning> {
        let text = schema.attributes().iter().find(|attribute| attribute.is_text())?;
        self.learner().built_in().filter(|own| !own.reads_words() && !matches!(own, Classifier::Majority))?;
        let cause = format!("{} does not read words, and only sees whether a row has a text", quoted(self.title()));
        Some(
            Warning::new(WarningKind::Method, cause)
                .in_column(None, Some(text.name()))
                .advise("naive-bayes, multinomial, additive and auto read them"),
        )
    }

    pub(crate) fn learner(&self) -> &dyn Learner {
        &*self.classifier.method
    }

    /// Its binning for a table, without the choices for columns that the table lacks.
    pub(crate) fn binning(&self, schema: &Schema) -> Binning {
        let chosen = numeric_names(schema).filter_map(|name| Some((name, self.columns.get(name)?)));
        let general =
            self.bins.iter().fold(self.discretizer.method.clone(), |binning, bins| bins.apply(binning, schema));
        let general = self.orders.iter().fold(general, |binning, (name, order)| binning.order(name, order));
        let mut binning = chosen.fold(general, |binning, (name, binner)| binning.column(name, &binner.method));
        for attribute in schema.attributes().iter().filter(|attribute| attribute.is_numeric()) {
            let name = attribute.name();
            let mut values: Vec<f64> = self.special.get(name).into_iter().flatten().map(|point| point.value).collect();
            if attribute.temporal().is_none() && (binning.bins(name) || !self.columns.contains_key(name)) {
                values.extend(&self.special_everywhere);
            }
            if !values.is_empty() {
                if self.is_boosted() && !binning.bins(name) {
                    binning = binning.column(name, &Binning::fine());
                }
                binning = binning.special(name, &values);
            }
        }
        let inherited = self.inherited_positive().filter(|&name| schema.classes().iter().any(|class| class == name));
        self.positive.as_deref().or(inherited).into_iter().fold(binning, Binning::positive)
    }

    /// The classifier's positive class, where a trend would otherwise speak of another.
    fn inherited_positive(&self) -> Option<&str> {
        self.classifier.spec.positive().filter(|_| self.has_constraints())
    }

    /// Refuses a column name that none of the tables has. A bins file may also name any of their files' columns.
    pub(crate) fn check_columns(&self, schemas: &[&Schema], file_columns: &[String]) -> Result<()> {
        let numeric: Vec<&str> = schemas.iter().flat_map(|schema| numeric_names(schema)).collect();
        if let Some(name) =
            self.columns.keys().chain(self.special.keys()).find(|name| !numeric.contains(&name.as_str()))
        {
            return Err(Error::invalid(format_args!("there is no numeric column {}", quoted(name)))
                .advise(instead_of(name, numeric)));
        }
        for schema in schemas {
            self.bins.iter().try_for_each(|bins| bins.check(schema, file_columns))?;
            for attribute in schema.attributes().iter().filter(|attribute| attribute.is_numeric()) {
                self.special
                    .get(attribute.name())
                    .into_iter()
                    .flatten()
                    .try_for_each(|point| point.check(attribute))?;
            }
        }
        self.settings().iter().try_for_each(|setting| setting.learner().check(schemas))
    }

    /// A numeric column that gets no bins, although the classifier needs them.
    pub(crate) fn lacks_bins<'a>(&self, schema: &'a Schema) -> Option<&'a str> {
        let binning = self.binning(schema);
        numeric_names(schema).find(|name| self.learner().bins() == Bins::Needed && !binning.bins(name))
    }

    /// What decides its cuts, in words.
    pub(crate) fn binning_spec(&self) -> String {
        let by_column = self.columns.iter().map(|(name, binner)| format!(", {name} by {}", binner.spec));
        let special = self.special.iter().map(|(name, points)| {
            let values: Vec<String> = points.iter().map(|point| point.value.to_string()).collect();
            format!(
                ", {name} with special {}{}",
                values.join("/"),
                if self.is_boosted() { " for boosting" } else { "" }
            )
        });
        let event = self.inherited_positive().map(|class| format!(", for the event {class}"));
        let bins = self.bins.iter().map(|bins| format!(", a bins file with the checksum {}", bins.checksum()));
        std::iter::once(self.discretizer.spec.to_string())
            .chain(by_column)
            .chain(special)
            .chain(event)
            .chain(bins)
            .collect()
    }

    /// Whether it asks something of its bins that a table may not allow.
    pub(crate) fn has_constraints(&self) -> bool {
        self.columns.values().chain([&self.discretizer]).any(|binner| binner.spec.name == "optimal")
    }

    fn binners(&self) -> impl Iterator<Item = Origin> {
        self.columns
            .values()
            .chain(self.settings().iter().map(|setting| &setting.discretizer))
            .map(|binner| binner.origin)
    }

    /// What a user's classifier says of its own version.
    pub(crate) fn own_fingerprint(&self, dataset: &str) -> Option<String> {
        let own = self.settings().iter().filter(|setting| setting.classifier.origin == Origin::Own);
        own.filter_map(|setting| setting.learner().fingerprint_on(dataset)).reduce(|all, next| all + " | " + &next)
    }

    /// Whether it has a user's code that may change without anything else telling so.
    pub(crate) fn is_tied_to_program(&self) -> bool {
        self.binners().any(|origin| origin == Origin::Own)
            || self
                .settings()
                .iter()
                .any(|setting| setting.classifier.origin == Origin::Own && setting.learner().fingerprint().is_none())
    }

    pub(crate) fn corrections(&self) -> u32 {
        let of = |origin| if let Origin::BuiltIn { corrections } = origin { corrections } else { 0 };
        self.binners().chain(self.settings().iter().map(|setting| setting.classifier.origin)).map(of).sum()
    }
}
