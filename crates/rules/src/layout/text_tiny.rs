use pageglass_model::artifact::SmallText;
use pageglass_model::{Category, Need, Severity};

use crate::{Diagnosis, Docs, Evidence, Hit, Rule};

const SCALE_TOLERANCE: f64 = 0.001;

pub static RULE: Rule = Rule {
    name: "text_tiny",
    category: Category::Layout,
    severity: Severity::Warning,
    needs: &[Need::SmallText],
    diagnosis: Some(Diagnosis::TextSize),
    docs: Docs {
        summary: "Text is painted under 12 px, counting transforms, zoom and SVG scaling.",
        why: "Many people cannot read it without zooming.",
        silent: "Superscripts, subscripts, ruby, symbols, icon fonts and hidden text.",
        bad: "<p style=\"font-size: 16px; transform: scale(.5)\">Terms apply.</p>",
        good: "<p style=\"font-size: 12px\">Terms apply.</p>",
    },
    check,
    ..Rule::USUAL
};

fn check(Evidence { capture, settings, .. }: &Evidence) -> Vec<Hit> {
    let limit = settings.min_text_px();
    let hit = |SmallText { element, font_px, scale, .. }: &SmallText| {
        // 0.75em of 16px may compute to 11.9999.
        let painted = (font_px * scale * 10.0 + 0.1).floor() / 10.0;
        let scaling = if (scale - 1.0).abs() > SCALE_TOLERANCE {
            format!(" ({font_px} px scaled by {scale:.2})")
        } else {
            String::new()
        };
        (painted < limit).then(|| {
            Hit::on(element, format!("is painted at {painted} px{scaling}"))
                .expected(format!("at least {limit} px"))
                .group(painted.to_string())
                .metric(painted, limit, "px")
                .data("font_px", *font_px)
                .data("scale", *scale)
        })
    };
    capture.small_text.items().iter().filter_map(hit).collect()
}
