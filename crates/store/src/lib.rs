//! What pageglass reads and keeps on disk: runs, baselines, history, and the files that commands write.

pub mod backlog;
pub mod baseline;
pub mod excerpts;
pub mod git;
pub mod history;
pub mod json_file;
pub mod merge;
pub mod outputs;
pub mod repository;
pub mod runs;
pub mod surroundings;
pub mod visual;
mod workspace;

pub use runs::Store;
pub use workspace::Workspace;
