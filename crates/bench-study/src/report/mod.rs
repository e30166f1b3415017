//! Renderers: they read a summary or an explanation, and compute no result of their own.

pub(crate) mod arithmetic;
mod bins;
mod comparison;
mod description;
mod drift;
mod evaluation;
pub(crate) mod evidence;
pub(crate) mod finding;
mod html;
mod latex;
pub(crate) mod marks;
mod page;
mod paper;
pub(crate) mod plots;
mod summary_sheets;
pub(crate) mod table;
pub(crate) mod tables;
mod test_tables;
mod trial_sheets;

use rayon::prelude::*;
use table_io::{Csv, Frame, FrameRows, Result, Warning};

use crate::files::staged::Staged;
use crate::study::experiment::Plan;
use crate::study::store::{Folder, TrialStore};
use crate::study::summary::{Summary, read_trials};
use summary_sheets::SHEETS;
use table::Table;
use trial_sheets::TrialSheet;

/// The style that every page starts from.
pub const SHARED_CSS: &str = include_str!("../../templates/shared.css");

/// The outputs of every study, whose names are checked before any work starts.
pub const CERTAIN_FILES: [&str; 6] =
    ["trials.csv", "summary.csv", "summary.md", "summary.tex", "report.html", "timings.csv"];

/// So many files are kept open until they are synced together, and macOS allows a process 256.
const FILES_AT_ONCE: usize = 128;

fn markdown(summary: &Summary, finding: &[String], tables: &[Table]) -> String {
    let paragraphs = std::iter::once(finding::design(&summary.plan))
        .chain(finding.iter().cloned())
        .map(|sentence| table::markdown_text(&sentence) + "\n");
    let heading = format!("# {}\n", table::markdown_text(&summary.plan.name));
    std::iter::once(heading).chain(paragraphs).chain(tables.iter().map(Table::markdown)).collect::<Vec<_>>().join("\n")
}

fn csv_text(sheet: &FrameRows) -> String {
    let mut csv = Csv::default();
    sheet.write_to(&mut csv);
    csv.text
}

/// The names of a study's sheets.
pub fn sheet_names(plan: &Plan) -> impl Iterator<Item = &'static str> {
    TrialSheet::of(plan).into_iter().map(TrialSheet::name).chain(SHEETS.map(|sheet| sheet.0))
}

pub fn sheet(summary: &Summary, store: &mut dyn TrialStore, name: &str) -> Result<Option<Frame>> {
    let plan = &summary.plan;
    let Some(kind) = TrialSheet::of(plan).into_iter().find(|kind| kind.name() == name) else {
        return Ok(SHEETS.iter().find(|sheet| sheet.0 == name).map(|sheet| sheet.1(summary).into()));
    };
    let mut sheet: FrameRows = kind.header(plan);
    let render = |row: &_, lines: &mut FrameRows| kind.render(plan, row, lines);
    read_trials(plan, store, render, |_, lines| {
        sheet.append(lines);
        Ok(())
    })?;
    Ok(Some(sheet.into()))
}

/// The report as one page.
pub fn page(summary: &Summary) -> Result<String> {
    let figures = plots::of_study(summary);
    let drawings: Vec<plots::Drawing> = figures.par_iter().map(|figure| (figure.draw)()).collect::<Result<_>>()?;
    html::page(summary, &finding::sentences(summary), &tables::of_study(summary), &figures, &drawings)
}

/// Writes every table, plot and page of a study whose trials are all stored.
pub fn write(plan: &Plan, store: &mut dyn TrialStore, folder: &mut Folder) -> Result<(Summary, Vec<Warning>)> {
    let kinds = TrialSheet::of(plan);
    let mut names = Vec::new();
    let mut staged = Vec::new();
    for kind in &kinds {
        let name = format!("{}.csv", kind.name());
        let mut file = folder.stage(&name)?;
        file.write(kind.header::<Csv>(plan).text.as_bytes())?;
        names.push(name);
        staged.push(file);
    }
    let render = |row: &_, texts: &mut Vec<Csv>| {
        texts.resize_with(kinds.len(), Csv::default);
        kinds.iter().zip(texts).for_each(|(kind, csv)| kind.render(plan, row, csv));
    };
    let append =
        |texts: Vec<Csv>| staged.iter_mut().zip(texts).try_for_each(|(file, csv)| file.write(csv.text.as_bytes()));
    let summary = Summary::build(plan, store, render, append)?;
    let warnings = write_summary(&summary, folder, names, staged)?;
    Ok((summary, warnings))
}

/// `staged` are the files of the `names` so far, which appear together with the rest.
fn write_summary(
    summary: &Summary,
    folder: &mut Folder,
    mut names: Vec<String>,
    mut staged: Vec<Staged>,
) -> Result<Vec<Warning>> {
    let finding = finding::sentences(summary);
    let tables = tables::of_study(summary);
    let figures = plots::of_study(summary);
    let sheets = SHEETS.iter().map(|(name, make)| (name, make(summary))).filter(|sheet| !sheet.1.is_empty());
    let mut texts: Vec<(String, String)> =
        sheets.map(|(name, sheet)| (format!("{name}.csv"), csv_text(&sheet))).collect();
    texts.push(("summary.md".to_owned(), markdown(summary, &finding, &tables)));
    texts.push(("summary.tex".to_owned(), latex::document(&summary.plan.name, &tables)));
    texts.extend(tables.iter().map(|table| (format!("tables/{}.tex", table.file), latex::floats(table).join("\n"))));
    names.extend(texts.iter().map(|file| file.0.clone()).chain(["report.html".to_owned()]));
    names.extend(
        figures.iter().flat_map(|figure| ["svg", "png", "pdf"].map(|ending| format!("plots/{}.{ending}", figure.name))),
    );
    folder.claim(&names)?;

    let stage = |name: &str, bytes: &[u8]| folder.stage(name).and_then(|mut file| file.write(bytes).map(|()| file));
    let draw = |figure: &plots::Figure<'_>| {
        let drawing = (figure.draw)()?;
        let [png, pdf] = drawing.png_and_pdf()?;
        let file = |ending: &str, bytes: &[u8]| stage(&format!("plots/{}.{ending}", figure.name), bytes);
        let files = [file("svg", drawing.svg.as_bytes())?, file("png", &png)?, file("pdf", &pdf)?];
        Ok((drawing, files))
    };
    let mut drawings = Vec::new();
    for batch in figures.chunks(FILES_AT_ONCE / 3) {
        let (drawn, files): (Vec<_>, Vec<_>) = batch.par_iter().with_max_len(1).map(draw).collect::<Result<_>>()?;
        drawings.extend(drawn);
        Staged::finish_all(files.into_iter().flatten().collect())?;
    }
    texts.push(("report.html".to_owned(), html::page(summary, &finding, &tables, &figures, &drawings)?));
    for (name, text) in &texts {
        if staged.len() == FILES_AT_ONCE {
            Staged::finish_all(std::mem::take(&mut staged))?;
        }
        staged.push(stage(name, text.as_bytes())?);
    }
    Staged::finish_all(staged)?;
    folder.keep_only(&names)?;
    Ok(plots::Drawing::warnings(&drawings))
}
