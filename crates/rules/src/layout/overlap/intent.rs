//! Signs that text meets other text, or lies under a box, by design.

use pageglass_model::artifact::{Branch, Contact, Party};

use crate::layout::layering::{Layering, layering_of};

/// A copy that makes a shadow or an outline is no further off.
const MAX_ECHO_OFFSET_PX: f64 = 6.0;
const MAX_WATERMARK_ALPHA: f64 = 0.25;
/// How many times larger than the words on it a numeral or a word in the background is.
const MIN_BACKDROP_SCALE: f64 = 3.0;
const MAX_COUNT_DIGITS: usize = 3;
const MAX_INITIALS: usize = 3;
const ROUND_PERCENT: f64 = 50.0;

pub fn intent_of(contact: &Contact) -> Option<Layering> {
    let Contact { text, partner, layers, reverse_layers, .. } = contact;
    if text.handle == partner.handle {
        return None;
    }
    if is_badge(contact) {
        return Some(Layering::Badge);
    }
    if contact.has_same_words && contact.offset <= MAX_ECHO_OFFSET_PX {
        return Some(Layering::Echo);
    }
    match reverse_layers {
        _ if is_watermark(text) => Some(Layering::Watermark),
        None => layering_of(layers, true),
        Some(_) if is_watermark(partner) || is_backdrop(text, partner) || is_backdrop(partner, text) => {
            Some(Layering::Watermark)
        }
        Some(reverse) => layering_of(layers, false).or_else(|| layering_of(reverse, false)),
    }
}

/// A count on the corner of a control, or a pile of round avatars.
fn is_badge(Contact { text, partner, in_one_control, .. }: &Contact) -> bool {
    let branches = [&text.branch, &partner.branch];
    (*in_one_control && branches.into_iter().any(is_count)) || branches.into_iter().all(is_avatar)
}

fn is_count(Branch { words, is_absolute, .. }: &Branch) -> bool {
    let digits = words.strip_suffix('+').unwrap_or(words);
    *is_absolute
        && (1..=MAX_COUNT_DIGITS).contains(&digits.len())
        && digits.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_avatar(Branch { words, width, corner_radius, .. }: &Branch) -> bool {
    words.encode_utf16().count() <= MAX_INITIALS && *corner_radius >= ROUND_PERCENT.min(width / 2.0)
}

/// Too faint, blurred or slanted to be meant for reading, or declared to be decoration.
fn is_watermark(party: &Party) -> bool {
    party.alpha <= MAX_WATERMARK_ALPHA || party.aria_hidden || party.is_blurred || party.is_slanted
}

fn is_backdrop(large: &Party, small: &Party) -> bool {
    large.is_placed && large.font_px >= small.font_px * MIN_BACKDROP_SCALE
}

#[cfg(test)]
mod tests {
    use pageglass_model::artifact::Layers;

    use super::*;
    use crate::testing::{contact, layers};

    fn of(adjust: impl FnOnce(&mut Contact)) -> Option<Layering> {
        let mut contact = contact("title", "date");
        adjust(&mut contact);
        intent_of(&contact)
    }

    #[test]
    fn two_plain_texts_have_no_excuse_and_nor_have_the_lines_of_one() {
        assert_eq!(of(|_| ()), None);
        let own_lines = Contact { has_same_words: true, offset: 0.0, ..contact("title", "title") };
        assert_eq!(intent_of(&own_lines), None);
    }

    #[test]
    fn a_badge_is_a_short_count_on_its_own_control() {
        let badge = |(words, in_one_control): (&str, bool)| {
            of(|contact| {
                (contact.partner.branch.words, contact.partner.branch.is_absolute) = (words.into(), true);
                contact.in_one_control = in_one_control;
            })
        };
        assert_eq!([("3", true), ("999+", true)].map(badge), [Some(Layering::Badge); 2]);
        assert_eq!([("3", false), ("2024", true), ("New", true), ("+", true)].map(badge), [None; 4]);
    }

    #[test]
    fn avatars_are_round_and_have_initials() {
        let pile = |(words, corner_radius): (&str, f64)| {
            let branch = Branch { words: words.into(), corner_radius, width: 40.0, ..Branch::default() };
            of(|contact| (contact.text.branch, contact.partner.branch) = (branch.clone(), branch))
        };
        assert_eq!(
            [("AB", 20.0), ("AB", 8.0), ("Anna", 20.0)].map(pile),
            [Some(Layering::Badge), None, None]
        );
    }

    #[test]
    fn an_echo_lies_on_its_original() {
        let copy = |offset| of(|contact| (contact.has_same_words, contact.offset) = (true, offset));
        assert_eq!([6.0, 7.0].map(copy), [Some(Layering::Echo), None]);
    }

    #[test]
    fn a_faint_text_is_a_watermark_and_a_faint_cover_is_not() {
        let faint = |alpha| of(|contact| contact.partner.alpha = alpha);
        assert_eq!([0.25, 0.3].map(faint), [Some(Layering::Watermark), None]);
        assert_eq!(of(|contact| (contact.partner.aria_hidden, contact.reverse_layers) = (true, None)), None);
        let slanted = of(|contact| (contact.text.is_slanted, contact.reverse_layers) = (true, None));
        assert_eq!(slanted, Some(Layering::Watermark));
    }

    #[test]
    fn a_numeral_behind_a_title_is_far_larger_and_placed_there() {
        let numeral = |given| of(|contact| (contact.text.font_px, contact.text.is_placed) = given);
        let found = [(48.0, true), (47.0, true), (48.0, false)].map(numeral);
        assert_eq!(found, [Some(Layering::Watermark), None, None]);
    }

    #[test]
    fn either_text_may_be_the_popup() {
        let menu = Layers { has_popup: true, ..layers() };
        assert_eq!(of(|contact| contact.layers = menu.clone()), Some(Layering::Popup));
        assert_eq!(of(|contact| contact.reverse_layers = Some(menu)), Some(Layering::Popup));
    }
}
