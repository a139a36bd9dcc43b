//! Ties changed regions to elements, and to what changed about them.

use std::cmp::Reverse;
use std::sync::LazyLock;

use pageglass_model::Rect;
use pageglass_model::artifact::Element;
use pageglass_model::color::Rgb;
use pageglass_model::text::{pattern, shorten};
use pageglass_model::visual::{Change, Layout};
use regex::{Captures, Regex};

use super::matching::{LEAST_PX, Pairs, parent_of};

/// How far a shadow or an outline reaches beyond its box.
const REACH: f64 = 12.0;
const MAX_REGIONS: usize = 2000;

/// How far smoothed pixels reach beyond their box.
const SMOOTHING_PX: f64 = 2.0;

struct Suspect {
    change: Change,
    /// Where it was and where it is.
    boxes: Vec<Rect>,
    /// It takes more or less room, so other things give way.
    pushes: bool,
}

pub fn changes(pairs: &Pairs, regions: &[(Rect, u64)]) -> Vec<Change> {
    let mut suspects = [edited(pairs), removed(pairs)].into_iter().flatten().collect::<Vec<_>>();
    if !suspects.iter().any(|suspect| suspect.pushes) {
        suspects.extend(reshaped(pairs));
    }
    let displaced: Vec<Rect> = (0..pairs.after.parts.len())
        // Text that moves by less than a pixel is painted anew.
        .filter(|index| {
            pairs.old_part(*index).is_some_and(|old| old.bounds != pairs.after.parts[*index].bounds)
        })
        .map(|index| pairs.after.parts[index].bounds)
        .chain(pairs.moves().iter().map(|one| one.to))
        .collect();
    for (region, pixels) in regions.iter().take(MAX_REGIONS) {
        let touches = |area: &Rect| area.grown(REACH).intersection(region).is_some();
        let mut owners: Vec<usize> =
            (0..suspects.len()).filter(|index| suspects[*index].boxes.iter().any(touches)).collect();
        let is_across = region.x == 0.0 && *pixels as f64 >= region.area();
        if owners.is_empty() && (is_across || displaced.iter().any(touches)) {
            let distance = |index: &usize| suspects[*index].boxes[0].distance_to(region.center()) as u64;
            owners.extend((0..suspects.len()).filter(|index| suspects[*index].pushes).min_by_key(distance));
        }
        if owners.is_empty() {
            owners.push(suspects.len());
            suspects.push(repainted(pairs.after, *region));
        }
        for owner in &owners {
            suspects[*owner].change.pixels += pixels.div_ceil(owners.len() as u64);
        }
    }
    let shows = |suspect: &Suspect| suspect.change.pixels > 0 || suspect.change.shift != 0.0;
    merged(suspects.into_iter().filter(shows).map(|suspect| suspect.change))
}

fn merged(changes: impl Iterator<Item = Change>) -> Vec<Change> {
    let mut distinct: Vec<Change> = Vec::new();
    for change in changes {
        let is_alike =
            |known: &&mut Change| known.what == change.what && known.element.shape == change.element.shape;
        match distinct.iter_mut().find(is_alike) {
            Some(known) => {
                known.alike += usize::from(known.element.selector != change.element.selector);
                (known.pixels, known.shift) = (known.pixels + change.pixels, known.shift + change.shift);
            }
            None => distinct.push(change),
        }
    }
    distinct.sort_by_key(|change| Reverse(change.pixels));
    distinct
}

pub fn element_of(layout: &Layout, index: usize) -> Element {
    let (part, mut steps) = (&layout.parts[index], Vec::new());
    for around in std::iter::successors(Some(index), |inner| parent_of(layout, *inner)) {
        let step = &layout.parts[around].step;
        steps.insert(0, step.as_str());
        if step.starts_with('#') || step.starts_with("body") {
            break;
        }
    }
    let selector = steps.join(" > ").replace("> >>>", ">>>");
    let (label, shape) = (part.name.clone(), part.name.split('.').take(2).collect::<Vec<_>>().join("."));
    Element { subject: selector.clone(), selector, label, shape, bounds: part.bounds, ..Element::default() }
}

fn suspect(layout: &Layout, index: usize, what: Vec<String>) -> Suspect {
    let part = &layout.parts[index];
    Suspect {
        change: Change { element: element_of(layout, index), what, alike: 0, shift: 0.0, pixels: 0 },
        boxes: vec![part.bounds],
        pushes: false,
    }
}

