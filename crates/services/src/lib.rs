//! Other people's services and programs: GitHub, Figma, vision models and Lighthouse.

mod client;
pub mod figma;
pub mod github;
pub mod lighthouse;
pub mod vision;
