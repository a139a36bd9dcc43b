//! Names for the states that an audit finds the page in.

use pageglass_model::text::shorten;

/// Such as `open-main-menu`.
pub fn name_after(kind: &str, words: &str) -> String {
    let words = shorten(words, 40).to_lowercase();
    let words = words.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
    [kind].into_iter().chain(words).collect::<Vec<_>>().join("-")
}
