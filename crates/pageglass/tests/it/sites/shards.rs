use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::{OVERFLOW, WIDE, assert_has, of_pages, overflows};
use crate::support::{Project, Response, Server, page};

const RULES: [&str; 4] = ["--only", "layout_overflow,contrast_low", "--width", "375"];

/// A checkout of a small site, whose routes are in no sorted order.
fn checkout() -> Project {
    let project = Project::new();
    let routes = ["/plans.html", "/", "/team.html", "/about.html", "/help.html"];
    project.write("pageglass.json", json!({ "base_url": "site", "routes": routes }).to_string());
    let pale = r#"<p id="pale" style="color: #bbb">Pale words</p>"#;
    let both = format!("{pale}{WIDE}");
    for (name, body) in [("plans", &*both), ("index", pale), ("team", WIDE), ("about", &both), ("help", "")] {
        project.write(&format!("site/{name}.html"), page(&format!("<p>{name}</p>{body}")));
    }
    project
}

fn folder_of(run: &Value) -> PathBuf {
    Path::new(run["report"].as_str().unwrap()).parent().unwrap().to_owned()
}

/// Without what differs between any two runs: ids of runs, times, and the ports of served folders.
fn lasting(run: &Value) -> Value {
    let mut run = run.clone();
    let fields = run.as_object_mut().unwrap();
    fields.retain(|key, _| !["run", "report", "started", "merged", "changes"].contains(&key.as_str()));
    for page in run["pages"].as_array_mut().unwrap() {
        page.as_object_mut().unwrap().retain(|key, _| !["final_url", "metrics"].contains(&key.as_str()));
    }
    run
}

#[test]
fn three_shards_merged_equal_the_unsharded_run() {
    let (project, flags) = (checkout(), [&RULES[..], &["--jobs", "1"]].concat());
    let whole = project.audit(&[&flags[..], &["--store", "whole"]].concat());
    assert_eq!(whole["summary"]["critical"], 3, "{whole:#}");
    let mut sizes = Vec::new();
    for index in 1..=3 {
        let store = project.path().join(format!("artifacts/shard-{index}")).display().to_string();
        let shard =
            checkout().audit(&[&flags[..], &["--shard", &format!("{index}/3"), "--store", &store]].concat());
        sizes.push(of_pages(&shard, "url").len());
    }
    assert_eq!(sizes, [2, 2, 1]);

    let outcome = project.run(&["merge", "artifacts", "--json"]);
    let merged = outcome.json();
    assert_eq!(outcome.code, Some(2), "{outcome:#?}");
    assert_eq!(lasting(&merged), lasting(&whole));
    assert_eq!(merged["changes"], whole["changes"]);
    for page in merged["pages"].as_array().unwrap() {
        let read =
            |run| fs::read(folder_of(run).join(page["views"][0]["tiles"][0].as_str().unwrap())).unwrap();
        assert!(read(&merged) == read(&whole), "the picture of {} differs", page["url"]);
    }
    let again = project.run(&["merge", "artifacts", "--fail-on-new", "--format", "html"]);
    assert_eq!((again.code, again.stdout.matches("data:image/png").count() >= 5), (Some(2), true));

    let id = merged["findings"][0]["id"].as_str().unwrap();
    assert!(Path::new(project.json(&["evidence", id])["evidence"][0]["crop"].as_str().unwrap()).is_file());
    assert_eq!(project.json(&["approve", "--only", "screenshots"])["approved"], 5);
    project.write("site/plans.html", page(&format!("<p>plans</p>{}", WIDE.replace("900", "90"))));
    assert_eq!(project.json(&["recheck", id])["results"][0]["status"], "fixed");
}

