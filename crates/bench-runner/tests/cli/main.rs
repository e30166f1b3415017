//! Drives the real binary.

mod additive;
mod bins;
mod cases;
mod columnar;
mod data_files;
mod decisions;
mod disks;
mod docs;
mod doubts;
mod fonts;
mod form;
mod formats;
mod global_flags;
mod models;
mod peers;
mod pieces;
mod resume;
mod rivals;
mod sandbox;
mod scorecards;
mod slurm;
mod sources;
mod studies;
mod typed_cells;
mod verdicts;
