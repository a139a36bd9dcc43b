//! Style rules that do nothing, or reach further than their names say.

use pageglass_model::artifact::{Cascade, Clash, Element, SheetUse};
use pageglass_model::text::shorten;
use pageglass_model::{Category, Need, Severity};

use crate::network::short_url;
use crate::{Docs, Evidence, Hit, Rule, Tier};

const CASCADE: Rule = Rule {
    category: Category::Style,
    severity: Severity::Info,
    tier: Tier::Full,
    needs: &[Need::Cascade],
    ..Rule::USUAL
};

pub static OVERRIDE: Rule = Rule {
    name: "css_override",
    docs: Docs {
        summary: "An !important declaration beats another on every element that the other applies to.",
        why: "The beaten one is dead, and whoever edits it sees no change.",
        silent: "Utility classes such as `.mt-2`, and rules for states or other widths.",
        bad: "<style>.price { color: green } .card .price { color: red !important; margin: 0 }</style>",
        good: "<style>.price { color: green } .sale .price { color: red }</style>",
    },
    check: |evidence| clashes(evidence, |cascade| &cascade.beaten, "an !important one in"),
    ..CASCADE
};

pub static UNUSED_RULES: Rule = Rule {
    name: "css_unused_rules",
    docs: Docs {
        summary: "More than ten rules of a sheet match nothing on the page.",
        why: "They are downloaded and parsed all the same. Other pages and states may need them.",
        silent: "Rules for hidden elements, hover and focus, and other widths.",
        bad: "<link rel=\"stylesheet\" href=\"whole-framework.css\">",
        good: "<link rel=\"stylesheet\" href=\"what-this-site-uses.css\">",
    },
    check: |Evidence { capture, .. }| {
        let hit = |SheetUse { url, rules, unused, examples }: &SheetUse| {
            let sheet =
                url.as_ref().map_or("the page's own styles".to_owned(), |url| short_url(url, capture));
            Hit::about(&sheet, format!("{unused} of {rules} rules in {sheet} match nothing"))
                .expected("rules that the site uses")
                .data("count", *unused)
                .data("examples", examples.clone())
        };
        let sheets = capture.cascade.value().into_iter().flat_map(|cascade| &cascade.sheets);
        sheets.filter(|sheet| sheet.unused > MOST_UNUSED).map(hit).collect()
    },
    ..CASCADE
};

pub static COMPONENT_LEAK: Rule = Rule {
    name: "css_component_leak",
    docs: Docs {
        summary: "A component's `block__part` class styles an element outside that block.",
        why: "A change to the component then changes something else.",
        silent: "Names that a bundler made, and blocks that the page has no class for.",
        bad: "<div class=\"card\">…</div><h2 class=\"card__title\">News</h2>",
        good: "<div class=\"card\"><h2 class=\"card__title\">News</h2></div>",
    },
    check: |Evidence { capture, .. }| {
        let hit = |(class, element): &(String, Element)| {
            Hit::on(element, format!("is styled by .{class} outside its block"))
                .subject(class)
                .group(class)
                .expected("a class of its own")
        };
        capture.cascade.value().into_iter().flat_map(|cascade| &cascade.strays).map(hit).collect()
    },
    ..CASCADE
};

pub static INLINE_CONFLICT: Rule = Rule {
    name: "react_inline_style_conflict",
    docs: Docs {
        summary: "A React element's inline style sets what its class sets too, to something else.",
        why: "The class's value never applies, nor does any media query's.",
        silent: "Sizes, positions, transforms and visibility, which scripts set as they run.",
        bad: "<p className=\"note\" style={{ color: \"red\" }} /> <!-- .note { color: grey } -->",
        good: "<p className=\"note note-urgent\" />",
    },
    check: |evidence| clashes(evidence, |cascade| &cascade.inlined, "its"),
    ..CASCADE
};

const MOST_UNUSED: u32 = 10;

fn clashes(evidence: &Evidence, which: fn(&Cascade) -> &Vec<Clash>, whose: &str) -> Vec<Hit> {
    let hit = |Clash { element, property, loser, winner }: &Clash| {
        let [loser, winner] = [loser, winner].map(|selector| shorten(selector, 60));
        Hit::on(element, format!("never gets {property} from {loser}: {whose} {winner} wins"))
            .subject(format!("{loser} {property}"))
            .group(&winner)
            .expected("one declaration that applies")
            .data("property", property.as_str())
    };
    evidence.capture.cascade.value().into_iter().flat_map(which).map(hit).collect()
}
