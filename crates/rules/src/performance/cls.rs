use pageglass_model::artifact::Vitals;
use pageglass_model::{Category, Need, Severity};

use crate::{Docs, Evidence, Hit, Limits, Rule};

const USUAL_SCORE: [f64; 2] = [0.1, 0.25];

pub static RULE: Rule = Rule {
    name: "perf_cls",
    category: Category::Performance,
    severity: Severity::Warning,
    rises_to: Some(Severity::Critical),
    needs: &[Need::Vitals],
    docs: Docs {
        summary: "Content jumps while the page loads: a cumulative layout shift from 0.1 (warning) or 0.25 (critical).",
        why: "Readers lose their place and tap the wrong thing. The finding names what appeared or grew, and `related` what it moved. It is measured at the narrowest viewport.",
        silent: "Late content whose room was reserved, and anything that our own resizing or scrolling moves.",
        bad: "<img src=\"/banner.png\" alt=\"…\"><p>…</p>",
        good: "<img src=\"/banner.png\" width=\"600\" height=\"300\" alt=\"…\"><p>…</p>",
    },
    check: |Evidence { capture, settings, .. }| {
        let limits = Limits::of([settings.thresholds.cls, settings.thresholds.cls_critical], USUAL_SCORE);
        capture.vitals.value().and_then(|vitals| hit(vitals, limits)).into_iter().collect()
    },
    ..Rule::USUAL
};

fn hit(vitals: &Vitals, limits: Limits) -> Option<Hit> {
    let score = (vitals.cls() * 1000.0).round() / 1000.0;
    let shift = vitals.worst_burst().iter().max_by(|one, two| one.score.total_cmp(&two.score))?;
    let distance = if shift.distance == 0.0 {
        String::new()
    } else {
        format!(" by {} px", shift.distance.abs().round())
    };
    let what = match (&shift.pusher, &shift.moved) {
        (Some(pusher), Some(moved)) => {
            format!("{} comes late and moves {}{distance}", pusher.label, moved.label)
        }
        (_, Some(moved)) => format!("{} moves{distance} after it is painted", moved.label),
        _ => "content moves after it is painted".to_owned(),
    };
    let hit = Hit::about("page", format!("{what} (layout shift {score})"))
        .at(shift.pusher.as_ref().or(shift.moved.as_ref()))
        .related(&shift.moved);
    Some(limits.judge(score, "score", hit)?.expected(format!("a layout shift under {}", limits.warning)))
}
