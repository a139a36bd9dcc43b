// The words of a ::before or an ::after, cut by its own box or by one around it.

import {
  beyond,
  encloses,
  hasRoom,
  heightOf,
  intersect,
  isHorizontal,
  SIDES,
  shifted,
  widthOf,
} from "../../core/area.js";
import { contentClipper, hardEdges, isSeen, paddingArea } from "../../core/clip.js";
import { alphaOf } from "../../core/color.js";
import { widthOfText } from "../../core/glyphs.js";
import { boxesIn } from "../../core/layering.js";
import { linesOf } from "../../core/lines.js";
import { perScene } from "../../core/memo.js";
import { pseudosOf } from "../../core/pseudo.js";
import { scene } from "../../core/scene.js";
import { hides, isOutOfFlow, px } from "../../core/style.js";

/** @import { Side } from "../../artifacts.js" */
/** @import { Area } from "../../core/area.js" */
/** @import { Box } from "../../core/box.js" */
/** @import { Scene } from "../../core/scene.js" */
/** @import { Pinch } from "../tight-text.js" */

/** @typedef {{ box: Box, pseudo: string, style: CSSStyleDeclaration, text: string }} Generated */

/** In a larger box, what runs out of it may be anything. */
const MAX_BOXES_OF_A_CLIPPER = 12;
const NORMAL_LINE_EM = 1.15;
/** From the middle of a line to the ends of its capitals. */
const HALF_INK_EM = 0.36;

