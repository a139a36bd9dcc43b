//! Styles that are written on a tag or with its component, and that a library merges into one rule as it runs.

mod content;
mod inline;
mod layers;
mod notation;
mod objects;
mod reader;
mod responsive;
mod site;
#[cfg(test)]
mod tests;
mod theme;
mod token;
mod wanted;

use std::ops::Range;
use std::sync::Arc;

pub use content::{generated_like, inline_like};
pub use inline::inline_rules;
pub use layers::rules_of;
pub use notation::Notation;
use pageglass_model::media;
use pageglass_syntax::Expr;
pub use site::Site;
pub use theme::Theme;
pub use token::{Token, recolouring};
pub use wanted::Wanted;

use crate::css::{self, Block, Declaration};
use crate::notation::is_same_color;
use crate::parsed::{Parsed, TagAt};

/// Stands for a selector or a query that a script works out.
const COMPUTED: &str = "$$";

/// Declarations that are written together.
#[derive(Clone)]
pub struct Rule {
    parsed: Arc<Parsed>,
    start: usize,
    /// Its selector, with `&` for the component.
    nesting: String,
    conditions: Vec<String>,
    settings: Vec<Setting>,
    body: Body,
    /// It applies under no condition and in every variant.
    is_certain: bool,
    /// It is the theme's, and so gets no declaration that one element lacks.
    is_shared: bool,
}

#[derive(Clone)]
enum Body {
    Css(Block),
    /// With the attribute that it is the whole value of.
    Object(Expr, Notation, Option<Range<usize>>),
    /// Attributes that each set a property, such as Stack's `direction` and Svelte's `style:top`.
    Props(TagAt, Notation),
}

/// One value of one property.
#[derive(Clone)]
struct Setting {
    property: String,
    /// As CSS. None if it is not known without running the app.
    value: Option<String>,
    written: Range<usize>,
    /// Where its line is given.
    start: usize,
    /// The width from which a responsive value holds.
    from: Option<u32>,
    is_certain: bool,
    entry: Option<Entry>,
    /// The constant that it names.
    token: Option<Token>,
}

/// A key of an object or an attribute, with its value.
#[derive(Clone, PartialEq)]
struct Entry {
    key: String,
    span: Range<usize>,
    value: Expr,
}

impl Setting {
    fn sets(&self, property: &str) -> bool {
        self.property == property
            || css::is_shorthand_of(&self.property, property)
            || css::is_shorthand_of(property, &self.property)
    }

    /// None where that cannot be told.
    fn agrees_with(&self, served: &Declaration) -> Option<bool> {
        let value = self.value.as_ref()?;
        if let Some(is_same) = is_same_color(value, &served.value) {
            return Some(is_same);
        }
        let is_same = css::value_skeleton(value) == css::value_skeleton(&served.value);
        // A browser spells out shorthands and works out sums.
        let is_respelt = value.contains([' ', '(']) || served.value.contains(' ');
        (is_same || (self.property == served.property && !is_respelt)).then_some(is_same)
    }
}

/// The width from which `(min-width: …)` holds, if that is the only condition.
fn start_of(conditions: &[String]) -> Option<u32> {
    let [only] = conditions else { return None };
    let is_plain = only.contains("min-width") && only.matches('(').count() == 1;
    media::boundaries(only).first().copied().filter(|_| is_plain)
}
