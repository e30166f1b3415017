//! A saved model's measures on labelled rows.

pub mod grades;
pub mod rival;
mod rows;

use std::sync::Arc;

use nb_core::{Scale, Threshold, Weighting};
use rayon::prelude::*;
use table_io::words::quoted;
use table_io::{Control, Error, Observer, ReadOptions, Result, Source, Warning, WarningKind, remedy};

use super::SavedModel;
use super::segments::Segmenting;
use crate::metrics::measure::{Answered, Confusion, Levels, Measure, ThresholdCounts};
use crate::metrics::stats::ValueWithInterval;
use crate::pipeline::goal::{Costs, Goal};
use grades::{Grading, Tally};
use rival::Rivalry;
use rows::{ScoredRows, ScoredTable};

/// A smaller segment's share is too uncertain for the others to be measured by.
pub(crate) const ROWS_FOR_A_REFERENCE: usize = 30;

/// What to find out besides the measures.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct EvaluationRequest {
    /// How odds become scores. It also names the positive class, which by default is the model's. Where
    /// [scores decide](nb_core::Points::cutoff), the card is measured in place of the model.
    pub scale: Scale,
    /// Measures each segment too.
    pub by: Option<Segmenting>,
    /// Tests the differences from another model of the same classes.
    pub against: Option<Arc<SavedModel>>,
    /// The scores at which grades begin. By default they lie a whole number of doublings of the odds apart.
    pub grades: Vec<f64>,
    /// Finds the cut-off that approves most nearly this share of the rows.
    pub approve: Option<f64>,
}

/// How common the positive class is, and is said to be.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Rates {
    /// Its mean probability.
    pub predicted: f64,
    pub observed: ValueWithInterval,
    /// The share of the rows for which it is predicted.
    pub flagged: ValueWithInterval,
}

#[derive(Clone, Debug)]
pub(crate) struct Segment {
    pub name: String,
    pub evaluation: Evaluation,
    /// Its share of flagged rows over the highest of any segment that is not tiny, and the same for the other rows.
    pub ratios: [f64; 2],
}

/// How well a model does on some labelled rows.
#[derive(Clone, Debug)]
pub struct Evaluation {
    /// The model's specs.
    pub(crate) model: String,
    /// The table that it was fitted to.
    pub(crate) trained_on: String,
    pub(crate) is_on_training_rows: bool,
    /// The column of weights, and their kind.
    pub(crate) weights: Option<(String, Weighting)>,
    pub(crate) data: String,
    pub(crate) classes: Vec<String>,
    pub(crate) rows: usize,
    pub(crate) threshold: Option<Threshold>,
    pub(crate) measures: Vec<(Measure, ValueWithInterval)>,
    /// For each row, if the threshold was chosen for costs.
    pub(crate) cost: Option<ValueWithInterval>,
    /// The same where no row is flagged, and where every row is.
    pub(crate) blind_costs: Option<[f64; 2]>,
    pub(crate) confusion: Confusion,
    pub(crate) by_class: Vec<ThresholdCounts>,
    /// Each class's precision, recall and F1.
    pub(crate) class_figures: Vec<[ValueWithInterval; 3]>,
    /// The positive class, and the rows ranked by its probability.
    pub(crate) ranking: Option<(usize, Levels)>,
    pub(crate) rates: Option<Rates>,
    /// If scores decide: the cut-off, and whether they are rounded.
    pub(crate) card: Option<(f64, bool)>,
    /// With two classes.
    pub(crate) grading: Option<Grading>,
    /// The column that parts the rows, and its segments.
    pub(crate) by: Option<(String, Vec<Segment>)>,
    pub(crate) against: Option<Rivalry>,
    pub(crate) warnings: Vec<Warning>,
}

fn segments(all: Vec<(String, Evaluation)>) -> Vec<Segment> {
    let shares =
        |own: &Evaluation| own.rates.map_or([f64::NAN; 2], |rates| [rates.flagged.value, 1.0 - rates.flagged.value]);
    let is_large = |own: &Evaluation| own.confusion.rows() >= ROWS_FOR_A_REFERENCE as f64;
    let has_large = all.iter().any(|own| is_large(&own.1));
    let references = || all.iter().map(|own| &own.1).filter(|own| is_large(own) || !has_large);
    let highest = [0, 1].map(|side| references().map(|own| shares(own)[side]).fold(f64::NAN, f64::max));
    let segment = |(name, evaluation): (String, Evaluation)| {
        let ratios =
            [0, 1].map(|side| if highest[side] > 0.0 { shares(&evaluation)[side] / highest[side] } else { f64::NAN });
        Segment { name, evaluation, ratios }
    };
    all.into_iter().map(segment).collect()
}

impl SavedModel {
    /// Scores it on a table's rows. Their class is in the column that `options` names, or else in that of training.
    /// So are their weights, if the table has that column. The positive class is the one named here, or else its own.
    pub fn evaluate(
        &self,
        source: &Source,
        options: &ReadOptions,
        positive: Option<&str>,
        observer: &dyn Observer,
    ) -> Result<Evaluation> {
        let mut request = EvaluationRequest::default();
        request.scale.positive = positive.map(str::to_owned);
        self.evaluate_with(source, options, &request, observer)
    }

