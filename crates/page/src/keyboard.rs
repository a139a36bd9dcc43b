//! Key names and chords, on a US layout.

use pageglass_engine::engine::{Key, KeyStroke, Modifiers};
use pageglass_model::Failure;

/// The name, which is also the code, then its legacy code and other spellings.
const NAMED: [(&str, u8, &[&str]); 17] = [
    ("Backspace", 8, &[]),
    ("Tab", 9, &[]),
    ("Enter", 13, &["return"]),
    ("CapsLock", 20, &[]),
    ("Escape", 27, &["esc"]),
    ("Space", 32, &[]),
    ("PageUp", 33, &[]),
    ("PageDown", 34, &[]),
    ("End", 35, &[]),
    ("Home", 36, &[]),
    ("ArrowLeft", 37, &["left"]),
    ("ArrowUp", 38, &["up"]),
    ("ArrowRight", 39, &["right"]),
    ("ArrowDown", 40, &["down"]),
    ("Insert", 45, &[]),
    ("Delete", 46, &["del"]),
    ("ContextMenu", 93, &[]),
];

/// What each types without and with Shift.
const PUNCTUATION: [(&str, &str, u8); 11] = [
    (";:", "Semicolon", 186),
    ("=+", "Equal", 187),
    (",<", "Comma", 188),
    ("-_", "Minus", 189),
    (".>", "Period", 190),
    ("/?", "Slash", 191),
    ("`~", "Backquote", 192),
    ("[{", "BracketLeft", 219),
    ("\\|", "Backslash", 220),
    ("]}", "BracketRight", 221),
    ("'\"", "Quote", 222),
];
const SHIFTED_DIGITS: &str = ")!@#$%^&*(";

/// A key, pressed while others are held.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Chord {
    held: Vec<Key>,
    key: Key,
}

fn silent(key: &str, code: &str, legacy_code: u8) -> Key {
    Key { key: key.into(), code: code.into(), legacy_code, text: None }
}

fn modifier(name: &str) -> Option<Key> {
    let (key, legacy_code) = match name.to_lowercase().as_str() {
        "shift" => ("Shift", 16),
        "controlormeta" | "mod" if cfg!(target_os = "macos") => ("Meta", 91),
        "control" | "ctrl" | "controlormeta" | "mod" => ("Control", 17),
        "alt" | "option" => ("Alt", 18),
        "meta" | "cmd" | "command" => ("Meta", 91),
        _ => return None,
    };
    Some(silent(key, &format!("{key}Left"), legacy_code))
}

fn typing(letter: char) -> Key {
    let digit = letter.to_digit(10).or(SHIFTED_DIGITS.find(letter).map(|index| index as u32));
    let (code, legacy_code) = match (letter, digit) {
        ('\n' | '\r', _) => return Key { text: Some("\r".into()), ..silent("Enter", "Enter", 13) },
        ('\t', _) => return silent("Tab", "Tab", 9),
        (' ', _) => ("Space".to_owned(), 32),
        (_, Some(digit)) => (format!("Digit{digit}"), b'0' + digit as u8),
        _ if letter.is_ascii_alphabetic() => {
            (format!("Key{}", letter.to_ascii_uppercase()), letter.to_ascii_uppercase() as u8)
        }
        _ => {
            let found = PUNCTUATION.iter().find(|(letters, ..)| letters.contains(letter));
            found.map_or((String::new(), 0), |&(_, code, legacy_code)| (code.to_owned(), legacy_code))
        }
    };
    Key { key: letter.into(), code, legacy_code, text: Some(letter.into()) }
}

fn shifted(letter: char) -> char {
    let by_digit = letter.to_digit(10).and_then(|digit| SHIFTED_DIGITS.chars().nth(digit as usize));
    let by_key = PUNCTUATION.iter().find_map(|(letters, ..)| letters.strip_prefix(letter)?.chars().next());
    by_digit.or(by_key).unwrap_or(letter.to_ascii_uppercase())
}

