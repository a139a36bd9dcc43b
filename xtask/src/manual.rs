//! Holds the manual to the program: its commands are ones that it takes, and its links lead somewhere.

use std::fs;
use std::path::{Path, PathBuf};

use clap::error::ErrorKind;
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

fn pages() -> Vec<(PathBuf, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("");
    let docs = fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let all =
        docs.chain(["README.md", "CHANGELOG.md", "skills/pageglass/SKILL.md"].map(|name| root.join(name)));
    let pages = all.filter(|path| path.extension().is_some_and(|ending| ending == "md"));
    pages.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

/// As GitHub names them.
fn anchors(page: &str) -> Vec<String> {
    let (mut anchors, mut heading) = (Vec::new(), None::<String>);
    for event in Parser::new(page) {
        match event {
            Event::Start(Tag::Heading { .. }) => heading = Some(String::new()),
            Event::Text(words) | Event::Code(words) => {
                heading.iter_mut().for_each(|heading| *heading += &words)
            }
            Event::End(TagEnd::Heading(_)) => anchors.extend(heading.take()),
            _ => {}
        }
    }
    let is_dropped = |letter: char| !letter.is_alphanumeric() && !"-_ ".contains(letter);
    anchors.iter().map(|words| words.to_lowercase().replace(is_dropped, "").replace(' ', "-")).collect()
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let mut broken = Vec::new();
    for (path, page) in pages() {
        for event in Parser::new_ext(&page, Options::ENABLE_TABLES) {
            let Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) = event else {
                continue;
            };
            let (file, anchor) = dest_url.split_once('#').unwrap_or((&dest_url, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            let has_anchor =
                || anchors(&fs::read_to_string(&target).unwrap()).iter().any(|own| own == anchor);
            if !(file.contains("://") || target.exists() && (anchor.is_empty() || has_anchor())) {
                broken.push(format!("{}: {dest_url}", path.display()));
            }
        }
    }
    assert_eq!(broken, [""; 0]);
}

#[test]
fn every_command_is_one_that_the_program_takes() {
    let (mut count, mut refused) = (0, Vec::new());
    for (path, page) in pages().into_iter().filter(|(path, _)| !path.ends_with("commands.md")) {
        let lines = page.replace("\\\n", " ");
        let blocks = lines.split("```").skip(1).step_by(2).filter(|block| block.starts_with("sh\n"));
        for line in blocks.flat_map(str::lines) {
            let words = shlex::split(line).unwrap_or_else(|| panic!("{line}"));
            for command in words.split(|word| ["&&", "|", ">", "<"].contains(&word.as_str())) {
                let Some(start) = command.iter().position(|word| word == "pageglass") else { continue };
                if command[..start].iter().any(|word| !word.contains('=')) {
                    continue;
                }
                count += 1;
                let outcome = pageglass::front::cli::definition().try_get_matches_from(&command[start..]);
                let error = outcome.err().filter(|error| error.kind() != ErrorKind::DisplayHelp);
                refused.extend(error.map(|error| format!("{}: {line}: {error}", path.display())));
            }
        }
    }
    assert!(count > 50, "only {count} commands were found");
    assert_eq!(refused, [""; 0]);
}
