use serde_json::json;

use crate::support::{Pipe, Project};

#[test]
fn every_line_gets_one_reply_and_a_bad_one_ends_nothing() {
    let project = Project::with_page("<script>console.log('noise'); console.error('more noise')</script>");
    let mut pipe = Pipe::start(&project, &[]);
    for (line, words) in [
        ("{oops", "not JSON"),
        ("[1]", "must be a JSON object"),
        (r#"{"url":"x"}"#, "has no \"cmd\""),
        (r#"{"cmd":"clik"}"#, "Did you mean click?"),
        (r#"{"cmd":"click","selctor":"a"}"#, "It takes: uid, selector"),
        (r#"{"cmd":"wait","what":"text"}"#, "needs a pattern"),
        (r#"{"cmd":"inspect"}"#, "no page is open"),
    ] {
        let reply = pipe.send_text(line);
        assert!(
            reply["ok"] == false
                && format!("{} {}", reply["error"], reply["hint"]).replace('\\', "").contains(words),
            "{reply}"
        );
    }
    assert_eq!(pipe.send_text("\u{feff}{\"cmd\":\"open\",\"url\":\"index.html\"}\r\n")["ok"], true);
    assert_eq!(pipe.ok(json!({ "cmd": "js", "expression": "1 + 1" }))["result"], 2);
    assert_eq!((pipe.finish(), pipe.transcript.lines().count()), (Some(0), 9));
}

#[test]
fn a_batch_runs_in_turn_and_can_stop_at_a_failure() {
    let mut pipe = Pipe::with_page(r#"<button id="go" onclick="this.append('!')">Go</button>"#);
    let commands = json!([{ "cmd": "click", "selector": "#go" }, { "cmd": "click", "selector": "#none" }, { "cmd": "click", "selector": "#go" }]);
    let all = pipe.send(json!({ "cmd": "batch", "commands": commands }));
    let outcomes: Vec<_> =
        all["results"].as_array().unwrap().iter().map(|result| result["ok"] == true).collect();
    assert_eq!((&all["ok"], outcomes), (&json!(false), vec![true, false, true]));
    assert_eq!(
        pipe.send(json!({ "cmd": "batch", "commands": commands, "stop_on_error": true }))["skipped"],
        1
    );
    assert_eq!(pipe.eval("go.textContent"), "Go!!!");
}
