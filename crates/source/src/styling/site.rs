//! Which of a tag's rules has the served declaration, and which gets each part of an edit.

use std::collections::BTreeSet;

use pageglass_model::finding::Via;
use pageglass_model::media;
use pageglass_page::experiment::{Edit, Suspect};
use pageglass_page::wearers::Generated;

use super::objects::Writer;
use super::{Body, COMPUTED, Notation, Rule, Setting, Theme, start_of};
use crate::css::{self, Block, Declaration};
use crate::file::line_and_column;
use crate::located::{Located, Writable};
use crate::notation::evaluate;
use crate::parsed::TagAt;
use crate::patch::Patch;
use crate::spot::Spot;

/// Fewer declarations than this may be anyone's.
const MIN_ALIKE: usize = 2;

/// The rule as the browser has it.
#[derive(Clone)]
pub struct Wanted {
    declaration: Declaration,
    pub nesting: String,
    conditions: Vec<String>,
    own: Block,
    /// What its class has under no condition.
    base: Block,
}

/// An attribute for styles that a tag could get.
#[derive(Clone)]
pub struct Opening {
    pub tag: TagAt,
    pub name: &'static str,
    pub notation: Notation,
}

impl Wanted {
    pub fn new(suspect: &Suspect, Generated { nesting, text, base, .. }: &Generated) -> Self {
        let block = |text: &str| css::scan(text, 0..text.len(), false).pop().unwrap_or_default();
        let Suspect { property, value, conditions, .. } = suspect.clone();
        let declaration = Declaration { property, value, ..Declaration::default() };
        Self { declaration, nesting: nesting.clone(), conditions, own: block(text), base: block(base) }
    }

    /// Whether the rule is one of those that the served one was merged from.
    fn takes(&self, rule: &Rule) -> bool {
        let widths = |all: &[String]| BTreeSet::from_iter(all.iter().flat_map(|one| media::boundaries(one)));
        let is_selected = rule.nesting.split(',').any(|part| {
            css::skeleton(part) == css::skeleton(&self.nesting) && (part == "&") == (self.nesting == "&")
        });
        if rule.nesting.contains(COMPUTED) || rule.conditions.iter().any(|one| one.contains(COMPUTED)) {
            return (self.nesting != "&" || !self.conditions.is_empty())
                && (is_selected || rule.nesting.contains(COMPUTED));
        }
        let is_responsive = self.step_in(rule).is_some();
        is_selected
            && (is_responsive
                || (rule.conditions.len(), widths(&rule.conditions))
                    == (self.conditions.len(), widths(&self.conditions)))
    }

    /// The breakpoint whose values in this rule the served one has.
    fn step_in(&self, rule: &Rule) -> Option<u32> {
        let (Body::Object(_, notation, _) | Body::Props(_, notation)) = &rule.body else { return None };
        self.step_of(notation.theme()).filter(|_| rule.conditions.is_empty())
    }

    fn step_of(&self, theme: Option<&Theme>) -> Option<u32> {
        let from = start_of(&self.conditions)?;
        theme?.breakpoints.iter().any(|(_, own)| *own == from).then_some(from)
    }

    /// The last that agrees with it, or else the last that may.
    fn setting_in<'a>(&self, rules: &'a [Rule]) -> Option<(usize, &'a Setting, bool)> {
        let taken = rules.iter().enumerate().filter(|(_, rule)| self.takes(rule));
        let settings = taken.flat_map(|(index, rule)| {
            let is_its =
                move |one: &&Setting| one.sets(&self.declaration.property) && one.from == self.step_in(rule);
            rule.settings
                .iter()
                .filter(is_its)
                .map(move |one| (index, one, one.agrees_with(&self.declaration)))
        });
        let possible: Vec<_> = settings.filter(|(.., agrees)| *agrees != Some(false)).collect();
        let is_sure = |&&(index, one, agrees): &&(usize, &Setting, Option<bool>)| {
            let Rule { is_certain, nesting, .. } = &rules[index];
            agrees.is_some() || (*is_certain && one.is_certain && !nesting.contains(COMPUTED))
        };
        let found = possible.iter().rfind(is_sure).or(possible.first().filter(|_| possible.len() == 1));
        found.map(|&(index, one, agrees)| (index, one, agrees.is_some()))
    }

    /// How many of the rules' declarations the served ones have. None if they cannot have come from these.
    pub fn likeness(&self, rules: &[Rule]) -> Option<u32> {
        let (mut alike, mut explained) = (0, BTreeSet::new());
        for rule in rules.iter().filter(|rule| rule.is_certain && !rule.nesting.contains(COMPUTED)) {
            let is_base = rule.nesting == "&" && rule.conditions.is_empty();
            let served = if is_base { &self.base } else { &self.own };
            let settings = rule.settings.iter().filter(|one| one.is_certain && one.from.is_none());
            for one in settings.filter(|_| is_base || self.takes(rule)) {
                // A browser drops what it does not know.
                let Some(there) = served.setting(&one.property) else {
                    if one.property.starts_with('-') { continue } else { return None }
                };
                alike +=
                    usize::from(one.agrees_with(there).map_or(Some(false), |agrees| agrees.then_some(true))?);
                explained.insert(&there.property);
            }
        }
        let (_, _, agrees) = self.setting_in(rules)?;
        let is_whole = self.own.declarations.iter().all(|one| explained.contains(&one.property));
        (alike >= MIN_ALIKE || (agrees && is_whole)).then(|| (alike + explained.len()) as u32)
    }
}

pub struct Site {
    rules: Vec<Rule>,
    opening: Option<Opening>,
    wanted: Wanted,
    guilty: Option<(usize, Setting)>,
    is_inline: bool,
}

impl Site {
    pub fn new(rules: Vec<Rule>, opening: Option<Opening>, wanted: Wanted, is_inline: bool) -> Self {
        let guilty = wanted.setting_in(&rules).map(|(index, one, _)| (index, one.clone()));
        Self { rules, opening, wanted, guilty, is_inline }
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
    pub fn located(self, theme: Option<&Theme>, tag: Option<&TagAt>, via: Via) -> Option<Located> {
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
        let token = theme.and_then(|theme| self.located_in_theme(theme));
        let located = Located { spot: Some(Box::new(self)), is_of_element: true, ..located };
        Some(match token {
            Some(token) => Located { at_use: Some(Box::new(located)), ..token },
            None => located,
        })
    }

    pub fn located_in_theme(&self, theme: &Theme) -> Option<Located> {
        let guilty = self.guilty.as_ref();
        let written =
            guilty.and_then(|(index, one)| self.rules[*index].parsed.file.text.get(one.written.clone()));
        let Declaration { property, value, .. } = &self.wanted.declaration;
        let part = theme.color(property, value, written)?;
        let file = &part.parsed.file;
        let located = Located::at(file.path.clone(), &file.text, part.value.span.start, Via::Search);
        Some(Located { spot: Some(Box::new(part.clone())), is_of_element: true, is_token: true, ..located })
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
        if !edit.is_new_rule() && edit.declarations().any(is_passed) {
            return None;
        }
        let declaration = block.setting(&edit.suspect.property).cloned();
        Spot { file: rule.parsed.file.clone(), block: block.clone(), declaration }
            .write(edit, patch)
            .then_some(())
    }
}

impl Writable for Site {
    fn write(&self, edit: &Edit, patch: &mut Patch) -> bool {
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
