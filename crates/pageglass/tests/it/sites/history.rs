use serde_json::{Value, json};

use super::{OVERFLOW, WIDE, assert_has, overflows};
use crate::support::{Pipe, Project, Response, Server, field_of, page, the_finding};

const OTHER: &str = r#"<div id="other" style="width:800px">Terms</div>"#;

fn audit_of(project: &Project, body: &str) -> (Option<i32>, Value) {
    project.write("index.html", page(body));
    let outcome = project.run(
        &[&["audit", "index.html", "--fail-on-new", "--cause-time=0", "--json"][..], &OVERFLOW].concat(),
    );
    (outcome.code, outcome.json())
}

fn git(project: &Project, arguments: &[&str]) {
    let identity =
        ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"];
    assert!(project.command("git", &[&identity, arguments].concat()).output().unwrap().status.success());
}

#[test]
fn a_finding_is_new_persisting_or_resolved_against_the_previous_run() {
    let project = Project::new();
    let (code, first) = audit_of(&project, WIDE);
    assert_eq!((code, &first["changes"]["against"]), (Some(2), &json!("nothing")));
    assert_eq!(audit_of(&project, WIDE).0, Some(2));
    let (code, run) = audit_of(&project, &format!("{WIDE}{OTHER}"));
    assert_eq!(
        (code, field_of(&run, "layout_overflow", "status")),
        (Some(2), vec!["new".into(), "persisting".into()])
    );
    assert_eq!(project.audit(&["index.html", "--only", "console"])["changes"]["resolved"], 0);
    let (_, run) = audit_of(&project, OTHER);
    assert_eq!(run["resolved"][0]["id"], the_finding(&first, "layout_overflow")["id"]);
    assert!(project.run(&["report"]).stdout.contains("trend, oldest first: critical 1 1 2 0 1"));
    assert_eq!(project.json(&["report", "--trend"])["trend"][0]["run"], run["run"]);
}

#[test]
fn an_accepted_set_serves_a_fresh_checkout() {
    let (project, checkout) = (Project::new(), Project::new());
    audit_of(&project, WIDE);
    let accepted = std::fs::read(project.json(&["accept"])["path"].as_str().unwrap()).unwrap();
    checkout.write(".pageglass/accepted.json", accepted);
    assert_eq!(audit_of(&checkout, WIDE).0, Some(0));
    for _ in 0..2 {
        let (code, run) = audit_of(&checkout, OTHER);
        assert_eq!(
            (code, &run["changes"]),
            (Some(2), &json!({ "against": "accepted", "new": 1, "persisting": 0, "resolved": 1 }))
        );
    }
    assert_eq!(checkout.json(&["accept"])["total"], 1);
    checkout.write(".pageglass/accepted.json", "<<<<<<< HEAD");
    assert_has(&audit_of(&checkout, OTHER).1["error"], "accepted.json");
}

#[test]
fn what_flips_by_itself_is_noisy_and_what_edits_bring_back_is_not() {
    let (flaky, edited) = (Project::new(), Project::with_page(""));
    git(&edited, &["init"]);
    git(&edited, &["add", "."]);
    git(&edited, &["commit", "-m", "Start"]);
    let after_flips = |project: &Project| {
        let mut pipe = Pipe::start(project, &[]);
        let [.., run] = ["", WIDE, "", WIDE].map(|body| {
            project.write("index.html", page(body));
            pipe.audit("index.html", "layout_overflow")
        });
        ["severity", "noisy", "original_severity"]
            .map(|key| the_finding(&run, "layout_overflow")[key].clone())
    };
    assert_eq!(after_flips(&flaky), [json!("critical"), json!(true), Value::Null]);
    assert_eq!(after_flips(&edited), [json!("critical"), Value::Null, Value::Null]);
}

#[test]
fn only_a_noisy_timing_is_lowered_to_info() {
    let (project, server) = (Project::new(), Server::start());
    server.route("/", Response::page("").after_ms(20));
    let with_limit = |limit: u32| {
        project.write("pageglass.json", json!({ "thresholds": { "ttfb_ms": limit } }).to_string());
        project.audit(&[&server.url("/"), "--only=perf_ttfb", "--width=375"])
    };
    let [.., run] = [100_000, 1, 100_000, 1].map(with_limit);
    let finding = the_finding(&run, "perf_ttfb");
    assert!(
        finding["noisy"] == true && finding["severity"] == "info" && finding["original_severity"].is_string()
    );
}

#[test]
fn a_new_finding_names_the_commit_that_touched_its_cause() {
    let project = Project::with_page(r#"<link rel="stylesheet" href="site.css"><div id="plans">Plans</div>"#);
    let commit = |css: &str, subject: &str| {
        project.write("site.css", css);
        git(&project, &["add", "."]);
        git(&project, &["commit", "-m", subject]);
    };
    git(&project, &["init"]);
    commit("#plans {\n  min-width: 9px;\n}\n", "Start");
    overflows(&project, &["index.html"]);
    commit("#plans {\n  min-width: 900px;\n}\n", "Widen the plans");
    commit("#plans {\n  min-width: 900px;\n}\np { margin: 0 }\n", "Tighten paragraphs");
    let run = overflows(&project, &["index.html"]);
    let commits = &the_finding(&run, "layout_overflow")["commits"];
    assert_eq!(
        (&commits[0]["subject"], &commits[0]["touches_line"]),
        (&json!("Widen the plans"), &json!(true))
    );
    assert_eq!(
        (&commits[1]["subject"], &commits[1]["touches_line"]),
        (&json!("Tighten paragraphs"), &json!(false))
    );
}

#[test]
fn pruning_keeps_the_evidence_of_an_open_finding() {
    let project = Project::with_page("");
    project.write("pageglass.json", r#"{"retention":{"runs":1}}"#);
    project.write("wide.html", page(WIDE));
    let run = overflows(&project, &["wide.html"]);
    for _ in 0..2 {
        overflows(&project, &["index.html"]);
    }
    assert_eq!(project.stored_runs().len(), 2);
    let id = the_finding(&run, "layout_overflow")["id"].as_str().unwrap();
    assert!(project.json(&["evidence", id])["evidence"][0]["crop"].is_string());
    project.write("wide.html", page(""));
    overflows(&project, &["wide.html"]);
    assert_eq!(project.stored_runs().len(), 1);
}
