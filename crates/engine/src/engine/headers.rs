//! Headers, as every engine handles them.

use crate::journal::Headers;

pub const MAX_URL_LENGTH: usize = 4000;
pub const MAX_HEADER_LENGTH: usize = 8000;

const READ_BY_RULES: [&str; 7] = [
    "cache-control",
    "expires",
    "etag",
    "content-length",
    "content-security-policy",
    "x-frame-options",
    "sourcemap",
];

pub fn value_of<'a>(headers: &'a Headers, wanted: &str) -> Option<&'a str> {
    headers.iter().find(|(name, _)| name.eq_ignore_ascii_case(wanted)).map(|(_, value)| value.as_str())
}

/// `over` replaces those of the same name.
pub fn merged(mut under: Headers, over: &Headers) -> Headers {
    under.retain(|(name, _)| value_of(over, name).is_none());
    [under, over.clone()].concat()
}

/// Those of a response that rules read, with their names in lower case.
pub fn for_rules(mut headers: Headers) -> Headers {
    headers.iter_mut().for_each(|(name, _)| name.make_ascii_lowercase());
    headers.retain(|(name, _)| READ_BY_RULES.contains(&name.as_str()));
    headers
}
