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
use pageglass_engine::{Error, Result};
use pageglass_model::artifact::{
    AxeViolation, ErrorOverlay, Image, Outcome, Paint, Request, ResourceKind, Vitals,
};
use pageglass_model::{Artifact, Capture, Need, Settings, WcagLevel};
use serde::Deserialize;
use serde_json::json;

use crate::page::Look;
use crate::{Page, scripts};

/// Gathers `needs` in order. A probe that breaks fails its own artifact; a page that dies fails them all.
pub async fn gather(
    page: &Page,
    look: &Look,
    needs: &[Need],
    settings: &Settings,
    capture: &mut Capture,
) -> Result<()> {
    for &need in needs {
        let gathered = match page.lack_for(need) {
            Some(lack) => Err(lack.into()),
            None => gather_one(page, look, need, settings, capture).await,
        };
        match gathered {
            Err(Error::Unsupported(lack)) => capture.decline(need, lack.to_string()),
            Err(Error::Script(error)) if error.contains("call stack") || error.contains("recursion") => {
                capture.fail(need, "the page's elements are nested too deeply for this check".into())
            }
            Err(error) if !error.ends_page() => capture.fail(need, error.to_string()),
            outcome => outcome?,
        }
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
    let limits =
        json!([{ "min_text_px": settings.min_text_px(), "min_target_px": settings.min_target_px() }]);
    match need {
        Need::Vitals => capture.vitals = vitals(page).await?,
        Need::LongTasks => {
            let unsupported = || Artifact::Unsupported("this engine does not time scripts".into());
            capture.long_tasks = long_tasks(page).await?.map_or_else(unsupported, Artifact::Present)
        }
        Need::LoadRequests => capture.load_requests = records::load_requests(page),
        Need::Inputs => capture.inputs = Artifact::Present(page.call_top("slowInputs", limits).await?),
        Need::Paint => capture.paint = Artifact::Present(paint(page).await?),
        Need::Overflows => capture.overflows = page.in_each_document(look, "overflows", limits).await?,
        Need::Cuts => capture.cuts = page.in_each_document(look, "cuts", limits).await?,
        Need::Collisions => capture.collisions = page.in_each_document(look, "collisions", limits).await?,
        Need::Covers => capture.covers = page.in_each_document(look, "covers", limits).await?,
        Need::SmallText => capture.small_text = page.in_each_document(look, "smallText", limits).await?,
        Need::Arrangements => {
            capture.arrangements = page.in_each_document(look, "arrangement", limits).await?
        }
        Need::Oddities => {
            capture.oddities =
                page.in_each_document(look, "oddities", json!([{ "between": page.narrow_range() }])).await?;
        }
        Need::Targets => capture.targets = page.in_each_document(look, "targets", limits).await?,
        Need::Images => capture.images = images(page, look).await?,
        Need::Leaks => capture.leaks = page.in_each_document(look, "leaks", limits).await?,
        Need::ImageSizes => capture.image_sizes = page.in_each_document(look, "imageSizes", limits).await?,
        Need::Fillers => capture.fillers = page.in_each_document(look, "fillers", limits).await?,
        Need::EmptyLists => capture.empty_lists = page.in_each_document(look, "emptyLists", limits).await?,
        Need::Fields => capture.fields = page.in_each_document(look, "fields", limits).await?,
        Need::LinkTexts => capture.link_texts = page.in_each_document(look, "linkTexts", limits).await?,
        Need::Expanders => capture.expanders = page.in_each_document(look, "expanders", limits).await?,
        Need::Movers => capture.movers = page.in_each_document(look, "movers", limits).await?,
        Need::Axe => capture.axe = axe(page, look, settings).await?,
        Need::TextColors => capture.text_colors = contrast::gather(page, look, settings).await?,
        Need::CalmMovers => capture.calm_movers = trials::calm_movers(page).await?,
        Need::DarkText => capture.dark_text = trials::dark_text(page, settings).await?,
        Need::ZoomCuts => capture.zoom_cuts = trials::zoom_cuts(page).await?,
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
        Need::Habits => capture.habits = page.in_each_document(look, "habits", limits).await?,
        Need::RepeatedIds => {
            capture.repeated_ids = page.in_each_document(look, "repeatedIds", limits).await?
        }
        Need::Prose => capture.prose = page.in_each_document(look, "prose", limits).await?,
        Need::Head => capture.head = Artifact::Present(page.call_top("head", limits).await?),
        Need::Embeds => capture.embeds = Artifact::Present(page.call_top("embeds", limits).await?),
        Need::Exposure => capture.exposure = Artifact::Present(page.call_top("exposure", limits).await?),
        Need::OutwardLinks => {
            capture.outward_links = Artifact::Present(page.call_top("outwardLinks", limits).await?)
        }
        Need::Fonts => capture.fonts = Artifact::Present(page.call_top("fonts", limits).await?),
        Need::Theme => capture.theme = Artifact::Present(page.call_top("theme", limits).await?),
        Need::Cascade => capture.cascade = Artifact::Present(page.call_top("cascade", limits).await?),
        Need::Counterparts => {
            let Some(design) = &settings.design else { return Ok(()) };
            let tokens: Vec<_> = design.tokens.iter().map(|token| &token.name).collect();
            capture.counterparts =
                Artifact::Present(page.call_top("counterparts", json!([design.layers, tokens])).await?)
        }
        // These take the config, another visit or another program, which only the caller has.
        Need::NeverCame
        | Need::Breaches
        | Need::DeadLinks
        | Need::DeadPopups
        | Need::DeadTooltips
        | Need::Opinions
        | Need::Memory => {}
        Need::Visual | Need::Renderings | Need::Traffic | Need::Deployments | Need::Lighthouse => {}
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
async fn images(page: &Page, look: &Look) -> Result<Artifact<Vec<Image>>> {
    let mut images = page.in_each_document::<Image>(look, "images", json!([])).await?;
    let requests = records::requests(page);
    for image in images.items_mut().iter_mut().filter(|image| image.failure.is_some()) {
        let mut hops = requests.items().iter().skip_while(|request| request.url != image.src);
        let is_redirect =
            |request: &&Request| request.status.is_none() && request.outcome == Outcome::Finished;
        match hops.find(|request| request.kind == ResourceKind::Image && !is_redirect(request)) {
            Some(request) if request.outcome == Outcome::Blocked => image.failure = None,
            Some(request) => image.failure = request.failure().or(image.failure.take()),
            None => {}
        }
    }
    Ok(images)
}

async fn axe(page: &Page, look: &Look, settings: &Settings) -> Result<Artifact<Vec<AxeViolation>>> {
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
    page.in_each_document(look, "axeViolations", json!([{ "aaa": settings.wcag == WcagLevel::Aaa }])).await
}
