//! Paths as a code host knows them: from the root of the repository.

use std::path::{Path, PathBuf};

use pageglass_model::Finding;
use pageglass_model::run::{Run, RunOptions, Story};

/// What a finding without a source line is pinned to, since code scanning refuses one that has no file.
const LANDMARKS: [&str; 3] = ["package.json", "index.html", "README.md"];

pub struct Repository {
    pub root: PathBuf,
    source: PathBuf,
}

#[derive(Debug, PartialEq)]
pub struct Place {
    pub path: String,
    pub line: u32,
}

impl Repository {
    /// Outside git, the working directory stands for it.
    pub fn of(options: &RunOptions) -> Self {
        let (source, directory) = (PathBuf::from(&options.source), Path::new(&options.directory));
        let checkout = source.ancestors().find(|folder| folder.join(".git").exists());
        let root = checkout.or(Some(directory).filter(|directory| source.starts_with(directory)));
        Self { root: root.unwrap_or(&source).to_owned(), source }
    }

    /// Of something that exists in it.
    pub fn path_of(&self, file: &Path) -> Option<String> {
        let real = dunce::canonicalize(file).ok()?;
        let parts = real.strip_prefix(&self.root).ok()?.iter().map(|part| part.to_string_lossy());
        Some(parts.collect::<Vec<_>>().join("/"))
    }

    /// Of a source that may be gone by now.
    pub fn path_from_root(&self, source_file: &str) -> String {
        let folder = self.path_of(&self.source).filter(|folder| !folder.is_empty());
        folder.map_or(source_file.to_owned(), |folder| format!("{folder}/{source_file}"))
    }

    /// The name may be one that only a server knows.
    fn source_file(&self, name: &str) -> Option<String> {
        let file = self.source.join(name);
        (Path::new(name).is_relative() && file.is_file()).then(|| self.path_of(&file))?
    }

    pub fn guilty_line(&self, finding: &Finding) -> Option<Place> {
        let cause = finding.cause.as_ref()?;
        Some(Place { path: self.source_file(&cause.file)?, line: cause.line?.max(1) })
    }

    /// The file of the finding's component or its page, or else one that stands for the project.
    pub fn stand_in(&self, finding: &Finding, run: &Run) -> Option<Place> {
        let page = run.pages.iter().find(|page| finding.is_about(page));
        let documents =
            page.into_iter().flat_map(|page| &page.sources).filter(|file| file.ends_with(".html"));
        let story = finding.story();
        let component = finding.source.iter().map(|source| source.file.as_str());
        let component = component.chain(story.as_ref().and_then(Story::file));
        let candidates = (component.chain(documents.map(String::as_str)).map(|file| self.source.join(file)))
            .chain([Path::new(&run.options.directory).join(&finding.url)])
            .chain(run.options.config.iter().map(PathBuf::from))
            .chain([&self.source, &self.root].into_iter().flat_map(|at| LANDMARKS.map(|name| at.join(name))));
        let path = candidates.filter(|file| file.is_file()).find_map(|file| self.path_of(&file))?;
        Some(Place { path, line: 1 })
    }
}
