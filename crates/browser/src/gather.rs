//! Fills a capture with the artifacts that the selected rules need.

mod contrast;
mod focus;
mod records;

use pageglass_model::artifact::{
    AxeViolation, ErrorOverlay, Image, Outcome, Paint, Request, ResourceKind, Vitals,
};
use pageglass_model::{Artifact, Capture, Need, Settings, WcagLevel};
use serde::Deserialize;
use serde_json::json;

use crate::page::Look;
use crate::{Page, Result, scripts};

/// Gathers `needs` in order. A probe that breaks fails its own artifact; a page that dies fails them all.
pub async fn gather(
    page: &Page,
    look: &Look,
    needs: &[Need],
    settings: &Settings,
    capture: &mut Capture,
) -> Result<()> {
    for &need in needs {
        match gather_one(page, look, need, settings, capture).await {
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
        Need::Axe => capture.axe = axe(page, look, settings).await?,
        Need::TextColors => capture.text_colors = contrast::gather(page, look, settings).await?,
        Need::FocusStops => capture.focus_stops = focus::gather(page, look).await?,
        Need::Console => capture.console = records::console(page),
        Need::Exceptions => capture.exceptions = records::exceptions(page),
        Need::Requests => capture.requests = records::requests(page),
        Need::Blocked => capture.blocked = Artifact::Present(page.proxy.refused()),
        // These compare with another visit, which only the caller has.
        Need::Visual | Need::Traffic | Need::Deployments => {}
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
                page.tab.evaluate(&document.frame, scripts::AXE).await?;
            }
            Ok(())
        };
        if let Err(error) = injected.await {
            document.excuse(error)?;
        }
    }
    page.in_each_document(look, "axeViolations", json!([{ "aaa": settings.wcag == WcagLevel::Aaa }])).await
}
