//! The project's themes, as `createTheme` or a theme provider is given them.

use std::ops::Range;
use std::sync::Arc;

use pageglass_page::experiment::Edit;
use pageglass_syntax::{Expr, Kind};

use super::is_same_color;
use super::reader::followed;
use crate::located::Writable;
use crate::notation::{evaluate, respell};
use crate::parsed::Parsed;
use crate::patch::Patch;
use crate::tree::Tree;
use crate::tree::components::squashed;

const BREAKPOINTS: [(&str, u32); 5] = [("xs", 0), ("sm", 600), ("md", 900), ("lg", 1200), ("xl", 1536)];
const SPACING_PX: f64 = 8.0;
const MAX_DEPTH: usize = 14;
const MAX_PARTS: usize = 5000;
/// Text that reads one of these has the wrong token, and the token is right.
const NOT_FOR_TEXT: [&str; 8] =
    ["disabled", "divider", "border", "grey", "gray", "background", "action", "common"];

pub struct Theme {
    /// None if a function works it out.
    pub spacing: Option<f64>,
    /// The narrowest first.
    pub breakpoints: Vec<(String, u32)>,
    parts: Vec<Part>,
}

/// A value in a theme, under its keys.
#[derive(Clone)]
pub struct Part {
    pub path: String,
    pub parsed: Arc<Parsed>,
    pub value: Expr,
}

impl Theme {
    pub fn of(tree: &Tree) -> Self {
        let mut parts = Vec::new();
        for parsed in tree.components(false).files.iter().filter(|one| one.file.text.contains("heme")) {
            for binding in &parsed.outline.bindings {
                let written = parsed.file.text.get(binding.value.span.clone()).unwrap_or_default();
                let name = if binding.name == "default" { parsed.stem() } else { &binding.name };
                if name.to_lowercase().ends_with("theme")
                    || ["createTheme(", "extendTheme("].iter().any(|call| written.contains(call))
                {
                    gather(tree, parsed, &binding.value, "", 0, &mut parts);
                }
            }
        }
        let number =
            |part: &Part| if let Kind::Number(number) = part.value.kind { Some(number) } else { None };
        let step =
            |part: &Part| Some((part.path.strip_prefix("breakpoints.values.")?.into(), number(part)? as u32));
        let mut breakpoints: Vec<(String, u32)> = parts.iter().filter_map(step).collect();
        if breakpoints.is_empty() {
            breakpoints = BREAKPOINTS.map(|(name, px)| (name.into(), px)).into();
        }
        breakpoints.sort_by_key(|(_, px)| *px);
        breakpoints.dedup();
        let spacing = parts.iter().find(|part| part.path == "spacing").map_or(Some(SPACING_PX), number);
        Self { spacing: spacing.filter(|px| *px > 0.0), breakpoints, parts }
    }

    pub fn parts_at(&self, path: &str) -> impl Iterator<Item = &Part> {
        self.parts.iter().filter(move |part| part.path == path)
    }

    /// The one place that gives `property` this colour. `written` is how a tag asks for it, if one does.
    pub fn color(&self, property: &str, value: &str, written: Option<&str>) -> Option<&Part> {
        let written = written.or(property.starts_with("--mui-").then_some(property)).map(squashed);
        let is_ink = property == "color" || property.ends_with("Color");
        let fits = |part: &&Part| {
            let path = part.path.rsplit("palette.").next().unwrap_or_default();
            let name = squashed(path.trim_end_matches(".main"));
            let is_meant = match &written {
                Some(written) => written.contains(&name),
                // A library has its own black and white.
                None => {
                    part.path.contains("palette.")
                        && !["#fff", "#000"].iter().any(|plain| is_same_color(plain, value) == Some(true))
                }
            };
            let is_misused = is_ink && NOT_FOR_TEXT.iter().any(|word| name.contains(word));
            is_meant
                && !is_misused
                && part.value.text().and_then(|own| is_same_color(own, value)) == Some(true)
        };
        let mut found = self.parts.iter().filter(fits);
        let first = found.next()?;
        found
            .all(|other| Arc::ptr_eq(&other.parsed, &first.parsed) && other.value == first.value)
            .then_some(first)
    }
}

fn gather(tree: &Tree, parsed: &Arc<Parsed>, expr: &Expr, path: &str, depth: usize, parts: &mut Vec<Part>) {
    if depth == MAX_DEPTH || parts.len() >= MAX_PARTS {
        return;
    }
    if let Some((parsed, value)) = followed(tree, parsed, expr) {
        return gather(tree, &parsed, &value, path, depth + 1, parts);
    }
    // Styles are read where they are needed.
    let keys = path.split('.').count();
    let is_style = path.contains("styleOverrides.") || (path.starts_with("typography.") && keys == 2);
    let mut into = |expr: &Expr, path: &str| gather(tree, parsed, expr, path, depth + 1, parts);
    match &expr.kind {
        Kind::Object(properties) if !is_style => {
            for property in properties {
                let key = property.key.as_ref().and_then(|key| parsed.file.text.get(key.span.clone()));
                let below = format!("{path}.{}", property.name().or(key).unwrap_or_default());
                into(&property.value, below.trim_matches('.'));
            }
        }
        Kind::Spread(inner) => into(inner, path),
        Kind::Choice(all) => all.iter().for_each(|one| into(one, path)),
        Kind::Call(callee, all) if path.is_empty() => {
            [&**callee].into_iter().chain(all).for_each(|one| into(one, path))
        }
        Kind::Function(all) if path.is_empty() => all.iter().for_each(|one| into(one, path)),
        _ => parts.push(Part { path: path.into(), parsed: parsed.clone(), value: expr.clone() }),
    }
}

/// The colour that an edit gives its suspect's declaration, if it does nothing else.
pub fn recolouring(edit: &Edit) -> Option<&str> {
    let (_, first) = edit.changes.first().filter(|_| !edit.is_new_rule() && edit.removed.is_empty())?;
    let is_all = edit.changes.iter().all(|(_, value)| value == first);
    (is_all && evaluate(first, false).is_some()).then_some(first)
}

impl Writable for Part {
    fn write(&self, edit: &Edit, patch: &mut Patch) -> bool {
        let Kind::Text { value, inner: Range { start, end } } = &self.value.kind else { return false };
        let color = recolouring(edit).and_then(|color| evaluate(color, false));
        color
            .is_some_and(|color| patch.add(&self.parsed.file, vec![(*start..*end, respell(value, color, 0))]))
    }
}
