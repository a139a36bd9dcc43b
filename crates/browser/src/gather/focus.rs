//! Walks the page with the Tab key, and compares each stop's pixels with and without focus.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use pageglass_model::artifact::{Element, FocusStop};
use pageglass_model::{Artifact, Rect};
use serde::Deserialize;
use serde_json::json;
use tokio::time::Instant;

use crate::engine::FrameId;
use crate::keyboard::Chord;
use crate::page::Look;
use crate::picture::Picture;
use crate::{Page, Result};

const WALK_DEADLINE: Duration = Duration::from_secs(20);
/// Past these, a stop that looks like an earlier one is taken to behave like it.
const ALWAYS_PHOTOGRAPHED: usize = 25;
/// The parts of a date field, or a video's buttons, are several stops on one element.
const MAX_STOPS_PER_ELEMENT: u32 = 8;
/// A change this near the element is taken for its indicator at once.
const RING_REACH_PX: f64 = 4.0;
/// A counter or a video changes other pixels from one picture to the next, but near the same place.
const RESTLESS_REACH_PX: f64 = 16.0;

#[derive(Deserialize)]
struct Focus {
    element: Element,
    area: Rect,
    is_frame: bool,
    has_caret: bool,
    look: String,
}

pub async fn gather(page: &Page, look: &Look) -> Result<Artifact<Vec<FocusStop>>> {
    let deadline = Instant::now() + WALK_DEADLINE;
    let (mut stops, mut seen, mut by_look) = (Vec::new(), HashSet::new(), HashMap::new());
    let (mut repeats, mut missing) = (0, look.missing.clone());
    page.call_top::<()>("rewindFocus", json!([])).await?;
    while repeats < MAX_STOPS_PER_ELEMENT {
        if Instant::now() >= deadline {
            missing = Some(format!(
                "the Tab walk ended after {} s and {} stops",
                WALK_DEADLINE.as_secs(),
                stops.len()
            ));
            break;
        }
        page.press(&Chord::tab()).await?;
        let Some((frame, focus)) =
            focused(page, look).await?.filter(|(_, focus)| seen.insert(focus.element.handle))
        else {
            repeats += 1;
            continue;
        };
        repeats = 0;
        let changed_pixels = match by_look.get(&focus.look) {
            Some(&changed) if stops.len() >= ALWAYS_PHOTOGRAPHED => changed,
            _ => changed_by_focus(page, &frame, focus.area).await?,
        };
        by_look.insert(focus.look, changed_pixels);
        stops.push(FocusStop { element: focus.element, changed_pixels, has_caret: focus.has_caret });
    }
    for document in &look.documents {
        if let Err(error) = page.call::<()>(&document.frame, "endFocusWalk", json!([])).await {
            document.excuse(error)?;
        }
    }
    Ok(Artifact::partial(stops, missing))
}

/// The focused element, followed down through frames, with its area in the top viewport.
async fn focused(page: &Page, look: &Look) -> Result<Option<(FrameId, Focus)>> {
    let (mut frame, mut origin) = (page.tab.top_frame(), (0.0, 0.0));
    loop {
        let Some(mut focus) = page.call::<Option<Focus>>(&frame, "currentFocus", json!([])).await? else {
            return Ok(None);
        };
        focus.area = focus.area.moved(origin.0, origin.1);
        if !focus.is_frame {
            return Ok(Some((frame, focus)));
        }
        let is_inside = |owner: &Element| owner.handle == focus.element.handle;
        let Some(inner) =
            look.documents.iter().find(|document| document.owner.as_ref().is_some_and(is_inside))
        else {
            return Ok(None);
        };
        (frame, origin) = (inner.frame.clone(), (focus.area.x, focus.area.y));
    }
}

async fn changed_by_focus(page: &Page, frame: &FrameId, area: Rect) -> Result<u32> {
    let shoot = async |focused: bool| -> Result<Picture> {
        page.call::<()>(frame, "setStopFocused", json!([focused])).await?;
        page.call::<Vec<String>>(frame, "settle", json!([{ "deadline_ms": 200, "finish": true }])).await?;
        page.picture().await
    };
    let (with, without) = (shoot(true).await?, shoot(false).await?);
    let mut changed = with.changed_pixels(&without, area.grown(RING_REACH_PX));
    if changed == 0 && with.changed_pixels(&without, with.area()) > 0 {
        // The indicator may be anywhere, but so may a clock: count only what focus does a second time.
        let again = [with.changed_area(&shoot(true).await?), without.changed_area(&shoot(false).await?)];
        let restless = again.into_iter().flatten().reduce(|one, two| one.union(&two));
        let noise = restless.map_or(0, |noise| with.changed_pixels(&without, noise.grown(RESTLESS_REACH_PX)));
        changed = with.changed_pixels(&without, with.area()) - noise;
    }
    // A menu that is open while it has focus must be open again for the next Tab.
    page.call::<()>(frame, "setStopFocused", json!([true])).await?;
    Ok(changed)
}
