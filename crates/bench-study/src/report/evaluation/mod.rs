//! An evaluation as words, tables, JSON and a page.

mod grades;
mod rival;
mod segments;

use nb_core::{Weighting, readable};
use serde_json::{Map, Value, json};
use table_io::words::{counted, listed, quoted};
use table_io::{Frame, FrameRows, Result, RowWriter, Warning};

use super::page::{Page, Section};
use super::plots::{Drawing, ranking_plots};
use super::table::{Table, fixed, percent, range, weight_json, weight_text};
use crate::files::destination::Destination;
use crate::files::staged::write_file;
use crate::metrics::measure::{Decile, ThresholdCounts};
use crate::metrics::stats::ValueWithInterval;
use crate::model::evaluation::{Evaluation, Segment};

/// With more classes, the confusion matrix is shown as its commonest errors.
const MOST_MATRIX_CLASSES: usize = 12;
const MOST_ERRORS: usize = 20;
const OF_CLASS: [&str; 3] = ["precision", "recall", "f1"];
/// With two classes, these measures come first.
const LEADING: [&str; 5] = ["gini", "auc", "ks", "log_loss", "brier"];

pub(super) fn weights_sentence(column: &str, kind: Weighting) -> String {
    match kind {
        Weighting::Relative => format!("The rows are weighted by {}.", quoted(column)),
        Weighting::Counts => format!("Each row counts as often as {} says.", quoted(column)),
    }
}

impl Evaluation {
    /// Each class with its outcomes, and its precision, recall and F1.
    fn of_classes(&self) -> impl Iterator<Item = (&String, ThresholdCounts, [ValueWithInterval; 3])> {
        (0..self.classes.len()).map(|class| (&self.classes[class], self.by_class[class], self.class_figures[class]))
    }

    /// What stands out, in words.
    pub fn sentences(&self) -> Vec<String> {
        self.parts().into_iter().flat_map(|part| part.sentences).collect()
    }

    /// The Gini coefficient and the calibration of a model of two classes.
    fn ranking_sentence(&self) -> Option<String> {
        let ((gini, interval), (class, _), rates) = (self.measure("gini")?, self.curves()?, self.rates?);
        let within = if interval[0].is_nan() { String::new() } else { format!(" ({})", range(interval)) };
        let [low, high] = rates.observed.interval.map(percent);
        Some(format!(
            "The Gini coefficient is {gini:.4}{within}. It expects {} of the rows to be {}, and {} are ({low} to {high}).",
            percent(rates.predicted),
            quoted(class),
            percent(rates.observed.value)
        ))
    }

    pub(super) fn lead(&self) -> Vec<String> {
        let (commonest, share) = self.commonest();
        let (accuracy, [low, _]) = self.measure("accuracy").unwrap_or_default();
        let rule = self.threshold.map(|threshold| {
            let class = quoted(&self.classes[threshold.class]);
            format!(", with {class} predicted from a probability of {} up", readable(threshold.probability))
        });
        let by_score = self.card.zip(self.ranking.as_ref()).map(|((cutoff, _), (class, _))| {
            format!(", with {} predicted below a score of {cutoff}", quoted(&self.classes[*class]))
        });
        let standing = match () {
            () if low > share => "above",
            () if accuracy > share => "not clearly above",
            () => "not above",
        };
        let mut sentences = vec![format!("The model is {}, trained on {}.", self.model, quoted(&self.trained_on))];
        sentences.extend(self.is_on_training_rows.then(|| "These are its training rows, which flatter it.".to_owned()));
        sentences.extend(self.weights.as_ref().map(|(column, kind)| weights_sentence(column, *kind)));
        sentences.extend(self.card.filter(|card| card.1).map(|_| "It is measured by its rounded scores.".to_owned()));
        sentences.extend(self.ranking_sentence());
        sentences.push(format!(
            "On {}{}, the accuracy is {accuracy:.4}. That is {standing} the {share:.4} of always saying {}.",
            counted(self.rows, "row"),
            by_score.or(rule).unwrap_or_default(),
            quoted(&self.classes[commonest])
        ));
        if let Some(((class, levels), (at, _))) = self.curves().zip(self.ranking.as_ref()) {
            let outcomes = self.by_class[*at];
            let class = quoted(class);
            sentences.extend((outcomes.flagged() > 0.0).then(|| {
                let [found, right] = [outcomes.recall(), outcomes.precision()].map(percent);
                format!("It finds {found} of the {class} rows, and {right} of those that it calls {class} are.")
            }));
            sentences.push(format!(
                "The tenth with the highest probabilities holds {} of the {class} rows.",
                percent(levels.deciles()[0].captured)
            ));
        }
        sentences.extend(self.cost.zip(self.blind_costs).map(|(cost, [none, all])| {
            format!("A row costs {:.4}, against {none:.4} for flagging none and {all:.4} for flagging all.", cost.value)
        }));
        let unsaid =
            self.classes.iter().zip(&self.by_class).filter(|class| class.1.events() > 0.0 && class.1.flagged() == 0.0);
        let unsaid = listed(unsaid.map(|class| quoted(class.0)), 6);
        sentences.extend((!unsaid.is_empty()).then(|| format!("It never predicts {unsaid}.")));
        sentences
    }

