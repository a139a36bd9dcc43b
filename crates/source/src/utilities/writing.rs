//! A change of classes as replacements. Each is of one word, so that two fixes can share a string.

use std::ops::Range;

use pageglass_page::experiment::{ClassChange, Edit};
use pageglass_syntax::{Dialect, Expr, Kind};

use super::Vocabulary;
use super::site::{Level, Site, Written, words};
use crate::file::File;
use crate::located::Writable;
use crate::patch::{Patch, Replacement};

/// They join all their arguments.
const JOINERS: [&str; 8] = ["cn", "cx", "clsx", "classNames", "classnames", "twMerge", "twJoin", "cls"];

/// `md:w` for `md:w-[640px]` and for `md:w-full`.
pub fn family(class: &str) -> &str {
    let named = class.split("-[").next().filter(|named| *named != class);
    named.or(class.rsplit_once('-').map(|(family, _)| family)).unwrap_or(class)
}

impl Written {
    /// A Svelte directive, a bare key or an attribute without quotes holds one name.
    fn is_in_string(&self) -> bool {
        let text = &self.file.text;
        text[..self.string.start].ends_with(['"', '\'', '`', '}']) || text[self.string.clone()].contains(' ')
    }

    fn is_alone(&self) -> bool {
        self.span == self.string
    }

    /// With a space that is next to it.
    fn deletion(&self) -> Replacement {
        let (text, span) = (&self.file.text, &self.span);
        let (before, after) = (&text[self.string.start..span.start], &text[span.end..self.string.end]);
        let gone = match before.trim_end() {
            "" if after.trim().is_empty() => span.clone(),
            "" => span.start..self.string.end - after.trim_start().len(),
            kept => self.string.start + kept.len()..span.end,
        };
        (gone, String::new())
    }
}

impl Site {
    /// The level of the place of use, if the change is to be made there and not where its class is written.
    fn overriding(&self, change: &ClassChange) -> Option<usize> {
        let target = self.target?;
        let Some(own) = self.find(&change.beside) else {
            return Some(target).filter(|_| change.beside.is_empty());
        };
        let is_shared = self.levels.get(own.level?..target)?.iter().any(|level| level.is_shared);
        // Text on a background that its own variant gives is as faint in every use.
        let is_ink = |class: &String| class.rsplit(':').next().is_some_and(|base| base.starts_with("text-"));
        let has_paper =
            words(&own.file.text, own.string).any(|(word, _)| word.starts_with("bg-") && self.has(word));
        let is_general =
            change.is_general || (has_paper && is_ink(&change.beside) && change.added.iter().all(is_ink));
        (is_shared && !is_general).then_some(target)
    }

    /// The change as it can be made here. A wrapper's class is undone by its user, who cannot delete it.
    pub fn settle(&self, mut change: ClassChange, vocabulary: &Vocabulary) -> Option<ClassChange> {
        let (overriding, mut must_win) = (self.overriding(&change), false);
        for (class, undoing) in std::mem::take(&mut change.removed) {
            let written = self.find(&class)?;
            let level = written.level.unwrap_or(0);
            let wrappers = self.levels.get(level..overriding.unwrap_or(0)).unwrap_or_default();
            // The wrapper's own class would come back from under it.
            let is_masked = |word: &str| family(word) == family(&class) && !self.has(word);
            let below = self.levels.iter().take(level).flat_map(|level| &level.strings);
            let unmasks = below
                .filter(|string| string.is_certain)
                .any(|one| one.text().split_whitespace().any(is_masked));

            if !wrappers.is_empty() || unmasks {
                change.added.extend(undoing.clone()?);
            }
            must_win |= wrappers.iter().any(|level| !level.merges && !level.strings.is_empty());
            change.removed.extend(wrappers.is_empty().then_some((class, undoing)));
        }
        let mut added = Vec::new();
        for class in change.added {
            let class = if must_win { vocabulary.forced(&class)? } else { class };
            added.extend(Some(class).filter(|class| !added.contains(class)));
        }
        Some(ClassChange { added, ..change })
    }

    /// The attribute or the argument that has nothing but this class, with what parts it from the one before.
    fn holder_of(&self, written: &Written) -> Option<Range<usize>> {
        let tag = &self.levels.get(written.level?)?.tag;
        let is_here =
            |span: &Range<usize>| span.contains(&written.span.start) && tag.file().path == written.file.path;
        let own = tag.attributes.iter().find(|one| is_here(&one.span) && written.is_alone())?;
        match &own.value.as_ref()?.kind {
            Kind::Text { .. } => {
                Some(written.file.text.get(..own.span.start)?.trim_end().len()..own.span.end)
            }
            Kind::Call(_, all) | Kind::Array(all) => {
                let [before, own] = all.windows(2).find(|pair| is_here(&pair[1].span))? else { return None };
                let is_whole =
                    own.text().is_some() || matches!(&own.kind, Kind::Choice(all) if all.len() == 1);
                let is_bare = written.file.text[before.span.end..own.span.start].trim() == ",";
                (is_whole && is_bare).then_some(before.span.end..own.span.end)
            }
            _ => None,
        }
    }

