//! What is there, what it says, and in which type.

use pageglass_model::design::LayerKind;
use pageglass_model::text::shorten;

use super::{AGAINST_A_DESIGN, Mismatch, Pair, Sheet, each_pair};
use crate::{Docs, Evidence, Hit, Rule};

const FONT_SIZE_TOLERANCE_PX: f64 = 0.5;
const LINE_HEIGHT_TOLERANCE_PX: f64 = 1.0;
const LINE_HEIGHT_RATIO_TOLERANCE: f64 = 0.02;
const LETTER_SPACING_TOLERANCE_PX: f64 = 0.2;
/// Half the step between two named weights.
const MIN_WEIGHT_DIFFERENCE: f64 = 50.0;

pub static COMPONENT: Rule = Rule {
    name: "design_component_missing",
    docs: Docs {
        summary: "The page has nothing for a component of the design: not its name, its words or a box in its place.",
        why: "A part that was left out is the difference that a glance at the page misses.",
        silent: "Icons, hidden layers, and other layers without an element, which are listed as unmatched.",
        bad: "The design has a Badge that says Popular; the page has none",
        good: "<span data-testid=\"badge\">Popular</span>",
    },
    check: missing_components,
    ..AGAINST_A_DESIGN
};

pub static TEXT: Rule = Rule {
    name: "design_text_mismatch",
    docs: Docs {
        summary: "An element says something else than its text layer.",
        why: "Copy is often changed in one of the two places only.",
        silent: "White space, curly quotes, and capitals that text-transform makes.",
        bad: "The layer says Start free trial; <a class=\"cta\">Start trial</a>",
        good: "The layer says Start free trial; <a class=\"cta\">Start free trial</a>",
    },
    check: |evidence| each_pair(evidence, text),
    ..AGAINST_A_DESIGN
};

pub static TYPOGRAPHY: Rule = Rule {
    name: "design_typography_mismatch",
    docs: Docs {
        summary: "Text has another family, size, weight, slant, line height or letter spacing than its layer.",
        why: "Type sets the rank of everything on a page.",
        silent: "Rounding, an automatic line height, and a family that a bundler has renamed.",
        bad: "The layer is 32 px; h1 { font-size: 28px }",
        good: "The layer is 32 px; h1 { font-size: 2rem }",
    },
    check: |evidence| each_pair(evidence, |pair| pair.hit(&type_mismatches(pair), None)),
    ..AGAINST_A_DESIGN
};

fn missing_components(evidence: &Evidence) -> Vec<Hit> {
    let Some(sheet) = Sheet::of(evidence) else { return Vec::new() };
    let layers = &sheet.design.layers;
    let is_missing = |index: usize| layers[index].kind == LayerKind::Component && sheet.is_absent(index);
    let hit = |index: usize| {
        let (layer, name) = (&layers[index], shorten(&layers[index].name, 60));
        let words = sheet.inside(index).find_map(|inner| layers[inner].text.as_ref());
        let words = words.map(|words| format!(", which says {:?}", shorten(words, 40))).unwrap_or_default();
        let hit =
            Hit::about(&layer.id, format!("the page has nothing for the design's component {name:?}{words}"));
        let hit = hit.related(sheet.anchor_of(index).map(|anchor| &anchor.twin.element)).group(&name);
        let hit =
            hit.expected(format!("an element with {name:?} as its data-testid, aria-label, id or class"));
        hit.data("node", layer.id.as_str()).data("name", name)
    };
    (0..layers.len())
        .filter(|&index| is_missing(index) && !sheet.around(index).any(is_missing))
        .map(hit)
        .collect()
}

pub(super) fn says_other(pair: Pair) -> bool {
    let plain = |letter| match letter {
        '‘' | '’' => '\'',
        '“' | '”' => '"',
        other => other,
    };
    let letters =
        |text: &str| text.chars().filter(|letter| !letter.is_whitespace()).map(plain).collect::<String>();
    pair.layer.text.as_ref().is_some_and(|drawn| letters(drawn) != letters(&pair.twin.text))
}

