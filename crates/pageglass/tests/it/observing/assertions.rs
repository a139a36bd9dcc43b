use serde_json::{Value, json};

use crate::support::{Pipe, Response, Server, uid_in};

fn claim(what: &str, mut arguments: Value) -> Value {
    (arguments["cmd"], arguments["what"]) = ("assert".into(), what.into());
    arguments
}

/// The `assertion` of a reply that must have this outcome.
#[track_caller]
fn outcome(pipe: &mut Pipe, held: bool, what: &str, arguments: Value) -> Value {
    let mut reply = pipe.send(claim(what, arguments.clone()));
    assert!(reply["ok"] == held && reply["assertion"]["held"] == held, "{what} {arguments} gave {reply:#}");
    reply["assertion"].take()
}

#[test]
fn claims_about_elements_hold_fail_or_cannot_be_checked() {
    let mut pipe = Pipe::with_page(
        r#"<p id="total">Total:
             12 €</p><p id="gone" hidden>Later</p><ul><li>a<li>b<li hidden>c</ul>
        <label>Name <input id="name" value="Ann"></label><input id="pw" name="pw" type="password" value="abc">
        <label id="terms"><input type="checkbox" checked> Terms</label>
        <select id="size"><option value="s">Small<option value="l" selected>Large</select>
        <button id="pay" disabled>Pay</button><button onclick="this.remove()">Dismiss</button>"#,
    );
    for (held, what, arguments) in [
        (true, "text", json!({ "selector": "#total", "equals": "Total: 12 €" })),
        (true, "text", json!({ "text": "Total: 12" })),
        (true, "text", json!({ "matches": r"Total: \d+" })),
        (false, "text", json!({ "includes": "Later" })),
        (true, "text", json!({ "contains": "Later", "not": true })),
        (true, "value", json!({ "role": "textbox", "name": "Name", "equals": "Ann" })),
        (true, "value", json!({ "selector": "#size", "value": "l" })),
        (true, "url", json!({ "pattern": "127.0.0.1:*/" })),
        (false, "url", json!({ "equals": "/cart" })),
        (true, "state", json!({ "selector": "#terms", "checked": true })),
        (false, "state", json!({ "selector": "#terms", "checked": false })),
        (true, "state", json!({ "selector": "#pay", "state": "disabled", "visible": true })),
        (false, "state", json!({ "selector": "#pay", "enabled": true })),
        (true, "state", json!({ "selector": "#size", "selected": "Large" })),
        (false, "visible", json!({ "selector": "#gone" })),
        (true, "hidden", json!({ "selector": "#never" })),
        (true, "exists", json!({ "selector": "li", "count": 3 })),
        (false, "exists", json!({ "selector": "li", "max": 2 })),
        (false, "exists", json!({ "selector": "#never" })),
    ] {
        outcome(&mut pipe, held, what, arguments);
    }
    let failed = outcome(&mut pipe, false, "value", json!({ "selector": "#name", "equals": "Bob" }));
    assert_eq!([&failed["what"], &failed["expected"], &failed["actual"]], ["value", "Bob", "Ann"]);

    for (what, arguments, words) in [
        ("value", json!({ "selector": "#never", "equals": "", "not": true }), "nothing matches"),
        ("text", json!({ "selector": "li", "equals": "a" }), "matches 2 elements"),
        ("state", json!({ "selector": "#total", "unchecked": true }), "cannot be unchecked"),
        ("hidden", json!({ "uid": "n9999" }), "stale or unknown"),
        ("text", json!({ "equals": "a", "contains": "a" }), "exactly one comparator"),
        ("text", json!({ "contains": "" }), "empty text"),
        ("text", json!({ "matches": "(" }), "not a valid regex"),
        ("exists", json!({ "selector": "li", "contains": "a" }), "does not take contains"),
        ("state", json!({ "selector": "li", "state": "shiny" }), "not a state"),
    ] {
        assert!(pipe.refused(claim(what, arguments), words).get("assertion").is_none());
    }

    let dismiss = uid_in(&pipe.tree(), "Dismiss");
    pipe.ok(json!({ "cmd": "click", "uid": dismiss }));
    outcome(&mut pipe, true, "hidden", json!({ "uid": dismiss }));
    pipe.eval("setTimeout(() => gone.hidden = false, 300); 0");
    outcome(&mut pipe, true, "text", json!({ "contains": "Later", "timeout": 200 }));

    outcome(&mut pipe, true, "value", json!({ "selector": "#pw", "equals": "abc" }));
    outcome(&mut pipe, false, "value", json!({ "selector": "#pw", "equals": "xyz" }));
    assert!(!pipe.transcript.contains("abc") && !pipe.transcript.contains("xyz"));
}

