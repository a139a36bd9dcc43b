//! Keeps a check from writing to the server. The page's own world holds back what it can, and the engine the rest.

use std::sync::Arc;

use pageglass_engine::Result;
use pageglass_engine::engine::Interception;
use pageglass_engine::journal::{Event, Seal, Stopped};
use pageglass_model::Capability;
use serde_json::json;

use crate::core::Core;
use crate::frames::Frames;

pub struct WriteGuard {
    core: Arc<Core>,
    frames: Arc<Frames>,
}

impl WriteGuard {
    pub(crate) fn new(core: Arc<Core>, frames: Arc<Frames>) -> Self {
        Self { core, frames }
    }

    /// No write leaves this document from now on. The next one loads as it would for a visitor.
    /// A frame's sockets are covered only once a scan has found it.
    pub async fn stop_writes(&self) -> Result<()> {
        self.tighten(Seal::Writes).await
    }

    /// The same, and the page is not left. For before any key or click of a check's own.
    pub async fn seal(&self) -> Result<()> {
        self.frames.scan().await?;
        self.seal_known_frames().await
    }

    /// Those of the last scan.
    pub(crate) async fn seal_known_frames(&self) -> Result<()> {
        self.tighten(Seal::Whole).await
    }

    async fn tighten(&self, seal: Seal) -> Result<()> {
        self.set_seal(seal.max(self.core.journal.read(|state| state.seal))).await
    }

    pub async fn set_seal(&self, seal: Seal) -> Result<()> {
        self.core.journal.record(Event::Sealed(seal));
        let (is_sealed, old) = (seal != Seal::Open, self.core.tab.interception());
        if old.is_sealed != is_sealed && self.core.require(Capability::Interception).is_ok() {
            self.core.tab.intercept(Interception { is_sealed, ..old }).await?;
        }
        self.stopped().await.map(drop)
    }

    /// For a page that goes back to its driver. What was held fails, so that the page can try it again.
    pub async fn unseal(&self) -> Result<()> {
        let count = self.stopped().await.map_or(0, |stopped| stopped.len());
        self.core.journal.record(Event::Excusing(count > 0));
        let lifted = async {
            self.set_seal(Seal::Open).await?;
            if count > 0 { self.core.wait_until_quiet(false).await.map(drop) } else { Ok(()) }
        };
        let lifted = lifted.await;
        self.core.journal.record(Event::Excusing(false));
        lifted
    }

    /// What the seal has kept in, since it was last set on an open page.
    pub async fn stopped(&self) -> Result<Vec<Stopped>> {
        let seal = self.core.journal.read(|state| state.seal);
        let held = self.frames.in_known_frames::<Vec<(String, String)>>("seal", json!([seal])).await?;
        for (method, url) in held.into_iter().flatten() {
            self.core.journal.record(Event::Stopped(Stopped { method, url }));
        }
        Ok(self.core.journal.read(|state| state.stopped.clone()))
    }

    /// How many requests, submissions, departures and native dialogs have been stopped.
    pub async fn refusals(&self) -> Result<u32> {
        self.stopped().await?;
        Ok(self.core.journal.read(|state| state.stopped_count.saturating_add(state.dialogs)))
    }
}
