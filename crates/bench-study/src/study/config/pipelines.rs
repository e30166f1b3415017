use std::collections::BTreeMap;

use table_io::words::counted;
use table_io::{Result, Source};

use super::{KEYS, Locate, check_distinct, name};
use crate::files::document::{ConfigEntry, Section};
use crate::limits;
use crate::pipeline::fixed::{BinsFile, Point};
use crate::pipeline::methods::{Choice, Methods};
use crate::pipeline::recipe::Recipe;
use crate::pipeline::spec::Spec;

/// Ends the name of a twin that fits its cuts on all rows.
pub const LEAKY_SUFFIX: &str = " (leaky)";

const SPEC_KEYS: [&str; 7] = ["discretizer", "classifier", "preset", "columns", "special", "bins", "tune"];

/// A file of another tool's probabilities.
#[derive(Clone)]
pub struct ExternalPredictions {
    pub source: Source,
    /// Which of its pipelines.
    pub take: Option<String>,
}

#[derive(Clone)]
pub struct Pipeline {
    pub line: u64,
    /// Of external predictions, only the name counts.
    pub recipe: Recipe,
    /// A short name for plots and tables.
    pub label: Option<String>,
    pub external: Option<ExternalPredictions>,
    /// For a twin that fits its cuts on all rows, the position of the honest pipeline.
    pub leaky_twin_of: Option<usize>,
}

impl Pipeline {
    fn new(line: u64, recipe: Recipe, label: Option<String>) -> Self {
        Self { line, recipe, label, external: None, leaky_twin_of: None }
    }

    /// Whether its cuts are the same for every pipeline with its discretizers.
    pub fn shares_cuts(&self) -> bool {
        self.external.is_none() && self.recipe.candidates.is_empty()
    }
}

fn external(section: Section<'_>, file: ConfigEntry<'_>, methods: &Methods, locate: Locate<'_>) -> Result<Pipeline> {
    if let Some(entry) = SPEC_KEYS.iter().find_map(|key| section.get(key)) {
        return Err(entry
            .fault(format_args!("a pipeline of probabilities takes no {}", entry.key))
            .advise("remove one of the two"));
    }
    let source = locate(&file.text()?);
    source.check_exists().map_err(|error| file.blame(error))?;
    let take = section.read("take", name)?;
    let recipe = Recipe {
        name: section.read("name", name)?.or(take.clone()).unwrap_or_else(|| source.stem()),
        ..methods.recipe(&Choice::default())?
    };
    Ok(Pipeline {
        external: Some(ExternalPredictions { source, take }),
        ..Pipeline::new(section.line, recipe, section.read("label", name)?)
    })
}

pub fn read(root: Section<'_>, methods: &Methods, locate: Locate<'_>) -> Result<Vec<Pipeline>> {
    let mut pipelines = Vec::new();
    for entry in root.get("pipeline").map(ConfigEntry::items).unwrap_or_default() {
        let keys = [&["name", "label", "probabilities", "take"], &SPEC_KEYS[..]].concat();
        let section = entry.section()?.allow("[[pipeline]]", &keys, KEYS)?;
        match (section.get("probabilities"), section.get("take")) {
            (Some(file), _) => pipelines.push(external(section, file, methods, locate)?),
            (None, Some(take)) => {
                return Err(take.fault("take names a pipeline in a file").advise("add probabilities = \"FILE\""));
            }
            _ => pipelines.extend(grid(section, methods, locate, limits::PIPELINES.saturating_sub(pipelines.len()))?),
        }
    }
    if pipelines.is_empty() {
        pipelines.push(Pipeline::new(1, methods.recipe(&Choice::default())?, None));
    }
    if root.read("leak", ConfigEntry::flag)? == Some(true) {
        let twin = |(honest, pipeline): (usize, &Pipeline)| {
            let recipe = Recipe { name: format!("{}{LEAKY_SUFFIX}", pipeline.recipe.name), ..pipeline.recipe.clone() };
            let label = pipeline.label.as_ref().map(|label| format!("{label}{LEAKY_SUFFIX}"));
            (pipeline.shares_cuts() && recipe.binning_spec() != "none")
                .then(|| Pipeline { leaky_twin_of: Some(honest), ..Pipeline::new(pipeline.line, recipe, label) })
        };
        pipelines.extend(pipelines.iter().enumerate().filter_map(twin).collect::<Vec<_>>());
    }
    check_distinct(root, "pipeline", pipelines.iter().map(|pipeline| (pipeline.recipe.name.as_str(), pipeline.line)))?;
    let labels =
        pipelines.iter().map(|pipeline| (pipeline.label.as_deref().unwrap_or(&pipeline.recipe.name), pipeline.line));
    check_distinct(root, "pipeline's label", labels)?;
    Ok(pipelines)
}

