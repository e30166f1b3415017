//! Builds a model from pieces of a table.

use discretize::RankedColumn;
use foldhash::HashMap;
use nb_core::{
    Attribute, Categories, Dataset, MISSING, Model, QueryColumn, Schema, Texts, Training, UNSEEN, Weighting,
};
use table_io::words::{counted, grouped, quoted};
use table_io::{
    Control, Error, Observer, QueryBatch, QueryReader, ReadOptions, Result, Source, Warning, WarningKind, class_column,
    composed, folded, is_boolean, kind_of_own, limits, remedy, twins_among,
};

use super::fingerprint::TrainingFingerprint;
use super::{FitWarnings, ModelRecord, SavedModel};
use crate::pipeline::context::Threads;

/// Rows are counted once they have this many cells and words.
const PIECE_CELLS: usize = 2_000_000;

/// A column of the rows that wait to be counted.
struct Waiting<'a> {
    attribute: &'a Attribute,
    numbers: Vec<f64>,
    codes: Vec<u32>,
    texts: Texts,
    /// The categories among them that the model lacks, with codes that follow its own.
    new_names: HashMap<String, u32>,
}

impl<'a> Waiting<'a> {
    fn new(attribute: &'a Attribute) -> Self {
        Self {
            attribute,
            numbers: Vec::new(),
            codes: Vec::new(),
            texts: Texts::default(),
            new_names: HashMap::default(),
        }
    }

    fn add_codes(&mut self, codes: &[u32], rows: &[usize], name_in: impl Fn(usize) -> String) {
        let known = self.attribute.values().map_or(0, <[_]>::len);
        for &row in rows {
            let next = (known + self.new_names.len()) as u32;
            self.codes.push(if codes[row] == UNSEEN {
                *self.new_names.entry(name_in(row)).or_insert(next)
            } else {
                codes[row]
            });
        }
    }

    fn take_categories(&mut self, is_declared: bool) -> Result<Categories> {
        let mut names = self.attribute.values().unwrap_or_default().to_vec();
        names.resize(names.len() + self.new_names.len(), String::new());
        self.new_names.drain().for_each(|(name, code)| names[code as usize] = name);
        let make = if is_declared { Categories::declared } else { Categories::from_codes };
        Ok(make(names, std::mem::take(&mut self.codes))?)
    }

    fn add_to(&mut self, data: Dataset) -> Result<Dataset> {
        let attribute = self.attribute;
        let column = RankedColumn::deferred(std::mem::take(&mut self.numbers).into());
        Ok(match (attribute.values(), attribute.temporal()) {
            (Some(_), _) => data.categorical(attribute.name(), self.take_categories(attribute.is_declared())?),
            (_, Some(temporal)) => data.temporal(attribute.name(), column, temporal),
            _ if attribute.is_text() => data.text(attribute.name(), std::mem::take(&mut self.texts)),
            _ => data.ranked(attribute.name(), column),
        }?)
    }
}

struct RowCounter<'a> {
    pattern: &'a Model,
    labels: Waiting<'a>,
    columns: Vec<Waiting<'a>>,
    weights: Vec<f64>,
    /// Nothing if the weights are the file's own.
    weighting: Option<Weighting>,
    labelled_rows: usize,
    sum: Option<Model>,
    seen: Option<TrainingFingerprint>,
}

