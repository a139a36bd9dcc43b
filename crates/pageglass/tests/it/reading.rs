//! Verbs that read a page.

mod content;
mod pictures;

use serde_json::json;

use crate::support::{Pipe, Project, uid_in};

fn without_uids(tree: &str) -> String {
    let line = |line: &str| {
        let (indent, rest) = line.split_once("uid=").unwrap();
        format!("{indent}{}\n", rest.split_once(' ').unwrap().1)
    };
    tree.lines().map(line).collect()
}

#[test]
fn the_tree_has_roles_names_and_states_and_nothing_hidden() {
    let project = Project::new();
    project.write(
        "index.html",
        r#"<!doctype html><title>Shop</title><nav aria-label="Site"><ul><li><a href="/a" aria-current="page"><img alt="Home"></a></ul></nav>
        <div><div><p>Some <b>bold</b> text and <a href="/b">a link</a>.</p></div></div><h2>Join</h2>
        <form><label>Mail <input name="matches" value="a@b" required></label><span id="tip">Plan</span>
        <select aria-labelledby="tip"><option>Free<option selected>Pro</select><input type="checkbox" checked title="News">
        <button disabled><svg aria-hidden="true"></svg>Send</button></form>
        <details><summary>More</summary>Folded</details><p hidden>Hidden</p><p style="visibility:hidden">Unseen</p>
        <p aria-hidden="true">Muted</p><div style="cursor:pointer">Tile</div><my-box>Slotted</my-box>
        <script>document.querySelector("my-box").attachShadow({ mode: "open" }).innerHTML = "<button><slot></slot></button>"</script>"#,
    );
    let mut pipe = Pipe::start(&project, &[]);
    let tree = pipe.ok(json!({ "cmd": "goto", "url": "index.html", "inspect": true }))["snapshot"].take();
    let expected = r#"navigation "Site"
 list
  link "Home" current
text "Some bold text and"
link "a link"
text "."
heading "Join" level=2
form
 textbox "Mail" value="a@b" required
 text "Plan"
 combobox "Plan" value="Pro"
 checkbox "News" checked
 button "Send" disabled
group
 button "More" collapsed
clickable "Tile"
button "Slotted"
"#;
    assert_eq!(without_uids(tree.as_str().unwrap()), expected);

    let form = uid_in(tree.as_str().unwrap(), " form");
    let mut lines = |mut command: serde_json::Value| {
        command["cmd"] = "snapshot".into();
        without_uids(pipe.ok(command)["snapshot"].as_str().unwrap())
    };
    assert_eq!(lines(json!({ "filter": "heading,input" })).lines().count(), 4);
    assert_eq!(lines(json!({ "uid": form, "max_depth": 0 })), "form\n");
    assert!(lines(json!({ "filter": ["link"], "urls": true, "offset": 1 })).ends_with("/b\n"));
}

#[test]
fn a_long_tree_comes_in_pages_that_add_up() {
    let rows: String = (0..3000).map(|row| format!("<p><a href='/{row}'>Row {row}</a></p>")).collect();
    let mut pipe = Pipe::with_page(&rows);
    let (mut links, mut offset) = (0, json!(0));
    while !offset.is_null() {
        let mut reply = pipe.ok(json!({ "cmd": "inspect", "offset": offset }));
        assert!(reply.to_string().len() < 25_000);
        links += reply["snapshot"].as_str().unwrap().matches("link \"Row").count();
        offset = reply["next_offset"].take();
    }
    assert_eq!(links, 3000);
    assert_eq!(pipe.ok(json!({ "cmd": "inspect", "limit": 2 }))["next_offset"], 2);
    pipe.eval("document.querySelector('a').remove()");
    assert!(pipe.ok(json!({ "cmd": "diff" }))["diff"].as_str().unwrap().ends_with("link \"Row 0\""));
    assert_eq!(pipe.ok(json!({ "cmd": "diff" }))["count"], 0);
}

#[test]
fn a_script_runs_in_the_pages_world_and_its_value_comes_back_plain() {
    let mut pipe = Pipe::with_page(
        "<script>own = 7; Array.prototype.toJSON = () => 'garbled'; loop = {}; loop.self = loop</script>",
    );
    for (script, value) in [
        ("own", json!(7)),
        ("{ a: [1, NaN], b: undefined }", json!({ "a": [1, "NaN"] })),
        ("let x = await Promise.resolve(2); x * 2", json!(4)),
        ("let x = 1; new Promise((done) => setTimeout(done, 5, new Set([x])))", json!([1])),
        ("{ let y = 3; y }", json!(3)),
        ("loop", json!({ "self": "[circular]" })),
        ("document.querySelector('h1')", json!("<h1>")),
        ("undefined", json!(null)),
    ] {
        assert_eq!(pipe.eval(script), value, "{script}");
    }
    pipe.refused(json!({ "cmd": "eval", "expression": "nope()" }), "ReferenceError: nope");
    pipe.refused(json!({ "cmd": "eval", "expression": "Promise.reject(new Error('no'))" }), "Error: no");
}

#[test]
fn webmcp_tools_are_listed_and_called_and_judged_by_what_they_do() {
    let mut pipe = Pipe::with_page(r#"<p id="cart">Empty</p>"#);
    pipe.refused(json!({ "cmd": "webmcp" }), "no document.modelContext");
    pipe.eval(
        r#"document.modelContext = {
          getTools: async () => ["add", "boast"].map((name) => ({ name, description: name, inputSchema: '{"type":"object"}' })),
          executeTool: async ({ name }, input) => { if (name == "add") cart.textContent = JSON.parse(input).item; return '{"done":true}' } }"#,
    );
    assert_eq!(
        pipe.ok(json!({ "cmd": "webmcp", "action": "list" }))["tools"][0]["input_schema"]["type"],
        "object"
    );
    for (name, verdict) in [("add", "changed"), ("boast", "no_effect")] {
        let reply =
            pipe.ok(json!({ "cmd": "webmcp", "action": "call", "name": name, "args": { "item": "Lamp" } }));
        assert_eq!((&reply["verdict"], &reply["result"]), (&json!(verdict), &json!({ "done": true })));
    }
    pipe.refused(json!({ "cmd": "webmcp", "action": "call", "name": "pay" }), "no tool \"pay\"");
}
