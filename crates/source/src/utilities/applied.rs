//! A declaration that a rule gets from Tailwind's `@apply`, and an edit of it as a change of those classes.

use std::ops::Range;
use std::sync::{Arc, LazyLock};

use pageglass_model::finding::Via;
use pageglass_model::text::pattern;
use pageglass_page::experiment::{ClassChange, Edit};
use regex::Regex;

use super::Vocabulary;
use super::colors::step_of;
use super::name::Name;
use super::site::words;
use super::writing::family;
use crate::css::{self, Block, Declaration};
use crate::file::{File, line_and_column};
use crate::located::{Located, Writable};
use crate::notation::opaque;
use crate::patch::{Patch, Replacement};
use crate::search::{clear_winner, selects_alike};
use crate::spot::Spot;

const APPLY: &str = "@apply";

struct Applied {
    /// For what classes cannot say. Each `@apply` is among its declarations, so that a new one comes after them.
    spot: Spot,
    /// Those with no variant, and which of them gives the declaration.
    classes: Vec<(Name, Range<usize>)>,
    guilty: Option<usize>,
    vocabulary: Arc<Vocabulary>,
}

/// With its own `@apply` statements, if it has any before a nested rule.
fn with_statements(text: &str, mut block: Block) -> Option<Block> {
    static STATEMENT: LazyLock<Regex> = LazyLock::new(|| pattern(r"@apply\s+([^;{}]*[^;{}\s])"));
    let start = block.span.start + text.get(block.span.clone())?.find('{')? + 1;
    let own = text[start..block.span.end].split('{').next()?;
    let statements = STATEMENT.captures_iter(own).filter_map(|found| {
        let (whole, list) = (found.get(0)?, found.get(1)?);
        let value_span = start + list.start()..start + list.end();
        Some(Declaration {
            property: APPLY.into(),
            start: start + whole.start(),
            value_span,
            ..Declaration::default()
        })
    });
    block.declarations.retain(|one| !one.property.starts_with(APPLY));
    block.declarations.extend(statements);
    block.declarations.sort_by_key(|one| one.start);
    block.declarations.iter().any(|one| one.property == APPLY).then_some(block)
}

/// In the one rule of this selector that has such a class, or else the one that applies any.
pub fn located(
    files: &[File],
    selector: &str,
    served: &Block,
    wanted: &Declaration,
    vocabulary: &Arc<Vocabulary>,
) -> Option<Located> {
    let in_file = |file: &File| {
        let blocks = css::scan_file(&file.path, &file.text).into_iter();
        let alike =
            blocks.filter(|block| block.resolved.split(',').any(|part| selects_alike(selector, part)));
        let applying = alike.filter_map(|block| with_statements(&file.text, block));
        let all = applying.map(|block| Applied::of(file, block, wanted, vocabulary));
        Vec::from_iter(all.map(|one| (u32::from(one.guilty.is_some()), one)))
    };
    let applied =
        clear_winner(files.iter().filter(|file| file.text.contains(APPLY)).flat_map(in_file).collect())?;
    let Spot { file, block, .. } = &applied.spot;
    let class = applied.guilty.map(|index| applied.classes[index].1.clone());
    let first = block.declarations.iter().find(|one| one.property == APPLY)?;
    let mut located = Located::at(
        file.path.clone(),
        &file.text,
        class.as_ref().map_or(first.start, |span| span.start),
        Via::Search,
    );
    located.rule_at = Some(line_and_column(&file.text, block.span.start));
    located.cause.class = class.map(|span| file.text[span].to_owned());
    // A variant such as `md:` makes a rule of its own.
    let queries = |block: &Block| block.conditions.iter().filter(|one| one.starts_with("@media")).count();
    let is_that_rule = queries(block) == queries(served);
    Some(Located { spot: is_that_rule.then(|| Box::new(applied) as _), ..located })
}

