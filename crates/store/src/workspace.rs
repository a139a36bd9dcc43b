//! The folder that a command runs in, and what it may read from there.

use std::path::{Path, PathBuf};

use pageglass_model::Failure;

#[derive(Clone)]
pub struct Workspace {
    pub root: PathBuf,
    /// The caller is an agent, and may read nothing outside it.
    pub is_confined: bool,
}

impl Workspace {
    /// The real path of something that the caller named, if it exists and may be read.
    pub fn readable(&self, path: &Path) -> Result<PathBuf, Failure> {
        self.real_path(path).map_err(Failure::blocking)
    }

    fn real_path(&self, path: &Path) -> Result<PathBuf, Failure> {
        let joined = self.root.join(path);
        // The nearest part that exists decides, so that the answer never tells what lies outside.
        let existing = joined.ancestors().find_map(|part| dunce::canonicalize(part).ok()).unwrap_or_default();
        if self.is_confined && !existing.starts_with(&self.root) {
            return Err(Failure::new(
                format!("{} is outside the workspace {}", path.display(), self.root.display()),
                "Over MCP, only files below --workspace are read. Serve it and give its URL.",
            ));
        }
        dunce::canonicalize(&joined).map_err(|error| {
            let cause = if error.kind() == std::io::ErrorKind::NotFound {
                "no such file or folder".into()
            } else {
                error.to_string()
            };
            Failure::new(
                format!("cannot read {}: {cause}", path.display()),
                "Check the path. A URL starts with http:// or https://.",
            )
        })
    }
}
