//! A page that is built as its design is drawn, but for one thing.

use std::sync::Arc;

use pageglass_model::artifact::{Element, Handle};
use pageglass_model::color::Rgba;
use pageglass_model::design::{
    Counterparts, Design, Font, Layer, LayerKind, Look, Opinion, Shadow, Sizing, Stack, Token, Twin, Variable,
};
use pageglass_model::{Artifact, Rect, Settings};

use super::{Case, case, case_with, element, some_or_none};

const CARD: usize = 1;
const TITLE: usize = 2;
const BADGE: usize = 3;

fn blue(red: f64) -> Rgba {
    Rgba([red, 0.0, 255.0, 1.0])
}

/// A frame with a card in it, which stacks a title and a badge.
fn design() -> Design {
    let plain = Look { opacity: 1.0, ..Look::default() };
    let layer = |name: &str, kind, parent, bounds, look| Layer {
        id: name.into(),
        name: name.into(),
        kind,
        parent,
        bounds,
        look,
        sizing: [Sizing::Fixed; 2],
        ..Layer::default()
    };
    let card = Look {
        fill: Some(blue(0.0)),
        radii: [8.0; 4],
        stroke_widths: [1.0; 4],
        stroke_color: Some(Rgba([0.0, 0.0, 0.0, 1.0])),
        shadows: Some(vec![Shadow {
            x: 0.0,
            y: 4.0,
            blur: 12.0,
            spread: 0.0,
            color: blue(0.0),
            is_inset: false,
        }]),
        ..plain.clone()
    };
    let title = Look { font: Some(Font { size: Some(18.0), ..Font::default() }), ..plain.clone() };
    let layers = vec![
        layer("frame", LayerKind::Group, None, Rect::new(0.0, 0.0, 375.0, 812.0), plain.clone()),
        Layer {
            stack: Some(Stack { axis: 1, gap: Some(8.0), padding: [16.0; 4] }),
            ..layer("card", LayerKind::Shape, Some(0), Rect::new(0.0, 0.0, 300.0, 104.0), card)
        },
        Layer {
            text: Some("Ann's plan".into()),
            ..layer("title", LayerKind::Text, Some(CARD), Rect::new(16.0, 16.0, 100.0, 24.0), title)
        },
        layer("badge", LayerKind::Component, Some(CARD), Rect::new(16.0, 48.0, 40.0, 40.0), plain),
    ];
    Design { layers, tokens: vec![Token { name: "Brand".into(), color: blue(0.0) }] }
}

fn built_as(design: &Design) -> Counterparts {
    let twin = |(node, layer): (u32, &Layer)| {
        Some(Twin {
            element: Element {
                handle: Handle { frame: 0, node },
                bounds: layer.bounds,
                ..element(&layer.name)
            },
            by: "name".into(),
            look: layer.look.clone(),
            backdrop: None,
            padding: layer.stack.map_or([0.0; 4], |stack| stack.padding),
            border: [0.0; 4],
            gaps: [None; 2],
            text: layer.text.clone().unwrap_or_default(),
            text_bounds: None,
        })
    };
    let variable = Variable { name: "--brand".into(), color: blue(0.0), element: element("root") };
    Counterparts { twins: (0..).zip(&design.layers).map(twin).collect(), variables: vec![Some(variable)] }
}

fn of_page<T>(
    rule: &'static str,
    values: [T; 2],
    expected: &'static str,
    edit: impl Fn(&mut Counterparts, T),
) -> Case {
    let settings = Settings { design: Some(Arc::new(design())), ..Settings::default() };
    case_with(&settings, rule, values, expected, |capture, value| {
        let mut built = built_as(&design());
        edit(&mut built, value);
        capture.counterparts = Artifact::Present(built);
    })
}

fn of_twin<T>(
    rule: &'static str,
    layer: usize,
    values: [T; 2],
    expected: &'static str,
    edit: impl Fn(&mut Twin, T),
) -> Case {
    of_page(rule, values, expected, |built, value| edit(built.twins[layer].as_mut().unwrap(), value))
}

