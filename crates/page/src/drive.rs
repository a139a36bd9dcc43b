//! Drives a page as a person would, on any engine: finding elements, reaching them, and seeing what came of it.

mod aim;
mod capture;
mod content;
mod download;
mod fields;
mod locate;
mod navigate;
mod snapshot;
mod witness;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

pub use aim::{Aim, Obstacle, ObstacleKind};
pub use capture::{Shot, Subject};
pub use content::{Markup, Records, Styles, Winner};
pub use fields::{Choice, Field, FieldKind, Scrolled};
pub use locate::{Brief, Located, Matches, Query, Scope};
pub use navigate::{Arrival, Journey};
use pageglass_engine::Result;
use pageglass_engine::engine::{Driving, Engine, FrameId, Opened, Tab, TabOptions};
use pageglass_engine::journal::Journal;
use pageglass_model::Viewport;
use pageglass_model::policy::Policy;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
pub use witness::{Mark, Strays, Traces};

use crate::Page;
use crate::keyboard::Chord;

/// More than one call can give out.
const UIDS_PER_CALL: u64 = 200_000;

/// The last uid given out, in whichever tab or browser.
#[derive(Clone, Default)]
pub struct Uids(Arc<AtomicU64>);

impl Page {
    pub async fn open_driven(
        engine: &dyn Engine,
        policy: Policy,
        viewport: Viewport,
        driving: Driving,
        uids: Uids,
    ) -> Result<Self> {
        Self::start(engine, policy, viewport, Some(driving), Journal::driven(), uids).await
    }

    /// The tabs that the owner of a reused session has open, as they are.
    pub async fn join_open_tabs(
        engine: &dyn Engine,
        known: &[FrameId],
        driving: &Driving,
        uids: &Uids,
    ) -> Result<Vec<Self>> {
        let (proxy, viewport) = (
            Arc::new(pageglass_engine::remote::whereabouts::start_proxy(engine, Policy::default()).await?),
            Viewport::DESKTOP,
        );
        let (journal, driving) = (Journal::driven(), Some(driving.clone()));
        let options = TabOptions { viewport, proxy: proxy.address(), preload: Vec::new(), journal, driving };
        let joined = engine.join(known, options).await?.into_iter();
        Ok(joined.map(|opened| Self::around(opened, proxy.clone(), uids.clone(), viewport)).collect())
    }

    /// Makes a page of a tab that was opened beside this one. It takes this one's viewport.
    pub async fn adopt(&self, opened: Opened) -> Self {
        let page = Self::around(opened, self.proxy.clone(), self.uids.clone(), self.viewport());
        // It may have closed itself already, which its journal tells.
        let _ = page.tab.set_viewport(self.viewport()).await;
        page
    }

    /// The engine's primitives, for a verb that needs nothing on top of one.
    pub fn tab(&self) -> &dyn Tab {
        &*self.tab
    }

    pub fn url(&self) -> String {
        self.journal.read(|state| if state.url.is_empty() { "about:blank".into() } else { state.url.clone() })
    }

    /// Calls a function of `js/drive/api.js`. One call at a time, since each may give out uids.
    pub(crate) async fn drive<T: DeserializeOwned>(
        &self,
        frame: &FrameId,
        name: &str,
        arguments: Value,
    ) -> Result<T> {
        // A call that is given up on may still run, so its numbers are set aside first.
        let first = self.uids.0.fetch_add(UIDS_PER_CALL, Ordering::Relaxed) + 1;
        let (answer, next): (T, u64) = self.call(frame, "drive", json!([first, name, arguments])).await?;
        self.uids.0.store(next - 1, Ordering::Relaxed);
        Ok(answer)
    }

    /// The same for a function that gives out none, and so sets none aside.
    pub(crate) async fn ask<T: DeserializeOwned>(
        &self,
        frame: &FrameId,
        name: &str,
        arguments: Value,
    ) -> Result<T> {
        self.call::<(T, u64)>(frame, "drive", json!([0, name, arguments])).await.map(|(answer, _)| answer)
    }

    /// Secrets from another tab or an earlier page, which this one may show.
    pub fn know_secrets(&self, secrets: Vec<String>) {
        self.journal.record(pageglass_engine::journal::Event::Secrets(secrets));
    }

    pub async fn press(&self, chord: &Chord) -> Result<()> {
        self.tab.strike(&chord.strokes()).await
    }

    pub async fn next_frame(&self) -> Result<()> {
        self.ask(&self.tab.top_frame(), "nextFrame", json!([])).await
    }
}
