//! The values that would give some text enough contrast: another token, another shade, or a mix.

use pageglass_model::artifact::ColorPair;
use pageglass_model::color::{Rgb, Rgba};
use pageglass_source::notation::{number, opaque, share};

use super::chain::Link;
use super::lever::Side;
use super::model::{Change, Model, Swatch};
use super::names;
use super::shade::{
    BLACK, STEPS, WHITE, distance, first, has_same_hue, is_grey, is_light_on_dark, lightened, lightness,
};

/// An alpha or a share is a multiple of 5%.
const TWENTIETHS: usize = 20;
/// How much further than it must a colour may go, so as to be a token. Further if it must be one.
const TOKEN_SLACK: f64 = 0.05;
const NEEDED_TOKEN_SLACK: f64 = 0.14;
const MAX_DARK_INK: f64 = 0.4;
/// In twentieths. A gradient is a part of the design, and under more it would be another.
const MAX_PHOTO_SCRIM: usize = 14;
const MAX_GRADIENT_SCRIM: usize = 8;

/// Some failing text, and the declaration that is to clear it.
pub struct Search<'a> {
    pub model: &'a Model,
    /// The worst is the first.
    pub swatches: &'a [&'a Swatch],
    pub side: Side,
    pub declaration: usize,
    pub within: Option<usize>,
}

