use serde_json::json;

use super::told;
use crate::support::{Pipe, Project};

#[test]
fn fill_makes_a_real_edit_and_reads_it_back() {
    let mut pipe = Pipe::with_page(
        r#"<input id="plain" value="old" oninput="edits.push(event.isTrusted)"><input id="short" maxlength="3">
        <input id="wiped" oninput="setTimeout(() => this.value = '', 30)"><input id="count" type="number">
        <input id="phone" oninput="this.value = this.value.replace(/(\d{3})(\d+)/, '$1-$2')"><textarea id="note"></textarea>
        <div id="rich" contenteditable>Old <b>words</b></div><input id="day" type="date"><input id="locked" readonly>
        <input id="undone" oninput="requestAnimationFrame(() => this.value = '')">
        <label id="town">Town <input></label><button id="button">No field</button><script>edits = []</script>"#,
    );
    let reply = pipe.fill("#plain", "Zoë 👋");
    assert_eq!(reply["value"], json!({ "requested": "Zoë 👋", "actual": "Zoë 👋", "verbatim": true }));
    assert_eq!((told(&reply), pipe.eval("edits")), (("changed", "proceed"), json!([true])));
    for (selector, value, expected, actual) in [
        ("#plain", "Zoë 👋", ("unchanged", "proceed"), "Zoë 👋"),
        ("#plain", "", ("changed", "proceed"), ""),
        ("#short", "abcdef", ("not_kept", "stop"), "abc"),
        ("#wiped", "gone", ("not_kept", "stop"), ""),
        ("#undone", "gone", ("not_kept", "stop"), ""),
        ("#count", "many", ("not_kept", "stop"), ""),
        ("#count", "-5", ("changed", "proceed"), "-5"),
        ("#phone", "5551234", ("changed", "confirm"), "555-1234"),
        ("#note", "one\ntwo", ("changed", "proceed"), "one\ntwo"),
        ("#rich", "New", ("changed", "proceed"), "New"),
        ("#day", "2030-01-31", ("changed", "proceed"), "2030-01-31"),
        ("#town", "Oslo", ("changed", "proceed"), "Oslo"),
    ] {
        let reply = pipe.fill(selector, value);
        assert_eq!(
            (told(&reply), &reply["value"]["actual"]),
            (expected, &json!(actual)),
            "{selector}: {reply:#}"
        );
    }
    for (selector, words) in
        [("#day", "cannot hold"), ("#locked", "read-only"), ("#button", "does not take text")]
    {
        pipe.refused(json!({ "cmd": "fill", "selector": selector, "value": "soon" }), words);
    }
    assert_eq!(pipe.eval("day.value"), "2030-01-31");
}

#[test]
fn a_secret_is_never_echoed() {
    let mut pipe = Pipe::with_page(
        r#"<form action="/index.html"><input id="pass" name="p" type="password"><input id="pin" type="password">
        <input id="card" autocomplete="cc-number"><input id="key"><p id="echo"></p>
        <button id="show" type="button" onclick="pass.type = pin.type = 'text'; echo.textContent = pass.value;
          throw new Error('bad ' + pass.value)">Show</button><button id="send">Send</button></form>"#,
    );
    assert_eq!(
        pipe.fill("#pass", "open sesame!")["value"],
        json!({ "requested": "[redacted]", "actual": "[redacted]", "verbatim": true })
    );
    pipe.ok(json!({ "cmd": "type", "selector": "#pin", "text": "q7z" }));
    pipe.ok(json!({ "cmd": "fill-form", "fields": { "#card": "4242424242424242" } }));
    pipe.ok(json!({ "cmd": "fill", "selector": "#key", "value": "own-secret", "secret": true }));
    pipe.send(json!({ "cmd": "fill", "selector": "#pass", "valu": "open sesame!" }));
    assert_eq!(pipe.click("#show")["errors"][0]["message"], "Error: bad [redacted]");
    assert_eq!(pipe.eval("[pass.value, pass.value.length]"), json!(["[redacted]", 12]));
    for name in ["inspect", "text", "diff"] {
        pipe.ok(json!({ "cmd": name }));
    }
    pipe.click("#send");
    assert_eq!(pipe.ok(json!({ "cmd": "history", "steps": true }))["steps"][1]["value"], "{{p}}");
    for secret in ["sesame", "q7z", "42424242", "own-secret"] {
        assert!(!pipe.transcript.contains(secret), "{secret} is in {}", pipe.transcript);
    }
}

