//! Works out the contrast of any text of the page, in any of its themes, with some declarations changed.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use pageglass_model::artifact::ColorPair;
use pageglass_model::color::{Rgb, Rgba};
use pageglass_page::experiment::{ColorDeclaration, Layer, Mark, Paint, Place, Recipe, Term};
use pageglass_source::Vocabulary;
use pageglass_source::notation::{call, evaluate, opaque, parts, share};

use super::shade::is_light_on_dark;

/// A value may read the same token many times over, at each of several levels.
const MAX_SUBSTITUTIONS: usize = 64;
const MAX_COMPONENT_READERS: usize = 4;
/// For what the browser rounds differently.
pub const FLAT_MARGIN: f64 = 0.02;
pub const PIXEL_MARGIN: f64 = 0.1;
/// The filter that turns a dark image light, and a light one dark.
pub const INVERT: &str = "invert(1)";

#[derive(Debug, Clone, Default)]
pub struct Theme {
    /// How it is switched on. The first theme is the one that the page was loaded in, and has neither.
    pub scheme: Option<&'static str>,
    pub mark: Option<Mark>,
    /// How a rule is limited to it.
    pub selector: Option<String>,
    pub query: Option<String>,
    pub is_dark: bool,
    pub tokens: HashMap<String, usize>,
}

impl Theme {
    /// As the end of a sentence.
    pub fn in_words(&self) -> String {
        match (&self.mark, self.scheme) {
            (Some(mark), _) => format!(" under {}", mark.selector),
            (_, Some(scheme)) => format!(" in {scheme} mode"),
            _ => String::new(),
        }
    }
}

/// All the text of one theme that is painted in one way.
#[derive(Debug, Clone)]
pub struct Swatch {
    pub theme: usize,
    pub recipe: Recipe,
    pub nodes: Vec<u32>,
    /// What is behind its layers, at its darkest and its lightest.
    pub grounds: Vec<Rgb>,
    pub limit: f64,
    pub margin: f64,
    /// Every declaration that has a part in it.
    pub reads: Vec<usize>,
    /// Its worst pair, as the page is.
    pub pair: ColorPair,
}

impl Swatch {
    pub fn fails(&self) -> bool {
        self.pair.contrast() < self.limit
    }

    /// With less contrast than this even when it is opaque, light text may be on a pale background by mistake.
    pub fn is_meant_light(&self) -> bool {
        is_light_on_dark(self.pair) && opaque(self.recipe.ink.color).contrast(self.pair.paper) > 1.8
    }

    /// The declaration that answers for an icon which is an image.
    pub fn image(&self) -> Option<usize> {
        self.recipe.icon.as_ref()?.image
    }

    /// The nearest background.
    pub fn paper(&self) -> Option<&Layer> {
        self.recipe.layers.iter().find(|layer| layer.fill.color.alpha() > 0.0)
    }

    /// Whether a fix may leave it with this pair.
    pub fn accepts(&self, pair: ColorPair) -> bool {
        pair.contrast() >= self.limit + self.margin && pair.colorblind_loss(self.limit).is_none()
    }
}

/// Another value for a declaration. For a picture's, it is the colour of a scrim.
#[derive(Debug, Clone, Default)]
pub struct Change {
    pub declaration: usize,
    pub value: String,
    /// The themes that keep the old value.
    pub spares: Vec<usize>,
    /// It holds only for text in a box that this declaration paints or fades.
    pub within: Option<usize>,
}

#[derive(Default)]
pub struct Model {
    pub declarations: Vec<ColorDeclaration>,
    pub terms: Vec<Term>,
    pub themes: Vec<Theme>,
    pub swatches: Vec<Swatch>,
    pub vocabulary: Arc<Vocabulary>,
    /// For each term, its declaration and those of all that it reads.
    term_reads: Vec<Vec<usize>>,
}

/// Paints `top` on the layers, and those on the ground.
pub fn flatten(top: Rgba, layers: &[(Rgba, f64)], ground: Rgb) -> Rgb {
    layers.iter().fold(top, |above, &(fill, opacity)| above.over(fill).faded(opacity)).on(ground)
}

