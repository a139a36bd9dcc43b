// The tails and accents of letters, cut off by an edge that their line is within.

import { centreOf, grown, hasRoom, heightOf, intersect, widthOf } from "../../core/area.js";
import { contentClipper, isSeen, paddingArea, reachableInside } from "../../core/clip.js";
import { alphaOf } from "../../core/color.js";
import { glyphsOf, widthOfText } from "../../core/glyphs.js";
import { clippedFill, fontSizeOf, isReadable, linesOf, linesOfRun } from "../../core/lines.js";
import { perScene } from "../../core/memo.js";
import { boxOf, scene } from "../../core/scene.js";
import { hides, px } from "../../core/style.js";

/** @import { Area } from "../../core/area.js" */
/** @import { Box } from "../../core/box.js" */
/** @import { Line } from "../../core/lines.js" */
/** @import { Scene } from "../../core/scene.js" */
/** @import { Pinch } from "../tight-text.js" */

/** No tail or accent is further from the capitals of its line. */
const REACH_EM = 0.35;
/** A block holds all the letters of lines so high, with its padding. */
const ROOMY_LINE_EM = 1.4;
const NORMAL_LINE_EM = 1.15;
const MAX_LINE_LENGTH = 200;
const ROUNDING_PX = 1;

/**
 * The box whose background is all that paints the letters of a block, which so end where it does.
 * @type {(block: Box) => Box | undefined}
 */
function stencilOf(block) {
  const stencil = boxOf(clippedFill(block));
  const isClear = stencil && alphaOf(block.computed.getPropertyValue("-webkit-text-fill-color")) === 0;
  return isClear && !stencil.style.inline ? stencil : undefined;
}

/** @type {(built: Scene) => { block: Box, clipper: Box }[]} */
const clippedBlocks = perScene((built) =>
  built.textBlocks.flatMap((block) => {
    const nearest = contentClipper(block);
    // What is in a scroller moves clear of the edges further out.
    const clipper = stencilOf(block) ?? (nearest && hides(nearest.style.overflowY) ? nearest : null);
    return clipper && block.element instanceof HTMLElement ? [{ block, clipper }] : [];
  }),
);

/** @returns {Pinch[]} */
export const cutLetters = () =>
  clippedBlocks(scene()).flatMap(({ block, clipper }) => {
    const edges = paddingArea(clipper);
    if (!mayTouch(block, edges) || !isSeen(clipper)) return [];
    const pinches = linesOf(block).flatMap((line) => pinchesOf(line, clipper, edges));
    return pinches.sort((one, other) => other.px - one.px).slice(0, 1);
  });

/** @type {(block: Box, edges: Area) => boolean} */
function mayTouch(block, edges) {
  const { rect, computed, element } = block;
  const slack = Math.min(rect.top - edges.top, edges.bottom - rect.bottom);
  if (slack > Math.min(heightOf(rect), 60) * REACH_EM) return false;
  const padding = Math.min(px(computed.paddingTop), px(computed.paddingBottom));
  const line = px(computed.lineHeight) || fontSizeOf(block) * NORMAL_LINE_EM;
  const isRoomy = line + 2 * padding >= fontSizeOf(block) * ROOMY_LINE_EM;
  return !isRoomy || slack < -ROUNDING_PX || element.scrollHeight > element.clientHeight + ROUNDING_PX;
}