fn words_in(layout: &Layout, index: usize) -> String {
    let is_inside = |inner: &usize| parent_of(layout, *inner).is_some_and(|parent| parent >= index);
    let below = [index].into_iter().chain((index + 1..layout.parts.len()).take_while(is_inside));
    let texts: Vec<&str> =
        below.map(|inner| &*layout.parts[inner].text).filter(|text| !text.is_empty()).take(4).collect();
    if texts.is_empty() { String::new() } else { format!(" ({:?})", shorten(&texts.join(" "), 40)) }
}

/// `rgb(255, 0, 0)` as `#ff0000`, which is how it was most likely written.
fn as_written(value: &str) -> String {
    static RGB: LazyLock<Regex> = LazyLock::new(|| pattern(r"rgb\([^)]*\)"));
    let written = RGB.replace_all(value, |found: &Captures| {
        Rgb::parse(&found[0]).map_or(found[0].to_owned(), |color| color.to_string())
    });
    shorten(&written, 60)
}

fn restyling(pairs: &Pairs, index: usize) -> Vec<(String, String)> {
    let style = |layout: &'_ Layout, style: usize| layout.styles.get(style).cloned().unwrap_or_default();
    let Some(old) = pairs.old_part(index) else { return Vec::new() };
    let (olds, news) = (style(pairs.before, old.style), style(pairs.after, pairs.after.parts[index].style));
    let changed = |(name, new): (&String, String)| {
        let old = olds.get(pairs.before.properties.iter().position(|known| known == name)?)?;
        (*old != new).then(|| (name.clone(), format!("{name} {} to {}", as_written(old), as_written(&new))))
    };
    pairs.after.properties.iter().zip(news).filter_map(changed).collect()
}

fn is_paint(property: &str) -> bool {
    ["color", "background", "radius", "decoration", "opacity", "visibility", "shadow", "fil"]
        .iter()
        .any(|word| property.contains(word))
}

fn is_inherited(property: &str) -> bool {
    ["color", "font", "line-height", "letter", "text-", "visibility", "fill"]
        .iter()
        .any(|start| property.starts_with(start))
}

/// From a little before the first letter that differs.
fn rewording(old: &str, new: &str) -> String {
    let same = old.bytes().zip(new.bytes()).take_while(|(one, two)| one == two).count();
    let start = if same < 30 { 0 } else { old.floor_char_boundary(same - 15) };
    let [old, new] =
        [old, new].map(|text| format!("{}{}", if start > 0 { "…" } else { "" }, shorten(&text[start..], 45)));
    format!("{old:?} to {new:?}")
}

/// The elements that are new, restyled or reworded. What a child inherits is told of its parent.
fn edited(pairs: &Pairs) -> Vec<Suspect> {
    let (after, mut suspects) = (pairs.after, Vec::new());
    let restyled: Vec<_> = (0..after.parts.len()).map(|index| restyling(pairs, index)).collect();
    for (index, part) in after.parts.iter().enumerate() {
        let parent = parent_of(after, index);
        let Some(old) = pairs.old_part(index) else {
            if parent.is_some_and(|parent| pairs.old_of[parent].is_some()) {
                let added = suspect(after, index, vec![format!("added{}", words_in(after, index))]);
                suspects.push(pushing(added, shift_below(pairs, index, part.bounds)));
            }
            continue;
        };
        let is_own = |(name, _): &&(String, String)| {
            !is_inherited(name)
                || parent.is_none_or(|parent| restyled[parent].iter().all(|(other, _)| other != name))
        };
        let own: Vec<_> = restyled[index].iter().filter(is_own).collect();
        let takes_room = own.iter().any(|(name, _)| !is_paint(name));
        let mut what: Vec<String> = own.into_iter().map(|(_, told)| told.clone()).collect();
        let kind = if part.name.starts_with("img") { "image" } else { "text" };
        what.extend((old.text != part.text).then(|| format!("{kind} {}", rewording(&old.text, &part.text))));
        if !what.is_empty() {
            let mut edited = suspect(after, index, what);
            edited.boxes.push(old.bounds);
            let pushes = pairs.is_resized(index) || takes_room;
            suspects.push(if pushes {
                pushing(edited, shift_below(pairs, index, part.bounds))
            } else {
                edited
            });
        }
    }
    suspects
}

