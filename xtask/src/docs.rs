//! The files that are made from the command table, the rule registry, the engines' capabilities, the config's types and
//! the artifacts' types.

mod commands;
mod engines;
mod probes;
mod rules;

use std::fs;
use std::path::{Path, PathBuf};

const NOTICE: &str = "<!-- Made by `cargo xtask docs`. Edit the source, not this file. -->\n\n";

fn pages() -> [(PathBuf, String); 5] {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("");
    let pages = [
        ("docs/commands.md", format!("{NOTICE}{}", commands::page())),
        ("docs/capabilities.md", format!("{NOTICE}{}", engines::page())),
        ("docs/rules.md", format!("{NOTICE}{}", rules::page())),
        ("docs/pageglass.schema.json", format!("{:#}\n", pageglass_project::config::schema())),
        ("crates/page/js/artifacts.ts", probes::declarations()),
    ];
    pages.map(|(name, text)| (folder.join(name), text))
}

pub fn write() -> Result<(), String> {
    pages().iter().try_for_each(|(path, text)| {
        fs::write(path, text).map_err(|error| format!("cannot write {}: {error}", path.display()))
    })
}

pub fn check() -> Result<(), String> {
    match pages().iter().find(|(path, text)| fs::read_to_string(path).ok().as_ref() != Some(text)) {
        Some((path, _)) => Err(format!("{} is out of date. Run `cargo xtask docs`.", path.display())),
        None => Ok(()),
    }
}

/// Prose in which Markdown finds no tag and no table cell, outside the code spans that it already has.
fn prose(text: &str) -> String {
    let escape = |(index, part): (usize, &str)| match index % 2 {
        0 => part.replace('<', "&lt;"),
        _ => part.to_owned(),
    };
    text.split('`').enumerate().map(escape).collect::<Vec<_>>().join("`").replace('|', "\\|")
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_generated_pages_are_up_to_date() {
        assert_eq!(super::check(), Ok(()));
    }
}
