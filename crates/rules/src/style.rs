pub mod cascade;
pub mod theme;
