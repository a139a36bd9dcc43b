//! Lighthouse's scores and failed audits, as findings.

use pageglass_model::artifact::LighthouseAudit;
use pageglass_model::text::shorten;
use pageglass_model::{Category, Need, Severity};

use crate::{Docs, Evidence, Hit, Rule, Tier};

const USUAL_SCORE: f64 = 90.0;
/// Lighthouse shows a lower one in red.
const POOR_SCORE: f64 = 50.0;

const LIGHTHOUSE: Rule = Rule {
    category: Category::Performance,
    tier: Tier::Lighthouse,
    needs: &[Need::Lighthouse],
    ..Rule::USUAL
};

pub static SCORE: Rule = Rule {
    name: "lighthouse_score",
    rises_to: Some(Severity::Critical),
    docs: Docs {
        summary: "A Lighthouse category scores under 90 (warning), or accessibility under 50 (critical).",
        why: "Only the `lighthouse` command reports it.",
        silent: "Categories that the mode does not score.",
        bad: "<html><img src=\"hero.png\"><button></button>",
        good: "<html lang=\"en\"><title>Plans</title><img src=\"hero.png\" alt=\"…\"><button>Pay</button>",
    },
    check: |Evidence { capture, settings, .. }| {
        let (limit, grave) = (
            settings.thresholds.lighthouse_score.unwrap_or(USUAL_SCORE),
            settings.thresholds.lighthouse_critical_score.unwrap_or(POOR_SCORE),
        );
        let hit = |(category, &score): (&String, &f64)| {
            Hit::about(category, format!("Lighthouse scores {category} {score}"))
                .severity(if category == "accessibility" && score < grave {
                    Severity::Critical
                } else {
                    Severity::Warning
                })
                .expected(format!("at least {limit}"))
                .metric(score, limit, "score")
                .data("category", category.as_str())
                .data("score", score)
        };
        let scores = capture.lighthouse.value().into_iter().flat_map(|report| &report.scores);
        scores.filter(|(_, score)| **score < limit).map(hit).collect()
    },
    ..LIGHTHOUSE
};

pub static AUDIT: Rule = Rule {
    name: "lighthouse_audit",
    docs: Docs {
        summary: "A Lighthouse audit fails. It is a warning if it counts towards a score and is under 50, and otherwise info.",
        why: "Only the `lighthouse` command reports it. `data.audit_id` names the audit, and `data.items` what it is about.",
        silent: "Audits that only inform, or ask for a person.",
        bad: "<img src=\"hero.png\">",
        good: "<img src=\"hero.png\" alt=\"…\">",
    },
    check: |Evidence { capture, .. }| {
        capture.lighthouse.value().into_iter().flat_map(|report| &report.failed).map(failed).collect()
    },
    ..LIGHTHOUSE
};

fn failed(LighthouseAudit { id, category, title, score, weight, display, items }: &LighthouseAudit) -> Hit {
    let detail = [display].into_iter().chain(items).find(|detail| !detail.is_empty());
    let detail = detail.map(|detail| format!(" ({})", shorten(detail, 80))).unwrap_or_default();
    Hit::about(id, format!("{id}: {title}{detail}"))
        .severity(if *weight > 0.0 && *score < POOR_SCORE { Severity::Warning } else { Severity::Info })
        .expected("the audit passes")
        .data("audit_id", id.as_str())
        .data("category", category.as_str())
        .data("score", *score)
        .data("items", items.clone())
}
