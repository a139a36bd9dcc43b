//! `sx`'s values for each of the theme's breakpoints, such as `{ xs: "column", md: "row" }`.

use pageglass_model::media;
use pageglass_syntax::{Expr, Kind, Property};

use super::{Notation, Theme};

/// Each value with the width from which it holds. None if it is no responsive value.
pub fn steps_of<'a>(value: &'a Expr, notation: &Notation) -> Option<Vec<(u32, &'a Expr)>> {
    let breakpoints = &notation.theme()?.breakpoints;
    match &value.kind {
        Kind::Object(properties) if !properties.is_empty() => {
            let step = |one: &'a Property| {
                let (_, from) = breakpoints.iter().find(|(name, _)| Some(&**name) == one.name())?;
                Some((*from, &one.value))
            };
            properties.iter().map(step).collect()
        }
        Kind::Array(items) => {
            let steps = breakpoints.iter().zip(items).map(|((_, from), item)| (*from, item));
            Some(steps.filter(|(_, item)| item.kind != Kind::Other).collect())
        }
        _ => None,
    }
}

/// A query that the theme has a breakpoint for.
#[derive(Clone, Copy)]
pub enum Side {
    Below(u32),
    From(u32),
}

impl Side {
    pub fn of(query: &str, theme: &Theme) -> Option<Self> {
        let boundary = *media::boundaries(query).first().filter(|_| query.matches('(').count() == 1)?;
        theme.breakpoints.iter().find(|(_, from)| *from == boundary)?;
        let is_below = query.contains("max-width") || query.contains("width <");
        Some(if is_below { Self::Below(boundary) } else { Self::From(boundary) })
    }
}

/// Written values, each from a width on.
pub struct Steps(pub Vec<(u32, String)>);

impl Steps {
    pub fn set(&mut self, from: u32, value: String) {
        self.0.retain(|(own, _)| *own != from);
        self.0.push((from, value));
        self.0.sort();
    }

    /// As a rule would that follows that of the step `from`. False if it is not known what holds past its end.
    pub fn set_on(&mut self, side: Side, from: u32, value: String, otherwise: Option<String>) -> bool {
        match side {
            Side::From(start) if start <= from => self.set(from, value),
            Side::From(start) => self.set(start, value),
            Side::Below(end) => {
                if self.0.iter().all(|(own, _)| *own <= from || *own > end) {
                    let old = self.0.iter().rfind(|(own, _)| *own <= from).map(|(_, old)| old.clone());
                    let Some(old) = old.or(otherwise) else { return false };
                    self.set(end, old);
                }
                self.set(from, value);
            }
        }
        true
    }

    pub fn spelt(&self, theme: &Theme) -> Option<String> {
        if let [(0, only)] = &self.0[..] {
            return Some(only.clone());
        }
        let spelt = |(from, value): &(u32, String)| {
            let (name, _) = theme.breakpoints.iter().find(|(_, own)| own == from)?;
            Some(format!("{name}: {value}"))
        };
        Some(format!("{{ {} }}", self.0.iter().map(spelt).collect::<Option<Vec<_>>>()?.join(", ")))
    }
}
