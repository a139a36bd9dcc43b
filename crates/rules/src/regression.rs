//! Rules that compare a page with its baseline, or with another deployment.

pub mod environment;
pub mod har;
pub mod visual;
