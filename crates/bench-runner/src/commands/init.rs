use std::path::{Path, PathBuf};

use toml::Value;

use super::shared::{load_and_warn, print};
use crate::error::{Error, Result};
use crate::input::{ReadOptions, Source};
use crate::resample::class_sizes;
use crate::words::counted;

#[derive(clap::Args)]
pub struct Args {
    /// The data files
    #[arg(required = true)]
    data: Vec<PathBuf>,
    #[command(flatten)]
    options: ReadOptions,
}

fn key(name: &str, value: impl Into<Value>) -> String {
    format!("{name} = {}\n", value.into())
}

/// The reading options that were given, as keys.
fn option_keys(options: &ReadOptions) -> Result<String> {
    let is_given =
        |value: &Value| value.as_bool() != Some(false) && value.as_array().is_none_or(|items| !items.is_empty());
    let table = toml::Table::try_from(options).map_err(Error::other)?;
    Ok(table
        .into_iter()
        .filter(|(name, value)| name != "target" && is_given(value))
        .map(|(name, value)| key(&name, value))
        .collect())
}

/// A full path, so that the config runs wherever it is saved.
fn full_path(path: &Path) -> Result<String> {
    let unusable = || {
        Error::in_file(
            &path.display().to_string(),
            "a config can only name a file, by a path in UTF-8; save the data as one",
        )
    };
    std::path::absolute(path)
        .ok()
        .filter(|path| path.is_file())
        .and_then(|path| path.into_os_string().into_string().ok())
        .ok_or_else(unusable)
}

pub fn run(args: &Args) -> Result<()> {
    let (mut datasets, mut names, mut smallest_class) = (String::new(), Vec::new(), usize::MAX);
    for path in &args.data {
        let source = Source::from_argument(path);
        source.check_exists()?;
        let (full_path, loaded) = (full_path(path)?, load_and_warn(&source, &args.options)?);
        let (schema, stem) = (loaded.data.schema(), source.stem());
        let class_rows = class_sizes(loaded.data.labels(), schema.classes().len());
        smallest_class = class_rows.into_iter().filter(|&rows| rows > 0).fold(smallest_class, usize::min);
        let name = std::iter::once(stem.clone())
            .chain((2..).map(|copy| format!("{stem}-{copy}")))
            .find(|name| !names.contains(name))
            .unwrap_or(stem);
        let sizes = [
            counted(loaded.data.rows(), "row"),
            counted(schema.attributes().len(), "attribute"),
            counted(schema.classes().len(), "class"),
        ];
        let keys = [
            key("name", name.as_str()),
            key("path", full_path),
            key("target", schema.target()),
            option_keys(&args.options)?,
        ];
        datasets += &format!("\n[[dataset]]  # {}\n{}", sizes.join(", "), keys.concat());
        names.push(name);
    }
    let name = if let [only] = &names[..] { only } else { "study" };
    let filled = include_str!("../../assets/starter.toml")
        .replace("folds = 10", &format!("folds = {}", smallest_class.clamp(2, 10)));
    let (top, rest) = filled.split_once("name = \"study\"\n").unwrap_or_default();
    print(&[top, &key("name", name), rest, &datasets].concat())
}
