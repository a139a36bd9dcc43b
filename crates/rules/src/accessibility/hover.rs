//! Popups and tooltips that are declared and never show.

use pageglass_model::artifact::Element;
use pageglass_model::{Category, Need};

use crate::{Docs, Evidence, Hit, Rule, Tier};

const HOVER: Rule = Rule { category: Category::Accessibility, tier: Tier::Full, ..Rule::USUAL };

pub static DROPDOWN_BROKEN: Rule = Rule {
    name: "hover_dropdown_broken",
    wcag: &["4.1.2"],
    needs: &[Need::DeadPopups],
    docs: Docs {
        summary: "An element declares a popup, and neither hovering nor clicking shows one.",
        why: "What the menu holds cannot be reached.",
        silent: "Disabled controls, fields that suggest as one types, links to other pages, and what needs a request other than GET.",
        bad: "<button aria-haspopup=\"menu\">Account</button><ul role=\"menu\" hidden>…</ul>",
        good: "<button popovertarget=\"menu\" aria-haspopup=\"menu\">Account</button><ul id=\"menu\" role=\"menu\" popover>…</ul>",
    },
    check: |Evidence { capture, .. }| {
        hits(
            capture.dead_popups.items(),
            "declares a popup that opens on neither hover nor click",
            "the popup shows",
        )
    },
    ..HOVER
};

pub static TOOLTIP_MISSING: Rule = Rule {
    name: "hover_tooltip_missing",
    wcag: &["1.4.13"],
    needs: &[Need::DeadTooltips],
    docs: Docs {
        summary: "An element declares a tooltip that shows on neither hover nor focus.",
        why: "The explanation that it holds is never seen.",
        silent: "The browser's own tooltip for a `title`, and tooltips drawn by a pseudo-element.",
        bad: "<button data-tooltip=\"Saves a copy\">Save</button>",
        good: "<button data-tooltip=\"Saves a copy\">Save</button><style>[data-tooltip]:hover::after { content: attr(data-tooltip) }</style>",
    },
    check: |Evidence { capture, .. }| {
        hits(
            capture.dead_tooltips.items(),
            "declares a tooltip that never shows",
            "the tooltip shows on hover and on focus",
        )
    },
    ..HOVER
};

fn hits(elements: &[Element], predicate: &str, expected: &str) -> Vec<Hit> {
    elements.iter().map(|element| Hit::on(element, predicate).expected(expected)).collect()
}
