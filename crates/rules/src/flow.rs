//! What a flow reports. Its steps find these, and no audit does.

use pageglass_model::{Category, Severity};

use crate::{Docs, Rule, Tier};

const fn of_flow(name: &'static str, docs: Docs) -> Rule {
    Rule {
        name,
        category: Category::Flow,
        severity: Severity::Critical,
        rises_to: None,
        tier: Tier::Flow,
        wcag: &[],
        act: &[],
        needs: &[],
        docs,
        check: |_| Vec::new(),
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
