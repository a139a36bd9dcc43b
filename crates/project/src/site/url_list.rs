//! A file with one target a line.

use std::path::Path;

use pageglass_model::Failure;
use pageglass_store::Workspace;
use pageglass_store::json_file::{decode, read_bytes};

pub fn is_one(target: &str, workspace: &Workspace) -> bool {
    target.ends_with(".txt") && workspace.readable(target.as_ref()).is_ok()
}

pub fn read(file: &Path, workspace: &Workspace) -> Result<Vec<String>, Failure> {
    let name = file.display().to_string();
    let text = decode(&read_bytes(&workspace.readable(file)?, &name)?);
    let targets = targets_in(
        &text.map_err(|failure| Failure { error: format!("{name}: {}", failure.error), ..failure })?,
    );
    match targets.is_empty() {
        true => Err(Failure::new(format!("{name} lists no page"), "Write one URL a line.")),
        false => Ok(targets),
    }
}

/// A `#` starts a comment only at the start or after a space, since an address may have a fragment.
fn targets_in(text: &str) -> Vec<String> {
    let target = |line: &str| {
        let line = format!(" {}", line.replace(['\t', '\u{a0}', '\u{feff}', '\u{200b}'], " "));
        let code =
            [" #", " //"].iter().fold(&*line, |rest, mark| rest.split(mark).next().unwrap_or_default());
        Some(code.trim().trim_end_matches(',').trim_matches(['"', '\'']).to_owned())
            .filter(|target| !target.is_empty())
    };
    text.lines().filter_map(target).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_and_blank_lines_are_no_targets_and_a_fragment_is_no_comment() {
        let text = "# Shop\n\n  http://a/#/cart  # the cart\n// old\n\"http://a/b\",\t\n";
        assert_eq!(targets_in(text), ["http://a/#/cart", "http://a/b"]);
    }
}
