//! Puts the modals aside that a page opens by itself, and brings them back to be checked.

use pageglass_engine::{Result, locked};
use pageglass_model::artifact::Element;
use serde::Deserialize;
use serde_json::json;

use super::Page;

#[derive(Deserialize)]
pub struct Modals {
    pub asks_consent: bool,
    /// In characters, besides the page's frame and its headings.
    pub content_behind: usize,
}

impl Page {
    /// None if it has none. Each look from here on puts new ones aside too.
    pub async fn set_modals_aside(&self) -> Result<Option<Modals>> {
        locked(&self.state).clears_modals = true;
        let modals: Option<Modals> = self.call_top("setModalsAside", json!([])).await?;
        if modals.is_some() {
            self.wait_until_quiet(true).await?;
        }
        Ok(modals)
    }

    /// For when a modal could be our own doing: an experiment, or a state that was opened.
    pub fn leave_new_modals(&self) {
        locked(&self.state).clears_modals = false;
    }

    /// Whether there were any.
    pub async fn bring_modals_back(&self) -> Result<bool> {
        self.leave_new_modals();
        self.call_top("bringModalsBack", json!([])).await
    }

    /// If so, one that a look still finds was put up again and again, or cannot be hidden by itself.
    pub fn clears_modals(&self) -> bool {
        locked(&self.state).clears_modals
    }

    /// Whether it shows a consent dialog that nobody has pressed anything for.
    pub async fn awaits_consent(&self) -> Result<bool> {
        self.call_top("awaitsConsent", json!([])).await
    }

    /// Whether a modal that is aside still held the Tab key. The page no longer hears of that key.
    pub async fn disarm_focus_trap(&self) -> Result<bool> {
        self.call_top("disarmFocusTrap", json!([])).await
    }

    pub async fn are_in_modals(&self, elements: &[&Element]) -> Result<Vec<bool>> {
        let named = elements.iter().map(|element| match element.handle.frame {
            0 => json!(element.handle.node),
            _ => json!(element.selector.split(" >>> ").next()),
        });
        self.call_top("areInModals", json!([named.collect::<Vec<_>>()])).await
    }
}
