//! What a fix adds away from its rule: an override of a dependency's rule, and an attribute of a tag.

use std::sync::LazyLock;

use pageglass_engine::Result;
use pageglass_model::text::pattern;
use pageglass_page::experiment::{Suspect, Tag};
use regex::Regex;
use url::Url;

use crate::located::Located;
use crate::patch::Patch;
use crate::{Sources, maps};

impl Sources<'_> {
    /// Whether the rule was installed, not written here. In a bundle, that is so if no file of the project names it.
    pub fn is_of_dependency(&self, suspect: &Suspect, located: &Located) -> bool {
        let file = &located.cause.file;
        let class = suspect
            .selector
            .rsplit_once('.')
            .and_then(|(_, rest)| rest.split([' ', ':', '[', '>', ')']).next());
        let name = if suspect.property.starts_with("--") {
            Some(format!("{}:", suspect.property))
        } else {
            class.map(|class| format!(".{class}"))
        };
        let is_unnamed = |name: String| self.tree.searchable().iter().all(|file| !file.text.contains(&name));
        maps::is_library(&format!("/{file}"))
            || file.contains("://")
            || (!located.is_editable() && name.is_some_and(is_unnamed))
    }

    /// Lets the keyboard reach an element, if its document is a file of the project. Returns whether it is.
    pub async fn make_focusable(&mut self, tag: &Tag, patch: &mut Patch) -> Result<bool> {
        static MARKUP: LazyLock<Regex> = LazyLock::new(|| {
            pattern(
                r"(?is)<!--.*?-->|<script.*?</script|<style.*?</style|<template.*?</template|<([a-z][\w-]*)",
            )
        });
        let (served, url) =
            (self.served(&tag.document).await?.unwrap_or_default(), Url::parse(&tag.document));
        let file = url
            .ok()
            .and_then(|url| self.tree.find_served(url.path(), &served))
            .filter(|file| !file.is_built());
        let Some(file) = file else { return Ok(false) };
        let names = MARKUP.captures_iter(&file.text).filter_map(|found| found.get(1));
        let ends: Vec<usize> = names
            .filter(|name| name.as_str().eq_ignore_ascii_case(&tag.tag))
            .map(|name| name.end())
            .collect();
        // With another count, a script has added or moved some.
        let end = ends.get(tag.ordinal).filter(|_| ends.len() == tag.total);
        Ok(end.is_some_and(|&end| patch.add(&file, vec![(end..end, " tabindex=\"0\"".into())])))
    }
}