#[test]
fn errors_outlast_floods_and_navigations() {
    let server = Server::with_page("");
    server.route("/ok", Response::text("fine")).route("/next", Response::page(""));
    let mut pipe = Pipe::at(&server.url("/"));
    let period = outcome(&mut pipe, true, "no-errors", json!({}))["period"].take();
    assert_eq!(period, "since this tab opened");

    pipe.eval(
        "await fetch('/missing', { method: 'POST' }); await fetch('/ok?page=2'); console.info('saved 3')",
    );
    outcome(&mut pipe, true, "no_console_errors", json!({}));
    outcome(&mut pipe, true, "request", json!({ "path": "/missing", "method": "POST", "status": 404 }));
    outcome(&mut pipe, true, "network", json!({ "url": "/ok*=2", "status": "2xx", "count": 1 }));
    outcome(&mut pipe, false, "request", json!({ "path": "/miss" }));
    outcome(&mut pipe, false, "request", json!({ "path": "/ok", "origin": server.cross_site_url("") }));
    let near = outcome(&mut pipe, false, "request", json!({ "path": "/missing", "status": 200 }));
    assert!(near["found"][0].as_str().unwrap().ends_with("/missing 404"), "{near}");
    outcome(&mut pipe, true, "console", json!({ "includes": "saved", "type": "info" }));
    outcome(&mut pipe, false, "console", json!({ "equals": "saved 3", "level": "warning" }));

    pipe.eval("console.error('broken'); for (let i = 0; i < 1100; i++) console.log(i)");
    pipe.ok(json!({ "cmd": "goto", "url": "/next" }));
    assert_eq!(outcome(&mut pipe, false, "no-console-errors", json!({}))["found"], json!(["error: broken"]));
    outcome(&mut pipe, false, "no-network-errors", json!({}));
    outcome(&mut pipe, true, "no-js-errors", json!({}));
    outcome(&mut pipe, true, "no-errors", json!({ "since": "page" }));
    pipe.refused(claim("console", json!({ "equals": "5", "not": true })), "were not kept");

    pipe.eval("await new Promise((done) => { setTimeout(() => null.x); setTimeout(done) })");
    assert_eq!(outcome(&mut pipe, false, "no-script-errors", json!({}))["actual"], 1);
}

#[test]
fn what_is_folded_away_or_faded_out_is_not_seen() {
    let mut pipe = Pipe::with_page(
        r#"<div style="height:0;overflow:hidden"><p id="answer">Answer</p><p id="modal" style="position:fixed;top:0">Modal</p></div>
        <p id="toast" style="opacity:0">Saved</p><p style="opacity:0;margin-top:3000px">Revealed by scrolling</p>"#,
    );
    for (selector, state) in [("#answer", "hidden"), ("#toast", "hidden"), ("#modal", "visible")] {
        pipe.ok(json!({ "cmd": "assert", "what": state, "selector": selector }));
    }
    pipe.refused(json!({ "cmd": "assert", "what": "text", "contains": "Answer" }), "expected to contain");
    pipe.refused(json!({ "cmd": "wait", "what": "text", "pattern": "Saved", "timeout": 0.1 }), "timed out");
    pipe.ok(json!({ "cmd": "assert", "what": "text", "contains": "Revealed" }));
}

#[test]
fn nothing_holds_for_want_of_a_page_an_answer_or_a_real_role() {
    let server = Server::with_page("<button>Save</button>");
    server.route("/stuck", Response::never());
    let mut pipe = Pipe::at(&server.url("/"));
    pipe.refused(json!({ "cmd": "assert", "what": "hidden", "role": "buton" }), "is not a role");
    pipe.ok(json!({ "cmd": "assert", "what": "hidden", "role": "dialog" }));
    pipe.ok(json!({ "cmd": "eval", "expression": "void fetch('/stuck')", "timeout": 20 }));
    pipe.refused(json!({ "cmd": "assert", "what": "no-network-errors" }), "has no answer yet");
    pipe.ok(json!({ "cmd": "network", "abort": "/gone" }));
    pipe.send(json!({ "cmd": "goto", "url": "/gone" }));
    assert_eq!(pipe.send(json!({ "cmd": "assert", "what": "hidden", "selector": ".error" }))["ok"], false);
}
