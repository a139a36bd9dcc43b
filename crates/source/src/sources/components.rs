//! A declaration that is written on a tag or with its component, found through the element that has it.

use std::sync::Arc;

use pageglass_engine::Result;
use pageglass_model::finding::Via;
use pageglass_page::experiment::{Origin, Suspect};
use pageglass_page::markup::ElementId;
use pageglass_page::wearers::Generated;

use super::Sources;
use crate::located::Located;
use crate::search::SCOPE_MARKS;
use crate::spot::selectors::is_hashed;
use crate::styling::{self, Site, Theme, Wanted};

const STYLE_ENDINGS: [&str; 3] = [".css", ".scss", ".less"];

impl Sources<'_> {
    fn theme(&mut self) -> Arc<Theme> {
        let tree = self.tree;
        self.theme.get_or_insert_with(|| Arc::new(tokio::task::block_in_place(|| Theme::of(tree)))).clone()
    }

    /// A rule that Emotion or styled-components made.
    pub(super) async fn locate_generated(
        &mut self,
        suspect: &Suspect,
        origin: &Origin,
        generated: &Generated,
    ) -> Result<Option<Located>> {
        let (tree, theme, mut wanted) = (self.tree, self.theme(), Wanted::new(suspect, generated));
        let wearer = generated.wearer.map(|node| ElementId { node, ..origin.element_id() });
        let (mut tags, mut line, mut via) = (Vec::new(), Vec::new(), Via::Search);
        if let Some(wearer) = &wearer {
            line = self.page.markup().lineage(wearer).await?.line;
            if let Some(authorship) = self.authorship(wearer).await? {
                (tags, via) = (authorship.tags.clone(), authorship.via);
            }
        }
        let is_of_library = line.first().is_some_and(|element| {
            element.classes().any(|class| class.starts_with("Mui") && class != "MuiBox-root")
        });
        Ok(tokio::task::block_in_place(|| {
            let by_content = |wanted: Wanted| {
                let rules = styling::generated_like(tree, &theme, &wanted, wearer.is_none())?;
                Site::new(rules, None, wanted, false).located(Some(&theme), None, Via::Search)
            };
            let plain = wanted.clone();
            let (rules, opening, part) = styling::rules_of(tree, &theme, &tags, &line);
            wanted.nesting = wanted.nesting.replace('&', part.as_deref().unwrap_or("&"));
            let site = Site::new(rules, opening, wanted, false);
            // Without a library that adds its own, a tag that lacks the declaration is the wrong tag.
            let is_placed = site.has_declaration() || (is_of_library && !tags.is_empty());
            match is_placed {
                true => site.located(Some(&theme), tags.first(), via),
                false => by_content(plain).or_else(|| Some(site.token(&theme)?.located(None))),
            }
        }))
    }

    /// A style attribute that a framework or a template wrote.
    pub(super) async fn locate_inline(
        &mut self,
        suspect: &Suspect,
        origin: &Origin,
    ) -> Result<Option<Located>> {
        let authorship = self.authorship(&origin.element_id()).await?;
        let text = origin.text.clone();
        let served = Generated { wearer: None, nesting: "&".into(), base: text.clone(), text };
        let wanted = Wanted::new(suspect, &served);
        Ok(tokio::task::block_in_place(|| {
            let (rules, via) = match &authorship {
                Some(authorship) => (styling::inline_rules(self.tree, &authorship.tags), authorship.via),
                None => (styling::inline_like(self.tree, &wanted)?, Via::Search),
            };
            let site = Site::new(rules, None, wanted, true);
            site.has_declaration().then(|| site.located(None, None, via))?
        }))
    }

    /// For a rule that is scoped to a component: the files of the element's, and the sheets that go with them.
    pub(super) async fn files_scoping(&mut self, suspect: &Suspect, origin: &Origin) -> Result<Vec<String>> {
        let mut classes =
            suspect.selector.split(|letter: char| !letter.is_alphanumeric() && !"-_".contains(letter));
        let is_scoped = SCOPE_MARKS.iter().any(|mark| suspect.selector.contains(mark))
            || classes.any(is_hashed)
            || (suspect.sheet.is_none() && origin.dev_file.is_none());
        let authorship = if is_scoped { self.authorship(&origin.element_id()).await? } else { None };
        let mut files = Vec::new();
        for tag in authorship.iter().flat_map(|authorship| authorship.passing()) {
            let path = &tag.file().path;
            let imports = tag.parsed.outline.imports.iter();
            let imported = imports.filter_map(|import| self.tree.resolve(path, &import.from));
            let is_style =
                |path: &&str| STYLE_ENDINGS.iter().any(|end| path.ends_with(end)) || path.contains("styles");
            let stem = path.rsplit_once('.').map_or(&**path, |(stem, _)| stem);
            files.extend(imported.filter(is_style).map(Into::into));
            // Angular keeps a component's template, script and sheet side by side.
            files.extend(STYLE_ENDINGS.iter().chain(&[".ts"]).map(|end| format!("{stem}{end}")));
            files.push(path.clone());
        }
        Ok(files)
    }
}
