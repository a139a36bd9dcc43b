//! Finds the tag that best explains an element and its ancestors, and answers only if no other is as good.

use std::sync::Arc;

use pageglass_model::finding::Via;
use pageglass_page::markup::Excerpt;
use url::Url;

use super::Authorship;
use super::content::texts_below;
use super::fit::Judge;
use super::trail::{Context, Tracker, Trail, best_of};
use crate::parsed::{Parsed, TagAt};
use crate::tree::Tree;
use crate::tree::components::{Components, Role};

/// The evidence that a tag needs, unless a framework has named its file.
const MIN_SCORE: f32 = 3.0;
/// Many tags have ancestors that fit, so what a tag says itself counts for more.
const OWN_WEIGHT: f32 = 1.5;
/// How far behind the best a tag may be by itself, and still win by its ancestors.
const MAX_HANDICAP: f32 = 6.0;
/// How deep within a library's component an element is looked for.
const MAX_INNER_DEPTH: usize = 3;

pub struct Search<'a> {
    judge: Judge<'a>,
    /// The element, and then its ancestors.
    line: &'a [Excerpt],
    context: Context<'a>,
}

enum Outcome {
    Found(TagAt, Trail),
    Tie,
    Nothing,
}

impl<'a> Search<'a> {
    pub fn new(
        tree: &'a Tree,
        components: &'a Components,
        line: &'a [Excerpt],
        context: Context<'a>,
    ) -> Self {
        Self { judge: Judge { tree, components }, line, context }
    }

    /// In the file that the element's document was served from.
    pub fn in_document(&self, document: &Arc<Parsed>) -> Option<Authorship> {
        let line = self.line;
        line.first()?.in_document?;
        let named = |level: usize| {
            document.tags().filter(move |tag| tag.name.eq_ignore_ascii_case(&line[level].name))
        };
        // With another count, a script has added or removed some.
        let in_place = |level: usize| {
            let (index, total) = line[level].in_document?;
            let tag = named(level).nth(index).filter(|_| named(level).count() == total)?;
            (!self.is_reordered(&tag, &line[level..])).then_some(tag)
        };
        let counted = (0..line.len()).find_map(|level| {
            let tag = in_place(level)?;
            self.judge.fit(&tag, &line[level]).is_some_and(|fit| fit >= 0.0).then_some((level, tag))
        });
        let is_inside = |tag: &TagAt| {
            let mut around = std::iter::successors(tag.parent(), TagAt::parent);
            counted.as_ref().is_none_or(|(_, outer)| around.any(|one| one.index == outer.index))
        };
        let in_its_parent = || {
            let (_, parent) = counted.as_ref().filter(|(level, _)| *level == 1)?;
            parent.children().find(|tag| {
                tag.name.eq_ignore_ascii_case(&line[0].name) && self.judge.by_position(tag, &line[0]) > 0.0
            })
        };
        // Last, since a script that sorts a list also leaves other text at each place.
        let refilled = || {
            let tag = in_place(0).filter(is_inside).or_else(in_its_parent)?;
            (self.judge.by_marks(&tag, &line[0]) > 0.0).then_some(tag)
        };
        match &counted {
            Some((0, tag)) => self.authorship(tag.clone(), Trail::default(), Via::Served),
            _ => match self.among(&Vec::from_iter(named(0).filter(is_inside)), line) {
                Outcome::Found(tag, trail) => self.authorship(tag, trail, Via::Served),
                Outcome::Nothing => self.authorship(refilled()?, Trail::default(), Via::Served),
                Outcome::Tie => None,
            },
        }
    }

    /// A script has sorted what holds the element: a sibling of the tag's holder fits that far better.
    fn is_reordered(&self, tag: &TagAt, line: &[Excerpt]) -> bool {
        let holders = std::iter::successors(tag.parent(), TagAt::parent).zip(&line[1..]);
        let lacks_text = |(holder, element): &(TagAt, &Excerpt)| {
            texts_below(holder, 3).iter().any(|text| !element.text.contains(text))
        };
        holders.take(MAX_INNER_DEPTH).filter(lacks_text).any(|(holder, element)| {
            let fit = |tag: &TagAt| self.judge.fit(tag, element);
            let Some((own, parent)) = fit(&holder).zip(holder.parent()) else { return false };
            parent.children().any(|other| fit(&other).is_some_and(|other| other > own + MIN_SCORE))
        })
    }

    /// In every file, or in the one that the framework named. What fills a slot may be in the next.
    pub fn in_project(&self) -> Option<Authorship> {
        match self.context.files {
            [] => self.in_files(None),
            named => named.iter().take(2).find_map(|path| self.in_files(Some(path))),
        }
    }

