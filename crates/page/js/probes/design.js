// How the elements that stand for a design's layers look.

import { copyArea, grown, heightOf, unite, widthOf } from "../core/area.js";
import { alphaOf, toRgba } from "../core/color.js";
import { describe, inTopPage } from "../core/describe.js";
import { selectRun } from "../core/lines.js";
import { scene } from "../core/scene.js";
import { hasBackground, px } from "../core/style.js";
import { matches } from "../core/unshadowed.js";
import { readSheets } from "../styles/sheets.js";
import { fieldWords, pairLayers, runsFor, slugOf } from "./twins.js";

/** @import { Area } from "../core/area.js" */
/** @import { Box, Run } from "../core/box.js" */
/** @import { DrawnLayer } from "./twins.js" */

const EDGES = ["top", "right", "bottom", "left"];
const CORNERS = ["top-left", "top-right", "bottom-right", "bottom-left"];

/** @type {(computed: CSSStyleDeclaration, names: string[], pattern: string) => string[]} */
const valuesAround = (computed, names, pattern) =>
  names.map((name) => computed.getPropertyValue(pattern.replace("*", name)));

/** @param {CSSStyleDeclaration} computed */
function shadowsOf({ boxShadow }) {
  const shadows = [...boxShadow.matchAll(/(\w+\([^)]*\))((?: -?[\d.e+-]+px){4})( inset)?/g)].map((parts) => {
    const [x, y, blur, spread] = parts[2].trim().split(" ").map(px);
    return { x, y, blur, spread, color: toRgba(parts[1]), is_inset: Boolean(parts[3]) };
  });
  return shadows.filter(({ x, y, blur, spread, color }) => color[3] > 0 && (x || y || blur || spread));
}

/**
 * A stroke may be built as a border, an outline or a shadow without blur.
 * @param {CSSStyleDeclaration} computed
 */
function edgingOf(computed) {
  const colors = valuesAround(computed, EDGES, "border-*-color");
  const widths = valuesAround(computed, EDGES, "border-*-width").map((own, at) => (alphaOf(colors[at]) ? px(own) : 0));
  const shadows = shadowsOf(computed);
  const ring = shadows.find(({ x, y, blur }) => !x && !y && !blur);
  if (widths.some(Boolean)) {
    return { stroke_widths: widths, stroke_color: toRgba(colors[widths.findIndex(Boolean)]), shadows };
  }
  if (ring) {
    const others = shadows.filter((shadow) => shadow !== ring);
    return { stroke_widths: widths.fill(ring.spread), stroke_color: ring.color, shadows: others };
  }
  const outline = /none|auto/.test(computed.outlineStyle) ? 0 : px(computed.outlineWidth);
  return { stroke_widths: widths.fill(outline), stroke_color: outline ? toRgba(computed.outlineColor) : null, shadows };
}

/**
 * A name is often on a wrapper, and the paint on its only child.
 * @type {(box: Box) => Box}
 */
function painterIn(box) {
  const [child, { stroke_color: stroke, shadows }] = [box.children[0], edgingOf(box.computed)];
  const isBare = !hasBackground(box.style) && !stroke && shadows.length === 0;
  const isAsLarge = (/** @type {Area} */ own) =>
    Math.abs(widthOf(own) - widthOf(box.rect)) + Math.abs(heightOf(own) - heightOf(box.rect)) < 1;
  return isBare && box.children.length === 1 && isAsLarge(child.rect) ? painterIn(child) : box;
}

/**
 * None over a picture.
 * @type {(box: Box | null) => number[] | null}
 */
function paintBehind(box) {
  if (!box) return [255, 255, 255, 1];
  if (box.style.hasImage) return null;
  const [red, green, blue, alpha] = toRgba(box.style.background);
  const below = alpha < 1 ? paintBehind(box.parent) : [0, 0, 0];
  return below && [...[red, green, blue].map((own, at) => own * alpha + below[at] * (1 - alpha)), 1];
}

/** @type {(run: Run) => Area[]} */
function lineBoxesOf(run) {
  const lineHeight = px(run.owner.computed.lineHeight);
  const rects = [...selectRun(run, document.createRange()).getClientRects()];
  return rects.map((rect) => grown(copyArea(rect), 0, lineHeight ? (lineHeight - rect.height) / 2 : 0));
}

