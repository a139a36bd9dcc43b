//! What an address says that a GET of it does, by its words and by its shape.

use std::collections::HashSet;
use std::sync::LazyLock;

use percent_encoding::percent_decode_str;
use regex::Regex;
use url::Url;

use super::words::{
    MAYBE_VERBS, VERBS, is_order, is_topic, is_view, label_signs_in, label_signs_out, label_signs_up,
    words_in,
};
use crate::text::pattern;

static MANUAL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^(docs?|documentation|reference|manual|help|faq|guides?|blog|news|wiki|hilfe|aide|ayuda)$")
});
static SCRIPT_ENDING: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)\.(php\d?|aspx?|ashx|jsp|do|action|cgi|pl|cfm|html?|json)$"));
/// Its value says what to do.
static ACTION_KEY: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)^(\w*[_-])?(action|act|do|op|operation|cmd|command|task|method|func|aktion|accion|acao|azione|actie|akcja|akce|islem|aksi)\d?$",
    )
});
/// Its value says what to show.
static VIEW_KEY: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)^(.|pg|paged?|per_?page|limit|offset|size|start|from|to|after|before|cursor|year|month|day|week|date|sort\w*|order(_?by)?|dir|filter.*|query|search|term|keywords?|tab|view|step|cat|category|tag|type|status|lang|locale|ref|version|variant|m(in|ax)\w*|seite|pagina|strona|strana|sayfa|sida|side|sivu)$",
    )
});
static ID_KEY: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)(id|nr|no|num|number|sku|slug)$"));
static TOKEN_KEY: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?i)nonce|[cx]srf|sesskey|token$|^(_?sig|signature|hmac|confirm(ed|ation)?|_method)$")
});
static PAGING_KEY: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)page|next|contin|cursor"));

pub(super) struct Address {
    /// Of its path, and of a route after its `#`.
    parts: Vec<String>,
    pairs: Vec<(String, String)>,
}

fn is_id(text: &str) -> bool {
    let digits = text.matches(|letter: char| letter.is_ascii_digit()).count();
    let is_hex = text.len() >= 8 && text.chars().all(|letter| letter.is_ascii_hexdigit() || letter == '-');
    digits > 0 && (is_hex || digits * 2 >= text.len()) && !text.starts_with('v')
}

/// As in `/projects/12/milestones`.
fn is_plural(part: &str) -> bool {
    let is_word = part.len() > 4 && part.bytes().all(|letter| letter.is_ascii_lowercase());
    is_word && part.ends_with('s') && !["ss", "us", "is"].iter().any(|end| part.ends_with(end))
}

impl Address {
    pub(super) fn of(url: &Url) -> Self {
        let route = url.fragment().filter(|fragment| fragment.starts_with(['/', '!'])).unwrap_or_default();
        let (route, more) = route.split_once('?').unwrap_or((route, ""));
        let parts = url.path().split('/').chain(route.split('/')).filter(|part| !part.is_empty());
        let decoded =
            |part| SCRIPT_ENDING.replace(&percent_decode_str(part).decode_utf8_lossy(), "").into_owned();
        let pairs = url.query_pairs().chain(url::form_urlencoded::parse(more.as_bytes()));
        Self {
            parts: parts.map(decoded).collect(),
            pairs: pairs.map(|(key, value)| (key.into(), value.into())).collect(),
        }
    }

    /// The records that it names. A page's number is none.
    pub(super) fn ids(&self) -> Vec<&str> {
        let given = self.pairs.iter().filter(|(key, _)| !VIEW_KEY.is_match(key)).map(|(_, value)| value);
        self.parts.iter().chain(given).map(String::as_str).filter(|text| is_id(text)).collect()
    }

    /// It leads to something written, whose title may be any verb.
    pub(super) fn is_in_manual(&self) -> bool {
        let folders = &self.parts[..self.parts.len().saturating_sub(1)];
        self.ids().is_empty() && self.pairs.is_empty() && folders.iter().any(|part| MANUAL.is_match(part))
    }

    pub(super) fn signs_out(&self) -> bool {
        let given =
            self.pairs.iter().flat_map(|(key, value)| [key, value]).filter(|text| !text.contains('/'));
        self.parts.iter().chain(given).any(|part| label_signs_out(part))
    }

