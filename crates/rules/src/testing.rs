//! Small literal inputs for the rules' tests.

use pageglass_model::artifact::*;
use pageglass_model::{Capture, CaptureKey, EngineName, Rect, Settings, Viewport};

use crate::{Evidence, Hit, Rule};

pub fn capture_at(width: u32) -> Capture {
    Capture::new(CaptureKey {
        url: "http://shop.test/".into(),
        final_url: "http://shop.test/".into(),
        state: "default".into(),
        viewport: Viewport::of_width(width),
        theme: "light".into(),
        engine: EngineName::Chromium,
    })
}

pub fn element(id: &str) -> Element {
    Element {
        selector: format!("#{id}"),
        subject: format!("#{id}"),
        label: format!("div \"{id}\""),
        ..Element::default()
    }
}

pub fn hits(rule: &Rule, capture: &Capture) -> Vec<Hit> {
    (rule.check)(&Evidence { capture, others: &[], settings: &Settings::default() })
}

pub fn answered(path: &str, kind: ResourceKind, adjust: impl FnOnce(&mut Delivery)) -> Request {
    let mut request = Request::new(format!("http://shop.test{path}"), "GET".into(), kind);
    (request.status, request.outcome, request.delivery.body_digest) =
        (Some(200), Outcome::Finished, Some(String::new()));
    adjust(&mut request.delivery);
    request
}

/// With a handle that follows from its id.
fn distinct(id: &str) -> Element {
    let node = id.bytes().fold(0, |hash: u32, byte| hash.wrapping_mul(31).wrapping_add(byte.into()));
    Element { handle: Handle { frame: 0, node }, ..element(id) }
}

/// Of a plain `#box`, 400 px along the cut and 200 px across.
pub fn edge(side: Side) -> Edge {
    edge_with(side, |_| ())
}

pub fn edge_with(side: Side, adjust: impl FnOnce(&mut Clipper)) -> Edge {
    let mut clipper = Clipper { height: 200.0, room: 200.0, ..Clipper::default() };
    adjust(&mut clipper);
    Edge {
        owner: distinct("box"),
        side,
        at_page_edge: false,
        stage: Extent { along: 400.0, across: 200.0 },
        clipper: Some(clipper),
        is_collapsed: false,
        opener_is_expanded: None,
        controls: Vec::new(),
    }
}

/// Plain text that partly shows.
pub fn crossing(id: &str, px: f64) -> Crossing {
    Crossing {
        edge: 0,
        content: distinct(id),
        carrier: distinct(id),
        kind: ContentKind::Text,
        size: 0.0,
        px,
        whole: false,
        truncation: None,
        style: ContentStyle { opacity: 1.0, font_px: 16.0, ..ContentStyle::default() },
        is_moving: false,
        in_table: false,
        is_aligned_out: false,
        labels: Labels::default(),
        branch: None,
        series_item: None,
        displacements: Vec::new(),
    }
}

pub fn cut(edge: Edge, crossing: Crossing) -> Cut {
    Cut { edges: vec![edge], crossings: vec![crossing] }
}

/// A bar over the end of a page.
pub fn layers() -> Layers {
    let (under, over) = (Rect::new(0.0, 0.0, 375.0, 800.0), Rect::new(0.0, 720.0, 375.0, 80.0));
    Layers { under, over, viewport_height: 800.0, ..Layers::default() }
}

/// Two plain texts that share 40 px of a line.
pub fn contact(text: &str, partner: &str) -> Contact {
    let party = |id: &str| Party {
        handle: distinct(id).handle,
        named: distinct(id),
        stays_in_block: true,
        font_px: 16.0,
        alpha: 1.0,
        branch: Branch { element: distinct(id), words: id.into(), width: 200.0, ..Branch::default() },
        ..Party::default()
    };
    Contact {
        text: party(text),
        partner: party(partner),
        width: 40.0,
        height: 10.0,
        glyph_height: 10.0,
        offset: 100.0,
        layers: layers(),
        reverse_layers: Some(layers()),
        ..Contact::default()
    }
}
