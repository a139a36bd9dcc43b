//! Ids, and the attributes that name them.

use pageglass_model::artifact::{Expander, RepeatedId};
use pageglass_model::text::shorten;
use pageglass_model::{Category, Need, Severity};

use crate::{Docs, Evidence, Hit, Rule};

pub static DUPLICATE_ID: Rule = Rule {
    name: "duplicate_id",
    category: Category::Accessibility,
    wcag: &["4.1.2"],
    act: &["3ea0c8"],
    needs: &[Need::RepeatedIds],
    docs: Docs {
        summary: "Two elements have one id.",
        why: "A label, a link, an ARIA attribute or a script that names it reaches only the first.",
        silent: "Ids inside inline SVG, which repeat with their icon, and equal ids in different shadow roots or frames.",
        bad: "<input id=\"email\"> … <input id=\"email\">",
        good: "<input id=\"email\"> … <input id=\"newsletter-email\">",
    },
    check: |Evidence { capture, .. }| capture.repeated_ids.items().iter().map(repeated).collect(),
    ..Rule::USUAL
};

pub static EXPANDED_NO_CONTROLS: Rule = Rule {
    name: "aria_expanded_no_controls",
    category: Category::Accessibility,
    wcag: &["4.1.2"],
    needs: &[Need::Expanders],
    docs: Docs {
        summary: "An element with aria-expanded has an aria-controls that names a missing id (warning), or has none (info).",
        why: "Assistive technology cannot take the user to what it opens.",
        silent: "Summaries, popover buttons, tree items, and a closed menu whose panel a script renders when it opens.",
        bad: "<button aria-expanded=\"false\" aria-controls=\"mneu\">Menu</button><ul id=\"menu\" hidden>…</ul>",
        good: "<button aria-expanded=\"false\" aria-controls=\"menu\">Menu</button><ul id=\"menu\" hidden>…</ul>",
    },
    check: |Evidence { capture, .. }| {
        capture.expanders.items().iter().filter(|expander| !expander.is_deferred).map(unbound).collect()
    },
    ..Rule::USUAL
};

fn repeated(RepeatedId { id, count, holders, is_referenced }: &RepeatedId) -> Hit {
    let effect = if *is_referenced { ", and what names it reaches only the first" } else { "" };
    Hit::about(id, format!("{count} elements have the id {:?}{effect}", shorten(id, 60)))
        .at(holders.get(1))
        .related(holders)
        .expected("each id once")
        .data("id", id.as_str())
        .data("count", *count)
}

fn unbound(Expander { element, tag, missing_id, .. }: &Expander) -> Hit {
    let hit = match missing_id {
        Some(id) => {
            Hit::on(element, format!("controls {:?}, which no element has as its id", shorten(id, 60)))
                .defect("aria-valid-attr-value", &element.subject)
        }
        None => Hit::on(element, "has aria-expanded without aria-controls").severity(Severity::Info),
    };
    hit.expected("aria-controls names what it opens").data("tag", tag.as_str())
}
