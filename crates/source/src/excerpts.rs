//! The lines around those that findings name, for the report. They are read in the audit, since a file may change after it.

use std::collections::{HashMap, HashSet};

use pageglass_model::Finding;
use pageglass_model::excerpt::Excerpt;
use pageglass_model::group::grouped;
use pageglass_model::redact::Redactor;
use pageglass_model::text::{plain, shorten};

use crate::file::File;
use crate::tree::{Tree, is_searched, is_style_sheet};

const MAX_EXCERPTS: usize = 200;
const CONTEXT_LINES: u32 = 2;
const MAX_LINE_LENGTH: usize = 240;
/// A longer line was not written by hand, and is slow to mask.
const MAX_READ_LINE_BYTES: usize = 4000;

impl Tree {
    /// Masked. With `only_styles`, nothing is quoted that could hold an element's text.
    pub fn excerpts(&self, findings: &[Finding], redactor: &Redactor, only_styles: bool) -> Vec<Excerpt> {
        let groups = grouped(findings);
        let leads = groups.iter().map(|group| group.lead());
        let places = leads.chain(findings).flat_map(|finding| {
            let cause = finding.cause.as_ref().and_then(|cause| Some((cause.file.as_str(), cause.line?)));
            cause
                .into_iter()
                .chain(finding.source.as_ref().and_then(|source| Some((source.file.as_str(), source.line?))))
        });
        let (mut seen, mut files) = (HashSet::new(), HashMap::new());
        (places.filter(|place| seen.insert(*place)).take(MAX_EXCERPTS))
            .filter_map(|(path, line)| {
                let file = files.entry(path).or_insert_with(|| self.quotable(path, only_styles));
                excerpt(file.as_ref()?, line, redactor)
            })
            .collect()
    }

    /// A source map can name any file, and a few lines of a private key cannot be told for one.
    fn quotable(&self, path: &str, only_styles: bool) -> Option<File> {
        let is_code = is_style_sheet(path) || (!only_styles && (is_searched(path) || path.ends_with(".md")));
        let file = is_code.then(|| self.read(path))??;
        (file.path == path && !file.text.contains("PRIVATE KEY-----")).then_some(file)
    }
}

fn excerpt(file: &File, line: u32, redactor: &Redactor) -> Option<Excerpt> {
    let first = line.saturating_sub(CONTEXT_LINES).max(1);
    let above = line.checked_sub(first)? as usize;
    let lines = file.text.lines().skip(first as usize - 1).take(above + 1 + CONTEXT_LINES as usize);
    let lines = Vec::from_iter(lines);
    if lines.len() <= above || lines.iter().any(|line| line.len() > MAX_READ_LINE_BYTES) {
        return None;
    }
    let masked = redactor.text(&lines.join("\n"));
    // Markup may spell a secret with entities, or break it over lines.
    let as_read = plain(&htmlize::unescape(&masked));
    let is_clean = redactor.without_known(&as_read) == as_read;
    // Cut after masking, which would miss half a secret.
    let shown = Vec::from_iter(masked.split('\n').map(|line| shorten(line, MAX_LINE_LENGTH)));
    (is_clean && shown.len() == lines.len()).then(|| Excerpt {
        file: file.path.clone(),
        line,
        first,
        lines: shown,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn quoted(text: &str, line: u32) -> Option<(u32, String)> {
        let redactor = Redactor::unconfigured().knowing(["salt & pepper mill".to_owned()]);
        excerpt(&File::in_utf8("a.html", text), line, &redactor).map(|one| (one.first, one.lines.join("|")))
    }

    #[test]
    fn two_lines_stand_on_either_side_where_the_file_has_them() {
        let text = "a\r\nb\r\nc\r\nd\r\ne\r\nf\r\n";
        assert_eq!(quoted(text, 1), Some((1, "a|b|c".into())));
        assert_eq!(quoted(text, 4), Some((2, "b|c|d|e|f".into())));
        assert_eq!(quoted(text, 6), Some((4, "d|e|f".into())));
        assert_eq!([0, 7, u32::MAX].map(|line| quoted(text, line)), [None, None, None]);
    }

    #[test]
    fn a_secret_is_masked_or_its_lines_are_left_out() {
        assert_eq!(
            quoted("apiKey = 'abc'\n<p>salt & pepper mill", 1).unwrap().1,
            "apiKey = '[redacted]'|<p>[redacted]"
        );
        assert!(!quoted(&format!("{}salt & pepper mill", " ".repeat(230)), 1).unwrap().1.contains("salt"));
        for text in ["<p>salt &amp; pepper mill", "<p>salt &\n  pepper mill", "token: 'a\nb'"] {
            assert_eq!(quoted(text, 1), None, "{text}");
        }
    }

    #[test]
    fn only_code_in_the_project_is_quoted() {
        let folder = tempfile::tempdir().unwrap();
        let names = ["a.css", "a.html", "keys.yml", ".hidden.js", "key.js"];
        for name in names {
            let text = if name == "key.js" { "-----END PRIVATE KEY-----" } else { "text" };
            std::fs::write(folder.path().join(name), text).unwrap();
        }
        let tree = Tree::at(dunce::canonicalize(folder.path()).unwrap());
        let quotable = |only_styles| names.map(|name| tree.quotable(name, only_styles).is_some());
        assert_eq!(quotable(false), [true, true, false, false, false]);
        assert_eq!(quotable(true), [true, false, false, false, false]);
    }
}