    fn confusion_table(&self) -> Table {
        let name = |class: u32| self.classes[class as usize].clone();
        if self.classes.len() > MOST_MATRIX_CLASSES {
            let mut errors: Vec<_> = self.confusion.0.iter().filter(|cell| cell.0 != cell.1).collect();
            errors.sort_by(|a, b| b.2.total_cmp(&a.2));
            let rows =
                errors.iter().take(MOST_ERRORS).map(|cell| vec![name(cell.0), name(cell.1), weight_text(cell.2)]);
            return Table::new("The commonest errors", 2, ["actual", "predicted", "rows"]).with_rows(rows);
        }
        let rows = self.matrix().into_iter().zip(&self.classes);
        let headers = ["actual"].into_iter().chain(self.classes.iter().map(String::as_str));
        Table::new("Confusion, with a column for each predicted class", 1, headers).with_rows(
            rows.map(|(cells, class)| {
                std::iter::once(class.clone()).chain(cells.into_iter().map(weight_text)).collect()
            }),
        )
    }

    /// By actual class, then predicted.
    fn matrix(&self) -> Vec<Vec<f64>> {
        let mut matrix = vec![vec![0.0; self.classes.len()]; self.classes.len()];
        self.confusion
            .0
            .iter()
            .for_each(|&(actual, predicted, rows)| matrix[actual as usize][predicted as usize] = rows);
        matrix
    }

    fn deciles(&self) -> impl Iterator<Item = (u32, Decile)> {
        (1..).zip(self.curves().into_iter().flat_map(|curves| curves.1.deciles()))
    }

    /// The measures, any rival's and segments', the grades, the classes, the confusion matrix and the gains.
    pub fn tables(&self) -> Vec<Table> {
        self.parts().into_iter().flat_map(|part| part.tables).collect()
    }

    /// Its sections without their plots.
    fn parts(&self) -> [Section; 5] {
        let [measures, classes @ ..] = self.own_tables();
        let against = self.against.as_ref();
        let graded = self.grading.as_ref().zip(self.curves());
        [
            Section::new("", self.lead(), [measures]),
            Section::new(
                "Against the other model",
                against.map(|own| own.sentences(self.confusion.rows())).unwrap_or_default(),
                against.into_iter().flat_map(|own| own.tables(&self.classes)),
            ),
            Section::new("By group", self.segment_sentences(), self.segment_tables()),
            Section::new(
                "Grades",
                graded.map(|(own, (class, _))| own.sentences(class)).unwrap_or_default(),
                graded.into_iter().flat_map(|own| own.0.tables(self.weights.is_some())),
            ),
            Section::new("Classes", Vec::new(), classes),
        ]
    }

    /// Those of a page.
    pub(super) fn sections(&self) -> Result<Vec<Section>> {
        let [lead, against, groups, grades, classes] = self.parts();
        let mut first = ranking_plots(self)?;
        let later = first.split_off(first.len().min(2));
        let [groups, grades] = [groups.with_plots(self.segment_plots()?), grades.with_plots(self.grade_plots()?)];
        Ok(vec![lead.with_plots(first), against, groups, grades, classes.with_plots(later)])
    }

    fn grade_plots(&self) -> Result<Vec<(&'static str, Drawing)>> {
        let Some(((grading, (class, _)), (at, _))) =
            self.grading.as_ref().zip(self.curves()).zip(self.ranking.as_ref())
        else {
            return Ok(Vec::new());
        };
        grading.plots(class, self.by_class[*at]).map(Vec::from)
    }

