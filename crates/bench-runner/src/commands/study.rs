//! `run` and `report`.

use std::path::{Path, PathBuf};

use super::shared::{print, print_blocks};
use crate::config::Config;
use crate::error::{Error, Result};
use crate::experiment::{Plan, Shard, Study};
use crate::methods::Methods;
use crate::report::table::Table;
use crate::report::{self, finding};
use crate::store::{Access, Folder, Journal, file_names};
use crate::terminal;
use crate::words::{counted, grouped, printable};

#[derive(clap::Args)]
pub struct RunArgs {
    /// The study's TOML file [default: the published study, which is built in]
    config: Option<PathBuf>,
    /// The study's folder [default: results/NAME]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Run only the I-th of N shares, from 1; `report` merges them
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Forget the stored trials and start again
    #[arg(long)]
    fresh: bool,
    /// Check the config and the data, print the plan, and run nothing
    #[arg(long)]
    dry_run: bool,
}

#[derive(clap::Args)]
pub struct ReportArgs {
    /// The study's folder
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

/// The study, and the folder that it goes to.
pub fn prepare(config: Option<&Path>, out: Option<&Path>, methods: &Methods) -> Result<(Study, PathBuf)> {
    let study = Study::new(Config::load(config, methods)?)?;
    terminal::warn(&study.warnings);
    let root =
        out.map_or_else(|| Path::new("results").join(file_names([study.plan.name.as_str()]).concat()), Path::to_owned);
    Ok((study, root))
}

fn print_plan(plan: &Plan, root: &Path) -> Result<()> {
    let splits = plan.resampling.repeats as usize * plan.resampling.ratios().len();
    let datasets = plan.datasets.iter().map(|dataset| {
        let sizes = [
            dataset.rows as usize,
            dataset.attributes,
            dataset.numeric.len(),
            dataset.classes.len(),
            dataset.folds as usize * splits,
        ];
        std::iter::once(dataset.name.clone()).chain(sizes.map(grouped)).collect()
    });
    let pipelines = plan
        .pipelines
        .iter()
        .map(|pipeline| vec![pipeline.name.clone(), pipeline.discretizer.clone(), pipeline.classifier.clone()]);
    print_blocks([
        Table::new("", 1, ["dataset", "rows", "attributes", "numeric", "classes", "splits"]).with_rows(datasets).text(),
        Table::new("", 3, ["pipeline", "discretizer", "classifier"]).with_rows(pipelines).text(),
        format!(
            "{}\nThey are ranked by {}, and the results go to {}.\n",
            finding::design(plan),
            plan.rank_by.title(),
            printable(&root.display().to_string())
        ),
    ])
}

fn write_report(plan: &Plan, folder: &mut Folder, root: &Path) -> Result<()> {
    let outcome = report::write(plan, folder, root)?;
    let printed = print(&outcome.text);
    terminal::tell(format_args!("The report is {}", root.join("report.html").display()));
    if outcome.failures > 0 {
        return Err(Error::other(format_args!(
            "{} failed; {} has the cause of each",
            counted(outcome.failures, "trial"),
            root.join("trials.csv").display()
        )));
    }
    printed
}

pub fn run(args: &RunArgs, methods: &Methods) -> Result<()> {
    let (study, root) = prepare(args.config.as_deref(), args.out.as_deref(), methods)?;
    if args.dry_run {
        return print_plan(&study.plan, &root);
    }
    let mut folder = Folder::open(&root, if args.shard.is_some() { Access::Shared } else { Access::Alone })?;
    folder.check_free(report::CERTAIN_FILES)?;
    folder.write_plan(&study.plan)?;
    let ran = study.run(args.shard, &Journal::open(&folder.work(), &study.plan, args.shard, args.fresh)?)?;
    let plan = study.into_plan();
    if let Some(shard) = args.shard {
        terminal::tell(format_args!(
            "Shard {shard} is done, after {}. When all are, run: bench-runner report {}",
            counted(ran, "new trial"),
            root.display()
        ));
        return Ok(());
    }
    if ran < plan.trials() {
        terminal::tell(format_args!(
            "Ran {}, and took {} from the journal; --fresh starts again.",
            counted(ran, "trial"),
            grouped(plan.trials() - ran)
        ));
    }
    write_report(&plan, &mut folder, &root)
}

pub fn report(args: &ReportArgs) -> Result<()> {
    // Read once before the lock, so that a folder which is no study gets no lock file.
    Folder::read_plan(&args.folder)?;
    let mut folder = Folder::open(&args.folder, Access::Alone)?;
    write_report(&Folder::read_plan(&args.folder)?, &mut folder, &args.folder)
}
