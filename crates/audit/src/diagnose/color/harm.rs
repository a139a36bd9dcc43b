//! What some changes would do to the rest of the page, by calculation.

use pageglass_model::artifact::ColorPair;

use super::model::{Change, Model, Swatch};
use super::shade::{distance, is_light_on_dark};
use super::writing::is_variant;

/// In OKLab.
const MIN_SYNTAX_DISTANCE: f64 = 0.03;
const MAX_UNASKED_REPAINT: f64 = 0.05;

fn is_harmed(swatch: &Swatch, now: ColorPair) -> bool {
    let was_safe = !swatch.fails() && swatch.pair.colorblind_loss(swatch.limit).is_none();
    now.contrast() < swatch.limit.min(swatch.pair.contrast() - 0.005)
        || (was_safe && now.colorblind_loss(swatch.limit).is_some())
}

fn touched<'a>(model: &'a Model, changes: &'a [Change]) -> impl Iterator<Item = &'a Swatch> {
    model.swatches.iter().filter(|swatch| changes.iter().any(|change| model.touches(change, swatch)))
}

pub fn themes_harmed(model: &Model, changes: &[Change]) -> Vec<usize> {
    let harmed = touched(model, changes).filter(|swatch| is_harmed(swatch, model.pair(swatch, changes)));
    let mut themes: Vec<usize> = harmed.map(|swatch| swatch.theme).collect();
    themes.sort_unstable();
    themes.dedup();
    themes
}

/// Whether this theme merely takes over a value that is right in another.
pub fn is_unthemed(model: &Model, declaration: usize, theme: usize) -> bool {
    is_variant(model, theme, &model.declarations[declaration].suspect)
        && !model.declarations[declaration].value.contains("light-dark(")
        && model
            .swatches
            .iter()
            .any(|swatch| swatch.theme != theme && !swatch.fails() && swatch.reads.contains(&declaration))
}

/// Why the changes will not do for these swatches, alone or on top of the `earlier` ones.
pub fn objection(
    model: &Model,
    swatches: &[&Swatch],
    changes: &[Change],
    earlier: &[Change],
) -> Option<String> {
    let all = [earlier, changes].concat();
    if changes
        .iter()
        .any(|new| earlier.iter().any(|old| (old.declaration, old.within) == (new.declaration, new.within)))
    {
        return Some("another fix changes the same declaration".into());
    }
    let stays = |swatch: &&Swatch| {
        [changes, &all].iter().any(|changes| model.pair(swatch, changes).contrast() < swatch.limit)
    };
    if swatches.iter().any(stays) {
        return Some("no one value clears all of this text".into());
    }
    // An earlier fix may have given some text the token that this one changes.
    let reaching: Vec<Change> =
        earlier.iter().filter(|old| old.value.contains("var(")).chain(changes).cloned().collect();
    for swatch in touched(model, &reaching) {
        let (alone, together) = (model.pair(swatch, changes), model.pair(swatch, &all));
        let is_undone =
            together.contrast() < swatch.limit && model.pair(swatch, earlier).contrast() >= swatch.limit;
        if let Some(now) = [alone, together]
            .into_iter()
            .find(|&now| is_harmed(swatch, now))
            .or(is_undone.then_some(together))
        {
            let (ratio, theme) = (ratio(now), model.themes[swatch.theme].in_words());
            return Some(format!(
                "a value that clears it leaves other text at {ratio}:1 ({} on {}){theme}",
                now.ink, now.paper
            ));
        }
    }
    turns_labels(model, changes)
        .or_else(|| repaints(model, swatches, changes))
        .or_else(|| merges_syntax(model, swatches, &all))
}

/// Never rounded up to a pass.
pub fn ratio(pair: ColorPair) -> f64 {
    (pair.contrast() * 100.0).floor() / 100.0
}

fn turns_labels(model: &Model, changes: &[Change]) -> Option<String> {
    let is_turned =
        |swatch: &Swatch| swatch.is_meant_light() && !is_light_on_dark(model.pair(swatch, changes));
    touched(model, changes).any(is_turned).then(|| "a value that clears it turns light labels dark".into())
}

fn repaints(model: &Model, swatches: &[&Swatch], changes: &[Change]) -> Option<String> {
    let is_repainted = |swatch: &Swatch| {
        distance(swatch.pair.paper, model.pair(swatch, changes).paper) > MAX_UNASKED_REPAINT
    };
    let is_large = |swatch: &Swatch| swatch.paper().is_some_and(|layer| layer.is_large);
    let is_asked = swatches.iter().any(|swatch| is_large(swatch) && is_repainted(swatch));
    let mut bystanders = touched(model, changes).filter(|swatch| !swatch.fails() && is_large(swatch));
    let is_harm = !is_asked && bystanders.any(is_repainted);
    is_harm.then(|| "a value that clears it repaints a large surface where nothing is wrong".into())
}

fn merges_syntax(model: &Model, swatches: &[&Swatch], changes: &[Change]) -> Option<String> {
    let merges = |own: &&Swatch| {
        let new = model.pair(own, changes).ink;
        let mut others =
            model.swatches.iter().filter(|other| other.recipe.is_code && other.theme == own.theme);
        others.any(|other| {
            distance(own.pair.ink, other.pair.ink) > 2.0 * MIN_SYNTAX_DISTANCE
                && distance(new, model.pair(other, changes).ink) < MIN_SYNTAX_DISTANCE
        })
    };
    let is_harm = swatches.iter().filter(|own| own.recipe.is_code).any(merges);
    is_harm.then(|| "a value that clears it looks like another of the code's colours".into())
}
