//! The fixes that a lever offers, the one that an author would most likely write first.

use std::collections::HashSet;

use pageglass_model::color::Rgb;
use pageglass_page::experiment::{Edit, Place};
use pageglass_source::notation::{number, opaque, respell};

use super::chain::{Link, links};
use super::lever::{Kind, Lever, Side, forgotten_surface, is_of_library, longest_fill_step};
use super::model::{Change, INVERT, Model, Swatch};
use super::shade::{distance, has_same_hue, is_grey, lightened, lightness};
use super::values::{Search, scrim_color};
use super::{harm, names, writing};

/// In OKLab. Side by side, such a step can only just be seen.
const MAX_NUDGE: f64 = 0.04;
const SURFACE_STEP: f64 = 0.05;
const MIN_HOVER_STEP: f64 = 0.02;
const MAX_SHARED_STEP: f64 = 0.1;
/// From black to the dark grey of text.
const MAX_STEP_TO_CURRENT: f64 = 0.36;
const MAX_READERS_FOR_ONE_USE: usize = 4;
const MAX_REPOINTED_USES: usize = 8;

#[derive(Debug, Clone, Default)]
pub struct Remedy {
    pub changes: Vec<Change>,
    pub edits: Vec<Edit>,
}

impl Remedy {
    fn and(mut self, other: Self) -> Self {
        self.changes.extend(other.changes);
        self.edits.extend(other.edits);
        self
    }
}

/// `swatches` has the worst first. `earlier` are the changes of other fixes.
pub fn remedies(model: &Model, lever: Lever, swatches: &[&Swatch], earlier: &[Change]) -> Vec<Remedy> {
    let Lever { kind, declaration, within, .. } = lever;
    let side = Side::reading(model, swatches[0], declaration);
    let maker =
        Maker { model, lever, search: Search { model, swatches, side, declaration, within }, earlier };
    let (search, chain) = (&maker.search, side.links(model, swatches[0]));
    let plain = |value: String| maker.setting(declaration, &value);
    let at = chain.iter().position(|link| link.declaration == declaration);
    match (kind, at.map(|at| &chain[at])) {
        (Kind::Opacity, _) => {
            search.opacity(&model.declarations[declaration].value).into_iter().flat_map(plain).collect()
        }
        (Kind::Scrim, _) => maker.scrim(),
        (Kind::Image, _) => maker.inversion(),
        (_, None) => Vec::new(),
        (Kind::Token, Some(link)) if forgotten_surface(model, swatches[0]) == Some(declaration) => {
            // Just off the page's own colour, as it is in the theme that it was made for.
            let raised = |page: Rgb| {
                lightened(page.into(), if lightness(page) < 0.5 { SURFACE_STEP } else { -SURFACE_STEP })
            };
            model
                .page_paper(lever.theme)
                .into_iter()
                .flat_map(|page| plain(link.with_color(raised(page))))
                .collect()
        }
        (Kind::Swap, Some(link)) => {
            let classes = search.palette(link, &model.declarations[declaration].suspect);
            let is_for_classes = model.vocabulary.is_open() && !classes.is_empty();
            let swaps = if is_for_classes || is_of_library(model, declaration, &chain) {
                Vec::new()
            } else {
                maker.swaps(search, link)
            };
            [maker.current_color(link), classes.into_iter().flat_map(plain).collect(), swaps].concat()
        }
        (Kind::Nudge, Some(link)) => maker.shades(link, MAX_NUDGE),
        (Kind::Use, Some(link)) => {
            [maker.shades(link, 1.0), search.mix(link).into_iter().flat_map(plain).collect()].concat()
        }
        (Kind::Token, Some(link)) if link.token.is_some() => {
            [maker.swaps(search, link), maker.shades(link, 1.0)].concat()
        }
        (Kind::Token, Some(link)) => {
            let uses = maker.uses();
            let swaps = match &uses[..] {
                _ if harm::is_unthemed(model, declaration, lever.theme) => maker.swaps(search, link),
                [only]
                    if !model.is_of_component(declaration)
                        && model.declarations[only.declaration].suspect.utility.is_none() =>
                {
                    maker.swaps(&Search { declaration: only.declaration, ..*search }, only)
                }
                _ => Vec::new(),
            };
            let (changed, added) = (maker.shades(link, 1.0), Vec::from_iter(maker.new_token(link, &uses)));
            if uses.len() == 1
                && maker.is_for_few(link)
                && model.declarations[uses[0].declaration].suspect.utility.is_none()
            {
                [swaps, added, changed]
            } else {
                [swaps, changed, added]
            }
            .concat()
        }
        (Kind::Context, Some(link)) => {
            let plain =
                || search.plain(|color| respell("", color, 0)).filter(|_| is_grey(search.lead().pair.ink));
            let own = search.shade(link).or_else(plain).or_else(|| search.mix(link));
            let classes = within
                .into_iter()
                .flat_map(|within| search.palette(link, &model.declarations[within].suspect));
            classes.chain(search.tokens(link)).chain(own).flat_map(|value| maker.in_context(&value)).collect()
        }
    }
}