    /// The same with segments, a rival, or a scale for the grades.
    pub fn evaluate_with(
        &self,
        source: &Source,
        options: &ReadOptions,
        request: &EvaluationRequest,
        observer: &dyn Observer,
    ) -> Result<Evaluation> {
        let EvaluationRequest { scale, by, against, grades, approve } = request;
        let event = self.event(scale.positive.as_deref())?;
        let graded = event.filter(|_| self.model().schema().classes().len() == 2);
        scale.check()?;
        grades::check(grades, *approve)?;
        if graded.is_none() && (approve.is_some() || !grades.is_empty()) {
            return Err(Error::invalid("grades and cut-offs need a model of two classes"));
        }
        against.iter().try_for_each(|rival| rival::check_classes(self, rival))?;
        let card = (scale.round || scale.cutoff.is_some()).then(|| self.points(scale)).transpose()?;
        let source = &if against.is_some() { source.clone().repeatable()? } else { source.clone() };
        let table = ScoredTable::read(self, (source, options), card.as_ref(), by.as_ref(), observer)?;
        let context = |mut own: Evaluation, rows: usize| {
            (own.rows, own.data, own.weights) = (rows, source.stem(), table.weight_column.clone());
            own.card = card.as_ref().and_then(|points| Some((points.cutoff()?, scale.round)));
            Evaluation { is_on_training_rows: table.is_on_training_rows, ..own }
        };
        let mut evaluation = context(self.measured(&table.rows, event), table.labelled);
        evaluation.grading = graded.map(|event| {
            let of_row = |row: usize| scale.score_at(table.rows.answer.probabilities(row)[event]);
            let scores = table.scores.clone().unwrap_or_else(|| (0..table.rows.actual.len()).map(of_row).collect());
            Grading::new(&table.rows, (&scores, event), scale, grades, *approve)
        });
        let of_segment = |(name, rows): &(String, Vec<usize>)| {
            Some((name.clone(), context(self.measured(&table.rows.at(rows)?, event), rows.len())))
        };
        evaluation.by = by
            .as_ref()
            .map(|by| (by.column.clone(), segments(table.segments.par_iter().filter_map(of_segment).collect())));
        let flattered = |whose: &str| {
            Warning::new(WarningKind::Method, format_args!("these are the {whose} training rows, which flatter it"))
                .in_file(source.name())
                .advise("evaluate it on other rows, or run a study")
        };
        let mut warnings = table.warnings.clone();
        warnings.extend(table.is_on_training_rows.then(|| flattered("model's")));
        if let Some(rival) = against {
            let mut options = options.clone();
            options.target.get_or_insert_with(|| self.model().schema().target().to_owned());
            options.target = options.target.filter(|name| name != rival.model().schema().target());
            let read = |rival: &Self| ScoredTable::read(rival, (source, &options), None, None, observer);
            let mut other = read(rival)?;
            if let Some(event) = graded.filter(|_| scale.cutoff.is_some()) {
                let threshold = rival::matching_threshold(&table.rows, &other.rows, event);
                other = read(
                    &Self::clone(rival).with_threshold(Some(&self.model().schema().classes()[event]), threshold)?,
                )?;
            }
            warnings.extend(other.is_on_training_rows.then(|| flattered("other model's")));
            warnings.extend(Vec::from_iter(other.warnings.into_iter().filter(|new| !warnings.contains(new))));
            evaluation.against = Some(Rivalry::new(&table.rows, &other.rows, rival.specs())?);
        }
        warnings.extend(evaluation.one_class().map(|warning| warning.in_file(source.name())));
        Ok(Evaluation { warnings, ..evaluation })
    }

