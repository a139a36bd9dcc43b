//! Whether a change keeps a page's design. A proposed fix and the user's own edit are held to the same.

use pageglass_model::Rect;
use pageglass_model::movement::{Look, Moved, Movement};

/// Text that is set again, or a line that no longer spills, moves this much unseen.
pub const STILL_PX: f64 = 2.0;
/// Wider than any phone, so that a row of cards has no need to become one column.
const ROOMY_PX: f64 = 600.0;
const LAPTOP_PX: f64 = 1100.0;
const USUAL_GAP_PX: f64 = 24.0;
/// Narrower than this many letters' height, text is a column of single words.
const MIN_MEASURE_EM: f64 = 8.0;
/// Moving something this tall to another row is twice as disturbing as moving a button.
const PANE_PX: f64 = 600.0;
const COMFORTABLE_PX: f64 = 200.0;
const MIN_FONT_SHARE: f64 = 0.35;
const MAX_DISTORTION: f64 = 1.06;

/// What moves by more than `tolerance`, in words. A row that is taken apart is told before anything else.
pub fn first_move(movement: &Movement, tolerance: f64) -> Option<String> {
    let shown =
        || movement.boxes.iter().filter(|one| movement.shows(&one.before) || movement.shows(&one.after));
    let regrouped = |one: &Moved| {
        let [before, after] = columns(one);
        (before != after).then(|| format!("{} has {after} side by side, where it had {before}", one.name))
    };
    let moved = |Moved { name, before, after, .. }: &Moved| {
        let (old, new, differ) =
            (before.bounds, after.bounds, |one: f64, two: f64| (one - two).abs() > tolerance);
        let shift = (new.x - old.x).abs().max((after.drop - before.drop).abs());
        Some(match (movement.shows(before), movement.shows(after)) {
            (false, _) => format!("{name} comes into view"),
            (_, false) => format!("{name} is no longer seen"),
            _ if before.font_px > 0.0 && (before.font_px - after.font_px).abs() > tolerance / 4.0 => {
                format!("the text of {name} becomes {:.0} px, from {:.0}", after.font_px, before.font_px)
            }
            _ if differ(old.width, new.width) => {
                format!("{name} becomes {:.0} px wide, from {:.0}", new.width, old.width)
            }
            _ if differ(old.height, new.height) => {
                format!("{name} becomes {:.0} px tall, from {:.0}", new.height, old.height)
            }
            _ if shift > tolerance => format!("{name} moves by {shift:.0} px"),
            _ => return None,
        })
    };
    // The deepest box that changed says more than the page that grew with it.
    shown().find_map(regrouped).or_else(|| shown().rev().find_map(moved))
}

/// Where the page was broken things may move, but not so. `excess` is how far the fault reached, in px.
pub fn harm(movement: &Movement, excess: f64) -> Option<String> {
    let harm_to = |one: &Moved| {
        let Moved { name, before, after, .. } = one;
        let (old, new) = (before.bounds, after.bounds);
        let has_content = before.font_px > 0.0 || one.is_control || one.is_picture;
        // What was squeezed or pushed out of sight was not put away.
        let is_unfolded = old.height <= 1.0 && (old.width > 1.0 || old == Rect::default() && has_content);
        let is_unveiled = has_content
            && (old.x, old.width, old.height) == (new.x, new.width, new.height)
            && before.drop == after.drop;
        let was_put_away = !before.is_seen && !one.is_involved && (is_unfolded || is_unveiled);
        let is_in_both = movement.shows(before) && movement.shows(after);
        Some(match () {
            () if movement.shows(after) && (movement.is_parked(before) || was_put_away) => {
                format!("{name} was hidden, and would show")
            }
            () if movement.shows(before) && !after.is_seen && has_content => {
                format!("{name} would be hidden")
            }
            () if !is_in_both => return None,
            () if before.floats_in.is_some() && after.floats_in.is_none() => {
                format!("{name} would no longer float")
            }
            () if strays(one, excess) => format!("{name} would leave its place"),
            () if after.font_px < before.font_px * MIN_FONT_SHARE => {
                format!(
                    "the text of {name} would shrink from {:.0} to {:.0} px",
                    before.font_px, after.font_px
                )
            }
            () if one.is_stretchable && is_distorted(old, new) => format!("{name} would be distorted"),
            () => return None,
        })
    };
    movement.boxes.iter().find_map(harm_to).or_else(|| squeezing(movement))
}

/// The last harm that is looked for: text that becomes a column of single words.
pub fn squeezing(movement: &Movement) -> Option<String> {
    let Moved { name, after, .. } =
        movement.boxes.iter().find(|one| one.before.is_seen && one.after.is_seen && is_squeezed(one))?;
    Some(format!("the text of {name} would be squeezed to {:.0} px", after.bounds.width))
}

