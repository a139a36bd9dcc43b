//! Colours, corners, strokes and shadows.

use pageglass_model::color::Rgba;
use pageglass_model::design::{Shadow, Token, Variable};

use super::{
    AGAINST_A_DESIGN, COLOR_DISTANCE, Mismatch, Pair, SIDES, Sheet, color_distance, css_color, each_pair,
    four_lengths, px,
};
use crate::{Docs, Evidence, Hit, Rule};

const SAME_COLOR_DISTANCE: f64 = 1.0;
const RADIUS_TOLERANCE_PX: f64 = 1.0;
const SHADOW_OFFSET_TOLERANCE_PX: f64 = 1.0;
const SHADOW_SIZE_TOLERANCE_PX: f64 = 2.0;

pub static TOKEN: Rule = Rule {
    name: "design_token_mismatch",
    docs: Docs {
        summary: "A custom property of the root has another colour than the design's colour style of the same name.",
        why: "One wrong variable recolours everything that uses it.",
        silent: "A style that no variable is named after. The elements that the variable colours are not reported again.",
        bad: "Brand/Primary is #1a56db; :root { --brand-primary: #2f6fed }",
        good: "Brand/Primary is #1a56db; :root { --brand-primary: #1a56db }",
    },
    check: tokens,
    ..AGAINST_A_DESIGN
};

pub static COLOR: Rule = Rule {
    name: "design_color_mismatch",
    docs: Docs {
        summary: "A background or a text colour is more than 22 from the design's, in RGB distance.",
        why: "It is far enough to be seen side by side.",
        silent: "Gradients, pictures, and a clear element on a backdrop of the right colour.",
        bad: "The fill is #1a56db; .buy { background: #0e9f6e }",
        good: "The fill is #1a56db; .buy { background: #1c58dd }",
    },
    check: |evidence| each_pair(evidence, color),
    ..AGAINST_A_DESIGN
};

pub static OPACITY: Rule = Rule {
    name: "design_opacity_mismatch",
    docs: Docs {
        summary: "An element's opacity is more than 0.1 from its layer's.",
        why: "What should look muted looks live, or the reverse.",
        silent: "Text or a plain shape that gets the same fade from its colour's alpha.",
        bad: "The layer is at 50%; .old { opacity: 0.9 }",
        good: "The layer is at 50%; .old { opacity: 0.55 }",
    },
    check: |evidence| each_pair(evidence, opacity),
    ..AGAINST_A_DESIGN
};

pub static RADIUS: Rule = Rule {
    name: "design_radius_mismatch",
    docs: Docs {
        summary: "A corner's radius is more than 1 px from the design's.",
        why: "Corners are among the first things by which a product is told from another.",
        silent: "Two ways to make one pill, such as 9999px and 20px, and corners that nothing paints.",
        bad: "The radius is 12; .card { border-radius: 4px }",
        good: "The radius is 12; .card { border-radius: 12px }",
    },
    check: |evidence| each_pair(evidence, radius),
    ..AGAINST_A_DESIGN
};

pub static STROKE: Rule = Rule {
    name: "design_stroke_mismatch",
    docs: Docs {
        summary: "A border has another width or colour than the design's stroke.",
        why: "Borders carry states such as selected and invalid.",
        silent: "A stroke built as an outline or as a shadow without blur, and a hairline that shows as 1 px.",
        bad: "The stroke is 2 px; .card { border: 1px solid #d1d5db }",
        good: "The stroke is 2 px; .card { box-shadow: inset 0 0 0 2px #d1d5db }",
    },
    check: |evidence| each_pair(evidence, stroke),
    ..AGAINST_A_DESIGN
};

pub static SHADOW: Rule = Rule {
    name: "design_shadow_mismatch",
    docs: Docs {
        summary: "A shadow is missing or extra, or differs by over 1 px in offset, 2 px in blur or spread, or in colour.",
        why: "Shadows say what lies above what.",
        silent: "Shadows in another order, clear ones, and those of a filter.",
        bad: "The shadow is 0 4 12; .card { box-shadow: 0 1px 2px #0003 }",
        good: "The shadow is 0 4 12; .card { box-shadow: 0 4px 12px #0003 }",
    },
    check: |evidence| each_pair(evidence, shadow),
    ..AGAINST_A_DESIGN
};

const CORNERS: [(&str, &str); 4] = [
    ("topLeft", "top-left"),
    ("topRight", "top-right"),
    ("bottomRight", "bottom-right"),
    ("bottomLeft", "bottom-left"),
];
/// A token is a value to be copied, so only rounding is excused.
const TOKEN_DISTANCE: f64 = 3.0;
const OPACITY_TOLERANCE: f64 = 0.1 + 1e-6;
const STROKE_TOLERANCE: f64 = 0.5;

fn swap(expected: Rgba, actual: Rgba) -> String {
    format!("{} {}", css_color(expected), css_color(actual))
}

