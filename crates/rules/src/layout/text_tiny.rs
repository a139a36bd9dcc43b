use pageglass_model::artifact::SmallText;
use pageglass_model::{Category, Need, Severity};

use crate::{Diagnosis, Docs, Evidence, Hit, Rule};

const SCALE_TOLERANCE: f64 = 0.001;
/// Badges, captions and axes are often set from this size on, by design.
const MIN_USUAL_PX: f64 = 10.0;

pub static RULE: Rule = Rule {
    name: "text_tiny",
    category: Category::Layout,
    severity: Severity::Warning,
    needs: &[Need::SmallText],
    diagnosis: Some(Diagnosis::TextSize),
    docs: Docs {
        summary: "Text is painted under 10 px (warning) or 12 px (info), counting transforms, zoom and SVG scaling.",
        why: "Many people cannot read it without zooming. Words in `::before` and `::after` count. All text under a configured `min_text_px` is a warning.",
        silent: "Superscripts, subscripts, ruby, symbols, list markers, icon fonts and hidden text.",
        bad: "<p style=\"font-size: 16px; transform: scale(.5)\">Terms apply.</p>",
        good: "<p style=\"font-size: 12px\">Terms apply.</p>",
    },
    check,
    ..Rule::USUAL
};

fn check(Evidence { capture, settings, .. }: &Evidence) -> Vec<Hit> {
    let limit = settings.min_text_px();
    let warning_limit = settings.thresholds.min_text_px.unwrap_or(MIN_USUAL_PX);
    let hit = |SmallText { element, font_px, scale, pseudo }: &SmallText| {
        // 0.75em of 16px may compute to 11.9999.
        let painted = (font_px * scale * 10.0 + 0.1).floor() / 10.0;
        let scaling = if (scale - 1.0).abs() > SCALE_TOLERANCE {
            format!(" ({font_px} px scaled by {scale:.2})")
        } else {
            String::new()
        };
        (painted < limit).then(|| {
            let hit = match pseudo {
                None => Hit::on(element, format!("is painted at {painted} px{scaling}")),
                Some(pseudo) => Hit::on(element, format!("has text in {pseudo} at {painted} px{scaling}"))
                    .subject(format!("{}{pseudo}", element.subject))
                    .data("pseudo", pseudo.as_str()),
            };
            hit.severity(if painted < warning_limit { Severity::Warning } else { Severity::Info })
                .expected(format!("at least {limit} px"))
                .group(painted.to_string())
                .metric(painted, limit, "px")
                .data("font_px", *font_px)
                .data("scale", *scale)
        })
    };
    capture.small_text.items().iter().filter_map(hit).collect()
}

#[cfg(test)]
mod tests {
    use pageglass_model::{Artifact, Capture, Settings};

    use super::*;
    use crate::testing::{capture_at, element};

    fn severity(font_px: f64, own_limit: Option<f64>) -> Option<Severity> {
        let text = SmallText { element: element("t"), font_px, scale: 1.0, pseudo: None };
        let capture = &Capture { small_text: Artifact::Present(vec![text]), ..capture_at(375) };
        let mut settings = Settings::default();
        settings.thresholds.min_text_px = own_limit;
        check(&Evidence { capture, others: &[], settings: &settings }).pop()?.severity
    }

    #[test]
    fn from_10_px_it_is_info_unless_the_limit_was_configured() {
        let (warning, info) = (Some(Severity::Warning), Some(Severity::Info));
        assert_eq!([9.9, 10.0, 11.9, 12.0].map(|px| severity(px, None)), [warning, info, info, None]);
        assert_eq!([11.0, 12.0].map(|px| severity(px, Some(12.0))), [warning, None]);
        assert_eq!([7.0, 9.0].map(|px| severity(px, Some(8.0))), [warning, None]);
    }
}
