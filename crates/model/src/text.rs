//! Makes text from a page safe and short enough to show.

/// The text with a space for anything that a terminal would obey or that reorders what follows.
pub fn inert(text: &str) -> String {
    text.replace(
        |letter: char| {
            letter.is_control() || matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
        },
        " ",
    )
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

/// "1 page", "2 pages".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_and_line_breaks_are_removed() {
        assert_eq!(plain("a\u{1b}[2J\n\u{9b}b\u{202e}c"), "a [2J b c");
    }

    #[test]
    fn shortening_counts_characters() {
        assert_eq!(shorten("日本語のページ", 4), "日本語…");
        assert_eq!(shorten("four", 4), "four");
    }
}
