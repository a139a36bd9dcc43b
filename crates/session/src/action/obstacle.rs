//! The reply to an action that was not delivered.

use pageglass_model::Failure;
use pageglass_page::drive::{Brief, Located, Obstacle, ObstacleKind};
use pageglass_report::answer::Answer;
use pageglass_report::text::Tone;
use serde_json::{Value, json};

use super::verdict::{Judgement, Next, Verdict};
use crate::tabs::locator::Miss;

/// Ends an action early. A refusal is a whole reply, so `?` carries it out of the verb's work.
pub struct Refusal(pub Box<Answer>);

impl Refusal {
    fn new(failure: Failure, verdict: Verdict, reason: &'static str, next: Next) -> Self {
        let mut answer = Answer::from(failure);
        Judgement { verdict, reason, next }.tell(&mut answer);
        answer.set("delivered", false).set("errors", json!([])).set("failed_requests", json!([]));
        Self(Box::new(answer))
    }

    /// For a target that is there, but is not one that this can be done to.
    pub fn unfit(element: &Located, why: &str, hint: &str) -> Self {
        let failure = Failure::new(format!("{} {why}", element.brief.node.label(40)), hint);
        Self::new(failure, Verdict::Unchanged, "wrong_target", Next::Inspect)
    }

    pub fn obstructed(element: &Located, Obstacle { kind, by }: Obstacle) -> Self {
        let other = by
            .as_ref()
            .map_or("another element".into(), |by| format!("{} ({})", by.node.label(60), by.selector));
        let (why, hint, reason, next) = match kind {
            ObstacleKind::Covered => (
                format!("is covered by {other}"),
                "Dismiss that first, then repeat this.",
                "covered",
                Next::Dismiss,
            ),
            ObstacleKind::Clipped => (
                format!("is clipped out of sight by {other}"),
                "A person cannot scroll to it. Open what reveals it, or mend the layout.",
                "clipped",
                Next::Inspect,
            ),
            ObstacleKind::OffScreen => (
                "is outside the viewport, where no scrolling leads".into(),
                "Open what reveals it, or mend the layout.",
                "off_screen",
                Next::Inspect,
            ),
            ObstacleKind::Hidden if by.is_some() => {
                (format!("is hidden, inside {other}"), "Open that first.", "hidden", Next::Inspect)
            }
            ObstacleKind::Hidden => {
                ("is hidden".into(), "Open what reveals it, or `wait` for it.", "hidden", Next::Inspect)
            }
            ObstacleKind::Disabled => {
                ("is disabled".into(), "Do what enables it first.", "disabled", Next::Inspect)
            }
            ObstacleKind::Inert => (
                "is inert, or has pointer-events: none".into(),
                "Do what enables it first.",
                "inert",
                Next::Inspect,
            ),
            ObstacleKind::Slipped => (
                "was moved or replaced between press and release, so it got no click".into(),
                "A person's click would be lost too. Repeat it, now that the page has shifted.",
                "click_lost",
                Next::Retry,
            ),
            ObstacleKind::Gone => ("has just left the page".into(), "Name it again.", "stale", Next::Retry),
        };
        let is_intercepted =
            matches!(kind, ObstacleKind::Covered | ObstacleKind::Clipped | ObstacleKind::Slipped);
        let verdict = if is_intercepted { Verdict::Intercepted } else { Verdict::Unchanged };
        let mut refusal = Self::new(
            Failure::new(format!("{} {why}", element.brief.node.label(40)), hint),
            verdict,
            reason,
            next,
        );
        let key = match kind {
            ObstacleKind::Covered => "intercepted_by",
            ObstacleKind::Clipped => "clipped_by",
            _ => "hidden_by",
        };
        if let Some(by) = &by {
            refusal.0.set(key, named(by));
        }
        refusal
    }
}

fn named(Brief { node, selector, .. }: &Brief) -> Value {
    json!({ "uid": node.uid.to_string(), "selector": selector })
}

impl From<Miss> for Refusal {
    fn from(Miss { failure, candidates }: Miss) -> Self {
        let mut refusal = Self::new(failure, Verdict::Unchanged, "no_single_target", Next::Inspect);
        if !candidates.is_empty() {
            refusal.0.set("candidates", &candidates);
        }
        for candidate in candidates {
            refusal.0.say(Tone::Plain, format!("  {candidate}"));
        }
        refusal
    }
}

impl From<Failure> for Refusal {
    fn from(failure: Failure) -> Self {
        Self(Box::new(failure.into()))
    }
}

impl From<pageglass_engine::Error> for Refusal {
    fn from(error: pageglass_engine::Error) -> Self {
        Failure::from(error).into()
    }
}
