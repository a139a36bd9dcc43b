pub mod clipped;
pub mod engine_difference;
pub mod images;
pub mod obscured;
pub mod overflow;
pub mod overlap;
pub mod protrusion;
pub mod small_range;
pub mod text_tiny;
pub mod wrapped;

/// Stands before a measurement in a message, and becomes "up to " when the finding spans several widths.
pub(crate) const UP_TO: &str = "\u{f8fe}";

fn whole_px(px: f64) -> f64 {
    px.round().max(1.0)
}
