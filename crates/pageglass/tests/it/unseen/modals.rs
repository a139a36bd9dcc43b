//! A consent dialog that is open at load.

use serde_json::json;

use super::{WIDE, audit, document, found};
use crate::support::{Pipe, Project, Response, Server, the_finding};

const STYLE: &str = ".veil { position: fixed; inset: 0; background: #0008 } .locked { overflow: hidden }
    .box { position: fixed; top: 30%; left: 10%; width: 80%; background: #fff } button { padding: 12px }";
const ASKING: &str = r#"<p id="terms" style="color: #bbb">Käytämme evästeitä (cookies)</p>
    <button onclick="answer()">Hyväksy</button>
    <script>const answer = () => fetch("/consent", { method: "POST" }); onkeydown = answer</script>"#;

fn behind(attributes: &str) -> String {
    format!(
        r#"<main {attributes}><h1>Plans</h1><p id="pale" style="color: #ccc">Ships in a week</p>{WIDE}</main>"#
    )
}

#[test]
fn the_dialog_and_the_page_behind_it_are_both_checked_and_nothing_is_sent() {
    let (server, project) = (Server::start(), Project::new());
    let dialog = format!("<div class=box role=dialog aria-label=Consent>{ASKING}</div>");
    for body in [
        format!("<body class=locked>{}<div class=veil></div>{dialog}", behind("inert")),
        format!(
            "{}<dialog onclose=answer()>{ASKING}</dialog><script>document.querySelector('dialog').showModal()</script>",
            behind("")
        ),
        format!(
            "<body style='overflow: hidden; pointer-events: none'>{}<div style='position: fixed; inset: 0; pointer-events: auto'><div class=veil></div>{dialog}</div>",
            behind("aria-hidden=true")
        ),
        format!("<body style='position: fixed; width: 100%'>{}<div class=veil></div>{dialog}", behind("")),
        format!("{}{dialog}", behind("inert style='filter: blur(2px)'")),
        format!(
            "{}<div class=veil hidden id=late><div class=box>{ASKING}</div></div><script>setTimeout(() => late.hidden = false, 2500)</script>",
            behind("")
        ),
    ] {
        server.route("/", Response::html(document(STYLE, &body)));
        let outcome = audit(&project, &server.url("/"), &[]);
        let run = outcome.json();
        assert_eq!(
            found(&run),
            ["contrast_low #pale", "contrast_low #terms", "layout_overflow #wide"],
            "{body}"
        );
        assert_eq!(
            (outcome.code, &the_finding(&run, "layout_overflow")["severity"]),
            (Some(2), &json!("critical")),
            "{body}"
        );
    }
    assert_eq!(server.hits("/consent"), 0);

    let recheck = project.json(&["recheck"]);
    assert_eq!(recheck["summary"]["unchanged"], 3, "{recheck:#}");
    let mended = format!("{}<div class=veil></div>{}", behind(""), dialog.replace("#bbb", "#333"));
    server.route("/", Response::html(document(STYLE, &mended)));
    let summary = &project.json(&["recheck"])["summary"];
    assert_eq!((&summary["fixed"], &summary["unchanged"]), (&json!(1), &json!(2)), "{summary}");
}

#[test]
fn a_page_that_is_held_back_until_consent_is_not_checked() {
    let project = Project::new();
    project.write(
        "index.html",
        document(STYLE, &format!("{}<div class=veil role=dialog>{ASKING}</div>", behind("hidden"))),
    );
    let outcome = audit(&project, "index.html", &[]);
    assert!(outcome.code == Some(1) && outcome.stdout.contains("consent dialog"), "{outcome:#?}");
}

#[test]
fn a_banner_and_a_dialog_that_is_the_whole_page_stay_where_they_are() {
    let project = Project::new();
    let banner =
        format!("{}<div class=box id=cookie-banner style='top: auto; bottom: 0'>{ASKING}</div>", behind(""));
    let story = "<dialog><p id=terms style='color: #bbb'>Delete it?</p></dialog><script>document.querySelector('dialog').showModal()</script>";
    for body in [&*banner, story] {
        project.write("index.html", document(STYLE, body));
        let run = audit(&project, "index.html", &[]).json();
        let terms = run["findings"].as_array().unwrap().iter().find(|one| one["selector"] == "#terms");
        assert_eq!(terms.map(|one| &one["data"]["layer"]), Some(&json!(null)), "{run:#}");
    }
}

#[test]
fn a_live_audit_sees_behind_an_unanswered_one_and_leaves_it_open() {
    let body = format!(
        "<body class=locked>{}<div class=veil></div><div class=box role=dialog>{ASKING}</div>",
        behind("inert")
    );
    let server = Server::start();
    server.route("/", Response::html(document(STYLE, &body)));
    let mut pipe = Pipe::at(&server.url("/"));
    let run = pipe
        .ok(json!({ "cmd": "audit", "live": true, "only": "contrast_low", "width": 1440, "cause_time": 0 }));
    assert_eq!(found(&run), ["contrast_low #pale", "contrast_low #terms"]);
    let state = "[document.body.className, document.querySelector('main').inert, terms.checkVisibility()]";
    assert_eq!(pipe.eval(state), json!(["locked", true, true]));
}
