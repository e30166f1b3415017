//! The command line: one file a command.

mod bins;
mod compare;
mod concepts;
mod cuts;
mod describe;
mod drift;
mod evaluate;
mod explain;
mod export;
mod init;
mod inspect;
mod list_methods;
mod merge;
mod predict;
mod reading;
mod sbatch_options;
mod scale;
mod serve;
mod shared;
mod split;
mod study;
mod submit;
mod train;
mod validation;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use bench_study::Methods;
use bench_study::limits::THREADS;
use clap::{CommandFactory, Parser, Subcommand};
use table_io::words::{instead_of, quoted};

use crate::error::{Error, Result};

const PROGRAM: &str = "bench-runner";

/// Bayesian classification of tables, and seeded, parallel experiments on it.
///
/// Without a command it runs a study; without a config, the published one.
#[derive(Parser)]
#[command(name = PROGRAM, version, override_usage = "bench-runner [OPTIONS] [CONFIG]\n       bench-runner <COMMAND>")]
#[command(
    after_help = "Examples:\n  bench-runner\n  bench-runner study.toml --out results/mine\n  bench-runner help train"
)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    run: study::RunArgs,
    /// How many threads to use [default: one for each core, or SLURM_CPUS_PER_TASK]
    #[arg(long, global = true, value_name = "N", help_heading = None::<&str>, value_parser = clap::value_parser!(u32).range(1..=i64::from(THREADS)))]
    threads: Option<u32>,
}

#[derive(Subcommand)]
enum Command {
    /// Run a study, or go on with one that was stopped
    #[command(after_help = "Example:\n  bench-runner run experiments/discretizers.toml --out results/mine")]
    Run(study::RunArgs),
    /// Rebuild a study's tables, plots and report from its stored trials, merging shards
    #[command(after_help = "Example:\n  bench-runner report results/published")]
    Report(study::ReportArgs),
    /// Submit a study to Slurm, as an array job and a report job
    #[command(
        after_help = "Example:\n  bench-runner submit study.toml --shards 20 -- --time=1:00:00 --cpus-per-task=8"
    )]
    Submit(submit::SubmitArgs),
    /// Test the differences in any table of dataset, pipeline and score
    #[command(after_help = "Example:\n  bench-runner compare scores.csv --format json")]
    Compare(compare::CompareArgs),
    /// Print a commented config for these files
    #[command(after_help = "Example:\n  bench-runner init data/iris.csv data/wine.csv > study.toml")]
    Init(init::InitArgs),
    /// Show how a file is read
    #[command(after_help = "Example:\n  bench-runner inspect wine.data --no-header --target 1")]
    Inspect(inspect::InspectArgs),
    /// Part a table into rows to train on and rows to test on
    #[command(after_help = "Example:\n  bench-runner split loans.csv --train build.csv --test later.csv --time opened")]
    Split(split::SplitArgs),
    /// Show the cut points of each numeric column
    #[command(
        after_help = "Example:\n  bench-runner cuts data/iris.csv --discretizer chimerge:alpha=0.01 --plot plots"
    )]
    Cuts(cuts::CutsArgs),
    /// Show each column's bins with their weights of evidence, ranked by information value
    #[command(
        after_help = "Example:\n  bench-runner bins credit.csv --special income=-999 --out bins.html --save bins.toml"
    )]
    Bins(bins::BinsArgs),
    /// Fit a model and save it
    #[command(after_help = "Example:\n  bench-runner train data/iris.csv --model iris.json --classifier auto")]
    Train(train::TrainArgs),
    /// Classify rows with a saved model, as CSV
    #[command(after_help = "Example:\n  bench-runner predict iris.json new-flowers.csv > predictions.csv")]
    Predict(predict::PredictArgs),
    /// Score a saved model on labelled rows
    #[command(after_help = "Example:\n  bench-runner evaluate churn.json march.csv --positive yes --out march")]
    Evaluate(evaluate::EvaluateArgs),
    /// Show how far each column, and the score, has moved since training
    #[command(after_help = "Example:\n  bench-runner drift churn.json april.csv")]
    Drift(drift::DriftArgs),
    /// Show what a saved model is and how it was made, and validate it on a later table
    #[command(after_help = "Example:\n  bench-runner describe credit.json march.csv --round --out credit.html")]
    Describe(describe::DescribeArgs),
    /// Add up naive Bayes models that were trained on pieces of a table with the same bins
    #[command(after_help = "Example:\n  bench-runner merge march.json april.json --model spring.json")]
    Merge(merge::MergeArgs),
    /// Show the arithmetic behind one prediction
    #[command(after_help = "Example:\n  bench-runner explain iris.json data/iris.csv --row 71")]
    Explain(explain::ExplainArgs),
    /// Turn a saved model into SQL, ONNX or a scorecard of points
    #[command(
        after_help = "Example:\n  bench-runner export credit.json --to sql --dialect postgres --table loans > score.sql"
    )]
    Export(export::ExportArgs),
    /// Open a form in the browser, built from data or a model
    #[command(after_help = "Example:\n  bench-runner serve data/weather.xrff --preset lang-2002")]
    Serve(serve::ServeArgs),
    /// Weigh every conjunctive concept by Bayes' rule: the brute-force MAP learner
    #[command(
        after_help = "Example:\n  bench-runner concepts data/enjoysport.arff --positive yes --query sky=sunny --query air=cold"
    )]
    Concepts(concepts::ConceptsArgs),
    /// List every discretizer, classifier and preset, with options and papers
    #[command(after_help = "Example:\n  bench-runner methods")]
    Methods(list_methods::MethodsArgs),
    /// Print a script that makes a shell complete these commands
    #[command(after_help = "Example:\n  source <(bench-runner completions bash)")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

