//! The ways to bring up a menu's links, other than hovering.

use pageglass_engine::Result;
use pageglass_model::artifact::Element;
use serde::Deserialize;
use serde_json::json;

use super::{Explorer, Opener};
use crate::keyboard::Chord;

/// A hidden list of links.
#[derive(Clone, Deserialize)]
pub struct HoverCandidate {
    /// What stands before or around it.
    pub trigger: Opener,
    pub menu: Element,
    pub floats: bool,
    /// The trigger is among the page's `openers`.
    pub is_declared: bool,
    /// The trigger and those beside it. One that `is_plain` says that it toggles something.
    pub controls: Vec<Opener>,
}

#[derive(Deserialize)]
pub struct ShownLinks {
    pub links: Vec<Element>,
    /// Each leads where a link outside the menu does too.
    pub is_repeated: bool,
}

impl Explorer {
    pub async fn hover_candidates(&self) -> Result<Vec<HoverCandidate>> {
        self.frames.scan().await?;
        self.core.call_top("hoverCandidates", json!([])).await
    }

    /// Once the page has come to rest.
    pub async fn links_shown_in(&self, menu: &Element) -> Result<ShownLinks> {
        self.core.wait_until_quiet(true).await?;
        self.core.call_top("linksShownIn", json!([menu.selector])).await
    }

    /// False if Tab would not stop there. With none, the focus is taken away.
    pub async fn focus(&self, element: Option<&Element>) -> Result<bool> {
        self.core.call_top("moveFocusTo", json!([element.map(|element| &element.selector)])).await
    }

    pub async fn press(&self, key: &str) -> Result<()> {
        self.core.press(&Chord::parse(key)?).await
    }

    pub async fn tap(&self, element: &Element) -> Result<()> {
        self.core.call_top("tapOn", json!([element.selector])).await
    }
}
