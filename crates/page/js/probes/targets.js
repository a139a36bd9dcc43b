// Pointer targets below the required size, and the targets around them.

import {
  copyArea,
  encloses,
  grown,
  hasRoom,
  heightOf,
  intersect,
  sizeOf,
  toRect,
  unite,
  widthOf,
} from "../core/area.js";
import { isSeen, reachable, reachableInside } from "../core/clip.js";
import { declaredValues } from "../core/declared.js";
import { describe, selectorOf } from "../core/describe.js";
import { floatingLayerOf, isBehindModal } from "../core/layering.js";
import { hasWords } from "../core/lines.js";
import { perPass } from "../core/memo.js";
import { pseudoArea, pseudosOf } from "../core/pseudo.js";
import { IS_WEBKIT } from "../core/quirks.js";
import { boxOf, scene } from "../core/scene.js";
import { adoptSheet } from "../core/sheet.js";
import { appendTo, Space } from "../core/space.js";
import { isOutOfFlow } from "../core/style.js";
import { matches } from "../core/unshadowed.js";
import { isCovered, labelsOf, usableControls } from "./covers.js";

/** @import { ProbeSettings } from "../artifacts.js" */
/** @import { Area } from "../core/area.js" */
/** @import { Box } from "../core/box.js" */

const TICK_BOX = "[type=checkbox],[type=radio]";

const MIN_NATIVE_PX = 19;
/** Layout rounds to fractions of a pixel. */
const TOLERANCE_PX = 0.05;
const MAX_NEIGHBOURS = 12;
/** Two targets are stacked if they share this much, and neither lies well inside the other. */
const MIN_STACKED_SHARE = 0.8;
const WELL_INSIDE_PX = 2;

/**
 * All that takes the click: a link grows with the image in it, or with a stretched pseudo-element.
 * @type {(box: Box) => Area}
 */
const targetArea = perPass((box) => {
  const parts = [
    ...pseudosOf(box).filter(isOutOfFlow).map(pseudoArea),
    ...box.children.filter((child) => child.shown && !child.style.inline && isSeen(child)).map(({ rect }) => rect),
  ].map((part) => reachableInside(box, part));
  const own = reachable(box, box.rect);
  const all = [own, ...parts].filter(hasRoom);
  return all.length > 0 ? all.reduce(unite) : own;
});

/** @type {(box: Box) => Area[]} */
function linesOfTarget(box) {
  const lines = box.style.inline ? [...box.element.getClientRects()].map(copyArea).filter(hasRoom) : [];
  return lines.length > 1 ? lines : [targetArea(box)];
}

/** @type {(block: Box) => boolean} */
const hasProse = perPass((block) => block.runs.some(({ owner, node }) => !owner.control && hasWords(node.data)));

/**
 * By context, not by display value: a button among words is in a sentence too.
 * @type {(box: Box) => boolean}
 */
function isInSentence(box) {
  const outer = box.lineage().find((above) => !above.parent || above.parent.block === above.parent) ?? box;
  const line = outer.parent;
  const isInLine = outer.style.display.startsWith("inline") || outer.style.inline;
  if (!line || !isInLine || isOutOfFlow(box.style) || matches(box.element, "input,select")) return false;
  const beside = [nodeBeside(box.element, "previousSibling"), nodeBeside(box.element, "nextSibling")];
  const hasOwnLine = outer === box && beside.every((node) => !node || node instanceof HTMLBRElement);
  const isIcon = (/** @type {Node | null} */ node) =>
    node instanceof Element && boxOf(node)?.control?.element === node && !hasWords(node.textContent ?? "");
  const isInToolbar = isIcon(box.element) && beside.some(isIcon);
  return hasProse(line) && !hasOwnLine && !isInToolbar;
}

/** @type {(element: Element, way: "previousSibling" | "nextSibling") => Node | null} */
function nodeBeside(element, way) {
  let node = element[way];
  while (node && !(node instanceof Element) && !(node instanceof Text && node.data.trim())) node = node[way];
  return node;
}