    fn own_tables(&self) -> [Table; 4] {
        let positive = self.ranking.as_ref().map(|ranking| quoted(&self.classes[ranking.0])).unwrap_or_default();
        let measures = self.figures().filter(|figure| !OF_CLASS.contains(&figure.0) && !figure.2.value.is_nan());
        let mut measures = Vec::from_iter(measures);
        if self.classes.len() == 2 {
            let titles = ["predicted rate", "observed rate", "share flagged"];
            let rates = self.named_rates().zip(titles).map(|((name, figure), title)| (name, title, figure));
            measures.splice(0..0, rates);
            measures.sort_by_key(|own| LEADING.iter().position(|name| *name == own.0).unwrap_or(LEADING.len()));
        }
        let measures = measures.into_iter().map(|(_, title, figure)| {
            vec![title.to_owned(), super::table::figure(figure.value), range(figure.interval)]
        });
        let title =
            if positive.is_empty() { "Measures".to_owned() } else { format!("Measures, with {positive} as positive") };
        let classes = self.of_classes().map(|(class, outcomes, figures)| {
            let figures = figures.into_iter().flat_map(|figure| [fixed(figure.value, 4), range(figure.interval)]);
            [class.clone(), weight_text(outcomes.events())].into_iter().chain(figures).collect()
        });
        let interval = "95% interval";
        let gains = self.deciles().map(|(number, decile)| {
            let [lowest, mean] = [decile.lowest, decile.mean_probability].map(|probability| fixed(probability, 4));
            vec![
                number.to_string(),
                lowest,
                mean,
                fixed(decile.rate(), 4),
                fixed(decile.lift, 2),
                percent(decile.captured),
            ]
        });
        [
            Table::new(&title, 1, ["measure", "value", interval]).with_rows(measures).noted(
                match self.is_on_training_rows {
                    true => "On its training rows, neither the values nor the intervals hold for new rows.",
                    false => "The intervals are for this model on new rows of the same kind.",
                },
            ),
            Table::new("Classes", 1, ["class", "rows", "precision", interval, "recall", interval, "F1", interval])
                .with_rows(classes),
            self.confusion_table(),
            Table::new(
                &format!("Gains by tenth of the probability of {positive}"),
                0,
                ["tenth", "lowest", "mean", "rate", "lift", "found so far"],
            )
            .with_rows(gains)
            .noted("The rate is the class's share of a tenth's rows, and the lift is that over its share of all rows."),
        ]
    }

    /// `measures`, `classes`, `confusion` and `gains`, in full precision. Where it has them, `grades`, `cutoffs`, `by`,
    /// `against` and `swaps` follow.
    pub fn sheets(&self) -> Vec<(&'static str, Frame)> {
        let mut measures = FrameRows::headed("measure,value,low,high");
        self.figures()
            .for_each(|(name, _, figure)| measures.text(name).number(figure.value).numbers(figure.interval).end());
        let mut classes = FrameRows::headed(&format!(
            "class,rows{}",
            OF_CLASS.map(|name| format!(",{name},{name}_low,{name}_high")).concat()
        ));
        for (class, outcomes, figures) in self.of_classes() {
            let figures = figures.map(|ValueWithInterval { value, interval: [low, high] }| [value, low, high]);
            classes.text(class).weight(outcomes.events()).numbers(figures.into_iter().flatten()).end();
        }
        let mut confusion = FrameRows::headed("actual,predicted,rows");
        for &(actual, predicted, rows) in &self.confusion.0 {
            confusion.text(&self.classes[actual as usize]).text(&self.classes[predicted as usize]).weight(rows).end();
        }
        let mut gains = FrameRows::headed("tenth,rows,events,lowest_probability,mean_probability,rate,lift,captured");
        for (number, decile) in self.deciles() {
            let Decile { rows, events, lowest, mean_probability, lift, captured } = decile;
            gains.count(number).numbers([rows, events, lowest, mean_probability, decile.rate(), lift, captured]).end();
        }
        let mut all = vec![
            ("measures", measures.into()),
            ("classes", classes.into()),
            ("confusion", confusion.into()),
            ("gains", gains.into()),
        ];
        all.extend(self.grading.iter().flat_map(|grading| grading.sheets()));
        all.extend(self.segment_sheet().map(|sheet| ("by", sheet)));
        all.extend(self.against.iter().flat_map(|rivalry| rivalry.sheets(&self.classes)));
        all
    }

