use std::sync::Arc;

use serde_json::json;

use super::told;
use crate::support::{Pipe, Project, Response, Server, page};

#[test]
fn the_verdict_says_what_a_click_did() {
    let server = Server::with_page(
        r##"<p id="out" role="status">Idle</p><ul id="list"><li>b</li><li>a</li></ul>
        <button id="dead">Dead</button><button id="marks" onfocus="this.className = 'is-focused'">Marks</button>
        <button id="text" onclick="out.textContent = 'Saved'">Text</button>
        <button id="slow" onclick="setTimeout(() => out.append('!'), 300)">Slow</button>
        <button id="loads" onclick="fetch('/slow').then((got) => got.text()).then((text) => out.append(text))">Loads</button>
        <button id="sort" onclick="list.append(list.firstChild)">Sort</button>
        <button id="theme" onclick="document.body.classList.add('dark')">Theme</button>
        <button id="ping" onclick="fetch('/ok')">Ping</button><button id="hang" onclick="fetch('/never')">Hang</button>
        <button id="route" onclick="history.pushState(0, '', '/cart')">Route</button><canvas id="draw"></canvas>
        <a id="away" href="/next">Away</a>"##,
    );
    server.route("/slow", Response::text("late").after_ms(300)).route("/ok", Response::text(""));
    server
        .route("/never", Response::never())
        .route("/next", Response::page("<a id='lost' href='/lost'>Lost</a>"));
    let mut pipe = Pipe::at(&server.url("/"));
    for (selector, expected) in [
        ("#dead", ("no_effect", "inspect")),
        ("#marks", ("no_effect", "inspect")),
        ("#text", ("changed", "proceed")),
        ("#text", ("no_effect", "inspect")),
        ("#slow", ("changed", "proceed")),
        ("#slow", ("changed", "proceed")),
        ("#loads", ("changed", "proceed")),
        ("#sort", ("changed", "proceed")),
        ("#theme", ("changed", "confirm")),
        ("#ping", ("unchanged", "confirm")),
        ("#draw", ("unknown", "confirm")),
        ("#hang", ("unknown", "confirm")),
        ("#route", ("navigated", "proceed")),
        ("#away", ("navigated", "inspect")),
        ("#lost", ("navigated", "stop")),
    ] {
        let reply = pipe.click(selector);
        assert_eq!((told(&reply), reply.get("late")), (expected, None), "{selector}: {reply:#}");
        assert!(reply.to_string().len() < 600, "{reply}");
    }
}

#[test]
fn a_reply_holds_only_what_changed() {
    let rows: String = (0..500).map(|row| format!("<p>Row {row}</p>")).collect();
    let mut pipe = Pipe::with_page(&format!(
        r#"<button id="go" onclick="out.textContent = 'Saved'; this.disabled = true">Go</button><p id="out"></p>{rows}
        <button id="many" onclick="for (const row of document.querySelectorAll('p')) row.append('!')">Many</button>"#
    ));
    let changes = pipe.click("#go")["changes"].take();
    let lines: Vec<&str> = changes.as_array().unwrap().iter().map(|line| line.as_str().unwrap()).collect();
    assert!(
        matches!(lines[..], [button, text] if button.ends_with("\"Go\" disabled") && text.ends_with("text \"Saved\"")),
        "{lines:?}"
    );
    assert!(pipe.ok(json!({ "cmd": "wait", "what": "time", "pattern": 50 })).to_string().len() < 100);
    assert!(pipe.click("#many").to_string().len() < 1400);
    assert_eq!(pipe.ok(json!({ "cmd": "diff" }))["count"], 503);
}

