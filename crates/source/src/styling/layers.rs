//! All that styles a tag, in the order in which its library merges it.

use std::sync::Arc;

use pageglass_page::markup::Excerpt;
use pageglass_syntax::{Attribute, Expr, Kind};

use super::reader::Reader;
use super::site::Opening;
use super::{Body, Entry, Notation, Rule, Theme};
use crate::parsed::{Parsed, TagAt};
use crate::tree::Tree;

const MAX_BASES: usize = 8;
/// MUI's props that are not named after the properties that they set.
const PROPS: [(&str, &[&str]); 5] = [
    ("direction", &["flex-direction"]),
    ("wrap", &["flex-wrap"]),
    ("align", &["text-align"]),
    ("spacing", &["gap"]),
    ("noWrap", &["white-space", "overflow", "text-overflow"]),
];
/// Those that take `sx`'s keys as props.
const SYSTEM: [&str; 6] = ["Box", "Stack", "Typography", "Link", "Grid", "Grid2"];

/// What a tag is made of in the end.
#[derive(Default)]
struct Base {
    /// Its name in MUI.
    component: Option<String>,
    takes_sx: bool,
}

struct Layers<'a> {
    tree: &'a Tree,
    theme: &'a Arc<Theme>,
    rules: Vec<Rule>,
}

/// `line` is the element with the generated class, and its ancestors. Also gives where an `sx` could be added,
/// and the selector by which that reaches the element if it is a part of a component.
pub fn rules_of(
    tree: &Tree,
    theme: &Arc<Theme>,
    tags: &[TagAt],
    line: &[Excerpt],
) -> (Vec<Rule>, Option<Opening>, Option<String>) {
    let (Some(tag), Some(element)) = (tags.first(), line.first()) else { return Default::default() };
    let mut layers = Layers { tree, theme, rules: Vec::new() };
    let base = layers.add_definition(&tag.parsed, &tag.name, tag.span.start, 0);
    let defined = std::mem::take(&mut layers.rules);
    layers.add_overrides(element);
    let is_root = |element: &Excerpt| {
        base.component
            .as_ref()
            .is_none_or(|name| element.classes().any(|class| class == format!("Mui{name}-root")))
    };
    let slots = element.classes().filter(|class| class.starts_with("Mui") && !class.starts_with("Mui-"));
    let slots: Vec<&str> = slots.collect();
    let slot = slots.iter().rfind(|class| class.ends_with("-root")).or(slots.first());
    let part = slot.filter(|_| !is_root(element)).map(|class| format!("& .{class}"));
    if !is_root(element) && (part.is_none() || !line.iter().any(is_root)) {
        return (layers.rules, None, None);
    }
    layers
        .rules
        .iter_mut()
        .for_each(|rule| rule.nesting = rule.nesting.replace('&', part.as_deref().unwrap_or("&")));
    layers.rules.extend(defined);
    layers.add_props(tag, &base);
    layers.add_slot(tag, &slots, part.as_deref());
    let mut is_certain = true;
    for (index, tag) in tags.iter().enumerate() {
        if index > 0 {
            layers.add_definition(&tag.parsed, &tag.name, tag.span.start, 0);
        }
        for (name, notation) in
            [("css", Notation::Plain), ("class", Notation::Plain), ("sx", Notation::Sx(theme.clone()))]
        {
            let Some(Attribute { span, value: Some(value), .. }) = tag.attribute(name) else { continue };
            let reader = Reader::new(tree, &tag.parsed, notation).certain_if(is_certain && name != "class");
            reader.read(value, Some(span.clone()), &mut layers.rules);
        }
        if !tag.spreads() && !passes_on(tag, &["sx", "className"]) {
            break;
        }
        is_certain &= tag.spreads();
    }
    let is_open = base.takes_sx && tag.attribute("sx").is_none();
    let opening =
        is_open.then(|| Opening { tag: tag.clone(), name: "sx", notation: Notation::Sx(theme.clone()) });
    (layers.rules, opening, part)
}

/// Whether one of its attributes has a prop of its component in it.
pub fn passes_on(tag: &TagAt, props: &[&str]) -> bool {
    let values = tag.attributes.iter().flat_map(|one| &one.value);
    let mut words = values
        .filter_map(|value| tag.file().text.get(value.span.clone()))
        .flat_map(|text| text.split(|letter: char| !letter.is_alphanumeric()));
    words.any(|word| props.contains(&word))
}

/// For `styled(Base)…` and `styled.div…`: the callee that names the base.
fn styled_base(callee: &Expr) -> Option<&Expr> {
    let is_styled =
        |name: &Expr| matches!(&name.kind, Kind::Name(name) if name.to_lowercase().ends_with("styled"));
    match &callee.kind {
        Kind::Member(object, key) if is_styled(object) => Some(key),
        Kind::Call(inner, arguments) if is_styled(inner) => arguments.first(),
        Kind::Call(inner, _) | Kind::Member(inner, _) => styled_base(inner),
        _ => None,
    }
}

