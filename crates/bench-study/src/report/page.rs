//! One self-contained page about a model, in sections.

use askama::Template;
use table_io::{Error, Result, Warning};

use super::plots::Drawing;
use super::table::Table;
use crate::files::destination::Destination;
use crate::files::staged::write_file;

pub struct Section {
    /// Empty for one that goes on from the section before.
    pub title: String,
    pub sentences: Vec<String>,
    pub plots: Vec<(String, Drawing)>,
    pub tables: Vec<Table>,
    /// Whether the plots follow the tables.
    are_tables_first: bool,
}

impl Section {
    /// Tables without rows are left out.
    pub fn new(title: &str, sentences: Vec<String>, tables: impl IntoIterator<Item = Table>) -> Self {
        let tables = tables.into_iter().filter(|table| !table.rows.is_empty()).collect();
        Self { title: title.to_owned(), sentences, plots: Vec::new(), tables, are_tables_first: false }
    }

    pub fn tables_first(self) -> Self {
        Self { are_tables_first: true, ..self }
    }

    pub fn with_plots(mut self, plots: impl IntoIterator<Item = (impl ToString, Drawing)>) -> Self {
        self.plots.extend(plots.into_iter().map(|(name, drawing)| (name.to_string(), drawing)));
        self
    }
}

#[derive(Template)]
#[template(path = "page.html")]
pub struct Page<'a> {
    title: String,
    warnings: &'a [String],
    sections: Vec<Section>,
}

impl<'a> Page<'a> {
    /// The warnings follow the first section's sentences. Empty sections are left out.
    pub fn new(title: String, warnings: &'a [String], mut sections: Vec<Section>) -> Self {
        sections.retain(|own| !(own.sentences.is_empty() && own.plots.is_empty() && own.tables.is_empty()));
        Self { title, warnings, sections }
    }

    pub fn plots(&self) -> impl Iterator<Item = &(String, Drawing)> {
        self.sections.iter().flat_map(|section| &section.plots)
    }

    pub fn html(&self) -> Result<String> {
        self.render().map_err(Error::other)
    }

    /// Gives any doubts about the plots.
    pub fn save(&self, path: impl Into<Destination>) -> Result<Vec<Warning>> {
        write_file(path, self.html()?.as_bytes())?;
        Ok(Drawing::warnings(self.plots().map(|plot| &plot.1)))
    }
}
