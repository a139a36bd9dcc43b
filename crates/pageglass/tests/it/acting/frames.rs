use serde_json::json;

use super::told;
use crate::support::{Pipe, Response, Server, uid_in};

#[test]
fn a_cross_site_frame_is_read_and_driven_as_part_of_the_page() {
    let server = Server::start();
    let frame = format!(
        r#"<div style="height:2000px"></div><iframe id="pay" style="height:200px;border:9px solid" src="{}"></iframe>"#,
        server.cross_site_url("/pay")
    );
    server.route(
        "/",
        Response::page(&format!(r#"{frame}<div id="veil" hidden style="position:fixed;inset:0">Wait</div>"#)),
    );
    server.route(
        "/pay",
        Response::page(
            r#"<label>Holder <input id="holder"></label><div style="height:600px"></div><script>own = "inner"</script>
            <button id="send" onclick="this.append(' ', holder.value)">Pay</button><button id="boom" onclick="nope()">Boom</button>
            <iframe id="deep" srcdoc="<button onclick='this.append(1)'>Deep</button>"></iframe>"#,
        ),
    );
    let mut pipe = Pipe::in_full_browser(&server);
    let tree = pipe.tree();
    assert!(tree.contains(" iframe\n") && tree.contains("button \"Deep\""), "{tree}");
    pipe.ok(json!({ "cmd": "fill", "uid": uid_in(&tree, "Holder"), "value": "Ann" }));
    pipe.ok(json!({ "cmd": "type", "text": "e" }));
    assert!(pipe.click("#pay >>> #send")["changes"].to_string().contains("Pay Anne"));
    assert_eq!(told(&pipe.ok(json!({ "cmd": "click", "role": "button", "name": "Deep" }))).0, "changed");
    assert_eq!(pipe.click("#boom")["errors"][0]["message"], "ReferenceError: nope is not defined");
    assert!(pipe.ok(json!({ "cmd": "text" }))["text"].as_str().unwrap().contains("Deep1"));

    pipe.ok(json!({ "cmd": "frame", "target": "#pay" }));
    assert_eq!(pipe.eval("own"), "inner");
    assert_eq!(pipe.ok(json!({ "cmd": "frame", "target": "#deep" }))["frame"], "#pay >>> #deep");
    assert_eq!(pipe.tree().lines().count(), 1);
    pipe.ok(json!({ "cmd": "frame", "target": "main" }));
    pipe.refused(json!({ "cmd": "frame", "target": "h1" }), "is not a frame");

    pipe.eval("veil.hidden = false");
    assert_eq!(
        pipe.refused(json!({ "cmd": "click", "selector": "#send" }), "covered")["intercepted_by"]["selector"],
        "#veil"
    );
}

#[test]
fn a_popup_is_a_tab_with_the_same_cookies_and_its_own_errors() {
    let server = Server::with_page(
        r#"<button id="open" onclick="document.cookie = 'who=ann'; window.open('/popup')">Open</button><p id="out"></p>"#,
    );
    server.route(
        "/popup",
        Response::page(r#"<script>alert("Hi"); early()</script><button id="done" onclick="opener.out.append('Done'); window.close()">Done</button>"#),
    );
    let mut pipe = Pipe::at(&server.url("/"));
    let opened = pipe.click("#open");
    assert_eq!(opened["popups"], json!([{ "tab": 2, "url": server.url("/popup") }]), "{opened:#}");
    assert_eq!(opened["errors"][0]["message"], "ReferenceError: early is not defined");
    assert_eq!(pipe.ok(json!({ "cmd": "tabs", "switch": 2 }))["tabs"][1]["current"], true);
    assert_eq!(pipe.eval("document.cookie"), "who=ann");
    let closed = pipe.click("#done");
    assert_eq!((told(&closed).0, &closed["closed_tabs"][0]["tab"]), ("changed", &json!(2)), "{closed:#}");
    assert_eq!(pipe.eval("out.textContent"), "Done");

    assert_eq!(pipe.ok(json!({ "cmd": "tabs", "new": "/" }))["tabs"][1]["id"], 3);
    assert_eq!(pipe.eval("document.cookie"), "who=ann");
    assert_eq!(pipe.ok(json!({ "cmd": "tabs", "close": 1 }))["tabs"].as_array().unwrap().len(), 1);
    pipe.refused(json!({ "cmd": "tabs", "switch": 1 }), "there is no tab 1");
}

#[test]
fn a_frame_that_changes_its_site_holds_up_neither_the_click_nor_the_way_back() {
    let server = Server::start();
    let (first, second) = (server.cross_site_url("/pay"), server.url("/paid"));
    server.route(
        "/",
        Response::page(&format!(
            r#"<iframe src="{first}"></iframe><p id="out"></p>
        <script>onmessage = () => setTimeout(() => out.append("Told"), 150)</script>"#
        )),
    );
    server.route("/pay", Response::page(&format!(r#"<a id="go" href="{second}">Pay</a><button id="tell" onclick="parent.postMessage(1, '*')">Tell</button>"#)));
    server.route("/paid", Response::page("<p>Thanks</p>"));
    let mut pipe = Pipe::in_full_browser(&server);
    assert!(pipe.click("#tell")["changes"].to_string().contains("Told"));
    pipe.click("#go");
    pipe.ok(json!({ "cmd": "wait", "what": "text", "pattern": "Thanks" }));
    pipe.ok(json!({ "cmd": "back" }));
    pipe.ok(json!({ "cmd": "wait", "what": "selector", "pattern": "#go" }));
}
