//! Replacements in the project's files, and those as a unified diff.

use std::ops::Range;

use pageglass_model::finding::TextEdit;

use super::encoding::Encoding;
use super::file::File;

pub type Replacement = (Range<usize>, String);

const MAX_AROUND_BYTES: usize = 600;

/// The replacements of one fix.
#[derive(Default)]
pub struct Patch {
    files: Vec<File>,
    pub edits: Vec<TextEdit>,
}

impl Patch {
    /// False if one overlaps an earlier one.
    pub(crate) fn add(&mut self, file: &File, replacements: Vec<Replacement>) -> bool {
        if self.files.iter().all(|known| known.path != file.path) {
            self.files.push(file.clone());
        }
        replacements.into_iter().all(|(Range { start, end }, text)| {
            let replaces = file.text.get(start..end).unwrap_or_default().to_owned();
            let new = TextEdit {
                file: file.path.clone(),
                digest: file.digest(),
                range: [start, end],
                text,
                replaces,
                around: around(&file.text, start..end).unwrap_or_default(),
            };
            // What is inserted at one place is one edit, so that it keeps its order among those of other fixes.
            let is_here =
                |old: &&mut TextEdit| start == end && (&old.file, old.range) == (&new.file, new.range);
            if let Some(old) = self.edits.iter_mut().find(is_here) {
                if !old.text.contains(&new.text) {
                    old.text += &new.text;
                }
                return true;
            }
            // Two served rules can come from one written one.
            self.edits.contains(&new)
                || (!self.edits.iter().any(|old| old.overlaps(&new)) && {
                    self.edits.push(new);
                    true
                })
        })
    }

    /// The error says why it would not apply as UTF-8: a file spells its lines otherwise.
    pub fn diff(&self) -> Result<String, String> {
        let of = |file: &File| {
            let (diff, File { path, encoding, .. }) = (diff(file, &self.edits), file);
            // The file's name is in UTF-8 whatever its text is in.
            let hunks = &diff[diff.find("\n@@").unwrap_or_default()..];
            match (encoding.encode(hunks), encoding) {
                (Some(bytes), _) if bytes == hunks.as_bytes() => Ok(diff),
                (_, Encoding::Utf16Le | Encoding::Utf16Be) => {
                    Err(format!("{path} is in UTF-16, which no diff can patch: `fix --write` applies it"))
                }
                (Some(_), _) => Err(format!(
                    "these lines of {path} are not UTF-8: `fix` prints a diff in its own encoding"
                )),
                (None, _) => {
                    Err(format!("the encoding of {path} lacks a letter of the change: save it as UTF-8"))
                }
            }
        };
        self.files.iter().map(of).collect()
    }
}

/// The rest of its lines, and as many lines above as make it unique.
fn around(text: &str, Range { start, end }: Range<usize>) -> Option<[String; 2]> {
    let after = text.get(end..)?.split_inclusive('\n').next().unwrap_or_default();
    let starts = text.get(..start)?.rmatch_indices('\n').map(|(at, _)| at).chain([0]);
    let mut near = starts.take_while(|first| start - first + after.len() <= MAX_AROUND_BYTES);
    let first = near.find(|&first| text.matches(&text[first..end + after.len()]).count() == 1)?;
    Some([text[first..start].into(), after.into()])
}

/// The text with edits that do not overlap.
pub fn edited<'a>(text: &str, edits: impl IntoIterator<Item = &'a TextEdit>) -> String {
    let mut edits: Vec<&TextEdit> = edits.into_iter().collect();
    edits.sort_by_key(|edit| edit.range);
    let mut edited = text.to_owned();
    for TextEdit { range: [start, end], text, .. } in edits.into_iter().rev() {
        edited.replace_range(start..end, text);
    }
    edited
}

/// With more than a line of context, one finding's patch would undo the match for its neighbour's.
pub fn diff(file: &File, edits: &[TextEdit]) -> String {
    let (File { path, text, .. }, own) = (file, edits.iter().filter(|edit| edit.file == file.path));
    let edited = edited(text, own);
    // Only a line feed ends a line for `git apply`, and only a tab ends a name with a space for `patch`.
    let [old, new] = [&**text, &edited].map(|text| Vec::from_iter(text.split_inclusive('\n')));
    let name = |side| format!("{side}/{path}{}", if path.contains(' ') { "\t" } else { "" });
    let diff = similar::TextDiff::configure().newline_terminated(true).diff_slices(&old, &new);
    diff.unified_diff().context_radius(1).header(&name('a'), &name('b')).to_string()
}
