//! Which element of one layout is which of the other.

use std::hash::{DefaultHasher, Hash, Hasher};

use pageglass_model::visual::{Layout, Part};
use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::pixels::Move;

/// Less than this is rounding.
pub const LEAST_PX: f64 = 0.5;

pub struct Pairs<'a> {
    pub before: &'a Layout,
    pub after: &'a Layout,
    /// By the index in `after`, that in `before`, and the other way round.
    pub old_of: Vec<Option<usize>>,
    pub new_of: Vec<Option<usize>>,
}

/// A stored layout may be damaged, and must not make a cycle.
pub fn parent_of(layout: &Layout, index: usize) -> Option<usize> {
    layout.parts[index].parent.filter(|parent| *parent < index)
}

struct Tree {
    children: Vec<Vec<usize>>,
    /// Of the names and texts in each part and below it.
    contents: Vec<u64>,
}

impl Tree {
    fn of(layout: &Layout) -> Self {
        let count = layout.parts.len();
        let mut tree = Self { children: vec![Vec::new(); count], contents: vec![0; count] };
        for (index, part) in layout.parts.iter().enumerate().rev() {
            tree.children[index].reverse();
            let mut hasher = DefaultHasher::new();
            (&part.name, &part.text).hash(&mut hasher);
            tree.children[index].iter().for_each(|child| tree.contents[*child].hash(&mut hasher));
            tree.contents[index] = hasher.finish();
            parent_of(layout, index).into_iter().for_each(|parent| tree.children[parent].push(index));
        }
        tree
    }
}

/// Pairs those whose first key is equal, then of the rest those whose next one is.
pub fn pair_up(
    olds: &[usize],
    news: &[usize],
    keys: &[&dyn Fn(usize, bool) -> String],
    pairs: &mut Vec<(usize, usize)>,
) {
    let Some((key, looser)) = keys.split_first() else { return };
    let keyed = |all: &[usize], is_new| all.iter().map(|index| key(*index, is_new)).collect::<Vec<_>>();
    for step in capture_diff_slices(Algorithm::Myers, &keyed(olds, false), &keyed(news, true)) {
        let (tag, old_span, new_span) = step.as_tag_tuple();
        match tag {
            DiffTag::Equal => {
                pairs.extend(olds[old_span].iter().copied().zip(news[new_span].iter().copied()))
            }
            DiffTag::Replace => pair_up(&olds[old_span], &news[new_span], looser, pairs),
            DiffTag::Delete | DiffTag::Insert => {}
        }
    }
}

impl<'a> Pairs<'a> {
    pub fn of(before: &'a Layout, after: &'a Layout) -> Self {
        let (layouts, trees) = ([before, after], [Tree::of(before), Tree::of(after)]);
        let name = |index: usize, is_new: bool| layouts[usize::from(is_new)].parts[index].name.clone();
        let content = |index: usize, is_new: bool| trees[usize::from(is_new)].contents[index].to_string();
        let tag = |index, is_new| name(index, is_new).split(['.', '#']).next().unwrap_or_default().to_owned();
        let mut pairs = Self {
            before,
            after,
            old_of: vec![None; after.parts.len()],
            new_of: vec![None; before.parts.len()],
        };
        let mut pending =
            Vec::from_iter((!before.parts.is_empty() && !after.parts.is_empty()).then_some((0, 0)));
        while let Some((old, new)) = pending.pop() {
            (pairs.old_of[new], pairs.new_of[old]) = (Some(old), Some(new));
            pair_up(&trees[0].children[old], &trees[1].children[new], &[&content, &name, &tag], &mut pending);
        }
        pairs
    }

    pub fn reversed(&self) -> Self {
        Self {
            before: self.after,
            after: self.before,
            old_of: self.new_of.clone(),
            new_of: self.old_of.clone(),
        }
    }

    pub fn old_part(&self, new: usize) -> Option<&'a Part> {
        self.old_of[new].map(|old| &self.before.parts[old])
    }

    /// To the right, and down.
    pub fn offset(&self, new: usize) -> Option<(f64, f64)> {
        let (old, new) = (self.old_part(new)?.bounds, self.after.parts[new].bounds);
        Some((new.x - old.x, new.y - old.y))
    }

    pub fn is_resized(&self, new: usize) -> bool {
        let (old, new) = (self.old_part(new).map(|old| old.bounds), self.after.parts[new].bounds);
        old.is_some_and(|old| (old.width - new.width).abs().max((old.height - new.height).abs()) >= LEAST_PX)
    }

    /// Those that moved otherwise than their parents.
    pub fn moved(&self) -> impl Iterator<Item = (usize, (f64, f64))> {
        (0..self.after.parts.len()).filter_map(|index| {
            let own = self.offset(index).filter(|_| self.after.parts[index].bounds.area() > 0.0)?;
            let around =
                parent_of(self.after, index).and_then(|parent| self.offset(parent)).unwrap_or_default();
            ((own.0 - around.0).abs().max((own.1 - around.1).abs()) >= LEAST_PX).then_some((index, own))
        })
    }

    /// Each takes in the place that it left, which what lay around it has moved into.
    pub fn moves(&self) -> Vec<Move> {
        let as_move = |(index, by): (usize, (f64, f64))| {
            let now = self.after.parts[index].bounds;
            Move { to: now.union(&now.moved(-by.0, -by.1)), by }
        };
        self.moved().map(as_move).collect()
    }
}
