//! A fix as a unified diff. pageglass only ever prints it.

use std::ops::Range;

use super::css::Declaration;
use super::tree::File;

/// A declaration in a file of the project.
pub struct Spot {
    pub file: File,
    pub declaration: Declaration,
    /// Its rule's selector and extent. A style attribute has none.
    pub rule: Option<(String, Range<usize>)>,
}

pub struct Edit {
    pub changes: Vec<(String, String)>,
    pub important: bool,
    /// A media query that the changes are limited to, in a rule of their own.
    pub only_at: Option<String>,
}

impl Edit {
    pub fn declarations(&self) -> Vec<String> {
        let flag = if self.important { " !important" } else { "" };
        self.changes.iter().map(|(property, value)| format!("{property}: {value}{flag}")).collect()
    }
}

impl Spot {
    pub fn patch(&self, edit: &Edit) -> Option<String> {
        let (File { path, text }, Declaration { property, start, value_span, .. }) =
            (&self.file, &self.declaration);
        let mut edited = text.to_string();
        if let Some(query) = &edit.only_at {
            let (selector, span) = self.rule.as_ref()?;
            let rule = format!("@media {query} {{ {selector} {{ {}; }} }}", edit.declarations().join("; "));
            edited.insert_str(span.end, &(self.break_before(span.start) + &rule));
        } else {
            // What is added goes after the declaration, so that it wins over a shorthand there.
            let rest = text.get(value_span.end..)?;
            let end = value_span.end
                + rest.trim_start().strip_prefix("!important").map_or(0, |after| rest.len() - after.len());
            let added =
                edit.changes.iter().zip(edit.declarations()).filter(|((name, _), _)| name != property);
            edited.insert_str(
                end,
                &added.map(|(_, line)| format!(";{}{line}", self.break_before(*start))).collect::<String>(),
            );
            if let Some((_, value)) = edit.changes.iter().find(|(name, _)| name == property) {
                edited.replace_range(value_span.clone(), value);
            }
        }
        // With more context, one finding's patch would undo the match for its neighbour's.
        let diff = similar::TextDiff::from_lines(&**text, &edited);
        Some(
            diff.unified_diff()
                .context_radius(1)
                .header(&format!("a/{path}"), &format!("b/{path}"))
                .to_string(),
        )
    }

    /// A new line with the indent of what is at `offset`, or a space where that shares its line.
    fn break_before(&self, offset: usize) -> String {
        let text = &self.file.text;
        let lead = text[..offset].rsplit('\n').next().unwrap_or_default();
        let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
        if lead.trim().is_empty() { format!("{newline}{lead}") } else { " ".to_owned() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::css::scan_file;

    fn added_lines(css: &str, changes: &[(&str, &str)], only_at: Option<&str>) -> Vec<String> {
        let block = scan_file("a.css", css).remove(0);
        let spot = Spot {
            file: File { path: "a.css".into(), text: css.into() },
            declaration: block.declarations[0].clone(),
            rule: Some((block.selector, block.span)),
        };
        let changes =
            changes.iter().map(|&(property, value)| (property.to_owned(), value.to_owned())).collect();
        let patch = spot
            .patch(&Edit { changes, important: css.contains('!'), only_at: only_at.map(Into::into) })
            .unwrap();
        assert!(patch.starts_with("--- a/a.css\n+++ b/a.css\n@@ "), "{patch}");
        patch.split('\n').skip(2).filter_map(|line| line.strip_prefix('+')).map(Into::into).collect()
    }

    #[test]
    fn a_value_is_replaced_and_a_declaration_added_in_the_files_own_style() {
        let changes = [("height", "auto"), ("min-height", "40px")];
        assert_eq!(
            added_lines(".a {\r\n\theight: 40px;\r\n}\r\n", &changes, None),
            ["\theight: auto;\r", "\tmin-height: 40px;\r"]
        );
        assert_eq!(
            added_lines(".a{height:40px!important}\n", &changes, None),
            [".a{height:auto!important; min-height: 40px !important}"]
        );
    }

    #[test]
    fn a_change_for_some_widths_is_a_rule_after_the_guilty_one() {
        let added = added_lines(".a {\n  top: 9px;\n}\n", &[("top", "0")], Some("(max-width: 500px)"));
        assert_eq!(added, ["@media (max-width: 500px) { .a { top: 0; } }"]);
    }
}
