//! Builds a model from pieces of a table.

use discretize::RankedColumn;
use foldhash::HashMap;
use nb_core::{Attribute, Categories, Dataset, MISSING, Model, QueryColumn, Training, UNSEEN};

use crate::input::{QueryBatch, ReadOptions, Source, class_column, composed};
use crate::limits;
use crate::observer::Observer;
use crate::problem::{Control, Error, Result, Warning, WarningKind, remedy};
use crate::store::{FitWarnings, ModelRecord, SavedModel};
use crate::threads::Threads;
use crate::words::{counted, grouped};

/// Rows are counted once they have this many cells.
const PIECE_CELLS: usize = 2_000_000;

/// A column of the rows that wait to be counted.
struct Waiting<'a> {
    attribute: &'a Attribute,
    numbers: Vec<f64>,
    codes: Vec<u32>,
    /// The categories among them that the model lacks, with codes that follow its own.
    new_names: HashMap<String, u32>,
}

impl<'a> Waiting<'a> {
    fn new(attribute: &'a Attribute) -> Self {
        Self { attribute, numbers: Vec::new(), codes: Vec::new(), new_names: HashMap::default() }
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
        let (attribute, column) = (self.attribute, RankedColumn::deferred(std::mem::take(&mut self.numbers).into()));
        Ok(match (attribute.values(), attribute.clock()) {
            (Some(_), _) => data.categorical(attribute.name(), self.take_categories(attribute.is_declared())?),
            (_, Some(clock)) => data.temporal(attribute.name(), column, clock),
            _ => data.ranked(attribute.name(), column),
        }?)
    }
}

struct Counter<'a> {
    pattern: &'a Model,
    labels: Waiting<'a>,
    columns: Vec<Waiting<'a>>,
    weights: Vec<f64>,
    labelled_rows: usize,
    sum: Option<Model>,
}

impl Counter<'_> {
    fn take(&mut self, batch: &QueryBatch<'_>) -> Result<()> {
        let rows: Vec<usize> = (0..batch.query.rows()).filter(|&row| batch.labels[row] != MISSING).collect();
        self.labelled_rows += rows.len();
        self.labels.add_codes(&batch.labels, &rows, |row| composed(&batch.label_text(row)));
        self.weights.extend(rows.iter().map(|&row| batch.weights[row]));
        for (at, (waiting, cells)) in self.columns.iter_mut().zip(batch.query.columns()).enumerate() {
            match cells {
                QueryColumn::Codes(codes) => waiting.add_codes(codes, &rows, |row| composed(&batch.text(row, at))),
                QueryColumn::Numbers(numbers) => waiting.numbers.extend(rows.iter().map(|&row| numbers[row])),
                _ => {}
            }
        }
        check_classes(self.labels.new_names.len())?;
        if self.weights.len() * (self.columns.len() + 1) < PIECE_CELLS { Ok(()) } else { self.count() }
    }

    fn count(&mut self) -> Result<()> {
        let schema = self.pattern.schema();
        let data = Dataset::new(schema.target(), self.labels.take_categories(schema.has_declared_classes())?)?;
        let data = data.weighted(std::mem::take(&mut self.weights))?;
        let data = self.columns.iter_mut().try_fold(data, |data, column| column.add_to(data))?;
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

impl SavedModel {
    /// The score's counts for drift are those of one model on its own rows, so they do not carry over.
    fn with_model(&self, model: Model) -> Self {
        Self(ModelRecord { model, reference: None, shortfalls: FitWarnings::default(), ..self.0.clone() })
    }

    /// The model of all these models' rows together, as [`Model::merge`] gives it. It reads tables as the first does.
    pub fn merge(models: &[&Self]) -> Result<Self> {
        let first =
            models.first().ok_or_else(|| Error::invalid("there is no model to merge").advise("give at least one"))?;
        models.iter().try_for_each(|saved| saved.model().check_mergeable())?;
        let sum = Model::merge(&models.iter().map(|saved| saved.model()).collect::<Vec<_>>()).map_err(|error| {
            Error::from(error).advise("fit the pieces alike, with the bins of one of them from a bins file")
        })?;
        check_classes(sum.schema().classes().len()).map(|()| first.with_model(sum))
    }

    /// The same model, which also has these classes, as [`Model::with_classes`] gives it.
    pub fn with_classes(&self, classes: &[String]) -> Result<Self> {
        let model = self.model().with_classes(&classes.iter().map(|name| composed(name.trim())).collect::<Vec<_>>())?;
        Ok(if model.schema() == self.model().schema() { self.clone() } else { self.with_model(model) })
    }

    /// The same model with another's threshold and class shares.
    pub fn deciding_as(&self, other: &Self) -> Result<Self> {
        Ok(self.with_model(self.model().clone().deciding_as(other.model())?))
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
        let (pattern, classes) = (self.model(), class_column(self.model().schema())?);
        pattern.check_mergeable()?;
        let columns = pattern.schema().attributes().iter().map(Waiting::new).collect();
        let mut counter = Counter {
            pattern,
            labels: Waiting::new(&classes),
            columns,
            weights: Vec::new(),
            labelled_rows: 0,
            sum: None,
        };
        let reader = self.query_reader(source, options)?.labelled(&classes)?.with_new_classes().weighted()?;
        let (rows, mut warnings) =
            reader.for_each(observer, |batch| counter.take(&batch).map_err(|error| error.in_file(source.name())))?;
        counter.count().map_err(|error| error.in_file(source.name()))?;
        warnings.retain(|warning| warning.kind() != WarningKind::Unseen);
        warnings.extend((rows > counter.labelled_rows).then(|| {
            let cause = format!("left out {} without a class", counted(rows - counter.labelled_rows, "row"));
            Warning::new(WarningKind::Unlabelled, cause).in_file(source.name())
        }));
        Ok((counter.sum.map(|model| self.with_model(model)), warnings))
    }
}