impl Search<'_> {
    pub fn lead(&self) -> &Swatch {
        self.swatches[0]
    }

    pub fn pair(&self, swatch: &Swatch, value: &str) -> ColorPair {
        let change = Change {
            declaration: self.declaration,
            value: value.into(),
            within: self.within,
            spares: Vec::new(),
        };
        self.model.pair(swatch, &[change])
    }

    pub fn clears(&self, value: &str) -> bool {
        self.swatches.iter().all(|swatch| swatch.accepts(self.pair(swatch, value)))
    }

    /// How different the worst text looks with it.
    pub fn step(&self, value: &str) -> f64 {
        let (old, new) = (self.lead().pair, self.pair(self.lead(), value));
        distance(old.ink, new.ink).max(distance(old.paper, new.paper))
    }

    /// Whether light text on dark becomes dark on light, or the other way round.
    pub fn turns(&self, value: &str) -> bool {
        self.is_stranded()
            || is_light_on_dark(self.lead().pair) != is_light_on_dark(self.pair(self.lead(), value))
    }

    /// Ink for a light page, on a dark one that happens to be darker still. Or ink for a dark page, in a white box.
    fn is_stranded(&self) -> bool {
        let pair = self.lead().pair;
        let is_astray = match is_light_on_dark(pair) {
            true => lightness(pair.ink) < MAX_DARK_INK,
            false => {
                let page = self.model.page_paper(self.lead().theme);
                self.within.is_some() && page.is_some_and(|page| lightness(page) < MAX_DARK_INK)
            }
        };
        self.side == Side::Ink
            && is_grey(pair.ink)
            && is_astray
            && self.lead().recipe.ink.color.alpha() == 1.0
    }

    /// Only text can, and only if it has no other way.
    pub fn may_turn(&self) -> bool {
        let has_no_room = self.side == Side::Ink && self.side.step(self.lead()).is_none();
        self.is_stranded()
            || (has_no_room && !self.lead().is_meant_light() && self.lead().recipe.picture.is_none())
    }

    fn least(&self, last: usize, value: impl Fn(usize) -> String) -> Option<String> {
        first(last, |at| self.clears(&value(at))).map(value)
    }

    fn nearest(&self, values: impl Iterator<Item = String>) -> Option<String> {
        let allowed = values.filter(|value| !self.turns(value) || self.may_turn());
        allowed
            .map(|value| (self.step(&value), value))
            .min_by(|one, other| one.0.total_cmp(&other.0))
            .map(|(_, value)| value)
    }

    /// The least multiple of 5% above `old` that will do.
    fn raised(&self, old: f64, value: impl Fn(f64) -> String) -> Option<String> {
        let start = ((old * TWENTIETHS as f64 + 1e-6) as usize).min(TWENTIETHS);
        self.least(TWENTIETHS - start, |at| value((start + at) as f64 / TWENTIETHS as f64))
    }

    pub fn opacity(&self, written: &str) -> Option<String> {
        self.raised(share(written)?, |opacity| number(opacity, 2))
    }

    /// Whether a scrim must be dark, and the least alpha that will do.
    pub fn scrim(&self) -> Option<(bool, f64)> {
        let is_dark = self.lead().pair.ink.contrast(BLACK) > self.lead().pair.ink.contrast(WHITE);
        let alpha = |at: usize| at as f64 / TWENTIETHS as f64;
        let is_photo = self.lead().recipe.picture.is_some_and(|picture| picture.is_photo);
        first(if is_photo { MAX_PHOTO_SCRIM } else { MAX_GRADIENT_SCRIM }, |at| {
            self.clears(&scrim_color(is_dark, alpha(at)))
        })
        .map(|at| (is_dark, alpha(at)))
    }

    /// The least change to what the link itself writes out: its alpha, or else its lightness.
    pub fn shade(&self, link: &Link) -> Option<String> {
        if let Some(value) = link.alpha().and_then(|alpha| self.raised(alpha, |alpha| link.with_alpha(alpha)))
        {
            return Some(value);
        }
        let color = link.color.filter(|_| link.token.is_none())?;
        let solid = Rgba::from(opaque(color));
        let thicker = self.raised(color.alpha(), |alpha| link.with_color(solid.faded(alpha)));
        let shades = |color: Rgba| {
            let shade = move |sign: f64, at: usize| {
                link.with_color(lightened(color, sign * at as f64 / STEPS as f64))
            };
            self.nearest([-1.0, 1.0].into_iter().filter_map(|sign| self.least(STEPS, |at| shade(sign, at))))
        };
        let value =
            thicker.or_else(|| shades(color)).or_else(|| shades(solid).filter(|_| color.alpha() < 1.0))?;
        // Grey that only just passes is no answer to black on black.
        match self.turns(&value) && is_grey(opaque(color)) {
            true => self.plain(|plain| link.with_color(plain)),
            false => Some(value),
        }
    }

    /// White or black, for text that is on the wrong side of its background.
    pub fn plain(&self, value: impl Fn(Rgba) -> String) -> Option<String> {
        let values = [WHITE, BLACK].into_iter().map(|plain| value(plain.into()));
        self.nearest(values.filter(|value| self.turns(value) && self.clears(value)))
    }

    /// A token's own shade, where it has none by name.
    pub fn mix(&self, link: &Link) -> Option<String> {
        let token = &link.value[link.span.clone()];
        let is_whole = link.token.is_some() && link.function.is_none() && !link.value.contains("color-mix");
        let mixed = |with: &str, at: usize| {
            link.with(&format!("color-mix(in srgb, {token} {}%, {with})", 100 - at * 5))
        };
        let mixes = ["black", "white"].into_iter().filter(|_| is_whole);
        self.nearest(mixes.filter_map(|with| self.least(TWENTIETHS / 2, |at| mixed(with, at))))
    }

    /// Text that was grey becomes the strongest there is, by a token for text if there is one.
    pub fn rank_as_turned(&self, name: &str, ink: Rgb) -> f64 {
        let step = distance(self.lead().pair.ink, ink);
        if is_grey(ink) { -step - if names::is_for_text(name) { 0.3 } else { 0.0 } } else { step }
    }

    /// The project's tokens that could stand in the link, the nearest first.
    pub fn tokens(&self, link: &Link) -> Vec<String> {
        let (lead, old) = (self.lead(), link.token.as_deref());
        if lead.recipe.is_code || link.color.is_none() {
            return Vec::new();
        }
        let is_needed = old.is_some_and(|name| names::is_of_palette(name) || names::is_not_for_text(name));
        let needed = self.swatches.iter().filter_map(|swatch| self.side.step(swatch)).fold(0.0, f64::max);
        let furthest = needed + if is_needed { NEEDED_TOKEN_SLACK } else { TOKEN_SLACK };
        let (theme, reader) = (&self.model.themes[lead.theme], self.model.reader(lead.theme));
        let fits = |name: &str, term: usize| {
            let is_sibling = old.is_some_and(|old| names::is_sibling(old, name));
            // A token's colour, written out with an alpha.
            let is_its_source = || {
                let faint = link.color.filter(|color| color.alpha() < 1.0 && old.is_none());
                faint.is_some_and(|faint| reader.color(term, theme.is_dark) == Some(opaque(faint).into()))
            };
            // Tailwind's own, which a project that writes a colour out does not read by name.
            let is_stock = old.is_none()
                && name.starts_with("--color-")
                && names::is_of_palette(name)
                && self.model.vocabulary.is_open();
            !names::is_for_a_state(name)
                && !is_stock
                && match self.side {
                    Side::Ink => {
                        !names::is_not_for_text(name)
                            && (is_sibling || names::is_general(name) || is_its_source())
                    }
                    Side::Paper => is_sibling,
                }
        };
        let mut found: Vec<(f64, &String, String)> = Vec::new();
        for (name, _) in theme.tokens.iter().filter(|(name, term)| fits(name, **term)) {
            let value = link.with(&format!("var({name})"));
            let ([was, _], [is, _]) = (self.side.of(lead.pair), self.side.of(self.pair(lead, &value)));
            if !has_same_hue(was, is) || !self.clears(&value) {
                continue;
            }
            let stranger = if old.is_some_and(|old| names::is_sibling(old, name)) { 0.0 } else { 0.03 };
            match self.turns(&value) {
                true if self.may_turn() => found.push((self.rank_as_turned(name, is), name, value)),
                false if distance(was, is) <= furthest => {
                    found.push((distance(was, is) + stranger, name, value))
                }
                _ => {}
            }
        }
        found.sort_by(|one, other| {
            one.0.total_cmp(&other.0).then((one.1.len(), one.1).cmp(&(other.1.len(), other.1)))
        });
        found.into_iter().map(|(.., value)| value).take(3).collect()
    }
}

pub fn scrim_color(is_dark: bool, alpha: f64) -> String {
    format!("rgba({0}, {0}, {0}, {1})", if is_dark { 0 } else { 255 }, number(alpha, 2))
}
