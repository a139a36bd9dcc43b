//! Which declarations a text's low contrast can be put down to, the likeliest first.

use pageglass_model::artifact::ColorPair;
use pageglass_model::color::Rgb;
use pageglass_page::experiment::{Layer, Paint, Place};
use pageglass_source::is_library;
use pageglass_source::notation::opaque;

use super::chain::{Link, links};
use super::model::{Change, Model, Swatch};
use super::shade::{distance, is_grey, is_light_on_dark, is_yellow, lightness, step_away};
use super::{harm, names};

/// In OKLab. A fill that must move further than this is no longer the colour that was meant.
const MAX_FILL_STEP_OF_LABEL: f64 = 0.32;
const MAX_FILL_STEP_UNDER_LIGHT: f64 = 0.25;
const MAX_FILL_STEP_UNDER_DARK: f64 = 0.15;
/// Under text that is translucent, which is then the greater fault.
const MAX_FILL_STEP_UNDER_VEIL: f64 = 0.08;
/// Beyond these, a fill is a tint of the page, and would vanish into it.
const MID_TONES: std::ops::Range<f64> = 0.3..0.85;
/// A backdrop that varies by less is a texture.
const MAX_TEXTURE_RANGE: f64 = 0.1;
const MIN_OPPOSITE_LIGHTNESS: f64 = 0.5;
const MAX_DARK_BACKDROP: f64 = 0.45;

/// In the order in which they are tried, so that a wider change takes in what it clears.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Opacity,
    /// A token has the wrong value.
    Token,
    /// A rule should use another token.
    Swap,
    /// A colour that mostly passes needs a step too small to see.
    Nudge,
    /// A rule has the wrong value.
    Use,
    /// A colour that mostly passes needs another in one kind of box.
    Context,
    Scrim,
    /// An icon is an image, with a colour of its own.
    Image,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Lever {
    pub kind: Kind,
    pub theme: usize,
    pub declaration: usize,
    /// The declaration that paints or fades that box.
    pub within: Option<usize>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Ink,
    Paper,
}

impl Side {
    pub fn paint(self, swatch: &Swatch) -> Option<&Paint> {
        if self == Self::Ink { Some(&swatch.recipe.ink) } else { swatch.paper().map(|layer| &layer.fill) }
    }

    pub fn links(self, model: &Model, swatch: &Swatch) -> Vec<Link> {
        self.paint(swatch).map_or(Vec::new(), |paint| links(model, swatch.theme, paint.term, paint.is_dark))
    }

    /// Its own colour, and the other side's.
    pub fn of(self, pair: ColorPair) -> [Rgb; 2] {
        if self == Self::Ink { [pair.ink, pair.paper] } else { [pair.paper, pair.ink] }
    }

    /// How far this side alone must move, if it can.
    pub fn step(self, swatch: &Swatch) -> Option<f64> {
        let [own, other] = self.of(swatch.pair);
        step_away(own, other, swatch.limit)
    }

    /// The side that a declaration has a part in.
    pub fn reading(model: &Model, swatch: &Swatch, declaration: usize) -> Self {
        if model.reads_of(&swatch.recipe.ink).contains(&declaration) { Self::Ink } else { Self::Paper }
    }
}

