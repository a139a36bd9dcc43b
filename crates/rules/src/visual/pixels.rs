//! The pixels that differ by more than anti-aliasing.

use std::collections::BTreeMap;

use pageglass_model::Rect;

use super::Side;
use super::alignment::{self, Row};

/// So many pixels are compared at once, since nearly all are equal.
const STRIDE: usize = 32;
/// An edge that is smoothed otherwise differs by less. Another letter differs by more.
const MOST_SMOOTHING: u8 = 96;
/// Changes no further apart than this are one region.
const CELL: usize = 16;

/// So many equal pixels among nine make a line or an area.
const MIN_FLAT_PIXELS: usize = 3;

pub struct Bitmap {
    pub width: usize,
    pub height: usize,
    pub rgb: Vec<u8>,
}

type Pixel = [u8; 3];

impl Bitmap {
    pub fn row(&self, y: usize) -> &[Pixel] {
        self.rgb.as_chunks().0.get(y * self.width..(y + 1) * self.width).unwrap_or_default()
    }

    fn neighbours(&self, x: usize, y: usize) -> impl Iterator<Item = Pixel> {
        let around = move |row| self.row(row).iter().take(x + 2).skip(x.saturating_sub(1)).copied();
        (y.saturating_sub(1)..=y + 1).flat_map(around)
    }

    /// Whether the pixel lies on a slope, and not in a line or an area, and the other value lies on that slope too.
    fn could_be_smoothed(&self, x: usize, y: usize, other: Pixel) -> bool {
        let (own, mut equal, mut low, mut high) = (self.row(y)[x], 0, [255; 3], [0; 3]);
        for pixel in self.neighbours(x, y) {
            equal += usize::from(pixel == own);
            for channel in 0..3 {
                (low[channel], high[channel]) =
                    (low[channel].min(pixel[channel]), high[channel].max(pixel[channel]));
            }
        }
        let is_between =
            |pixel: Pixel| (0..3).all(|channel| (low[channel]..=high[channel]).contains(&pixel[channel]));
        is_between(other) && (equal < MIN_FLAT_PIXELS || (own != low && own != high))
    }

    fn row_hashes(&self, width: usize) -> Vec<u64> {
        let mix = |hash: u64, word: u64| (hash.rotate_left(23) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let hash = |y| {
            let (words, rest) = self.row(y)[..width].as_flattened().as_chunks::<8>();
            words
                .iter()
                .map(|word| u64::from_le_bytes(*word))
                .chain(rest.iter().map(|byte| (*byte).into()))
                .fold(0, mix)
        };
        (0..self.height).map(hash).collect()
    }
}

/// Changed pixels side by side.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Run {
    pub y: usize,
    pub x: usize,
    pub length: usize,
}

#[derive(Default)]
pub struct Marks(pub Vec<Run>);

/// An element that is as it was, but elsewhere.
pub struct Move {
    pub to: Rect,
    pub by: (f64, f64),
}

impl Marks {
    pub fn count(&self) -> u64 {
        self.0.iter().map(|run| run.length as u64).sum()
    }

    fn add(&mut self, y: usize, x: usize, length: usize) {
        match self.0.last_mut() {
            Some(last) if last.y == y && last.x + last.length == x => last.length += length,
            _ if length > 0 => self.0.push(Run { y, x, length }),
            _ => {}
        }
    }

    /// Each with its count, from the top down.
    pub fn regions(&self) -> Vec<(Rect, u64)> {
        let mut cells = BTreeMap::<(usize, usize), (Rect, u64)>::new();
        for &Run { y, x, length } in &self.0 {
            for column in x / CELL..=(x + length - 1) / CELL {
                let (from, to) = (x.max(column * CELL), (x + length).min((column + 1) * CELL));
                let part = Rect::new(from as f64, y as f64, (to - from) as f64, 1.0);
                let cell = cells.entry((y / CELL, column)).or_insert((part, 0));
                *cell = (cell.0.union(&part), cell.1 + (to - from) as u64);
            }
        }
        let mut regions = Vec::new();
        while let Some((first, mut region)) = cells.pop_first() {
            let mut frontier = vec![first];
            while let Some((row, column)) = frontier.pop() {
                let near = |middle: usize| middle.saturating_sub(1)..=middle + 1;
                for place in near(row).flat_map(|row| near(column).map(move |column| (row, column))) {
                    if let Some((area, count)) = cells.remove(&place) {
                        region = (region.0.union(&area), region.1 + count);
                        frontier.push(place);
                    }
                }
            }
            regions.push(region);
        }
        regions
    }
}

fn distance(one: Pixel, two: Pixel) -> u8 {
    (0..3).map(|channel| one[channel].abs_diff(two[channel])).max().unwrap_or(0)
}

fn crosses_row(area: &Rect, y: usize) -> bool {
    area.y.floor() <= y as f64 && (y as f64) < area.bottom()
}

fn holds_column(area: &Rect, x: usize) -> bool {
    area.x.floor() <= x as f64 && (x as f64) < area.right()
}

