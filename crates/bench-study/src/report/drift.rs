//! Drift as words, tables, JSON and a page.

use serde_json::{Map, Value, json};
use table_io::words::{counted, listed, quoted};
use table_io::{Frame, FrameRows, Result, RowWriter, Warning};

use super::evaluation::weights_sentence;
use super::page::{Page, Section};
use super::plots::{BarPlot, Drawing};
use super::table::{Table, fixed, percent, weight_json};
use crate::files::destination::Destination;
use crate::metrics::stats::ValueWithInterval;
use crate::model::drift::{Drift, DriftSize, Shift};

const MOST_NAMES: usize = 6;
/// A page draws so many of the model's columns, from the one that moved most.
const MOST_PLOTS: usize = 9;

fn word(shift: &Shift) -> &'static str {
    match shift.size() {
        DriftSize::Small => "small",
        DriftSize::WithinChance => "could be chance",
        DriftSize::Moderate => "moderate",
        DriftSize::OutOfRange => "out of range",
        DriftSize::Large => "large",
    }
}

fn has_moved(shift: &Shift) -> bool {
    !matches!(shift.size(), DriftSize::Small | DriftSize::WithinChance)
}

/// From the commonest.
fn new_categories(shift: &Shift) -> Vec<(&String, f64)> {
    let mut names: Vec<_> = shift.new_categories.iter().map(|(name, &rows)| (name, rows)).collect();
    names.sort_by(|a, b| b.1.total_cmp(&a.1));
    names
}

fn figures(shift: &Shift) -> Value {
    let bins = shift
        .shares()
        .map(|(line, [then, now, psi])| json!({"label": line.label, "training": then, "now": now, "psi": psi}));
    json!({"psi": shift.psi(), "p": shift.p(), "shift": word(shift), "bins": bins.collect::<Value>()})
}

fn outside_row(shift: &Shift) -> Option<Vec<String>> {
    let outside = shift.outside.as_ref().filter(|_| shift.outside_share() > 0.0)?;
    let text = |number: f64| shift.temporal.map_or_else(|| nb_core::readable(number), |temporal| temporal.text(number));
    let [then, now] = [outside.range, outside.extremes].map(|ends| ends.map(text).join(" to "));
    let share = if shift.outside_share() < 0.001 { "<0.1%".to_owned() } else { percent(shift.outside_share()) };
    Some(vec![shift.name.clone(), then, now, share])
}

fn plot(shift: &Shift, title: &str) -> Result<(String, Drawing)> {
    let outside =
        shift.is_out_of_range().then(|| format!("; {} are outside the training range", percent(shift.outside_share())));
    let subtitle = format!("Index {:.4}: {}{}", shift.psi(), word(shift), outside.unwrap_or_default());
    let lines = shift.shares().map(|(line, [then, now, _])| {
        (line.label.clone(), [then, now].map(|share| ValueWithInterval::bare(100.0 * share)))
    });
    Ok((
        title.to_owned(),
        BarPlot { title, subtitle: &subtitle, axis: "% of the rows", series: ["training", "now"] }.draw(lines)?,
    ))
}

impl Drift {
    fn used(&self) -> impl Iterator<Item = &Shift> {
        self.columns.iter().filter(|shift| shift.is_used)
    }

    fn segments(&self) -> impl Iterator<Item = &(String, Drift)> {
        self.by.iter().flat_map(|by| &by.1)
    }

    /// Whether the score, or a column that the model uses, has moved by more than a little.
    fn has_moved(&self) -> bool {
        self.used().chain(&self.score).any(has_moved)
    }