    fn in_files(&self, named: Option<&String>) -> Option<Authorship> {
        let files = self.judge.components.files.iter();
        let files = files.filter(|parsed| named.is_none_or(|path| *path == parsed.file.path));
        // A framework names the layout that Markdown is put into.
        let path = Url::parse(self.context.url).map(|url| url.path().to_owned()).unwrap_or_default();
        let markdown = self.judge.tree.markdown_of(&path);
        let tags: Vec<TagAt> = files.chain(&markdown).flat_map(Parsed::tags).collect();
        // A library's field or icon has elements inside that no tag stands for.
        let is_closed = |tag: &TagAt| {
            matches!(self.judge.components.role(tag), Role::Foreign(package) if !package.is_empty())
                && tag.children.is_empty()
                && tag.content.iter().all(|part| part.text().is_some())
        };
        for level in (0..self.line.len()).take(MAX_INNER_DEPTH + 1) {
            match self.among(&tags, &self.line[level..]) {
                Outcome::Found(tag, trail) if level == 0 || is_closed(&tag) => {
                    return self.authorship(
                        tag,
                        trail,
                        if named.is_some() { Via::Framework } else { Via::Search },
                    );
                }
                Outcome::Nothing => {}
                _ => break,
            }
        }
        None
    }

    /// With the uses of a tag that is known to make the element.
    pub fn from(&self, tag: TagAt, via: Via) -> Option<Authorship> {
        let trail = Tracker::new(self.judge, self.line, self.context).from(&tag, 0);
        self.authorship(tag, trail, via)
    }

    fn authorship(&self, tag: TagAt, Trail { uses, is_cut, .. }: Trail, via: Via) -> Option<Authorship> {
        let tags: Vec<TagAt> = [tag].into_iter().chain(uses).collect();
        let is_whole = !is_cut || self.judge.components.uses_around(tags.last()?).is_empty();
        Some(Authorship { tags, is_whole, element: self.line.first()?.clone(), via })
    }

    fn among(&self, tags: &[TagAt], line: &[Excerpt]) -> Outcome {
        let (mut tracker, is_named) =
            (Tracker::new(self.judge, line, self.context), !self.context.files.is_empty());
        let with_fit = |tag: &TagAt| {
            let least = match self.judge.components.role(tag) {
                Role::Own(_) => return None,
                Role::Foreign(_) if ["slot", "template"].contains(&tag.name.as_str()) => return None,
                Role::Element(_) if is_named => -2.0,
                Role::Element(_) => -0.5,
                Role::Foreign(_) | Role::Styled(_) => 0.5,
            };
            self.judge.fit(tag, &line[0]).filter(|fit| *fit >= least).map(|fit| (fit, tag.clone()))
        };
        let mut fitting: Vec<(f32, TagAt)> = tags.iter().filter_map(with_fit).collect();
        let top = fitting.iter().map(|(fit, _)| *fit).fold(f32::MIN, f32::max);
        fitting.retain(|(fit, _)| *fit >= top - MAX_HANDICAP);
        let with_trail = |(fit, tag): (f32, TagAt)| {
            let trail = tracker.from(&tag, 0);
            let own = OWN_WEIGHT * fit + tracker.prior(&tag) - 2.0 * self.strays(&tag, &trail, &line[0]);
            self.is_plausible(&tag, fit, &trail, line).then(|| (tag, trail.with(0, own)))
        };
        match best_of(fitting.into_iter().filter_map(with_trail).collect()) {
            Some((_, trail, _)) if trail.score() < if is_named { -2.0 } else { MIN_SCORE } => {
                Outcome::Nothing
            }
            Some((tag, trail, true)) => Outcome::Found(tag, trail),
            Some(_) => Outcome::Tie,
            None => Outcome::Nothing,
        }
    }

    /// A wrapper with no classes of its own has only those that it is given.
    fn strays(&self, tag: &TagAt, trail: &Trail, element: &Excerpt) -> f32 {
        let is_given = |class: &str| trail.uses.iter().any(|user| self.judge.tree.classes(user).has(class));
        let is_bare =
            tag.name == element.name && tag.spreads() && tag.attribute("class").is_none() && !trail.is_cut;
        element.classes().filter(|class| is_bare && !is_given(class)).count().min(6) as f32
    }

    /// A tag that says little must be where the element is, whatever lies further out.
    fn is_plausible(&self, tag: &TagAt, fit: f32, trail: &Trail, line: &[Excerpt]) -> bool {
        let is_box = |tag: &TagAt| self.judge.holds_children_itself(tag) || tag.name == "table";
        let parent = tag.parent().filter(|parent| self.judge.is_one_element(tag) && is_box(parent));
        let mut around =
            line.iter().skip(1).take(if line.get(1).is_some_and(|one| one.name == "tbody") { 2 } else { 1 });
        let is_adrift = parent.is_some_and(|parent| {
            around.all(|element| self.judge.fit(&parent, element).is_none_or(|fit| fit < -2.0))
        });
        let is_vague = !self.judge.is_one_element(tag) && fit < 2.0 && trail.score() < 2.0;
        fit >= 2.0 * MIN_SCORE || !(is_vague || trail.score() < -2.5 || (is_adrift && fit < MIN_SCORE + 1.0))
    }
}
