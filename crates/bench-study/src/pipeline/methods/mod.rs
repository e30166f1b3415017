//! The table of methods. Parsing, the help, Python's classes and the shared property tests all follow it.

mod classifiers;
mod discretizers;
mod presets;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use discretize::Discretizer;
use nb_core::{Binning, Bins};
use serde_json::{Value, json};
use table_io::words::{instead_of, quoted};
use table_io::{Control, Error, Result, name_as_read, remedy};

use super::fixed::{BinsFile, Point};
use super::goal::Goal;
use super::learner::Learner;
use super::recipe::{Chosen, Origin, Recipe};
use super::spec::{About, Method, Setting, Spec};
use crate::files::option_value::Keys;
use crate::limits;
use crate::metrics::measure::Measure;
use classifiers::CLASSIFIERS;
use discretizers::DISCRETIZERS;
use presets::PRESETS;

pub use presets::Preset;

/// The methods that specs can name: the built-in ones, and any of your own.
#[derive(Clone, Default)]
pub struct Methods {
    discretizers: Vec<(String, Binning)>,
    classifiers: Vec<(String, Arc<dyn Learner>)>,
}

/// A pipeline as its user writes it. What is left out takes its default.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Choice {
    /// A [`Preset`]'s name. A spec beside it replaces that half.
    pub preset: Option<String>,
    /// A spec, such as `chimerge:alpha=0.01`.
    pub discretizer: Option<String>,
    /// A spec, such as `kdb:k=2`.
    pub classifier: Option<String>,
    /// Discretizers for single columns.
    pub columns: BTreeMap<String, String>,
    /// By column, the numbers or ISO dates that get bins of their own.
    pub special: BTreeMap<String, Vec<String>>,
    /// Numbers that get bins of their own in every column of numbers.
    pub special_everywhere: Vec<f64>,
    /// By column, the order of its categories. A method that groups them then joins only neighbours.
    pub orders: BTreeMap<String, Vec<String>>,
    /// The event: the class whose rate a trend speaks of. By default it is [the table's](nb_core::Dataset::positive).
    pub positive: Option<String>,
    /// Bins in place of the discretizer's. A spec in `columns` replaces them in turn.
    pub bins: Option<BinsFile>,
    /// The probability from which the positive class is predicted, or what to choose it for, out of fold: `f1`,
    /// `recall=0.8`, or the costs of a false negative and a false positive, as in `fn=5,fp=1`, with any of `tp` and `tn`.
    pub threshold: Option<String>,
    /// The true shares of some classes, for a table that was sampled by class. The others divide the rest.
    pub class_shares: BTreeMap<String, f64>,
    /// A measure, such as `log_loss`. The specs may then have alternatives, as in `equal-width:bins=2|5|10`, and the
    /// fit takes those that do best by it in cross-validation.
    pub tune: Option<String>,
}

impl Choice {
    /// The same without what names a column, so that it suits any table.
    #[must_use]
    pub fn for_any_table(&self) -> Self {
        fn general<T>(text: &str, table: &[Method<T>]) -> String {
            Spec::parse(text).map_or_else(|_| text.to_owned(), |spec| spec.without_columns(table).to_string())
        }
        Self {
            preset: self.preset.clone(),
            discretizer: self.discretizer.as_ref().map(|text| general(text, DISCRETIZERS)),
            classifier: self.classifier.as_ref().map(|text| general(text, CLASSIFIERS)),
            special_everywhere: self.special_everywhere.clone(),
            ..Self::default()
        }
    }
}

/// A user's method of this name, or else the table's.
fn choose<Own: Clone, T>(
    text: &str,
    kind: &str,
    own: &[(String, Own)],
    table: &[Method<T>],
    adopt: impl FnOnce(T) -> Result<Own>,
) -> Result<Chosen<Own>> {
    let spec = Spec::parse(text)?;
    let (method, origin) = match own.iter().rfind(|own| own.0 == spec.name) {
        Some(_) if !spec.options.is_empty() => {
            return Err(Error::invalid(format_args!("{} takes no options", quoted(&spec.name))));
        }
        Some((_, method)) => (method.clone(), Origin::Own),
        None => {
            let row = spec.find(kind, table, own.iter().map(|own| own.0.as_str()))?;
            (spec.build(row).and_then(adopt).map_err(|error| error.about(&spec.name))?, Origin::of(&spec))
        }
    };
    Ok(Chosen { spec, method, origin })
}

