//! The colours of text and icons, and of what is behind them: by arithmetic on a flat backdrop, and from pixels elsewhere.

mod icons;

use std::time::Duration;

use pageglass_engine::Result;
use pageglass_model::artifact::{ColorPair, Element, Icon, TextColors};
use pageglass_model::color::{Rgb, Rgba};
use pageglass_model::{Artifact, Rect, Settings};
use serde::Deserialize;
use serde_json::json;
use tokio::time::Instant;

use super::Gatherer;
use crate::frames::{Document, Scan};
use crate::picture::Picture;

/// For all the text of one viewport that needs pixels.
const PIXEL_DEADLINE: Duration = Duration::from_secs(20);
const SCROLL_SETTLE_DEADLINE: Duration = Duration::from_millis(300);
const MAX_PAIRS: usize = 400;

#[derive(Deserialize)]
struct Survey {
    flat: Vec<Swatch>,
    uneven: usize,
}

#[derive(Deserialize)]
struct Swatch {
    ink: Rgba,
    /// From the text outwards, ending in an opaque colour.
    layers: Vec<Layer>,
    large: bool,
    is_icon: bool,
}

#[derive(Deserialize)]
struct Layer {
    color: Rgba,
    opacity: f64,
}

#[derive(Deserialize)]
struct Passage {
    element: Element,
    large: bool,
    declared: String,
    aria_hidden: bool,
    pseudo: Option<String>,
    is_untyped: bool,
    icon: Option<Icon>,
}

#[derive(Deserialize)]
struct Staged {
    #[serde(flatten)]
    passage: Passage,
    lines: Vec<Rect>,
    haloed: bool,
    ink: Rgba,
    outline: Option<Rgba>,
    ink_is_painted: bool,
    /// A blend mode may leave no trace of the text although nothing covers it.
    blended: bool,
    /// An icon that is an image, which may as well be a photograph.
    is_image: bool,
}

impl Swatch {
    fn pair(&self) -> ColorPair {
        let flatten = |top: Rgba| {
            let painted =
                self.layers.iter().fold(top, |above, layer| above.over(layer.color).faded(layer.opacity));
            painted.on(Rgb([255; 3]))
        };
        ColorPair { ink: flatten(self.ink), paper: flatten(Rgba::CLEAR) }
    }
}

impl Passage {
    fn with(self, pairs: Vec<ColorPair>, from_pixels: bool) -> TextColors {
        let Self { element, large, declared, aria_hidden, pseudo, is_untyped, icon } = self;
        TextColors { element, large, pairs, from_pixels, declared, aria_hidden, pseudo, is_untyped, icon }
    }
}

pub async fn gather(
    gatherer: &Gatherer,
    scan: &Scan,
    settings: &Settings,
) -> Result<Artifact<Vec<TextColors>>> {
    let (mut texts, mut missing) = (Vec::new(), scan.missing.clone());
    let deadline = Instant::now() + PIXEL_DEADLINE;
    for document in &scan.documents {
        match gather_document(gatherer, scan, document, settings, deadline, &mut texts).await {
            Ok(0) => {}
            Ok(left) => {
                missing = Some(format!(
                    "{left} texts on uneven backdrops were not reached in {} s",
                    PIXEL_DEADLINE.as_secs()
                ))
            }
            Err(error) => missing = Some(document.excuse(error)?),
        }
    }
    Ok(Artifact::partial(texts, missing))
}

/// Returns how many texts there was no time for.
async fn gather_document(
    gatherer: &Gatherer,
    scan: &Scan,
    document: &Document,
    settings: &Settings,
    deadline: Instant,
    texts: &mut Vec<TextColors>,
) -> Result<usize> {
    let frame = &document.frame;
    let Survey { flat, uneven } = gatherer.core.call(frame, "surveyText", json!([])).await?;
    // Thousands of elements share a few colours, and only those that can fail are worth describing.
    let (indexes, pairs): (Vec<usize>, Vec<ColorPair>) = (flat.iter().map(Swatch::pair).enumerate())
        .filter(|&(index, pair)| {
            let limit = settings.min_contrast(flat[index].large);
            match flat[index].is_icon {
                true => pair.contrast() < Icon::MIN_CONTRAST,
                false => pair.contrast() < limit || pair.colorblind_loss(limit).is_some(),
            }
        })
        .unzip();
    let described: Vec<Vec<Passage>> =
        gatherer.core.call(frame, "describeSwatches", json!([indexes])).await?;
    for (passages, pair) in described.into_iter().zip(pairs) {
        texts.extend(passages.into_iter().map(|passage| passage.with(vec![pair], false)));
    }
    if uneven == 0 {
        return Ok(0);
    }
    let sampled = sample_screens(gatherer, scan, document, deadline, texts).await;
    let left = gatherer.core.call(frame, "endUnevenText", json!([])).await?;
    gatherer.frames.restore_scroll(scan).await?;
    gatherer.core.settle(SCROLL_SETTLE_DEADLINE, true).await?;
    sampled.map(|()| left)
}

