//! Which row of one picture is which of the other, so that what only moved down is not a change.

use std::collections::HashMap;
use std::ops::Range;

/// A row of `before`, a row of `after`, or one of each.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Row {
    Paired(usize, usize),
    Added(usize),
    /// With the row of `after` at which it is missing.
    Removed(usize),
}

pub fn in_place(before: usize, after: usize) -> Vec<Row> {
    let mut rows = Vec::new();
    pair_from_the_top(0..before, 0..after, &mut rows);
    rows
}

fn pair_from_the_top(before: Range<usize>, after: Range<usize>, rows: &mut Vec<Row>) {
    let common = before.len().min(after.len());
    rows.extend(before.clone().zip(after.clone()).map(|(old, new)| Row::Paired(old, new)));
    rows.extend(after.clone().skip(common).map(Row::Added));
    rows.extend(before.skip(common).map(|_| Row::Removed(after.end)));
}

/// By the rows' hashes. Those that each picture has once are the anchors, as in a patience diff.
pub fn by_content(before: &[u64], after: &[u64]) -> Vec<Row> {
    let (mut rows, mut next) = (Vec::new(), (0, 0));
    for (old, new) in anchors(before, after).into_iter().chain([(before.len(), after.len())]) {
        let (olds, news) = (&before[next.0..old], &after[next.1..new]);
        let head = olds.iter().zip(news).take_while(|(one, two)| one == two).count();
        let tail = olds[head..]
            .iter()
            .rev()
            .zip(news[head..].iter().rev())
            .take_while(|(one, two)| one == two)
            .count();
        pair_from_the_top(next.0..old - tail, next.1..new - tail, &mut rows);
        pair_from_the_top(
            old - tail..(old + 1).min(before.len()),
            new - tail..(new + 1).min(after.len()),
            &mut rows,
        );
        next = (old + 1, new + 1);
    }
    rows
}

fn anchors(before: &[u64], after: &[u64]) -> Vec<(usize, usize)> {
    let once = |hashes: &[u64]| {
        let mut places = HashMap::new();
        for (index, hash) in hashes.iter().enumerate() {
            places.entry(*hash).and_modify(|place| *place = None).or_insert(Some(index));
        }
        places
    };
    let (olds, news) = (once(before), once(after));
    let shared: Vec<_> = after.iter().filter_map(|hash| (*olds.get(hash)?).zip(news[hash])).collect();
    // The longest run that is in order in both.
    let (mut ends, mut previous) = (Vec::<usize>::new(), Vec::new());
    for (index, (old, _)) in shared.iter().enumerate() {
        let length = ends.partition_point(|end| shared[*end].0 < *old);
        previous.push(length.checked_sub(1).map(|shorter| ends[shorter]));
        match ends.get_mut(length) {
            Some(end) => *end = index,
            None => ends.push(index),
        }
    }
    let chain = std::iter::successors(ends.last().copied(), |index| previous[*index]);
    chain.map(|index| shared[index]).collect::<Vec<_>>().into_iter().rev().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_inserted_row_leaves_the_rest_paired() {
        use Row::*;
        assert_eq!(
            by_content(&[0, 1, 0, 2], &[0, 1, 7, 0, 2]),
            [Paired(0, 0), Paired(1, 1), Added(2), Paired(2, 3), Paired(3, 4)]
        );
        assert_eq!(by_content(&[1, 7, 2], &[1, 2]), [Paired(0, 0), Removed(1), Paired(2, 1)]);
        assert_eq!(by_content(&[], &[5]), [Added(0)]);
    }
}
