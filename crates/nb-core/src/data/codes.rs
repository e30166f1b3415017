//! The codes that stand for no category.

pub use discretize::MISSING;

/// The code of a category that the model does not know. It adds no factor.
pub const UNSEEN: u32 = MISSING - 1;
