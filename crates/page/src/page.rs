//! An open page, on any engine.

mod calls;
mod documents;
mod emulation;
mod explore;
mod hold;
mod late;
mod links;
mod load;
mod modals;
mod portrait;
mod probes;
mod profile;
mod reveal;
mod seal;
mod secrets;
mod stopwatch;
mod styles;
mod widths;

use std::sync::{Arc, Mutex};

use calls::Call;
pub use documents::{Document, Look};
pub use explore::{Gesture, Opener};
pub use late::Readiness;
pub use links::Link;
pub use load::Loaded;
pub(crate) use load::RESPONSE_DEADLINE;
pub use modals::Modals;
use pageglass_engine::engine::{
    Driving, Engine, FrameId, Opened, Options, Profiling, Tab, TabOptions, World,
};
use pageglass_engine::journal::Journal;
use pageglass_engine::proxy::{Denial, Proxy};
use pageglass_engine::remote::whereabouts;
use pageglass_engine::{Result, locked};
use pageglass_model::artifact::{ConsoleLevel, Request, ResourceKind};
use pageglass_model::finding::stable_id;
use pageglass_model::identity::{Identity, Place, Presence};
use pageglass_model::policy::Policy;
use pageglass_model::{Capability, Failure, Lack, Need, Rect, Viewport};
pub(crate) use probes::Batch;
use serde::Deserialize;
use serde_json::json;
pub use styles::{Experiment, Origin, OriginKind, Relation, Suspect};

use crate::drive::Uids;
use crate::picture::Picture;
use crate::scripts;
use crate::storage_state::StorageState;

pub struct Page {
    pub(crate) tab: Box<dyn Tab>,
    pub(crate) journal: Journal,
    pub(crate) proxy: Arc<Proxy>,
    pub(crate) uids: Uids,
    state: Mutex<PageState>,
}

struct PageState {
    viewport: Viewport,
    /// It is laid out for that viewport, but painted for an earlier one.
    is_unseen: bool,
    /// Every frame seen so far. A handle's frame number is an index into this.
    frames: Vec<FrameId>,
    /// Which of the top frame's documents was loaded. Any later one is not the page that was asked for.
    loaded_document: Option<u32>,
    /// Pairs of widths, a few pixels apart, whose outlines the page's scripts remember.
    narrow_ranges: Vec<[u32; 2]>,
    /// How many audits have borrowed it from its driver, and whether one has it now.
    holds: u32,
    is_held: bool,
    is_in_hidden_state: bool,
    /// Whether a modal that a look finds is put aside.
    clears_modals: bool,
    /// How many requests there were when a timer was first run early.
    requests_unhurried: Option<usize>,
    /// Why some of its shadow roots cannot be entered.
    unentered: Option<String>,
    /// The time ran out before all of its lazy content had been scrolled to.
    is_partly_revealed: bool,
    /// Selectors of what is secret, and of that and all else that screenshots show as a grey box.
    secret_selectors: Vec<String>,
    painted_over: Vec<String>,
    stopwatch: stopwatch::Stopwatch,
}

#[derive(Debug, Clone, Copy, Deserialize)]
pub struct PageSize {
    pub width: f64,
    pub height: f64,
}

impl Page {
    pub async fn open(engine: &dyn Engine, policy: Policy, viewport: Viewport) -> Result<Self> {
        Self::start(engine, policy, viewport, None, Journal::default(), Uids::default()).await
    }

    /// One whose journal has the traffic, and whose bodies can be asked for.
    pub async fn open_recording(engine: &dyn Engine, policy: Policy, viewport: Viewport) -> Result<Self> {
        Self::start(engine, policy, viewport, None, Journal::driven(), Uids::default()).await
    }

    pub(crate) async fn start(
        engine: &dyn Engine,
        policy: Policy,
        viewport: Viewport,
        driving: Option<Driving>,
        journal: Journal,
        uids: Uids,
    ) -> Result<Self> {
        let Options { stealth, reuses_session, pages, .. } = engine.options();
        if *reuses_session && driving.is_some() && policy.is_lockdown() {
            let error = "a page cannot be held to a list of origins in a reused session";
            return Err(Failure::new(
                error,
                "Leave --reuse-session out, and bring the login with --storage-state.",
            )
            .into());
        }
        if !engine.takes_proxy() && (policy.is_lockdown() || pages.upstream.is_some()) {
            let error =
                "--lockdown and --proxy cannot hold in this browser, whose driver cannot give it a proxy";
            return Err(Failure::new(error, "Leave them out, or use another --engine.").blocking().into());
        }
        whereabouts::check_page(engine.options(), &policy)?;
        let login = pages.storage_state.as_deref().map(StorageState::read).transpose()?;
        let proxy = whereabouts::start_proxy(engine, policy).await?;
        let mut preload = vec![
            (World::Page, scripts::TIMERS),
            (World::Page, scripts::HABITS),
            (World::Page, scripts::SHADOWS),
            (World::Isolated, scripts::CHANGES),
        ];
        preload.extend(driving.is_some().then_some((World::Page, scripts::UNSEEN)));
        preload.extend(stealth.then_some((World::Page, scripts::STEALTH)));
        let options =
            TabOptions { viewport, proxy: proxy.address(), preload, journal: journal.clone(), driving };
        let page = Self::around(
            Opened { tab: engine.open(options).await?, journal },
            Arc::new(proxy),
            uids,
            viewport,
        );
        if let Some(login) = login {
            page.add_storage_state(&login).await?;
        }
        Ok(page)
    }

