use pageglass_model::artifact::{Figure, Squeeze};
use pageglass_model::{Category, Need};

use super::{UP_TO, whole_px};
use crate::{Diagnosis, Docs, Evidence, Hit, Rule};

pub static RULE: Rule = Rule {
    name: "layout_squashed",
    category: Category::Layout,
    needs: &[Need::Squeezes],
    diagnosis: Some(Diagnosis::Squashed),
    docs: Docs {
        summary: "An icon, an avatar, a control or a drawn box is squeezed well below the size that it was given.",
        why: "A flex item shrinks unless it is told not to, so long text beside it makes a circle an oval and an icon a speck.",
        silent: "Bars, rules and swatches that share a row, large pictures, logos that scale, an icon fitted to its wrapper, and what has a `min-width` to shrink to.",
        bad: "<p style=\"display: flex\"><svg width=\"24\" height=\"24\">…</svg> A long notice…</p>",
        good: "<p style=\"display: flex\"><svg width=\"24\" height=\"24\" style=\"flex-shrink: 0\">…</svg> A long notice…</p>",
    },
    check: |Evidence { capture, .. }| {
        capture.squeezes.items().iter().filter(|one| is_spoilt(one)).map(hit).collect()
    },
    ..Rule::USUAL
};

/// A thinner box is a rule, and a larger one a column or an illustration.
const SIZES_PX: std::ops::RangeInclusive<f64> = 6.0..=160.0;
const MAX_ICON_PX: f64 = 64.0;
/// A switch is about twice as long as it is thick. A longer box is a bar, which may have any length.
const MAX_LENGTH_RATIO: f64 = 2.5;
const MIN_LOSS_PX: f64 = 2.0;
/// The shares of its size at which a box looks wrong, and at which one does that may be meant to give way.
const SQUEEZED_SHARE: f64 = 0.8;
const CRUSHED_SHARE: f64 = 0.6;
const ROUNDING_PX: f64 = 1.0;

fn is_spoilt(squeeze: &Squeeze) -> bool {
    let &Squeeze { given, shown, across, least, .. } = squeeze;
    let is_compact = SIZES_PX.contains(&given) && given <= across * MAX_LENGTH_RATIO;
    let was_allowed = least > 0.0 && shown <= least + ROUNDING_PX;
    is_compact
        && !was_allowed
        && given - shown >= MIN_LOSS_PX
        && spoilt_share(squeeze).is_some_and(|share| shown <= given * share)
}

/// None for what is meant to take the room that there is.
fn spoilt_share(squeeze: &Squeeze) -> Option<f64> {
    let &Squeeze { figure, given, keeps_shape, is_round, rivals, peers, padding, .. } = squeeze;
    let is_scaled = keeps_shape || figure == Figure::Drawing;
    let is_among_its_like = peers > 0 && peers == rivals;
    match figure {
        _ if is_scaled && given > MAX_ICON_PX => None,
        // With nothing beside it, it was fitted to its wrapper, unless padding took that room.
        _ if rivals == 0 && is_scaled => (padding > 0.0 && !keeps_shape).then_some(CRUSHED_SHARE),
        _ if is_round && !is_scaled => Some(SQUEEZED_SHARE),
        Figure::DrawnBox if is_among_its_like || rivals == 0 => None,
        Figure::Picture if is_among_its_like && given > MAX_ICON_PX => None,
        _ if is_among_its_like || keeps_shape => Some(CRUSHED_SHARE),
        _ => Some(SQUEEZED_SHARE),
    }
}

fn hit(Squeeze { element, pseudo, item, images, is_upright, given, shown, .. }: &Squeeze) -> Hit {
    let (size, lost) = (if *is_upright { "height" } else { "width" }, whole_px(given - shown));
    let part = pseudo.as_ref().map_or(String::new(), |pseudo| format!("has a {pseudo} that "));
    let hit =
        Hit::on(element, format!("{part}is squeezed by {UP_TO}{lost} px of its {size} of {given:.0} px"))
            .subject(format!("{}{}", element.subject, pseudo.as_deref().unwrap_or_default()))
            .expected("it keeps the size that it was given")
            .related([item].into_iter().chain(images))
            .metric(lost, 0.0, "px")
            .data("size", size)
            .data("item", item.selector.as_str());
    let hit = [element].into_iter().chain(images).fold(hit, |hit, one| hit.echo("distorted", &one.subject));
    pseudo.iter().fold(hit, |hit, pseudo| hit.data("pseudo", pseudo.as_str()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::element;

    /// A square of 40 px beside a text.
    fn spoils(shown: f64, adjust: impl FnOnce(&mut Squeeze)) -> bool {
        let mut squeeze = Squeeze {
            element: element("box"),
            pseudo: None,
            item: element("box"),
            images: Vec::new(),
            figure: Figure::DrawnBox,
            is_upright: false,
            given: 40.0,
            shown,
            across: 40.0,
            keeps_shape: false,
            is_round: false,
            least: 0.0,
            rivals: 1,
            peers: 0,
            padding: 0.0,
        };
        adjust(&mut squeeze);
        is_spoilt(&squeeze)
    }

    #[test]
    fn a_box_must_lose_a_fifth_and_have_had_no_leave_to() {
        assert_eq!([0.0, 32.0, 33.0].map(|shown| spoils(shown, |_| ())), [true, true, false]);
        assert!(!spoils(24.0, |one| one.least = 24.0));
    }

    #[test]
    fn bars_may_have_any_length_and_circles_may_not() {
        assert!(!spoils(10.0, |one| one.across = 8.0));
        assert!(!spoils(10.0, |one| (one.rivals, one.peers) = (6, 6)));
        assert!(spoils(10.0, |one| (one.rivals, one.peers, one.is_round) = (6, 6, true)));
    }

    #[test]
    fn an_icon_alone_is_fitted_to_its_wrapper_unless_padding_crushes_it() {
        let alone = |padding| {
            spoils(16.0, |one| (one.figure, one.rivals, one.padding) = (Figure::Drawing, 0, padding))
        };
        assert_eq!([0.0, 24.0].map(alone), [false, true]);
    }
}
