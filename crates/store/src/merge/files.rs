//! Copies a page's files from its shard's folder into the merged run's. Their names come from outside.

use std::fs;

use pageglass_model::Failure;
use pageglass_model::run::PageResult;
use pageglass_model::text::shorten;

use super::{Part, damaged};
use crate::Store;
use crate::runs::Draft;

/// Renames them for the page's number in the whole run. False if there was no folder to take them from.
pub fn bring(
    page: &mut PageResult,
    number: usize,
    part: &Part,
    draft: &Draft,
    store: &Store,
) -> Result<bool, Failure> {
    let Some(folder) = &part.folder else {
        let had_none = names_in(page).next().is_none();
        (page.screenshots, page.views, page.comparisons, page.har, page.surroundings, page.excerpts) =
            Default::default();
        return Ok(had_none);
    };
    for name in names_in(page) {
        let refuse = |cause: &str| damaged(part, &format!("names the file {:?}, {cause}", shorten(name, 80)));
        let renamed = renumbered(name, number).ok_or_else(|| refuse("which no audit writes"))?;
        let (from, to) = (folder.join(&*name), draft.folder().join(&renamed));
        // A link could lead anywhere.
        if !fs::symlink_metadata(&from).is_ok_and(|about| about.is_file()) {
            return Err(refuse("which is no file in its folder"));
        }
        let bytes = fs::read(&from).map_err(|error| refuse(&format!("which cannot be read: {error}")))?;
        fs::write(to, bytes).map_err(|error| store.unwritable(&error))?;
        *name = renamed;
    }
    Ok(true)
}

fn names_in(page: &mut PageResult) -> impl Iterator<Item = &mut String> {
    let shots = page.screenshots.iter_mut().map(|shot| &mut shot.file);
    let views = page.views.iter_mut().flat_map(|view| view.tiles.iter_mut().chain([&mut view.layout]));
    let compared =
        page.comparisons.iter_mut().flat_map(|one| [&mut one.before, &mut one.after, &mut one.difference]);
    shots
        .chain(views)
        .chain(compared)
        .chain(&mut page.har)
        .chain(&mut page.surroundings)
        .chain(&mut page.excerpts)
}

fn renumbered(name: &str, number: usize) -> Option<String> {
    let rest = name.strip_prefix("page")?.trim_start_matches(|letter: char| letter.is_ascii_digit());
    let is_plain = rest.chars().all(|letter| letter.is_ascii_alphanumeric() || "_-.".contains(letter));
    (is_plain && rest.starts_with(['-', '.'])).then(|| format!("page{number}{rest}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_pages_own_files_are_named() {
        assert_eq!(renumbered("page2-375px-1.png", 14).unwrap(), "page14-375px-1.png");
        for name in ["../page1.har", "/etc/passwd", "page1./../../x", r"page1.\..\x", "run.json", "page1", ""]
        {
            assert_eq!(renumbered(name, 1), None, "{name}");
        }
    }
}
