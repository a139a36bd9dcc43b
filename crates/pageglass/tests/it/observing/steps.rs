use serde_json::json;

use crate::support::{Pipe, Project, Server};

#[test]
fn a_macro_repeats_conditions_and_claims_without_their_secrets() {
    let body = r#"<input name="pin" type="password" value="4711-0815"><p id="got"></p>
        <script>fetch('/api').then((api) => api.text()).then((text) => got.append(text, innerWidth))</script>"#;
    let (server, project) = (Server::with_page(body), Project::new());
    let mut pipe = Pipe::start(&project, &[]);
    for line in [
        json!({ "cmd": "emulate", "width": 500 }),
        json!({ "cmd": "network", "mock": "/api", "body": "mocked at " }),
        json!({ "cmd": "goto", "url": server.url("/"), "header": "Authorization: Token first-key" }),
        json!({ "cmd": "assert", "what": "text", "contains": "mocked at 500", "timeout": 100 }),
        json!({ "cmd": "assert", "what": "value", "selector": "input", "equals": "4711-0815" }),
    ] {
        pipe.ok(line);
    }
    let recorded = pipe.ok(json!({ "cmd": "macro", "action": "record", "name": "check" }));
    let stored = std::fs::read_to_string(recorded["path"].as_str().unwrap()).unwrap();
    assert!(!stored.contains("first-key") && !stored.contains("4711"), "{stored}");
    pipe.ok(json!({ "cmd": "close" }));

    let vars = json!({ "authorization": "Token second-key", "pin": "4711-0815" });
    pipe.ok(json!({ "cmd": "macro", "action": "run", "name": "check", "vars": vars }));
    assert!(server.head_of("/").contains("authorization: token second-key"));
}