/** @type {(line: Line, clipper: Box, edges: Area) => Pinch[]} */
function pinchesOf(line, clipper, edges) {
  const [{ ink, run }, font] = [line, fontSizeOf(line.run.owner)];
  const gaps = { top: ink.top - edges.top, bottom: edges.bottom - ink.bottom };
  const nearest = Math.min(gaps.top, gaps.bottom);
  // A line that is cut itself is the business of `cuts`.
  if (nearest < -ROUNDING_PX || nearest > font * REACH_EM || !isReadable(run)) return [];
  if (!hasRoom(reachableInside(run.owner.block, ink))) return [];
  const style = run.owner.computed;
  const text = wordsOn(line, edges);
  const { above, below, ascent, descent } = glyphsOf(text.replace(/[^\p{L}\p{M}\p{N}]/gu, ""), style);
  const scale = font * scaleOf(clipper);
  // The ink's estimate is centred on the font's box, whose parts are whole pixels.
  const baseline = centreOf(ink)[1] + (Math.round(ascent * scale) - Math.round(descent * scale)) / 2;
  const lost = { top: edges.top - (baseline - above * scale), bottom: baseline + below * scale - edges.bottom };
  return /** @type {const} */ (["top", "bottom"])
    .filter((side) => lost[side] > 0)
    .map((side) => ({
      box: run.owner,
      clipper,
      kind: "letters",
      text,
      style,
      side,
      px: lost[side],
      room: heightOf(edges),
      hidesMore: hidesLines(run.owner.block, clipper, font),
    }));
}

/** @type {(box: Box) => number} */
const scaleOf = ({ element, rect }) =>
  element instanceof HTMLElement && Math.abs(heightOf(rect) - element.offsetHeight) > ROUNDING_PX
    ? heightOf(rect) / (element.offsetHeight || 1)
    : 1;

/** @type {(block: Box, clipper: Box, font: number) => boolean} */
function hidesLines(block, clipper, font) {
  const isClamped = block
    .lineage(clipper.parent)
    .some(({ computed }) => px(computed.getPropertyValue("-webkit-line-clamp")) > 0);
  const { scrollHeight, clientHeight, scrollTop } = clipper.element;
  return (
    !isClamped && (scrollTop > 0 || scrollHeight - clientHeight > font * 0.75 + px(clipper.computed.paddingBottom))
  );
}

/**
 * The letters of a run that are on one line, and not past the end of the box.
 * @type {(line: Line, edges: Area) => string}
 */
function wordsOn({ run, ink }, edges) {
  const { node, owner } = run;
  const { computed, element } = owner.block;
  if (computed.textOverflow === "ellipsis" && element.scrollWidth > element.clientWidth + ROUNDING_PX) {
    // The engines disagree on where the letters under an ellipsis are.
    const text = node.data.trim().replace(/\s+/g, " ").slice(0, MAX_LINE_LENGTH);
    const room = widthOf(intersect(ink, grown(edges, -fontSizeOf(owner) / 2, 0)));
    return text.slice(0, Math.max(0, Math.floor((text.length * room) / widthOfText(text, owner.computed))));
  }
  if (linesOfRun(run).length === 1 && ink.left >= edges.left - ROUNDING_PX && ink.right <= edges.right + ROUNDING_PX) {
    return node.data.trim().slice(0, MAX_LINE_LENGTH);
  }
  const range = document.createRange();
  const middle = centreOf(ink)[1];
  /** @type {(isPast: (rect: DOMRect) => boolean) => number} The first place in the text that is so. */
  const first = (isPast) => {
    let [low, high] = [0, node.data.length];
    while (low < high) {
      const at = (low + high) >> 1;
      range.setStart(node, 0);
      range.setEnd(node, at + 1);
      if ([...range.getClientRects()].some((rect) => rect.width > 0 && isPast(rect))) high = at;
      else low = at + 1;
    }
    return low;
  };
  const drop = (/** @type {DOMRect} */ rect) => (centreOf(rect)[1] - middle) / heightOf(ink);
  const isOut = (/** @type {DOMRect} */ rect) =>
    rect.right > edges.right + ROUNDING_PX || rect.left < edges.left - ROUNDING_PX;
  const start = first((rect) => drop(rect) > -0.5);
  const end = first((rect) => drop(rect) > 0.5 || (drop(rect) > -0.5 && isOut(rect)));
  return node.data.slice(start, Math.min(end, start + MAX_LINE_LENGTH));
}
