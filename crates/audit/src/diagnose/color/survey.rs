//! Fills the model from the open page, at each viewport and in each theme.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Range;
use std::time::Instant;

use pageglass_engine::Result;
use pageglass_model::artifact::{ColorPair, Handle, Icon, TextColors};
use pageglass_model::color::{Rgb, Rgba};
use pageglass_model::{Capture, Need, Scope};
use pageglass_page::experiment::{ColorTrace, Experiment, Recipe, TracedText};
use pageglass_rules::{Diagnosis, Selection};
use pageglass_source::notation::opaque;

use super::model::{FLAT_MARGIN, Model, PIXEL_MARGIN, Swatch, Theme, flatten, worst_pair};
use super::shade::{BLACK, WHITE};
use crate::diagnose::measure;
use crate::sampler::Sampler;

const MAX_MARKED_THEMES: usize = 4;
/// Chromium's. The others' are near it.
const DARK_CANVAS: Rgb = Rgb([0x12; 3]);
/// In any channel. So near, pixels agree with styles.
const MAX_PAINT_ERROR: u8 = 8;
/// The same for an icon, whose strokes may be thinner than a pixel.
const MAX_ICON_ERROR: u8 = 24;

/// The page at one width in one theme, and the contrast of the text that fails there.
pub struct View {
    pub theme: usize,
    pub width: u32,
    /// Those that were first seen in it.
    pub swatches: Range<usize>,
    pub failing: HashMap<Handle, f64>,
}

pub struct Survey<'a> {
    pub sampler: &'a Sampler<'a>,
    pub experiment: Experiment<'a>,
    pub model: Model,
    /// Those that show some text painted in a way that no earlier one does.
    pub views: Vec<View>,
    /// The elements of the findings, which are in one document.
    failing: Vec<Handle>,
    /// Some of them hold only in dark mode.
    has_dark_findings: bool,
    indexes: HashMap<(usize, String, Vec<Rgb>), usize>,
    /// For each theme, how its text is painted at the first width.
    looks: Vec<BTreeSet<String>>,
}

fn rules() -> Selection {
    Selection::of(|rule| rule.diagnosis == Some(Diagnosis::Contrast) && rule.scope() == Scope::Viewport)
}

impl<'a> Survey<'a> {
    pub fn new(sampler: &'a Sampler<'a>, failing: Vec<Handle>, has_dark_findings: bool) -> Result<Self> {
        let (experiment, mut model) = (sampler.page.experiment(failing[0])?, Model::default());
        model.themes.push(Theme::default());
        Ok(Self {
            sampler,
            experiment,
            model,
            views: Vec::new(),
            failing,
            has_dark_findings,
            indexes: HashMap::new(),
            looks: Vec::new(),
        })
    }

    pub async fn measure(&self, width: u32) -> Result<Capture> {
        // Each caller would hold a copy of this large future on the stack.
        Box::pin(measure::capture(self.sampler, &rules(), width)).await
    }

    pub fn failing_in(&self, capture: &Capture) -> HashMap<Handle, f64> {
        let hits = self.sampler.hits(&rules(), capture).into_iter();
        hits.filter_map(|hit| Some((hit.element?.handle, hit.metric?.value))).collect()
    }

    pub fn frame(&self) -> u32 {
        self.failing[0].frame
    }

    pub fn has_traced(&self, node: u32) -> bool {
        self.model.swatches.iter().any(|swatch| swatch.fails() && swatch.nodes.contains(&node))
    }

    /// In the theme that the page was loaded in.
    pub async fn look_at(&mut self, width: u32) -> Result<()> {
        self.look(0, width).await.map(drop)
    }

    /// False if the theme turns out to be one that is already known.
    async fn look(&mut self, theme: usize, width: u32) -> Result<bool> {
        self.sampler.go_to(width).await?;
        let ColorTrace { declarations, terms, texts, tokens, is_dark } =
            self.experiment.trace_colors(&self.failing, self.looks.is_empty()).await?;
        self.model.declarations.extend(declarations);
        self.model.add_terms(terms);
        if self.looks.len() == theme {
            let look = texts.iter().map(|text| text.key.clone()).collect();
            if let Some(same) = self.looks.iter().position(|known| *known == look) {
                self.adopt(same, theme);
                return Ok(false);
            }
            self.looks.push(look);
            (self.model.themes[theme].tokens, self.model.themes[theme].is_dark) =
                (tokens.into_iter().collect(), is_dark);
        }
        let (known, frame) = (self.model.swatches.len(), self.frame());
        // Pictures are dear. Another theme gets them at one width, and is calculated at the others.
        if theme > 0 && !self.has_findings_in(theme) && self.views.iter().any(|view| view.theme == theme) {
            texts.into_iter().for_each(|text| self.add(theme, text, &[]));
            return Ok(true);
        }
        let recorded =
            self.sampler.capture_at(width).filter(|capture| theme == 0 && capture.has(Need::TextColors));
        let capture = match recorded {
            Some(capture) => capture,
            None => &self.measure(width).await?,
        };
        let measured: Vec<&TextColors> = capture
            .text_colors
            .items()
            .iter()
            .filter(|text| text.from_pixels && text.element.handle.frame == frame)
            .collect();
        texts.into_iter().for_each(|text| self.add(theme, text, &measured));
        if self.model.swatches.len() > known {
            self.views.push(View {
                theme,
                width,
                swatches: known..self.model.swatches.len(),
                failing: self.failing_in(capture),
            });
        }
        Ok(true)
    }