#[test]
fn an_exception_and_a_failed_request_are_in_the_clicks_own_reply() {
    let project = Project::with_page(
        r#"<button id="boom">Boom</button><button id="send">Send</button><script src="js/app.js"></script>"#,
    );
    project.write("js/app.js", "boom.onclick = () => {\n  cart.total();\n};\nsend.onclick = () => fetch('/api/none').then(() => console.error('no cart'));\n");
    let mut pipe = Pipe::start(&project, &[]);
    pipe.ok(json!({ "cmd": "goto", "url": "index.html" }));
    let thrown = pipe.click("#boom");
    assert_eq!(told(&thrown), ("unknown", "stop"));
    assert_eq!(
        thrown["errors"],
        json!([{ "kind": "exception", "message": "ReferenceError: cart is not defined", "source": "js/app.js:2" }])
    );
    let sent = pipe.click("#send");
    assert_eq!(
        (&sent["failed_requests"][0]["status"], &sent["errors"][0]["source"]),
        (&json!(404), &json!("js/app.js:4"))
    );
    assert_eq!(sent["errors"].as_array().unwrap().len(), 1, "{sent:#}");
}

#[test]
fn effects_that_come_late_are_reported_with_the_next_command() {
    let server = Server::with_page(
        r#"<p id="out">Idle</p><button id="dead">Dead</button><button id="go" onclick="news.onmessage = later">Go</button>
        <script>const news = new EventSource("/news");
        function later() { news.close(); out.textContent = "Late"; fetch("/done"); throw new Error("too late") }</script>"#,
    );
    let release = Arc::default();
    server.route("/news", Response::new("text/event-stream", "data: 1\n\n").held_until(&release));
    server.route("/done", Response::text(""));
    let mut pipe = Pipe::at(&server.url("/"));
    assert_eq!(pipe.click("#go")["errors"], json!([]));
    release.set(()).unwrap();
    crate::support::wait_until("the news has come", || server.hits("/done") == 1);
    let next = pipe.click("#dead");
    assert!(next["late"]["changes"][0].as_str().unwrap().contains("\"Late\""), "{next:#}");
    assert_eq!(next["late"]["errors"][0]["message"], "Error: too late");
    assert_eq!((told(&next).0, &next["errors"]), ("no_effect", &json!([])));
}

#[test]
fn a_clock_is_not_taken_for_a_clicks_effect() {
    let mut pipe = Pipe::with_page(
        r#"<p id="clock">0</p><button id="dead">Dead</button><button id="live" onclick="this.append('!')">Live</button>
        <script>(function tick() { clock.textContent++; requestAnimationFrame(tick) })()</script>"#,
    );
    assert_eq!(told(&pipe.click("#dead")), ("unknown", "confirm"));
    assert_eq!(told(&pipe.click("#live")), ("changed", "proceed"));

    // Having changed by itself once does not make an element a clock.
    let mut pipe = Pipe::with_page(
        r#"<p id="out">A</p><button onclick="setTimeout(() => out.append('!'), 50)">Go</button>"#,
    );
    pipe.eval("out.append('B')");
    assert_eq!(told(&pipe.click("button")), ("changed", "proceed"));
}

#[test]
fn without_a_verdict_an_action_is_still_refused_or_delivered() {
    let project = Project::with_page(
        r#"<button id="go" onclick="this.append('!')">Go</button><button id="off" disabled>Off</button>"#,
    );
    let mut pipe = Pipe::start(&project, &["--verdict", "off"]);
    pipe.ok(json!({ "cmd": "goto", "url": "index.html" }));
    assert_eq!(
        (told(&pipe.click("#go")), pipe.eval("go.textContent")),
        (("not_checked", "proceed"), json!("Go!"))
    );
    pipe.refused(json!({ "cmd": "click", "selector": "#off" }), "disabled");
    assert_eq!(told(&pipe.ok(json!({ "cmd": "click", "selector": "#go", "verdict": "auto" }))).0, "changed");
}

#[test]
fn a_dialog_never_holds_a_command_up() {
    let mut pipe = Pipe::with_page(
        r#"<p id="out">None</p><button id="ask" onclick="out.textContent = prompt('Name?', 'Ann')">Ask</button>"#,
    );
    let accepted = pipe.click("#ask");
    assert_eq!(accepted["dialogs"], json!([{ "type": "prompt", "message": "Name?", "answer": "accepted" }]));
    assert_eq!(pipe.eval("out.textContent"), "Ann");
    pipe.ok(json!({ "cmd": "dialog", "policy": "dismiss" }));
    assert_eq!(pipe.click("#ask")["dialogs"][0]["answer"], "dismissed");

    pipe.ok(json!({ "cmd": "dialog", "policy": "manual" }));
    assert_eq!(told(&pipe.click("#ask")), ("changed", "dismiss"));
    for command in [
        json!({ "cmd": "inspect" }),
        json!({ "cmd": "click", "selector": "#ask" }),
        json!({ "cmd": "eval", "expression": "1" }),
    ] {
        pipe.refused(command, "a dialog is open");
    }
    let answered = pipe.ok(json!({ "cmd": "dialog", "policy": "accept", "text": "Bo" }));
    assert!(answered["changes"].to_string().contains("Bo"), "{answered:#}");
}

