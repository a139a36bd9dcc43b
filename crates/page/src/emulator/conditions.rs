//! Puts the open page under a condition, and takes it away again.

use pageglass_engine::Result;
use pageglass_engine::engine::Emulation;
use pageglass_model::Condition;
use pageglass_model::artifact::Handle;
use serde::Deserialize;
use serde_json::json;

use super::Emulator;
use crate::core::SETTLE_DEADLINE;

/// What in the page could turn it dark.
#[derive(Debug, Clone, Copy, Deserialize)]
pub struct DarkMode {
    /// For `prefers-color-scheme`.
    pub sheets_ask: bool,
    pub script_asks: bool,
    /// A class or an attribute that the sheets name, and that is not set.
    pub has_mark: bool,
    pub looks_dark: bool,
}

/// How a condition is brought about.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Way {
    /// The browser answers the media query.
    Emulated,
    /// Our scripts change the document.
    Scripted,
}

impl Emulator {
    /// Unless dark mode `is_asked` for, a theme that only comes with a framework is no mark.
    pub async fn dark_mode(&self, is_asked: bool) -> Result<DarkMode> {
        self.frames.scan().await?;
        self.core.call_top("darkMode", json!([is_asked])).await
    }

    /// For a page that has not loaded yet.
    pub async fn prefer_dark(&self) -> Result<()> {
        self.core.tab.emulate(self.emulation_for(Condition::Dark)).await
    }

    fn emulation_for(&self, condition: Condition) -> Emulation {
        let usual = self.core.tab.emulation();
        match condition {
            Condition::Dark => Emulation { color_scheme: Some("dark".into()), ..usual },
            Condition::ForcedColors => Emulation { forced_colors: true, ..usual },
            _ => usual,
        }
    }

    /// The page is as it was once `work` has ended, even if it failed. None if the condition changes nothing.
    pub async fn under<T>(
        &self,
        condition: Condition,
        way: Way,
        work: impl Future<Output = Result<T>>,
    ) -> Result<Option<T>> {
        if way == Way::Emulated {
            return self.with_emulation(self.emulation_for(condition), work).await.map(Some);
        }
        let outcome = async {
            let scan = self.frames.scan().await?;
            let took = self.frames.in_each_document::<bool>(&scan, "vary", json!([condition])).await?;
            self.core.settle(SETTLE_DEADLINE, true).await?;
            if took.items().contains(&true) { work.await.map(Some) } else { Ok(None) }
        };
        let outcome = outcome.await;
        self.frames.in_known_frames::<()>("endVariation", json!([])).await?;
        self.core.settle(SETTLE_DEADLINE, true).await.and(outcome)
    }

    /// While the element has the focus as a key would give it, so that its `:focus-visible` rules apply.
    pub async fn with_focus_on<T>(
        &self,
        element: Handle,
        work: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        let frame = self.frames.frame_of(element)?;
        self.core.call::<()>(&frame, "setFocused", json!([element.node, true])).await?;
        let outcome = work.await;
        self.core.call::<()>(&frame, "setFocused", json!([element.node, false])).await.and(outcome)
    }

    /// Does `work` with these rules after the page's own. Also names the first box that they move.
    pub async fn with_rules<T>(
        &self,
        css: &str,
        work: impl Future<Output = Result<T>>,
    ) -> Result<(T, Option<String>)> {
        let outcome = async {
            let moved = self.core.call_top("addRules", json!([css])).await?;
            Ok((work.await?, moved))
        };
        let outcome = outcome.await;
        self.core.call_top::<()>("endVariation", json!([])).await.and(outcome)
    }
}
