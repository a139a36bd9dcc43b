// What a change of styles does to the boxes of the page.

import { hasRoom, heightOf, toRect, viewportArea, widthOf } from "../core/area.js";
import { isSeen, pageScroller } from "../core/clip.js";
import { elementOf, inTopPage, tagAndClasses } from "../core/describe.js";
import { boxesIn } from "../core/layering.js";
import { fontSizeOf } from "../core/lines.js";
import { beginSweepPass, boxOf, scene } from "../core/scene.js";
import { isOutOfFlow, scrolls } from "../core/style.js";
import { flatLineage, rootOf } from "../core/tree.js";
import { matches } from "../core/unshadowed.js";
import { applyEdits } from "./edits.js";
import { isSelected } from "./matching.js";
import { suspectAt } from "./suspects.js";

/** @import { Area } from "../core/area.js" */
/** @import { Box } from "../core/box.js" */
/** @import { Edit } from "./edits.js" */

/**
 * @typedef {object} Look
 * @property {Box} box
 * @property {Area} area
 * @property {number} drop From the box before it, or from the top of its parent.
 * @property {Area | null} holder The containing block, if it floats.
 * @property {boolean} isSeen
 * @property {number} font 0 without text of its own.
 */

const MAX_MOVED = 500;
const MAX_ITEMS = 12;
const ROUNDING_PX = 0.5;

/** @type {(box: Box) => boolean} */
const isInFlow = (box) => !isOutOfFlow(box.style) && hasRoom(box.rect);

/**
 * @param {string[]} floating The values of `position` that count as floating.
 * @returns {Map<Element, Look>}
 */
export function looks(floating) {
  /** @type {Map<Box | null, number>} */
  const bottoms = new Map();
  const page = { ...viewportArea(), right: pageScroller().clientWidth };
  return new Map(
    scene().blocks.map((box) => {
      const [area, parent] = [box.rect, box.parent?.block ?? null];
      const above = isOutOfFlow(box.style) ? box.container?.rect.top : (bottoms.get(parent) ?? parent?.rect.top);
      if (isInFlow(box)) bottoms.set(parent, area.bottom);
      const drop = area.top - (above ?? (box.pin ? 0 : -scrollY));
      const holder = floating.includes(box.style.position) ? (box.container?.rect ?? page) : null;
      const font = box.runs.length > 0 ? fontSizeOf(box) : 0;
      return [box.element, { box, area, drop, holder, isSeen: isSeen(box), font }];
    }),
  );
}

/** @type {(one: Look, other: Look | undefined) => boolean} */
const differs = (one, other) =>
  !other ||
  one.isSeen !== other.isSeen ||
  one.font !== other.font ||
  [
    one.area.left - other.area.left,
    widthOf(one.area) - widthOf(other.area),
    heightOf(one.area) - heightOf(other.area),
    one.drop - other.drop,
  ].some((px) => Math.abs(px) > ROUNDING_PX);

/** @type {(look: Look | undefined) => object} */
export function describeLook(look) {
  if (!look) return {};
  const { area, drop, holder, font } = look;
  return { bounds: toRect(area), drop, is_seen: look.isSeen, floats_in: holder && toRect(holder), font_px: font };
}

/** @returns {Element[]} Those that scroll, and have nothing that takes the focus. */
const keylessScrollers = () =>
  scene()
    .blocks.filter(({ style }) => scrolls(style.overflowX) || scrolls(style.overflowY))
    .filter(
      ({ element }) =>
        Math.max(element.scrollWidth - element.clientWidth, element.scrollHeight - element.clientHeight) > 1,
    )
    .filter((box) => boxesIn(box).every(({ control, element }) => !control && !element.hasAttribute("tabindex")))
    .map(({ element }) => element);

/** @type {(element: Element) => object} */
function describeTag(element) {
  const all = [...document.getElementsByTagName(element.localName)];
  const ordinal = all.includes(element) ? all.indexOf(element) : all.length;
  const name = tagAndClasses(element).toWellFormed();
  return { name, tag: element.localName, ordinal, total: all.length, document: document.URL };
}

/**
 * Makes the edits, and tells of each box that they changed, and of the box that holds it. Nothing that the page does
 * by itself can come between the two looks.
 * @param {Edit[]} edits
 * @param {number[]} nodes The elements of the findings that they are to clear.
 */
export function tryEdits(edits, nodes) {
  beginSweepPass();
  const pageWidth = pageScroller().clientWidth;
  if (edits.every((edit) => edit.only_at && !edit.requery && !matchMedia(edit.only_at).matches))
    return { movement: { boxes: [], page_width: pageWidth }, scrollers: [], applies: false };
  const [before, scrolled] = [looks(["absolute", "fixed"]), keylessScrollers()];
  applyEdits(edits);
  // A fixed bar that now sticks is still in view.
  const after = looks(["absolute", "fixed", "sticky"]);
  const involved = new Set(nodes.map(elementOf));
  const holdsInvolved = new Set([...involved].flatMap(flatLineage));
  /** @type {Set<Box>} */
  const changed = new Set();
  for (const [element, look] of [...before, ...[...after].filter(([element]) => !before.has(element))]) {
    if (before.has(element) && !differs(look, after.get(element))) continue;
    if (look.box.parent && before.has(look.box.parent.block.element)) changed.add(look.box.parent.block);
    changed.add(look.box);
  }
  // What came or went matters most, on a page where more moved than can be told.
  const flips = (/** @type {Box} */ { element }) => Number(before.get(element)?.isSeen !== after.get(element)?.isSeen);
  const told = [...changed].sort((one, other) => flips(other) - flips(one)).slice(0, MAX_MOVED);
  const isEdited = (/** @type {Element} */ element) =>
    edits.some((edit) => {
      const { rule, element: own } = suspectAt(edit.suspect);
      const selector = edit.selector ?? rule?.selector;
      return selector ? isSelected(element, selector, rootOf(own)) : element === own;
    });
  const boxes = told.map(({ element, children, control, computed }) => ({
    name: tagAndClasses(element).toWellFormed(),
    before: describeLook(before.get(element)),
    after: describeLook(after.get(element)),
    items: children.slice(0, MAX_ITEMS).flatMap((child) => {
      const pair = [before.get(child.element), after.get(child.element)];
      const counts = !isOutOfFlow(child.style) && pair.every((look) => look && hasRoom(look.area));
      return counts ? [pair.map((look) => look && toRect(look.area))] : [];
    }),
    is_control: control?.element === element,
    is_picture: matches(element, "img,video,canvas,iframe"),
    is_stretchable: matches(element, "img,canvas") && computed.objectFit === "fill" && isEdited(element),
    is_involved: holdsInvolved.has(element) || flatLineage(element).some((above) => involved.has(above)),
  }));
  const scrollers = keylessScrollers().filter((element) => !scrolled.includes(element));
  return { movement: { boxes, page_width: pageWidth }, scrollers: scrollers.map(describeTag), applies: true };
}

/** @param {number} node */
export function mayBeSizedByScript(node) {
  const box = boxOf(elementOf(node));
  if (!box || document.scripts.length === 0) return false;
  return [...box.lineage(), ...boxesIn(box).slice(1, 200)].some(
    ({ element }) =>
      matches(element, "canvas,svg[width],iframe[width]") ||
      /(width|left|--[\w-]+):\s*[\d.]+px/.test(element.getAttribute("style") ?? ""),
  );
}

/** @param {number} node */
export const boundsOf = (node) => inTopPage(elementOf(node).getBoundingClientRect());
