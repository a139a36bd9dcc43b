//! `macro`.

use serde_json::json;

use super::{PASSWORD, assert_store_lacks, desk};
use crate::support::{Pipe, Project, uid_in};

#[test]
fn a_macro_is_the_task_alone_and_stops_at_the_first_guard_that_fails() {
    let project = Project::with_page("");
    project.write("desk.html", desk("#000"));
    let mut pipe = Pipe::start(&project, &[]);
    pipe.refused(json!({ "cmd": "macro", "action": "record", "name": "none" }), "no steps");
    pipe.ok(json!({ "cmd": "goto", "url": "index.html" }));
    pipe.ok(json!({ "cmd": "goto", "url": "desk.html" }));
    pipe.click("#idle");
    pipe.fill("#email", "a typo");
    let email = uid_in(&pipe.tree(), "textbox \"Email\"");
    pipe.ok(json!({ "cmd": "fill", "uid": email, "value": "ann" }));
    pipe.fill("#password", PASSWORD);
    pipe.click("#go");
    pipe.ok(json!({ "cmd": "assert", "what": "text", "contains": "Hello, ann" }));
    pipe.click("#edit");
    let recorded = pipe.ok(json!({ "cmd": "macro", "action": "record", "name": "edit" }));
    assert_eq!(recorded["params"], json!({ "email": { "default": "ann" }, "password": { "secret": true } }));
    let steps = json!([
        { "do": { "cmd": "goto", "url": "desk.html" }, "expect": { "url": "/desk.html" } },
        { "do": { "cmd": "fill", "selector": "#email", "value": "{{email}}" }, "expect": {} },
        { "do": { "cmd": "fill", "selector": "#password", "value": "{{password}}" }, "expect": {} },
        { "do": { "cmd": "click", "selector": "#go" }, "expect": { "url": "/desk" } },
        { "do": { "cmd": "assert", "what": "text", "contains": "Hello, {{email}}" }, "expect": {} },
        { "do": { "cmd": "click", "selector": "#edit" }, "expect": { "appeared": { "role": "dialog", "name": "Edit profile" } } },
    ]);
    assert_eq!(project.json(&["macro", "show", "edit"])["steps"], steps);
    assert_store_lacks(&project, PASSWORD);
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        let mode = std::fs::metadata(recorded["path"].as_str().unwrap()).unwrap().permissions().mode();
        assert_eq!(mode & 0o777, 0o600);
    }

    let run = |vars| json!({ "cmd": "macro", "action": "run", "name": "edit", "vars": vars });
    pipe.refused(run(json!({})), "{{password}} has no value");
    pipe.refused(run(json!({ "emial": "bob" })), "no parameter \"emial\"");
    pipe.ok(run(json!({ "email": "bob", "password": PASSWORD })));
    assert_eq!(pipe.eval("box.open && hello.textContent"), "Hello, bob");
    pipe.ok(json!({ "cmd": "click", "xy": [5, 5] }));
    pipe.ok(json!({ "cmd": "press", "key": "Escape" }));
    pipe.refused(json!({ "cmd": "macro", "action": "record", "name": "blind" }), "coordinates");
    assert!(!pipe.transcript.contains(PASSWORD));

    #[cfg(unix)]
    {
        let outcome = project.run(&["macro", "run", "edit", "--var", "password=a-wrong-one", "--json"]);
        let reply = outcome.json();
        assert_eq!(outcome.code, Some(2), "{reply:#}");
        assert_eq!(json!([reply["failed_step"], reply["guard"], reply["skipped"]]), json!([4, "url", 2]));
    }
}

#[test]
fn a_macro_that_cannot_be_trusted_is_refused_and_left_as_it_is() {
    let project = Project::new();
    let new_tab = json!({ "do": { "cmd": "tabs", "new": "about:blank" } });
    for (name, file) in [
        ("newer", json!({ "version": 2, "stages": [] })),
        (
            "odd",
            json!({ "version": 1, "steps": [{ "do": { "cmd": "back" }, "expect": { "title": "Shop" } }] }),
        ),
        ("tabs", json!({ "version": 1, "steps": [new_tab] })),
    ] {
        project.write(&format!(".pageglass/macros/{name}.json"), file.to_string());
    }
    for (name, error) in [
        ("newer", "format 2"),
        ("odd", "step 1 (line 1): unknown field `title`"),
        ("absent", "there is no macro"),
        ("../runs", "no name for a macro"),
    ] {
        let outcome = project.run(&["macro", "show", name]);
        assert!(outcome.code == Some(1) && outcome.stderr.contains(error), "{outcome:#?}");
    }
    let exported = project.json(&["macro", "export", "tabs"]);
    assert!(
        exported["untranslated"] == json!([1]) && exported["source"].as_str().unwrap().contains("throw new")
    );
    assert_eq!(project.run(&["macro", "export", "tabs", "--budget", "100"]).stdout, exported["source"]);
    project.json(&["macro", "delete", "odd"]);
    let listed = project.json(&["macro", "list"])["macros"].take();
    assert_eq!(
        [&listed[0]["name"], &listed[1]["name"], &listed[2]],
        [&json!("newer"), &json!("tabs"), &json!(null)]
    );
}
