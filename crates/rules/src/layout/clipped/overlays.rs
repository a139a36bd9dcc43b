//! A dialog, a menu or a drawer that shows only in part, or that an ancestor keeps from the screen.

use pageglass_model::artifact::{
    Barrier, Confinement, Element, LostPart, Overlay, OverlayKind, Shortfall, Side,
};

use crate::layout::loss::{Loss, losses};
use crate::layout::{UP_TO, whole_px};
use crate::{Diagnosis, Evidence, Hit};

/// With this much of it left, or this share, an icon or a field can still be made out and used.
const USABLE_PX: f64 = 240.0;
const USABLE_SHARE: f64 = 0.7;
/// Of the screen's height. A panel that shows less of itself peeks over the edge, and has not outgrown the screen.
const MIN_PANEL_SPAN: f64 = 0.6;
/// Of the screen's height. An ancestor that differs less from the screen does for it.
const MIN_DRIFT_SHARE: f64 = 0.15;
/// Content that lacks less room than this only runs into its padding.
const MIN_SPILL_PX: f64 = 24.0;
/// A box of this height that cuts all off is a stage, as around a demo, and keeps its dialogs in on purpose.
const MIN_STAGE_PX: f64 = 240.0;
const MAX_RELATED: usize = 6;

enum Fault<'a> {
    Confined(&'a Confinement),
    Cut(&'a Shortfall),
}

pub fn hits(evidence: &Evidence) -> Vec<Hit> {
    let hit_of = |overlay: &Overlay| {
        let hit = match fault_of(overlay)? {
            Fault::Confined(confinement) => confined(overlay, confinement),
            Fault::Cut(shortfall) => cut(overlay, shortfall)?,
        };
        let hit =
            past_the_page(evidence, overlay).iter().fold(hit, |hit, name| hit.defect("misplaced", name));
        Some(Hit { diagnosis: Some(Diagnosis::Trapped), ..hit }.data("overlay", &*overlay.element.selector))
    };
    evidence.capture.overlays.items().iter().filter_map(hit_of).collect()
}

/// Whether it is a part of what one of the `hits` says.
pub fn tells_of(evidence: &Evidence, loss: &Loss) -> bool {
    let tells = |overlay: &Overlay| match fault_of(overlay) {
        Some(Fault::Confined(_)) => true,
        Some(Fault::Cut(_)) => {
            overlay.shortfalls.iter().any(|one| one.owner.handle == loss.edge.owner.handle)
        }
        None => false,
    };
    evidence.capture.overlays.items().iter().any(|one| holds(one, &loss.crossing.content) && tells(one))
}

fn holds(overlay: &Overlay, element: &Element) -> bool {
    overlay.element.handle.frame == element.handle.frame && overlay.parts.contains(&element.handle.node)
}

/// The subjects under which `layout_overflow` tells of the same.
fn past_the_page(Evidence { capture, settings, .. }: &Evidence, overlay: &Overlay) -> Vec<String> {
    let lost = losses(capture.cuts.items(), settings);
    let lost = lost.iter().filter(|loss| loss.edge.at_page_edge && holds(overlay, &loss.crossing.content));
    let culprits = capture.overflows.items().iter().map(|one| &one.culprit).filter(|one| holds(overlay, one));
    lost.map(|loss| &loss.crossing.carrier).chain(culprits).map(|one| one.subject.clone()).collect()
}

fn fault_of(overlay: &Overlay) -> Option<Fault<'_>> {
    let cuts = overlay.shortfalls.iter().filter(|shortfall| is_loss(overlay, shortfall));
    let worst = cuts.max_by(|one, other| one.px.total_cmp(&other.px));
    let confinement = overlay.confinement.as_ref().filter(|one| is_trap(overlay, one, worst));
    confinement.map(Fault::Confined).or(worst.map(Fault::Cut))
}

fn is_of_screen(barrier: Barrier) -> bool {
    matches!(barrier, Barrier::Screen | Barrier::Stuck)
}

