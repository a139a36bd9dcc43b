//! How documents and their assets get to the browser.

use pageglass_model::artifact::{Request, ResourceKind};
use pageglass_model::text::counted;
use pageglass_model::{Category, Need, Severity};

use super::{about_request, is_same_origin, short_url};
use crate::{Docs, Evidence, Hit, Rule, Trait};

const USUAL_REDIRECT_HOPS: f64 = 2.0;
const USUAL_THIRD_PARTY_MS: f64 = 2000.0;

const DELIVERY: Rule = Rule { category: Category::Network, needs: &[Need::Requests], ..Rule::USUAL };

pub static REDIRECT_CHAIN: Rule = Rule {
    name: "redirect_chain",
    docs: Docs {
        summary: "The page, or something that it asks its own origin for, is redirected more than twice.",
        why: "Each hop is a round trip before anything arrives.",
        silent: "One or two hops, and the chains of other sites.",
        bad: "<!-- /a → /b → /c → /d --><a href=\"/a\">Plans</a>",
        good: "<a href=\"/d\">Plans</a>",
    },
    check: |Evidence { capture, settings, .. }| {
        let limit = settings.thresholds.redirect_hops.unwrap_or(USUAL_REDIRECT_HOPS);
        let hit = |request: &Request| {
            let (chain, hops) = (&request.delivery.redirects, request.delivery.redirects.len());
            let is_ours = request.delivery.is_top_document || is_same_origin(chain.first()?, capture);
            (is_ours && hops as f64 > limit && !request.delivery.is_redirect).then_some(())?;
            let first = Request { url: chain.first()?.clone(), ..request.clone() };
            let predicate = format!("takes {hops} redirects to reach {}", short_url(&request.url, capture));
            let hit =
                about_request(&first, capture, &predicate)?.expected(format!("at most {limit} redirects"));
            Some(hit.metric(hops as f64, limit, "hops").data("count", hops).data("chain", chain.clone()))
        };
        capture.requests.items().iter().filter_map(hit).collect()
    },
    ..DELIVERY
};

pub static SLOW_THIRD_PARTY: Rule = Rule {
    name: "slow_third_party_blocking",
    needs: &[Need::Requests, Need::Embeds],
    docs: Docs {
        summary: "A script or a style sheet from another origin holds up rendering, and waits over 2 s.",
        why: "The page stays blank for as long as someone else's server takes.",
        silent: "Scripts with async, defer or type=module, and sheets for other media.",
        bad: "<script src=\"https://ads.example/tag.js\"></script>",
        good: "<script src=\"https://ads.example/tag.js\" async></script>",
    },
    check: |Evidence { capture, settings, .. }| {
        let limit = settings.thresholds.third_party_ms.unwrap_or(USUAL_THIRD_PARTY_MS);
        let hit = |request: &Request| {
            let asked = request.delivery.redirects.first().unwrap_or(&request.url);
            let embed =
                capture.embeds.items().iter().find(|embed| embed.url == *asked && embed.blocks_rendering)?;
            let waited = request
                .delivery
                .waited_ms
                .filter(|waited| *waited > limit && !is_same_origin(asked, capture))?
                .round();
            let hit =
                about_request(request, capture, &format!("holds up rendering for {waited} ms"))?.timed();
            Some(
                hit.expected("async, defer, or a copy on this origin")
                    .metric(waited, limit, "ms")
                    .data("wait_ms", waited)
                    .data("tag", embed.tag.as_str()),
            )
        };
        capture.requests.items().iter().filter_map(hit).collect()
    },
    ..DELIVERY
};

pub static CACHE_HEADERS_MISSING: Rule = Rule {
    name: "cache_headers_missing",
    severity: Severity::Info,
    traits: &[Trait::Advice],
    docs: Docs {
        summary: "The site's scripts, sheets, images or fonts come with no Cache-Control, Expires or ETag.",
        why: "The browser must guess how long to keep them, and may download them on every visit.",
        silent: "Documents, calls, and other sites' files.",
        bad: "<!-- 200 OK --><script src=\"/app.3f2a.js\"></script>",
        good: "<!-- Cache-Control: max-age=31536000, immutable --><script src=\"/app.3f2a.js\"></script>",
    },
    check: |Evidence { capture, .. }| {
        use ResourceKind::{Font, Image, Script, Stylesheet};
        let is_bare = |request: &&Request| {
            matches!(request.kind, Script | Stylesheet | Image | Font)
                && request.status == Some(200)
                && is_same_origin(&request.url, capture)
                && ["cache-control", "expires", "etag"]
                    .iter()
                    .all(|name| request.delivery.header(name).is_none())
        };
        let mut bare: Vec<&str> =
            capture.requests.items().iter().filter(is_bare).map(|request| &*request.url).collect();
        bare.sort_unstable();
        bare.dedup();
        let hit = bare.first().map(|first| {
            Hit::about(
                "page",
                format!(
                    "no caching headers on {}, such as {}",
                    counted(bare.len(), "file"),
                    short_url(first, capture)
                ),
            )
            .expected("Cache-Control")
            .data("request_url", *first)
            .data("count", bare.len())
            .data("party", "first")
        });
        hit.into_iter().collect()
    },
    ..DELIVERY
};
