//! A page that failed changes nothing that is stored.

use std::collections::BTreeSet;

use serde_json::json;

use super::{WIDE, audit, read_json};
use crate::support::{Project, Response, Server};

#[test]
fn after_an_audit_that_checked_no_page_an_older_run_is_not_taken_for_it() {
    let (project, server) = (Project::new(), Server::with_page(WIDE));
    let earlier = audit(&project, &[&server.url("/")]).json();
    assert_eq!(audit(&project, &[&server.url("/gone")]).code, Some(1));
    for (command, file) in [("approve", "baselines"), ("accept", "accepted.json")] {
        let refused = project.run(&[command]);
        assert!(refused.code == Some(1) && refused.stderr.contains("checked no page"), "{refused:#?}");
        assert!(!project.path().join(".pageglass").join(file).exists());
        assert_eq!(project.run(&[command, "--run", earlier["run"].as_str().unwrap()]).code, Some(0));
    }
    assert!(project.run(&["report", "--format=junit"]).stdout.contains("<error"));
    audit(&project, &[&server.url("/")]);
    assert_eq!(project.run(&["approve"]).code, Some(0));
}

#[test]
fn a_failed_page_keeps_its_findings_and_baselines_while_a_mended_one_loses_them() {
    let (project, server) = (Project::new(), Server::with_page(WIDE));
    server.route("/cart", Response::page(WIDE));
    let both = || audit(&project, &[&server.url("/"), &server.url("/cart"), "--jobs=1"]).json();
    both();
    project.json(&["accept"]);
    server.route("/", Response::page("")).route("/cart", Response::page("").status(403));
    assert_eq!(both()["changes"]["resolved"], 1);
    assert_eq!(project.json(&["accept"])["not_checked"], json!([server.url("/cart")]));
    let accepted = read_json(&project, ".pageglass/accepted.json");
    assert_eq!(
        Vec::from_iter(accepted["findings"].as_object().unwrap().values().map(|entry| &entry["page"])),
        ["/cart"]
    );
    let approved = project.json(&["approve"]);
    let urls = approved["baselines"].as_array().unwrap().iter().map(|one| one["url"].as_str().unwrap());
    assert_eq!(BTreeSet::from_iter(urls), BTreeSet::from([&*server.url("/")]));
}
