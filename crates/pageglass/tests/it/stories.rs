//! `audit --storybook`, on a stand-in that shows its stories as Storybook's preview does.

use serde_json::{Value, json};

use crate::support::{Project, the_finding};

/// It has no language, landmark or heading, and a spinner until the story is there.
const PREVIEW: &str = r#"<!doctype html><link rel="icon" href="data:,"><link rel="stylesheet" href="kit.css">
<style>body:not(.sb-show-errordisplay) .sb-errordisplay, body:not(.sb-show-preparing-story) .sb-preparing-story { display: none }</style>
<body class="sb-show-preparing-story"><div class="sb-preparing-story sb-wrapper">Loading…</div>
<div class="sb-errordisplay sb-wrapper"><h1 id="error-message">no label was given</h1></div><div id="storybook-root"></div>
<script>
  const id = new URLSearchParams(location.search).get("id");
  const markup = {
    "card--wide": '<div class="card">A plan</div>',
    "card--busy": '<div role="status" aria-busy="true">Loading…</div>',
    "card--empty": "",
  }[id];
  setTimeout(() => {
    document.getElementById("storybook-root").innerHTML = markup ?? "";
    document.body.className = markup !== undefined ? "sb-show-main" : id === "odd--throws" ? "sb-show-errordisplay" : "sb-show-nopreview";
  }, id === "card--wide" ? 1100 : 0);
</script>"#;

fn storybook() -> Project {
    let project = Project::new();
    let entry = |id: &str| {
        let (title, name) = id.split_once("--").unwrap();
        let kind = if name == "docs" { name } else { "story" };
        let entry = json!({ "id": id, "type": kind, "title": title, "name": name, "componentPath": "./src/Card.tsx" });
        (id.to_owned(), entry)
    };
    let ids = ["card--docs", "card--busy", "card--empty", "card--wide", "odd--throws", "odd--gone"];
    project
        .write("kit/index.json", json!({ "v": 5, "entries": Value::from_iter(ids.map(entry)) }).to_string());
    project.write("kit/iframe.html", PREVIEW);
    project.write("kit/kit.css", ".card {\n  width: 900px;\n}\n");
    project
}

#[test]
fn a_story_may_be_tiny_or_empty_but_may_not_throw() {
    let project = storybook();
    let some = ["--route=card--busy", "--route=card/empty", "--route=odd"];
    let outcome = project.run(&[&["audit", "--storybook=kit", "--width=375", "--json"], &some[..]].concat());
    let run = outcome.json();
    let errors: Vec<_> = run["pages"].as_array().unwrap().iter().map(|page| page["error"].as_str()).collect();
    let threw = "story odd: throws (src/Card.tsx): the story threw: no label was given";
    let gone = "story odd: gone (src/Card.tsx): Storybook shows \"No Preview\" in place of the story";
    assert_eq!((outcome.code, errors), (Some(1), vec![None, None, Some(threw), Some(gone)]));
    assert_eq!(run["findings"], json!([]));
    assert_eq!([&run["pages"][0]["not_checked"], &run["pages"][1]["not_checked"]], [&json!([]); 2]);
}

#[test]
fn a_late_story_is_named_and_its_fault_mended() {
    let project = storybook();
    let run = project.audit(&["--storybook=kit", "--route=*--wide", "--width=375", "--only=layout_overflow"]);
    let finding = the_finding(&run, "layout_overflow");
    let story =
        json!({ "id": "card--wide", "title": "card", "name": "wide", "component_path": "src/Card.tsx" });
    assert_eq!(finding["data"]["story"], story);
    assert_eq!(project.run(&["fix", "--write"]).code, Some(0));
    let results = &project.json(&["recheck"])["results"];
    assert_eq!((&results[0]["id"], &results[0]["status"]), (&finding["id"], &json!("fixed")));
}
