//! What a component's name says of the elements that it makes.

use pageglass_page::markup::Excerpt;
use pageglass_syntax::{Attribute, Kind};

use crate::parsed::TagAt;
use crate::tree::components::squashed;

/// It may be imported under another, as in `import MuiCard from "@mui/material/Card"`.
pub fn name_in_library(tag: &TagAt) -> &str {
    let imports = tag.parsed.outline.imports.iter().filter(|import| import.from.starts_with("@mui/"));
    let mut names = imports.flat_map(|import| import.names.iter().map(move |names| (import, names)));
    match names.find(|(_, (here, _))| *here == tag.name) {
        Some((import, (_, there))) if there == "default" => {
            import.from.rsplit('/').next().unwrap_or_default()
        }
        Some((_, (_, there))) => there,
        None => &tag.name,
    }
}

/// Libraries name an element after its component: `MuiIconButton-root`, `lucide-trash`, `data-slot="card"`.
pub fn by_component_name(tag: &TagAt, name: &str, element: &Excerpt) -> f32 {
    let own = name.rsplit('.').next().unwrap_or_default().to_ascii_lowercase();
    let name = squashed(name);
    let stem = name
        .strip_suffix("icon")
        .or(name.strip_prefix("icon"))
        .filter(|stem| stem.len() > 2)
        .unwrap_or(&name);
    let marks = element
        .classes()
        .chain(["data-slot", "data-testid"].into_iter().filter_map(|name| element.attribute(name)));
    let mut marks = marks.map(|mark| squashed(mark.trim_end_matches("-root").trim_end_matches("Icon")));
    let is_named = marks.any(|mark| {
        ["", "mui", "lucide", "icontabler", "tablericon", "p", "ant", "chakra", "mantine"]
            .iter()
            .any(|library| mark.strip_prefix(library) == Some(stem))
    });
    let usual = match own.as_str() {
        "link" | "navlink" | "routerlink" | "router-link" | "nuxtlink" => "a",
        "image" => "img",
        other => other,
    };
    match () {
        () if chosen_element(tag).is_some_and(|name| name != element.name) => -3.0,
        () if is_named => 2.5,
        () if usual == element.name => 0.5,
        () => -0.5,
    }
}

/// MUI names the root of every component, and its parts, so an element without the name is not its.
pub fn by_mui_name(tag: &TagAt, name: &str, element: &Excerpt, package: &str) -> Option<f32> {
    if package.starts_with("@mui/icons") {
        let is_icon = element.classes().any(|class| class == "MuiSvgIcon-root");
        let own = element.attribute("data-testid").map(|id| id.strip_suffix("Icon") == Some(name));
        return (is_icon && own != Some(false)).then_some(if own.is_some() { 4.0 } else { 1.5 });
    }
    let mut parts = element
        .classes()
        .filter_map(|class| class.strip_prefix("Mui")?.strip_prefix(name)?.strip_prefix('-'))
        .peekable();
    parts.peek()?;
    let is_root = parts.any(|part| part == "root");
    let is_plain =
        ["Box", "Stack", "Grid"].contains(&name) && tag.attribute("component").is_none() && !tag.spreads();
    let is_other = chosen_element(tag).or(is_plain.then_some("div")).is_some_and(|name| name != element.name);
    // These props become classes.
    let has = |end: String| element.classes().any(|class| class.ends_with(&end));
    let by_prop =
        |Attribute { name: prop, value, .. }: &Attribute| match value.as_ref().map(|value| &value.kind) {
            Some(Kind::Text { value, .. }) if prop == "variant" && name == "Typography" => {
                if has(format!("-{value}")) { 0.0 } else { -4.0 }
            }
            Some(Kind::Number(span)) if name == "Grid" && prop.len() == 2 => {
                if has(format!("-{prop}-{span}")) { 0.3 } else { -2.0 }
            }
            _ => 0.0,
        };
    let is_other = is_other
        || (name == "Grid"
            && is_plain
            && tag.attribute("container").is_some() != has("Grid-container".into()));
    (!is_root || !is_other)
        .then(|| if is_root { 2.5 + tag.attributes.iter().map(by_prop).sum::<f32>() } else { 1.5 })
}

fn chosen_element(tag: &TagAt) -> Option<&str> {
    ["component", "as", "is", "this"].iter().find_map(|name| tag.attribute(name)?.value.as_ref()?.text())
}
