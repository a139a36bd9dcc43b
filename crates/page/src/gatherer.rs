//! Fills a capture with the artifacts that the selected rules need.

mod code;
mod contrast;
mod focus;
mod limits;
mod records;
mod statements;
mod tabbing;
mod traps;
mod trials;

use std::sync::{Arc, Mutex};

pub(crate) use code::long_tasks;
use pageglass_engine::engine::Emulation;
use pageglass_engine::{Error, Result, locked};
use pageglass_model::artifact::{Image, Outcome, Paint, Request, ResourceKind, TextColors, Vitals};
use pageglass_model::probe::ProbeSettings;
use pageglass_model::{Artifact, Capture, Need, Scope, Settings, Viewport};
use pageglass_rules::CUES;
use serde::Deserialize;
use serde_json::json;

use crate::core::Core;
use crate::development::Development;
use crate::emulator::Emulator;
use crate::explorer::Explorer;
use crate::frames::{Batch, Frames, Scan};
use crate::loader::Loader;
use crate::screenshotter::Screenshotter;
use crate::scripts;
use crate::write_guard::WriteGuard;

pub struct Gatherer {
    core: Arc<Core>,
    frames: Arc<Frames>,
    emulator: Arc<Emulator>,
    write_guard: Arc<WriteGuard>,
    loader: Arc<Loader>,
    screenshotter: Arc<Screenshotter>,
    explorer: Arc<Explorer>,
    /// Pairs of widths, a few pixels apart, whose outlines the page's scripts remember.
    narrow_ranges: Mutex<Vec<[u32; 2]>>,
}

impl Gatherer {
    pub(crate) fn new(
        core: Arc<Core>,
        frames: Arc<Frames>,
        emulator: Arc<Emulator>,
        write_guard: Arc<WriteGuard>,
        loader: Arc<Loader>,
        screenshotter: Arc<Screenshotter>,
        explorer: Arc<Explorer>,
    ) -> Self {
        Self {
            core,
            frames,
            emulator,
            write_guard,
            loader,
            screenshotter,
            explorer,
            narrow_ranges: Mutex::default(),
        }
    }

    /// Scans the page, and gathers `needs` in order. The probes that come first share the scan's calls.
    pub async fn gather(&self, needs: &[Need], settings: &Settings, capture: &mut Capture) -> Result<()> {
        let joins_scan = |need: &&Need| is_only_probed(**need) && self.core.lack_for(**need).is_none();
        let (probed, others) = needs.split_at(needs.iter().take_while(joins_scan).count());
        let mut batch = self.batch(probed, settings);
        let scan = self.frames.scan_with(Some(&mut batch)).await?;
        self.fill(capture, probed, batch, &scan)?;
        self.gather_in(&scan, others, settings, capture).await
    }

    /// The same after a scan. A probe that breaks fails its own artifact; a page that dies fails them all.
    pub async fn gather_in(
        &self,
        scan: &Scan,
        needs: &[Need],
        settings: &Settings,
        capture: &mut Capture,
    ) -> Result<()> {
        let mut possible = Vec::new();
        for &need in needs {
            match self.core.lack_for(need) {
                Some(lack) => capture.decline(need, lack.to_string()),
                None => possible.push(need),
            }
        }
        for needs in possible.chunk_by(|one, two| is_only_probed(*one) && is_only_probed(*two)) {
            match *needs {
                [need] if !is_only_probed(need) => {
                    let gathered = self.gather_one(scan, need, settings, capture).await;
                    note_failure(capture, need, gathered)?;
                }
                _ => self.probe(scan, needs, settings, capture).await?,
            }
        }
        Ok(())
    }

    /// The text that has too little contrast in dark mode, whatever it has in light mode.
    pub async fn faint_in_dark(&self, settings: &Settings) -> Result<Artifact<Vec<TextColors>>> {
        self.emulator.in_dark_mode(trials::faint_text(self, settings)).await
    }

    /// Visits both widths, so that those between can be compared with them.
    pub async fn visit_range_edges(&self, sides: [u32; 2]) -> Result<()> {
        if locked(&self.narrow_ranges).contains(&sides) {
            return Ok(());
        }
        for width in sides.into_iter().rev() {
            self.emulator.resize_unpainted(Viewport::of_width(width)).await?;
            self.frames
                .in_each_document::<()>(&self.frames.scan().await?, "rememberOutline", json!([width]))
                .await?;
        }
        locked(&self.narrow_ranges).push(sides);
        Ok(())
    }

    fn narrow_range(&self) -> Option<[u32; 2]> {
        let width = self.emulator.viewport().width;
        locked(&self.narrow_ranges).iter().copied().find(|&[low, high]| low < width && width < high)
    }

    pub(crate) fn forget_ranges(&self) {
        locked(&self.narrow_ranges).clear();
    }

    fn batch(&self, needs: &[Need], settings: &Settings) -> Batch {
        Batch::new(
            needs.iter().filter_map(|need| need.probe()),
            ProbeSettings::new(settings, self.narrow_range(), &CUES),
        )
    }

    async fn probe(
        &self,
        scan: &Scan,
        needs: &[Need],
        settings: &Settings,
        capture: &mut Capture,
    ) -> Result<()> {
        let mut batch = self.batch(needs, settings);
        self.frames.run(scan, &mut batch).await?;
        self.fill(capture, needs, batch, scan)
    }

    fn fill(&self, capture: &mut Capture, needs: &[Need], batch: Batch, scan: &Scan) -> Result<()> {
        for (&need, answers) in needs.iter().zip(batch.answers(scan)) {
            let filled = capture.fill(need, answers);
            note_failure(capture, need, filled)?;
        }
        if needs.contains(&Need::Collisions) {
            limits::note_unseen_text(&mut capture.collisions);
        }
        if needs.contains(&Need::Images) {
            self.explain_failures(capture.images.items_mut());
        }
        Ok(())
    }

