//! Going somewhere, what answered, and waiting.

use serde_json::{Value, json};

use crate::support::{ClosedPort, Pipe, Project, Response, Server};

fn goto(url: &str) -> Value {
    json!({ "cmd": "goto", "url": url })
}

#[test]
fn goto_says_where_it_landed_and_what_answered() {
    let server = Server::with_page("");
    let sign_in = "<label>Password <input type=password></label><button>Sign in</button>";
    server.route("/old", Response::redirect("/older")).route("/older", Response::redirect("/"));
    server
        .route("/account", Response::redirect("/login?next=account"))
        .route("/login", Response::page(sign_in));
    server.route("/app", Response::page("<script>location.replace('/login')</script>"));
    server
        .route("/broken", Response::page("").status(500))
        .route("/empty", Response::html("<div id=root></div>"));
    server.route(
        "/guarded",
        Response::html("<title>Just a moment...</title><p>Verify you are human</p>").status(403),
    );
    server.route(
        "/contact",
        Response::page("<input aria-label=Message><label><input type=checkbox> I am not a robot</label>"),
    );
    server.route("/file", Response::text("a,b").header("Content-Disposition", "attachment"));
    let mut pipe = Pipe::at(&server.url("/"));

    let moved = pipe.ok(goto("/old"));
    assert_eq!((&moved["url"], &moved["status"]), (&json!(server.url("/")), &json!(200)));
    let hops: Vec<_> =
        moved["landed"]["redirects"].as_array().unwrap().iter().map(|hop| hop["url"].clone()).collect();
    assert_eq!(hops, [server.url("/old"), server.url("/older")]);
    for (path, serving, status) in [
        ("/account", "login_wall", 200),
        ("/app", "login_wall", 200),
        ("/login", "page", 200),
        ("/broken", "error", 500),
        ("/missing", "error", 404),
        ("/guarded", "challenge", 403),
        ("/contact", "page", 200),
        ("/empty", "nothing_actionable", 200),
    ] {
        let reply = pipe.ok(goto(path));
        assert_eq!(
            (&reply["landed"]["serving"], &reply["status"]),
            (&json!(serving), &json!(status)),
            "{reply:#}"
        );
    }
    pipe.refused(goto("/file"), "is a download");
    let closed = ClosedPort::hold();
    pipe.refused(goto(&closed.address()), "connection refused");
    assert_eq!(pipe.ok(goto(&server.url("/")))["landed"]["serving"], "page");
}

#[test]
fn the_history_is_walked_across_documents_and_routes() {
    let server = Server::with_page("");
    server
        .route("/two", Response::page(r#"<button onclick="history.pushState(0, '', '/three')">On</button>"#));
    let mut pipe = Pipe::at(&server.url("/"));
    pipe.refused(json!({ "cmd": "back" }), "no page to go back to");
    pipe.ok(goto("/two"));
    pipe.click("button");
    for (verb, path) in [("back", "/two"), ("back", "/"), ("forward", "/two"), ("reload", "/two")] {
        assert_eq!(pipe.ok(json!({ "cmd": verb }))["url"], server.url(path), "{verb}");
    }
    assert_eq!(pipe.ok(goto("#part"))["url"], server.url("/two#part"));
    let entries = pipe.ok(json!({ "cmd": "history" }))["entries"].take();
    assert_eq!((entries.as_array().unwrap().len(), &entries[2]["current"]), (3, &json!(true)));
    pipe.refused(json!({ "cmd": "forward" }), "no page to go forward to");
}

#[test]
fn a_page_that_asks_not_to_be_left_is_left_only_by_consent() {
    let server = Server::with_page(
        "<button>Edit</button><script>onbeforeunload = (event) => event.preventDefault()</script>",
    );
    server.route("/two", Response::page(""));
    let mut pipe = Pipe::at(&server.url("/"));
    pipe.click("button");
    pipe.ok(json!({ "cmd": "dialog", "policy": "dismiss" }));
    pipe.refused(goto("/two"), "left");
    pipe.refused(json!({ "cmd": "reload" }), "left");
    pipe.ok(json!({ "cmd": "dialog", "policy": "accept" }));
    assert_eq!(pipe.ok(goto("/two"))["dialogs"][0]["type"], "beforeunload");
}

#[test]
fn a_wait_ends_when_its_condition_holds_and_a_stream_does_not_keep_the_network_busy() {
    let server = Server::with_page(
        r#"<p id="spinner">Loading</p><p id="done" hidden>All done</p><script>new EventSource("/events");
        start = () => void fetch("/slow").then(() => { spinner.remove(); done.hidden = false; location.hash = "/ready" })</script>"#,
    );
    server.route("/events", Response::new("text/event-stream", "data: 1\n\n").endless());
    server.route("/slow", Response::text("").after_ms(400)).route("/never", Response::never());
    let mut pipe = Pipe::at(&server.url("/"));
    for (what, pattern) in [("text", "All done"), ("selector", "#done"), ("url", "/ready")] {
        pipe.refused(json!({ "cmd": "wait", "what": what, "pattern": pattern, "timeout": 0.1 }), "timed out");
    }
    pipe.eval("start()");
    let idle = pipe.ok(json!({ "cmd": "wait", "what": "network-idle", "timeout": 60 }));
    assert!(idle["changes"].to_string().contains("All done"), "{idle:#}");
    for (what, pattern) in [("text", "all  done"), ("selector", "#done"), ("url", "127.*/ready")] {
        pipe.ok(json!({ "cmd": "wait", "what": what, "pattern": pattern }));
    }
    pipe.ok(json!({ "cmd": "wait", "what": "selector", "pattern": "#spinner", "gone": true }));
    pipe.eval("void fetch('/never')");
    let busy = pipe.send(json!({ "cmd": "wait", "what": "network-idle", "timeout": 0.5 }));
    assert_eq!(busy["pending"], json!([format!("GET {}", server.url("/never"))]), "{busy:#}");
}

#[test]
fn under_lockdown_a_click_reaches_no_origin_that_was_not_named() {
    let (server, forbidden) = (Server::start(), Server::with_page(""));
    let away = forbidden.url("/");
    server.route("/", Response::page(&format!(r#"<button onclick="fetch('{away}').catch(() => {{}}); window.open('{away}')">Go</button><a href="{away}">Away</a>"#)));
    let project = Project::new();
    let mut pipe = Pipe::start(&project, &["--lockdown"]);
    pipe.ok(goto(&server.url("/")));
    let reply = pipe.click("button");
    assert_eq!((&reply["blocked"][0], &reply["failed_requests"]), (&json!(away), &json!([])), "{reply:#}");
    assert_eq!(pipe.click("a")["next"], "stop");
    assert_eq!(forbidden.connections(), 0);
}
