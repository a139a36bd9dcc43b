//! The line that a server blames for a build error or an exception, held to the file on disk.

use std::sync::LazyLock;

use pageglass_model::artifact::ErrorOverlay;
use pageglass_model::finding::{Cause, Via};
use pageglass_model::text::pattern;
use regex::Regex;

use crate::file::{File, is_in_built_folder};
use crate::tree::Tree;

const MAX_PLACES: usize = 200;

/// `a.js:3:7`, `a.js (3:7)`, `"a.py", line 3`, `a.php on line 3` and the like, or a path by itself on its line.
static PLACE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?m)([^\s"'`<>,]+\.[A-Za-z]\w{0,7})(?:\?[^\s:]*)?(?:(:|:line | \(| on line |"?, line |, error at line | (?:\d+:\d+-)?)(\d{1,7})\b(?::(\d{1,7}))?|$)"#,
    )
});
static NUMBERED: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\s*(>)?\s*(\d{1,7}) +[|│:](.*)"));
static CARET: LazyLock<Regex> = LazyLock::new(|| pattern(r"^[\s|│:·]*[\^▲]"));

struct Place<'a> {
    path: &'a str,
    line: Option<u32>,
    column: Option<u32>,
    /// What the server says is on that line.
    quote: Option<&'a str>,
}

/// The innermost first.
fn places_in(text: &str) -> Vec<Place<'_>> {
    let (mut places, mut of_python) = (Vec::new(), Vec::new());
    for found in PLACE.captures_iter(text).take(MAX_PLACES) {
        let (Some(whole), Some(path)) = (found.get(0), found.get(1)) else { continue };
        let number = |group| found.get(group).and_then(|digits| digits.as_str().parse().ok());
        let line_start = text[..whole.start()].rfind('\n').map_or(0, |at| at + 1);
        let (path, line) = (path.as_str().trim_start_matches(['(', '[']), number(3));
        if NUMBERED.is_match(&text[line_start..]) || (line.is_none() && line_start != whole.start()) {
            continue;
        }
        let place = Place { path, line, column: number(4), quote: None };
        match found.get(2).is_some_and(|joint| joint.as_str().starts_with('"')) {
            true => {
                let quote = text[whole.end()..].lines().nth(1).filter(|next| next.starts_with("    "));
                of_python.push(Place { quote, ..place })
            }
            false => places.push(place),
        }
    }
    places.extend(of_python.into_iter().rev());
    places
}

/// The line of the code frame that is pointed at, or else the one with this number.
fn framed(text: &str, wanted: Option<u32>) -> Option<(u32, &str)> {
    let lines: Vec<&str> = text.lines().collect();
    let numbered = lines.iter().enumerate().filter_map(|(index, line)| {
        let found = NUMBERED.captures(line)?;
        let is_marked =
            found.get(1).is_some() || lines.get(index + 1).is_some_and(|next| CARET.is_match(next));
        Some((is_marked, found[2].parse().ok()?, found.get(3)?.as_str()))
    });
    let numbered: Vec<(bool, u32, &str)> = numbered.collect();
    let chosen =
        numbered.iter().find(|one| one.0).or_else(|| numbered.iter().find(|one| Some(one.1) == wanted));
    chosen.map(|&(_, number, code)| (number, code))
}

/// A frame may be of code that was reprinted, and cuts long lines.
fn is_quoted(written: &str, quote: &str) -> bool {
    let bare =
        |text: &str| text.replace(|letter: char| letter.is_whitespace() || "\"';".contains(letter), "");
    let (written, quote) = (bare(written), bare(quote));
    let cut = quote.trim_matches(['.', '…']);
    written == quote || (cut.len() >= 20 && written.contains(cut))
}

impl Place<'_> {
    fn line_in(&self, file: &File) -> Option<u32> {
        let written = self.line.and_then(|line| file.text.split('\n').nth(line.checked_sub(1)? as usize));
        let Some(quote) = self.quote else { return written.and(self.line) };
        if written.is_some_and(|written| is_quoted(written, quote)) {
            return self.line;
        }
        only_line_like(file, quote)
    }
}

pub(crate) fn only_line_like(file: &File, quote: &str) -> Option<u32> {
    let mut alike = (1..).zip(file.text.lines()).filter(|(_, written)| is_quoted(written, quote));
    let only = alike.next().filter(|_| alike.next().is_none() && quote.trim().len() >= 8);
    only.map(|(number, _)| number)
}

impl Tree {
    /// The app's own innermost place. It has no line where the file does not bear the server out.
    pub fn cause_of(&self, fault: &ErrorOverlay) -> Option<Cause> {
        let text = self.with_own_paths(&fault.detail);
        let mut places = places_in(&text);
        places.retain(|place| !is_in_built_folder(place.path) && !place.path.contains("dist-packages/"));
        let first = places.first_mut().filter(|first| first.quote.is_none());
        if let Some((first, (line, code))) =
            first.and_then(|first| framed(&text, first.line).map(|at| (first, at)))
        {
            first.column = first.column.filter(|_| first.line == Some(line));
            (first.line, first.quote) = (Some(line), Some(code));
        }
        let mut doubted: Option<String> = None;
        for place in &places {
            let Some(file) = self.file_at(place).filter(|file| doubted.as_ref() != Some(&file.path)) else {
                continue;
            };
            match place.line_in(&file) {
                Some(line) => {
                    let column = place.column.filter(|column| *column > 0 && place.line == Some(line));
                    return Some(Cause::at(file.path, Some(line), column, Via::DevServer));
                }
                None if place.line.is_some() => doubted = doubted.or(Some(file.path)),
                None => {}
            }
        }
        if let Some(file) = doubted {
            return Some(Cause::at(file, None, None, Via::DevServer));
        }
        // With no line of the server's, the message may quote a word that only one has.
        let (file, word) =
            (self.file_at(places.first()?)?, fault.text.split('`').nth(1).filter(|word| word.len() > 3));
        let mut lines =
            (1..).zip(file.text.lines()).filter(|(_, line)| word.is_some_and(|word| line.contains(word)));
        let line = lines.next().filter(|_| lines.next().is_none()).map(|(number, _)| number);
        Some(Cause::at(file.path.clone(), line, None, Via::DevServer))
    }

