//! Walks the page with the Tab key, and compares each stop's pixels with and without focus.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use pageglass_engine::Result;
use pageglass_engine::engine::FrameId;
use pageglass_model::artifact::{Element, FocusStop, Walk};
use pageglass_model::{Artifact, Rect};
use serde_json::json;
use tokio::time::Instant;

use super::Gatherer;
use super::tabbing::{Landing, Stop, Tabbing};
use crate::frames::Scan;
use crate::keyboard::Chord;
use crate::picture::Picture;

const WALK_DEADLINE: Duration = Duration::from_secs(20);
/// Past these, a stop that looks like an earlier one is taken to behave like it.
const ALWAYS_PHOTOGRAPHED: usize = 25;
/// A bar that hides anything on the way back does so within a few screens.
const MAX_STEPS_BACK: u32 = 150;
/// A change this near the element is taken for its indicator at once.
const RING_REACH_PX: f64 = 4.0;
/// A counter or a video changes other pixels from one picture to the next, but near the same place.
const RESTLESS_REACH_PX: f64 = 16.0;

pub async fn gather(gatherer: &Gatherer, scan: &Scan) -> Result<Artifact<Walk>> {
    let (tabbing, deadline) = (Tabbing::begin(gatherer, scan).await?, Instant::now() + WALK_DEADLINE);
    let (mut walk, mut seen, mut by_appearance) = (Walk::default(), HashSet::new(), HashMap::new());
    let (mut repeats, mut missing, mut step) = (0, scan.missing.clone(), 0);
    let always_photographed = if tabbing.is_in_opened { 1 } else { ALWAYS_PHOTOGRAPHED };
    loop {
        if Instant::now() >= deadline {
            let (seconds, stops) = (WALK_DEADLINE.as_secs(), walk.stops.len());
            missing = Some(format!("the Tab walk ended after {seconds} s and {stops} stops"));
            break;
        }
        step += 1;
        let stop = match tabbing.press(&Chord::tab()).await? {
            Landing { stop: Some(stop), .. } if stop.is_opened || !tabbing.is_in_opened => stop,
            Landing { dropped: Some(element), .. } if seen.insert(element.handle) => {
                walk.dropped.push((step, element));
                continue;
            }
            // From a field's caret or a removed element, the first press may only leave the document.
            Landing { stop: None, .. } if step == 1 => continue,
            _ => {
                walk.got_out = true;
                break;
            }
        };
        if !seen.insert(stop.element.handle) || stop.is_opaque() {
            repeats += 1;
            match repeats < stop.most_repeats() {
                true => continue,
                false => break,
            }
        }
        repeats = 0;
        note_bar(&stop, &mut walk);
        // Whatever indicator it has cannot be seen.
        if stop.is_buried {
            continue;
        }
        let changed_pixels = match by_appearance.get(&stop.appearance) {
            Some(&changed) if changed > 0 && walk.stops.len() >= always_photographed => changed,
            Some(&changed) if walk.stops.len() >= ALWAYS_PHOTOGRAPHED => changed,
            _ => changed_by_focus(gatherer, &stop.frames).await?,
        };
        let unseen_in = match (changed_pixels, stop.frames.last()) {
            (0, Some(frame)) if walk.stops.len() < ALWAYS_PHOTOGRAPHED * 4 => {
                gatherer.core.call(frame, "closedPanel", json!([])).await?
            }
            _ => None,
        };
        by_appearance.insert(stop.appearance, changed_pixels);
        walk.stops.push(FocusStop {
            element: stop.element,
            step,
            changed_pixels,
            has_caret: stop.has_caret,
            is_container: stop.is_container,
            unseen_in,
        });
    }
    if tabbing.has_bars && walk.got_out && !tabbing.is_in_opened {
        for _ in 1..step.min(MAX_STEPS_BACK) {
            tabbing.press(&Chord::shift_tab()).await?.stop.iter().for_each(|stop| note_bar(stop, &mut walk));
        }
    }
    tabbing.end().await?;
    Ok(Artifact::partial(walk, missing))
}

fn note_bar(stop: &Stop, walk: &mut Walk) {
    let is_new = |bar: &&Element| walk.hidden.iter().all(|(_, known)| known.handle != bar.handle);
    let bar = stop.bar.as_ref().filter(is_new).cloned();
    walk.hidden.extend(bar.map(|bar| (stop.element.clone(), bar)));
}

async fn changed_by_focus(gatherer: &Gatherer, frames: &[FrameId]) -> Result<u32> {
    let Some(frame) = frames.last() else { return Ok(0) };
    let mut area: Rect = gatherer.core.call(frame, "showStop", json!([])).await?;
    for outer in frames.iter().rev().skip(1) {
        let holder: Rect = gatherer.core.call(outer, "showStop", json!([])).await?;
        area = area.moved(holder.x, holder.y);
    }
    let shoot = async |focused: bool, part: Rect| -> Result<Picture> {
        gatherer.core.call::<()>(frame, "setStopFocused", json!([focused])).await?;
        gatherer
            .core
            .call::<Vec<String>>(frame, "settle", json!([{ "deadline_ms": 200, "finish": true }]))
            .await?;
        gatherer.screenshotter.picture_around(part).await
    };
    let (near, all) = (area.grown(RING_REACH_PX), gatherer.emulator.screen());
    let (mut with, mut without) = (shoot(true, near).await?, shoot(false, near).await?);
    let mut changed = with.changed_pixels(&without, near);
    if changed == 0 && with.area() != all {
        (with, without) = (shoot(true, all).await?, shoot(false, all).await?);
    }
    if changed == 0 && with.changed_pixels(&without, with.area()) > 0 {
        // The indicator may be anywhere, but so may a clock: count only what focus does a second time.
        let again =
            [with.changed_area(&shoot(true, all).await?), without.changed_area(&shoot(false, all).await?)];
        let restless = again.into_iter().flatten().reduce(|one, two| one.union(&two));
        let noise = restless.map_or(0, |noise| with.changed_pixels(&without, noise.grown(RESTLESS_REACH_PX)));
        changed = with.changed_pixels(&without, with.area()) - noise;
    }
    gatherer.core.call::<()>(frame, "leaveStop", json!([])).await?;
    Ok(changed)
}
