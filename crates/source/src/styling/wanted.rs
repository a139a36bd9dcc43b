//! The rule that the browser has, and whether a written one can be among those that it was merged from.

use std::collections::BTreeSet;

use pageglass_model::media;
use pageglass_page::experiment::Suspect;
use pageglass_page::wearers::Generated;

use super::{Body, COMPUTED, Rule, Setting, Theme, start_of};
use crate::css::{self, Block, Declaration};

/// Fewer declarations than this may be anyone's.
const MIN_ALIKE: usize = 2;

/// The rule as the browser has it.
#[derive(Clone)]
pub struct Wanted {
    pub(super) declaration: Declaration,
    pub nesting: String,
    pub(super) conditions: Vec<String>,
    pub(super) own: Block,
    /// What its class has under no condition.
    pub(super) base: Block,
}

impl Wanted {
    pub fn new(suspect: &Suspect, Generated { nesting, text, base, .. }: &Generated) -> Self {
        let block = |text: &str| css::scan(text, 0..text.len(), false).pop().unwrap_or_default();
        let Suspect { property, value, conditions, .. } = suspect.clone();
        let declaration = Declaration { property, value, ..Declaration::default() };
        Self { declaration, nesting: nesting.clone(), conditions, own: block(text), base: block(base) }
    }

    /// Whether the rule is one of those that the served one was merged from.
    pub(super) fn takes(&self, rule: &Rule) -> bool {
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
    pub(super) fn step_in(&self, rule: &Rule) -> Option<u32> {
        let (Body::Object(_, notation, _) | Body::Props(_, notation)) = &rule.body else { return None };
        self.step_of(notation.theme()).filter(|_| rule.conditions.is_empty())
    }

    pub(super) fn step_of(&self, theme: Option<&Theme>) -> Option<u32> {
        let from = start_of(&self.conditions)?;
        theme?.breakpoints.iter().any(|(_, own)| *own == from).then_some(from)
    }

    /// The last that agrees with it, or else the last that may.
    pub(super) fn setting_in<'a>(&self, rules: &'a [Rule]) -> Option<(usize, &'a Setting, bool)> {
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
