//! `audit --live`, and the replay of its steps.

use serde_json::{Value, json};

use super::{PASSWORD, assert_store_lacks, desk};
use crate::support::{Pipe, Project, Response, Server, the_finding, uid_in, wait_until};

const BUSY_PAGE: &str = r#"
    <style>@keyframes spin { to { rotate: 1turn } } #spinner, #toast { width: 20px; height: 20px; background: #000 }
      #spinner { animation: spin 9s infinite } #toast { animation: spin 9000s } #wide { min-width: 900px }</style>
    <div id="spinner"></div><div id="toast" onanimationend="this.remove()"></div>
    <label>Card <input id="card" autocomplete="cc-number"></label><button onclick="this.append('!')">More</button>
    <div id="pane" tabindex="0" style="height: 90px; overflow: auto"><p style="height: 900px">In a pane</p></div>
    <iframe title="Inner" srcdoc="<button id=deep>Deep</button><p style='height: 900px'>In a frame"></iframe>
    <div id="wide">Plans</div><p style="height: 2000px">Long</p>
    <p id="far" style="content-visibility: auto; margin-top: 4000px">Far</p>
    <script>onresize = () => innerWidth < 400 && fetch("/narrow", { method: "HEAD" })</script>"#;
const DISTURB: &str =
    "scrollTo(0, 120); pane.scrollTop = 70; frames[0].scrollTo(0, 9); card.focus({ preventScroll: true })";
const STATE: &str = "JSON.stringify([innerWidth, innerHeight, scrollY, pane.scrollTop, frames[0].scrollY,
    document.activeElement.id, document.getAnimations().map((one) => [one.playState, one.playbackRate]),
    getComputedStyle(card).webkitTextSecurity, getComputedStyle(far).contentVisibility, getComputedStyle(wide).minWidth,
    document.adoptedStyleSheets.length, CSS.highlights.size])";

#[test]
fn a_live_audit_leaves_the_page_as_it_found_it() {
    let server = Server::with_page(BUSY_PAGE);
    let mut pipe = Pipe::at(&server.url("/"));
    pipe.eval(DISTURB);
    let (before, tree) = (pipe.eval(STATE), pipe.tree());
    let only = ["layout_overflow", "focus_visible_missing", "perf_lcp"];
    let run = pipe.ok(json!({ "cmd": "audit", "live": true, "width": [375, 1440], "only": only }));
    let overflow = the_finding(&run, "layout_overflow");
    assert_eq!((&overflow["state"], &overflow["cause"]["property"]), (&json!("live"), &json!("min-width")));
    assert_eq!(run["pages"][0]["not_checked"][0]["rule"], "perf_lcp");
    assert_eq!((&run["pages"][0]["metrics"], server.hits("/")), (&json!({}), 1));

    let after = pipe.ok(json!({ "cmd": "eval", "expression": STATE }));
    assert_eq!((&after["result"], &after["late"]["changes"]), (&before, &Value::Null));
    assert_eq!(pipe.tree(), tree);
    pipe.ok(json!({ "cmd": "click", "uid": uid_in(&tree, "Deep") }));
    assert_eq!(pipe.ok(json!({ "cmd": "click", "uid": uid_in(&tree, "More") }))["verdict"], "changed");

    // Nothing that the first audit measured stands in for a look at the changed page.
    pipe.eval("wide.style.minWidth = 0");
    let again = pipe.ok(json!({ "cmd": "audit", "live": true, "width": 375, "only": "layout_overflow" }));
    assert_eq!(again["findings"], json!([]));
}

#[cfg(unix)]
#[test]
fn so_does_one_whose_caller_goes_away() {
    let (server, project) = (Server::with_page(BUSY_PAGE), Project::new());
    project.json(&["goto", &server.url("/")]);
    project.json(&["eval", DISTURB]);
    let before = project.json(&["eval", STATE])["result"].take();
    let audit = project.start(&["audit", "--live", "--full"]);
    wait_until("the audit has narrowed the page", || server.hits("/narrow") > 0);
    drop(audit);
    assert!(before.is_string());
    assert_eq!(project.json(&["eval", STATE])["result"], before);
    assert_eq!(project.stored_runs(), [""; 0]);
}

#[test]
fn a_state_that_a_resize_ends_is_no_all_clear() {
    let mut pipe = Pipe::with_page(
        r#"<dialog id="box" aria-label="Menu" open>Hi</dialog><script>onresize = () => box.close()</script>"#,
    );
    let run = pipe.ok(json!({ "cmd": "audit", "live": true, "width": 375, "only": "layout_overflow" }));
    let reason = run["pages"][0]["not_checked"][0]["reason"].as_str().unwrap_or_default();
    assert!(reason.starts_with("the dialog \"Menu\" closed"), "{run:#}");
    pipe.refused(json!({ "cmd": "audit", "live": true, "targets": "index.html" }), "takes no target");
    pipe.ok(json!({ "cmd": "close" }));
    pipe.refused(json!({ "cmd": "audit", "live": true }), "no page is open");
}

