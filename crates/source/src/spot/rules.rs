//! A new rule, after the spot's own or nested in it.

use pageglass_page::experiment::Edit;

use super::Spot;
use super::selectors::{as_written, is_module};
use crate::css;
use crate::patch::Replacement;

impl Spot {
    pub(super) fn new_rule(&self, edit: &Edit) -> Option<Replacement> {
        let (text, span) = (&self.file.text, &self.block.span);
        let is_template = text[..span.start].ends_with('`');
        if is_template && self.block.selector.is_empty() || text[span.start..].starts_with('@') {
            return self.nested_rule(edit);
        }
        if self.block.selector.is_empty() {
            return None;
        }
        let line_break = self.line_break(span.start);
        let inner = self.block.declarations.first().map(|first| self.break_before(first.start));
        let step = inner.as_ref().and_then(|inner| inner.strip_prefix(&line_break));
        let lines = self.rule_lines(edit, Some(self.selector_for(edit)?), step);
        let is_tight = |line: Option<&str>, mark: char| line.is_some_and(|line| line.contains(mark));
        let is_spaced = !is_tight(text[span.end..].lines().nth(1), '{')
            && !is_tight(text[..span.start].rsplit('\n').nth(1), '}');
        let blank = if is_spaced && step.is_some() { self.newline() } else { "" };
        let added = format!("{blank}{}{}", self.break_before(span.start), lines.join(&line_break));
        Some((span.end..span.end, added))
    }

    /// The served selector may have marks and hashed classes, where the written one has none.
    fn selector_for(&self, edit: &Edit) -> Option<String> {
        let written = self.file.text[self.block.span.clone()].split(" {").next().unwrap_or_default();
        let own = if self.block.selector.contains("$$") { written } else { &self.block.selector };
        let own = own.split_whitespace().collect::<Vec<_>>().join(" ");
        let Some(served) = &edit.selector else { return Some(own) };
        let is_nested = self.block.resolved != self.block.selector && !self.block.resolved.is_empty();
        let rest = served.strip_prefix(&edit.suspect.selector).filter(|rest| rest.starts_with([' ', ':']));
        let theme = served.strip_suffix(&edit.suspect.selector).filter(|theme| theme.ends_with(' '));
        let plain = |served: &str| as_written(served, &self.file);
        match (rest, theme) {
            (Some(rest), _) if !own.contains(',') => Some(format!("{own}{}", plain(rest)?)),
            // Inside another rule it would select something else.
            _ if is_nested => None,
            (_, Some(theme)) if !own.contains(',') && self.is_scoped_within() => {
                Some(format!(":global({}) {own}", theme.trim_end()))
            }
            (_, Some(theme)) if !own.contains(',') => Some(format!("{}{own}", plain(theme)?)),
            // A module's rule must have one of its own classes.
            _ => plain(served).filter(|new| !is_module(&self.file) || new.replace("(.", "").contains('.')),
        }
    }

    /// Svelte and Astro scope every step of a selector, and Vue only the last.
    fn is_scoped_within(&self) -> bool {
        let opening = self.file.text[..self.block.span.start].rsplit("<style").next().unwrap_or_default();
        [".svelte", ".astro"].iter().any(|ending| self.file.path.ends_with(ending))
            && !opening.split('>').next().unwrap_or_default().contains("global")
    }

    /// In a styled component's template, or in a query that is itself in a rule.
    fn nested_rule(&self, edit: &Edit) -> Option<Replacement> {
        let (text, span) = (&self.file.text, &self.block.span);
        let selector = match &edit.selector {
            Some(served) if served.contains(&edit.suspect.selector) => {
                let nested = as_written(&served.replacen(&edit.suspect.selector, "&", 1), &self.file)?;
                Some(
                    nested.strip_prefix("& ").filter(|rest| !rest.starts_with('>')).unwrap_or(&nested).into(),
                )
            }
            Some(_) => return None,
            None => None,
        };
        let (first, last) = (self.block.declarations.first()?, self.block.declarations.last()?);
        let lead = self.break_before(first.start);
        let outer = self.line_break(span.start);
        let step = lead.strip_prefix(&outer).filter(|step| !step.is_empty());
        let step = step.or(lead.contains('\n').then_some("  "));
        let gap = if step.is_some() { format!("{}{lead}", self.newline()) } else { " ".into() };
        let rule = self.rule_lines(edit, selector, step).join(&lead);
        let is_query = text[span.start..].starts_with('@');
        let end = text[..span.end - usize::from(is_query)].trim_end().len();
        // It was tried straight after its rule, so a later query that sets the same must stay later.
        let inner = if is_query { Vec::new() } else { css::scan_template(text, span.start) };
        let rival = inner.iter().filter(|block| block.span.start > last.start).find(|block| {
            !block.conditions.is_empty() && edit.declarations().any(|(name, _)| block.setting(name).is_some())
        });
        Some(match rival {
            Some(rival) => (rival.span.start..rival.span.start, format!("{rule}{gap}")),
            None if text[..end].ends_with([';', '}', '/']) && self.end_of(last) != end => {
                (end..end, format!("{gap}{rule}"))
            }
            None => (end..end, format!(";{gap}{rule}")),
        })
    }

    /// On one line, unless there is a `step` to indent by.
    pub fn rule_lines(&self, edit: &Edit, selector: Option<String>, step: Option<&str>) -> Vec<String> {
        let declarations = edit
            .declarations()
            .map(|(name, value)| self.declaration_text(edit, name, &self.respelt(edit, value)) + ";");
        let preludes = [selector, edit.only_at.as_ref().map(|query| format!("@media {query}"))];
        preludes.into_iter().flatten().fold(declarations.collect(), |lines, prelude| match step {
            Some(step) => {
                let body = lines.iter().map(|line| format!("{step}{line}"));
                [format!("{prelude} {{")].into_iter().chain(body).chain(["}".into()]).collect()
            }
            None => vec![format!("{prelude} {{ {} }}", lines.join(" "))],
        })
    }
}
