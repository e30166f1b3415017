//! Figures: drawn once as SVG, and rendered from that to PNG.

mod axes;
mod bars;
mod bins;
mod boxes;
mod canvas;
mod columns;
mod contributions;
mod curves;
mod factors;
mod fonts;
mod grids;
mod pdf;
mod ranking;
mod ranks;

pub use bars::BarPlot;
pub use bins::bin_plot;
pub use canvas::Drawing;
pub use columns::column_histogram;
pub use contributions::{Swarm, Waterfall, summary_plot};
pub use factors::Plotter;
pub use ranking::{approval_plot, ranking_plots};
pub use ranks::critical_difference;

use table_io::Result;

use crate::files::staged::file_names;
use crate::study::summary::Summary;

/// The overview has a panel for each of at most this many datasets; more get a table of colours.
const MOST_PANELS: usize = 9;
const COLUMNS_A_FIGURE: usize = 18;
/// Further columns are in `stability.csv` only.
const MOST_STABILITY_FIGURES: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Topic {
    Overview,
    ByRatio,
    Distribution,
    Ranks,
    Confusion,
    Calibration,
    Stability,
}

impl Topic {
    pub const ALL: [Self; 7] = [
        Self::Overview,
        Self::ByRatio,
        Self::Distribution,
        Self::Ranks,
        Self::Confusion,
        Self::Calibration,
        Self::Stability,
    ];

    /// Its title, and how to read its figures.
    pub fn heading(self) -> (&'static str, &'static str) {
        match self {
            Self::Overview => ("Overview", "Every dataset in one picture."),
            Self::ByRatio => (
                "Accuracy by ratio",
                "Lines are means. A band holds the central 95% of single splits, and is drawn for up to three pipelines.",
            ),
            Self::Distribution => ("Distributions", "The scores of single splits."),
            Self::Ranks => {
                ("Critical difference", "A thick bar joins pipelines that Nemenyi's test cannot tell apart at 5%.")
            }
            Self::Confusion => (
                "Confusion matrices",
                "The best pipeline on each dataset, over all its splits. confusion.csv has every pipeline.",
            ),
            Self::Calibration => (
                "Calibration",
                "Points below the diagonal are overconfident. A point's size shows its share of the predictions.",
            ),
            Self::Stability => (
                "Where the cuts fall",
                "Each strip spans a column's 1st to 99th percentile, over up to 100 splits. The figure beside it is the agreement between splits.",
            ),
        }
    }
}

pub struct Figure<'a> {
    /// Its file name, without folder and ending.
    pub name: String,
    pub topic: Topic,
    pub draw: Box<dyn Fn() -> Result<Drawing> + Send + Sync + 'a>,
}

fn has_curves(summary: &Summary) -> bool {
    summary.ratios() > 1 || summary.cells.iter().any(|cell| cell.published.is_some())
}

pub fn overview(summary: &Summary) -> Result<Drawing> {
    let as_panels = has_curves(summary) && summary.plan.datasets.len() <= MOST_PANELS;
    if as_panels { curves::overview(summary) } else { grids::overview(summary) }
}

pub fn of_study<'a>(summary: &'a Summary) -> Vec<Figure<'a>> {
    let plan = &summary.plan;
    let mut figures = Vec::new();
    let mut add = |topic: Topic, name: String, draw: Box<dyn Fn() -> Result<Drawing> + Send + Sync + 'a>| {
        figures.push(Figure { name, topic, draw })
    };
    let by_ratio = has_curves(summary);
    add(Topic::Overview, "overview".to_owned(), Box::new(move || overview(summary)));
    if let Some((ranking, omnibus)) = summary.ranking.as_ref().and_then(|ranking| Some((ranking, ranking.omnibus?))) {
        add(
            Topic::Ranks,
            "critical-difference".to_owned(),
            Box::new(move || critical_difference(ranking, omnibus.critical_difference, plan.rank_by.title())),
        );
    }
    for (dataset, name) in file_names(plan.datasets.iter().map(|dataset| dataset.name.as_str())).into_iter().enumerate()
    {
        if by_ratio {
            add(Topic::ByRatio, format!("accuracy-{name}"), Box::new(move || curves::by_ratio(summary, dataset)));
        }
        add(
            Topic::Distribution,
            format!("distribution-{name}"),
            Box::new(move || boxes::distribution(summary, dataset)),
        );
        if let Some(&best) = summary
            .best_first(dataset)
            .first()
            .or(summary.best_over(&[dataset]).iter().find(|&&at| summary.main_cell(dataset, at).trials > 0))
        {
            add(
                Topic::Confusion,
                format!("confusion-{name}"),
                Box::new(move || grids::confusion(summary, dataset, best)),
            );
        }
        if summary.honest_pipelines().any(|pipeline| !summary.main_cell(dataset, pipeline).calibration.is_empty()) {
            add(
                Topic::Calibration,
                format!("calibration-{name}"),
                Box::new(move || curves::calibration(summary, dataset)),
            );
        }
        let columns =
            if summary.distinct_binnings(dataset).is_empty() { 0 } else { plan.datasets[dataset].numeric.len() };
        for (page, first) in (0..columns).step_by(COLUMNS_A_FIGURE).take(MOST_STABILITY_FIGURES).enumerate() {
            add(
                Topic::Stability,
                format!("cuts{}-{name}", page + 1),
                Box::new(move || columns::stability(summary, dataset, first..columns.min(first + COLUMNS_A_FIGURE))),
            );
        }
    }
    figures
}
