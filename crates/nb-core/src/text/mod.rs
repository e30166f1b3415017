//! Text: its words, a column of it, and the words that a model knows.

pub(crate) mod counts;
mod numbering;
pub(crate) mod texts;
pub(crate) mod vocabulary;
pub(crate) mod words;
