use pageglass_model::artifact::{Neighbour, Target};
use pageglass_model::{Category, Need, Rect, Severity, WcagLevel};

use crate::{Diagnosis, Docs, Evidence, Hit, Rule, Trait};

pub static RULE: Rule = Rule {
    name: "tap_target_small",
    category: Category::Accessibility,
    severity: Severity::Warning,
    wcag: &["2.5.8"],
    needs: &[Need::Targets],
    diagnosis: Some(Diagnosis::TargetSize),
    traits: &[Trait::GuardsFixes],
    docs: Docs {
        summary: "A target is under 24 px and too close to another one. With `--wcag aaa`: any target under 44 px.",
        why: "A finger or an unsteady hand hits the wrong one.",
        silent: "Targets in a sentence, well-spaced or covered ones, unstyled native controls, and those with a large label or a large link to the same place.",
        bad: "<button style=\"width: 16px\">‹</button><button style=\"width: 16px\">›</button>",
        good: "<button style=\"min-width: 24px; min-height: 24px\">‹</button><button style=\"min-width: 24px; min-height: 24px\">›</button>",
    },
    check,
    ..Rule::USUAL
};

const ENHANCED_PX: f64 = 44.0;
/// Layout rounds to fractions of a pixel.
const TOLERANCE_PX: f64 = 0.05;

fn check(Evidence { capture, settings, .. }: &Evidence) -> Vec<Hit> {
    let limit = settings.min_target_px();
    let hit = |target: &Target| {
        let crowding = target.neighbours.iter().find(|neighbour| crowds(target.area, neighbour, limit));
        let (width, height) = (tenths(target.area.width), tenths(target.area.height));
        let hit = |suffix: &str| {
            Hit::on(&target.element, format!("is {width}×{height} px{suffix}")).metric(
                width.min(height),
                limit,
                "px",
            )
        };
        // Only the 24 px criterion lets room around a target make up for its size.
        match (if limit >= ENHANCED_PX { WcagLevel::Aaa } else { settings.wcag }, crowding) {
            (WcagLevel::Aa, None) => None,
            (WcagLevel::Aa, Some(neighbour)) => {
                let hit =
                    hit(", too close to the next target").data("neighbour", neighbour.selector.as_str());
                Some(hit.expected(format!("{limit}×{limit} px, or that much room around its centre")))
            }
            (WcagLevel::Aaa, _) => {
                Some(hit("").expected(format!("{limit}×{limit} px")).criteria(&["2.5.5"], &["gi8qkf"]))
            }
        }
    };
    let is_exempt = |target: &Target| target.in_sentence || target.native_size || target.has_equivalent;
    capture.targets.items().iter().filter(|target| !is_exempt(target)).filter_map(hit).collect()
}

fn tenths(px: f64) -> f64 {
    (px * 10.0).floor() / 10.0
}

/// WCAG's spacing test: a circle on the target may touch no other target, nor another small one's circle.
fn crowds(target: Rect, neighbour: &Neighbour, diameter: f64) -> bool {
    let center = target.center();
    let touches_it =
        neighbour.lines.iter().any(|line| line.distance_to(center) < diameter / 2.0 - TOLERANCE_PX);
    let is_small = neighbour.area.width.min(neighbour.area.height) < diameter - TOLERANCE_PX;
    let (x, y) = neighbour.area.center();
    touches_it || (is_small && (x - center.0).hypot(y - center.1) < diameter - TOLERANCE_PX)
}

#[cfg(test)]
mod tests {
    use super::*;

    const ICON: Rect = Rect::new(0.0, 0.0, 18.0, 18.0);

    fn neighbour(area: Rect, lines: &[Rect]) -> Neighbour {
        Neighbour { selector: String::new(), area, lines: lines.into() }
    }

    #[test]
    fn small_neighbours_need_24_px_between_centres() {
        let at = |x| neighbour(ICON.moved(x, 0.0), &[ICON.moved(x, 0.0)]);
        assert!(crowds(ICON, &at(23.0), 24.0));
        assert!(!crowds(ICON, &at(24.0), 24.0));
    }

    #[test]
    fn a_wrapped_link_crowds_only_with_its_lines() {
        let lines = [Rect::new(100.0, 0.0, 50.0, 18.0), Rect::new(0.0, 30.0, 50.0, 18.0)];
        assert!(!crowds(ICON, &neighbour(Rect::new(0.0, 0.0, 150.0, 48.0), &lines), 24.0));
    }
}
