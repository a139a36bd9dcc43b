//! A lever as a cause, with the sentence that explains it.

use pageglass_page::experiment::Place;
use pageglass_source::notation::number;

use super::lever::{Kind, Lever, Side};
use super::model::{INVERT, Model, Swatch};
use super::remedies::Remedy;
use super::shade::{BLACK, WHITE, is_light_on_dark};
use super::{harm, names, writing};
use crate::diagnose::outcome::Blame;

/// `swatches` are those that it answers for, the worst first.
pub fn blame(model: &Model, lever: Lever, swatches: &[&Swatch], remedy: Option<&Remedy>) -> Blame {
    let worst = swatches[0];
    let least = if swatches.iter().any(|swatch| swatch.pair != worst.pair) { "as little as " } else { "" };
    let declaration = &model.declarations[lever.declaration];
    let (name, pair) = (&declaration.name, worst.pair);
    let side = Side::reading(model, worst, lever.declaration);
    let seen = format!(
        "{least}{}:1 ({} on {}){}",
        harm::ratio(pair),
        pair.ink,
        pair.paper,
        model.themes[lever.theme].in_words()
    );
    let too = if is_light_on_dark(pair) == (side == Side::Ink) { "too dark" } else { "too light" };
    let too =
        if side == Side::Ink && side.step(worst).is_none() { "too close to its background" } else { too };
    let plain = if pair.paper.contrast(WHITE) > pair.paper.contrast(BLACK) { "#fff" } else { "#000" };
    let lacking = |fallback: &str| {
        let proposed = remedy
            .and_then(|remedy| remedy.edits.first()?.changes.first())
            .filter(|(property, _)| property == name);
        let fallback =
            remedy.and_then(|remedy| remedy.changes.first()).map_or(fallback, |change| &change.value);
        Some((name.clone(), proposed.map_or(fallback, |(_, value)| value).to_owned()))
    };
    let token = side
        .links(model, worst)
        .into_iter()
        .find(|link| link.declaration == lever.declaration)
        .and_then(|link| link.token);
    let (mut suspect, mut lacks) = (&declaration.suspect, None);
    let text = if worst.recipe.icon.is_some() { "icon" } else { "text" };
    let some = if worst.recipe.icon.is_some() { "an icon" } else { "text" };
    let why = match (lever.kind, lever.within) {
        _ if !worst.fails() => {
            lacks = lacking(plain).filter(|_| declaration.is_missing);
            format!(
                "this colour has {seen} by the styles, and a stroke, a filter or something that lies on it lowers that"
            )
        }
        (Kind::Opacity, _) => {
            let layer = worst.recipe.layers.iter().find(|layer| layer.fade == Some(lever.declaration));
            format!(
                "an opacity of {} fades the {text} to {seen}",
                number(layer.map_or(1.0, |layer| layer.opacity), 2)
            )
        }
        (Kind::Scrim, _) => {
            lacks = lacking("brightness(0.5)").filter(|_| declaration.is_missing);
            let picture = if worst.recipe.picture.is_some_and(|picture| picture.is_photo) {
                "an image"
            } else {
                "a gradient"
            };
            format!("the {text} is on {picture} with no scrim that is strong enough: {seen}")
        }
        (Kind::Image, _) => {
            lacks = lacking(INVERT).filter(|_| declaration.is_missing);
            format!("the icon is an image with a colour of its own, which has {seen}")
        }
        (_, Some(within)) => {
            (suspect, lacks) = (&model.declarations[within].suspect, lacking(plain));
            let is_inherited = model.place_of(worst, within) == Some(Place::Inside);
            let (outer, inner) = (&suspect.selector, &declaration.suspect.selector);
            let sets = if model.declarations[within].name == "opacity" {
                &format!("fades its {text}")
            } else {
                "sets a background"
            };
            match declaration.is_missing {
                true => format!("{outer} {sets}, and leaves the {text} the browser's own colour: {seen}"),
                false if is_inherited => {
                    format!("{outer} {sets} and no colour, so its {text} inherits that of {inner}: {seen}")
                }
                false => format!("{outer} {sets}, and leaves the {text} the colour of {inner}: {seen}"),
            }
        }
        _ if declaration.is_missing && worst.recipe.icon.is_some() => {
            lacks = lacking("currentColor");
            format!(
                "no rule sets this icon's {name}, and that of its markup does not follow the page: {seen}"
            )
        }
        _ if declaration.is_missing => {
            lacks = lacking(plain);
            format!("no rule sets this text's {name}, and the browser's own has {seen}")
        }
        _ if name.starts_with("--") => {
            let is_unthemed = harm::is_unthemed(model, lever.declaration, lever.theme);
            match writing::block_of(model, lever.theme, suspect)
                .filter(|_| is_unthemed && writing::is_root(suspect))
            {
                Some(block) => {
                    (suspect, lacks) = (block, lacking(plain));
                    format!("this theme gives {name} no value of its own, which leaves {some} at {seen}")
                }
                None if side == Side::Ink => {
                    format!("{name} is {too} for the {text} that it colours: {seen}")
                }
                None => format!("{name} is {too} for the {text} on it: {seen}"),
            }
        }
        _ if name == "background-image" => {
            format!("the text is filled with this background, which has {seen}")
        }
        _ => match (token, side) {
            (Some(token), Side::Ink) if names::is_not_for_text(&token) && worst.recipe.icon.is_none() => {
                format!("{token} is not meant for text that must be read: {seen}")
            }
            (Some(token), _) => format!("{token} is {too} for this use: {seen}"),
            (None, Side::Ink) => format!("the {text}'s colour is {too}: {seen}"),
            (None, Side::Paper) => format!("the background is {too} for the {text} on it: {seen}"),
        },
    };
    Blame { suspect: suspect.clone(), lacks, why }
}
