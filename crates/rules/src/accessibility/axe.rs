//! axe-core's results, some of them under names of their own.

use std::sync::LazyLock;

use pageglass_model::artifact::AxeViolation;
use pageglass_model::text::{pattern, plain};
use pageglass_model::{Category, Need, Origin, Severity};
use regex::Regex;

use crate::{Docs, Evidence, Hit, Rule, Trait, words};

pub static MISSING_NAME: Rule = Rule {
    name: "a11y_missing_name",
    category: Category::Accessibility,
    severity: Severity::Warning,
    wcag: &["4.1.2"],
    act: &["97a4e1", "c487ae"],
    needs: &[Need::Axe],
    docs: Docs {
        summary: "A button or a link has no accessible name.",
        why: "A screen reader says only \"button\", and voice control has nothing to call it by.",
        silent: "Controls named by their text, screen-reader text, an image's alt, a title or ARIA.",
        bad: "<button><svg>…</svg></button>",
        good: "<button aria-label=\"Close\"><svg aria-hidden=\"true\">…</svg></button>",
    },
    check: |evidence| renamed(evidence, NAME_IDS, "has no accessible name", "visible text, or an aria-label"),
    ..Rule::USUAL
};

pub static MISSING_FORM_LABEL: Rule = Rule {
    name: "a11y_missing_form_label",
    category: Category::Accessibility,
    severity: Severity::Warning,
    wcag: &["4.1.2"],
    act: &["e086e5"],
    needs: &[Need::Axe],
    docs: Docs {
        summary: "A form field has no label.",
        why: "A screen reader cannot say what to enter.",
        silent: "Fields named by a label, ARIA, a title or a placeholder.",
        bad: "Email <input type=\"email\">",
        good: "<label>Email <input type=\"email\"></label>",
    },
    check: |evidence| renamed(evidence, LABEL_IDS, "has no label", "a <label>, or an aria-label"),
    ..Rule::USUAL
};

pub static DUPLICATE_LANDMARK: Rule = Rule {
    name: "a11y_duplicate_landmark",
    category: Category::Accessibility,
    wcag: &["1.3.1"],
    needs: &[Need::Axe],
    traits: &[Trait::OfWholePages],
    docs: Docs {
        summary: "Two landmarks have the same role and name, or there is a second main, banner or contentinfo.",
        why: "A screen reader's list of regions cannot tell them apart.",
        silent: "Landmarks with different labels, and twins of which one shows at a time.",
        bad: "<nav>…</nav><nav>…</nav>",
        good: "<nav aria-label=\"Site\">…</nav><nav aria-label=\"This page\">…</nav>",
    },
    check: |evidence| {
        renamed(evidence, LANDMARK_IDS, "cannot be told from another landmark", "a label of its own")
    },
    ..Rule::USUAL
};

pub static HEADING_LEVEL_SKIP: Rule = Rule {
    name: "heading_level_skip",
    category: Category::Accessibility,
    wcag: &["1.3.1"],
    needs: &[Need::Axe],
    docs: Docs {
        summary: "A heading is more than one level below the one before it.",
        why: "Someone who moves by headings takes it that a section is missing.",
        silent: "Going back up by any number of levels, and hidden headings.",
        bad: "<h1>Plans</h1><h3>Basic</h3>",
        good: "<h1>Plans</h1><h2>Basic</h2>",
    },
    check: |Evidence { capture, .. }| {
        let hit = |violation: &AxeViolation| {
            let [from, to] = violation.levels.unwrap_or_default();
            from_axe(Hit::on(&violation.element, format!("skips from level {from} to {to}")), violation)
                .expected(format!("level {}", from.saturating_add(1)))
                .data("from", from)
                .data("to", to)
        };
        capture.axe.items().iter().filter(|violation| violation.axe_id == HEADING_ID).map(hit).collect()
    },
    ..Rule::USUAL
};

pub static VIOLATION: Rule = Rule {
    name: "a11y_axe_violation",
    category: Category::Accessibility,
    severity: Severity::Warning,
    rises_to: Some(Severity::Critical),
    needs: &[Need::Axe],
    docs: Docs {
        summary: "Any other rule of axe-core fails. Its critical impact is critical, serious and moderate are warnings, minor is info.",
        why: "axe-core knows the ARIA and HTML requirements that assistive technology depends on. `data.axe_id` names its rule.",
        silent: "What axe-core only asks to have reviewed, but for prohibited ARIA attributes and headers without cells, which are info. A name that differs from its control's text only in punctuation or a keyboard shortcut. Also what contrast_low, tap_target_small and img_missing_alt decide.",
        bad: "<div role=\"checkbox\">Agree</div>",
        good: "<div role=\"checkbox\" aria-checked=\"false\" tabindex=\"0\">Agree</div>",
    },
    check: violations,
    ..Rule::USUAL
};

const NAME_IDS: &[&str] =
    &["button-name", "link-name", "input-button-name", "aria-command-name", "summary-name"];
const LABEL_IDS: &[&str] = &["label", "select-name", "aria-input-field-name", "aria-toggle-field-name"];
const LANDMARK_IDS: &[&str] = &[
    "landmark-unique",
    "landmark-no-duplicate-banner",
    "landmark-no-duplicate-contentinfo",
    "landmark-no-duplicate-main",
];
const HEADING_ID: &str = "heading-order";
/// How the ids begin that ask about a whole page.
const WHOLE_PAGE_IDS: &[&str] = &[
    "bypass",
    "document-title",
    "html-",
    "landmark-",
    "meta-",
    "page-has-heading-one",
    "region",
    "skip-link",
];

