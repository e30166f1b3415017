use std::path::{Path, PathBuf};

use bench_study::files::FileKind;
use bench_study::{BinTables, BinnedTable, BinsFile, Destination, Methods};
use table_io::words::printable;

use super::shared::{
    BinningArgs, DataArgs, Force, check_ending, check_page_name, print, print_blocks, print_json, tell_positive,
};
use crate::error::Result;
use crate::terminal::{self, Flags, Pending, Progress};

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum BinsFormat {
    #[default]
    Text,
    Csv,
    Json,
}

#[derive(clap::Args)]
#[command(mut_arg("discretizer", |flag| flag.help("How columns are binned; `methods` lists the specs [default: optimal]")))]
pub struct BinsArgs {
    #[command(flatten)]
    binning: BinningArgs,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: BinsFormat,
    /// Write one page with a plot and a table for each column
    #[arg(long, value_name = "PAGE.html")]
    out: Option<PathBuf>,
    /// Write the bins to a file that you can edit, and give to --bins
    #[arg(long, value_name = "BINS.toml")]
    save: Option<PathBuf>,
    #[command(flatten)]
    force: Force,
    #[command(flatten)]
    input: DataArgs,
}

impl BinsArgs {
    fn destination(&self, output: &Path) -> Destination {
        self.binning.spare(self.input.spare(self.force.to(output)))
    }
}

fn check_outputs(args: &BinsArgs) -> Result<()> {
    args.out.iter().try_for_each(|page| check_page_name(page))?;
    args.save.iter().try_for_each(|file| check_ending(file, "bins are written as TOML", &["toml"]))?;
    args.out.iter().chain(&args.save).try_for_each(|output| args.destination(output).check())?;
    Ok(args.out.iter().try_for_each(|page| args.destination(page).check_for(&FileKind::BinsPage))?)
}

pub fn run(args: &BinsArgs, methods: &Methods) -> Result<()> {
    let mut choice = args.binning.choice()?;
    if choice.preset.is_none() {
        choice.discretizer.get_or_insert_with(|| "optimal".to_owned());
    }
    let recipe = methods.recipe(&choice)?;
    check_outputs(args)?;
    let loaded = args.input.load_without_words(&args.input.source())?;
    let mut pending = Pending(loaded.warnings.clone());
    let binned = BinnedTable::new(&loaded, &recipe, &Progress::waiting("binning"))?;
    let tables = BinTables::new(binned.model(), recipe.positive())?;
    pending.0.extend([recipe.diagnostics(&loaded), binned.warnings().to_vec(), tables.warnings()].concat());
    let warnings = terminal::worded(&pending.0, &Flags);
    drop(pending);
    if let Some(path) = &args.save {
        BinsFile::save(binned.model(), args.destination(path))?;
        terminal::tell(format_args!("Saved the bins to {}", path.display()));
    }
    if let Some(path) = &args.out {
        tables.save_page(args.destination(path), &loaded.title, &warnings)?;
        terminal::tell(format_args!("Wrote the page to {}", path.display()));
    }
    match args.format {
        BinsFormat::Json => print_json(&tables.json()),
        BinsFormat::Csv => {
            tell_positive(binned.model(), recipe.positive());
            print(&tables.sheet().csv())
        }
        BinsFormat::Text => {
            let all = [tables.ranking()].into_iter().chain(tables.tables()).map(|table| table.text());
            print_blocks([printable(&tables.summary()) + "\n"].into_iter().chain(all))
        }
    }
}
