//! An edit of a rule as replacements in its source, written as that file is.

mod rules;
pub mod selectors;

use std::ops::Range;

use pageglass_page::experiment::Edit;

use super::css::{Block, Declaration};
use super::file::File;
use super::notation::{evaluate, is_same_color, mix_like, respell};
use super::patch::Replacement;

/// A rule or a style attribute in a file of the project.
pub struct Spot {
    pub file: File,
    pub block: Block,
    /// The suspect's, unless the rule is empty.
    pub declaration: Option<Declaration>,
}

impl Spot {
    /// None where the edit cannot be written here.
    pub fn replacements(&self, edit: &Edit) -> Option<Vec<Replacement>> {
        Some(match &edit.requery {
            Some((from, to)) => vec![self.requery(from, to)?],
            None if edit.overrides => return None,
            None if edit.is_new_rule() => vec![self.new_rule(edit)?],
            None => self.in_place(edit),
        })
    }

    /// A compiler turns `oklch()` into `lab()`, and a minifier `hsl()` into hex.
    pub fn in_own_notation(&self, edit: &Edit) -> Option<Edit> {
        let written = &self.declaration.as_ref()?.value;
        let (function, _) = written.split_once('(')?;
        let is_converted =
            !edit.suspect.value.starts_with(function) && is_same_color(written, &edit.suspect.value)?;
        let mut edit = is_converted.then(|| edit.clone())?;
        for (_, value) in edit.changes.iter_mut().filter(|(_, value)| !value.starts_with(function)) {
            *value = evaluate(value, false).map_or(value.clone(), |color| respell(written, color, 0));
        }
        Some(edit)
    }

    /// One-line rules at the end of the sheet that this is the last rule of, unless its names are scoped.
    pub fn appending(&self, css: &str) -> Option<Replacement> {
        let File { path, text, .. } = &self.file;
        let end = match path.rsplit('.').next()? {
            "css" | "scss" | "pcss" | "less" if !path.contains(".module.") => text.len(),
            "html" | "htm" => self.block.span.end + text[self.block.span.end..].find("</style")?,
            _ => return None,
        };
        let (at, newline) = (text[..end].trim_end().len(), self.newline());
        let lines = css.replace(" { ", " {\n").replace("; ", ";\n").replace(" }", ";\n}").replace("};", "}");
        let (mut depth, mut added) = (0, newline.to_owned());
        for line in lines.lines() {
            depth -= usize::from(line == "}" && depth > 0);
            added += &format!("{newline}{}{line}", "  ".repeat(depth));
            depth += usize::from(line.ends_with('{'));
        }
        Some((at..at, added))
    }

    fn in_place(&self, edit: &Edit) -> Vec<Replacement> {
        let mut replacements = Vec::<Replacement>::new();
        let mut changes: Vec<_> = edit.changes.iter().flat_map(|change| self.by_axis(change)).collect();
        for (property, fallback) in &edit.removed {
            let written: Vec<_> =
                self.block.declarations.iter().filter(|one| one.property == *property).collect();
            let heir = changes.iter().position(|(name, _)| self.block.setting(name).is_none());
            match (&written[..], heir) {
                // It is a part of a shorthand.
                ([], _) => changes.insert(0, (property.clone(), fallback.clone())),
                ([only], Some(heir)) => {
                    let (name, value) = changes.remove(heir);
                    let gap = &self.file.text[only.start + property.len()..only.value_span.start];
                    replacements.push((
                        only.start..only.value_span.end,
                        format!("{name}{gap}{}", self.respelt(edit, &value)),
                    ));
                }
                _ if changes.is_empty()
                    && written.len() == self.block.declarations.len()
                    && self.is_plain_rule() =>
                {
                    replacements.push((self.with_its_line(self.with_its_query()), String::new()));
                }
                _ => replacements.extend(written.iter().map(|one| (self.whole(one), String::new()))),
            }
        }
        let mut added = Vec::new();
        for (property, value) in &changes {
            let (value, setting) = (self.respelt(edit, value), self.block.setting(property));
            // Two sides of one shorthand are one replacement.
            let earlier =
                replacements.iter().position(|(span, _)| setting.is_some_and(|one| one.value_span == *span));
            let so_far = |one: &Declaration| Declaration {
                value: earlier.map_or(one.value.clone(), |at| replacements[at].1.clone()),
                ..one.clone()
            };
            match (
                setting.and_then(|one| {
                    Some((one.value_span.clone(), rewritten(&so_far(one), property, &value)?))
                }),
                earlier,
            ) {
                (Some(replacement), Some(at)) => replacements[at] = replacement,
                (Some(replacement), None) => replacements.push(replacement),
                (None, _) => added.push((self.declaration_text(edit, property, &value), setting)),
            }
        }
        let is_kept = |one: &&Declaration| {
            replacements.iter().all(|(span, text)| !text.is_empty() || !span.contains(&one.start))
        };
        // After a shorthand that sets it, so that it wins, and beside the cause if that is here.
        let cause = self.declaration.iter().filter(|_| {
            edit.suspect.declares.first() != Some(&edit.suspect.property)
                || !edit.removed.is_empty()
                || changes.len() > added.len()
        });
        let earliest = added
            .iter()
            .filter_map(|(_, setting)| *setting)
            .chain(cause)
            .filter(is_kept)
            .max_by_key(|one| one.start);
        let last = earliest.or_else(|| self.block.declarations.iter().rfind(is_kept));
        if !added.is_empty() {
            replacements.push(self.insertion(last, added.into_iter().map(|(text, _)| text)));
        }
        replacements
    }