    fn measured(&self, rows: &ScoredRows, event: Option<usize>) -> Evaluation {
        let (answered, squares) = (rows.answered(), &rows.squares[..]);
        let classes = self.model().schema().classes();
        let confusion = answered.confusion();
        let squared = Answered { weights: Some(squares), ..answered }.confusion();
        let squares_by_class = squared.outcomes(classes.len());
        let [balanced, f1, kappa] = ValueWithInterval::of_confusion(&confusion, &squared, classes.len());
        let mean = |of_row: &dyn Fn(usize, u32) -> f64, range: [f64; 2]| {
            ValueWithInterval::mean(
                answered.rows().map(|(row, label, weight)| (of_row(row, label), weight, squares[row])),
                range,
            )
        };
        let ranking = event.map(|class| (class, Levels::new(answered, class)));
        let auc = match event.filter(|_| classes.len() == 2) {
            Some(class) => ValueWithInterval::auc(answered, squares, class..class + 1),
            None => ValueWithInterval::auc(answered, squares, 0..classes.len()),
        };
        let mut measures = vec![
            (Measure::Accuracy, ValueWithInterval::accuracy(&confusion, &squared)),
            (Measure::BalancedAccuracy, balanced),
            (Measure::MacroF1, f1),
            (Measure::Kappa, kappa),
            (
                Measure::LogLoss,
                mean(&|row, label| -libm::log(answered.own_probability(row, label)) + 0.0, [0.0, f64::MAX]),
            ),
            (
                Measure::Brier,
                mean(&|row, label| answered.squared_error(row, label) / answered.brier_scale(), [0.0, 2.0]),
            ),
            (Measure::Auc, auc),
        ];
        measures.extend((classes.len() == 2).then(|| (Measure::Gini, auc.map(|auc| 2.0 * auc - 1.0))));
        let by_class = confusion.outcomes(classes.len());
        let class_figures: Vec<[ValueWithInterval; 3]> = by_class
            .iter()
            .zip(&squares_by_class)
            .map(|(&class, &squares)| ValueWithInterval::of_class(class, squares))
            .collect();
        if let Some((class, levels)) = &ranking {
            measures.extend([
                (Measure::Ks, ValueWithInterval::ks(levels, squares_by_class[*class])),
                (Measure::AveragePrecision, ValueWithInterval::average_precision(levels, squares_by_class[*class])),
            ]);
            measures.extend([Measure::Precision, Measure::Recall, Measure::F1].into_iter().zip(class_figures[*class]));
        }
        let costs = match (self.goal(), self.model().threshold()) {
            (Some(Goal::LeastCost(costs)), Some(Threshold { class, .. })) => Some((costs, class)),
            _ => None,
        };
        let mean_cost = |(costs, class): (Costs, usize)| {
            let outcomes = costs.of(by_class[class]).into_iter().zip(costs.of(squares_by_class[class]));
            ValueWithInterval::mean(
                outcomes.map(|((cost, weight), (_, squares))| (cost, weight, squares)),
                [f64::MIN, f64::MAX],
            )
        };
        let blind_costs =
            |(costs, class): (Costs, usize)| costs.without_a_model(by_class[class].events() / by_class[class].rows());
        let rates = event.map(|class| {
            let (tally, flagged) =
                (Tally::of(rows, class), [by_class[class].flagged(), squares_by_class[class].flagged()]);
            Rates {
                predicted: tally.predicted(),
                observed: tally.observed(),
                flagged: ValueWithInterval::rate(flagged, tally.rows),
            }
        });
        Evaluation {
            rates,
            card: None,
            grading: None,
            by: None,
            against: None,
            model: self.specs(),
            trained_on: self.title().to_owned(),
            is_on_training_rows: false,
            weights: None,
            data: String::new(),
            classes: classes.to_vec(),
            rows: 0,
            threshold: self.model().threshold(),
            measures,
            cost: costs.map(mean_cost),
            blind_costs: costs.map(blind_costs),
            confusion,
            by_class,
            class_figures,
            ranking,
            warnings: Vec::new(),
        }
    }
}

impl Evaluation {
    /// Doubts about the rows.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// A measure by its name in the JSON, such as `log_loss`, with the ends of its 95% interval. A figure that these
    /// rows leave undefined is NaN.
    pub fn measure(&self, name: &str) -> Option<(f64, [f64; 2])> {
        self.figures().find(|figure| figure.0 == name).map(|figure| (figure.2.value, figure.2.interval))
    }

    /// Each measure's name, title and figure.
    pub(crate) fn figures(&self) -> impl Iterator<Item = (&'static str, &'static str, ValueWithInterval)> {
        let measures = self.measures.iter().map(|(measure, figure)| (measure.name(), measure.title(), *figure));
        measures.chain(self.cost.map(|cost| ("cost", "cost a row", cost)))
    }

    pub(crate) fn named_rates(&self) -> impl Iterator<Item = (&'static str, ValueWithInterval)> {
        self.rates.into_iter().flat_map(|Rates { predicted, observed, flagged }| {
            [("predicted_rate", ValueWithInterval::bare(predicted)), ("observed_rate", observed), ("flagged", flagged)]
        })
    }

    /// The class with the most rows here, and its share of them.
    pub(crate) fn commonest(&self) -> (usize, f64) {
        let shares = self.by_class.iter().map(|class| class.events() / class.rows()).enumerate();
        shares.reduce(|best, next| if next.1 > best.1 { next } else { best }).unwrap_or_default()
    }

    /// The ranking, if the rows have the positive class and another.
    pub(crate) fn curves(&self) -> Option<(&str, &Levels)> {
        let (class, levels) = self.ranking.as_ref()?;
        (levels.events > 0.0 && levels.others > 0.0).then(|| (self.classes[*class].as_str(), levels))
    }

    fn one_class(&self) -> Option<Warning> {
        let cause = match (&self.ranking, self.by_class.iter().filter(|class| class.events() > 0.0).count()) {
            (_, 1) => format!("every row is {}", quoted(&self.classes[self.commonest().0])),
            (Some((class, levels)), _) if levels.events == 0.0 => {
                format!("no row is {}", quoted(&self.classes[*class]))
            }
            _ => return None,
        };
        let warning = Warning::new(WarningKind::Classes, format_args!("{cause}, so some measures are not defined"));
        Some(warning.advise(remedy!["check the rows, and ", Control::Target]))
    }
}