fn pushing(suspect: Suspect, shift: f64) -> Suspect {
    Suspect { change: Change { shift, ..suspect.change }, pushes: true, ..suspect }
}

fn removed(pairs: &Pairs) -> Vec<Suspect> {
    let (before, reversed) = (pairs.before, pairs.reversed());
    let is_outermost = |index: &usize| {
        pairs.new_of[*index].is_none()
            && parent_of(before, *index).is_some_and(|parent| pairs.new_of[parent].is_some())
    };
    let told = |index: usize| {
        let gone = suspect(before, index, vec![format!("removed{}", words_in(before, index))]);
        pushing(gone, 0.0 - shift_below(&reversed, index, before.parts[index].bounds))
    };
    (0..before.parts.len()).filter(is_outermost).map(told).collect()
}

/// Where no style that we record explains it: the innermost that changed size, or else those that moved.
fn reshaped(pairs: &Pairs) -> Vec<Suspect> {
    let (after, all) = (pairs.after, 0..pairs.after.parts.len());
    let mut has_resized_child = vec![false; all.len()];
    for parent in
        all.clone().filter(|index| pairs.is_resized(*index)).filter_map(|index| parent_of(after, index))
    {
        has_resized_child[parent] = true;
    }
    let told = |index: usize, what: String| {
        let mut reshaped = suspect(after, index, vec![what]);
        reshaped.boxes.extend(pairs.old_part(index).map(|old| old.bounds));
        pushing(reshaped, shift_below(pairs, index, after.parts[index].bounds))
    };
    let size = |bounds: Rect| format!("{}x{}", bounds.width.round(), bounds.height.round());
    let resized: Vec<_> = (all.filter(|index| pairs.is_resized(*index) && !has_resized_child[*index]))
        .filter_map(|index| Some((index, pairs.old_part(index)?.bounds)))
        .map(|(index, old)| told(index, format!("size {} to {}", size(old), size(after.parts[index].bounds))))
        .collect();
    if !resized.is_empty() {
        return resized;
    }
    let told_move = |(index, (right, down)): (usize, (f64, f64))| {
        let way = |by: f64, ways: [&str; 2]| {
            (by.abs() >= LEAST_PX).then(|| format!("{} px {}", by.abs().round(), ways[usize::from(by > 0.0)]))
        };
        let ways: Vec<_> =
            [way(right, ["left", "right"]), way(down, ["up", "down"])].into_iter().flatten().collect();
        (!ways.is_empty()).then(|| told(index, format!("moved {}", ways.join(" and "))))
    };
    pairs.moved().filter_map(told_move).collect()
}

/// How much further down the next element below it moved than the last one above it.
fn shift_below(pairs: &Pairs, index: usize, own: Rect) -> f64 {
    let parts = &pairs.after.parts;
    let drop_of = |other: usize, is_placed: &dyn Fn(Rect) -> bool| {
        let bounds = parts[other].bounds;
        pairs.offset(other).filter(|_| bounds.area() > 0.0 && is_placed(bounds)).map(|(_, down)| down)
    };
    let below =
        (index + 1..parts.len()).find_map(|other| drop_of(other, &|bounds| bounds.y >= own.bottom() - 1.0));
    let above = (0..index).rev().find_map(|other| drop_of(other, &|bounds| bounds.bottom() <= own.y + 1.0));
    below.map_or(0.0, |below| (below - above.unwrap_or(0.0)).round())
}

/// The smallest element around a region that nothing else accounts for.
fn repainted(layout: &Layout, region: Rect) -> Suspect {
    let holds = |bounds: Rect| bounds.grown(SMOOTHING_PX).intersection(&region) == Some(region);
    let around = layout.parts.iter().enumerate().rev().filter(|(_, part)| holds(part.bounds));
    let what = vec!["its pixels changed".to_owned()];
    let mut repainted = match around.min_by_key(|(_, part)| part.bounds.area() as u64) {
        Some((index, _)) => suspect(layout, index, what),
        None => {
            let page = Element {
                selector: "html".into(),
                label: "the page".into(),
                subject: "html".into(),
                ..Element::default()
            };
            Suspect {
                change: Change { element: page, what, alike: 0, shift: 0.0, pixels: 0 },
                boxes: Vec::new(),
                pushes: false,
            }
        }
    };
    (repainted.change.element.bounds, repainted.boxes) = (region, vec![region]);
    repainted
}
