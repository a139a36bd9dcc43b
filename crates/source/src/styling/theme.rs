//! The project's themes, as `createTheme` or a theme provider is given them.

use std::sync::Arc;

use pageglass_model::color::Rgb;
use pageglass_syntax::{Expr, Kind};

use super::reader::followed;
use super::{Token, is_same_color};
use crate::notation::evaluate;
use crate::parsed::Parsed;
use crate::tree::Tree;
use crate::tree::components::squashed;

const BREAKPOINTS: [(&str, u32); 5] = [("xs", 0), ("sm", 600), ("md", 900), ("lg", 1200), ("xl", 1536)];
const SPACING_PX: f64 = 8.0;
const MAX_DEPTH: usize = 14;
const MAX_PARTS: usize = 5000;
/// MUI's `text.secondary`, on a light page and on a dark one.
const SECONDARY: [&str; 2] = ["rgba(0, 0, 0, 0.6)", "rgba(255, 255, 255, 0.7)"];
/// The greys between which most surfaces lie, likewise.
const PAPERS: [[u8; 2]; 2] = [[255, 224], [18, 66]];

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
    pub fn color(&self, property: &str, value: &str, written: Option<&str>) -> Option<Token> {
        let written = written.or(property.starts_with("--mui-").then_some(property)).map(squashed);
        let is_meant = |part: &&Part| match &written {
            Some(written) => {
                let path = part.path.rsplit("palette.").next().unwrap_or_default();
                !path.is_empty() && written.contains(&squashed(path.trim_end_matches(".main")))
            }
            // A library has its own black and white.
            None => {
                part.path.contains("palette.")
                    && !["#fff", "#000"].iter().any(|plain| is_same_color(plain, value) == Some(true))
            }
        };
        let token = |part: &Part| {
            let mut token = Token::of(&part.parsed.file, &part.path, &part.value)?;
            let ink = part.path.strip_suffix(".main").map(|color| format!("{color}.contrastText"));
            token.picks_ink = ink.is_some_and(|ink| self.parts_at(&ink).next().is_none());
            token.answers_for(property, value).then_some(token)
        };
        let mut found = self.parts.iter().filter(is_meant).filter_map(token);
        let first = found.next()?;
        found.all(|other| other.is_at(&first)).then_some(first)
    }

    /// The colours that `text.secondary` has, in any mode.
    pub fn secondary_inks(&self) -> Vec<String> {
        let own = self.parts.iter().filter(|part| part.path.ends_with("palette.text.secondary"));
        let own: Vec<&str> = own.map(|part| part.value.text().unwrap_or_default()).collect();
        if own.is_empty() { &SECONDARY[..] } else { &own }.iter().map(ToString::to_string).collect()
    }
}

/// Whether `other` goes at least as far from `old` as `new` does, on any usual surface.
pub fn goes_as_far(old: &str, new: &str, other: &str) -> bool {
    let Some(colors) =
        [old, new, other].iter().map(|color| evaluate(color, false)).collect::<Option<Vec<_>>>()
    else {
        return false;
    };
    let holds = |sign: f64, grey: u8| {
        let [old, new, other] = [0, 1, 2].map(|at| sign * colors[at].on(Rgb([grey; 3])).luminance());
        old < new && new <= other
    };
    [-1.0, 1.0].into_iter().zip(PAPERS).any(|(sign, greys)| greys.into_iter().all(|grey| holds(sign, grey)))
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