impl Methods {
    /// The built-in methods.
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes `name` a spec for your discretizer. It takes the place of a built-in one of that name.
    #[must_use]
    pub fn with_discretizer(mut self, name: &str, method: impl Discretizer + 'static) -> Self {
        self.discretizers.push((name.to_owned(), Binning::new(method)));
        self
    }

    /// Makes `name` a spec for your classifier. It takes the place of a built-in one of that name.
    #[must_use]
    pub fn with_classifier(mut self, name: &str, method: impl Learner + 'static) -> Self {
        self.classifiers.push((name.to_owned(), Arc::new(method)));
        self
    }

    /// The built-in discretizers.
    pub fn discretizers() -> impl Iterator<Item = About> {
        DISCRETIZERS.iter().map(Method::about)
    }

    /// The built-in classifiers.
    pub fn classifiers() -> impl Iterator<Item = About> {
        CLASSIFIERS.iter().map(Method::about)
    }

    /// The spec of a built-in method with these options, less those that have their defaults.
    pub fn spec(name: &str, options: &Keys) -> Result<String> {
        Spec::of_options(name, options, Self::settings_of(name)).map(|spec| spec.to_string())
    }

    /// A spec's name, and its options in their types.
    pub fn parts_of(spec: &str) -> Result<(String, Keys)> {
        let spec = Spec::parse(spec)?;
        let options = spec.typed_options(Self::settings_of(&spec.name));
        Ok((spec.name, options))
    }

