use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::support::{Pipe, Project, Response, Server};

#[track_caller]
fn saved(pipe: &mut Pipe, mut arguments: Value) -> (String, String) {
    arguments["cmd"] = "download".into();
    let reply = pipe.ok(arguments);
    let path = Path::new(reply["path"].as_str().unwrap());
    let content = fs::read_to_string(path).unwrap();
    assert!(reply["downloaded"] == true && reply["bytes"] == content.len(), "{reply}");
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&path.metadata().unwrap()) & 0o777, 0o600);
    (path.file_name().unwrap().to_str().unwrap().to_owned(), content)
}

#[test]
fn a_file_is_saved_whole_or_not_at_all() {
    assert_saved_whole_or_not_at_all(Project::new());
}

mod exhaustive {
    use super::*;

    #[test]
    fn a_file_is_saved_whole_or_not_at_all_in_the_full_browser() {
        assert_saved_whole_or_not_at_all(Project::new().with_env("PAGEGLASS_CHROMIUM", "chromium"));
    }
}

fn assert_saved_whole_or_not_at_all(project: Project) {
    let (server, outside) = (Server::start(), Server::with_page(""));
    let body = r#"<a id="file" href="/report">Report</a> <a id="popup" href="/report" target="_blank">Again</a>
            <a id="data" href="data:text/plain,inline" download="note.txt">Note</a> <a id="huge" href="/huge">Huge</a>
            <button id="blob" onclick="Object.assign(document.createElement('a'),
                { href: self.URL.createObjectURL(new Blob(['made'])), download: 'made.txt' }).click()">Make</button>
            <button id="idle">Idle</button>
            <p style="position: relative"><a id="under" href="/report">Under</a><b style="position: absolute; inset: 0"></b>"#;
    server.route("/", Response::page(body).header("Set-Cookie", "sid=1; SameSite=Strict"));
    let attached = r#"attachment; filename="../../report.csv""#;
    server.route("/report", Response::new("text/csv", "a,b").header("Content-Disposition", attached));
    server
        .route("/plain.html", Response::html("<p>Plain"))
        .route("/out", Response::redirect(&outside.url("/")));
    server.route("/huge", Response::new("application/zip", vec![7; 50_000]).endless());

    let mut pipe = Pipe::start(&project, &["--lockdown"]);
    pipe.ok(json!({ "cmd": "goto", "url": server.url("/") }));
    pipe.eval("window.isSame = true");

    let (first, second) =
        (saved(&mut pipe, json!({ "selector": "#file" })), saved(&mut pipe, json!({ "text": "Again" })));
    assert!(first.0 != second.0 && second.1 == "a,b", "{first:?} {second:?}");
    assert!(project.path().join(".pageglass/files").join(first.0).is_file());
    for (arguments, name, content) in [
        (json!({ "selector": "#data" }), "note.txt", "inline"),
        (json!({ "selector": "#blob" }), "made.txt", "made"),
        (json!({ "url": "/plain.html" }), "plain.html", "<p>Plain"),
        (json!({ "url": "data:text/plain,given", "out": "kept/own.txt" }), "own.txt", "given"),
    ] {
        assert_eq!(saved(&mut pipe, arguments), (name.into(), content.into()));
    }
    assert!(server.head_of("/plain.html").contains("cookie: sid=1"));

    for (mut arguments, words) in [
        (json!({ "selector": "#huge", "max_bytes": 60_000 }), "larger than 60000 bytes"),
        (json!({ "url": "/plain.html", "max_bytes": 3 }), "larger than 3 bytes"),
        (json!({ "url": "/missing" }), "HTTP 404"),
        (json!({ "url": "/out" }), &outside.port().to_string()),
        (json!({ "url": "file:///index.html" }), "not an address"),
        (json!({ "selector": "#idle", "timeout": 0.2 }), "no download began"),
        (json!({ "selector": "#under" }), "covered"),
        (json!({ "selector": "#file", "url": "/report" }), "exactly one"),
    ] {
        (arguments["cmd"], arguments["out"]) = ("download".into(), "kept/never".into());
        pipe.refused(arguments, words);
    }
    assert_eq!((fs::read_dir(project.path().join("kept")).unwrap().count(), outside.connections()), (1, 0));
    assert_eq!(pipe.eval("isSame"), true);
    assert_eq!(pipe.ok(json!({ "cmd": "tabs" }))["tabs"].as_array().unwrap().len(), 1);
}
