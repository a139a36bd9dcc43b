use pageglass_model::artifact::{Cut, Side};
use pageglass_model::{Category, Need};

use crate::{Docs, Evidence, Hit, Rule, Tier};

pub static RULE: Rule = Rule {
    name: "text_zoom_clipped",
    category: Category::Accessibility,
    tier: Tier::Full,
    wcag: &["1.4.4"],
    act: &["59br37"],
    needs: &[Need::ZoomCuts],
    docs: Docs {
        summary: "Text is cut off at 200% zoom, which makes a 1280x1024 window 640x512.",
        why: "People with low vision zoom, and then lose words that they cannot scroll to.",
        silent: "All that layout_clipped excuses or has reported, and a box that shows exactly one whole line.",
        bad: "<p style=\"height: 12vh; overflow: hidden\">A long notice…</p>",
        good: "<p style=\"min-height: 12vh\">A long notice…</p>",
    },
    check,
    ..Rule::USUAL
};

fn check(Evidence { capture, .. }: &Evidence) -> Vec<Hit> {
    let is_loss = |cut: &&Cut| cut.intent.is_none() && !(cut.is_one_line && cut.side == Side::Bottom);
    let hit = |Cut { content, clipper, carrier, side, px, .. }: &Cut| {
        Hit::on(content, format!("is cut off at the {side} of {} at 200% zoom", clipper.selector))
            .subject(&clipper.subject)
            .group(&clipper.shape)
            .related([clipper])
            .expected("all of it shows, scrolls, or ends in an ellipsis")
            .metric(px.ceil(), 0.0, "px")
            .defect("cut", &clipper.subject)
            .defect("misplaced", &carrier.subject)
    };
    capture.zoom_cuts.items().iter().filter(is_loss).map(hit).collect()
}
