//! Reads components, templates and scripts into tags, expressions and imports, each with its place in the text.

mod dialect;
mod expr;
mod markdown;
mod markup;
mod outline;
mod read;
mod script;
mod seam;

pub use dialect::Dialect;
pub use expr::{Expr, Kind, Property};
pub use outline::{Attribute, Binding, Import, Outline, SPREAD, Tag};
pub use read::{outline_of, with_deep_stack};
pub use seam::{Joint, Seam};