fn text(pair: Pair) -> Option<Hit> {
    let tidy = |text: &str| shorten(&text.split_whitespace().collect::<Vec<_>>().join(" "), 200);
    let (expected, actual) =
        (tidy(pair.layer.text.as_ref().filter(|_| says_other(pair))?), tidy(&pair.twin.text));
    let message = format!(
        "the page says {:?} where the design says {:?}",
        shorten(&actual, 80),
        shorten(&expected, 80)
    );
    let hit = Hit { message, ..pair.says(String::new()) }.group(&expected).expected(&expected);
    Some(hit.data("expected", expected).data("actual", actual))
}

pub(super) fn type_mismatches(pair: Pair) -> Vec<Mismatch> {
    let Some((drawn, built)) = pair.layer.look.font.as_ref().zip(pair.twin.look.font.as_ref()) else {
        return Vec::new();
    };
    let length = |field, property, expected: Option<f64>, actual: Option<f64>, tolerance| {
        Mismatch::of_length(field, property, expected?, actual?, tolerance)
    };
    let size = length("fontSize", "font-size", drawn.size, built.size, FONT_SIZE_TOLERANCE_PX);
    // A line height that is a multiple of a wrong size is not wrong itself.
    let ratios = [drawn, built].map(|font| Some(font.line_height? / font.size?));
    let follows_size = size.is_some()
        && ratios[0].zip(ratios[1]).is_some_and(|(one, two)| (one - two).abs() < LINE_HEIGHT_RATIO_TOLERANCE);
    let weights =
        drawn.weight.zip(built.weight).filter(|(one, two)| (one - two).abs() >= MIN_WEIGHT_DIFFERENCE);
    let slant = |is_italic| if is_italic { "italic" } else { "normal" };
    let families = drawn.family.as_deref().zip(built.family.as_deref());
    let families = families.map(|(drawn, list)| (drawn, list.split(',').next().unwrap_or(list)));
    let mismatches = [
        size,
        weights.map(|(expected, actual)| Mismatch::of("fontWeight", "font-weight", expected, actual)),
        length("lineHeight", "line-height", drawn.line_height, built.line_height, LINE_HEIGHT_TOLERANCE_PX)
            .filter(|_| !follows_size),
        (families.filter(|(drawn, built)| !is_same_family(drawn, built))).map(|(expected, actual)| {
            Mismatch::of("fontFamily", "font-family", format!("{expected:?}"), actual)
        }),
        length(
            "letterSpacing",
            "letter-spacing",
            drawn.letter_spacing,
            built.letter_spacing,
            LETTER_SPACING_TOLERANCE_PX,
        ),
        (drawn.is_italic != built.is_italic)
            .then(|| Mismatch::of("fontStyle", "font-style", slant(drawn.is_italic), slant(built.is_italic))),
    ];
    mismatches.into_iter().flatten().collect()
}

/// Next.js serves Inter as `__Inter_e8ce0c`, and Fontsource as `Inter Variable`.
fn is_same_family(drawn: &str, built: &str) -> bool {
    let built = built.trim_matches(['"', '\'', ' ']);
    let built =
        built.strip_prefix("__").and_then(|hashed| hashed.rsplit_once('_')).map_or(built, |(name, _)| name);
    let bare = |name: &str| {
        let letters: String = name.to_lowercase().chars().filter(|letter| letter.is_alphanumeric()).collect();
        letters.trim_end_matches("variable").trim_end_matches("var").to_owned()
    };
    let is_system = ["systemui", "applesystem", "uisansserif"].contains(&bare(built).as_str());
    bare(drawn) == bare(built)
        || (is_system && ["sfpro", "segoeui", "roboto"].iter().any(|own| bare(drawn).starts_with(own)))
}

#[cfg(test)]
mod tests {
    use super::is_same_family;

    #[test]
    fn a_renamed_family_is_the_same_and_a_relative_is_not() {
        for built in ["\"Open Sans\"", "__Open_Sans_e8ce0c", "'Open Sans Variable'"] {
            assert!(is_same_family("Open Sans", built), "{built}");
        }
        assert!(is_same_family("SF Pro Text", "-apple-system"));
        assert!(!is_same_family("Roboto", "Roboto Mono") && !is_same_family("Inter", "system-ui"));
    }
}
