use pageglass_model::artifact::Cut;
use pageglass_model::{Category, Need, Severity};

use super::{UP_TO, whole_px};
use crate::{Diagnosis, Docs, Evidence, Hit, Rule};

pub static RULE: Rule = Rule {
    name: "layout_clipped",
    category: Category::Layout,
    severity: Severity::Warning,
    wcag: &["1.4.10"],
    needs: &[Need::Cuts],
    diagnosis: Some(Diagnosis::TooWide),
    docs: Docs {
        summary: "Text or a control is cut off, with no way to reach it.",
        why: "Nothing tells the reader that anything is missing. It usually comes from a fixed height or width that the content outgrew.",
        silent: "An ellipsis, a line clamp, a fade, a box with a \"show more\" control or a scripted scrollbar, slides, tickers, cropped pictures and screen-reader text.",
        bad: "<p style=\"height: 24px; overflow: hidden\">A notice that wraps onto a second line…</p>",
        good: "<p style=\"min-height: 24px\">A notice that wraps onto a second line…</p>",
    },
    check,
    ..Rule::USUAL
};

fn check(Evidence { capture, .. }: &Evidence) -> Vec<Hit> {
    capture.cuts.items().iter().filter(|cut| !cut.at_page_edge && cut.intent.is_none()).map(hit).collect()
}

fn hit(Cut { content, clipper, carrier, others, side, px, whole, .. }: &Cut) -> Hit {
    let px = whole_px(*px);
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
