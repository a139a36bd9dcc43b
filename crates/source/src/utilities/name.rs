//! The parts of a class's name, and of the properties that it sets.

use super::Vocabulary;
use crate::notation::parts;

/// Such as `md:hover:!w-4`.
#[derive(Debug, Clone, Default)]
pub struct Name {
    /// The width that it starts at.
    pub from: u32,
    /// Its other variants, each with its colon.
    pub variants: String,
    /// Without the project's prefix.
    pub base: String,
    pub is_important: bool,
}

impl Vocabulary {
    pub(super) fn read_name(&self, class: &str) -> Name {
        if self.version == 0 {
            let query = self.served.get(class).map_or("", |served| &served.query);
            let from = pageglass_model::media::boundaries(query).first().copied();
            return match from.filter(|_| query.contains("min-width") && !query.contains(" and ")) {
                Some(from) => Name { from, base: class.into(), ..Name::default() },
                None => Name { variants: query.into(), base: class.into(), ..Name::default() },
            };
        }
        let class = class.strip_prefix(&self.prefix).filter(|_| self.version > 3).unwrap_or(class);
        let mut words: Vec<&str> =
            parts(class, 0..class.len(), ":").into_iter().map(|at| &class[at]).collect();
        let last = words.pop().unwrap_or_default();
        let mut name = Name { base: last.trim_matches('!').into(), ..Name::default() };
        name.is_important = name.base != last;
        if self.version == 3 {
            name.base = name.base.replacen(&self.prefix, "", 1);
        }
        for word in words {
            let named = self.named_screens().find(|(screen, _)| *screen == word).map(|(_, px)| px);
            match named.or_else(|| word.strip_prefix("min-[")?.strip_suffix("px]")?.parse().ok()) {
                Some(px) => name.from = px,
                None => name.variants += &format!("{word}:"),
            }
        }
        name
    }

    /// None if the page cannot have such a class.
    pub(super) fn write_name(&self, Name { from, variants, base, is_important }: &Name) -> Option<String> {
        let screen = match self.screen_at(*from) {
            _ if *from == 0 => String::new(),
            Some(screen) => format!("{screen}:"),
            None => format!("min-[{from}px]:"),
        };
        let (prefix, mark) = (&self.prefix, if *is_important { "!" } else { "" });
        let class = match base.strip_prefix('-') {
            _ if self.version > 3 => format!("{prefix}{screen}{variants}{base}{mark}"),
            Some(positive) => format!("{screen}{variants}{mark}-{prefix}{positive}"),
            None if base.starts_with('[') => format!("{screen}{variants}{mark}{base}"),
            None => format!("{screen}{variants}{mark}{prefix}{base}"),
        };
        (self.is_open || self.served.contains_key(&class)).then_some(class)
    }

    pub(super) fn screen_at(&self, width: u32) -> Option<&str> {
        self.named_screens().find(|(_, px)| *px == width).map(|(name, _)| name)
    }

    /// The variant for what is narrower than this.
    pub(super) fn below(&self, width: u32) -> String {
        match self.screen_at(width) {
            Some(screen) => format!("max-{screen}:"),
            // Tailwind 3 includes the width that it names.
            None => format!("max-[{}px]:", width.saturating_sub(u32::from(self.version == 3))),
        }
    }

    /// The class that beats the others on its element, wherever the sheet has it.
    pub(super) fn forced(&self, class: &str) -> Option<String> {
        self.write_name(&Name { is_important: true, ..self.read_name(class) }).filter(|_| self.version > 0)
    }
}

/// For text that is written from left to right.
pub fn longhands(property: &str) -> Vec<String> {
    let (stem, side) = property.split_once('-').unwrap_or((property, ""));
    let sides = match side {
        "" => "top right bottom left",
        "inline" => "left right",
        "block" => "top bottom",
        "inline-start" => "left",
        "inline-end" => "right",
        "block-start" => "top",
        "block-end" => "bottom",
        side => side,
    };
    let all = match property {
        _ if stem == "margin" || stem == "padding" => {
            return sides.split(' ').map(|side| format!("{stem}-{side}")).collect();
        }
        _ if stem == "inset" => sides,
        "overflow" => "overflow-x overflow-y",
        "gap" => "row-gap column-gap",
        "flex" => "flex-grow flex-shrink flex-basis",
        "white-space" => "white-space-collapse text-wrap-mode",
        "text-wrap" => "text-wrap-mode",
        "outline" => "outline-style outline-width outline-color",
        "background" => "background-color",
        other => other,
    };
    all.split(' ').map(Into::into).collect()
}
