//! The primitives for what goes on behind a driven page: emulation, interception, bodies and downloads.

use std::path::{Path, PathBuf};

use async_trait::async_trait;
use pageglass_model::{Capability, EngineName, Lack, Viewport};
use serde::Serialize;
use tokio::sync::watch;

use super::{FrameId, Interception, Navigation};
use crate::Result;
use crate::journal::Exchange;

/// What a page is made to believe. Whatever is not set is the browser's own.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Emulation {
    pub device: Option<String>,
    pub viewport: Option<Viewport>,
    pub scale: Option<f64>,
    /// The viewport meta tag counts, and a page that overflows is zoomed out.
    pub mobile: bool,
    pub touch: bool,
    /// For an audit: the page is not zoomed out, and its pictures are in CSS pixels whatever the scale.
    #[serde(skip)]
    pub is_measured: bool,
    pub user_agent: Option<String>,
    pub network: Option<Throttling>,
    /// How many times slower.
    pub cpu: Option<f64>,
    pub geolocation: Option<Position>,
    /// As the media features spell them.
    pub color_scheme: Option<String>,
    pub reduced_motion: Option<String>,
    #[serde(skip)]
    pub forced_colors: bool,
    pub locale: Option<String>,
    pub timezone: Option<String>,
}

impl Emulation {
    /// Refuses the first part of it that the engine cannot do.
    pub fn check_for(&self, engine: EngineName) -> Result<(), Lack> {
        let asked = [
            (Capability::Device, self.mobile || self.touch || self.scale.is_some_and(|scale| scale != 1.0)),
            (Capability::UserAgent, self.user_agent.is_some()),
            (Capability::Throttling, self.network.is_some() || self.cpu.is_some()),
            (Capability::Geolocation, self.geolocation.is_some()),
            (Capability::ColorScheme, self.color_scheme.is_some()),
            (Capability::ReducedMotion, self.reduced_motion.is_some()),
            (Capability::ForcedColors, self.forced_colors),
            (Capability::Locale, self.locale.is_some() || self.timezone.is_some()),
        ];
        asked.into_iter().filter(|(_, is_asked)| *is_asked).try_for_each(|(part, _)| engine.require(part))
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
pub struct Throttling {
    pub offline: bool,
    pub latency_ms: f64,
    pub download_kbps: Option<f64>,
    pub upload_kbps: Option<f64>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Position {
    pub latitude: f64,
    pub longitude: f64,
    pub accuracy: f64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Progress {
    UnderWay,
    Complete,
    TooLarge,
    Failed,
}

#[derive(Debug, Clone)]
pub struct Transfer {
    /// The page's or the server's suggestion, which may be anything.
    pub name: String,
    pub url: String,
    pub file: PathBuf,
    pub progress: Progress,
    /// How many more began after it, and were cancelled.
    pub others: usize,
}

/// Dropping it cancels what is under way, and downloads are denied again.
pub struct DownloadWatch {
    pub first: watch::Receiver<Option<Transfer>>,
    pub(crate) _guard: Box<dyn Send + Sync>,
}

/// Emulation and interception hold for all tabs that share cookies, and for their frames and workers.
#[async_trait]
pub trait Observing {
    fn emulation(&self) -> Emulation;

    /// All or nothing. An open tab takes the size, scale and mobile mode at its next `set_viewport`.
    async fn emulate(&self, emulation: Emulation) -> Result<()>;

    /// While on, this tab has a scale of 1 and no mobile mode. It takes effect before any later call.
    fn use_plain_metrics(&self, is_on: bool, viewport: Viewport);

    fn interception(&self) -> Interception;

    async fn intercept(&self, interception: Interception) -> Result<()>;

    /// None if the browser no longer has it.
    async fn request_body(&self, exchange: &Exchange) -> Result<Option<Vec<u8>>>;

    /// Of a response that has not ended, what has come so far.
    async fn response_body(&self, exchange: &Exchange) -> Result<Option<Vec<u8>>>;

    /// Gives each closed shadow root of the frame to `pageglassApi.enterClosedRoot`. False if the engine cannot.
    async fn enter_closed_roots(&self, _frame: &FrameId) -> Result<bool> {
        Ok(false)
    }

    /// Lets the next download into the folder, and cancels it once it passes the limit.
    async fn watch_downloads(&self, folder: &Path, max_bytes: u64) -> Result<DownloadWatch>;

    /// Navigates, and takes a successful response of any type for a download.
    async fn navigate_to_save(&self, url: &str) -> Result<Navigation>;
}
