//! What a walk with the Tab key shows.

use pageglass_model::artifact::{Element, FocusStop, Trap, Walk};
use pageglass_model::text::counted;
use pageglass_model::{Category, Confidence, Need, Severity};
use serde_json::json;

use crate::{Docs, Evidence, Hit, Rule, Tier, Trait};

const WALK: Rule =
    Rule { category: Category::Accessibility, tier: Tier::Full, needs: &[Need::Walk], ..Rule::USUAL };

pub static VISIBLE_MISSING: Rule = Rule {
    name: "focus_visible_missing",
    wcag: &["2.4.7"],
    act: &["oj04fd"],
    docs: Docs {
        summary: "Nothing on screen changes when the Tab key reaches an element.",
        why: "A keyboard user cannot tell where they are. Pixels are compared, so any indicator counts and a transparent one does not.",
        silent: "Rings made of shadows, backgrounds or underlines, indicators on another element, a text field's caret, and a menu or a dialog that holds the focus for its items.",
        bad: "<style>button:focus { outline: none }</style>",
        good: "<style>button:focus-visible { outline: none; box-shadow: 0 0 0 3px #000 }</style>",
    },
    check: |evidence| evidence.capture.walk.value().map(unmarked).unwrap_or_default(),
    ..WALK
};

pub static LOST: Rule = Rule {
    name: "focus_lost",
    traits: &[Trait::FollowsLayout],
    wcag: &["2.4.3", "2.4.7"],
    docs: Docs {
        summary: "An element drops the focus as it gets it, or Tab goes into a closed panel that is out of sight.",
        why: "A keyboard user no longer knows where they are, and may work a control that they cannot see.",
        silent: "Skip links that show when they have the focus, and panels that are `hidden`, `inert` or invisible.",
        bad: "<nav style=\"position: fixed; translate: -100%\"><a href=\"/\">Home</a></nav>",
        good: "<nav style=\"position: fixed; translate: -100%\" inert><a href=\"/\">Home</a></nav>",
    },
    check: |evidence| evidence.capture.walk.value().map(lost).unwrap_or_default(),
    ..WALK
};

pub static OBSCURED: Rule = Rule {
    name: "focus_obscured",
    traits: &[Trait::FollowsLayout],
    wcag: &["2.4.11"],
    docs: Docs {
        summary: "A fixed or sticky bar hides all of the element that Tab or Shift+Tab has reached.",
        why: "The browser does not scroll to what is in the viewport, even under a bar. One bar is one finding.",
        silent: "Elements that partly show, bars that can be seen through, and pages with `scroll-padding`.",
        bad: "<style>header { position: sticky; top: 0; height: 90px }</style>",
        good: "<style>header { position: sticky; top: 0; height: 90px } html { scroll-padding-top: 90px }</style>",
    },
    check: |evidence| evidence.capture.walk.value().map(obscured).unwrap_or_default(),
    ..WALK
};

pub static TRAP: Rule = Rule {
    name: "keyboard_trap",
    severity: Severity::Critical,
    wcag: &["2.1.2"],
    act: &["80af7b", "a1b64e", "ebe86a"],
    needs: &[Need::Traps],
    traits: &[Trait::CountsBehindStates],
    docs: Docs {
        summary: "The Tab key cannot get past some part of the page.",
        why: "All that follows is out of a keyboard user's reach. Where Shift+Tab still leads out, it is a warning.",
        silent: "A dialog or an editor that Escape, its close button, or a key that the page names lets go of. No other button is pressed, so a dialog that one may close is only info.",
        bad: "<input onkeydown=\"if (event.key === 'Tab') event.preventDefault()\">",
        good: "<dialog><input></dialog><script>document.querySelector(\"dialog\").showModal()</script>",
    },
    check: |Evidence { capture, .. }| capture.traps.items().iter().map(trap).collect(),
    ..WALK
};

/// Fewer than these can be anti-aliasing.
const MIN_CHANGED_PIXELS: u32 = 4;

fn looks_the_same(stop: &&FocusStop) -> bool {
    let needs_ring = !stop.has_caret && !stop.is_container;
    stop.changed_pixels < MIN_CHANGED_PIXELS && (needs_ring || stop.unseen_in.is_some())
}

fn unmarked(walk: &Walk) -> Vec<Hit> {
    let hit = |stop: &FocusStop| {
        Hit::on(&stop.element, "looks the same with keyboard focus as without")
            .expected("a visible focus indicator")
            .metric(stop.changed_pixels.into(), MIN_CHANGED_PIXELS.into(), "pixels")
            .defect("focus", &stop.element.subject)
    };
    walk.stops.iter().filter(looks_the_same).map(hit).collect()
}

fn lost(walk: &Walk) -> Vec<Hit> {
    let dropped = walk.dropped.iter().map(|(step, element)| {
        Hit::on(element, "drops the focus when Tab reaches it")
            .expected("the focus stays where Tab puts it")
            .data("steps", json!([step]))
    });
    let unseen: Vec<&FocusStop> = walk.stops.iter().filter(looks_the_same).collect();
    let panel_of = |stop: &FocusStop| stop.unseen_in.as_ref().map(|panel| panel.handle);
    let panels = unseen.chunk_by(|one, two| panel_of(one) == panel_of(two)).filter_map(|stops| {
        let (first, panel) = (&stops[0].element, stops[0].unseen_in.as_ref()?);
        let more = if stops.len() > 1 { format!(", as do {} more", stops.len() - 1) } else { String::new() };
        let hit = Hit::on(first, format!("takes the focus while it is out of sight{more}"))
            .subject(&panel.subject)
            .group(&panel.shape)
            .related([panel])
            .expected("what is out of sight is hidden or inert")
            .criteria(LOST.wcag, &["oj04fd"])
            .data("steps", stops.iter().map(|stop| stop.step).collect::<Vec<_>>());
        Some(stops.iter().fold(hit, |hit, stop| hit.defect("focus", &stop.element.subject)))
    });
    dropped.chain(panels).collect()
}

fn obscured(walk: &Walk) -> Vec<Hit> {
    let hit = |(element, bar): &(Element, Element)| {
        Hit::on(element, format!("is hidden under {} when it has the focus", bar.selector))
            .subject(&bar.subject)
            .group(&bar.shape)
            .related([bar])
            .expected("scroll-padding as tall as the bar")
            .defect("cover", &bar.subject)
    };
    walk.hidden.iter().map(hit).collect()
}

fn trap(Trap { stops, holder, leaves_backwards, unpressed, may_close }: &Trap) -> Hit {
    let predicate = match stops.len() {
        1 => "keeps the focus".to_owned(),
        count => format!("keeps the focus among {}", counted(count, "control")),
    };
    let hit = |how: &str| {
        let unless = if *may_close { ", unless one of its buttons closes it" } else { "" };
        let hit = Hit::on(holder, format!("{predicate}: {how}{unless}"))
            .related(stops.iter().take(6))
            .expected("Tab or Escape leads out");
        match unpressed.is_empty() {
            true => hit,
            false => hit
                .confidence(if *may_close { Confidence::Low } else { Confidence::Medium })
                .data("not_pressed", unpressed.clone()),
        }
    };
    match leaves_backwards {
        true => hit("Tab cannot get past it").severity(Severity::Warning).criteria(TRAP.wcag, &[] as &[&str]),
        false => hit("neither Tab, Shift+Tab nor Escape leads out"),
    }
}
