//! From a place in what the browser was served to a line in the project's files, and from a change to a patch.

mod css;
mod editable;
mod encoding;
mod maps;
pub mod notation;
mod patch;
mod search;
mod sources;
mod spot;
mod tree;

pub use editable::Editable;
pub use maps::is_library;
pub use patch::Patch;
pub use search::SCOPE_MARKS;
pub use sources::{Located, Sources};
pub use tree::Tree;