    fn has_findings_in(&self, theme: usize) -> bool {
        self.has_dark_findings && self.model.themes[theme].scheme.is_some()
    }

    /// Where a script sets a class in answer to the media query, the class is what rules should ask for.
    fn adopt(&mut self, known: usize, twin: usize) {
        let themes = &mut self.model.themes;
        if themes[known].scheme.is_some() && themes[known].selector.is_none() && themes[twin].mark.is_some() {
            (themes[known].selector, themes[known].query) = (themes[twin].selector.clone(), None);
        }
    }

    /// Looks at the page's other themes. One that has findings is not left out for lack of time.
    /// False if the time did not suffice.
    pub async fn look_at_themes(&mut self, widths: &[u32], deadline: Instant) -> Result<bool> {
        let found = self.experiment.themes().await?;
        let own = self.sampler.page.emulator().color_scheme();
        let (other, query) = (if own == "dark" { "light" } else { "dark" }, |scheme| {
            format!("(prefers-color-scheme: {scheme})")
        });
        let is_asked =
            self.has_dark_findings || found.sheets_ask || (found.script_asks && found.marks.is_empty());
        let by_scheme =
            is_asked.then(|| Theme { scheme: Some(other), query: Some(query(other)), ..Theme::default() });
        let marked = found.marks.into_iter().take(MAX_MARKED_THEMES);
        let marked = marked.map(|mark| Theme {
            selector: Some(mark.selector.clone()),
            mark: Some(mark),
            ..Theme::default()
        });
        for theme in by_scheme.into_iter().chain(marked) {
            let (at, is_needed) = (self.model.themes.len(), self.has_dark_findings && theme.scheme.is_some());
            if !is_needed && Instant::now() >= deadline {
                return Ok(false);
            }
            self.model.themes.push(theme.clone());
            let (sampler, switcher) = (self.sampler, self.sampler.page.experiment(self.failing[0])?);
            let looking = async {
                for &width in widths {
                    if !is_needed && Instant::now() >= deadline {
                        return Ok(None);
                    } else if !self.look(at, width).await? {
                        return Ok(Some(false));
                    }
                }
                Ok(Some(true))
            };
            let looked = in_theme(sampler, &switcher, &theme, looking).await;
            if looked.is_err() && self.looks.len() == at {
                self.model.themes.pop();
            }
            match looked? {
                None => return Ok(false),
                Some(false) => drop(self.model.themes.pop()),
                Some(true) => {}
            }
            let own_theme = &mut self.model.themes[0];
            match theme.mark {
                Some(mark) => own_theme.selector = own_theme.selector.take().or(Some(mark.opposite)),
                None => own_theme.query = found.sheets_ask.then(|| query(own)),
            }
        }
        Ok(true)
    }

    fn add(
        &mut self,
        theme: usize,
        TracedText { mut recipe, key, mut nodes }: TracedText,
        measured: &[&TextColors],
    ) {
        let reader = self.model.reader(theme);
        // A rule that cannot be matched here may be the one that wins. No cause is better than a wrong one.
        for paint in recipe.layers.iter_mut().map(|layer| &mut layer.fill).chain([&mut recipe.ink]) {
            let traced = paint.term.and_then(|term| reader.color(term, paint.is_dark));
            if traced.is_some_and(|traced| opaque(traced).difference(opaque(paint.color)) > MAX_PAINT_ERROR) {
                paint.term = None;
            }
        }
        let own: HashSet<u32> = nodes.iter().copied().collect();
        let is_its = |text: &&&TextColors| {
            own.contains(&text.element.handle.node) && text.icon.is_some() == recipe.icon.is_some()
        };
        let needs_pixels = recipe.icon.as_ref().is_some_and(|icon| icon.is_measured);
        let canvas = if recipe.is_canvas_dark { DARK_CANVAS } else { WHITE };
        for text in measured.iter().filter(is_its) {
            let node = text.element.handle.node;
            nodes.retain(|&other| other != node);
            let (mut recipe, grounds) = as_measured(&recipe, canvas, &text.pairs);
            if let (true, Some(pair), Some(&ground)) = (needs_pixels, text.pairs.first(), grounds.first()) {
                take_painted_ink(&mut recipe, ground, pair.ink);
            }
            self.add_swatch(
                theme,
                format!("{key} pixels {:?}", recipe.ink.color),
                recipe,
                grounds,
                PIXEL_MARGIN,
                &[node],
            );
        }
        // What is on a picture and was not measured is covered.
        if !nodes.is_empty() && recipe.picture.is_none() && !needs_pixels {
            self.add_swatch(theme, key, recipe, vec![canvas], FLAT_MARGIN, &nodes);
        }
    }

