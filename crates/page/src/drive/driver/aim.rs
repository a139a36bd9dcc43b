//! Where to press an element, through every frame around it.

use pageglass_engine::Result;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Driver;
use crate::drive::element::{Located, Obstacle};

#[derive(Clone, Copy, Serialize)]
pub struct Aim {
    pub needs_enabled: bool,
    /// A cover is no obstacle.
    pub forces: bool,
    /// Nor is a field's own placeholder.
    pub is_for_typing: bool,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Aimed {
    At { x: f64, y: f64, scrolled: bool },
    Stopped(Obstacle),
}

impl Driver {
    /// Scrolls to the element, and gives a point of the top viewport at which a press reaches it.
    pub async fn aim(&self, element: &Located, aim: Aim) -> Result<Result<(f64, f64), Obstacle>> {
        let mut aimed =
            self.locator.drive(&element.scope.frame, "aimAt", json!([element.uid(), aim])).await?;
        let (mut owners, mut has_scrolled) = (element.scope.owners.iter().rev(), false);
        let point = loop {
            let (x, y) = match aimed {
                Aimed::Stopped(obstacle) => return Ok(Err(obstacle)),
                Aimed::At { x, y, scrolled } => {
                    has_scrolled |= scrolled;
                    (x, y)
                }
            };
            let Some((parent, owner)) = owners.next() else { break (x, y) };
            aimed = self.locator.drive(parent, "aimThroughFrame", json!([owner.node.uid, x, y])).await?;
        };
        // The browser sends a press to a process by what it last painted.
        if !element.scope.is_top() {
            for _ in 0..=u8::from(has_scrolled) {
                self.core.next_frame().await?;
            }
        }
        Ok(Ok(point))
    }

    /// Brings it into view, whatever lies over it.
    pub async fn scroll_to(&self, element: &Located) -> Result<Option<Obstacle>> {
        let owners = element.scope.owners.iter().map(|(parent, owner)| (parent, owner.node.uid));
        for (frame, uid) in owners.chain([(&element.scope.frame, element.uid())]) {
            if let Some(obstacle) = self.locator.drive(frame, "scrollToElement", json!([uid])).await? {
                return Ok(Some(obstacle));
            }
        }
        Ok(None)
    }
}
