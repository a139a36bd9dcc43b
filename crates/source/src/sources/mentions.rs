//! Where the project's sheets declare a font, or name a file.

use pageglass_engine::Result;
use pageglass_model::artifact::FontFace;
use pageglass_model::finding::{Cause, Via};
use url::Url;

use super::Sources;
use crate::css::{self, Block, Declaration};
use crate::file::{File, line_and_column};

impl Sources<'_> {
    /// The first `@font-face` like it, in the project's copy of its sheet or else in the only file that has one.
    pub async fn font_face(
        &mut self,
        FontFace { family, display, sheet }: &FontFace,
    ) -> Result<Option<Cause>> {
        let its = |block: Block| {
            let value = |name| block.setting(name).map(|one| one.value.trim_matches(['"', '\'']));
            let is_its = block.conditions.last().is_some_and(|last| last.starts_with("@font-face"))
                && value("font-family") == Some(family)
                && value("font-display").unwrap_or("auto") == display;
            is_its.then_some(block)
        };
        let mut copy = None;
        if let Some(url) = sheet.as_deref().and_then(|sheet| Url::parse(sheet).ok()) {
            let text = self.served(url.as_str()).await?.unwrap_or_default();
            copy = tokio::task::block_in_place(|| self.tree.find_served(url.path(), &text))
                .filter(|file| !file.is_built());
        }
        let found = match &copy {
            Some(file) => first_in(file, its),
            None => self.in_one_sheet(&["@font-face", family], its),
        };
        Ok(found.map(|(file, block)| {
            let written = block.setting("font-display");
            let value = written.map_or("swap".into(), |one| one.value.clone());
            let cause = cause_at(file, written.map_or(block.span.start, |one| one.start));
            let via = if copy.is_some() { Via::Served } else { Via::Search };
            Cause {
                property: Some("font-display".into()),
                value: Some(value),
                missing: written.is_none(),
                via,
                ..cause
            }
        }))
    }

    /// The `url()` that names a file, if only one sheet has one.
    pub fn mention_of_address(&self, url: &str) -> Option<Cause> {
        let url = Url::parse(url).ok()?;
        let is_its = |one: &Declaration| {
            let named = one.value.split("url(").skip(1).filter_map(|rest| rest.split([')', '?', '#']).next());
            named.map(|name| name.trim_matches(['"', '\'', ' ']).trim_start_matches(['.', '/'])).any(|name| {
                !name.is_empty()
                    && url[..url::Position::AfterPath]
                        .strip_suffix(name)
                        .is_some_and(|rest| rest.is_empty() || rest.ends_with('/'))
            })
        };
        let name = url.path_segments()?.next_back().filter(|name| !name.is_empty())?;
        let (file, found) =
            self.in_one_sheet(&["url(", name], |block| block.declarations.into_iter().find(is_its))?;
        Some(Cause {
            property: Some(found.property),
            value: Some(found.value),
            ..cause_at(file, found.start)
        })
    }

    fn in_one_sheet<T>(&self, words: &[&str], find: impl Fn(Block) -> Option<T>) -> Option<(&File, T)> {
        tokio::task::block_in_place(|| {
            let files = self
                .tree
                .searchable()
                .iter()
                .filter(|file| words.iter().all(|word| file.text.contains(word)));
            let mut found = files.filter_map(|file| first_in(file, &find));
            found.next().filter(|_| found.next().is_none())
        })
    }
}

fn first_in<T>(file: &File, find: impl Fn(Block) -> Option<T>) -> Option<(&File, T)> {
    Some((file, css::scan_file(&file.path, &file.text).into_iter().find_map(find)?))
}

fn cause_at(file: &File, offset: usize) -> Cause {
    let (line, column) = line_and_column(&file.text, offset);
    Cause::at(file.path.clone(), Some(line), Some(column), Via::Search)
}