fn tokens(evidence: &Evidence) -> Vec<Hit> {
    let Some(Sheet { design, found }) = Sheet::of(evidence) else { return Vec::new() };
    let hit = |(token, variable): (&Token, &Option<Variable>)| {
        let variable =
            variable.as_ref().filter(|own| color_distance(token.color, own.color, None) > TOKEN_DISTANCE)?;
        let (name, expected, actual) = (&variable.name, css_color(token.color), css_color(variable.color));
        let hit =
            Hit::about(name, format!("{name} is {actual}, and {:?} in the design is {expected}", token.name));
        let hit = hit.at(Some(&variable.element)).echo("colour", &swap(token.color, variable.color));
        let hit = hit.data("token", name.as_str()).data("css", serde_json::json!({ name: expected }));
        Some(hit.expected(format!("{name} {expected}")).data("expected", expected).data("actual", actual))
    };
    design.tokens.iter().zip(&found.variables).filter_map(hit).collect()
}

/// With nothing in it, a fade by opacity and one by the colour's alpha look the same.
fn is_faded_alike(pair: Pair) -> bool {
    let Some((drawn, built)) = pair.layer.look.fill.zip(pair.twin.look.fill) else { return false };
    let own = if pair.shares_element() { 1.0 } else { pair.twin.look.opacity };
    let (drawn, built) = (drawn.faded(pair.layer.look.opacity), built.faded(own));
    pair.sheet.inside(pair.index).next().is_none()
        && drawn.alpha() > 0.0
        && (drawn.alpha() - built.alpha()).abs() <= OPACITY_TOLERANCE
        && color_distance(drawn, built, pair.twin.backdrop) <= COLOR_DISTANCE
}

fn color(pair: Pair) -> Option<Hit> {
    let (expected, actual) = pair.layer.look.fill.zip(pair.twin.look.fill)?;
    let mut fills = pair.sheet.around(pair.index).map(|around| pair.sheet.design.layers[around].look.fill);
    let behind = fills.find(|fill| fill.is_none_or(|fill| fill.alpha() > 0.0)).flatten();
    // Then it is the backdrop that differs, if anything does.
    let is_backdrops = actual.alpha() == 0.0
        && behind.is_some_and(|behind| color_distance(expected, behind, None) < SAME_COLOR_DISTANCE);
    let is_compared = pair.is_text() || pair.is_box() || (pair.is_page() && expected.alpha() > 0.0);
    let delta = color_distance(expected, actual, pair.twin.backdrop).round();
    if !is_compared || is_backdrops || delta <= COLOR_DISTANCE || is_faded_alike(pair) {
        return None;
    }
    let property = if pair.is_text() { "color" } else { "background-color" };
    let mismatch = Mismatch::of(property, property, css_color(expected), css_color(actual));
    let hit = pair.hit(&[mismatch], Some(("background", css_color(expected))).filter(|_| !pair.is_text()))?;
    Some(
        hit.metric(delta, COLOR_DISTANCE, "rgb")
            .data("delta", delta)
            .defect("colour", &swap(expected, actual)),
    )
}

fn opacity(pair: Pair) -> Option<Hit> {
    // Several layers may be one element, and their fades multiply.
    let unbuilt = pair.sheet.around(pair.index).take_while(|&around| pair.sheet.pair(around).is_none());
    let faded: f64 = unbuilt.map(|around| pair.sheet.design.layers[around].look.opacity).product();
    let (expected, actual) = (pair.layer.look.opacity, pair.twin.look.opacity);
    let differs = [expected, expected * faded].iter().all(|drawn| (drawn - actual).abs() > OPACITY_TOLERANCE);
    let is_compared = pair.is_box() || (pair.is_text() && !pair.shares_element());
    let shown = |opacity: f64| (opacity * 100.0).round() / 100.0;
    (is_compared && differs && !is_faded_alike(pair)).then_some(())?;
    pair.hit(&[Mismatch::of("opacity", "opacity", shown(expected), shown(actual))], None)
}

fn radius(pair: Pair) -> Option<Hit> {
    let (look, drawn, built) = (&pair.layer.look, pair.layer.bounds, pair.twin.element.bounds);
    let shows = look.fill.is_none_or(|fill| fill.alpha() > 0.0) || look.stroke_color.is_some();
    let corner = |(at, (field, name)): (usize, &(&str, &str))| {
        let (expected, actual) = (look.radii[at], pair.twin.look.radii[at]);
        let (most_drawn, most_built) =
            (drawn.width.min(drawn.height) / 2.0, built.width.min(built.height) / 2.0);
        let is_pill =
            expected >= most_drawn - RADIUS_TOLERANCE_PX && actual >= most_built - RADIUS_TOLERANCE_PX;
        Mismatch::of_length(field, &format!("border-{name}-radius"), expected, actual, RADIUS_TOLERANCE_PX)
            .filter(|_| !is_pill)
    };
    let mut mismatches: Vec<_> = CORNERS.iter().enumerate().filter_map(corner).collect();
    let first = mismatches.first().filter(|_| pair.is_box() && shows)?.field.clone();
    if mismatches.len() == CORNERS.len() {
        mismatches = vec![Mismatch::of(
            &first,
            "border-radius",
            four_lengths(look.radii),
            four_lengths(pair.twin.look.radii),
        )];
    }
    Some(pair.hit(&mismatches, Some(("border-radius", four_lengths(look.radii))))?.data("corner", first))
}

