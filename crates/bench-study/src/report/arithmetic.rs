//! An explanation as tables that can be redone on paper, and as JSON.

use nb_core::{Explanation, Factor, Model, Part, Points, Query, Scale, Schema, Term, readable};
use serde_json::{Map, Value, json};
use table_io::Warning;
use table_io::words::listed;

use super::marks::MarkedText;
use super::table::{Table, fixed, weight_json};

/// With more classes than this, only the two likeliest get a column.
const MOST_CLASS_COLUMNS: usize = 4;
/// A text is cut to so many letters where it only names a factor.
const MOST_LETTERS: usize = 30;
/// Equal products can differ by this share, as the last bits of their summed logarithms do.
const TIE: f64 = 1e-10;

/// An explanation with the names and cells that it speaks of.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Explained<'a> {
    /// The model's columns and classes.
    pub schema: &'a Schema,
    /// The row's cell for each attribute, as it was written.
    pub values: Vec<String>,
    /// The arithmetic.
    pub explanation: Explanation,
    /// Doubts about the row, or about its file.
    pub warnings: Vec<Warning>,
    pub(super) model: &'a Model,
    pub(super) query: Query,
    /// Whether a factor's second column is an equal partner in a table of two, and no condition.
    has_pairs: bool,
    /// By attribute, whether its value is not known yet, as opposed to missing.
    is_unknown: Vec<bool>,
}

/// A number from its natural logarithm, also where a double could not hold it.
pub fn from_log(log: f64) -> String {
    if log.abs() < 700.0 || !log.is_finite() {
        return readable(log.exp());
    }
    let decimal = log / std::f64::consts::LN_10;
    if decimal.abs() > 1e9 {
        format!("10^{}", readable(decimal))
    } else {
        format!("{}e{}", readable(10_f64.powf(decimal - decimal.floor())), decimal.floor())
    }
}

fn worked(term: &Term) -> String {
    format!("{} = {}", term.working, from_log(term.log))
}

impl<'a> Explained<'a> {
    pub(crate) fn new(
        model: &'a Model,
        explanation: Explanation,
        query: Query,
        values: Vec<String>,
        warnings: Vec<Warning>,
    ) -> Self {
        let (schema, is_unknown) = (model.schema(), vec![false; values.len()]);
        Self { schema, is_unknown, values, explanation, warnings, model, query, has_pairs: model.has_own_bins() }
    }

    pub(crate) fn with_unknown(mut self, is_unknown: Vec<bool>) -> Self {
        for factor in self.explanation.parts.iter_mut().flat_map(|part| &mut part.factors) {
            if factor.skipped.is_some() && is_unknown[factor.attribute] {
                factor.skipped = Some("unknown");
            }
        }
        Self { is_unknown, ..self }
    }

    fn partner(&self, factor: &Factor) -> Option<usize> {
        factor.given.first().copied().filter(|_| self.has_pairs)
    }

    fn shown(&self, attribute: usize) -> String {
        let value = &self.values[attribute];
        let end = value.char_indices().nth(MOST_LETTERS).filter(|_| self.schema.attributes()[attribute].is_text());
        end.map_or_else(|| value.clone(), |(end, _)| format!("{}…", value[..end].trim_end()))
    }

    /// Each text in which the model read words, marked for the two [first classes](Self::ranked_classes).
    pub fn marked_texts(&self) -> Vec<MarkedText> {
        let [first, second, ..] = self.ranked_classes()[..] else { return Vec::new() };
        let has_text = |at: &usize| matches!(&self.query.columns()[*at], nb_core::QueryColumn::Texts(texts) if texts.key(0).is_some());
        (0..self.values.len())
            .filter(has_text)
            .filter_map(|at| MarkedText::new(self.model, at, &self.values[at], [first, second]))
            .collect()
    }

    pub(super) fn cell(&self, attribute: usize) -> String {
        match self.shown(attribute).as_str() {
            "" if self.is_unknown[attribute] => format!("{} unknown", self.name(attribute)),
            "" => format!("{} missing", self.name(attribute)),
            value => format!("{} = {value}", self.name(attribute)),
        }
    }