impl RowCounter<'_> {
    fn take(&mut self, batch: &QueryBatch<'_>) -> Result<()> {
        let rows: Vec<usize> = (0..batch.query.rows()).filter(|&row| batch.labels[row] != MISSING).collect();
        self.labelled_rows += rows.len();
        self.labels.add_codes(&batch.labels, &rows, |row| composed(&batch.label_text(row)));
        self.weights.extend(rows.iter().map(|&row| batch.weights[row]));
        for (at, (waiting, cells)) in self.columns.iter_mut().zip(batch.query.columns()).enumerate() {
            match cells {
                QueryColumn::Codes(codes) => waiting.add_codes(codes, &rows, |row| composed(&batch.text(row, at))),
                QueryColumn::Numbers(numbers) => waiting.numbers.extend(rows.iter().map(|&row| numbers[row])),
                QueryColumn::Texts(texts) => waiting.texts.append_rows(texts, rows.iter().copied()),
                _ => {}
            }
        }
        check_classes(self.labels.new_names.len())?;
        let words: usize = self.columns.iter().map(|column| column.texts.word_counts()[1]).sum();
        if words + self.weights.len() * (self.columns.len() + 1) < PIECE_CELLS { Ok(()) } else { self.count() }
    }

    fn count(&mut self) -> Result<()> {
        let schema = self.pattern.schema();
        let data = Dataset::new(schema.target(), self.labels.take_categories(schema.has_declared_classes())?)?;
        let weighting = self.weighting.unwrap_or_else(|| kind_of_own(&self.weights));
        let data = data.weighted_as(std::mem::take(&mut self.weights), weighting)?;
        let data = self.columns.iter_mut().try_fold(data, |data, column| column.add_to(data))?;
        let seen = TrainingFingerprint::of(&data, self.pattern);
        self.seen = Some(self.seen.as_ref().map(|earlier| earlier.joined(&seen)).unwrap_or(seen));
        let training = Training::new(&data).executor(&Threads);
        if training.rows().is_empty() {
            return Ok(());
        }
        let piece = self.pattern.recount(&training)?;
        let sum = Model::merge(&self.sum.iter().chain([&piece]).collect::<Vec<_>>())?;
        check_classes(self.sum.insert(sum).schema().classes().len())
    }
}

fn check_classes(classes: usize) -> Result<()> {
    if classes <= limits::CLASSES {
        return Ok(());
    }
    let cause = format!("the target has more than the limit of {} classes", grouped(limits::CLASSES));
    Err(Error::limit(cause).advise(remedy!["choose another with ", Control::Target]))
}

/// The classes and each column's categories, with the name of their column.
fn named_values(schema: &Schema) -> impl Iterator<Item = (&str, &[String])> {
    let columns = schema.attributes().iter().filter_map(|column| Some((column.name(), column.values()?)));
    std::iter::once((schema.target(), schema.classes())).chain(columns)
}

/// Refuses `1` in one piece beside `1.0` in another, or `true` beside `True`, which only their types set apart.
fn check_spellings(sum: &Model, pieces: &[&Model]) -> Result<()> {
    for (at, (column, names)) in named_values(sum.schema()).enumerate() {
        let mut first_of: HashMap<String, &String> = HashMap::default();
        for name in names.iter().filter(|name| name.parse::<f64>().is_ok() || is_boolean(name)) {
            let Some(twin) = first_of.insert(folded(name), name) else { continue };
            let has_both = |piece: &&Model| {
                named_values(piece.schema()).nth(at).is_some_and(|(_, own)| own.contains(name) && own.contains(twin))
            };
            if pieces.iter().any(has_both) {
                break;
            }
            let cause = format!("the pieces spell one value in two ways, {} and {}", quoted(twin), quoted(name));
            return Err(Error::invalid(cause).in_column(None, Some(column)).advise("give it one type in all of them"));
        }
    }
    Ok(())
}

/// Warns of two spellings of one value, where the second came after the pattern was fitted.
fn new_twins<'a>(pattern: &'a Schema, counted: &'a Schema) -> impl Iterator<Item = Warning> {
    let grown = named_values(pattern).zip(named_values(counted)).filter(|(old, new)| old.1.len() < new.1.len());
    let grown = grown.filter(|(old, _)| twins_among(old.1).is_none());
    grown.filter_map(|(_, (column, names))| Some(twins_among(names)?.1.in_column(None, Some(column))))
}

/// Says why a cell had to be a number or a date, since the rows at hand may not show it.
pub(super) fn with_origin_of_type(error: Error, pattern: &Schema) -> Error {
    let place = error.place();
    let column = place.column_name.as_deref().filter(|_| place.line.or(place.row).is_some());
    match column.and_then(|name| pattern.position(name)).map(|at| &pattern.attributes()[at]) {
        Some(column) if column.is_numeric() => error.advise_also(remedy![
            "The rows that the bins were fitted on set its type; if it holds categories, start again with ",
            (Control::Categorical, column.name())
        ]),
        _ => error,
    }
}

impl SavedModel {
    /// The score's counts for drift are those of one model on its own rows, so they do not carry over.
    fn with_model(&self, model: Model) -> Self {
        let effects = self.0.effects.carried(self.model().schema(), model.schema());
        Self(ModelRecord {
            model,
            effects,
            reference: None,
            origin: None,
            shortfalls: FitWarnings::default(),
            ..self.0.clone()
        })
    }