/** @type {(run: Run) => string} */
function shownWords({ node, owner }) {
  const transform = owner.computed.textTransform;
  if (transform === "capitalize") return node.data.replace(/(?<=^|\s)\p{L}/gu, (letter) => letter.toUpperCase());
  if (transform === "lowercase") return node.data.toLowerCase();
  return transform === "uppercase" ? node.data.toUpperCase() : node.data;
}

/** @type {(box: Box, text: string) => object} */
function textTwin(box, text) {
  const [runs, inField] = [runsFor(box, text), fieldWords(box)];
  const owner = runs[0]?.owner ?? box;
  const isPlaceholder = inField !== "" && matches(owner.element, ":placeholder-shown");
  const computed = isPlaceholder ? getComputedStyle(owner.element, "::placeholder") : owner.computed;
  const lines = runs.flatMap(lineBoxesOf);
  const font = {
    family: computed.fontFamily,
    size: px(computed.fontSize),
    weight: px(computed.fontWeight),
    is_italic: computed.fontStyle !== "normal",
    line_height: px(computed.lineHeight) || (lines.length > 0 ? heightOf(lines[0]) : null),
    letter_spacing: px(computed.letterSpacing),
  };
  const fill = toRgba(computed.getPropertyValue("-webkit-text-fill-color") || computed.color);
  const none = [0, 0, 0, 0];
  return {
    element: describe(owner.element, box.rect),
    look: { fill: fill[3] > 0 ? fill : null, opacity: box.style.opacity, radii: none, stroke_widths: none, font },
    backdrop: paintBehind(owner),
    text: (inField || runs.map(shownWords).join("")).toWellFormed(),
    text_bounds: lines.length > 0 ? inTopPage(lines.reduce(unite)) : null,
  };
}

/** @type {(box: Box, painter: Box) => object} */
function boxTwin(box, painter) {
  const { computed, rect, style } = painter;
  const side = Math.min(widthOf(rect), heightOf(rect));
  const radiusOf = (/** @type {string} */ value) => (value.includes("%") ? (px(value) * side) / 100 : px(value));
  const edging = edgingOf(computed);
  return {
    element: describe(painter.element),
    look: {
      ...edging,
      shadows: computed.filter.includes("drop-shadow") ? null : edging.shadows,
      fill: style.hasImage ? null : toRgba(style.background),
      opacity: box === painter ? style.opacity : style.opacity * box.style.opacity,
      radii: valuesAround(computed, CORNERS, "border-*-radius").map(radiusOf),
    },
    backdrop: paintBehind(painter.parent),
  };
}

/** @type {(box: Box, by: string) => object} */
function spacingTwin({ computed, style }, by) {
  const gapOf = (/** @type {string} */ gap) => (/flex|grid/.test(style.display) && gap !== "normal" ? px(gap) : null);
  return {
    by,
    padding: valuesAround(computed, EDGES, "padding-*").map(px),
    border: valuesAround(computed, EDGES, "border-*-width").map(px),
    gaps: [gapOf(computed.columnGap), gapOf(computed.rowGap)],
    text: "",
  };
}

/** @type {(tokens: string[]) => (object | null)[]} */
function variablesFor(tokens) {
  const [root, computed] = [document.documentElement, getComputedStyle(document.documentElement)];
  const declared = tokens.length > 0 ? [root.style, ...readSheets().rules.map(({ style }) => style)] : [];
  const names = [...new Set(declared.flatMap((style) => [...style]).filter((name) => name.startsWith("--")))];
  const colors = names.filter((name) => CSS.supports("color", computed.getPropertyValue(name)));
  return tokens.map(slugOf).map((slug) => {
    const name = colors.find((own) => slugOf(own) === slug) ?? colors.find((own) => slugOf(own) === `color-${slug}`);
    return name ? { name, color: toRgba(computed.getPropertyValue(name).trim()), element: describe(root) } : null;
  });
}

/** @type {(layers: DrawnLayer[], tokens: string[]) => object} */
export function counterparts(layers, tokens) {
  const body = scene().byElement.get(document.body) ?? scene().boxes[0];
  const twins = pairLayers(layers).map((pairing, index) => {
    if (!pairing) return index === 0 && body ? { ...spacingTwin(body, "page"), ...boxTwin(body, body) } : null;
    const [{ box, by }, { kind, text }] = [pairing, layers[index]];
    if (kind === "text") return { ...spacingTwin(box, by), ...textTwin(box, text ?? "") };
    const painter = kind === "group" ? box : painterIn(box);
    return { ...spacingTwin(painter, by), ...boxTwin(box, painter) };
  });
  return { twins, variables: variablesFor(tokens) };
}
