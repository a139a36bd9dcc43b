//! The project's files that a page is made of.

use std::collections::BTreeSet;

use pageglass_engine::Result;
use pageglass_model::artifact::{Request, ResourceKind};
use url::Url;

use crate::{Sources, maps, tree};

const MAX_FILES: usize = 5000;
const MAX_MAPS: usize = 40;

impl Sources<'_> {
    /// By the paths of its requests. With `reads_maps`, also the sources of its bundles, which takes longer.
    pub async fn files_behind(&mut self, requests: &[Request], reads_maps: bool) -> Result<Vec<String>> {
        let (mut files, mut maps_left) = (BTreeSet::new(), if reads_maps { MAX_MAPS } else { 0 });
        for request in requests.iter().take(MAX_FILES) {
            let Some(url) = Url::parse(&request.url).ok().filter(|url| self.is_own(url)) else { continue };
            let path = tree::file_path(url.path());
            if maps::is_library(&path) {
                continue;
            }
            let namesakes = tokio::task::block_in_place(|| self.tree.ending_like(&path));
            let is_source = namesakes.iter().any(|file| !crate::file::is_in_built_folder(file));
            files.extend(namesakes);
            let may_be_bundle = request.kind == ResourceKind::Stylesheet
                || (request.kind == ResourceKind::Script && !is_source);
            if may_be_bundle && maps_left > 0 {
                maps_left -= 1;
                let Some(map) = self.map_of(&request.url).await? else { continue };
                let own = map.source_paths().filter(|path| !maps::is_library(path)).take(MAX_FILES);
                tokio::task::block_in_place(|| {
                    files.extend(own.flat_map(|path| self.tree.ending_like(&path)))
                });
            }
        }
        Ok(files.into_iter().take(MAX_FILES).collect())
    }
}
