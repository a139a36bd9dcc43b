//! Two sites with one route are kept apart, and one site is the same wherever it is served.

use std::fs;

use serde_json::{Value, json};

use super::{WIDE, audit};
use crate::support::{Pipe, Project, Response, Server, findings, page};

const SHOP: &str =
    "Fresh beans roasted every morning, ground to order and shipped in paper bags across town.";
const BLOG: &str = "Notes from long walks over northern hills, with maps, weather reports and muddy boots.";
const RED: &str = "<style>html { background: #f66 }</style>";

fn document(title: &str, text: &str, more: &str) -> String {
    page(&format!("<p>{text}</p>{more}")).replace("A page under test", title)
}

fn serve(title: &str, text: &str, more: &str) -> Server {
    let server = Server::start();
    server.route("/", Response::html(document(title, text, more)));
    server
}

fn look(project: &Project, server: &Server) -> Value {
    audit(project, &[&server.url("/")]).json()
}

/// Whether it was compared with a baseline, and whether it differs.
fn comparison(run: &Value) -> [bool; 2] {
    [run["pages"][0]["compared"] == json!([375]), !findings(run, "visual_regression").is_empty()]
}

#[test]
fn two_apps_on_loopback_have_their_own_history_baselines_and_accepted_findings() {
    let (project, shop, blog) = (Project::new(), serve("Shop", SHOP, WIDE), serve("Blog", BLOG, WIDE));
    look(&project, &shop);
    project.json(&["approve"]);
    project.json(&["accept"]);
    let first = audit(&project, &[&blog.url("/"), "--fail-on-new"]);
    assert_eq!((first.code, comparison(&first.json())), (Some(2), [false; 2]));
    assert_eq!(project.json(&["approve"])["baselines"][0]["status"], "created");
    assert_eq!(project.json(&["accept"])["total"], 2);
    assert!(!project.run(&["report"]).stdout.contains("trend"));

    // In another checkout, on other ports, in the other order and in one run.
    let checkout = Project::new();
    fs::rename(project.path().join(".pageglass"), checkout.path().join(".pageglass")).unwrap();
    for ignored in ["runs", "history"] {
        fs::remove_dir_all(checkout.path().join(".pageglass").join(ignored)).unwrap();
    }
    let (shop, blog) = (serve("Shop", SHOP, WIDE), serve("Blog", BLOG, WIDE));
    let both = audit(&checkout, &[&blog.url("/"), &shop.url("/"), "--fail-on-new", "--fail-on=info"]);
    assert_eq!((both.code, comparison(&both.json())), (Some(0), [true, false]), "{both:#?}");
    blog.route("/", Response::html(document("Blog", BLOG, "")));
    assert_eq!(look(&checkout, &blog)["changes"]["resolved"], 1);
    checkout.json(&["accept"]);
    assert_eq!(
        look(&checkout, &shop)["changes"],
        json!({ "against": "accepted", "new": 0, "persisting": 1, "resolved": 0 })
    );
}

#[test]
fn apps_with_one_title_that_are_audited_in_turn_resolve_nothing_of_each_other() {
    let (project, shop, blog) = (Project::new(), serve("Vite App", SHOP, WIDE), Server::start());
    blog.route("/", Response::html(document("Vite App", BLOG, "").replace("<h1>Vite App", "<h1>Walks")));
    let mut pipe = Pipe::start(&project, &[]);
    let runs = [&shop, &blog, &shop, &blog, &shop]
        .map(|server| pipe.audit(&server.url("/"), "layout_overflow,visual_regression"));
    assert!(runs.iter().all(|run| run["changes"]["resolved"] == 0));
    let finding = &runs[4]["findings"][0];
    assert!(finding["status"] == "persisting" && finding["noisy"].is_null(), "{finding:#}");
}

