//! Which exact values are secrets, and the forms in which a page may repeat them.

use std::sync::LazyLock;

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use percent_encoding::{AsciiSet, CONTROLS, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use regex::Regex;

use super::{KEY, MASK, SECRET_NAME, URL_PASSWORD, URL_TOKEN, paths};
use crate::text::{pattern, plain};

/// Shorter ones would mask ordinary words, and are masked only where they stand as a value.
pub const MIN_SECRET_LENGTH: usize = 6;
pub const MIN_SHORT_SECRET_LENGTH: usize = 3;
const SECRET_HEADER_WORDS: [&str; 11] =
    ["auth", "cookie", "token", "secret", "key", "session", "passw", "csrf", "xsrf", "signature", "bypass"];
/// For the start of a secret, in text that was cut short.
const MIN_STUMP_LENGTH: usize = 4;

/// What `encodeURIComponent` escapes, and what a browser escapes in any query.
const COMPONENT: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'_')
    .remove(b'.')
    .remove(b'!')
    .remove(b'~')
    .remove(b'*')
    .remove(b'\'')
    .remove(b'(')
    .remove(b')');
const QUERY: &AsciiSet = &CONTROLS.add(b' ').add(b'"').add(b'#').add(b'<').add(b'>').add(b'\'');

/// A cookie such as `theme=default` holds a word, which must stay readable elsewhere.
fn is_token(value: &str) -> bool {
    value.len() >= 16 || (value.len() >= 8 && value.contains(|letter: char| letter.is_ascii_digit()))
}

fn decoded(value: &str) -> String {
    percent_decode_str(value).decode_utf8_lossy().into_owned()
}

pub fn secrets_in_url(url: &str) -> Vec<String> {
    let tokens = URL_TOKEN.captures_iter(url).map(|found| decoded(&found[0][found[1].len()..]));
    let password =
        URL_PASSWORD.captures(url).map(|found| decoded(found[0][found[1].len()..].trim_end_matches('@')));
    let in_path = paths::tokens_in(url).into_iter().map(|token| url[token].to_owned());
    tokens.filter(|token| is_token(token)).chain(in_path).chain(password).collect()
}

/// What a page sends or gets under a secret's name may be a word, a slug or a date. This is none of them.
fn is_random(value: &str) -> bool {
    let is_plain = |piece: &str| {
        let word = piece.trim_end_matches(|letter: char| letter.is_ascii_digit());
        word.chars().skip(1).all(char::is_lowercase)
            && piece.len() < 16
            && (word.len() == piece.len() || word.is_empty())
    };
    is_token(value)
        && !value.contains([' ', '['])
        && !value.starts_with("http")
        && !value.split(['-', '_', '.', '/']).all(is_plain)
}

