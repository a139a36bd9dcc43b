//! What a flow reports. Its steps find these, and no audit does.

use pageglass_model::finding::stable_id;
use pageglass_model::run::{PageResult, Screenshot};
use pageglass_model::step::StepRecord;
use pageglass_model::{CaptureKey, Category, EngineName, Finding, Severity, Viewport, Widths};

use crate::{Docs, Hit, Rule, Tier};

const fn of_flow(name: &'static str, docs: Docs) -> Rule {
    Rule {
        name,
        category: Category::Flow,
        severity: Severity::Critical,
        tier: Tier::Flow,
        docs,
        ..Rule::USUAL
    }
}

pub static STEP_FAILED: Rule = of_flow(
    "flow_step_failed",
    Docs {
        summary: "A step of a flow could not be done: its target never came or was covered, or a value was not kept.",
        why: "A person who takes the same way is stuck at that step.",
        silent: "A flow that is BLOCKED, which says nothing about the page.",
        bad: "<button id=\"pay\" disabled>Pay</button>",
        good: "<button id=\"pay\">Pay</button>",
    },
);

pub static ASSERT_FAILED: Rule = of_flow(
    "flow_assert_failed",
    Docs {
        summary: "An assertion of a flow did not hold, or one of its audits had a finding at or above fail_on.",
        why: "The steps were done, and the page is not what they should have led to.",
        silent: "What comes to hold while the step waits for it.",
        bad: "<p role=\"status\">Something went wrong</p>",
        good: "<p role=\"status\">Order placed</p>",
    },
);

/// The finding of a step that failed.
pub fn failure_of(
    step: &StepRecord,
    did_not_hold: bool,
    screenshot: Option<&Screenshot>,
    flow: &str,
    engine: EngineName,
) -> Finding {
    let is_assertion = step.cmd == "assert" || (step.cmd == "audit" && did_not_hold);
    let message = format!("step {} failed: {}", step.step, step.error.as_deref().unwrap_or_default());
    let hit = Hit {
        rule: if is_assertion { &ASSERT_FAILED } else { &STEP_FAILED },
        ..Hit::about(&step.cmd, message)
    }
    .expected(&step.description)
    .data("step", step.step)
    .data("hint", step.hint.as_deref())
    .data("screenshot", screenshot.map(|shot| shot.file.as_str()))
    .data("evidence", step.evidence.clone());
    // Its id has the step's number where a page's has the state.
    let page = PageResult {
        state: Some(step.step.to_string()),
        engine: Some(engine),
        ..PageResult::checked(flow.into())
    };
    let finding = hit.to_finding(&CaptureKey::of(&page, Viewport::DESKTOP), flow, Widths::default());
    Finding { state: format!("step {}", step.step), group: stable_id("grp", &[&finding.id]), ..finding }
}