/// Every spec that a key stands for, each checked at its own line; a single absent one without the key.
fn alternatives(section: Section<'_>, key: &str, check: impl Fn(&str) -> Result<()>) -> Result<Vec<Option<String>>> {
    let expand = |item: ConfigEntry<'_>| {
        let text = item.text()?;
        Spec::expand(&text)
            .and_then(|specs| {
                specs.into_iter().map(|spec| check(&spec).map(|()| Some(spec))).collect::<Result<Vec<_>>>()
            })
            .map_err(|error| item.blame(error))
    };
    Ok(section.read(key, |entry| entry.each(expand))?.map_or(vec![None], |lists| lists.concat()))
}

fn grid(section: Section<'_>, methods: &Methods, locate: Locate<'_>, room: usize) -> Result<Vec<Pipeline>> {
    let presets = alternatives(section, "preset", |name| Methods::preset(name).map(drop))?;
    let discretizers = alternatives(section, "discretizer", |spec| methods.discretizer(spec).map(drop))?;
    let classifiers = alternatives(section, "classifier", |spec| methods.classifier(spec).map(drop))?;
    let column = |entry: ConfigEntry<'_>| {
        let spec = entry
            .text()
            .map_err(|_| entry.fault("write each column as \"NAME\" = \"SPEC\", with quote marks on both"))?;
        methods.discretizer(&spec).map_err(|error| entry.blame(error))?;
        Ok((entry.key.to_owned(), spec))
    };
    let columns: BTreeMap<String, String> =
        section.read("columns", |entry| entry.section()?.entries().map(column).collect())?.unwrap_or_default();
    let point = |item: ConfigEntry<'_>| {
        let text = item.point()?;
        Point::parse(&text).map(|_| text).map_err(|error| item.blame(error))
    };
    let values = |entry: ConfigEntry<'_>| Ok((entry.key.to_owned(), entry.each(point)?));
    let special: BTreeMap<String, Vec<String>> =
        section.read("special", |entry| entry.section()?.entries().map(values).collect())?.unwrap_or_default();
    let read_bins = |entry: ConfigEntry<'_>| {
        let written = entry.text()?;
        // It is named as written, so that the pipeline's name does not depend on the working folder.
        let bins = BinsFile::read(&locate(&written)).map_err(|error| entry.blame(error))?;
        Ok(BinsFile { file: written, ..bins })
    };
    let bins = section.read("bins", read_bins)?;
    let size = presets.len().saturating_mul(discretizers.len()).saturating_mul(classifiers.len());
    if size > room {
        return Err(section
            .fault(format_args!("the study has more than the limit of {} pipelines", limits::PIPELINES))
            .advise("split it"));
    }
    let tunes = section.get("tune").filter(|_| section.read("tune", ConfigEntry::flag) != Ok(Some(false)));
    let labels = section.read("label", |entry| entry.each(name))?.unwrap_or_default();
    let name = section.read("name", name)?;
    let mut pipelines = Vec::with_capacity(size);
    for preset in &presets {
        for discretizer in &discretizers {
            for classifier in &classifiers {
                let mut recipe = methods.recipe(&Choice {
                    preset: preset.clone(),
                    discretizer: discretizer.clone(),
                    classifier: classifier.clone(),
                    columns: columns.clone(),
                    special: special.clone(),
                    bins: bins.clone(),
                    ..Choice::default()
                })?;
                let axes = [(preset, &presets), (discretizer, &discretizers), (classifier, &classifiers)];
                let varied: Vec<&str> =
                    axes.into_iter().filter(|axis| axis.1.len() > 1).filter_map(|axis| axis.0.as_deref()).collect();
                let own = |stem: &String| {
                    if varied.is_empty() { stem.clone() } else { format!("{stem}: {}", varied.join(" + ")) }
                };
                if let Some(name) = name.as_ref().filter(|_| tunes.is_none()) {
                    recipe.name = own(name);
                }
                let label =
                    if let [stem] = &labels[..] { Some(own(stem)) } else { labels.get(pipelines.len()).cloned() };
                pipelines.push(Pipeline::new(section.line, recipe, label));
            }
        }
    }
    if let Some(tune) = tunes {
        tune.flag()?;
        let written = |key: &str| Ok(section.read(key, ConfigEntry::texts)?.map(|specs| specs.join("|")));
        let written: Vec<Option<String>> =
            ["preset", "discretizer", "classifier"].into_iter().map(written).collect::<Result<_>>()?;
        let name =
            name.unwrap_or_else(|| format!("tuned {}", written.into_iter().flatten().collect::<Vec<_>>().join(" + ")));
        let recipe = Recipe::tuned(name, pipelines.into_iter().map(|pipeline| pipeline.recipe).collect())
            .map_err(|error| tune.blame(error))?;
        pipelines = vec![Pipeline::new(section.line, recipe, labels.first().cloned())];
    }
    if let Some(label) = section.get("label").filter(|_| labels.len() > 1 && labels.len() != pipelines.len()) {
        let cause = format!("there are {} labels for {}", labels.len(), counted(pipelines.len(), "pipeline"));
        return Err(label.fault(cause).advise("give one for each, with the classifier changing fastest"));
    }
    Ok(pipelines)
}
