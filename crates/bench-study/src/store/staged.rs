//! Files that appear whole or not at all, under names that are safe.

use std::io::{BufWriter, Write};
use std::panic::resume_unwind;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use tempfile::NamedTempFile;

use super::durable::sync_and_close;
use crate::problem::{Error, Result};

/// How many files are synced at once.
const SYNCS: usize = 16;

/// A file written under a temporary name, which takes its real one when finished.
pub struct Staged {
    file: BufWriter<NamedTempFile>,
    path: PathBuf,
}

impl Staged {
    /// `scratch` must be on the same file system as `path`.
    pub fn new(path: &Path, scratch: &Path) -> Result<Self> {
        let mut builder = tempfile::Builder::new();
        // As an ordinary new file has them; a temporary one is private.
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
        let file =
            builder.prefix(".unfinished-").tempfile_in(scratch).map_err(|cause| Error::writing(path, cause.kind()))?;
        Ok(Self { file: BufWriter::new(file), path: path.to_owned() })
    }

    /// For a file that the user names. Its folder is made if need be.
    pub fn beside(path: &Path) -> Result<Self> {
        if path.exists() && !path.is_file() {
            return Err(Error::invalid("this is a folder or a device").in_file(path.display()).advise("name a file"));
        }
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        std::fs::create_dir_all(folder).map_err(|cause| Error::writing(path, cause))?;
        Self::new(path, folder)
    }

    pub fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.file.write_all(bytes).map_err(|cause| Error::writing(&self.path, cause.kind()))
    }

    pub fn finish(self) -> Result<()> {
        let file = self.file.into_inner().map_err(|cause| Error::writing(&self.path, cause.error().kind()))?;
        let (file, temporary) = file.into_parts();
        sync_and_close(file).map_err(|cause| Error::writing(&self.path, cause))?;
        temporary.persist(&self.path).map_err(|cause| Error::writing(&self.path, cause.error))
    }

    /// Syncs that wait together share the disk's flushes. Their threads only wait, so they are not the pool's.
    pub fn finish_all(files: Vec<Self>) -> Result<()> {
        let (helpers, queue) = (files.len().min(SYNCS), Mutex::new(files));
        let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).pop();
        let work = || std::iter::from_fn(next).try_for_each(Self::finish);
        std::thread::scope(|scope| {
            let started: Vec<_> =
                (1..helpers).filter_map(|_| std::thread::Builder::new().spawn_scoped(scope, work).ok()).collect();
            work()?;
            started.into_iter().try_for_each(|helper| helper.join().unwrap_or_else(|panic| resume_unwind(panic)))
        })
    }

    pub fn finish_with(mut self, bytes: &[u8]) -> Result<()> {
        self.write(bytes)?;
        self.finish()
    }
}

/// Writes a file whole or not at all.
pub fn write_file(path: &Path, bytes: &[u8]) -> Result<()> {
    Staged::beside(path)?.finish_with(bytes)
}

/// A file name for each of the user's names: inside its folder, and distinct even where letter case is ignored.
pub fn file_names<'a>(names: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    let mut taken: foldhash::HashMap<String, usize> = foldhash::HashMap::default();
    let safe = |name: &str| {
        let kept: String = name
            .chars()
            .take(50)
            .map(|letter| if letter.is_alphanumeric() || matches!(letter, '_' | '.') { letter } else { '-' })
            .collect();
        let stem = kept
            .split('-')
            .map(|word| word.trim_matches('.'))
            .filter(|word| !word.is_empty())
            .collect::<Vec<_>>()
            .join("-");
        let device = stem
            .split('.')
            .next()
            .unwrap_or("")
            .trim_end_matches(|letter: char| letter.is_ascii_digit())
            .to_lowercase();
        let stem = if ["", "con", "prn", "aux", "nul", "com", "lpt"].contains(&device.as_str())
            && stem.parse::<f64>().is_err()
        {
            format!("_{stem}")
        } else {
            stem
        };
        let uses = taken.entry(stem.to_lowercase()).and_modify(|uses| *uses += 1).or_insert(1);
        // No stem has two hyphens together, so a numbered name cannot meet another.
        if *uses == 1 { stem } else { format!("{stem}--{uses}") }
    };
    names.into_iter().map(safe).collect()
}
