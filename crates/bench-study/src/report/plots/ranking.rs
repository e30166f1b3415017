//! How well one class's probability ranks the rows, and how true it is.

use table_io::Result;
use table_io::words::quoted;

use super::axes::{Axes, AxisScale};
use super::canvas::{Canvas, Drawing, GREY, Marker, PALETTE, Pixel};
use crate::metrics::measure::{Levels, ThresholdCounts};
use crate::metrics::stats::ValueWithInterval;
use crate::model::evaluation::Evaluation;
use crate::model::evaluation::grades::Grading;
use crate::report::table::percent;

const WIDTH: f64 = 760.0;
const HEIGHT: f64 = 650.0;

struct Plot<'a> {
    title: String,
    subtitle: String,
    axes: [&'a str; 2],
    /// The axes run from 0 to these.
    tops: [f64; 2],
    /// What chance, or a perfect model, would give.
    guide: [Pixel; 2],
}

impl Plot<'_> {
    fn draw(&self, paint: impl FnOnce(&Canvas<'_>, Axes)) -> Result<Drawing> {
        Canvas::draw(WIDTH, HEIGHT, |canvas| {
            let [across, up] = self.tops.map(|top| [-0.02 * top, 1.02 * top]);
            let frame = Axes {
                x: AxisScale { values: across, pixels: [110.0, WIDTH - 30.0] },
                y: AxisScale { values: up, pixels: [HEIGHT - 80.0, 95.0] },
            };
            canvas.heading(&self.title, &self.subtitle);
            frame.y_axis(canvas, self.axes[1]);
            frame.x_axis(canvas, self.axes[0], 90.0);
            canvas.line(self.guide.map(|point| frame.at(point)), GREY, 2);
            paint(canvas, frame);
        })
    }

    /// With a dot where the model's own predictions lie.
    fn curve(&self, points: impl Iterator<Item = Pixel>, own: Option<Pixel>) -> Result<Drawing> {
        self.draw(|canvas, frame| {
            // Thinned to what can be seen, so that a million rows make no larger file than a thousand.
            let mut pixels: Vec<Pixel> = Vec::new();
            let mut points = points.map(|point| frame.at(point)).peekable();
            while let Some((x, y)) = points.next() {
                let has_moved = pixels.last().is_none_or(|last| (x - last.0).abs().max((y - last.1).abs()) >= 1.5);
                pixels.extend((has_moved || points.peek().is_none()).then_some((x, y)));
            }
            canvas.line(pixels, PALETTE[0], 3);
            own.into_iter().for_each(|point| canvas.marker(Marker::Series(3), frame.at(point), 8.0));
        })
    }
}

fn calibration(class: &str, levels: &Levels) -> Result<Drawing> {
    let points =
        levels.deciles().map(|decile| (decile.mean_probability, ValueWithInterval::share(decile.events, decile.rows)));
    let top = points.iter().fold(0.01_f64, |top, point| top.max(point.0).max(point.1.interval[1]));
    let plot = Plot {
        title: format!("Calibration of {class}"),
        subtitle: "Tenths of the rows, with 95% intervals. The grey line is perfect".to_owned(),
        axes: ["mean probability", "rate"],
        tops: [top; 2],
        guide: [(0.0, 0.0), (top, top)],
    };
    plot.draw(|canvas, frame| {
        canvas.line(points.map(|(probability, rate)| frame.at((probability, rate.value))), PALETTE[0], 2);
        for (probability, rate) in points {
            canvas.line(rate.interval.map(|end| frame.at((probability, end))), PALETTE[5], 3);
            canvas.marker(Marker::Series(0), frame.at((probability, rate.value)), 6.0);
        }
    })
}

/// The event rate among the approved rows against their share, with a mark at the model's own decisions.
pub fn approval_plot(class: &str, grading: &Grading, own: ThresholdCounts) -> Result<Drawing> {
    // The very best rows are too few for a rate.
    let curve = grading.curve().filter(|point| point.0 >= 0.02);
    let (rate, approved) = (own.events() / own.rows(), own.rows() - own.flagged());
    let mark = (approved > 0.0).then(|| (approved / own.rows(), own.false_negative / approved));
    let plot = Plot {
        title: format!("Approvals and the rate of {}", quoted(class)),
        subtitle: "From the best score down. Grey is all rows; the diamond is the predictions".to_owned(),
        axes: ["share approved", "rate among them"],
        tops: [1.0, curve.clone().chain(mark).map(|point| point.1).fold(rate.max(1e-6), f64::max)],
        guide: [(0.0, rate), (1.0, rate)],
    };
    plot.curve(curve, mark)
}

pub fn ranking_plots(evaluation: &Evaluation) -> Result<Vec<(&'static str, Drawing)>> {
    let Some(((class, levels), (at, _))) = evaluation.curves().zip(evaluation.ranking.as_ref()) else {
        return Ok(Vec::new());
    };
    let class = quoted(class);
    let own = evaluation.by_class[*at];
    let rate = levels.events / (levels.events + levels.others);
    let figure = |name: &str| evaluation.measure(name).map_or(f64::NAN, |figure| figure.0);
    let steps = || std::iter::once(levels.none_flagged()).chain(levels.steps().map(|step| step.1));
    let plot = |title: &str, lead: String, axes, guide| Plot {
        title: format!("{title} {class}"),
        subtitle: format!("{lead}. Grey is chance; the diamond is the predictions"),
        axes,
        tops: [1.0; 2],
        guide,
    };
    let diagonal = [(0.0, 0.0), (1.0, 1.0)];
    let level = [(0.0, rate), (1.0, rate)];
    let on_roc = |at: ThresholdCounts| (at.false_alarms(), at.recall());
    let on_gains = |at: ThresholdCounts| (at.flagged() / at.rows(), at.recall());
    let area = if evaluation.classes.len() == 2 {
        format!("Gini {:.3}", figure("gini"))
    } else {
        "Against the rest".to_owned()
    };
    let roc = plot("ROC curve of", area, ["false positive rate", "recall"], diagonal);
    let precision = plot(
        "Precision and recall of",
        format!("Average {:.3}", figure("average_precision")),
        ["recall", "precision"],
        level,
    );
    // In steps, as the average precision counts it.
    let stairs = steps()
        .zip(steps().skip(1))
        .flat_map(|(before, at)| [(before.recall(), at.precision()), (at.recall(), at.precision())]);
    let first_tenth = format!("First tenth {}", percent(levels.deciles()[0].captured));
    let gains = plot("Gains of", first_tenth, ["share of the rows, from the likeliest", "recall"], diagonal);
    Ok(vec![
        ("roc", roc.curve(steps().map(on_roc), Some(on_roc(own)))?),
        ("calibration", calibration(&class, levels)?),
        ("precision-recall", precision.curve(stairs, (own.flagged() > 0.0).then(|| (own.recall(), own.precision())))?),
        ("gains", gains.curve(steps().map(on_gains), Some(on_gains(own)))?),
    ])
}