pub fn levers(model: &Model, swatch: &Swatch) -> Vec<Lever> {
    let lever = |kind, declaration| Lever { kind, theme: swatch.theme, declaration, within: None };
    if !swatch.fails() {
        return Vec::from_iter(model.use_of(&swatch.recipe.ink).map(|used| lever(Kind::Use, used)));
    }
    let (ink_step, paper_step) = (Side::Ink.step(swatch), Side::Paper.step(swatch));
    let [ink, paper] = [Side::Ink, Side::Paper].map(|side| on_side(model, swatch, side));
    let unfaded = |declaration| [Change { declaration, value: "1".into(), ..Change::default() }];
    let fades = swatch.recipe.layers.iter().filter_map(|layer| layer.fade);
    let mut levers: Vec<Lever> = fades
        .filter(|&fade| swatch.accepts(model.pair(swatch, &unfaded(fade))))
        .map(|fade| lever(Kind::Opacity, fade))
        .collect();
    if let Some(image) = swatch.image() {
        levers.push(lever(Kind::Image, image));
        return levers;
    }
    if let Some(picture) = swatch.recipe.picture {
        let range = swatch
            .grounds
            .first()
            .zip(swatch.grounds.last())
            .map_or(0.0, |(one, other)| distance(*one, *other));
        let is_even = range < MAX_TEXTURE_RANGE || !picture.is_photo;
        // Light text on a mid-tone was meant to be light, and needs a darker backdrop.
        let has_room = !is_light_on_dark(swatch.pair) || lightness(swatch.pair.paper) < MAX_DARK_BACKDROP;
        let scrim = picture.declaration.map(|declaration| lever(Kind::Scrim, declaration));
        let solid = ColorPair { ink: opaque(swatch.recipe.ink.color), ..swatch.pair };
        let is_too_thin = swatch.recipe.ink.color.alpha() < 1.0 && swatch.accepts(solid);
        let is_lost_icon = swatch.recipe.icon.is_some() && !swatch.is_meant_light();
        match is_too_thin || (is_even && is_lost_icon) || (is_even && has_room && ink_step.is_some()) {
            true => levers.extend(ink),
            // A gradient is the author's own choice of colours, which a scrim would muddy.
            false if !picture.is_photo && swatch.accepts(ColorPair { ink: Rgb([255; 3]), ..swatch.pair }) => {
                levers.extend(ink.into_iter().chain(scrim));
            }
            false => levers.extend(paper.into_iter().filter(|one| one.kind != Kind::Swap).chain(scrim)),
        }
        if !levers.is_empty() {
            return levers;
        }
        // It has a cause all the same.
        return on_side(model, swatch, Side::Ink);
    }
    levers.extend(forgotten_surface(model, swatch).map(|declaration| lever(Kind::Token, declaration)));
    let is_mostly_failing = |side: Side| {
        side.paint(swatch)
            .and_then(|paint| model.use_of(paint))
            .is_some_and(|one| mostly_fails(model, swatch, one))
    };
    let is_paper_wrong =
        match (ink_step, paper_step.filter(|&step| step <= longest_fill_step(swatch)), swatch.paper()) {
            (None, Some(_), Some(_)) => true,
            (Some(ink), Some(paper), Some(layer)) if MID_TONES.contains(&lightness(swatch.pair.paper)) => {
                (paper < ink * 0.8 && !layer.is_large)
                    || (is_mostly_failing(Side::Paper) && !is_mostly_failing(Side::Ink))
            }
            _ => false,
        };
    levers.extend(paper.into_iter().filter(|_| is_paper_wrong).chain(ink));
    levers
}

/// The token of a box that stays as another theme has it, though its text and the page have changed sides.
pub fn forgotten_surface(model: &Model, swatch: &Swatch) -> Option<usize> {
    let (page, last) = (model.page_paper(swatch.theme)?, Side::Paper.links(model, swatch).pop()?);
    let is_token = model.declarations[last.declaration].name.starts_with("--");
    let is_opposite = (lightness(page) - lightness(swatch.pair.paper)).abs() > MIN_OPPOSITE_LIGHTNESS;
    let is_of_the_page = swatch.pair.ink.contrast(page) >= swatch.limit && is_grey(swatch.pair.paper);
    (is_token && is_opposite && is_of_the_page && harm::is_unthemed(model, last.declaration, swatch.theme))
        .then_some(last.declaration)
}

pub fn longest_fill_step(swatch: &Swatch) -> f64 {
    let ColorPair { paper, .. } = swatch.pair;
    let is_label =
        swatch.paper().is_some_and(|layer| !layer.is_large) && !is_grey(paper) && !is_yellow(paper);
    match is_light_on_dark(swatch.pair) {
        _ if swatch.recipe.picture.is_some_and(|picture| picture.is_photo) => 1.0,
        _ if swatch.recipe.ink.color.alpha() < 1.0 => MAX_FILL_STEP_UNDER_VEIL,
        true if is_label => MAX_FILL_STEP_OF_LABEL,
        true => MAX_FILL_STEP_UNDER_LIGHT,
        false => MAX_FILL_STEP_UNDER_DARK,
    }
}

