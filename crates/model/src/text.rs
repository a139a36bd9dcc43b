//! Makes text from a page safe and short enough to show.

use std::borrow::Cow;

use regex::Regex;

/// Bytes as text: UTF-8, or UTF-16 behind its byte-order mark. What is neither becomes U+FFFD.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    decode_checked(bytes).0
}

/// The same, and whether all of it could be read.
pub fn decode_checked(bytes: &[u8]) -> (Cow<'_, str>, bool) {
    let (text, _, has_errors) = encoding_rs::UTF_8.decode(bytes);
    (text, !has_errors)
}

/// For a pattern of our own, never for one that a user or a page gives.
pub fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a constant that the tests compile")
}

/// Whether a terminal would obey it, or reorder what follows it.
pub fn acts_on_terminal(letter: char) -> bool {
    letter.is_control() || matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// The text with a space for each such character, and in what a CI runner obeys anywhere in a line of its log.
pub fn inert(text: &str) -> String {
    text.replace(acts_on_terminal, " ").replace("##[", "## [").replace("##vso[", "##vso [")
}

/// Inert, and on one line with single spaces.
pub fn plain(text: &str) -> String {
    inert(text).split_whitespace().collect::<Vec<_>>().join(" ")
}

/// At most `limit` characters, ending in an ellipsis where some were dropped.
pub fn shorten(text: &str, limit: usize) -> String {
    if text.chars().nth(limit).is_none() {
        return text.to_owned();
    }
    text.chars().take(limit.saturating_sub(1)).chain(['…']).collect()
}

/// At most `limit` bytes, with an ellipsis for the middle: the end of an error is often its cause.
pub fn abridge(text: &str, limit: usize) -> String {
    if text.len() <= limit {
        return text.to_owned();
    }
    let room = limit.saturating_sub('…'.len_utf8());
    let (head, tail) = (text.floor_char_boundary(room / 2), text.ceil_char_boundary(text.len() - room / 2));
    format!("{}…{}", &text[..head], &text[tail..])
}

/// Whether the text holds the pattern, in which `*` stands for any text.
pub fn matches_pattern(text: &str, pattern: &str) -> bool {
    pattern.split('*').try_fold(text, |rest, part| rest.split_once(part).map(|(_, after)| after)).is_some()
}

/// The same for a pattern that must match from the first letter to the last.
pub fn matches_whole(text: &str, pattern: &str) -> bool {
    matches_pattern(&format!("\0{text}\0"), &format!("\0{pattern}\0"))
}

/// As in "a, b and c".
pub fn listed(items: &[impl ToString]) -> String {
    let items: Vec<String> = items.iter().map(ToString::to_string).collect();
    match &items[..] {
        [rest @ .., last] if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => items.concat(),
    }
}

/// "1 page", "2 pages".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_byte_order_mark_names_the_encoding_and_is_dropped() {
        for bytes in [&b"\xc3\xa9"[..], b"\xef\xbb\xbf\xc3\xa9", b"\xff\xfe\xe9\0", b"\xfe\xff\0\xe9"] {
            assert_eq!(decode_checked(bytes), ("é".into(), true));
        }
        assert_eq!(decode_checked(b"caf\xe9"), ("caf\u{fffd}".into(), false));
    }

    #[test]
    fn escapes_and_line_breaks_are_removed() {
        assert_eq!(plain("a\u{1b}[2J\n\u{9b}b\u{202e}c"), "a [2J b c");
    }

    #[test]
    fn abridging_counts_bytes_and_keeps_both_ends() {
        assert_eq!(abridge("日本語のページ", 17), "日本…ージ");
        assert_eq!(abridge("four", 4), "four");
    }

    #[test]
    fn shortening_counts_characters() {
        assert_eq!(shorten("日本語のページ", 4), "日本語…");
        assert_eq!(shorten("four", 4), "four");
    }
}
