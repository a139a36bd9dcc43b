use pageglass_model::artifact::{ColorPair, TextColors};
use pageglass_model::{Category, Need, Severity};

use super::contrast_low::deciding_pair;
use crate::{Docs, Evidence, Hit, Rule};

pub static RULE: Rule = Rule {
    name: "a11y_colorblind_risk",
    category: Category::Accessibility,
    severity: Severity::Info,
    needs: &[Need::TextColors],
    docs: Docs {
        summary: "Text has enough contrast, but not under simulated protanopia or deuteranopia.",
        why: "About one man in twelve sees reds or greens darker or paler than WCAG's formula assumes.",
        silent: "What contrast_low reports, and colours that fall short by less than a tenth.",
        bad: "<p style=\"color: #f00; background: #000\">Sold out</p>",
        good: "<p style=\"color: #ff9a8a; background: #000\">Sold out</p>",
    },
    check,
    ..Rule::USUAL
};

fn check(Evidence { capture, settings, .. }: &Evidence) -> Vec<Hit> {
    let hit = |text: &TextColors| {
        let (pair @ ColorPair { ink, paper }, limit) =
            (deciding_pair(&text.pairs)?, settings.min_contrast(text.large));
        let (ratio, kind) = pair.colorblind_loss(limit)?;
        let ratio = (ratio * 100.0).floor() / 100.0;
        let hit = Hit::on(&text.element, format!("has contrast {ratio}:1 under {kind} ({ink} on {paper})"))
            .expected(format!("at least {limit}:1"))
            .group(format!("{ink} {paper}"))
            .metric(ratio, limit, "ratio");
        Some(
            hit.data("color_type", kind)
                .data("foreground", ink.to_string())
                .data("background", paper.to_string()),
        )
    };
    capture.text_colors.items().iter().filter(|text| text.icon.is_none()).filter_map(hit).collect()
}