    /// A threshold that was given as a number is for the positive class, which this model's own rows decide unless it was
    /// named. One that was chosen for a class stays with that class.
    fn with_own_positive(mut self) -> Self {
        if self.threshold_goal().is_none() {
            self.0.model = self.0.model.with_default_positive();
        }
        self
    }

    /// The model of all these models' rows together, as [`Model::merge`] gives it. It reads tables as the first does.
    /// Unless the first names its positive class, the rows of the whole decide it, and a given threshold is for that.
    pub fn merge(models: &[&Self]) -> Result<Self> {
        let first =
            models.first().ok_or_else(|| Error::invalid("there is no model to merge").advise("give at least one"))?;
        models.iter().try_for_each(|saved| saved.model().check_mergeable())?;
        let pieces: Vec<&Model> = models.iter().map(|saved| saved.model()).collect();
        let sum = Model::merge(&pieces).map_err(|error| {
            Error::from(error).advise("fit the pieces alike, with the bins of one of them from a bins file")
        })?;
        check_classes(sum.schema().classes().len())?;
        check_spellings(&sum, &pieces)?;
        let mut merged = first.with_model(sum).with_own_positive();
        let seen = first.0.seen.clone();
        merged.0.seen = models[1..].iter().fold(seen, |all, saved| Some(all?.joined(saved.0.seen.as_ref()?)));
        Ok(merged)
    }

    /// The same model, which also has these classes, as [`Model::with_classes`] gives it.
    pub fn with_classes(&self, classes: &[String]) -> Result<Self> {
        let model = self.model().with_classes(&classes.iter().map(|name| composed(name.trim())).collect::<Vec<_>>())?;
        Ok(if model.schema() == self.model().schema() { self.clone() } else { self.with_model(model) })
    }

    /// The same model with another's positive class, threshold and class shares.
    pub fn deciding_as(&self, other: &Self) -> Result<Self> {
        let mut deciding = self.with_model(self.model().clone().deciding_as(other.model())?);
        deciding.0.threshold_choice.clone_from(&other.0.threshold_choice);
        Ok(deciding.with_own_positive())
    }

    /// A model with the same bins and settings, which has counted this table's rows instead of its own; nothing if no row
    /// has a class and a weight. The table is read once, in bounded memory, and may have new categories and classes.
    /// The result has no threshold and no class shares.
    pub fn recount(
        &self,
        source: &Source,
        options: &ReadOptions,
        observer: &dyn Observer,
    ) -> Result<(Option<Self>, Vec<Warning>)> {
        let pattern = self.model();
        let classes = class_column(self.model().schema())?;
        pattern.check_mergeable()?;
        let columns = pattern.schema().attributes().iter().map(Waiting::new).collect();
        let settings = self.parse_settings().for_training();
        let reader = QueryReader::open(source, options, pattern.schema(), &settings)?
            .labelled(&classes)?
            .with_new_classes()
            .weighted()?;
        let mut counter = RowCounter {
            pattern,
            labels: Waiting::new(&classes),
            columns,
            weights: Vec::new(),
            weighting: reader.weight_column().map(|(_, kind)| kind),
            labelled_rows: 0,
            sum: None,
            seen: None,
        };
        let (rows, mut warnings) = reader
            .for_each(observer, |batch| counter.take(&batch).map_err(|error| error.in_file(source.name())))
            .map_err(|error| with_origin_of_type(error, pattern.schema()))?;
        counter.count().map_err(|error| error.in_file(source.name()))?;
        warnings.retain(|warning| warning.kind() != WarningKind::Unseen);
        let twins = counter.sum.iter().flat_map(|sum| new_twins(pattern.schema(), sum.schema()));
        warnings.extend(twins.map(|warning| warning.in_file(source.name())));
        warnings.extend((rows > counter.labelled_rows).then(|| {
            let cause = format!("left out {} without a class", counted(rows - counter.labelled_rows, "row"));
            Warning::new(WarningKind::Unlabelled, cause).in_file(source.name())
        }));
        let counted = |model: Model| Self(ModelRecord { seen: counter.seen, ..self.with_model(model).0 });
        Ok((counter.sum.map(counted), warnings))
    }
}
