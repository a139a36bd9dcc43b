//! Sign-in pages, bot challenges and "not found" views.

use std::fs;

use serde_json::json;

use super::{WIDE, audit, document, found};
use crate::support::{Project, Response, Server};

const SIGN_IN: &str = "<main><h1>Tervetuloa</h1><form><label>Sähköposti <input></label>\
    <label>Salasana <input type=password></label><button>Jatka</button></form></main>";

fn view(body: &str) -> Response {
    Response::html(document("", body))
}

#[test]
fn a_wall_fails_its_page_and_changes_nothing_that_is_stored() {
    let (server, project) = (Server::start(), Project::new());
    server.route("/plans", Response::page(WIDE)).route("/portti", view(SIGN_IN));
    let url = server.url("/plans");
    assert_eq!(audit(&project, &url, &[]).code, Some(2));
    assert_eq!([project.run(&["accept"]).code, project.run(&["approve"]).code], [Some(0); 2]);
    let stored = || {
        let baselines = fs::read_dir(project.path().join(".pageglass/baselines")).unwrap().flatten();
        let files = baselines
            .flat_map(|folder| fs::read_dir(folder.path()).unwrap().flatten().map(|file| file.path()));
        let files = files.chain([project.path().join(".pageglass/accepted.json")]);
        files
            .map(|file| (file.clone(), fs::read(file).unwrap()))
            .collect::<std::collections::BTreeMap<_, _>>()
    };
    let before = stored();

    for (wall, words) in [
        (Response::redirect("/portti"), "sign-in at /portti"),
        (
            Response::page("<script>setTimeout(() => location.replace('/portti'), 3000)</script>"),
            "sign-in at /portti",
        ),
        (
            view(&format!("{SIGN_IN}<script>history.replaceState(null, '', '/auth')</script>")),
            "sign-in at /auth",
        ),
        (view(SIGN_IN), "sign-in"),
        (view("<h1>Verify you are human</h1><p>This may take a moment.</p>"), "bot challenge"),
        (view("<nav><a href=/>Home</a></nav><main><h1>Page not found</h1></main>"), "not found"),
    ] {
        server.route("/plans", wall);
        let outcome = audit(&project, &url, &[]);
        let page = &outcome.json()["pages"][0];
        assert_eq!((outcome.code, &page["status"]), (Some(1), &json!("failed")), "{words}: {page:#}");
        assert!(page["error"].as_str().unwrap().contains(words), "{page:#}");
        assert!(page["hint"].as_str().unwrap().contains("login"), "{page:#}");
    }
    assert!(project.run(&["trace", &url]).stderr.contains("not found"));
    project.run(&["accept"]);
    project.run(&["approve"]);
    assert!(stored() == before);
    server.route("/plans", Response::page(WIDE));
    let changes = &audit(&project, &url, &[]).json()["changes"];
    assert_eq!((&changes["new"], &changes["persisting"]), (&json!(0), &json!(1)));
}

#[test]
fn a_sign_in_page_by_its_own_address_and_a_page_that_moved_are_audited() {
    let (server, project) = (Server::start(), Project::new());
    server.route("/portti", view(&format!("{SIGN_IN}{WIDE}"))).route("/plans", Response::redirect("/portti"));
    server.route("/old", Response::redirect("/new")).route("/new", Response::page(WIDE));
    server.route("/404", view(&format!("<h1>Page not found</h1>{WIDE}")));
    for (path, flags) in [("/portti", &[][..]), ("/old", &[]), ("/404", &[]), ("/plans", &["--as-is"])] {
        let outcome = audit(&project, &server.url(path), flags);
        assert_eq!(
            (outcome.code, found(&outcome.json())),
            (Some(2), vec!["layout_overflow #wide".into()]),
            "{path}"
        );
    }
}

#[test]
fn a_crawl_without_a_login_lists_the_walls_that_it_meets() {
    let server = Server::with_page("<a href=/team>Team</a> <a href=/typo>Typo</a>");
    server.route("/team", Response::redirect("/portti")).route("/portti", view(SIGN_IN));
    server.route("/typo", view("<h1>404</h1><p>This page could not be found.</p>"));
    let run = audit(&Project::new(), &server.url("/"), &["--crawl"]).json();
    assert_eq!(run["pages"].as_array().unwrap().len(), 1, "{run:#}");
    let reasons = run["skipped"].to_string();
    assert!(reasons.contains("sign-in at /portti") && reasons.contains("not found"), "{reasons}");
}
