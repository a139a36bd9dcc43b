//! The JSON reply and the exit codes, which other programs rely on.

use serde_json::json;

use crate::support::{Project, Server, the_finding};

const OVERFLOW: &str = r#"<div id="plans" style="width: 900px">Plans</div>"#;

#[test]
fn a_clean_page_exits_0_and_is_loaded_once() {
    let server = Server::with_page("");
    let outcome = Project::new().run(&["audit", &server.url("/"), "--json", "--fail-on", "info"]);
    assert_eq!((outcome.code, outcome.stderr.as_str()), (Some(0), ""), "{outcome:#?}");
    assert_eq!(outcome.json()["findings"], json!([]));
    assert_eq!(server.hits("/"), 1);
}

#[test]
fn a_finding_has_the_fields_of_the_contract() {
    let run = Project::with_page(OVERFLOW).audit(&["index.html", "--width", "375"]);
    assert_eq!(the_finding(&run, "layout_overflow")["selector"], "#plans");
}
