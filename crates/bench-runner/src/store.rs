//! What is kept on disk: models, and a study's folder with its plan and journals.

mod folder;
mod journal;
mod json;
mod model_file;
mod staged;

pub use folder::{Access, Folder};
pub use journal::{Journal, Stored};
pub use model_file::ModelFile;
pub use staged::{Staged, file_names, write_file};
