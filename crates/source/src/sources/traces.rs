//! The source lines behind an exception, a console message or a request.

use pageglass_engine::Result;
use pageglass_model::artifact::StackFrame;
use pageglass_model::finding::{Cause, Via};
use url::Url;

use crate::maps::is_library;
use crate::{Sources, tree};

const MAX_FRAMES: usize = 12;

pub struct Traced {
    /// The app's own topmost frame, or the topmost of all if none is the app's.
    pub cause: Cause,
    pub stack: Vec<String>,
}

impl Sources<'_> {
    pub async fn trace(&mut self, stack: &[StackFrame]) -> Result<Option<Traced>> {
        let mut frames = Vec::new();
        for frame in stack.iter().take(MAX_FRAMES) {
            frames.push(self.place_of(frame).await?);
        }
        let line = |(frame, (place, _)): (&StackFrame, &(Cause, bool))| {
            format!("{} {}", frame.function, place.place()).trim().to_owned()
        };
        let stack = stack.iter().zip(&frames).map(line).collect();
        let culprit = frames.iter().find(|(_, is_library)| !is_library).or(frames.first());
        Ok(culprit.map(|(cause, _)| Traced { cause: cause.clone(), stack }))
    }

    /// The place, and whether it is in a library.
    async fn place_of(&mut self, frame: &StackFrame) -> Result<(Cause, bool)> {
        let StackFrame { url, line, column, .. } = frame;
        let parsed = Url::parse(url).ok();
        let path = parsed.as_ref().map_or("", Url::path);
        let text = self.served(url).await?.unwrap_or_default();
        // A map named in a document belongs to one of its inline scripts, and does not count the document's lines.
        let is_document = text.trim_start().starts_with('<');
        let map = if is_document { None } else { self.map_of(url).await? };
        Ok(tokio::task::block_in_place(|| {
            match map.as_ref().and_then(|map| map.lookup(*line, *column, *line)) {
                Some(original) => {
                    let file =
                        self.tree.find(&original.path, original.content).filter(|_| !original.is_library);
                    let name = file
                        .map_or_else(|| original.path.trim_start_matches('/').to_owned(), |file| file.path);
                    (
                        Cause::at(name, Some(original.line), Some(original.column), Via::SourceMap),
                        original.is_library || is_library(path),
                    )
                }
                None => {
                    let name = self
                        .tree
                        .find_served(path, &text)
                        .map_or_else(|| self.served_name(url), |file| file.path);
                    let is_foreign = parsed.as_ref().is_none_or(|url| !self.is_own(url));
                    (
                        Cause::at(name, Some(*line), Some(*column), Via::Served),
                        is_foreign || is_library(&tree::file_path(path)),
                    )
                }
            }
        }))
    }
}
