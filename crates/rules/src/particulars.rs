//! Tells repeats of one message from other messages.

use std::sync::LazyLock;

use regex::Regex;

/// The text without origins, queries, ids and numbers, which differ from run to run.
pub(crate) fn without_particulars(text: &str) -> String {
    static PARTICULARS: LazyLock<Regex> =
        LazyLock::new(|| crate::pattern(r"\w+://[^/\s]+|\?[\w%]+=\S*|\b[\da-f-]{8,}\b|\d+"));
    PARTICULARS.replace_all(text, "_").into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn another_port_or_row_is_the_same_message() {
        let one = without_particulars("row 3 of http://localhost:3000/a.js?t=171 failed");
        assert_eq!(one, without_particulars("row 41 of http://127.0.0.1:8080/a.js?t=9 failed"));
        assert_ne!(one, without_particulars("row 3 of http://localhost:3000/b.js failed"));
    }
}