    /// How far the prior, each value and each pair of values favours class `a` over `b`, in words and as the
    /// logarithm of a ratio. An unknown or missing value is left out unless it counts.
    pub fn evidence(&self, a: usize, b: usize) -> Vec<(String, f64)> {
        let (prior, mut own) = self.explanation.evidence(self.values.len(), a, b);
        let mut pairs = Vec::new();
        for factor in self.explanation.parts.iter().flat_map(|part| &part.factors) {
            let Some(partner) = self.partner(factor) else { continue };
            let log = factor.weighted_log(a) - factor.weighted_log(b);
            own[factor.attribute] -= log;
            let words = match factor.formula {
                Some(formula) => format!(
                    "{} {}",
                    formula.name(self.schema),
                    factor.bin.as_ref().map_or("missing".to_owned(), |bin| format!("in {bin}"))
                ),
                None => format!("{} with {}", self.cell(factor.attribute), self.cell(partner)),
            };
            pairs.push((words, log));
        }
        let counts = |&(attribute, log): &(usize, f64)| !self.values[attribute].is_empty() || log.abs() > 1e-12;
        let factors = self.explanation.parts.iter().take(1).flat_map(|part| &part.factors);
        let points = self.points().map(|points| Vec::from_iter(factors.map(|factor| Self::points_of(&points, factor))));
        let words = |attribute: usize| match points.as_ref().map(|points| points[attribute]) {
            None => Some(self.cell(attribute)),
            Some(points) => Some(format!("{} ({:+.1} points)", self.cell(attribute), points?)),
        };
        let own =
            own.into_iter().enumerate().filter(counts).filter_map(|(attribute, log)| Some((words(attribute)?, log)));
        std::iter::once(("prior".to_owned(), prior)).chain(own).chain(pairs).collect()
    }

    /// The predicted class, and then the others from the likeliest.
    pub fn ranked_classes(&self) -> Vec<usize> {
        let Explanation { posterior, log_scores, predicted, .. } = &self.explanation;
        let mut classes: Vec<usize> = self.classes().filter(|class| class != predicted).collect();
        // The scores still differ where probabilities are too small for a double.
        classes.sort_by(|&a, &b| posterior[b].total_cmp(&posterior[a]).then(log_scores[b].total_cmp(&log_scores[a])));
        classes.insert(0, *predicted);
        classes
    }

    /// A few classes keep their order in a table, and many are ranked.
    fn listed_classes(&self) -> Vec<usize> {
        if self.classes().len() > MOST_CLASS_COLUMNS { self.ranked_classes() } else { self.classes().collect() }
    }

    /// Whether its first table can be redone by hand, and so deserves to be seen at once.
    pub fn is_by_hand(&self) -> bool {
        self.explanation.parts.len() == 1 && !self.model.has_own_bins()
    }