pub fn cases() -> Vec<Case> {
    let opinion = Opinion {
        message: "The button is lost.".into(),
        suggestion: "Enlarge it.".into(),
        aspect: "hierarchy".into(),
        is_minor: false,
        named: Some("#buy".into()),
        element: Some(element("buy")),
    };
    vec![
        of_page(
            "design_token_mismatch",
            [4.0, 3.0],
            r##"warning: --brand is #0400ff, and "Brand" in the design is #0000ff"##,
            |built, red| built.variables[0].as_mut().unwrap().color = blue(red),
        ),
        of_page(
            "design_component_missing",
            [BADGE, TITLE],
            r##"warning: the page has nothing for the design's component "badge""##,
            |built, layer| built.twins[layer] = None,
        ),
        of_twin(
            "design_text_mismatch",
            TITLE,
            ["Ann's plans", "Ann’s  plan"],
            r##"warning: the page says "Ann's plans" where the design says "Ann's plan""##,
            |title, text| title.text = text.into(),
        ),
        of_twin(
            "design_typography_mismatch",
            TITLE,
            [19.0, 18.5],
            r##"warning: #title has font-size 19px, and "title" in the design has 18px"##,
            |title, size| title.look.font.as_mut().unwrap().size = Some(size),
        ),
        of_twin(
            "design_color_mismatch",
            CARD,
            [23.0, 22.0],
            r##"warning: #card has background-color #1700ff, and "card" in the design has #0000ff"##,
            |card, red| card.look.fill = Some(blue(red)),
        ),
        of_twin(
            "design_opacity_mismatch",
            CARD,
            [0.89, 0.9],
            r##"warning: #card has opacity 0.89, and "card" in the design has 1"##,
            |card, opacity| card.look.opacity = opacity,
        ),
        of_twin(
            "design_radius_mismatch",
            CARD,
            [10.0, 9.0],
            r##"warning: #card has border-radius 10px, and "card" in the design has 8px"##,
            |card, radius| card.look.radii = [radius; 4],
        ),
        of_twin(
            "design_stroke_mismatch",
            CARD,
            [2.0, 1.5],
            r##"warning: #card has border-width 2px, and "card" in the design has 1px"##,
            |card, width| card.look.stroke_widths = [width; 4],
        ),
        of_twin(
            "design_shadow_mismatch",
            CARD,
            [15.0, 14.0],
            r##"warning: #card has box-shadow 0px 4px 15px 0px #0000ff, and "card" in the design has 0px 4px 12px 0px #0000ff"##,
            |card, blur| card.look.shadows.as_mut().unwrap()[0].blur = blur,
        ),
        of_twin(
            "design_spacing_mismatch",
            CARD,
            [19.0, 18.0],
            r##"warning: #card has padding 19px, and "card" in the design has 16px"##,
            |card, padding| card.padding = [padding; 4],
        ),
        of_twin(
            "design_gap_mismatch",
            BADGE,
            [3.0, 2.0],
            r##"warning: #card has row-gap 11px, and "card" in the design has 8px"##,
            |badge, lower| badge.element.bounds.y += lower,
        ),
        of_twin(
            "design_bounds_overflow",
            BADGE,
            [46.0, 45.0],
            r##"warning: #badge has width 46px, and "badge" in the design has 40px"##,
            |badge, width| badge.element.bounds.width = width,
        ),
        of_twin(
            "design_position_drift",
            BADGE,
            [21.0, 20.0],
            r##"warning: #badge is 21 px right of where the design has "badge""##,
            |badge, further| badge.element.bounds.x += further,
        ),
        case(
            "vision_observation",
            some_or_none(opinion),
            "warning: The button is lost.",
            |capture, opinions| capture.opinions = opinions,
        ),
    ]
}