pub fn read_styled(tree: &Tree, parsed: &Arc<Parsed>, value: &Expr, rules: &mut Vec<Rule>) {
    let reader = Reader::new(tree, parsed, Notation::Plain);
    match &value.kind {
        Kind::Call(_, styles) => styles.iter().for_each(|style| reader.read(style, None, rules)),
        _ => reader.read(value, None, rules),
    }
}

pub fn base_of(value: &Expr) -> Option<&Expr> {
    let (Kind::Call(callee, _) | Kind::Tagged(callee, _)) = &value.kind else { return None };
    styled_base(callee)
}

impl Layers<'_> {
    fn add_definition(&mut self, parsed: &Arc<Parsed>, name: &str, at: usize, depth: usize) -> Base {
        let Some(definition) = self.tree.definition(parsed, name, at).filter(|_| depth < MAX_BASES) else {
            let component = name_in_mui(parsed, name);
            return Base { takes_sx: component.is_some(), component };
        };
        let Some((value, base)) = definition.value().and_then(|value| Some((value, base_of(value)?))) else {
            return Base::default();
        };
        let parsed = &definition.parsed;
        let inner = base.path().map(|name| self.add_definition(parsed, &name, base.span.start, depth + 1));
        read_styled(self.tree, parsed, value, &mut self.rules);
        let inner = inner.unwrap_or_default();
        Base { takes_sx: inner.takes_sx || name_in_mui(parsed, "styled").is_some(), ..inner }
    }

    /// The theme's `styleOverrides` and `typography` for the element's classes.
    fn add_overrides(&mut self, element: &Excerpt) {
        for (component, slot) in element.classes().filter_map(|class| class.split_once('-')) {
            let variant = if component == "MuiTypography" { slot } else { "button" };
            let has_variant = component == "MuiTypography" || (component, slot) == ("MuiButton", "root");
            let typography = has_variant.then(|| format!("typography.{variant}"));
            for path in
                typography.into_iter().chain([format!("components.{component}.styleOverrides.{slot}")])
            {
                for part in self.theme.parts_at(&path) {
                    let mut reader = Reader::new(self.tree, &part.parsed, Notation::Plain).certain_if(false);
                    reader.is_shared = true;
                    reader.read(&part.value, None, &mut self.rules);
                }
            }
        }
    }

    /// `slotProps={{ paper: { sx } }}` and the older `PaperProps={{ sx }}`, for the part with these classes.
    fn add_slot(&mut self, tag: &TagAt, classes: &[&str], part: Option<&str>) {
        let Some(part) = part else { return };
        let given = |name: &str| tag.attribute(name)?.value.as_ref();
        let slots = classes.iter().filter_map(|class| Some(class.split_once('-')?.1));
        let mut props = slots.filter(|slot| *slot != "root").filter_map(|slot| {
            given("slotProps").and_then(|all| all.get(slot)).or(given(&format!("{slot}Props")))
        });
        let Some(sx) = props.find_map(|props| props.get("sx")) else { return };
        let mut rules = Vec::new();
        Reader::new(self.tree, &tag.parsed, Notation::Sx(self.theme.clone())).read(sx, None, &mut rules);
        rules.iter_mut().for_each(|rule| rule.nesting = rule.nesting.replace('&', part));
        self.rules.extend(rules);
    }

    fn add_props(&mut self, tag: &TagAt, base: &Base) {
        let Some(component) = base.component.as_deref().filter(|name| SYSTEM.contains(name)) else { return };
        let notation = Notation::Sx(self.theme.clone());
        let reader = Reader::new(self.tree, &tag.parsed, notation.clone());
        let mut settings = Vec::new();
        for Attribute { name, span, value } in &tag.attributes {
            let value = value.clone().unwrap_or(Expr { span: span.clone(), kind: Kind::Other });
            let properties = match PROPS.iter().find(|(own, _)| own == name) {
                Some((_, properties)) => properties.iter().map(ToString::to_string).collect(),
                None if component.starts_with("Grid") && name == "size" => vec!["width".into()],
                None => notation.properties_of(name),
            };
            let mut own =
                reader.settings(&properties, &Entry { key: name.clone(), span: span.clone(), value });
            own.iter_mut().filter(|_| name == "size").for_each(|one| one.value = None);
            settings.extend(own);
        }
        self.rules.push(reader.rule(tag.span.start, settings, Body::Props(tag.clone(), notation)));
    }
}

/// What MUI calls the component that a file imports under this name.
fn name_in_mui(parsed: &Parsed, name: &str) -> Option<String> {
    let imports = parsed.outline.imports.iter().filter(|import| import.from.starts_with("@mui/"));
    let mut names = imports.flat_map(|import| import.names.iter().map(move |names| (&import.from, names)));
    let (from, (_, there)) = names.find(|(_, (here, _))| here == name)?;
    let own = if there == "default" { from.rsplit('/').next()? } else { there };
    Some(if from.contains("icons-material") { "SvgIcon" } else { own }.into())
}
