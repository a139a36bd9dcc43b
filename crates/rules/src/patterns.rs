//! Matching names and phrases.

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
