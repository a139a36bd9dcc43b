//! The source lines that an audit's findings name, in a file for each page.

use std::fs::File;
use std::path::Path;

use pageglass_model::excerpt::Excerpt;
use pageglass_model::run::PageResult;

use crate::visual::unpack;

/// `folder` is the run's. A page of an earlier release has none.
pub fn read(folder: &Path, page: &PageResult) -> Vec<Excerpt> {
    let opened = page.excerpts.as_ref().and_then(|file| File::open(folder.join(file)).ok());
    opened.and_then(|file| unpack(file).ok()).unwrap_or_default()
}