fn renamed(Evidence { capture, .. }: &Evidence, ids: &[&str], predicate: &str, expected: &str) -> Vec<Hit> {
    let hit = |violation: &AxeViolation| {
        from_axe(Hit::on(&violation.element, predicate), violation)
            .expected(expected)
            // A field with a description and no name fails both.
            .echo("label-title-only", &violation.element.subject)
            .data("tag", violation.tag.as_str())
            .data("role", violation.role.clone())
            .data("snippet", violation.html.as_str())
    };
    capture.axe.items().iter().filter(|violation| ids.contains(&violation.axe_id.as_str())).map(hit).collect()
}

fn violations(Evidence { capture, settings, .. }: &Evidence) -> Vec<Hit> {
    let is_ours = |violation: &AxeViolation| {
        [NAME_IDS, LABEL_IDS, LANDMARK_IDS, &[HEADING_ID]].concat().contains(&violation.axe_id.as_str())
    };
    let is_of_the_frame = |violation: &AxeViolation| {
        settings.is_story && WHOLE_PAGE_IDS.iter().any(|start| violation.axe_id.starts_with(start))
    };
    let (unmarked, rest): (Vec<_>, Vec<_>) = capture
        .axe
        .items()
        .iter()
        .filter(|violation| {
            !is_ours(violation) && !is_of_the_frame(violation) && !differs_in_punctuation(violation)
        })
        .partition(|violation| violation.axe_id == "region");
    // Missing landmarks are one fault, however much content lies outside them.
    let lacks_main = rest.iter().any(|violation| violation.axe_id == "landmark-one-main");
    let landmarks = unmarked.split_first().filter(|_| !lacks_main).map(|(first, others)| {
        violation(first).subject("region").related(others.iter().take(10).map(|other| &other.element))
    });
    rest.into_iter().map(violation).chain(landmarks).collect()
}

/// Nobody speaks the punctuation of a label or its shortcut, so WCAG 2.5.3 does not ask for it in the name.
fn differs_in_punctuation(violation: &AxeViolation) -> bool {
    violation.label_and_name.as_ref().is_some_and(|[label, name]| is_spoken_in(label, name))
}

fn is_spoken_in(label: &str, name: &str) -> bool {
    static PUNCTUATION: LazyLock<Regex> = LazyLock::new(|| pattern(r"\p{P}"));
    static SHORTCUT: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?i)((\b(ctrl|cmd|alt|shift)|[⌘⌥⇧⌃])[\s+-]*)+\w\W*$"));
    let label = &*SHORTCUT.replace(label, "");
    // A hyphen may join two halves of a word, or two words.
    ["", " "].into_iter().any(|gap| {
        let [label, name] = [label, name]
            .map(|text| format!(" {} ", plain(&PUNCTUATION.replace_all(text, gap)).to_lowercase()));
        name.contains(&label)
    })
}

fn violation(violation: &AxeViolation) -> Hit {
    let AxeViolation { axe_id, impact, help, element, advice, .. } = violation;
    let severity = match impact.as_str() {
        "critical" => Severity::Critical,
        "serious" | "moderate" => Severity::Warning,
        _ => Severity::Info,
    };
    from_axe(Hit::on(element, format!("fails {axe_id}: {help}")), violation)
        .subject(format!("{axe_id} {}", element.subject))
        .group(axe_id)
        .defect(axe_id, if violation.tag == "html" { "" } else { &element.subject })
        .severity(severity)
        .expected(help)
        .data("advice", words::for_axe(violation).unwrap_or_else(|| advice.clone()))
        .data("html", violation.html.as_str())
}

fn from_axe(hit: Hit, violation: &AxeViolation) -> Hit {
    let wcag: Vec<String> = violation.tags.iter().filter_map(|tag| criterion(tag)).collect();
    Hit { origin: Origin::AccessibilityEngine, is_of_the_load: violation.axe_id == "region", ..hit }
        .criteria(&wcag, &violation.act)
        .mended_by_adding(words::for_axe(violation))
        .data("axe_id", violation.axe_id.as_str())
        .data("impact", violation.impact.as_str())
        .data("help_url", violation.help_url.as_str())
}

/// "wcag1412" is 1.4.12. "wcag2aa" is a level.
fn criterion(tag: &str) -> Option<String> {
    let digits = tag
        .strip_prefix("wcag")
        .filter(|digits| digits.len() > 2 && digits.bytes().all(|byte| byte.is_ascii_digit()))?;
    Some(format!("{}.{}.{}", &digits[..1], &digits[1..2], &digits[2..]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_needs_the_words_of_its_label_and_not_their_punctuation() {
        for (label, name) in [
            ("Save as…", "Save as a copy"),
            ("E-mail", "Email us"),
            ("Sign-in", "sign in"),
            ("Search⌘K", "Search"),
            ("Save (Ctrl+S)", "Save"),
        ] {
            assert!(is_spoken_in(label, name), "{label}");
        }
        for (label, name) in
            [("Harbour St.", "Harbour Street"), ("Save as…", "Save"), ("Log in", "Login"), ("…", "More")]
        {
            assert!(!is_spoken_in(label, name), "{label}");
        }
    }
}
