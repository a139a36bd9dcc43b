//! Runs on disk.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::support::Project;

const FAULT: &str = r#"<p id="total">Total: undefined</p>"#;

fn run_file(run: &Value) -> PathBuf {
    Path::new(run["report"].as_str().unwrap()).with_file_name("run.json")
}

#[test]
fn a_run_is_stored_as_it_was_printed_and_git_ignores_it() {
    let project = Project::with_page(FAULT);
    let run = project.audit(&[".", "--quick"]);
    assert_eq!(serde_json::from_slice::<Value>(&fs::read(run_file(&run)).unwrap()).unwrap(), run);
    assert_eq!(project.json(&["report"]), run);
    assert_eq!(project.spawn("git", &["init", "--quiet"]).finish().code, Some(0));
    let status = project.spawn("git", &["status", "--porcelain", "--untracked-files=all"]).finish();
    assert_eq!(status.stdout, "?? index.html\n");
}

#[test]
fn audits_at_the_same_time_each_store_a_whole_run() {
    let project = Project::with_page(FAULT);
    let running = [(); 3].map(|()| project.start(&["audit", ".", "--quick", "--json"]));
    let runs = running.map(|running| running.finish().json());
    assert_eq!(project.stored_runs().len(), 3);
    for run in runs {
        assert_eq!(project.json(&["report", "--run", run["run"].as_str().unwrap()]), run);
    }
}

#[test]
fn a_store_still_works_after_a_move() {
    let project = Project::with_page(FAULT);
    let run = project.audit(&[".", "--quick"]);
    fs::rename(project.path().join(".pageglass"), project.path().join("moved")).unwrap();
    assert!(run_file(&project.json(&["report", "--store", "moved"])).is_file());
    let evidence =
        project.json(&["evidence", run["findings"][0]["id"].as_str().unwrap(), "--store", "moved"]);
    assert!(Path::new(evidence["evidence"][0]["crop"].as_str().unwrap()).is_file());
}

#[test]
fn a_newer_or_damaged_run_is_refused_and_left_as_it_is() {
    let project = Project::with_page(FAULT);
    let run = project.audit(&[".", "--quick"]);
    let whole = run.to_string();
    for (content, next_step) in [
        (r#"{"schema":99,"shape":"unknown"}"#, "Upgrade pageglass"),
        (&whole[..whole.len() / 2], "Audit again"),
        (r#"{"schema":1}"#, "Audit again"),
        ("", "Audit again"),
    ] {
        fs::write(run_file(&run), content).unwrap();
        for arguments in [&["report"][..], &["evidence", run["findings"][0]["id"].as_str().unwrap()]] {
            let outcome = project.run(arguments);
            assert!(outcome.code == Some(1) && outcome.stderr.contains(next_step), "{outcome:#?}");
        }
        assert_eq!(fs::read_to_string(run_file(&run)).unwrap(), content);
    }
    assert_eq!(project.audit(&[".", "--quick"]), project.json(&["report"]));
}

#[test]
fn a_run_that_is_not_there_is_an_error() {
    let project = Project::new();
    for (arguments, error) in [
        (&["report"][..], "there is no run in"),
        (&["evidence", "fnd_0"], "there is no run in"),
        (&["report", "--run", "run_0"], "there is no run run_0"),
        (&["report", "--run", "../.."], "is not a name in the store"),
    ] {
        let outcome = project.run(arguments);
        assert!(outcome.code == Some(1) && outcome.stderr.contains(error), "{outcome:#?}");
    }
}
