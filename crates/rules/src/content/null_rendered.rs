use std::sync::LazyLock;

use pageglass_model::artifact::Leak;
use pageglass_model::{Category, Confidence, Need, Severity};
use regex::Regex;

use crate::{Docs, Evidence, Hit, Rule, pattern};

pub static RULE: Rule = Rule {
    name: "content_null_rendered",
    category: Category::Content,
    severity: Severity::Warning,
    needs: &[Need::Leaks],
    docs: Docs {
        summary: "undefined, null, NaN, [object Object], Invalid Date or a raw template marker shows in the text.",
        why: "A value was missing or of the wrong type, and the page printed it anyway.",
        silent: "Code, quotations, and prose about these words, which is recognised in English only.",
        bad: "<p>Arrives on undefined</p>",
        good: "<p>It returns <code>undefined</code> for a missing key.</p>",
    },
    check,
    ..Rule::USUAL
};

/// How each marker starts, and the rest of it.
const MARKERS: [(&str, &str); 9] = [
    (r"\[object ", r"[A-Z]\w+\]"),
    ("Invalid Date", ""),
    ("NaN", ""),
    ("(?:undefined)+", ""),
    ("null", ""),
    (r"\{\{", r"\s*[\w$.#/][^{}]{0,80}\}\}"),
    (r"\$\{", r"[\w$][^{}]{0,80}\}"),
    (r"\{%", r"[^%]{1,80}%\}"),
    ("<%", "[=-]?[^%]{1,80}%>"),
];

static MARKER: LazyLock<Regex> =
    LazyLock::new(|| pattern(&MARKERS.map(|(start, rest)| [start, rest].concat()).join("|")));

pub fn cue() -> String {
    MARKERS.map(|(start, _)| start).join("|")
}

/// Words that make a sentence about programming, statistics or law.
static SUBJECT_MATTER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?ix)\b(?: pointer|parameter|operand|boolean|integer|floating.point|array|literal|syntax|compiler?|javascript
        | typescript|python|json|sql|behaviou?r|hypothes[ie]s|void|infinit[ey]|falsy|primitive|nullable|evaluate|throw
        | programming|by\ zero )s?\b",
    )
});

/// A shop has a payment method and returns too, so one of these is not enough on an ordinary page.
static JARGON: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?ix)\b(?: return(?:ed)?|function|method|variable|argument|operator|float|string|keyword|expression|api|default
        | programm\w+|developer|bug|mean|word|column|field|value|database|object|zero|error|code )s?\b",
    )
});

static TEMPLATING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?i)\b(?:templat(?:e|ing)|placeholder|variable|merge (?:tag|field)|insert|replaced)s?\b")
});

/// After or before one of these, the word has a grammatical job.
static JOB_BEFORE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?ix)\b(?: an?|the|not|non|or|nor|be|than|why|remain(?:s|ed)?|left|between|versus|vs\.?|return(?:s|ed)?
        | largely|mostly|still|yet|often|deliberately|declared|considered|deemed )[\ -]$",
    )
});
static JOB_AFTER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?ix)^\ (?: values?|if|when|or|vs|characters?|bytes?|checks?|safety|types?|references?|means|stands\ for
        | and\ (?:null|undefined|NaN) | is\ (?:an?|the|not|one|what|used|also|short) )\b",
    )
});

/// These follow a missing number as readily as an adjective, so they count only in a long sentence.
static NOUN_AFTER: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)^ (?:result|finding|effect|term|set|model|role|period|boundarie)s?\b"));
static COPULA_BEFORE: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)\b(?:is|are|was|were|been|as) $"));
static ADDRESS: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)\byour?\b"));

const MAX_WORDS_OF_A_LABEL: usize = 8;
const MIN_WORDS_OF_PROSE: usize = 6;

const MIN_JARGON_ON_AN_ORDINARY_PAGE: usize = 2;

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
    let count =
        |text: &str| text.split_whitespace().filter(|word| word.contains(char::is_alphanumeric)).count();
    let words = count(before) + count(after);
    let mentions = |words: &Regex| words.find_iter(before).count() + words.find_iter(after).count();
    let has_job = JOB_BEFORE.is_match(before)
        || JOB_AFTER.is_match(after)
        || (words >= MIN_WORDS_OF_PROSE && count(before) > 1 && NOUN_AFTER.is_match(after));
    let is_labelled_value = !leak.technical_page && before.trim_end().ends_with(':') && count(after) == 0;
    let is_about_it = mentions(&SUBJECT_MATTER) > 0
        || mentions(&JARGON) >= if leak.technical_page { 1 } else { MIN_JARGON_ON_AN_ORDINARY_PAGE }
        || (!is_word && mentions(&TEMPLATING) > 0);
    if (is_word && has_job) || (is_about_it && !is_labelled_value) {
        return None;
    }
    // "The slope of a vertical line is undefined" is English, and "Your total is undefined" is not.
    let is_predicate = marker == "undefined" && COPULA_BEFORE.is_match(before) && leak.text != marker;
    if is_predicate && words >= MIN_WORDS_OF_PROSE && !ADDRESS.is_match(before) {
        return Some(Confidence::Low);
    }
    match (leak.technical_page, words) {
        (false, _) => Some(Confidence::High),
        (true, _) if leak.titular => None,
        // A reference table may well have a cell that says just this.
        (true, 0) => Some(if is_word { Confidence::Low } else { Confidence::Medium }),
        (true, 1..=MAX_WORDS_OF_A_LABEL)
            if !SUBJECT_MATTER.is_match(&leak.context) && !JARGON.is_match(&leak.context) =>
        {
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
            "Payment method: undefined",
            "Returns are accepted until Invalid Date",
            "Showing null results",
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
