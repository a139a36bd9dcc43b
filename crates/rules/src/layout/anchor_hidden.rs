use pageglass_model::artifact::Anchor;
use pageglass_model::{Category, Need, Severity};

use super::{UP_TO, whole_px};
use crate::{Diagnosis, Docs, Evidence, Hit, Rule};

pub static RULE: Rule = Rule {
    name: "layout_anchor_hidden",
    category: Category::Layout,
    severity: Severity::Warning,
    needs: &[Need::Anchors],
    diagnosis: Some(Diagnosis::BehindBar),
    docs: Docs {
        summary: "The target of a link within the page comes to rest behind a fixed or sticky bar.",
        why: "The reader lands on a section and cannot see its heading. On a page with scripts, the link is then clicked in a load of its own, to be sure.",
        silent: "A `scroll-padding`, a `scroll-margin` or a padding that clears the bar, a script that scrolls with an offset, a bar that hides on the way down, and tabs.",
        bad: "<header style=\"position: sticky; top: 0; height: 60px\">…</header><a href=\"#fees\">Fees</a> … <h2 id=\"fees\">",
        good: "html { scroll-padding-top: 68px }",
    },
    check,
    ..Rule::USUAL
};

/// With less of their height covered, the words can be read.
const MIN_HIDDEN_SHARE: f64 = 0.3;
const MAX_RELATED: usize = 3;

/// One bar hides many targets, and one change clears them all.
fn check(Evidence { capture, .. }: &Evidence) -> Vec<Hit> {
    let mut hidden: Vec<&Anchor> = capture.anchors.items().iter().collect();
    hidden.retain(|one| !one.moves_as_target && one.depth >= one.text_height * MIN_HIDDEN_SHARE);
    hidden.sort_by(|one, other| {
        one.bar.subject.cmp(&other.bar.subject).then(other.depth.total_cmp(&one.depth))
    });
    hidden.chunk_by(|one, other| one.bar.subject == other.bar.subject).map(hit).collect()
}

fn hit(all: &[&Anchor]) -> Hit {
    let Anchor { element, fragment, bar, scroller, bar_bottom, depth, .. } = all[0];
    let px = whole_px(*depth);
    let predicate = format!("comes to rest {UP_TO}{px} px behind {} when a link leads to it", bar.selector);
    Hit::on(element, predicate)
        .subject(&bar.subject)
        .group(&bar.shape)
        .expected("it comes to rest below the bar")
        .related([bar].into_iter().chain(all.iter().take(MAX_RELATED).map(|one| &one.element)))
        .metric(px, 0.0, "px")
        .data("fragment", fragment.as_str())
        .data("bar", bar.selector.as_str())
        .data("bar_bottom", whole_px(*bar_bottom))
        .data("scroller", scroller.selector.as_str())
}
