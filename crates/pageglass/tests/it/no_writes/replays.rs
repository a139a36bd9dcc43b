//! `recheck` and `evidence`, of a state that a write led to.

use std::net::{Ipv4Addr, TcpListener};
use std::path::Path;
use std::sync::mpsc::channel;

use serde_json::{Value, json};
use tokio_tungstenite::tungstenite;

use crate::support::{PATIENCE, Pipe, Project, Response, Server, the_finding};

const PALE: &str = r#"<p id="note" style="color: #bbb">Thank you</p>"#;

/// Clicks its way from `/`, and audits where that leads.
fn audit_after(server: &Server, project: &Project, steps: impl FnOnce(&mut Pipe)) -> Value {
    let mut pipe = Pipe::start(project, &[]);
    pipe.ok(json!({ "cmd": "goto", "url": server.url("/") }));
    steps(&mut pipe);
    pipe.ok(json!({ "cmd": "audit", "live": true, "width": 1440, "only": "contrast_low", "cause_time": 0 }))
}

fn button(label: &str, deed: &str) -> String {
    format!(
        r#"<button id="go" onclick="{deed}.then(() => (done.hidden = false))">{label}</button><div id="done" hidden>{PALE}</div>"#
    )
}

fn recheck(project: &Project, flags: &[&str]) -> Value {
    project.json(&[&["recheck"], flags].concat())["results"][0].take()
}

#[track_caller]
fn assert_held_back(result: &Value, write: &str) {
    let reason = result["reason"].as_str().unwrap_or_default();
    let is_named = reason.contains("click selector=\"#go\"") && reason.contains(write);
    assert!(result["status"] == "needs_review" && is_named, "{result:#}");
}

/// As an earlier version stored it.
fn forget_writes(run: &Value) {
    let file = Path::new(run["report"].as_str().unwrap()).with_file_name("run.json");
    let mut stored: Value = serde_json::from_slice(&std::fs::read(&file).unwrap()).unwrap();
    for step in stored["replay"]["steps"].as_array_mut().unwrap() {
        step.as_object_mut().unwrap().remove("wrote");
    }
    std::fs::write(file, stored.to_string()).unwrap();
}

#[test]
fn an_order_is_placed_again_only_when_the_caller_says_so() {
    let (server, project) =
        (Server::with_page(&button("Osta", "fetch('/orders', { method: 'POST' })")), Project::new());
    server.route("/orders", Response::text(""));
    let run = audit_after(&server, &project, |pipe| drop(pipe.click("#go")));
    assert_held_back(&recheck(&project, &[]), "POST /orders");
    let evidence = project.json(&["evidence", the_finding(&run, "contrast_low")["id"].as_str().unwrap()]);
    assert_eq!(evidence["evidence"][0]["selector"], "#note");
    forget_writes(&run);
    assert_held_back(&recheck(&project, &[]), "POST /orders");
    assert_eq!(server.hits("/orders"), 1);
    assert_eq!(
        (&recheck(&project, &["--repeat-writes"])["status"], server.hits("/orders")),
        (&json!("unchanged"), 2)
    );
}

#[test]
fn a_get_that_buys_is_a_write_and_a_post_that_asks_is_none() {
    let query = "fetch('/api', { method: 'POST', body: JSON.stringify({ query: '{ note }' }) })";
    let (server, project) = (Server::with_page(&button("Jetzt kaufen", "fetch('/k?7')")), Project::new());
    server.route("/k", Response::text("")).route("/api", Response::text(""));
    let run = audit_after(&server, &project, |pipe| drop(pipe.click("#go")));
    assert_held_back(&recheck(&project, &[]), "GET /k");
    forget_writes(&run);
    assert_held_back(&recheck(&project, &[]), "GET /k");
    assert_eq!(server.hits("/k"), 1);

    server.route("/", Response::page(&button("More", &format!("fetch('/k').then(() => {query})"))));
    audit_after(&server, &project, |pipe| drop(pipe.click("#go")));
    assert_eq!(recheck(&project, &[])["status"], "unchanged");
}

#[test]
fn a_message_on_a_socket_is_a_write() {
    let (listener, (heard, messages)) = (TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap(), channel());
    let address = listener.local_addr().unwrap();
    std::thread::spawn(move || {
        for mut socket in listener.incoming().flatten().flat_map(tungstenite::accept) {
            while let Ok(tungstenite::Message::Text(text)) = socket.read() {
                let _ = heard.send(text.to_string());
            }
            let _ = heard.send("closed".into());
        }
    });
    let body = button("Osta", "opened.then(() => socket.send('order'))")
        + &format!(
            "<script>const socket = new WebSocket('ws://{address}'), opened = new Promise((go) => (socket.onopen = go))</script>"
        );
    let (server, project) = (Server::with_page(&body), Project::new());
    let until_closed = || -> Vec<String> {
        std::iter::repeat_with(|| messages.recv_timeout(PATIENCE).unwrap())
            .take_while(|text| text != "closed")
            .collect()
    };
    audit_after(&server, &project, |pipe| {
        pipe.eval("opened.then(() => true)");
        pipe.click("#go");
    });
    assert_eq!(until_closed(), ["order"]);
    assert_held_back(&recheck(&project, &[]), "SEND");
    assert_eq!(until_closed(), [""; 0]);
}

#[test]
fn a_sign_in_is_repeated_and_the_page_after_an_order_is_reached_without_one() {
    let (server, project) =
        (Server::start(), Project::new().with_env("PAGEGLASS_SECRET_PASSWORD", "sesame77"));
    let sign_in = r#"<form method="post" action="/session"><input id="password" type="password" aria-label="Password"><button id="in">Enter</button></form>"#;
    server
        .route("/", Response::page(sign_in))
        .route("/session", Response::redirect("/cart"))
        .route(
            "/cart",
            Response::page(r#"<form method="post" action="/orders"><button id="go">Buy</button></form>"#),
        )
        .route("/orders", Response::redirect("/thanks"))
        .route("/thanks", Response::page(PALE));
    let run = audit_after(&server, &project, |pipe| {
        pipe.fill("#password", "sesame77");
        pipe.click("#in");
        pipe.click("#go");
    });
    assert_eq!((&recheck(&project, &[])["status"], server.hits("/session")), (&json!("unchanged"), 2));
    forget_writes(&run);
    server.route("/thanks", Response::page(&PALE.replace("#bbb", "#000")));
    let result = recheck(&project, &[]);
    assert_eq!((&result["status"], server.hits("/orders")), (&json!("fixed"), 1), "{result:#}");
}
