//! Finds the tag that best explains an element and its ancestors, and answers only if no other is as good.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use pageglass_model::finding::Via;
use pageglass_page::markup::Lineage;

use super::Authorship;
use super::content::texts_below;
use super::fit::Judge;
use crate::parsed::{Parsed, TagAt};
use crate::tree::Tree;
use crate::tree::components::{Components, Role, squashed};

/// The evidence that a tag needs, and its lead over the next.
const MIN_SCORE: f32 = 3.0;
const MIN_LEAD: f32 = 0.7;
/// Many tags have ancestors that fit, so what a tag says itself counts for more.
const OWN_WEIGHT: f32 = 1.5;
/// How far behind the best a tag may be by itself, and still win by its ancestors.
const MAX_HANDICAP: f32 = 6.0;
/// How many elements a component may put around what it is given, and a script around a tag.
const MAX_WRAPPERS: usize = 8;
const MAX_SCRIPTED_WRAPPERS: usize = 3;
const MAX_INNER_DEPTH: usize = 4;
const MAX_DEPTH: usize = 48;

/// What lies above a tag.
#[derive(Clone, Default)]
struct Trail {
    score: f32,
    /// The use of its component, of that one's component, and so on.
    uses: Vec<TagAt>,
    /// The next use is one of several, or was not reached.
    is_cut: bool,
}

pub struct Search<'a> {
    judge: Judge<'a>,
    lineage: &'a Lineage,
    page_text: &'a str,
    /// The files that a framework says the element's components are in, innermost first.
    files: &'a [String],
    trails: HashMap<((*const Parsed, usize), usize, bool), Trail>,
    fits: HashMap<((*const Parsed, usize), usize), Option<f32>>,
    depth: usize,
}

/// The best, and whether it is clearly so.
fn best_of<T>(mut scored: Vec<(f32, T)>) -> Option<(f32, T, bool)> {
    scored.sort_by(|(one, _), (other, _)| one.total_cmp(other));
    let (score, best) = scored.pop()?;
    Some((score, best, scored.last().is_none_or(|(second, _)| score - second >= MIN_LEAD)))
}

impl<'a> Search<'a> {
    pub fn new(
        tree: &'a Tree,
        components: &'a Components,
        lineage: &'a Lineage,
        page_text: &'a str,
        files: &'a [String],
    ) -> Self {
        let (trails, fits) = Default::default();
        Self { judge: Judge { tree, components }, lineage, page_text, files, trails, fits, depth: 0 }
    }

    /// In the file that the element's document was served from.
    pub fn in_document(&mut self, document: &Arc<Parsed>) -> Option<Authorship> {
        let line = &self.lineage.line;
        line.first()?.in_document?;
        let named = |level: usize| {
            document.tags().filter(move |tag| tag.name.eq_ignore_ascii_case(&line[level].name))
        };
        // With another count, a script has added or removed some.
        let counted = (0..line.len()).find_map(|level| {
            let (index, total) = line[level].in_document?;
            let tag = named(level).nth(index).filter(|_| named(level).count() == total)?;
            self.fit(&tag, level).is_some_and(|fit| fit >= 0.0).then_some((level, tag))
        });
        let is_inside = |tag: &TagAt| {
            let mut around = std::iter::successors(tag.parent(), TagAt::parent);
            counted.as_ref().is_none_or(|(_, outer)| around.any(|one| one.index == outer.index))
        };
        match &counted {
            Some((0, tag)) => self.authorship(tag.clone(), Trail::default(), Via::Served),
            _ => self.among(named(0).filter(is_inside).collect(), MIN_SCORE, Via::Served),
        }
    }

    /// In every file, or in the one that the framework named.
    pub fn in_project(&mut self) -> Option<Authorship> {
        let named = self.files.first();
        let files = self.judge.components.files.iter();
        let tags =
            files.filter(|parsed| named.is_none_or(|path| *path == parsed.file.path)).flat_map(Parsed::tags);
        let (least, via) = if named.is_some() { (-2.0, Via::Framework) } else { (MIN_SCORE, Via::Search) };
        self.among(tags.collect(), least, via)
    }

    /// With the uses of a tag that is known to make the element.
    pub fn from(&mut self, tag: TagAt, via: Via) -> Option<Authorship> {
        let trail = self.above(&tag, 0, false);
        self.authorship(tag, trail, via)
    }

