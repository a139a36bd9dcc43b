//! Follows a tag outwards, through its parents and the uses of its component, along an element's ancestors.

use std::collections::HashMap;

use pageglass_page::markup::Excerpt;
use pageglass_syntax::Dialect;

use super::content::wording;
use super::fit::Judge;
use crate::parsed::{Parsed, TagAt};
use crate::tree::components::{Role, squashed};

/// The least by which one explanation must beat another.
const MIN_LEAD: f32 = 0.7;
/// How many elements a component may put around what it is given, and a script around a tag.
const MAX_WRAPPERS: usize = 8;
const MAX_SCRIPTED_WRAPPERS: usize = 3;
/// What is left of the evidence further out, for each element that nothing explains.
const PAST_A_GAP: f32 = 0.75;
const MAX_DEPTH: usize = 48;

#[derive(Clone, Default)]
pub struct Trail {
    /// The evidence, by the level of the ancestor that gave it.
    gains: Vec<(usize, f32)>,
    /// Nothing is known of what is around this level, as for a page or a template.
    ends_at: Option<usize>,
    /// The use of its component, of that one's component, and so on.
    pub uses: Vec<TagAt>,
    /// The next use is one of several, or was not reached.
    pub is_cut: bool,
}

impl Trail {
    pub fn score(&self) -> f32 {
        self.score_to(usize::MAX)
    }

    fn score_to(&self, last: usize) -> f32 {
        self.gains.iter().filter(|(level, _)| *level <= last).map(|(_, gain)| gain).sum()
    }

    pub fn with(mut self, level: usize, gain: f32) -> Self {
        self.gains.push((level, gain));
        self
    }

    /// As far as the other is known: what this one explains beyond that, the other might too.
    fn beats(&self, other: &Self) -> bool {
        let last = self.ends_at.into_iter().chain(other.ends_at).min().unwrap_or(usize::MAX);
        self.score_to(last) - other.score_to(last) >= MIN_LEAD
    }
}

/// The one with most evidence, and whether it beats all others.
pub fn best_of(mut all: Vec<(TagAt, Trail)>) -> Option<(TagAt, Trail, bool)> {
    all.sort_by(|(_, one), (_, other)| other.score().total_cmp(&one.score()));
    let is_clear = all.iter().skip(1).all(|(_, other)| all[0].1.beats(other));
    all.into_iter().next().map(|(tag, trail)| (tag, trail, is_clear))
}

/// What is known of the page that an element is on.
#[derive(Clone, Copy, Default)]
pub struct Context<'a> {
    pub url: &'a str,
    pub text: &'a str,
    /// The files that a framework says the element's components are in, innermost first.
    pub files: &'a [String],
}

type Key = (*const Parsed, usize);

pub struct Tracker<'a> {
    judge: Judge<'a>,
    line: &'a [Excerpt],
    context: Context<'a>,
    trails: HashMap<(Key, usize, bool), Trail>,
    fits: HashMap<(Key, usize), Option<f32>>,
    depth: usize,
}

impl<'a> Tracker<'a> {
    pub fn new(judge: Judge<'a>, line: &'a [Excerpt], context: Context<'a>) -> Self {
        Self { judge, line, context, trails: HashMap::new(), fits: HashMap::new(), depth: 0 }
    }

    pub fn fit(&mut self, tag: &TagAt, level: usize) -> Option<f32> {
        *self.fits.entry((tag.key(), level)).or_insert_with(|| self.judge.fit(tag, self.line.get(level)?))
    }

    /// Whether the component that a tag is in seems to be on this page: by its texts, and by its file's name.
    pub fn prior(&self, tag: &TagAt) -> f32 {
        let beside = self.judge.components.beside(tag).iter();
        let texts: Vec<&str> = beside.flat_map(wording).take(12).collect();
        let absent = texts.iter().filter(|text| !self.context.text.contains(*text)).count();
        let path = self.context.url.split('?').next().unwrap_or_default().trim_end_matches('/');
        let route = squashed(path.trim_end_matches(".html").rsplit('/').next().unwrap_or_default());
        let is_named = |part: &str| {
            squashed(part).strip_prefix(&route).is_some_and(|rest| ["", "page", "view"].contains(&rest))
        };
        let is_route = !route.is_empty() && tag.file().path.split(['/', '.']).any(is_named);
        // A component often holds a dialog that is closed, but a template is printed whole.
        let weight = if tag.parsed.dialect == Dialect::Template && texts.len() > 2 { 5.0 } else { 1.5 };
        f32::from(is_route)
            - weight * (absent as f32 / texts.len().max(1) as f32).powi(if weight > 2.0 { 3 } else { 1 })
    }

    /// What lies above a tag that stands for the element at `level`.
    pub fn from(&mut self, tag: &TagAt, level: usize) -> Trail {
        self.above(tag, level, !self.judge.is_one_element(tag))
    }

