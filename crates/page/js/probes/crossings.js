// The features of content beyond an edge, and of the boxes that carry it there.

import { beyond, encloses, hasRoom, intersect, isHorizontal, viewportArea } from "../core/area.js";
import { declaredValues } from "../core/declared.js";
import { describeInScene, speakerFor } from "../core/describe.js";
import { controllerOf, isAnimated } from "../core/layering.js";
import { fontSizeOf, isSlanted } from "../core/lines.js";
import { lookUp, perPass, perScene } from "../core/memo.js";
import { pseudosOf } from "../core/pseudo.js";
import { clips, isOutOfFlow, px, scrolls } from "../core/style.js";
import { closest } from "../core/unshadowed.js";
import { extentOf, markupLabels, stageOf } from "./edges.js";

/** @import { ContentKind, ContentStyle, Crossing, Cues, Displacement, Inset, SeriesItem, Side, Truncation } from "../artifacts.js" */
/** @import { Area } from "../core/area.js" */
/** @import { Box } from "../core/box.js" */

/**
 * @typedef {object} Overrun
 * @property {Box} content
 * @property {ContentKind} kind
 * @property {Area | null} face What shows of content that is no text.
 * @property {Box | null} clipper None for the edge of the page.
 * @property {Area} edges
 * @property {Side} side
 * @property {number} px
 * @property {boolean} whole
 */

/** Boxes that share out a width differ by its rounding. */
const SAME_SIZE_PX = 2;
const MIN_ITEMS_OF_A_ROW = 3;
/** @type {Record<Side, Side>} */
const OPPOSITE = { left: "right", right: "left", top: "bottom", bottom: "top" };

/** @type {(overrun: Overrun, edge: number, cues: Cues) => Crossing} */
export function crossingOf(overrun, edge, cues) {
  const { content, kind, face, clipper, side, whole } = overrun;
  const between = content.lineage(clipper);
  return {
    edge,
    content: describeInScene(speakerFor(content.element)),
    carrier: describeInScene(carrierOf(overrun).element),
    kind,
    size: face ? extentOf(face, side).along : 0,
    px: overrun.px,
    whole,
    truncation: truncationOf(overrun),
    style: styleOf(content),
    is_moving: between.some(isAnimated) || clipper?.element.localName === "marquee",
    in_table: between.some(({ style }) => style.display === "table"),
    is_aligned_out: isAlignedOut(overrun),
    labels: markupLabels(between, cues),
    branch: between.at(-1)?.index ?? null,
    series_item: seriesItemOf(overrun, between),
    displacements: whole ? between.flatMap((box) => displacementOf(box, overrun) ?? []) : [],
  };
}

/**
 * Whether it is before the start of a box because that is too small for what it centres, or what it scrolls from the end.
 * @type {(overrun: Overrun) => boolean}
 */
export function isAlignedOut({ content, clipper, side }) {
  const lineage = content.lineage(clipper);
  const isStart = (/** @type {Box} */ { computed }) =>
    side === "top" || side === (computed.direction === "rtl" ? "right" : "left");
  const scrollsThere =
    clipper !== null && scrolls(isHorizontal(side) ? clipper.style.overflowX : clipper.style.overflowY);
  const isPushed = (/** @type {Box} */ item) => {
    const holder = isOutOfFlow(item.style) ? item.container : item.parent?.block;
    const frame = holder?.rect ?? viewportArea();
    const [before, after] = [side, OPPOSITE[side]].map((one) => beyond(item.rect, frame, one));
    if (before <= 1 || !isStart(holder ?? item)) return false;
    if (isOutOfFlow(item.style)) return item.style.transformed && Math.abs(before - after) <= SAME_SIZE_PX;
    const alignment = holder && !item.style.transformed ? alignmentOf(holder, side) : "";
    return /^(unsafe )?center$/.test(alignment) || (scrollsThere && /^(flex-)?end$/.test(alignment));
  };
  const at = lineage.findLastIndex(isPushed);
  // What is moved by itself, inside that box or with it, was put there.
  const isMoved = (/** @type {Box} */ { style, computed }, /** @type {number} */ index) =>
    (index < at && isOutOfFlow(style)) ||
    (index !== at && style.transformed) ||
    px(computed.getPropertyValue(`margin-${side}`)) < 0;
  return at >= 0 && !lineage.some(isMoved) && lineage.slice(at).every((box) => hasRoom(box.parent?.rect ?? box.rect));
}

/** @type {(holder: Box, side: Side) => string} */
function alignmentOf({ style, computed }, side) {
  if (style.display.includes("grid")) {
    const [tracks, items] = isHorizontal(side)
      ? [computed.justifyContent, computed.justifyItems]
      : [computed.alignContent, computed.alignItems];
    return tracks === "normal" ? items : tracks;
  }
  if (!style.display.includes("flex") || computed.flexFlow.includes("reverse")) return "";
  return computed.flexDirection.startsWith("row") === isHorizontal(side)
    ? computed.justifyContent
    : computed.alignItems;
}

/** @type {(overrun: Overrun) => Box} */
export function carrierOf({ content, clipper, edges, side }) {
  const lineage = content
    .lineage(clipper)
    .filter(({ parent }) => parent && parent.element !== document.documentElement);
  const carrier = lineage.findLast((box) => beyond(box.rect, edges, side) > 1) ?? content;
  const row = carrier.parent?.block;
  const isItem = /flex|grid/.test(row?.style.display ?? "") || carrier.style.display.startsWith("inline");
  const isBeside = (/** @type {Box} */ { rect }) => rect.top < carrier.rect.bottom && carrier.rect.top < rect.bottom;
  const isOneOfRow =
    row &&
    row !== clipper &&
    isItem &&
    row.element !== document.body &&
    row.children.filter(isBeside).length >= MIN_ITEMS_OF_A_ROW;
  return isOneOfRow && carrier.style.position !== "fixed" ? row : carrier;
}

