use pageglass_model::artifact::{Crossing, Overflow};
use pageglass_model::{Category, Need, Severity};

use super::loss::{Loss, losses};
use super::{UP_TO, whole_px};
use crate::{Diagnosis, Docs, Evidence, Hit, Rule, Trait};

pub static RULE: Rule = Rule {
    name: "layout_overflow",
    category: Category::Layout,
    severity: Severity::Critical,
    wcag: &["1.4.10"],
    needs: &[Need::Overflows, Need::Cuts],
    diagnosis: Some(Diagnosis::TooWide),
    traits: &[Trait::SoftenedByClipping],
    docs: Docs {
        summary: "The page or an app shell's main pane scrolls sideways (critical), or content is lost past an edge where it cannot scroll (warning).",
        why: "People must pan to read each line, or never see the content at all. The finding names the box that is too wide, not what it drags along. From 1024 px, a size in vw is also judged beside a classic scrollbar.",
        silent: "Content in a scroller, closed drawers and offstage slides, and 100vw on a page that shows no scrollbar or clips it. A frame that scrolls sideways is info.",
        bad: "<table style=\"width: 800px\">…</table>",
        good: "<div style=\"overflow-x: auto\"><table style=\"width: 800px\">…</table></div>",
    },
    check,
    ..Rule::USUAL
};

fn check(Evidence { capture, settings, .. }: &Evidence) -> Vec<Hit> {
    let lost = losses(capture.cuts.items(), settings).into_iter().filter(|loss| loss.edge.at_page_edge);
    capture.overflows.items().iter().map(scrolling).chain(lost.map(lost_past_edge)).collect()
}

fn scrolling(Overflow { culprit, involved, side, px, pseudo, in_frame, by_scrollbar }: &Overflow) -> Hit {
    let px = whole_px(*px);
    let subject = if *pseudo { "has a pseudo-element that runs" } else { "runs" };
    if *by_scrollbar {
        // A subject of its own, so that what the element does at other widths keeps its id and its range.
        return Hit::on(
            culprit,
            format!("{subject} {px} px past the {side} edge where scrollbars take room"),
        )
        .subject(format!("{} beside a scrollbar", culprit.subject))
        .expected("the page also fits beside a classic scrollbar, as on Windows and Linux")
        .related(involved)
        .metric(px, 0.0, "px")
        .data("scrollbar", "classic")
        .side(*side);
    }
    let edge = if *in_frame { "edge of its frame" } else { "edge" };
    Hit::on(culprit, format!("{subject} {UP_TO}{px} px past the {side} {edge}"))
        .expected("the page fits its viewport, and wide content scrolls in a box of its own")
        .severity(if *in_frame { Severity::Info } else { Severity::Critical })
        .related(involved)
        .metric(px, 0.0, "px")
        .defect("misplaced", &culprit.subject)
        .side(*side)
}

fn lost_past_edge(Loss { edge, crossing, others, px }: Loss) -> Hit {
    let (Crossing { carrier, content, .. }, side, px) = (crossing, &edge.side, whole_px(px));
    Hit::on(
        carrier,
        format!("loses {UP_TO}{px} px of content past the {side} edge, where the page cannot scroll"),
    )
    .expected("all content is inside the viewport, or can be scrolled to")
    .severity(Severity::Warning)
    .related([content].into_iter().chain(others))
    .metric(px, 0.0, "px")
    .defect("misplaced", &carrier.subject)
    .side(*side)
}
