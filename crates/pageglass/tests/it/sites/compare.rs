use serde_json::json;

use super::{assert_has, of_pages};
use crate::support::{Project, Response, Server, findings};

fn deployment(more: &str, cart: u16) -> Server {
    let server = Server::with_page(&format!(
        r#"<script>fetch(`/cart?t=${{Date.now()}}`).then((answer) => answer.text())</script>{more}"#
    ));
    server
        .route("/cart", Response::text("").status(cart))
        .route("/debug.js", Response::new("text/javascript", ""));
    server
}

#[test]
fn two_deployments_differ_only_where_they_do() {
    let (project, dev) = (Project::new(), deployment("", 200));
    let compare = |other: &Server| {
        project.run(&["compare", &dev.url("/"), &other.url("/"), "--width", "375", "--json"])
    };
    let alike = compare(&deployment("", 200));
    assert_eq!((alike.code, &alike.json()["findings"]), (Some(0), &json!([])));

    let more = r#"<h2 style="background:#fc0">Staging</h2><script src="/debug.js"></script><script>console.error("No key")</script>"#;
    let outcome = compare(&deployment(more, 500));
    let run = outcome.json();
    let mut told: Vec<String> = findings(&run, "environment_difference")
        .iter()
        .map(|one| format!("{} {}", one["data"]["kind"], one["severity"]).replace('"', ""))
        .collect();
    told.sort();
    assert_eq!(
        told,
        ["console warning", "pixels warning", "request warning", "status critical", "structure info"],
        "{run:#}"
    );
    assert_eq!(outcome.code, Some(2));
    assert_eq!(project.json(&["recheck"])["results"][0]["status"], "needs_review");
}

#[test]
fn a_route_that_is_down_on_one_side_is_a_finding_and_a_side_that_is_away_an_error() {
    let (project, dev, staging) = (Project::new(), Server::with_page(""), Server::with_page(""));
    dev.route("/plans", Response::page(""));
    staging.route("/plans", Response::page("").status(502));
    project.write("pageglass.json", r#"{"routes":["/","/plans"],"viewports":[375]}"#);
    let run = project.json(&["compare", &dev.url(""), &staging.url("")]);
    assert_eq!(
        (of_pages(&run, "route"), &run["summary"]),
        (vec!["/", "/plans"], &json!({ "critical": 1, "warning": 0, "info": 0 }))
    );
    assert_has(&project.json(&["compare", "absent.html", &staging.url("/")])["error"], "absent.html");
}
