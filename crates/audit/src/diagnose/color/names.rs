//! What a token's name says of its role.

const NOT_FOR_TEXT: [&str; 12] = [
    "border",
    "divider",
    "separator",
    "outline",
    "stroke",
    "line",
    "hairline",
    "disabled",
    "bg",
    "background",
    "surface",
    "shadow",
];
const STATES: [&str; 6] = ["hover", "active", "focus", "pressed", "visited", "selected"];
const HUES: [&str; 24] = [
    "gray", "grey", "slate", "zinc", "neutral", "stone", "red", "orange", "amber", "yellow", "lime", "green",
    "emerald", "teal", "cyan", "sky", "blue", "indigo", "violet", "purple", "fuchsia", "pink", "rose",
    "sand",
];
/// A name made of these belongs to no one component.
const GENERAL: [&str; 22] = [
    "color",
    "text",
    "fg",
    "foreground",
    "ink",
    "body",
    "content",
    "muted",
    "subtle",
    "soft",
    "dim",
    "secondary",
    "primary",
    "brand",
    "accent",
    "link",
    "dark",
    "light",
    "strong",
    "white",
    "black",
    "on",
];

fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for letter in name.chars() {
        if letter.is_uppercase() {
            spaced.push('-');
        }
        spaced.extend(letter.to_lowercase());
    }
    spaced.split(['-', '_']).filter(|word| !word.is_empty()).map(Into::into).collect()
}

fn has_any(name: &str, known: &[&str]) -> bool {
    words(name).iter().any(|word| known.contains(&word.as_str()))
}

/// A step of a scale, or plain white. Its value is its meaning, so it is chosen and never changed.
pub fn is_of_palette(name: &str) -> bool {
    match &words(name)[..] {
        [.., hue, step] if let Ok(step) = step.parse::<u32>() => step >= 50 || HUES.contains(&hue.as_str()),
        [.., last] => last == "white" || last == "black",
        [] => false,
    }
}

pub fn is_for_text(name: &str) -> bool {
    has_any(name, &["on", "text", "fg", "foreground", "ink", "link"]) || name.ends_with("body-color")
}

/// As `--border` and `--text-disabled` are, and `--on-surface` is not.
pub fn is_not_for_text(name: &str) -> bool {
    has_any(name, &["disabled"]) || (has_any(name, &NOT_FOR_TEXT) && !is_for_text(name))
}

/// As `--gray-500` is of `--gray-400`, and `--brand-dark` of `--brand`.
pub fn is_sibling(name: &str, other: &str) -> bool {
    let (name, other) = (words(name), words(other));
    let shared = name.iter().zip(&other).take_while(|(one, other)| one == other).count();
    // A library's prefix, or `color`, makes no family.
    let says_something = name[..shared].iter().any(|word| word.len() > 2 && word != "color");
    says_something && shared + 1 >= name.len().max(other.len())
}

pub fn is_for_a_state(name: &str) -> bool {
    has_any(name, &STATES)
}

/// Whether any text may use it.
pub fn is_general(name: &str) -> bool {
    let words = words(name);
    let is_plain = |word: &String| {
        GENERAL.contains(&word.as_str())
            || HUES.contains(&word.as_str())
            || word.len() == 1
            || word.parse::<u32>().is_ok()
    };
    let prefix = usize::from(words.len() > 1 && words[0].len() <= 2);
    words[prefix..].iter().all(is_plain)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn roles_are_read_from_names() {
        let those = |is: fn(&str) -> bool| {
            let names = "--color-gray-400 --sl-color-gray-3 --vp-c-text-3 --white --text-disabled --borderColor \
                --on-surface --sidebar-text --bs-form-valid-color";
            names.split(' ').filter(|name| is(name)).collect::<Vec<_>>().join(" ")
        };
        assert_eq!(those(is_of_palette), "--color-gray-400 --sl-color-gray-3 --white");
        assert_eq!(those(is_not_for_text), "--text-disabled --borderColor");
        assert_eq!(those(is_general), "--color-gray-400 --sl-color-gray-3 --vp-c-text-3 --white");
        assert!(is_sibling("--gray-400", "--gray-500") && is_sibling("--brand", "--brand-dark"));
        assert!(!is_sibling("--bs-link", "--bs-danger") && !is_sibling("--color-a", "--color-b"));
    }
}
