//! GitHub's Markdown, for a comment, a check run, a job summary and release notes.

use std::io::Write;

use pageglass_model::finding::{Source, Standing};
use pageglass_model::group::{Group, grouped};
use pageglass_model::run::Reference;
use pageglass_model::text::{counted, plain, shorten};
use pageglass_rules::words::to_add;
use pageglass_store::repository::Repository;

use super::{gaps, scene, statement};
use crate::Exit;
use crate::digest::Digest;
use crate::findings::{other_source, whereabouts};

/// GitHub drops a step's summary of over 1 MiB.
const SUMMARY_BYTES: usize = 900_000;
const MAX_LISTED: usize = 20;
const CLOSING_BYTES: usize = 200;
/// Invisible, and enough to keep GitHub from seeing a mention, a reference, a link or an emoji.
const BREAK: char = '\u{200b}';

/// Words that Markdown shows as they are.
pub fn literal(words: &str) -> String {
    let (mut shown, words) = (String::new(), plain(words));
    let mut letters = words.chars().peekable();
    while let Some(letter) = letters.next() {
        let is_joined = letters.peek().is_some_and(|next| *next != ' ');
        let starts_link = |start: &str| {
            shown
                .get(shown.len().saturating_sub(start.len())..)
                .is_some_and(|end| end.eq_ignore_ascii_case(start))
        };
        let is_live = is_joined
            && (matches!(letter, '@' | '#' | ':')
                || (letter == '.' && starts_link("www"))
                || (letter == '-' && starts_link("gh")));
        match letter {
            '<' => shown += "&lt;",
            '>' => shown += "&gt;",
            '&' => shown += "&amp;",
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' => shown.extend(['\\', letter]),
            _ => shown.push(letter),
        }
        shown.extend(is_live.then_some(BREAK));
    }
    shown
}

/// A code span can be copied, but is kept for what no reader of the raw text could take for more.
pub fn code(words: &str) -> String {
    let words = shorten(&plain(words), 300);
    let is_tame = !words.is_empty() && !words.contains(['`', '<', '@', '|', '\\']) && !words.contains("](");
    if is_tame && !words.contains("::") { format!("`{words}`") } else { literal(&words) }
}

/// One item of a list, for a finding and its repeats.
pub fn item(group: &Group, marks_new: bool, repository: &Repository) -> String {
    let finding = group.lead();
    let is_new = marks_new && finding.past.status == Some(Standing::New);
    let head =
        format!("**{}**{} {}", finding.severity, if is_new { " (new)" } else { "" }, code(&finding.rule));
    let mut lines = vec![format!("- {head}: {}", literal(&statement(finding)))];
    let place = repository.guilty_line(finding).map(|place| format!("{}:{}", place.path, place.line));
    if let Some(cause) = &finding.cause {
        let declaration = cause.declaration().map(|text| format!(", {}", code(&text))).unwrap_or_default();
        lines.push(format!("cause: {}{declaration}", code(&place.unwrap_or_else(|| cause.place()))));
    }
    if let Some(source) = other_source(finding) {
        let from_root = Source { file: repository.path_from_root(&source.file), ..source.clone() };
        lines.push(format!("written at: {}", code(&whereabouts(&from_root))));
    }
    lines.extend(to_add(finding).map(|what| format!("add: {}", literal(what))));
    lines.extend(finding.fix.iter().map(|fix| {
        format!("fix ({}): {}", if fix.verified { "verified" } else { "unverified" }, code(&fix.change))
    }));
    let about = [
        Some(format!("on {}", code(&scene(finding)))),
        finding.selector.as_deref().map(code),
        Some(code(&finding.id)),
        Some(group.extent()).filter(|extent| !extent.is_empty()),
    ];
    lines.push(about.into_iter().flatten().collect::<Vec<_>>().join(", "));
    lines.join("\n  - ") + "\n"
}

pub fn section(title: &str, lines: &[String]) -> String {
    let listed = lines.iter().take(MAX_LISTED).map(|line| format!("- {}\n", literal(&shorten(line, 400))));
    let rest = (lines.len() > MAX_LISTED).then(|| format!("- and {} more\n", lines.len() - MAX_LISTED));
    let list: String = listed.chain(rest).collect();
    if lines.is_empty() { list } else { format!("\n### {title}\n\n{list}") }
}

/// The gravest findings that fit into `budget` bytes, and how many do not.
pub fn of(digest: &Digest, budget: usize) -> String {
    let (run, repository) = (&digest.run, Repository::of(&digest.run.options));
    let outcome = match digest.outcome() {
        Exit::Done if digest.fail_on.is_none() => "",
        Exit::Done => "passed, ",
        Exit::DidNotHold => "failed, ",
        _ => "could not check everything, ",
    };
    let mut text = format!("## pageglass: {outcome}{}\n\n", run.summary);
    let checked = run.pages.iter().filter(|page| page.error.is_none()).count();
    let changes = digest.changes().map(|line| format!(", {}", literal(&line))).unwrap_or_default();
    text += &format!("Checked {checked} of {}{changes}.\n", counted(run.pages.len(), "page"));
    let gaps: Vec<String> = gaps(digest).into_iter().map(|(_, line)| line).collect();
    let notes = [&digest.remarks[..], &run.notes].concat();
    for part in [section("Not checked", &gaps), section("Notes", &notes)] {
        text += &part[..part.floor_char_boundary(budget / 4)];
    }
    let groups = grouped(&run.findings);
    let has_past = run.changes.is_some_and(|changes| changes.against != Reference::Nothing);
    text += if groups.is_empty() { "" } else { "\n### Findings\n\n" };
    for (shown, group) in groups.iter().enumerate() {
        let item = item(group, has_past, &repository);
        if text.len() + item.len() + CLOSING_BYTES > budget {
            let left: usize = groups[shown..].iter().map(|group| group.0.len()).sum();
            text += &format!("\nLeft out: {}. `pageglass report` has them.\n", counted(left, "finding"));
            break;
        }
        text += &item;
    }
    text
}

/// In GitHub Actions, the run is shown on the job's page.
pub fn add_to_job_summary(digest: &Digest) {
    let Some(path) = std::env::var_os("GITHUB_STEP_SUMMARY").filter(|path| !path.is_empty()) else { return };
    let append = || {
        let mut file = std::fs::File::options().create(true).append(true).open(&path)?;
        let room = SUMMARY_BYTES.saturating_sub(file.metadata()?.len() as usize);
        writeln!(file, "{}", of(digest, room))
    };
    if let Err(error) = append() {
        let _ = writeln!(std::io::stderr(), "warning: cannot write the job summary: {error}");
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn page_text_makes_no_markup_mention_link_or_command() {
        let shown =
            literal("@ann #12 GH-3 <b>[x](https://a.test) www.a.test\n::error::no ##[error] `c` &#64;a");
        for live in ["@a", "#1", "GH-3", "<", "[x]", "://", "www.a", "\n", "::", "##", " `c", "&#"] {
            assert!(!shown.contains(live), "{live} in {shown}");
        }
        assert_eq!(
            literal("is 4.5:1 at 375 px: a pale-grey word").replace(BREAK, ""),
            "is 4.5:1 at 375 px: a pale-grey word"
        );
    }

    #[test]
    fn code_cannot_be_ended_from_within() {
        assert_eq!([code("#plans > td"), code("a` *b*")], ["`#plans > td`", r"a\` \*b\*"]);
    }
}