    fn settings_of(name: &str) -> &'static [Setting] {
        Self::discretizers()
            .chain(Self::classifiers())
            .find(|method| method.name == name)
            .map_or(&[], |method| method.options)
    }

    /// The presets.
    pub fn presets() -> &'static [Preset] {
        PRESETS
    }

    /// Every method with its options, and every preset.
    pub fn json(&self) -> Value {
        let option = |option: &Setting| {
            let default = Some(option.default).filter(|text| !text.is_empty());
            json!({"key": option.key, "default": default, "choices": option.choices, "about": option.about})
        };
        let method = |method: About| {
            let options: Value = method.options.iter().map(option).collect();
            json!({"name": method.name, "about": method.about, "paper": method.paper, "supervised": method.supervised, "options": options})
        };
        let preset = |Preset { name, discretizer, classifier, about }: &Preset| json!({"name": name, "discretizer": discretizer, "classifier": classifier, "about": about});
        json!({
            "discretizers": Self::discretizers().map(method).collect::<Value>(),
            "own_discretizers": self.own_discretizers().collect::<Value>(),
            "classifiers": Self::classifiers().map(method).collect::<Value>(),
            "own_classifiers": self.own_classifiers().collect::<Value>(),
            "presets": PRESETS.iter().map(preset).collect::<Value>(),
        })
    }

    /// The names of your own discretizers.
    pub fn own_discretizers(&self) -> impl Iterator<Item = &str> {
        self.discretizers.iter().map(|own| own.0.as_str())
    }

    /// The names of your own classifiers.
    pub fn own_classifiers(&self) -> impl Iterator<Item = &str> {
        self.classifiers.iter().map(|own| own.0.as_str())
    }

    pub(crate) fn discretizer(&self, text: &str) -> Result<Chosen<Binning>> {
        choose(text, "discretizer", &self.discretizers, DISCRETIZERS, Ok)
    }

    pub(crate) fn classifier(&self, text: &str) -> Result<Chosen<Arc<dyn Learner>>> {
        choose(text, "classifier", &self.classifiers, CLASSIFIERS, |classifier| {
            classifier.check()?;
            Ok(Arc::new(classifier) as Arc<dyn Learner>)
        })
    }

    pub(crate) fn preset(name: &str) -> Result<&'static Preset> {
        PRESETS.iter().find(|preset| preset.name == name.trim()).ok_or_else(|| {
            Error::invalid(format_args!("there is no preset {}", quoted(name)))
                .advise(instead_of(name, PRESETS.iter().map(|preset| preset.name)))
        })
    }

    /// Checks a choice's specs, and makes it ready to fit.
    pub fn recipe(&self, choice: &Choice) -> Result<Recipe> {
        let expanded = |spec: &Option<String>| match spec {
            Some(text) => Spec::expand(text).map(|specs| specs.into_iter().map(Some).collect()),
            None => Ok(vec![None]),
        };
        let Some(measure) = &choice.tune else {
            let has_lists =
                [&choice.discretizer, &choice.classifier].into_iter().flatten().any(|spec| spec.contains('|'));
            let advised = |error: Error| {
                if has_lists {
                    error.advise(remedy!["to choose among alternatives, add ", Control::Tune])
                } else {
                    error
                }
            };
            return self.single(choice).map_err(advised);
        };
        let tune_by = Measure::named(&measure.replace('-', "_")).ok_or_else(|| {
            Error::invalid(format_args!("there is no measure {}", quoted(measure)))
                .advise(instead_of(measure, Measure::all().map(Measure::name)))
        })?;
        let (discretizers, classifiers): (Vec<_>, Vec<_>) =
            (expanded(&choice.discretizer)?, expanded(&choice.classifier)?);
        if discretizers.len() * classifiers.len() > limits::PIPELINES {
            return Err(Error::limit(format_args!(
                "the specs expand to more than the limit of {} settings",
                limits::PIPELINES
            )));
        }
        let specs = discretizers
            .iter()
            .flat_map(|discretizer| classifiers.iter().map(|classifier| (discretizer.clone(), classifier.clone())));
        let candidates =
            specs.map(|(discretizer, classifier)| self.single(&Choice { discretizer, classifier, ..choice.clone() }));
        let written: Vec<&str> = [&choice.preset, &choice.discretizer, &choice.classifier]
            .into_iter()
            .flatten()
            .map(String::as_str)
            .collect();
        Ok(Recipe {
            tune_by,
            ..Recipe::tuned(format!("tuned {}", written.join(" + ")), candidates.collect::<Result<_>>()?)?
        })
    }

    fn single(&self, choice: &Choice) -> Result<Recipe> {
        let preset = choice.preset.as_deref().map(Self::preset).transpose()?;
        let classifier = self.classifier(
            choice.classifier.as_deref().or(preset.map(|preset| preset.classifier)).unwrap_or("naive-bayes"),
        )?;
        // These tools' variants are ways to draw normal curves, which bins would leave unused.
        let has_own_curves =
            |(key, value): &(String, String)| key == "variant" && ["sklearn", "weka", "e1071"].contains(&value.trim());
        let usual = match classifier.method.bins() {
            Bins::Own => "none",
            _ if classifier.spec.options.iter().any(has_own_curves) => "none",
            _ if classifier.spec.name == "scorecard" && classifier.origin != Origin::Own => "optimal",
            _ => "mdlp",
        };
        let discretizer = self
            .discretizer(choice.discretizer.as_deref().or(preset.map(|preset| preset.discretizer)).unwrap_or(usual))?;
        let columns: BTreeMap<String, Chosen<Binning>> = choice
            .columns
            .iter()
            .map(|(name, spec)| Ok((name_as_read(name), self.discretizer(spec)?)))
            .collect::<Result<_>>()?;
        let halves = [(&choice.discretizer, &discretizer.spec), (&choice.classifier, &classifier.spec)];
        let shown = halves
            .into_iter()
            .filter(|(given, _)| given.is_some() || preset.is_none())
            .map(|(_, spec)| spec.to_string());
        let by_column = columns.iter().map(|(name, binner)| format!("{name}={}", binner.spec));
        let mut special = BTreeMap::new();
        for (name, texts) in choice.special.iter().filter(|column| !column.1.is_empty()) {
            let points = texts.iter().map(|text| Point::parse(text)).collect::<Result<Vec<_>>>();
            special.insert(
                name_as_read(name),
                points.map_err(|error| error.about(format!("special in {}", quoted(name))))?,
            );
        }
        if let Some(value) = choice.special_everywhere.iter().find(|value| !value.is_finite()) {
            return Err(Error::invalid(format_args!("a special value must be finite, and {value} is not")));
        }
        let stated = (choice.special.iter().filter(|column| !column.1.is_empty()))
            .map(|(name, texts)| format!("special {name}={}", texts.join("/")))
            .chain(choice.bins.iter().map(|bins| format!("the bins of {}", bins.file)));
        let parts: Vec<String> = preset
            .map(|preset| preset.name.to_owned())
            .into_iter()
            .chain(shown)
            .chain(by_column)
            .chain(stated)
            .collect();
        let recipe = Recipe {
            name: parts.join(" + "),
            discretizer,
            columns,
            classifier,
            special,
            special_everywhere: choice.special_everywhere.clone(),
            positive: choice.positive.clone(),
            orders: choice.orders.clone(),
            bins: choice.bins.clone(),
            candidates: Vec::new(),
            tune_by: Measure::LogLoss,
            threshold: choice.threshold.as_deref().map(Goal::parse).transpose()?,
            class_shares: choice.class_shares.clone(),
        };
        recipe.with_one_positive()
    }
}

impl fmt::Debug for Methods {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_list().entries(self.own_discretizers().chain(self.own_classifiers())).finish()
    }
}
