//! Matching names and phrases.

use regex::Regex;

pub fn pattern(constant: &str) -> Regex {
    Regex::new(constant).expect("a constant that the tests compile")
}

/// `billingZip_code *` is "billing zip code".
pub fn words_of(name: &str) -> String {
    let (mut words, mut last) = (String::new(), ' ');
    for letter in name.chars() {
        if (letter.is_uppercase() && last.is_lowercase()) || !letter.is_alphanumeric() {
            words.push(' ');
        }
        words.extend(letter.to_lowercase().filter(|_| letter.is_alphanumeric()));
        last = letter;
    }
    words.split_whitespace().collect::<Vec<_>>().join(" ")
}
