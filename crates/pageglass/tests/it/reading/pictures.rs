use image::RgbImage;
use serde_json::{Value, json};

use crate::support::Pipe;

const RED: [u8; 3] = [255, 0, 0];
const BLUE: [u8; 3] = [0, 0, 255];

fn shoot(pipe: &mut Pipe, mut command: Value) -> (RgbImage, Value) {
    command["cmd"] = "screenshot".into();
    let reply = pipe.ok(command);
    (image::open(reply["path"].as_str().unwrap()).unwrap().into_rgb8(), reply)
}

#[test]
fn a_screenshot_shows_its_subject_within_the_cap_and_leaves_the_page_as_it_was() {
    let mut pipe = Pipe::with_page(
        r#"<header style="position:fixed;inset:0 0 40% 0;background:red"></header><div style="height:100vh"></div>
        <div id="small" style="width:100px;height:50px;background:blue"></div>
        <div id="tall" style="width:100px;height:1500px;background:blue"></div><p id="gone" hidden>Gone</p>"#,
    );
    pipe.eval("scrollTo(0, 120)");
    let (viewport, _) = shoot(&mut pipe, json!({}));
    assert_eq!((viewport.dimensions(), viewport[(5, 5)].0), ((1440, 900), RED));
    for (selector, size) in [("#small", (100, 50)), ("#tall", (100, 1500))] {
        let (element, _) = shoot(&mut pipe, json!({ "selector": selector }));
        assert_eq!(element.dimensions(), size);
        assert!(element.pixels().filter(|pixel| pixel.0 != BLUE).count() <= 200, "{selector}");
    }
    let (whole, _) = shoot(&mut pipe, json!({ "full_page": true }));
    assert_eq!(json!(whole.height()), pipe.eval("document.documentElement.scrollHeight"));
    assert_eq!((whole[(5, 5)].0, whole[(50, whole.height() - 40)].0), (RED, BLUE));
    assert_eq!(pipe.eval("[scrollY, document.getAnimations().length]"), json!([120, 0]));

    let (small, reply) = shoot(&mut pipe, json!({ "max_size": 720, "format": "jpeg" }));
    assert!(small.dimensions() == (720, 450) && reply["path"].as_str().unwrap().ends_with(".jpg"));
    pipe.eval("tall.style.height = '60000px'");
    let (cut, reply) = shoot(&mut pipe, json!({ "full_page": true, "max_size": 1000 }));
    assert_eq!((cut.height(), &reply["next_offset"]), (1000, &json!(2500)));
    pipe.refused(json!({ "cmd": "screenshot", "selector": "#gone" }), "is hidden");
}

#[test]
fn a_secret_looks_the_same_in_a_picture_whatever_it_is() {
    let mut pipe = Pipe::with_page(
        r#"<div id="all" style="font-family:monospace"><input id="pass" type="password" oninput="echo.textContent = this.value">
        <p id="echo"></p></div>"#,
    );
    let pictures = ["iiii-1111", "MMMM-8888"].map(|secret| {
        pipe.fill("#pass", secret);
        pipe.eval("pass.type = 'text'; pass.blur()");
        shoot(&mut pipe, json!({ "selector": "#all" })).0
    });
    assert!(pictures[0] == pictures[1]);
}

#[test]
fn a_pdf_is_written_for_its_owner_alone() {
    let mut pipe = Pipe::with_page("");
    let reply = pipe.ok(json!({ "cmd": "pdf", "path": "out/page.pdf" }));
    let path = reply["path"].as_str().unwrap();
    assert!(path.ends_with("page.pdf") && std::fs::read(path).unwrap().starts_with(b"%PDF-"));
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&std::fs::metadata(path).unwrap()) & 0o777, 0o600);
}
