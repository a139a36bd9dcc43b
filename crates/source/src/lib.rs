//! From a place in what the browser was served to a line in the project's files, and from a change to a patch.

mod app;
mod authorship;
mod classes;
mod css;
mod editable;
mod encoding;
mod excerpts;
mod faults;
mod file;
mod located;
mod maps;
pub mod notation;
mod parsed;
mod patch;
mod paths;
mod search;
mod sources;
mod spot;
mod stacks;
mod styling;
mod tree;
mod utilities;

pub use app::{App, View};
pub use editable::Editable;
pub use located::Located;
pub use maps::is_library;
pub use patch::Patch;
pub use search::SCOPE_MARKS;
pub use sources::Sources;
pub use spot::selectors::without_marks;
pub use tree::Tree;
pub use utilities::Vocabulary;
