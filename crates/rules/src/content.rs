pub mod broken_image;
pub mod null_rendered;
pub mod unfinished;
