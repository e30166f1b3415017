//! One or two figures for each of some lines, as bars with their intervals.

use table_io::Result;
use table_io::words::counted;

use super::axes::{Axes, AxisScale, Legend, LegendKey, span};
use super::canvas::{Align, Canvas, Drawing, INK, PALETTE, SMALL, fitted, widest};
use crate::metrics::stats::ValueWithInterval;

const WIDTH: f64 = 760.0;
const LABEL_ROOM: f64 = 270.0;
const TOP: f64 = 95.0;
const BAR: f64 = 14.0;
const MOST_LINES: usize = 40;

pub struct BarPlot<'a, const SERIES: usize> {
    pub title: &'a str,
    pub subtitle: &'a str,
    pub axis: &'a str,
    pub series: [&'a str; SERIES],
}

impl<const SERIES: usize> BarPlot<'_, SERIES> {
    /// A figure that is NaN gets no bar.
    pub fn draw(&self, lines: impl IntoIterator<Item = (String, [ValueWithInterval; SERIES])>) -> Result<Drawing> {
        let mut lines = Vec::from_iter(lines);
        let some =
            (lines.len() > MOST_LINES).then(|| format!("; the first {MOST_LINES} of {}", counted(lines.len(), "line")));
        lines.truncate(MOST_LINES);
        let (left, right) = (36.0 + widest(lines.iter().map(|line| &line.0), SMALL, LABEL_ROOM), WIDTH - 36.0);
        let pitch = (BAR * SERIES as f64 + 10.0).max(28.0);
        let bottom = TOP + pitch * lines.len() as f64;
        let ends = lines.iter().flat_map(|line| line.1).flat_map(|own| [own.value, own.interval[0], own.interval[1]]);
        let x = AxisScale { values: span(ends.filter(|end| end.is_finite()).chain([0.0])), pixels: [left, right] };
        let keys = self.series.iter().zip(PALETTE).filter(|_| SERIES > 1);
        let legend =
            Legend::new(keys.map(|(name, colour)| (LegendKey::Patch(colour, 1.0), (*name).to_owned())), right - left);
        Canvas::draw(WIDTH, bottom + 72.0 + legend.height, |canvas| {
            canvas.heading(self.title, &format!("{}{}", self.subtitle, some.unwrap_or_default()));
            Axes { x, y: AxisScale { values: [0.0, 1.0], pixels: [bottom, TOP] } }.x_axis(canvas, self.axis, 80.0);
            for (at, (label, figures)) in lines.iter().enumerate() {
                let middle = TOP + pitch * (at as f64 + 0.5);
                canvas.text(&fitted(label, SMALL, LABEL_ROOM), (left - 12.0, middle), SMALL, Align::Right);
                for (series, figure) in figures.iter().enumerate().filter(|own| own.1.value.is_finite()) {
                    let top = middle + BAR * (series as f64 - SERIES as f64 / 2.0);
                    let [from, to] = [f64::min, f64::max].map(|end| x.at(end(0.0, figure.value)));
                    canvas.block((from, top), (to, top + BAR - 1.0), PALETTE[series]);
                    if figure.interval[0].is_finite() {
                        canvas.line(figure.interval.map(|end| (x.at(end), top + BAR / 2.0)), INK, 2);
                    }
                }
            }
            canvas.line([(x.at(0.0), TOP), (x.at(0.0), bottom)], INK, 1);
            legend.draw(canvas, (left, bottom + 70.0));
        })
    }
}
