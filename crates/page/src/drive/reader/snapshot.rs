//! The accessibility tree of a page, with each frame's tree under its element.

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use pageglass_engine::Result;
use pageglass_engine::engine::FrameId;
use pageglass_engine::journal::Event;
use pageglass_model::Failure;
use pageglass_model::tree::{Node, Tree};
use serde::Deserialize;
use serde_json::json;

use super::Reader;
use crate::drive::element::uid_expression;
use crate::drive::locator::unless_gone;

const MAX_FRAMES: usize = 40;

#[derive(Default, Deserialize)]
struct Snapshot {
    #[serde(flatten)]
    tree: Tree,
    secrets: Vec<String>,
}

impl Reader {
    pub async fn snapshot(&self, frame: &FrameId) -> Result<Tree> {
        self.tree_of(frame, &mut MAX_FRAMES.clone()).await
    }

    /// The whole page's, or why it cannot be had now.
    pub async fn readable_snapshot(&self) -> Result<Tree> {
        if self.watcher.is_between_documents() {
            let error = format!("the tab still waits for {}", self.watcher.pending_requests(0).join(", "));
            return Err(Failure::new(error, "`wait` for it, or `goto` somewhere else.").into());
        }
        self.snapshot(&self.core.tab.top_frame()).await
    }

    fn tree_of<'a>(&'a self, frame: &'a FrameId, frames_left: &'a mut usize) -> BoxFuture<'a, Result<Tree>> {
        async move {
            let Snapshot { mut tree, secrets } = self.locator.drive(frame, "snapshot", json!([])).await?;
            if !secrets.is_empty() {
                self.core.journal.record(Event::Secrets(secrets));
            }
            for node in std::mem::take(&mut tree.nodes) {
                let (uid, depth, is_frame) = (node.uid, node.depth, node.role == "iframe");
                tree.nodes.push(node);
                if !is_frame {
                    continue;
                }
                if *frames_left == 0 {
                    tree.truncated = true;
                    continue;
                }
                *frames_left -= 1;
                let Some(inner) =
                    unless_gone(self.core.tab.content_frame(frame, &uid_expression(uid)).await)?
                else {
                    continue;
                };
                let inner = unless_gone(self.tree_of(&inner, frames_left).await)?;
                tree.truncated |= inner.truncated;
                if tree.focus == Some(uid) {
                    tree.focus = inner.focus.or(tree.focus);
                }
                tree.nodes.extend(
                    inner.nodes.into_iter().map(|node| Node { depth: node.depth + depth + 1, ..node }),
                );
            }
            Ok(tree)
        }
        .boxed()
    }
}