    /// Of a change that is settled.
    pub fn replacements(&self, change: &ClassChange) -> Option<Vec<(File, Replacement)>> {
        let mut removed: Vec<Written> =
            change.removed.iter().map(|(class, _)| self.find(class)).collect::<Option<_>>()?;
        let (added, mut all) = (change.added.join(" "), Vec::new());
        let overriding = self.overriding(change);
        let beside = self.find(&change.beside).filter(|_| overriding.is_none());
        let is_safe = |one: &Written| one.level.is_some() || self.is_stray_in_tag || change.is_general;
        if !removed.iter().chain(&beside).all(|one| one.is_in_string() && is_safe(one)) {
            return None;
        }
        let is_beside = |one: &Written| {
            beside.as_ref().is_none_or(|own| (&own.file.path, &own.string) == (&one.file.path, &one.string))
        };
        match (removed.iter().position(is_beside), &beside) {
            _ if added.is_empty() => {}
            (Some(at), _) => {
                let Written { file, span, .. } = removed.remove(at);
                all.push((file, (span, added)));
            }
            (None, Some(Written { file, span, .. })) => {
                all.push((file.clone(), (span.end..span.end, format!(" {added}"))))
            }
            (None, None) => {
                let level = self.levels.get(overriding?)?;
                all.push((level.tag.file().clone(), level.adding(&added)?));
            }
        }
        // From the last to the first, so that neighbours do not both take the space between them.
        removed.sort_by_key(|one| std::cmp::Reverse(one.span.start));
        for written in &removed {
            let (span, text) =
                self.holder_of(written).map_or_else(|| written.deletion(), |span| (span, String::new()));
            let taken = all
                .iter()
                .filter(|(file, _)| file.path == written.file.path)
                .map(|(_, (other, _))| other.start);
            let end =
                taken.filter(|start| (span.start + 1..span.end).contains(start)).min().unwrap_or(span.end);
            all.push((written.file.clone(), (span.start..end, text)));
        }
        (!all.is_empty() && all.iter().all(|(file, _)| !file.is_built())).then_some(all)
    }
}

impl Level {
    /// After the classes that the tag always has, or else in an attribute or an argument of their own.
    fn adding(&self, added: &str) -> Option<Replacement> {
        let (tag, text) = (&self.tag, &self.tag.file().text);
        let at = |offset: usize, new: String| Some((offset..offset, new));
        let own = self.strings.iter().filter(|string| string.is_certain && !string.is_apart);
        for string in own.filter(|string| {
            text[..string.span.start].ends_with(['"', '\'', '`', '}']) || string.text().contains(' ')
        }) {
            match words(text, string.span.clone()).last() {
                Some((_, last)) => return at(last.end, format!(" {added}")),
                None if string.span.is_empty() => return at(string.span.start, added.into()),
                None => {}
            }
        }
        let is_jsx = !tag.parsed.dialect.is_component()
            && !matches!(tag.parsed.dialect, Dialect::Html | Dialect::Template)
            && !text[tag.span.clone()].contains("${");
        let written = |start: usize| &text[start..tag.span.end];
        // Vue, Angular and Svelte's directives add to a plain `class`.
        let rival = tag
            .attributes
            .iter()
            .find(|one| one.name == "class" && written(one.span.start).starts_with("class"));
        let Some(attribute) = rival else {
            let is_react = is_jsx && (text.contains("className") || !text.contains(" class="));
            let name = if is_react { "className" } else { "class" };
            // With the name's last letter, so that a second fix cannot add a second attribute.
            let (last, _) = text.get(..tag.name_end())?.char_indices().next_back()?;
            let is_overridden = tag.spreads() && text[tag.span.clone()].to_lowercase().contains("props");
            let new = format!("{} {name}=\"{added}\"", &text[last..tag.name_end()]);
            return (!is_overridden).then_some((last..tag.name_end(), new));
        };
        let Expr { span, kind } = attribute.value.as_ref()?;
        let quote = if text.matches('\'').count() > text.matches('"').count() { '\'' } else { '"' };
        let is_always_text = |one: &Expr| one.text().is_some();
        match kind {
            Kind::Call(callee, all) if callee.path().is_some_and(|name| JOINERS.contains(&name.as_str())) => {
                let is_passed =
                    |one: &&Expr| one.path().is_some_and(|name| name.to_lowercase().contains("class"));
                match all.last().filter(is_passed) {
                    Some(passed) => at(passed.span.start, format!("{quote}{added}{quote}, ")),
                    None => at(all.last()?.span.end, format!(", {quote}{added}{quote}")),
                }
            }
            Kind::Array(all) => at(all.first()?.span.start, format!("{quote}{added}{quote}, ")),
            Kind::Join(_) if text[span.clone()].starts_with(['`', '"', '\'']) => {
                at(span.start + 1, format!("{added} "))
            }
            Kind::Choice(all) if all.len() < 2 || !all.iter().all(is_always_text) => None,
            Kind::Name(_) | Kind::Call(..) if self.strings.is_empty() => None,
            Kind::Name(_) | Kind::Call(..) | Kind::Choice(_) | Kind::Member(..) => {
                let is_passed = text[span.clone()].to_lowercase().contains("props");
                (!is_passed).then(|| (span.clone(), format!("`${{{}}} {added}`", &text[span.clone()])))
            }
            _ => None,
        }
    }
}

impl Writable for Site {
    fn write(&self, edit: &Edit, patch: &mut Patch) -> bool {
        let all = edit.classes.as_ref().and_then(|change| self.replacements(change));
        all.is_some_and(|all| all.into_iter().all(|(file, replacement)| patch.add(&file, vec![replacement])))
    }
}
