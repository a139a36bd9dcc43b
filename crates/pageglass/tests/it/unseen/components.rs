//! Closed shadow roots, forms whose fields hide their members, and hover styles.

use serde_json::json;

use super::{RULES_OF_LOOKS, document, found};
use crate::support::{Pipe, Project, Server, page};

const FAULTS: &str = r#"<p id="pale" style="color: #ccc">Ships in a week</p><button id="bare"></button>"#;
const RULES: &str = "layout,contrast_low,a11y_missing_name,a11y_missing_form_label";

pub fn see_all(engine: &str, pipe: &mut Pipe) {
    let names = "firstChild nodeType parentNode parentElement nextSibling childNodes localName getAttribute \
        getBoundingClientRect ownerDocument attributes children style classList shadowRoot";
    let fields: String =
        names.split_whitespace().map(|name| format!("<input aria-label=Field name={name}>")).collect();
    let body = format!(
        r#"<form>{fields}{FAULTS}</form><img name="querySelector" alt=""><div id="card"><b>Slotted</b></div>
        <style>#mouse {{ color: #ccc }} @media (hover: hover) and (pointer: fine) {{ #mouse {{ color: #000 }} }}</style><p id="mouse">Copy</p>
        <script>card.attachShadow({{ mode: "closed" }}).innerHTML = `{FAULTS}<div style="background: #111; color: #fff"><slot></slot></div>`</script>"#
    );
    pipe.project().write("index.html", page(&body));
    let run = pipe.ok(
        json!({ "cmd": "audit", "targets": "index.html", "only": RULES, "width": 1440, "cause_time": 0 }),
    );
    let expected = [
        "a11y_missing_name #bare",
        "a11y_missing_name #card >>> #bare",
        "contrast_low #card >>> #pale",
        "contrast_low #pale",
    ];
    assert_eq!(
        (found(&run), &run["pages"][0]["not_checked"]),
        (expected.map(String::from).to_vec(), &json!([]))
    );

    pipe.project().write(
        "index.html",
        document(
            "",
            &format!("<h1>Plans</h1><div id=card><template shadowrootmode=closed>{FAULTS}</template></div>"),
        ),
    );
    let run = pipe.audit("index.html", RULES_OF_LOOKS);
    match engine {
        "chromium" => assert_eq!(found(&run), ["contrast_low #card >>> #pale"]),
        _ => assert!(run["pages"][0]["not_checked"].to_string().contains("closed shadow roots"), "{run:#}"),
    }
}

#[test]
fn closed_roots_and_forms_with_any_field_names_are_checked_with_a_mouse() {
    see_all("chromium", &mut Pipe::in_project(Project::new(), &[]));
}

#[test]
fn the_page_keeps_its_closed_root_and_submits_all_its_fields() {
    let server = Server::with_page(
        r#"<form action="/sent"><input aria-label="Name" name="parentNode"><select aria-label="Kids" name="children"
        onchange="form.requestSubmit()"><option>0<option>2</select></form><div id="card"></div>
        <script>card.attachShadow({ mode: "closed" }).innerHTML = "<button>Inside</button>"</script>"#,
    );
    let mut pipe = Pipe::at(&server.url("/"));
    assert!(pipe.tree().contains("button \"Inside\""));
    assert_eq!(pipe.eval("card.shadowRoot"), json!(null));
    pipe.fill("[name=parentNode]", "Ann");
    pipe.ok(json!({ "cmd": "select", "selector": "select", "value": "2" }));
    assert!(server.head_of("/sent").starts_with("get /sent?parentnode=ann&children=2 "));
}
