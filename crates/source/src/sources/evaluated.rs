//! The maps of code that has no address to fetch: webpack's modules in development, and what Next.js ran on its server.

use std::sync::Arc;

use pageglass_engine::Result;
use pageglass_model::artifact::ResourceKind;
use percent_encoding::percent_decode_str;
use url::Url;

use super::Sources;
use crate::maps::{self, Map};

const MODULE: &str = "webpack-internal:///";
const MAX_SEARCHED_SCRIPTS: usize = 20;

/// The name that its bundler knows such code by. React wraps a server's as `about://React/Server/NAME?7`.
pub fn evaluated_name(url: &str) -> Option<String> {
    let Some(wrapped) = url.strip_prefix("about://React/").or(url.strip_prefix("rsc://React/")) else {
        return url.starts_with(MODULE).then(|| url.to_owned());
    };
    let (_, numbered) = wrapped.split_once('/')?;
    let name = numbered.rsplit_once('?').map_or(numbered, |(name, _)| name);
    Some(if name.starts_with("file:") {
        name.into()
    } else {
        percent_decode_str(name).decode_utf8_lossy().into()
    })
}

/// `src/a.js` for `webpack-internal:///(layer)/./src/a.js`.
pub fn path_in(name: &str) -> &str {
    let path = name.trim_start_matches(MODULE).trim_start_matches("file://");
    let path = path.strip_prefix('(').and_then(|rest| rest.split_once(")/")).map_or(path, |(_, path)| path);
    path.trim_start_matches("./")
}

impl Sources<'_> {
    pub(super) async fn evaluated_map(&mut self, name: &str) -> Result<Option<Arc<Map>>> {
        if !self.maps.contains_key(name) {
            // Only Next.js has layers, or code that is no module of webpack's.
            let is_nexts = name.strip_prefix(MODULE).is_none_or(|path| path.starts_with('('));
            let json = match if is_nexts { self.map_from_next(name).await? } else { None } {
                None if name.starts_with(MODULE) => self.map_in_bundles(name).await?,
                json => json,
            };
            let parse = || Map::parse(&json?, Url::parse("file:///").ok()?);
            self.maps.insert(name.to_owned(), tokio::task::block_in_place(parse).map(Arc::new));
        }
        Ok(self.maps[name].clone())
    }

    /// From where the browser's own tools get it, since Next.js 15.
    async fn map_from_next(&self, name: &str) -> Result<Option<String>> {
        let Some(mut url) = self.page_url.as_ref().and_then(|page| page.join("/__nextjs_source-map").ok())
        else {
            return Ok(None);
        };
        url.query_pairs_mut().append_pair("filename", name);
        let fetched = self.page.resources().fetch(url.as_str()).await?;
        Ok(fetched.and_then(|fetched| fetched.text).filter(|text| text.starts_with('{')))
    }

    /// A module is a string in its bundle, which ends with its map and its name.
    async fn map_in_bundles(&mut self, name: &str) -> Result<Option<String>> {
        let scripts: Vec<String> = self.page.journal().read(|state| {
            let scripts = state.requests.iter().filter(|request| request.kind == ResourceKind::Script);
            scripts.map(|request| request.url.clone()).collect()
        });
        let may_have_it = |url: &&String| Url::parse(url).is_ok_and(|url| !maps::is_library(url.path()));
        let ending = format!("\\n//# sourceURL={name}\\n");
        for url in scripts.iter().filter(may_have_it).take(MAX_SEARCHED_SCRIPTS) {
            let text = self.served(url).await?.unwrap_or_default();
            if let Some((module, _)) = text.split_once(&ending) {
                return Ok(maps::reference_in(module).and_then(maps::inline_json));
            }
        }
        Ok(None)
    }
}
