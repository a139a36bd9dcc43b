//! What moves, and whether a visitor can stop it.

use pageglass_model::artifact::{Movement, Mover};
use pageglass_model::text::shorten;
use pageglass_model::{Category, Confidence, Need, Severity};

use crate::{Docs, Evidence, Hit, Rule, Tier};

const MOTION: Rule = Rule {
    category: Category::Accessibility,
    severity: Severity::Info,
    wcag: &["2.3.3"],
    needs: &[Need::Movers],
    ..Rule::USUAL
};
const GUARD: &str = "no movement under prefers-reduced-motion: reduce";

pub static NO_QUERY: Rule = Rule {
    name: "motion_no_reduced_motion_query",
    docs: Docs {
        summary: "Something is animated to move, and the page never asks for prefers-reduced-motion.",
        why: "Movement makes some people dizzy, and they have said so in their settings.",
        silent: "Fades, colour changes and loading indicators.",
        bad: "<style>.hero { animation: slide 2s }</style>",
        good: "<style>@media (prefers-reduced-motion: no-preference) { .hero { animation: slide 2s } }</style>",
    },
    check: |evidence| {
        let movers: Vec<_> = unguarded(evidence).filter(|mover| !mover.is_control).collect();
        let hit = movers.first().map(|first| {
            moving(first, "moves, and the page never asks for prefers-reduced-motion")
                .subject("page")
                .related(movers.iter().take(6).map(|mover| &mover.element))
        });
        hit.into_iter().collect()
    },
    ..MOTION
};

pub static INTERACTIVE: Rule = Rule {
    name: "motion_interactive_animation",
    docs: Docs {
        summary: "A control is animated to move, and the page never asks for prefers-reduced-motion.",
        why: "It moves at the moment when someone aims at it.",
        silent: "Transitions of colour and opacity.",
        bad: "<style>button { transition: transform 0.3s }</style>",
        good: "<style>@media (prefers-reduced-motion: no-preference) { button { transition: transform 0.3s } }</style>",
    },
    check: |evidence| {
        let hit = |mover| moving(mover, "moves whether or not the visitor asks for less motion");
        unguarded(evidence).filter(|mover| mover.is_control).map(hit).collect()
    },
    ..MOTION
};

pub static AUTOPLAY: Rule = Rule {
    name: "motion_autoplay_no_pause",
    severity: Severity::Warning,
    wcag: &["2.2.2"],
    docs: Docs {
        summary: "A video or a sound plays by itself for over five seconds, and cannot be paused.",
        why: "It distracts from all else on the page for as long as that is open.",
        silent: "Media with controls or a pause button nearby, and short clips that do not loop.",
        bad: "<video src=\"hero.mp4\" autoplay muted loop></video>",
        good: "<video src=\"hero.mp4\" autoplay muted loop controls></video>",
    },
    check: |Evidence { capture, .. }| {
        let plays =
            |mover: &&Mover| mover.kind == Movement::Media && mover.is_lasting && !mover.can_be_paused;
        let hit = |mover: &Mover| {
            Hit::on(&mover.element, "plays by itself, with no way to pause it")
                .expected("controls, or a pause button")
                .data("src", mover.what.as_str())
        };
        capture.movers.items().iter().filter(plays).map(hit).collect()
    },
    ..MOTION
};

pub static NOT_HONOURED: Rule = Rule {
    name: "motion_reduced_not_honoured",
    severity: Severity::Warning,
    tier: Tier::Full,
    needs: &[Need::CalmMovers],
    docs: Docs {
        summary: "A CSS animation goes on moving something although reduced motion is asked for.",
        why: "The visitor's setting is ignored. If a script asks for it too, that may be only at load, so a person should look.",
        silent: "Loading indicators, fades, and animations that end within five seconds.",
        bad: "<style>.banner { animation: slide 3s infinite }</style>",
        good: "<style>.banner { animation: slide 3s infinite } @media (prefers-reduced-motion) { .banner { animation: none } }</style>",
    },
    check: |Evidence { capture, .. }| {
        let goes_on =
            |mover: &&Mover| mover.kind == Movement::Animation && mover.is_lasting && !mover.is_indicator;
        let hit = |mover: &Mover| {
            moving(mover, "keeps moving under prefers-reduced-motion: reduce")
                .confidence(if mover.scripts_ask { Confidence::Low } else { Confidence::High })
        };
        capture.calm_movers.items().iter().filter(goes_on).map(hit).collect()
    },
    ..MOTION
};

fn unguarded<'a>(evidence: &Evidence<'a>) -> impl Iterator<Item = &'a Mover> {
    let movers = evidence.capture.movers.items().iter();
    movers.filter(|mover| {
        mover.kind != Movement::Media && !(mover.is_indicator || mover.sheets_ask || mover.scripts_ask)
    })
}

fn moving(mover: &Mover, predicate: &str) -> Hit {
    Hit::on(&mover.element, format!("{predicate} ({} {})", mover.kind, shorten(&mover.what, 40)))
        .group(&mover.what)
        .expected(GUARD)
        .defect("motion", &mover.element.subject)
        .data(mover.kind.name(), mover.what.as_str())
}
