//! The table of methods. Parsing, `methods`, the help and the shared property tests all follow it.

#[cfg(test)]
pub(crate) mod battery;
mod classifiers;
mod discretizers;
mod spec;

use std::collections::BTreeMap;

pub(crate) use classifiers::CLASSIFIERS;
use discretize::Discretizer;
pub(crate) use discretizers::DISCRETIZERS;
use nb_core::{Binning, Classifier, Schema};
pub(crate) use spec::{Method, Spec};

use crate::error::{Error, Result};
use crate::words::{instead_of, quoted};

/// A discretizer and a classifier with one source's conventions.
pub(crate) struct Preset {
    pub name: &'static str,
    pub discretizer: &'static str,
    pub classifier: &'static str,
    pub about: &'static str,
}

pub(crate) const PRESETS: &[Preset] = &[
    Preset {
        name: "makarevich-2016",
        discretizer: "chimerge",
        classifier: "naive-bayes:estimator=add-one-over-m,m=1,variant=makarevich",
        about: "Makarevich's study in R",
    },
    Preset {
        name: "lang-2002",
        discretizer: "mdlp",
        classifier: "naive-bayes:estimator=zero-as-one",
        about: "Lang's classifier in Java",
    },
    Preset {
        name: "e1071",
        discretizer: "none",
        classifier: "naive-bayes:estimator=ml,variant=e1071",
        about: "naiveBayes in R's e1071",
    },
    Preset {
        name: "weka",
        discretizer: "none",
        classifier: "naive-bayes:prior=laplace,variant=weka",
        about: "Weka's NaiveBayes",
    },
    Preset {
        name: "sklearn",
        discretizer: "none",
        classifier: "naive-bayes:variant=sklearn",
        about: "scikit-learn's GaussianNB and CategoricalNB",
    },
];

/// The methods that specs can name: the built-in ones, and any of your own.
#[derive(Clone, Debug, Default)]
pub struct Methods {
    own: Vec<(String, Binning)>,
}

/// A pipeline as its user writes it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Choice {
    pub preset: Option<String>,
    pub discretizer: Option<String>,
    pub classifier: Option<String>,
    /// Discretizers for single columns.
    pub columns: BTreeMap<String, String>,
}

/// A discretizer that is ready to use.
#[derive(Clone, Debug)]
pub(crate) struct Binner {
    pub spec: Spec,
    pub binning: Binning,
    /// Whether its code is the user's, and may change without the spec changing.
    pub own: bool,
}

/// A pipeline that is ready to use.
#[derive(Clone, Debug)]
pub(crate) struct Recipe {
    pub name: String,
    pub discretizer: Binner,
    pub columns: BTreeMap<String, Binner>,
    pub classifier_spec: Spec,
    pub classifier: Classifier,
}

impl Methods {
    /// The built-in methods.
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes `name` a spec for your discretizer. It takes the place of a built-in one of that name.
    #[must_use]
    pub fn with_discretizer(mut self, name: &str, method: impl Discretizer + 'static) -> Self {
        self.own.push((name.to_owned(), Binning::new(method)));
        self
    }

    pub(crate) fn own_names(&self) -> impl Iterator<Item = &str> {
        self.own.iter().map(|own| own.0.as_str())
    }

    pub(crate) fn discretizer(&self, text: &str) -> Result<Binner> {
        let spec = Spec::parse(text)?;
        match self.own.iter().rfind(|own| own.0 == spec.name) {
            Some(_) if !spec.options.is_empty() => {
                Err(Error::input(format_args!("{} takes no options", quoted(&spec.name))))
            }
            Some((_, binning)) => Ok(Binner { spec, binning: binning.clone(), own: true }),
            None => {
                Ok(Binner { binning: spec.build("discretizer", DISCRETIZERS, self.own_names())?, spec, own: false })
            }
        }
    }

    pub(crate) fn classifier(text: &str) -> Result<(Spec, Classifier)> {
        let spec = Spec::parse(text)?;
        let classifier = spec.build("classifier", CLASSIFIERS, std::iter::empty())?;
        classifier.check().map_err(|error| Error::input(format_args!("{}: {error}", spec.name)))?;
        Ok((spec, classifier))
    }