async fn sample_screens(
    gatherer: &Gatherer,
    scan: &Scan,
    document: &Document,
    deadline: Instant,
    texts: &mut Vec<TextColors>,
) -> Result<()> {
    let frame = &document.frame;
    while Instant::now() < deadline {
        let Some(lead) = gatherer.core.call::<Option<Rect>>(frame, "scrollToUnevenText", json!([])).await?
        else {
            break;
        };
        let window = gatherer.frames.scroll_to_document(scan, document, lead).await?;
        gatherer.core.settle(SCROLL_SETTLE_DEADLINE, true).await?;
        let staged: Vec<Staged> = gatherer.core.call(frame, "stageUnevenText", json!([window.shown])).await?;
        let Some(all) =
            staged.iter().flat_map(|text| &text.lines).copied().reduce(|one, two| one.union(&two))
        else {
            continue;
        };
        let shoot = async |what: &str| {
            gatherer.core.call::<()>(frame, "paintStagedText", json!([what])).await?;
            if document.owner.is_some() {
                // A frame in another process paints in its own time.
                gatherer
                    .core
                    .call::<Vec<String>>(frame, "settle", json!([{ "deadline_ms": 0, "finish": true }]))
                    .await?;
            }
            gatherer.screenshotter.picture_around(all.moved(window.x, window.y)).await
        };
        let (ink, paper) = (shoot("ink").await?, shoot("paper").await?);
        for text in staged {
            let lines = text.lines.iter().map(|line| line.moved(window.x, window.y));
            let pairs: Vec<_> = if text.passage.icon.is_some() {
                let pixels = lines.flat_map(|area| ink.pixels(area).zip(paper.pixels(area)));
                let pixels: Vec<_> = pixels.map(|(ink, paper)| ColorPair { ink, paper }).collect();
                Vec::from_iter(match text.ink_is_painted {
                    true => icons::painted_pair(&pixels, text.is_image),
                    false => icons::declared_pair(&pixels, text.ink),
                })
            } else {
                let cells = lines.flat_map(letter_cells);
                cells.filter_map(|cell| text.typical_pair(cell, &ink, &paper)).take(MAX_PAIRS).collect()
            };
            if !pairs.is_empty() {
                texts.push(text.passage.with(pairs, true));
            }
        }
    }
    Ok(())
}

/// Cuts a line into squares, so that a gradient is judged where it is worst and not on average.
fn letter_cells(line: Rect) -> impl Iterator<Item = Rect> {
    let inner =
        if line.width > 4.0 { Rect::new(line.x + 1.0, line.y, line.width - 2.0, line.height) } else { line };
    let count = (inner.width / inner.height.max(4.0)).round().max(1.0);
    let width = inner.width / count;
    (0..count as u32)
        .map(move |index| Rect::new(inner.x + f64::from(index) * width, inner.y, width, inner.height))
}

impl Staged {
    /// The middling pixel of a cell. A shadow or an outline shows only around the strokes, so then a better one.
    fn typical_pair(&self, cell: Rect, ink: &Picture, paper: &Picture) -> Option<ColorPair> {
        let stride = (cell.area() / 150.0).ceil().max(1.0) as usize;
        let pixels: Vec<_> = ink.pixels(cell).zip(paper.pixels(cell)).step_by(stride).collect();
        let mut pairs: Vec<(f64, ColorPair)> = (pixels.iter())
            .filter_map(|&(painted, paper)| self.pair_at(painted, paper))
            .map(|pair| (pair.contrast(), pair))
            .collect();
        // In a covered cell, the few pixels left are those where the cover happens to have the text's colour.
        if pairs.len() * 2 < pixels.len() {
            return None;
        }
        pairs.sort_by(|one, two| one.0.total_cmp(&two.0));
        let rank = pairs.len() * if self.haloed { 90 } else { 50 } / 100;
        pairs.get(rank).map(|&(_, pair)| pair)
    }

    /// None where painting changed nothing although it should have: something opaque lies in front.
    fn pair_at(&self, painted: Rgb, paper: Rgb) -> Option<ColorPair> {
        let declared = self.ink.on(paper);
        let should_show = !self.blended && (self.ink.alpha() == 0.0 || declared.difference(paper) > 8);
        if self.ink_is_painted && should_show && painted == paper {
            return None;
        }
        let fill = if self.ink_is_painted { painted } else { declared };
        let stronger_outline = (self.outline.map(|outline| outline.on(paper)))
            .filter(|outline| outline.contrast(paper) > fill.contrast(paper));
        Some(ColorPair { ink: stronger_outline.unwrap_or(fill), paper })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn opacity_fades_text_and_its_background_together() {
        let layer = |color, opacity| Layer { color: Rgba(color), opacity };
        let layers = vec![layer([0.0, 0.0, 0.0, 1.0], 0.5), layer([255.0, 255.0, 255.0, 1.0], 1.0)];
        let pair =
            Swatch { ink: Rgba([255.0, 255.0, 255.0, 1.0]), layers, large: false, is_icon: false }.pair();
        assert_eq!(pair, ColorPair { ink: Rgb([255; 3]), paper: Rgb([128; 3]) });
    }
}
