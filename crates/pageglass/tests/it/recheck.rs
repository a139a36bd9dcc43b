//! What recheck says after each kind of edit.

use serde_json::{Value, json};

use crate::support::{Project, Response, Server, the_finding};

struct Site {
    server: Server,
    project: Project,
    id: String,
}

fn plans(class: &str, css: &str) -> Response {
    let body = format!(
        r#"<style>.{class} {{ {css} }}</style><div class="{class}">Our plans, all of them, side by side in one wide row</div>"#
    );
    Response::page(&body).header("Cache-Control", "max-age=3600")
}

impl Site {
    fn audited(flags: &[&str]) -> Self {
        let (server, project) = (Server::start(), Project::new());
        server.route("/", plans("_plans_1a2b3_1", "min-width: 800px"));
        let run = project
            .audit(&[&[&server.url("/"), "--only", "layout,runtime", "--cause-time", "0"], flags].concat());
        let id = the_finding(&run, "layout_overflow")["id"].as_str().unwrap().to_owned();
        Self { server, project, id }
    }

    fn after(&self, page: Response) -> (Value, Option<i32>) {
        self.server.route("/", page);
        let outcome = self.project.run(&["recheck", "--json"]);
        (outcome.json(), outcome.code)
    }

    fn status_after(&self, page: Response) -> (String, Option<i32>) {
        let (reply, code) = self.after(page);
        assert_eq!(reply["results"][0]["id"], self.id.as_str(), "{reply:#}");
        (reply["results"][0]["status"].as_str().unwrap().to_owned(), code)
    }
}

const AT_700: [&str; 2] = ["--width", "700"];

#[test]
fn each_edit_gets_its_status_with_the_measurement_before_and_after() {
    let site = Site::audited(&AT_700);
    assert_eq!(site.status_after(plans("_plans_9z8y7_4", "min-width: 800px")), ("unchanged".into(), Some(2)));
    assert_eq!(site.status_after(plans("plans", "min-width: 900px")), ("regressed".into(), Some(2)));
    let result = &site.after(plans("plans", "min-width: 720px")).0["results"][0];
    assert_eq!(
        json!([result["status"], result["before"]["metric"]["value"], result["after"]["metric"]["value"]]),
        json!(["improved", 116.0, 36.0])
    );
    assert_eq!(site.status_after(plans("plans", "min-width: 0")), ("fixed".into(), Some(0)));
    assert_eq!(site.status_after(plans("plans", "min-width: 800px")), ("regressed".into(), Some(2)));
}

#[test]
fn history_outlives_later_audits() {
    let site = Site::audited(&AT_700);
    site.server.route("/", plans("plans", "min-width: 0"));
    site.project.audit(&[&site.server.url("/"), "--only", "layout", "--width", "700"]);
    assert_eq!(site.status_after(plans("plans", "min-width: 800px")).0, "regressed");
    assert_eq!(site.project.json(&["recheck", &site.id])["results"][0]["status"], "regressed");
}

#[test]
fn a_fault_that_only_moved_to_other_widths_is_not_fixed() {
    let site = Site::audited(&[]);
    site.server.route("/", plans("plans", "@media (1100px <= width <= 1110px) { min-width: 1110px }"));
    let result = &site.project.json(&["recheck", &site.id])["results"][0];
    assert_eq!((&result["status"], &result["after"]["widths"]), (&json!("improved"), &json!([[1100, 1110]])));
}

#[test]
fn what_an_edit_brings_is_listed_and_can_be_asked_about() {
    let site = Site::audited(&AT_700);
    site.server.route("/", plans("plans", "width: 120px; height: 24px; overflow: hidden"));
    let reply = site.project.json(&["recheck", &site.id]);
    assert_eq!(
        json!([reply["results"][0]["status"], reply["new"][0]["rule"], reply["new"][1]]),
        json!(["fixed", "layout_clipped", null])
    );
    let new = reply["new"][0]["id"].as_str().unwrap();
    assert_eq!(site.project.json(&["evidence", new])["evidence"][0]["cause"]["property"], "height");
    assert_eq!(site.project.json(&["recheck", new])["results"][0]["status"], "unchanged");
}

