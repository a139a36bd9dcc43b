use pageglass_model::artifact::FocusStop;
use pageglass_model::{Category, Need, Severity};

use crate::{Docs, Evidence, Hit, Rule, Tier};

pub static RULE: Rule = Rule {
    name: "focus_visible_missing",
    category: Category::Accessibility,
    severity: Severity::Warning,
    tier: Tier::Full,
    wcag: &["2.4.7"],
    act: &["oj04fd"],
    needs: &[Need::FocusStops],
    docs: Docs {
        summary: "Nothing on screen changes when the Tab key reaches an element.",
        why: "A keyboard user cannot tell where they are. Pixels are compared, so any indicator counts and a transparent one does not.",
        silent: "Rings made of shadows, backgrounds or underlines, indicators on another element, and a text field's caret.",
        bad: "<style>button:focus { outline: none }</style>",
        good: "<style>button:focus-visible { outline: none; box-shadow: 0 0 0 3px #000 }</style>",
    },
    check,
};

/// Fewer than these can be anti-aliasing.
const MIN_CHANGED_PIXELS: u32 = 4;

fn check(Evidence { capture, .. }: &Evidence) -> Vec<Hit> {
    let hit = |stop: &FocusStop| {
        Hit::on(&stop.element, "looks the same with keyboard focus as without")
            .expected("a visible focus indicator")
            .metric(stop.changed_pixels.into(), MIN_CHANGED_PIXELS.into(), "pixels")
    };
    let stops = capture.focus_stops.items().iter();
    stops.filter(|stop| stop.changed_pixels < MIN_CHANGED_PIXELS && !stop.has_caret).map(hit).collect()
}
