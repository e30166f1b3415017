//! Pictures of an additive model's tables.

use nb_core::{ColumnTable, PairTable, TableEntry, readable};
use plotters::style::{Color, RGBColor};
use table_io::Result;
use table_io::words::{counted, grouped, quoted};

use super::axes::{Axes, AxisScale, Legend, LegendKey, span};
use super::canvas::{Align, Canvas, Drawing, FAINT, GREY, INK, Marker, PALETTE, SMALL, TEXT, fitted, widest};
use super::fonts::width_of;
use crate::model::factors::{Factors, PairGroup, rows_of};

const WIDTH: f64 = 1200.0;
const LABEL_ROOM: f64 = 280.0;
const MOST_CATEGORIES: usize = 25;
const MOST_BINS: usize = 300;
/// The strip of rows under a numeric column has this many bars.
const SLOTS: usize = 80;
/// Every scale reaches this far, so that a column which does next to nothing looks flat.
const LEAST_REACH: f64 = 0.25;

pub struct Plotter<'a> {
    factors: &'a Factors<'a>,
    /// The classes that are drawn.
    series: Vec<usize>,
    /// Of two classes, the one that is not.
    against: Option<usize>,
    /// If the tables are means of contributions, the rows that those are from.
    pub sampled: Option<usize>,
    /// If it draws points, those that one unit of log odds is worth.
    pub points: Option<f64>,
}

fn rows_text(rows: f64) -> String {
    if rows < 10.0 { readable(rows) } else { grouped(rows.round()) }
}

/// Whether a few far values would squeeze most rows into a corner of an even scale.
fn is_skewed(cuts: &[f64], entries: &[TableEntry]) -> bool {
    let total: f64 = entries.iter().map(rows_of).sum();
    let cut_at = |share: f64| {
        let mut below = 0.0;
        let reached = entries.iter().position(|entry| {
            below += rows_of(entry);
            below >= share * total
        });
        cuts[reached.unwrap_or(0).min(cuts.len() - 1)]
    };
    cut_at(0.9) - cut_at(0.1) < 0.25 * (cuts[cuts.len() - 1] - cuts[0])
}

/// Spreads each bin's rows between its edges, in pixels.
fn draw_rows(canvas: &Canvas<'_>, edges: &[f64], entries: &[TableEntry], [bottom, top]: [f64; 2]) {
    let left = edges[0];
    let step = (edges[edges.len() - 1] - edges[0]) / SLOTS as f64;
    let rows_in = |slot: usize| -> f64 {
        let start = left + step * slot as f64;
        let end = left + step * (slot + 1) as f64;
        let share = |bin: &[f64]| {
            let high = bin[1].max(bin[0] + 1e-6);
            (high.min(end) - bin[0].max(start)).max(0.0) / (high - bin[0])
        };
        edges.windows(2).zip(entries).map(|(bin, entry)| share(bin) * rows_of(entry)).sum()
    };
    let heights: Vec<f64> = (0..SLOTS).map(rows_in).collect();
    let y = AxisScale { values: [0.0, heights.iter().copied().fold(1e-100, f64::max)], pixels: [bottom, top] };
    let corners = heights
        .iter()
        .enumerate()
        .flat_map(|(slot, &rows)| [slot, slot + 1].map(|end| (left + step * end as f64, y.at(rows))));
    canvas.shape(corners.chain([(edges[edges.len() - 1], bottom), (left, bottom)]), GREY.mix(0.45));
}

impl<'a> Plotter<'a> {
    /// Of two classes it draws the odds of `positive`, or else of the rarer.
    pub fn new(factors: &'a Factors<'a>, positive: Option<usize>) -> Self {
        let (series, against) = match factors.classes[..] {
            [commoner, rarer] if positive == Some(commoner) => (vec![commoner], Some(rarer)),
            [commoner, rarer] => (vec![rarer], Some(commoner)),
            _ => (factors.classes.iter().copied().take(PALETTE.len()).collect(), None),
        };
        Self { factors, series, against, sampled: None, points: None }
    }

