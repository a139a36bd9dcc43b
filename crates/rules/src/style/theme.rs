//! Dark mode.

use std::sync::LazyLock;

use pageglass_model::artifact::TextColors;
use pageglass_model::text::shorten;
use pageglass_model::{Category, Need, Severity};
use regex::Regex;

use crate::accessibility::contrast_low;
use crate::{Diagnosis, Docs, Evidence, Hit, Rule, Tier, pattern, words_of};

const THEME: Rule =
    Rule { category: Category::Style, severity: Severity::Info, needs: &[Need::Theme], ..Rule::USUAL };

pub static NO_DARK_MODE: Rule = Rule {
    name: "theme_no_dark_mode",
    docs: Docs {
        summary: "The page has no dark mode.",
        why: "It stays bright for visitors who have asked for dark.",
        silent: "Pages that ask for prefers-color-scheme, set color-scheme, or have a dark class or theme attribute.",
        bad: "<style>body { background: #fff }</style>",
        good: "<style>:root { color-scheme: light dark } body { background: light-dark(#fff, #111) }</style>",
    },
    check: |Evidence { capture, .. }| {
        let lacks = capture.theme.value().is_some_and(|theme| !theme.has_dark_mode);
        let hit = || {
            Hit::about("page", "the page has no dark mode").expected("rules for prefers-color-scheme: dark")
        };
        lacks.then(hit).into_iter().collect()
    },
    ..THEME
};

pub static STATIC_VAR: Rule = Rule {
    name: "theme_static_var",
    docs: Docs {
        summary: "The page has rules for dark mode, and a variable for a background, a text or a border colour is not among them.",
        why: "Whatever uses it keeps its light colour on a dark page.",
        silent: "Brand, accent and palette colours, and variables made of others.",
        bad: "<style>:root { --bg: #fff; --text: #111 } @media (prefers-color-scheme: dark) { :root { --bg: #111 } }</style>",
        good: "<style>:root { --bg: #fff; --text: #111 } @media (prefers-color-scheme: dark) { :root { --bg: #111; --text: #eee } }</style>",
    },
    check: |Evidence { capture, .. }| {
        static ROLE: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"\b(bg|background|surface|text|fg|foreground|border)\b"));
        static FIXED: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"\b(brand|accent|on|white|black|dark|light|\d+)\b"));
        let all = capture
            .theme
            .value()
            .into_iter()
            .flat_map(|theme| &theme.unthemed)
            .map(|(name, _)| name.as_str());
        let names: Vec<&str> =
            all.filter(|name| ROLE.is_match(&words_of(name)) && !FIXED.is_match(&words_of(name))).collect();
        let hit =
            Hit::about("page", format!("dark mode does not change {}", shorten(&names.join(", "), 120)));
        let hit = hit.expected("a dark value for each").data("count", names.len());
        (!names.is_empty()).then(|| hit.data("vars", names)).into_iter().collect()
    },
    ..THEME
};

pub static DARK_MODE_BROKEN: Rule = Rule {
    name: "theme_dark_mode_broken",
    severity: Severity::Warning,
    tier: Tier::Full,
    wcag: &["1.4.3"],
    needs: &[Need::DarkText],
    diagnosis: Some(Diagnosis::Contrast),
    docs: Docs {
        summary: "Text has enough contrast in light mode, and too little in dark mode.",
        why: "One of its two colours follows the theme and the other does not. Dark mode is reached by the media query, by a class or an attribute that the sheets name, or by a second load where a script asks.",
        silent: "What contrast_low reports in light mode.",
        bad: "<style>:root { color-scheme: light dark } p { color: #222 }</style>",
        good: "<style>:root { color-scheme: light dark } p { color: light-dark(#222, #ddd) }</style>",
    },
    check: |Evidence { capture, settings, .. }| {
        let hit = |text: &TextColors| {
            let hit = contrast_low::hit(text, settings)?.data("color_scheme", "dark");
            Some(Hit { message: format!("{} in dark mode", hit.message), criteria: None, ..hit })
        };
        // An icon is reported by its own rule, which also runs in dark mode.
        capture.dark_text.items().iter().filter(|text| text.icon.is_none()).filter_map(hit).collect()
    },
    ..THEME
};