    /// With `is_loose`, unknown elements may lie between the element and that of the tag's parent.
    fn above(&mut self, tag: &TagAt, level: usize, is_loose: bool) -> Trail {
        let (key, cut) =
            ((tag.key(), level, is_loose), Trail { is_cut: true, ends_at: Some(level), ..Trail::default() });
        if let Some(known) = self.trails.get(&key).or((self.depth == MAX_DEPTH).then_some(&cut)) {
            return known.clone();
        }
        // A component may use itself.
        self.trails.insert(key, cut);
        self.depth += 1;
        let trail = match tag.parent() {
            Some(parent) => self.in_parent(tag, &parent, level, is_loose),
            None if tag.parsed.dialect == Dialect::Template => self.in_host(tag, level, is_loose),
            None => self.in_user(tag, level, is_loose),
        };
        self.depth -= 1;
        self.trails.insert(key, trail.clone());
        trail
    }

    fn in_parent(&mut self, tag: &TagAt, parent: &TagAt, level: usize, is_loose: bool) -> Trail {
        let (line, role) = (self.line, self.judge.components.role(parent));
        let is_box = matches!(role, Role::Element(_)) || self.judge.holds_children_itself(parent);
        let mut best = if is_box {
            // It is no ancestor, as where a portal has taken its content away. Only the uses are still of interest.
            let gain = if level + 1 >= line.len() {
                0.0
            } else if is_loose {
                -2.0
            } else {
                -6.0
            };
            Trail { gains: vec![(level + 1, gain)], ends_at: None, ..self.above(parent, line.len(), true) }
        } else {
            self.above(parent, level, is_loose || !is_transparent(parent))
        };
        let is_loose = is_loose || !is_box;
        let reach = if is_loose { MAX_WRAPPERS } else { MAX_SCRIPTED_WRAPPERS };
        for at in (level + 1..line.len()).take(reach + 1) {
            let skipped = line[level + 1..at].iter().filter(|element| element.name != "tbody").count() as i32;
            let fit = self.fit(parent, at).map(|fit| fit + self.by_root(&role, at));
            let Some(fit) = fit.filter(|fit| *fit >= if is_box { -4.0 } else { 0.5 }) else { continue };
            let position = if at == level + 1 { self.judge.by_position(tag, &line[level]) } else { 0.0 };
            let mut trail = self.from(parent, at).with(at, fit + position);
            // A component that is known to wrap its children leaves no gap.
            let kept = PAST_A_GAP.powi(if is_box || fit < 2.0 { skipped } else { 0 });
            trail.gains.iter_mut().for_each(|(_, gain)| *gain = gain.min(*gain * kept));
            let trail = trail.with(level + 1, -skipped as f32 * if is_loose { 0.4 } else { 2.0 });
            if trail.score() > best.score() {
                best = trail;
            }
        }
        best
    }

    /// Whether the element is one that the component makes.
    fn by_root(&mut self, role: &Role, level: usize) -> f32 {
        let Role::Own(name) = role else { return 0.0 };
        let tags = self.judge.components.members(name).iter().take(12);
        tags.filter_map(|tag| self.fit(tag, level)).reduce(f32::max).map_or(-2.0, |fit| fit.clamp(-2.0, 2.5))
    }

    fn in_host(&mut self, root: &TagAt, level: usize, is_loose: bool) -> Trail {
        let unknown = Trail { ends_at: Some(level), ..Trail::default() };
        let hosts = self.judge.components.templates.hosts(root);
        let through = |host: Option<TagAt>| match host {
            Some(host) => self.in_parent(root, &host, level, is_loose).with(level + 1, self.prior(&host)),
            None => unknown.clone(),
        };
        let trails = hosts.into_iter().map(through);
        trails.max_by(|one, other| one.score().total_cmp(&other.score())).unwrap_or_default()
    }

    fn in_user(&mut self, root: &TagAt, level: usize, is_loose: bool) -> Trail {
        let all = self.judge.components.uses_around(root);
        let named: Vec<&TagAt> =
            all.iter().filter(|tag| self.context.files.contains(&tag.file().path)).collect();
        let uses = if named.is_empty() { all.iter().collect() } else { named };
        let with_trail = |tag: &TagAt| {
            // What it was given may have gone to any of the component's elements.
            let levels = if level < self.line.len() { level.saturating_sub(4)..=level } else { 0..=0 };
            let fit = levels.filter_map(|at| self.fit(tag, at)).reduce(f32::max).unwrap_or_default();
            (tag.clone(), self.above(tag, level, is_loose).with(level, fit + self.prior(tag)))
        };
        match best_of(uses.into_iter().map(with_trail).collect()) {
            Some((tag, trail, true)) => {
                Trail { uses: [tag].into_iter().chain(trail.uses).collect(), ..trail }
            }
            Some((_, trail, false)) => Trail { uses: Vec::new(), is_cut: true, ..trail },
            None => Trail { ends_at: Some(level), ..Trail::default() },
        }
    }
}

fn is_transparent(tag: &TagAt) -> bool {
    tag.name.ends_with("Fragment") || tag.name.ends_with("Provider") || tag.name == "template"
}
