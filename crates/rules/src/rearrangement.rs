//! Whether an edit that cleared a finding kept the design around it. Two loads differ in more than the edit, so
//! `disturbance` is shown only what new words, new content and a restyle elsewhere cannot account for.

use std::collections::HashSet;

use pageglass_model::movement::{Look, Moved, Movement};
use pageglass_model::surroundings::{Anchor, Node, Outline, Sample};
use pageglass_model::{Category, Finding, Rect, Viewport, Widths};

use crate::disturbance::{self, InPage};
use crate::visual::pair_up;
use crate::{Diagnosis, rule_of};

/// From here on, what is fluid or under a breakpoint has come to rest.
pub const DESKTOP_PX: u32 = 1200;
const NEAR_PX: u32 = 64;
const TOLERANCE_PX: f64 = 24.0;
const MIN_FONT_SHARE: f64 = 0.85;
const MIN_WIDTH_SHARE: f64 = 0.6;
const MAX_STRIP_SHARE: f64 = 0.3;
/// Text that has grown this much taller was set again.
const REFLOW: f64 = 1.5;
const MAX_ITEMS: usize = 12;

/// To mend a size, a sliver of widths or a departure from a design is to rearrange.
pub fn is_judged(finding: &Finding) -> bool {
    use Diagnosis::{Breakpoint, TextSize};
    let diagnosis = rule_of(finding).and_then(|rule| rule.diagnosis_of(finding));
    diagnosis.is_some_and(|kind| !matches!(kind, Breakpoint | TextSize))
        && finding.category == Category::Layout
}

/// Whether an author's breakpoint for these widths may take that one in. The usual one for phones takes in tablets.
pub fn is_near(held: &Widths, width: u32) -> bool {
    let reach = |&[low, high]: &[u32; 2]| {
        low.saturating_sub(NEAR_PX)..=high.saturating_add(NEAR_PX).max(Viewport::TABLET.width)
    };
    held.ranges().iter().any(|range| reach(range).contains(&width))
}

/// Whether the finding's element is meant to be out of sight, as a skip link is. One that only a narrow page
/// leaves behind is not.
pub fn is_put_away(id: &str, samples: &[&Sample]) -> bool {
    let has = |is_such: fn(&Movement, &Look) -> bool| {
        samples.iter().any(|sample| {
            let page = Movement { boxes: Vec::new(), page_width: sample.outline.page_width };
            let mut boxes =
                sample.anchor(id).into_iter().flat_map(|anchor| lineage(&sample.outline, anchor.node));
            let floating = boxes.find(|&index| sample.outline.nodes[index].look.floats_in.is_some());
            floating.is_some_and(|index| is_such(&page, &sample.outline.nodes[index].look))
        })
    };
    has(Movement::is_parked) && !has(Movement::shows)
}

/// A stored outline may be damaged, and must not make a cycle.
fn parent_of(outline: &Outline, index: usize) -> Option<usize> {
    outline.nodes[index].parent.filter(|parent| *parent < index)
}

fn lineage(outline: &Outline, node: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(node), |&index| parent_of(outline, index))
}

fn children_in(outline: &Outline) -> Vec<Vec<usize>> {
    let mut children = vec![Vec::new(); outline.nodes.len()];
    for index in 0..outline.nodes.len() {
        parent_of(outline, index).into_iter().for_each(|parent| children[parent].push(index));
    }
    children
}

/// A sample of the audit beside the page as it is now, at the same width.
pub struct Comparison<'a> {
    then: &'a Sample,
    now: &'a Outline,
    /// Then, and now.
    children: [Vec<Vec<usize>>; 2],
    new_of: Vec<Option<usize>>,
    /// The boxes around findings that held at this width and are gone, which had to move.
    mended: HashSet<usize>,
    /// The furthest that one of those reached.
    overreach: f64,
}

impl<'a> Comparison<'a> {
    pub fn of(then: &'a Sample, now: &'a Outline, is_gone: impl Fn(&str) -> bool) -> Self {
        let (children, new_of) =
            ([&then.outline, now].map(children_in), vec![None; then.outline.nodes.len()]);
        let mut comparison = Self { then, now, children, new_of, mended: HashSet::new(), overreach: 0.0 };
        comparison.pair();
        for anchor in then.anchors.iter().filter_map(|one| then.anchor(&one.id).filter(|_| is_gone(&one.id)))
        {
            comparison.overreach = comparison.overreach.max(anchor.overreach.unwrap_or_default());
            if anchor.is_broken {
                let (outer, inner) = comparison.around(anchor.node);
                comparison.mended.extend(outer.into_iter().chain(inner));
            }
        }
        comparison
    }

