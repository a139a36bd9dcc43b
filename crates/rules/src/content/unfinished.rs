//! Content that was never filled in.

use std::sync::LazyLock;

use pageglass_model::artifact::Filler;
use pageglass_model::{Category, Need, Severity};
use regex::Regex;

use crate::{Docs, Evidence, Hit, Rule, pattern};

pub static PLACEHOLDER_TEXT: Rule = Rule {
    name: "content_placeholder_text",
    category: Category::Content,
    needs: &[Need::Fillers],
    docs: Docs {
        summary: "Lorem ipsum, or a note such as \"Your text here\" or \"TODO: …\", shows on the page.",
        why: "A draft has been shipped.",
        silent: "Code, quotations, a field's placeholder, sentences about filler text, and a to-do list.",
        bad: "<p>Lorem ipsum dolor sit amet</p>",
        good: "<p>We deliver within two days.</p>",
    },
    check: |Evidence { capture, .. }| {
        let hit = |filler: &Filler| {
            Hit::on(&filler.element, "is placeholder text").expected("the real text").group("")
        };
        capture.fillers.items().iter().filter(|filler| FILLER.is_match(&filler.text)).map(hit).collect()
    },
    ..Rule::USUAL
};

pub static EMPTY_LIST: Rule = Rule {
    name: "content_empty_list",
    category: Category::Content,
    severity: Severity::Info,
    needs: &[Need::EmptyLists],
    docs: Docs {
        summary: "A list or a table has no items, and nothing says so.",
        why: "Its data may have failed to arrive, and a visitor cannot tell that from there being none.",
        silent: "Hidden lists, menus, live regions, lists that are busy, and those with a message such as \"No results\" beside them.",
        bad: "<ul class=\"results\"></ul>",
        good: "<ul class=\"results\"></ul><p>No results</p>",
    },
    check: |Evidence { capture, .. }| {
        let hit = |list| Hit::on(list, "has no items").expected("items, or a message that there are none");
        capture.empty_lists.items().iter().map(hit).collect()
    },
    ..Rule::USUAL
};

/// What stands before a filler's key words, those words, and what follows them. Letters match in either case, but for
/// `(?-i)`.
const FILLERS: [[&str; 3]; 5] = [
    ["", "lorem ipsum", ",? dolor"],
    [r"^\W*", "lorem ipsum", r"\W*$"],
    [
        concat!(
            r"^\W*(((your|insert|add|put|some) )+(\w+ )?(text|content|title|headline|description|copy) (goes )?",
            "|(text|content|title|headline|description|copy) goes )",
        ),
        r"\bhere\W*$",
        "",
    ],
    [r"^\W*", "(placeholder|dummy)", r" (text|content|copy)\W*$"],
    [r"(?-i)^\W*", "(TODO|FIXME)", r":\s"],
];

static FILLER: LazyLock<Regex> =
    LazyLock::new(|| pattern(&FILLERS.map(|parts| format!("(?i:{})", parts.concat())).join("|")));

pub fn cue() -> String {
    FILLERS.map(|[_, key, _]| key).join("|")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_filler_is_the_whole_text_and_has_a_cue() {
        let cue = pattern(&format!("(?i){}", cue()));
        for text in [
            "Intro. Lorem ipsum dolor sit",
            "Lorem ipsum.",
            "[Insert your main headline here]",
            "Copy goes here",
            "Dummy text",
            "TODO: prices",
        ] {
            assert!(FILLER.is_match(text) && cue.is_match(text), "{text}");
        }
        for text in ["What is lorem ipsum?", "Title here", "Sign here", "Dummy load", "Todo: buy milk"] {
            assert!(!FILLER.is_match(text), "{text}");
        }
    }
}
