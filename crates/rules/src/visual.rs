//! How two pictures of a page differ, and why.

mod alignment;
pub(crate) mod divergence;
mod explanation;
mod matching;
mod pixels;

pub use explanation::element_of;
pub(crate) use matching::pair_up;
use pageglass_model::visual::{Difference, Layout};
pub use pixels::{Bitmap, Marks, Run};

const USUAL_CRITICAL_PERCENT: f64 = 5.0;

pub struct Side<'a> {
    pub bitmap: &'a Bitmap,
    pub layout: &'a Layout,
    /// The page goes on below the picture.
    pub is_cut: bool,
}

/// The marks are in the coordinates of `after`.
pub fn compare(before: &Side, after: &Side, tolerance: u8) -> (Difference, Marks) {
    let pairs = matching::Pairs::of(before.layout, after.layout);
    let marks = pixels::differences(before, after, &pairs.moves(), tolerance);
    let area = |side: &Side| (side.bitmap.width * side.bitmap.height).max(1) as f64;
    let pixels = marks.count();
    let percent = (pixels as f64 * 100.0 / area(before).max(area(after))).min(100.0);
    let changes = if pixels == 0 { Vec::new() } else { explanation::changes(&pairs, &marks.regions()) };
    (Difference { pixels, percent: (percent * 10_000.0).ceil() / 10_000.0, changes }, marks)
}

/// The share of a picture from which a change is critical.
pub fn critical_percent(settings: &pageglass_model::Settings) -> f64 {
    settings.thresholds.visual_critical_percent.unwrap_or(USUAL_CRITICAL_PERCENT)
}
