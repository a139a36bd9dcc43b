//! Source lines and patches, as the report lists them.

use std::collections::HashMap;
use std::path::Path;

use pageglass_model::excerpt::Excerpt;
use pageglass_model::run::Run;
use pageglass_store::excerpts;

pub struct Line {
    pub number: u32,
    pub text: String,
    /// It is the one that the finding names.
    pub is_named: bool,
}

/// Those of all pages, by file and line.
pub struct Excerpts(HashMap<(String, u32), Excerpt>);

impl Excerpts {
    pub fn of(run: &Run, folder: &Path) -> Self {
        let all = run.pages.iter().flat_map(|page| excerpts::read(folder, page));
        Self(all.map(|excerpt| ((excerpt.file.clone(), excerpt.line), excerpt)).collect())
    }

    /// Without the indent that they share. None are stored of a file outside the project.
    pub fn around(&self, file: &str, line: Option<u32>) -> Vec<Line> {
        let Some(excerpt) = line.and_then(|line| self.0.get(&(file.to_owned(), line))) else {
            return Vec::new();
        };
        let written = excerpt.lines.iter().filter(|text| !text.trim().is_empty());
        let indent = written.map(|text| text.len() - text.trim_start_matches([' ', '\t']).len()).min();
        let line = |(text, number): (&String, u32)| Line {
            number,
            text: text.get(indent.unwrap_or(0)..).unwrap_or_default().to_owned(),
            is_named: number == excerpt.line,
        };
        excerpt.lines.iter().zip(excerpt.first..=u32::MAX).map(line).collect()
    }
}

/// Each line of a unified diff with its class. Together they are the diff, so that a copy of it applies.
pub fn diff_lines(patch: &str) -> Vec<(&'static str, &str)> {
    let class = |line: &str| match line.as_bytes().first() {
        _ if line.starts_with("--- a/") || line.starts_with("+++ b/") => "faint",
        Some(b'+') => "added",
        Some(b'-') => "removed",
        Some(b'@') => "faint",
        _ => "",
    };
    patch.split_inclusive('\n').map(|line| (class(line), line)).collect()
}
