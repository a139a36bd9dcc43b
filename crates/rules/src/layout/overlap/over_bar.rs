//! Content that is painted over a fixed or sticky bar as it scrolls past.

use pageglass_model::artifact::Pass;

use crate::layout::{UP_TO, whole_px};
use crate::{Diagnosis, Hit};

const MIN_WIDTH_PX: f64 = 8.0;
/// A taller one may be a masthead that the page is meant to slide over.
const MAX_TOOLBAR_PX: f64 = 120.0;
const MAX_RELATED: usize = 4;

/// One for each bar, named after the highest of what passes over it.
pub fn hits(passes: &[Pass]) -> Vec<Hit> {
    let is_meant = |pass: &Pass| {
        pass.bar_level.is_some_and(|level| level < 0)
            || (pass.is_sheet && !(pass.bar_has_controls && pass.bar_height <= MAX_TOOLBAR_PX))
    };
    let mut passes: Vec<&Pass> = passes.iter().filter(|pass| pass.width >= MIN_WIDTH_PX && !is_meant(pass)).collect();
    // The cells of a table's head are one bar.
    passes.sort_by_key(|pass| &pass.bar.shape);
    passes.chunk_by(|one, other| one.bar.shape == other.bar.shape).map(hit).collect()
}

fn hit(all: &[&Pass]) -> Hit {
    let Pass { bar, bar_layer, bar_level, element, width, .. } = all[0];
    let px = whole_px(*width);
    let predicate = format!("is painted over {} for {UP_TO}{px} px as it scrolls past", bar.selector);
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
