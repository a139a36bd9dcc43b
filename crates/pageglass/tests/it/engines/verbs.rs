//! A page that is driven in one engine.

use serde_json::json;

use crate::support::{Pipe, Project, Response, Server, the_finding};

const FORM: &str = r#"<style>#tip { display: none } #help:hover + #tip { display: block }</style>
    <form action="/done"><label>Name <input name="name" id="name" value="old"></label>
    <label>Size <select name="size"><option>Small<option>Large</select></label>
    <label><input type="checkbox" name="gift"> Gift</label></form>
    <label>Photo <input type="file" id="photo"></label>
    <p><span id="help">Help</span><span id="tip">Ask us</span></p>
    <button id="ask" onclick="this.textContent = confirm('Sure?') ? 'Agreed' : 'Declined'">Ask</button>
    <button id="fail" onclick="fetch('/api'); null.total">Fail</button>
    <div style="position: relative"><button id="under">Under</button><div id="veil" style="position: absolute; inset: 0"></div></div>
    <iframe title="Notes" src="/notes"></iframe>
    <div style="height: 3000px"></div><button id="far" onclick="this.style.minWidth = '600px'">Far</button>"#;

/// The tree, keys, the pointer and a navigation, once each.
pub fn fill_and_send(pipe: &mut Pipe) {
    let server = Server::with_page(
        r#"<form action="/done"><input name="name" aria-label="Name"><button>Send</button></form>"#,
    );
    server.route("/done", Response::page("<p>Thank you</p>"));
    pipe.ok(json!({ "cmd": "goto", "url": server.url("/") }));
    assert!(pipe.tree().contains("textbox \"Name\""));
    assert_eq!(pipe.fill("input", "Ann")["verdict"], "changed");
    assert_eq!(pipe.click("button")["verdict"], "navigated");
    assert!(server.head_of("/done").starts_with("get /done?name=ann "));
}

