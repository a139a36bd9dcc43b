//! Which of a tag's rules has the served declaration, and which gets each part of an edit.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use pageglass_model::finding::Via;
use pageglass_model::text::pattern;
use pageglass_page::experiment::Edit;
use regex::Regex;

use super::objects::Writer;
use super::theme::goes_as_far;
use super::{Body, COMPUTED, Notation, Rule, Setting, Theme, Token, Wanted, recolouring, start_of};
use crate::css::Declaration;
use crate::file::line_and_column;
use crate::located::{Located, Writable};
use crate::notation::evaluate;
use crate::parsed::TagAt;
use crate::patch::Patch;
use crate::spot::Spot;

/// An attribute for styles that a tag could get.
#[derive(Clone)]
pub struct Opening {
    pub tag: TagAt,
    pub name: &'static str,
    pub notation: Notation,
}

pub struct Site {
    rules: Vec<Rule>,
    opening: Option<Opening>,
    wanted: Wanted,
    guilty: Option<(usize, Setting)>,
    is_inline: bool,
    secondary_inks: Vec<String>,
}

impl Site {
    pub fn new(rules: Vec<Rule>, opening: Option<Opening>, wanted: Wanted, is_inline: bool) -> Self {
        let guilty = wanted.setting_in(&rules).map(|(index, one, _)| (index, one.clone()));
        Self { rules, opening, wanted, guilty, is_inline, secondary_inks: Vec::new() }
    }

    pub fn has_declaration(&self) -> bool {
        self.guilty.is_some()
    }

    /// The rule that gets a declaration which none has.
    fn home(&self) -> Option<usize> {
        let can_grow =
            |rule: &Rule| !rule.is_shared && (self.is_inline || !matches!(rule.body, Body::Props(..)));
        let is_plain = |rule: &Rule| rule.is_certain && !rule.nesting.contains(COMPUTED);
        let last =
            self.rules.iter().rposition(|rule| can_grow(rule) && is_plain(rule) && self.wanted.takes(rule));
        last.or(self.guilty.as_ref().map(|(index, _)| *index).filter(|index| can_grow(&self.rules[*index])))
    }

    /// The rule in which one for the served selector and conditions would be nested.
    fn top(&self) -> Option<&Rule> {
        self.rules.iter().rfind(|rule| {
            rule.is_certain
                && rule.nesting == "&"
                && rule.conditions.is_empty()
                && matches!(rule.body, Body::Object(..))
        })
    }

    /// At its declaration, or at `tag` where only a library has that. A colour of the theme is at its definition.
    pub fn located(mut self, theme: Option<&Theme>, tag: Option<&TagAt>, via: Via) -> Option<Located> {
        let home = self.home().map(|index| &self.rules[index]).or(self.top());
        let (own, of_tag) =
            (home.map(|rule| (&rule.parsed, rule.start)), tag.map(|tag| (&tag.parsed, tag.span.start)));
        let guilty = self.guilty.as_ref().map(|(index, one)| (&self.rules[*index].parsed, one));
        let (parsed, start) = guilty.map(|(parsed, one)| (parsed, one.start)).or(of_tag).or(own)?;
        let mut located = Located::at(parsed.file.path.clone(), &parsed.file.text, start, via);
        if let Some((parsed, start)) = own.or(of_tag) {
            located.rule_file = Some(parsed.file.path.clone());
            located.rule_at = Some(line_and_column(&parsed.file.text, start));
        }
        if let Some((_, Setting { property, value: Some(value), .. })) = guilty {
            (located.cause.property, located.cause.value) = (Some(property.clone()), Some(value.clone()));
        }
        let token = theme.and_then(|theme| self.token(theme));
        self.secondary_inks = theme.map(Theme::secondary_inks).unwrap_or_default();
        let located = Located { spot: Some(Box::new(self)), is_of_element: true, ..located };
        Some(match token {
            Some(token) => token.located(Some(located)),
            None => located,
        })
    }

    fn written(&self) -> Option<&str> {
        let (index, one) = self.guilty.as_ref()?;
        self.rules[*index].parsed.file.text.get(one.written.clone())
    }

    pub fn token(&self, theme: &Theme) -> Option<Token> {
        let Declaration { property, value, .. } = &self.wanted.declaration;
        let constant = self.guilty.as_ref().and_then(|(_, one)| one.token.clone());
        constant
            .filter(|token| token.answers_for(property, value))
            .or_else(|| theme.color(property, value, self.written()))
    }

    /// Text in one of MUI's faint tokens should get its token for lesser text, which follows the mode.
    fn with_secondary_ink(&self) -> Option<String> {
        static FAINT: LazyLock<Regex> = LazyLock::new(|| {
            pattern(
                r#"(^["']|palette\.)(?:(?:text|action)\.disabled|textDisabled|divider|grey(?:\.\d+|\[\d+\]))"#,
            )
        });
        let written = self
            .written()
            .filter(|written| self.wanted.declaration.property == "color" && FAINT.is_match(written))?;
        let name = if written.contains("textDisabled") { "${1}textSecondary" } else { "${1}text.secondary" };
        Some(FAINT.replace(written, name).into())
    }