    fn add_swatch(
        &mut self,
        theme: usize,
        key: String,
        recipe: Recipe,
        grounds: Vec<Rgb>,
        margin: f64,
        nodes: &[u32],
    ) {
        let model = &mut self.model;
        let Some(pair) = worst_pair(recipe.ink.color, &fills(&recipe), grounds.iter().copied()) else {
            return;
        };
        let at = *self.indexes.entry((theme, key, grounds.clone())).or_insert_with(|| {
            let paints = recipe.layers.iter().map(|layer| &layer.fill).chain([&recipe.ink]);
            let mut reads: Vec<usize> = paints.flat_map(|paint| model.reads_of(paint)).copied().collect();
            reads.extend(recipe.layers.iter().filter_map(|layer| layer.fade));
            reads.extend(recipe.picture.and_then(|picture| picture.declaration));
            reads.extend(recipe.icon.as_ref().and_then(|icon| icon.image));
            let limit = match recipe.icon {
                Some(_) => Icon::MIN_CONTRAST,
                None => self.sampler.plan.settings.min_contrast(recipe.large),
            };
            model.swatches.push(Swatch {
                theme,
                recipe,
                nodes: Vec::new(),
                grounds,
                limit,
                margin,
                reads,
                pair,
            });
            model.swatches.len() - 1
        });
        let all = &mut model.swatches[at].nodes;
        all.extend(nodes);
        all.sort_unstable();
        all.dedup();
    }
}

pub async fn in_theme<T>(
    sampler: &Sampler<'_>,
    experiment: &Experiment<'_>,
    theme: &Theme,
    work: impl Future<Output = Result<T>>,
) -> Result<T> {
    match (&theme.mark, theme.scheme) {
        (Some(mark), _) => experiment.in_theme(mark, work).await,
        (_, Some(scheme)) => sampler.page.emulator().in_color_scheme(scheme, work).await,
        _ => work.await,
    }
}

fn fills(recipe: &Recipe) -> Vec<(Rgba, f64)> {
    recipe.layers.iter().map(|layer| (layer.fill.color, layer.opacity)).collect()
}

/// Where pixels show another colour than the traced one, no declaration answers for it.
fn take_painted_ink(recipe: &mut Recipe, ground: Rgb, painted: Rgb) {
    let layers = fills(recipe);
    let is_traced = flatten(recipe.ink.color, &layers, ground).difference(painted) <= MAX_ICON_ERROR;
    if !is_traced || recipe.ink.term.is_none() {
        let [darkest, lightest] = [BLACK, WHITE].map(|ink| flatten(ink.into(), &layers, ground));
        (recipe.ink.color, recipe.ink.term) = (unmixed(painted, darkest, lightest).into(), None);
    }
}

/// The colour that shows as `seen`, where black shows as `darkest` and white as `lightest`.
fn unmixed(seen: Rgb, darkest: Rgb, lightest: Rgb) -> Rgb {
    let [seen, darkest, lightest] = [seen, darkest, lightest].map(|color| color.0.map(f64::from));
    let level = |at: usize| (seen[at] - darkest[at]) / (lightest[at] - darkest[at]).max(1.0);
    Rgb([0, 1, 2].map(|at| (level(at) * 255.0).round() as u8))
}

/// Where pixels show another backdrop than styles do, it takes the place of the layers that it hides.
fn as_measured(recipe: &Recipe, canvas: Rgb, pairs: &[ColorPair]) -> (Recipe, Vec<Rgb>) {
    let mut pairs = pairs.to_vec();
    pairs.sort_by(|one, other| one.contrast().total_cmp(&other.contrast()));
    // As the rule does, it lets a speck pass.
    let mut papers: Vec<Rgb> = pairs[pairs.len() / 10..].iter().map(|pair| pair.paper).collect();
    papers.sort_by(|one, other| one.luminance().total_cmp(&other.luminance()));
    let expected = flatten(Rgba::CLEAR, &fills(recipe), canvas);
    let agrees = papers.iter().all(|paper| paper.difference(expected) <= MAX_PAINT_ERROR);
    // A shadow around the letters is not counted on.
    let is_gradient = recipe.picture.is_some_and(|picture| !picture.is_photo);
    if (agrees && !is_gradient) || (recipe.haloed && recipe.picture.is_none()) {
        return (Recipe { picture: None, ..recipe.clone() }, vec![canvas]);
    }
    let solid =
        recipe.layers.iter().position(|layer| layer.fill.color.alpha() == 1.0).unwrap_or(recipe.layers.len());
    let depth = recipe.picture.map_or(solid, |picture| picture.depth.min(solid));
    let cut = Recipe { layers: recipe.layers[..depth].to_vec(), ..recipe.clone() };
    let [darkest, lightest] = [BLACK, WHITE].map(|ground| flatten(Rgba::CLEAR, &fills(&cut), ground));
    let ground = |paper: &Rgb| unmixed(*paper, darkest, lightest);
    let grounds = papers.first().into_iter().chain(papers.last()).map(ground).collect();
    (cut, grounds)
}