/** @type {(box: Box) => boolean} */
function hasNativeSize({ element, computed, rect }) {
  if (!matches(element, "input,select,button") || computed.appearance === "none") return false;
  // Browsers give controls a font that no author would, and at least this height with it.
  const hasNativeFont = computed.fontSize.startsWith("13.33") || (IS_WEBKIT && computed.fontSize === "13px");
  const isUnstyled = hasNativeFont && heightOf(rect) >= MIN_NATIVE_PX && widthOf(rect) >= MIN_NATIVE_PX;
  const mayBeNative = isUnstyled || matches(element, `${TICK_BOX},[type=range]`);
  if (!mayBeNative) return false;
  if (IS_WEBKIT && matches(element, TICK_BOX)) return unsizedTickBoxes(element.getRootNode()).has(element);
  return hasAutoHeight(element);
}

/** @type {(element: Element) => boolean} */
const hasAutoHeight = (element) => declaredValues(element, ["height"])[0] === "auto";

/**
 * WebKit's theme writes its own size into the style of a tick box, so the author's shows only without the theme.
 * @type {(root: Node) => Set<Element>}
 */
const unsizedTickBoxes = perPass((node) => {
  const root = /** @type {Document | ShadowRoot} */ (node);
  const undo = adoptSheet(`${TICK_BOX}{appearance:none!important}`, [root]);
  const unsized = [...root.querySelectorAll(TICK_BOX)].filter(hasAutoHeight);
  undo();
  return new Set(unsized);
});

/** @param {ProbeSettings} settings */
export function targets({ min_target_px: limit }) {
  const isLarge = (/** @type {Area} */ area) => Math.min(widthOf(area), heightOf(area)) >= limit - TOLERANCE_PX;
  const all = usableControls(scene()).filter((box) => hasRoom(targetArea(box)) && !isBehindModal(box));
  const space = new Space();
  /** @type {Map<string, Box[]>} */
  const largeByHref = new Map();
  for (const box of all) {
    space.add(box.plane, { box, area: targetArea(box) });
    const href = box.element.getAttribute("href");
    if (href && !/^(#|javascript:.*)$/.test(href) && isLarge(targetArea(box))) appendTo(largeByHref, href, box);
  }
  /** @type {(box: Box) => boolean} */
  const hasEquivalent = (box) =>
    largeByHref.has(box.element.getAttribute("href") ?? "") ||
    labelsOf(box.element).some((label) => {
      const labelBox = boxOf(label);
      return labelBox !== undefined && isSeen(labelBox) && isLarge(labelBox.rect);
    });
  /** @type {(box: Box) => Box[]} */
  const targetsNear = (box) =>
    space
      .at(box.plane, grown(targetArea(box), limit, limit))
      .map((placed) => placed.box)
      .filter((other) => other !== box && floatingLayerOf(other) === floatingLayerOf(box))
      .filter((other) => !areOneTarget(box, other) && !isCovered(other))
      .slice(0, MAX_NEIGHBOURS);
  const small = all.filter((box) => !isLarge(targetArea(box)) && !isLarge(box.rect));
  // The many links in prose are exempt whatever their neighbours, and not worth describing.
  return small
    .filter((box) => !(box.style.inline && isInSentence(box)) && !isCovered(box))
    .map((box) => ({
      element: describe(box.element),
      area: toRect(targetArea(box)),
      in_sentence: isInSentence(box),
      native_size: hasNativeSize(box),
      has_equivalent: hasEquivalent(box),
      neighbours: targetsNear(box).map((other) => ({
        selector: selectorOf(other.element),
        area: toRect(targetArea(other)),
        lines: linesOfTarget(other).map(toRect),
      })),
    }));
}

/**
 * Nested, stacked on each other, or two halves of one link.
 * @type {(one: Box, other: Box) => boolean}
 */
function areOneTarget(one, other) {
  const href = one.element.getAttribute("href");
  if (one.holds(other) || other.holds(one)) return true;
  if (href && href !== "#" && href === other.element.getAttribute("href")) return true;
  const [a, b] = [targetArea(one), targetArea(other)];
  return (
    !other.style.inline &&
    !encloses(b, grown(a, WELL_INSIDE_PX, WELL_INSIDE_PX)) &&
    sizeOf(intersect(a, b)) > sizeOf(a) * MIN_STACKED_SHARE
  );
}
