//! `PAGEGLASS_LOG`, and what it must never show.

use serde_json::json;

use crate::support::{Project, Response, Server};

/// A part of every secret here.
const MARK: &str = "Zq8x";

fn logging(topics: &str) -> Project {
    Project::new().with_env("PAGEGLASS_LOG", topics).with_env("PAGEGLASS_SECRET_PIN", "Zq8xEnvironment")
}

#[track_caller]
fn assert_tells(log: &str, parts: &[&str]) {
    for part in parts {
        assert!(log.contains(part), "no {part:?} in {log}");
    }
}

#[track_caller]
fn assert_hides(log: &str, parts: &[&str]) {
    let leaks: Vec<&str> = log.lines().filter(|line| parts.iter().any(|part| line.contains(part))).collect();
    assert!(leaks.is_empty(), "{leaks:#?}");
}

/// A sign-in through the background process, in which most secrets pass before anything has learnt them.
fn log_of_a_sign_in(engine: &str) -> String {
    let (server, project) = (Server::start(), logging("protocol"));
    let body = r#"<input id="filled" type="password" aria-label="Password"> <input id="typed" aria-label="Word">
        <input type="password" aria-label="Kept" value="Zq8xHeld">
        <button id="go" onclick="console.log(typed.value); localStorage[typed.value] = filled.value;
          fetch(`/in/${filled.value}?t=${typed.value}`, { method: 'POST', body: filled.value,
            headers: { Authorization: 'Bearer Zq8xBearer', 'X-Zq8x': 'Zq8xHeader' } }); throw Error(filled.value)">Go</button>"#;
    server.route("/Zq8xPath", Response::page(body).header("Set-Cookie", "sid=Zq8xCookie; HttpOnly"));
    let stored =
        json!([{ "origin": server.url(""), "localStorage": [{ "name": "a", "value": "Zq8xStored" }] }]);
    let cookies = json!([{ "name": "b", "value": "Zq8xSaved", "url": server.url("/") }]);
    project.write("login.json", json!({ "cookies": cookies, "origins": stored }).to_string());
    let steps = json!([
        { "cmd": "state", "action": "load", "file": "login.json" },
        { "cmd": "goto", "url": server.url("/Zq8xPath?a=Zq8xQuery#Zq8xFragment") },
        { "cmd": "fill", "selector": "#filled", "value": "Zq8xFilled" },
        { "cmd": "type", "selector": "#typed", "value": "Zq8x~" },
        { "cmd": "press", "key": "Z" },
        { "cmd": "click", "selector": "#go" },
        { "cmd": "eval", "expression": "({ id: filled.value, [typed.value]: 1 })" },
        { "cmd": "state", "action": "save", "file": "saved.json" },
    ]);
    let outcome = project.run(&["batch", &steps.to_string(), "--json", "--engine", engine]);
    assert_eq!(outcome.json()["ok"], true, "{}", outcome.stdout);
    assert_eq!(server.hits("/in/Zq8xFilled"), 1);
    assert_tells(&outcome.stderr, &[&format!(r#""url":"{}?***""#, server.url("/***")), " protocol script "]);
    assert_hides(&outcome.stderr, &[MARK, "WnE4e", "~", "KeyZ", r#""Z""#, r#""q""#, " phase "]);
    outcome.stderr
}

#[test]
fn the_protocol_is_told_without_its_secrets() {
    assert_tells(
        &log_of_a_sign_in("chromium"),
        &["cdp > #", "cdp < #", "Page.navigate", "Input.dispatchKeyEvent"],
    );
}

#[test]
fn each_phase_is_timed_and_a_route_is_masked() {
    let (server, project) = (Server::start(), logging("Phase"));
    server.route("/C-4711/Zq8xEnvironment", Response::page(""));
    project.write("pageglass.json", r#"{"redact": {"patterns": ["C-\\d{4}"]}}"#);
    let outcome =
        project.run(&["audit", &server.url("/C-4711/Zq8xEnvironment?a=Zq8xQuery"), "--quick", "--json"]);
    assert_eq!(outcome.json()["ok"], true, "{outcome:#?}");
    let page = "phase audit > page /[redacted]/[redacted] in chromium";
    let parts =
        [": begins", " > load: took ", " > sweep: took ", ": took "].map(|end| format!("{page}{end}"));
    assert_tells(&outcome.stderr, &parts.each_ref().map(String::as_str));
    assert_tells(&outcome.stderr, &["phase audit: begins", "start chromium: took ", "phase audit: took "]);
    assert_hides(&outcome.stderr, &[MARK, "C-4711", " protocol "]);
}

#[test]
fn the_credentials_of_a_remote_and_of_a_proxy_are_not_told() {
    let (server, project) = (Server::with_page(""), logging("protocol,phase"));
    let signed = |path| server.url(path).replace("//", "//Zq8xUser:Zq8xPassword@");
    let remote = project.run(&["audit", &server.url("/"), "--remote", &signed("/Zq8xKey?token=Zq8xToken")]);
    assert_tells(&remote.stderr, &["webdriver > GET /status", "webdriver < 404 /status"]);
    let proxied = project.run(&["audit", &server.url("/"), "--quick", "--proxy", &signed("")]);
    assert_tells(&proxied.stderr, &["Page.navigate"]);
    assert_hides(&(remote.stderr + &proxied.stderr), &[MARK, "WnE4e"]);
}

#[test]
fn only_the_call_that_asks_gets_the_log_of_the_background_process() {
    let project = Project::with_page("<p>Plans</p>");
    assert_eq!(project.run(&["goto", "index.html"]).stderr, "");
    let project = project.with_env("PAGEGLASS_LOG", "phase");
    let asked = project.run(&["text"]);
    assert_tells(&asked.stderr, &["phase text: begins", "phase text: took "]);
    assert!(!asked.stderr.contains(": exit"), "{asked:#?}");
    assert_tells(&project.run(&["text", "#gone"]).stderr, &["phase text: exit 1"]);
    assert!(asked.stdout.contains("Plans") && !asked.stdout.contains("phase"), "{asked:#?}");
    let project = project.with_env("PAGEGLASS_LOG", "");
    assert_eq!(project.run(&["text"]).stderr, "");
}

#[test]
fn a_wrong_topic_is_refused_with_the_right_ones() {
    let outcome = logging("phase,debug").run(&["rules"]);
    assert_eq!(outcome.code, Some(1));
    assert_tells(&outcome.stderr, &[r#"PAGEGLASS_LOG has no topic "debug""#, "protocol,phase"]);
}

#[cfg(target_os = "linux")]
mod exhaustive {
    use super::*;

    #[test]
    fn firefox_is_told_without_its_secrets() {
        assert_tells(&log_of_a_sign_in("firefox"), &["bidi > #", "bidi < #", "input.performActions"]);
    }

    #[test]
    fn webkit_is_told_without_its_secrets() {
        let told = ["inspector > #", "inspector < #", "webdriver > POST /actions", "webdriver < 200"];
        assert_tells(&log_of_a_sign_in("webkit"), &told);
    }
}