/// The tokens in an address or a body that the page sent or got, and may go on to show.
pub fn tokens_in(text: &str) -> Vec<String> {
    static NAMED: LazyLock<Regex> = LazyLock::new(|| {
        pattern(&format!(r#"(?i)(?:^|[?&#;"']){SECRET_NAME}(?:=|["']\s*:\s*["'])([^&#\s"'<>]+)"#))
    });
    let named = NAMED.captures_iter(text).map(|found| decoded(&found[1]));
    // Under a name such as `code` or `key`, a short one is a coupon or a product.
    let others = secrets_in_url(text).into_iter().filter(|token| token.len() >= 16);
    named.chain(others).filter(|token| is_random(token)).chain(keys_in(text)).collect()
}

/// Those that are known by their form alone.
pub fn keys_in(text: &str) -> Vec<String> {
    KEY.find_iter(text).map(|found| found.as_str().to_owned()).collect()
}

pub fn is_secret_header(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let is_public = name.starts_with(':') || name.ends_with("-authenticate");
    !is_public && SECRET_HEADER_WORDS.iter().any(|word| name.contains(word))
}

/// The cookies, credentials and keys in one header of a request or a response.
pub fn secrets_in_header(name: &str, value: &str) -> Vec<String> {
    let name = name.to_ascii_lowercase();
    let values: Vec<&str> = match name.as_str() {
        "set-cookie" => {
            value.lines().filter_map(|line| Some(line.split(';').next()?.split_once('=')?.1)).collect()
        }
        _ if ["authorization", "token", "api-key", "apikey"].iter().any(|ending| name.ends_with(ending)) => {
            value.rsplit(' ').take(1).collect()
        }
        "cookie" => {
            let values = value.split(';').filter_map(|pair| Some(pair.split_once('=')?.1));
            values.filter(|value| is_random(value)).collect()
        }
        _ if is_secret_header(&name) => value.rsplit(' ').take(1).filter(|value| is_random(value)).collect(),
        _ => Vec::new(),
    };
    values.into_iter().map(str::trim).filter(|value| is_token(value)).map(str::to_owned).collect()
}

/// The secret as it is, and as it reads in a label, in JSON, in a URL and in base64.
pub(super) fn spellings(secret: &str) -> Vec<String> {
    let quoted = serde_json::Value::from(secret).to_string();
    let mut spellings = vec![
        secret.to_owned(),
        plain(secret),
        decoded(secret),
        quoted[1..quoted.len() - 1].to_owned(),
        utf8_percent_encode(secret, COMPONENT).to_string(),
        utf8_percent_encode(secret, QUERY).to_string(),
        url::form_urlencoded::byte_serialize(secret.as_bytes()).collect(),
        STANDARD_NO_PAD.encode(secret),
    ];
    // A card's number is regrouped.
    let digits: Vec<char> = secret.chars().filter(|letter| !matches!(letter, ' ' | '-')).collect();
    if digits.len() >= 12 && digits.iter().all(char::is_ascii_digit) {
        let groups: Vec<String> = digits.chunks(4).map(String::from_iter).collect();
        spellings.extend(["", " ", "-"].map(|gap| groups.join(gap)));
    }
    spellings
}

/// Masks the start of a secret wherever an ellipsis took its end.
pub(super) fn without_stumps(text: &str, secrets: &[String]) -> String {
    let mask = |part: &str| {
        let Some(kept) = part.strip_suffix('…') else { return part.to_owned() };
        let stump = |secret: &String| {
            let mut lengths = (MIN_STUMP_LENGTH..=secret.len().min(kept.len())).rev();
            lengths.find(|&length| secret.get(..length).is_some_and(|start| kept.ends_with(start)))
        };
        match secrets.iter().filter_map(stump).max() {
            Some(length) => format!("{}{MASK}…", &kept[..kept.len() - length]),
            None => part.to_owned(),
        }
    };
    text.split_inclusive('…').map(mask).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn headers_and_urls_give_their_tokens_and_no_ordinary_word() {
        let cookies = "theme=default; Path=/\nsid=a81f0c77; HttpOnly";
        assert_eq!(secrets_in_header("Set-Cookie", cookies), ["a81f0c77"]);
        assert_eq!(secrets_in_header("authorization", "Bearer a81f0c77"), ["a81f0c77"]);
        assert!(secrets_in_header("ETag", "a81f0c77").is_empty());
        assert_eq!(
            secrets_in_url("http://ann:p%40ss@host/?key=overview&token=a81f0c77"),
            ["a81f0c77", "p@ss"]
        );
        assert_eq!(secrets_in_header("X-Session", "a81f0c77"), ["a81f0c77"]);
        assert!(secrets_in_header("Surrogate-Key", "summer-collection-2024").is_empty());
        assert_eq!(tokens_in(r#"{"accessToken": "a81f0c77", "token_type": "a81f0c78"}"#), ["a81f0c77"]);
        assert!(tokens_in("/a?code=SUMMER2024&key=home-page-banner-title&token=undefined").is_empty());
    }
}
