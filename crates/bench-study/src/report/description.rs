//! A model's description as words, tables, JSON and a page.

use rayon::prelude::*;
use serde_json::{Value, json};
use table_io::words::{counted, grouped, listed, quoted};
use table_io::{Result, Warning};

use super::page::{Page, Section};
use super::plots::{BarPlot, Drawing, bin_plot};
use super::table::{Table, fixed, percent, points_text, weight_json};
use crate::explore::bin_tables::ColumnBins;
use crate::files::destination::Destination;
use crate::metrics::stats::ValueWithInterval;
use crate::model::describe::evidence::{ColumnEvidence, EvidenceLine};
use crate::model::describe::{Description, coefficients};

/// A page shows so many columns one by one.
const MOST_COLUMNS: usize = 50;
/// A model's own plots are larger.
const MOST_EFFECTS: usize = 20;

fn pairs(title: &str, headers: [&str; 2], rows: Vec<(impl ToString, String)>) -> Table {
    Table::new(title, 2, headers).with_rows(rows.into_iter().map(|(name, value)| vec![name.to_string(), value]))
}

impl Description<'_> {
    fn name_of(&self, attribute: usize) -> &str {
        self.saved.model().schema().attributes()[attribute].name()
    }

    fn evidence(&self) -> &[ColumnEvidence] {
        self.later.as_ref().map_or(&[], |later| &later.evidence)
    }

    fn lead(&self) -> Vec<String> {
        let (saved, model) = (self.saved, self.saved.model());
        let used = model.uses().into_iter().filter(|&is_used| is_used).count();
        let lead = format!(
            "The model is {}. It tells {} from {}, and was fitted to {} of {}.",
            saved.specs(),
            quoted(model.schema().target()),
            counted(used, "column"),
            counted(model.class_rows().iter().sum::<f64>().round(), "row"),
            quoted(saved.title())
        );
        [lead].into_iter().chain(saved.decision_sentences()).collect()
    }

    fn data(&self) -> Vec<(&'static str, String)> {
        let unknown = || "not recorded".to_owned();
        let (origin, settings) = (self.saved.0.origin.as_ref(), self.saved.parse_settings());
        let weights =
            settings.weights().map(|(column, kind)| ("weights", super::evaluation::weights_sentence(column, kind)));
        let all = [
            ("name", origin.map_or(self.saved.title(), |origin| &origin.file).to_owned()),
            ("rows in the file", origin.map_or_else(unknown, |origin| grouped(origin.rows))),
            ("columns", grouped(settings.file_columns.len())),
            ("checksum", origin.and_then(|origin| origin.checksum.clone()).unwrap_or_else(unknown)),
        ];
        all.into_iter().chain(weights).collect()
    }

    fn settings(&self) -> Vec<(String, String)> {
        let saved = self.saved;
        let numbers = |all: &[f64]| listed(all, 20);
        let (missing, not_missing) = saved.parse_settings().missing_tokens.changes();
        let general = [
            ("classifier", saved.classifier().to_owned()),
            ("discretizer", saved.discretizer().to_owned()),
            ("bins file", saved.bins_file().unwrap_or_default().to_owned()),
            ("special values", numbers(saved.special_everywhere())),
            ("also missing", listed(missing, 20)),
            ("not missing", listed(not_missing, 20)),
            ("threshold", saved.model().threshold().map(|own| own.probability.to_string()).unwrap_or_default()),
            ("threshold chosen for", saved.threshold_goal().unwrap_or_default().to_owned()),
            ("seed", saved.seed().to_string()),
        ];
        let general = general.into_iter().filter(|own| !own.1.is_empty()).map(|(name, value)| (name.to_owned(), value));
        let own =
            saved.column_discretizers().iter().map(|(name, spec)| (format!("discretizer of {name}"), spec.clone()));
        let special =
            saved.special().iter().map(|(name, values)| (format!("special values of {name}"), numbers(values)));
        general.chain(own).chain(special).collect()
    }

    fn making(&self) -> Section {
        let data = pairs("Training data", ["fact", "value"], self.data());
        Section::new(
            "How it was made",
            Vec::new(),
            [data, pairs("Settings", ["setting", "value"], self.settings()), self.saved.class_table()],
        )
    }

    fn columns(&self) -> Section {
        let (saved, model) = (self.saved, self.saved.model());
        let uses = model.uses();
        let used = saved.column_table(&Vec::from_iter(saved.ranks().into_iter().filter(|rank| uses[rank.attribute])));
        let left_out = pairs(coefficients::LEFT_OUT, ["column", "reason"], self.left_out());
        let parts = saved.part_tables().into_iter().filter(|table| table.title != left_out.title).map(Table::whole);
        let label = |at: usize| {
            model.reason_label(at).map(|own| vec![self.name_of(at).to_owned(), own.code.clone(), own.text.clone()])
        };
        let labels = Table::new("Words for reasons", 3, ["column", "code", "text"])
            .with_rows((0..uses.len()).filter(|&at| uses[at]).filter_map(label));
        Section::new(
            "Columns",
            Vec::new(),
            Vec::from_iter(parts).into_iter().chain([used, left_out, labels.without_empty_columns()]),
        )
    }

    fn points(&self) -> Option<Section> {
        let card = self.card.as_ref()?;
        let scale = card.points.scale();
        let mut sentences = vec![format!(
            "A score is the base plus one line of each column. Odds of {} to 1 against {} score {}, and {} more points double them.",
            scale.base_odds,
            quoted(card.positive()),
            scale.base_score,
            scale.pdo
        )];
        sentences.extend(
            card.cutoff().map(|cutoff| format!("{} is predicted below a score of {cutoff}.", quoted(card.positive()))),
        );
        let lines = card.lines().into_iter().map(|(column, bin, points)| vec![column, bin, points_text(points)]);
        let table = Table::new("Points", 2, ["column", "bin", "points"]).with_rows(lines);
        // A scorecard is there to be read whole. Other models have a line for every category, or for hundreds of bins.
        Some(Section::new(
            "Points",
            sentences,
            [if self.saved.model().regression().is_some() { table.whole() } else { table }],
        ))
    }

    fn turned(&self) -> Option<String> {
        let is_clear = |line: &&EvidenceLine| line.shares[1] >= 0.05 && line.woe.iter().all(|woe| woe.abs() >= 0.1);
        let has_turned =
            |column: &&ColumnEvidence| column.lines.iter().filter(is_clear).any(|line| line.woe[0] * line.woe[1] < 0.0);
        let names =
            listed(self.evidence().iter().filter(has_turned).map(|column| quoted(self.name_of(column.attribute))), 6);
        let what = "A bin with 5% of the rows has a weight of evidence that was 0.1 or more on one side, and is now as far on the other";
        (!names.is_empty()).then(|| format!("{what}, in {names}."))
    }

    fn stability(&self) -> Table {
        let row = |own: &ColumnEvidence| {
            vec![self.name_of(own.attribute).to_owned(), fixed(own.iv[0], 4), fixed(own.iv[1], 4)]
        };
        Table::new("Information value then and now", 1, ["column", "then", "now"])
            .with_rows(self.evidence().iter().map(row))
    }

    fn evidence_table(&self, column: &ColumnEvidence) -> Table {
        let row = |line: &EvidenceLine| {
            [line.label.clone()]
                .into_iter()
                .chain(line.shares.map(percent))
                .chain(line.woe.map(|woe| fixed(woe, 4)))
                .collect()
        };
        let title = format!("{}, then and now", self.name_of(column.attribute));
        Table::new(&title, 1, ["bin", "share then", "share now", "woe then", "woe now"])
            .with_rows(column.lines.iter().map(row))
    }

    fn evidence_plot(&self, column: &ColumnEvidence) -> Result<(String, Drawing)> {
        let title = self.name_of(column.attribute);
        let subtitle = format!("Information value {:.3} in training, and {:.3} now", column.iv[0], column.iv[1]);
        let plot = BarPlot { title, subtitle: &subtitle, axis: "weight of evidence", series: ["training", "now"] };
        Ok((
            title.to_owned(),
            plot.draw(column.lines.iter().map(|line| (line.label.clone(), line.woe.map(ValueWithInterval::bare))))?,
        ))
    }

    /// What it is, and what stands out on any later rows.
    pub fn sentences(&self) -> Vec<String> {
        let later = self.later.as_ref();
        let evaluation = later
            .and_then(|later| later.evaluation.as_ref())
            .into_iter()
            .flat_map(|own| own.sentences().into_iter().skip(1));
        let drift = later.and_then(|later| later.drift.as_ref()).into_iter().flat_map(|own| own.sentences());
        self.lead().into_iter().chain(evaluation).chain(drift).chain(self.turned()).collect()
    }

    /// All but those of single columns, which only the page and the JSON have.
    pub fn tables(&self) -> Vec<Table> {
        let own = [self.making(), self.columns()].into_iter().chain(self.points()).flat_map(|section| section.tables);
        let later = self.later.iter().flat_map(|later| {
            later.evaluation.iter().flat_map(|own| own.tables()).chain(later.drift.iter().flat_map(|own| own.tables()))
        });
        own.map(|table| table.abridged())
            .chain(later)
            .chain([self.stability()])
            .filter(|table| !table.rows.is_empty())
            .collect()
    }

    fn bins_sections(&self) -> Result<Vec<Section>> {
        let (saved, model) = (self.saved, self.saved.model());
        let mut sections = Vec::new();
        if !model.has_own_bins() && !self.bins.columns.is_empty() {
            let column = |own: &ColumnBins| {
                Ok(Section::new("", Vec::new(), [self.bins.table(own)])
                    .with_plots([(&own.name, bin_plot(&self.bins, own)?)])
                    .tables_first())
            };
            sections.push(Section::new("Bins", vec![self.bins.summary()], [self.bins.ranking()]));
            sections.extend(self.bins.columns.par_iter().take(MOST_COLUMNS).map(column).collect::<Result<Vec<_>>>()?);
        }
        let rows = saved.0.effects.sample.as_deref().or(self.later.as_ref().map(|later| &later.rows));
        let most = if model.regression().is_some() { 0 } else { MOST_EFFECTS };
        let plots = saved.plots_in(rows, most, self.card.as_ref().map(|card| card.points.scale()))?;
        sections.push(Section::new("Effects", Vec::new(), []).with_plots(plots));
        Ok(sections)
    }

    fn page<'a>(&self, warnings: &'a [String]) -> Result<Page<'a>> {
        let mut sections = vec![Section::new("", self.lead(), [])];
        if let Some(later) = &self.later {
            if let Some(evaluation) = &later.evaluation {
                sections.extend(evaluation.sections()?);
                sections[1].title = format!("Validation on {}", evaluation.data);
                sections[1].sentences.remove(0);
            }
            sections.extend(later.drift.as_ref().map(|drift| drift.section("Drift")).transpose()?);
            sections.push(Section::new(
                "Weights of evidence then and now",
                Vec::from_iter(self.turned()),
                [self.stability()],
            ));
            let column = |own: &ColumnEvidence| {
                Ok(Section::new("", Vec::new(), [self.evidence_table(own)])
                    .with_plots([self.evidence_plot(own)?])
                    .tables_first())
            };
            sections.extend(later.evidence.par_iter().take(MOST_COLUMNS).map(column).collect::<Result<Vec<_>>>()?);
        }
        sections.extend([self.making(), self.columns()].into_iter().chain(self.points()).chain(self.bins_sections()?));
        Ok(Page::new(format!("{}, trained on {}", self.saved.specs(), self.saved.title()), warnings, sections))
    }

    /// One page that needs no other file, with these warnings on it.
    pub fn html(&self, warnings: &[String]) -> Result<String> {
        self.page(warnings)?.html()
    }

    /// Writes that page. Gives any doubts about its plots.
    pub fn save(&self, path: impl Into<Destination>, warnings: &[String]) -> Result<Vec<Warning>> {
        self.page(warnings)?.save(path)
    }

    /// `data`, `settings`, `classes`, `columns`, `left_out`, `bins`, `coefficients` and `points`. Later rows add
    /// `evaluation`, `drift` and `evidence`.
    pub fn json(&self) -> Value {
        let (saved, model) = (self.saved, self.saved.model());
        let (origin, schema) = (saved.0.origin.as_ref(), model.schema());
        let uses = model.uses();
        let coefficient = |line: &coefficients::CoefficientLine<'_>| {
            let own = line.coefficient?;
            Some(json!({
                "column": line.name, "iv": line.iv, "coefficient": own.estimate, "standard_error": own.standard_error, "p": own.p(),
                "vif": line.inflation,
            }))
        };
        let points = |(column, bin, points)| json!({"column": column, "bin": bin, "points": points});
        let mut all = json!({
            "model": saved.specs(),
            "data": {
                "name": origin.map_or(saved.title(), |origin| &origin.file), "rows": origin.map(|origin| origin.rows),
                "columns": saved.parse_settings().file_columns.len(), "checksum": origin.and_then(|origin| origin.checksum.as_ref()),
            },
            "settings": Value::from_iter(self.settings()),
            "target": schema.target(),
            "classes": Value::from_iter(schema.classes().iter().zip(model.class_rows().iter().map(|&rows| weight_json(rows)))),
            "positive": self.bins.positive().or(model.positive().map(|class| schema.classes()[class].as_str())),
            "columns": Value::from_iter((0..uses.len()).filter(|&at| uses[at]).map(|at| self.name_of(at))),
            "left_out": Value::from_iter(self.left_out()),
            "bins": self.bins.json(),
            "coefficients": coefficients::lines(model).map(|lines| Value::from_iter(lines.iter().filter_map(coefficient))),
            "points": self.card.as_ref().map(|card| Value::from_iter(card.lines().into_iter().map(points))),
            "finding": self.sentences().join(" "),
        });
        if let Some(later) = &self.later {
            let line = |own: &EvidenceLine| json!({"label": own.label, "share_then": own.shares[0], "share_now": own.shares[1], "woe_then": own.woe[0], "woe_now": own.woe[1]});
            let column = |own: &ColumnEvidence| {
                (
                    self.name_of(own.attribute),
                    json!({"iv_then": own.iv[0], "iv_now": own.iv[1], "bins": Value::from_iter(own.lines.iter().map(line))}),
                )
            };
            all["evaluation"] = json!(later.evaluation.as_ref().map(|own| own.json()));
            all["drift"] = json!(later.drift.as_ref().map(|own| own.json()));
            all["evidence"] = later.evidence.iter().map(column).collect();
        }
        all
    }
}
