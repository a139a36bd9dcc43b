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

use super::locate::{uid_expression, unless_gone};
use crate::Page;

const MAX_FRAMES: usize = 40;

#[derive(Default, Deserialize)]
struct Snapshot {
    #[serde(flatten)]
    tree: Tree,
    secrets: Vec<String>,
}

impl Page {
    pub async fn snapshot(&self, frame: &FrameId) -> Result<Tree> {
        self.tree_of(frame, &mut MAX_FRAMES.clone()).await
    }

    /// The whole page's, or why it cannot be had now.
    pub async fn readable_snapshot(&self) -> Result<Tree> {
        if self.is_between_documents() {
            let error = format!("the tab still waits for {}", self.pending_requests(0).join(", "));
            return Err(Failure::new(error, "`wait` for it, or `goto` somewhere else.").into());
        }
        self.snapshot(&self.tab.top_frame()).await
    }

    /// Scrolls past what waits to be seen, and back.
    pub async fn load_lazy_content(&self) -> Result<()> {
        let (since, options) = (self.mark(), json!([{ "deadline_ms": 4000, "whole_page": true }]));
        self.call_top::<serde::de::IgnoredAny>("revealLazyContent", options).await?;
        self.rest(&self.tab.top_frame(), &since).await.map(drop)
    }

    fn tree_of<'a>(&'a self, frame: &'a FrameId, frames_left: &'a mut usize) -> BoxFuture<'a, Result<Tree>> {
        async move {
            let Snapshot { mut tree, secrets } = self.drive(frame, "snapshot", json!([])).await?;
            if !secrets.is_empty() {
                self.journal.record(Event::Secrets(secrets));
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
                let Some(inner) = unless_gone(self.tab.content_frame(frame, &uid_expression(uid)).await)?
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