/// The least that accounts for the difference: rows in place, rows by their content, or elements by their moves.
pub fn differences(before: &Side, after: &Side, moves: &[Move], tolerance: u8) -> Marks {
    let (old, new, pair) = (before.bitmap, after.bitmap, Pair { before, after, tolerance });
    let (in_place, width) = (alignment::in_place(old.height, new.height), old.width.min(new.width));
    let by_content = old.rgb.len() != new.rgb.len() || old.rgb != new.rgb;
    let aligned = by_content.then(|| alignment::by_content(&old.row_hashes(width), &new.row_hashes(width)));
    let aligned = aligned.filter(|rows| *rows != in_place).map(|rows| pair.marks(&rows, &[], u64::MAX));
    let limit = aligned.as_ref().map_or(u64::MAX, Marks::count);
    let plain = pair.marks(&in_place, &[], limit);
    if plain.0.is_empty() {
        return plain;
    }
    let moved = (!moves.is_empty()).then(|| pair.marks(&in_place, moves, limit));
    // That no way of pairing shows it does not make a difference none.
    let ways = [plain].into_iter().chain(aligned).chain(moved).filter(|marks| !marks.0.is_empty());
    ways.min_by_key(Marks::count).unwrap_or_default()
}

struct Pair<'a> {
    before: &'a Side<'a>,
    after: &'a Side<'a>,
    tolerance: u8,
}

impl Pair<'_> {
    /// It gives up once it has more than `limit`.
    fn marks(&self, rows: &[Row], moves: &[Move], limit: u64) -> Marks {
        let width = self.before.bitmap.width.max(self.after.bitmap.width);
        // Below the end of a picture that is cut, nothing is known.
        let is_unknown = |row: &&Row| match row {
            Row::Added(_) => self.before.is_cut,
            Row::Removed(_) => self.after.is_cut,
            Row::Paired(..) => false,
        };
        let known = rows.len() - rows.iter().rev().take_while(is_unknown).count();
        let (mut marks, mut count) = (Marks::default(), 0);
        for row in &rows[..known] {
            let mut own = Marks::default();
            match *row {
                Row::Paired(old_y, y) => self.compare_rows(old_y, y, moves, &mut own),
                Row::Added(y) | Row::Removed(y) => {
                    own.add(y.min(self.after.bitmap.height.saturating_sub(1)), 0, width)
                }
            }
            count += own.count();
            marks.0.append(&mut own.0);
            if count > limit {
                break;
            }
        }
        marks
    }

    fn compare_rows(&self, old_y: usize, y: usize, moves: &[Move], marks: &mut Marks) {
        let (before, after) = (self.before.bitmap, self.after.bitmap);
        let (olds, news) = (before.row(old_y), after.row(y));
        if olds.as_flattened() == news.as_flattened() {
            return;
        }
        let in_row = |side: &Side, y| {
            side.layout.dynamic.iter().filter(|area| crosses_row(area, y)).copied().collect::<Vec<_>>()
        };
        let dynamic = [in_row(self.before, old_y), in_row(self.after, y)].concat();
        let moves: Vec<&Move> = moves.iter().filter(|one| crosses_row(&one.to, y)).collect();
        let came_along = |x: usize| {
            moves.iter().filter(|one| holds_column(&one.to, x)).any(|Move { by: (right, down), .. }| {
                let from =
                    before.row((y as f64 - down).round() as usize).get((x as f64 - right).round() as usize);
                from.is_some_and(|old| distance(*old, news[x]) <= self.tolerance)
            })
        };
        let differs = |x: usize| match distance(olds[x], news[x]) {
            step if step <= self.tolerance => false,
            _ if dynamic.iter().any(|area| holds_column(area, x)) || came_along(x) => false,
            step => {
                step > MOST_SMOOTHING
                    || !(before.could_be_smoothed(x, old_y, news[x])
                        && after.could_be_smoothed(x, y, olds[x]))
            }
        };
        let common = olds.len().min(news.len());
        for start in (0..common).step_by(STRIDE) {
            let span = start..common.min(start + STRIDE);
            if olds[span.clone()].as_flattened() != news[span.clone()].as_flattened() {
                span.filter(|x| differs(*x)).for_each(|x| marks.add(y, x, 1));
            }
        }
        marks.add(y, common, olds.len().abs_diff(news.len()));
    }
}

#[cfg(test)]
mod tests {
    use pageglass_model::visual::Layout;

    use super::*;

    /// Each digit is a grey, from black at 0 to white at 9.
    fn count(before: &[&str], after: &[&str]) -> u64 {
        let bitmap = |rows: &[&str]| Bitmap {
            width: rows[0].len(),
            height: rows.len(),
            rgb: rows.concat().bytes().flat_map(|digit| [(digit - b'0') * 28; 3]).collect(),
        };
        let (before, after, layout) = (bitmap(before), bitmap(after), Layout::default());
        let side = |bitmap| Side { bitmap, layout: &layout, is_cut: false };
        differences(&side(&before), &side(&after), &[], 8).count()
    }

    #[test]
    fn an_edge_that_is_smoothed_otherwise_is_no_change() {
        assert_eq!(count(&["9940", "9400", "4000"], &["9960", "9600", "6000"]), 0);
    }

    #[test]
    fn a_hairline_of_another_colour_is_one() {
        assert_eq!(count(&["9999", "5555", "9999"], &["9999", "4444", "9999"]), 4);
    }

    #[test]
    fn only_what_was_added_counts_when_the_size_changes() {
        assert_eq!(count(&["09", "90", "00"], &["09", "55", "90", "00"]), 2);
        assert_eq!(count(&["09", "90"], &["099", "909"]), 2);
    }
}
