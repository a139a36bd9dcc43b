//! Reads the nodes of Figma's REST API as a design.

use pageglass_model::color::Rgba;
use pageglass_model::design::{Design, Font, Layer, LayerKind, Look, Shadow, Sizing, Stack, Token};
use pageglass_model::text::{listed, shorten};
use pageglass_model::{Failure, Rect};
use serde_json::Value;

const MAX_LAYERS: usize = 5000;
const VECTORS: [&str; 7] =
    ["VECTOR", "BOOLEAN_OPERATION", "STAR", "LINE", "REGULAR_POLYGON", "SLICE", "TEXT_PATH"];
const CLEAR: Rgba = Rgba([0.0; 4]);

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn shown(value: &Value) -> impl DoubleEndedIterator<Item = &Value> {
    list(value).iter().filter(|one| one["visible"] != false && one["isMask"] != true && one["opacity"] != 0.0)
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or(0.0)
}

fn find<'a>(node: &'a Value, id: &str) -> Option<&'a Value> {
    if node["id"] == id {
        Some(node)
    } else {
        list(&node["children"]).iter().find_map(|child| find(child, id))
    }
}

/// The outermost nodes that have a box. A document and its pages have none.
fn frames(node: &Value) -> Vec<&Value> {
    let is_frame = node["absoluteBoundingBox"].is_object() && node["type"] != "SECTION";
    if is_frame { vec![node] } else { shown(&node["children"]).flat_map(frames).collect() }
}

/// From a reply for some nodes, a whole file, or one node by itself.
pub fn design_of(saved: &Value, id: Option<&str>) -> Result<Design, Failure> {
    let files: Vec<&Value> = saved["nodes"].as_object().map_or(vec![saved], |nodes| nodes.values().collect());
    let candidates = files.into_iter().flat_map(|file| {
        let document = file.get("document").unwrap_or(file);
        let named = id.map_or(Some(document), |id| find(document, id));
        named.map(frames).unwrap_or_default().into_iter().map(move |frame| (frame, &file["styles"]))
    });
    match &candidates.collect::<Vec<_>>()[..] {
        [(frame, styles)] => {
            let mut reader = Reader { design: Design::default(), corner: box_of(frame), styles };
            reader.add(frame, None);
            match reader.design.layers.len() {
                ..=MAX_LAYERS => Ok(reader.design),
                _ => Err(Failure::new(
                    format!("the frame has over {MAX_LAYERS} layers"),
                    "Compare it one section at a time.",
                )),
            }
        }
        [] => Err(Failure::new(
            id.map_or("the Figma export has no frame".into(), |id| {
                format!("the Figma export has no frame {id}")
            }),
            "Give what Figma's API answers to GET /v1/files/KEY/nodes?ids=NODE, and the node's id.",
        )),
        several => {
            let name = |(frame, _): &(&Value, _)| {
                format!("{} ({})", text_of(&frame["id"]), shorten(&text_of(&frame["name"]), 30))
            };
            let names: Vec<String> = several.iter().take(8).map(name).collect();
            Err(Failure::new(
                format!("that is {} frames", several.len()),
                format!("Choose one with --node, among {}.", listed(&names)),
            ))
        }
    }
}

struct Reader<'a> {
    design: Design,
    corner: Rect,
    styles: &'a Value,
}

