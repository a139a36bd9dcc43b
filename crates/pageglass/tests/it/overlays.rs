//! What opens and cannot be used.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Project, Server, findings, the_finding};

const LINKS: &str = r#"<a href="/a">Extend</a><a href="/b">Hand back</a><a href="/c">Pass on</a>"#;

fn with_menu(css: &str, markup: &str) -> Project {
    let markup = markup
        .replace("BUTTON", r#"<button id="open" aria-expanded="false" onclick="this.ariaExpanded = menu.hidden; menu.hidden ^= 1">Menu</button>"#)
        .replace("MENU", &format!(r#"<nav id="menu" hidden>{LINKS}</nav>"#));
    Project::with_page(&format!(
        "<style>\nnav {{ background: #fff }}\nnav a {{ display: block; padding: 8px }}\n{css}\n</style>{markup}"
    ))
}

fn cause_and_fix(finding: &Value) -> Value {
    json!([finding["cause"]["selector"], finding["cause"]["property"], finding["fix"]["change"]])
}

#[test]
fn a_dialog_too_tall_for_a_phone_held_sideways_is_mended_and_rechecked_there() {
    let project = Project::with_page(
        r#"<style>
        #sheet { position: fixed; top: 50%; left: 50%; transform: translate(-50%, -50%); background: #fff }
        </style>
        <button onclick="sheet.hidden ^= 1">New request</button>
        <div id="sheet" role="dialog" aria-label="Request" hidden><p style="height: 480px">Plot</p><button>Send</button></div>"#,
    );
    let run = project.audit(&[".", "--full", "--only", "layout_clipped"]);
    let finding = the_finding(&run, "layout_clipped");
    assert_eq!(
        json!([finding["state"], finding["widths"], finding["data"]["viewport"]]),
        json!(["open-new-request", [[667, 667]], "667x375"])
    );
    assert_eq!(
        cause_and_fix(finding),
        json!(["#sheet", "max-height", "max-height: calc(100dvh - 32px); overflow-y: auto"])
    );
    let id = finding["id"].as_str().unwrap();
    assert_eq!(project.json(&["recheck", id])["results"][0]["status"], "unchanged");
    assert_eq!(project.json(&["fix", "--write"])["recheck"]["summary"]["fixed"], 1);
    assert!(fs::read_to_string(project.path().join("index.html")).unwrap().contains("100dvh"));
}

#[test]
fn a_menu_that_breaks_between_the_viewports_has_its_range() {
    let project = with_menu(
        ".holder { position: relative; width: 60px }\n#menu { position: absolute; width: 200px }\n\
         @media (min-width: 500px) and (max-width: 640px) { #menu { right: 0 } }",
        r#"<div class="holder">BUTTON MENU</div><button aria-haspopup="menu">Dead</button>"#,
    );
    let run = project.audit(&[".", "--full", "--only", "layout_clipped", "--cause-time=0"]);
    let finding = the_finding(&run, "layout_clipped");
    assert_eq!(finding["widths"], json!([[500, 640]]));
    assert_eq!(run["pages"][0]["notes"], json!(["could not open \"Dead\" (nothing came up)"]));
}

#[test]
fn the_ancestor_that_traps_a_drawer_is_named_and_keeps_its_blur() {
    let project = with_menu(
        "header { position: sticky; top: 0; z-index: 2; height: 50px; backdrop-filter: blur(8px) }\n\
         #menu { position: fixed; inset: 50px 0 0; overflow-y: auto }",
        "<header>BUTTON MENU</header>",
    );
    let run = project.audit(&[".", "--full", "--width", "375", "--only", "layout,focus_lost"]);
    let finding = the_finding(&run, "layout_clipped");
    assert_eq!(
        json!([finding["selector"], finding["data"]["trapped_by"], finding["cause"]["property"]]),
        json!(["#menu", "header", "backdrop-filter"])
    );
    assert!(finding["fix"]["css"].as_str().unwrap().contains("header::before"), "{finding:#}");
    assert_eq!(run["summary"]["warning"], 1, "{run:#}");
}

#[test]
fn a_plain_button_is_pressed_only_if_it_promises_to_open_something() {
    let server = Server::with_page(
        r#"<button onclick="fetch('/one')">Delete</button><button onclick="fetch('/two')">Archive</button>
        <button onclick="fetch('/three')">Add to cart</button>
        <form action="/four"><button onclick="fetch('/four')">New entry</button></form>
        <button onclick="fetch('/five', { method: 'POST' })">Create</button>
        <button onclick="fetch('/six')">New note</button>
        <x-button id="host">Settings</x-button><dialog id="box"><button>Fine</button></dialog>
        <script>
          host.attachShadow({ mode: "open" }).innerHTML = "<button><slot></slot></button>";
          host.addEventListener("click", () => box.showModal());
        </script>"#,
    );
    let run =
        Project::new().audit(&[&server.url("/"), "--full", "--width", "375", "--only", "layout_clipped"]);
    assert_eq!(run["pages"][0]["explored"], json!({ "open-settings": [375] }));
    assert_eq!(["/one", "/two", "/three", "/four", "/five", "/six"].map(|path| server.hits(path)), [0; 6]);
}

#[test]
fn a_hover_menu_gets_the_same_rule_for_the_focus() {
    let project = Project::with_page(&format!(
        r#"<style>
        .item nav {{ display: none }}
        .item:hover nav {{ display: block }}
        </style><div class="item"><a href="/tools">Tools</a><nav>{LINKS}</nav></div>"#
    ));
    let run = project.audit(&[".", "--width", "1000", "--only", "hover_only_menu"]);
    assert_eq!(
        cause_and_fix(the_finding(&run, "hover_only_menu")),
        json!([".item:hover nav", "display", "display: block on .item:focus-within nav"])
    );
    assert_eq!(project.json(&["fix", "--write"])["recheck"]["summary"]["fixed"], 1);
}

mod exhaustive {
    use super::*;

    #[test]
    fn a_menu_is_let_out_of_the_box_that_cuts_it() {
        for (css, expected) in [
            (
                ".box { overflow: hidden; border-radius: 8px }",
                json!([".box", "overflow", "overflow: visible"]),
            ),
            (".box { overflow-x: hidden }", json!([".box", "overflow-x", "overflow-x: clip"])),
            (
                "#menu { max-height: 60px; overflow-y: auto }\n.box { contain: paint; padding: 4px }",
                json!([".box", "contain", "delete contain"]),
            ),
        ] {
            let project = with_menu(
                &format!(
                    "{css}\n.holder {{ position: relative }}\n#menu {{ position: absolute; top: 100% }}"
                ),
                r#"<div class="box"><div class="holder">BUTTON MENU</div></div>"#,
            );
            let run = project.audit(&[".", "--full", "--width", "375", "--only", "layout"]);
            assert_eq!(cause_and_fix(the_finding(&run, "layout_clipped")), expected);
            assert_eq!(run["summary"]["critical"], 0, "{run:#}");
        }
    }

    #[test]
    fn a_dialog_gets_its_fix_on_the_box_that_is_to_blame() {
        let tall = r#"<p style="height: 900px">Plot</p><button>Send</button>"#;
        let fixed = "<style>.modal { position: fixed; inset: 0; overflow-y: hidden } .panel { width: 300px; margin: 20px auto; background: #fff }</style>";
        let animated = "<style>.route { height: 2000px; animation: enter 1ms both } @keyframes enter { to { transform: translateY(0) } }\n\
                        .modal { position: fixed; inset: auto 0 0; background: #fff }</style>";
        let opener = r#"<button aria-haspopup="dialog" onclick="box.hidden ^= 1">Open</button>"#;
        let modal = |inner: &str| {
            format!(
                r#"{opener}<div id="box" class="modal" role="dialog" aria-label="Request" hidden>{inner}</div>"#
            )
        };
        for (page, expected) in [
            (
                format!("{fixed}{}", modal(&format!(r#"<div class="panel">{tall}</div>"#))),
                [".modal", "overflow-y: auto"],
            ),
            (
                format!(r#"{animated}<div class="route">{}</div>"#, modal("<button>Send</button>")),
                [".route", "animation-fill-mode: backwards"],
            ),
        ] {
            let run = Project::with_page(&page).audit(&[".", "--full", "--width", "375", "--only", "layout"]);
            let finding = the_finding(&run, "layout_clipped");
            assert_eq!([&finding["cause"]["selector"], &finding["fix"]["change"]], expected, "{finding:#}");
        }
    }

    #[test]
    fn a_table_keeps_its_scroller_though_it_fits_today() {
        let project = with_menu(
            ".box { overflow-x: auto }\n.holder { position: relative }\n#menu { position: absolute; top: 100% }",
            r#"<div class="box"><table><tr><td><div class="holder">BUTTON MENU</div></table></div>"#,
        );
        let run = project.audit(&[".", "--full", "--width", "375", "--only", "layout"]);
        assert_eq!(cause_and_fix(the_finding(&run, "layout_clipped")), json!([".box", "overflow-x", null]));
    }

    #[test]
    fn a_parked_drawer_that_widens_the_page_is_freed_and_not_cut_off() {
        let project = Project::with_page(&format!(
            "<style>header {{ margin: 0 -16px; will-change: transform }}\n\
             nav {{ position: fixed; inset: 0 0 0 auto; width: 200px; translate: 100% }}</style>\
             <header>Plots<nav>{LINKS}</nav></header>"
        ));
        let run = project.audit(&[".", "--width", "375", "--only", "layout_overflow"]);
        assert_eq!(the_finding(&run, "layout_overflow")["cause"]["property"], "will-change");
    }

    #[test]
    fn a_pane_of_the_screens_height_is_checked_on_a_phone_held_sideways() {
        let project = Project::with_page(
            r#"<style>.pane { display: flex; align-items: center; height: 100vh; overflow-y: auto }</style>
            <div class="pane" tabindex="0"><div><p>Set up</p><p style="height: 480px">Form</p></div></div>"#,
        );
        let run = project.audit(&[".", "--only", "layout_clipped", "--cause-time", "0"]);
        assert_eq!(the_finding(&run, "layout_clipped")["data"]["viewport"], "667x375");
    }

    #[test]
    fn what_is_fixed_is_checked_on_low_screens_without_full() {
        for (query, viewport) in [("all", "667x375"), ("(min-width: 1000px)", "1280x720")] {
            let project = Project::with_page(&format!(
                r#"<style>
                @media {query} {{ #rail {{ position: fixed; inset: 0 0 0 auto; width: 80px }} }}
                </style><nav id="rail"><p style="height: 720px">Rail</p><a href="/last">Last</a></nav>"#
            ));
            let run = project.audit(&[".", "--only", "layout_clipped"]);
            let finding = the_finding(&run, "layout_clipped");
            assert_eq!(
                json!([finding["data"]["viewport"], finding["fix"]["change"]]),
                json!([viewport, "overflow-y: auto"])
            );
            let id = finding["id"].as_str().unwrap();
            assert!(project.json(&["evidence", id]).to_string().contains(&format!("{id}.png")));
            assert_eq!(project.json(&["fix", "--write"])["recheck"]["summary"]["fixed"], 1);
        }
    }

    #[test]
    fn a_fault_between_the_viewports_is_rechecked_there() {
        let project = with_menu(
            ".holder { position: relative; width: 60px }\n#menu { position: absolute; width: 200px }\n\
             @media (min-width: 500px) and (max-width: 640px) { #menu { right: 0 } }",
            r#"<div class="holder">BUTTON MENU</div>"#,
        );
        let run = project.audit(&[".", "--full", "--only", "layout_clipped"]);
        let id = the_finding(&run, "layout_clipped")["id"].as_str().unwrap();
        assert_eq!(project.json(&["recheck", id])["results"][0]["status"], "unchanged");
        assert_eq!(project.json(&["fix", "--write"])["recheck"]["summary"]["fixed"], 1);
    }

    #[test]
    fn neither_a_locked_page_nor_a_menu_that_a_resize_left_behind_is_a_fault() {
        let project = with_menu(
            "#open { float: right }\n#menu { position: fixed; width: 200px }",
            r#"BUTTON MENU<p style="margin-top: 1500px">Last part.</p><script>
            addEventListener("click", ({ target }) => {
              menu.style.left = `${target.getBoundingClientRect().right - 200}px`;
              document.body.style.overflow = menu.hidden ? "" : "hidden";
            })</script>"#,
        );
        let run = project.audit(&[".", "--full", "--only", "layout_clipped,layout_overflow"]);
        assert!(run["pages"][0]["explored"]["open-menu"].is_array());
        assert_eq!([findings(&run, "layout_clipped").len(), findings(&run, "layout_overflow").len()], [0, 0]);
    }
}