/// A row of cards that became one column though there is room for two, or any wide row on a laptop.
pub fn needless_stacking(movement: &Movement) -> Option<String> {
    let is_needless = |one: &&Moved| match (columns(one), &one.items[..]) {
        ([(3..), 1], [[first, _], [second, _], ..]) => {
            let are_alike = (first.width - second.width).abs() < USUAL_GAP_PX;
            movement.page_width >= LAPTOP_PX
                || are_alike && first.width + second.width + 2.0 * USUAL_GAP_PX <= one.after.bounds.width
        }
        ([(2..), 1], _) => {
            movement.page_width >= LAPTOP_PX && one.after.bounds.width >= movement.page_width / 2.0
        }
        _ => false,
    };
    let stacked = movement.boxes.iter().find(is_needless).filter(|_| movement.page_width > ROOMY_PX)?;
    Some(format!("{} would become one column, with room for more", stacked.name))
}

/// How much the page is disturbed: about 1 for a row that is taken apart, or text that halves.
pub fn cost(movement: &Movement) -> f64 {
    let seen = || movement.boxes.iter().filter(|one| one.before.is_seen && one.after.is_seen);
    let worst = |measure: &dyn Fn(&Moved) -> f64| seen().map(measure).fold(0.0, f64::max);
    let lost_share = |before: f64, after: f64| if before > after { 1.0 - after / before } else { 0.0 };
    let stacking = worst(&|one| {
        let [before, after] = columns(one);
        let tallest = one.items.iter().map(|[old, _]| old.height).fold(0.0, f64::max);
        lost_share(before as f64, after as f64) * (1.0 + (tallest / PANE_PX).min(1.0))
    });
    let narrowing = worst(&|Moved { before, after, is_control, .. }| {
        let cramped = lost_share(COMFORTABLE_PX, after.bounds.width).sqrt();
        if before.font_px > 0.0 || *is_control {
            cramped * lost_share(before.bounds.width, after.bounds.width)
        } else {
            0.0
        }
    });
    let shrinking = worst(&|one| lost_share(one.before.font_px, one.after.font_px));
    let swelling = worst(&|one| {
        f64::from(one.is_control) * lost_share(one.after.bounds.height, one.before.bounds.height)
    });
    let strangers = seen().filter(|one| !one.is_involved).count() as f64;
    0.6 * stacking + 2.5 * narrowing + shrinking + 0.5 * swelling + 0.03 * strangers.ln_1p()
}

/// The most of its children that share a row, before and after.
pub(crate) fn columns(one: &Moved) -> [usize; 2] {
    [0, 1].map(|when| {
        let (mut most, mut run) = (1, 1);
        for pair in one.items.windows(2) {
            let (first, second) = (pair[0][when], pair[1][when]);
            let shared = first.bottom().min(second.bottom()) - first.y.max(second.y);
            let is_apart = (first.center().0 - second.center().0).abs() > first.width.min(second.width) / 2.0;
            // A short column beside a long one may share less than half of its height with that.
            let is_beside = first.right() <= second.x + 1.0 || second.right() <= first.x + 1.0;
            let least = if is_beside { 1.0 } else { first.height.min(second.height) / 2.0 };
            run = if is_apart && shared > least { run + 1 } else { 1 };
            most = most.max(run);
        }
        most
    })
}

/// A label or a badge means something by where it is. It may flip to its other side, or move just clear.
fn strays(Moved { before, after, .. }: &Moved, excess: f64) -> bool {
    let (Some(old_holder), Some(new_holder)) = (before.floats_in, after.floats_in) else { return false };
    let (old, new) = (before.bounds, after.bounds);
    let from_left = (new.x - new_holder.x) - (old.x - old_holder.x);
    let from_right = (new.right() - new_holder.right()) - (old.right() - old_holder.right());
    let allowed = old.width.max(excess) + (old_holder.width - new_holder.width).abs() + USUAL_GAP_PX;
    from_left.abs().min(from_right.abs()) > allowed
}

fn is_squeezed(Moved { before, after, .. }: &Moved) -> bool {
    let (old, new) = (before.bounds, after.bounds);
    new.width < old.width * 0.6
        && new.width < after.font_px * MIN_MEASURE_EM
        && new.height >= (old.height * 1.9).max(after.font_px * 4.0)
}

fn is_distorted(old: Rect, new: Rect) -> bool {
    let change = (new.width / new.height) / (old.width / old.height);
    change.max(change.recip()) > MAX_DISTORTION
}

