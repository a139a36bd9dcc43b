//! The elements that a rule is on, through which it is found in a component's source.

use pageglass_engine::Result;
use pageglass_engine::engine::FrameId;
use serde::Deserialize;
use serde_json::json;

use crate::experiment::{Suspect, Tag};
use crate::markup::{ElementId, Markup};

/// A rule that Emotion or styled-components made.
#[derive(Debug, Clone, Default, Deserialize)]
pub struct Generated {
    /// The element that has its class. A global style has none.
    pub wearer: Option<u32>,
    /// Its selector, with `&` for that class.
    pub nesting: String,
    /// Its declarations, and those that the class has under no condition.
    pub text: String,
    pub base: String,
}

/// The element that a new rule is for.
#[derive(Debug, Deserialize)]
pub struct Selected {
    pub node: u32,
    /// The classes and attributes by which components scope their styles to it.
    pub marks: Vec<String>,
    /// It lies in the element whose rule the new one follows.
    pub is_inside: bool,
}

/// The texts that would start to fail or get worse, and the failing ones that would get better,
/// if a colour became another wherever it is used.
#[derive(Debug, Deserialize)]
pub struct Recoloured {
    pub harmed: u32,
    pub helped: u32,
}

impl Markup<'_> {
    pub async fn generated(&self, frame: &FrameId, suspect: &Suspect) -> Result<Option<Generated>> {
        self.core.call(frame, "generatedRule", json!([suspect.index])).await
    }

    /// For each of these elements, the suspect on the one nearest to it. Where `changed` takes room, also on those in
    /// that one's row.
    pub async fn suspects_near(
        &self,
        frame: &FrameId,
        nodes: &[u32],
        suspect: &Suspect,
        changed: &[&str],
    ) -> Result<Vec<Vec<Suspect>>> {
        let arguments = nodes.iter().map(|node| json!([suspect.index, node, changed]));
        let all = self.core.call_for_all::<Vec<Suspect>>(frame, "suspectsNear", arguments).await?;
        let moved = |Suspect { index, node, .. }| Suspect { index, node, ..suspect.clone() };
        all.into_iter().map(|near| Ok(near?.into_iter().map(moved).collect())).collect()
    }

    pub async fn selected_by(
        &self,
        frame: &FrameId,
        after: &Suspect,
        selector: &str,
    ) -> Result<Option<Selected>> {
        self.core.call(frame, "selectedBy", json!([after.index, selector])).await
    }

    /// With `picks_ink`, black or white text on the colour is chosen anew, as MUI does.
    pub async fn recolouring(
        &self,
        frame: &FrameId,
        [old, new]: [&str; 2],
        picks_ink: bool,
    ) -> Result<Recoloured> {
        self.core.call(frame, "recolouring", json!([old, new, picks_ink])).await
    }

    pub async fn id_of_tag(&self, frame: &FrameId, tag: &Tag) -> Result<Option<ElementId>> {
        let node: Option<u32> = self.core.call(frame, "nodeAmongKin", json!([tag.tag, tag.ordinal])).await?;
        Ok(node.map(|node| ElementId { frame: frame.clone(), node }))
    }
}
