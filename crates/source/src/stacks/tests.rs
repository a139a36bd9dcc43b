use serde_json::{Value, json};

use super::*;
use crate::file::line_and_column;
use crate::tree::tests::project;

const BUTTON: &str = "export function Button({ asChild, ...props }) {
  const Comp = asChild ? Slot : 'button';
  return <Comp {...props} />;
}";
const PAGE: &str = "import { Button } from './button';
export function Page({ isLoading }) {
  if (isLoading) return <div className='spinner' />;
  return (
    <div className='page'>
      <Trigger asChild>
        <Button />
      </Trigger>
      <p>{all.map((one) => <i>{one}</i>)}</p>
    </div>
  );
}";

fn react_project() -> (tempfile::TempDir, Tree) {
    project(&[("app/button.jsx", BUTTON), ("app/page.jsx", PAGE)])
}

fn link(maker: Value, origin: Origin) -> Link {
    Link { maker: serde_json::from_value(maker).unwrap(), origin, child_origin: Origin::Unknown }
}

fn react_at(name: &str, file: &str, line: u32, column: u32) -> Link {
    let maker = json!({ "stack": "react", "name": name, "is_element": name.starts_with(char::is_lowercase) });
    link(maker, Origin::Own(file.into(), Some((line, column))))
}

fn library() -> Link {
    link(json!({ "stack": "react" }), Origin::Library)
}

/// Its tags as `file:line`, or else its first file.
fn places(tree: &Tree, links: &[Link]) -> String {
    let Told { tags, files, .. } = told_by(tree, links);
    let place =
        |tag: &TagAt| format!("{}:{}", tag.file().path, line_and_column(&tag.file().text, tag.span.start).0);
    let file = files.into_iter().next().filter(|_| tags.is_empty()).map(|(file, _)| file);
    tags.iter().map(place).chain(file).collect::<Vec<_>>().join(" ")
}

fn places_of(tree: &Tree, makers: &[Value]) -> String {
    places(tree, &Vec::from_iter(makers.iter().map(|maker| link(maker.clone(), Origin::Unknown))))
}

#[test]
fn an_owner_that_only_cloned_a_tag_is_passed() {
    let (_folder, tree) = react_project();
    let own = [react_at("button", "button.jsx", 3, 10), react_at("Button", "page.jsx", 7, 9)];
    let links = Vec::from_iter(own.into_iter().chain([library(), react_at("Trigger", "page.jsx", 6, 7)]));
    assert_eq!(places(&tree, &links), "button.jsx:3 page.jsx:7");
    assert_eq!(places(&tree, &links[2..]), "", "the child's own tag is not known");
}

#[test]
fn a_position_that_is_not_on_its_tag_gives_only_the_file() {
    let (_folder, tree) = react_project();
    for (line, column) in [(5, 5), (2, 1), (804, 1)] {
        assert_eq!(places(&tree, &[react_at("img", "page.jsx", line, column)]), "page.jsx");
    }
    assert_eq!(places(&tree, &[library(), react_at("Button", "page.jsx", 7, 9)]), "button.jsx");
}

#[test]
fn a_fiber_that_another_tag_took_over_is_that_tags() {
    let (_folder, tree) = react_project();
    let mut taken = react_at("div", "page.jsx", 3, 25);
    (taken.maker.is_reused, taken.maker.props) = (true, vec![("className".into(), Some("page".into()))]);
    assert_eq!(places(&tree, &[taken]), "page.jsx:5");
}

#[test]
fn past_reacts_cap_a_tag_is_found_by_its_owners_name_and_its_props() {
    let (_folder, tree) = react_project();
    let div = |places| {
        json!({ "stack": "react", "name": "div", "is_element": true, "owner": "Page", "has_code": true,
            "trace": "at UnknownOwner", "places": places, "props": [["className", "page"]] })
    };
    assert_eq!(places_of(&tree, &[div(json!([[5, 5]]))]), "page.jsx:5");
    assert_eq!(places_of(&tree, &[div(json!([]))]), "", "a library has a component of that name");
}