/** @type {(overrun: Overrun) => Truncation | null} */
export function truncationOf({ content, clipper, side }) {
  if (!clipper) return null;
  if (isHorizontal(side)) return showsEllipsis(clipper, content) ? "ellipsis" : null;
  return isClamped(clipper, content) ? "line_clamp" : null;
}

/**
 * The browser draws an ellipsis only at the end of the clipping block's own lines.
 * @type {(clipper: Box, content: Box) => boolean}
 */
function showsEllipsis(clipper, content) {
  if (clipper.computed.textOverflow === "clip" || /flex|grid/.test(clipper.style.display)) return false;
  return content.lineage(clipper).every(({ style }) => style.inline || style.display.startsWith("inline"));
}

/**
 * A clamp that clips its own lines draws nothing where a box further out cuts what is left.
 * @type {(clipper: Box, content: Box) => boolean}
 */
function isClamped(clipper, content) {
  const clamps = (/** @type {Box} */ { computed }) => px(computed.getPropertyValue("-webkit-line-clamp")) > 0;
  const drawsEllipsis = pseudosOf(clipper).some(({ computed }) => /…|\.\.\./.test(computed.content));
  return drawsEllipsis || clamps(clipper) || content.lineage(clipper).some((box) => clamps(box) && !clips(box.style));
}

/** @type {(box: Box) => ContentStyle} */
const styleOf = (box) => ({
  is_inert: box.inert,
  // So are the parts of a picture that is made of boxes, such as the digits of a counter.
  aria_hidden: box.ariaHidden || closest(box.element, "[role=img]:not(svg)") !== null,
  opacity: box.opacity,
  font_px: fontSizeOf(box),
  is_slanted: isSlanted(box),
  is_right_to_left: box.computed.direction === "rtl",
  text_indent: px(box.block.computed.textIndent),
  has_border: box.computed.borderStyle !== "none",
});

/** @type {(overrun: Overrun, between: Box[]) => SeriesItem | null} */
function seriesItemOf({ clipper, side }, between) {
  const [start, end] = /** @type {[Side, Side]} */ (isHorizontal(side) ? ["left", "right"] : ["top", "bottom"]);
  const item = between.findLast(({ style, parent, rect }) => {
    const size = rect[end] - rect[start];
    const isInLine = (/** @type {Box} */ { rect: other }) =>
      Math.abs(other[end] - other[start] - size) < SAME_SIZE_PX &&
      Math.abs(other[start] - rect[start]) >= size - SAME_SIZE_PX;
    return !style.inline && parent?.children.some(isInLine);
  });
  if (!item) return null;
  const track = item.lineage(clipper);
  return {
    size: extentOf(item.rect, side),
    is_on_stage: encloses(stageOf(clipper), item.rect),
    is_transformed: track.some(({ style }) => style.transformed),
    track_transitions: [...new Set(track.slice(1).map(({ computed }) => computed.transitionProperty))].join(", "),
  };
}

/** @type {(box: Box) => Map<Side, number>} */
const marginsOf = perPass(() => new Map());

/** @type {(box: Box, overrun: Overrun) => Displacement | null} */
function displacementOf(box, overrun) {
  const [{ style, computed, rect }, { side }] = [box, overrun];
  const margin = lookUp(marginsOf(box), side, () => px(computed.getPropertyValue(`margin-${side}`)));
  const isPlaced = isOutOfFlow(style) || (style.position === "relative" && px(computed.left) + px(computed.top) !== 0);
  const fillsWrapper =
    style.position === "absolute" &&
    box.container !== null &&
    box.container !== overrun.clipper &&
    encloses(box.container.rect, rect);
  if (!style.transformed && (!isPlaced || (fillsWrapper && /embed|player/.test(overrun.kind))) && margin >= 0)
    return null;
  return {
    size: extentOf(rect, side).along,
    margin,
    ...(style.transformed ? transformOf(computed, side) : { shift: 0, is_scaled_or_turned: false }),
    inset: isPlaced ? insetOf(box, overrun) : null,
  };
}

/** @type {(computed: CSSStyleDeclaration, side: Side) => Pick<Displacement, "shift" | "is_scaled_or_turned">} */
function transformOf(computed, side) {
  const { a, d, e, f } = new DOMMatrix(computed.transform);
  const [x, y = "0"] = computed.translate.split(" ");
  const shift = isHorizontal(side) ? e + px(x) : f + px(y);
  return {
    shift: computed.translate.includes("calc") ? null : side === "left" || side === "top" ? -shift : shift,
    is_scaled_or_turned: a !== 1 || d !== 1 || computed.scale !== "none" || computed.rotate !== "none",
  };
}

/** @type {(box: Box) => string} */
const declaredLeft = perScene(({ element }) => declaredValues(element, ["left"])[0]);

/** @type {(box: Box, overrun: Overrun) => Inset} */
function insetOf(box, { edges, side }) {
  const { element, style, computed, rect } = box;
  const left = side === "right" ? declaredLeft(box) : "";
  return {
    is_fixed: style.position === "fixed",
    is_partly_shown: hasRoom(intersect(rect, edges)),
    has_transition: px(computed.transitionDuration) > 0,
    has_opener: controllerOf(element) !== null,
    gap: beyond(rect, edges, side) - extentOf(rect, side).along,
    left_in_viewports: left.endsWith("px") ? px(left) / innerWidth : null,
  };
}
