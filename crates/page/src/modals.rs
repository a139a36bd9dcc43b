//! Puts the modals aside that a page opens by itself, and brings them back to be checked.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use pageglass_engine::Result;
use pageglass_model::artifact::Element;
use serde::Deserialize;
use serde_json::json;

use crate::core::Core;

#[derive(Deserialize)]
pub struct HiddenModals {
    pub asks_consent: bool,
    /// In characters, besides the page's frame and its headings.
    pub content_behind: usize,
}

pub struct Modals {
    core: Arc<Core>,
    /// Whether a modal that a scan finds is put aside.
    hides_new: AtomicBool,
}

impl Modals {
    pub(crate) fn new(core: Arc<Core>) -> Self {
        Self { core, hides_new: false.into() }
    }

    /// None if it has none. Each scan from here on puts new ones aside too.
    pub async fn hide(&self) -> Result<Option<HiddenModals>> {
        self.hides_new.store(true, Ordering::Relaxed);
        let modals: Option<HiddenModals> = self.core.call_top("setModalsAside", json!([])).await?;
        if modals.is_some() {
            self.core.wait_until_quiet(true).await?;
        }
        Ok(modals)
    }

    /// For when a modal could be our own doing: an experiment, or a state that was opened.
    pub fn allow_new(&self) {
        self.hides_new.store(false, Ordering::Relaxed);
    }

    /// Whether there were any.
    pub async fn restore(&self) -> Result<bool> {
        self.allow_new();
        self.core.call_top("bringModalsBack", json!([])).await
    }

    /// If so, one that a scan still finds was put up again and again, or cannot be hidden by itself.
    pub fn hides_new(&self) -> bool {
        self.hides_new.load(Ordering::Relaxed)
    }

    /// Whether it shows a consent dialog that nobody has pressed anything for.
    pub async fn awaits_consent(&self) -> Result<bool> {
        self.core.call_top("awaitsConsent", json!([])).await
    }

    /// Whether a modal that is aside still held the Tab key. The page no longer hears of that key.
    pub async fn disarm_focus_trap(&self) -> Result<bool> {
        self.core.call_top("disarmFocusTrap", json!([])).await
    }

    pub async fn contain(&self, elements: &[&Element]) -> Result<Vec<bool>> {
        let named = elements.iter().map(|element| match element.handle.frame {
            0 => json!(element.handle.node),
            _ => json!(element.selector.split(" >>> ").next()),
        });
        self.core.call_top("areInModals", json!([named.collect::<Vec<_>>()])).await
    }
}