    /// What the edit did to the design around this finding, in words.
    pub fn harm_around(&self, id: &str, is_put_away: bool) -> Option<String> {
        let (anchor, width) = (self.then.anchor(id)?, self.then.width);
        let (outer, inner) = self.around(anchor.node);
        // What shows within it may change by itself, as a slide does.
        let is_steady = |index: &usize| {
            self.pair_at(*index).is_some_and(|(old, new)| old.look.is_seen && new.look.is_seen)
        };
        let boxes: Vec<usize> = outer.into_iter().chain(inner.into_iter().filter(is_steady)).collect();
        let movement = |view: &dyn Fn(usize) -> Option<Moved>| Movement {
            boxes: boxes.iter().filter_map(|&index| view(index)).collect(),
            page_width: self.now.page_width,
        };
        // It is, or holds, or lies right inside what had to move.
        let is_sound = !anchor.is_broken && !self.mended.contains(&anchor.node);
        let where_sound =
            movement(&|index| self.where_sound(index).filter(|_| !self.mended.contains(&index)));
        if let Some(moved) = disturbance::first_move(&where_sound, TOLERANCE_PX).filter(|_| is_sound) {
            return Some(format!("at {width} px, which was sound, {moved}"));
        }
        // Content that was taken out of the markup is the author's own choice. A style that hides it here is not.
        let hides = |(old, new): &(&Node, &Node)| {
            new.hidden > old.hidden && old.words != new.words && old.look.is_seen
        };
        if let Some((old, _)) =
            boxes.iter().filter_map(|&index| self.pair_at(index)).find(hides).filter(|_| is_sound)
        {
            return Some(format!("at {width} px, which was sound, a part of {} is now hidden", old.name));
        }
        let mut anywhere = movement(&|index| self.anywhere(index, anchor));
        let page = Movement { boxes: Vec::new(), ..anywhere };
        anywhere.boxes.retain(|one| is_put_away || !page.is_parked(&one.before));
        let stacking = || disturbance::needless_stacking(&anywhere).filter(|_| width >= DESKTOP_PX);
        disturbance::harm(&anywhere, self.overreach)
            .or_else(stacking)
            .map(|harm| format!("at {width} px {harm}"))
    }

    fn pair(&mut self) {
        let outlines = [&self.then.outline, self.now];
        let node = |index: usize, is_new: bool| &outlines[usize::from(is_new)].nodes[index];
        let name = |index, is_new| node(index, is_new).name.clone();
        let both = |index, is_new| format!("{} {}", node(index, is_new).name, node(index, is_new).words);
        // Utility classes are edited in the markup.
        let restyled = |index, is_new| {
            let Node { name, words, .. } = node(index, is_new);
            format!("{} {words}", name.split('.').next().unwrap_or_default())
        };
        let mut pending = Vec::from_iter(outlines.iter().all(|all| !all.nodes.is_empty()).then_some((0, 0)));
        while let Some((old, new)) = pending.pop() {
            let is_it = |index: &usize| both(*index, true) == both(old, false);
            // It may have been given a wrapper.
            let new =
                [new].into_iter().chain(self.children[1][new].iter().copied()).find(is_it).unwrap_or(new);
            self.new_of[old] = Some(new);
            pair_up(&self.children[0][old], &self.children[1][new], &[&both, &restyled, &name], &mut pending);
        }
    }

    /// The box with its ancestors, and what is in it.
    fn around(&self, node: usize) -> (Vec<usize>, Vec<usize>) {
        let children = &self.children[0];
        let inner = children[node].iter().flat_map(|child| [child].into_iter().chain(&children[*child]));
        (lineage(&self.then.outline, node).collect(), inner.copied().collect())
    }

    fn pair_at(&self, index: usize) -> Option<(&'a Node, &'a Node)> {
        Some((&self.then.outline.nodes[index], &self.now.nodes[self.new_of[index]?]))
    }

