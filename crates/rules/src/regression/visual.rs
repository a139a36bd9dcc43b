use pageglass_model::visual::{Change, Difference};
use pageglass_model::{Category, Need, Origin, Severity};

use crate::{Docs, Evidence, Hit, Rule};

pub static RULE: Rule = Rule {
    name: "visual_regression",
    category: Category::Regression,
    severity: Severity::Warning,
    rises_to: Some(Severity::Critical),
    needs: &[Need::Visual],
    docs: Docs {
        summary: "The page looks other than its approved baseline: a warning from 0.1% of its pixels, critical from 5%, and info below.",
        why: "A change in one place often shows in another that nobody looked at.",
        silent: "A page with no baseline. Anti-aliasing, masked and self-changing elements, and what only moved down. A baseline from another platform or browser version that differs is listed as not checked.",
        bad: ".buy { padding: 12px } /* approved with 8px */",
        good: ".buy { padding: 8px }",
    },
    check,
    ..Rule::USUAL
};

const MAX_CHANGES: usize = 10;
const MAX_TOLD_PROPERTIES: usize = 4;

const USUAL_PERCENT: f64 = 0.1;

fn check(Evidence { capture, settings, .. }: &Evidence) -> Vec<Hit> {
    let Some(difference) = capture.visual.value() else { return Vec::new() };
    let limit = settings.thresholds.visual_percent.unwrap_or(USUAL_PERCENT);
    let severity = match difference.percent {
        percent if percent < limit => Severity::Info,
        percent if percent < crate::visual::critical_percent(settings) => Severity::Warning,
        _ => Severity::Critical,
    };
    // One cause may show in many places, and is critical once.
    let severities = [severity].into_iter().chain(std::iter::repeat(severity.min(Severity::Warning)));
    let as_told = |(hit, severity): (Hit, Severity)| {
        hit.severity(severity).expected("the approved picture; `approve` accepts the new one")
    };
    let least = settings.thresholds.visual_change_pixels.unwrap_or_default();
    let large = difference.changes.iter().take_while(|change| change.pixels as f64 >= least).count();
    // Small changes that together pass the limit are still a regression.
    let told = large.max((severity > Severity::Info).into());
    hits(difference, limit).take(told).zip(severities).map(as_told).collect()
}

/// One for each of the largest changes. Each has the whole picture's share as its metric.
pub(super) fn hits(difference: &Difference, limit: f64) -> impl Iterator<Item = Hit> {
    let untold = difference.changes.len().saturating_sub(MAX_CHANGES);
    difference.changes.iter().take(MAX_CHANGES).map(move |change| {
        let hit = Hit::about(&change.element.subject, message(change))
            .at(Some(&change.element))
            .group(format!("{} {:?}", change.element.shape, change.what))
            .metric(difference.percent, limit, "percent")
            .data("changes", change.what.clone())
            .data("shift_px", change.shift)
            .data("pixels", change.pixels)
            .data("diff_pixels", difference.pixels)
            .data("diff_percent", difference.percent)
            .data("smaller_changes", untold);
        Hit { origin: Origin::ScreenshotDiff, ..hit }
    })
}

fn message(Change { element, what, alike, shift, .. }: &Change) -> String {
    let others = if *alike > 0 { format!(" and {alike} more") } else { String::new() };
    let mut told = what[..what.len().min(MAX_TOLD_PROPERTIES)].join(", ");
    if what.len() > MAX_TOLD_PROPERTIES {
        told += &format!(" and {} more", what.len() - MAX_TOLD_PROPERTIES);
    }
    if *shift != 0.0 {
        told += &format!("; all below moved {} px{}", shift.abs(), if *shift < 0.0 { " up" } else { "" });
    }
    format!("{}{others}: {told}", element.label)
}

#[cfg(test)]
mod tests {
    use pageglass_model::{Artifact, Capture, Settings};

    use super::*;
    use crate::testing::{capture_at, element};

    fn told(percent: f64, least: f64) -> usize {
        let change =
            |(id, pixels)| Change { element: element(id), what: Vec::new(), alike: 0, shift: 0.0, pixels };
        let changes = [("large", 100), ("small", 10)].map(change).into();
        let visual = Artifact::Present(Difference { pixels: 110, percent, changes });
        let mut settings = Settings::default();
        settings.thresholds.visual_change_pixels = Some(least);
        check(&Evidence { capture: &Capture { visual, ..capture_at(375) }, others: &[], settings: &settings })
            .len()
    }

    #[test]
    fn small_changes_are_left_out_but_never_hide_a_regression() {
        assert_eq!([told(1.0, 0.0), told(1.0, 24.0), told(1.0, 500.0), told(0.01, 500.0)], [2, 1, 1, 0]);
    }
}