#[test]
fn shards_agree_on_any_port_and_in_any_order_and_leave_history_to_the_merge() {
    let (project, servers) = (Project::new(), [(); 2].map(|()| Server::start()));
    for server in &servers {
        server.route("/a", Response::page(WIDE)).route("/b", Response::page(WIDE));
    }
    let shard = |share: &str, server: &Server, paths: [&str; 2]| {
        let [one, two] = paths.map(|path| server.url(path));
        overflows(&project, &[&one, &two, "--shard", share])
    };
    assert_eq!(of_pages(&shard("1/3", &servers[0], ["/a", "/b"]), "route"), ["/a"]);
    let second = shard("2/3", &servers[1], ["/b", "/a"]);
    let empty = shard("3/3", &servers[0], ["/a", "/b"]);
    assert_eq!((&empty["ok"], &empty["pages"]), (&json!(true), &json!([])));
    let merged = project.run(&["merge", "--fail-on-new", "--json"]);
    assert_eq!((merged.code, &merged.json()["changes"]["new"]), (Some(2), &json!(2)), "{merged:#?}");

    servers[0].route("/a", Response::page(""));
    let mended = shard("1/3", &servers[0], ["/a", "/b"]);
    assert_eq!(
        (&mended["changes"]["resolved"], &mended["resolved"][0]["url"]),
        (&json!(1), &json!(servers[0].url("/a")))
    );
    assert_has(&project.json(&["merge"])["error"], "shards 2/3, 3/3 are missing");
    project.write("second.json", second.to_string());
    let merged = project.json(&[
        "merge",
        mended["run"].as_str().unwrap(),
        "second.json",
        folder_of(&empty).to_str().unwrap(),
    ]);
    assert_eq!(
        merged["changes"],
        json!({ "against": "previous_run", "new": 0, "persisting": 1, "resolved": 1 })
    );
    let pictured = merged["pages"].as_array().unwrap().iter().map(|page| page["screenshots"][0].is_object());
    assert_eq!(Vec::from_iter(pictured), [true; 2]);
}

#[test]
fn a_missing_repeated_foreign_or_tampered_shard_is_named() {
    let project = Project::with_page(WIDE);
    let shard = |store: &str, flags: &[&str]| {
        overflows(&project, &[&["index.html", "--store", store], flags].concat())
    };
    let first = shard("one", &["--shard", "1/2"]);
    shard("two", &["--shard", "2/2"]);
    shard("third", &["--shard", "2/3"]);
    shard("aaa", &["--shard", "2/2", "--wcag", "aaa"]);
    let failed = shard("longer", &["--shard", "2/2", "nowhere.html"]);
    assert!(failed["ok"] == false && folder_of(&failed).is_dir(), "{failed:#}");
    let refusal = |shards: &[&str], words: &str| {
        let outcome = project.run(&[&["merge", "--json"], shards].concat());
        assert_eq!(outcome.code, Some(1), "{outcome:#?}");
        assert_has(&outcome.json()["error"], words);
    };
    refusal(&[], "no shard");
    refusal(&["one"], "shard 2/2 is missing");
    refusal(&["one", "two", "two"], "shard 2/2 is there twice");
    refusal(&["one", "third"], "another number of shards");
    refusal(&["one", "aaa"], "other options");
    refusal(&["one", "longer"], "another list of pages");
    refusal(&["one", "index.html"], "cannot read index.html");

    let (folder, mut tampered) = (folder_of(&first), first.clone());
    tampered["pages"][0]["screenshots"][0]["file"] = "../../../index.html".into();
    fs::write(folder.join("run.json"), tampered.to_string()).unwrap();
    refusal(&["one", "two"], "which no audit writes");
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(project.path().join("index.html"), folder.join("page1-link.png")).unwrap();
        tampered["pages"][0]["screenshots"][0]["file"] = "page1-link.png".into();
        fs::write(folder.join("run.json"), tampered.to_string()).unwrap();
        refusal(&["one", "two"], "no file in its folder");
    }
    assert!(project.stored_runs().is_empty());

    fs::remove_dir_all(project.path().join("one")).unwrap();
    project.write("one.json", first.to_string());
    let bare = project.json(&["merge", "one.json", "two"]);
    assert_eq!(bare["summary"]["critical"], 1);
    assert_has(&bare["notes"][0], "shard 1/2 came without its screenshots");
}

#[test]
fn a_shard_that_cannot_exist_is_refused_with_the_reason() {
    let project = Project::with_page("");
    let audit = |flags: &[&str]| project.json(&[&["audit", "."], flags, &OVERFLOW].concat());
    assert_has(&audit(&["--shard", "0/3"])["hint"], "$((JOB_COMPLETION_INDEX + 1))/3");
    assert_has(&audit(&["--shard", "4/3"])["hint"], "1/3 to 3/3");
    assert_has(&audit(&["--shard", "1/3", "--crawl"])["error"], "the list of pages beforehand");
}
