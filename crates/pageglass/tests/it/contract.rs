//! The JSON reply and the exit codes, which other programs rely on.

use std::path::Path;

use serde_json::json;

use crate::support::{OF_DEPLOYMENT, Project, Response, Server, findings, the_finding};

const OVERFLOW: &str = r#"<div id="plans" style="width: 900px">Plans</div>"#;
const PALE: &str = r#"<p style="color: #bbb">Pale words</p>"#;

#[test]
fn a_clean_page_exits_0_and_is_loaded_once() {
    let server = Server::with_page("");
    let outcome = Project::new().run(&[
        "audit",
        &server.url("/"),
        "--json",
        "--fail-on",
        "info",
        "--skip",
        "performance",
        OF_DEPLOYMENT,
    ]);
    assert_eq!((outcome.code, outcome.stderr.as_str()), (Some(0), ""), "{outcome:#?}");
    let run = outcome.json();
    assert_eq!(run["findings"], json!([]));
    let shots = run["pages"][0]["screenshots"].as_array().unwrap();
    assert_eq!(shots.iter().map(|shot| &shot["width"]).collect::<Vec<_>>(), [375, 768, 1440]);
    assert_eq!(server.hits("/"), 1);
}

#[test]
fn the_reply_has_the_fields_of_the_contract() {
    let server = Server::start();
    server.route("/old", Response::redirect("/new")).route("/new", Response::page(OVERFLOW));
    let target = format!("localhost:{}/old", server.port());
    let project = Project::new();
    let run = project.audit(&[&target, "--width", "375", "--width", "1000", "--only", "layout"]);
    assert_eq!((&run["ok"], &run["schema"]), (&json!(true), &json!(1)));
    assert!(run["run"].as_str().unwrap().starts_with("run_"));
    assert!(Path::new(run["report"].as_str().unwrap()).is_file());
    assert_eq!(run["summary"], json!({ "critical": 1, "warning": 0, "info": 0 }));
    let page = json!({ "url": target, "final_url": server.cross_site_url("/new"), "status": "checked", "not_checked": [] });
    let finding = json!({
        "category": "layout", "severity": "critical", "confidence": "high", "origin": "deterministic_rule",
        "url": target, "state": "default", "engine": "chromium", "selector": "#plans", "related": [],
        "message": "div \"Plans\" runs 541 px past the right edge", "widths": [[375, 375]],
        "metric": { "value": 541.0, "limit": 0.0, "unit": "px" }, "wcag": ["1.4.10"], "act": [],
    });
    let found = the_finding(&run, "layout_overflow");
    for (actual, expected) in [(&run["pages"][0], page), (found, finding)] {
        for (key, value) in expected.as_object().unwrap() {
            assert_eq!(&actual[key], value, "{key}");
        }
    }
    assert_eq!([&found["box"]["x"], &found["box"]["width"]], [16.0, 900.0]);
    assert!(found["id"].as_str().unwrap().starts_with("fnd_") && found["expected"] != "");
}

#[test]
fn the_exit_code_follows_fail_on() {
    let (critical, warning) = (Project::with_page(OVERFLOW), Project::with_page(PALE));
    let code = |project: &Project, flags: &[&str]| {
        let audit = ["audit", ".", "--width", "375", "--only", "layout_overflow,contrast_low"];
        project.run(&[&audit, flags].concat()).code.unwrap()
    };
    assert_eq!([code(&critical, &[]), code(&critical, &["--fail-on", "none"])], [2, 0]);
    assert_eq!([code(&warning, &[]), code(&warning, &["--fail-on", "warning"])], [0, 2]);
}

#[test]
fn global_flags_work_on_either_side_of_the_verb() {
    let project = Project::with_page("");
    let before = project.run(&["--json", "--store", "before", "audit", ".", "--quick"]).json();
    let after = project.run(&["audit", ".", "--quick", "--format", "json", "--store", "after"]).json();
    for (run, store) in [(before, "before"), (after, "after")] {
        assert!(Path::new(run["report"].as_str().unwrap()).starts_with(project.path().join(store)));
    }
    assert!(!project.path().join(".pageglass").exists());
}

#[test]
fn flags_choose_the_rules() {
    let project = Project::with_page(&format!("{OVERFLOW}{PALE}<script>console.error('no cart')</script>"));
    let fired = |flags: &[&str]| {
        let run = project.audit(&[&[".", "--width", "375"], flags].concat());
        ["layout_overflow", "contrast_low", "console"].map(|rule| findings(&run, rule).len())
    };
    assert_eq!(fired(&["--quick"]), [0, 0, 1]);
    assert_eq!(fired(&["--skip", "layout,console"]), [0, 1, 0]);
    assert_eq!(fired(&["--only", "layout", "--only", "console"]), [1, 0, 1]);
}

#[test]
fn format_html_prints_the_stored_report() {
    let project = Project::with_page(PALE);
    let html = project.run(&["audit", ".", "--width", "375", "--format", "html"]).stdout;
    let stored = project.json(&["report"]);
    assert!(html.contains("Pale words"));
    assert!(html == std::fs::read_to_string(stored["report"].as_str().unwrap()).unwrap());
}

#[test]
fn one_failed_page_does_not_lose_the_others() {
    let server = Server::with_page(OVERFLOW);
    let (gone, good) = (server.url("/gone"), server.url("/"));
    let project = Project::new();
    let outcome = project.run(&["audit", &gone, "absent.html", &good, "--width", "375", "--json"]);
    let run = outcome.json();
    assert_eq!((outcome.code, &run["ok"]), (Some(1), &json!(true)));
    assert_eq!([0, 1, 2].map(|index| &run["pages"][index]["status"]), ["failed", "failed", "checked"]);
    assert_eq!(the_finding(&run, "layout_overflow")["url"], good);
    let text = project.run(&["report"]).stdout;
    assert!(
        ["/gone answered HTTP 404", "absent.html", "#plans"].iter().all(|part| text.contains(part)),
        "{text}"
    );
}
