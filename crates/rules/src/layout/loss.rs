//! Which of the content beyond an edge is lost, for the rules that report it.

use pageglass_model::Settings;
use pageglass_model::artifact::{ContentKind, Crossing, Cut, Edge, Element, Side};

use super::intent::intent_of;

/// In one capture.
const MAX_LOSSES: usize = 200;
/// Cuts by design that count when intent is ignored.
const MAX_INTENDED: usize = 5;
const MAX_OTHERS: usize = 6;
/// A control's own padding and border can go without any loss.
const CONTROL_SLACK_PX: f64 = 4.0;
/// With this much of it left, or this share, an icon can still be made out and clicked.
const USABLE_PX: f64 = 24.0;
const USABLE_SHARE: f64 = 0.7;
/// A chart or an embedded page has a margin of its own.
const EMBED_SLACK_PX: f64 = 24.0;
/// Nothing shows where a field without a border ends.
const BORDERLESS_SLACK_SHARE: f64 = 1.0 / 3.0;

/// All that is lost at one place.
pub struct Loss<'a> {
    pub edge: &'a Edge,
    /// What stands for it: content that still partly shows, if there is any.
    pub crossing: &'a Crossing,
    pub others: Vec<&'a Element>,
    /// The most that is lost on this side.
    pub px: f64,
}

pub fn losses<'a>(cuts: &'a [Cut], settings: &Settings) -> Vec<Loss<'a>> {
    let mut excuses_to_ignore = if settings.ignores_intent { MAX_INTENDED } else { 0 };
    let loss_at = |cut: &'a Cut| {
        let with_edge = |crossing: &'a Crossing| Some((crossing, cut.edges.get(crossing.edge)?));
        let spoilt = cut.crossings.iter().filter_map(with_edge).filter(|(one, edge)| is_spoilt(one, edge));
        let (lost, intended): (Vec<_>, Vec<_>) =
            spoilt.partition(|(one, edge)| intent_of(one, edge).is_none());
        summarise(&lost).or_else(|| {
            let first = intended.first()?;
            excuses_to_ignore = excuses_to_ignore.checked_sub(1)?;
            summarise(&[*first])
        })
    };
    cuts.iter().filter_map(loss_at).take(MAX_LOSSES).collect()
}

/// Whether enough of it is gone to matter.
fn is_spoilt(&Crossing { kind, size, px, ref style, .. }: &Crossing, edge: &Edge) -> bool {
    match kind {
        ContentKind::Text => true,
        ContentKind::Embed => px > EMBED_SLACK_PX && edge.side.is_horizontal(),
        ContentKind::Player => px > EMBED_SLACK_PX && edge.side != Side::Top,
        ContentKind::Picture => px > EMBED_SLACK_PX.min(size * (1.0 - USABLE_SHARE)),
        _ if px <= CONTROL_SLACK_PX => false,
        ContentKind::Field => style.has_border || px > size * BORDERLESS_SLACK_SHARE,
        ContentKind::WordlessControl => size - px < USABLE_PX.min(size * USABLE_SHARE),
    }
}

fn summarise<'a>(lost: &[(&'a Crossing, &'a Edge)]) -> Option<Loss<'a>> {
    let &(crossing, edge) = lost.iter().find(|(crossing, _)| !crossing.whole).or(lost.first())?;
    let mut others: Vec<&Element> = Vec::new();
    for (Crossing { content, .. }, _) in lost {
        if others.iter().chain([&&crossing.content]).all(|known| known.handle != content.handle) {
            others.push(content);
        }
    }
    others.truncate(MAX_OTHERS);
    let on_this_side = lost.iter().filter(|(_, other)| other.side == edge.side);
    let px = on_this_side.map(|(other, _)| other.px).fold(0.0, f64::max);
    Some(Loss { edge, crossing, others, px: (px * 100.0).round() / 100.0 })
}

