//! How a page differs from its design.

pub mod content;
pub mod geometry;
pub mod paint;
pub mod spacing;
pub mod vision;

use pageglass_model::color::{Rgb, Rgba};
use pageglass_model::design::{Counterparts, Design, Layer, LayerKind, Twin};
use pageglass_model::text::shorten;
use pageglass_model::{Category, Confidence, Need, Rect};
use serde_json::{Map, Value};

use crate::{Diagnosis, Evidence, Hit, Rule, Tier};

const AGAINST_A_DESIGN: Rule = Rule {
    category: Category::Design,
    tier: Tier::Design,
    needs: &[Need::Counterparts],
    diagnosis: Some(Diagnosis::NotAsDrawn),
    ..Rule::USUAL
};

const SIDES: [&str; 4] = ["top", "right", "bottom", "left"];
/// Between two colours, in RGB.
const COLOR_DISTANCE: f64 = 22.0;

/// A design, and what a page has for it.
#[derive(Clone, Copy)]
struct Sheet<'a> {
    design: &'a Design,
    found: &'a Counterparts,
}

/// A layer and its element.
#[derive(Clone, Copy)]
struct Pair<'a> {
    sheet: Sheet<'a>,
    index: usize,
    layer: &'a Layer,
    twin: &'a Twin,
}

/// One property that is not as drawn, with both values as CSS writes them.
struct Mismatch {
    field: String,
    property: String,
    expected: String,
    actual: String,
}

impl Mismatch {
    fn of(field: &str, property: &str, expected: impl ToString, actual: impl ToString) -> Self {
        Self {
            field: field.into(),
            property: property.into(),
            expected: expected.to_string(),
            actual: actual.to_string(),
        }
    }

    fn of_length(field: &str, property: &str, expected: f64, actual: f64, tolerance: f64) -> Option<Self> {
        ((expected - actual).abs() > tolerance).then(|| Self::of(field, property, px(expected), px(actual)))
    }
}

impl<'a> Sheet<'a> {
    fn of(evidence: &Evidence<'a>) -> Option<Self> {
        Some(Self {
            design: evidence.settings.design.as_deref()?,
            found: evidence.capture.counterparts.value()?,
        })
    }

    fn pair(self, index: usize) -> Option<Pair<'a>> {
        let (layer, twin) = (self.design.layers.get(index)?, self.found.twins.get(index)?.as_ref()?);
        Some(Pair { sheet: self, index, layer, twin })
    }

    /// The layers around this one, the nearest first.
    fn around(self, index: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(index), move |&inner| self.design.layers[inner].parent).skip(1)
    }

    /// Its descendants, which follow it without a break.
    fn inside(self, index: usize) -> impl Iterator<Item = usize> {
        let layers = &self.design.layers;
        (index + 1..layers.len()).take_while(move |&later| layers[later].parent >= Some(index))
    }

    /// Neither it nor anything in it is on the page.
    fn is_absent(self, index: usize) -> bool {
        self.inside(index).chain([index]).all(|own| self.pair(own).is_none())
    }

    fn anchor_of(self, index: usize) -> Option<Pair<'a>> {
        self.around(index).find_map(|around| self.pair(around))
    }
}

/// What `check` says of each pair.
fn each_pair(evidence: &Evidence, check: fn(Pair) -> Option<Hit>) -> Vec<Hit> {
    let Some(sheet) = Sheet::of(evidence) else { return Vec::new() };
    (0..sheet.design.layers.len()).filter_map(|index| check(sheet.pair(index)?)).collect()
}