    /// What moved, in words.
    pub fn sentences(&self) -> Vec<String> {
        let named = |has: &dyn Fn(&Shift) -> bool| {
            let names: Vec<String> =
                self.columns.iter().filter(|shift| has(shift)).map(|shift| quoted(&shift.name)).collect();
            (!names.is_empty()).then(|| listed(names, MOST_NAMES))
        };
        let sizes = [
            (DriftSize::Large, "The shift is large, with an index above 0.25, in"),
            (DriftSize::Moderate, "The shift is moderate, with an index from 0.1 to 0.25, in"),
            (DriftSize::WithinChance, "So few rows could reach an index of 0.1 by chance, as they do in"),
        ];
        let mut sentences: Vec<String> = sizes
            .iter()
            .filter_map(|(size, lead)| {
                Some(format!("{lead} {}.", named(&|shift| shift.is_used && shift.size() == *size)?))
            })
            .collect();
        if sentences.is_empty() {
            let which = if self.columns.iter().all(|shift| shift.psi() < 0.1) {
                "column's index reaches"
            } else {
                "column that the model uses has an index of"
            };
            let is_calm = self.used().all(|shift| shift.psi() < 0.1);
            sentences.extend(is_calm.then(|| format!("Over {}, no {which} 0.1.", counted(self.rows, "row"))));
        }
        let outside = self.used().filter(|shift| shift.is_out_of_range());
        let outside = listed(
            outside.map(|shift| format!("{} of {}", percent(shift.outside_share()), quoted(&shift.name))),
            MOST_NAMES,
        );
        if !outside.is_empty() {
            sentences
                .insert(0, format!("Values lie outside the training range, which the index does not see: {outside}."));
        }
        sentences.extend(
            self.score.iter().map(|score| format!("The score's index is {:.4}: {}.", score.psi(), word(score))),
        );
        let unused = named(&|shift| !shift.is_used && has_moved(shift));
        sentences.extend(
            unused.map(|names| format!("Of the columns that the model does not use, there is a shift in {names}.")),
        );
        sentences.extend(self.by.iter().map(|(column, all)| {
            match listed(all.iter().filter(|own| own.1.has_moved()).map(|own| quoted(&own.0)), MOST_NAMES) {
                none if none.is_empty() => {
                    format!("By {}, no group has a clear shift in the score or the model's columns.", quoted(column))
                }
                names => {
                    format!("By {}, the score or one of the model's columns has shifted in {names}.", quoted(column))
                }
            }
        }));
        sentences.extend(self.weights.as_ref().map(|(column, kind)| weights_sentence(column, *kind)));
        let is_whole = |shift: &Shift| shift.lines.len() == 3 && shift.new_categories.is_empty();
        sentences.extend(
            named(&is_whole)
                .map(|names| format!("The model has one bin for {names}, so it sees no shift of the values there.")),
        );
        sentences
    }

    /// The model's columns and the others, the values that training lacked, and any segments.
    pub fn tables(&self) -> Vec<Table> {
        let column = |shift: &Shift| {
            let missing = shift.missing();
            let [then, now] = missing.map(|share| if missing == [0.0; 2] { String::new() } else { percent(share) });
            vec![shift.name.clone(), word(shift).to_owned(), fixed(shift.psi(), 4), then, now]
        };
        let new = |shift: &Shift| {
            let names = listed(new_categories(shift).into_iter().map(|name| quoted(name.0)), MOST_NAMES);
            (!names.is_empty()).then(|| vec![shift.name.clone(), names, percent(shift.new_share())])
        };
        let title = format!("Population stability of {}", counted(self.rows, "row"));
        let of_columns = |title: &str, is_used: bool| {
            Table::new(title, 2, ["column", "shift", "psi", "missing in training", "missing now"])
                .with_rows(self.columns.iter().filter(|shift| shift.is_used == is_used).map(column))
                .without_empty_columns()
        };
        let segment = |(name, own): &(String, Drift)| {
            let moved =
                own.used().filter(|shift| has_moved(shift)).map(|shift| format!("{} ({})", shift.name, word(shift)));
            let (score, first) = (own.score.as_ref(), own.used().next());
            let [of_score, highest] = [score, first].map(|shift| fixed(shift.map_or(f64::NAN, Shift::psi), 4));
            vec![
                name.clone(),
                score.map(word).unwrap_or_default().to_owned(),
                listed(moved, 3),
                own.rows.to_string(),
                of_score,
                highest,
            ]
        };
        let by = self.by.as_ref().map_or("", |by| &by.0);
        let tables = [
            of_columns(&title, true),
            Table::new(
                &format!("Stability by {}", quoted(by)),
                3,
                [by, "score's shift", "columns that moved", "rows", "score's psi", "highest psi of a column"],
            )
            .with_rows(self.segments().map(segment))
            .without_empty_columns()
            .noted("Each group is set against all the training rows, in the columns that the model uses."),
            Table::new(
                "Values outside the training range",
                3,
                ["column", "in training", "with these rows", "rows outside"],
            )
            .with_rows(self.columns.iter().filter_map(outside_row)),
            Table::new("New categories", 2, ["column", "categories", "rows"])
                .with_rows(self.columns.iter().filter_map(new)),
            of_columns("Columns that the model does not use", false),
        ];
        tables.into_iter().filter(|table| !table.rows.is_empty()).collect()
    }

