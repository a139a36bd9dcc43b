use serde_json::json;

use super::CLICK_LOG;
use crate::support::{Pipe, uid_in};

#[test]
fn each_kind_of_target_finds_its_element() {
    let mut pipe = Pipe::with_page(&format!(
        r#"<button id="save">Save</button><button id="draft">Save draft</button><button hidden>Save</button>
        <p>Read <b id="more">the <i>whole</i> story</b></p><div id="host"></div>
        <button id="corner" style="position:fixed;left:500px;top:500px;width:50px;height:50px" aria-label="Help"></button>
        <script>host.attachShadow({{ mode: "open" }}).innerHTML = "<button class='deep'>Deep</button>"</script>{CLICK_LOG}"#
    ));
    let uid = uid_in(&pipe.tree(), "Save draft");
    for (target, id) in [
        (json!({ "uid": uid }), "draft"),
        (json!({ "role": "button", "name": "save" }), "save"),
        (json!({ "role": "button", "name": "draft" }), "draft"),
        (json!({ "name": "Help" }), "corner"),
        (json!({ "text": "the whole story" }), "more"),
        (json!({ "xy": [520, 520] }), "corner"),
        (json!({ "selector": "button", "nth": 1 }), "draft"),
        (json!({ "selector": ".deep" }), "host"),
        (json!({ "selector": "#host >>> button" }), "host"),
    ] {
        let mut command = target.clone();
        command["cmd"] = "tap".into();
        pipe.ok(command);
        assert_eq!(pipe.eval("clicks.splice(0).map((id) => id || 'more')"), json!([id]), "{target}");
    }
}

#[test]
fn an_ambiguous_missing_or_malformed_target_is_refused() {
    let mut pipe = Pipe::with_page(&format!(
        r#"<button id="a">Delete</button><button id="b">Delete</button>{CLICK_LOG}"#
    ));
    for target in
        [json!({ "cmd": "click", "selector": "button" }), json!({ "cmd": "click", "text": "Delete" })]
    {
        let candidates = pipe.refused(target, "matches 2 elements")["candidates"].to_string();
        assert!(candidates.contains("at #a") && candidates.contains("at #b"), "{candidates}");
    }
    let near = pipe.refused(json!({ "cmd": "click", "role": "button", "name": "Remove" }), "nothing matches");
    assert_eq!(near["candidates"].as_array().unwrap().len(), 2);
    pipe.refused(
        json!({ "cmd": "click", "role": "button", "name": "delete", "exact": true }),
        "nothing matches",
    );
    pipe.refused(json!({ "cmd": "click", "selector": "button:has-text('x')" }), "not a valid CSS selector");
    pipe.refused(json!({ "cmd": "click", "uid": "e4" }), "is not a uid");
    pipe.refused(json!({ "cmd": "click", "uid": "n1", "selector": "a" }), "more than one way");
    pipe.refused(json!({ "cmd": "click", "xy": [9000, 9000] }), "nothing matches");
    pipe.refused(json!({ "cmd": "click" }), "no target");
    assert_eq!(pipe.eval("clicks"), json!([]));
}

#[test]
fn a_uid_lasts_as_long_as_its_node_and_never_names_another() {
    let mut pipe = Pipe::with_page(&format!(
        r#"<div id="list"><button id="old">Remove</button></div>
        <button id="add" onclick="this.before(document.createElement('input'))">Add</button>
        <button id="redo" onclick="list.innerHTML = '<button id=fresh>Remove</button>'">Redo</button>{CLICK_LOG}"#
    ));
    let tree = pipe.tree();
    let [old, add, redo] = ["Remove", "Add", "Redo"].map(|name| uid_in(&tree, name));
    for uid in [&add, &add, &old, &redo] {
        pipe.ok(json!({ "cmd": "click", "uid": uid }));
    }
    let stale = pipe.refused(json!({ "cmd": "click", "uid": old }), "is stale");
    assert!(stale["candidates"][0].as_str().unwrap().ends_with("at #fresh"), "{stale:#}");
    assert_eq!(pipe.eval("clicks"), json!(["add", "add", "old", "redo"]));
    assert_eq!(uid_in(&pipe.tree(), "Add"), add);

    pipe.ok(json!({ "cmd": "reload" }));
    for uid in [&old, &add, &redo] {
        pipe.refused(json!({ "cmd": "click", "uid": uid }), "is stale");
    }
    let steps = pipe.ok(json!({ "cmd": "history", "steps": true }));
    assert_eq!(steps["steps"][1], json!({ "cmd": "click", "selector": "#add" }));
}
