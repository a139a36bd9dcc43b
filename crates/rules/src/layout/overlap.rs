use pageglass_model::artifact::Collision;
use pageglass_model::{Category, Need, Severity};

use super::{UP_TO, whole_px};
use crate::{Diagnosis, Docs, Evidence, Hit, Rule};

pub static RULE: Rule = Rule {
    name: "layout_overlap",
    category: Category::Layout,
    severity: Severity::Warning,
    needs: &[Need::Collisions],
    diagnosis: Some(Diagnosis::Overlap),
    docs: Docs {
        summary: "Text collides with other text, or an opaque box is painted over it.",
        why: "The words cannot be read. Letters are compared, not boxes, and the browser is asked which is in front.",
        silent: "Boxes that overlap while their text does not, open menus and dialogs, stacked slides, count badges, watermarks, and bars that scrolling moves the text clear of.",
        bad: "<h2 style=\"height: 30px\">A title that wraps onto a second line</h2><p>12 May</p>",
        good: "<h2 style=\"min-height: 30px\">A title that wraps onto a second line</h2><p>12 May</p>",
    },
    check,
    ..Rule::USUAL
};

/// Letters have side bearings, and the height of their ink is an estimate.
const MIN_WIDTH_PX: f64 = 2.0;
const MIN_SHARE_OF_GLYPH_HEIGHT: f64 = 0.2;

fn check(Evidence { capture, .. }: &Evidence) -> Vec<Hit> {
    let is_visible = |collision: &&Collision| {
        collision.layering.is_none()
            && collision.width >= MIN_WIDTH_PX
            && collision.height >= collision.glyph_height * MIN_SHARE_OF_GLYPH_HEIGHT
    };
    capture.collisions.items().iter().filter(is_visible).map(hit).collect()
}

fn hit(Collision { text, partner, branches, others, painted_over, width, height, .. }: &Collision) -> Hit {
    let px = whole_px(*width);
    let predicate = match (painted_over, text.handle == partner.handle) {
        (true, _) => format!("is painted over by {} for {UP_TO}{px} px", partner.label),
        (false, true) => "has lines that run into each other".to_owned(),
        (false, false) => format!("collides with {} for {UP_TO}{px} px", partner.label),
    };
    // Which words meet changes with the width; the two boxes that hold them do not.
    let sorted = |one: &str, two: &str| format!("{} + {}", one.min(two), one.max(two));
    let hit = Hit::on(text, predicate)
        .subject(sorted(&branches[0].subject, &branches[1].subject))
        .group(sorted(&branches[0].shape, &branches[1].shape))
        .expected("no text lies on other text or under another box")
        .related([partner].into_iter().chain(branches).chain(others))
        .metric(px, 0.0, "px")
        .data("height", whole_px(*height));
    let hit = [partner, &branches[1]].iter().fold(hit, |hit, cover| hit.defect("cover", &cover.subject));
    [text, partner]
        .into_iter()
        .chain(branches)
        .fold(hit, |hit, element| hit.defect("spill", &element.subject))
}