    /// `columns`, `bins` and `new_categories`, in full precision, and with segments `by`. The score has no column.
    pub fn sheets(&self) -> Vec<(&'static str, Frame)> {
        let mut columns =
            FrameRows::headed("column,psi,p,shift,missing_training,missing_now,new_categories,outside_range,used");
        let mut bins = FrameRows::headed("column,bin,training,now,psi");
        let mut new = FrameRows::headed("column,category,rows");
        for shift in &self.columns {
            columns.text(&shift.name).numbers([shift.psi(), shift.p()]).text(word(shift));
            columns
                .numbers(shift.missing())
                .numbers([shift.new_share(), shift.outside_share()])
                .count(shift.is_used)
                .end();
            shift.shares().for_each(|(line, figures)| bins.text(&shift.name).text(&line.label).numbers(figures).end());
            new_categories(shift)
                .into_iter()
                .for_each(|(name, rows)| new.text(&shift.name).text(name).weight(rows).end());
        }
        for (line, figures) in self.score.iter().flat_map(Shift::shares) {
            bins.blank().text(&line.label).numbers(figures).end();
        }
        let mut by = FrameRows::headed("group,rows,column,psi,p,shift,outside_range");
        for (name, own) in self.segments() {
            for (is_score, shift) in
                own.score.iter().map(|score| (true, score)).chain(own.columns.iter().map(|shift| (false, shift)))
            {
                by.text(name).count(own.rows as u64);
                if is_score { by.blank() } else { by.text(&shift.name) }.numbers([shift.psi(), shift.p()]);
                by.text(word(shift)).number(shift.outside_share()).end();
            }
        }
        let all = [("columns", columns.into()), ("bins", bins.into()), ("new_categories", new.into())];
        all.into_iter().chain(self.by.as_ref().map(|_| ("by", by.into()))).collect()
    }

    pub(super) fn section(&self, title: &str) -> Result<Section> {
        let by = self.by.as_ref().filter(|_| self.score.is_some()).map(|(column, all)| {
            let title = format!("The score's index by {}", quoted(column));
            let line = |own: &(String, Drift)| {
                (own.0.clone(), [ValueWithInterval::bare(own.1.score_psi().unwrap_or(f64::NAN))])
            };
            let bars = BarPlot { title: &title, subtitle: "Against all the training rows", axis: "psi", series: [""] };
            Ok((title.clone(), bars.draw(all.iter().map(line))?))
        });
        let mut columns = Vec::from_iter(self.used());
        columns.sort_by_key(|shift| !has_moved(shift));
        let score = self.score.iter().map(|score| plot(score, &format!("The score, as {}", score.name)));
        let plots = score.chain(by).chain(columns.into_iter().take(MOST_PLOTS).map(|shift| plot(shift, &shift.name)));
        Ok(Section::new(title, self.sentences(), self.tables()).with_plots(plots.collect::<Result<Vec<_>>>()?))
    }

    fn page<'a>(&self, warnings: &'a [String]) -> Result<Page<'a>> {
        let [data, trained_on] = &self.names;
        Ok(Page::new(format!("Drift of {data} from {trained_on}"), warnings, vec![self.section("")?]))
    }

    /// One page that needs no other file, with these warnings on it.
    pub fn html(&self, warnings: &[String]) -> Result<String> {
        self.page(warnings)?.html()
    }

    /// Writes that page. Gives any doubts about its plots.
    pub fn save(&self, path: impl Into<Destination>, warnings: &[String]) -> Result<Vec<Warning>> {
        self.page(warnings)?.save(path)
    }

    /// `psi` by column and `score_psi`, with the bins behind them in `columns` and `score`. With segments, `by` has the same for each.
    pub fn json(&self) -> Value {
        let column = |shift: &Shift| {
            let mut all = figures(shift);
            let [then, now] = shift.missing();
            all["missing"] = json!({"training": then, "now": now});
            let new: Map<_, _> =
                new_categories(shift).into_iter().map(|(name, rows)| (name.clone(), weight_json(rows))).collect();
            all["new_categories"] = new.into();
            all["used"] = json!(shift.is_used);
            all["outside_range"] = json!(shift.outside.as_ref().map(|outside| json!({
                "share": shift.outside_share(), "below": weight_json(outside.rows[0]), "above": weight_json(outside.rows[1]),
                "training": outside.range,
            })));
            (shift.name.clone(), all)
        };
        let score = self.score.as_ref().map(|shift| {
            let mut all = figures(shift);
            all["of"] = json!(shift.name);
            all
        });
        let mut all = json!({
            "rows": self.rows,
            "psi": self.psi().collect::<Value>(),
            "score_psi": self.score_psi(),
            "columns": self.columns.iter().map(column).collect::<Value>(),
            "score": score,
            "finding": self.sentences().join(" "),
        });
        if self.by.is_some() {
            all["by"] = self.segments().map(|(name, own)| (name, own.json())).collect();
        }
        all
    }
}