fn stroke(pair: Pair) -> Option<Hit> {
    let (drawn, built) = Some((&pair.layer.look, &pair.twin.look)).filter(|_| pair.is_box())?;
    // A border in the colour of what it borders is no stroke to the eye.
    let shown = |color: Rgba| {
        built.fill.is_none_or(|fill| color_distance(color, fill, pair.twin.backdrop) > TOKEN_DISTANCE)
    };
    if drawn.stroke_widths == [0.0; 4] && !built.stroke_color.is_some_and(shown) {
        return None;
    }
    let side = |at: usize| {
        let (expected, actual) = (drawn.stroke_widths[at], built.stroke_widths[at]);
        let tolerance = if (expected == 0.0) == (actual == 0.0) { STROKE_TOLERANCE } else { 0.0 };
        Mismatch::of_length("weight", &format!("border-{}-width", SIDES[at]), expected, actual, tolerance)
    };
    let mut mismatches: Vec<_> = (0..4).filter_map(side).collect();
    if mismatches.len() == 4 {
        mismatches = vec![Mismatch::of(
            "weight",
            "border-width",
            four_lengths(drawn.stroke_widths),
            four_lengths(built.stroke_widths),
        )];
    }
    let colors = drawn.stroke_color.zip(built.stroke_color);
    let colors = colors
        .filter(|&(expected, actual)| color_distance(expected, actual, pair.twin.backdrop) > COLOR_DISTANCE);
    let is_only_color = mismatches.is_empty();
    mismatches.extend(colors.map(|(expected, actual)| {
        Mismatch::of("color", "border-color", css_color(expected), css_color(actual))
    }));
    let even = drawn
        .stroke_color
        .filter(|_| drawn.stroke_widths.iter().all(|width| *width == drawn.stroke_widths[0]));
    let border =
        even.map(|color| ("border", format!("{} solid {}", px(drawn.stroke_widths[0]), css_color(color))));
    let hit = pair.hit(&mismatches, border)?;
    Some(match colors.filter(|_| is_only_color) {
        Some((expected, actual)) => hit.defect("colour", &swap(expected, actual)),
        None => hit,
    })
}

fn css_shadows(shadows: &[Shadow]) -> String {
    let css = |Shadow { x, y, blur, spread, color, is_inset }: &Shadow| {
        let inset = if *is_inset { "inset " } else { "" };
        format!("{inset}{} {}", [*x, *y, *blur, *spread].map(px).join(" "), css_color(*color))
    };
    if shadows.is_empty() { "none".into() } else { shadows.iter().map(css).collect::<Vec<_>>().join(", ") }
}

fn shadow(pair: Pair) -> Option<Hit> {
    let (drawn, built) =
        pair.layer.look.shadows.as_ref().zip(pair.twin.look.shadows.as_ref()).filter(|_| pair.is_box())?;
    let difference = |one: &Shadow, two: &Shadow| {
        let fields = [
            ("offsetX", (one.x - two.x).abs() > SHADOW_OFFSET_TOLERANCE_PX),
            ("offsetY", (one.y - two.y).abs() > SHADOW_OFFSET_TOLERANCE_PX),
            ("blur", (one.blur - two.blur).abs() > SHADOW_SIZE_TOLERANCE_PX),
            ("spread", (one.spread - two.spread).abs() > SHADOW_SIZE_TOLERANCE_PX),
            ("color", color_distance(one.color, two.color, pair.twin.backdrop) > COLOR_DISTANCE),
            ("inset", one.is_inset != two.is_inset),
        ];
        fields.into_iter().find_map(|(field, differs)| differs.then_some(field))
    };
    // A ring that is drawn as a shadow was read as the element's stroke.
    let is_ring =
        |own: &&Shadow| [own.x, own.y, own.blur] == [0.0; 3] && pair.twin.look.stroke_widths[0] == own.spread;
    let wanted: Vec<_> = drawn.iter().filter(|own| !is_ring(own)).collect();
    let unmet = wanted.iter().find(|own| built.iter().all(|other| difference(own, other).is_some()));
    let field = match wanted.len() == built.len() {
        true => difference(unmet?, built.first()?)?,
        false => "count",
    };
    pair.hit(&[Mismatch::of(field, "box-shadow", css_shadows(drawn), css_shadows(built))], None)
}