impl Reader<'_> {
    fn add(&mut self, node: &Value, parent: Option<usize>) {
        self.add_tokens(node);
        if parent.is_some() && (is_vector(node) || !node["absoluteBoundingBox"].is_object()) {
            return;
        }
        let (mut children, mut look) = (shown(&node["children"]).collect::<Vec<_>>(), look_of(node));
        let is_icon = parent.is_some() && !children.is_empty() && is_drawing(node);
        // Without auto layout, a card is often a group whose lowest rectangle is its background.
        let is_background =
            |lowest: &&&Value| lowest["type"] == "RECTANGLE" && box_of(lowest) == box_of(node);
        if let Some(background) =
            children.first().filter(is_background).filter(|_| !is_painted(&look) && children.len() > 1)
        {
            self.add_tokens(background);
            look = Look { opacity: look.opacity, ..look_of(children.remove(0)) };
        }
        let kind = match node["type"].as_str() {
            Some("TEXT") if text_of(&node["characters"]).trim().is_empty() => return,
            Some("TEXT") => LayerKind::Text,
            _ if is_icon && !is_painted(&look) => LayerKind::Icon,
            Some("INSTANCE" | "COMPONENT") => LayerKind::Component,
            _ if is_painted(&look) => LayerKind::Shape,
            _ => LayerKind::Group,
        };
        let index = self.design.layers.len();
        self.design.layers.push(Layer {
            id: node["id"].as_str().map_or(index.to_string(), str::to_owned),
            name: text_of(&node["name"]),
            kind,
            parent,
            bounds: box_of(node).moved(-self.corner.x, -self.corner.y),
            sizing: ["layoutSizingHorizontal", "layoutSizingVertical"].map(|key| match node[key].as_str() {
                Some("FIXED") => Sizing::Fixed,
                Some("HUG") => Sizing::Content,
                Some("FILL") => Sizing::Parent,
                _ => Sizing::Unknown,
            }),
            is_absolute: node["layoutPositioning"] == "ABSOLUTE",
            text: (kind == LayerKind::Text).then(|| words_of(node)),
            look,
            stack: stack_of(node),
        });
        children.into_iter().filter(|_| !is_icon).for_each(|child| self.add(child, Some(index)));
    }

    /// A reply names its colour styles, and only the nodes that use one have its value.
    fn add_tokens(&mut self, node: &Value) {
        for (keys, paints) in [(["fill", "fills"], "fills"), (["stroke", "strokes"], "strokes")] {
            let style = keys.iter().find_map(|key| node["styles"][key].as_str());
            let name = style.and_then(|style| self.styles[style]["name"].as_str());
            if let Some((name, color)) = name.zip(color_of(&node[paints]))
                && self.design.tokens.iter().all(|token| token.name != name)
            {
                self.design.tokens.push(Token { name: name.into(), color });
            }
        }
    }
}

fn text_of(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

fn box_of(node: &Value) -> Rect {
    let [x, y, width, height] =
        ["x", "y", "width", "height"].map(|key| number(&node["absoluteBoundingBox"][key]));
    Rect::new(x, y, width, height)
}

fn is_vector(node: &Value) -> bool {
    VECTORS.iter().any(|kind| node["type"] == *kind)
}

fn is_drawing(node: &Value) -> bool {
    let is_group_of_them = |own: &Value| own["type"] == "GROUP" && is_drawing(own);
    let is_stroke = |own: &Value| is_vector(own) || is_group_of_them(own);
    shown(&node["children"]).any(is_stroke)
        && shown(&node["children"])
            .all(|own| is_stroke(own) || own["type"] == "ELLIPSE" || own["type"] == "RECTANGLE")
}

fn is_painted(look: &Look) -> bool {
    look.fill != Some(CLEAR)
        || look.stroke_color.is_some()
        || look.shadows.as_ref().is_some_and(|all| !all.is_empty())
}

fn rgba(color: &Value) -> Rgba {
    let [red, green, blue] = ["r", "g", "b"].map(|key| (number(&color[key]) * 255.0).round());
    Rgba([red, green, blue, color["a"].as_f64().unwrap_or(1.0)])
}

/// The last paint is on top. None if any is a picture or a gradient.
fn color_of(paints: &Value) -> Option<Rgba> {
    shown(paints).try_fold(CLEAR, |below, paint| {
        let own = (paint["type"] == "SOLID")
            .then(|| rgba(&paint["color"]).faded(paint["opacity"].as_f64().unwrap_or(1.0)))?;
        Some(if below == CLEAR { own } else { own.over(below) })
    })
}

/// A text layer is judged by its first letter, as its element is.
fn first_style<'a>(node: &'a Value, key: &str) -> &'a Value {
    let own = &node["styleOverrideTable"][node["characterStyleOverrides"][0].to_string()][key];
    if own.is_null() { &node["style"][key] } else { own }
}

