//! The text of one file of the project, and places in it.

use std::sync::Arc;

use pageglass_model::finding::stable_id;

use crate::encoding::Encoding;

/// Installed or built, so nobody edits what is in them.
pub const NOT_SOURCE: [&str; 12] = [
    "node_modules",
    "dist",
    "build",
    "out",
    "target",
    "vendor",
    "coverage",
    "bower_components",
    "jspm_packages",
    "site-packages",
    "_site",
    "_build",
];

#[derive(Debug, Clone)]
pub struct File {
    /// From the root, with forward slashes.
    pub path: String,
    pub text: Arc<str>,
    pub encoding: Encoding,
}

impl File {
    pub fn in_utf8(path: &str, text: &str) -> Self {
        Self { path: path.into(), text: text.into(), encoding: Encoding::Utf8 }
    }

    pub fn is_minified(&self) -> bool {
        self.text.len() > 1000 * self.text.lines().count() || self.path.contains(".min.")
    }

    /// Differs once the file has changed.
    pub fn digest(&self) -> String {
        stable_id("sha", &[&self.text])
    }

    pub fn is_built(&self) -> bool {
        self.is_minified() || is_in_built_folder(&self.path)
    }
}

pub fn is_in_built_folder(path: &str) -> bool {
    path.split('/').any(|part| NOT_SOURCE.contains(&part))
}

/// Both counted from 1. Columns are UTF-16 units, as browsers and source maps count them.
pub fn line_and_column(text: &str, offset: usize) -> (u32, u32) {
    let before = text.get(..offset).unwrap_or(text);
    let last_line = before.rsplit('\n').next().unwrap_or(before);
    (before.matches('\n').count() as u32 + 1, last_line.encode_utf16().count() as u32 + 1)
}

/// The other way. None if the text has no such place.
pub fn offset_of(text: &str, line: u32, column: u32) -> Option<usize> {
    let mut lines = text.split_inclusive('\n');
    let start: usize = lines.by_ref().take(line.checked_sub(1)? as usize).map(str::len).sum();
    let mut units = 1;
    let is_there = |(_, letter): &(usize, char)| {
        units += letter.len_utf16();
        units > column as usize
    };
    lines.next()?.char_indices().find(is_there).map(|(at, _)| start + at)
}