#[test]
fn keys_go_where_the_focus_is() {
    let mut pipe = Pipe::with_page(
        r#"<form onsubmit="event.preventDefault(); out.textContent = 'Sent ' + word.value"><input id="word" value="a">
        <button>Send</button></form><p id="out"></p><script>keys = []; onkeydown = (event) => keys.push(
          (event.ctrlKey ? "^" : "") + event.key + event.keyCode)</script>"#,
    );
    pipe.refused(json!({ "cmd": "type", "text": "x" }), "nothing has the focus");
    assert_eq!(
        pipe.ok(json!({ "cmd": "type", "selector": "#word", "text": "b!" }))["value"]["actual"],
        "ab!"
    );
    pipe.ok(json!({ "cmd": "press", "key": "Control+A" }));
    pipe.ok(json!({ "cmd": "type", "text": "z" }));
    assert!(pipe.ok(json!({ "cmd": "press", "key": "Enter" }))["changes"].to_string().contains("Sent z"));
    let tabbed = pipe.ok(json!({ "cmd": "press", "key": "Tab" }));
    assert!(
        told(&tabbed).0 == "changed" && tabbed["focus"].as_str().unwrap().ends_with("button \"Send\""),
        "{tabbed:#}"
    );
    assert_eq!(told(&pipe.ok(json!({ "cmd": "press", "key": "Escape" }))).0, "no_effect");
    assert_eq!(pipe.eval("keys.join(' ')"), "b66 !49 ^Control17 ^a65 z90 Enter13 Tab9 Escape27");
    pipe.refused(json!({ "cmd": "press", "key": "Entre" }), "is not a key");
}

#[test]
fn lists_and_checkboxes_are_set_and_read_back() {
    let mut pipe = Pipe::with_page(
        r#"<select id="size" onchange="changes++"><option value="s">Small<option value="l">Large<option disabled>Huge</select>
        <select id="tags" multiple><option>a<option>b<option>c</select><input id="terms" type="checkbox">
        <input id="stuck" type="checkbox" onclick="return false"><input id="one" type="radio" checked><input id="who" name="who">
        <div id="dark" role="switch" aria-checked="false" onclick="this.ariaChecked = this.ariaChecked == 'false'">Dark</div>
        <script>changes = 0</script>"#,
    );
    for (command, verdict, actual) in [
        (json!({ "cmd": "select", "selector": "#size", "value": "l" }), "changed", json!("Large")),
        (json!({ "cmd": "select", "selector": "#size", "value": "large" }), "unchanged", json!("Large")),
        (json!({ "cmd": "select", "selector": "#tags", "value": ["a", "c"] }), "changed", json!("a, c")),
        (json!({ "cmd": "check", "selector": "#terms" }), "changed", json!(true)),
        (json!({ "cmd": "check", "selector": "#terms" }), "unchanged", json!(true)),
        (json!({ "cmd": "uncheck", "selector": "#terms" }), "changed", json!(false)),
        (json!({ "cmd": "check", "selector": "#stuck" }), "not_kept", json!(false)),
        (json!({ "cmd": "check", "role": "switch" }), "changed", json!(true)),
    ] {
        let reply = pipe.ok(command.clone());
        assert_eq!((told(&reply).0, &reply["value"]["actual"]), (verdict, &actual), "{command}");
    }
    pipe.refused(
        json!({ "cmd": "select", "selector": "#size", "value": "Huge" }),
        r#"only ["Small", "Large"]"#,
    );
    pipe.refused(json!({ "cmd": "select", "selector": "#dark", "value": "a" }), "is not a <select>");
    pipe.refused(json!({ "cmd": "uncheck", "selector": "#one" }), "cannot be turned off");

    let fields = json!(["[name=who]=Ann=Bo", { "selector": "#size", "value": "Small" }, { "selector": "#terms", "value": true }]);
    assert_eq!(told(&pipe.ok(json!({ "cmd": "fill_form", "fields": fields }))), ("changed", "proceed"));
    assert_eq!(pipe.eval("[who.value, size.value, terms.checked, changes]"), json!(["Ann=Bo", "s", true, 2]));
    assert_eq!(
        told(&pipe.ok(json!({ "cmd": "fill-form", "fields": { "#who": "Cy", "#stuck": true } }))).0,
        "not_kept"
    );
    assert_eq!(
        pipe.refused(json!({ "cmd": "fill-form", "fields": ["#who=Di", "#none=x"] }), "nothing matches")["fields_set"],
        1
    );
}

