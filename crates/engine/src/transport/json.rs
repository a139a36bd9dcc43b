//! Reads JSON that came from JavaScript, whose strings may hold half a surrogate pair.

use serde::de::DeserializeOwned;

use crate::{Error, Result};

pub fn parse<T: DeserializeOwned>(text: &str) -> Result<T> {
    serde_json::from_str(text)
        .or_else(|_| serde_json::from_str(&without_lone_surrogates(text)))
        .map_err(|error| Error::Protocol(format!("unreadable reply: {error}")))
}

fn without_lone_surrogates(text: &str) -> String {
    let unit = |escape: &str| u16::from_str_radix(escape.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let (mut repaired, mut rest) = (String::with_capacity(text.len()), text);
    while let Some(start) = rest.find('\\') {
        let (before, escape) = rest.split_at(start);
        let (length, is_whole) = match (unit(escape), escape.get(6..).and_then(unit)) {
            (Some(0xd800..=0xdbff), Some(0xdc00..=0xdfff)) => (12, true),
            (Some(0xd800..=0xdfff), _) => (6, false),
            _ => (if escape.starts_with("\\\\") { 2 } else { 1 }, true),
        };
        repaired.extend([before, if is_whole { &escape[..length] } else { "\u{fffd}" }]);
        rest = &escape[length..];
    }
    repaired + rest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lone_surrogates_are_replaced_and_pairs_kept() {
        let text: String = parse(r#""a\ud83d b\ude00 \ud83d\ude00 \\ud83d \n""#).unwrap();
        assert_eq!(text, "a\u{fffd} b\u{fffd} 😀 \\ud83d \n");
    }
}