struct Maker<'a> {
    model: &'a Model,
    lever: Lever,
    search: Search<'a>,
    earlier: &'a [Change],
}

impl Maker<'_> {
    fn other_themes(&self) -> Vec<usize> {
        (0..self.model.themes.len()).filter(|&theme| theme != self.lever.theme).collect()
    }

    fn setting(&self, declaration: usize, value: &str) -> Vec<Remedy> {
        let change = Change { declaration, value: value.into(), ..Change::default() };
        self.by_theme(change, writing::setting(&self.model.declarations[declaration], value))
    }

    fn in_context(&self, value: &str) -> Vec<Remedy> {
        let Lever { declaration, within, .. } = self.lever;
        let edit = within.and_then(|within| {
            writing::in_context(self.model, self.search.lead(), declaration, within, value)
        });
        self.by_theme(
            Change { declaration, value: value.into(), within, spares: Vec::new() },
            Vec::from_iter(edit),
        )
    }

    fn only_in_own_theme(&self, change: &Change, edits: &[Edit]) -> Option<Remedy> {
        let edits = if edits.first()?.twins.is_some() { &edits[..1] } else { edits };
        let edits = edits.iter().map(|edit| writing::in_theme(self.model, self.lever.theme, edit));
        let changes = vec![Change { spares: self.other_themes(), ..change.clone() }];
        Some(Remedy { changes, edits: edits.collect::<Option<_>>()? })
    }

    /// The ways to make a change: in every theme, and so that the themes which it would harm stay as they are.
    fn by_theme(&self, change: Change, edits: Vec<Edit>) -> Vec<Remedy> {
        let (model, theme, others) = (self.model, self.lever.theme, self.other_themes());
        let Some(edit) = edits.first().cloned() else { return Vec::new() };
        let declaration = &model.declarations[change.declaration];
        let harmed = harm::themes_harmed(model, std::slice::from_ref(&change));
        let everywhere = Remedy { changes: vec![change.clone()], edits: edits.clone() };
        if harmed.contains(&theme) || others.is_empty() {
            return vec![everywhere];
        }
        let only_here = || self.only_in_own_theme(&change, &edits);
        let is_in_place = writing::is_in_place(&edit) && change.within.is_none() && !declaration.is_missing;
        let but_there = || {
            let old = writing::setting(declaration, &declaration.value).pop().filter(|_| is_in_place)?;
            let kept = harmed.iter().map(|&other| writing::in_theme(model, other, &old));
            let edits = [Some(edit.clone())].into_iter().chain(kept).collect::<Option<_>>()?;
            Some(Remedy { changes: vec![Change { spares: harmed.clone(), ..change.clone() }], edits })
        };
        // A rule of ours would also beat what another theme has in this declaration's place.
        let beats_others = edit.overrides
            && !declaration.suspect.is_attribute
            && (!harmed.is_empty()
                || (edit.suspect.utility.is_none() && self.has_other_source(change.declaration)));
        match harm::is_unthemed(model, change.declaration, theme) || beats_others {
            true => only_here().into_iter().chain([everywhere]).collect(),
            false if harmed.is_empty() => vec![everywhere],
            false => but_there().or_else(only_here).into_iter().chain([everywhere]).collect(),
        }
    }

    /// Whether some text that it colours has its colour from elsewhere in another theme.
    fn has_other_source(&self, declaration: usize) -> bool {
        let (own, others): (Vec<&Swatch>, Vec<&Swatch>) =
            self.model.swatches.iter().partition(|swatch| swatch.reads.contains(&declaration));
        let nodes: HashSet<u32> = own.iter().flat_map(|swatch| &swatch.nodes).copied().collect();
        others.iter().any(|other| {
            other.theme != self.lever.theme && other.nodes.iter().any(|node| nodes.contains(node))
        })
    }

    /// A token that needs another in some theme is no better than a new value.
    fn swaps(&self, search: &Search<'_>, link: &Link) -> Vec<Remedy> {
        let ways = search.tokens(link).into_iter().flat_map(|value| self.setting(link.declaration, &value));
        let copies = self.model.declarations[link.declaration].copies.len();
        ways.filter(|remedy| remedy.edits.len() <= 1 + copies).collect()
    }

    fn shades(&self, link: &Link, longest_step: f64) -> Vec<Remedy> {
        let Some(least) = self.search.shade(link) else { return Vec::new() };
        let step = self.search.step(&least);
        let longest_step = match self.search.side {
            Side::Paper => longest_step.min(longest_fill_step(self.search.lead()) + MAX_NUDGE),
            Side::Ink => longest_step,
        };
        // One colour that several rules write out stays one colour.
        let twins = self.earlier.iter().filter(|change| {
            self.model.declarations[change.declaration].value == link.value
                && self.search.clears(&change.value)
                && self.search.step(&change.value) <= step + MAX_NUDGE
        });
        let values = twins.map(|change| change.value.clone()).take(1).chain([least]);
        let mut remedies = Vec::new();
        for value in values.filter(|_| step <= longest_step) {
            let ways = self.setting(link.declaration, &value);
            let with_hover =
                ways.first().cloned().zip(self.hover(link, &value)).map(|(own, hover)| own.and(hover));
            remedies.extend(with_hover.into_iter().chain(ways));
        }
        remedies
    }

    /// Moves the colour that it has under the pointer along, where it would otherwise be overtaken.
    fn hover(&self, link: &Link, value: &str) -> Option<Remedy> {
        let (model, theme) = (self.model, self.lever.theme);
        let step = self.search.step(value);
        self.search.swatches.iter().find_map(|swatch| {
            let side = Side::reading(model, swatch, link.declaration);
            let paint = side.paint(swatch)?;
            let partner = links(model, theme, paint.hover, paint.is_dark).pop()?;
            let (old, hovered) = (opaque(link.color?), partner.color.filter(|_| partner.token.is_none())?);
            let [own, other] = side.of(swatch.pair);
            let sign = if own.luminance() > other.luminance() { 1.0 } else { -1.0 };
            let lead = sign * (lightness(opaque(hovered)) - lightness(old));
            let is_free = partner.declaration != link.declaration
                && !names::is_of_palette(&model.declarations[partner.declaration].name)
                && self.earlier.iter().all(|change| change.declaration != partner.declaration);
            let is_overtaken =
                lead > 0.0 && lead < step + MIN_HOVER_STEP && has_same_hue(old, opaque(hovered));
            let moved = partner.with_color(lightened(hovered, sign * step));
            (is_free && is_overtaken).then(|| self.setting(partner.declaration, &moved).into_iter().next())?
        })
    }

    /// The links through which the failing text reads the lever's token.
    fn uses(&self) -> Vec<Link> {
        let (model, token) = (self.model, self.lever.declaration);
        let mut uses = Vec::<Link>::new();
        for swatch in self.search.swatches {
            let chain = Side::reading(model, swatch, token).links(model, swatch);
            let used = chain.windows(2).find(|pair| pair[1].declaration == token).map(|pair| pair[0].clone());
            uses.extend(used.filter(|used| uses.iter().all(|one| one.declaration != used.declaration)));
        }
        uses
    }

    /// Whether a token that much of the project reads would become another colour for the sake of one rule.
    fn is_for_few(&self, link: &Link) -> bool {
        let token = &self.model.declarations[link.declaration];
        let is_far = self.search.shade(link).is_some_and(|value| self.search.step(&value) > MAX_SHARED_STEP);
        is_far
            && token.readers > MAX_READERS_FOR_ONE_USE
            && !link.color.is_some_and(|color| is_grey(opaque(color)))
            && !names::is_for_text(&token.name)
    }

    /// A stronger shade beside a token that is right elsewhere, for the rules that need it.
    fn new_token(&self, link: &Link, uses: &[Link]) -> Option<Remedy> {
        let (model, token) = (self.model, &self.model.declarations[link.declaration]);
        let name = format!("{}-strong", token.name);
        let is_free = model.themes.iter().all(|theme| !theme.tokens.contains_key(&name));
        if !is_free || uses.len() > MAX_REPOINTED_USES || !writing::is_root(&token.suspect) {
            return None;
        }
        let value = self.search.shade(link)?;
        let [new, old] =
            [&value, &format!("var({})", token.name)].map(|value| writing::beside(token, &name, value));
        let (usual, other, themes) = match harm::is_unthemed(model, link.declaration, self.lever.theme) {
            true => (old, new, vec![self.lever.theme]),
            false => (new, old, self.other_themes()),
        };
        let mut remedy = Remedy { changes: Vec::new(), edits: vec![usual] };
        for theme in themes {
            remedy.edits.push(writing::in_theme(model, theme, &other)?);
        }
        for used in uses {
            let edits =
                writing::setting(&model.declarations[used.declaration], &used.with(&format!("var({name})")));
            let change = Change {
                declaration: used.declaration,
                value: used.with(&value),
                spares: self.other_themes(),
                within: None,
            };
            remedy = remedy.and(Remedy { changes: vec![change], edits });
        }
        Some(remedy)
    }

    /// An icon whose colour is written out takes that of the text, and so follows every theme.
    fn current_color(&self, link: &Link) -> Vec<Remedy> {
        let (model, lead) = (self.model, self.search.lead());
        let keyword = model.keyword_for_current(link.declaration);
        let is_literal = link.token.is_none() && link.span.len() == link.value.len();
        let Some(icon) = lead.recipe.icon.as_ref().filter(|_| is_literal) else { return Vec::new() };
        let own = opaque(lead.recipe.ink.color);
        let mut readers = model.swatches.iter().filter(|swatch| swatch.reads.contains(&link.declaration));
        let change = [Change { declaration: link.declaration, value: keyword.into(), ..Change::default() }];
        let keeps_hue = is_grey(own) || has_same_hue(own, opaque(icon.current.color));
        let is_alike = |swatch: &Swatch| {
            let step = distance(swatch.pair.ink, model.pair(swatch, &change).ink);
            swatch.recipe.icon.is_some() && (swatch.fails() || step <= MAX_STEP_TO_CURRENT)
        };
        if !keeps_hue || !self.search.clears(keyword) || !readers.all(is_alike) {
            return Vec::new();
        }
        let edits = writing::setting(&model.declarations[link.declaration], keyword);
        Vec::from_iter((!edits.is_empty()).then(|| Remedy { changes: change.into(), edits }))
    }

    /// For a black image on a dark page, or a white one on a light page.
    fn inversion(&self) -> Vec<Remedy> {
        let (declaration, pair) = (self.lever.declaration, self.search.lead().pair);
        let image = &self.model.declarations[declaration];
        let edits = match image.is_missing {
            true => writing::setting(image, INVERT),
            false => vec![writing::beside(image, "filter", INVERT)],
        };
        // A filter would also invert the fill of the box that the image is in.
        let has_fill = self.search.lead().paper().is_some_and(|layer| layer.place == Place::Same);
        if !is_grey(pair.ink) || has_fill {
            return Vec::new();
        }
        let change = Change { declaration, value: INVERT.into(), ..Change::default() };
        // A theme in which the image passes has not been asked about its filter, so no calculation shows the harm there.
        let is_variant = writing::is_variant(self.model, self.lever.theme, &image.suspect);
        let alone =
            self.only_in_own_theme(&change, &edits).filter(|_| is_variant && !self.other_themes().is_empty());
        alone.into_iter().chain(self.by_theme(change, edits)).collect()
    }

    fn scrim(&self) -> Vec<Remedy> {
        let Some((is_dark, alpha)) = self.search.scrim() else { return Vec::new() };
        let (picture, color) =
            (&self.model.declarations[self.lever.declaration], scrim_color(is_dark, alpha));
        let value = match picture.is_missing {
            true if is_dark => format!("brightness({})", number(1.0 - alpha, 2)),
            false if !picture.value.is_empty() => {
                format!("linear-gradient({color}, {color}), {}", picture.value)
            }
            _ => return Vec::new(),
        };
        let mut edits = writing::setting(picture, &value);
        edits.iter_mut().for_each(|edit| edit.changes.truncate(1));
        self.by_theme(
            Change { declaration: self.lever.declaration, value: color, ..Change::default() },
            edits,
        )
    }
}
