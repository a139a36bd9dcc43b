//! The entries of Chromium's Issues panel.

use pageglass_model::artifact::{Issue, IssueKind};
use pageglass_model::text::shorten;
use serde_json::Value;

use super::text_of;
use crate::engine::stacks::frame_at;
use crate::scripts::OWN_URL;

/// Rules that read the requests or the markup say more about these.
const COVERED: [&str; 5] =
    ["Cors", "BlockedByResponse", "StylesheetLoading", "ElementAccessibility", "LowTextContrast"];

pub fn translate(issue: &Value) -> Option<Issue> {
    let name = issue["code"].as_str()?.trim_end_matches("Issue");
    let details = issue["details"].as_object()?.values().next()?;
    let place = &details["sourceCodeLocation"];
    let (kind, code, about, is_enforced) = match name {
        _ if COVERED.contains(&name) || text_of(&place["url"]).starts_with(OWN_URL) => return None,
        "ContentSecurityPolicy" => {
            let violation = text_of(&details["contentSecurityPolicyViolationType"]);
            let inline = if violation.contains("Eval") { "eval" } else { "inline code" };
            let about = details["blockedURL"].as_str().unwrap_or(inline).to_owned();
            (IssueKind::Csp, text_of(&details["violatedDirective"]), about, details["isReportOnly"] != true)
        }
        "MixedContent" => {
            let is_blocked = details["resolutionStatus"] == "MixedContentBlocked";
            (
                IssueKind::MixedContent,
                text_of(&details["resourceType"]),
                text_of(&details["insecureURL"]),
                is_blocked,
            )
        }
        "Cookie" => {
            let mut reasons = details["cookieExclusionReasons"].as_array()?.iter().map(text_of);
            let reason = reasons.find(|reason| {
                reason.contains("SameSiteNoneInsecure") || reason.contains("SameSiteUnspecified")
            })?;
            (IssueKind::Cookie, reason, text_of(&details["cookie"]["name"]), true)
        }
        "Deprecation" => (IssueKind::Deprecation, text_of(&details["type"]), String::new(), false),
        _ => {
            let fields = details
                .as_object()?
                .iter()
                .filter(|(key, _)| key.ends_with("Type") || key.ends_with("Reason"));
            let sort = fields.map(|(_, value)| text_of(value)).next().unwrap_or_default();
            (!sort.starts_with("Form")).then_some(())?;
            (IssueKind::Other, format!("{name} {sort}").trim().to_owned(), String::new(), false)
        }
    };
    Some(Issue {
        kind,
        code: shorten(&code, 100),
        about: shorten(&about, 4000),
        is_enforced,
        stack: frame_at(place).into_iter().collect(),
    })
}