    /// A rule that writes both axes of a property gets the value in each, and no shorthand after them.
    fn by_axis(&self, (property, value): &(String, String)) -> Vec<(String, String)> {
        let axes = ["x", "y"].map(|axis| format!("{property}-{axis}"));
        let is_written = |name: &String| self.block.declarations.iter().any(|one| one.property == *name);
        let is_split = axes.iter().all(is_written) && !is_written(property) && !value.contains(' ');
        let names = if is_split { axes.to_vec() } else { vec![property.clone()] };
        names.into_iter().map(|name| (name, value.clone())).collect()
    }

    fn insertion(&self, after: Option<&Declaration>, added: impl Iterator<Item = String>) -> Replacement {
        let Some(after) = after else {
            let (start, text) = (self.block.span.start, &self.file.text[self.block.span.clone()]);
            let at = start + text.find('{').map_or(0, |brace| brace + 1);
            let lead = if text.contains('\n') { format!("{}  ", self.line_break(start)) } else { " ".into() };
            return (at..at, added.map(|text| format!("{lead}{text};")).collect());
        };
        let (end, lead) = (self.end_of(after), self.break_before(after.start));
        (end..end, added.map(|text| format!(";{lead}{text}")).collect())
    }

    /// Only the number that differs is replaced, so the query keeps its spelling.
    fn requery(&self, from: &str, to: &str) -> Option<Replacement> {
        let words = |query| str::split(query, |letter: char| !letter.is_alphanumeric() && letter != '.');
        let (old, new) = words(from).zip(words(to)).find(|(old, new)| old != new)?;
        let written =
            self.block.conditions.iter().rfind(|condition| words(condition).any(|word| word == old))?;
        let start = self.file.text[..self.block.span.end].rfind(written.as_str())? + written.rfind(old)?;
        Some((start..start + old.len(), new.into()))
    }

    /// With the author's own words for the old value, such as a Sass variable.
    fn respelt(&self, edit: &Edit, value: &str) -> String {
        let served = &edit.suspect.value;
        // A Sass or Less variable stays, so that the colour goes on following it.
        let variable = self.declaration.as_ref().filter(|one| is_variable(&one.value) && value != served);
        if let Some(mixed) = variable.and_then(|one| mix_like(&one.value, served, value)) {
            return mixed;
        }
        // A layer on top of an image, whose address a bundler may have changed.
        let layer = value.strip_suffix(served.as_str()).filter(|layer| layer.ends_with("), "));
        if let (Some(layer), Some(written)) = (layer, &self.declaration) {
            return format!("{layer}{}", written.value);
        }
        let written = self.declaration.as_ref().filter(|one| {
            one.property == edit.suspect.property && (value == served || !one.value.contains(' '))
        });
        let is_reused = value == served
            || value.contains(&format!("({served},"))
            || value.ends_with(&format!(" {served})"));
        match written.filter(|_| is_reused && !served.is_empty() && !served.contains(' ')) {
            Some(written) => value.replacen(served, &written.value, 1),
            None => value.to_owned(),
        }
    }

