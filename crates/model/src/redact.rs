//! Masks secrets before text is printed or stored.

mod known;
mod paths;
mod short;

use std::borrow::Cow;
use std::sync::{Arc, LazyLock, PoisonError, RwLock, RwLockReadGuard};

pub use known::{
    MIN_SECRET_LENGTH, MIN_SHORT_SECRET_LENGTH, is_secret_header, keys_in, secrets_in_header, secrets_in_url,
    tokens_in,
};
use regex::Regex;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
pub use short::ANNOUNCES_SECRET;

use crate::text::pattern;

pub const MASK: &str = "[redacted]";

/// Fields that hold our own words, never the page's. A password that is such a word must not garble them.
const OWN_FIELDS: [&str; 25] = [
    "id",
    "rule",
    "category",
    "severity",
    "confidence",
    "origin",
    "state",
    "engine",
    "group",
    "status",
    "kind",
    "via",
    "after_fix",
    "original_severity",
    "baseline_key",
    "views",
    "har",
    "surroundings",
    "excerpts",
    "comparisons",
    "screenshots",
    "diagnosed",
    "rules",
    "hash",
    "cmd",
];

const SECRET_NAME: &str = r"[\w.-]*(?:token|secret|passw(?:or)?d|pwd|api[_-]?key|access[_-]?key|session[_-]?id|signature|credentials?|jwt)";

static URL_TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(
        r#"(?i)([?&#;](?:{SECRET_NAME}|key|auth|authorization|code|sig|sid|session)=)[^&#\s"'<>)]+"#
    ))
});

/// The first group of each is kept, and the rest of the match is masked.
static PATTERNS: LazyLock<Vec<Regex>> = LazyLock::new(|| {
    [
        format!(r#"(?i)(\b{SECRET_NAME}["']?\s*[:=]\s*["'])[^"']+"#),
        format!(r#"(?i)(\b{SECRET_NAME}(?:=|: ))[^\s"'&,;<>)}}]*\d[^\s"'&,;<>)}}]*"#),
        r"(?i)(\bbearer\s+|\bauthorization\W{1,4}basic\s+)[\w.~+/=-]{8,}".to_owned(),
        r"(?i)(\b(?:set-)?cookie:\s*)[\w.-]+=[^\n]+".to_owned(),
    ]
    .iter()
    .map(|pattern| Regex::new(pattern).expect("the patterns are constants that the tests compile"))
    .collect()
});

/// Keys that their issuers mark as such, JWTs and private keys. A publishable key is not among them.
static KEY: LazyLock<Regex> = LazyLock::new(|| {
    let kinds = [
        r"(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9_]{8,}",
        r"sk-(?:[a-z0-9]+-){0,2}[A-Za-z0-9]{20}[A-Za-z0-9_-]*",
        r"(?:gh[pousr]|npm|hf|shpat)_[A-Za-z0-9]{30,}",
        r"(?:github_pat_|glpat-|xox[abeprs]-)[A-Za-z0-9_-]{16,}",
        r"(?:AKIA|ASIA)[A-Z0-9]{16}",
        r"SG\.[A-Za-z0-9_-]{16,}\.[A-Za-z0-9_-]{16,}",
        r"eyJ[A-Za-z0-9_-]{6,}\.[A-Za-z0-9_-]{6,}\.[A-Za-z0-9_-]*",
    ];
    let private = r"-----BEGIN [A-Z ]*PRIVATE KEY-----[^-]+(?:-----END [A-Z ]*-----)?";
    pattern(&format!(r"(?-u:\b)(?:{})|{private}", kinds.join("|")))
});

/// Nearly all text has none of these, and is spared the patterns.
static SUSPECT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?i-u)[=@]|token|secret|passw|pwd|key|session|signature|credential|jwt|bearer|basic|cookie")
});

static URL_PASSWORD: LazyLock<Regex> = LazyLock::new(|| pattern(r"(://[^/\s:@]*:)[^/\s@]+@"));