    /// Each measure under its name, and `intervals`, `classes`, `confusion` and `gains`. What is undefined is null.
    /// Where it has them, `grades`, `cutoffs`, `approval`, `by` and `against` follow.
    pub fn json(&self) -> Value {
        let interval = |figure: ValueWithInterval| json!(Some(figure.interval).filter(|ends| !ends[0].is_nan()));
        let mut all = Map::from_iter([
            ("rows".to_owned(), json!(self.rows)),
            ("weight".to_owned(), weight_json(self.confusion.rows())),
        ]);
        let figures = || self.figures().map(|(name, _, figure)| (name, figure)).chain(self.named_rates());
        all.extend(figures().map(|(name, figure)| (name.to_owned(), json!(figure.value))));
        let class = |(name, outcomes, figures): (_, ThresholdCounts, [ValueWithInterval; 3])| {
            let figures = || OF_CLASS.into_iter().zip(figures);
            let mut class: Value = figures().map(|(key, figure)| (key, figure.value)).collect();
            class["rows"] = weight_json(outcomes.events());
            class["intervals"] = figures().map(|(key, figure)| (key, interval(figure))).collect();
            (name, class)
        };
        let by_class = |cells: Vec<f64>| self.classes.iter().zip(cells.into_iter().map(weight_json)).collect::<Value>();
        let gains = self.deciles().map(|(number, decile)| {
            json!({
                "tenth": number, "rows": decile.rows, "events": decile.events, "lowest_probability": decile.lowest,
                "mean_probability": decile.mean_probability, "rate": decile.rate(), "lift": decile.lift, "captured": decile.captured,
            })
        });
        let rest = [
            ("positive", json!(self.ranking.as_ref().map(|ranking| &self.classes[ranking.0]))),
            ("model", json!(self.model)),
            ("on_training_rows", json!(self.is_on_training_rows)),
            ("threshold", json!(self.threshold.map(|threshold| threshold.probability))),
            ("baseline_accuracy", json!(self.commonest().1)),
            ("intervals", figures().map(|(name, figure)| (name, interval(figure))).collect()),
            ("classes", self.of_classes().map(class).collect()),
            ("confusion", self.classes.iter().zip(self.matrix().into_iter().map(by_class)).collect()),
            ("gains", gains.collect()),
            ("finding", json!(self.sentences().join(" "))),
        ];
        let segment = |own: &Segment| {
            let mut figures = own.evaluation.json();
            segments::RATIOS.iter().zip(own.ratios).for_each(|(key, ratio)| figures[key] = json!(ratio));
            (own.name.clone(), figures)
        };
        let further = [
            self.card.map(|card| ("cutoff", json!(card.0))),
            self.by.as_ref().map(|by| ("by", by.1.iter().map(segment).collect())),
            self.against.as_ref().map(|rivalry| ("against", rivalry.json(&self.classes))),
        ];
        let further = self.grading.iter().flat_map(|grading| grading.json()).chain(further.into_iter().flatten());
        all.extend(rest.into_iter().chain(further).map(|(key, value)| (key.to_owned(), value)));
        all.into()
    }

    /// With a positive class, `roc`, `calibration`, `precision-recall` and `gains`. Two classes add `grades` and `approvals`,
    /// and segments `by-measure` and `by-rate`.
    pub fn plots(&self) -> Result<Vec<(&'static str, Drawing)>> {
        Ok([ranking_plots(self)?, self.grade_plots()?, self.segment_plots()?].into_iter().flatten().collect())
    }

    /// Writes `evaluation.html` into a folder, with these warnings on it, and beside it each plot and sheet. The
    /// page needs no other file. Gives any doubts about the plots.
    pub fn save(&self, folder: impl Into<Destination>, warnings: &[String]) -> Result<Vec<Warning>> {
        let folder = &folder.into();
        let title = format!("{}, trained on {} and evaluated on {}", self.model, self.trained_on, self.data);
        let page = Page::new(title, warnings, self.sections()?);
        let doubts = page.save(folder.join("evaluation.html"))?;
        page.plots().try_for_each(|(name, drawing)| drawing.save(folder, &format!("evaluation-{name}")))?;
        for (name, sheet) in self.sheets() {
            write_file(folder.join(format!("evaluation-{name}.csv")), sheet.csv().as_bytes())?;
        }
        Ok(doubts)
    }
}
