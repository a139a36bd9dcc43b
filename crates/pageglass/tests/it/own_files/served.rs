//! What the page of a file target can read.

use std::os::unix::fs::symlink;

use serde_json::json;

use crate::support::{Pipe, Project, page};

const SQUARE: &str = r#"<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>"#;

#[test]
fn outside_its_folder_a_page_gets_only_its_assets_and_nothing_through_a_link() {
    let project = Project::new();
    for file in ["top.txt", "site/notes.txt", "site/docs/own.txt"] {
        project.write(file, "text");
    }
    project.write("site/app.js", "window.ran = true");
    for file in ["site/logo.svg", "private.svg"] {
        project.write(file, SQUARE);
    }
    for (target, link) in [
        ("../notes.txt", "site/docs/out.txt"),
        ("own.txt", "site/docs/in.txt"),
        ("../private.svg", "site/out.svg"),
    ] {
        symlink(target, project.path().join(link)).unwrap();
    }
    let body = r#"<!-- <img src="../../x.png"> --><script src="../app.js"></script>
        <img src="../logo.svg" alt=""><img src="../out.svg" alt="">"#;
    project.write("site/docs/index.html", page(body));
    let mut pipe = Pipe::start(&project, &[]);
    pipe.ok(json!({ "cmd": "goto", "url": "site/docs/index.html" }));
    let loaded =
        pipe.eval("[location.pathname, ran, ...[...document.images].map((image) => image.naturalWidth)]");
    assert_eq!(loaded, json!(["/docs/index.html", true, 9, 0]));
    for (file, ending) in [("../logo.svg", "load"), ("../notes.txt", "error")] {
        let object = format!(
            "new Promise((tell) => document.body.append(Object.assign(document.createElement('object'),
               {{ data: '{file}', onload: () => tell('load'), onerror: () => tell('error') }})))"
        );
        assert_eq!(pipe.eval(&object), ending);
    }
    for (path, is_served) in [
        ("own.txt", true),
        ("in.txt", true),
        ("out.txt", false),
        ("../notes.txt", false),
        ("../../top.txt", false),
    ] {
        assert_eq!(pipe.eval(&format!("fetch('{path}').then((reply) => reply.ok)")), is_served, "{path}");
    }
}

#[test]
fn an_edit_within_the_same_second_shows_on_reload() {
    let project = Project::with_page("");
    let written = project.path().join("index.html").metadata().unwrap().modified().unwrap();
    let mut pipe = Pipe::start(&project, &[]);
    pipe.ok(json!({ "cmd": "goto", "url": "index.html" }));
    let file = project.write("index.html", page("<script>window.edited = true</script>"));
    std::fs::File::open(file).unwrap().set_modified(written).unwrap();
    pipe.ok(json!({ "cmd": "reload" }));
    assert_eq!(pipe.eval("window.edited"), true);
}
