//! Utility classes, Tailwind's or a framework's helpers: what they can say, and where an element gets them.

pub(crate) mod applied;
mod change;
mod colors;
mod config;
mod name;
mod site;
mod spelling;
mod theme;
mod writing;

use std::collections::HashMap;

use pageglass_model::media;
use pageglass_page::experiment::{Declarations, Utilities};
pub(crate) use site::Site;
use theme::Theme;
use url::Url;

use crate::tree::Tree;

/// No build that looks at the markup keeps so many.
const MAX_CHOSEN_CLASSES: usize = 20_000;

#[derive(Default)]
struct Served {
    query: String,
    declarations: Declarations,
}

/// The classes that one document can be given.
#[derive(Default)]
pub struct Vocabulary {
    /// Tailwind's, or 0.
    version: u8,
    prefix: String,
    root_px: f64,
    /// A build makes whichever class the markup uses. Otherwise there are only those that are served.
    is_open: bool,
    served: HashMap<String, Served>,
    theme: Theme,
}

impl Vocabulary {
    pub(crate) fn of(utilities: Utilities, tree: &Tree, is_own: impl Fn(&Url) -> bool) -> Self {
        let Utilities { version, prefix, root_px, classes, sheets } = utilities;
        let mut served = HashMap::<String, Served>::new();
        for class in classes {
            // A later rule of one class is for the browsers that support more.
            let known =
                served.entry(class.name).or_insert(Served { query: class.query, ..Served::default() });
            known.declarations.retain(|(old, _)| class.declarations.iter().all(|(new, _)| new != old));
            known.declarations.extend(class.declarations);
        }
        let theme = if version > 0 { Theme::of(tree, version, &prefix) } else { Theme::default() };
        let is_rebuilt = |sheet: &Option<String>| match sheet.as_deref().map(Url::parse) {
            Some(Ok(url)) => is_own(&url) && !is_kept(tree, url.path()),
            _ => true,
        };
        let is_open =
            theme.is_installed && served.len() < MAX_CHOSEN_CLASSES && sheets.iter().any(is_rebuilt);
        Self { version, prefix, root_px: if root_px > 0.0 { root_px } else { 16.0 }, is_open, served, theme }
    }

    pub fn is_open(&self) -> bool {
        self.is_open
    }

    /// The widths at which Tailwind's variants start.
    pub fn screens(&self) -> impl Iterator<Item = u32> {
        let is_served = |name: &str| self.served.keys().any(|class| class.starts_with(&format!("{name}:")));
        self.named_screens().filter(move |(name, _)| self.is_open || is_served(name)).map(|(_, px)| px)
    }

    fn named_screens(&self) -> impl Iterator<Item = (&str, u32)> {
        let width = |(name, value)| Some((name, media::pixels(value)?.ceil() as u32));
        self.theme.scale("breakpoint").filter_map(width)
    }

    /// None for what is no plain length.
    fn px(&self, length: &str) -> Option<f64> {
        match length.strip_suffix("rem") {
            Some(number) => Some(number.parse::<f64>().ok()? * self.root_px),
            None => length.strip_suffix("px").or((length == "0").then_some(length))?.parse().ok(),
        }
    }
}

/// Whether the project keeps this sheet as Tailwind once made it.
fn is_kept(tree: &Tree, path: &str) -> bool {
    let mut files = tree.ending_like(path).into_iter().filter_map(|path| tree.read(&path));
    files.any(|file| !theme::is_entry(&file.text))
}

#[cfg(test)]
mod tests;
