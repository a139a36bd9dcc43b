//! Text that is cut where its lines are not: the ends of letters, the words of a field, and generated text.

use pageglass_model::artifact::{Side, TightText, Tightness};

use crate::layout::{UP_TO, whole_px};
use crate::{Diagnosis, Evidence, Hit};

/// Less of a letter's end is not missed.
const MIN_LETTER_LOSS_PX: f64 = 1.0;
const MIN_LETTER_LOSS_EM: f64 = 0.03;
/// About a letter.
const MIN_WORD_LOSS_EM: f64 = 0.5;
/// A field with less room is shut, and may open when it has the focus.
const MAX_SHUT_EM: f64 = 2.0;

pub fn hits(Evidence { capture, .. }: &Evidence) -> Vec<Hit> {
    capture.tight_text.items().iter().filter(|text| is_lost(text)).map(hit).collect()
}

fn is_lost(text: &TightText) -> bool {
    let &TightText { kind, side, px, room, font_px, .. } = text;
    let size = if side.is_horizontal() { "width" } else { "height" };
    let may_open = text.transitions.contains(size)
        || (kind == Tightness::Placeholder && side.is_horizontal() && room < font_px * MAX_SHUT_EM);
    let least = match side.is_horizontal() {
        true => font_px * MIN_WORD_LOSS_EM,
        false => MIN_LETTER_LOSS_PX.max(font_px * MIN_LETTER_LOSS_EM),
    };
    px >= least && !(text.has_ellipsis || text.hides_more || text.is_decoration || may_open)
}

fn hit(TightText { element, pseudo, clipper, kind, text, side, px, .. }: &TightText) -> Hit {
    let px = whole_px(*px);
    let place = if clipper.handle == element.handle { "its own box" } else { &clipper.selector };
    let cut = format!("cut off by {UP_TO}{px} px");
    let predicate = match kind {
        Tightness::Letters if *side == Side::Top => {
            format!("has the tops of its letters {cut} at the {side} of {place}")
        }
        Tightness::Letters => format!("has the tails of its letters {cut} at the {side} of {place}"),
        Tightness::Choice => format!("has its choice \"{text}\" {cut}"),
        Tightness::Placeholder => format!("has its placeholder \"{text}\" {cut}"),
        Tightness::Label => format!("has its label \"{text}\" {cut}"),
        Tightness::Covered => format!("has its text \"{text}\" run under {place} for {UP_TO}{px} px"),
        Tightness::Rows => format!("is a list box that is {UP_TO}{px} px too low to show two rows"),
        Tightness::Generated => {
            format!(
                "has the text \"{text}\" of its {} {cut} at the {side} of {place}",
                pseudo.as_deref().unwrap_or_default()
            )
        }
    };
    // As for whole lines, the subject is the box that cuts, so that it has one finding.
    let hit = Hit::on(element, predicate)
        .subject(&clipper.subject)
        .group(&clipper.shape)
        .expected("all of it shows, or it ends in an ellipsis")
        .related([clipper])
        .metric(px, 0.0, "px")
        .data("cut", kind.name())
        .side(*side);
    let hit = pseudo.iter().fold(hit, |hit, pseudo| hit.data("pseudo", pseudo.as_str()));
    Hit { diagnosis: Some(Diagnosis::TightText), ..hit }
}
