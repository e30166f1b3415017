use std::path::PathBuf;

use bench_study::internal::{counted, printable};
use bench_study::{Methods, SavedModel, Table};

use super::inspect::class_table;
use super::shared::{DataArgs, PipelineArgs, print_blocks};
use crate::error::Result;
use crate::terminal::{self, Progress};

#[derive(clap::Args)]
pub struct Args {
    /// Where to save the model, as JSON
    #[arg(long, value_name = "FILE")]
    model: PathBuf,
    /// Draw each table of a scorecard, additive, auto or naive Bayes model into this folder
    #[arg(long, alias = "plots", value_name = "DIR")]
    plot: Option<PathBuf>,
    /// Predict the positive class from this probability up; or choose it out of fold, for f1, recall=0.8, or the
    /// costs of a false negative and a false positive, as in fn=5,fp=1
    #[arg(long, value_name = "P or AIM", allow_negative_numbers = true)]
    threshold: Option<String>,
    /// A class's true share, where the table was sampled by class, as in bad=0.05; may be repeated
    #[arg(long, alias = "class-shares", value_name = "CLASS=SHARE", allow_hyphen_values = true, value_parser = class_share)]
    class_share: Vec<(String, f64)>,
    /// Choose by cross-validation among the specs' alternatives, as in equal-width:bins=2|5|10 or mdlp|chimerge
    #[arg(long)]
    tune: bool,
    /// The measure that tuning goes by
    #[arg(long, value_name = "MEASURE", default_value = "log_loss", requires = "tune")]
    tune_by: String,
    #[command(flatten)]
    pipeline: PipelineArgs,
    #[command(flatten)]
    input: DataArgs,
}

fn noted(table: &Table) -> String {
    if table.note.is_empty() { table.text() } else { format!("{}{}\n", table.text(), printable(&table.note)) }
}

fn class_share(text: &str) -> Result<(String, f64), &'static str> {
    let parts =
        text.rsplit_once('=').and_then(|(class, share)| Some((class.trim().to_owned(), share.trim().parse().ok()?)));
    parts.ok_or("write CLASS=SHARE, as in bad=0.05")
}

pub fn run(args: &Args, methods: &Methods) -> Result<()> {
    let mut choice = args.pipeline.choice()?;
    (choice.threshold, choice.class_shares) = (args.threshold.clone(), args.class_share.iter().cloned().collect());
    choice.tune = args.tune.then(|| args.tune_by.clone());
    let recipe = methods.recipe(&choice)?;
    args.input.check_output(&args.model)?;
    args.pipeline.binning.check_output(&args.model)?;
    let loaded = args.input.load()?;
    let saved = SavedModel::fit(&loaded, &recipe, args.pipeline.seed, &Progress::waiting("fitting"))?;
    saved.save(&args.model)?;
    terminal::warn_all(&recipe.doubts(&loaded));
    terminal::warn_all(&saved.doubts(&loaded)?);
    terminal::warn_all(saved.sharing_warning().as_slice());
    terminal::tell(format_args!("Saved the model to {}", args.model.display()));
    if let Some(folder) = &args.plot {
        let (drawn, warnings) = saved.save_plots(folder)?;
        if drawn > 0 {
            terminal::tell(format_args!("Drew {} into {}", counted(drawn, "table"), folder.display()));
        }
        terminal::warn_all(&warnings);
    }
    let fitted = format!("Fitted {} to {}.", recipe.name(), counted(loaded.data.rows(), "row"));
    let heading = [fitted].into_iter().chain(saved.decision_sentences()).map(|line| printable(&line) + "\n").collect();
    let tables = [class_table(&loaded), saved.column_table(&loaded.ranks(saved.model())?)];
    print_blocks([heading].into_iter().chain(tables.iter().chain(&saved.part_tables()).map(noted)))
}
