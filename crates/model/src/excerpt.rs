//! A few lines of a file of the project, as an audit read them.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Excerpt {
    /// As a finding's cause or source names it.
    pub file: String,
    /// The line that the finding names.
    pub line: u32,
    /// The number of the first of `lines`.
    pub first: u32,
    pub lines: Vec<String>,
}
