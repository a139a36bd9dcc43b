//! What a whole site's audit asks of a page: its layout as pictured, and what a config selects.

use pageglass_engine::{Result, locked};
use pageglass_model::artifact::Handle;
use pageglass_model::visual::Layout;
use pageglass_model::{Failure, Rect, Viewport};
use serde::Deserialize;
use serde_json::json;

use super::Page;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Sitting {
    /// Where scripts kept changing the page.
    pub moving: Vec<Rect>,
    /// The capture itself set off a transition or an observer.
    pub is_spoilt: bool,
}

impl Page {
    /// Stops carets, videos and drawings, and lists the elements down to this height.
    pub async fn begin_portrait(&self, height: f64) -> Result<Layout> {
        let masks = locked(&self.state).painted_over.clone();
        self.call_top("beginPortrait", json!([height, masks])).await
    }

    /// Every element's box, with what decides whether it shows and where. Masked and `skipped` ones count as dynamic.
    pub async fn placements(&self, skipped: &[String]) -> Result<Layout> {
        let masks = [&locked(&self.state).painted_over, skipped].concat();
        self.call_top("placements", json!([masks])).await
    }

    /// Lets them go on.
    pub async fn end_portrait(&self) -> Result<Sitting> {
        self.call_top("endPortrait", json!([])).await
    }

    /// Only a browser can tell.
    pub async fn check_selectors(&self, selectors: &[String]) -> Result<()> {
        if selectors.is_empty() {
            return Ok(());
        }
        let malformed: Option<String> = self.call_top("firstMalformed", json!([selectors])).await?;
        let refusal = |selector| {
            Failure::new(format!("{selector:?} is not a valid CSS selector"), "Correct it in the config.")
        };
        malformed.map_or(Ok(()), |selector| Err(refusal(selector).blocking().into()))
    }

    /// Whether the element, or one around it, matches. With a `path`, that finds it and not its handle.
    pub async fn is_within(&self, element: Handle, path: Option<&str>, selector: &str) -> Result<bool> {
        self.call(
            &self.frame_of(element)?,
            "isWithin",
            json!([path.map_or(json!(element.node), Into::into), selector]),
        )
        .await
    }

    /// After a load that failed: the status that the document got, if a server answered.
    pub fn refused_status(&self) -> Option<u16> {
        self.top_request(|state| &state.sought)?.0.status
    }

    /// Whether that was for what the server sent, such as an error or a download, and not for a fault of ours.
    pub fn has_refused_document(&self) -> bool {
        self.check_response("", self.top_request(|state| &state.sought)).is_err()
    }

    /// Of a tab whose size someone else decides.
    pub async fn measure_viewport(&self) -> Result<Viewport> {
        self.call_top("viewportSize", json!([])).await
    }

    /// What a finished look measured says nothing of a page that has been in use since.
    pub async fn forget_measurements(&self) -> Result<()> {
        self.call_top("forgetScenes", json!([])).await
    }
}
