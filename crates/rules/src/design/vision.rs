use pageglass_model::design::Opinion;
use pageglass_model::{Category, Confidence, Need, Origin, Severity};

use crate::{Docs, Hit, Rule, Tier};

pub static RULE: Rule = Rule {
    name: "vision_observation",
    category: Category::Design,
    tier: Tier::Vision,
    needs: &[Need::Opinions],
    docs: Docs {
        summary: "A model's opinion of a screenshot, asked for with --vision. It is never verified and never fails a run.",
        why: "Balance, rank and tone are beyond what a measurement can judge.",
        silent: "Without --vision. A claim about an element that was not captured is only a suggestion, at info.",
        bad: "Three buttons of equal weight compete in the header",
        good: "One button leads, and the others are links",
    },
    check: |evidence| evidence.capture.opinions.items().iter().map(hit).collect(),
    ..Rule::USUAL
};

fn hit(opinion: &Opinion) -> Hit {
    let Opinion { message, suggestion, aspect, named, element, .. } = opinion;
    let hit = match (element, named) {
        (Some(element), _) => Hit::about(format!("{aspect} {}", element.subject), message).at(Some(element)),
        (None, Some(named)) => {
            let message = format!("a suggestion about {named:?}, which was not captured: {message}");
            Hit::about(format!("{aspect} {named}"), message).data("uncaptured", named.as_str())
        }
        (None, None) => Hit::about(message, message),
    };
    let confidence = if element.is_some() { Confidence::Medium } else { Confidence::Low };
    let hit = hit.confidence(confidence).severity(if opinion.is_minor {
        Severity::Info
    } else {
        Severity::Warning
    });
    Hit {
        origin: Origin::VisionReview,
        ..hit.expected(suggestion).data("aspect", aspect.as_str()).data("verified", false)
    }
}