#[test]
fn files_reach_an_input_or_the_chooser_that_a_button_opens() {
    let project = Project::with_page(
        r#"<input id="file" type="file" hidden onchange="show(this)"><button id="pick" onclick="pickOne()">Pick</button>
        <button id="dead">Dead</button><p id="out"></p><script>
        show = async (input) => out.textContent = await input.files[0].text();
        pickOne = () => Object.assign(document.createElement("input"), { type: "file", onchange() { show(this) } }).click()</script>"#,
    );
    project.write("a.txt", "first");
    project.write("b.txt", "second");
    let mut pipe = Pipe::start(&project, &[]);
    pipe.ok(json!({ "cmd": "goto", "url": "index.html" }));
    for (selector, file, text) in [("#file", "a.txt", "first"), ("#pick", "b.txt", "second")] {
        pipe.ok(json!({ "cmd": "upload", "selector": selector, "files": [file] }));
        pipe.ok(json!({ "cmd": "wait", "what": "text", "pattern": text }));
    }
    pipe.refused(
        json!({ "cmd": "upload", "selector": "#file", "files": ["a.txt", "b.txt"] }),
        "takes one file",
    );
    pipe.refused(json!({ "cmd": "upload", "selector": "#file", "files": "none.txt" }), "no such file");
    pipe.refused(json!({ "cmd": "upload", "selector": "#dead", "files": "a.txt" }), "opened no file chooser");
}

#[test]
fn the_pointer_hovers_double_clicks_drags_and_scrolls() {
    let mut pipe = Pipe::with_page(
        r#"<style>#menu a { display: none } #menu:hover a { display: block } div { min-height: 40px }</style>
        <div id="menu">Menu <a href="/">Item</a></div><div id="twice" ondblclick="this.append(' opened')">File</div>
        <div id="card" draggable="true" ondragstart="event.dataTransfer.setData('text', 'card')">Card</div>
        <div id="bin" ondragover="return false" ondrop="this.append(' got ', event.dataTransfer.getData('text')); return false">Bin</div>
        <div id="knob" style="user-select:none" onpointerdown="held = true">Knob</div>
        <div id="slot" onpointerup="held && this.append(' filled')" oncontextmenu="this.append(' menu')">Slot</div>
        <div id="pane" style="height:50px;overflow:auto"><p style="height:400px">Long</p></div>
        <div style="height:3000px"></div><p id="end">End</p><script>held = false</script>"#,
    );
    for (command, words) in [
        (json!({ "cmd": "hover", "selector": "#menu" }), "link \\\"Item"),
        (json!({ "cmd": "dblclick", "selector": "#twice" }), "File opened"),
        (json!({ "cmd": "drag", "from": "#card", "to": "#bin" }), "Bin got card"),
        (json!({ "cmd": "drag", "from": "#knob", "to": "#slot" }), "Slot filled"),
        (json!({ "cmd": "click", "selector": "#slot", "button": "right" }), "filled menu"),
    ] {
        let reply = pipe.ok(command);
        assert!(reply["changes"].to_string().contains(words), "{reply:#}");
    }
    assert_eq!(
        pipe.ok(json!({ "cmd": "scroll", "selector": "#pane", "direction": "down", "px": 30 }))["scroll"]["y"],
        30
    );
    assert_eq!(told(&pipe.ok(json!({ "cmd": "scroll", "direction": "up" }))).0, "unchanged");
    assert_eq!(pipe.ok(json!({ "cmd": "scroll", "target": "down" }))["scroll"]["y"], 720);
    assert_eq!(told(&pipe.ok(json!({ "cmd": "scroll", "selector": "#end" }))).0, "changed");
    assert_eq!(pipe.eval("end.getBoundingClientRect().top < innerHeight"), true);
}
