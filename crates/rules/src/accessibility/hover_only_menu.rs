use pageglass_model::artifact::HoverMenu;
use pageglass_model::text::counted;
use pageglass_model::{Category, Need};

use crate::{Docs, Evidence, Hit, Rule, Tier};

pub static RULE: Rule = Rule {
    name: "hover_only_menu",
    category: Category::Accessibility,
    wcag: &["2.1.1"],
    needs: &[Need::HoverMenus],
    tier: Tier::Full,
    docs: Docs {
        summary: "A menu shows its links only under the pointer: no focus, key or tap opens it.",
        why: "With a keyboard or a touch screen, what the links lead to cannot be reached.",
        silent: "Menus that also open on focus, a key or a click, links that the page also shows elsewhere, and a single link or button that hovering reveals.",
        bad: "<style>li ul { display: none } li:hover ul { display: block }</style>",
        good: "<style>li ul { display: none } li:hover ul, li:focus-within ul { display: block }</style>",
    },
    check,
    ..Rule::USUAL
};

fn check(Evidence { capture, .. }: &Evidence) -> Vec<Hit> {
    let has_no_other_way = |menu: &&HoverMenu| {
        !(menu.opens_by_key || menu.opens_by_tap || menu.has_untried_toggle || menu.is_repeated)
    };
    let hit = |HoverMenu { element, menu, links, .. }: &HoverMenu| {
        let shown = counted(links.len(), "link");
        Hit::on(element, format!("shows {shown} only on hover, with no way by keyboard or touch"))
            .expected("the menu also opens on focus, or on a click")
            .related([menu].into_iter().chain(links))
    };
    capture.hover_menus.items().iter().filter(has_no_other_way).map(hit).collect()
}