pub fn drive(engine: &str) {
    let (project, server) = (Project::new(), Server::with_page(FORM));
    server.route("/notes", Response::page(r#"<input aria-label="Note" id="note">"#));
    server.route("/done", Response::page("<p>Thank you</p>").header("Set-Cookie", "order=1234567890"));
    server.route("/old", Response::redirect("/")).route("/api", Response::text("").status(500));
    let mut pipe = Pipe::start(&project, &["--engine", engine]);
    let landed = pipe.ok(json!({ "cmd": "goto", "url": server.url("/old") }));
    assert_eq!((&landed["url"], &landed["status"]), (&json!(server.url("/")), &json!(200)));
    assert!(pipe.tree().contains("\"Note\""));
    for width in [320, 375] {
        pipe.ok(json!({ "cmd": "emulate", "viewport": format!("{width}x700") }));
        assert_eq!(pipe.eval("[document.documentElement.clientWidth, innerHeight]"), json!([width, 700]));
    }
    act(&mut pipe, &project);
    leave_and_return(&mut pipe, &project, &server);
    pipe.refused(json!({ "cmd": "emulate", "cpu": 4 }), &format!("{engine} cannot throttle"));
    pipe.refused(json!({ "cmd": "heap" }), &format!("{engine} cannot measure the heap"));

    let steps = json!([{ "cmd": "goto", "url": server.url("/") }, { "cmd": "click", "selector": "#ask" },
        { "cmd": "assert", "what": "text", "selector": "#ask", "equals": "Declined" }]);
    project.write("ask.json", json!({ "version": 1, "name": "ask", "steps": steps }).to_string());
    let flow = pipe.send(json!({ "cmd": "flow", "action": "run", "file": "ask.json" }));
    let failed = the_finding(&flow, "flow_assert_failed");
    assert!(failed["engine"] == engine && failed["message"].as_str().unwrap().contains("Agreed"), "{flow:#}");
}

fn act(pipe: &mut Pipe, project: &Project) {
    assert_eq!(pipe.fill("#name", "Ann")["verdict"], "changed");
    pipe.ok(json!({ "cmd": "type", "selector": "#name", "text": "e L" }));
    pipe.ok(json!({ "cmd": "select", "selector": "select", "value": "Large" }));
    pipe.ok(json!({ "cmd": "check", "role": "checkbox", "name": "Gift" }));
    pipe.fill("iframe >>> #note", "ring twice");
    assert_eq!(pipe.eval("frames[0].note.value"), "ring twice");
    project.write("me.txt", "hello");
    pipe.ok(json!({ "cmd": "upload", "selector": "#photo", "files": ["me.txt"] }));
    assert_eq!(pipe.eval("await photo.files[0].text()"), "hello");
    assert!(pipe.ok(json!({ "cmd": "hover", "selector": "#help" })).to_string().contains("Ask us"));
    assert!(pipe.click("#ask").to_string().contains("Agreed"));
    assert_eq!(
        pipe.refused(json!({ "cmd": "click", "selector": "#under" }), "veil")["verdict"],
        "intercepted"
    );

    let failed = pipe.send(json!({ "cmd": "click", "selector": "#fail" }));
    assert!(failed["errors"].to_string().contains("TypeError"), "{failed:#}");
    assert!(failed["failed_requests"].to_string().contains("/api"), "{failed:#}");
    assert!(pipe.ok(json!({ "cmd": "console" })).to_string().contains("TypeError"));
    assert!(pipe.ok(json!({ "cmd": "network" })).to_string().contains("/api"));

    pipe.click("#far");
    let live = pipe.ok(json!({ "cmd": "audit", "live": true, "width": 375, "only": "layout_overflow" }));
    assert_eq!(the_finding(&live, "layout_overflow")["selector"], "#far");
    let shot = pipe.ok(json!({ "cmd": "screenshot" }));
    let path = project.path().join(shot["path"].as_str().unwrap());
    assert_eq!(image::image_dimensions(path).unwrap(), (375, 700));
}

fn leave_and_return(pipe: &mut Pipe, project: &Project, server: &Server) {
    pipe.click("#name");
    let sent = pipe.ok(json!({ "cmd": "press", "key": "Enter" }));
    let done = server.url("/done?name=Anne+L&size=Large&gift=on");
    assert_eq!((&sent["verdict"], pipe.eval("location.href")), (&json!("navigated"), json!(done)));
    assert_eq!(pipe.ok(json!({ "cmd": "back" }))["url"], server.url("/"));
    assert_eq!(pipe.ok(json!({ "cmd": "forward" }))["url"], done);
    pipe.eval("window.mark = 1; localStorage.cart = 'tea'");
    pipe.ok(json!({ "cmd": "reload" }));
    assert_eq!(pipe.eval("typeof mark"), "undefined");

    let database = |action: &str| {
        format!(
            "new Promise((done) => Object.assign(indexedDB.open('auth'), {{
                onupgradeneeded: ({{ target }}) => target.result.createObjectStore('users'),
                onsuccess: ({{ target }}) => {{
                    const request = target.result.transaction('users', 'readwrite').objectStore('users').{action};
                    request.transaction.oncomplete = () => done(String(request.result));
                }} }}))"
        )
    };
    pipe.eval(&database("put(Uint8Array.of(4, 2), 'ann')"));
    pipe.ok(json!({ "cmd": "state", "action": "save", "file": "login.json" }));
    pipe.eval(&database("clear()"));
    pipe.eval("document.cookie = 'order=; max-age=0'; localStorage.clear()");
    pipe.ok(json!({ "cmd": "state", "action": "load", "file": project.path().join("login.json") }));
    pipe.ok(json!({ "cmd": "goto", "url": server.url("/notes") }));
    assert_eq!(pipe.eval("[document.cookie.length, localStorage.cart]"), json!([16, "tea"]));
    assert_eq!(pipe.eval(&database("get('ann')")), "4,2");
}
