//! From a place in what the browser was served to a line in the project's files, and from a change to a patch.

mod css;
mod maps;
mod patch;
mod search;
mod sources;
mod tree;

pub use maps::is_library;
pub use sources::{Located, Sources, patch_of};
pub use tree::Tree;
