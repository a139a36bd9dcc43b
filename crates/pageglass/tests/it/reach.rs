//! Faults are found wherever they are, whatever the page does to its own globals, over either transport.

use serde_json::{Value, json};

use crate::support::{OF_DEPLOYMENT, Project, Response, Server, field_of, findings, page, the_finding};

const PALE: &str = r#"<p id="pale" style="color: #bbb">Pale words</p>"#;

fn audit(project: &Project, server: &Server, flags: &[&str]) -> Value {
    let run = project.audit(
        &[&[&server.url("/"), "--width", "768", "--skip", "performance", "--cause-time=0"], flags].concat(),
    );
    assert_eq!(run["pages"][0]["not_checked"], json!([]));
    run
}

#[test]
fn a_page_that_breaks_its_built_ins_is_measured_all_the_same() {
    let server = Server::with_page(&format!(
        r#"{PALE}<button id="bare" style="width: 40px; height: 40px"></button><script>
          const broken = () => {{ throw new Error("broken") }};
          Array.prototype.toJSON = Array.prototype.map = Array.prototype.push = broken;
          Array.prototype[Symbol.iterator] = Element.prototype.getBoundingClientRect = broken;
          Function.prototype.apply = Function.prototype.call = Function.prototype.toString = broken;
          JSON = Promise = Reflect = Map = WeakRef = Event = getComputedStyle = requestAnimationFrame = null;
          Object.prototype.get = 1;
          setTimeout(() => {{}}, 100);
          document.write("<p>Written</p>");
          new IntersectionObserver(() => {{}}).observe(pale);
        </script>"#
    ));
    let run = audit(&Project::new(), &server, &[]);
    assert_eq!(the_finding(&run, "contrast_low")["selector"], "#pale");
    assert_eq!(the_finding(&run, "a11y_missing_name")["selector"], "#bare");
    assert_eq!(the_finding(&run, "document_write")["rule"], "document_write");
    assert_eq!(run["summary"]["critical"], 0, "{run:#}");
}

#[test]
fn a_strict_content_security_policy_stops_nothing() {
    let server = Server::start();
    let policy =
        "default-src 'none'; img-src data:; style-src 'unsafe-inline'; require-trusted-types-for 'script'";
    server.route("/", Response::page(PALE).header("Content-Security-Policy", policy));
    let run = audit(&Project::new(), &server, &[OF_DEPLOYMENT]);
    assert_eq!(the_finding(&run, "contrast_low")["selector"], "#pale");
    assert_eq!(run["summary"], json!({ "critical": 0, "warning": 1, "info": 0 }));
}

#[test]
fn open_shadow_roots_are_entered() {
    let server = Server::with_page(&format!(
        r#"<div id="outer"><template shadowrootmode="open">
          <div id="inner"><template shadowrootmode="open">{PALE}</template></div>
        </template></div>"#
    ));
    let run = audit(&Project::new(), &server, &[]);
    assert_eq!(the_finding(&run, "contrast_low")["selector"], "#outer >>> #inner >>> #pale");
}

#[test]
fn documents_that_may_run_no_scripts_are_read() {
    assert_sandboxes_are_read("chromium-headless-shell");
}

fn assert_sandboxes_are_read(browser: &str) {
    let server = Server::start();
    let frame = r#"<iframe id="boxed" title="Boxed" sandbox src="/leaf" width="90%" height="300"></iframe>"#;
    server.route("/", Response::page(&format!("{PALE}{frame}")).header("Content-Security-Policy", "sandbox"));
    server.route("/leaf", Response::page(&format!(r#"{PALE}<input id="bare">"#)));

    let run = audit(&Project::new(), &server, &["--chromium", browser]);
    assert_eq!(field_of(&run, "contrast_low", "selector"), ["#boxed >>> #pale", "#pale"]);
    assert_eq!(the_finding(&run, "a11y_missing_form_label")["selector"], "#boxed >>> #bare");
    assert_eq!(field_of(&run, "console", "message"), [""; 0]);
}

/// A page with a frame of its own site and one of another, which in turn holds one of the first.
fn assert_frames_are_read(project: &Project, flags: &[&str]) {
    let server = Server::start();
    let frame = |id: &str, url: &str, height: u32| {
        format!(r#"<iframe id="{id}" title="{id}" src="{url}" width="90%" height="{height}"></iframe>"#)
    };
    let (own, other) = (frame("own", "/leaf", 200), frame("other", &server.cross_site_url("/widget"), 600));
    let widget = format!(
        r#"<p id="pale" style="color: #ccc; background: linear-gradient(#fff, #eee)">Pale on a gradient</p>{}
        <script>fetch("/gone"); throw new Error("the widget broke")</script>"#,
        frame("nested", &server.url("/leaf"), 200)
    );
    server.route("/", Response::page(&format!(r#"{own}<div style="height: 1500px"></div>{other}"#)));
    server.route("/widget", Response::page(&widget)).route("/leaf", Response::html(page(PALE)));
    let run = audit(project, &server, flags);
    let expected = ["#other >>> #nested >>> #pale", "#other >>> #pale", "#own >>> #pale"];
    assert_eq!(field_of(&run, "contrast_low", "selector"), expected);
    assert_eq!(the_finding(&run, "uncaught_exception")["message"], "Error: the widget broke");
    assert_eq!(the_finding(&run, "network")["data"]["request_url"], server.cross_site_url("/gone"));
    assert_eq!(run["pages"][0]["notes"], json!([]));
}

#[test]
fn frames_are_read_in_the_headless_shell() {
    assert_frames_are_read(&Project::new(), &["--chromium", "chromium-headless-shell"]);
}

#[test]
fn frames_in_other_processes_are_read_in_the_full_browser() {
    assert_frames_are_read(&Project::new(), &["--chromium", "chromium"]);
}

mod exhaustive {
    use super::*;

    #[test]
    fn documents_that_may_run_no_scripts_are_read_in_the_full_browser() {
        assert_sandboxes_are_read("chromium");
    }

    #[test]
    fn frames_are_read_over_a_websocket() {
        assert_frames_are_read(&Project::new().with_env("PAGEGLASS_TRANSPORT", "websocket"), &[]);
    }
}

#[test]
fn a_sandbox_that_refuses_our_observers_is_no_error_of_the_page() {
    let errors = |markup: &str| {
        let project =
            Project::with_page(&format!(r#"<iframe title="Film" sandbox srcdoc="{markup}"></iframe>"#));
        findings(&project.audit(&[".", "--only", "console", "--quick"]), "console").len()
    };
    assert_eq!([errors("<p>Soon</p>"), errors("<script>play()</script>")], [0, 1]);
}