    /// None stands for a rule that is still to be written.
    fn rule_for(&self, property: &str, edit: &Edit) -> Option<usize> {
        let guilty = self.guilty.as_ref().filter(|(_, one)| one.sets(property)).map(|(index, _)| *index);
        let is_setter = |rule: &Rule| {
            rule.is_certain
                && !rule.nesting.contains(COMPUTED)
                && self.wanted.takes(rule)
                && rule.settings.iter().any(|one| one.sets(property))
        };
        let setter =
            guilty.or_else(|| self.rules.iter().rposition(is_setter)).filter(|_| edit.selector.is_none());
        let fits = |index: &usize| match &self.rules[*index].body {
            Body::Props(..) if !self.is_inline => {
                self.writer(Some(&self.rules[*index]), edit).takes_prop(property)
            }
            _ => true,
        };
        // What replaces a declaration goes in its place.
        let heir =
            self.guilty.as_ref().map(|(index, _)| *index).filter(|index| {
                !edit.removed.is_empty() && !matches!(self.rules[*index].body, Body::Props(..))
            });
        setter.filter(fits).or(heir).or(self.home())
    }

    fn writer<'a>(&'a self, rule: Option<&'a Rule>, edit: &'a Edit) -> Writer<'a> {
        let from = rule.map_or(start_of(&self.wanted.conditions), |rule| self.wanted.step_in(rule));
        let guilty = self.guilty.as_ref().map(|(_, one)| one);
        Writer {
            rule,
            opening: self.opening.as_ref(),
            edit,
            from,
            guilty,
            served: [&self.wanted.own, &self.wanted.base],
        }
    }

    fn write_in(&self, index: Option<usize>, edit: &Edit, patch: &mut Patch) -> Option<()> {
        let Some(rule) = index.map(|index| &self.rules[index]) else {
            let theme = self.opening.as_ref().and_then(|opening| opening.notation.theme());
            let is_step =
                self.wanted.nesting == "&" && self.top().is_none() && self.wanted.step_of(theme).is_some();
            let conditions = self.wanted.conditions.iter().filter(|_| !is_step).cloned();
            let around = conditions.chain((self.wanted.nesting != "&").then(|| self.wanted.nesting.clone()));
            return self.writer(self.top(), edit).write(around.collect(), patch);
        };
        let Body::Css(block) = &rule.body else {
            return self.writer(Some(rule), edit).write(Vec::new(), patch);
        };
        // What a prop decides is not ours to fix in place.
        let is_passed = |(property, _): &(String, String)| {
            block.setting(property).is_some_and(|one| {
                let is_hole = one.value.contains("=>") || (self.is_inline && one.value.contains(['{', '<']));
                is_hole && !one.value.contains("theme")
            })
        };
        let is_handed_on =
            !edit.removed.is_empty() && edit.changes.iter().any(|(_, value)| *value == edit.suspect.value);
        if !edit.is_new_rule() && !is_handed_on && edit.declarations().any(is_passed) {
            return None;
        }
        let declaration = block.setting(&edit.suspect.property).cloned();
        Spot { file: rule.parsed.file.clone(), block: block.clone(), declaration }
            .write(edit, patch)
            .then_some(())
    }
}

impl Writable for Site {
    fn preferred(&self, edit: &Edit) -> Option<Edit> {
        let new =
            recolouring(edit).filter(|_| edit.changes.len() == 1 && self.with_secondary_ink().is_some())?;
        let ink = self.secondary_inks.iter().find(|ink| goes_as_far(&edit.suspect.value, new, ink))?;
        Some(Edit { changes: vec![("color".into(), ink.clone())], ..edit.clone() })
    }

    fn write(&self, edit: &Edit, patch: &mut Patch) -> bool {
        if recolouring(edit).is_some_and(|new| self.secondary_inks.iter().any(|ink| ink == new))
            && let (Some((index, one)), Some(text)) = (&self.guilty, self.with_secondary_ink())
        {
            return patch.add(&self.rules[*index].parsed.file, vec![(one.written.clone(), text)]);
        }
        if edit.overrides || (self.is_inline && edit.is_new_rule()) {
            return false;
        }
        if edit.requery.is_some() {
            let rule = self.guilty.as_ref().map(|(index, _)| *index);
            let is_css = |index: &usize| matches!(self.rules[*index].body, Body::Css(_));
            return rule
                .filter(is_css)
                .is_some_and(|index| self.write_in(Some(index), edit, patch).is_some());
        }
        let rule_for = |(property, value): &(String, String)| {
            // Only a colour can stand where a background was a colour.
            let is_fill = property == "background-color" && evaluate(value, false).is_some();
            let name = if is_fill && edit.suspect.property == "background" { "background" } else { property };
            self.rule_for(name, edit)
        };
        let indexes: BTreeSet<Option<usize>> = edit.declarations().map(rule_for).collect();
        indexes.into_iter().all(|index| {
            let mut part = edit.clone();
            part.changes.retain(|one| rule_for(one) == index);
            part.removed.retain(|one| rule_for(one) == index);
            self.write_in(index, &part, patch).is_some()
        })
    }
}