    fn authorship(&self, tag: TagAt, Trail { uses, is_cut, .. }: Trail, via: Via) -> Option<Authorship> {
        let tags: Vec<TagAt> = [tag].into_iter().chain(uses).collect();
        let is_whole = !is_cut || self.judge.components.uses_around(tags.last()?).is_empty();
        Some(Authorship { tags, is_whole, element: self.lineage.line.first()?.clone(), via })
    }

    fn among(&mut self, tags: Vec<TagAt>, least: f32, via: Via) -> Option<Authorship> {
        // A library's field or icon has elements inside that no tag stands for.
        let (_, (tag, trail), is_clear) = [0..1, 1..MAX_INNER_DEPTH]
            .into_iter()
            .find_map(|levels| self.best(&tags, levels).filter(|(score, ..)| *score >= least))?;
        self.authorship(tag, trail, via).filter(|_| is_clear)
    }

    /// Among the tags that could make the element at one of these levels.
    fn best(&mut self, tags: &[TagAt], levels: Range<usize>) -> Option<(f32, (TagAt, Trail), bool)> {
        let mut fitting: Vec<(f32, TagAt, usize)> = Vec::new();
        for tag in tags {
            let least = match self.judge.components.role(tag) {
                Role::Element(_) if levels.start == 0 => {
                    if self.files.is_empty() {
                        -0.5
                    } else {
                        -2.0
                    }
                }
                Role::Foreign(_) | Role::Styled(_) if levels.start == 0 => 0.5,
                Role::Foreign(package) if !package.is_empty() && tag.children.is_empty() => 2.0,
                _ => continue,
            };
            let at = |level: usize| Some((self.judge.fit(tag, self.lineage.line.get(level)?)?, level));
            let best =
                levels.clone().filter_map(at).reduce(|best, next| if next.0 > best.0 { next } else { best });
            fitting
                .extend(best.filter(|(fit, _)| *fit >= least).map(|(fit, level)| (fit, tag.clone(), level)));
        }
        let top = fitting.iter().map(|(fit, ..)| *fit).reduce(f32::max)?;
        fitting.retain(|(fit, ..)| *fit >= top - MAX_HANDICAP);
        let with_trail = |(fit, tag, level): (f32, TagAt, usize)| {
            let trail =
                self.above(&tag, level, !matches!(self.judge.components.role(&tag), Role::Element(_)));
            (OWN_WEIGHT * fit + trail.score + self.prior(&tag) - self.doubt(&tag, fit, &trail), (tag, trail))
        };
        best_of(fitting.into_iter().map(with_trail).collect())
    }

    /// Against a tag that says little, whatever its ancestors say for it.
    fn doubt(&mut self, tag: &TagAt, fit: f32, trail: &Trail) -> f32 {
        let (line, is_element) =
            (&self.lineage.line, |tag: &TagAt| matches!(self.judge.components.role(tag), Role::Element(_)));
        // A wrapper with no classes of its own has only those that it is given.
        let is_given = |class: &str| trail.uses.iter().any(|user| self.judge.tree.classes(user).has(class));
        let is_bare = is_element(tag) && tag.spreads() && tag.attribute("class").is_none() && !trail.is_cut;
        let strays = line[0].classes().filter(|class| is_bare && !is_given(class)).count().min(6) as f32;
        let parent = tag.parent().filter(|parent| is_element(tag) && is_element(parent) && fit < MIN_SCORE);
        let level = line.iter().skip(1).position(|element| element.name != "tbody").unwrap_or(0) + 1;
        let is_adrift = parent.is_some_and(|parent| {
            [1, level].iter().all(|&at| self.fit(&parent, at).is_none_or(|fit| fit < -2.0))
        });
        let is_misplaced = trail.score < -2.5 && fit < 2.0 * MIN_SCORE;
        2.0 * strays + 50.0 * f32::from(is_adrift || is_misplaced)
    }

    fn fit(&mut self, tag: &TagAt, level: usize) -> Option<f32> {
        *self
            .fits
            .entry((tag.key(), level))
            .or_insert_with(|| self.judge.fit(tag, self.lineage.line.get(level)?))
    }

