//! What a browser must be able to do. Primitives only: waiting, locating and measuring are written once, above.

pub(crate) mod actions;
pub(crate) mod headers;
mod interception;
mod observing;
mod options;
mod profiling;
pub mod stacks;
mod steering;
mod storage;

use std::net::SocketAddr;

use async_trait::async_trait;
pub(crate) use interception::{Decision, Held};
pub use interception::{Interception, Mock, Rule};
pub use observing::{DownloadWatch, Emulation, Observing, Position, Progress, Throttling, Transfer};
pub use options::{Locality, Options, PageDefaults};
use pageglass_model::{Capability, EngineName, Rect, Viewport};
pub use profiling::Profiling;
pub use steering::{
    Button, DialogPolicy, Driving, Key, KeyStroke, Modifiers, Opened, Paper, Pointer, Steering,
};
pub use storage::{Cookie, OriginStorage, SameSite, Storage, StoredItem};

use crate::Result;
use crate::journal::Journal;

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct FrameId(pub String);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum World {
    /// The page's own globals.
    Page,
    /// Ours: the same DOM, out of reach of the page's scripts and its CSP.
    Isolated,
}

pub struct TabOptions {
    pub viewport: Viewport,
    /// A SOCKS5 proxy for every connection, loopback included, unless the browser is elsewhere.
    pub proxy: SocketAddr,
    /// Run in every document before its own scripts.
    pub preload: Vec<(World, &'static str)>,
    pub journal: Journal,
    /// Set for a tab that someone drives. Without it, dialogs are dismissed and popups left alone.
    pub driving: Option<Driving>,
}

pub struct Fetched {
    /// None past `MAX_FETCHED_BYTES`.
    pub text: Option<String>,
    /// Names in lower case.
    pub headers: Vec<(String, String)>,
}

pub enum Navigation {
    Committed,
    Download,
    Failed(String),
}

#[async_trait]
pub trait Engine: Send + Sync {
    fn name(&self) -> EngineName;

    fn version(&self) -> &str;

    fn is_running(&self) -> bool;

    /// None if we did not start it.
    fn process_id(&self) -> Option<u32>;

    /// Where other programs reach it, if it was started with `opens_port`.
    fn debugging_url(&self) -> Option<&str> {
        None
    }

    fn options(&self) -> &Options;

    /// Whether its pages can be made to use the proxy in `TabOptions`.
    fn takes_proxy(&self) -> bool {
        true
    }

    /// Whether a script in a tab that nobody drives gets a frame as soon as it asks. That ends for good if one stalls.
    fn paces_frames(&self) -> bool {
        false
    }

    /// A tab that shares no cookies, storage or cache with any other. Dropping it closes it.
    /// Only the first driver's tabs open in a persistent profile or a reused session, if there is one.
    async fn open(&self, options: TabOptions) -> Result<Box<dyn Tab>>;

    /// In a reused session: its owner's tabs, other than these. Dropping one leaves it open.
    async fn join(&self, _known: &[FrameId], _options: TabOptions) -> Result<Vec<Opened>> {
        Ok(Vec::new())
    }

    async fn close(&self);
}

/// Every call has a deadline, and fails as soon as the tab dies or a dialog holds it up.
#[async_trait]
pub trait Tab: Observing + Steering + Storage + Send + Sync {
    fn engine(&self) -> EngineName;

    /// One browser may lack what others of its engine have.
    fn can(&self, capability: Capability) -> bool {
        self.engine().has(capability)
    }

    fn top_frame(&self) -> FrameId;

    fn profiler(&self) -> Option<&(dyn Profiling + Sync)> {
        None
    }

    /// Returns once the response has begun; the journal tells the rest.
    async fn navigate(&self, url: &str) -> Result<Navigation>;

    /// The width is all layout: scrollbars take no room.
    async fn set_viewport(&self, viewport: Viewport) -> Result<()>;

    /// The same for the page, but a screenshot or a pointer needs `set_viewport` first.
    async fn set_layout_size(&self, viewport: Viewport) -> Result<()> {
        self.set_viewport(viewport).await
    }

    /// Awaits the expression in the isolated world. Only a string is brought back.
    async fn evaluate(&self, frame: &FrameId, expression: &str) -> Result<Option<String>>;

    /// The frame inside the element that the expression gives.
    async fn content_frame(&self, frame: &FrameId, expression: &str) -> Result<Option<FrameId>>;

    /// A PNG of the viewport, or of an area of the page with the layout left as it is.
    async fn screenshot(&self, area: Option<Rect>) -> Result<Vec<u8>>;

    /// A PNG that holds at least this part of the viewport, and where in the viewport it starts.
    async fn screenshot_around(&self, _part: Rect) -> Result<(Vec<u8>, (f64, f64))> {
        Ok((self.screenshot(None).await?, (0.0, 0.0)))
    }

    /// Whether one picture may be as tall as several tiles. Each costs a paint of the whole page.
    fn takes_tall_pictures(&self) -> bool {
        false
    }

    /// The text of a document, sheet or script as the frame loaded it, from whatever origin.
    async fn loaded_text(&self, frame: &FrameId, url: &str) -> Result<Option<String>>;

    /// Makes a request as the frame would, with its cookies and through its proxy. None unless it succeeds.
    async fn fetch(&self, frame: &FrameId, url: &str) -> Result<Option<Fetched>>;
}

pub(crate) fn text_of(value: &serde_json::Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}
