//! The sizes past which input is refused. `docs/data-files.md` states them.

pub const COLUMNS: usize = 100_000;
pub const CLASSES: usize = 1_000;
pub const CELLS: u64 = 1_000_000_000;
/// Cells that a file implies without holding them: sparse rows, absent fields, gaps in a sheet.
pub const IMPLIED_CELLS: u64 = 50_000_000;
pub const CELL_BYTES: usize = 1 << 20;
pub const ROW_BYTES: usize = 64 << 20;
pub const XML_DEPTH: usize = 64;
/// XML files and workbooks are held whole.
pub const DOCUMENT_BYTES: u64 = 512 << 20;
pub const CONFIG_BYTES: u64 = 16 << 20;
/// A file that is sent to the form.
pub const UPLOAD_BYTES: usize = 32 << 20;
pub const PIPELINES: usize = 1_000;
pub const TRIALS: u64 = 50_000_000;
/// Pairs times datasets, in the Bayesian signed-rank test.
pub const ROPE_DIFFERENCES: usize = 1_000_000;
/// In one study.
pub const SHARDS: u32 = 10_000;
/// In one run.
pub const THREADS: u32 = 1_024;

/// How far a packed file may unpack. Tables pack some tenfold, and bombs a thousandfold.
pub fn unpacked_bytes(packed: u64) -> u64 {
    packed.saturating_mul(100).max(256 << 20)
}
