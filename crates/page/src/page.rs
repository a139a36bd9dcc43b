//! An open page, on any engine. Each kind of work on it is a part, which keeps its own state.

mod checkpoint;
mod download;
mod open;

use std::sync::Arc;

use pageglass_engine::Result;
use pageglass_engine::engine::{Opened, Tab};
use pageglass_engine::journal::Journal;
use pageglass_engine::proxy::Proxy;
use pageglass_model::artifact::Handle;
use pageglass_model::run::Timings;
use pageglass_model::{Capability, Failure, Lack, Need, Viewport};

use crate::core::Core;
use crate::development::Development;
use crate::drive::{Driver, Exporter, Locator, Navigator, Reader, Uids, Watcher};
use crate::emulator::Emulator;
use crate::experiment::Experiment;
use crate::explorer::Explorer;
use crate::frames::Frames;
use crate::gatherer::Gatherer;
use crate::inspector::Inspector;
use crate::likeness::Likeness;
use crate::loader::Loader;
use crate::markup::Markup;
use crate::modals::Modals;
use crate::profiler::Profiler;
use crate::resources::Resources;
use crate::screenshotter::Screenshotter;
use crate::secrets::Secrets;
use crate::storage_state::Storage;
use crate::write_guard::WriteGuard;

pub struct Page {
    core: Arc<Core>,
    modals: Arc<Modals>,
    frames: Arc<Frames>,
    emulator: Arc<Emulator>,
    write_guard: Arc<WriteGuard>,
    secrets: Arc<Secrets>,
    resources: Arc<Resources>,
    loader: Arc<Loader>,
    screenshotter: Arc<Screenshotter>,
    explorer: Arc<Explorer>,
    inspector: Inspector,
    profiler: Profiler,
    gatherer: Gatherer,
    storage: Storage,
    locator: Arc<Locator>,
    watcher: Arc<Watcher>,
    navigator: Navigator,
    driver: Driver,
    reader: Arc<Reader>,
    exporter: Exporter,
}

impl Page {
    fn around(opened: Opened, proxy: Arc<Proxy>, uids: Uids, viewport: Viewport) -> Self {
        let core = Arc::new(Core::new(opened, proxy));
        let modals = Arc::new(Modals::new(core.clone()));
        let frames = Arc::new(Frames::new(core.clone(), modals.clone()));
        let emulator = Arc::new(Emulator::new(core.clone(), frames.clone(), viewport));
        let write_guard = Arc::new(WriteGuard::new(core.clone(), frames.clone()));
        let secrets = Arc::new(Secrets::new(core.clone(), frames.clone()));
        let resources = Arc::new(Resources::new(core.clone(), frames.clone()));
        let loader = Arc::new(Loader::new(core.clone(), frames.clone(), write_guard.clone()));
        let screenshotter = Arc::new(Screenshotter::new(core.clone(), emulator.clone(), secrets.clone()));
        let explorer = Arc::new(Explorer::new(core.clone(), frames.clone(), screenshotter.clone()));
        let locator = Arc::new(Locator::new(core.clone(), uids));
        let watcher = Arc::new(Watcher::new(core.clone(), locator.clone()));
        let reader = Arc::new(Reader::new(
            core.clone(),
            frames.clone(),
            resources.clone(),
            locator.clone(),
            watcher.clone(),
        ));
        Self {
            inspector: Inspector::new(core.clone(), frames.clone(), loader.clone()),
            profiler: Profiler::new(core.clone()),
            gatherer: Gatherer::new(
                core.clone(),
                frames.clone(),
                emulator.clone(),
                write_guard.clone(),
                loader.clone(),
                screenshotter.clone(),
                explorer.clone(),
            ),
            storage: Storage::new(core.clone()),
            navigator: Navigator::new(core.clone(), loader.clone(), watcher.clone()),
            driver: Driver::new(core.clone(), locator.clone()),
            exporter: Exporter::new(
                core.clone(),
                frames.clone(),
                emulator.clone(),
                secrets.clone(),
                screenshotter.clone(),
                locator.clone(),
                reader.clone(),
            ),
            modals,
            frames,
            emulator,
            write_guard,
            secrets,
            resources,
            loader,
            screenshotter,
            explorer,
            locator,
            watcher,
            reader,
            core,
        }
    }

    /// Puts aside the modals that the page opens by itself.
    pub fn modals(&self) -> &Modals {
        &self.modals
    }

