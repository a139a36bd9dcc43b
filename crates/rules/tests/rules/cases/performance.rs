//! Times and sizes, each at its limit and just within it.

use pageglass_model::Artifact::{self, Present};
use pageglass_model::artifact::ResourceKind::{Font, Script};
use pageglass_model::artifact::{
    LargestPaint, LighthouseAudit, LighthouseReport, LongTask, Shift, SlowInput, Vitals,
};

use super::{Case, case, element, one, request, url};

fn vitals(adjust: impl FnOnce(&mut Vitals)) -> Artifact<Vitals> {
    let mut vitals = Vitals::default();
    adjust(&mut vitals);
    Present(vitals)
}

pub fn cases() -> Vec<Case> {
    let audit = LighthouseAudit {
        id: "image-alt".into(),
        title: "No alt".into(),
        weight: 10.0,
        ..Default::default()
    };
    vec![
        case("perf_ttfb", [800.0, 799.0], "warning: the first byte comes after 800 ms", |capture, ms| {
            capture.vitals = vitals(|vitals| vitals.ttfb_ms = ms)
        }),
        case(
            "perf_fcp",
            [1800.0, 1799.0],
            "warning: the first content is painted after 1800 ms",
            |capture, ms| capture.vitals = vitals(|vitals| vitals.fcp_ms = Some(ms)),
        ),
        case(
            "perf_tti",
            [3500.0, 3499.0],
            "warning: the document becomes interactive after 3500 ms",
            |capture, ms| capture.vitals = vitals(|vitals| vitals.interactive_ms = Some(ms)),
        ),
        case("perf_lcp", [2500.0, 2499.0], "warning: #hero is painted after 2500 ms", |capture, at_ms| {
            let paint = LargestPaint { at_ms, element: Some(element("hero")), url: None, fetch_ms: None };
            capture.vitals = vitals(|vitals| vitals.largest_paint = Some(paint));
        }),
        // Two shifts add up only within a second of each other.
        case(
            "perf_cls",
            [999.0, 1000.0],
            "warning: #banner comes late and moves #text by 40 px (layout shift 0.12)",
            |capture, later| {
                let shift = |at_ms| Shift {
                    at_ms,
                    score: 0.06,
                    moved: Some(element("text")),
                    distance: 40.0,
                    pusher: Some(element("banner")),
                };
                capture.vitals = vitals(|vitals| vitals.shifts = [0.0, later].map(shift).into());
            },
        ),
        case(
            "perf_inp",
            [200.0, 199.0],
            "warning: a click on #sort takes 200 ms to show",
            |capture, duration_ms| {
                capture.inputs = one(SlowInput {
                    event: "click".into(),
                    element: Some(element("sort")),
                    duration_ms,
                    handlers_ms: 150.0,
                });
            },
        ),
        case(
            "long_task",
            [50.0, 49.0],
            "info: crunch in /app.js runs for 50 ms without a break",
            |capture, duration_ms| {
                capture.long_tasks = one(LongTask {
                    duration_ms,
                    function: "crunch".into(),
                    url: url("/app.js"),
                    ..Default::default()
                });
            },
        ),
        case("perf_bundle_large", [500, 499], "warning: GET /app.js is 500 KB", |capture, kb| {
            capture.requests = one(request("/app.js", Script, |script| {
                (script.delivery.bytes, script.delivery.wire_bytes) = (3 << 20, kb << 10)
            }));
        }),
        case("font_slow_load", [1001.0, 1000.0], "warning: GET /a.woff2 took 1001 ms", |capture, ms| {
            capture.requests = one(request("/a.woff2", Font, |font| font.delivery.took_ms = Some(ms)))
        }),
        case(
            "font_suboptimal_format",
            ["/a.ttf?v=2", "/a.woff2?from=a.ttf"],
            "info: GET /a.ttf?v=2 is not compressed as a font",
            |capture, path| capture.requests = one(request(path, Font, |_| ())),
        ),
        case("lighthouse_score", [89.0, 90.0], "warning: Lighthouse scores seo 89", |capture, score| {
            capture.lighthouse =
                Present(LighthouseReport { scores: [("seo".into(), score)].into(), ..Default::default() });
        }),
        case("lighthouse_audit", [vec![audit], vec![]], "warning: image-alt: No alt", |capture, failed| {
            capture.lighthouse = Present(LighthouseReport {
                scores: [("seo".into(), 40.0)].into(),
                failed,
                ..Default::default()
            });
        }),
    ]
}
