//! `trace` and `heap`, and `lighthouse` where it is missing. The Node tests have the real one.

use serde_json::{Value, json};

use crate::support::{Pipe, Project, Response, Server};

const PICTURE: &str = r#"<svg xmlns="http://www.w3.org/2000/svg" width="900" height="450"><circle cx="170" cy="200" r="150"/></svg>"#;
/// The browser takes an image with very few bytes for decoration.
const BYTES_OF_A_PHOTO: usize = 20_000;
const APP: &str = "// The app.\nfunction crunch() { for (const end = performance.now() + 300; performance.now() < end; ); sort.append(1); }\nsort.onclick = crunch;";

fn shop() -> Server {
    let server = Server::with_page(
        r#"<img id="hero" src="/hero.svg" alt="" style="display: block"><p id="text" style="height: 400px; background: #eee">Fees</p>
        <button id="sort" style="position: fixed; top: 0; right: 0">Sort</button><script src="/app.js?token=Zq8xToken1"></script>"#,
    );
    server
        .route(
            "/hero.svg",
            Response::new("image/svg+xml", PICTURE.to_owned() + &" ".repeat(BYTES_OF_A_PHOTO)).after_ms(900),
        )
        .route("/app.js", Response::new("text/javascript", APP));
    server
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is no number"))
}

#[test]
fn a_load_has_its_largest_paint_in_four_parts_and_no_input() {
    let (server, project) = (shop(), Project::new());
    let trace = project.json(&["trace", &server.url("/")]);
    let (vitals, lcp) = (&trace["vitals"], &trace["lcp"]);
    assert_eq!(lcp["element"], "#hero", "{trace:#}");
    let parts: f64 = ["ttfb_ms", "load_delay_ms", "load_duration_ms", "render_delay_ms"]
        .iter()
        .map(|part| number(&lcp[part]))
        .sum();
    assert!(
        (parts - number(&vitals["lcp_ms"])).abs() <= 3.0 && number(&lcp["load_duration_ms"]) >= 890.0,
        "{trace:#}"
    );
    assert!(
        vitals.get("inp_ms").is_none() && trace.get("inp").is_none() && trace.get("path").is_none(),
        "{trace:#}"
    );
    assert!(!project.path().join(".pageglass/files").exists());
}

#[test]
fn a_step_has_its_input_and_the_line_behind_its_long_task() {
    let (server, project) = (shop(), Project::new());
    let click = json!({ "cmd": "click", "selector": "#sort" });
    let trace = project.json(&[
        "trace",
        &server.url("/"),
        "--step",
        &click.to_string(),
        "--cpu",
        "2",
        "--out",
        "raw.json",
    ]);
    assert!(
        number(&trace["vitals"]["inp_ms"]) >= 290.0 && number(&trace["vitals"]["blocking_ms"]) >= 240.0,
        "{trace:#}"
    );
    assert_eq!([&trace["inp"]["element"], &trace["long_tasks"][0]["function"]], ["#sort", "crunch"]);
    assert!(
        trace["long_tasks"][0]["source"].as_str().unwrap().ends_with("app.js:2")
            && !trace.to_string().contains("Zq8x"),
        "{trace:#}"
    );
    let raw: Value =
        serde_json::from_slice(&std::fs::read(project.path().join("raw.json")).unwrap()).unwrap();
    assert!(raw["traceEvents"].as_array().unwrap().iter().any(|event| event["name"] == "FunctionCall"));

    let mut pipe = Pipe::at(&server.url("/"));
    let trace = pipe.ok(json!({ "cmd": "trace", "steps": [click], "network": "4g" }));
    assert!(trace["vitals"].get("lcp_ms").is_none() && trace["vitals"]["inp_ms"].is_number(), "{trace:#}");
    assert!(!pipe.ok(json!({ "cmd": "emulate" })).to_string().contains("latency"));
    pipe.refused(json!({ "cmd": "trace", "steps": [{ "cmd": "clack" }] }), "step 1");
    pipe.refused(json!({ "cmd": "trace", "url": server.url("/gone") }), "404");
}

#[test]
fn a_heap_names_what_a_repeated_step_leaves_behind() {
    let project = Project::with_page(
        r#"<button id="leak" onclick="kept.push(new Receipt(), list.firstChild); fill()">Leak</button>
        <button id="tidy" onclick="last = new Receipt(); fill()">Tidy</button><div id="list"></div>
        <script>
          class Receipt { lines = new Array(200_000).fill(1) }
          const kept = [], fill = () => { list.innerHTML = `<ul class="rows">${`<li>Row ${Math.random()}</li>`.repeat(9)}</ul>` };
          fill();
        </script>"#,
    );
    let heap = |button: &str| {
        project.json(&[
            "heap",
            "index.html",
            "--repeat",
            "3",
            "--step",
            &json!({ "cmd": "click", "selector": button }).to_string(),
        ])
    };
    let (leaking, tidy) = (heap("#leak"), heap("#tidy"));
    let growth = &leaking["growth"];
    assert!(
        number(&growth["bytes_per_round"]) > 750_000.0 && growth["constructors"][0]["name"] == "Array",
        "{leaking:#}"
    );
    assert_eq!(
        [&growth["detached_per_round"], &leaking["detached_roots"]],
        [&json!(10), &json!([["ul.rows", 40]])]
    );
    assert!(
        number(&tidy["growth"]["bytes_per_round"]) < 100_000.0 && tidy["detached_nodes"] == 0,
        "{tidy:#}"
    );
    assert!(leaking.to_string().len() < 2000);
}

#[test]
fn without_lighthouse_it_is_blocked_and_says_how_to_install_it() {
    let project = Project::with_page("").with_env("PAGEGLASS_LIGHTHOUSE", "nowhere");
    let outcome = project.run(&["lighthouse", "index.html", "--json"]);
    assert_eq!((outcome.code, &outcome.json()["status"]), (Some(1), &json!("BLOCKED")));
    assert!(outcome.json()["hint"].as_str().unwrap().contains("npm install --save-dev lighthouse"));
}
