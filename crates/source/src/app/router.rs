//! The routes that a script declares, as React Router, Vue Router, TanStack Router and Angular have them.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Range;

use pageglass_syntax::{Binding, Expr, Kind, Outline, Property, Tag};

use super::code::places_of;

/// What only a visit of the route uses. Its title and its icon may be in a menu on every page.
const SHOWN: [&str; 12] = [
    "element",
    "component",
    "Component",
    "components",
    "lazy",
    "render",
    "loadComponent",
    "loader",
    "action",
    "errorElement",
    "errorComponent",
    "pendingComponent",
];
const MAX_DEPTH: usize = 32;

pub struct Route {
    /// With its parents'. Without a `/` at its start, it may be below a route of another file.
    pub path: String,
    pub parent: Option<usize>,
    /// It is more than a layout.
    pub has_address: bool,
    /// It has children that are not among these.
    pub is_open: bool,
    spans: Vec<Range<usize>>,
}

/// A parent comes before its children.
#[derive(Default)]
pub struct Routes {
    pub all: Vec<Route>,
    /// By where each starts.
    objects: HashMap<usize, usize>,
}

impl Routes {
    /// `names` is the text of `only_names`.
    pub fn of(outline: &Outline, names: &str) -> Self {
        let mut routes = Self::default();
        for property in outline.bindings.iter().flat_map(|binding| table_in(binding, names)) {
            routes.add(
                property.name().map(|key| key.trim_start_matches('#')),
                None,
                vec![property.value.span.clone()],
            );
        }
        outline.bindings.iter().for_each(|binding| routes.find_objects(&binding.value, outline));
        let is_outermost = |tag: &&Tag| {
            let mut around = std::iter::successors(tag.parent, |&index| outline.tags[index].parent);
            is_route(tag) && !around.any(|index| is_route(&outline.tags[index]))
        };
        for tag in outline.tags.iter().filter(is_outermost) {
            routes.add_tag(tag, None, outline);
        }
        routes
    }

    /// `path` is none for a layout, and empty for an index.
    fn add(&mut self, path: Option<&str>, parent: Option<usize>, spans: Vec<Range<usize>>) -> usize {
        let above = parent.map(|parent| self.all[parent].path.trim_end_matches('*'));
        let full = match (above, path.unwrap_or_default()) {
            (Some(above), own) if !own.starts_with('/') && !above.is_empty() => format!("{above}/{own}"),
            (_, own) => own.to_owned(),
        };
        self.all.push(Route { path: full, parent, has_address: path.is_some(), is_open: false, spans });
        self.all.len() - 1
    }

    fn find_objects(&mut self, expr: &Expr, outline: &Outline) {
        if self.add_object(expr, None, outline) || expr.get("path").is_some() {
            return;
        }
        match &expr.kind {
            Kind::Object(properties) => {
                properties.iter().for_each(|one| self.find_objects(&one.value, outline))
            }
            Kind::Call(first, rest) => {
                rest.iter().chain([&**first]).for_each(|one| self.find_objects(one, outline))
            }
            Kind::Array(items) | Kind::Choice(items) | Kind::Function(items) => {
                items.iter().for_each(|one| self.find_objects(one, outline))
            }
            Kind::Member(inner, _) | Kind::Spread(inner) => self.find_objects(inner, outline),
            _ => {}
        }
    }

    /// Whether it is a route whose path is written out.
    fn add_object(&mut self, object: &Expr, mut parent: Option<usize>, outline: &Outline) -> bool {
        if self.objects.contains_key(&object.span.start) {
            return true;
        }
        let spans: Vec<_> = SHOWN.iter().filter_map(|key| Some(object.get(key)?.span.clone())).collect();
        let (children, up) = (object.get("children"), object.get("getParentRoute"));
        let mut path = match object.get("path").map(Expr::text) {
            Some(None) => return false,
            path => path.flatten().or(object.get("index").map(|_| "")),
        };
        let has_more = ["children", "loadChildren", "redirect", "redirectTo"]
            .iter()
            .any(|key| object.get(key).is_some());
        if (spans.is_empty() && (path.is_none() || !has_more)) || (path.is_none() && children.is_none()) {
            return false;
        }
        if let Some(Expr { kind: Kind::Function(returned), span }) = up {
            let named =
                returned.first().and_then(Expr::path).and_then(|name| outline.binding(&name, span.start));
            let options = named.and_then(|binding| match &binding.value.kind {
                Kind::Call(_, arguments) => arguments.first(),
                _ => None,
            });
            parent = options.and_then(|options| self.objects.get(&options.span.start)).copied();
            path = path.map(|path| path.trim_start_matches('/'));
        }
        let index = self.add(path, parent, spans);
        self.objects.insert(object.span.start, index);
        let has_unknown = match children.map(|children| &children.kind) {
            Some(Kind::Array(items)) => {
                items.iter().filter(|item| !self.add_object(item, Some(index), outline)).count() > 0
            }
            other => other.is_some(),
        };
        // TanStack's children name their parent, from any file.
        let may_be_parent = up.is_some() && path != Some("");
        self.all[index].is_open = has_unknown || may_be_parent || object.get("loadChildren").is_some();
        true
    }

