//! What the browser refused, or warned of.

use pageglass_model::artifact::{ConsoleMessage, Issue, IssueKind, Outcome, Request};
use pageglass_model::text::{plain, shorten};
use pageglass_model::{Capture, Category, Need, Severity};

use super::console::topic_of;
use crate::network::{about_request, short_url};
use crate::particulars::without_particulars;
use crate::{Docs, Evidence, Hit, Rule};

const ISSUES: Rule = Rule { category: Category::Runtime, needs: &[Need::Issues], ..Rule::USUAL };

pub static CSP: Rule = Rule {
    name: "csp_violation",
    severity: Severity::Critical,
    docs: Docs {
        summary: "The page's content security policy blocked something that the page uses.",
        why: "That script, style, image or request is missing for every visitor.",
        silent: "A report-only policy's violations are info.",
        bad: "<meta http-equiv=\"Content-Security-Policy\" content=\"script-src 'self'\"><script>start()</script>",
        good: "<meta http-equiv=\"Content-Security-Policy\" content=\"script-src 'self'\"><script src=\"/start.js\"></script>",
    },
    check: |evidence| {
        each(evidence, IssueKind::Csp, |issue, about| {
            let verb = if issue.is_enforced { "blocks" } else { "would block" };
            let hit = told(issue, format!("the policy's {} {verb} {about}", issue.code))
                .expected("a policy that allows what the page uses")
                .data("directive", issue.code.as_str());
            if issue.is_enforced { hit } else { hit.severity(Severity::Info) }
        })
    },
    ..ISSUES
};

pub static CORS: Rule = Rule {
    name: "cors_violation",
    severity: Severity::Critical,
    needs: &[Need::Requests],
    docs: Docs {
        summary: "The browser kept a response from the page, because its server does not allow this origin.",
        why: "The data or the font never arrives, although the request looks fine on the server.",
        silent: "Responses with the right Access-Control headers, and those whose status is the real fault.",
        bad: "<script>fetch(\"https://api.example/cart\") /* no Access-Control-Allow-Origin */</script>",
        good: "<script>fetch(\"/api/cart\")</script>",
    },
    check: |Evidence { capture, .. }| {
        capture.requests.items().iter().filter_map(|request| cors(request, capture)).collect()
    },
    ..ISSUES
};

pub static MIXED_CONTENT: Rule = Rule {
    name: "mixed_content",
    docs: Docs {
        summary: "A page on https asks for something over http.",
        why: "The browser blocks it, or tries https and gives up if that fails.",
        silent: "Loopback addresses, and links to other pages.",
        bad: "<script src=\"http://cdn.example/app.js\"></script>",
        good: "<script src=\"https://cdn.example/app.js\"></script>",
    },
    check: |evidence| {
        each(evidence, IssueKind::MixedContent, |issue, about| {
            let fate = if issue.is_enforced { ", and is blocked" } else { "" };
            told(issue, format!("{about} is asked for over http{fate}")).expected("an https address")
        })
    },
    ..ISSUES
};

pub static COOKIE: Rule = Rule {
    name: "cookie_attribute_missing",
    docs: Docs {
        summary: "The browser refused a cookie because it lacks Secure or SameSite.",
        why: "It is not stored, or not sent across sites, so a session or a setting is lost.",
        silent: "Cookies without SameSite that are only used on their own site.",
        bad: "<script>document.cookie = \"cart=1; SameSite=None\"</script>",
        good: "<script>document.cookie = \"cart=1; SameSite=None; Secure\"</script>",
    },
    check: |evidence| {
        each(evidence, IssueKind::Cookie, |issue, about| {
            let lack = if issue.code.contains("Insecure") {
                "has SameSite=None without Secure"
            } else {
                "is used across sites without SameSite"
            };
            told(issue, format!("the cookie {about} {lack}"))
                .expected("SameSite=None; Secure")
                .data("name", about)
        })
    },
    ..ISSUES
};

pub static DEPRECATED: Rule = Rule {
    name: "deprecated_api_use",
    severity: Severity::Info,
    docs: Docs {
        summary: "The page uses a feature that the browser plans to remove.",
        why: "It will stop working without any change to the page.",
        silent: "What sync_xhr reports.",
        bad: "<script>addEventListener(\"unload\", save)</script>",
        good: "<script>addEventListener(\"pagehide\", save)</script>",
    },
    check: |evidence| {
        each(evidence, IssueKind::Deprecation, |issue, _| {
            told(issue, format!("the page uses a deprecated feature: {}", issue.code))
                .expected("its replacement")
                .defect("deprecation", &issue.code)
        })
    },
    ..ISSUES
};

pub static PERMISSION_POLICY: Rule = Rule {
    name: "permission_policy_violation",
    severity: Severity::Info,
    needs: &[Need::Console],
    docs: Docs {
        summary: "A script used a feature that the permissions policy denies, or the policy is malformed.",
        why: "The camera, the position or whatever it asked for is refused without a prompt.",
        silent: "Denied features that nothing uses.",
        bad: "<!-- Permissions-Policy: geolocation=() --><script>navigator.geolocation.getCurrentPosition(show)</script>",
        good: "<!-- Permissions-Policy: geolocation=(self) --><script>navigator.geolocation.getCurrentPosition(show)</script>",
    },
    check: |Evidence { capture, .. }| {
        let hit = |message: &ConsoleMessage| {
            let text = shorten(&plain(&message.text), 160);
            Hit::about(without_particulars(&text), text)
                .expected("a policy that allows what the page uses")
                .echo("console", "permissions")
                .stack(&message.stack)
        };
        capture
            .console
            .items()
            .iter()
            .filter(|message| topic_of(&message.text) == Some("permissions"))
            .map(hit)
            .collect()
    },
    ..ISSUES
};

pub static UNCLASSIFIED: Rule = Rule {
    name: "unclassified_devtools_issue",
    severity: Severity::Info,
    docs: Docs {
        summary: "The browser's Issues panel has an entry that no other rule covers, such as quirks mode.",
        why: "`data.code` is the browser's name for it.",
        silent: "Entries about requests, cookies and form fields, which other rules judge.",
        bad: "<html><!-- no doctype -->",
        good: "<!doctype html><html>",
    },
    check: |evidence| {
        each(evidence, IssueKind::Other, |issue, _| {
            told(issue, format!("the browser reports {}", issue.code))
                .expected("no entry in the Issues panel")
        })
    },
    ..ISSUES
};

fn each(Evidence { capture, .. }: &Evidence, kind: IssueKind, hit: fn(&Issue, &str) -> Hit) -> Vec<Hit> {
    let issues = capture.issues.items().iter().filter(|issue| issue.kind == kind);
    issues.map(|issue| hit(issue, &short_url(&issue.about, capture))).collect()
}

fn told(issue: &Issue, message: String) -> Hit {
    let hit = Hit::about(without_particulars(&format!("{} {}", issue.code, issue.about)), message)
        .stack(&issue.stack)
        .data("code", issue.code.as_str())
        .echo("console", issue.kind.name());
    if issue.about.starts_with("http") {
        hit.defect("request", &issue.about).data("request_url", issue.about.as_str())
    } else {
        hit
    }
}

fn cors(request: &Request, capture: &Capture) -> Option<Hit> {
    let Outcome::Failed(cause) = &request.outcome else { return None };
    let is_cors = cause.starts_with("blocked by CORS") && request.status.is_none_or(|status| status < 400);
    is_cors.then(|| about_request(request, capture, &format!("was {cause}")))?.map(|hit| {
        hit.expected("Access-Control-Allow-Origin names this origin").defect("request", &request.url)
    })
}