#[test]
fn recheck_replays_the_steps_and_says_fixed_only_of_the_same_state() {
    let project = Project::new();
    project.write("index.html", desk("#bbb"));
    let mut pipe = Pipe::start(&project, &[]);
    pipe.ok(json!({ "cmd": "goto", "url": "index.html" }));
    pipe.fill("#password", PASSWORD);
    pipe.click("#go");
    let edit = uid_in(&pipe.tree(), "\"Edit\"");
    pipe.ok(json!({ "cmd": "click", "uid": edit }));
    let run = pipe.ok(json!({ "cmd": "audit", "live": true, "width": 1440, "only": "contrast_low" }));
    let finding = the_finding(&run, "contrast_low");
    assert_eq!((&finding["selector"], &finding["state"]), (&json!("#note"), &json!("live-edit-profile")));

    pipe.eval("window.ours = true");
    assert_eq!(pipe.ok(json!({ "cmd": "recheck" }))["results"][0]["status"], "unchanged");
    assert_eq!(pipe.eval("window.ours && box.open"), true);
    pipe.finish();
    let evidence = project.json(&["evidence", finding["id"].as_str().unwrap()]);
    assert_eq!(evidence["evidence"][0]["steps"][1]["value"], "{{password}}");
    assert!(std::fs::read_to_string(run["report"].as_str().unwrap()).unwrap().contains("{{password}}"));

    let (right, mended) = (format!("--var=password={PASSWORD}"), desk("#000"));
    for (page, flags, status, reason) in [
        (mended.clone(), vec![], "needs_review", "PAGEGLASS_SECRET_PASSWORD"),
        (mended.clone(), vec!["--var=password=a-wrong-one"], "needs_review", "step 4 of the replay"),
        (mended.replace("box.showModal()", "0"), vec![&*right], "needs_review", "no longer has an effect"),
        (mended.replace("Edit profile", "Failure"), vec![&*right], "needs_review", "another state"),
        (mended, vec![&*right], "fixed", ""),
    ] {
        project.write("index.html", page);
        let result = project.json(&[&["recheck"], &flags[..]].concat())["results"][0].take();
        let is_told = result["reason"].as_str().unwrap_or_default().contains(reason);
        assert!(result["status"] == status && is_told, "{reason}: {result:#}");
    }
    assert_store_lacks(&project, PASSWORD);
}

#[test]
fn a_replay_has_the_device_and_the_answers_to_dialogs_of_the_first_time() {
    let body = |color: &str| {
        format!(
            r#"<button id="drop" onclick="kept.hidden = confirm('Sure?') || !matchMedia('(prefers-color-scheme: dark)').matches">Delete</button>
            <p id="kept" hidden style="color: {color}; background: #fff">Nothing was deleted</p>"#
        )
    };
    let project = Project::with_page(&body("#bbb"));
    let mut pipe = Pipe::start(&project, &["--dialog", "dismiss"]);
    pipe.ok(json!({ "cmd": "goto", "url": "index.html" }));
    pipe.ok(json!({ "cmd": "emulate", "device": "iPhone 15", "color_scheme": "dark" }));
    pipe.click("#drop");
    let device = "JSON.stringify([innerWidth, innerHeight, devicePixelRatio])";
    let before = pipe.eval(device);
    let run = pipe.ok(json!({ "cmd": "audit", "live": true, "width": 375, "only": "contrast_low" }));
    assert_eq!(the_finding(&run, "contrast_low")["selector"], "#kept");
    let picture = std::path::Path::new(run["report"].as_str().unwrap()).with_file_name("page1-375px-1.png");
    assert_eq!((image::image_dimensions(picture).unwrap().0, pipe.eval(device)), (375, before));
    project.write("index.html", crate::support::page(&body("#000")));
    let result = project.json(&["recheck"])["results"][0].take();
    assert_eq!(result["status"], "fixed", "{result:#}");
}

#[test]
fn so_is_one_without_a_role_that_a_resize_ends() {
    let mut pipe = Pipe::with_page(
        r#"<button onclick="list.hidden = false">Sort</button><div id="list" hidden>Newest</div><script>onresize = () => (list.hidden = true)</script>"#,
    );
    pipe.click("button");
    let run = pipe.ok(json!({ "cmd": "audit", "live": true, "width": 375, "only": "layout_overflow" }));
    assert_eq!(run["pages"][0]["not_checked"][0]["rule"], "layout_overflow", "{run:#}");
}

#[test]
fn a_replay_that_ends_in_another_view_at_the_same_address_fixes_nothing() {
    let page = |view: &str| {
        format!(
            r#"<button id="go" onclick="view.innerHTML = next.innerHTML">Enter</button><div id="view"></div><template id="next">{view}</template>"#
        )
    };
    let orders = |width: u32| {
        format!(
            r#"<div id="box" style="width:{width}px"><h2>Orders</h2><button>Export</button><button>Print</button></div>"#
        )
    };
    let server = Server::with_page(&page(&orders(900)));
    let mut pipe = Pipe::at(&server.url("/"));
    pipe.click("#go");
    let run = pipe.ok(json!({ "cmd": "audit", "live": true, "width": 375, "only": "layout_overflow" }));
    let recheck = json!({ "cmd": "recheck", "ids": [the_finding(&run, "layout_overflow")["id"]] });
    for (view, status) in [
        (r#"<div id="box">We could not let you in just now, sorry.</div>"#, "needs_review"),
        (&orders(200), "fixed"),
    ] {
        server.route("/", Response::page(&page(view)));
        assert_eq!(pipe.send(recheck.clone())["results"][0]["status"], status);
    }
}