/// A pattern such as `\d{9}` must not garble our own ids.
fn without_matches(text: &str, secret: &Regex) -> String {
    static OWN_ID: LazyLock<Regex> = LazyLock::new(|| pattern(r"\b(fnd|grp|run|snap)_[0-9a-f_]+"));
    let mask = |found: &regex::Captures| {
        let span = found.get_match().range();
        let is_own = OWN_ID.find_iter(text).any(|id| id.start() <= span.start && span.end <= id.end());
        if is_own { found[0].to_owned() } else { MASK.to_owned() }
    };
    secret.replace_all(text, mask).into_owned()
}

/// A front makes one and hands it down. Its copies share the patterns of every config that any of them has read: a
/// server goes on masking what it holds after the config was edited or broken, and for a command that reads none.
#[derive(Debug, Clone)]
pub struct Redactor {
    patterns: Arc<RwLock<Vec<Regex>>>,
    known: Vec<String>,
    short: Vec<String>,
}

impl Redactor {
    /// It masks only what is a secret by its form or its name.
    pub fn unconfigured() -> Self {
        Self { patterns: Arc::default(), known: Vec::new(), short: Vec::new() }
    }

    pub fn add_pattern(&self, pattern: Regex) {
        let mut patterns = self.patterns.write().unwrap_or_else(PoisonError::into_inner);
        if patterns.iter().all(|known| known.as_str() != pattern.as_str()) {
            patterns.push(pattern);
        }
    }

    fn patterns(&self) -> RwLockReadGuard<'_, Vec<Regex>> {
        self.patterns.read().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn has_patterns(&self) -> bool {
        !self.patterns().is_empty()
    }

    pub fn pattern_matches_in(&self, text: &str) -> Vec<String> {
        let patterns = self.patterns();
        patterns
            .iter()
            .flat_map(|pattern| pattern.find_iter(text))
            .map(|found| found.as_str().to_owned())
            .collect()
    }

    /// With the same patterns, and these exact values: what stands in the page's password fields, card fields and cookies.
    pub fn knowing(&self, secrets: impl IntoIterator<Item = String>) -> Self {
        let (long, mut short): (Vec<_>, Vec<_>) =
            secrets.into_iter().partition(|secret| secret.len() >= MIN_SECRET_LENGTH);
        short.retain(|secret| secret.trim().len() >= MIN_SHORT_SECRET_LENGTH);
        let mut known: Vec<_> = long.iter().flat_map(|secret| known::spellings(secret)).collect();
        known.retain(|spelling| spelling.len() >= MIN_SECRET_LENGTH);
        known.sort_by(|one, two| two.len().cmp(&one.len()).then_with(|| one.cmp(two)));
        known.dedup();
        Self { patterns: self.patterns.clone(), known, short }
    }

    /// Masks its values and its patterns, and nothing for its form or its name.
    pub fn without_known(&self, text: &str) -> String {
        let mut text = text.to_owned();
        for secret in &self.known {
            if text.contains(secret) {
                text = text.replace(secret, MASK);
            }
        }
        if !self.known.is_empty() && text.contains('…') {
            text = known::without_stumps(&text, &self.known);
        }
        for secret in &self.short {
            if text.contains(secret) {
                text = short::without_value(&text, secret);
            }
        }
        self.patterns().iter().fold(text, |text, pattern| without_matches(&text, pattern))
    }

    pub fn text(&self, text: &str) -> String {
        let mut text = self.without_known(text);
        if let Cow::Owned(masked) = KEY.replace_all(&text, MASK) {
            text = masked;
        }
        for token in paths::tokens_in(&text).into_iter().rev() {
            text.replace_range(token, MASK);
        }
        if !SUSPECT.is_match(&text) {
            return text;
        }
        let mut mask = |pattern: &Regex, replacement: &str| {
            if let Cow::Owned(masked) = pattern.replace_all(&text, replacement) {
                text = masked;
            }
        };
        [&*URL_TOKEN].into_iter().chain(&*PATTERNS).for_each(|pattern| mask(pattern, "${1}[redacted]"));
        mask(&URL_PASSWORD, "${1}[redacted]@");
        text
    }