    fn class(&self, series: usize) -> &str {
        &self.factors.schema.classes()[self.series[series]]
    }

    fn height(&self, logs: &[f64], series: usize) -> f64 {
        (logs[self.series[series]] - self.against.map_or(0.0, |other| logs[other])) * self.unit()
    }

    /// The height of one unit of log odds.
    fn unit(&self) -> f64 {
        self.points.map_or(1.0, |points| -points)
    }

    /// Two standard deviations between the bags, on either side.
    fn band(&self, entry: &TableEntry, series: usize) -> [f64; 2] {
        let classes = [self.series[series]].into_iter().chain(self.against);
        let spread: f64 = classes.filter_map(|class| entry.spread.get(class)).sum();
        [-2.0, 2.0].map(|times| self.height(&entry.logs, series) + times * spread * self.unit().abs())
    }

    /// What the bands are, if there are any.
    fn bands(column: &ColumnTable) -> Option<String> {
        (!column.missing.spread.is_empty()).then(|| "± 2 sd between bags".to_owned())
    }

    fn reach<'e>(&self, entries: impl Iterator<Item = &'e TableEntry>) -> [f64; 2] {
        let heights = entries.flat_map(|entry| (0..self.series.len()).flat_map(|series| self.band(entry, series)));
        span(heights.chain([-LEAST_REACH, LEAST_REACH].map(|end| end * self.unit())))
    }

    fn quantity(&self) -> &'static str {
        match self.against {
            Some(_) if self.points.is_some() => "points",
            Some(_) => "added to the log odds",
            None => "log factor",
        }
    }

    fn subtitle(&self, more: Option<String>) -> String {
        let what = match self.against {
            Some(_) if self.points.is_some() => format!("More points mean a lower chance of {}", quoted(self.class(0))),
            Some(_) => format!("What it adds to the log odds of {}", quoted(self.class(0))),
            None if self.series.len() < self.factors.classes.len() => {
                format!("What it adds to the log scores of the {} largest classes", self.series.len())
            }
            None => "What it adds to each class's log score".to_owned(),
        };
        let part = match self.sampled {
            Some(rows) => format!(", on average over {}", counted(rows, "row")),
            None if self.factors.tables.is_whole_model => String::new(),
            None => ", in the additive member only".to_owned(),
        };
        format!("{what}{part}{}", more.map(|more| format!("; {more}")).unwrap_or_default())
    }

    fn legend(&self) -> Legend {
        let named = (0..self.series.len()).filter(|_| self.against.is_none());
        Legend::new(
            named.map(|series| (LegendKey::Marker(Marker::Series(series)), self.class(series).to_owned())),
            WIDTH - 150.0,
        )
    }

    pub fn column(&self, column: &ColumnTable) -> Result<Drawing> {
        // Special values have no place on the axis of the numbers.
        let plain = column.cuts.as_ref().filter(|cuts| cuts.special().is_empty());
        plain.map_or_else(|| self.bars(column), |cuts| self.steps(column, cuts.points()))
    }

    fn steps(&self, column: &ColumnTable, cuts: &[f64]) -> Result<Drawing> {
        let name = self.factors.name(column.attribute);
        let temporal = self.factors.schema.attributes().get(column.attribute).and_then(|own| own.temporal());
        let missing = Some(&column.missing).filter(|entry| rows_of(entry) > 0.0);
        let [left, right] = [120.0, WIDTH - if missing.is_some() { 180.0 } else { 50.0 }];
        let by_bin = cuts.len() < 3 || is_skewed(cuts, &column.entries);
        let places: Vec<f64> = if by_bin { (1..=cuts.len()).map(|at| at as f64).collect() } else { cuts.to_vec() };
        let values = if by_bin {
            [0.0, column.entries.len() as f64]
        } else {
            // The outer bins have no end, so each is drawn at least as wide as its neighbour.
            let [low, high] = span(cuts.iter().copied());
            let last = cuts.len() - 1;
            [(2.0 * cuts[0] - cuts[1]).clamp(f64::MIN, low), (2.0 * cuts[last] - cuts[last - 1]).clamp(high, f64::MAX)]
        };
        let x = AxisScale { values, pixels: [left, right] };
        let edges: Vec<f64> =
            [left].into_iter().chain(places.iter().map(|&place| x.at(place))).chain([right]).collect();
        let (ticks, label) = if by_bin {
            let mut free = left - 40.0;
            let spaced = places.iter().zip(cuts).filter_map(|(&place, &cut)| {
                let text = temporal.map_or_else(|| readable(cut), |temporal| temporal.text(cut));
                let half = (width_of(&text, SMALL) / 2.0 + 15.0).max(45.0);
                (x.at(place) - half >= free && x.at(place) + half < right + 60.0).then(|| {
                    free = x.at(place) + half;
                    (place, text)
                })
            });
            (spaced.collect(), format!("{name} (uneven scale: the bins are drawn equally wide)"))
        } else {
            (x.ticks_by(temporal, 110.0), name.to_owned())
        };
        let y = AxisScale { values: self.reach(column.entries.iter().chain(missing)), pixels: [470.0, 100.0] };
        let legend = self.legend();
        Canvas::draw(WIDTH, 590.0 + legend.height + if self.against.is_some() { 0.0 } else { 45.0 }, |canvas| {
            canvas.heading(name, &self.subtitle(Self::bands(column)));
            Axes { x, y: AxisScale { pixels: [555.0, 100.0], ..y } }.x_axis_with(canvas, &label, ticks);
            Axes { x, y }.y_axis(canvas, self.quantity());
            canvas.line([(left, y.at(0.0)), (right, y.at(0.0))], GREY, 1);
            draw_rows(canvas, &edges, &column.entries, [555.0, 490.0]);
            canvas.coloured_text("rows", (left - 10.0, 525.0), SMALL, Align::Right, GREY);
            for (series, colour) in (0..self.series.len()).zip(PALETTE) {
                let level = |entry: &TableEntry| y.at(self.height(&entry.logs, series));
                let bins = edges.windows(2).zip(&column.entries);
                let edge = |side: usize| {
                    bins.clone().flat_map(move |(bin, entry)| {
                        [bin[0], bin[1]].map(|end| (end, y.at(self.band(entry, series)[side])))
                    })
                };
                if Self::bands(column).is_some() {
                    canvas.shape(edge(0).chain(edge(1).rev()), colour.mix(0.2));
                    missing.inspect(|entry| {
                        canvas.line(self.band(entry, series).map(|end| (right + 90.0, y.at(end))), colour, 2)
                    });
                }
                canvas.line(bins.flat_map(|(bin, entry)| [(bin[0], level(entry)), (bin[1], level(entry))]), colour, 3);
                missing
                    .iter()
                    .for_each(|entry| canvas.marker(Marker::Series(series), (right + 90.0, level(entry)), 8.0));
            }
            if let Some(entry) = missing {
                canvas.outline((right + 50.0, 100.0), (right + 130.0, 470.0), FAINT);
                canvas.line([(right + 50.0, y.at(0.0)), (right + 130.0, y.at(0.0))], GREY, 1);
                canvas.text("missing", (right + 90.0, 495.0), SMALL, Align::Centre);
                let rows = counted(readable(rows_of(entry).ceil()), "row");
                canvas.coloured_text(&rows, (right + 90.0, 520.0), SMALL, Align::Centre, GREY);
            }
            legend.draw(canvas, (left, 630.0));
        })
    }

    fn bars(&self, column: &ColumnTable) -> Result<Drawing> {
        let mut seen: Vec<&TableEntry> = column.entries.iter().filter(|entry| rows_of(entry) > 0.0).collect();
        let most = if column.cuts.is_some() { seen.len().min(MOST_BINS) } else { MOST_CATEGORIES };
        if column.cuts.is_none() || seen.len() > most {
            seen.sort_by(|a, b| rows_of(b).total_cmp(&rows_of(a)));
        }
        let some = (seen.len() > most).then(|| format!("the {most} commonest of {}", counted(seen.len(), "value")));
        let named = seen.iter().take(most).map(|&entry| (entry.label.clone(), entry));
        let missing = (rows_of(&column.missing) > 0.0).then(|| ("(missing)".to_owned(), &column.missing));
        let lines: Vec<(String, &TableEntry)> = named.chain(missing).collect();
        let thickness = if self.series.len() == 1 { 24.0 } else { 9.0 };
        let legend = self.legend();
        let pitch = thickness * self.series.len() as f64 + 14.0;
        let left = 40.0 + widest(lines.iter().map(|line| &line.0), TEXT, LABEL_ROOM);
        let right = WIDTH - 260.0;
        let bottom = 115.0 + pitch * lines.len() as f64;
        let x = AxisScale { values: self.reach(lines.iter().map(|line| line.1)), pixels: [left, right] };
        let most_rows = lines.iter().map(|line| rows_of(line.1)).fold(0.0, f64::max);
        Canvas::draw(WIDTH, bottom + 35.0 + legend.height + if self.against.is_some() { 0.0 } else { 45.0 }, |canvas| {
            canvas.heading(
                self.factors.name(column.attribute),
                &self.subtitle(some.into_iter().chain(Self::bands(column)).reduce(|a, b| a + "; " + &b)),
            );
            Axes { x, y: AxisScale { values: [0.0, 1.0], pixels: [bottom, 110.0] } }.x_axis(
                canvas,
                self.quantity(),
                110.0,
            );
            canvas.coloured_text("rows", (right + 40.0, 98.0), SMALL, Align::Left, GREY);
            for (at, (label, entry)) in lines.iter().enumerate() {
                let middle = 112.0 + pitch * (at as f64 + 0.5);
                canvas.line([left, right].map(|end| (end, middle - pitch / 2.0)), FAINT, 1);
                canvas.text(&fitted(label, TEXT, LABEL_ROOM), (left - 12.0, middle), TEXT, Align::Right);
                for (series, colour) in (0..self.series.len()).zip(PALETTE) {
                    let top = middle + thickness * (series as f64 - self.series.len() as f64 / 2.0);
                    let zero = x.at(0.0);
                    let end = x.at(self.height(&entry.logs, series));
                    canvas.block((zero.min(end), top), (zero.max(end), top + thickness - 1.0), colour);
                    if !entry.spread.is_empty() {
                        canvas.line(self.band(entry, series).map(|end| (x.at(end), top + thickness / 2.0)), INK, 2);
                    }
                }
                let end = right + 41.0 + 110.0 * rows_of(entry) / most_rows;
                canvas.block((right + 40.0, middle - 9.0), (end, middle + 9.0), GREY.mix(0.45));
                canvas.coloured_text(&rows_text(rows_of(entry)), (end + 8.0, middle), SMALL, Align::Left, GREY);
            }
            canvas.line([(x.at(0.0), 110.0), (x.at(0.0), bottom)], INK, 1);
            legend.draw(canvas, (120.0, bottom + 75.0));
        })
    }

    /// A heat map for each class that is drawn, one below the other.
    pub fn pair(&self, pair: &PairTable) -> Result<Drawing> {
        let [down, across] = [0, 1].map(|side| {
            self.factors.groups(pair, side).into_iter().filter(|group| group.rows > 0.0).collect::<Vec<PairGroup>>()
        });
        let names = pair.attributes.map(|attribute| self.factors.name(attribute));
        let height =
            |row: &PairGroup, column: &PairGroup, series| self.height(&pair.logs[row.number][column.number], series);
        let cells = down.iter().flat_map(|row| across.iter().map(move |column| (row, column)));
        let heights =
            cells.flat_map(|(row, column)| (0..self.series.len()).map(move |series| height(row, column, series)));
        let reach = heights.map(f64::abs).fold(LEAST_REACH * self.unit().abs(), f64::max);
        let colour = |height: f64| {
            let RGBColor(red, green, blue) = PALETTE[if height > 0.0 { 3 } else { 0 }];
            let mix = |full: u8| (255.0 + (f64::from(full) - 255.0) * height.abs() / reach).round() as u8;
            RGBColor(mix(red), mix(green), mix(blue))
        };
        let [row_room, column_room] =
            [&down, &across].map(|groups| widest(groups.iter().map(|group| &group.label), SMALL, LABEL_ROOM));
        let left = 70.0 + row_room;
        let right = WIDTH - 110.0;
        let wide = (right - left) / across.len() as f64;
        let tall = (360.0 / down.len() as f64).clamp(22.0, 70.0).round();
        let is_level = column_room < wide - 6.0;
        let grid = tall * down.len() as f64;
        let panel = 85.0 + grid + if is_level { 36.0 } else { column_room + 16.0 } + 40.0;
        let key = |share: f64| (LegendKey::Patch(colour(share * reach), 1.0), format!("{:+.2}", share * reach));
        let legend = Legend::new([-1.0, -0.5, 0.5, 1.0].map(key), WIDTH - 150.0);
        let most_rows = |groups: &[PairGroup]| groups.iter().map(|group| group.rows).fold(0.0, f64::max);
        Canvas::draw(WIDTH, 85.0 + panel * self.series.len() as f64 + legend.height, |canvas| {
            let more = "beyond each column's own effect; grey bars are rows".to_owned();
            canvas.heading(&names.join(" with "), &self.subtitle(Some(more)));
            for series in 0..self.series.len() {
                let top = 170.0 + panel * series as f64;
                if self.against.is_none() {
                    canvas.text(&fitted(self.class(series), TEXT, right - left), (left, top - 68.0), TEXT, Align::Left);
                }
                for (at, row) in down.iter().enumerate() {
                    let y = top + tall * at as f64;
                    canvas.text(
                        &fitted(&row.label, SMALL, LABEL_ROOM),
                        (left - 10.0, y + tall / 2.0),
                        SMALL,
                        Align::Right,
                    );
                    for (at, column) in across.iter().enumerate() {
                        let x = left + wide * at as f64;
                        canvas.block((x, y), (x + wide, y + tall), colour(height(row, column, series)));
                    }
                    let end = right + 7.0 + 70.0 * row.rows / most_rows(&down);
                    canvas.block((right + 6.0, y + 2.0), (end, y + tall - 2.0), GREY.mix(0.45));
                }
                for (at, column) in across.iter().enumerate() {
                    let x = left + wide * at as f64;
                    let label = fitted(&column.label, SMALL, LABEL_ROOM);
                    let (below, align) = if is_level { (20.0, Align::Centre) } else { (10.0, Align::Hanging) };
                    canvas.text(&label, (x + wide / 2.0, top + grid + below), SMALL, align);
                    let end = top - 7.0 - 42.0 * column.rows / most_rows(&across);
                    canvas.block((x + 2.0, end), (x + wide - 2.0, top - 6.0), GREY.mix(0.45));
                }
                canvas.outline((left, top), (right, top + grid), GREY);
                canvas.text(&fitted(names[0], TEXT, grid + 100.0), (30.0, top + grid / 2.0), TEXT, Align::Upwards);
                canvas.text(
                    &fitted(names[1], TEXT, right - left),
                    (left.midpoint(right), top + panel - 105.0),
                    TEXT,
                    Align::Centre,
                );
            }
            legend.draw(canvas, (left, 85.0 + panel * self.series.len() as f64));
        })
    }
}
