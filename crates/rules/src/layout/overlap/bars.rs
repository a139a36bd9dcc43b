//! Content that is painted over a fixed or sticky bar as it scrolls past, or that shows through one.

use pageglass_model::Capture;
use pageglass_model::artifact::{ClearBar, Pass};

use crate::layout::whole_px;
use crate::{Diagnosis, Hit};

const MIN_WIDTH_PX: f64 = 8.0;
/// A taller one may be a masthead that the page is meant to slide over.
const MAX_TOOLBAR_PX: f64 = 120.0;
const MAX_RELATED: usize = 4;

pub fn hits(capture: &Capture) -> Vec<Hit> {
    let mut clear: Vec<&ClearBar> = capture.clear_bars.items().iter().collect();
    clear.dedup_by_key(|one| &one.bar.shape);
    let passed = painted_over(capture.passes.items());
    passed.into_iter().chain(clear.into_iter().map(shown_through)).collect()
}

fn shown_through(ClearBar { bar, text, .. }: &ClearBar) -> Hit {
    let hit = Hit::on(bar, "has no background, and its text collides with what scrolls past")
        .subject(format!("through {}", bar.subject))
        .expected("the bar hides what passes behind it")
        .related([text]);
    Hit { diagnosis: Some(Diagnosis::ClearBar), ..hit }
}

/// One for each bar, named after the highest of what passes over it.
fn painted_over(passes: &[Pass]) -> Vec<Hit> {
    let is_meant = |pass: &Pass| {
        pass.bar_level.is_some_and(|level| level < 0)
            || (pass.is_sheet && !(pass.bar_has_controls && pass.bar_height <= MAX_TOOLBAR_PX))
    };
    let mut passes: Vec<&Pass> =
        passes.iter().filter(|pass| pass.width >= MIN_WIDTH_PX && !is_meant(pass)).collect();
    // The cells of a table's head are one bar.
    passes.sort_by_key(|pass| &pass.bar.shape);
    passes.chunk_by(|one, other| one.bar.shape == other.bar.shape).map(hit).collect()
}

fn hit(all: &[&Pass]) -> Hit {
    let Pass { bar, bar_layer, bar_level, element, width, .. } = all[0];
    let px = whole_px(*width);
    let predicate = format!("is painted over {} as it scrolls past", bar.selector);
    let hit = Hit::on(element, predicate)
        .subject(format!("over {}", bar.subject))
        .group(format!("over {}", bar.shape))
        .expected("what scrolls passes behind the bar")
        .related([bar, bar_layer].into_iter().chain(all.iter().take(MAX_RELATED).map(|pass| &pass.element)))
        .metric(px, 0.0, "px")
        .data("bar", bar_layer.selector.as_str())
        .data("bar_z_index", *bar_level)
        .data("z_index", all.iter().filter_map(|pass| pass.level).max());
    Hit { diagnosis: Some(Diagnosis::OverBar), ..hit }
}
