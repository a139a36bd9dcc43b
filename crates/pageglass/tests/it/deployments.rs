//! Rules that judge a deployment. Its host is a mock, so no request leaves the browser.

use serde_json::{Value, json};

use crate::support::{Pipe, Project, Response, Server, page};

const RULES: &str = "security_no_https,security_missing_csp,security_missing_xframe,security_sourcemap_exposed,perf_bundle_large,mixed_content";

fn graded(run: &Value) -> Vec<String> {
    let line = |finding: &Value| format!("{} {}", finding["severity"], finding["rule"]).replace('"', "");
    let mut lines: Vec<String> = run["findings"].as_array().unwrap().iter().map(line).collect();
    lines.sort();
    lines
}

fn audit_mock(url: &str, headers: &[&str], body: &str) -> Vec<String> {
    let project = Project::new();
    let mut pipe = Pipe::start(&project, &["--lockdown"]);
    pipe.ok(json!({ "cmd": "goto", "url": "about:blank" }));
    let headers = [headers, &["Content-Type: text/html"]].concat();
    pipe.ok(json!({ "cmd": "network", "mock": "://*.test/", "body": page(body), "headers": headers }));
    pipe.ok(json!({ "cmd": "goto", "url": url }));
    graded(&pipe.ok(json!({ "cmd": "audit", "live": true, "only": RULES, "width": 1440 })))
}

#[test]
fn a_bare_deployment_has_warnings_and_a_guarded_one_none() {
    let expected =
        ["warning security_missing_csp", "warning security_missing_xframe", "warning security_no_https"];
    assert_eq!(audit_mock("http://shop.test/", &[], ""), expected);
    let guarded = ["Content-Security-Policy: frame-ancestors 'self'"];
    assert_eq!(audit_mock("https://shop.test/", &guarded, r#"<a href="http://old.test/">Old</a>"#), [""; 0]);
    assert_eq!(
        audit_mock("https://shop.test/", &guarded, r#"<script src="http://cdn.test/a.js"></script>"#),
        ["warning mixed_content"]
    );
}

#[test]
fn on_loopback_they_are_info_and_only_a_map_that_is_served_is_exposed() {
    let server = Server::with_page(r#"<script src="/app.js"></script>"#);
    let script = |kilobytes: usize| {
        Response::new(
            "text/javascript",
            format!("/*{}*/\n//# sourceMappingURL=app.js.map", "a".repeat(kilobytes << 10)),
        )
    };
    let audit = || graded(&Project::new().audit(&[&server.url("/"), "--width", "375", "--only", RULES]));
    server.route("/app.js", script(490));
    let of_page = ["info security_missing_csp", "info security_missing_xframe", "info security_no_https"];
    assert_eq!(audit(), of_page);
    server
        .route("/app.js", script(510))
        .route("/app.js.map", Response::text(r#"{"version":3,"sources":[],"mappings":""}"#));
    assert_eq!(
        audit(),
        [&["info perf_bundle_large"][..], &of_page, &["info security_sourcemap_exposed"]].concat()
    );
}