    pub fn json(&self, value: &mut Value) {
        match value {
            Value::String(text) => *text = self.text(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.json(item)),
            Value::Object(fields) => {
                for (name, field) in fields {
                    let is_short = |text: &&str| self.short.iter().any(|secret| secret == text);
                    // Its name tells an order's number from a PIN.
                    if !field.as_str().filter(is_short).is_some_and(|_| short::names_another_value(name)) {
                        self.json(field);
                    }
                }
            }
            _ => {}
        }
    }

    /// For a value that a page made, whose keys are data too.
    pub fn keys(&self, value: &mut Value) {
        match value {
            Value::Array(items) => items.iter_mut().for_each(|item| self.keys(item)),
            Value::Object(fields) => {
                fields.values_mut().for_each(|field| self.keys(field));
                *fields =
                    std::mem::take(fields).into_iter().map(|(key, field)| (self.text(&key), field)).collect();
            }
            _ => {}
        }
    }

    /// Masks every string in a value of the contract, such as a finding.
    pub fn all<T: Serialize + DeserializeOwned>(&self, value: &mut T) {
        for redactor in [self, &self.knowing([])] {
            let Ok(mut json) = serde_json::to_value(&*value) else { return };
            redactor.contract(&mut json);
            if let Ok(masked) = serde_json::from_value(json) {
                *value = masked;
                return;
            }
        }
    }

    fn contract(&self, value: &mut Value) {
        match value {
            Value::Array(items) => items.iter_mut().for_each(|item| self.contract(item)),
            Value::Object(fields) => {
                for (name, field) in fields {
                    match name.as_str() {
                        "data" => self.json(field),
                        name if OWN_FIELDS.contains(&name) => self.knowing([]).json(field),
                        _ => self.contract(field),
                    }
                }
            }
            other => self.json(other),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_are_masked_and_their_surroundings_kept() {
        for (text, masked) in [
            ("GET /a?page=2&access_token=abc#top", "GET /a?page=2&access_token=[redacted]#top"),
            ("http://ann:hunter2@host/", "http://ann:[redacted]@host/"),
            (r#"{"password":"open sesame","user":"ann"}"#, r#"{"password":"[redacted]","user":"ann"}"#),
            ("Authorization: Bearer abcdefgh12345", "Authorization: Bearer [redacted]"),
            ("apiKey=sk9f8e7 sent", "apiKey=[redacted] sent"),
            ("got eyJhbGciOiJI.eyJzdWIiOiIx.c2ln back", "got [redacted] back"),
            ("saved sk_live_51Hx9aB2c, not pk_live_51Hx9aB2c", "saved [redacted], not pk_live_51Hx9aB2c"),
            ("GET /reset/9f8e7d6c5b4a3928/form", "GET /reset/[redacted]/form"),
        ] {
            assert_eq!(Redactor::unconfigured().text(text), masked);
            assert_eq!(Redactor::unconfigured().text(masked), masked);
        }
    }

    #[test]
    fn talk_about_secrets_is_left_alone() {
        for text in ["Unexpected token '<'", "Password: required", "input[type=password]", "/a?keyword=lamp"]
        {
            assert_eq!(Redactor::unconfigured().text(text), text);
        }
    }

    #[test]
    fn a_pattern_holds_for_every_copy_and_for_no_other_redactor() {
        let (first, other) = (Redactor::unconfigured(), Redactor::unconfigured());
        let copy = first.knowing(["correct horse".to_owned()]);
        first.add_pattern(pattern(r"C-\d{4}"));
        assert_eq!(copy.text("C-4711 has correct horse"), "[redacted] has [redacted]");
        assert_eq!(other.text("C-4711"), "C-4711");
    }

    #[test]
    fn known_values_are_masked_anywhere() {
        let redactor = Redactor::unconfigured().knowing(["correct horse".to_owned(), "en".to_owned()]);
        for text in ["correct horse", "correct%20horse", "correct+horse"] {
            assert_eq!(redactor.text(&format!("sent {text}")), "sent [redacted]");
        }
        assert_eq!(redactor.text("sent correct h… and a cor…"), "sent [redacted]… and a cor…");
    }
}