    /// Finds the documents in view.
    pub fn frames(&self) -> &Frames {
        &self.frames
    }

    /// Changes the viewport and the media features.
    pub fn emulator(&self) -> &Emulator {
        &self.emulator
    }

    /// Keeps a check from writing to the server.
    pub fn write_guard(&self) -> &WriteGuard {
        &self.write_guard
    }

    /// Learns what must reach no text and no screenshot.
    pub fn secrets(&self) -> &Secrets {
        &self.secrets
    }

    /// Reads the sheets and scripts that were loaded.
    pub fn resources(&self) -> &Resources {
        &self.resources
    }

    /// Loads a page for an audit, and waits for its late and lazy content.
    pub fn loader(&self) -> &Loader {
        &self.loader
    }

    /// Takes an audit's pictures.
    pub fn screenshotter(&self) -> &Screenshotter {
        &self.screenshotter
    }

    /// Opens menus, tabs and tooltips.
    pub fn explorer(&self) -> &Explorer {
        &self.explorer
    }

    /// Answers single questions, such as which links there are.
    pub fn inspector(&self) -> &Inspector {
        &self.inspector
    }

    /// Tells where time and memory go.
    pub fn profiler(&self) -> &Profiler {
        &self.profiler
    }

    /// Fills a capture with artifacts.
    pub fn gatherer(&self) -> &Gatherer {
        &self.gatherer
    }

    /// Saves and restores a login.
    pub fn storage(&self) -> &Storage {
        &self.storage
    }

    /// Finds elements, and gives them uids.
    pub fn locator(&self) -> &Locator {
        &self.locator
    }

    /// Sees what an action sets off, and waits for it.
    pub fn watcher(&self) -> &Watcher {
        &self.watcher
    }

    /// Takes a driven page to an address or through its history.
    pub fn navigator(&self) -> &Navigator {
        &self.navigator
    }

    /// Reaches elements, and works keys, controls and panes.
    pub fn driver(&self) -> &Driver {
        &self.driver
    }

    /// Reads a driven page's tree, text, markup and styles.
    pub fn reader(&self) -> &Reader {
        &self.reader
    }

    /// Makes screenshots and PDFs of a driven page.
    pub fn exporter(&self) -> &Exporter {
        &self.exporter
    }

    /// Knows the dev server, and reads what it says of a failure.
    pub fn development(&self) -> Development<'_> {
        Development { core: &self.core }
    }

    /// Holds it against another load of the same address.
    pub fn likeness(&self) -> Likeness<'_> {
        Likeness { core: &self.core, write_guard: &self.write_guard }
    }

    pub fn markup(&self) -> Markup<'_> {
        Markup { core: &self.core, frames: &self.frames }
    }

    pub fn experiment(&self, subject: Handle) -> Result<Experiment<'_>> {
        Experiment::new(&self.core, &self.frames, subject)
    }

    /// The engine's primitives, for a verb that needs nothing on top of one.
    pub fn tab(&self) -> &dyn Tab {
        &*self.core.tab
    }

    pub fn journal(&self) -> &Journal {
        &self.core.journal
    }

    pub fn proxy(&self) -> &Proxy {
        &self.core.proxy
    }

    pub fn shared_proxy(&self) -> Arc<Proxy> {
        self.core.proxy.clone()
    }

    pub fn url(&self) -> String {
        self.core.url()
    }

    pub fn viewport(&self) -> Viewport {
        self.emulator.viewport()
    }

    pub fn require(&self, capability: Capability) -> Result<(), Lack> {
        self.core.require(capability)
    }

    /// Why this page's engine cannot gather the artifact.
    pub fn lack_for(&self, need: Need) -> Option<Lack> {
        self.core.lack_for(need)
    }

    /// `work` completes "it cannot …".
    pub fn require_shared_disk(&self, work: &str) -> Result<(), Failure> {
        match self.core.proxy.is_bypassed {
            true => Err(Failure::new(
                format!("the remote browser cannot {work}: it does not share this machine's disk"),
                "Leave out --remote for this.",
            )
            .blocking()),
            false => Ok(()),
        }
    }

    /// Books the time since the last lap to this phase.
    pub fn lap(&self, phase: &str) {
        self.core.lap(phase)
    }

    /// Since the page was opened, or since this was last called.
    pub fn take_timings(&self) -> Timings {
        self.core.take_timings()
    }
}
