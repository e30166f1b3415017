//! What a table is loaded for.

use crate::observer::Observer;
use crate::source::Source;
use crate::source::options::ReadOptions;

/// What to [`load`](crate::load()), and how.
pub struct Request<'a> {
    /// The table.
    pub source: &'a Source,
    /// How to read it.
    pub options: &'a ReadOptions,
    /// A table of test rows with the same columns, whose rows follow the first table's.
    pub test: Option<&'a Source>,
    /// A column that is no attribute, but names the group of each row.
    pub group: Option<&'a str>,
    /// A column of dates or numbers that is no attribute, but puts the rows in order.
    pub time: Option<&'a str>,
    /// Whether to work out [`Loaded::checksums`](crate::Loaded::checksums).
    pub checksums: bool,
    /// The data rows to keep, from 0 and rising, if not all.
    pub only: Option<&'a [u64]>,
    /// Whether the numbers of a frame are sorted only if a method needs that. It suits a single fit.
    pub defers_sorting: bool,
    /// Whether free text becomes a column of words, as by default. If not, it is left out or read as categories.
    pub reads_words: bool,
    /// Hears of the progress, and may cancel between batches of rows.
    pub observer: &'a dyn Observer,
}

impl<'a> Request<'a> {
    /// One table, unwatched.
    pub fn new(source: &'a Source, options: &'a ReadOptions) -> Self {
        Self {
            source,
            options,
            test: None,
            group: None,
            time: None,
            checksums: false,
            only: None,
            defers_sorting: false,
            reads_words: true,
            observer: &(),
        }
    }
}
