use std::sync::LazyLock;

use pageglass_model::artifact::Leak;
use pageglass_model::{Category, Confidence, Need, Severity};
use regex::Regex;

use crate::{Docs, Evidence, Hit, Rule, Tier};

pub static RULE: Rule = Rule {
    name: "content_null_rendered",
    category: Category::Content,
    severity: Severity::Warning,
    tier: Tier::Default,
    wcag: &[],
    act: &[],
    needs: &[Need::Leaks],
    docs: Docs {
        summary: "undefined, null, NaN, [object Object], Invalid Date or a raw template marker shows in the text.",
        why: "A value was missing or of the wrong type, and the page printed it anyway.",
        silent: "Code, quotations, and prose about these words, which is recognised in English only.",
        bad: "<p>Arrives on undefined</p>",
        good: "<p>It returns <code>undefined</code> for a missing key.</p>",
    },
    check,
};

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the patterns are constants that the tests compile")
}

static MARKER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?x) \[object\ [A-Z]\w+\] | Invalid\ Date | NaN | (?:undefined)+ | null
        | \{\{\s*[\w$.\#/][^{}]{0,80}\}\} | \$\{[\w$][^{}]{0,80}\} | \{%[^%]{1,80}%\} | <%[=-]?[^%]{1,80}%>",
    )
});

/// Words that make a sentence about programming, statistics or law.
static SUBJECT_MATTER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?ix)\b(?: return(?:s|ed)|function|method|variable|pointer|parameter|argument|operator|operand|boolean|integer
        | float(?:s|ing)?|string|array|literal|keyword|expression|syntax|compiler?|javascript|typescript|python|json|sql
        | api|behaviou?r|hypothes[ie]s|void|infinit[ey]|falsy|primitive|templat(?:e|ing)|placeholder|defaults?|nullable
        | evaluates?|throws?|programm\w+|developers?|bugs?|means|words?|columns?|zero )s?\b",
    )
});

/// With one of these beside it, the word has a grammatical job.
const WORDS_BEFORE: [&str; 20] = [
    "a", "an", "the", "not", "non", "or", "nor", "be", "are", "than", "as", "about", "why", "remains",
    "remain", "left", "between", "versus", "vs", "return",
];
const WORDS_AFTER: [&str; 18] = [
    "value",
    "values",
    "is",
    "if",
    "when",
    "or",
    "vs",
    "character",
    "characters",
    "byte",
    "bytes",
    "check",
    "checks",
    "safety",
    "type",
    "types",
    "reference",
    "references",
];

const MAX_WORDS_OF_A_LABEL: usize = 8;

fn check(Evidence { capture, .. }: &Evidence) -> Vec<Hit> {
    let hit = |leak: &Leak| {
        let (marker, confidence) = leaked(leak)?;
        let hit = Hit::on(&leak.element, format!("shows {marker}"))
            .expected("a real value, or nothing")
            .confidence(confidence)
            .group(format!("{marker} {}", leak.element.shape))
            .data("marker", marker);
        Some(hit)
    };
    capture.leaks.items().iter().filter(|leak| !leak.quoted).filter_map(hit).collect()
}

fn leaked(leak: &Leak) -> Option<(&str, Confidence)> {
    let (line, offset) =
        leak.context.find(&leak.text).map_or((&leak.text, 0), |offset| (&leak.context, offset));
    MARKER.find_iter(&leak.text).find_map(|found| {
        let (before, after) = (&line[..offset + found.start()], &line[offset + found.end()..]);
        confidence(leak, before, found.as_str(), after).map(|confidence| (found.as_str(), confidence))
    })
}

