use std::path::PathBuf;

use foldhash::HashMap;
use serde_json::{Map, Value, json};

use super::shared::{Format, print_blocks, print_json};
use crate::config::LEAKY_SUFFIX;
use crate::error::{Error, Result};
use crate::input::{ReadOptions, Reader, Source};
use crate::report::{finding, plots, tables};
use crate::stats::{Comparison, PairTest};
use crate::store::write_file;
use crate::words::{printable, quoted};
use crate::{limits, terminal};

#[derive(clap::Args)]
pub struct Args {
    /// A table with the columns dataset, pipeline and score, and one row for each pair
    scores: PathBuf,
    /// The column that holds the scores
    #[arg(long, value_name = "COLUMN", default_value = "score")]
    score: String,
    /// Rank the lowest score first, as for a loss
    #[arg(long)]
    lower_is_better: bool,
    /// Draw the critical-difference diagram into this folder
    #[arg(long, value_name = "DIR")]
    plot: Option<PathBuf>,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    options: ReadOptions,
}

/// Names, numbered in order of first appearance.
#[derive(Default)]
struct Names {
    list: Vec<String>,
    numbers: HashMap<String, usize>,
}

impl Names {
    fn number(&mut self, name: &str) -> usize {
        *self.numbers.entry(name.to_owned()).or_insert_with(|| {
            self.list.push(name.to_owned());
            self.list.len() - 1
        })
    }
}

/// The pipelines, and each one's score on each dataset.
fn read(args: &Args) -> Result<(Vec<String>, Vec<Vec<f64>>)> {
    let source = Source::from_argument(&args.scores);
    let (file, mut reader) = (source.name(), Reader::open(&source, &args.options)?);
    let cells = if args.options.no_header && reader.columns().count() == 3 {
        [0, 1, 2]
    } else {
        [reader.cell_of("dataset")?, reader.cell_of("pipeline")?, reader.cell_of(&args.score)?]
    };
    let (mut datasets, mut pipelines, mut scores) = (Names::default(), Names::default(), HashMap::default());
    let mut has_leaky = false;
    reader.for_each_batch(|batch| {
        (0..batch.rows()).try_for_each(|row| {
            let ([dataset, pipeline, score], fault) =
                (cells.map(|cell| batch.cell(row, cell)), |message: String| Error::at(&file, batch.line(row), message));
            if pipeline.ends_with(LEAKY_SUFFIX) {
                has_leaky = true;
                return Ok(());
            }
            let number = args.options.number(score).filter(|number| number.is_finite());
            let number = number.ok_or_else(|| {
                fault(format!("column {}: {} is not a score; write a number", cells[2] + 1, quoted(score)))
            })?;
            match scores.insert((pipelines.number(pipeline), datasets.number(dataset)), number) {
                Some(_) => Err(fault(format!(
                    "{} has a second score on {}; average them first",
                    quoted(pipeline),
                    quoted(dataset)
                ))),
                None if pipelines.list.len() > limits::PIPELINES => {
                    Err(fault(format!("there are more than the limit of {} pipelines", limits::PIPELINES)))
                }
                None => Ok(()),
            }
        })
    })?;
    if has_leaky {
        terminal::warn(&[format!("{file}: the leaky pipelines are left out, as from every ranking")]);
    }
    if pipelines.list.len() < 2 {
        return Err(Error::in_file(&file, "a comparison needs at least two pipelines"));
    }
    let score = |pipeline: usize, dataset: usize| {
        let absent = || {
            Error::in_file(
                &file,
                format_args!(
                    "{} has no score on {}; add it, or remove one of the two",
                    quoted(&pipelines.list[pipeline]),
                    quoted(&datasets.list[dataset])
                ),
            )
        };
        scores.get(&(pipeline, dataset)).copied().ok_or_else(absent)
    };
    let table = (0..pipelines.list.len())
        .map(|pipeline| (0..datasets.list.len()).map(|dataset| score(pipeline, dataset)).collect())
        .collect::<Result<_>>()?;
    Ok((pipelines.list, table))
}

fn as_json(comparison: &Comparison, sentences: &[String]) -> Value {
    let by_pipeline = |figures: &[f64]| {
        comparison.names.iter().cloned().zip(figures.iter().map(|figure| json!(figure))).collect::<Map<_, _>>()
    };
    let pair = |pair: &PairTest| {
        let (test, p_holm) = pair.wilcoxon.unzip();
        json!({
            "a": comparison.names[pair.a], "b": comparison.names[pair.b], "statistic": test.map(|test| test.statistic), "p": test.map(|test| test.p), "p_holm": p_holm,
            "wins": pair.record[0], "ties": pair.record[1], "losses": pair.record[2],
        })
    };
    json!({
        "datasets": comparison.datasets,
        "mean_ranks": by_pipeline(&comparison.mean_ranks),
        "mean_scores": by_pipeline(&comparison.mean_scores),
        "friedman": comparison.omnibus.map(|omnibus| omnibus.friedman),
        "iman_davenport": comparison.omnibus.map(|omnibus| omnibus.iman_davenport),
        "critical_difference": comparison.omnibus.map(|omnibus| omnibus.critical_difference),
        "pairs": comparison.pairs.iter().map(pair).collect::<Vec<_>>(),
        "finding": sentences.join(" "),
    })
}

pub fn run(args: &Args) -> Result<()> {
    let (names, scores) = read(args)?;
    if !args.lower_is_better && ["loss", "brier", "error"].iter().any(|word| args.score.to_lowercase().contains(word)) {
        terminal::warn(&[format!(
            "the highest {} is ranked first; add --lower-is-better if it is a loss",
            quoted(&args.score)
        )]);
    }
    let comparison = Comparison::new(names, &scores, |score| if args.lower_is_better { -score } else { score });
    let sentences = finding::across(&comparison, &args.score);
    if let Some((folder, omnibus)) = args.plot.as_ref().zip(comparison.omnibus) {
        let drawing = plots::critical_difference(&comparison, omnibus.critical_difference, &args.score)?;
        write_file(&folder.join("critical-difference.svg"), drawing.svg.as_bytes())?;
        write_file(&folder.join("critical-difference.png"), &drawing.png()?)?;
    }
    if args.format == Format::Json {
        return print_json(&as_json(&comparison, &sentences));
    }
    let tables = [tables::ranking(&comparison, &args.score).text(), tables::all_pairs(&comparison).text()];
    print_blocks(sentences.iter().map(|sentence| printable(sentence) + "\n").chain(tables))
}
