//! What the keys and values of a style object mean, and how to write others like them.

use std::sync::Arc;

use super::Theme;
use crate::notation::number;

const UNITLESS: &str = "line-height flex flex-grow flex-shrink opacity z-index order font-weight aspect-ratio zoom \
    scale column-count columns grid-column grid-row -webkit-line-clamp";
const SIDES: [(&str, &[&str]); 7] = [
    ("", &[""]),
    ("t", &["-top"]),
    ("r", &["-right"]),
    ("b", &["-bottom"]),
    ("l", &["-left"]),
    ("x", &["-left", "-right"]),
    ("y", &["-top", "-bottom"]),
];

#[derive(Clone)]
pub enum Notation {
    /// React's `style`, Emotion's and styled-components' objects: a number is in pixels.
    Plain,
    /// Vue's `:style` and Svelte's `style:`, which add no unit.
    Literal,
    Sx(Arc<Theme>),
}

fn is_unitless(property: &str) -> bool {
    property.starts_with("--") || UNITLESS.split_whitespace().any(|name| name == property)
}

fn is_spacing(property: &str) -> bool {
    property.starts_with("margin") || property.starts_with("padding") || property.ends_with("gap")
}

fn is_size(property: &str) -> bool {
    ["width", "height"].contains(&property.trim_start_matches("min-").trim_start_matches("max-"))
}

fn kebab(key: &str) -> String {
    let spelt = |letter: char| match letter.is_ascii_uppercase() && !key.starts_with("--") {
        true => format!("-{}", letter.to_ascii_lowercase()),
        false => letter.into(),
    };
    key.chars().map(spelt).collect()
}

fn camel(property: &str) -> String {
    let mut words = property.split('-');
    let capitalised = |word: &str| {
        word.chars().take(1).flat_map(char::to_uppercase).chain(word.chars().skip(1)).collect::<String>()
    };
    words.next().map(str::to_owned).into_iter().chain(words.map(capitalised)).collect()
}

/// `sx`'s short keys, each with its properties.
fn short_keys() -> impl Iterator<Item = (String, Vec<String>)> {
    let of = |whole: &'static str| {
        SIDES.iter().map(move |(letter, sides)| {
            (format!("{}{letter}", &whole[..1]), sides.iter().map(|side| format!("{whole}{side}")).collect())
        })
    };
    of("margin").chain(of("padding")).chain([("bgcolor".into(), vec!["background-color".into()])])
}

impl Notation {
    pub fn theme(&self) -> Option<&Theme> {
        if let Self::Sx(theme) = self { Some(theme) } else { None }
    }

    pub fn properties_of(&self, key: &str) -> Vec<String> {
        let short = match key {
            "marginX" | "marginY" | "paddingX" | "paddingY" => {
                format!("{}{}", &key[..1], key[key.len() - 1..].to_lowercase())
            }
            _ => key.into(),
        };
        let known = short_keys().find(|(own, _)| *own == short).filter(|_| self.theme().is_some());
        known.map_or_else(|| vec![kebab(key)], |(_, properties)| properties)
    }

    /// None if no one key sets just these.
    pub fn key_for(&self, properties: &[String], quote: char) -> Option<String> {
        let short = short_keys().find(|(_, own)| own == properties).filter(|_| self.theme().is_some());
        match (short, properties) {
            (Some((key, _)), _) => Some(key),
            (_, [only]) if only.starts_with("--") => Some(quoted(only, quote)),
            (_, [only]) => Some(camel(only)),
            _ => None,
        }
    }

    pub fn css_of_number(&self, property: &str, value: f64) -> Option<String> {
        let px = |value: f64| Some(number(value, 3) + "px");
        match self {
            _ if value == 0.0 || is_unitless(property) => Some(number(value, 4)),
            Self::Literal => None,
            Self::Sx(theme) if is_spacing(property) => px(value * theme.spacing?),
            Self::Sx(_) if is_size(property) && value <= 1.0 => Some(number(value * 100.0, 3) + "%"),
            Self::Sx(_) if property.starts_with("border") || property == "box-shadow" => None,
            _ => px(value),
        }
    }

    /// None for the name of something in the theme.
    pub fn css_of_text(&self, property: &str, text: &str) -> Option<String> {
        let is_word = !text.contains([' ', '(', '#']) && text.starts_with(char::is_alphabetic);
        let is_themed = property.contains("color") || (property == "max-width" && text.len() == 2);
        let is_token = self.theme().is_some() && is_word && (is_themed || text.contains('.'));
        (!is_token).then(|| text.trim_end_matches("!important").trim().into())
    }

    /// A number wherever that compiles to the same.
    pub fn spell(&self, property: &str, value: &str, quote: char) -> String {
        let amount = value.strip_suffix("px").unwrap_or(value).parse::<f64>().ok();
        let unit = self.theme().and_then(|theme| theme.spacing).filter(|_| is_spacing(property));
        let as_number = amount.map(|amount| amount / unit.unwrap_or(1.0)).filter(|amount| {
            let is_same = *amount == 0.0 || self.css_of_number(property, *amount).as_deref() == Some(value);
            is_same && (unit.is_none() || (amount * 4.0).fract() == 0.0)
        });
        as_number.map_or_else(|| quoted(value, quote), |amount| number(amount, 4))
    }
}

pub fn quoted(text: &str, quote: char) -> String {
    format!("{quote}{}{quote}", text.replace('\\', "\\\\").replace(quote, &format!("\\{quote}")))
}
