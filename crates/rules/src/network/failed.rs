use pageglass_model::artifact::{Outcome, Request, ResourceKind};
use pageglass_model::{Capture, Category, Need, Severity};
use url::Url;

use super::about_request;
use crate::{Docs, Evidence, Hit, Rule, Trait};

pub static RULE: Rule = Rule {
    name: "network",
    category: Category::Network,
    severity: Severity::Warning,
    rises_to: Some(Severity::Critical),
    needs: &[Need::Requests],
    traits: &[Trait::RunsInStates, Trait::RisesWhereDenied],
    docs: Docs {
        summary: "A request got a 5xx (critical), got a 4xx, or failed (warning).",
        why: "Some data, script or style that the page counts on is missing.",
        silent: "Requests that the page cancelled or that --lockdown blocked, and an error page's own expected status. The browser's own favicon request is info.",
        bad: "<script src=\"/app.jss\"></script>",
        good: "<script src=\"/app.js\"></script>",
    },
    check,
    ..Rule::USUAL
};

fn check(Evidence { capture, settings, .. }: &Evidence) -> Vec<Hit> {
    let is_meant = |request: &Request| {
        settings.expected_status.is_some_and(|status| request.status == Some(status))
            && request.kind == ResourceKind::Document
            && request.url.split('#').next() == capture.key.final_url.split('#').next()
    };
    let others = capture.requests.items().iter().filter(|request| !is_meant(request));
    others.filter_map(|request| hit(request, capture)).collect()
}

fn hit(request: &Request, capture: &Capture) -> Option<Hit> {
    let Request { status, .. } = request;
    let url = Url::parse(&request.url).ok()?;
    let is_favicon = request.kind == ResourceKind::Other && url.path() == "/favicon.ico";
    let (what, severity) = match (status, &request.outcome) {
        (Some(500..), _) => (format!("answered {}", request.failure()?), Severity::Critical),
        (Some(400..), _) => (format!("answered {}", request.failure()?), Severity::Warning),
        (_, Outcome::Failed(cause)) => (format!("failed: {cause}"), Severity::Warning),
        _ => return None,
    };
    let hit = about_request(request, capture, &what)?;
    let hit = Hit { group: format!("{} {what}", hit.group), ..hit }
        .expected("a successful response")
        .severity(if is_favicon { Severity::Info } else { severity })
        .defect("request", &request.url)
        .data("status", *status)
        .data("status_text", request.status_text.as_str());
    Some(hit)
}

#[cfg(test)]
mod tests {
    use pageglass_model::Artifact;

    use super::*;
    use crate::testing::{capture_at, hits};

    fn severity(path: &str, status: Option<u16>, outcome: Outcome) -> Option<Severity> {
        let request = Request {
            status,
            outcome,
            ..Request::new(format!("http://shop.test{path}"), "GET".into(), ResourceKind::Other)
        };
        hits(&RULE, &Capture { requests: Artifact::Present(vec![request]), ..capture_at(375) })
            .pop()?
            .severity
    }

    #[test]
    fn severity_follows_the_status() {
        assert_eq!(severity("/a", Some(503), Outcome::Finished), Some(Severity::Critical));
        assert_eq!(severity("/a", Some(404), Outcome::Cancelled), Some(Severity::Warning));
        assert_eq!(severity("/a", None, Outcome::Failed("reset".into())), Some(Severity::Warning));
        assert_eq!(severity("/favicon.ico", Some(404), Outcome::Finished), Some(Severity::Info));
    }

    #[test]
    fn cancelled_blocked_and_cached_requests_are_silent() {
        assert_eq!(severity("/a", None, Outcome::Cancelled), None);
        assert_eq!(severity("/a", None, Outcome::Blocked), None);
        assert_eq!(severity("/a", Some(304), Outcome::Finished), None);
    }
}
