pub mod cls;
pub mod fonts;
pub mod lcp;
pub mod lighthouse;
pub mod timings;
pub mod weight;