    fn declaration_text(&self, edit: &Edit, property: &str, value: &str) -> String {
        let is_tight = |first: &Declaration| self.file.text[..first.value_span.start].ends_with(':');
        let space = if self.block.declarations.first().is_some_and(is_tight) { "" } else { " " };
        format!("{property}:{space}{value}{}", if edit.important { " !important" } else { "" })
    }

    fn is_plain_rule(&self) -> bool {
        !self.block.selector.is_empty() && {
            let text = &self.file.text[self.block.span.clone()];
            text.matches('{').count() == 1 && !text.contains('@') && !text.contains("/*")
        }
    }

    fn end_of(&self, declaration: &Declaration) -> usize {
        let (end, text) = (declaration.value_span.end, &self.file.text);
        let flag = text[end..].to_ascii_lowercase().find("important").filter(|_| declaration.important);
        flag.map_or(end, |at| end + at + "important".len())
    }

    /// With its semicolon, and its line or the space after it.
    fn whole(&self, declaration: &Declaration) -> Range<usize> {
        let end = self.end_of(declaration);
        let rest = &self.file.text[end..];
        let end =
            end + rest.trim_start_matches(' ').strip_prefix(';').map_or(0, |after| rest.len() - after.len());
        self.with_its_line(declaration.start..end)
    }

    /// The rule, or the media query around it if that holds nothing else.
    fn with_its_query(&self) -> Range<usize> {
        let (text, Range { start, end }) = (&self.file.text, self.block.span.clone());
        let whole = || {
            let prelude = text[..start].trim_end().strip_suffix('{')?;
            let at = prelude.rfind("@media").filter(|&at| !prelude[at..].contains(['{', '}', ';']))?;
            Some(at..text.len() - text[end..].trim_start().strip_prefix('}')?.len())
        };
        whole().unwrap_or(start..end)
    }

    fn with_its_line(&self, Range { start, end }: Range<usize>) -> Range<usize> {
        let text = &self.file.text;
        let (before, after) =
            (text[..start].trim_end_matches([' ', '\t']), text[end..].trim_start_matches([' ', '\t']));
        match after.strip_prefix(self.newline()) {
            Some(next) if before.is_empty() || before.ends_with('\n') => {
                before.len()..text.len() - next.len()
            }
            Some(_) => before.len()..end,
            None if after.starts_with(['"', '\'', '`']) => before.len()..text.len() - after.len(),
            None => start..text.len() - after.len(),
        }
    }

    fn newline(&self) -> &'static str {
        if self.file.text.contains("\r\n") { "\r\n" } else { "\n" }
    }

    /// A new line with the indent of the line that `offset` is on.
    fn line_break(&self, offset: usize) -> String {
        let line = self.file.text[..offset].rsplit('\n').next().unwrap_or_default();
        format!("{}{}", self.newline(), &line[..line.len() - line.trim_start_matches([' ', '\t']).len()])
    }

    /// What parts the thing at `offset` from the one before it: a new line, a space or nothing.
    fn break_before(&self, offset: usize) -> String {
        let lead = self.file.text[..offset].rsplit('\n').next().unwrap_or_default();
        match lead.trim_start_matches('\u{feff}').trim() {
            "" => self.line_break(offset),
            _ if lead.ends_with([';', '{', '}']) => String::new(),
            _ => " ".into(),
        }
    }
}

/// `$muted`, `theme.$muted`, `#{$muted}` or `@muted`.
fn is_variable(value: &str) -> bool {
    value.contains(['$', '@']) && !value.contains([' ', '('])
}