#[test]
fn the_lines_that_vite_shifts_are_put_back() {
    let (_folder, tree) = react_project();
    let maker = json!({ "stack": "react", "name": "div", "is_element": true, "file": "/app/page.jsx",
        "place": [24, 5], "places": [[22, 25], [24, 5], [25, 7]] });
    assert_eq!(places_of(&tree, &[maker]), "page.jsx:5");
}

#[test]
fn a_traces_caller_is_read_in_each_engines_form() {
    let url = |trace: &str| react::caller_in(trace).ok().map(|frame| format!("{} {}", frame.url, frame.line));
    let module = "webpack-internal:///(app)/./(shop)/a.js";
    let chromium = format!(
        "Error: top\n    at jsxDEV (http://h/r.js:1:1)\n    at jsxDEV (http://h/e.js:1:1)\n    at A ({module}:7:3)"
    );
    assert_eq!(url(&chromium), Some(format!("{module} 7")));
    assert_eq!(
        url("jsx@http://h/r.js:1:1\nA/<@http://h/@fs/a.js?t=1:7:3"),
        Some("http://h/@fs/a.js?t=1 7".into())
    );
    assert_eq!(url("Error: top\n    at UnknownOwner (http://h/r.js:1:1)\n    at http://h/a.js:7:3"), None);
}

#[test]
fn vues_tags_are_told_apart_by_their_props() {
    let view = "<template><main>\n<base-btn size='s' />\n<base-btn size='l' />\n<p>a</p>\n<p>a</p></main></template>";
    let (_folder, tree) =
        project(&[("app/View.vue", view), ("app/Btn.vue", "<template><button /></template>")]);
    let element = |name, file| json!({ "stack": "vue", "name": name, "is_element": true, "file": file });
    let used = json!({ "stack": "vue", "name": "Btn", "file": "View.vue", "props": [["size", "l"]] });
    assert_eq!(places_of(&tree, &[element("button", "Btn.vue"), used]), "Btn.vue:1 View.vue:3");
    assert_eq!(places_of(&tree, &[element("p", "View.vue")]), "View.vue");
}

#[test]
fn astros_position_is_its_first_childs() {
    let (_folder, tree) = project(&[("app/a.astro", "<div\n><div></div></div>")]);
    let div = |is_empty| json!({ "stack": "astro", "name": "div", "file": "a.astro", "place": [2, 3], "is_empty": is_empty });
    assert_eq!([false, true].map(|is_empty| places_of(&tree, &[div(is_empty)])), ["a.astro:1", "a.astro:2"]);
}

#[test]
fn a_class_leads_to_its_template() {
    let angular = "@Component({ templateUrl: './card.html' })\nexport class Card {}";
    let lit = "class Tile { render() {\nreturn html`<img>`; } }\ncustomElements.define('my-tile', Tile);";
    let (_folder, tree) =
        project(&[("app/card.ts", angular), ("app/card.html", "\n\n<img>"), ("app/tile.js", lit)]);
    let image = |stack, owner| json!({ "stack": stack, "name": "img", "file": "card.ts", "owner": owner });
    assert_eq!(places_of(&tree, &[image("angular", "Card")]), "card.html:3");
    assert_eq!(places_of(&tree, &[image("lit", "my-tile")]), "tile.js:2");
    assert_eq!(places_of(&tree, &[image("lit", "other-tile")]), "");
}

#[test]
fn a_message_leads_to_the_tag_that_it_lists() {
    let (_folder, tree) = react_project();
    let place = |listed: &[&str]| complaints::cause_among(&tree, listed).map(|cause| cause.place());
    assert_eq!(place(&["<p>", "<div className=\"page\">", "<Page>", "<Router>"]).unwrap(), "page.jsx:9");
    assert_eq!(place(&[complaints::KEYLESS, "<Page>"]).unwrap(), "page.jsx:9");
    assert_eq!(place(&["<p>", "<Typography>", "<Page>"]).unwrap(), "page.jsx");
    assert_eq!(place(&["<p>", "<Router>"]), None);
}