fn confidence(leak: &Leak, before: &str, marker: &str, after: &str) -> Option<Confidence> {
    let (previous, next) = (before.chars().next_back(), after.chars().next());
    let is_word = marker.starts_with(char::is_alphabetic);
    let has_unit =
        marker != "null" && after.split(|letter: char| !letter.is_alphabetic()).next().is_some_and(is_unit);
    let is_in_longer_word = previous.is_some_and(|letter| letter.is_alphabetic() || letter == '_')
        || (next.is_some_and(|letter| letter.is_alphabetic() || letter == '_') && !has_unit)
        || (marker == "null" && (before.ends_with("/dev/") || next == Some('-')));
    let is_mentioned = previous.is_some_and(|letter| "\"'`“‘«".contains(letter))
        && next.is_some_and(|letter| "\"'`”’»,.".contains(letter));
    if (is_word && is_in_longer_word) || is_mentioned {
        return None;
    }
    if has_unit || previous.is_some_and(|letter| "$£€¥".contains(letter)) || next == Some('%') {
        return Some(Confidence::High);
    }
    let is_sentence_end = |letter: char| ".!?".contains(letter);
    let (before, after) =
        (before.rsplit(". ").next().unwrap_or(before), after.split(is_sentence_end).next().unwrap_or(after));
    let words = |text: &str| {
        text.split(|letter: char| !letter.is_alphanumeric())
            .filter(|word| !word.is_empty())
            .map(str::to_lowercase)
            .collect::<Vec<_>>()
    };
    let (words_before, words_after) = (words(before), words(after));
    let has_job = is_word
        && (words_before.last().is_some_and(|word| WORDS_BEFORE.contains(&word.as_str()))
            || (after.starts_with(' ')
                && words_after.first().is_some_and(|word| WORDS_AFTER.contains(&word.as_str()))));
    if has_job || SUBJECT_MATTER.is_match(before) || SUBJECT_MATTER.is_match(after) {
        return None;
    }
    match (leak.technical_page, words_before.len() + words_after.len()) {
        (false, _) => Some(Confidence::High),
        (true, _) if leak.titular => None,
        // A reference table may well have a cell that says just this.
        (true, 0) => Some(if is_word { Confidence::Low } else { Confidence::Medium }),
        (true, 1..=MAX_WORDS_OF_A_LABEL) if !SUBJECT_MATTER.is_match(&leak.context) => {
            Some(Confidence::Medium)
        }
        (true, _) => None,
    }
}

fn is_unit(word: &str) -> bool {
    ["px", "kg", "km", "ms", "min", "h", "m", "KB", "MB", "GB"].contains(&word)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::element;

    fn verdict(text: &str, technical_page: bool) -> Option<Confidence> {
        let (text, context) = (text.to_owned(), text.to_owned());
        let leak =
            Leak { element: element("t"), text, context, quoted: false, technical_page, titular: false };
        leaked(&leak).map(|(_, confidence)| confidence)
    }

    #[test]
    fn leaks_are_found_alone_and_in_sentences() {
        for text in [
            "null",
            "Welcome back, undefined!",
            "Total: $NaN",
            "NaNkg",
            "Your balance is NaN",
            "Posted NaN days ago by null",
            "Your parcel will arrive on undefined, between nine and five.",
            "Sold by [object Object]",
            "Due Invalid Date",
            "Hello {{ user.name }}",
            "Hi ${name}",
            "undefinedundefined",
        ] {
            assert_eq!(verdict(text, false), Some(Confidence::High), "{text}");
        }
    }

    #[test]
    fn prose_about_the_words_is_not_a_leak() {
        for text in [
            "The null hypothesis was rejected.",
            "This contract is null and void.",
            "The behaviour is undefined.",
            "It returns null when the key is gone.",
            "Rows with NaN values are dropped.",
            "The marriage was annulled.",
            "Send it to /dev/null",
            "You may see \"undefined\" in the log.",
            "Division by zero is undefined.",
            "Write {{ name }} in the template.",
        ] {
            assert_eq!(verdict(text, false), None, "{text}");
        }
    }

    #[test]
    fn a_technical_page_needs_stronger_signs() {
        assert_eq!(verdict("null", true), Some(Confidence::Low));
        assert_eq!(verdict("Default: null", true), None);
        assert_eq!(verdict("Last updated: undefined", true), Some(Confidence::Medium));
    }
}
