//! How much the page loads, and how much it keeps.

use pageglass_model::artifact::{Request, ResourceKind};
use pageglass_model::{Category, Confidence, Need, Severity};
use serde_json::json;

use crate::network::{about_request, kilobytes};
use crate::{Docs, Evidence, Hit, Limits, Rule, Tier};

const USUAL_SCRIPT_KB: [f64; 2] = [500.0, 2048.0];
const USUAL_STYLESHEET_KB: [f64; 2] = [150.0, f64::INFINITY];
const USUAL_DETACHED_NODES: [f64; 2] = [10.0, 100.0];

const MEMORY: Rule =
    Rule { category: Category::Performance, tier: Tier::Full, needs: &[Need::Memory], ..Rule::USUAL };

pub static BUNDLE_LARGE: Rule = Rule {
    name: "perf_bundle_large",
    category: Category::Performance,
    rises_to: Some(Severity::Critical),
    needs: &[Need::Requests],
    docs: Docs {
        summary: "A script is 500 KB (warning) or 2 MB (critical) as it travels, or a style sheet 150 KB.",
        why: "It must arrive and be parsed before it does anything. This judges a deployment, so on loopback it is info.",
        silent: "Files that compression brings under the limit.",
        bad: "<script src=\"/everything.js\"></script>",
        good: "<script type=\"module\">button.onclick = () => import(\"/editor.js\")</script>",
    },
    check: |Evidence { capture, settings, .. }| {
        let own = &settings.thresholds;
        let hit = |request: &Request| {
            let (limits, ending) = match request.kind {
                ResourceKind::Script => {
                    (Limits::of([own.script_kb, own.script_critical_kb], USUAL_SCRIPT_KB), "js")
                }
                ResourceKind::Stylesheet => {
                    (Limits::of([own.stylesheet_kb, None], USUAL_STYLESHEET_KB), "css")
                }
                _ => return None,
            };
            let size = kilobytes(request.delivery.wire_bytes);
            let hit = about_request(request, capture, &format!("is {size} KB"))?
                .data("ext", ending)
                .data("size_kb", size);
            Some(limits.judge(size, "KB", hit)?.of_deployment(capture))
        };
        capture.requests.items().iter().filter_map(hit).collect()
    },
    ..Rule::USUAL
};

pub static DETACHED_NODES: Rule = Rule {
    name: "memory_detached_dom_nodes",
    rises_to: Some(Severity::Critical),
    docs: Docs {
        summary: "Scripts hold on to over 10 (warning) or 100 (critical) elements that are no longer in the page.",
        why: "They are never freed. They are counted after a garbage collection, in a load of its own that no probe has touched. Rows beside a pager may be its other pages, so a person should look.",
        silent: "Templates, a cache of icons or of models to copy, a closed menu that is kept for next time, as long as these do not grow, what the collector frees, what only React's development build holds, and the few elements that libraries keep for testing the browser.",
        bad: "<script>old.push(...list.children); list.replaceChildren()</script>",
        good: "<script>list.replaceChildren()</script>",
    },
    check: |Evidence { capture, settings, .. }| {
        let own = [settings.thresholds.detached_nodes, settings.thresholds.detached_nodes_critical];
        let (limits, detached) =
            (Limits::of(own, USUAL_DETACHED_NODES), capture.memory.value().map(|memory| &memory.detached));
        let hit = detached.and_then(|detached| {
            let (count, (commonest, _)) = (f64::from(detached.nodes), detached.roots.first()?);
            let severity: Severity = limits.grade(count - 1.0)?;
            let hit = Hit::about(
                "page",
                format!("scripts keep {count} detached elements, most of them in {commonest}"),
            );
            let is_paged = detached.has_pager && commonest.split('.').next() == Some("tr");
            let hit = hit
                .confidence(if is_paged { Confidence::Low } else { Confidence::High })
                .severity(severity)
                .expected(format!("at most {}", limits.warning));
            Some(
                hit.metric(count, limits.warning, "nodes")
                    .data("count", detached.nodes)
                    .data("roots", json!(detached.roots)),
            )
        });
        hit.into_iter().collect()
    },
    ..MEMORY
};

pub static HEAP_GROWTH: Rule = Rule {
    name: "memory_heap_growth",
    rises_to: Some(Severity::Critical),
    docs: Docs {
        summary: "The heap grows by over 2 MB with every round trip.",
        why: "A round trip leaves the page and comes back, or opens and closes its first widgets and resizes it. `heap` says what grows.",
        silent: "Caches that fill once, and what the collector frees.",
        bad: "<script>menu.ontoggle = () => history.push(new Array(1e6).fill(0))</script>",
        good: "<script>menu.ontoggle = () => { last = new Array(1e6).fill(0) }</script>",
    },
    check: |Evidence { capture, settings, .. }| {
        let limit = settings.heap_growth_mb();
        let hit = |(trip, bytes): &(String, f64)| {
            let grown = (bytes / f64::from(1 << 20) * 10.0).round() / 10.0;
            let hit = Hit::about(trip, format!("the heap grows by {grown} MB each time that {trip}"));
            (grown > limit).then(|| {
                hit.expected(format!("at most {limit} MB"))
                    .metric(grown, limit, "MB")
                    .data("growth_bytes", *bytes)
            })
        };
        capture.memory.value().into_iter().flat_map(|memory| &memory.growth).filter_map(hit).collect()
    },
    ..MEMORY
};