    /// A scorecard's points on the usual scale.
    fn points(&self) -> Option<Points<'a>> {
        self.model.regression().and_then(|_| self.model.points(&Scale::default()).ok())
    }

    /// A factor's points; nothing if it is skipped.
    fn points_of(points: &Points<'_>, factor: &Factor) -> Option<f64> {
        factor.skipped.is_none().then(|| points.of(&Vec::from_iter(factor.terms.iter().map(|term| term.log))))
    }

    /// A scorecard's score, in words.
    pub fn score(&self) -> Option<String> {
        let points = self.points()?;
        let score = points.scores(&self.query).ok()?[0];
        let Scale { base_score, base_odds, pdo, .. } = Scale::default();
        let class = &self.schema.classes()[points.event()];
        Some(format!(
            "Its score is {score:.1} points, where {base_score} stands for {base_odds} to 1 against {class}, and {pdo} more double the odds."
        ))
    }

    fn name(&self, attribute: usize) -> &str {
        self.schema.attributes()[attribute].name()
    }

    fn classes(&self) -> std::ops::Range<usize> {
        0..self.schema.classes().len()
    }

    /// The predicted class.
    pub fn predicted(&self) -> &str {
        &self.schema.classes()[self.explanation.predicted]
    }

    /// The classes that share the highest probability, up to rounding; none if one stands alone.
    /// [`predicted`](Self::predicted) is then only the one that sorts first.
    pub fn tied(&self) -> Vec<&str> {
        let Explanation { posterior, predicted, threshold: None, .. } = &self.explanation else { return Vec::new() };
        let level = self.classes().filter(|&class| posterior[class] >= posterior[*predicted] * (1.0 - TIE));
        let tied: Vec<&str> = level.map(|class| self.schema.classes()[class].as_str()).collect();
        if tied.len() > 1 { tied } else { Vec::new() }
    }

    /// The words that describe a factor, and its entry for each class.
    fn factor_row(&self, factor: &Factor) -> ([String; 5], Vec<String>) {
        let given: Vec<&str> = factor.given.iter().map(|&parent| self.name(parent)).collect();
        let weight =
            if factor.weight == 1.0 || factor.skipped.is_some() { String::new() } else { readable(factor.weight) };
        let words = [
            factor.formula.map_or_else(|| self.name(factor.attribute).to_owned(), |formula| formula.name(self.schema)),
            match factor.formula {
                Some(formula) => formula
                    .attributes
                    .map(|at| self.values[at].as_str())
                    .join(&format!(" {} ", formula.operation.sign())),
                None => self.shown(factor.attribute),
            },
            factor.bin.clone().unwrap_or_default(),
            match self.partner(factor) {
                _ if factor.formula.is_some() => String::new(),
                partner => partner.map_or_else(|| given.join(", "), |partner| self.cell(partner)),
            },
            weight,
        ];
        (
            words,
            factor.skipped.map_or_else(
                || factor.terms.iter().map(worked).collect(),
                |why| vec![format!("no factor: {why}"); self.classes().len()],
            ),
        )
    }

    fn part_table(&self, title: &str, part: &Part, shown: &[usize]) -> Table {
        let headed = |word: &str| [word, "", "", "", ""].map(str::to_owned);
        let product = self.classes().map(|class| from_log(part.log_score(class))).collect();
        let entries = std::iter::once((headed("prior"), part.prior.iter().map(worked).collect::<Vec<_>>()))
            .chain(part.factors.iter().map(|factor| self.factor_row(factor)))
            .chain([(headed("product"), product)]);
        let second = if self.has_pairs { "with" } else { "given" };
        let words = ["factor", "value", "bin", second, "power"].into_iter();
        let classes = shown.iter().map(|&class| self.schema.classes()[class].as_str());
        let entries =
            entries.map(|(words, cells)| (words, Vec::from_iter(shown.iter().map(|&class| cells[class].clone()))));
        if shown.len() > MOST_CLASS_COLUMNS {
            let rows = entries.flat_map(|(words, cells)| {
                classes.clone().zip(cells).map(move |(class, cell)| [&words[..], &[class.to_owned(), cell]].concat())
            });
            return Table::new(title, 6, words.chain(["class", "arithmetic"])).with_rows(rows).without_empty_columns();
        }
        let points = self.points().map_or(Vec::new(), |points| {
            let own = part.factors.iter().map(|factor| Self::points_of(&points, factor));
            let total = points.base() + own.clone().flatten().sum::<f64>();
            [Some(points.base())].into_iter().chain(own).chain([Some(total)]).collect()
        });
        let points =
            points.into_iter().chain(std::iter::repeat(None)).map(|points| fixed(points.unwrap_or(f64::NAN), 1));
        let rows = entries.zip(points).map(|((words, cells), points)| [&words[..], &cells, &[points]].concat());
        Table::new(title, 5, words.chain(classes).chain(["points"])).with_rows(rows).without_empty_columns()
    }

    /// A table of factors for each of the explanation's parts. With many classes, those have the two likeliest, and further
    /// tables have the others.
    pub fn part_tables(&self) -> impl Iterator<Item = Table> {
        let mut first = self.listed_classes();
        let others = first.split_off(if first.len() > MOST_CLASS_COLUMNS { 2 } else { first.len() });
        let parts = self.explanation.parts.iter();
        let further = parts.clone().take(if others.is_empty() { 0 } else { usize::MAX }).map(move |part| {
            let title = if part.name.is_empty() {
                "The other classes".to_owned()
            } else {
                format!("{}, the other classes", part.name)
            };
            self.part_table(&title, part, &others)
        });
        parts.map(move |part| self.part_table(&part.name, part, &first)).chain(further)
    }

    /// The outcome in words, about a `subject` such as "Row 3".
    pub fn verdict(&self, subject: &str) -> String {
        match (self.predicted(), self.tied()) {
            (predicted, tied) if tied.is_empty() => format!("{subject} is predicted to be {predicted}."),
            (predicted, tied) => {
                format!(
                    "{subject} is a tie ({}). It is predicted to be {predicted}, which sorts first.",
                    listed(tied, 5)
                )
            }
        }
    }

    /// Each class's score and posterior.
    pub fn result_table(&self) -> Table {
        let row = |class: usize| {
            vec![
                self.schema.classes()[class].clone(),
                from_log(self.explanation.log_scores[class]),
                readable(self.explanation.posterior[class]),
            ]
        };
        Table::new("", 1, ["class", "score", "posterior"]).with_rows(self.listed_classes().into_iter().map(row))
    }

    /// How the posterior follows from the scores.
    pub fn method(&self) -> String {
        let posterior = if self.explanation.log_scores.iter().any(|score| score.is_finite()) {
            "Its posterior is its score over the sum of the scores."
        } else {
            "Every score is 0 here, so the class frequencies decide."
        };
        let rule = self.explanation.threshold.map(|rule| {
            let class = &self.schema.classes()[rule.class];
            let least = readable(rule.probability);
            format!(" The model predicts {class} where its posterior is at least {least}, and only there.")
        });
        format!("{} {posterior}{}", self.explanation.method, rule.unwrap_or_default())
    }

    fn by_class(&self, value: impl Fn(usize) -> Value) -> Value {
        Value::Object(
            self.classes().map(|class| (self.schema.classes()[class].clone(), value(class))).collect::<Map<_, _>>(),
        )
    }

    /// The answer without the working.
    pub fn brief_json(&self) -> Value {
        let explanation = &self.explanation;
        let mut answer = json!({
            "predicted": self.predicted(),
            "scores": self.by_class(|class| json!(explanation.log_scores[class].exp().min(f64::MAX))),
            "log_scores": self.by_class(|class| json!(explanation.log_scores[class])),
            "posterior": self.by_class(|class| json!(explanation.posterior[class])),
        });
        if let Some(rule) = explanation.threshold {
            answer["threshold"] = json!({"class": self.schema.classes()[rule.class], "probability": rule.probability});
        }
        let tied = self.tied();
        if !tied.is_empty() {
            answer["tied"] = json!(tied);
        }
        answer
    }

    /// The answer with every factor.
    pub fn json(&self) -> Value {
        let terms = |terms: &[Term]| {
            let term = |term: &Term| {
                let (count, total) = term.counts.map(|(count, total)| (weight_json(count), weight_json(total))).unzip();
                json!({"value": term.log.exp(), "working": term.working, "count": count, "total": total})
            };
            if terms.is_empty() { Value::Null } else { self.by_class(|class| term(&terms[class])) }
        };
        let factor = |factor: &Factor| {
            let given: Vec<&str> = factor.given.iter().map(|&parent| self.name(parent)).collect();
            let mut described = json!({
                "attribute": self.name(factor.attribute), "value": self.values[factor.attribute], "bin": factor.bin, "given": given,
                "power": factor.weight, "skipped": factor.skipped, "classes": terms(&factor.terms),
            });
            if let Some(partner) = self.partner(factor) {
                described["given"] = json!([]);
                described["with"] = json!({"attribute": self.name(partner), "value": self.values[partner]});
            }
            factor.formula.inspect(|formula| described["formula"] = json!(formula.name(self.schema)));
            described
        };
        let part = |part: &Part| json!({"name": part.name, "prior": terms(&part.prior), "factors": part.factors.iter().map(factor).collect::<Vec<_>>()});
        let mut all = self.brief_json();
        all["method"] = json!(self.method());
        all["parts"] = self.explanation.parts.iter().map(part).collect();
        if self.model.reads_words() {
            all["texts"] = json!(self.marked_texts());
        }
        all
    }
}
