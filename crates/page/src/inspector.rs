//! Single questions about a page and its elements, whose answers are no artifacts.

use std::sync::Arc;

use pageglass_engine::Result;
use pageglass_engine::proxy::Denial;
use pageglass_model::acts::LinkSigns;
use pageglass_model::artifact::{ConsoleLevel, Element, Handle, Request, ResourceKind};
use pageglass_model::finding::stable_id;
use pageglass_model::identity::{Identity, Place, Presence};
use pageglass_model::run::StyleCounts;
use pageglass_model::surroundings::Outline;
use serde::Deserialize;
use serde_json::json;

use crate::core::Core;
use crate::frames::Frames;
use crate::loader::Loader;

#[derive(Deserialize)]
pub struct Link {
    pub url: String,
    pub signs: LinkSigns,
    pub downloads: bool,
    /// It leads to a fragment of this page that is not there.
    pub lacks_fragment: bool,
}

/// Where a link's target came to rest.
#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Landing {
    Clear,
    /// Behind a bar.
    Hidden,
    /// The same, and `scroll-padding` makes no difference.
    HiddenByScript,
}

pub struct Inspector {
    core: Arc<Core>,
    frames: Arc<Frames>,
    loader: Arc<Loader>,
}

impl Inspector {
    pub(crate) fn new(core: Arc<Core>, frames: Arc<Frames>, loader: Arc<Loader>) -> Self {
        Self { core, frames, loader }
    }

    pub async fn style_counts(&self) -> Result<StyleCounts> {
        self.core.call_top("styleCounts", json!([])).await
    }

    pub async fn identity(&self) -> Result<Identity> {
        let failed = |kinds: &[ResourceKind]| {
            let has_failed = |request: &&Request| {
                kinds.contains(&request.kind)
                    && request.failure().is_some()
                    && !matches!(self.core.proxy.denial(&request.url), Some((_, Denial::Refused(_))))
            };
            self.core.journal.read(|state| state.requests.iter().filter(has_failed).count())
        };
        let hash =
            |text: &str| stable_id("err", &[&text.replace(|letter: char| letter.is_ascii_digit(), "")]);
        let (exceptions, console_errors) = self.core.journal.read(|state| {
            let logged = state
                .console
                .iter()
                .filter(|message| message.level == ConsoleLevel::Error && !message.about_request);
            (
                state.exceptions.iter().map(|(_, thrown)| hash(&thrown.message)).collect(),
                logged.map(|message| hash(&message.text)).collect(),
            )
        });
        let seen: Identity = self.core.call_top("identity", json!([])).await?;
        Ok(Identity {
            failed_assets: failed(&[ResourceKind::Stylesheet, ResourceKind::Script]),
            failed_calls: failed(&[ResourceKind::Fetch]),
            awaited: seen.awaited + self.loader.unanswered_calls().len(),
            exceptions,
            console_errors,
            ..seen
        })
    }

    /// Follows the selector through shadow roots and same-origin frames. What it cannot tell counts as shown.
    pub async fn presence_of(&self, selector: &str, place: Option<&Place>) -> Result<Presence> {
        self.core.call_top("presenceOf", json!([selector, place])).await
    }

    /// Of elements in the top document, by their handles' nodes.
    pub async fn places_of(&self, nodes: &[u32]) -> Result<Vec<Option<Place>>> {
        self.core.call_top("placesOf", json!([nodes])).await
    }

    /// Of the top document, or only around the elements of these handles' nodes, with the place of each in it.
    pub async fn outline(&self, nodes: Option<&[u32]>) -> Result<(Outline, Vec<Option<usize>>)> {
        self.core.call_top("outlineAround", json!([nodes])).await
    }

    pub async fn links(&self) -> Result<Vec<Link>> {
        self.core.call_top("links", json!([])).await
    }

    /// By a script, or by styles that follow the scroll position.
    pub async fn may_answer_scrolling(&self) -> Result<bool> {
        self.core.call_top("mayAnswerScrolling", json!([])).await
    }

    /// Down about a screen, and the page stays there.
    pub async fn scroll_as_a_visitor(&self) -> Result<()> {
        self.core.call_top("scrollAsVisitor", json!([])).await
    }

    /// Clicks a link to this fragment, which leaves the page fit for nothing else. None if it has no such link.
    pub async fn follow_link_to(&self, fragment: &str) -> Result<Option<Landing>> {
        self.core.call_top("followLinkTo", json!([fragment])).await
    }

    /// For each address, a link to it.
    pub async fn links_to(&self, urls: &[&str]) -> Result<Vec<Option<Element>>> {
        self.core.call_top("linksTo", json!([urls])).await
    }

    /// Whether the element, or one around it, matches. With a `path`, that finds it and not its handle.
    pub async fn is_within(&self, element: Handle, path: Option<&str>, selector: &str) -> Result<bool> {
        self.core
            .call(
                &self.frames.frame_of(element)?,
                "isWithin",
                json!([path.map_or(json!(element.node), Into::into), selector]),
            )
            .await
    }

    pub async fn may_be_sized_by_script(&self, element: Handle) -> Result<bool> {
        self.core.call(&self.frames.frame_of(element)?, "mayBeSizedByScript", json!([element.node])).await
    }

    pub async fn has_arial_metrics(&self) -> Result<bool> {
        self.core.call_top("hasArialMetrics", json!([])).await
    }
}
