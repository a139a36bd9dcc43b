use pageglass_model::artifact::{Clipper, Crossing, Edge, Side};
use pageglass_model::{Category, Need};

use crate::layout::loss::{Loss, losses};
use crate::{Docs, Evidence, Hit, Rule, Tier, Trait};

pub static RULE: Rule = Rule {
    name: "text_zoom_clipped",
    category: Category::Accessibility,
    tier: Tier::Full,
    wcag: &["1.4.4"],
    act: &["59br37"],
    needs: &[Need::ZoomCuts],
    traits: &[Trait::FollowsLayout],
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

const ROUNDING_PX: f64 = 1.0;

fn check(Evidence { capture, settings, .. }: &Evidence) -> Vec<Hit> {
    let hit = |Loss { edge, crossing, px, .. }: Loss| {
        let (Edge { owner: clipper, side, .. }, Crossing { content, carrier, .. }) = (edge, crossing);
        Hit::on(content, format!("is cut off at the {side} of {} at 200% zoom", clipper.selector))
            .subject(&clipper.subject)
            .group(&clipper.shape)
            .related([clipper])
            .expected("all of it shows, scrolls, or ends in an ellipsis")
            .metric(px.ceil(), 0.0, "px")
            .defect("cut", &clipper.subject)
            .defect("misplaced", &carrier.subject)
    };
    let lost = losses(capture.zoom_cuts.items(), settings);
    lost.into_iter().filter(|loss| !ends_after_one_line(loss.edge)).map(hit).collect()
}

/// A box that is as tall as its line height is made to show one line, at any zoom.
fn ends_after_one_line(edge: &Edge) -> bool {
    let is_one_line = |clipper: &Clipper| (clipper.height - clipper.line_height).abs() < ROUNDING_PX;
    edge.side == Side::Bottom && edge.clipper.as_ref().is_some_and(is_one_line)
}

#[cfg(test)]
mod tests {
    use pageglass_model::{Artifact, Capture};

    use super::*;
    use crate::testing::{capture_at, crossing, cut, edge_with, hits};

    #[test]
    fn only_a_box_of_exactly_one_line_may_hide_the_next() {
        let count = |(side, height)| {
            let edge = edge_with(side, |clipper| (clipper.height, clipper.line_height) = (height, 24.0));
            let zoom_cuts = Artifact::Present(vec![cut(edge, crossing("notice", 20.0))]);
            hits(&RULE, &Capture { zoom_cuts, ..capture_at(640) }).len()
        };
        assert_eq!([(Side::Bottom, 24.0), (Side::Bottom, 36.0), (Side::Right, 24.0)].map(count), [0, 1, 1]);
    }
}
