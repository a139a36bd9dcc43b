//! The files and source maps that one page was served.

mod additions;
mod components;
mod declarations;
mod edits;
mod elements;
mod evaluated;
mod frameworks;
mod loaded;
mod mentions;
mod traces;
mod utilities;

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use pageglass_engine::Result;
use pageglass_engine::engine::FrameId;
use pageglass_engine::http::MAX_FETCHED_BYTES;
use pageglass_page::Page;
use pageglass_page::markup::ElementId;
use url::Url;

use crate::encoding::Encoding;
use crate::located::Located;
use crate::maps;
use crate::maps::Map;
use crate::parsed::Parsed;
use crate::styling::Theme;
use crate::tree::{Tree, file_path};
use crate::utilities::Vocabulary;

/// Reads each served file and source map of one page once.
pub struct Sources<'a> {
    page: &'a Page,
    tree: &'a Tree,
    page_url: Option<Url>,
    texts: HashMap<String, Option<Arc<str>>>,
    maps: HashMap<String, Option<Arc<Map>>>,
    documents: HashMap<String, Option<Arc<Parsed>>>,
    page_texts: HashMap<FrameId, String>,
    elements: HashMap<ElementId, elements::Found>,
    read_ahead: HashMap<ElementId, elements::Sighting>,
    theme: Option<Arc<Theme>>,
    /// The first that was read.
    vocabulary: OnceLock<Arc<Vocabulary>>,
    pub notes: Vec<String>,
}

impl<'a> Sources<'a> {
    pub fn new(page: &'a Page, tree: &'a Tree, page_url: &str) -> Self {
        let page_url = page_url.parse().ok();
        let (texts, maps, documents, page_texts, elements, vocabulary, notes) = Default::default();
        Self {
            page,
            tree,
            page_url,
            texts,
            maps,
            documents,
            page_texts,
            elements,
            read_ahead: HashMap::new(),
            theme: None,
            vocabulary,
            notes,
        }
    }

    /// For a rule that cannot be edited: that its file's letters may have been read wrongly.
    pub fn misread(&self, located: &Located) -> Option<String> {
        let file = tokio::task::block_in_place(|| self.tree.find(&file_path(&located.cause.file), None))?;
        (file.encoding == Encoding::Unnamed && !file.is_built()).then(|| {
            format!(
                "{} is not UTF-8, nor in an encoding that it names: save it as UTF-8, or give it a @charset",
                file.path
            )
        })
    }

    async fn served(&mut self, url: &str) -> Result<Option<Arc<str>>> {
        let url = url.split('#').next().unwrap_or(url);
        if !self.texts.contains_key(url) {
            let text = self.page.resources().served_text(url).await?;
            self.texts.insert(url.to_owned(), text.map(Into::into));
        }
        Ok(self.texts[url].clone())
    }

    /// The map of a served file, named in its last comment or in a header.
    async fn map_of(&mut self, url: &str) -> Result<Option<Arc<Map>>> {
        if !self.maps.contains_key(url) {
            let text = self.served(url).await?.unwrap_or_default();
            let mut reference = maps::reference_in(&text).map(str::to_owned);
            if reference.is_none() {
                let headers =
                    self.page.resources().fetch(url).await?.into_iter().flat_map(|fetched| fetched.headers);
                reference = headers
                    .into_iter()
                    .find(|(name, _)| name == "sourcemap" || name == "x-sourcemap")
                    .map(|(_, value)| value);
            }
            let map = match reference {
                Some(reference) => self.load_map(&reference, url).await?,
                None => None,
            };
            self.maps.insert(url.to_owned(), map);
        }
        Ok(self.maps[url].clone())
    }

    /// A linked map is fetched by the browser, so the origin policy holds for it.
    async fn load_map(&mut self, reference: &str, owner_url: &str) -> Result<Option<Arc<Map>>> {
        let Ok(owner) = Url::parse(owner_url) else { return Ok(None) };
        let (json, base) = match (maps::inline_json(reference), owner.join(reference)) {
            (Some(json), _) => (Some(json), owner),
            (None, Ok(url)) => {
                let Some(fetched) = self.page.resources().fetch(url.as_str()).await? else { return Ok(None) };
                if fetched.text.is_none() {
                    let (name, limit) = (self.served_name(url.as_str()), MAX_FETCHED_BYTES >> 20);
                    self.notes.push(format!("the source map {name} is over {limit} MB, and was not used"));
                }
                (fetched.text, url)
            }
            (None, Err(_)) => return Ok(None),
        };
        Ok(json.and_then(|json| tokio::task::block_in_place(|| Map::parse(&json, base))).map(Arc::new))
    }

    fn is_own(&self, url: &Url) -> bool {
        self.page_url.as_ref().is_some_and(|page| page.origin() == url.origin())
    }

    /// A name for a served file: its path on the page's own origin, and its URL on another.
    fn served_name(&self, url: &str) -> String {
        match Url::parse(url) {
            Ok(parsed) if self.is_own(&parsed) => parsed.path().to_owned(),
            _ => url.to_owned(),
        }
    }
}
