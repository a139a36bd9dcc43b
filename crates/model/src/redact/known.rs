//! Which exact values are secrets, and the forms in which a page may repeat them.

use percent_encoding::{AsciiSet, CONTROLS, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use super::{MASK, URL_PASSWORD, URL_TOKEN};
use crate::text::plain;

/// Shorter values would mask ordinary words.
pub const MIN_SECRET_LENGTH: usize = 6;
/// The same for the start of a secret, in text that was cut short.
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
    tokens.filter(|token| is_token(token)).chain(password).collect()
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
        _ => Vec::new(),
    };
    values.into_iter().map(str::trim).filter(|value| is_token(value)).map(str::to_owned).collect()
}

/// The secret as it is, and as it reads in a label, in JSON and in a URL.
pub(super) fn spellings(secret: &str) -> [String; 7] {
    let quoted = serde_json::Value::from(secret).to_string();
    [
        secret.to_owned(),
        plain(secret),
        decoded(secret),
        quoted[1..quoted.len() - 1].to_owned(),
        utf8_percent_encode(secret, COMPONENT).to_string(),
        utf8_percent_encode(secret, QUERY).to_string(),
        url::form_urlencoded::byte_serialize(secret.as_bytes()).collect(),
    ]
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
    }
}