#[cfg(test)]
mod tests {
    use pageglass_model::artifact::Truncation;

    use super::*;
    use crate::testing::{crossing, cut, edge};

    fn spoils(kind: ContentKind, side: Side, size: f64, px: f64) -> bool {
        is_spoilt(&Crossing { kind, size, ..crossing("content", px) }, &edge(side))
    }

    fn lost(cuts: &[Cut], ignores_intent: bool) -> Vec<(&str, f64, Vec<&str>)> {
        let told =
            losses(cuts, &Settings { ignores_intent, ..Settings::default() }).into_iter().map(|loss| {
                let others = loss.others.iter().map(|other| other.selector.as_str()).collect();
                (loss.crossing.content.selector.as_str(), loss.px, others)
            });
        told.collect()
    }

    #[test]
    fn an_icon_is_spoilt_once_too_little_is_left() {
        let icon = |(size, px)| spoils(ContentKind::WordlessControl, Side::Right, size, px);
        assert_eq!([(100.0, 76.0), (100.0, 77.0)].map(icon), [false, true]);
        assert_eq!([(20.0, 6.0), (20.0, 7.0), (8.0, 4.0)].map(icon), [false, true, false]);
    }

    #[test]
    fn a_field_shows_its_cut_by_its_border() {
        assert_eq!([99.0, 101.0].map(|px| spoils(ContentKind::Field, Side::Right, 300.0, px)), [false, true]);
        let bordered = |px| {
            let mut field = Crossing { kind: ContentKind::Field, size: 300.0, ..crossing("field", px) };
            field.style.has_border = true;
            is_spoilt(&field, &edge(Side::Right))
        };
        assert_eq!([4.0, 5.0].map(bordered), [false, true]);
    }

    #[test]
    fn an_embed_is_spoilt_only_sideways() {
        let embed = |(side, px)| spoils(ContentKind::Embed, side, 600.0, px);
        let cuts = [(Side::Right, 24.0), (Side::Right, 25.0), (Side::Bottom, 200.0)];
        assert_eq!(cuts.map(embed), [false, true, false]);
        // Its buttons are at the bottom.
        assert!(spoils(ContentKind::Player, Side::Bottom, 315.0, 25.0));
    }

    #[test]
    fn what_partly_shows_stands_for_all_that_is_lost_on_its_side() {
        let crossings = vec![
            Crossing { whole: true, ..crossing("gone", 60.0) },
            crossing("half", 8.0),
            Crossing { edge: 1, ..crossing("gone", 300.0) },
            Crossing { is_moving: true, ..crossing("ticker", 900.0) },
        ];
        let cuts = [Cut { edges: vec![edge(Side::Bottom), edge(Side::Right)], crossings }];
        assert_eq!(lost(&cuts, false), [("#half", 60.0, vec!["#gone"])]);
    }

    #[test]
    fn a_cut_by_design_counts_only_when_intent_is_ignored() {
        let name = Crossing { truncation: Some(Truncation::Ellipsis), ..crossing("name", 30.0) };
        let cuts = [cut(edge(Side::Right), name)];
        assert_eq!(lost(&cuts, false), []);
        assert_eq!(lost(&cuts, true), [("#name", 30.0, vec![])]);
    }

    #[test]
    fn cuts_by_design_do_not_crowd_out_a_loss() {
        let ticker = cut(edge(Side::Right), Crossing { is_moving: true, ..crossing("ticker", 30.0) });
        let cuts = [vec![ticker; MAX_LOSSES], vec![cut(edge(Side::Right), crossing("text", 9.0))]].concat();
        assert_eq!(lost(&cuts, false), [("#text", 9.0, vec![])]);
    }

    #[test]
    fn a_crossing_without_its_edge_is_passed_over() {
        assert_eq!(lost(&[cut(edge(Side::Right), Crossing { edge: 3, ..crossing("text", 9.0) })], false), []);
    }
}
