//! Pictures of a whole model.

use nb_core::{QueryColumn, Scale};
use rayon::prelude::*;
use table_io::words::quoted;
use table_io::{Error, Observer, ReadOptions, Result, Source, Warning, WarningKind};

use crate::files::destination::Destination;
use crate::files::staged::file_names;
use crate::model::SavedModel;
use crate::model::background::{Background, contributions, mean_sizes};
use crate::model::factors::Factors;
use crate::report::plots::{Drawing, Plotter, Swarm, summary_plot};

const SUMMARY_COLUMNS: usize = 15;
/// As many as have colours.
const MOST_CLASSES: usize = 8;

/// Each number's rank from 0 to 1.
fn ranks(column: &QueryColumn) -> impl Fn(usize) -> Option<f64> {
    let numbers = if let QueryColumn::Numbers(numbers) = column { &numbers[..] } else { &[] };
    let mut rising: Vec<f64> = numbers.iter().copied().filter(|number| !number.is_nan()).collect();
    rising.sort_by(f64::total_cmp);
    let middle = move |number: f64| {
        (rising.partition_point(|&own| own < number) + rising.partition_point(|&own| own <= number)) as f64
    };
    let middles: Vec<f64> =
        numbers.iter().map(|&number| if number.is_nan() { number } else { middle(number) }).collect();
    let [low, high] = [f64::min, f64::max].map(|end| middles.iter().copied().fold(f64::NAN, end));
    move |row| middles.get(row).map(|middle| (middle - low) / (high - low)).filter(|rank| !rank.is_nan())
}

impl SavedModel {
    /// A sample of a table's rows, to draw the model on.
    pub fn background(
        &self,
        source: &Source,
        options: &ReadOptions,
        observer: &dyn Observer,
    ) -> Result<(Background, Vec<Warning>)> {
        let (mut all, mut weights) = (self.model().schema().empty_query(), Vec::new());
        let (rows, warnings) = self.answer_reader(source, options)?.weighted()?.for_each(observer, |batch| {
            all.append(&batch.query);
            weights.extend(batch.weights);
            Ok(())
        })?;
        if rows == 0 {
            return Err(Error::invalid("there is no row to draw the model on").in_file(source.name()));
        }
        Ok((Background::of_query(&all, &weights), warnings))
    }

    fn summary(&self, rows: &Background) -> Result<Drawing> {
        let (model, schema) = (self.model(), self.model().schema());
        let found = contributions(model, &rows.query)?;
        let swarm = |(at, mean_size): (usize, f64)| {
            let rank = ranks(&rows.query.columns()[at]);
            let dots = found.columns[at].iter().enumerate().map(|(row, &size)| (size, rank(row))).collect();
            Swarm { name: schema.attributes()[at].name(), mean_size, dots }
        };
        let mut sizes: Vec<(usize, f64)> = mean_sizes(&found.columns, &rows.weights).into_iter().enumerate().collect();
        sizes.sort_by(|a, b| b.1.total_cmp(&a.1));
        let class =
            model.positive().map_or("each row's predicted class".to_owned(), |class| quoted(&schema.classes()[class]));
        summary_plot(&Vec::from_iter(sizes.into_iter().take(SUMMARY_COLUMNS).map(swarm)), found.columns.len(), &class)
    }

