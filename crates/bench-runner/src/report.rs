//! Renderers: they read a summary or an explanation, and compute no result of their own.

pub mod arithmetic;
pub mod csv_text;
pub mod finding;
mod html;
mod latex;
pub mod plots;
mod summary_csv;
pub mod table;
pub mod tables;
mod trial_csv;

use std::path::Path;

use rayon::prelude::*;
use table::Table;
use trial_csv::TrialFiles;

use crate::error::Result;
use crate::experiment::Plan;
use crate::store::{Folder, Stored};
use crate::summary::Summary;
use crate::words::printable;

/// The outputs of every study, whose names are checked before any work starts.
pub const CERTAIN_FILES: [&str; 6] =
    ["trials.csv", "summary.csv", "summary.md", "summary.tex", "report.html", "timings.csv"];

/// What a finished report tells its user.
pub struct Outcome {
    pub text: String,
    pub failures: u64,
}

fn markdown(summary: &Summary<'_>, finding: &[String], tables: &[Table]) -> String {
    let paragraphs = std::iter::once(finding::design(summary.plan))
        .chain(finding.iter().cloned())
        .map(|sentence| table::markdown_text(&sentence) + "\n");
    let heading = format!("# {}\n", table::markdown_text(&summary.plan.name));
    std::iter::once(heading).chain(paragraphs).chain(tables.iter().map(Table::markdown)).collect::<Vec<_>>().join("\n")
}

/// Writes every table, plot and page of a study whose trials are all stored.
pub fn write(plan: &Plan, folder: &mut Folder, root: &Path) -> Result<Outcome> {
    let mut stored = Stored::scan(&folder.work(), plan)?;
    stored.check_whole(plan, root)?;
    let trial_files = TrialFiles::new(plan);
    let mut staged = Vec::new();
    for (name, header) in trial_files.names_and_headers() {
        staged.push(folder.stage(name)?);
        staged.last_mut().map_or(Ok(()), |file| file.write(header.as_bytes()))?;
    }
    let append =
        |texts: Vec<String>| staged.iter_mut().zip(texts).try_for_each(|(file, text)| file.write(text.as_bytes()));
    let summary = Summary::build(plan, &mut stored, |row, texts| trial_files.render(row, texts), append)?;

    let (finding, tables, figures) =
        (finding::sentences(&summary), tables::of_study(&summary), plots::of_study(&summary));
    let mut texts = summary_csv::files(&summary);
    texts.push(("summary.md", markdown(&summary, &finding, &tables)));
    texts.push(("summary.tex", latex::document(&plan.name, &tables)));
    let plain_names = trial_files
        .names_and_headers()
        .map(|file| file.0)
        .chain(texts.iter().map(|file| file.0))
        .chain(["report.html"]);
    let names: Vec<String> = plain_names
        .map(str::to_owned)
        .chain(figures.iter().flat_map(|figure| ["svg", "png"].map(|ending| format!("plots/{}.{ending}", figure.name))))
        .collect();
    folder.claim(&names)?;

    let draw = |figure: &plots::Figure<'_>| {
        let drawing = (figure.draw)()?;
        folder.stage(&format!("plots/{}.svg", figure.name))?.finish_with(drawing.svg.as_bytes())?;
        folder.stage(&format!("plots/{}.png", figure.name))?.finish_with(&drawing.png()?)?;
        Ok(drawing)
    };
    let drawings: Vec<plots::Drawing> = figures.par_iter().with_max_len(1).map(draw).collect::<Result<_>>()?;
    texts.push(("report.html", html::page(&summary, &finding, &tables, &figures, &drawings)?));
    texts.iter().try_for_each(|(name, text)| folder.stage(name)?.finish_with(text.as_bytes()))?;
    staged.into_iter().try_for_each(crate::store::Staged::finish)?;
    folder.keep_only(&names)?;

    let shown = tables.iter().filter(|table| table.on_terminal).map(Table::text);
    let text = shown.chain(finding.iter().map(|sentence| printable(sentence) + "\n")).collect::<Vec<_>>().join("\n");
    Ok(Outcome { text, failures: summary.failures() })
}
