//! A run fails when it should: rules cut short, new findings, and sites kept apart.

mod cut_short;
mod failed_pages;
mod sites;

use serde_json::Value;

use crate::support::{Outcome, Project};

const WIDE: &str = r#"<div id="wide" style="width:900px">Plans</div>"#;

/// Two rules at one width, which is quick.
fn audit(project: &Project, arguments: &[&str]) -> Outcome {
    let quick = ["--only=layout_overflow,visual_regression", "--width=375", "--cause-time=0", "--json"];
    project.run(&[&["audit"], arguments, &quick].concat())
}

fn read_json(project: &Project, file: &str) -> Value {
    serde_json::from_slice(&std::fs::read(project.path().join(file)).unwrap()).unwrap()
}

#[test]
fn without_an_accepted_set_a_second_run_does_not_turn_the_gate_green() {
    let project = Project::with_page(WIDE);
    let gate = |more: &[&str]| audit(&project, &[&["index.html", "--fail-on-new"], more].concat());
    assert_eq!([gate(&[]).code, gate(&["--shard=1/1"]).code], [Some(2); 2]);
    let merged = project.run(&["merge", "--fail-on-new", "--format=junit"]);
    assert!(merged.code == Some(2) && merged.stdout.contains("<failure"), "{merged:#?}");
    project.json(&["accept"]);
    assert_eq!(gate(&[]).code, Some(0));
}

#[test]
fn shards_of_two_commits_are_not_merged() {
    let project = Project::with_page("");
    let commit = |subject: &str| {
        let identity = ["-c", "user.name=T", "-c", "user.email=t@t.test", "-c", "commit.gpgsign=false"];
        for step in [&["init"][..], &["add", "."], &["commit", "--allow-empty", "-m", subject]] {
            assert_eq!(project.spawn("git", &[&identity, step].concat()).finish().code, Some(0));
        }
    };
    let shard =
        |share| audit(&project, &["index.html", "--shard", share]).json()["run"].as_str().unwrap().to_owned();
    commit("Start");
    let first = shard("1/2");
    commit("Change no file");
    assert_eq!(project.run(&["merge", &first, &shard("2/2")]).code, Some(0));
    project.write("site.css", "");
    commit("Add a sheet");
    let mixed = project.run(&["merge", &first, &shard("2/2")]);
    assert!(mixed.code == Some(1) && mixed.stderr.contains("another commit"), "{mixed:#?}");
}
