//! `flow run`.

use std::path::Path;

use serde_json::{Value, json};

use super::{PASSWORD, assert_store_lacks, desk};
use crate::support::{Pipe, Project, Response, Server, the_finding};

fn run(project: &Project, flow: impl AsRef<[u8]>) -> (Option<i32>, Value) {
    project.write("flow.json", flow);
    let outcome = project.run(&["flow", "run", "flow.json", "--json"]);
    (outcome.code, outcome.json())
}

fn statuses(reply: &Value) -> Vec<&str> {
    reply["steps"].as_array().unwrap().iter().map(|step| step["status"].as_str().unwrap()).collect()
}

#[test]
fn a_flow_passes_with_its_evidence_and_without_its_secret() {
    let (server, project) = (Server::start(), Project::new().with_env("PAGEGLASS_SECRET_PASSWORD", PASSWORD));
    server.route("/", Response::html(desk("#bbb")));
    let flow = format!(
        "\u{feff}// Signs in.\r\n{{ \"baseUrl\": \"{}\", \"vars\": {{ \"who\": \"ann\" }}, \"steps\": [\r\n{},\r\n] }}",
        server.url("/"),
        r##"{"cmd":"goto","url":"/"}, {"cmd":"fill","name":"Email","value":"{{who}}"},
        {"cmd":"fill","selector":"#password","value":"{{password}}"}, {"cmd":"click","text":"Sign in"},
        {"cmd":"assert","what":"text","contains":"Hello, {{who}}"}, {"cmd":"click","selector":"#edit"},
        {"cmd":"screenshot","path":"modal.png"}, {"cmd":"audit","live":true,"width":1440,"only":"contrast_low"}"##
    );
    let (code, reply) = run(&project, flow);
    assert_eq!(
        (code, &reply["status"], statuses(&reply)),
        (Some(0), &json!("PASS"), vec!["passed"; 8]),
        "{reply:#}"
    );
    // Its audit has a warning, which is below what fails a step.
    assert_eq!(reply["findings"], json!([]));
    assert_eq!(reply["steps"][6]["evidence"], json!(["step-7.json", "modal.png"]));
    let folder = Path::new(reply["folder"].as_str().unwrap());
    let shot: Value = serde_json::from_slice(&std::fs::read(folder.join("step-7.json")).unwrap()).unwrap();
    assert_eq!(shot["path"], json!(folder.join("modal.png")));
    assert!(image::open(folder.join("modal.png")).is_ok() && !project.path().join("modal.png").exists());
    assert_eq!(project.json(&["recheck"])["results"][0]["status"], "unchanged");
    assert_store_lacks(&project, PASSWORD);
}

#[test]
fn a_flow_fails_at_a_step_that_did_not_do_what_it_says() {
    let project = Project::new();
    project.write("index.html", desk("#000"));
    let steps = [
        json!({ "cmd": "goto", "url": "index.html" }),
        json!({ "cmd": "fill", "selector": "#password", "value": PASSWORD }),
        json!({ "cmd": "fill", "selector": "#email", "value": "far more than twenty letters" }),
        json!({ "cmd": "assert", "what": "text", "contains": "Hello", "timeout": 0 }),
    ];
    let (code, reply) = run(&project, steps.each_ref().map(Value::to_string).join("\n"));
    assert_eq!((code, &reply["status"]), (Some(2), &json!("FAIL")), "{reply:#}");
    assert_eq!(statuses(&reply), ["passed", "passed", "failed", "skipped"]);
    let folder = Path::new(reply["folder"].as_str().unwrap());
    assert!(std::fs::read_to_string(folder.join("step-3-tree.txt")).unwrap().contains("Sign in"));
    let elsewhere = project.json(&["flow", "run", "flow.json", "--store", "../store"]);
    assert!(
        Path::new(elsewhere["folder"].as_str().unwrap()).join("step-3-failure.png").is_file(),
        "{elsewhere:#}"
    );

    let (_, reply) = run(&project, json!({ "fail_fast": false, "steps": steps }).to_string());
    let listed = project.json(&["rules"])["rules"].take();
    let of_flows =
        listed.as_array().unwrap().iter().filter(|rule| rule["tier"] == "flow").map(|rule| &rule["name"]);
    let fired = reply["findings"].as_array().unwrap().iter().map(|finding| &finding["rule"]);
    assert_eq!(Vec::from_iter(fired), Vec::from_iter(of_flows), "each rule of flows fires here");
    assert_eq!(the_finding(&reply, "flow_step_failed")["data"]["step"], 3);
    let id = the_finding(&reply, "flow_assert_failed")["id"].as_str().unwrap();
    assert!(project.run(&["report", "--only", "flow"]).stdout.contains("(flow, FAIL): 2 critical"));
    assert!(image::open(project.json(&["evidence", id])["evidence"][0]["crop"].as_str().unwrap()).is_ok());
    assert_eq!(project.json(&["recheck", id])["results"][0]["status"], "needs_review");
    assert_store_lacks(&project, PASSWORD);
}

