//! How the site is served. On loopback these are info, since a dev server is no deployment.

use pageglass_model::artifact::Delivery;
use pageglass_model::text::counted;
use pageglass_model::{Capture, Category, Need};

use crate::network::short_url;
use crate::{Docs, Evidence, Hit, Rule};

const DEPLOYMENT: Rule = Rule { category: Category::Security, needs: &[Need::Requests], ..Rule::USUAL };
const POLICY: &str = "content-security-policy";
const ON_LOOPBACK: &str = "On loopback it is info.";

pub static NO_HTTPS: Rule = Rule {
    name: "security_no_https",
    docs: Docs {
        summary: "The page is served over plain http.",
        why: "Anyone on the way can read and change it.",
        silent: "An http address that redirects to https. On loopback it is info.",
        bad: "<!-- http://shop.example/ -->",
        good: "<!-- https://shop.example/ -->",
    },
    check: |Evidence { capture, .. }| {
        told(capture, capture.key.final_url.starts_with("http:"), "is served over http", "https")
    },
    ..DEPLOYMENT
};

pub static MISSING_CSP: Rule = Rule {
    name: "security_missing_csp",
    needs: &[Need::Requests, Need::Head],
    docs: Docs {
        summary: "The page has no content security policy, in a header or a meta tag.",
        why: "Nothing limits what an injected script can load or send.",
        silent: ON_LOOPBACK,
        bad: "<!-- 200 OK -->",
        good: "<!-- Content-Security-Policy: default-src 'self' -->",
    },
    check: |Evidence { capture, .. }| {
        let has_meta = capture.head.value().is_some_and(|head| head.metas.contains_key(POLICY));
        let lacks = !has_meta && document(capture).is_some_and(|document| document.header(POLICY).is_none());
        told(capture, lacks, "has no content security policy", "a Content-Security-Policy header")
    },
    ..DEPLOYMENT
};

pub static MISSING_XFRAME: Rule = Rule {
    name: "security_missing_xframe",
    docs: Docs {
        summary: "The page has neither X-Frame-Options nor a frame-ancestors policy.",
        why: "Another site can frame it unseen, and steer a visitor's clicks into it.",
        silent: ON_LOOPBACK,
        bad: "<!-- 200 OK -->",
        good: "<!-- Content-Security-Policy: frame-ancestors 'self' -->",
    },
    check: |Evidence { capture, .. }| {
        let is_open = |document: &Delivery| {
            document.header("x-frame-options").is_none()
                && document.header(POLICY).is_none_or(|policy| !policy.contains("frame-ancestors"))
        };
        told(
            capture,
            document(capture).is_some_and(is_open),
            "may be framed by any site",
            "frame-ancestors, or X-Frame-Options",
        )
    },
    ..DEPLOYMENT
};

pub static SOURCEMAP_EXPOSED: Rule = Rule {
    name: "security_sourcemap_exposed",
    needs: &[Need::SourceMaps],
    docs: Docs {
        summary: "One of the site's scripts has a source map that anyone can fetch.",
        why: "It gives away the original sources, comments included. The first three that scripts name are tried.",
        silent: "Maps that are named and not served. On loopback it is info.",
        bad: "<!-- //# sourceMappingURL=app.js.map, which answers 200 -->",
        good: "<!-- maps are uploaded to the error tracker alone -->",
    },
    check: |Evidence { capture, .. }| {
        let maps = capture.source_maps.items();
        let hit = maps.first().map(|(script, map)| {
            Hit::about(
                "page",
                format!(
                    "{} can be fetched, such as that of {}",
                    counted(maps.len(), "source map"),
                    short_url(script, capture)
                ),
            )
            .expected("no public source map")
            .data("request_url", map.as_str())
            .of_deployment(capture)
        });
        hit.into_iter().collect()
    },
    ..DEPLOYMENT
};

/// None for a tab that was joined after its load.
fn document(capture: &Capture) -> Option<&Delivery> {
    let mut answered = capture.requests.items().iter().filter(|request| request.status.is_some());
    answered.rfind(|request| request.delivery.is_top_document).map(|request| &*request.delivery)
}

fn told(capture: &Capture, holds: bool, predicate: &str, expected: &str) -> Vec<Hit> {
    let hit =
        || Hit::about("page", format!("the page {predicate}")).expected(expected).of_deployment(capture);
    holds.then(hit).into_iter().collect()
}