    /// With nothing changed but its items, which are told only if it has the same children.
    fn unmoved(&self, index: usize) -> Option<Moved> {
        let ((old, _), children) = (self.pair_at(index)?, &self.children[0][index]);
        let pairs: Vec<_> = children.iter().filter_map(|&child| self.pair_at(child)).collect();
        let is_same =
            pairs.len() == children.len() && pairs.len() == self.children[1][self.new_of[index]?].len();
        let has_room = |node: &Node| node.look.bounds.area() > 0.0;
        let is_item = |(old, new): &(&Node, &Node)| {
            is_same && !old.is_inline && old.look.floats_in.is_none() && has_room(old) && has_room(new)
        };
        let items = pairs.into_iter().filter(is_item).map(|(old, new)| [old.look.bounds, new.look.bounds]);
        Some(Moved {
            name: old.name.clone(),
            before: old.look,
            after: old.look,
            items: items.take(MAX_ITEMS).collect(),
            is_control: old.is_control,
            is_involved: true,
            ..Moved::default()
        })
    }

    /// A box may take another size: that is what deleting a rigid one does.
    fn where_sound(&self, index: usize) -> Option<Moved> {
        let ((old, new), mut moved) = (self.pair_at(index)?, self.unmoved(index)?);
        let (is_desktop, has_same_words) = (self.then.width >= DESKTOP_PX, old.words == new.words);
        // Longer words make a row wrap, but do not take it apart.
        let is_telling = (is_desktop && has_same_words) || disturbance::columns(&moved).contains(&1);
        if !is_telling {
            moved.items.clear();
        }
        if is_desktop && new.look.font_px > 0.0 && new.look.font_px < old.look.font_px * MIN_FONT_SHARE {
            moved.after.font_px = new.look.font_px;
        }
        let (before, after) = (old.look.bounds, new.look.bounds);
        let is_cramped = old.is_picture || after.height >= before.height * REFLOW;
        // What reaches too far holds boxes open that are far from it.
        let was_held_open = self.then.anchors.iter().any(|one| one.is_broken && one.overreach.is_some());
        let is_narrowed = !was_held_open && is_cramped && after.width < before.width * MIN_WIDTH_SHARE;
        // Whatever held it open, a pane that spanned a desktop and fitted there had no need to be a strip.
        let page_width = self.now.page_width;
        let is_a_strip = is_desktop
            && (page_width * MIN_WIDTH_SHARE..=page_width).contains(&before.width)
            && after.width < page_width * MAX_STRIP_SHARE
            && !self.children[0][index].is_empty();
        if (is_narrowed || is_a_strip) && has_same_words && !new.is_inline && after.width >= 1.0 {
            moved.after.bounds.width = after.width;
        }
        Some(moved)
    }

    /// Text may be as narrow as its author likes.
    fn anywhere(&self, index: usize, anchor: &Anchor) -> Option<Moved> {
        let ((old, new), mut moved) = (self.pair_at(index)?, self.unmoved(index)?);
        moved.is_stretchable = index == anchor.node && new.is_stretched && !old.is_stretched;
        let height = if moved.is_stretchable { new.look.bounds.height } else { old.look.bounds.height };
        let font_px = if new.look.font_px > 0.0 { new.look.font_px } else { old.look.font_px };
        moved.after = Look { bounds: Rect { height, ..new.look.bounds }, font_px, ..new.look };
        if anchor.overreach.is_none() {
            (moved.before.floats_in, moved.after.floats_in) = (None, None);
        }
        Some(moved)
    }
}

#[cfg(test)]
mod tests {
    use pageglass_model::EngineName;

    use super::*;

    const PAGE: Rect = Rect::new(0.0, 0.0, 1440.0, 900.0);

    fn node(parent: usize, name: &str, words: u32, bounds: Rect) -> Node {
        let look = Look { bounds, is_seen: true, font_px: 16.0, ..Look::default() };
        Node { parent: Some(parent), name: name.into(), words, look, ..Node::default() }
    }

    /// A page, a grid, and its cards from the third node on.
    fn grid(cards: u32, columns: u32) -> Outline {
        let card = |at: u32| {
            let bounds =
                Rect::new(f64::from(at % columns) * 310.0, f64::from(at / columns) * 100.0, 300.0, 90.0);
            node(1, "div.card", at, bounds)
        };
        let outer = [node(0, "html", cards, PAGE), node(0, "div.grid", cards, PAGE)];
        Outline { nodes: outer.into_iter().chain((0..cards).map(card)).collect(), page_width: PAGE.width }
    }

    fn sample(outline: Outline, is_broken: bool) -> Sample {
        let anchors = vec![Anchor { id: "a".into(), node: 2, is_broken, overreach: Some(100.0) }];
        Sample { engine: EngineName::Chromium, device: Default::default(), width: 1440, outline, anchors }
    }