    /// "lib/db.js:3: its message", with as much of the place as is sure.
    pub fn describe(&self, fault: &ErrorOverlay) -> String {
        let named = || {
            let own = places_in(&fault.detail).into_iter().find(|place| !is_in_built_folder(place.path))?;
            Some(own.path.rsplit(['/', '\\']).next()?.to_owned())
        };
        let message = self.with_own_paths(&fault.text);
        let message = message.trim_start_matches("./").to_owned();
        match self.cause_of(fault).map(|cause| cause.place()).or_else(named) {
            Some(place) if !message.contains(&place) => format!("{place}: {message}"),
            _ => message,
        }
    }

    /// Relative ones, so that a space in the root's name ends no path.
    fn with_own_paths(&self, text: &str) -> String {
        let root = format!("{}{}", self.root.display(), std::path::MAIN_SEPARATOR);
        if root.len() < 3 {
            return text.to_owned();
        }
        text.replace(&format!("file://{root}"), "./").replace(&root, "./")
    }

    /// A path of another machine, or from another folder, is taken only with its line's text.
    fn file_at(&self, place: &Place) -> Option<File> {
        let path = place.path.replace('\\', "/");
        let path = path.trim_start_matches("./");
        let parts: Vec<&str> = path.split('/').collect();
        let deeper = self.listing().iter().filter(|listed| listed.ends_with(&format!("/{path}")));
        let own = match self.read(path) {
            Some(file) => vec![file],
            None => deeper.filter_map(|listed| self.read(listed)).collect(),
        };
        if let [only] = &own[..] {
            return Some(only.clone());
        }
        let tails = (1..parts.len()).filter_map(|skipped| self.read(&parts[skipped..].join("/")));
        let has_quote = |file: &File| place.quote.is_some() && place.line_in(file) == place.line;
        let mut fitting = own.into_iter().chain(tails).filter(has_quote);
        fitting.next().filter(|_| fitting.next().is_none())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tree::tests::project;

    fn place(detail: &str) -> Option<String> {
        let (_folder, tree) = project(&[
            (
                "app/src/(shop)/[id]/page.jsx",
                "// Orders\n\nimport x from './nope'\nconst n = order.items.length;\n",
            ),
            (
                "app/shop/views.py",
                "def home():\n    return total()\ndef total():\n    return order['items']\n",
            ),
            ("app/server.py", "a\nb\nc\n"),
        ]);
        let detail = detail.replace("ROOT", &tree.root.display().to_string());
        let fault = ErrorOverlay { framework: String::new(), text: String::new(), detail };
        tree.cause_of(&fault).map(|cause| cause.place())
    }

    #[test]
    fn the_apps_innermost_frame_is_taken_however_it_is_printed() {
        for detail in [
            "src/(shop)/[id]/page.jsx (4:17) @ Page\n> 4 | const n = order.items.length;\n    |    ^",
            "TypeError\n at f (ROOT/node_modules/a/b.js:1:2)\n at Page (file://ROOT/src/(shop)/[id]/page.jsx:4:17)",
            "./src/(shop)/[id]/page.jsx\n ,-[ROOT/src/(shop)/[id]/page.jsx:1:1]\n 4 | const n = order.items.length;\n   :   ^",
        ] {
            assert_eq!(place(detail).as_deref(), Some("src/(shop)/[id]/page.jsx:4"), "{detail}");
        }
        let in_container = "  File \"/srv/shop/views.py\", line 2, in home\n    return total()\n  \
            File \"/srv/shop/views.py\", line 4, in total\n    return order['items']\n  \
            File \"/usr/lib/python3/http/server.py\", line 2, in handle\n    self.run()\nKeyError";
        assert_eq!(place(in_container).as_deref(), Some("shop/views.py:4"));
    }

    #[test]
    fn a_line_is_given_only_where_the_file_has_it() {
        let (path, at) =
            ("src/(shop)/[id]/page.jsx", |rest| place(&format!("ROOT/src/(shop)/[id]/page.jsx{rest}")));
        assert_eq!(at(":1:14\n1  |  import x from \"./nope\";\n   |    ^"), Some(format!("{path}:3")));
        assert_eq!(at(":4:1\n4  |  const other = thing;\n   |    ^").as_deref(), Some(path));
        assert_eq!(at(":804:1").as_deref(), Some(path));
        assert_eq!(place("at f (/elsewhere/server.py:2:1)\nat g (../../etc/hosts.txt:1:1)"), None);
    }
}