#[test]
fn a_flow_has_its_own_cookies_origins_and_folder() {
    let (site, other, project) = (Server::start(), Server::with_page(""), Project::new());
    let body = format!(r#"<img alt="" src="{0}"><a href="{0}">Away</a><p id="jar"></p>"#, other.url("/"));
    site.route(
        "/",
        Response::page(&format!("{body}<script>jar.textContent = `[${{document.cookie}}]`</script>")),
    );
    site.route("/in", Response::page("").header("Set-Cookie", "user=ann"));
    let mut pipe = Pipe::start(&project, &[]);
    pipe.ok(json!({ "cmd": "goto", "url": site.url("/in") }));
    let flow = |last: Value, allowed: &[String]| {
        let steps = json!([{ "cmd": "goto", "url": site.url("/") }, { "cmd": "assert", "what": "text", "contains": "[]" }, last]);
        json!({ "cmd": "flow", "action": "run", "steps": steps, "allow_origins": allowed })
    };
    let away = json!({ "cmd": "click", "text": "Away" });
    let reply = pipe.refused(flow(away.clone(), &[]), "outside the allowed origins");
    assert_eq!(
        (&reply["status"], statuses(&reply)),
        (&json!("BLOCKED"), vec!["passed", "passed", "blocked"])
    );
    assert_eq!(other.connections(), 0);
    assert_eq!(pipe.ok(flow(away, &[other.url("")]))["status"], "PASS");
    let outside = project.path().join("outside.png");
    assert_eq!(pipe.send(flow(json!({ "cmd": "screenshot", "path": outside }), &[]))["status"], "BLOCKED");
    assert!(!outside.exists());
    assert_eq!(
        pipe.send(flow(json!({ "cmd": "click", "selector": "a:has-text(x)" }), &[]))["status"],
        "BLOCKED"
    );
    assert_eq!(pipe.eval("location.pathname + document.cookie"), "/inuser=ann");
    let unreachable = json!({ "cmd": "flow", "steps": [{ "cmd": "goto", "url": "absent.html" }] });
    assert_eq!(pipe.refused(unreachable, "absent.html")["status"], "BLOCKED");
}

#[test]
fn the_whole_file_is_checked_before_a_browser_is_looked_for() {
    let project = Project::new().with_env("PAGEGLASS_CHROMIUM", "./absent");
    let after_goto = |step: &str| format!("[{{\"cmd\":\"goto\",\"url\":\"localhost:3000\"}},\n\n{step}]");
    for (flow, error, hint) in [
        (
            after_goto(r##"{"cmd":"click","selctor":"#a"}"##),
            "step 2 (line 3): click has no key",
            "mean selector?",
        ),
        (
            after_goto(r#"{"cmd":"goto","url":"localhost:3001"}"#),
            "outside the allowed origins",
            "allow_origins",
        ),
        (
            after_goto(r#"{"cmd":"tabs","new":"localhost:3001"}"#),
            "outside the allowed origins",
            "allow_origins",
        ),
        (after_goto(r#"{"cmd":"pdf","path":"../out.pdf"}"#), "outside the run's folder", "file name"),
        (after_goto(r#"{"cmd":"clik"}"#), "step 2 (line 3)", "mean click?"),
        (after_goto(r#"{"cmd":"js","expression":"1"}"#), "runs a script", "allow_eval"),
        (after_goto(r#"{"cmd":"webmcp","action":"call","name":"buy"}"#), "runs a script", "allow_eval"),
        (after_goto(r#"{"cmd":"audit","targets":"localhost:3001"}"#), "checks the open page", "live"),
        (after_goto(r#"{"cmd":"flow","file":"flow.json"}"#), "cannot be a step", ""),
        (after_goto(r#"{"cmd" "click"}"#), "line 3, column", ""),
        ("{\n\"allowOrigns\": []}".into(), "\"allowOrigns\" (line 2)", "mean allow_origins?"),
        (r#"{"version":2,"stages":[]}"#.into(), "format 2", "Upgrade"),
        (r#"{"vars":{"pin":null},"steps":[{"cmd":"back"}]}"#.into(), "{{pin}} has no value", "--var pin="),
        ("[]".into(), "no steps", ""),
        (after_goto(r#"{"cmd":"back"}"#), "absent", ""),
    ] {
        let (code, reply) = run(&project, &flow);
        let has = |key: &str, words: &str| reply[key].as_str().unwrap().contains(words);
        assert!(code == Some(1) && reply["status"] == "BLOCKED", "{flow}: {reply:#}");
        assert!(has("error", error) && has("hint", hint), "{flow}: {reply:#}");
    }
    assert_eq!(project.json(&["flow", "validate", "flow.json"])["valid"], true);
    assert!(!project.path().join(".pageglass").exists());
}