#[test]
fn absence_from_anything_but_the_same_page_needs_review() {
    let site = Site::audited(&AT_700);
    site.server.route("/welcome", plans("plans", ""));
    let overlay = r#"<vite-error-overlay></vite-error-overlay><script>
        document.querySelector("vite-error-overlay").attachShadow({ mode: "open" }).innerHTML = '<pre class="message">Oops</pre>'</script>"#;
    for (page, reason) in [
        (Response::text("down").status(502), "502"),
        (Response::html("<!doctype html><title>A page under test</title><div id=root></div>"), "blank"),
        (Response::page(overlay), "overlay"),
        (Response::page(r#"<label>Password <input type="password"></label>"#), "sign in"),
        (Response::redirect("/welcome"), "/welcome"),
        (Response::page(r#"<link rel="stylesheet" href="/gone.css"><div>Our plans</div>"#), "style sheet"),
        (plans("plans", "display: none"), "hidden"),
        (plans("plans", "color: transparent"), "hidden"),
        (
            Response::page(
                "<script>render()</script><p>Something went wrong with the plans, so try again</p>",
            ),
            "new error",
        ),
    ] {
        let (reply, code) = site.after(page);
        let result = &reply["results"][0];
        assert_eq!((&result["status"], code), (&json!("needs_review"), Some(1)), "{reason}: {reply:#}");
        assert!(result["reason"].as_str().unwrap().contains(reason), "{result:#}");
    }
    assert_eq!(
        site.status_after(plans("plans", "min-width: 800px")).0,
        "unchanged",
        "none of those counted as a fix"
    );
}

#[test]
fn a_dead_server_needs_review() {
    let Site { server, project, .. } = Site::audited(&AT_700);
    drop(server);
    let outcome = project.run(&["recheck"]);
    assert_eq!(outcome.code, Some(1));
    assert!(outcome.stdout.starts_with("0 fixed, 1 needs_review, 0 new\nerror: "), "{}", outcome.stdout);
}

#[test]
fn an_unknown_id_and_an_empty_store_are_errors_with_a_next_step() {
    for arguments in [&["recheck"][..], &["recheck", "fnd_000000000000"]] {
        let reply = Project::new().json(arguments);
        assert!(
            reply["ok"] == false && reply["hint"].as_str().unwrap().contains("pageglass audit"),
            "{reply}"
        );
    }
}

#[test]
fn an_audit_that_met_a_login_wall_is_no_fix_to_come_back_from() {
    let site = Site::audited(&AT_700);
    let audit = || {
        site.project.audit(&[
            &site.server.url("/"),
            "--only",
            "layout",
            "--width",
            "700",
            "--cause-time",
            "0",
        ])
    };
    site.server.route("/", Response::page(r#"<label>Password <input type="password"></label>"#));
    audit();
    site.server.route("/", plans("plans", "min-width: 800px"));
    audit();
    assert_eq!(site.status_after(plans("plans", "min-width: 800px")).0, "unchanged");
}

#[test]
fn cutting_the_overflow_off_is_no_improvement() {
    let site = Site::audited(&AT_700);
    let page = plans("plans", "min-width: 800px; text-align: right } html, body { overflow-x: hidden");
    assert_eq!(site.status_after(page).0, "needs_review");
}

#[test]
fn a_request_that_a_new_exception_prevented_is_not_fixed() {
    let project = Project::with_page("<script>fetch('/missing.json')</script>");
    project.audit(&["index.html", "--only", "network", "--width", "700"]);
    let status_with = |script: &str| {
        project.write("index.html", crate::support::page(&format!("<script>{script}</script>")));
        project.json(&["recheck"])["results"][0]["status"].take()
    };
    assert_eq!([status_with("oops(); fetch('/missing.json')"), status_with("")], ["needs_review", "fixed"]);
}