pub fn worst_pair(
    ink: Rgba,
    layers: &[(Rgba, f64)],
    grounds: impl Iterator<Item = Rgb>,
) -> Option<ColorPair> {
    let pair =
        |ground| ColorPair { ink: flatten(ink, layers, ground), paper: flatten(Rgba::CLEAR, layers, ground) };
    grounds.map(pair).min_by(|one, other| one.contrast().total_cmp(&other.contrast()))
}

impl Model {
    /// What most of a theme's text has right behind it, where that is the page itself.
    pub fn page_paper(&self, theme: usize) -> Option<Rgb> {
        let is_on_page = |swatch: &&Swatch| {
            swatch.theme == theme
                && swatch.recipe.picture.is_none()
                && swatch.paper().is_none_or(|layer| layer.place == Place::Page)
        };
        self.swatches
            .iter()
            .filter(is_on_page)
            .max_by_key(|swatch| swatch.nodes.len())
            .map(|swatch| swatch.pair.paper)
    }

    /// Each comes after those that it reads.
    pub fn add_terms(&mut self, terms: Vec<Term>) {
        for term in terms {
            let inner = term.variables.iter().flat_map(|(_, inner)| &self.term_reads[*inner]);
            let mut reads: Vec<usize> = inner.copied().chain([term.declaration]).collect();
            reads.sort_unstable();
            reads.dedup();
            self.term_reads.push(reads);
            self.terms.push(term);
        }
    }

    pub fn reads_of(&self, paint: &Paint) -> &[usize] {
        paint.term.map_or(&[], |term| &self.term_reads[term])
    }

    /// The declaration that is on the element itself.
    pub fn use_of(&self, paint: &Paint) -> Option<usize> {
        paint.term.map(|term| self.terms[term].declaration)
    }

    /// The value that gives this property the colour of the text around it.
    pub fn keyword_for_current(&self, declaration: usize) -> &'static str {
        if self.declarations[declaration].name == "color" { "inherit" } else { "currentColor" }
    }

    /// Where the box is that this declaration's rule paints or fades, if the text is in one.
    pub fn place_of(&self, swatch: &Swatch, declaration: usize) -> Option<Place> {
        let outer = &self.declarations[declaration].suspect;
        let is_in_rule = |one: Option<usize>| {
            one.is_some_and(|one| {
                one == declaration
                    || (!outer.is_attribute
                        && outer.utility.is_none()
                        && self.declarations[one].suspect.order == outer.order)
            })
        };
        let is_its = |layer: &&Layer| is_in_rule(layer.fade) || is_in_rule(self.use_of(&layer.fill));
        let picture = swatch.recipe.picture.filter(|picture| is_in_rule(picture.declaration));
        swatch
            .recipe
            .layers
            .iter()
            .find(is_its)
            .map(|layer| layer.place)
            .or(picture.map(|picture| picture.place))
    }

    /// Whether it is a property of one kind of box, as `--btn-color` is, and no colour of the whole page.
    pub fn is_of_component(&self, declaration: usize) -> bool {
        let ColorDeclaration { name, readers, suspect, .. } = &self.declarations[declaration];
        let is_of_page = self.themes.iter().any(|theme| theme.tokens.contains_key(name));
        name.starts_with("--") && *readers <= MAX_COMPONENT_READERS && !is_of_page && !suspect.is_attribute
    }

    pub fn touches(&self, change: &Change, swatch: &Swatch) -> bool {
        swatch.reads.contains(&change.declaration)
            && !change.spares.contains(&swatch.theme)
            && change.within.is_none_or(|within| self.place_of(swatch, within).is_some())
    }

    /// Its worst pair with these changes.
    pub fn pair(&self, swatch: &Swatch, changes: &[Change]) -> ColorPair {
        if !changes.iter().any(|change| self.touches(change, swatch)) {
            return swatch.pair;
        }
        // A changed value may read a token that the text did not read before.
        let holds = |change: &&Change| match change.within {
            Some(_) => self.touches(change, swatch),
            None => !change.spares.contains(&swatch.theme),
        };
        let reader =
            Reader { model: self, theme: swatch.theme, changes: changes.iter().filter(holds).collect() };
        let Recipe { ink, layers, picture, icon, .. } = &swatch.recipe;
        let follows_text = |&used: &usize| reader.changed(used) == Some(self.keyword_for_current(used));
        let ink = match icon {
            Some(_) if swatch.image().is_some_and(|image| reader.changed(image) == Some(INVERT)) => {
                let [red, green, blue, alpha] = ink.color.0;
                Rgba([255.0 - red, 255.0 - green, 255.0 - blue, alpha])
            }
            Some(icon) if self.use_of(ink).as_ref().is_some_and(follows_text) => reader.paint(&icon.current),
            _ => reader.paint(ink),
        };
        let opacity = |layer: &Layer| share(reader.changed(layer.fade?)?);
        let layers: Vec<_> = layers
            .iter()
            .map(|layer| (reader.paint(&layer.fill), opacity(layer).unwrap_or(layer.opacity)))
            .collect();
        let scrim = picture.and_then(|picture| evaluate(reader.changed(picture.declaration?)?, false));
        let grounds = swatch.grounds.iter().map(|&ground| scrim.map_or(ground, |scrim| scrim.on(ground)));
        worst_pair(ink, &layers, grounds).unwrap_or(swatch.pair)
    }

    pub fn reader(&self, theme: usize) -> Reader<'_> {
        Reader { model: self, theme, changes: Vec::new() }
    }
}