/// What other tools call our commands.
const SYNONYMS: [(&str, &str); 7] = [
    ("fit", "train"),
    ("learn", "train"),
    ("classify", "predict"),
    ("score", "evaluate"),
    ("test", "evaluate"),
    ("discretize", "cuts"),
    ("study", "run"),
];

/// A mistyped command would otherwise be taken for a config that does not exist.
fn check_first_word(arguments: &[OsString]) -> Result<()> {
    let is_bare_word =
        |word: &&str| word.chars().all(|letter| letter.is_ascii_alphabetic()) && !Path::new(word).is_file();
    let command = Cli::command();
    let names = || command.get_subcommands().map(clap::Command::get_name).chain(["help"]);
    let read = Cli::command().ignore_errors(true).try_get_matches_from(arguments).unwrap_or_default();
    let config = read.try_get_one::<PathBuf>("config").ok().flatten();
    match config.and_then(|word| word.to_str()).filter(is_bare_word) {
        Some(word) if names().all(|name| name != word) => Err(Error::input(format_args!(
            "there is no command or config {}; {}",
            quoted(word),
            instead_of(SYNONYMS.iter().find(|pair| pair.0 == word).map_or(word, |pair| pair.1), names())
        ))),
        _ => Ok(()),
    }
}

/// The cores that Slurm gave this job. It need not hide the node's others, which rayon would use too.
fn allotted_threads() -> Option<u32> {
    let number = |name: &str| std::env::var(name).ok()?.parse::<u32>().ok().filter(|&number| number > 0);
    number("RAYON_NUM_THREADS").or_else(|| number("SLURM_CPUS_PER_TASK")).map(|number| number.min(THREADS))
}

pub fn run(methods: &Methods, program: &[OsString], mut arguments: Vec<OsString>) -> Result<()> {
    arguments.insert(0, PROGRAM.into());
    check_first_word(&arguments)?;
    let cli = match Cli::try_parse_from(arguments) {
        Ok(cli) => cli,
        Err(usage) if usage.use_stderr() => {
            return Err(Error::input(usage.to_string().trim_start_matches("error: ").trim_end()));
        }
        Err(help) => return Ok(help.print()?),
    };
    if cli.command.is_some() && cli.run != study::RunArgs::default() {
        return Err(Error::input("only --threads may stand before a command; put the command first"));
    }
    let threads = cli.threads.or_else(allotted_threads).unwrap_or(0);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads as usize).build().map_err(Error::other)?;
    pool.install(|| match cli.command.unwrap_or(Command::Run(cli.run)) {
        Command::Run(args) => study::run(&args, methods),
        Command::Report(args) => study::report(&args),
        Command::Submit(args) => submit::run(&args, cli.threads, program, methods),
        Command::Compare(args) => compare::run(&args),
        Command::Init(args) => init::run(&args),
        Command::Inspect(args) => inspect::run(&args),
        Command::Split(args) => split::run(&args),
        Command::Cuts(args) => cuts::run(&args, methods),
        Command::Bins(args) => bins::run(&args, methods),
        Command::Train(args) => train::run(&args, methods),
        Command::Predict(args) => predict::run(&args),
        Command::Evaluate(args) => evaluate::run(&args),
        Command::Drift(args) => drift::run(&args),
        Command::Describe(args) => describe::run(&args),
        Command::Merge(args) => merge::run(&args),
        Command::Explain(args) => explain::run(&args),
        Command::Export(args) => export::run(&args),
        Command::Serve(args) => serve::run(args, methods),
        Command::Concepts(args) => concepts::run(&args),
        Command::Methods(args) => list_methods::run(&args, methods),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), PROGRAM, &mut script);
            shared::print(&String::from_utf8_lossy(&script))
        }
    })
}