    /// `work` completes "it cannot …".
    pub fn require_shared_disk(&self, work: &str) -> Result<(), Failure> {
        match self.proxy.is_bypassed {
            true => Err(Failure::new(
                format!("the remote browser cannot {work}: it does not share this machine's disk"),
                "Leave out --remote for this.",
            )
            .blocking()),
            false => Ok(()),
        }
    }

    pub(crate) fn around(
        Opened { tab, journal }: Opened,
        proxy: Arc<Proxy>,
        uids: Uids,
        viewport: Viewport,
    ) -> Self {
        let state = PageState {
            viewport,
            is_unseen: false,
            frames: vec![tab.top_frame()],
            loaded_document: None,
            narrow_ranges: Vec::new(),
            holds: 0,
            is_held: false,
            is_in_hidden_state: false,
            clears_modals: false,
            requests_unhurried: None,
            unentered: None,
            is_partly_revealed: false,
            secret_selectors: Vec::new(),
            painted_over: Vec::new(),
            stopwatch: stopwatch::Stopwatch::start(),
        };
        Self { tab, journal, proxy, uids, state: state.into() }
    }

    pub fn require(&self, capability: Capability) -> Result<(), Lack> {
        if self.tab.can(capability) { Ok(()) } else { Err(Lack(self.tab.engine(), capability)) }
    }

    /// Why this page's engine cannot gather the artifact.
    pub fn lack_for(&self, need: Need) -> Option<Lack> {
        self.require(Capability::for_need(need)?).err()
    }

    pub fn profiler(&self, capability: Capability) -> Result<&(dyn Profiling + Sync)> {
        Ok(self.tab.profiler().ok_or(Lack(self.tab.engine(), capability))?)
    }

    pub fn journal(&self) -> &Journal {
        &self.journal
    }

    pub fn proxy(&self) -> &Proxy {
        &self.proxy
    }

    pub fn shared_proxy(&self) -> Arc<Proxy> {
        self.proxy.clone()
    }

    pub fn viewport(&self) -> Viewport {
        locked(&self.state).viewport
    }

    pub async fn size(&self) -> Result<PageSize> {
        self.call_top("pageSize", json!([])).await
    }

    /// A PNG of an area of the page, which must be scrolled to its start.
    pub async fn screenshot(&self, area: Rect) -> Result<Vec<u8>> {
        self.show().await?;
        // Capturing beyond the viewport fires a resize in the page, so it is avoided where it can be.
        let beyond = Some(area).filter(|area| *area != self.viewport().rect());
        let picture = self.with_secrets_covered(self.timed("screenshot", self.tab.screenshot(beyond)));
        self.with_panes_unfolded(picture).await
    }

    /// In an app shell, the page is as tall as what its panes hold for as long as `work` takes.
    pub(crate) async fn with_panes_unfolded<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        if !self.call_top::<bool>("unfoldPanes", json!([])).await? {
            return work.await;
        }
        let outcome = async { self.next_frame().await.and(work.await) }.await;
        self.call_top::<()>("foldPanes", json!([])).await.and(outcome)
    }

    pub(crate) async fn picture(&self) -> Result<Picture> {
        Picture::decode(self.pixels().await?).await
    }

    /// The viewport as a PNG that is measured and not kept, so nothing in it is covered.
    pub(crate) async fn pixels(&self) -> Result<Vec<u8>> {
        self.show().await?;
        self.timed("pixels", self.tab.screenshot(None)).await
    }

    pub async fn identity(&self) -> Result<Identity> {
        let failed = |kinds: &[ResourceKind]| {
            let has_failed = |request: &&Request| {
                kinds.contains(&request.kind)
                    && request.failure().is_some()
                    && !matches!(self.proxy.denial(&request.url), Some((_, Denial::Refused(_))))
            };
            self.journal.read(|state| state.requests.iter().filter(has_failed).count())
        };
        let hash =
            |text: &str| stable_id("err", &[&text.replace(|letter: char| letter.is_ascii_digit(), "")]);
        let (exceptions, console_errors) = self.journal.read(|state| {
            let logged = state
                .console
                .iter()
                .filter(|message| message.level == ConsoleLevel::Error && !message.about_request);
            (
                state.exceptions.iter().map(|(_, thrown)| hash(&thrown.message)).collect(),
                logged.map(|message| hash(&message.text)).collect(),
            )
        });
        let seen: Identity = self.call_top("identity", json!([])).await?;
        Ok(Identity {
            failed_assets: failed(&[ResourceKind::Stylesheet, ResourceKind::Script]),
            failed_calls: failed(&[ResourceKind::Fetch]),
            awaited: seen.awaited + self.unanswered_calls().len(),
            exceptions,
            console_errors,
            ..seen
        })
    }

    /// Follows the selector through shadow roots and same-origin frames. What it cannot tell counts as shown.
    pub async fn presence_of(&self, selector: &str, place: Option<&Place>) -> Result<Presence> {
        self.call_top("presenceOf", json!([selector, place])).await
    }

    /// Of elements in the top document, by their handles' nodes.
    pub async fn places_of(&self, nodes: &[u32]) -> Result<Vec<Option<Place>>> {
        self.call_top("placesOf", json!([nodes])).await
    }

    pub async fn has_arial_metrics(&self) -> Result<bool> {
        self.call_top("hasArialMetrics", json!([])).await
    }
}
