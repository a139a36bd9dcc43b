//! Where an element is written, when no framework says: in the served file, in a template, or in a component.

use serde_json::{Value, json};

use crate::support::{Pipe, Project, Response, Server, findings, page};

/// `file:line component`, or `none`, for each finding of a rule in the order of the page.
fn places(run: &Value, rule: &str) -> Vec<String> {
    let mut found = findings(run, rule);
    found.sort_by_key(|finding| {
        ["y", "x"].map(|axis| finding["box"][axis].as_f64().unwrap_or_default() as i64)
    });
    let place = |finding: &Value| match finding["source"]["file"].as_str() {
        Some(file) => {
            let component = finding["source"]["component"].as_str().unwrap_or_default();
            format!("{file}:{} {component}", finding["source"]["line"]).trim().to_owned()
        }
        None => "none".into(),
    };
    found.into_iter().map(place).collect()
}

/// The sources are in the project, and the page is what a server or a build made of them.
fn audit_built(files: &[(&str, &str)], path: &str, body: &str) -> Value {
    let (project, server) = (Project::new(), Server::start());
    for (file, text) in files {
        project.write(file, text);
    }
    server.route(path, Response::page(body));
    project.audit(&[
        &server.url(path),
        "--only",
        "img_missing_alt,a11y_missing_name,a11y_missing_form_label",
        "--width",
        "800",
    ])
}

const PICTURE: &str =
    "data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' width='40' height='40'/%3E";

