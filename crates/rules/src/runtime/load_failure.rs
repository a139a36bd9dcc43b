use pageglass_model::{Category, Need, Severity};

use crate::{Docs, Evidence, Hit, Rule};

pub static RULE: Rule = Rule {
    name: "load_failure",
    category: Category::Runtime,
    severity: Severity::Critical,
    needs: &[Need::NeverCame],
    docs: Docs {
        summary: "The element that a route's `wait_for` names did not appear within 15 s.",
        why: "The page loaded, and the app did not get as far as its content. Without this rule, such a page fails.",
        silent: "An element that comes late, and routes that await nothing.",
        bad: "<!-- \"wait_for\": \"#orders\" --><p>Loading…</p>",
        good: "<!-- \"wait_for\": \"#orders\" --><table id=\"orders\">…</table>",
    },
    check: |Evidence { capture, .. }| {
        let hit = |selector: &String| {
            Hit::about(selector, format!("{selector} never appeared"))
                .expected("the awaited element")
                .data("wait_for", selector.as_str())
        };
        capture.never_came.items().iter().map(hit).collect()
    },
    ..Rule::USUAL
};
