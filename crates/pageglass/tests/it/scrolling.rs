//! Faults that show only on scrolling: their fixes, and pages whose scripts answer it.

use serde_json::Value;

use crate::causes::layouts::{faults, mended, site};
use crate::support::side_by_side;

const BAR: &str = "body { margin: 0; }\n.long { height: 1400px; }\n\
                   .bar { position: sticky; top: 0; z-index: 10; height: 60px; background: #dde; }\n";
const HEADER: &str = r#"<header class="bar">Riverside</header>"#;
const LONG: &str = r#"<p class="long">Notes on the gate</p>"#;
const AT_375: [&str; 2] = ["--width", "375"];

fn with_anchor(script: &str) -> String {
    format!(
        r##"{HEADER}<a href="#fees">Fees</a>{LONG}<h2 id="fees">Fees</h2>{LONG}<script>{script}</script>"##
    )
}

fn assert_mended(css: &str, body: &str, change: &str) {
    let (fault, _) = mended(&site(&format!("{BAR}{css}"), body), &AT_375);
    assert_eq!(fault["fix"]["change"], change, "{fault:#}");
}

#[test]
fn a_script_that_scrolls_with_an_offset_is_believed_and_one_without_gets_no_css() {
    let found = |offset: u32, flags: &[&str]| {
        let script = format!(
            "onclick = (event) => {{ event.preventDefault(); scrollTo(0, fees.offsetTop - {offset}) }}"
        );
        faults(&site(BAR, &with_anchor(&script)), &[&AT_375, flags].concat())
    };
    assert_eq!(found(70, &["--cause-time", "0"]), [] as [Value; 0]);
    let [hidden] = &found(0, &[])[..] else { panic!("not one finding") };
    assert_eq!((&hidden["data"]["scrolled_by_script"], &hidden["fix"]), (&true.into(), &Value::Null));
}

#[test]
fn a_bar_that_a_script_fills_once_the_page_moves_is_not_clear() {
    let count = |script: &str| {
        let css = format!("{BAR}.bar {{ background: none; }} .bar.on {{ background: #dde; }}");
        let project = site(&css, &format!("{HEADER}{LONG}{LONG}<script>{script}</script>"));
        faults(&project, &["--width", "375", "--cause-time", "0"]).len()
    };
    let filling = "onscroll = () => document.querySelector('.bar').classList.toggle('on', scrollY > 50)";
    assert_eq!([count(filling), count("onscroll = () => {}")], [0, 1]);
}

#[test]
fn the_root_gets_a_scroll_padding_though_no_rule_names_it() {
    assert_mended("", &with_anchor(""), "scroll-padding-top: 68px on html");
}

mod exhaustive {
    use super::*;

    #[test]
    fn each_kind_gets_the_fix_that_its_author_would_write() {
        let framed = format!(r#"<div class="a">{HEADER}{LONG}</div>{LONG}"#);
        let row = format!(r#"<div class="a"><aside class="b">Contents</aside>{LONG}</div>"#);
        let card = format!(
            r#"{HEADER}{LONG}<div class="a">Leeks <b class="b">New</b> <i class="c">Sale</i></div>{LONG}"#
        );
        let picture = r#"<img class="a" alt="Plan" width="700" height="350" src="plan.png">"#;
        let layered = ".a { position: relative; } .b { position: relative; z-index: 400; }";
        let kinds = [
            (".a { overflow-x: hidden; } p { margin: 0; }".into(), framed.clone(), "overflow-x: clip"),
            (".a { overflow: hidden; }".into(), framed, "overflow: clip; display: flow-root"),
            (".a { display: flex; } .b { position: sticky; top: 0; }".into(), row, "align-self: start"),
            (
                ".a { color: #111; }".into(),
                format!(r#"<div class="a">{HEADER}</div>{LONG}"#),
                "position: sticky; top: 0; z-index: 10",
            ),
            (layered.to_owned(), card.clone(), "z-index: 9"),
            (format!("{layered} .c {{ position: relative; z-index: 500; }}"), card, "isolation: isolate"),
            (
                ":root { --paper: #fed; } body { background: var(--paper); } .bar { background: none; }"
                    .into(),
                format!("{HEADER}{LONG}"),
                "background: var(--paper)",
            ),
        ];
        side_by_side(kinds, |(css, body, change): (String, String, &str)| assert_mended(&css, &body, change));

        let project = site(".a { max-width: 100%; }", picture);
        project.write("plan.png", include_bytes!("../pages/1200x600.png"));
        assert_eq!(mended(&project, &AT_375).0["fix"]["change"], "height: auto");
    }
}