fn on_side(model: &Model, swatch: &Swatch, side: Side) -> Vec<Lever> {
    let lever =
        |kind, link: &Link| Lever { kind, theme: swatch.theme, declaration: link.declaration, within: None };
    let mut links = side.links(model, swatch);
    // Where an alpha is to blame, the tokens behind it are not.
    let is_to_blame = |link: &Link| {
        let opaque =
            [Change { declaration: link.declaration, value: link.with_alpha(1.0), ..Change::default() }];
        link.alpha().is_some() && swatch.accepts(model.pair(swatch, &opaque))
    };
    links.truncate(links.iter().position(is_to_blame).map_or(links.len(), |at| at + 1));
    // A component's property stands for the declaration that reads it, which all its variants share.
    let own = links.iter().skip(1).take_while(|link| model.is_of_component(link.declaration)).count();
    links.drain(..own);
    let (Some(used), Some(last)) = (links.first(), links.last()) else { return Vec::new() };
    let may_change = |link: &Link| {
        let name = &model.declarations[link.declaration].name;
        !name.starts_with("--")
            || !(names::is_of_palette(name) || (side == Side::Ink && names::is_not_for_text(name)))
    };
    // A rule for all links or all text is right if it suits the page, however little of it this page has there.
    let suits_the_page = |paper: Rgb| swatch.recipe.ink.color.on(paper).contrast(paper) >= swatch.limit;
    let is_right_elsewhere = side == Side::Ink
        && !model.declarations[used.declaration].suspect.selector.contains(['.', '#', '['])
        && context_of(model, swatch).is_some()
        && model.page_paper(swatch.theme).is_some_and(suits_the_page);
    let is_wrong = |link: &Link| {
        !is_right_elsewhere && (swatch.recipe.is_code || mostly_fails(model, swatch, link.declaration))
    };
    // Behind a token that is not meant for this, nothing is wrong either.
    let tokens = links[1..].iter().take_while(|link| may_change(link));
    let wrong: Vec<&Link> = tokens.filter(|link| is_wrong(link)).collect();
    let mut levers: Vec<Lever> = wrong.iter().rev().map(|link| lever(Kind::Token, link)).collect();
    let is_apart = |&within: &usize| own == 0 || model.place_of(swatch, within) == Some(Place::Outside);
    let context = context_of(model, swatch).filter(|_| side == Side::Ink).filter(is_apart);
    // The colour of a drawing is its own, and does not come from the box that paints behind it.
    let context =
        context.filter(|_| swatch.recipe.icon.is_none() || !model.declarations[used.declaration].is_missing);
    let is_use_wrong =
        context.is_none() || (is_wrong(used) && !model.declarations[used.declaration].is_missing);
    if is_use_wrong {
        // A library's token cannot be edited, and it has other helpers.
        let at = if is_of_library(model, used.declaration, &links) { 0 } else { levers.len() };
        levers.insert(at, lever(Kind::Swap, used));
    }
    if wrong.is_empty() && links.iter().all(may_change) && (links.len() > 1 || !is_use_wrong) {
        levers.push(lever(Kind::Nudge, last));
    }
    if is_use_wrong {
        levers.push(lever(Kind::Use, used));
    }
    levers.extend(context.map(|within| Lever { within: Some(within), ..lever(Kind::Context, used) }));
    levers
}

/// Whether it is a helper class that reads a token of the library that it comes with.
pub fn is_of_library(model: &Model, used: usize, links: &[Link]) -> bool {
    let sheet = links
        .get(1..)
        .and_then(<[Link]>::last)
        .and_then(|last| model.declarations[last.declaration].suspect.sheet.as_ref());
    model.declarations[used].suspect.utility.is_some()
        && sheet.is_some_and(|sheet| is_library(sheet) || sheet.contains(".min."))
}

/// What paints the text's own box, or else what fades or paints one around it.
fn context_of(model: &Model, swatch: &Swatch) -> Option<usize> {
    let layers = || swatch.recipe.layers.iter().filter(|layer| layer.place != Place::Page);
    let painter = |layer: &Layer| model.use_of(&layer.fill);
    let (own, around): (Vec<&Layer>, Vec<&Layer>) = layers().partition(|layer| layer.place == Place::Same);
    let picture = swatch.recipe.picture.filter(|picture| picture.place != Place::Page);
    let fade = || around.iter().find_map(|layer| layer.fade);
    own.into_iter()
        .find_map(painter)
        .or_else(fade)
        .or_else(|| layers().find_map(painter))
        .or(picture.and_then(|picture| picture.declaration))
}

/// Whether at least half of the text that it colours, or is right behind, fails: by its kinds or by its elements.
/// Icons need less, and so say nothing for a colour of text.
fn mostly_fails(model: &Model, like: &Swatch, declaration: usize) -> bool {
    let is_user = |swatch: &&Swatch| {
        let mut paints = [Side::Ink, Side::Paper].into_iter().filter_map(|side| side.paint(swatch));
        swatch.theme == like.theme
            && (swatch.recipe.icon.is_none() || like.recipe.icon.is_some())
            && paints.any(|paint| model.reads_of(paint).contains(&declaration))
    };
    let (mut kinds, mut elements) = (0, 0);
    for swatch in model.swatches.iter().filter(is_user) {
        let sign = if swatch.fails() { 1 } else { -1 };
        (kinds, elements) = (kinds + sign, elements + sign * swatch.nodes.len() as i64);
    }
    kinds > 0 || elements >= 0
}
