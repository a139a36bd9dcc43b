mod overlays;
mod tight_text;

use pageglass_model::artifact::{Crossing, Edge};
use pageglass_model::{Category, Need, Severity};

use super::loss::{Loss, losses};
use super::{UP_TO, whole_px};
use crate::{Diagnosis, Docs, Evidence, Hit, Rule};

pub static RULE: Rule = Rule {
    name: "layout_clipped",
    category: Category::Layout,
    severity: Severity::Warning,
    wcag: &["1.4.10"],
    needs: &[Need::Cuts, Need::TightText, Need::Overlays],
    diagnosis: Some(Diagnosis::TooWide),
    docs: Docs {
        summary: "Text or a control is cut off with no way to reach it, or a menu, drawer or dialog shows only in part. Also descenders that a tight line cuts, and a select or a placeholder cut in mid-word.",
        why: "Nothing tells the reader that anything is missing. It usually comes from a fixed height or width that the content outgrew.",
        silent: "An ellipsis, a line clamp, a fade, a box with a \"show more\" control or a scripted scrollbar, slides, tickers, cropped pictures, screen-reader text, drawers that peek over an edge, dialogs that scroll, and the page behind an open menu that locks it.",
        bad: "<p style=\"height: 24px; overflow: hidden\">A notice that wraps onto a second line…</p>",
        good: "<p style=\"min-height: 24px\">A notice that wraps onto a second line…</p>",
    },
    check,
    ..Rule::USUAL
};

fn check(evidence: &Evidence) -> Vec<Hit> {
    let lost = losses(evidence.capture.cuts.items(), evidence.settings);
    let cut = lost
        .into_iter()
        .filter(|loss| !loss.edge.at_page_edge && !overlays::tells_of(evidence, loss))
        .map(hit);
    overlays::hits(evidence).into_iter().chain(cut).chain(tight_text::hits(evidence)).collect()
}

fn hit(Loss { edge, crossing, others, px }: Loss) -> Hit {
    let (Edge { owner: clipper, side, .. }, Crossing { content, carrier, whole, .. }) = (edge, crossing);
    let px = whole_px(px);
    let place =
        if clipper.handle == content.handle { "its own box".to_owned() } else { clipper.selector.clone() };
    let predicate = if *whole {
        format!("is out of sight, {UP_TO}{px} px past the {side} of {place}")
    } else {
        format!("is cut off by {UP_TO}{px} px at the {side} of {place}")
    };
    // Which content is lost changes with the width; the box that loses it does not.
    Hit::on(content, predicate)
        .subject(&clipper.subject)
        .group(&clipper.shape)
        .expected("all of it shows, scrolls, or ends in an ellipsis")
        .related([clipper, carrier].into_iter().chain(others))
        .metric(px, 0.0, "px")
        .echo("cut", &clipper.subject)
        .side(*side)
}

#[cfg(test)]
mod tests {
    use pageglass_model::artifact::Side;
    use pageglass_model::{Artifact, Capture};

    use super::*;
    use crate::layout::overflow;
    use crate::testing::{capture_at, crossing, cut, edge, hits};

    fn told(rule: &Rule, edge: Edge, crossing: Crossing) -> Vec<String> {
        let capture = Capture { cuts: Artifact::Present(vec![cut(edge, crossing)]), ..capture_at(375) };
        let tell = |hit: &Hit| format!("{}: {}", hit.subject, hit.message.replace(UP_TO, ""));
        hits(rule, &capture).iter().map(tell).collect()
    }

    #[test]
    fn the_box_that_cuts_is_the_subject() {
        assert_eq!(
            told(&RULE, edge(Side::Bottom), crossing("notice", 11.6)),
            ["#box: div \"notice\" is cut off by 12 px at the bottom of #box"]
        );
        assert_eq!(
            told(&RULE, edge(Side::Bottom), Crossing { whole: true, ..crossing("notice", 40.0) }),
            ["#box: div \"notice\" is out of sight, 40 px past the bottom of #box"]
        );
    }

    #[test]
    fn a_loss_at_the_edge_of_the_page_is_an_overflow() {
        let count = |rule, at_page_edge| {
            told(rule, Edge { at_page_edge, ..edge(Side::Right) }, crossing("table", 90.0)).len()
        };
        assert_eq!([count(&RULE, true), count(&overflow::RULE, true)], [0, 1]);
        assert_eq!([count(&RULE, false), count(&overflow::RULE, false)], [1, 0]);
    }
}
