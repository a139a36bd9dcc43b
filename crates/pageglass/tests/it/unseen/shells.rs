//! App shells: a frame as high as the viewport, and a pane that scrolls in it.

use std::path::Path;

use serde_json::json;

use super::{RULES_OF_LOOKS, WIDE, audit, document, found};
use crate::support::{Pipe, Project, findings, the_finding};

const FLEX: &str = "#app { height: 100vh; display: flex; flex-direction: column; overflow: hidden }
    main { flex: 1; overflow: auto; padding: 16px }";
const FIXED: &str = "html, body { height: 100%; overflow: hidden }
    #app { position: fixed; inset: 0; display: grid; grid-template: auto minmax(0, 1fr) auto / minmax(0, 1fr) }
    main { overflow-y: auto; padding: 16px; box-sizing: border-box }";

fn shell(style: &str, content: &str) -> String {
    document(
        style,
        &format!("<div id=app><header>Shop</header><main>{content}</main><footer>Tabs</footer></div>"),
    )
}

#[test]
fn a_pane_that_scrolls_sideways_is_the_page_and_a_tables_own_scroller_is_not() {
    let project = Project::new();
    let mut pipe = Pipe::start(&project, &[]);
    for style in [FLEX, FIXED] {
        project.write("index.html", shell(style, &format!("<h1>Plans</h1>{WIDE}")));
        let run = pipe.ok(json!({ "cmd": "audit", "targets": "index.html", "only": "layout" }));
        let overflow = the_finding(&run, "layout_overflow");
        assert_eq!(
            json!([
                overflow["selector"],
                overflow["severity"],
                overflow["widths"],
                overflow["metric"]["value"],
                overflow["fix"]["verified"]
            ]),
            json!(["#wide", "critical", [[320, 531]], 212.0, true])
        );
    }
    let table = format!("<table style='width: 900px'>{}</table>", "<tr><td>Lamp<td>40</tr>".repeat(24));
    let column = "<section style='flex: 0 0 280px'>To do</section>";
    for content in [
        format!("<h1>Plans</h1><div style='overflow-x: auto'>{table}</div>"),
        table,
        format!("<div style='display: flex; height: 100%'>{}</div>", column.repeat(4)),
    ] {
        project.write("index.html", shell(FLEX, &content));
        assert_eq!(found(&pipe.audit("index.html", RULES_OF_LOOKS)), [""; 0], "{content}");
    }
}

fn reds_in(path: &Path) -> usize {
    image::open(path).unwrap().to_rgb8().pixels().filter(|pixel| pixel.0 == [255, 0, 0]).count()
}

fn long(card: &str) -> String {
    format!(
        r#"<h1>Plans</h1><div style="height: 2500px"></div><p id="card" style="width: 200px; height: 100px; {card}">Sold out</p>"#
    )
}

pub fn picture_below_the_fold(engine: &str) {
    let mut pipe = Pipe::in_project(Project::new(), &["--engine", engine]);
    for (file, style) in [("flex.html", FLEX), ("fixed.html", FIXED)] {
        let mut diff = |card| {
            pipe.project().write(file, shell(style, &long(card)));
            pipe.ok(json!({ "cmd": "visual-diff", "targets": file, "width": 375 }))
        };
        assert_eq!([&diff("")["status"], &diff("")["status"]], ["baseline_created", "no_change"]);
        let changed = diff("background: red");
        let regression = findings(&changed, "visual_regression");
        assert!(
            regression.len() == 1 && regression[0]["message"].as_str().unwrap().contains("p#card"),
            "{changed:#}"
        );
    }
}

#[test]
fn a_baseline_holds_what_is_below_the_panes_fold() {
    picture_below_the_fold("chromium");
}

#[test]
fn so_do_a_crop_and_a_whole_screenshot_which_leaves_the_pane_as_it_was() {
    let project = Project::new();
    project.write("index.html", shell(FLEX, &long("background: red; color: #f55")));
    let run = audit(&project, "index.html", &[]).json();
    let evidence = project.json(&["evidence", the_finding(&run, "contrast_low")["id"].as_str().unwrap()]);
    assert!(reds_in(evidence["evidence"][0]["crop"].as_str().unwrap().as_ref()) > 10_000);

    let mut pipe = Pipe::start(&project, &[]);
    pipe.ok(json!({ "cmd": "goto", "url": "index.html" }));
    pipe.eval("document.querySelector('main').scrollTop = 300");
    let shot = pipe.ok(json!({ "cmd": "screenshot", "full_page": true }));
    assert!(reds_in(shot["path"].as_str().unwrap().as_ref()) > 10_000);
    assert_eq!(
        pipe.eval("[document.querySelector('main').scrollTop, document.documentElement.scrollHeight]"),
        json!([300, 900])
    );
}