/// The written declaration's value with `property` set, where that can be said without another declaration.
fn rewritten(written: &Declaration, property: &str, value: &str) -> Option<String> {
    // The browser tells of every plain colour in one notation, which need not be the author's.
    let color =
        evaluate(value, false).filter(|_| !property.starts_with("--") && !value.contains("light-dark"));
    let is_plain = !written.value.contains(|letter: char| letter == '(' || letter.is_ascii_uppercase());
    let respelt = evaluate(&written.value, false)
        .and(color)
        .filter(|_| !is_plain)
        .map(|color| respell(&written.value, color, 0));
    let value = respelt.as_deref().unwrap_or(value);
    if written.property == property {
        return Some(value.into());
    }
    let parts: Vec<&str> = written.value.split(' ').collect();
    match (written.property.as_str(), property.rsplit('-').next()?) {
        ("background", "color") => super::css::is_one_color(&written.value).then(|| value.into()),
        ("background", "image") => value.ends_with(&written.value).then(|| value.into()),
        ("margin" | "padding" | "inset", side)
            if !written.value.contains(['(', '$', '@']) && !property.contains("line-") =>
        {
            let order: [usize; 4] =
                *[[0, 0, 0, 0], [0, 1, 0, 1], [0, 1, 2, 1], [0, 1, 2, 3]].get(parts.len() - 1)?;
            let mut sides = order.map(|index| parts[index]).to_vec();
            sides[["top", "right", "bottom", "left"].iter().position(|name| *name == side)?] = value;
            for (kept, twin) in [(3, 1), (2, 0), (1, 0)] {
                if sides.len() == kept + 1 && sides[kept] == sides[twin] {
                    sides.pop();
                }
            }
            Some(sides.join(" "))
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use pageglass_page::experiment::Suspect;

    use super::*;
    use crate::css::scan_file;
    use crate::patch::{Patch, edited};

    /// `served` is the suspect's declaration, in the first rule that has a selector.
    fn after(css: &str, served: &str, edit: impl Fn(&Suspect) -> Edit) -> String {
        let (property, value) = served.split_once(": ").unwrap_or_default();
        let block = scan_file("a.scss", css).into_iter().find(|block| !block.selector.is_empty()).unwrap();
        let mut suspect = Suspect::default();
        (suspect.property, suspect.value, suspect.selector) = (property.into(), value.into(), ".a_x1".into());
        suspect.important = css.contains('!');
        suspect.declares = block.declarations.iter().map(|one| one.property.clone()).collect();
        let file = File::in_utf8("a.scss", css);
        let spot = Spot { file, declaration: block.setting(property).cloned(), block };
        let mut patch = Patch::default();
        assert!(patch.add(&spot.file, spot.replacements(&edit(&suspect)).unwrap()));
        edited(css, &patch.edits)
    }

    #[test]
    fn a_declaration_is_replaced_or_added_in_the_files_own_style() {
        let growing = |suspect: &Suspect| {
            Edit::setting(suspect, "min-height: 40px; display: flow-root").removing("auto")
        };
        assert_eq!(
            after(".a {\r\n\theight: $row;\r\n\ttop: 0;\r\n}\r\n", "height: 40px", growing),
            ".a {\r\n\tmin-height: $row;\r\n\tdisplay: flow-root;\r\n\ttop: 0;\r\n}\r\n"
        );
        assert_eq!(
            after(".a{height:40px!important}\n", "height: 40px", growing),
            ".a{min-height:40px!important;display:flow-root !important}\n"
        );
    }

    #[test]
    fn insertions_at_one_place_are_one_edit_in_their_order() {
        let mut patch = Patch::default();
        let rules = ["\nb {}", "\n@media print {}", "\nb {}"].map(|rule| (4..4, rule.to_owned()));
        assert!(patch.add(&File::in_utf8("a b.css", "a {}\n"), rules.into()));
        let diff = "--- a/a b.css\t\n+++ b/a b.css\t\n@@ -1 +1,3 @@\n a {}\n+b {}\n+@media print {}\n";
        assert_eq!((patch.edits.len(), patch.diff().unwrap()), (1, diff.into()));
    }

    #[test]
    fn a_missing_declaration_comes_last_even_in_an_empty_rule() {
        let shrinking = |suspect: &Suspect| Edit::setting(suspect, "min-width: 0");
        assert_eq!(
            after(".a { flex: 1; top: 0; }", "flex: 1", shrinking),
            ".a { flex: 1; top: 0; min-width: 0; }"
        );
        assert_eq!(after(".a {\n}\n", "", shrinking), ".a {\n  min-width: 0;\n}\n");
    }

    #[test]
    fn a_deleted_declaration_takes_its_line_and_an_emptied_rule_with_it() {
        let deleting = |suspect: &Suspect| Edit::setting(suspect, "").removing("0");
        assert_eq!(
            after(".a {\n  top: 9px;\n  left: 0;\n}\n", "top: 9px", deleting),
            ".a {\n  left: 0;\n}\n"
        );
        assert_eq!(after(".a { top: 9px; left: 0 }", "top: 9px", deleting), ".a { left: 0 }");
        assert_eq!(after(".a { top: 9px }\n.b {}\n", "top: 9px", deleting), ".b {}\n");
        let alone = "@media (width > 9px) {\n  .a { top: 9px }\n}\n";
        assert_eq!(after(alone, "top: 9px", deleting), "");
        let shared = "@media (width > 9px) {\n  .a { top: 9px }\n  .b {}\n}\n";
        assert_eq!(after(shared, "top: 9px", deleting), "@media (width > 9px) {\n  .b {}\n}\n");
    }

    #[test]
    fn a_rule_that_writes_both_axes_keeps_doing_so() {
        let showing = |suspect: &Suspect| Edit::setting(suspect, "overflow: visible");
        assert_eq!(
            after(".a { overflow-x: auto; overflow-y: hidden }", "overflow-x: auto", showing),
            ".a { overflow-x: visible; overflow-y: visible }"
        );
    }

    #[test]
    fn a_shorthand_is_rewritten_where_it_can_be() {
        let deleting = |suspect: &Suspect| Edit::setting(suspect, "").removing("0");
        assert_eq!(
            after(".a { margin: 4px -90px 4px 0 }", "margin-right: -90px", deleting),
            ".a { margin: 4px 0 }"
        );
        let padded = |suspect: &Suspect| Edit::setting(suspect, "padding-left: 15px; padding-right: 15px");
        assert_eq!(after(".a { padding: 0 }", "padding-left: 0px", padded), ".a { padding: 0 15px }");
        let darker = |suspect: &Suspect| Edit::setting(suspect, "background-color: #124357");
        assert_eq!(
            after(".a { background: #8ab4f8 }", "background-color: x", darker),
            ".a { background: #124357 }"
        );
        assert_eq!(
            after(".a { background: red url(a) }", "background-color: x", darker),
            ".a { background: red url(a); background-color: #124357 }"
        );
    }

    #[test]
    fn a_colour_keeps_its_notation_and_its_variable() {
        let darker = |suspect: &Suspect| Edit::setting(suspect, "color: #767676");
        let served = "color: rgb(170, 170, 170)";
        assert_eq!(after(".a { color: hsl(0, 0%, 67%) }", served, darker), ".a { color: hsl(0, 0%, 46.3%) }");
        assert_eq!(
            after(".a { color: $muted }", served, darker),
            ".a { color: color-mix(in srgb, $muted 69%, black) }"
        );
    }

    #[test]
    fn a_new_rule_follows_the_guilty_one_and_looks_like_it() {
        let scoped = |suspect: &Suspect| Edit {
            only_at: Some("(max-width: 500px)".into()),
            ..Edit::setting(suspect, "top: 0")
        };
        assert_eq!(
            after(".a {\n  top: 9px;\n}\n\n.b {}", "top: 9px", scoped),
            ".a {\n  top: 9px;\n}\n\n@media (max-width: 500px) {\n  .a {\n    top: 0;\n  }\n}\n\n.b {}"
        );
        let inner = |suspect: &Suspect| Edit {
            selector: Some(".a_x1 img".into()),
            ..Edit::setting(suspect, "max-width: 100%")
        };
        assert_eq!(
            after(".a { top: 9px; }\n", "top: 9px", inner),
            ".a { top: 9px; }\n.a img { max-width: 100%; }\n"
        );
    }

    #[test]
    fn a_breakpoint_is_moved_in_its_own_spelling() {
        let requery = Some(("(max-width: 768px)".into(), "(max-width: 767px)".into()));
        assert_eq!(
            after("@media(max-width:768px){.a{top:0}}", "top: 0", |suspect| Edit {
                requery: requery.clone(),
                ..Edit::setting(suspect, "")
            }),
            "@media(max-width:767px){.a{top:0}}"
        );
    }
}