    fn harm(then: &Sample, now: &Outline) -> Option<String> {
        Comparison::of(then, now, |_| true).harm_around("a", is_put_away("a", &[then]))
    }

    fn with(mut outline: Outline, index: usize, change: impl Fn(&mut Node)) -> Outline {
        change(&mut outline.nodes[index]);
        outline
    }

    #[test]
    fn a_row_keeps_its_columns_where_it_was_sound_unless_its_content_changed() {
        let then = sample(grid(4, 4), false);
        let stacked = "at 1440 px, which was sound, div.grid has 1 side by side, where it had 4";
        let reworded = |columns| with(grid(4, columns), 1, |grid| grid.words = 99);
        assert_eq!([grid(4, 1), reworded(1)].map(|now| harm(&then, &now).unwrap()), [stacked; 2]);
        assert!(harm(&then, &grid(4, 3)).is_some());
        assert_eq!([grid(4, 4), reworded(3), grid(5, 3)].map(|now| harm(&then, &now)), [None, None, None]);
        assert_eq!(harm(&sample(grid(4, 4), true), &grid(4, 2)), None);
    }

    #[test]
    fn what_another_cleared_finding_needed_is_not_held_against_this_one() {
        let mut then = sample(grid(4, 4), false);
        then.anchors.push(Anchor { id: "b".into(), node: 5, is_broken: true, overreach: None });
        let now = grid(4, 2);
        let is_harmed = |gone: &str| {
            Comparison::of(&then, &now, |id| gone.contains(id)).harm_around("a", false).is_some()
        };
        assert_eq!(["a", "a b"].map(is_harmed), [true, false]);
    }

    #[test]
    fn a_box_may_take_another_size_unless_its_text_is_cramped_or_shrinks() {
        let then = sample(with(grid(1, 1), 2, |card| card.look.font_px = 71.0), false);
        let after = |width, height, font_px| {
            let bounds = Rect::new(0.0, 50.0, width, height);
            harm(&then, &with(grid(1, 1), 2, |card| card.look = Look { bounds, font_px, ..card.look }))
                .is_some()
        };
        assert_eq!([after(1400.0, 90.0, 71.0), after(100.0, 90.0, 66.0)], [false; 2]);
        assert_eq!([after(100.0, 270.0, 71.0), after(300.0, 90.0, 40.0)], [true; 2]);
    }

    #[test]
    fn a_style_may_not_hide_what_a_sound_width_showed_or_make_a_pane_a_strip() {
        let then = sample(grid(3, 3), false);
        let fewer = |hidden| with(grid(2, 3), 1, |grid| grid.hidden = hidden);
        assert_eq!(harm(&then, &fewer(0)), None);
        assert_eq!(
            harm(&then, &fewer(1)).unwrap(),
            "at 1440 px, which was sound, a part of div.grid is now hidden"
        );
        assert_eq!(harm(&sample(grid(3, 3), true), &fewer(1)), None);
        let narrowed =
            |width| harm(&then, &with(grid(3, 3), 1, |grid| grid.look.bounds.width = width)).is_some();
        assert_eq!([900.0, 300.0].map(narrowed), [false, true]);
    }

    #[test]
    fn text_that_an_overflow_held_open_may_wrap() {
        let mut then = sample(grid(2, 1), false);
        then.anchors.push(Anchor { id: "b".into(), node: 3, is_broken: true, overreach: Some(800.0) });
        assert_eq!(
            harm(&then, &with(grid(2, 1), 2, |card| card.look.bounds = Rect::new(0.0, 0.0, 99.0, 270.0))),
            None
        );
    }

    #[test]
    fn what_is_parked_at_every_width_stays_so() {
        let at = |x| with(grid(1, 1), 2, |link| (link.look.bounds.x, link.look.floats_in) = (x, Some(PAGE)));
        let (parked, shown) = (sample(at(-9999.0), true), sample(at(900.0), false));
        assert_eq!(harm(&parked, &at(0.0)).unwrap(), "at 1440 px div.card was hidden, and would show");
        assert!(!is_put_away("a", &[&parked, &shown]));
    }

    #[test]
    fn a_damaged_record_is_no_harm() {
        let mut then = sample(with(grid(1, 1), 1, |grid| grid.parent = Some(2)), false);
        assert_eq!(harm(&then, &Outline::default()), None);
        then.anchors[0].node = 99;
        assert_eq!(harm(&then, &grid(1, 1)), None);
    }
}
