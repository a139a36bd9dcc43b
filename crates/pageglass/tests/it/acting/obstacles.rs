use serde_json::json;

use super::{CLICK_LOG, told};
use crate::support::Pipe;

fn click(selector: &str) -> serde_json::Value {
    json!({ "cmd": "click", "selector": selector })
}

#[test]
fn a_covered_target_is_refused_with_its_cover_named_and_nothing_is_clicked() {
    let mut pipe = Pipe::with_page(&format!(
        r#"<button id="buy">Buy</button><input id="name" aria-label="Name">
        <div id="consent" style="position:fixed;inset:0;background:#eee"><p style="height:100%;margin:0">We use cookies
        <button id="agree" onclick="consent.remove()">Agree</button></p></div>{CLICK_LOG}"#
    ));
    let reply = pipe.refused(click("#buy"), "is covered by");
    assert_eq!((told(&reply), &reply["delivered"]), (("intercepted", "dismiss"), &json!(false)));
    assert_eq!(reply["intercepted_by"]["selector"], "#consent");
    pipe.refused(json!({ "cmd": "fill", "selector": "#name", "value": "Ann" }), "#consent");
    assert_eq!(pipe.eval("clicks"), json!([]));

    let forced =
        pipe.refused(json!({ "cmd": "click", "selector": "#buy", "on_intercept": "dispatch" }), "#consent");
    assert_eq!((told(&forced).0, pipe.eval("clicks.length")), ("intercepted", json!(1)));
    pipe.click("#agree");
    pipe.click("#buy");
    assert_eq!(pipe.eval("clicks.slice(1)"), json!(["agree", "buy"]));
}

#[test]
fn a_cover_that_comes_with_the_pointer_takes_no_click() {
    let mut pipe = Pipe::with_page(&format!(
        r#"<button id="buy" onpointermove="trap.hidden = false">Buy</button>
        <a id="trap" href="/elsewhere" hidden style="position:fixed;inset:0">Win a prize</a>{CLICK_LOG}"#
    ));
    assert_eq!(pipe.refused(click("#buy"), "is covered by")["intercepted_by"]["selector"], "#trap");
    assert_eq!(pipe.eval("location.pathname"), "/index.html");
}

#[test]
fn what_a_person_cannot_reach_is_refused_with_the_reason() {
    let mut pipe = Pipe::with_page(&format!(
        r#"<div id="box" style="height:20px;overflow:hidden"><p style="height:80px"></p><a id="cut" href="/gone">Terms</a></div>
        <div id="folded" hidden><button id="inside">Inside</button></div>
        <button id="off" disabled>Off</button><div aria-disabled="true"><button id="dimmed">Dimmed</button></div>
        <button id="numb" style="pointer-events:none">Numb</button>
        <nav style="position:fixed;top:0;left:-300px;width:200px"><a id="drawer" href="/gone">Drawer</a></nav>
        <div id="shape" style="clip-path:inset(100%)"><button id="masked">Masked</button></div>
        <dialog id="modal"><p>Sure?</p></dialog><button id="behind" onclick="modal.showModal()">Open</button>{CLICK_LOG}"#
    ));
    let clipped = pipe.refused(click("#cut"), "is clipped out of sight by");
    assert_eq!((told(&clipped).0, &clipped["clipped_by"]["selector"]), ("intercepted", &json!("#box")));
    for (selector, words) in [
        ("#inside", "#folded"),
        ("#off", "is disabled"),
        ("#dimmed", "is disabled"),
        ("#numb", "pointer-events"),
        ("#drawer", "outside the viewport"),
        ("#masked", "#shape"),
    ] {
        assert_eq!(pipe.refused(click(selector), words)["delivered"], false);
    }
    assert_eq!(pipe.eval("[clicks, box.scrollTop, location.pathname]"), json!([[], 0, "/index.html"]));
    pipe.click("#behind");
    assert_eq!(pipe.refused(click("#behind"), "is covered by")["intercepted_by"]["selector"], "#modal");
}

#[test]
fn what_a_person_can_reach_is_clicked() {
    let mut pipe = Pipe::with_page(&format!(
        r#"<header style="position:fixed;top:0;left:0;right:0;height:60%;background:#ccc"></header>
        <div style="height:3000px"></div><button id="far">Below the fold</button>
        <div style="height:60px;overflow:auto"><p style="height:500px"></p><button id="scrolled">In a pane</button></div>
        <div style="height:0;overflow:hidden"><button id="escaped" style="position:absolute">Not clipped</button></div><br><br>
        <span style="position:relative"><button id="half" style="width:200px">Half covered</button>
        <span style="position:absolute;inset:0 40% 0 0;background:red"></span></span>
        <p style="width:150px">Some words and <a id="wrapped" href="javascript:">a link that wraps</a> here</p>
        <button id="holder"><i id="icon" style="pointer-events:none">x</i></button>
        <div id="card" style="width:200px;padding:20px;text-align:center"><button id="inner">Delete</button></div>
        <div style="height:3000px"></div>{CLICK_LOG}"#
    ));
    for selector in ["#far", "#scrolled", "#escaped", "#half", "#wrapped", "#icon", "#card"] {
        assert_eq!(pipe.click(selector)["delivered"], true);
    }
    assert_eq!(
        pipe.eval("clicks"),
        json!(["far", "scrolled", "escaped", "half", "wrapped", "holder", "card"])
    );
}

#[test]
fn a_label_over_its_control_is_no_cover() {
    let mut pipe = Pipe::with_page(
        r#"<label style="position:relative"><input id="styled" type="checkbox">
        <span style="position:absolute;inset:-4px;background:#ccc"></span> Styled</label>
        <p><input id="unseen" type="checkbox" style="display:none"><label for="unseen">Unseen</label></p>
        <p style="position:relative"><input id="mail"><label for="mail" style="position:absolute;inset:0">Mail</label></p>"#,
    );
    pipe.click("#styled");
    pipe.ok(json!({ "cmd": "check", "selector": "#unseen" }));
    pipe.fill("#mail", "a@b.c");
    assert_eq!(pipe.eval("[styled.checked, unseen.checked, mail.value]"), json!([true, true, "a@b.c"]));
}