    /// Its tables, which for `auto` are the whole model's effects on these rows.
    fn effects_on(&self, rows: Option<&Background>) -> Result<Option<Factors<'_>>> {
        let model = self.model();
        let (factors, rows) = match (Factors::of(model), rows) {
            (Some(factors), Some(rows)) if !factors.tables.is_whole_model => (factors, rows),
            (factors, _) => return Ok(factors),
        };
        let drawn = match factors.classes[..] {
            [first, second] => vec![first.max(second)],
            _ => factors.classes.iter().copied().take(MOST_CLASSES).collect(),
        };
        Ok(model.effects(&rows.query, &rows.weights, &drawn)?.map(|tables| Factors::new(model, tables)))
    }

    /// Plots with their titles: a summary of the contributions; at most `most` columns, from the one of most effect; and at
    /// most as many formulas and as many pairs. A model that was read from a file has no rows, and without them it has
    /// no summary, and `auto` shows its additive member only.
    pub fn factor_plots(&self, most: usize) -> Result<Vec<(String, Drawing)>> {
        self.plots_on(self.0.effects.sample.as_deref(), most)
    }

    /// The same on other rows.
    pub fn plots_on(&self, rows: Option<&Background>, most: usize) -> Result<Vec<(String, Drawing)>> {
        self.plots_in(rows, most, self.model().regression().map(|_| Scale::default()).as_ref())
    }

    /// With a scale, the tables are drawn in points.
    pub(crate) fn plots_in(
        &self,
        rows: Option<&Background>,
        most: usize,
        scale: Option<&Scale>,
    ) -> Result<Vec<(String, Drawing)>> {
        let rows = rows.filter(|rows| !rows.query.columns().is_empty());
        let (summary, factors) =
            rayon::join(|| rows.map(|rows| self.summary(rows)).transpose(), || self.effects_on(rows));
        let summary = summary?.map(|plot| Ok(("contributions".to_owned(), plot))).into_par_iter();
        let Some(factors) = factors?.filter(Factors::are_finite) else { return summary.collect() };
        let mut plotter = Plotter::new(&factors, self.event(scale.and_then(|scale| scale.positive.as_deref()))?);
        plotter.points = scale.map(Scale::points_a_log);
        plotter.sampled = rows.filter(|_| !factors.tables.is_whole_model).map(|rows| rows.query.rows());
        // A text's table is only that of its length.
        let ranks = self.ranks().into_iter().filter(|rank| !factors.is_text(rank.attribute));
        let columns = ranks.take(most).map(|rank| &factors.tables.columns[rank.attribute]);
        let columns =
            Vec::from_iter(columns.chain(factors.tables.formulas.iter().take(most).map(|formula| &formula.table)));
        let columns =
            columns.into_par_iter().map(|table| Ok((factors.name(table.attribute).to_owned(), plotter.column(table)?)));
        let pairs = factors.tables.pairs.par_iter().take(most);
        let pairs =
            pairs.map(|pair| Ok((pair.attributes.map(|at| factors.name(at)).join(" with "), plotter.pair(pair)?)));
        summary.chain(columns).chain(pairs).collect()
    }

    /// Saves all its [plots](Self::factor_plots) in a folder. Gives their number, and any doubts about them.
    pub fn save_plots(&self, folder: impl Into<Destination>) -> Result<(usize, Vec<Warning>)> {
        self.save_plots_on(self.0.effects.sample.as_deref(), folder)
    }

    /// The same on other rows.
    pub fn save_plots_on(
        &self,
        rows: Option<&Background>,
        folder: impl Into<Destination>,
    ) -> Result<(usize, Vec<Warning>)> {
        let folder = &folder.into();
        let plots = self.plots_on(rows, usize::MAX)?;
        // A column keeps its own name, whatever that is.
        let mut plots: Vec<_> = plots.iter().collect();
        let first = usize::from(rows.is_some()).min(plots.len());
        plots.rotate_left(first);
        let names = file_names(plots.iter().map(|plot| plot.0.as_str()));
        plots.par_iter().zip(names).try_for_each(|(plot, name)| plot.1.save(folder, &name))?;
        let lack = |cause: &str, advice: &str| Some(Warning::new(WarningKind::Output, cause).advise(advice.to_owned()));
        let lack = match Factors::of(self.model()) {
            Some(factors) if !factors.are_finite() => {
                lack("no table was drawn, since a factor of 0 has no logarithm", "train the model with smoothing")
            }
            _ if rows.is_some() => None,
            None => lack("nothing was drawn, since this model has neither tables nor rows", "give rows to draw it on"),
            Some(factors) if factors.tables.is_whole_model => None,
            Some(_) => lack("the plots show the additive member only", "for the whole model, give rows to draw it on"),
        };
        Ok((plots.len(), Drawing::warnings(plots.iter().map(|plot| &plot.1)).into_iter().chain(lack).collect()))
    }
}