impl Applied {
    fn of(file: &File, block: Block, wanted: &Declaration, vocabulary: &Arc<Vocabulary>) -> Self {
        let lists = block.declarations.iter().filter(|one| one.property == APPLY);
        let all = lists.flat_map(|one| words(&file.text, one.value_span.clone()));
        let mut classes = Vec::from_iter(all.map(|(word, span)| (vocabulary.read_name(word), span)));
        classes.retain(|(name, _)| name.from == 0 && name.variants.is_empty());
        let spelt = vocabulary.spell(&[(wanted.property.clone(), wanted.value.clone())], &Name::default());
        let guilty = spelt.and_then(|spelt| {
            let base = &spelt.first()?.base;
            // A size and a colour are both `text-`.
            let is_kin = |name: &Name| family(&name.base) == family(base) && family(base) != "text";
            (classes.iter().position(|(name, _)| name.base == *base))
                .or(classes.iter().position(|(name, _)| is_kin(name)))
        });
        Self {
            spot: Spot { file: file.clone(), block, declaration: None },
            classes,
            guilty,
            vocabulary: vocabulary.clone(),
        }
    }

    fn in_classes(&self, edit: &Edit) -> Option<(ClassChange, Replacement)> {
        let is_own = |(property, _): &(String, String)| *property == edit.suspect.property;
        let is_plain =
            self.vocabulary.is_open && !edit.is_new_rule() && edit.requery.is_none() && !edit.important;
        if !is_plain || edit.changes.is_empty() || !edit.removed.iter().all(is_own) {
            return None;
        }
        let replaced = if edit.declarations().any(is_own) { Some(&self.classes[self.guilty?]) } else { None };
        let like = replaced.map(|(name, _)| name.clone()).unwrap_or_default();
        let new = self.vocabulary.spell(&edit.changes, &like)?;
        // Of two for one property, the order of writing does not say which wins.
        let is_rival = |(name, span): &(Name, Range<usize>)| {
            replaced.is_none_or(|(_, own)| own != span)
                && new.iter().any(|word| family(&word.base) == family(&name.base))
        };
        if self.classes.iter().any(is_rival) {
            return None;
        }
        let named =
            new.into_iter().map(|word| self.vocabulary.write_name(&Name { base: word.base, ..like.clone() }));
        let added: Vec<String> = named.collect::<Option<_>>()?;
        let (text, end) = (added.join(" "), self.classes.last()?.1.end);
        let removed =
            Vec::from_iter(replaced.map(|(_, span)| (self.spot.file.text[span.clone()].to_owned(), None)));
        let replacement = replaced.map_or((end..end, format!(" {text}")), |(_, span)| (span.clone(), text));
        Some((ClassChange { added, removed, ..ClassChange::default() }, replacement))
    }
}

impl Writable for Applied {
    /// The next step of the same hue that is as dark, or as light.
    fn preferred(&self, edit: &Edit) -> Option<Edit> {
        let [(property, new)] = &edit.changes[..] else { return None };
        let own = self.vocabulary.color_name(&self.classes[self.guilty?].0.base);
        let (hue, _) = step_of(&own).filter(|_| *property == edit.suspect.property)?;
        let light = |value: &str| self.vocabulary.evaluate(value).map(|color| opaque(color).luminance());
        let colors = self.vocabulary.colors(property);
        let (old, new) = (light(&edit.suspect.value)?, light(new)?);
        let steps = colors.iter().filter(|(name, _)| step_of(name).is_some_and(|(other, _)| other == hue));
        let beyond =
            steps.filter_map(|(_, value)| Some(((light(value)? - new) * (new - old).signum(), value)));
        let (_, value) =
            beyond.filter(|(by, _)| *by >= 0.0).min_by(|one, other| one.0.total_cmp(&other.0))?;
        Some(Edit { changes: vec![(property.clone(), value.clone())], ..edit.clone() })
    }

    fn summary(&self, edit: &Edit) -> Option<String> {
        self.in_classes(edit).map(|(change, _)| change.summary())
    }

    fn write(&self, edit: &Edit, patch: &mut Patch) -> bool {
        match self.in_classes(edit) {
            Some((_, replacement)) => patch.add(&self.spot.file, vec![replacement]),
            None => self.spot.write(edit, patch),
        }
    }
}
