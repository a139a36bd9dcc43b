use std::collections::BTreeMap;
use std::sync::LazyLock;

use pageglass_model::artifact::{Exchange, ResourceKind, TrafficPair};
use pageglass_model::text::shorten;
use pageglass_model::{Category, Need, Severity};
use regex::{Captures, Regex};

use crate::{Docs, Evidence, Hit, Rule};

const SILENT: &str =
    "A page with no approved HAR. Cache-busters in a query, hashes in file names, beacons and the favicon.";

const fn of_traffic(name: &'static str, docs: Docs, check: fn(&Evidence) -> Vec<Hit>) -> Rule {
    let (category, severity) = (Category::Network, Severity::Warning);
    Rule { name, category, severity, needs: &[Need::Traffic], docs, check, ..Rule::USUAL }
}

pub static NEW_REQUEST: Rule = of_traffic(
    "har_new_request",
    Docs {
        summary: "The page makes a request that its approved HAR does not have.",
        why: "A new tracker, font or API call costs time and may leak data, and nothing on the screen shows it.",
        silent: SILENT,
        bad: "<script src=\"/app.js\"></script><script src=\"/tracker.js\"></script>",
        good: "<script src=\"/app.js?v=2\"></script>",
    },
    |evidence| of_kind(evidence, |before, _| before.is_none()),
);

pub static MISSING_REQUEST: Rule = of_traffic(
    "har_missing_request",
    Docs {
        summary: "The page no longer makes a request that its approved HAR has.",
        why: "Whatever needed it may have stopped working without an error.",
        silent: SILENT,
        bad: "<!-- <script src=\"/app.js\"></script> -->",
        good: "<script src=\"/app.js\"></script>",
    },
    |evidence| of_kind(evidence, |_, after| after.is_none()),
);

pub static STATUS_CHANGED: Rule = Rule {
    rises_to: Some(Severity::Critical),
    ..of_traffic(
        "har_status_changed",
        Docs {
            summary: "A request gets another status than in the approved HAR. It is critical when that is 400 or more.",
            why: "The server's side of the page has changed.",
            silent: "A 304 in place of a 200, and a request that was cancelled or blocked.",
            bad: "GET /api/cart: 200, now 403",
            good: "GET /api/cart: 200",
        },
        |evidence| of_kind(evidence, |before, after| before.and(after).is_some()),
    )
};

fn of_kind(evidence: &Evidence, is_wanted: fn(Option<&Exchange>, Option<&Exchange>) -> bool) -> Vec<Hit> {
    let all = evidence.capture.traffic.value().into_iter().flat_map(departures);
    all.filter(|one| is_wanted(one.before, one.after)).map(|one| hit(&one)).collect()
}

fn hit(Departure { request, before, after }: &Departure) -> Hit {
    let [old, new] = [before, after].map(|exchange| exchange.and_then(|exchange| exchange.status));
    let what = match (before, after) {
        (None, _) => "is a new request".to_owned(),
        (_, None) => "is no longer requested".to_owned(),
        _ => format!("went from {} to {}", status_name(old), status_name(new)),
    };
    let is_broken = before.is_some() && new.is_some_and(|status| status == 0 || status >= 400);
    Hit::about(request, format!("{} {what}", shorten(request, 140)))
        .expected("the approved requests; `approve` accepts the new ones")
        .severity(if is_broken { Severity::Critical } else { Severity::Warning })
        .data("method", after.or(*before).map(|exchange| exchange.method.clone()))
        .data("request_url", after.or(*before).map(|exchange| exchange.url.clone()))
        .data("baseline_status", old)
        .data("status", new)
}

pub(super) fn status_name(status: Option<u16>) -> String {
    status.filter(|status| *status > 0).map_or("no answer".into(), |status| status.to_string())
}

/// A request that only one side has, or whose status differs.
pub(super) struct Departure<'a> {
    pub request: String,
    pub before: Option<&'a Exchange>,
    pub after: Option<&'a Exchange>,
}

pub(super) fn departures(TrafficPair { before, after }: &TrafficPair) -> Vec<Departure<'_>> {
    let settled = |exchange: &Exchange| {
        exchange.status.map(|status| if matches!(status, 206 | 304) { 200 } else { status })
    };
    let mut sides = BTreeMap::<String, [Option<&Exchange>; 2]>::new();
    for (side, exchanges) in [before, after].into_iter().enumerate() {
        let counts = |exchange: &&Exchange| {
            exchange.kind != ResourceKind::Beacon && !exchange.url.ends_with("/favicon.ico")
        };
        for exchange in exchanges.iter().filter(counts) {
            let known = &mut sides
                .entry(format!("{} {}", exchange.method, lasting(&exchange.url)))
                .or_default()[side];
            // Of several, the worst stands for all.
            *known = known.filter(|known| settled(known) >= settled(exchange)).or(Some(exchange));
        }
    }
    let is_same = |(old, new)| settled(old).zip(settled(new)).is_none_or(|(old, new)| old == new);
    sides.retain(|_, [before, after]| !before.zip(*after).is_some_and(is_same));
    sides.into_iter().map(|(request, [before, after])| Departure { request, before, after }).collect()
}

/// The address without what changes from one build or one visit to the next.
fn lasting(url: &str) -> String {
    static PATTERNS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
        [
            r"(?i)^(_\w{0,3}|v|t|ts|cb|ver|version|rev|hash|build|rand|random|rnd|nonce|time|timestamp|bust|cache[-_]?bust(er)?|nocache)(=|$)|(^|=)(\d{9,}(\.\d+)?|0\.\d{6,}|[0-9a-f-]{12,})$",
            r"(?i)\b([0-9a-f]{8,}(-[0-9a-f]{4,})*)\b",
            r"[.-]([\w-]{8}|\w{8,32})(\.(?:chunk\.|min\.)?\w{2,5})$",
        ]
        .map(|pattern| Regex::new(pattern).expect("the patterns are constants that the tests compile"))
    });
    let [buster, hex, bundle_hash] = &*PATTERNS;
    let (path, query) = url.split_once('?').unwrap_or((url, ""));
    let path = bundle_hash.replace(path, |found: &Captures| {
        let is_word =
            !found[1].chars().skip(1).any(|letter| letter.is_ascii_digit() || letter.is_ascii_uppercase());
        if is_word { found[0].to_owned() } else { format!("-*{}", &found[2]) }
    });
    let mut pairs: Vec<&str> =
        query.split('&').filter(|pair| !pair.is_empty() && !buster.is_match(pair)).collect();
    pairs.sort_unstable();
    format!("{}{}{}", hex.replace_all(&path, "*"), if pairs.is_empty() { "" } else { "?" }, pairs.join("&"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cache_busters_and_bundle_hashes_make_no_new_request() {
        for (one, two) in [
            ("/app.js?v=1", "/app.js?v=2"),
            ("/api?page=1&_=1735000000000", "/api?_=1735000000999&page=1"),
            ("/a.css?1735000000", "/a.css"),
            ("/assets/index-BxK3_9aZ.js", "/assets/index-Cq81-mPw.js"),
            ("/main.3f9a1c77.chunk.js", "/main.00ab12cd.chunk.js"),
        ] {
            assert_eq!(lasting(one), lasting(two));
        }
        for (one, two) in [("/api?page=1", "/api?page=2"), ("/app-checkout.js", "/app-settings.js")] {
            assert_ne!(lasting(one), lasting(two));
        }
    }
}
