//! Persistent profiles and storage states.

use std::os::unix::fs::{PermissionsExt, symlink};

use serde_json::json;

use super::*;
use crate::support::{Pipe, Response, Server};

const REMEMBERED: &str = "[document.cookie.split('; ').sort().join(), localStorage.cart ?? null]";

#[test]
fn a_profile_keeps_a_login_holds_the_policy_and_has_one_user_at_a_time() {
    let (project, server, outside) = (Project::new(), Server::with_page(""), Server::with_page(""));
    let url = server.url("/");
    let folder = project.temp_dir().join("data/pageglass/profiles/shop");
    let goto = ["goto", &url, "--profile", "shop", "--lockdown"];
    ok(&project, &goto);
    let remember =
        "document.cookie = 'a=1; max-age=9999'; document.cookie = 'b=2'; localStorage.cart = 'tea'";
    ok(&project, &["eval", remember]);
    let reach = format!("fetch('{}', {{ mode: 'no-cors' }}).then(() => true, () => false)", outside.url("/"));
    assert_eq!((&ok(&project, &["eval", &reach])["result"], outside.connections()), (&json!(false), 0));
    refused(&project, &[&goto[..], &["--browser", "second"]].concat(), "in use by another pageglass");
    refused(&project, &["close", "--purge", "--profile", "other"], "--profile");
    ok(&project, &["close"]);

    symlink("another-machine-1", folder.join("SingletonLock")).unwrap();
    ok(&project, &goto);
    assert_eq!(ok(&project, &["eval", REMEMBERED])["result"], json!(["a=1,b=2", "tea"]));
    signal(daemon_of(&project, "default").unwrap(), Signal::KILL);
    crate::support::wait_until("it has died", || project.json(&["status"])["running"] == false);
    ok(&project, &[&goto[..], &["--chromium", "chromium"]].concat());
    assert_eq!(ok(&project, &["close", "--purge"])["purged"], true);
    assert!(!folder.exists());

    let precious = project.write("papers/thesis.txt", "");
    refused(&project, &["goto", &url, "--profile", "./papers"], "holds other files");
    refused(&project, &["close", "--purge", "--profile", "./papers"], "did not create it");
    assert!(precious.exists());
}

#[test]
fn a_saved_login_holds_every_origin_and_reaches_driven_and_audited_pages_as_a_secret() {
    const TOKEN: &str = "f00dfeed12345678";
    let (project, server) = (Project::new(), Server::start());
    server.route("/in", Response::page("").header("Set-Cookie", &format!("sid={TOKEN}")));
    server.route(
        "/",
        Response::page("<script>console.error(`${localStorage.cart} for ${document.cookie}`)</script>"),
    );
    let goto = |url: String| json!({ "cmd": "goto", "url": url });
    let mut pipe = Pipe::start(&project, &[]);
    for (url, cart) in [(server.url("/in"), "tea"), (server.cross_site_url("/in"), "jam")] {
        pipe.ok(goto(url));
        pipe.eval(&format!("localStorage.cart = '{cart}'"));
    }
    let saved = pipe.ok(json!({ "cmd": "state", "action": "save", "file": "login.json" }));
    assert!(saved["cookies"] == 2 && saved["origins"] == 2, "{saved}");
    assert_eq!(project.path().join("login.json").metadata().unwrap().permissions().mode() & 0o777, 0o600);

    pipe.ok(json!({ "cmd": "close" }));
    pipe.ok(json!({ "cmd": "state", "action": "load", "path": "login.json" }));
    assert_eq!(server.hits("/"), 0);
    pipe.ok(goto(server.cross_site_url("/")));
    assert_eq!(pipe.eval(REMEMBERED), json!(["sid=[redacted]", "jam"]));
    assert!(!pipe.transcript.contains(TOKEN));

    let run = project.audit(&[&server.url("/"), "--quick", "--storage-state", "login.json"]).to_string();
    assert!(run.contains("tea for sid=[redacted]") && !run.contains(TOKEN), "{run}");

    project.write("bad.json", format!(r#"{{"cookies":"{TOKEN}"}}"#));
    let complaint = refused(&project, &["goto", "about:blank", "--storage-state", "bad.json"], "line 1");
    assert!(!complaint.to_string().contains(TOKEN));
}
