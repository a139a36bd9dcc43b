//! What frameworks tell in development, on pages that leave on their elements what each framework does.

use serde_json::{Value, json};

use crate::support::{Pipe, Project, Response, Server, uid_in};

const PAGE: &str = "export function Page() {
  return <p>
    <button />
    <button />
  </p>;
}";
const TWINS: &str = "<div>\n<button></button>\n<button></button>\n</div>";
const MODULE: &str = "webpack-internal:///(app)/./page.jsx";

fn place(answer: &Value) -> String {
    let source = &answer["source"];
    format!("{}:{} {}", source["file"], source["line"], source["via"]).replace('"', "")
}

/// Every line of the module is put down to the second button.
fn next_server(body: &str) -> Server {
    let server = Server::with_page(body);
    let map = json!({ "version": 3, "sources": ["webpack://_N_E/./page.jsx"], "sourcesContent": [PAGE],
        "names": [], "mappings": "AAGI" });
    server.route("/__nextjs_source-map", Response::new("application/json", map.to_string()));
    server
}

#[test]
fn a_framework_tells_twins_apart_in_shadow_roots_and_frames_too() {
    let server = next_server(&format!(
        r#"<button id="react">React</button><div id="host"></div><iframe title="Inner" src="/inner"></iframe>
        <button id="astro" data-astro-source-file="a.astro" data-astro-source-loc="3:2"></button>
        <script type="module">
          const stack = "Error\n    at jsxDEV (/react.js:1:1)\n    at Page ({MODULE}:1:1)";
          react.__reactFiber$a = {{ type: "button", _debugOwner: null, _debugStack: {{ stack }} }};
          react.__reactProps$a = {{}};
          const root = host.attachShadow({{ mode: "open" }});
          root.innerHTML = "<button></button>";
          root.firstChild.__svelte_meta = {{ loc: {{ file: "a.svelte", line: 2, column: 0 }}, parent: null }};
          for (const name of ["file", "loc"]) astro.removeAttribute("data-astro-source-" + name);
        </script>"#
    ));
    let inner = r#"<button id="b"></button>
        <script>b.__svelte_meta = { loc: { file: "a.svelte", line: 2, column: 0, char: 24 } }</script>"#;
    server.route("/inner", Response::page(inner));
    let project = Project::new();
    for (file, text) in [("web/page.jsx", PAGE), ("web/a.svelte", TWINS), ("web/a.astro", TWINS)] {
        project.write(file, text);
    }
    let mut pipe = Pipe::start(&project, &[]);
    pipe.ok(json!({ "cmd": "goto", "url": server.url("/") }));

    let places = ["#react", "#host >>> button", "iframe >>> button", "#astro"]
        .map(|selector| place(&pipe.ok(json!({ "cmd": "styles", "selector": selector, "source": "web" }))));
    assert_eq!(
        places,
        ["page.jsx:4", "a.svelte:2", "a.svelte:3", "a.astro:3"].map(|at| format!("{at} framework"))
    );

    let uid = uid_in(&pipe.tree(), "React");
    assert_eq!(place(&pipe.ok(json!({ "cmd": "inspect", "uid": uid }))), "web/page.jsx:4 framework");
    let all = pipe.ok(json!({ "cmd": "inspect", "source": "web" }));
    assert!(all["snapshot"].as_str().unwrap().contains("\"React\"  page.jsx:4"), "{all}");
    assert_eq!(all["sources"][&uid]["line"], 4);
}

#[test]
fn an_error_gets_a_line_only_where_the_file_has_it() {
    let server = next_server(&format!(
        r#"<script src="/node_modules/react-dom.js"></script>
        <script>eval("console.error('own')\n//# sourceURL={MODULE}")</script>"#
    ));
    let library = r#"console.error("Hydration failed" + "!".repeat(2000) + "\n  <Page>\n    <p>\n+     a\n-     b");
        console.error("nobody's");"#;
    server.route("/node_modules/react-dom.js", Response::new("text/javascript", library));
    let project = Project::new();
    project.write("page.jsx", PAGE);
    let mut pipe = Pipe::start(&project, &[]);
    pipe.ok(json!({ "cmd": "goto", "url": server.url("/") }));
    let mut places = || {
        let messages = pipe.ok(json!({ "cmd": "console" }))["messages"].take();
        Value::from_iter(messages.as_array().unwrap().iter().map(|message| message["source"].clone()))
    };

    assert_eq!(places(), json!(["page.jsx:2", "/node_modules/react-dom.js", "page.jsx:4"]));
    project.write("page.jsx", format!("// Moved on.\n{PAGE}"));
    assert_eq!(places(), json!(["page.jsx:3", "/node_modules/react-dom.js", "page.jsx"]));
}
