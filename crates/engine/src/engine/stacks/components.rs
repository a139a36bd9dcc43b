//! The tags and components that a message lists. They come at its end, which is cut off before it is kept.

use pageglass_model::artifact::StackFrame;
use pageglass_model::text::shorten;
use serde_json::Value;

use super::MAX_FRAMES;

const MAX_READ_BYTES: usize = 64 << 10;
const MAX_TAG_LENGTH: usize = 300;

/// Adds them to a stack, innermost first, as frames with no address whose function is a tag: `<p id="a">`.
/// An item of a list that lacks a key is `<* key>`.
pub fn with_components<'a>(
    mut stack: Vec<StackFrame>,
    said: impl IntoIterator<Item = &'a Value>,
) -> Vec<StackFrame> {
    let texts = said.into_iter().filter_map(Value::as_str).filter(|text| text.len() < MAX_READ_BYTES);
    let text = texts.collect::<Vec<_>>().join("\n");
    if !stack.is_empty() {
        let tags = keyless(&text).or_else(|| in_tree(&text)).unwrap_or_else(|| in_list(&text));
        let frame =
            |tag: &String| StackFrame { function: shorten(tag, MAX_TAG_LENGTH), ..StackFrame::default() };
        stack.extend(tags.iter().take(MAX_FRAMES).map(frame));
    }
    stack
}

fn keyless(text: &str) -> Option<Vec<String>> {
    let (_, rest) = text.split_once("should have a unique \"key\" prop")?;
    let (_, named) = rest.split_once("a child from ").or(rest.split_once("render method of `"))?;
    Some(vec!["<* key>".into(), format!("<{}>", named.split(['`', '.']).next()?)])
}

/// An indented tree, in which `+` and `-` mark what differs, and `>` what may not be nested.
fn in_tree(text: &str) -> Option<Vec<String>> {
    let lines: Vec<&str> = text.lines().collect();
    let is_marked =
        |line: &str, marks: &[char]| line.strip_prefix(marks).is_some_and(|rest| rest.starts_with("  "));
    let marked = (lines.iter().rposition(|line| is_marked(line, &['>'])))
        .or(lines.iter().position(|line| is_marked(line, &['+', '-'])))?;
    let (mut tags, mut depth) = (Vec::new(), usize::MAX);
    for line in lines[..=marked].iter().rev() {
        let content = line.trim_start_matches(['+', '-', '>', ' ']);
        let indent = line.len() - content.len();
        if content.is_empty() || indent >= depth {
            continue;
        }
        depth = indent;
        // What only the server rendered has no tag in the client's code.
        if content.starts_with('<') && !line.starts_with('-') {
            tags.push(content.to_owned());
        }
    }
    Some(tags).filter(|tags| !tags.is_empty())
}

/// Lines of `at <Card title="a" >`, or of `at div` and `at Card (…)` after a warning.
fn in_list(text: &str) -> Vec<String> {
    let tag = |line: &str| match line.trim().strip_prefix("at ")?.split_whitespace().next()? {
        name if text.starts_with("[Vue warn]") => {
            Some(format!("<{}>", name.strip_prefix('<')?.trim_end_matches('>')))
        }
        name => text.starts_with("Warning: ").then(|| format!("<{name}>")),
    };
    text.lines().filter_map(tag).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn tags(said: &[&str]) -> String {
        let stack = with_components(vec![StackFrame::default()], json!(said).as_array().unwrap());
        stack.into_iter().map(|frame| frame.function).collect()
    }

    #[test]
    fn a_tree_gives_the_ancestors_of_what_is_marked() {
        let text = "Hydration failed:\n\n- A branch.\n\n  ...\n    <Page>\n      <ul>\n      <Clock>\n        <p id=\"a\">\n+         now\n-         then";
        assert_eq!(tags(&[text]), "<p id=\"a\"><Clock><Page>");
        assert_eq!(tags(&["In HTML%s", "\n  <App>\n>   <p>\n      <b>\n>     <div>"]), "<div><p><App>");
    }

    #[test]
    fn a_warning_gives_its_components_and_an_errors_own_frames_are_none() {
        assert_eq!(tags(&["Warning: no%s", "\n    at p\n    at App (http://h/a.js:1:2)"]), "<p><App>");
        assert_eq!(
            tags(&["[Vue warn]: no", "\n", " at <Card", "a=1", ">", "\n", " at <App>"]),
            "<Card><App>"
        );
        assert_eq!(tags(&["TypeError: no\n    at App (http://h/a.js:1:2)"]), "");
        let keys = ["Each child should have a unique \"key\" prop.", "Check the render method of `List`."];
        assert_eq!(tags(&keys), "<* key><List>");
    }
}