fn key_named(name: &str, held: Modifiers) -> Option<Key> {
    let bare =
        name.strip_prefix("Key").or(name.strip_prefix("Digit")).map_or(name.to_owned(), str::to_lowercase);
    if let [letter] = bare.chars().collect::<Vec<_>>()[..] {
        // "Control+A" is how people write the shortcut on the key marked A.
        let letter = if held.control || held.meta { letter.to_ascii_lowercase() } else { letter };
        return Some(typing(if held.shift { shifted(letter) } else { letter }));
    }
    let lower = name.to_lowercase();
    if let Some(number @ 1..=24) = lower.strip_prefix('f').and_then(|number| number.parse::<u8>().ok()) {
        return Some(silent(&format!("F{number}"), &format!("F{number}"), 111 + number));
    }
    match NAMED
        .iter()
        .find(|(own, _, others)| own.eq_ignore_ascii_case(name) || others.contains(&lower.as_str()))
    {
        Some(("Enter", ..)) => Some(typing('\n')),
        Some(("Space", ..)) => Some(typing(' ')),
        Some(&(own, legacy_code, _)) => Some(silent(own, own, legacy_code)),
        None => modifier(name),
    }
}

fn held_by(keys: &[Key]) -> Modifiers {
    let has = |name: &str| keys.iter().any(|key| key.key == name);
    Modifiers { alt: has("Alt"), control: has("Control"), meta: has("Meta"), shift: has("Shift") }
}

fn modifier_keys(names: &str) -> Result<Vec<Key>, Failure> {
    let unknown =
        |name| Failure::new(format!("{name:?} is not a modifier"), "Use Control, Shift, Alt or Meta.");
    names
        .split('+')
        .filter(|_| !names.is_empty())
        .map(|name| modifier(name.trim()).ok_or_else(|| unknown(name)))
        .collect()
}

/// Reads "Control+Shift".
pub fn modifiers(names: &str) -> Result<Modifiers, Failure> {
    modifier_keys(names).map(|keys| held_by(&keys))
}

impl Chord {
    pub fn tab() -> Self {
        Self::typing('\t')
    }

    pub fn shift_tab() -> Self {
        Self { held: modifier_keys("Shift").unwrap_or_default(), ..Self::tab() }
    }

    pub fn typing(letter: char) -> Self {
        Self { held: Vec::new(), key: typing(letter) }
    }

    /// Reads "Enter", "a" or "Control+Shift+K".
    pub fn parse(chord: &str) -> Result<Self, Failure> {
        // The last character is the key's even if it is a plus.
        let last = chord.char_indices().last().map_or(0, |(index, _)| index);
        let (held, name) =
            chord[..last].rfind('+').map_or(("", chord), |plus| (&chord[..plus], &chord[plus + 1..]));
        let held = modifier_keys(held)?;
        let down = held_by(&held);
        let mut key = key_named(name, down).ok_or_else(|| {
            Failure::new(
                format!("{name:?} is not a key"),
                "Name one character or a key such as Enter, Tab, Escape, ArrowDown or F2. `type` enters text.",
            )
        })?;
        key.text = key.text.filter(|_| !(down.control || down.meta || down.alt));
        Ok(Self { held, key })
    }

    pub fn strokes(&self) -> Vec<KeyStroke> {
        let keys: Vec<Key> = self.held.iter().chain([&self.key]).cloned().collect();
        let stroke = |index: usize, is_down: bool| KeyStroke {
            key: keys[index].clone(),
            is_down,
            held: held_by(&keys[..index + usize::from(is_down)]),
        };
        let presses = (0..keys.len()).map(|index| stroke(index, true));
        presses.chain((0..keys.len()).rev().map(|index| stroke(index, false))).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_chord_names_its_key_and_types_only_without_a_command_key() {
        for (chord, key, code, text) in [
            ("enter", "Enter", "Enter", Some("\r")),
            ("Ctrl+A", "a", "KeyA", None),
            ("Shift+a", "A", "KeyA", Some("A")),
            ("Shift+1", "!", "Digit1", Some("!")),
            ("+", "+", "Equal", Some("+")),
            ("Control++", "+", "Equal", None),
            ("F12", "F12", "F12", None),
            ("é", "é", "", Some("é")),
        ] {
            let parsed = Chord::parse(chord).unwrap().key;
            assert_eq!((&*parsed.key, &*parsed.code, parsed.text.as_deref()), (key, code, text), "{chord}");
        }
    }

    #[test]
    fn modifiers_go_down_first_and_come_up_last() {
        let strokes = Chord::parse("Shift+Tab").unwrap().strokes();
        let told: Vec<_> = strokes.iter().map(|one| (&*one.key.key, one.is_down, one.held.shift)).collect();
        assert_eq!(
            told,
            [("Shift", true, true), ("Tab", true, true), ("Tab", false, true), ("Shift", false, false)]
        );
    }

    #[test]
    fn words_and_unknown_modifiers_are_refused() {
        for chord in ["", "hello", "Hyper+a", "Control+", "F99"] {
            assert!(Chord::parse(chord).is_err(), "{chord}");
        }
    }
}