impl Pair<'_> {
    fn is_text(self) -> bool {
        self.layer.kind == LayerKind::Text
    }

    /// A frame that is the whole page has a colour, and no box to compare.
    fn is_page(self) -> bool {
        self.twin.by == "page"
    }

    /// Whether the element's own box should look like the layer's. What lies in the place of a group may be anything.
    fn is_box(self) -> bool {
        let is_guess = self.layer.kind == LayerKind::Group && self.twin.by == "place";
        !matches!(self.layer.kind, LayerKind::Text | LayerKind::Icon) && !self.is_page() && !is_guess
    }

    /// A text layer's box is drawn around its lines or around their room, so both readings count.
    fn boxes(self) -> [Rect; 2] {
        let own = self.twin.element.bounds;
        let lines = self.twin.text_bounds.unwrap_or(own);
        [if self.shares_element() { lines } else { own }, lines]
    }

    /// As a button's label does with the button.
    fn shares_element(self) -> bool {
        self.sheet
            .anchor_of(self.index)
            .is_some_and(|anchor| anchor.twin.element.handle == self.twin.element.handle)
    }

    fn says(self, predicate: String) -> Hit {
        let hit = Hit::on(&self.twin.element, predicate).subject(&self.layer.id);
        let hit = hit.data("node", self.layer.id.as_str()).data("layer", self.layer.name.as_str());
        let confidence = if self.twin.by == "place" { Confidence::Medium } else { Confidence::High };
        hit.data("matched_by", self.twin.by.as_str()).confidence(confidence)
    }

    /// `shorthand` is the one declaration that sets all of it as drawn.
    fn hit(self, mismatches: &[Mismatch], shorthand: Option<(&str, String)>) -> Option<Hit> {
        let first = mismatches.first()?;
        let told = |pick: fn(&Mismatch) -> &str| {
            mismatches
                .iter()
                .map(|one| format!("{} {}", one.property, pick(one)))
                .collect::<Vec<_>>()
                .join(", ")
        };
        let (actual, expected) = (told(|one| &one.actual), told(|one| &one.expected));
        let values = mismatches.iter().map(|one| one.expected.as_str()).collect::<Vec<_>>().join(", ");
        let css: Map<_, _> =
            mismatches.iter().map(|one| (one.property.clone(), one.expected.as_str().into())).collect();
        let hit = self.says(format!(
            "has {actual}, and {:?} in the design has {values}",
            shorten(&self.layer.name, 40)
        ));
        let hit =
            hit.group(format!("{actual} {expected}")).expected(expected).data("field", first.field.as_str());
        let hit = hit
            .data("expected", first.expected.as_str())
            .data("actual", first.actual.as_str())
            .data("css", css);
        Some(match shorthand {
            Some((property, value)) => {
                hit.data("shorthand", Value::Object(Map::from_iter([(property.into(), value.into())])))
            }
            None => hit,
        })
    }
}

fn px(length: f64) -> String {
    format!("{}px", (length * 100.0).round() / 100.0 + 0.0)
}

/// In as few values as CSS allows.
fn four_lengths([one, two, three, four]: [f64; 4]) -> String {
    let count = match () {
        () if two != four => 4,
        () if one != three => 3,
        () => 1 + usize::from(one != two),
    };
    [one, two, three, four].map(px)[..count].join(" ")
}

fn css_color(color: Rgba) -> String {
    let [red, green, blue, alpha] = color.0;
    match alpha < 0.995 {
        true => format!("rgba({red:.0}, {green:.0}, {blue:.0}, {})", (alpha * 100.0).round() / 100.0),
        false => color.on(Rgb([255; 3])).to_string(),
    }
}

/// As both show on this backdrop, or on whichever of white and black tells them apart more.
fn color_distance(one: Rgba, two: Rgba, backdrop: Option<Rgba>) -> f64 {
    let on = |below: Rgb| {
        let apart =
            one.on(below).0.into_iter().zip(two.on(below).0).map(|(one, two)| f64::from(one.abs_diff(two)));
        apart.map(|channel| channel * channel).sum::<f64>().sqrt()
    };
    backdrop.map_or_else(|| on(Rgb([0; 3])).max(on(Rgb([255; 3]))), |below| on(below.on(Rgb([255; 3]))))
}

/// Where a box starts and ends, across (0) or down (1).
fn span(bounds: Rect, axis: usize) -> [f64; 2] {
    [[bounds.x, bounds.right()], [bounds.y, bounds.bottom()]][axis]
}