/** @type {(box: Box, content: string) => string} */
function wordsIn({ element }, content) {
  // What follows a slash is for screen readers.
  const parts = content.replace(/url\("(\\.|[^"\\])*"\)/g, "").matchAll(/"((?:\\.|[^"\\])*)"|attr\(([\w-]+)\)|\/.*/g);
  return [...parts]
    .map(
      ([, text, name]) =>
        text?.replace(/\\a ?/g, " ").replace(/\\(.)/g, "$1") ?? (name && element.getAttribute(name)) ?? "",
    )
    .join("")
    .trim();
}

/** @type {(box: Box) => boolean} */
const isSmall = (box) => box.last - box.index < MAX_BOXES_OF_A_CLIPPER;

/** @type {(built: Scene) => Generated[]} */
const generatedText = perScene((built) =>
  built.boxes.flatMap((box) => {
    if (!box.shown) return [];
    const clipper = box.style.inline && contentClipper(box);
    const names = clipper && isSmall(clipper) ? ["::before", "::after"] : pseudosOf(box).map(({ name }) => name);
    return names.flatMap((pseudo) => {
      const style = getComputedStyle(box.element, pseudo);
      const text = wordsIn(box, style.content);
      if (!/[\p{L}\p{N}]{2}/u.test(text) || /icon|symbols|awesome/i.test(style.fontFamily)) return [];
      const isShown = style.display !== "none" && style.visibility === "visible" && Number(style.opacity) > 0.3;
      return isShown && alphaOf(style.color) > 0 && px(style.textIndent) === 0 ? [{ box, pseudo, style, text }] : [];
    });
  }),
);

/** @returns {Pinch[]} */
export const cutGeneratedText = () =>
  generatedText(scene()).flatMap((generated) => {
    const { box, style } = generated;
    const floats = isOutOfFlow(style);
    const pinch = byItself(generated) ?? (floats ? wherePlaced(generated) : inTheFlow(generated));
    return pinch && isSeen(box.block) ? [{ ...generated, kind: /** @type {const} */ ("generated"), ...pinch }] : [];
  });

/** @typedef {Pick<Pinch, "clipper" | "side" | "px" | "room" | "hasEllipsis">} Loss */

/** @type {(style: CSSStyleDeclaration) => Side} */
const lineEnd = (style) => (style.direction === "rtl" ? "left" : "right");

/** @type {(style: CSSStyleDeclaration) => number} */
const lineHeightOf = (style) => px(style.lineHeight) || px(style.fontSize) * NORMAL_LINE_EM;

/** @type {(style: CSSStyleDeclaration) => Area} Its content box, from the corner of its border box. */
function contentOf(style) {
  const [left, top] = [
    px(style.borderLeftWidth) + px(style.paddingLeft),
    px(style.borderTopWidth) + px(style.paddingTop),
  ];
  const [right, bottom] = [
    px(style.borderRightWidth) + px(style.paddingRight),
    px(style.borderBottomWidth) + px(style.paddingBottom),
  ];
  return style.boxSizing === "border-box"
    ? { left, top, right: px(style.width) - right, bottom: px(style.height) - bottom }
    : { left, top, right: left + px(style.width), bottom: top + px(style.height) };
}

/** @type {(generated: Generated, room: number) => number[]} The widths of its lines. */
function linesIn({ text, style }, room) {
  if (/^(nowrap|pre)$/.test(style.whiteSpace)) return [widthOfText(text, style)];
  const [space, lines] = [widthOfText(" ", style), /** @type {number[]} */ ([])];
  for (const width of text.split(/\s+/).map((word) => widthOfText(word, style))) {
    const last = lines.length - 1;
    if (last >= 0 && lines[last] + space + width <= room + 1) lines[last] += space + width;
    else lines.push(width);
  }
  return lines;
}

/** @type {(generated: Generated) => Loss | null} */
function byItself(generated) {
  const { box, style } = generated;
  const content = contentOf(style);
  if (style.display === "inline" || !hides(style.overflowX) || !hasRoom(content)) return null;
  const lines = linesIn(generated, widthOf(content));
  const wide = Math.max(...lines) - widthOf(content) - px(style.paddingRight);
  const hasEllipsis = style.textOverflow === "ellipsis";
  if (wide > 1) return { clipper: box, side: lineEnd(style), px: wide, room: widthOf(content), hasEllipsis };
  const inkBottom = (lines.length - 0.5) * lineHeightOf(style) + px(style.fontSize) * HALF_INK_EM;
  const tall = inkBottom - heightOf(content) - px(style.paddingBottom);
  const isClamped = px(style.getPropertyValue("-webkit-line-clamp")) > 0;
  if (tall <= 1 || (lines.length === 1 && /flex|grid/.test(style.display))) return null;
  return { clipper: box, side: "bottom", px: tall, room: heightOf(content), hasEllipsis: isClamped };
}

/** @type {(generated: Generated) => Loss | null} */
function wherePlaced(generated) {
  const { box, style } = generated;
  const holder = box.lineage().find((one) => one.style.holdsFixed || one.style.position !== "static");
  const clipper = holder && contentClipper(holder);
  if (!clipper || style.position === "fixed" || style.rotate !== "none" || style.translate !== "none") return null;
  const { a, b, d, e, f } = new DOMMatrix(style.transform);
  if (a !== 1 || b !== 0 || d !== 1) return null;
  const [frame, content] = [paddingArea(holder), contentOf(style)];
  const lines = linesIn(generated, widthOf(content));
  const [width, slack] = [Math.max(...lines), lineHeightOf(style) / 2 - px(style.fontSize) * HALF_INK_EM];
  const isCentred = style.textAlign === "center" || style.justifyContent === "center";
  const isAtRight = [style.direction === "rtl" ? "start" : "end", "right"].includes(style.textAlign);
  const left = content.left + Math.max(0, widthOf(content) - width) * (isCentred ? 0.5 : Number(isAtRight));
  const height = lines.length * lineHeightOf(style);
  const top = content.top + (style.alignItems === "center" ? (heightOf(content) - height) / 2 : 0);
  const ink = shifted(
    { left, right: left + width, top: top + slack, bottom: top + height - slack },
    frame.left + px(style.left) + px(style.marginLeft) + e - holder.element.scrollLeft,
    frame.top + px(style.top) + px(style.marginTop) + f - holder.element.scrollTop,
  );
  const edges = hardEdges(clipper);
  // What is wholly out of sight waits for a hover.
  if (!hasRoom(intersect(ink, edges))) return null;
  const [side] = SIDES.toSorted((one, other) => beyond(ink, edges, other) - beyond(ink, edges, one));
  const room = (isHorizontal(side) ? widthOf : heightOf)(paddingArea(clipper));
  return beyond(ink, edges, side) > 1 ? { clipper, side, px: beyond(ink, edges, side), room } : null;
}

/**
 * Something runs out of the box, and nothing else in it does.
 * @type {(generated: Generated) => Loss | null}
 */
function inTheFlow({ box, style }) {
  const clipper = contentClipper(box);
  if (!clipper || !isSmall(clipper) || !hides(clipper.style.overflowX)) return null;
  const { element, computed } = clipper;
  const wide = element.scrollWidth - element.clientWidth - px(computed.paddingRight) - px(style.paddingRight);
  const slack =
    px(computed.paddingBottom) + px(style.paddingBottom) + lineHeightOf(style) / 2 - px(style.fontSize) * HALF_INK_EM;
  const tall = element.scrollHeight - element.clientHeight - slack;
  const [edges, inside] = [paddingArea(clipper), boxesIn(clipper)];
  if (Math.max(wide, tall) <= 2 || !isSeen(clipper)) return null;
  const staysIn = (/** @type {Box} */ inner) =>
    (inner.holds(box) || encloses(edges, inner.rect)) &&
    !pseudosOf(inner).some(isOutOfFlow) &&
    linesOf(inner).every(({ ink }) => encloses(edges, ink));
  if (!inside.every(staysIn)) return null;
  const isClamped = px(computed.getPropertyValue("-webkit-line-clamp")) > 0;
  return wide > 2
    ? {
        clipper,
        side: lineEnd(computed),
        px: wide,
        room: widthOf(edges),
        hasEllipsis: computed.textOverflow === "ellipsis",
      }
    : { clipper, side: "bottom", px: tall, room: heightOf(edges), hasEllipsis: isClamped };
}