fn look_of(node: &Value) -> Look {
    let bounds = box_of(node);
    let radius = if node["type"] == "ELLIPSE" {
        bounds.width.min(bounds.height) / 2.0
    } else {
        number(&node["cornerRadius"])
    };
    let width = |side: &str| {
        node["individualStrokeWeights"][side].as_f64().or(node["strokeWeight"].as_f64()).unwrap_or(1.0)
    };
    let stroke = color_of(&node["strokes"]);
    let shadow = |effect: &Value| {
        let is_inset = effect["type"] == "INNER_SHADOW";
        let [x, y, blur, spread] =
            [&effect["offset"]["x"], &effect["offset"]["y"], &effect["radius"], &effect["spread"]]
                .map(number);
        (is_inset || effect["type"] == "DROP_SHADOW").then(|| Shadow {
            x,
            y,
            blur,
            spread,
            color: rgba(&effect["color"]),
            is_inset,
        })
    };
    let is_text = node["type"] == "TEXT";
    let fills = Some(first_style(node, "fills")).filter(|own| own.is_array()).unwrap_or(&node["fills"]);
    Look {
        fill: color_of(fills).filter(|fill| !is_text || *fill != CLEAR),
        opacity: node["opacity"].as_f64().unwrap_or(1.0),
        radii: [0, 1, 2, 3].map(|corner| node["rectangleCornerRadii"][corner].as_f64().unwrap_or(radius)),
        stroke_widths: if stroke == Some(CLEAR) {
            [0.0; 4]
        } else {
            ["top", "right", "bottom", "left"].map(width)
        },
        stroke_color: stroke.filter(|color| *color != CLEAR),
        shadows: Some(shown(&node["effects"]).rev().filter_map(shadow).collect()),
        font: is_text.then(|| Font {
            family: first_style(node, "fontFamily").as_str().map(str::to_owned),
            size: first_style(node, "fontSize").as_f64(),
            weight: first_style(node, "fontWeight").as_f64(),
            is_italic: *first_style(node, "italic") == true,
            line_height: first_style(node, "lineHeightPx")
                .as_f64()
                .filter(|_| *first_style(node, "lineHeightUnit") != "INTRINSIC_%"),
            letter_spacing: first_style(node, "letterSpacing").as_f64(),
        }),
    }
}

fn words_of(node: &Value) -> String {
    let words = text_of(&node["characters"]);
    let capital = |word: &str| {
        word.chars().take(1).flat_map(char::to_uppercase).chain(word.chars().skip(1)).collect::<String>()
    };
    match node["style"]["textCase"].as_str() {
        Some("UPPER") => words.to_uppercase(),
        Some("LOWER") => words.to_lowercase(),
        Some("TITLE") => words.split_inclusive(char::is_whitespace).map(capital).collect(),
        _ => words,
    }
}

fn stack_of(node: &Value) -> Option<Stack> {
    let mode = node["layoutMode"].as_str().filter(|mode| *mode != "NONE")?;
    let is_spaced = mode != "GRID" && node["primaryAxisAlignItems"] != "SPACE_BETWEEN";
    Some(Stack {
        axis: usize::from(mode == "VERTICAL"),
        gap: is_spaced.then(|| number(&node["itemSpacing"])),
        padding: ["paddingTop", "paddingRight", "paddingBottom", "paddingLeft"].map(|key| number(&node[key])),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_layer_without_opacity_is_not_shown_however_its_zero_is_written() {
        let layers = r#"[{"opacity": 0.0}, {"opacity": 0}, {"opacity": 0.5, "id": "a"}, {"id": "b"}]"#;
        let layers = serde_json::from_str(layers).unwrap();
        assert_eq!(Vec::from_iter(shown(&layers).map(|layer| &layer["id"])), ["a", "b"]);
    }
}
