//! Where an element is written: as its framework says, in the served file, or by a search.

use std::collections::HashSet;
use std::sync::Arc;

use pageglass_engine::{Error, Result};
use pageglass_model::finding::{Source, Via};
use pageglass_page::makers::Maker;
use pageglass_page::markup::{ElementId, Lineage};
use pageglass_syntax::Dialect;
use url::Url;

use super::Sources;
use crate::authorship::{Authorship, Context, Search};
use crate::parsed::{Parsed, TagAt};
use crate::stacks::Told;
use crate::tree::components::Components;
use crate::tree::file_path;

#[derive(Clone, Default)]
pub(super) struct Found {
    authorship: Option<Arc<Authorship>>,
    /// Its component's file, for where no tag is known.
    file: Option<Source>,
}

/// What the page says of an element.
pub(super) type Sighting = (Result<Lineage>, Result<Vec<Maker>>);

impl Sources<'_> {
    pub async fn source_of(&mut self, element: &ElementId) -> Result<Option<Source>> {
        let Found { authorship, file } = self.find(element).await?;
        Ok(authorship.map_or(file, |authorship| authorship.source()))
    }

    /// The name of the tag at its source, if that is a component's.
    pub async fn component_of(&mut self, element: &ElementId) -> Result<Option<String>> {
        let authorship = self.authorship(element).await?;
        let name = |found: &Authorship| {
            found.place_of_use().map(|tag| tag.name.clone()).filter(|name| {
                *name != found.element.name
                    && name.contains(|letter: char| letter.is_uppercase() || letter == '-')
            })
        };
        Ok(authorship.as_deref().and_then(name))
    }

    /// For a patch, so only where there is a tag to edit. Markdown makes elements without one.
    pub(crate) async fn authorship(&mut self, element: &ElementId) -> Result<Option<Arc<Authorship>>> {
        let is_written =
            |tag: &TagAt| tag.file().text[tag.span.start..].starts_with(&format!("<{}", tag.name));
        Ok(self.find(element).await?.authorship.filter(|found| found.tags.iter().all(is_written)))
    }

    async fn find(&mut self, element: &ElementId) -> Result<Found> {
        if !self.elements.contains_key(element) {
            let found = Box::pin(self.look_for(element)).await?;
            self.elements.insert(element.clone(), found);
        }
        Ok(self.elements[element].clone())
    }

    /// Asks the page about many elements at once, ahead of the search for each.
    pub async fn read_elements(&mut self, elements: &[ElementId]) -> Result<()> {
        if tokio::task::block_in_place(|| self.tree.is_empty()) {
            return Ok(());
        }
        for same in elements.chunk_by(|one, other| one.frame == other.frame) {
            let (markup, frame) = (self.page.markup(), &same[0].frame);
            let nodes: Vec<u32> = same.iter().map(|element| element.node).collect();
            let told =
                markup.lineages(frame, &nodes).await?.into_iter().zip(markup.makers(frame, &nodes).await?);
            self.read_ahead.extend(same.iter().cloned().zip(told));
        }
        Ok(())
    }

    async fn look_for(&mut self, element: &ElementId) -> Result<Found> {
        if tokio::task::block_in_place(|| self.tree.is_empty()) {
            return Ok(Found::default());
        }
        if !self.read_ahead.contains_key(element) {
            self.read_elements(std::slice::from_ref(element)).await?;
        }
        let (lineage, makers) = self.read_ahead.remove(element).ok_or(Error::Navigated)?;
        let (lineage, makers) = (lineage?, makers?);
        let Told { tags, is_whole, files } = self.told_of(makers).await?;
        let file = files.first().cloned().map(|(file, component)| Source {
            file,
            line: None,
            column: None,
            component,
            via: Via::Framework,
        });
        let found = |authorship: Option<Authorship>| Found { authorship: authorship.map(Arc::new), file };
        let told = Authorship {
            tags: tags.clone(),
            is_whole,
            element: lineage.line.first().cloned().unwrap_or_default(),
            via: Via::Framework,
        };
        if (is_whole || tags.len() > 1) && told.place_of_use().is_some() {
            return Ok(found(Some(told)));
        }
        let (tree, files) = (self.tree, Vec::from_iter(files.into_iter().map(|(file, _)| file)));
        let document =
            if tags.is_empty() && files.is_empty() { self.document_of(&lineage).await? } else { None };
        let in_document = |document: &Arc<Parsed>| {
            Search::new(tree, &Components::default(), &lineage.line, Context::default()).in_document(document)
        };
        let is_written = document.as_ref().is_some_and(|document| !document.file.is_built());
        if let Some(authorship) =
            tokio::task::block_in_place(|| document.as_ref().filter(|_| is_written).and_then(in_document))
        {
            return Ok(found(Some(authorship)));
        }
        if !self.page_texts.contains_key(&element.frame) {
            self.page_texts
                .insert(element.frame.clone(), self.page.markup().whole_text(&element.frame).await?);
        }
        Ok(found(tokio::task::block_in_place(|| {
            // The other pages of a static site have the same markup, and none of it is on this one.
            let components = tree.components(!is_written);
            let context =
                Context { url: &lineage.url, text: &self.page_texts[&element.frame], files: &files };
            let search = Search::new(tree, components, &lineage.line, context);
            match tags.into_iter().next() {
                Some(tag) => search.from(tag, Via::Framework),
                None => search.in_project(),
            }
        })))
    }

    /// The project's copy of the element's document, if it has one.
    async fn document_of(&mut self, Lineage { served, .. }: &Lineage) -> Result<Option<Arc<Parsed>>> {
        if !self.documents.contains_key(served) {
            let (text, url) = (self.served(served).await?.unwrap_or_default(), Url::parse(served).ok());
            let read = || {
                let path = url?.path().to_owned();
                let spellings = [path.clone(), format!("{path}.html"), format!("{path}/")];
                let identical = spellings.iter().find_map(|path| self.tree.find_served(path, &text));
                // A dev server adds a script or two.
                let near = || {
                    spellings
                        .iter()
                        .filter_map(|path| self.tree.find(&file_path(path), None))
                        .find(|file| is_mostly_in(&file.text, &text))
                };
                let file = identical.or_else(near)?;
                Some(Parsed::new(file, Dialect::Html))
            };
            let parsed = tokio::task::block_in_place(read);
            self.documents.insert(served.clone(), parsed);
        }
        Ok(self.documents[served].clone())
    }
}

/// All but a few of its lines are served as they are, so it is no template.
fn is_mostly_in(written: &str, served: &str) -> bool {
    let served: HashSet<&str> = served.lines().map(str::trim).collect();
    let (kept, changed): (Vec<&str>, _) =
        written.lines().map(str::trim).partition(|line| served.contains(line));
    changed.len() <= 3
        && kept.len() > 2 * changed.len()
        && !changed.iter().any(|line| line.contains("{{") || line.contains("{%"))
}
