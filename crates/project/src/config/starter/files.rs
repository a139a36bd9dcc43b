//! The project's files, as text and as scripts.

use std::path::Path;

use pageglass_model::text::decode;
use pageglass_syntax::{Dialect, Outline, outline_of};

const MAX_FILES: usize = 20_000;
const MAX_FILE_BYTES: u64 = 512 << 10;

/// In the order of their names, with forward slashes.
pub fn files_below(folder: &Path) -> impl Iterator<Item = String> + use<> {
    let mut walk = ignore::WalkBuilder::new(folder);
    walk.parents(false).sort_by_file_name(Ord::cmp).filter_entry(|entry| entry.file_name() != "node_modules");
    let folder = folder.to_owned();
    let files = walk.build().take(MAX_FILES).flatten().filter(|entry| entry.path().is_file());
    files.filter_map(move |entry| Some(entry.path().strip_prefix(&folder).ok()?.to_str()?.replace('\\', "/")))
}

pub fn text_of(file: &Path) -> Option<String> {
    file.metadata().ok().filter(|about| about.is_file() && about.len() <= MAX_FILE_BYTES)?;
    Some(decode(&std::fs::read(file).ok()?).into_owned())
}

/// Call it within `with_deep_stack`.
pub fn script_at(root: &Path, file: &str) -> Option<Outline> {
    let dialect = Dialect::of(file).filter(|dialect| dialect.is_script())?;
    // To the outline, only the one is an export.
    let text = text_of(&root.join(file))?.replacen("module.exports =", "export default  ", 1);
    Some(outline_of(&text, dialect))
}
