//! Ranges of widths so narrow that what holds only in one is an accident.

use std::collections::{BTreeMap, BTreeSet};

use pageglass_model::Capture;

/// From its first width to its last, as in `(min-width: 990px) and (max-width: 995px)`.
const MAX_SPAN_PX: u32 = 5;

/// The widths just outside the sliver that `width` is in. One ends where a media query switches, and where the
/// captures show that the content rearranges itself.
pub fn sides_of(width: u32, boundaries: &BTreeSet<u32>, captures: &[Capture]) -> Option<[u32; 2]> {
    let near = width.saturating_sub(MAX_SPAN_PX + 1)..=width + MAX_SPAN_PX + 1;
    let signatures: BTreeMap<u32, Vec<u32>> = captures
        .iter()
        .filter(|capture| {
            near.contains(&capture.key.viewport.width) && !capture.arrangements.items().is_empty()
        })
        .map(|capture| {
            (
                capture.key.viewport.width,
                capture.arrangements.items().iter().map(|one| one.signature).collect(),
            )
        })
        .collect();
    let rearranged = signatures.iter().filter_map(|(&before, signature)| {
        signatures.get(&(before + 1)).filter(|next| *next != signature).map(|_| before + 1)
    });
    let sides = widest_around(width, &boundaries.range(near).copied().chain(rearranged).collect());
    // One sample that differs from both its neighbours, with no query near, was taken while the page was changing.
    sides.filter(|&[before, after]| {
        after - before > 2 || boundaries.range(before + 1..=after).next().is_some()
    })
}

/// Each seam is the first width of something new. Others may lie inside a sliver.
fn widest_around(width: u32, seams: &BTreeSet<u32>) -> Option<[u32; 2]> {
    let pairs = seams.range(..=width).filter(|start| **start > 1).filter_map(|&start| {
        let next = seams.range(width + 1..).take_while(|next| **next <= start + MAX_SPAN_PX + 1).last()?;
        Some([start - 1, *next])
    });
    pairs.max_by_key(|[before, after]| after - before)
}

/// A width that tells whether the content rearranges itself just beside a media query. `low` and `high` are
/// neighbouring samples whose arrangements differ.
pub fn telling_width(low: u32, high: u32, boundaries: &BTreeSet<u32>) -> Option<u32> {
    let reach = MAX_SPAN_PX + 1;
    let above = boundaries.range(low.saturating_sub(reach - 1)..=low).next().map(|start| start + reach);
    let below =
        boundaries.range(high + 1..=high + reach).next_back().map(|next| next.saturating_sub(reach + 1));
    // Past that reach the change ends no sliver, and within it, it is looked for.
    above.or(below).map(|far| if low < far && far < high { far } else { low.midpoint(high) })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sliver_spans_five_pixels_whatever_else_switches_in_it() {
        let around = |seams: &[u32]| widest_around(992, &seams.iter().copied().collect());
        assert_eq!(around(&[990, 992, 996]), Some([989, 996]));
        assert_eq!(around(&[992, 993]), Some([991, 993]));
        assert_eq!([around(&[990, 997]), around(&[993, 994])], [None; 2]);
    }

    #[test]
    fn only_a_change_beside_a_query_is_worth_a_sample() {
        let telling = |(low, high)| telling_width(low, high, &BTreeSet::from([768]));
        assert_eq!([(768, 800), (768, 774), (774, 800)].map(telling), [Some(774), Some(771), None]);
        assert_eq!([(700, 767), (761, 767), (700, 761)].map(telling), [Some(761), Some(764), None]);
    }
}