    pub(super) fn names_deed(&self) -> bool {
        let has_record = !self.ids().is_empty();
        let is_deed = |text: &str, is_aimed: bool| {
            let words = words_in(text);
            let is_short = |most| words.len() <= most && !is_id(text) && !is_topic(text);
            (VERBS.has_an_end_of(&words) && is_short(3))
                || (is_aimed && words.first().is_some_and(|word| MAYBE_VERBS.has(word)) && is_short(3))
        };
        // `/archive/2024` is a page, and `/posts/7/archive` is not.
        let is_aimed = |index: usize| {
            let is_year = |part: &String| part.len() == 4 && part.starts_with("20");
            let is_beside = |other: Option<usize>| {
                other
                    .and_then(|other| self.parts.get(other))
                    .is_some_and(|part| is_id(part) && !is_year(part))
            };
            let is_queried = index + 1 == self.parts.len()
                && self.pairs.iter().any(|(key, value)| is_id(value) && !VIEW_KEY.is_match(key));
            is_queried || is_beside(index.checked_sub(1)) || is_beside(Some(index + 1))
        };
        let in_query = |(key, value): &(String, String)| match () {
            () if ACTION_KEY.is_match(key) => is_deed(value, true),
            () if VIEW_KEY.is_match(key) => has_record && is_deed(value, false),
            () => is_deed(key, is_id(value) || has_record) || (has_record && is_deed(value, true)),
        };
        !self.is_in_manual()
            && (self.parts.iter().enumerate().any(|(index, part)| is_deed(part, is_aimed(index)))
                || self.pairs.iter().any(in_query))
    }

    /// A server that wants proof of where a request came from is about to act on it.
    pub(super) fn has_token(&self) -> bool {
        self.pairs.iter().any(|(key, _)| TOKEN_KEY.is_match(key) && !PAGING_KEY.is_match(key))
    }

    /// `/futa/7` with the label "Futa": a link to a record bears the record's name instead.
    pub(super) fn is_named_by(&self, label: &str) -> bool {
        let words = words_in(label);
        let [.., name, id] = &self.parts[..] else { return false };
        is_id(id) && !label.contains(id) && !words.iter().any(|word| is_view(word)) && words_in(name) == words
    }

    pub(super) fn path(&self) -> &[String] {
        &self.parts
    }

    /// It says to do something, or names a record and then words that are not known to mean a view of it.
    /// `paths` are all those that its page knows of.
    pub(super) fn is_shaped_as_deed(&self, label: &str, paths: &HashSet<&[String]>) -> bool {
        let is_unknown = |text: &str| {
            let words = words_in(text);
            !is_id(text) && !words.is_empty() && !words.iter().any(|word| is_view(word))
        };
        let is_dated = self.parts.iter().any(|part| part.len() == 4 && part.starts_with("20") && is_id(part));
        let follows_record = match &self.parts[..] {
            [.., kind, id, last] if is_id(id) && is_plural(kind) && is_plural(last) => false,
            // Several words are a title, as in `/products/7/blue-lamp`, unless the record has a page without them.
            [_, .., id, last] if is_id(id) && !is_dated && is_unknown(last) => {
                words_in(last).len() == 1 || paths.contains(&self.parts[..self.parts.len() - 1])
            }
            [.., last] => is_order(last) && !self.is_in_manual(),
            _ => false,
        };
        let has_record = !self.ids().is_empty();
        let in_query = |(key, value): &(String, String)| match () {
            () if ACTION_KEY.is_match(key) => is_unknown(value),
            () if VIEW_KEY.is_match(key) || ID_KEY.is_match(key) || !is_unknown(key) => false,
            // A link that only chooses something, as a pager's does, shows what it chooses.
            () if is_id(value) => !label.contains(value.as_str()),
            () => has_record || matches!(&**value, "" | "true" | "yes"),
        };
        follows_record || self.pairs.iter().any(in_query)
    }
}

/// Whether it names a deed, such as signing out or deleting.
pub fn address_acts(url: &Url) -> bool {
    let address = Address::of(url);
    address.signs_out() || address.names_deed()
}

/// Whether it bears a proof against forgery, which a server asks for only where it acts.
pub fn address_has_proof(url: &Url) -> bool {
    static PROOF: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)wpnonce|[cx]srf|sesskey"));
    url.query_pairs().any(|(key, _)| PROOF.is_match(&key))
}

/// With a secret entered, a session or a token is asked for in more ways than "login".
pub fn address_signs_in(url: &Url, has_secret: bool) -> bool {
    static WITH_SECRET: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?i)^(o?auth|sessions?|tokens?|credentials|t?otp|2fa|mfa|unlock)$"));
    let Address { parts, .. } = Address::of(url);
    let is_other =
        |part: &String| label_signs_up(part) || label_signs_out(part) || VERBS.has_an_end_of(&words_in(part));
    !parts.iter().any(is_other)
        && (parts.iter().any(|part| label_signs_in(part))
            || (has_secret && parts.last().is_some_and(|part| WITH_SECRET.is_match(part))))
}