#[test]
fn a_handler_that_never_ends_is_stopped_and_the_page_goes_on() {
    let server = Server::start();
    server.route("/", Response::html(page(r#"<button id="spin" onclick="for (;;);">Spin</button>"#)));
    let mut pipe = Pipe::at(&server.url("/"));
    pipe.refused(json!({ "cmd": "click", "selector": "#spin", "timeout": 3 }), "did not end within 3 s");
    assert_eq!(pipe.eval("1 + 1"), 2);
}

#[test]
fn what_the_pointer_or_the_scroll_brings_up_is_not_the_effect_of_the_click() {
    let mut pipe = Pipe::with_page(
        r#"<style>#css + p { display: none } #css:hover + p { display: block }</style>
        <button id="script" onmouseenter="setTimeout(() => (tip.hidden = false), 50)">A</button><p id="tip" hidden>Saves</p>
        <button id="css">B</button><p>Shares</p><div style="height:3000px"></div><button id="far">C</button><p id="more"></p>
        <script>onscroll = () => (more.textContent = "Loaded")</script>"#,
    );
    for (selector, words) in [("#script", "Saves"), ("#css", "Shares"), ("#far", "Loaded")] {
        let reply = pipe.click(selector);
        assert_eq!(told(&reply).0, "no_effect", "{reply:#}");
        assert!(reply["on_approach"]["changes"].to_string().contains(words), "{reply:#}");
    }
}

#[test]
fn an_effect_outside_the_tree_is_not_called_none() {
    let mut pipe = Pipe::with_page(
        r#"<button id="retitle" onclick="document.title = 'Other'">A</button><button id="next" onclick="pane.scrollTop = 50">B</button>
        <button id="find" onclick="query.focus()">C</button><button id="save" onclick="localStorage.setItem('a', 1)">D</button>
        <button id="mode" onclick="document.body.className = 'focus-mode'">E</button>
        <button id="tint" onclick="host.shadowRoot.firstChild.className = 'dark'">F</button>
        <button id="copy" onclick="this.textContent = 'Copied'; setTimeout(() => (this.textContent = 'G'), 200)">G</button>
        <button id="dead" onfocus="this.className = 'is-focused'">H</button><input id="query" aria-label="Query">
        <div id="pane" style="height:40px;overflow:auto"><p style="height:200px">Long</p></div>
        <div id="host"><template shadowrootmode="open"><p>Inside</p></template></div>"#,
    );
    for (selector, reason) in [
        ("#retitle", "markup_only"),
        ("#next", "focus_or_scroll_moved"),
        ("#find", "focus_or_scroll_moved"),
        ("#save", "unseen_effect"),
        ("#mode", "markup_only"),
        ("#tint", "markup_only"),
        ("#copy", "shown_briefly"),
        ("#dead", "nothing_happened"),
    ] {
        let reply = pipe.click(selector);
        assert_eq!(reply["verdict_reason"], reason, "{selector}: {reply:#}");
    }
    assert_eq!(pipe.click("#copy")["shown_briefly"], json!(["Copied"]));
}

#[test]
fn a_page_that_scrolls_by_script_gets_the_wheel() {
    let mut pipe = Pipe::with_page(
        r#"<p id="slide">First</p><script>onwheel = (event) => (slide.textContent = event.deltaY > 0 ? "Second" : "First")</script>"#,
    );
    let reply = pipe.ok(json!({ "cmd": "scroll", "direction": "down" }));
    assert!(reply["changes"].to_string().contains("Second"), "{reply:#}");
}
