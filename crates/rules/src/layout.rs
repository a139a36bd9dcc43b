pub mod anchor_hidden;
pub mod clipped;
pub mod double_scroll;
pub mod engine_difference;
pub mod images;
pub mod intent;
mod layering;
pub mod loss;
pub mod obscured;
pub mod overflow;
pub mod overlap;
pub mod protrusion;
pub mod small_range;
pub mod squashed;
pub mod sticky_broken;
pub mod text_tiny;
pub mod word_broken;
pub mod wrapped;

use crate::rule::UP_TO;

fn whole_px(px: f64) -> f64 {
    px.round().max(1.0)
}