    fn add_tag(&mut self, tag: &Tag, parent: Option<usize>, outline: &Outline) -> bool {
        let value = |name: &str| tag.attribute(name).and_then(|attribute| attribute.value.as_ref());
        let path = match value("path").map(Expr::text) {
            _ if !is_route(tag) || tag.spreads() => return false,
            Some(None) => return false,
            path => path.flatten().or(tag.attribute("index").map(|_| "")),
        };
        let mut spans: Vec<_> = SHOWN.iter().filter_map(|key| Some(value(key)?.span.clone())).collect();
        let children = tag.children.iter().map(|&index| &outline.tags[index]);
        let inner: Vec<&Tag> = children.filter(|child| !tag.span.contains(&child.span.start)).collect();
        // React Router 5 has the page as a child, and a path stands for all below it.
        let is_old = spans.is_empty() && !inner.iter().any(|child| is_route(child));
        let is_prefix = (is_old
            || tag.attributes.iter().any(|one| ["component", "render"].contains(&&*one.name)))
            && tag.attribute("exact").is_none()
            && path != Some("/");
        spans.extend(inner.iter().filter(|_| is_old).map(|child| child.span.clone()));
        let index = self.add(path, parent, spans);
        let unknown =
            inner.iter().filter(|child| !is_old && !self.add_tag(child, Some(index), outline)).count();
        self.all[index].is_open = unknown > 0 || !tag.content.is_empty() || is_prefix;
        true
    }

    /// The routes that alone use what is at an offset. None if anything else may.
    pub fn users_at(&self, at: usize, outline: &Outline, names: &str) -> Option<BTreeSet<usize>> {
        self.users_from(vec![at], outline, names)
    }

    /// The same for a name that the file imports.
    pub fn users_of(&self, name: &str, outline: &Outline, names: &str) -> Option<BTreeSet<usize>> {
        self.users_from(places_of(name, names).collect(), outline, names)
    }

    fn users_from(&self, mut places: Vec<usize>, outline: &Outline, names: &str) -> Option<BTreeSet<usize>> {
        let (mut users, mut followed) = (BTreeSet::new(), HashSet::new());
        while let Some(at) = places.pop() {
            if let Some(route) =
                self.all.iter().rposition(|route| route.spans.iter().any(|span| span.contains(&at)))
            {
                users.insert(route);
                continue;
            }
            let is_around = |binding: &&Binding| binding.scope.start == 0 && binding.value.span.contains(&at);
            let Binding { name, value, .. } = outline.bindings.iter().find(is_around)?;
            if !followed.insert(name) {
                continue;
            }
            let before =
                |at: usize| names[..at].trim_end().rsplit(['\n', ';']).next().unwrap_or_default().trim();
            let is_declaration = |at: &usize| {
                ["const", "let", "var", "function"].iter().any(|word| before(*at).ends_with(word))
            };
            let (declared, used): (Vec<usize>, Vec<usize>) = places_of(name, names).partition(is_declaration);
            let used: Vec<usize> = used.into_iter().filter(|at| !value.span.contains(at)).collect();
            if used.is_empty()
                || followed.len() > MAX_DEPTH
                || declared.iter().any(|at| before(*at).starts_with("export"))
            {
                return None;
            }
            places.extend(used);
        }
        Some(users).filter(|users| !users.is_empty())
    }
}

/// An app with no router may look its page up by the address: `{ "/cart": Cart }[location.pathname]`.
fn table_in<'a>(binding: &'a Binding, names: &str) -> &'a [Property] {
    let is_by_address = |end: usize| {
        let key = names.get(end..).and_then(|rest| rest.trim_start().strip_prefix('['));
        key.is_some_and(|key| {
            ["location.", "window.location.", "currentPath"].iter().any(|start| key.starts_with(start))
        })
    };
    let mut table = &binding.value;
    while let Kind::Member(inner, _) = &table.kind {
        table = inner;
    }
    if let Kind::Choice(choices) = &table.kind
        && let Some(Expr { kind: Kind::Member(inner, _), .. }) = choices.first()
    {
        table = inner;
    }
    let Kind::Object(properties) = &table.kind else { return &[] };
    let reads_no_page =
        |at: &usize| ["const", "typeof", "keys("].iter().any(|word| names[..*at].trim_end().ends_with(word));
    let uses = || places_of(&binding.name, names).filter(|at| !reads_no_page(at));
    let is_looked_up = || {
        is_by_address(table.span.end)
            || (uses().next().is_some() && uses().all(|at| is_by_address(at + binding.name.len())))
    };
    let has_paths = properties
        .iter()
        .all(|one| one.name().is_some_and(|key| key.trim_start_matches('#').starts_with('/')));
    if has_paths && is_looked_up() { properties } else { &[] }
}

fn is_route(tag: &Tag) -> bool {
    tag.name == "Route"
}
