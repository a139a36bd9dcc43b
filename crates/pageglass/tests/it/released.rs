//! What a release stored opens whole.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::support::{Project, Server, findings};

const OVERFLOW: &str = "fnd_c12ccf37669a";

/// A small project with the store that the release wrote. Its port becomes this test's own.
fn unpacked() -> (Project, Server) {
    let project = Project::new();
    let archive = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/released/8f989cb.tar.gz");
    assert_eq!(project.spawn("tar", &["-xzf", archive, "--no-same-owner"]).finish().code, Some(0));
    let server = Server::with_folder(&project.path().join("site"));
    let runs = project.stored_runs().into_iter().map(|run| format!(".pageglass/runs/{run}/run.json"));
    for file in runs.chain(["login.json".into(), ".pageglass/macros/join.json".into()]) {
        let text = fs::read_to_string(project.path().join(&file)).unwrap();
        project.write(&file, text.replace("http://127.0.0.1:47311", &server.url("")));
    }
    (project, server)
}

fn edit(project: &Project, old: &str, new: &str) {
    let html = fs::read_to_string(project.path().join("site/index.html")).unwrap();
    project.write("site/index.html", html.replace(old, new));
}

fn audit(project: &Project, rules: &str) -> (Option<i32>, Value) {
    let outcome = project.run(&["audit", "--only", rules, "--cause-time=0", "--fail-on-new", "--json"]);
    (outcome.code, outcome.json())
}

#[test]
fn its_runs_are_reported_shown_and_rechecked() {
    let (project, _server) = unpacked();
    let report = project.run(&["report"]);
    assert_eq!(report.code, Some(0));
    for words in ["1 critical, 1 warning, 7 info", "trend, oldest first: critical 1 1", OVERFLOW] {
        assert!(report.stdout.contains(words), "{report:#?}");
    }
    let evidence = &project.json(&["evidence", OVERFLOW])["evidence"][0];
    assert!(["crop", "crop_after"].iter().all(|key| Path::new(evidence[key].as_str().unwrap()).is_file()));
    let status = || project.json(&["recheck", OVERFLOW])["results"][0]["status"].clone();
    assert_eq!(status(), "unchanged");
    edit(&project, "width: 600px", "max-width: 600px");
    assert_eq!(status(), "fixed");
}

#[test]
fn its_accepted_set_history_and_baselines_hold() {
    let (project, _server) = unpacked();
    let (code, run) = audit(&project, "layout_overflow,contrast_low,network");
    assert_eq!((code, &run["changes"]["persisting"]), (Some(0), &json!(2)), "{run:#}");
    assert_eq!(project.json(&["accept"])["total"], 9);
    assert!(project.run(&["report"]).stdout.contains("critical 1 1 1"));

    fs::remove_file(project.path().join(".pageglass/accepted.json")).unwrap();
    edit(&project, "<main>", r#"<main style="background: #fc0"><script src="gone.js"></script>"#);
    let (_, run) = audit(&project, "seo_missing_og,visual_regression,har_new_request");
    assert_eq!(findings(&run, "seo_missing_og")[0]["status"], "persisting");
    assert_eq!(findings(&run, "har_new_request").len(), 1);
    // Another version of the browser may paint otherwise, which is said instead.
    let is_same_browser = run["browser"].as_str().unwrap().contains("/156.");
    match is_same_browser {
        true => assert!(!findings(&run, "visual_regression").is_empty(), "{run:#}"),
        false => assert_eq!(run["pages"][0]["not_checked"][0]["rule"], "visual_regression"),
    }
}

#[test]
fn its_macro_runs_and_its_login_loads() {
    let (project, server) = unpacked();
    project.run(&["goto", &server.url("/"), "--storage-state", "login.json"]);
    assert_eq!(project.json(&["eval", "localStorage.joined"])["result"], "1");
    assert_eq!(project.run(&["macro", "run", "join"]).code, Some(0));
    assert_eq!(project.json(&["eval", "out.textContent"])["result"], "Joined: Fern");
    assert_eq!(project.run(&["state", "save", "login.json"]).code, Some(0));
}

#[test]
fn a_copy_of_a_project_rechecks_its_own_files() {
    let (first, copy) = (Project::with_page(r#"<p style="width: 500px">Plans</p>"#), Project::new());
    first.audit(&["index.html", "--width=375", "--only=layout_overflow", "--cause-time=0"]);
    let all = format!("{}/.", first.path().display());
    assert_eq!(copy.spawn("cp", &["-R", &all, "."]).finish().code, Some(0));
    copy.write(
        "index.html",
        fs::read_to_string(copy.path().join("index.html")).unwrap().replace("500", "300"),
    );
    let status = |project: &Project| project.json(&["recheck"])["results"][0]["status"].clone();
    assert_eq!([status(&copy), status(&first)], ["fixed", "unchanged"]);
}
