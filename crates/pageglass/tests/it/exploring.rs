//! The states behind menus, dialogs, tabs and disclosure widgets.

use serde_json::{Value, json};

use crate::support::{Project, Response, Server, findings, page, the_finding};

const RULES: &str = "layout,contrast_low,uncaught_exception,unhandled_rejection,network,keyboard_trap";

const WIDGETS: &str = r#"
  <style>
    #burger { display: none } @media (max-width: 500px) { #burger { display: block } }
    #drawer { position: absolute; background: #fff } #wide { min-width: 600px }
  </style>
  <button id="burger" aria-expanded="false" aria-controls="drawer" onclick="this.ariaExpanded = drawer.hidden; drawer.hidden ^= 1">Menu</button>
  <nav id="drawer" hidden><details><summary id="account">Account</summary><p id="pale" style="color: #bbb">Orders</p></details></nav>
  <p id="known" style="color: #bbb">Pale from the start</p>
  <div role="tablist">
    <button role="tab" aria-selected="true" onclick="fees.hidden = true">Plans</button>
    <button id="fees-tab" role="tab" aria-selected="false" onclick="fees.hidden = false">Fees</button>
  </div>
  <div id="fees" hidden><p id="wide">A wide table of fees</p></div>
  <button id="offer" aria-haspopup="dialog" onclick="box.showModal()">Offer</button>
  <dialog id="box"><p>Ten percent off</p><button>Take it</button></dialog>
  <button id="filters" aria-expanded="false" onclick="missing.hidden = false">Filters</button>"#;

fn summary(run: &Value) -> Vec<String> {
    let line = |finding: &Value| {
        let steps =
            finding["steps"].as_array().into_iter().flatten().map(|step| step["selector"].to_string());
        let parts = [&finding["rule"], &finding["selector"], &finding["state"], &finding["widths"]]
            .map(Value::to_string);
        parts.into_iter().chain(steps).collect::<Vec<_>>().join(" ").replace('"', "")
    };
    let mut lines: Vec<String> = run["findings"].as_array().unwrap().iter().map(line).collect();
    lines.sort();
    lines
}

#[test]
fn faults_behind_widgets_carry_their_steps_and_recheck_follows_them() {
    let project = Project::with_page(WIDGETS);
    let flags = [".", "--width", "375,1000", "--only", RULES];
    assert_eq!(summary(&project.audit(&flags)), ["contrast_low #known default [[375,375],[1000,1000]]"]);
    let run = project.audit(&[&flags[..], &["--full"]].concat());
    let expected = [
        "contrast_low #known default [[375,375],[1000,1000]]",
        "contrast_low #pale open-account [[375,375]] #burger #account",
        "layout_overflow #wide open-fees [[375,375]] #fees-tab",
        "uncaught_exception null open-filters [] #filters",
    ];
    assert_eq!(summary(&run), expected);
    let overflow = the_finding(&run, "layout_overflow");
    assert_eq!(
        (&overflow["cause"]["property"], &overflow["fix"]["verified"]),
        (&json!("min-width"), &json!(true))
    );
    let ids = [overflow, findings(&run, "contrast_low")[1]].map(|finding| finding["id"].as_str().unwrap());
    assert!(project.json(&["evidence", ids[1]]).to_string().contains(&format!("{}.png", ids[1])));

    let statuses = |body: String| {
        project.write("index.html", page(&body));
        let reply = project.json(&["recheck", ids[0], ids[1]]);
        ids.map(|id| {
            reply["results"].as_array().unwrap().iter().find(|result| result["id"] == id).unwrap()["status"]
                .clone()
        })
    };
    assert_eq!(statuses(WIDGETS.replace("min-width: 600px", "")), ["fixed", "unchanged"]);
    let out_of_reach = WIDGETS.replace("fees.hidden = false", "").replace("#burger { display: block }", "");
    assert_eq!(statuses(out_of_reach), ["needs_review", "needs_review"]);
}

#[test]
fn exploring_sends_nothing_but_get_and_never_leaves_the_page() {
    let server = Server::with_page(
        r#"<form action="/search"><button aria-expanded="false">Submits</button></form>
        <form id="order" action="/order" method="post"></form>
        <button aria-haspopup="dialog" onclick="order.submit()">Submits by script</button>
        <button aria-haspopup="menu" onclick="fetch('/cart', { method: 'DELETE' }).then(show); navigator.sendBeacon('/seen')">Deletes</button>
        <button aria-expanded="false" onclick="setTimeout(() => fetch('/late', { method: 'POST' }).catch(() => {}), 1100)">Posts later</button>
        <button aria-expanded="false" onclick="location = '/away'">Leaves</button>
        <button aria-expanded="false" onclick="window.open('/popup')">Opens a window</button>
        <a href="/linked" aria-haspopup="true">A link</a>
        <button aria-haspopup="dialog" onclick="fetch('/bye')">Sign out</button>
        <button aria-haspopup="menu" onclick="fetch('/menu').then(() => this.after(Object.assign(new Text('Loaded'))))">Loads</button>"#,
    );
    server.route("/menu", Response::text(""));
    let run = Project::new().audit(&[
        &server.url("/"),
        "--width",
        "375",
        "--full",
        "--only",
        "runtime,network",
        "--skip",
        "broken_link",
    ]);
    assert_eq!(run["findings"], json!([]));
    assert_eq!(
        ["/search", "/order", "/cart", "/seen", "/late", "/away", "/popup", "/linked", "/bye"]
            .map(|path| server.hits(path)),
        [0; 9]
    );
    assert_eq!(server.hits("/menu"), 1);
    assert!(run["pages"][0]["notes"].to_string().contains("open-deletes wanted to send something"));
}

#[test]
fn a_dialog_that_keeps_the_keyboard_is_a_trap_and_the_page_is_loaded_again_after_it() {
    let project = Project::with_page(
        r#"<button aria-haspopup="dialog" onclick="box.hidden = false; code.focus()">Offer</button>
        <div id="box" role="dialog" aria-label="Offer" hidden style="position: fixed; inset: 0; background: #fff"
          onkeydown="if (event.key === 'Tab') event.preventDefault()"><input id="code" aria-label="Code"></div>
        <details><summary id="terms">Terms</summary><p id="pale" style="color: #bbb">Small print</p></details>"#,
    );
    let lines =
        summary(&project.audit(&[".", "--width", "375", "--full", "--only", "keyboard_trap,contrast_low"]));
    assert_eq!(
        lines,
        [
            "contrast_low #pale open-terms [[375,375]] #terms",
            "keyboard_trap #box open-offer [[375,375]] button"
        ]
    );
}

#[test]
fn widgets_whose_script_was_blocked_are_not_blamed() {
    let project = Project::with_page(
        r#"<script src="https://cdn.test/menus.js"></script><button aria-haspopup="menu">Account</button>"#,
    );
    let run = project.audit(&[".", "--width", "375", "--lockdown", "--only", "hover_dropdown_broken"]);
    assert_eq!(
        (&run["findings"], &run["pages"][0]["not_checked"][0]["rule"]),
        (&json!([]), &json!("hover_dropdown_broken"))
    );
}