#[test]
fn a_static_pages_element_is_at_its_own_tag_among_twins_whatever_scripts_add() {
    let card = r#"<div class="card"><button class="close"></button></div>"#;
    let script = "<script>document.querySelector('main').prepend(Object.assign(document.createElement('button'), { className: 'made' }))</script>";
    let body = format!(
        "\n<!-- <button> -->\n<main>\n{card}\n{card}\n<ul><li>{card}\n<li>{card}</ul></main>{script}"
    );
    let project = Project::new();
    project.write("index.html", page(&body).replace('\n', "\r\n"));
    project.write("other.html", page(r#"<main><button class="made"></button></main>"#));
    let run = project.audit(&["index.html", "--only", "a11y_missing_name", "--width", "800"]);
    let first = page(&body).lines().position(|line| line == card).unwrap() + 1;
    let own = (first..first + 4).map(|line| format!("index.html:{line}"));
    assert_eq!(places(&run, "a11y_missing_name"), Vec::from_iter(["none".into()].into_iter().chain(own)));
}

#[test]
fn a_tag_keeps_its_element_when_a_script_writes_the_text_but_not_when_it_swaps_the_element() {
    let body = r#"<main>
<div class="card"><h2>Tea</h2>
<p class="price"></p></div>
<div class="card"><h2>Coffee</h2>
<p class="price"></p></div>
<div class="cart"><h2>Cart</h2>
<span class="total">Loading the total</span></div>
<div class="news"><h2>News</h2>
<em class="spinner"></em></div>
<ul><li class="row">Apples cost undefined</li>
<li class="row">Pears are sold out</li></ul></main>
<script>
for (const one of document.querySelectorAll('.price, .total')) one.textContent = `Costs ${one.cost}`;
const make = (name, className, textContent) => Object.assign(document.createElement(name), { className, textContent });
document.querySelector('.spinner').replaceWith(make('em', 'story', `By ${window.author}`));
document.querySelector('ul').append(document.querySelector('.row'));
document.body.append(make('p', 'cookies', 'We bake our own.'));
</script>"#;
    let (project, html) = (Project::new(), page(body));
    project.write("index.html", &html);
    let run = project.audit(&["index.html", "--only", "content_null_rendered", "--width", "800"]);
    let first = html.lines().position(|line| line.ends_with("<main>")).unwrap() + 1;
    let at = |below: usize| format!("index.html:{}", first + below);
    assert_eq!(places(&run, "content_null_rendered"), [at(2), at(4), at(6), "none".into(), at(9)]);
}

#[test]
fn twins_in_cards_that_a_script_sorts_are_not_at_each_others_lines() {
    let card = |title: &str| {
        format!(
            r#"<div class="card"><h2>{title}</h2><div class="foot"><button class="close"></button><p class="price"></p></div></div>"#
        )
    };
    let script = "<script>document.querySelector('main').append(document.querySelector('.card'));
        document.querySelector('.price').textContent = `Costs ${window.cost}`</script>";
    let (project, html) = (
        Project::new(),
        page(&format!("<main>\n{}\n{}\n</main>{script}", card("Green tea"), card("Coffee"))),
    );
    project.write("index.html", &html);
    let run =
        project.audit(&["index.html", "--only", "a11y_missing_name,content_null_rendered", "--width", "800"]);
    let at = |title| format!("index.html:{}", html.lines().position(|line| line == card(title)).unwrap() + 1);
    assert_eq!(places(&run, "a11y_missing_name"), [at("Coffee"), at("Green tea")]);
    assert_eq!(places(&run, "content_null_rendered"), ["none"]);
}

#[test]
fn an_element_that_changes_after_a_first_look_is_placed_as_it_is_now() {
    let (project, server) =
        (Project::new(), Server::with_page(r#"<section><p class="intro">Welcome</p></section>"#));
    project.write(
        "src/Home.jsx",
        r#"export const Home = ({ isSaved }) => <section>
  {!isSaved && <p className="intro">Welcome</p>}
  {isSaved && <p className="notice">All is saved</p>}
</section>;"#,
    );
    let mut pipe = Pipe::start(&project, &[]);
    pipe.ok(json!({ "cmd": "goto", "url": server.url("/") }));
    let line = |pipe: &mut Pipe| {
        pipe.ok(json!({ "cmd": "styles", "selector": "section > p" }))["source"]["line"].clone()
    };
    assert_eq!(line(&mut pipe), 2);
    pipe.eval("void Object.assign(document.querySelector('.intro'), { className: 'notice', textContent: 'All is saved' })");
    assert_eq!(line(&mut pipe), 3);
}

#[test]
fn a_rendered_element_is_found_in_its_template_and_not_in_a_lookalike() {
    let list = |name: &str| {
        format!(
            "{{% extends 'base.html' %}}\n<section class=\"list\">\n<h2>{name}</h2>\n{{% for one in all %}}\n\
             <img class=\"thumb {{% if one.new %}}new{{% endif %}}\" src=\"{{{{ one.url }}}}\">\n{{% endfor %}}\n</section>"
        )
    };
    let body = format!(
        r#"<section class="list"><h2>Teams</h2><img class="thumb" src="{PICTURE}"></section><img class="ad" src="{PICTURE}">"#
    );
    let run = audit_built(
        &[("templates/a.html", &list("People")), ("templates/b.html", &list("Teams"))],
        "/",
        &body,
    );
    assert_eq!(places(&run, "img_missing_alt"), ["templates/b.html:5", "none"]);
}

#[test]
fn twins_in_two_partials_are_told_apart_by_where_they_are_included() {
    let (base, avatar) = (
        r#"<header class="top">{% include "parts/me.html" %}</header><main id="work">{% block main %}{% endblock %}</main>"#,
        r#"<img class="avatar small" src="{{ url }}">"#,
    );
    let files = [
        ("templates/base.html", base),
        (
            "templates/post.html",
            r#"{% extends "base.html" %}{% block main %}{% include "parts/author.html" %}{% endblock %}"#,
        ),
        ("templates/parts/me.html", avatar),
        ("templates/parts/author.html", avatar),
    ];
    let shown = avatar.replace("{{ url }}", PICTURE);
    let body = format!(r#"<header class="top">{shown}</header><main id="work">{shown}</main>"#);
    assert_eq!(
        places(&audit_built(&files, "/", &body), "img_missing_alt"),
        ["templates/parts/me.html:1", "templates/parts/author.html:1"]
    );
}

#[test]
fn a_page_of_markdown_has_its_elements_there_and_in_no_other() {
    let post = "---\ntitle: Coast\n---\n\nIt's far.\n\n<img class=\"map\" src=\"/map.png\">\n\n[![](/a.png)](/gallery)\n";
    let body = format!(
        r#"<p>It’s far.</p><img class="map" src="{PICTURE}"><p><a href="/gallery"><img alt="" src="{PICTURE}"></a></p>"#
    );
    let run =
        audit_built(&[("posts/2024-05-01-coast.md", post), ("README.md", post)], "/posts/coast/", &body);
    assert_eq!(places(&run, "img_missing_alt"), ["posts/2024-05-01-coast.md:7"]);
    assert_eq!(places(&run, "a11y_missing_name"), ["posts/2024-05-01-coast.md:9"]);
}

const BUTTON: &str = "const variants = cva('btn rounded', { variants: { size: { icon: 'size-9', wide: 'px-8' } } })\n\
    export function Button({ size, className, ...props }) {\n  return <button className={cn(variants({ size }), className)} {...props} />\n}";

#[test]
fn a_wrappers_element_is_where_the_wrapper_is_used_or_nowhere() {
    let view = |name: &str| {
        format!(
            "import {{ Button }} from '@/ui'\nexport default function {name}() {{\n  return <header className=\"bar\">\n<h1>{name}</h1>\n\
             <Button size=\"icon\" aria-label=\"Menu\" />\n<Button size=\"icon\" />\n</header>\n}}"
        )
    };
    let files = [
        ("src/ui/button.jsx", BUTTON),
        ("src/ui/index.js", "export * from './button'"),
        ("src/Orders.jsx", &view("Orders")),
        ("src/Refunds.jsx", &view("Refunds")),
    ];
    let button = r#"<button class="btn rounded size-9""#;
    let body = format!(
        r#"<header class="bar"><h1>Refunds</h1>{button} aria-label="Menu"></button>{button}></button></header><p>{button}></button>"#
    );
    assert_eq!(
        places(&audit_built(&files, "/", &body), "a11y_missing_name"),
        ["src/Refunds.jsx:6 Refunds", "none"]
    );
}

#[test]
fn a_component_keeps_a_fault_that_nothing_passed_to_it_could_mend() {
    let files = [
        ("src/Avatar.svelte", "<script>let { src } = $props()</script>\n<img class=\"avatar round\" {src}>"),
        (
            "src/Photo.svelte",
            "<script>let { src, alt } = $props()</script>\n<img class=\"photo wide\" {src} {alt}>",
        ),
        (
            "src/Team.svelte",
            "<script>import Avatar from './Avatar.svelte'; import Photo from './Photo.svelte'</script>\n\
             <div class=\"team\">\n<Avatar {src} />\n<Photo {src} />\n</div>",
        ),
    ];
    let body = format!(
        r#"<div class="team svelte-1x2y"><img class="avatar round" src="{PICTURE}"><img class="photo wide" src="{PICTURE}"></div>"#
    );
    assert_eq!(
        places(&audit_built(&files, "/", &body), "img_missing_alt"),
        ["src/Avatar.svelte:2 Avatar", "src/Team.svelte:4 Team"]
    );
}

#[test]
fn a_field_whose_wrapper_takes_its_label_from_a_prop_is_where_none_was_passed() {
    let view = "function Field({ label, name }) {\n return <p className=\"field row\">{label && <label htmlFor={name}>{label}</label>}\n\
        <input className=\"entry wide\" id={name} /></p> }\nexport const Cart = () => <form className=\"cart\">\n\
        <Field name=\"mail\" label=\"Mail\" />\n<Field name=\"coupon\" />\n</form>";
    let body = r#"<form class="cart"><p class="field row"><label for="mail">Mail</label><input class="entry wide" id="mail"></p>
        <p class="field row"><input class="entry wide" id="coupon"></p></form>"#;
    assert_eq!(
        places(&audit_built(&[("Cart.jsx", view)], "/", body), "a11y_missing_form_label"),
        ["Cart.jsx:6 Cart"]
    );
}

#[test]
fn a_field_with_a_description_and_no_label_is_reported_once() {
    let project = Project::with_page(r#"<input aria-describedby="hint"><p id="hint">Six digits</p>"#);
    let run = project.audit(&[
        "index.html",
        "--only",
        "a11y_missing_form_label,a11y_axe_violation",
        "--width",
        "800",
    ]);
    assert_eq!(findings(&run, "a11y_missing_form_label").len(), 1);
    assert!(!run["findings"].to_string().contains("label-title-only"), "{run}");
}

#[test]
fn lookalikes_that_are_written_apart_are_groups_apart() {
    let view = "import { IconButton } from '@mui/material'\nexport const Tools = () => <div className=\"tools\">\n\
        <IconButton id=\"cut\" />\n<ul>{all.map((one) => <li><IconButton edge=\"end\" /></li>)}</ul></div>";
    let button = |rest: &str| {
        format!(r#"<button class="MuiButtonBase-root MuiIconButton-root css-1x" {rest}></button>"#)
    };
    let body = format!(r#"<div class="tools">{}<ul><li>{1}<li>{1}</ul></div>"#, button("id=cut"), button(""));
    let run = audit_built(&[("src/Tools.jsx", view)], "/", &body);
    assert_eq!(
        places(&run, "a11y_missing_name"),
        ["src/Tools.jsx:3 Tools", "src/Tools.jsx:4 Tools", "src/Tools.jsx:4 Tools"]
    );
    let groups = std::collections::BTreeSet::from_iter(
        findings(&run, "a11y_missing_name").iter().map(|one| one["group"].to_string()),
    );
    assert_eq!(groups.len(), 2);
}

#[test]
fn a_finding_with_no_element_is_at_the_tag_or_the_rule_that_names_its_file() {
    let project = Project::with_page(
        "<link rel=\"stylesheet\" href=\"a.css\"><p>Text</p>\n<script src=\"gone.js\"></script>",
    );
    project.write("a.css", "p {\n  font-family: Brand, serif;\n  background: url(./gone.png);\n}\n@font-face { font-family: 'Brand'; src: url(b.woff2) }");
    let run = project.audit(&[".", "--only", "network,font_foit_risk", "--width", "800"]);
    let about = |word: &str| {
        run["findings"]
            .as_array()
            .unwrap()
            .iter()
            .find(|one| one["message"].as_str().unwrap().contains(word))
            .unwrap()
    };
    let script = page("\n<script").lines().position(|line| line.starts_with("<script")).unwrap() + 1;
    assert_eq!(about("gone.js")["source"]["line"], script);
    for (word, line) in [("gone.png", 3), ("Brand", 5)] {
        assert_eq!(
            (&about(word)["cause"]["file"], &about(word)["cause"]["line"]),
            (&"a.css".into(), &line.into())
        );
    }
}

#[test]
fn a_file_is_still_the_pages_own_when_a_dev_server_adds_a_script_to_it() {
    let written = "<!doctype html>\n<html lang=en>\n<head>\n<title>Twins</title>\n</head>\n<body>\n<p><button></button>\n<p><button></button>\n</body>";
    let (project, server) = (Project::new(), Server::start());
    project.write("index.html", written);
    project.write("copy.html", written);
    server.route("/", Response::html(written.replace("<head>", "<head><script>0</script>")));
    let run = project.audit(&[&server.url("/"), "--only", "a11y_missing_name", "--width", "800"]);
    assert_eq!(places(&run, "a11y_missing_name"), ["index.html:7", "index.html:8"]);
}