pub(crate) trait InPage {
    fn is_beside_the_page(&self, bounds: Rect) -> bool;
    fn shows(&self, look: &Look) -> bool;
    fn is_parked(&self, look: &Look) -> bool;
}

impl InPage for Movement {
    fn is_beside_the_page(&self, bounds: Rect) -> bool {
        bounds.width > 0.0 && (bounds.right() <= 1.0 || bounds.x >= self.page_width - 1.0)
    }

    fn shows(&self, look: &Look) -> bool {
        look.is_seen && !self.is_beside_the_page(look.bounds)
    }

    /// As a skip link or a closed drawer is, by its own offset.
    fn is_parked(&self, look: &Look) -> bool {
        let fits = |holder: Rect| holder.x >= -1.0 && holder.right() <= self.page_width + 1.0;
        look.floats_in.is_some_and(fits) && self.is_beside_the_page(look.bounds)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PAGE: Rect = Rect::new(0.0, 0.0, 375.0, 800.0);

    fn at(x: f64, width: f64, height: f64) -> Look {
        Look { bounds: Rect::new(x, 0.0, width, height), is_seen: true, font_px: 16.0, ..Look::default() }
    }

    fn floating(x: f64, width: f64) -> Look {
        Look { floats_in: Some(PAGE), ..at(x, width, 20.0) }
    }

    fn moved(before: Look, after: Look) -> Movement {
        let one = Moved { name: "p".into(), before, after, ..Moved::default() };
        Movement { boxes: vec![one], page_width: PAGE.width }
    }

    fn row(page_width: f64, columns: usize) -> Movement {
        let card = |index: usize, columns: usize| {
            Rect::new((index % columns) as f64 * 300.0, (index / columns) as f64 * 100.0, 290.0, 90.0)
        };
        let mut movement = moved(at(0.0, page_width, 90.0), at(0.0, page_width, 90.0));
        movement.boxes[0].items = (0..3).map(|index| [card(index, 3), card(index, columns)]).collect();
        Movement { page_width, ..movement }
    }

    #[test]
    fn a_move_counts_past_the_tolerance_and_a_row_is_told_first() {
        let grown = |height| first_move(&moved(at(0.0, 100.0, 40.0), at(0.0, 100.0, height)), STILL_PX);
        assert_eq!([grown(42.0), grown(43.0)], [None, Some("p becomes 43 px tall, from 40".into())]);
        assert_eq!(first_move(&row(1440.0, 1), STILL_PX).unwrap(), "p has 1 side by side, where it had 3");
        assert_eq!(first_move(&moved(floating(-9999.0, 80.0), floating(9999.0, 80.0)), STILL_PX), None);
    }

    #[test]
    fn what_was_parked_stays_so_and_what_overflowed_may_come_back() {
        assert_eq!(
            harm(&moved(floating(-9999.0, 80.0), floating(0.0, 80.0)), 9999.0).unwrap(),
            "p was hidden, and would show"
        );
        assert_eq!(harm(&moved(at(400.0, 80.0, 20.0), at(0.0, 80.0, 20.0)), 105.0), None);
    }

    #[test]
    fn a_menu_may_flip_but_not_land_in_the_flow_and_a_label_keeps_its_place() {
        assert_eq!(harm(&moved(floating(300.0, 200.0), floating(160.0, 200.0)), 125.0), None);
        assert_eq!(
            harm(&moved(floating(300.0, 200.0), at(160.0, 200.0, 20.0)), 125.0).unwrap(),
            "p would no longer float"
        );
        assert_eq!(
            harm(&moved(floating(360.0, 30.0), floating(0.0, 30.0)), 15.0).unwrap(),
            "p would leave its place"
        );
    }

    #[test]
    fn a_title_stays_large_and_text_keeps_a_readable_measure() {
        let title = |font_px| Look { font_px, ..at(0.0, 340.0, 80.0) };
        assert_eq!([36.0, 14.0].map(|px| harm(&moved(title(71.0), title(px)), 0.0).is_some()), [false, true]);
        let wrapped = |width| harm(&moved(at(0.0, 600.0, 48.0), at(0.0, width, 200.0)), 0.0).is_some();
        assert_eq!([340.0, 70.0].map(wrapped), [false, true]);
    }

    #[test]
    fn one_column_is_for_phones_and_fewer_columns_cost_less() {
        let needless = |(width, columns)| needless_stacking(&row(width, columns)).is_some();
        assert_eq!([(800.0, 1), (800.0, 2), (375.0, 1)].map(needless), [true, false, false]);
        assert!(cost(&row(800.0, 2)) < cost(&row(800.0, 1)));
    }
}
