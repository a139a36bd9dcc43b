//! What a check that changes nothing cannot see is no all-clear.

use serde_json::json;

use crate::support::{Pipe, Project, Response, Server, page};

#[test]
fn a_reload_resolves_an_error_of_the_load_and_not_one_of_a_click() {
    let button = r#"<button onclick="console.error('on the click')">Go</button>"#;
    let server = Server::with_page(&format!("{button}<script>console.error('at the load')</script>"));
    let mut pipe = Pipe::at(&server.url("/"));
    pipe.click("button");
    let id = pipe.ok(json!({ "cmd": "context" }))["snapshot_id"].take();
    server.route("/", Response::page(button));
    pipe.ok(json!({ "cmd": "reload" }));
    let now = pipe.ok(json!({ "cmd": "context", "snapshot_id": id }));
    let told = ["resolved", "unknown"]
        .map(|key| ["at the load", "on the click"].map(|text| now[key].to_string().contains(text)));
    assert_eq!(told, [[true, false], [false, true]], "{now:#}");
}

#[test]
fn a_theme_that_a_script_chooses_only_at_load_is_checked_by_a_second_load() {
    let script = "const dark = matchMedia('(prefers-color-scheme: dark)');
        const choose = () => (document.body.style.background = dark.matches ? '#000' : '#fff'); choose();";
    let style = "<style>:root { color-scheme: only light; background: #fff }</style>";
    let project = Project::with_page(&format!("{style}<script>{script}</script>"));
    project.write("live.html", page(&format!("{style}<script>{script} dark.onchange = choose</script>")));
    let run = project.audit(&[
        "index.html",
        "live.html",
        "--width=375",
        "--cause-time=0",
        "--only=theme_dark_mode_broken",
    ]);
    for (at, url) in ["index.html", "live.html"].into_iter().enumerate() {
        assert_eq!(run["pages"][at]["not_checked"], json!([]));
        assert!(run["findings"].as_array().unwrap().iter().any(|finding| finding["url"] == url), "{run:#}");
    }
}