    async fn gather_one(
        &self,
        scan: &Scan,
        need: Need,
        settings: &Settings,
        capture: &mut Capture,
    ) -> Result<()> {
        match need {
            Need::Vitals => capture.vitals = self.vitals().await?,
            Need::LongTasks => {
                let unsupported = || Artifact::Unsupported("this engine does not time scripts".into());
                capture.long_tasks = long_tasks(&self.core).await?.map_or_else(unsupported, Artifact::Present)
            }
            Need::LoadRequests => {
                capture.load_requests = records::load_requests(&self.core, self.loader.requests_unhurried())
            }
            Need::Paint => capture.paint = Artifact::Present(self.paint().await?),
            Need::Axe => {
                self.load_axe(scan).await?;
                self.probe(scan, &[need], settings, capture).await?;
                limits::hold_axe_to(settings.max_axe_violations, &mut capture.axe)
            }
            Need::TextColors => capture.text_colors = contrast::gather(self, scan, settings).await?,
            Need::CalmMovers => {
                let calm = Emulation { reduced_motion: Some("reduce".into()), ..self.core.tab.emulation() };
                self.emulator
                    .with_emulation(calm, async {
                        self.probe(&self.frames.scan().await?, &[need], settings, capture).await
                    })
                    .await?
            }
            Need::DarkText => capture.dark_text = trials::dark_text(self, settings).await?,
            Need::ZoomCuts => {
                self.emulator.resize(Viewport::ZOOMED).await?;
                self.probe(&self.frames.scan().await?, &[need], settings, capture).await?
            }
            Need::Walk => capture.walk = focus::gather(self, scan).await?,
            Need::Traps => capture.traps = traps::gather(self, scan).await?,
            Need::Console => capture.console = records::console(&self.core),
            Need::Exceptions => capture.exceptions = records::exceptions(&self.core),
            Need::Requests => capture.requests = records::requests(&self.core),
            Need::Blocked => capture.blocked = Artifact::Present(self.core.proxy.refused()),
            Need::Logged => capture.logged = records::logged(&self.core),
            Need::Issues => capture.issues = records::issues(&self.core),
            Need::Statements => capture.statements = code::statements(&self.core).await?,
            Need::SourceMaps => capture.source_maps = code::source_maps(&self.core).await?,
            Need::Counterparts => {
                let Some(design) = &settings.design else { return Ok(()) };
                let tokens: Vec<_> = design.tokens.iter().map(|token| &token.name).collect();
                capture.counterparts = Artifact::Present(
                    self.core.call_top("counterparts", json!([design.layers, tokens])).await?,
                )
            }
            // The others take the config, another visit or another program, which only the caller has.
            _ => {}
        }
        Ok(())
    }

    async fn vitals(&self) -> Result<Artifact<Vitals>> {
        let vitals: Option<Vitals> = self.core.call_top("vitals", json!([])).await?;
        Ok(vitals.map_or_else(
            || Artifact::Unsupported("this engine reports no paints or shifts".into()),
            Artifact::Present,
        ))
    }

    async fn paint(&self) -> Result<Paint> {
        #[derive(Deserialize)]
        struct Survey {
            has_content: bool,
            in_view: bool,
            has_overlay: bool,
        }
        let Survey { has_content, in_view, has_overlay } = self.core.call_top("paint", json!([])).await?;
        let development = Development { core: &self.core };
        let overlay = if has_overlay { development.read_fault().await? } else { development.fault().await? };
        // The DOM cannot show that content lies under an opaque sheet, or is white on white.
        let has_content = if has_content && !in_view {
            true
        } else {
            has_content && !self.screenshotter.picture().await?.is_one_color()
        };
        Ok(Paint { has_content, overlay })
    }

    /// The DOM knows that an image failed, and the journal knows why.
    fn explain_failures(&self, images: &mut [Image]) {
        let requests = records::requests(&self.core);
        for image in images.iter_mut().filter(|image| image.failure.is_some()) {
            let mut hops = requests.items().iter().skip_while(|request| request.url != image.src);
            let is_redirect =
                |request: &&Request| request.status.is_none() && request.outcome == Outcome::Finished;
            match hops.find(|request| request.kind == ResourceKind::Image && !is_redirect(request)) {
                Some(request) if request.outcome == Outcome::Blocked => image.failure = None,
                Some(request) => image.failure = request.failure().or(image.failure.take()),
                None => {}
            }
        }
    }

    async fn load_axe(&self, scan: &Scan) -> Result<()> {
        for document in &scan.documents {
            let injected = async {
                if self.core.tab.evaluate(&document.frame, "globalThis.axe?.version").await?.is_none() {
                    self.core.timed("loadAxe", self.core.tab.evaluate(&document.frame, scripts::AXE)).await?;
                }
                Ok(())
            };
            if let Err(error) = injected.await {
                document.excuse(error)?;
            }
        }
        Ok(())
    }
}

/// Whether its probe is all that it takes, so that it can share a call with its neighbours.
fn is_only_probed(need: Need) -> bool {
    need.probe().is_some() && need != Need::Axe && need.scope() != Scope::Trial
}

fn note_failure(capture: &mut Capture, need: Need, gathered: Result<()>) -> Result<()> {
    match gathered {
        Err(Error::Unsupported(lack)) => capture.decline(need, lack.to_string()),
        Err(Error::Script(error)) if error.contains("call stack") || error.contains("recursion") => {
            capture.fail(need, "the page's elements are nested too deeply for this check".into())
        }
        Err(error) if !error.ends_page() => capture.fail(need, error.to_string()),
        other => other?,
    }
    Ok(())
}
