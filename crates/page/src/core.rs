//! What every part of a page works with: the tab, its journal and its proxy.

mod calls;
mod idle;
mod stopwatch;

use std::sync::{Arc, Mutex};
use std::time::Duration;

pub(crate) use calls::Call;
pub(crate) use idle::SETTLE_DEADLINE;
use pageglass_engine::engine::{Opened, Tab};
use pageglass_engine::journal::Journal;
use pageglass_engine::proxy::Proxy;
use pageglass_engine::{Result, locked};
use pageglass_model::policy::Endpoint;
use pageglass_model::{Capability, Lack, Need};

use crate::keyboard::Chord;

pub(crate) struct Core {
    pub tab: Box<dyn Tab>,
    pub journal: Journal,
    pub proxy: Arc<Proxy>,
    /// Which of the top frame's documents is being checked. Any later one is not the page that was asked for.
    pinned_document: Mutex<Option<u32>>,
    /// For a page's answer and its load event together, in place of the usual deadlines.
    pub load_limit: Mutex<Option<Duration>>,
    stopwatch: Mutex<stopwatch::Stopwatch>,
}

impl Core {
    pub fn new(Opened { tab, journal }: Opened, proxy: Arc<Proxy>) -> Self {
        Self {
            tab,
            journal,
            proxy,
            pinned_document: Mutex::default(),
            load_limit: Mutex::default(),
            stopwatch: stopwatch::Stopwatch::start().into(),
        }
    }

    pub fn pin_document(&self, document: Option<u32>) {
        *locked(&self.pinned_document) = document;
    }

    /// A server on this machine may have to compile the page first.
    pub fn response_deadline(&self, url: &str) -> Duration {
        let is_local = Endpoint::of_url(url).is_some_and(|endpoint| endpoint.is_loopback());
        locked(&self.load_limit).unwrap_or(Duration::from_secs(if is_local { 75 } else { 30 }))
    }

    pub fn require(&self, capability: Capability) -> Result<(), Lack> {
        if self.tab.can(capability) { Ok(()) } else { Err(Lack(self.tab.engine(), capability)) }
    }

    /// Why this page's engine cannot gather the artifact.
    pub fn lack_for(&self, need: Need) -> Option<Lack> {
        self.require(Capability::for_need(need)?).err()
    }

    pub fn url(&self) -> String {
        self.journal.read(|state| if state.url.is_empty() { "about:blank".into() } else { state.url.clone() })
    }

    pub async fn press(&self, chord: &Chord) -> Result<()> {
        self.tab.strike(&chord.strokes()).await
    }
}
