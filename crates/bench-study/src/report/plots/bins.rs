//! A column's bins, one below the other: their rows by class, their event rates and their weights of evidence.

use table_io::Result;

use super::axes::{Axes, AxisScale, Legend, LegendKey, span};
use super::canvas::{Align, Canvas, Drawing, GREY, INK, Marker, PALETTE, SMALL, fitted, widest};
use crate::explore::bin_tables::{BinLine, BinTables, ColumnBins};
use crate::report::table::points_text;

const WIDTH: f64 = 1200.0;
const LABEL_ROOM: f64 = 330.0;
const STEP: f64 = 32.0;
const TOP: f64 = 34.0;
const MOST_BINS: usize = 40;

fn middle(line: usize) -> f64 {
    TOP + STEP * (line as f64 + 0.5)
}

/// Bars of the weights of evidence between these pixels, and any points to their right.
fn draw_evidence(canvas: &Canvas<'_>, lines: &[BinLine], [left, right]: [f64; 2], bottom: f64) {
    let has_points = lines.iter().any(|line| !line.points.is_nan());
    let values = span(lines.iter().map(|line| line.woe).chain([-0.1, 0.1]));
    let x = AxisScale { values, pixels: [left, if has_points { right - 70.0 } else { right }] };
    Axes { x, y: AxisScale { values: [0.0, 1.0], pixels: [bottom, TOP] } }.x_axis(canvas, "woe", 60.0);
    for (at, line) in lines.iter().enumerate() {
        let [from, to] = [line.woe.min(0.0), line.woe.max(0.0)].map(|end| x.at(end));
        canvas.block((from, middle(at) - 11.0), (to, middle(at) + 11.0), PALETTE[usize::from(line.woe < 0.0)]);
        canvas.text(&points_text(line.points), (right + 20.0, middle(at)), SMALL, Align::Right);
    }
    canvas.line([(x.at(0.0), TOP - 4.0), (x.at(0.0), bottom)], INK, 1);
    if has_points {
        canvas.coloured_text("points", (right + 20.0, TOP - 16.0), SMALL, Align::Right, GREY);
    }
}

pub fn bin_plot(tables: &BinTables, column: &ColumnBins) -> Result<Drawing> {
    let lines = &column.lines[..column.lines.len().min(MOST_BINS)];
    let left = 36.0 + widest(lines.iter().map(|line| &line.label), SMALL, LABEL_ROOM);
    let bottom = TOP + STEP * lines.len() as f64;
    let classes = &tables.classes;
    let right = WIDTH - 40.0;
    let series = classes.len().min(PALETTE.len());
    // The event has the same colour whichever class it is.
    let colour =
        |class: usize| PALETTE[tables.event.map_or(class.min(series - 1), |event| usize::from(class == event))];
    let name = |class: usize| match classes.len() - class {
        rest if rest > 1 && class + 1 == series => format!("{rest} other classes"),
        _ => classes[class].clone(),
    };
    let legend =
        Legend::new((0..series).map(|class| (LegendKey::Patch(colour(class), 1.0), name(class))), right - left);
    let frame = |most: f64, pixels| Axes {
        x: AxisScale { values: [0.0, 1.05 * most], pixels },
        y: AxisScale { values: [0.0, 1.0], pixels: [bottom, TOP] },
    };
    let panel = (right - left - 120.0) / 3.0;
    Canvas::draw(WIDTH, bottom + 66.0 + legend.height, |canvas| {
        let split = if tables.event.is_some() { left + 0.9 * panel } else { right };
        let rows = frame(lines.iter().map(|line| line.rows).fold(f64::MIN_POSITIVE, f64::max), [left, split]);
        rows.x_axis(canvas, "rows", 90.0);
        for (at, line) in lines.iter().enumerate() {
            let y = middle(at);
            let mut before = 0.0;
            canvas.text(&fitted(&line.label, SMALL, LABEL_ROOM), (left - 12.0, y), SMALL, Align::Right);
            for (class, &count) in line.by_class.iter().enumerate().filter(|part| *part.1 > 0.0) {
                canvas.block((rows.x.at(before), y - 11.0), (rows.x.at(before + count), y + 11.0), colour(class));
                before += count;
            }
        }
        if lines.len() < column.lines.len() {
            let note = format!("the first {} of {} bins", lines.len(), column.lines.len());
            canvas.coloured_text(&note, (left, TOP - 16.0), SMALL, Align::Left, GREY);
        }
        if tables.event.is_some() {
            let highest = lines.iter().map(|line| line.rate).fold(tables.rate, f64::max);
            let rates = frame(100.0 * highest, [split + 60.0, split + 60.0 + 0.9 * panel]);
            draw_evidence(canvas, lines, [right - 1.2 * panel, right], bottom);
            rates.x_axis(canvas, "event rate, %", 60.0);
            let overall = rates.x.at(100.0 * tables.rate);
            canvas.line([(overall, TOP - 4.0), (overall, bottom)], GREY, 2);
            canvas.coloured_text("all rows", (overall, TOP - 16.0), SMALL, Align::Centre, GREY);
            let points = |count: usize| {
                let filled = lines.iter().enumerate().take(count).filter(|line| line.1.rows > 0.0);
                filled.map(|(at, line)| (rates.x.at(100.0 * line.rate), middle(at)))
            };
            // Only intervals have an order for a line to follow.
            canvas.line(points(column.intervals), INK, 2);
            points(lines.len()).for_each(|point| canvas.marker(Marker::Series(1), point, 6.0));
        }
        legend.draw(canvas, (left, bottom + 66.0));
    })
}
