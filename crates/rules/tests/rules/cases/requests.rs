//! Requests, and how the site is served.

use pageglass_model::Artifact;
use pageglass_model::artifact::ResourceKind::{Document, Fetch, Script};
use pageglass_model::artifact::{Breach, DeadEnd, DeadLink, Embed, Head, Outcome, Request};

use super::{Case, case, element, one, request, some_or_none, url};

pub fn cases() -> Vec<Case> {
    [calls(), delivery(), security()].into_iter().flatten().collect()
}

fn call(adjust: impl FnOnce(&mut Request)) -> Request {
    request("/cart", Fetch, adjust)
}

fn calls() -> Vec<Case> {
    let breach =
        Breach { request: call(|_| ()), contract: "/cart".into(), errors: vec!["/total: no number".into()] };
    vec![
        case("network", [400, 399], "warning: GET /cart answered HTTP 400", |capture, status| {
            capture.requests = one(call(|call| call.status = Some(status)));
        }),
        case(
            "cors_violation",
            [None, Some(404)],
            "critical: GET /cart was blocked by CORS",
            |capture, status| {
                let outcome = Outcome::Failed("blocked by CORS".into());
                capture.requests = one(call(|call| (call.status, call.outcome) = (status, outcome)));
            },
        ),
        case(
            "api_duplicate_call",
            ["a", "b"],
            "info: GET /cart is called 2 times during the load",
            |capture, second| {
                let calls =
                    ["a", second].map(|body| call(|call| call.delivery.body_digest = Some(body.into())));
                capture.load_requests = Artifact::Present(calls.into());
            },
        ),
        case("slow_api", [1000.0, 999.0], "warning: GET /cart took 1000 ms to answer", |capture, ms| {
            capture.requests = one(call(|call| call.delivery.waited_ms = Some(ms)));
        }),
        case("large_payload", [500, 499], "warning: GET /cart answered with 500 KB", |capture, kb| {
            capture.requests = one(call(|call| call.delivery.bytes = kb << 10));
        }),
        case(
            "large_payload",
            ["application/json", "image/png"],
            "critical: GET /cart answered with 2048 KB",
            |capture, mime| {
                capture.requests =
                    one(call(|call| (call.delivery.bytes, call.delivery.mime) = (2 << 20, mime.into())));
            },
        ),
        case(
            "api_contract_violation",
            some_or_none(breach),
            "warning: GET /cart breaks its contract: /total: no number",
            |capture, breaches| capture.breaches = breaches,
        ),
    ]
}

fn delivery() -> Vec<Case> {
    let dead = DeadLink { element: element("help"), url: url("/help"), end: DeadEnd::Status(404) };
    vec![
        case(
            "origin_blocked",
            some_or_none("ads.test:443".to_owned()),
            "info: blocked 1 origin: ads.test:443",
            |capture, blocked| capture.blocked = blocked,
        ),
        case(
            "broken_link",
            some_or_none(dead),
            "warning: #help leads to /help, which answers HTTP 404",
            |capture, links| capture.dead_links = links,
        ),
        case(
            "redirect_chain",
            [3, 2],
            "warning: GET /hop0 takes 3 redirects to reach /app.js",
            |capture, hops| {
                let chain = (0..hops).map(|hop| url(&format!("/hop{hop}"))).collect();
                capture.requests =
                    one(request("/app.js", Script, |script| script.delivery.redirects = chain));
            },
        ),
        case(
            "slow_third_party_blocking",
            [true, false],
            "warning: GET https://tags.test/t.js holds up rendering for 2001 ms (third party)",
            |capture, blocks_rendering| {
                let url = "https://tags.test/t.js".to_owned();
                capture.requests = one(request("", Script, |tag| {
                    (tag.url, tag.delivery.waited_ms) = (url.clone(), Some(2001.0))
                }));
                capture.embeds = one(Embed {
                    element: element("tag"),
                    tag: "script".into(),
                    url,
                    blocks_rendering,
                    is_guarded: false,
                });
            },
        ),
        case(
            "cache_headers_missing",
            ["vary", "etag"],
            "info: no caching headers on 1 file, such as /app.js",
            |capture, header| {
                capture.requests = one(request("/app.js", Script, |script| {
                    script.delivery.headers = vec![(header.into(), "a".into())]
                }));
            },
        ),
    ]
}

fn document_with(header: &str, value: &str) -> Artifact<Vec<Request>> {
    one(request("/", Document, |document| {
        document.delivery.is_top_document = true;
        document.delivery.headers = vec![(header.into(), value.into())];
    }))
}

fn security() -> Vec<Case> {
    const POLICY: &str = "content-security-policy";
    let map = (url("/app.js"), url("/app.js.map"));
    vec![
        case(
            "security_no_https",
            ["http://shop.test/", "https://shop.test/"],
            "warning: the page is served over http",
            |capture, end| {
                (capture.key.url, capture.key.final_url) = ("http://shop.test/".into(), end.into());
                capture.requests = document_with("vary", "accept");
            },
        ),
        case(
            "security_missing_csp",
            ["content-security-policy-report-only", POLICY],
            "warning: the page has no content security policy",
            |capture, header| {
                (capture.requests, capture.head) =
                    (document_with(header, "default-src 'self'"), Artifact::Present(Head::default()));
            },
        ),
        case(
            "security_missing_xframe",
            ["frame-src 'self'", "frame-ancestors 'self'"],
            "warning: the page may be framed by any site",
            |capture, policy| capture.requests = document_with(POLICY, policy),
        ),
        case(
            "security_sourcemap_exposed",
            some_or_none(map),
            "warning: 1 source map can be fetched, such as that of /app.js",
            |capture, maps| capture.source_maps = maps,
        ),
        case(
            "security_token_in_url",
            ["/me?access_token=a1b2c3d4", "/me?page_token=a1b2c3d4"],
            "critical: GET /me has \"access_token\" in its query",
            |capture, path| capture.requests = one(request(path, Fetch, |_| ())),
        ),
    ]
}
