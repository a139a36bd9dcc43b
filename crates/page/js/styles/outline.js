// The boxes of the page as a tree, to be compared with those of another load.

import { heightOf, toRect, widthOf } from "../core/area.js";
import { isSeen, pageScroller } from "../core/clip.js";
import { elementOf, tagAndClasses } from "../core/describe.js";
import { hashOf, hashOfText } from "../core/hash.js";
import { fontSizeOf } from "../core/lines.js";
import { beginSweepPass, boxOf, scene } from "../core/scene.js";
import { flatChildren } from "../core/tree.js";
import { matches } from "../core/unshadowed.js";
import { describeLook, looks } from "./movement.js";

/** @import { Box } from "../core/box.js" */

const NEVER_RENDERED = "head,script,style,link,meta,template,noscript,option,optgroup,source,[hidden],[type=hidden]";
const MAX_KEPT = 5000;
const MAX_DISTORTION = 1.06;

/** @type {(element: Element) => string} */
const ownWords = (element) =>
  flatChildren(element)
    .map((child) => (child instanceof Text ? child.data : ""))
    .join("")
    .replace(/\s+/g, "")
    .replace(/\d+/g, "0");

/** @type {(box: Box) => number} */
const hiddenIn = ({ element }) =>
  flatChildren(element).filter(
    (child) => child instanceof HTMLElement && !boxOf(child) && !matches(child, NEVER_RENDERED),
  ).length;

/** @type {(box: Box) => boolean} */
function isStretched({ element, computed, rect }) {
  if (!(element instanceof HTMLImageElement) || computed.objectFit !== "fill") return false;
  const change = widthOf(rect) / heightOf(rect) / (element.naturalWidth / element.naturalHeight);
  return Math.max(change, 1 / change) > MAX_DISTORTION;
}

/** @type {(node: number) => Box | undefined} */
function boxOfNode(node) {
  try {
    return boxOf(elementOf(node));
  } catch {
    // It has left the page.
    return undefined;
  }
}

/**
 * The boxes with their ancestors, and the children of all those and of their own children.
 * @type {(anchors: Box[]) => Box[]}
 */
function around(anchors) {
  const [kept, opened] = [new Set(scene().boxes.slice(0, 1)), new Set()];
  for (const anchor of anchors) {
    for (const box of [...anchor.lineage().reverse(), ...anchor.children]) {
      if (opened.has(box) || !kept.has(box) || kept.size + box.children.length > MAX_KEPT) continue;
      opened.add(box);
      for (const child of box.children) kept.add(child);
    }
  }
  return scene().boxes.filter((box) => kept.has(box));
}

/**
 * The outline, and the place of each of the nodes in it.
 * @param {number[] | null} nodes Only what is around these elements. With null, the whole page.
 */
export function outlineAround(nodes) {
  beginSweepPass();
  // What comes to stick after an edit still floats.
  const blocks = looks(["absolute", "fixed", ...(nodes ? [] : ["sticky"])]);
  const [all, anchors] = [scene().boxes, nodes?.map(boxOfNode)];
  const texts = all.map(({ element }) => ownWords(element));
  const words = texts.map(hashOfText);
  for (const { index, children } of all.toReversed()) {
    words[index] = hashOf([words[index], ...children.map((child) => words[child.index])]);
  }
  const boxes = anchors ? around(anchors.filter((box) => box !== undefined)) : all;
  /** @type {Map<Box | null | undefined, number>} */
  const places = new Map(boxes.map((box, place) => [box, place]));
  /** @type {(box: Box) => object} */
  const inlineLook = (box) => ({
    bounds: toRect(box.rect),
    is_seen: isSeen(box),
    font_px: texts[box.index] ? fontSizeOf(box) : 0,
  });
  const described = boxes.map((box) => ({
    parent: places.get(box.parent),
    name: tagAndClasses(box.element).toWellFormed(),
    words: words[box.index],
    look: blocks.has(box.element) ? describeLook(blocks.get(box.element)) : inlineLook(box),
    hidden: hiddenIn(box) || undefined,
    is_inline: !blocks.has(box.element) || undefined,
    is_control: box.control === box || undefined,
    is_picture: box.element instanceof HTMLImageElement || undefined,
    is_stretched: isStretched(box) || undefined,
  }));
  const outline = { nodes: described, page_width: pageScroller().clientWidth };
  return [outline, anchors?.map((box) => places.get(box) ?? null) ?? []];
}