    /// Whether the component that a tag is in seems to be on this page: by its texts, and by its file's name.
    fn prior(&self, tag: &TagAt) -> f32 {
        let texts: Vec<&str> = self
            .judge
            .components
            .beside(tag)
            .iter()
            .flat_map(|other| texts_below(other, 1))
            .take(12)
            .collect();
        let absent = texts.iter().filter(|text| !self.page_text.contains(*text)).count();
        let path = self.lineage.url.split('?').next().unwrap_or_default();
        let route = squashed(
            path.trim_end_matches('/').trim_end_matches(".html").rsplit('/').next().unwrap_or_default(),
        );
        let is_named = |part: &str| {
            squashed(part).strip_prefix(&route).is_some_and(|rest| ["", "page", "view"].contains(&rest))
        };
        let is_route = !route.is_empty() && tag.file().path.split(['/', '.']).any(is_named);
        f32::from(is_route) - 1.5 * absent as f32 / texts.len().max(1) as f32
    }

    /// `tag` stands for the element at `level`. With `is_loose`, unknown elements may lie between it and its parent.
    fn above(&mut self, tag: &TagAt, level: usize, is_loose: bool) -> Trail {
        let (key, cut) = ((tag.key(), level, is_loose), Trail { is_cut: true, ..Trail::default() });
        if let Some(known) = self.trails.get(&key).or((self.depth == MAX_DEPTH).then_some(&cut)) {
            return known.clone();
        }
        // A component may use itself.
        self.trails.insert(key, cut);
        self.depth += 1;
        let trail = match tag.parent() {
            Some(parent) => self.in_parent(tag, &parent, level, is_loose),
            None => self.in_user(tag, level, is_loose),
        };
        self.depth -= 1;
        self.trails.insert(key, trail.clone());
        trail
    }

    fn in_parent(&mut self, tag: &TagAt, parent: &TagAt, level: usize, is_loose: bool) -> Trail {
        let (line, role) = (&self.lineage.line, self.judge.components.role(parent));
        let is_element = matches!(role, Role::Element(_));
        let is_loose = is_loose || !is_element;
        // A component may make no element, and a portal takes its content away from all that is around it.
        let mut best = self.above(parent, if is_element { line.len() } else { level }, true);
        if is_element && level + 1 < line.len() {
            best.score = if is_loose { -1.0 } else { -6.0 };
        }
        if !is_element && self.judge.holds_children_itself(parent) && level + 1 < line.len() {
            best.score -= 3.0;
        }
        let reach = if is_loose { MAX_WRAPPERS } else { MAX_SCRIPTED_WRAPPERS };
        for at in (level + 1..line.len()).take(reach + 1) {
            let skipped = line[level + 1..at].iter().filter(|element| element.name != "tbody").count() as f32;
            let Some(fit) = self.fit(parent, at) else { continue };
            let fit = fit + self.by_root(&role, at);
            if fit < if is_element { -4.0 } else { 0.5 } {
                continue;
            }
            let position = if at == level + 1 { self.judge.by_position(tag, &line[level]) } else { 0.0 };
            let mut trail = self.above(parent, at, matches!(role, Role::Foreign(_) | Role::Styled(_)));
            trail.score += fit + position - skipped * if is_loose { 0.4 } else { 2.0 };
            if trail.score > best.score {
                best = trail;
            }
        }
        best
    }

    /// Whether the element is one that the component makes.
    fn by_root(&mut self, role: &Role, level: usize) -> f32 {
        let Role::Own(name) = role else { return 0.0 };
        let tags = self.judge.components.members(name).iter().take(12);
        tags.filter_map(|tag| self.fit(tag, level)).reduce(f32::max).map_or(-2.0, |fit| fit.clamp(-2.0, 2.0))
    }

    fn in_user(&mut self, root: &TagAt, level: usize, is_loose: bool) -> Trail {
        let all = self.judge.components.uses_around(root);
        let named: Vec<&TagAt> = all.iter().filter(|tag| self.files.contains(&tag.file().path)).collect();
        let uses = if named.is_empty() { all.iter().collect() } else { named };
        let with_trail = |tag: &TagAt| {
            // What it was given may have gone to any of the component's elements.
            let levels =
                if level < self.lineage.line.len() { level.saturating_sub(4)..=level } else { 0..=0 };
            let fit = levels.filter_map(|at| self.fit(tag, at)).reduce(f32::max).unwrap_or_default();
            let trail = self.above(tag, level, is_loose);
            (fit + trail.score + self.prior(tag), (tag.clone(), trail))
        };
        match best_of(uses.into_iter().map(with_trail).collect()) {
            Some((score, (tag, Trail { uses, is_cut, .. }), true)) => {
                Trail { score, uses: [tag].into_iter().chain(uses).collect(), is_cut }
            }
            Some((score, ..)) => Trail { score, uses: Vec::new(), is_cut: true },
            None => Trail::default(),
        }
    }
}
