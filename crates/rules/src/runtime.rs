pub mod blank_page;
pub mod console;
mod fallout;
pub mod habits;
pub mod issues;
pub mod load_failure;
pub mod uncaught;
