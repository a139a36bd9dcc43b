//! Which rules a condition bears on, and what their findings are called under it.

use pageglass_model::finding::stable_id;
use pageglass_model::run::{PageResult, Run};
use pageglass_model::{CaptureKey, Category, Condition, Finding, Need, Scope, Severity};

use crate::accessibility::contrast_low;
use crate::style::theme::DARK_MODE_BROKEN;
use crate::{Diagnosis, Hit, LiveFinding, Rule, Selection, find};

const FOCUS_RING: &str = "focus_visible_missing";

fn is_of_colors(rule: &Rule) -> bool {
    rule.diagnosis == Some(Diagnosis::Contrast) && rule.scope() == Scope::Viewport
}

/// A small range is the media queries' doing, under any condition.
fn is_of_layout(rule: &Rule) -> bool {
    rule.category == Category::Layout && rule.scope() == Scope::Sweep && !rule.reads(Need::Oddities)
}

/// Whether asking for the condition turns on this rule of `--full`, beside those that are `chosen`.
pub fn brings(condition: Condition, rule: &Rule, chosen: &Selection) -> bool {
    match condition {
        Condition::Dark => rule.name == DARK_MODE_BROKEN.name && chosen.has(contrast_low::RULE.name),
        // A ring that is a shadow is the commonest thing to go.
        Condition::ForcedColors => rule.name == FOCUS_RING && chosen.reads(Need::Axe),
        Condition::Rtl | Condition::LongText | Condition::TextSpacing => false,
    }
}

/// The rules that run under it. Unasked, only dark mode has any: those of contrast, if its own rule is chosen.
pub fn rules_under(condition: Condition, chosen: &Selection, is_asked: bool) -> Selection {
    Selection::of(|rule| {
        let is_wanted = is_asked && chosen.has(rule.name);
        match condition {
            Condition::Dark if is_of_colors(rule) => {
                let is_its_part = rule.name == contrast_low::RULE.name || chosen.has(rule.name);
                is_wanted || (is_its_part && chosen.has(DARK_MODE_BROKEN.name))
            }
            Condition::ForcedColors if is_of_colors(rule) || rule.name == FOCUS_RING => is_wanted,
            _ => is_wanted && is_of_layout(rule),
        }
    })
}

/// Whether it is worth telling. More text is meant to wrap, and one fault of a box is enough.
pub fn is_news(one: &LiveFinding, told: &[Finding], condition: Condition) -> bool {
    let new = &one.finding;
    let is_told = |old: &Finding| match one.diagnosis() {
        Some(Diagnosis::Contrast) => old.condition == Some(condition) && old.rule == new.rule,
        _ => {
            old.condition.is_none()
                && old.severity > Severity::Info
                && (old.category, new.category) == (Category::Layout, Category::Layout)
                && old.widths.overlaps(&new.widths)
        }
    };
    // Forced colours repaint the marks by which text is read from pixels, and put a plate behind text on a picture.
    let is_misread = condition == Condition::ForcedColors
        && one.hit.rule.name == contrast_low::RULE.name
        && new.data.get("measured").is_some_and(|measured| measured == "pixels");
    new.severity > Severity::Info
        && !is_misread
        && !told.iter().any(|old| old.id == new.id || (old.selector == new.selector && is_told(old)))
}

/// Gives a finding that holds only under the condition its name, its id and its words.
pub fn mark(one: &mut LiveFinding, condition: Condition, chosen: &Selection, key: &CaptureKey, route: &str) {
    let LiveFinding { finding, hit, .. } = one;
    if condition == Condition::Dark
        && hit.rule.name == contrast_low::RULE.name
        && chosen.has(DARK_MODE_BROKEN.name)
    {
        // One id, whichever way dark mode was reached.
        let as_dark = Hit { rule: &DARK_MODE_BROKEN, ..hit.clone() }.data("color_scheme", "dark");
        let Finding { id, rule, category, group, data, .. } =
            as_dark.to_finding(key, route, finding.widths.clone());
        *finding = Finding { id, rule, category, group, data, ..finding.clone() };
    } else {
        finding.id = stable_id("fnd", &[&finding.id, condition.name()]);
        finding.group = stable_id("grp", &[&finding.group, condition.name()]);
    }
    finding.condition = Some(condition);
    finding.message += &condition.in_words();
}

/// Whether this look at the page was under the condition that a finding of the rule needs. The rule of dark mode
/// switches by itself for all colours, and is listed as not checked where it could not.
pub fn was_applied(condition: Option<Condition>, rule: &str, run: &Run, page: &PageResult) -> bool {
    let Some(condition) = condition else { return true };
    let has_switched = condition == Condition::Dark
        && run.options.rules.iter().any(|name| name == DARK_MODE_BROKEN.name)
        && page.not_checked.iter().all(|gap| gap.rule != DARK_MODE_BROKEN.name);
    rule == DARK_MODE_BROKEN.name
        || page.varied.contains(&condition)
        || (has_switched && find(rule).is_ok_and(is_of_colors))
}