    pub(crate) fn preset(name: &str) -> Result<&'static Preset> {
        let unknown = || {
            Error::input(format_args!(
                "there is no preset {}; {}",
                quoted(name),
                instead_of(name, PRESETS.iter().map(|preset| preset.name))
            ))
        };
        PRESETS.iter().find(|preset| preset.name == name.trim()).ok_or_else(unknown)
    }

    pub(crate) fn recipe(&self, choice: &Choice) -> Result<Recipe> {
        let preset = choice.preset.as_deref().map(Self::preset).transpose()?;
        let (classifier_spec, classifier) = Self::classifier(
            choice.classifier.as_deref().or(preset.map(|preset| preset.classifier)).unwrap_or("naive-bayes"),
        )?;
        let usual = if classifier_spec.name == "kdb-ensemble" { "none" } else { "mdlp" };
        let discretizer = self
            .discretizer(choice.discretizer.as_deref().or(preset.map(|preset| preset.discretizer)).unwrap_or(usual))?;
        let columns: BTreeMap<String, Binner> = choice
            .columns
            .iter()
            .map(|(name, spec)| Ok((name.clone(), self.discretizer(spec)?)))
            .collect::<Result<_>>()?;
        let halves = [(&choice.discretizer, &discretizer.spec), (&choice.classifier, &classifier_spec)];
        let shown = halves
            .into_iter()
            .filter(|(given, _)| given.is_some() || preset.is_none())
            .map(|(_, spec)| spec.to_string());
        let by_column = columns.iter().map(|(name, binner)| format!("{name}={}", binner.spec));
        let name = preset
            .map(|preset| preset.name.to_owned())
            .into_iter()
            .chain(shown)
            .chain(by_column)
            .collect::<Vec<_>>()
            .join(" + ");
        Ok(Recipe { name, discretizer, columns, classifier_spec, classifier })
    }
}

fn numeric_names(schema: &Schema) -> impl Iterator<Item = &str> {
    schema.attributes().iter().filter(|attribute| attribute.values().is_none()).map(nb_core::Attribute::name)
}

impl Recipe {
    /// Its binning for a table, without the choices for columns that the table lacks.
    pub fn binning(&self, schema: &Schema) -> Binning {
        let chosen = numeric_names(schema).filter_map(|name| Some((name, self.columns.get(name)?)));
        chosen.fold(self.discretizer.binning.clone(), |binning, (name, binner)| binning.column(name, &binner.binning))
    }

    /// Refuses a column name that none of the tables has.
    pub fn check_columns(&self, schemas: &[&Schema]) -> Result<()> {
        let numeric: Vec<&str> = schemas.iter().flat_map(|schema| numeric_names(schema)).collect();
        if let Some(name) = self.columns.keys().find(|name| !numeric.contains(&name.as_str())) {
            return Err(Error::input(format_args!(
                "there is no numeric column {}; {}",
                quoted(name),
                instead_of(name, numeric)
            )));
        }
        match &self.classifier {
            Classifier::Tan(nb_core::Tan { root: Some(root), .. })
                if schemas.iter().all(|schema| schema.position(root).is_none()) =>
            {
                let names = schemas.iter().flat_map(|schema| schema.attributes()).map(nb_core::Attribute::name);
                Err(Error::input(format_args!(
                    "there is no column {} for the root; {}",
                    quoted(root),
                    instead_of(root, names)
                )))
            }
            _ => Ok(()),
        }
    }

    /// What decides its cuts. Recipes that agree in this share them.
    pub fn binning_spec(&self) -> String {
        let by_column = self.columns.iter().map(|(name, binner)| format!(", {name} by {}", binner.spec));
        std::iter::once(self.discretizer.spec.to_string()).chain(by_column).collect()
    }

    /// Drops the choices that name a column, so that the recipe suits any table.
    pub fn forget_column_names(&mut self) {
        self.columns.clear();
        self.classifier_spec.options.retain(|option| option.0 != "root");
        if let Classifier::Tan(tan) = &mut self.classifier {
            tan.root = None;
        }
    }

    pub fn uses_own_code(&self) -> bool {
        self.discretizer.own || self.columns.values().any(|binner| binner.own)
    }
}