#[test]
fn an_edited_site_keeps_its_baseline_and_one_that_cannot_be_told_does_not_pass() {
    let (project, shop) = (Project::new(), serve("Shop", SHOP, ""));
    look(&project, &shop);
    project.json(&["approve"]);
    let moved = serve("Shop", &SHOP.replace("beans", "nuts"), RED);
    assert_eq!(comparison(&look(&project, &moved)), [true; 2]);

    let broken = Server::start();
    broken
        .route("/", Response::html("<!doctype html><title>Oops</title><h1>Hold on</h1><p>Back shortly</p>"));
    let doubted = audit(&project, &[&broken.url("/")]);
    assert!(doubted.code == Some(1) && doubted.stdout.contains("--site default"), "{doubted:#?}");
    assert_eq!(comparison(&audit(&project, &[&broken.url("/"), "--site=default"]).json()), [true; 2]);

    shop.route("/", Response::html(document("Shop", BLOG, RED)));
    assert_eq!(comparison(&look(&project, &shop)), [true; 2]);
}

#[test]
fn two_apps_that_take_turns_on_one_port_keep_a_baseline_each() {
    let (project, server) = (Project::new(), serve("Shop", SHOP, ""));
    look(&project, &server);
    project.json(&["approve"]);
    let turn_of = |title, text, style| {
        server.route("/", Response::html(document(title, text, style)));
        audit(&project, &[&server.url("/")])
    };
    for _ in 0..2 {
        let doubted = turn_of("Blog", BLOG, RED);
        assert!(doubted.code == Some(1) && doubted.stdout.contains("--site default"), "{doubted:#?}");
    }
    project.json(&["approve"]);
    for (title, text, style) in [("Shop", SHOP, ""), ("Blog", BLOG, RED), ("Shop", SHOP, "")] {
        assert_eq!(comparison(&turn_of(title, text, style).json()), [true, false], "{title}");
    }
}

#[test]
fn a_configs_site_is_the_same_under_any_base_url_and_another_project_is_not() {
    let (project, other) = (Project::new(), Project::new());
    for (folder, html) in [(&project, document("Shop", SHOP, WIDE)), (&other, document("Blog", BLOG, ""))] {
        folder.write("dist/index.html", html);
        folder.write("pageglass.json", r#"{"base_url":"dist"}"#);
    }
    audit(&project, &[]);
    project.json(&["approve"]);
    let preview = serve("Store", BLOG, &format!("{WIDE}{RED}"));
    let run = audit(&project, &["--base-url", &preview.cross_site_url("")]).json();
    assert_eq!((comparison(&run), &run["changes"]["persisting"]), ([true; 2], &json!(1)));
    audit(&project, &[]);
    let run = audit(&other, &["--store", project.path().join(".pageglass").to_str().unwrap()]).json();
    assert_eq!((comparison(&run), &run["changes"]["against"]), ([false; 2], &json!("nothing")));
}

#[test]
fn another_app_on_the_previews_port_does_not_pass_for_the_project() {
    let (project, server) = (Project::new(), serve("Shop", SHOP, ""));
    project.write(
        "pageglass.json",
        json!({ "preview": { "command": "false", "url": server.url("") } }).to_string(),
    );
    let code_for = |title, text, flags: &[&str]| {
        server.route("/", Response::html(document(title, text, "")));
        audit(&project, flags).code
    };
    assert_eq!([code_for("Shop", SHOP, &[]), code_for("Store", SHOP, &[])], [Some(0); 2]);
    assert_eq!(
        [code_for("Blog", BLOG, &[]), code_for("Blog", BLOG, &["--site=default"])],
        [Some(1), Some(0)]
    );
}

#[test]
fn a_store_that_lists_no_sites_belongs_to_the_one_that_it_audited() {
    let (project, shop, blog) = (Project::new(), serve("Shop", SHOP, ""), serve("Blog", BLOG, ""));
    let mut run = look(&project, &shop);
    project.json(&["approve"]);
    run["pages"][0].as_object_mut().unwrap().remove("provenance");
    project.write(&format!(".pageglass/runs/{}/run.json", run["run"].as_str().unwrap()), run.to_string());
    for list in ["known-sites.json", "history/known-sites.json"] {
        let _ = fs::remove_file(project.path().join(".pageglass").join(list));
    }
    assert_eq!(comparison(&look(&project, &blog)), [false; 2]);
    assert_eq!(comparison(&look(&project, &serve("Shop", SHOP, RED))), [true; 2]);
}
