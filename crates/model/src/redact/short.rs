//! A PIN or a CVC is too short to be masked wherever it turns up, so it is masked where it stands as a value.

use std::sync::LazyLock;

use regex::Regex;

use super::MASK;
use crate::text::pattern;

/// Words that announce a secret in running text. Page scripts use the pattern too.
pub const ANNOUNCES_SECRET: &str = r"(?:(?:\b|_)(?:pin|cv[cv]2?|csc|otp|tan|pwd?|pass|code|codigo|código|clave|senha|secret|typed|entered|verify)(?:\b|_)|passw|passcode|kennwort|geheimzahl|mot de passe|contraseña|пароль|密码|暗証番号|비밀번호)[^\d\n.,;&]{0,20}$";

static ANNOUNCED: LazyLock<Regex> = LazyLock::new(|| pattern(&format!("(?i){ANNOUNCES_SECRET}")));
/// The name of a value that happens to have the same digits.
static OTHER_NAME: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?i)((\b|_)(id|no|nr|uid|page|order|invoice|room|item|sku|qty|port|line|column|top|left|x|y|ms)|(?-i:Id)|number|nummer|count|total|price|amount|quantity|width|height|size|length|limit|offset|year|status|(zip|post|postal|status|error|area|exit)[ _-]?code)[\s"'\\:=#]*$"#,
    )
});
static ASSIGNED: LazyLock<Regex> = LazyLock::new(|| pattern(r#"\p{L}(=|: |": ?)$"#));

/// As in "1234 is not a valid PIN".
static CLAUSE: LazyLock<Regex> = LazyLock::new(|| pattern(r"^ (is|was|ist|est|es) [^.,;\n]{0,30}"));

pub(super) fn names_another_value(name: &str) -> bool {
    OTHER_NAME.is_match(name)
}

fn is_value(before: &str, after: &str) -> bool {
    let (last, next) = (before.chars().next_back(), after.chars().next());
    // A longer number, a date or a name has it as a part.
    let goes_on = |edge: Option<char>, beyond: Option<char>| match edge {
        Some('.' | ',' | '-' | ':') => beyond.is_some_and(|letter| letter.is_ascii_digit()),
        edge => edge.is_some_and(|letter| letter.is_ascii_alphanumeric() || letter == '_'),
    };
    if goes_on(last, before.chars().nth_back(1)) || goes_on(next, after.chars().nth(1)) {
        return false;
    }
    let line = before.rsplit('\n').next().unwrap_or_default();
    let near = &line[line.char_indices().nth_back(60).map_or(0, |(at, _)| at)..];
    let is_alone = line.trim().is_empty() && after.lines().next().unwrap_or_default().trim().is_empty();
    let is_quoted = matches!(last, Some('"' | '\'')) && after.trim_start_matches('\\').chars().next() == last;
    let is_assigned = ASSIGNED.is_match(near) && (last == Some('=') || !after.starts_with(' '));
    let clause = CLAUSE.find(after).map_or("", |found| found.as_str());
    let is_announced = ANNOUNCED.is_match(near) || ANNOUNCED.is_match(clause);
    is_alone || (!names_another_value(near) && (is_quoted || is_assigned || is_announced))
}

pub(super) fn without_value(text: &str, secret: &str) -> String {
    let (mut kept, mut done) = (String::new(), 0);
    for (start, _) in text.match_indices(secret) {
        let end = start + secret.len();
        if is_value(&text[..start], &text[end..]) {
            kept.extend([&text[done..start], MASK]);
            done = end;
        }
    }
    kept + &text[done..]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_short_secret_is_masked_as_a_value_and_nowhere_else() {
        for text in [
            "1234",
            "Your PIN is 1234.",
            "/in?user=ann&p=1234",
            r#"{"geheim":"1234"}"#,
            r#"{"cvc":1234}"#,
            r#"uid=n4 textbox "Again" value="1234""#,
            "name=\"p\"\r\n\r\n1234\r\n",
            "Saisi: 1234",
            "/verify/1234",
            r#"{"c":1234}"#,
            "1234 is not a valid PIN",
        ] {
            assert_eq!(without_value(text, "1234"), text.replace("1234", MASK));
        }
        for text in [
            "Order 1234 has shipped",
            "Order: 1234",
            "PIN accepted. Room 1234",
            "/orders/1234?page=1234",
            r#"{"id":"1234"}"#,
            "pin=12345",
            "http://127.0.0.1:1234/",
            "app.js:1234",
            "width: 1234px",
            "1234.50",
            "1234 is the year of its founding",
            r#"{"total":1234}"#,
        ] {
            assert_eq!(without_value(text, "1234"), text);
        }
    }
}
