//! A page beside its baseline, another deployment or another engine.

use pageglass_model::Artifact::Present;
use pageglass_model::artifact::{Deployments, Exchange, Rendering, ResourceKind, TrafficPair};
use pageglass_model::visual::{Change, Difference, Layout, Part};
use pageglass_model::{EngineName, Rect};

use super::{Case, case, element};

fn traffic(before: &[(&str, u16)], after: &[(&str, u16)]) -> TrafficPair {
    let exchange = |&(url, status): &(&str, u16)| Exchange {
        method: "GET".into(),
        url: url.into(),
        kind: ResourceKind::Fetch,
        status: Some(status),
    };
    TrafficPair { before: before.iter().map(exchange).collect(), after: after.iter().map(exchange).collect() }
}

/// A page whose badge lies this far to the right.
fn rendering(engine: EngineName, left: f64) -> Rendering {
    let part = |parent, step: &str, name: &str, bounds| Part {
        parent,
        name: name.into(),
        step: step.into(),
        bounds,
        ..Part::default()
    };
    let page = Rect::new(0.0, 0.0, 375.0, 812.0);
    let badge =
        Part { text: "New".into(), ..part(Some(1), "#badge", "div#badge", Rect::new(left, 8.0, 40.0, 20.0)) };
    let parts = vec![part(None, "html", "html", page), part(Some(0), "body", "body", page), badge];
    Rendering { engine, layout: Layout { parts, ..Layout::default() } }
}

pub fn cases() -> Vec<Case> {
    let change = Change {
        element: element("buy"),
        what: vec!["padding 8px to 9px".into()],
        alike: 0,
        shift: 2.0,
        pixels: 400,
    };
    let changed = Difference { pixels: 400, percent: 0.1, changes: vec![change] };
    vec![
        case(
            "visual_regression",
            [changed, Difference::default()],
            "warning: #buy: padding 8px to 9px; all below moved 2 px",
            |capture, difference| capture.visual = Present(difference),
        ),
        case(
            "har_new_request",
            ["/cart?page=2", "/cart?v=2"],
            "warning: GET /cart?page=2 is a new request",
            |capture, second| {
                capture.traffic = Present(traffic(&[("/cart", 200)], &[("/cart", 200), (second, 200)]))
            },
        ),
        case(
            "har_missing_request",
            ["/logo.png", "/favicon.ico"],
            "warning: GET /logo.png is no longer requested",
            |capture, gone| {
                capture.traffic = Present(traffic(&[("/cart", 200), (gone, 200)], &[("/cart", 200)]))
            },
        ),
        case(
            "har_status_changed",
            [403, 304],
            "critical: GET /cart went from 200 to 403",
            |capture, status| capture.traffic = Present(traffic(&[("/cart", 200)], &[("/cart", status)])),
        ),
        case(
            "environment_difference",
            [500, 304],
            "critical: GET /cart gets 200 on dev and 500 on staging",
            |capture, status| {
                capture.deployments = Present(Deployments {
                    names: ["dev", "staging"].map(String::from),
                    errors: [3000, 4000].map(|port| vec![format!("no key at http://localhost:{port}/")]),
                    traffic: traffic(&[("/cart", 200)], &[("/cart", status)]),
                    ..Deployments::default()
                });
            },
        ),
        case(
            "layout_engine_difference",
            [80.0, 79.0],
            "warning: div#badge lies 80 px away in firefox from its place in chromium",
            |capture, left| {
                capture.renderings =
                    Present(vec![rendering(EngineName::Chromium, 0.0), rendering(EngineName::Firefox, left)]);
            },
        ),
    ]
}
