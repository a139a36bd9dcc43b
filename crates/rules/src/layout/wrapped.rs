mod intent;

use pageglass_model::artifact::Wrap;
use pageglass_model::{Category, Need, Severity};

use crate::{Diagnosis, Docs, Evidence, Hit, Rule};

/// One above one is an even break.
const MIN_ITEMS_ABOVE: u32 = 2;

pub static RULE: Rule = Rule {
    name: "layout_wrapped",
    category: Category::Layout,
    severity: Severity::Info,
    needs: &[Need::Arrangements],
    diagnosis: Some(Diagnosis::Wrapped),
    docs: Docs {
        summary: "One item of a row that holds at wider widths (navigation, logos, icons, a field and its button) drops alone to a new line.",
        why: "A lone item under a full row looks like an accident.",
        silent: "Rows that are meant to wrap (prose, tags, chips, galleries, cards, buttons with a gap between their lines, any row with a `row-gap` of its own), rows that break into even parts, and items that are made to fill the line.",
        bad: "<nav style=\"display: flex; flex-wrap: wrap; gap: 48px\">…</nav>",
        good: "<nav style=\"display: flex; justify-content: space-between\">…</nav>",
    },
    check,
    ..Rule::USUAL
};

fn check(Evidence { capture, others, .. }: &Evidence) -> Vec<Hit> {
    let wider = || others.iter().filter(|other| other.key.viewport.width > capture.key.viewport.width);
    let is_stray = |Wrap { row, items_above, fills_line, follows_field, .. }: &&Wrap| {
        let mut arrangements = wider().flat_map(|other| other.arrangements.items());
        let holds_when_wider = arrangements
            .any(|there| there.frame == row.handle.frame && there.unbroken_rows.contains(&row.handle.node));
        (*items_above >= MIN_ITEMS_ABOVE || *follows_field) && !fills_line && holds_when_wider
    };
    let hit = |Wrap { row, item, .. }: &Wrap| {
        Hit::on(item, format!("drops alone to a new line of {}", row.selector))
            .subject(&row.subject)
            .group(&row.shape)
            .expected("the row holds, or breaks into even parts")
            .related([row])
            .defect("dropped", &item.subject)
            .data("side", "right")
    };
    let wraps = capture.arrangements.items().iter().flat_map(|here| &here.wraps);
    wraps.filter(|wrap| !intent::is_meant_to_wrap(wrap)).filter(is_stray).map(hit).collect()
}
