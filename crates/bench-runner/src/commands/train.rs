use std::path::{Path, PathBuf};

use bench_study::files::FileKind;
use bench_study::{Loaded, Methods, Recipe, SavedModel, Steering, Streamed};
use table_io::words::{counted, grouped, printable};

use super::inspect::class_table;
use super::shared::{DataArgs, Force, PipelineArgs, check_output_name, noted, print_blocks};
use crate::error::Result;
use crate::terminal::{self, Pending, Progress};

#[derive(clap::Args)]
pub struct TrainArgs {
    /// Where to save the model, as JSON
    #[arg(long, value_name = "FILE")]
    model: PathBuf,
    /// Draw the contributions, and each column's and pair's effect, into this folder
    #[arg(long, value_name = "DIR")]
    plot: Option<PathBuf>,
    /// Predict the positive class from this probability up; or choose it out of fold, for f1, recall=0.8, approve=0.8, or the
    /// costs of a false negative and a false positive, as in fn=5,fp=1
    #[arg(long, value_name = "P or AIM", allow_negative_numbers = true)]
    threshold: Option<String>,
    /// A class's true share, where the table was sampled by class, as in bad=0.05; may be repeated
    #[arg(long, value_name = "CLASS=SHARE", allow_hyphen_values = true, value_parser = class_share)]
    class_share: Vec<(String, f64)>,
    /// Choose by cross-validation among the specs' alternatives, as in equal-width:bins=2|5|10 or mdlp|chimerge
    #[arg(long)]
    tune: bool,
    /// The measure that tuning goes by
    #[arg(long, value_name = "MEASURE", default_value = "log_loss", requires = "tune")]
    tune_by: String,
    /// A column, such as a patient's number, whose rows stay on one side of every split inside the fit
    #[arg(long, value_name = "COLUMN", conflicts_with_all = ["stream", "sample_rows"])]
    group: Option<String>,
    /// A column of dates or numbers; every split inside the fit holds out later rows than it trains on
    #[arg(long, value_name = "COLUMN", conflicts_with_all = ["stream", "sample_rows"])]
    time: Option<String>,
    /// Labelled rows for additive or auto to stop on, in place of some of the table's
    #[arg(long, value_name = "FILE", conflicts_with_all = ["stream", "sample_rows"])]
    validation: Option<PathBuf>,
    /// Learn from the rows without holding them all, with bins from a seeded sample [default: for naive Bayes on 100 million
    /// cells, and for additive and auto on 300 million]
    #[arg(long)]
    stream: bool,
    /// Stream, with so many rows in the sample, or in each bag [default: as many as have 10 million cells; 30 million in a bag]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    sample_rows: Option<u32>,
    /// Hold the whole table, however large it is
    #[arg(long, conflicts_with_all = ["stream", "sample_rows"])]
    in_memory: bool,
    #[command(flatten)]
    force: Force,
    #[command(flatten)]
    pipeline: PipelineArgs,
    #[command(flatten)]
    input: DataArgs,
}

fn class_share(text: &str) -> Result<(String, f64), &'static str> {
    let parts =
        text.rsplit_once('=').and_then(|(class, share)| Some((class.trim().to_owned(), share.trim().parse().ok()?)));
    parts.ok_or("write CLASS=SHARE, as in bad=0.05")
}

/// The model, the rows at hand, and what was done if the table was streamed.
fn fit(args: &TrainArgs, recipe: &Recipe, pending: &mut Pending) -> Result<(SavedModel, Loaded, Option<String>)> {
    let source = args.input.source();
    let options = &args.input.reading.0;
    let seed = args.pipeline.seed;
    let is_asked = args.stream || args.sample_rows.is_some();
    let mut steering = Steering::default();
    (steering.group, steering.time) = (args.group.clone(), args.time.clone());
    steering.validation = args.validation.clone().map(|path| (path.into(), options.clone()));
    if args.in_memory || !steering.is_empty() || !(is_asked || Streamed::suits(&source, options, recipe)?) {
        let loaded = steering.load(&source, options, recipe, &Progress::new())?;
        pending.0.extend_from_slice(&loaded.warnings);
        return Ok((SavedModel::fit(&loaded, recipe, seed, &Progress::waiting("fitting"))?, loaded, None));
    }
    if !is_asked {
        terminal::tell("The table is large, so it is streamed; --in-memory fits the bins on every row instead.");
    }
    let sample = args.sample_rows.map(|rows| rows as usize);
    let streamed = Streamed::fit(&source, options, recipe, seed, sample, &Progress::new())?;
    pending.0.extend_from_slice(&streamed.sample.warnings);
    let told = format!("a stream of {}. {}", counted(streamed.rows as usize, "row"), how_streamed(&streamed));
    Ok((streamed.model, streamed.sample, Some(told)))
}

fn how_streamed(Streamed { model, sample, rows, bags, .. }: &Streamed) -> String {
    let sample = format!("a sample of {} with seed {}", grouped(sample.data.rows()), model.seed());
    match bags {
        None => format!("The cuts, and what each column adds, come from {sample}."),
        Some(bags) if bags.count() == 1 => "They fit in one bag.".to_owned(),
        Some(bags) => format!(
            "It is the mean of {} bags, which hold {} of them. The cuts, any splits, and the counts below come from the first, {sample}.",
            bags.count(),
            if bags.dealt() == *rows { "all".to_owned() } else { grouped(bags.dealt() as usize) }
        ),
    }
}

pub fn run(args: &TrainArgs, methods: &Methods) -> Result<()> {
    let mut choice = args.pipeline.choice()?;
    (choice.threshold, choice.class_shares) = (args.threshold.clone(), args.class_share.iter().cloned().collect());
    choice.tune = args.tune.then(|| args.tune_by.clone());
    let recipe = methods.recipe(&choice)?;
    let destination = |output: &Path| {
        let destination = args.pipeline.binning.spare(args.input.spare(args.force.to(output)));
        args.validation
            .iter()
            .fold(destination, |destination, path| destination.sparing(&path.clone().into(), "the validation file"))
    };
    check_output_name(&args.model)?;
    destination(&args.model).check_for(&FileKind::Model)?;
    let mut pending = Pending::default();
    let (saved, loaded, streamed) = fit(args, &recipe, &mut pending)?;
    saved.save(destination(&args.model))?;
    pending.0.extend(recipe.diagnostics(&loaded));
    pending.0.extend(saved.diagnostics(&loaded)?);
    pending.0.extend(saved.sharing_warning());
    drop(pending);
    terminal::tell(format_args!("Saved the model to {}", args.model.display()));
    if let Some(folder) = &args.plot {
        let (drawn, warnings) = saved.save_plots(destination(folder))?;
        if drawn > 0 {
            terminal::tell(format_args!("Drew {} into {}", counted(drawn, "plot"), folder.display()));
        }
        terminal::warn_all(&warnings);
    }
    let (fitted, classes) = match streamed {
        None => (format!("Fitted {} to {}.", recipe.title(), counted(loaded.data.rows(), "row")), class_table(&loaded)),
        Some(stream) => (format!("Fitted {} to {stream}", recipe.title()), saved.class_table()),
    };
    let heading = [fitted].into_iter().chain(saved.decision_sentences()).map(|line| printable(&line) + "\n").collect();
    let tables = [classes, saved.column_table(&saved.ranks_on(&loaded)?)];
    print_blocks([heading].into_iter().chain(tables.iter().chain(&saved.part_tables()).map(noted)))
}
