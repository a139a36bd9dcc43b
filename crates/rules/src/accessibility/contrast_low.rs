use pageglass_model::artifact::{ColorPair, TextColors};
use pageglass_model::{Category, Need, Settings, Severity};

use crate::{Diagnosis, Docs, Evidence, Hit, Rule, Trait};

/// One stretch in so many may fail.
const STRETCHES_PER_SPECK: usize = 10;
/// WCAG lets a logo have any colour. With less than this it is not there at all.
const MIN_LOGO_CONTRAST: f64 = 1.3;

pub static RULE: Rule = Rule {
    name: "contrast_low",
    category: Category::Accessibility,
    severity: Severity::Warning,
    wcag: &["1.4.3"],
    act: &["afw4f7", "09o5cg"],
    needs: &[Need::TextColors],
    diagnosis: Some(Diagnosis::Contrast),
    traits: &[Trait::GuardsFixes],
    docs: Docs {
        summary: "Text has less than 4.5:1 contrast (3:1 from 24 px, or 18.66 px bold) with what is painted behind it.",
        why: "People with low vision, and anyone in sunlight, cannot read it. Where the backdrop is not provably one colour, it is read from pixels, letter by letter, and the worst tenth decides. Words in `::before` and `::after` count, as does what would be typed into an empty field. `--wcag aaa` asks for 7:1 and 4.5:1.",
        silent: "Disabled controls and their labels, hidden text, symbols and icon fonts, which contrast_icon_low judges, the end of a deliberate fade, and content behind a modal.",
        bad: "<p style=\"color: #fff; background: linear-gradient(#fde, #def)\">Sale</p>",
        good: "<p style=\"color: #222; background: linear-gradient(#fde, #def)\">Sale</p>",
    },
    check,
    ..Rule::USUAL
};

fn check(Evidence { capture, settings, .. }: &Evidence) -> Vec<Hit> {
    let texts = capture.text_colors.items().iter().filter(|text| text.icon.is_none());
    texts.filter_map(|text| hit(text, settings)).collect()
}

/// One bright speck of a photograph does not fail a sentence, but a pale end of a gradient does.
pub(super) fn deciding_pair(pairs: &[ColorPair]) -> Option<ColorPair> {
    let mut sorted = pairs.to_vec();
    sorted.sort_by(|one, two| one.contrast().total_cmp(&two.contrast()));
    sorted.get(sorted.len() / STRETCHES_PER_SPECK).copied()
}

/// For a text or an icon.
pub(crate) fn hit(text: &TextColors, settings: &Settings) -> Option<Hit> {
    let (pair, limit) = (deciding_pair(&text.pairs)?, text.min_contrast(settings));
    let is_meant = match text.icon {
        Some(icon) => icon.is_logo && pair.contrast() >= MIN_LOGO_CONTRAST,
        None => text.aria_hidden && pair.ink == pair.paper,
    };
    if pair.contrast() >= limit || is_meant {
        return None;
    }
    // Rounding 4.499 up would print a pass.
    let ratio = (pair.contrast() * 100.0).floor() / 100.0;
    let ColorPair { ink, paper } = pair;
    let has = match (text.icon, &text.pseudo) {
        (Some(_), _) => "has only an icon, with".to_owned(),
        (_, Some(pseudo)) => format!("has text in {pseudo} with"),
        _ if text.is_untyped => "shows what is typed with".to_owned(),
        _ => "has".to_owned(),
    };
    let hit = Hit::on(&text.element, format!("{has} contrast {ratio}:1 ({ink} on {paper})"))
        .expected(format!("at least {limit}:1"))
        .group(if text.from_pixels {
            format!("{} {}", text.declared, text.element.shape)
        } else {
            format!("{ink} {paper}")
        })
        .metric(ratio, limit, "ratio")
        .data("foreground", ink.to_string())
        .data("background", paper.to_string())
        .data("measured", if text.from_pixels { "pixels" } else { "styles" });
    if text.icon.is_some() {
        return Some(hit);
    }
    let hit = hit.data("large_text", text.large);
    let meets_aa = pair.contrast() >= Settings::default().min_contrast(text.large);
    Some(if meets_aa { hit.criteria(&["1.4.6"], &["09o5cg"]) } else { hit })
}

#[cfg(test)]
mod tests {
    use pageglass_model::color::Rgb;

    use super::*;
    use crate::testing::element;

    fn ratio_on(papers: &[u8], ink: u8, large: bool) -> Option<f64> {
        let pairs =
            papers.iter().map(|&paper| ColorPair { ink: Rgb([ink; 3]), paper: Rgb([paper; 3]) }).collect();
        let text = TextColors {
            element: element("t"),
            large,
            pairs,
            from_pixels: true,
            declared: String::new(),
            aria_hidden: false,
            pseudo: None,
            is_untyped: false,
            icon: None,
        };
        Some(hit(&text, &Settings::default())?.metric?.value)
    }

    #[test]
    fn the_limit_is_exact_and_lower_for_large_text() {
        assert_eq!(ratio_on(&[255], 0x77, false), Some(4.47));
        assert_eq!(ratio_on(&[255], 0x76, false), None);
        assert_eq!(ratio_on(&[255], 0x77, true), None);
    }

    #[test]
    fn a_speck_passes_and_a_stretch_fails() {
        let backdrop = |pale: usize| [vec![255; pale], vec![0; 30 - pale]].concat();
        assert_eq!(ratio_on(&backdrop(2), 255, false), None);
        assert_eq!(ratio_on(&backdrop(5), 255, false), Some(1.0));
    }
}
