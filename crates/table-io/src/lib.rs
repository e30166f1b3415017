//! Reads files and frames into typed tables, and writes tables back. It knows no classifier and no study.
//!
//! ```
//! use table_io::{Loaded, ReadOptions, Source};
//!
//! let file = Source::memory("prices.csv", "price;sold\n1,5;no\n2,25;yes\n".as_bytes());
//! let table = Loaded::read(&file, &ReadOptions::default(), &())?;
//! assert_eq!(table.data.schema().classes(), ["no", "yes"]);
//! assert!(table.data.schema().attributes()[0].values().is_none()); // numbers, with a decimal comma
//! # Ok::<(), table_io::Error>(())
//! ```
//!
//! A format turns a [`Source`] into rows of text or into typed columns, and a [`Reader`] hands either on in batches.
//! Only text is parsed. [`load`] infers the columns' types, and [`QueryReader`] takes them from a model's schema.
//! [Errors](Error) and [warnings](Warning) are data: a kind, a place, a cause and a remedy.

mod batch;
mod cells;
mod formats;
mod infer;
mod layout;
mod load;
mod observer;
mod problem;
mod query;
mod source;
#[cfg(test)]
mod tests;
mod write;

pub use batch::Batch;
pub use batch::decimals::Decimals;
pub use batch::record::{PADDING, SPACES, composed, name_as_read};
pub use batch::values::{CellType, CodedTexts, Values, is_boolean, text_of_bytes};
pub use cells::dates::iso_moment;
pub use cells::decoder::Decoder;
pub use cells::lexicon::{Lexicon, Spellings};
pub use cells::missing::Missing;
pub use cells::number::shortest;
pub use cells::rules::Rules;
pub use cells::settings::{NamedOptions, ParseSettings};
pub use cells::spellings::number_key;
pub use formats::reader::Reader;
pub use infer::checks::{folded, twins_among};
pub use layout::rows::Purpose;
pub use load::weights::kind_of_own;
pub use load::{Loaded, Request, load};
pub use observer::{Observer, Stage, go_on};
pub use problem::Place;
pub use problem::site::Site;
pub use problem::{Control, Remedy, RemedyPart, Wording};
pub use problem::{Error, ErrorKind, Problem, Result, Warning, WarningKind};
pub use problem::{limits, words};
pub use query::labelled::{class_column, date_column};
pub use query::{QueryBatch, QueryReader, typed_value};
pub use source::checksum::{Checksum, hex};
pub use source::frame::Frame;
pub use source::options::{Arity, ReadOption, ReadOptions};
pub use source::{Source, read_text};
pub use write::csv::{Csv, is_formula};
#[cfg(feature = "parquet")]
pub use write::parquet::ParquetEncoder;
pub use write::rows::{FrameRows, RowWriter};

/// Goes up whenever some file is read as another table than before. A study then runs its stored trials again.
pub const READER_VERSION: u32 = 2;