/// Reads values as the browser would in one theme.
pub struct Reader<'a> {
    model: &'a Model,
    theme: usize,
    changes: Vec<&'a Change>,
}

impl Reader<'_> {
    fn changed(&self, declaration: usize) -> Option<&str> {
        self.changes
            .iter()
            .rfind(|change| change.declaration == declaration)
            .map(|change| change.value.as_str())
    }

    fn value(&self, term: usize) -> &str {
        let declaration = self.model.terms[term].declaration;
        self.changed(declaration).unwrap_or(&self.model.declarations[declaration].value)
    }

    /// The term of a custom property, where `term` reads it.
    pub fn variable(&self, term: usize, name: &str) -> Option<usize> {
        let own = self.model.terms[term].variables.iter().find(|(one, _)| one == name).map(|(_, term)| *term);
        own.or_else(|| self.model.themes[self.theme].tokens.get(name).copied())
    }

    /// `text`, which is in `term`, with no `var()` left.
    pub fn expand(&self, term: usize, text: &str) -> Option<String> {
        self.substitute(term, text, &mut { MAX_SUBSTITUTIONS })
    }

    fn substitute(&self, term: usize, mut text: &str, left: &mut usize) -> Option<String> {
        let mut expanded = String::new();
        while let Some(start) = text.find("var(") {
            *left = left.checked_sub(1)?;
            let end = start + call_length(&text[start..])?;
            let (name, fallback) = variable_in(text, start..end)?;
            expanded += &text[..start];
            expanded += &match self.variable(term, name) {
                Some(inner) => self.substitute(inner, self.value(inner), left)?,
                None => self.substitute(term, &text[fallback?], left)?,
            };
            text = &text[end..];
        }
        Some(expanded + text)
    }

    /// A `background` has other words beside its colour.
    pub fn color(&self, term: usize, is_dark: bool) -> Option<Rgba> {
        let text = self.expand(term, self.value(term))?;
        parts(&text, 0..text.len(), " ").into_iter().rev().find_map(|word| evaluate(&text[word], is_dark))
    }

    fn paint(&self, paint: &Paint) -> Rgba {
        let is_changed = self.model.reads_of(paint).iter().any(|&read| self.changed(read).is_some());
        paint
            .term
            .filter(|_| is_changed)
            .and_then(|term| self.color(term, paint.is_dark))
            .unwrap_or(paint.color)
    }
}

/// Up to the bracket that closes the first one.
fn call_length(text: &str) -> Option<usize> {
    let mut depth = 0;
    let closes = |byte: u8| {
        depth += i32::from(byte == b'(') - i32::from(byte == b')');
        byte == b')' && depth == 0
    };
    text.bytes().position(closes).map(|at| at + 1)
}

/// If `text[within]` is a `var()`: its name, and where its fallback is.
pub fn variable_in(text: &str, within: Range<usize>) -> Option<(&str, Option<Range<usize>>)> {
    let (_, arguments) = call(text, within).filter(|(name, _)| name == "var")?;
    let parts = parts(text, arguments, ",");
    let fallback = parts.get(1).zip(parts.last()).map(|(first, last)| first.start..last.end);
    Some((&text[parts.first()?.clone()], fallback))
}
