//! Small literal inputs for the rules' tests.

use pageglass_model::artifact::{Delivery, Element, Outcome, Request, ResourceKind};
use pageglass_model::{Capture, CaptureKey, EngineName, Settings, Viewport};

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
