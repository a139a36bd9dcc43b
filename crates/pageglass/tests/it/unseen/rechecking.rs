//! A recheck repeats the audit's conditions, and calls nothing fixed that it did not see.

use std::fs;

use serde_json::{Value, json};

use super::{RULES_OF_LOOKS, WIDE, audit, found};
use crate::support::{Pipe, Project, Response, Server};

#[track_caller]
fn rechecked(project: &Project, flags: &[&str]) -> (String, String) {
    only_result(&project.json(&[&["recheck"], flags].concat()))
}

/// Its status and its reason.
#[track_caller]
fn only_result(reply: &Value) -> (String, String) {
    assert_eq!(reply["results"].as_array().map(Vec::len), Some(1), "{reply:#}");
    ["status", "reason"].map(|key| reply["results"][0][key].as_str().unwrap_or_default().to_owned()).into()
}

fn shown_if(condition: &str) -> Server {
    Server::with_page(&format!("<script>if ({condition}) document.write(`{WIDE}`)</script>"))
}

#[test]
fn the_login_is_used_again() {
    let (server, project) = (shown_if("localStorage.member"), Project::new());
    let login = json!({ "cookies": [], "origins": [{ "origin": server.url(""), "localStorage": [{ "name": "member", "value": "yes" }] }] });
    let file = project.write("login.json", login.to_string());
    assert_eq!(
        found(&audit(&project, &server.url("/"), &["--storage-state", "login.json"]).json()),
        ["layout_overflow #wide"]
    );
    assert_eq!(rechecked(&project, &[]).0, "unchanged");
    assert_eq!(Pipe::start(&project, &[]).ok(json!({ "cmd": "recheck" }))["summary"]["unchanged"], 1);

    fs::rename(file, project.path().join("moved.json")).unwrap();
    let (status, reason) = rechecked(&project, &[]);
    assert!(status == "needs_review" && reason.contains("--storage-state"), "{reason}");
    server.route("/", Response::page(&WIDE.replace("500", "200")));
    assert_eq!(rechecked(&project, &["--storage-state", "moved.json"]).0, "fixed");
}

#[test]
fn so_are_the_browsers_flags() {
    let (server, project) = (shown_if("navigator.userAgent === 'Kiosk'"), Project::new());
    assert_eq!(audit(&project, &server.url("/"), &["--chrome-arg=--user-agent=Kiosk"]).code, Some(2));
    assert_eq!(rechecked(&project, &[]).0, "unchanged");
}

#[test]
fn an_element_that_is_missing_is_fixed_only_if_its_place_was_seen() {
    let section =
        |inner: &str, more: &str| Response::page(&format!(r#"<section id="plans">{inner}</section>{more}"#));
    let (server, mut pipe) = (Server::start(), Pipe::in_project(Project::new(), &[]));
    server.route("/", section(&format!("<h2>Plans</h2>{WIDE}"), ""));
    pipe.audit(&server.url("/"), RULES_OF_LOOKS);
    let after = |delay| {
        format!("<script>setTimeout(() => plans.insertAdjacentHTML('beforeend', `{WIDE}`), {delay})</script>")
    };
    let modal = "<dialog><button>Subscribe</button></dialog><script>document.querySelector('dialog').showModal()</script>";
    for (page, status, reason) in [
        (section(WIDE, modal), "unchanged", ""),
        (section("", &after(4000)), "unchanged", ""),
        (section("<h2>Plans</h2>", &after(30_000)), "needs_review", "still waits"),
        (section("<h2>Plans</h2>", "<script>fetch('/plans.json')</script>"), "needs_review", "now fails"),
        (section("<h2>Plans</h2>", "<a href=/login>Kirjaudu</a>"), "needs_review", "sign in"),
        (section("", ""), "needs_review", "its place is empty"),
        (
            section(
                &WIDE.replace("width: 500px", ""),
                "<div style='position: fixed; inset: 0; background: #fff'>Back soon</div>",
            ),
            "needs_review",
            "covers",
        ),
        (section("<h2>Plans</h2>", ""), "fixed", ""),
    ] {
        server.route("/", page);
        let result = only_result(&pipe.send(json!({ "cmd": "recheck" })));
        assert!(result.0 == status && result.1.contains(reason), "{status} {reason}: {result:?}");
    }
}

#[test]
fn a_status_compares_with_the_audit_that_is_rechecked() {
    let project = Project::new();
    let mut pipe = Pipe::start(&project, &[]);
    for body in [WIDE, "", WIDE] {
        project.write("index.html", crate::support::page(body));
        pipe.audit("index.html", RULES_OF_LOOKS);
    }
    assert_eq!(rechecked(&project, &[]).0, "unchanged");
}

#[test]
fn jitter_changes_no_timing_and_a_real_change_does() {
    let (server, project) = (Server::with_page("<script>fetch('/a'); fetch('/b')</script>"), Project::new());
    project.write("pageglass.json", r#"{ "thresholds": { "api_ms": 3000 } }"#);
    let answer_after = |first, second| {
        server
            .route("/a", Response::text("a").after_ms(first))
            .route("/b", Response::text("b").after_ms(second));
    };
    let summary = || -> Value { project.json(&["recheck"])["summary"].take() };
    answer_after(3000, 0);
    assert_eq!(found(&audit(&project, &server.url("/"), &["--only", "slow_api"]).json()).len(), 1);
    answer_after(2700, 3000);
    let jittered = summary();
    assert_eq!((&jittered["unchanged"], &jittered["new"]), (&json!(1), &json!(0)), "{jittered}");
    answer_after(0, 4600);
    let changed = summary();
    assert_eq!((&changed["fixed"], &changed["new"]), (&json!(1), &json!(1)), "{changed}");
}
