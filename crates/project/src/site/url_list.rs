//! A file of targets: one a line, or a column of a spreadsheet's export.

mod columns;
mod table;
#[cfg(test)]
mod tests;

use std::path::Path;
use std::sync::LazyLock;

use pageglass_model::Failure;
use pageglass_model::text::{decode, pattern, shorten};
use pageglass_store::Workspace;
use pageglass_store::json_file::read_bytes;
use regex::Regex;
use table::Table;

/// A URL, a path, a host or an HTML file, as opposed to a title, a number or a mail address.
static ADDRESS: LazyLock<Regex> = LazyLock::new(|| {
    let host = r"localhost|\d+(\.\d+){3}|\[[\da-f:]+\]|[\w-]+(\.[\w-]+)*\.[a-z]{2,}";
    pattern(&format!(
        r"(?i)^([a-z]+://|\.{{0,2}}/|({host})(:\d+)?([/?#]|$)|[a-z][\w-]*:\d{{2,}}(/|$)|[\w./\\:-]+\.x?html?$)"
    ))
});
/// A `#` starts one only at the start or after a space, since an address may have a fragment.
static COMMENT: LazyLock<Regex> = LazyLock::new(|| pattern(r"(^|\s)(#|//).*"));
/// In a first column, `#` and `#12` are a row's number.
static NUMBERED: LazyLock<Regex> = LazyLock::new(|| pattern(r"^#\d*[\t;,|]"));

/// Headings that are also usual names of a built site, which must fail as a page where it is missing.
const FOLDERS: [&str; 5] = ["pages", "routes", "site", "target", "website"];

#[derive(Debug, Default)]
pub struct UrlList {
    pub targets: Vec<String>,
    /// The lines above the first target that were taken for a title, where no header ends one.
    pub title: Vec<String>,
}

/// What is known of a list beside its text.
struct Setting<'a> {
    /// By the ending of its name.
    is_export: bool,
    is_on_disk: &'a dyn Fn(&str) -> bool,
}

impl Setting<'_> {
    fn is_target(&self, cell: &str) -> bool {
        is_address(cell) || (!cell.is_empty() && (self.is_on_disk)(cell))
    }

    fn without_comment<'t>(&self, line: &'t str) -> &'t str {
        let code = COMMENT.find(line).map_or(line, |comment| &line[..comment.start()]);
        // A table's cell may read `Item #3`.
        let is_comment = (code.trim().is_empty() && !is_row(line)) || self.is_target(unquoted(code));
        if is_comment { code } else { line }
    }
}

/// A first cell may read `#12`, `#N/A` or `#1 seller`. A comment has a space after its `#`, or the address that it hides.
fn is_row(line: &str) -> bool {
    let mut cells = line.split(['\t', ';', ',', '|']);
    let first = cells.next().and_then(|cell| cell.strip_prefix('#'));
    let is_name = first.is_some_and(|name| !name.starts_with([' ', '#']) && !is_address(name));
    NUMBERED.is_match(line) || (is_name && cells.any(|cell| is_address(unquoted(cell))))
}

fn is_address(cell: &str) -> bool {
    ADDRESS.is_match(cell)
}

fn has_ending(name: &str, endings: &[&str]) -> bool {
    let own = Path::new(name).extension().unwrap_or_default();
    endings.iter().any(|ending| own.eq_ignore_ascii_case(ending))
}

fn unquoted(cell: &str) -> &str {
    let cell = cell.trim();
    let inside = |mark| cell.strip_prefix(mark)?.strip_suffix(mark);
    inside('"').or_else(|| inside('\'')).unwrap_or(cell).trim()
}

fn quote(text: &str) -> String {
    format!("{:?}", shorten(text, 100))
}

pub fn is_one(target: &str, workspace: &Workspace) -> bool {
    has_ending(target, &["txt", "csv", "tsv"]) && workspace.readable(target.as_ref()).is_ok()
}

pub fn read(file: &Path, workspace: &Workspace) -> Result<UrlList, Failure> {
    let name = file.display().to_string();
    let is_on_disk = |path: &str| workspace.readable(path.as_ref()).is_ok();
    let setting = Setting { is_export: has_ending(&name, &["csv", "tsv"]), is_on_disk: &is_on_disk };
    let list = parse(&read_bytes(&workspace.readable(file)?, &name)?, &setting)
        .map_err(|failure| Failure { error: format!("{name}: {}", failure.error), ..failure })?;
    match list.targets.is_empty() {
        true => Err(Failure::new(format!("{name} lists no page"), "Write one URL a line.")),
        false => Ok(list),
    }
}

fn parse(bytes: &[u8], setting: &Setting) -> Result<UrlList, Failure> {
    let text = decode(bytes).replace("\r\n", "\n").replace('\r', "\n").replace('\u{a0}', " ");
    let text = text.replace(['\u{feff}', '\u{200b}', '\u{1a}'], "");
    if text.contains('\0') {
        let cause = "it is neither UTF-8 nor UTF-16 with a byte-order mark";
        return Err(Failure::new(cause, "Save it as UTF-8, and a workbook as CSV."));
    }
    let is_comment = |line: &str| setting.without_comment(line).trim().is_empty();
    let lines: Vec<&str> = text.lines().map(|line| if is_comment(line) { "" } else { line }).collect();
    let list = match Table::of(&lines, setting)? {
        Some(table) => columns::addresses(&table, setting)?,
        None => one_a_line(&lines, setting)?,
    };
    // The other columns may be in any encoding.
    match list.targets.iter().find(|target| target.contains(char::REPLACEMENT_CHARACTER)) {
        Some(target) => Err(Failure::new(format!("{} is not UTF-8", quote(target)), "Save it as UTF-8.")),
        None => Ok(list),
    }
}

fn one_a_line(lines: &[&str], setting: &Setting) -> Result<UrlList, Failure> {
    let (mut list, mut has_header) = (UrlList::default(), false);
    for (number, line) in (1..).zip(lines) {
        let code = COMMENT.replace(line, "");
        let written = code.trim_matches(|letter: char| letter.is_whitespace() || ",;".contains(letter));
        let target = unquoted(written);
        let is_words = !setting.is_target(target);
        if target.is_empty() {
            continue;
        } else if is_words && columns::is_heading(target) && (setting.is_export || !FOLDERS.contains(&target))
        {
            has_header = true;
            if !list.targets.iter().any(|above| setting.is_target(above)) {
                list = UrlList::default();
            }
        } else if is_words && list.targets.is_empty() && !has_header && is_title(target, setting) {
            list.title.push(target.into());
        } else if target.contains("://") && target.contains(char::is_whitespace) && target == written {
            return Err(Failure::new(
                format!(
                    "line {number}, {}, is an address with a space, or more than an address",
                    quote(target)
                ),
                "Put the address in quotes, or `#` before what follows it.",
            ));
        } else {
            list.targets.push(target.into());
        }
    }
    Ok(list)
}

/// One word may be a folder that is missing, which must fail as a page.
fn is_title(words: &str, setting: &Setting) -> bool {
    (setting.is_export || words.contains(' '))
        && !words.contains("://")
        && !has_ending(words, &["html", "htm"])
}
