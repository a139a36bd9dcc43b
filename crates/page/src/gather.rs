//! Fills a capture with the artifacts that the selected rules need.

mod code;
mod contrast;
mod focus;
mod records;
mod statements;
mod tabbing;
mod traps;
mod trials;

pub(crate) use code::long_tasks;
use pageglass_engine::engine::Emulation;
use pageglass_engine::{Error, Result};
use pageglass_model::artifact::{ErrorOverlay, Image, Outcome, Paint, Request, ResourceKind, Vitals};
use pageglass_model::probe::ProbeSettings;
use pageglass_model::{Artifact, Capture, Need, Scope, Settings, Viewport};
use pageglass_rules::CUES;
use serde::Deserialize;
use serde_json::json;

use crate::page::{Batch, Look};
use crate::{Page, scripts};

/// Gathers `needs` in order. A probe that breaks fails its own artifact; a page that dies fails them all.
pub async fn gather(
    page: &Page,
    look: &Look,
    needs: &[Need],
    settings: &Settings,
    capture: &mut Capture,
) -> Result<()> {
    let mut possible = Vec::new();
    for &need in needs {
        match page.lack_for(need) {
            Some(lack) => capture.decline(need, lack.to_string()),
            None => possible.push(need),
        }
    }
    for needs in possible.chunk_by(|one, two| is_only_probed(*one) && is_only_probed(*two)) {
        match *needs {
            [need] if !is_only_probed(need) => {
                let gathered = gather_one(page, look, need, settings, capture).await;
                note_failure(capture, need, gathered)?;
            }
            _ => probe(page, look, needs, settings, capture).await?,
        }
    }
    Ok(())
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

async fn probe(
    page: &Page,
    look: &Look,
    needs: &[Need],
    settings: &Settings,
    capture: &mut Capture,
) -> Result<()> {
    let mut batch = Batch::new(
        needs.iter().filter_map(|need| need.probe()),
        ProbeSettings::new(settings, page.narrow_range(), &CUES),
    );
    page.run(look, &mut batch).await?;
    for (&need, answers) in needs.iter().zip(batch.answers(look)) {
        let filled = capture.fill(need, answers);
        note_failure(capture, need, filled)?;
    }
    if needs.contains(&Need::Images) {
        explain_failures(page, capture.images.items_mut());
    }
    Ok(())
}

async fn gather_one(
    page: &Page,
    look: &Look,
    need: Need,
    settings: &Settings,
    capture: &mut Capture,
) -> Result<()> {
    match need {
        Need::Vitals => capture.vitals = vitals(page).await?,
        Need::LongTasks => {
            let unsupported = || Artifact::Unsupported("this engine does not time scripts".into());
            capture.long_tasks = long_tasks(page).await?.map_or_else(unsupported, Artifact::Present)
        }
        Need::LoadRequests => capture.load_requests = records::load_requests(page),
        Need::Paint => capture.paint = Artifact::Present(paint(page).await?),
        Need::Axe => {
            load_axe(page, look).await?;
            probe(page, look, &[need], settings, capture).await?
        }
        Need::TextColors => capture.text_colors = contrast::gather(page, look, settings).await?,
        Need::CalmMovers => {
            let calm = Emulation { reduced_motion: Some("reduce".into()), ..page.tab.emulation() };
            page.under(calm, async { probe(page, &page.look().await?, &[need], settings, capture).await })
                .await?
        }
        Need::DarkText => capture.dark_text = trials::dark_text(page, settings).await?,
        Need::ZoomCuts => {
            page.resize(Viewport::ZOOMED).await?;
            probe(page, &page.look().await?, &[need], settings, capture).await?
        }
        Need::Walk => capture.walk = focus::gather(page, look).await?,
        Need::Traps => capture.traps = traps::gather(page, look).await?,
        Need::Console => capture.console = records::console(page),
        Need::Exceptions => capture.exceptions = records::exceptions(page),
        Need::Requests => capture.requests = records::requests(page),
        Need::Blocked => capture.blocked = Artifact::Present(page.proxy.refused()),
        Need::Logged => capture.logged = records::logged(page),
        Need::Issues => capture.issues = records::issues(page),
        Need::Statements => capture.statements = code::statements(page).await?,
        Need::SourceMaps => capture.source_maps = code::source_maps(page).await?,
        Need::Counterparts => {
            let Some(design) = &settings.design else { return Ok(()) };
            let tokens: Vec<_> = design.tokens.iter().map(|token| &token.name).collect();
            capture.counterparts =
                Artifact::Present(page.call_top("counterparts", json!([design.layers, tokens])).await?)
        }
        // The others take the config, another visit or another program, which only the caller has.
        _ => {}
    }
    Ok(())
}

async fn vitals(page: &Page) -> Result<Artifact<Vitals>> {
    let vitals: Option<Vitals> = page.call_top("vitals", json!([])).await?;
    Ok(vitals.map_or_else(
        || Artifact::Unsupported("this engine reports no paints or shifts".into()),
        Artifact::Present,
    ))
}

async fn paint(page: &Page) -> Result<Paint> {
    #[derive(Deserialize)]
    struct Survey {
        has_content: bool,
        in_view: bool,
        overlay: Option<ErrorOverlay>,
    }
    let Survey { has_content, in_view, overlay } = page.call_top("paint", json!([])).await?;
    // The DOM cannot show that content lies under an opaque sheet, or is white on white.
    let has_content =
        if has_content && !in_view { true } else { has_content && !page.picture().await?.is_one_color() };
    Ok(Paint { has_content, overlay })
}

/// The DOM knows that an image failed, and the journal knows why.
fn explain_failures(page: &Page, images: &mut [Image]) {
    let requests = records::requests(page);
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

async fn load_axe(page: &Page, look: &Look) -> Result<()> {
    for document in &look.documents {
        let injected = async {
            if page.tab.evaluate(&document.frame, "globalThis.axe?.version").await?.is_none() {
                page.timed("loadAxe", page.tab.evaluate(&document.frame, scripts::AXE)).await?;
            }
            Ok(())
        };
        if let Err(error) = injected.await {
            document.excuse(error)?;
        }
    }
    Ok(())
}
