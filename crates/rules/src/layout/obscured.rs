use pageglass_model::artifact::Cover;
use pageglass_model::{Category, Need, Severity};

use crate::{Diagnosis, Docs, Evidence, Hit, Rule, Trait};

pub static RULE: Rule = Rule {
    name: "layout_obscured",
    category: Category::Layout,
    severity: Severity::Critical,
    needs: &[Need::Covers],
    diagnosis: Some(Diagnosis::Misplaced),
    traits: &[Trait::ExpectedBehindStates],
    docs: Docs {
        summary: "A control cannot be clicked at any scroll position, because something else takes the click.",
        why: "Whatever the control does cannot be done with a pointer. One cover is one finding, however many controls are under it.",
        silent: "Controls behind an open modal, a menu or a banner that can be dismissed, under their own label, in a region marked aria-busy, or disabled.",
        bad: "<button>Pay</button><footer style=\"position: fixed; bottom: 0; height: 90px\">…</footer>",
        good: "<button>Pay</button><footer style=\"position: sticky; bottom: 0; height: 90px\">…</footer>",
    },
    check,
    ..Rule::USUAL
};

fn check(Evidence { capture, .. }: &Evidence) -> Vec<Hit> {
    capture.covers.items().iter().filter(|cover| cover.layering.is_none()).filter_map(hit).collect()
}

fn hit(Cover { cover, controls, invisible, .. }: &Cover) -> Option<Hit> {
    let (first, rest) = controls.split_first()?;
    let name = if *invisible { format!("the invisible {}", cover.selector) } else { cover.label.clone() };
    let more = if rest.is_empty() { "" } else { ", and other controls too" };
    let hit = Hit::on(first, format!("cannot be clicked: {name} covers it at every scroll position{more}"))
        .subject(&cover.subject)
        .group(&cover.shape)
        .expected("some scroll position leaves the control uncovered")
        .related([cover].into_iter().chain(rest))
        .metric(controls.len() as f64, 0.0, "controls")
        .defect("cover", &cover.subject);
    Some(hit)
}
