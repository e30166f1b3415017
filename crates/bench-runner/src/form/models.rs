//! The models that tabs are showing, each with the file and the options that it came from.

use std::collections::VecDeque;
use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;

use bench_study::{ReadOptions, Recipe, Result, SavedModel, Source, Steering, Warning};
use serde_json::{Value, json};

use super::options::Fields;
use crate::terminal::{Flags, worded};

/// Besides the one that the server started with.
const MOST_LOADED: usize = 8;

/// How a training file becomes a model.
pub struct UploadTrainer {
    pub recipe: Recipe,
    pub seed: u64,
}

/// A model that a form is built from.
pub struct ServedModel {
    /// Random, so that a tab left over from an earlier server matches nothing.
    pub(super) id: String,
    pub(super) saved: SavedModel,
    pub warnings: Vec<Warning>,
    pub(super) source: Source,
    pub(super) loader: Arc<UploadTrainer>,
    pub(super) fields: Fields,
}

impl UploadTrainer {
    pub fn load(self: Arc<Self>, source: Source, options: ReadOptions) -> Result<ServedModel> {
        let (saved, warnings) = if SavedModel::is_in(&source)? {
            (SavedModel::read(&source)?, Vec::new())
        } else {
            let loaded = Steering::default().load(&source, &options, &self.recipe, &())?;
            let saved = SavedModel::fit(&loaded, &self.recipe, self.seed, &())?;
            let diagnostics = [self.recipe.diagnostics(&loaded), saved.diagnostics(&loaded)?].concat();
            (saved, [loaded.warnings, diagnostics].concat())
        };
        let id = format!("{:016x}", RandomState::new().hash_one(()));
        Ok(ServedModel { id, saved, warnings, fields: Fields::new(Some(&source), &options), source, loader: self })
    }
}

impl ServedModel {
    pub(super) fn json(&self) -> Value {
        let schema = self.saved.model().schema();
        let attributes: Vec<Value> = schema
            .attributes()
            .iter()
            .map(|attribute| json!({"name": attribute.name(), "values": attribute.values()}))
            .collect();
        json!({
            "id": self.id, "title": self.saved.title(), "target": schema.target(), "classes": schema.classes(),
            "attributes": attributes, "warnings": worded(&self.warnings, &Flags),
        })
    }
}

pub struct Models {
    first: Arc<ServedModel>,
    /// The longest unused comes first.
    loaded: VecDeque<Arc<ServedModel>>,
}

impl Models {
    pub fn new(first: ServedModel) -> Self {
        Self { first: Arc::new(first), loaded: VecDeque::new() }
    }

    pub fn add(&mut self, shown: Arc<ServedModel>) {
        if self.loaded.len() == MOST_LOADED {
            self.loaded.pop_front();
        }
        self.loaded.push_back(shown);
    }

    /// The model with this id. Without one it is the served model, since an upload belongs to whoever made it.
    pub fn find(&mut self, id: Option<&str>) -> Option<Arc<ServedModel>> {
        let Some(id) = id.filter(|&id| id != self.first.id) else { return Some(Arc::clone(&self.first)) };
        let shown = self.loaded.remove(self.loaded.iter().position(|shown| shown.id == id)?)?;
        self.loaded.push_back(Arc::clone(&shown));
        Some(shown)
    }
}

pub fn gone() -> String {
    format!(
        "This model is gone: the server was restarted, or has made room for others (it keeps {MOST_LOADED} loaded \
         ones). Choose its file again."
    )
}
