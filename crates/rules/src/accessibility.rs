pub mod axe;
pub mod contrast_low;
pub mod focus_visible_missing;
pub mod img_missing_alt;
pub mod tap_target_small;
