//! An error page that is audited on purpose.

use serde_json::{Value, json};

use crate::support::{Pipe, Project, Response, Server, field_of, the_finding};

fn not_found(width: &str) -> Response {
    Response::page(&format!(
        r#"<h1>Page not found</h1><p style="width: {width}">Try the search.</p><img src="/gone.png" alt="" width="9" height="9">"#
    ))
    .status(404)
}

fn audit(url: &str, status: Option<u16>) -> Value {
    json!({ "cmd": "audit", "targets": url, "expect_status": status, "width": 375, "cause_time": 0,
        "only": "layout_overflow,network,runtime" })
}

#[test]
fn it_is_audited_and_rechecked_and_its_status_is_no_finding() {
    let server = Server::with_page("<p>Home</p>");
    server.route("/nope", not_found("600px")).route("/empty", Response::html("").status(404));
    let (url, mut pipe) = (server.url("/nope"), Pipe::in_project(Project::new(), &[]));
    let refusal = pipe.refused(audit(&url, None), "answered HTTP 404");
    assert!(refusal["hint"].as_str().unwrap().contains("--expect-status 404"), "{refusal}");
    pipe.refused(audit(&url, Some(500)), "answered HTTP 404");
    pipe.refused(audit(&server.url("/"), Some(404)), "answered HTTP 200, not the expected 404");
    the_finding(&pipe.ok(audit(&server.url("/empty"), Some(404))), "blank_page");
    pipe.refused(audit(&url, Some(200)), "no error status");

    let run = pipe.ok(audit(&url, Some(404)));
    assert_eq!(run["pages"][0]["http_status"], 404);
    // What else fails on it still counts.
    assert!(field_of(&run, "network", "message").iter().any(|message| message.contains("/gone.png")));
    let is_of_the_status = |one: &&Value| one["message"].as_str().unwrap().contains("/nope");
    assert_eq!(run["findings"].as_array().unwrap().iter().find(is_of_the_status), None);

    let recheck = json!({ "cmd": "recheck", "ids": [the_finding(&run, "layout_overflow")["id"]] });
    let mut status_with = |response: Response| {
        server.route("/nope", response);
        pipe.send(recheck.clone())["results"][0]["status"].clone()
    };
    assert_eq!(status_with(not_found("600px")), "unchanged");
    assert_eq!(status_with(not_found("auto").status(200)), "needs_review");
    assert_eq!(status_with(not_found("auto")), "fixed");
}

#[test]
fn a_route_expects_its_own_status_in_its_states_too() {
    let server = Server::with_page("<p>Home</p>");
    let body = r#"<h1>Something went wrong</h1><details><summary>More</summary>Try again later.</details>"#;
    server.route("/oops", Response::page(body).status(500));
    let more = json!({ "name": "more", "steps": [{ "cmd": "click", "selector": "summary" }] });
    let routes = json!(["/", { "path": "/oops", "expect_status": 500, "states": [more] }]);
    let project = Project::new();
    project.write("pageglass.json", json!({ "base_url": server.url("/"), "routes": routes }).to_string());
    let outcome =
        project.run(&["audit", "--only=network,runtime", "--width=375", "--fail-on=warning", "--json"]);
    assert_eq!(outcome.code, Some(0), "{outcome:#?}");
    let statuses: Vec<Value> =
        outcome.json()["pages"].as_array().unwrap().iter().map(|page| page["http_status"].clone()).collect();
    assert_eq!(statuses, [Value::Null, 500.into(), 500.into()]);
}
