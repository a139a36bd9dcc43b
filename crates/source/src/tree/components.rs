//! What each tag of the project stands for, and where each component is used.

use std::collections::HashMap;
use std::sync::Arc;

use pageglass_syntax::{Dialect, Expr, Kind};

use super::templates::Templates;
use super::{MAX_FILE_BYTES, MAX_SEARCHED_BYTES, Tree};
use crate::parsed::{Parsed, TagAt};

/// They make no element of their own.
const BUILT_IN: [&str; 9] = [
    "template",
    "slot",
    "component",
    "transition",
    "teleport",
    "keep-alive",
    "ng-container",
    "ng-template",
    "ng-content",
];

/// A file's path, and a declaration in it.
type Name = (String, String);

#[derive(Clone, PartialEq)]
pub enum Role {
    /// It makes the element of this name itself.
    Element(String),
    /// A component with tags in the project.
    Own(Name),
    /// A library's component, with its package if that is known, or one that is chosen at run time.
    Foreign(String),
    /// A component of this name with styles added.
    Styled(String),
}

#[derive(Default)]
pub struct Components {
    pub files: Vec<Arc<Parsed>>,
    pub templates: Templates,
    roles: HashMap<String, Vec<Role>>,
    uses: HashMap<Name, Vec<TagAt>>,
    members: HashMap<Name, Vec<TagAt>>,
}

fn name_around(tag: &TagAt) -> Name {
    let declared = tag.component.as_deref().filter(|_| !tag.parsed.dialect.is_component());
    (tag.file().path.clone(), declared.unwrap_or("default").into())
}

/// `IconButton`, `icon-button` and `icon_button` are one name.
pub fn squashed(name: &str) -> String {
    name.chars().filter(char::is_ascii_alphanumeric).map(|letter| letter.to_ascii_lowercase()).collect()
}

impl Tree {
    /// Where there are too many to read, there are none: a search of some could name a lookalike.
    pub(crate) fn components(&self, with_html: bool) -> &Components {
        self.components[usize::from(with_html)].get_or_init(|| {
            let is_wanted = |path: &&str| {
                let is_html = path.ends_with(".html") || path.ends_with(".htm");
                Dialect::of(path).is_some() && (with_html || !is_html) && !is_test(path)
            };
            let paths: Vec<&str> = self.listing().iter().map(String::as_str).filter(is_wanted).collect();
            let sizes =
                paths.iter().filter_map(|path| self.root.join(path).metadata().ok()).map(|about| about.len());
            let is_within_limit =
                sizes.filter(|size| *size <= MAX_FILE_BYTES).sum::<u64>() <= MAX_SEARCHED_BYTES as u64;
            Components::of(self, if is_within_limit { self.all_parsed(&paths) } else { Vec::new() })
        })
    }
}

fn is_test(path: &str) -> bool {
    [".test.", ".spec.", ".cy.", "__tests__/", "__mocks__/"].iter().any(|sign| path.contains(sign))
}

impl Components {
    fn of(tree: &Tree, files: Vec<Arc<Parsed>>) -> Self {
        let mut all = Self { templates: Templates::of(&files), files, ..Self::default() };
        for tag in all.files.iter().flat_map(Parsed::tags) {
            all.members.entry(name_around(&tag)).or_default().push(tag);
        }
        for parsed in &all.files {
            let mut known = HashMap::new();
            let role_of = |tag: TagAt| {
                known
                    .entry((tag.name.clone(), tag.component.clone()))
                    .or_insert_with(|| all.find_role(tree, &tag))
                    .clone()
            };
            let roles: Vec<Role> = parsed.tags().map(role_of).collect();
            for (tag, role) in parsed.tags().zip(&roles) {
                if let Role::Own(name) = role {
                    all.uses.entry(name.clone()).or_default().push(tag);
                }
            }
            all.roles.insert(parsed.file.path.clone(), roles);
        }
        all
    }

    fn find_role(&self, tree: &Tree, tag: &TagAt) -> Role {
        let (name, parsed) = (tag.name.as_str(), &tag.parsed);
        let is_plain = !name.contains(['.', ':']) && !name.starts_with(char::is_uppercase);
        let may_be_kebab = parsed.dialect == Dialect::Vue && name.contains('-');
        if BUILT_IN.contains(&name) && parsed.dialect != Dialect::Html {
            return Role::Foreign(String::new());
        }
        if (is_plain && !may_be_kebab) || matches!(parsed.dialect, Dialect::Html | Dialect::Template) {
            return Role::Element(name.to_ascii_lowercase());
        }
        let first = name.split('.').next().unwrap_or(name);
        let mut locals = parsed
            .outline
            .imports
            .iter()
            .flat_map(|import| import.names.iter().map(move |(here, _)| (import, here)));
        let import =
            locals.find(|(_, here)| *here == first || (may_be_kebab && squashed(here) == squashed(first)));
        let local = import.filter(|_| may_be_kebab).map_or(name, |(_, here)| here);
        if let Some(definition) = tree.definition(parsed, local, tag.span.start) {
            let own = (definition.parsed.file.path.clone(), definition.name.clone());
            return match definition.value().and_then(styled) {
                _ if self.members.contains_key(&own) => Role::Own(own),
                role => role.unwrap_or(Role::Foreign(String::new())),
            };
        }
        // Nuxt, and a global registration, need no import.
        let is_namesake = |other: &&Arc<Parsed>| {
            let in_folder =
                other.file.path.rsplit_once("components/").map(|(_, rest)| rest.trim_end_matches(".vue"));
            other.dialect == Dialect::Vue
                && [other.stem(), in_folder.unwrap_or_default()].map(squashed).contains(&squashed(name))
        };
        let is_global = import.is_none() && parsed.dialect == Dialect::Vue;
        match self.files.iter().filter(|_| is_global).filter(is_namesake).collect::<Vec<_>>()[..] {
            [only] => Role::Own((only.file.path.clone(), "default".into())),
            _ => Role::Foreign(import.map(|(import, _)| import.from.clone()).unwrap_or_default()),
        }
    }

    pub fn role(&self, tag: &TagAt) -> Role {
        let known = self.roles.get(&tag.file().path).filter(|_| tag.parsed.dialect != Dialect::Html);
        known
            .and_then(|roles| roles.get(tag.index))
            .cloned()
            .unwrap_or_else(|| Role::Element(tag.name.to_ascii_lowercase()))
    }

    /// Where the component that a tag is written in is used.
    pub fn uses_around(&self, tag: &TagAt) -> &[TagAt] {
        self.uses.get(&name_around(tag)).map_or(&[], Vec::as_slice)
    }

    /// The tags of the component or the template that a tag is written in.
    pub fn beside(&self, tag: &TagAt) -> &[TagAt] {
        self.members(&name_around(tag))
    }

    pub fn members(&self, component: &Name) -> &[TagAt] {
        self.members.get(component).map_or(&[], Vec::as_slice)
    }
}

/// What ``styled.div`…` ``, `styled("div")({…})` or `styled(Paper)(…)` makes.
fn styled(value: &Expr) -> Option<Role> {
    let is_styled = |expr: &Expr| expr.path().as_deref() == Some("styled");
    let element = |name: &Expr| name.text().map(|name| Role::Element(name.into()));
    match &value.kind {
        Kind::Member(object, key) if is_styled(object) => element(key),
        Kind::Call(callee, arguments) if is_styled(callee) => {
            arguments.first().and_then(|base| element(base).or(base.path().map(Role::Styled)))
        }
        Kind::Call(inner, _) | Kind::Tagged(inner, _) | Kind::Member(inner, _) => styled(inner),
        _ => None,
    }
}
