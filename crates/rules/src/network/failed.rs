use pageglass_model::artifact::{Outcome, Request, ResourceKind};
use pageglass_model::{Capture, Category, Need, Severity};
use url::Url;

use super::{is_first_party, short_url};
use crate::runtime::without_particulars;
use crate::{Docs, Evidence, Hit, Rule, Tier};

pub static RULE: Rule = Rule {
    name: "network",
    category: Category::Network,
    severity: Severity::Warning,
    tier: Tier::Default,
    wcag: &[],
    act: &[],
    needs: &[Need::Requests],
    docs: Docs {
        summary: "A request got a 5xx (critical), got a 4xx, or failed (warning).",
        why: "Some data, script or style that the page counts on is missing.",
        silent: "Requests that the page cancelled or that --lockdown blocked. The browser's own favicon request is info.",
        bad: "<script src=\"/app.jss\"></script>",
        good: "<script src=\"/app.js\"></script>",
    },
    check,
};

fn check(Evidence { capture, .. }: &Evidence) -> Vec<Hit> {
    capture.requests.items().iter().filter_map(|request| hit(request, capture)).collect()
}

fn hit(request: &Request, capture: &Capture) -> Option<Hit> {
    let Request { method, status, .. } = request;
    let url = Url::parse(&request.url).ok()?;
    let is_favicon = request.kind == ResourceKind::Other && url.path() == "/favicon.ico";
    let (what, severity) = match (status, &request.outcome) {
        (Some(500..), _) => (format!("answered {}", request.failure()?), Severity::Critical),
        (Some(400..), _) => (format!("answered {}", request.failure()?), Severity::Warning),
        (_, Outcome::Failed(cause)) => (format!("failed: {cause}"), Severity::Warning),
        _ => return None,
    };
    let (party, host) = if is_first_party(&url, capture) {
        ("first", "")
    } else {
        ("third", url.host_str().unwrap_or_default())
    };
    let note = if host.is_empty() { "" } else { " (third party)" };
    let hit = Hit::about(
        format!("{method} {host}{}", url.path()),
        format!("{method} {} {what}{note}", short_url(&request.url, capture)),
    )
    .expected("a successful response")
    .severity(if is_favicon { Severity::Info } else { severity })
    .group(format!("{host}{} {what}", without_particulars(url.path())))
    .defect("request", &request.url)
    .stack(&request.initiator)
    .data("method", method.as_str())
    .data("request_url", request.url.as_str())
    .data("status", *status)
    .data("status_text", request.status_text.as_str())
    .data("resource_type", request.kind.name())
    .data("party", party);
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
