//! The controls that opened nothing at any width.

use std::collections::{BTreeMap, HashSet};

use pageglass_page::explorer::Opener;

const MAX_NAMED: usize = 8;

#[derive(Default)]
pub struct Misses {
    /// By selector: its words, and why.
    missed: BTreeMap<String, (String, &'static str)>,
    opened: HashSet<String>,
}

impl Misses {
    /// `has_opened` is None if the control could not be aimed at.
    pub fn add(&mut self, opener: &Opener, has_opened: Option<bool>) {
        let selector = opener.element.selector.clone();
        let reason = match has_opened {
            Some(true) => return self.opened.extend([selector]),
            None => "it cannot be clicked",
            Some(false) if opener.is_link => "a link is only hovered",
            Some(false) => "nothing came up",
        };
        // One that declares nothing has promised nothing.
        if !opener.is_guess {
            self.missed.entry(selector).or_insert((opener.words.clone(), reason));
        }
    }

    pub fn note(&self) -> Option<String> {
        let never = self.missed.iter().filter(|(selector, _)| !self.opened.contains(*selector));
        let mut told: Vec<String> =
            never.map(|(_, (words, reason))| format!("{words:?} ({reason})")).collect();
        told.dedup();
        let more = told.len().saturating_sub(MAX_NAMED);
        told.truncate(MAX_NAMED);
        told.extend((more > 0).then(|| format!("and {more} more")));
        (!told.is_empty()).then(|| format!("could not open {}", told.join(", ")))
    }
}
