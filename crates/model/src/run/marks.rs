//! What a page is known by at an address where it has not been seen.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::identity::Identity;
use crate::visual::Layout;

const SAMPLE: usize = 64;

/// Hashes only, so that they can be committed.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Marks {
    title: Option<u16>,
    heading: Option<u16>,
    /// How many different words, ids and classes it has, and the lowest of their hashes.
    words: usize,
    sample: BTreeSet<u16>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Likeness {
    Other,
    Doubtful,
    Same,
}

fn hash(text: &str) -> u16 {
    let digest = Sha256::digest(text.to_lowercase());
    u16::from_le_bytes([digest[0], digest[1]])
}

impl Marks {
    pub fn of(identity: &Identity, layout: &Layout) -> Self {
        let texts =
            layout.parts.iter().flat_map(|part| part.text.split(|letter: char| !letter.is_alphabetic()));
        let names = layout.parts.iter().flat_map(|part| part.name.split(['.', '#']).skip(1));
        let words: BTreeSet<&str> = texts.chain(names).filter(|word| !word.is_empty()).collect();
        let hashes: BTreeSet<u16> = words.into_iter().map(hash).collect();
        let [title, heading] =
            [&identity.title, &identity.heading].map(|text| (!text.is_empty()).then(|| hash(text)));
        Self { title, heading, words: hashes.len(), sample: hashes.into_iter().take(SAMPLE).collect() }
    }

    /// The share of their words that both have, as far as the samples tell.
    pub fn overlap(&self, other: &Self) -> f64 {
        let lowest: Vec<&u16> = self.sample.union(&other.sample).take(SAMPLE).collect();
        let shared = lowest.iter().filter(|word| self.sample.contains(word) && other.sample.contains(word));
        shared.count() as f64 / lowest.len().max(1) as f64
    }

    /// An error page is short, and has nothing in common with the page that it stands in for.
    pub fn may_stand_in_for(&self, other: &Self) -> bool {
        self.words * 3 < other.words
    }

    /// The more its title and heading agree, the fewer of its words have to.
    pub fn likeness_to(&self, earlier: &Self) -> Likeness {
        let agrees = |own: Option<u16>, other| own.is_some() && own == other;
        let (title, heading) = (agrees(self.title, earlier.title), agrees(self.heading, earlier.heading));
        let has_no_heading = self.heading.or(earlier.heading).is_none();
        let (same_from, doubtful_from) = match (title, heading) {
            _ if self == earlier => return Likeness::Same,
            (false, false) if earlier.words == 0 => return Likeness::Doubtful,
            _ if earlier.words == 0 => return Likeness::Same,
            (true, true) => (0.15, 0.0),
            (true, false) if has_no_heading => (0.3, 0.0),
            (true, false) => (0.5, 0.0),
            (false, true) => (0.9, 0.3),
            (false, false) => (0.9, 0.75),
        };
        match self.overlap(earlier) {
            share if share >= same_from => Likeness::Same,
            share if share >= doubtful_from || self.may_stand_in_for(earlier) => Likeness::Doubtful,
            _ => Likeness::Other,
        }
    }
}

#[cfg(test)]
mod tests {
    use std::ops::Range;

    use super::*;
    use crate::visual::Part;

    fn page(title: &str, heading: &str, words: Range<u32>) -> Marks {
        let word = |number: u32| number.to_string().bytes().map(|digit| char::from(digit + 49)).collect();
        let parts = words.map(|number| Part { text: word(number), ..Part::default() }).collect();
        let identity = Identity { title: title.into(), heading: heading.into(), ..Identity::default() };
        Marks::of(&identity, &Layout { parts, ..Layout::default() })
    }

    #[test]
    fn an_edit_keeps_a_page_the_same_and_only_a_stranger_is_another() {
        let shop = page("Shop", "Plans", 0..500);
        for (now, likeness) in [
            (page("Shop", "Plans", 200..700), Likeness::Same),
            (page("Store", "Prices", 2..502), Likeness::Same),
            (page("Shop", "Prices", 50..550), Likeness::Same),
            (page("Store", "Plans", 100..600), Likeness::Doubtful),
            (page("Shop", "Notes", 900..1400), Likeness::Doubtful),
            (page("Error", "Sorry", 900..910), Likeness::Doubtful),
            (page("Blog", "Notes", 400..900), Likeness::Other),
        ] {
            assert_eq!(now.likeness_to(&shop), likeness, "{}", now.overlap(&shop));
        }
    }
}
