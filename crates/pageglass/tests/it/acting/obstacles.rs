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

#[test]
fn a_click_that_a_shift_on_blur_makes_miss_is_not_called_delivered() {
    let mut pipe = Pipe::with_page(&format!(
        r#"<input id="mail" aria-label="Mail" onblur="why.hidden = false"><p id="why" hidden style="height:60px">Not an address</p>
        <div><button id="send">Send</button></div><ul id="menu"><li id="item" onmousedown="menu.remove()">Pick</li></ul>{CLICK_LOG}"#
    ));
    pipe.fill("#mail", "ann");
    let lost = pipe.refused(click("#send"), "got no click");
    assert_eq!(told(&lost), ("intercepted", "retry"));
    assert!(lost["changes"].to_string().contains("Not an address"), "{lost:#}");
    pipe.click("#send");
    assert_eq!(pipe.eval("clicks.filter((id) => id === 'send').length"), 1);
    assert_eq!(told(&pipe.click("#item")).0, "changed");
}

#[test]
fn targets_with_no_plain_box_or_in_a_distorted_place_are_reached() {
    let mut pipe = Pipe::with_page(&format!(
        r##"<img usemap="#plan" alt="Plan" width="200" height="100" src="data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg'/>">
        <map name="plan"><area id="room" shape="circle" coords="150,50,20" href="#" alt="Room"></map>
        <svg width="200" height="40"><line id="edge" x1="0" y1="20" x2="200" y2="20" stroke="black" stroke-width="6"/></svg>
        <style>#stretched::after {{ content: ""; position: absolute; inset: 0 }}</style>
        <div style="position:relative;height:60px">Card<a id="stretched" href="#" aria-label="Open"></a></div>
        <div id="card" style="display:grid;place-items:center;height:90px"><span id="remove" role="button">Remove</span></div>
        <div style="zoom:3;height:40px;overflow:auto"><p style="height:300px"></p><button id="zoomed">Z</button><p style="height:300px"></p></div>
        <div id="sheet" style="width:400px;overflow:auto;display:flex"><b style="position:sticky;left:0;flex:0 0 150px;background:#fff">Name</b>
        <i style="flex:0 0 200px"></i><button id="cell">C</button><i style="flex:0 0 900px"></i></div>
        <iframe id="turned" style="transform:rotate(90deg) scale(.5);height:300px" srcdoc="<button onclick='parent.clicks.push(`inner`)'>Inner</button>"></iframe>
        <div style="height:3000px"></div><section style="content-visibility:auto"><p style="height:2500px"></p><button id="skipped">S</button></section>
        <script>sheet.scrollLeft = 330</script>{CLICK_LOG}"##
    ));
    let ids = ["room", "edge", "stretched", "card", "zoomed", "cell", "skipped"];
    for id in ids {
        pipe.click(&format!("#{id}"));
    }
    assert_eq!(pipe.eval("clicks"), json!(ids));
    pipe.click("#turned >>> button");
    assert_eq!(pipe.eval("clicks.at(-1)"), "inner");
}

#[test]
fn a_shift_that_the_scroll_itself_sets_off_is_no_cover() {
    let mut pipe = Pipe::with_page(&format!(
        r#"<style>html {{ overflow-anchor: none }}</style><header id="head" style="height:300px"></header>
        <div style="height:2000px"></div><button id="far">Far</button><div style="height:2000px"></div>
        <script>onscroll = () => (head.style.height = scrollY > 100 ? "50px" : "300px")</script>{CLICK_LOG}"#
    ));
    pipe.click("#far");
    assert_eq!(pipe.eval("clicks"), json!(["far"]));
}

#[test]
fn a_field_is_filled_under_its_own_placeholder_and_never_through_a_thief_of_the_focus() {
    let mut pipe = Pipe::with_page(
        r#"<div style="position:relative"><input id="city" aria-label="City"><span style="position:absolute;inset:0">Choose…</span></div>
        <input id="zip" aria-label="Zip"><input id="chat" aria-label="Chat">
        <script>zip.onfocus = () => queueMicrotask(() => scheduler.postTask(() => chat.focus(), { priority: "user-blocking" }))</script>"#,
    );
    assert_eq!(told(&pipe.fill("#city", "Oslo")).0, "changed");
    let stolen = pipe.send(json!({ "cmd": "fill", "selector": "#zip", "value": "1234" }));
    assert_eq!(pipe.eval("chat.value"), "");
    // Whether the text or the theft comes first is the browser's choice, and the verdict must say which did.
    assert_eq!(told(&stolen).0 == "changed", pipe.eval("zip.value") == "1234", "{stolen:#}");

    pipe.eval("zip.value = ''; zip.blur(); zip.onfocus = () => chat.focus(); 0");
    pipe.refused(json!({ "cmd": "fill", "selector": "#zip", "value": "1234" }), "does not keep the focus");
    assert_eq!(pipe.eval("[zip.value, chat.value]"), json!(["", ""]));
}

#[test]
fn a_view_transition_is_waited_for_and_is_no_cover() {
    let mut pipe = Pipe::with_page(
        r#"<style>::view-transition-group(root) { animation-duration: 1.2s }</style>
        <button id="next" onclick="document.startViewTransition(() => step.textContent++)">Next</button><p id="step">0</p>"#,
    );
    pipe.click("#next");
    pipe.click("#next");
    assert_eq!(pipe.eval("step.textContent"), "2");
}
