//! `audit --changed`, in a real repository.

use serde_json::{Value, json};

use crate::support::{Pipe, Project, Response, Server, page, the_finding};

const QUICK: [&str; 2] = ["--width=375", "--only=layout_overflow"];
const WIDE: &str = r#"<p style="width: 900px">Total</p>"#;

fn git(project: &Project, arguments: &[&str]) {
    let all = [&["-c", "user.name=T", "-c", "user.email=t@t.test"], arguments].concat();
    assert_eq!(project.spawn("git", &all).finish().code, Some(0));
}

fn commit(project: &Project) {
    git(project, &["init"]);
    git(project, &["add", "-A"]);
    git(project, &["commit", "-m", "Begin"]);
}

fn routes(run: &Value) -> Vec<&str> {
    run["pages"].as_array().unwrap().iter().map(|page| page["route"].as_str().unwrap()).collect()
}

#[test]
fn an_edit_is_audited_on_the_frameworks_routes_that_import_it() {
    let project = Project::new();
    project.write("package.json", r#"{"dependencies": {"next": "16"}}"#);
    project.write("app/layout.tsx", "export default ({ children }) => children");
    project.write("app/page.tsx", "export default () => <p />");
    project.write("app/cart/page.tsx", "import Sum from '@/parts/Sum'; export default () => <Sum />");
    project.write("app/logout/page.tsx", "export default () => <p />");
    project.write("app/posts/[id]/page.tsx", "export default () => <p />");
    project.write("parts/Sum.tsx", "export default () => <p />");
    let server = Server::with_page(WIDE);
    server.route("/cart", Response::page(WIDE));
    let base = server.url("/");
    let changed =
        || project.run(&[&["audit", "--changed", &base, "--cause-time=0", "--json"], &QUICK[..]].concat());
    let outside = changed();
    assert_eq!(outside.code, Some(1));
    assert!(outside.json()["error"].as_str().unwrap().contains("needs git"), "{outside:#?}");

    commit(&project);
    project.write("dev.log", "ready");
    let clean = changed();
    assert_eq!((clean.code, routes(&clean.json()).len(), project.stored_runs().len()), (Some(0), 0, 0));

    project.write("middleware.ts", "export default () => {}");
    assert_eq!(routes(&changed().json()), ["/", "/cart"]);
    commit(&project);

    project.write("parts/Sum.tsx", "export default () => <b />");
    git(&project, &["add", "parts"]);
    let run = changed().json();
    let why = ["parts/Sum.tsx is imported by app/cart/page.tsx"];
    assert_eq!(run["routes"], json!([{ "route": "/cart", "why": why }]));
    assert_eq!((&run["changes"]["persisting"], &run["changes"]["resolved"]), (&json!(1), &json!(0)));
    commit(&project);

    project.write("app/posts/[id]/page.tsx", "export default () => <b />");
    let unseen = changed();
    assert_eq!(unseen.code, Some(1));
    assert!(unseen.stdout.contains("shows only on /posts/[id]"), "{unseen:#?}");
}

#[test]
fn what_it_finds_can_be_fixed_and_rechecked() {
    let project = Project::with_page("");
    project.write("plans.html", page(r#"<link rel="stylesheet" href="a.css"><p class="sum">Total</p>"#));
    project.write("a.css", ".sum {\n  width: auto;\n}\n");
    commit(&project);
    project.write("a.css", ".sum {\n  width: 900px;\n}\n");
    let mut pipe = Pipe::in_project(project, &[]);
    let run = pipe.send(
        json!({ "cmd": "audit", "changed": true, "targets": ".", "width": 375, "only": "layout_overflow" }),
    );
    assert_eq!(
        (routes(&run), &the_finding(&run, "layout_overflow")["cause"]["line"]),
        (vec!["/plans.html"], &json!(2))
    );
    assert_eq!(pipe.project().run(&["fix", "--write"]).code, Some(0));
    assert_eq!(pipe.ok(json!({ "cmd": "recheck" }))["results"][0]["status"], "fixed");
}
