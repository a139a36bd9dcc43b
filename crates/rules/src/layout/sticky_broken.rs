use pageglass_model::artifact::Sticky;
use pageglass_model::{Category, Need, Severity};

use crate::{Diagnosis, Docs, Evidence, Hit, Rule};

pub static RULE: Rule = Rule {
    name: "layout_sticky_broken",
    category: Category::Layout,
    severity: Severity::Warning,
    needs: &[Need::Stickies],
    diagnosis: Some(Diagnosis::Unstuck),
    docs: Docs {
        summary: "A sticky element scrolls away with the rest of the page or pane.",
        why: "It sticks only within its nearest ancestor with an `overflow`, even one that never scrolls, and only within its parent. It also needs a `top` or a `bottom`, and must not be stretched to the height of its row.",
        silent: "One in a box that fits the screen or has a `max-height`, a column that sticks sideways, and a sidebar that is stacked on a narrow page.",
        bad: "<div style=\"overflow-x: hidden\"><header style=\"position: sticky; top: 0\">…</header>…</div>",
        good: "<div style=\"overflow-x: clip\"><header style=\"position: sticky; top: 0\">…</header>…</div>",
    },
    check,
    ..Rule::USUAL
};

/// Less is a box that a neighbour has pushed.
const MIN_SLIP_PX: f64 = 40.0;
/// Nobody would notice that a box stuck for less.
const MIN_TRAVEL_PX: f64 = 200.0;
/// What fits a tablet may still not fit a laptop.
const LOW_SCREEN_PX: f64 = 700.0;
const MAX_BAR_PX: f64 = 160.0;
const MIN_BAR_WIDTH_SHARE: f64 = 0.8;

#[derive(Debug, Clone, Copy, PartialEq)]
enum Reason {
    ScrollContainer,
    NoInset,
    Stretched,
    ShortParent,
    TightParent,
}

fn check(Evidence { capture, others, .. }: &Evidence) -> Vec<Hit> {
    let hit_of = |sticky: &Sticky| {
        let elsewhere = others.iter().flat_map(|other| other.stickies.items());
        let is_meant_for_other_widths = elsewhere
            .filter(|other| other.element.subject == sticky.element.subject)
            .any(|other| other.has_inset && other.travel >= MIN_TRAVEL_PX);
        Some(hit(sticky, reason_of(sticky, is_meant_for_other_widths)?))
    };
    capture.stickies.items().iter().filter_map(hit_of).collect()
}

fn reason_of(sticky: &Sticky, is_meant_for_other_widths: bool) -> Option<Reason> {
    let &Sticky { has_inset, port_height, height, travel, .. } = sticky;
    let has_far_to_go = travel >= MIN_TRAVEL_PX && travel + height > port_height.min(LOW_SCREEN_PX);
    let is_top_bar =
        height <= MAX_BAR_PX && sticky.width_share >= MIN_BAR_WIDTH_SHARE && sticky.offset <= MAX_BAR_PX;
    let is_beside_long_column =
        sticky.column_beside >= MIN_TRAVEL_PX && sticky.column_beside + height > port_height;
    if sticky.slip < MIN_SLIP_PX || sticky.content_height > port_height {
        return None;
    }
    Some(match &sticky.idle_container {
        _ if !has_inset && is_meant_for_other_widths => return None,
        Some(container) if container.is_capped => return None,
        Some(_) if has_inset && has_far_to_go => Reason::ScrollContainer,
        _ if !has_inset => return has_far_to_go.then_some(Reason::NoInset),
        _ if sticky.is_stretched => Reason::Stretched,
        _ if sticky.spill >= MIN_TRAVEL_PX => Reason::ShortParent,
        _ if is_beside_long_column => Reason::TightParent,
        None if is_top_bar && travel < MIN_SLIP_PX && !is_meant_for_other_widths => Reason::TightParent,
        _ => return None,
    })
}

fn hit(sticky: &Sticky, reason: Reason) -> Hit {
    let container = sticky.idle_container.as_ref().map(|container| &container.element);
    let holder = container.filter(|_| reason == Reason::ScrollContainer).unwrap_or(&sticky.block);
    let name = &holder.selector;
    let (code, why) = match reason {
        Reason::ScrollContainer => {
            ("scroll_container", format!("it sticks within {name}, which never scrolls"))
        }
        Reason::NoInset => ("no_inset", "it has no top or bottom to stick at".into()),
        Reason::Stretched => ("stretched", format!("it is stretched to the height of {name}")),
        Reason::ShortParent => ("short_parent", format!("{name} ends before its content does")),
        Reason::TightParent => ("tight_parent", format!("it cannot leave {name}, which is no taller")),
    };
    Hit::on(&sticky.element, format!("is sticky but scrolls away: {why}"))
        .expected("it stays in view while its container does")
        .related([holder])
        .data("reason", code)
        .data("container", name.as_str())
}

#[cfg(test)]
mod tests {
    use pageglass_model::artifact::IdleContainer;

    use super::*;

    fn slipping() -> Sticky {
        Sticky {
            has_inset: true,
            slip: 120.0,
            port_height: 800.0,
            height: 60.0,
            travel: 2000.0,
            ..Sticky::default()
        }
    }

    #[test]
    fn a_container_that_never_scrolls_counts_only_where_a_visitor_would_notice() {
        let reason = |travel, is_capped| {
            let idle_container = Some(IdleContainer { is_capped, ..IdleContainer::default() });
            reason_of(&Sticky { travel, idle_container, ..slipping() }, false)
        };
        assert_eq!(reason(2000.0, false), Some(Reason::ScrollContainer));
        assert_eq!([reason(600.0, false), reason(2000.0, true)], [None, None]);
    }

    #[test]
    fn one_that_sticks_at_other_widths_may_be_let_go_here() {
        let loose = Sticky { has_inset: false, ..slipping() };
        let wrapped = Sticky { travel: 0.0, width_share: 1.0, ..slipping() };
        assert_eq!(
            [&loose, &wrapped].map(|one| reason_of(one, false)),
            [Reason::NoInset, Reason::TightParent].map(Some)
        );
        assert_eq!([&loose, &wrapped].map(|one| reason_of(one, true)), [None, None]);
    }
}