fn is_spoilt(part: &&LostPart) -> bool {
    part.is_text || part.size - part.px < USABLE_PX.min(part.size * USABLE_SHARE)
}

fn is_loss(overlay: &Overlay, shortfall: &Shortfall) -> bool {
    let Shortfall { side, span, is_parked, barrier, .. } = *shortfall;
    let counts = match overlay.kind {
        // A sheet opens part of the way, and is dragged up.
        _ if overlay.was_opened => !(is_parked && side == Side::Bottom),
        OverlayKind::Panel => {
            !is_parked && is_of_screen(barrier) && !side.is_horizontal() && span >= MIN_PANEL_SPAN
        }
        OverlayKind::Dialog | OverlayKind::Menu => !is_parked,
    };
    counts && shortfall.lost.iter().any(|part| is_spoilt(&part))
}

fn is_trap(overlay: &Overlay, confinement: &Confinement, cut: Option<&Shortfall>) -> bool {
    let Confinement { height, screen_height, drift, spill, clips, .. } = *confinement;
    let is_stage = clips && (MIN_STAGE_PX..screen_height).contains(&height);
    let is_cramped = spill > MIN_SPILL_PX && height < MIN_STAGE_PX;
    let is_cut_by_it = cut.is_some_and(|cut| cut.owner.handle == confinement.ancestor.handle);
    let is_astray = drift > screen_height * MIN_DRIFT_SHARE;
    is_cut_by_it || is_astray && (cut.is_some() || is_cramped || overlay.was_opened && !is_stage)
}

fn confined(overlay: &Overlay, Confinement { ancestor, property, drift, .. }: &Confinement) -> Hit {
    let predicate = format!(
        "is fixed to {} and not to the screen, because of that ancestor's {property}",
        ancestor.selector
    );
    let lost = overlay.shortfalls.iter().flat_map(|shortfall| &shortfall.lost).map(|part| &part.content);
    Hit::on(&overlay.element, predicate)
        .subject(&overlay.layer.subject)
        .expected("what is fixed takes its size and place from the screen")
        .related([&overlay.layer, ancestor].into_iter().chain(lost.take(MAX_RELATED)))
        .metric(whole_px(*drift).max(1.0), 0.0, "px")
        .data("trapped_by", &*ancestor.selector)
        .data("property", &**property)
}

fn cut(overlay: &Overlay, shortfall: &Shortfall) -> Option<Hit> {
    let Shortfall { owner, barrier, side, .. } = shortfall;
    let spoilt = || shortfall.lost.iter().filter(is_spoilt);
    let first = spoilt().find(|part| part.px < part.size).or(spoilt().next())?;
    let (px, holder) = (whole_px(shortfall.px), &overlay.element.selector);
    let place = match barrier {
        Barrier::Screen => "the screen, where no scrolling reaches".to_owned(),
        Barrier::Stuck => "the screen for as long as it sticks".to_owned(),
        Barrier::Hider => format!("{}, which hides its overflow", owner.selector),
        Barrier::Scroller => format!("the scroller {}", owner.selector),
    };
    let state = if first.px < first.size { "is cut off" } else { "is out of sight" };
    let predicate =
        format!("{state}: the {} {holder} runs {UP_TO}{px} px past the {side} of {place}", overlay.kind);
    // No picture has what is out of sight.
    let bounds = if first.px < first.size { first.content.bounds } else { overlay.element.bounds };
    // As for any other cut, the box that loses it is the subject.
    let hit = Hit::on(&Element { bounds, ..first.content.clone() }, predicate)
        .subject(&owner.subject)
        .group(&owner.shape)
        .expected("all of what opens shows, or scrolls inside it")
        .related([&overlay.element, &overlay.layer, owner])
        .related(spoilt().map(|part| &part.content).take(MAX_RELATED))
        .metric(px, 0.0, "px")
        .echo("cut", &owner.subject)
        .side(*side);
    Some(if is_of_screen(*barrier) { hit } else { hit.data("cut_by", &*owner.selector) })
}
