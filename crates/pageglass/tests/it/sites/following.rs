use serde_json::{Value, json};

use super::assert_has;
use crate::support::{Pipe, Project, Response, Server};

fn rules_of(findings: &Value) -> Vec<&str> {
    findings.as_array().unwrap().iter().map(|finding| finding["rule"].as_str().unwrap()).collect()
}

#[test]
fn context_says_what_is_resolved_new_and_persisting_and_leaves_the_tab_alone() {
    let wide = r#"<div style="width:2000px;height:3000px">Plans</div>"#;
    let server = Server::with_page(&format!("{wide}<script>missing()</script>"));
    server.route("/other", Response::page(""));
    let mut pipe = Pipe::at(&server.url("/"));
    pipe.eval("scrollTo(0, 500)");
    let first = pipe.ok(json!({ "cmd": "context" }));
    assert_eq!(rules_of(&first["findings"]), ["uncaught_exception", "layout_overflow"]);
    assert_eq!(
        (&first["tabs"][0]["url"], pipe.eval("scrollY"), server.hits("/")),
        (&json!(server.url("/")), json!(500), 1)
    );

    server.route("/", Response::page(&format!("{wide}<script>console.error('No cart')</script>")));
    pipe.ok(json!({ "cmd": "reload" }));
    let again = json!({ "cmd": "context", "snapshot_id": first["snapshot_id"] });
    let second = pipe.ok(again.clone());
    assert_eq!(
        ["resolved", "new", "persisting"].map(|key| rules_of(&second[key])),
        [["uncaught_exception"], ["console"], ["layout_overflow"]]
    );
    pipe.ok(json!({ "cmd": "goto", "url": "/other" }));
    let elsewhere = pipe.ok(again);
    assert_eq!((&elsewhere["resolved"], rules_of(&elsewhere["unknown"]).len()), (&json!([]), 2));
    pipe.refused(json!({ "cmd": "context", "snapshot_id": "../x" }), "no snapshot");
}

#[cfg(unix)]
#[test]
fn watch_tells_of_a_problem_as_it_comes_while_other_commands_go_on() {
    use std::io::{BufRead, BufReader};
    let (server, project) =
        (Server::with_page(r#"<button onclick="missing()">Pay</button>"#), Project::new());
    assert_has(&project.json(&["watch", "--seconds", "0"])["error"], "no page is open");
    project.json(&["goto", &server.url("/")]);
    let mut command = project.command(env!("CARGO_BIN_EXE_pageglass"), &["watch", "--seconds", "200"]);
    let mut watching = command.stdout(std::process::Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(watching.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert_eq!(lines.next(), Some(format!("at {}", server.url("/"))));
    project.json(&["click", "button"]);
    let told = lines.next().unwrap();
    watching.kill().and_then(|()| watching.wait()).unwrap();
    assert!(told.starts_with("new: critical uncaught_exception") && server.hits("/") == 1, "{told}");
    assert_eq!(
        project.json(&["watch", "--seconds", "0"])["events"][1]["finding"]["rule"],
        "uncaught_exception"
    );
}
