use std::sync::LazyLock;

use pageglass_model::artifact::LinkText;
use pageglass_model::{Category, Confidence, Need, Severity, WcagLevel};
use regex::Regex;

use crate::{Docs, Evidence, Hit, Rule, pattern};

pub static RULE: Rule = Rule {
    name: "link_text_generic",
    category: Category::Accessibility,
    severity: Severity::Info,
    wcag: &["2.4.4"],
    act: &["5effbb", "aizyf1"],
    needs: &[Need::LinkTexts],
    docs: Docs {
        summary: "A link says only \"more\" or \"here\", and nothing around it says where it leads.",
        why: "People who go through a list of links cannot tell them apart. Under `--wcag aaa`, the link must do without its context.",
        silent: "Links that their sentence, list item, table cell, description or card's heading explains.",
        bad: "<p><a href=\"/plans\">Read more</a></p>",
        good: "<p><a href=\"/plans\">Read more about our plans</a></p>",
    },
    check,
    ..Rule::USUAL
};

/// The probe gets this pattern too, so it uses only what both regex dialects have.
pub const PHRASES: &str = concat!(
    r"more( info(rmation)?| details| here)?|(click|tap|go) here|here|click|\bgo\b|(this )?link|this( page)?|details",
    "|continue reading|hier( klicken)?|mehr( erfahren)?|weiterlesen|(cliquez )?ici|en savoir plus|lire la suite",
    "|aquí|(leer|ver) más",
);

static GENERIC: LazyLock<Regex> =
    LazyLock::new(|| pattern(&format!(r"(?i)^\W*((read|learn|see|view|find out|show) )?({PHRASES})\W*$")));

/// One word, such as "See", explains nothing.
const MIN_CONTEXT_WORDS: u32 = 2;

fn check(Evidence { capture, settings, .. }: &Evidence) -> Vec<Hit> {
    let hit = |link: &LinkText| {
        let hit = Hit::on(&link.element, "does not say where it leads")
            .expected("words that name the destination")
            .group("")
            .confidence(Confidence::Medium);
        match link.context_words < MIN_CONTEXT_WORDS {
            true => Some(hit),
            false => (settings.wcag == WcagLevel::Aaa).then(|| hit.criteria(&["2.4.9"], &["aizyf1"])),
        }
    };
    capture.link_texts.items().iter().filter(|link| GENERIC.is_match(&link.name)).filter_map(hit).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_generic_only_as_a_whole() {
        for name in ["Read more →", "Go", "Click here", "En savoir plus", "Leer más"] {
            assert!(GENERIC.is_match(name), "{name}");
        }
        for name in ["Read more about our plans", "Google", "Links", "Plus"] {
            assert!(!GENERIC.is_match(name), "{name}");
        }
    }
}
