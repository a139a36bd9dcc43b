// What is arranged differently at this width than on both sides of a narrow range around it.

import { hasRoom, intersect, widthOf } from "../core/area.js";
import { isSeen } from "../core/clip.js";
import { describe } from "../core/describe.js";
import { scene } from "../core/scene.js";
import { flatParent } from "../core/tree.js";
import { contains } from "../core/unshadowed.js";
import { isBeside, isRow, itemsOf } from "./arrangement.js";

/** @import { OddityKind, ProbeSettings } from "../artifacts.js" */
/** @import { Area } from "../core/area.js" */
/** @import { Box } from "../core/box.js" */

const MAX_OTHERS = 5;
const MAX_STAND_INS = 50;
const MAX_WIDTHS_OF_A_GRID = 3;

/** @typedef {Map<Element, Area>} Outline */
/** @typedef {{ element: Element, partner?: Element, kind: OddityKind }} Oddity */

/** How far apart in the tree two elements can be and still be each other's stand-ins. */
const MAX_KINSHIP = 4;

/** @type {Map<number, Outline>} */
const outlines = new Map();

export const forgetOutlines = () => outlines.clear();

/** @returns {Outline} */
const outlineNow = () =>
  new Map(
    scene()
      .boxes.filter(isSeen)
      .map(({ element, rect }) => [element, rect]),
  );

/** @param {number} width The top page's, which in a frame is not its own. */
export function rememberOutline(width) {
  outlines.set(width, outlineNow());
  return [];
}

/** @param {ProbeSettings} settings */
export function oddities({ between }) {
  const [before, after] = (between ?? []).map((width) => outlines.get(width));
  if (!before || !after) return [];
  const now = outlineNow();
  const found = [
    ...oddStandIns(before, now, after),
    ...oddPresence(before, now, after),
    ...oddOrder(before, now, after),
  ];
  // All that happens in one narrow range has one cause.
  return found.slice(0, 1).map(({ element, partner, kind }) => ({
    element: describe(element),
    others: [
      partner ?? [],
      found
        .slice(1, 1 + MAX_OTHERS)
        .map((other) => other.element)
        .filter((other) => !contains(other, element)),
    ]
      .flat()
      .map((other) => describe(other)),
    kind,
  }));
}

/** @type {(elements: Element[]) => Element[]} */
function outermost(elements) {
  const all = new Set(elements);
  return elements.filter((element) => !all.has(/** @type {Element} */ (flatParent(element))));
}

/** @type {(before: Outline, now: Outline, after: Outline) => Oddity[]} */
function oddPresence(before, now, after) {
  const appeared = [...now.keys()].filter((element) => !before.has(element) && !after.has(element));
  const vanished = [...before.keys()].filter((element) => !now.has(element) && after.has(element));
  /** @type {(elements: Element[], kind: OddityKind) => Oddity[]} */
  const named = (elements, kind) => outermost(elements).map((element) => ({ element, kind }));
  return [...named(appeared, "appears"), ...named(vanished, "vanishes")];
}

/** @type {(element: Element) => Element[]} */
function nearAncestors(element) {
  const chain = [];
  for (let above = flatParent(element); above && chain.length < MAX_KINSHIP; above = flatParent(above))
    chain.push(above);
  return chain;
}

/**
 * One element takes over from another, and here both show, or neither does.
 * @type {(before: Outline, now: Outline, after: Outline) => Oddity[]}
 */
function oddStandIns(before, now, after) {
  /** @type {(side: Outline, other: Outline) => Element[]} */
  const onlyOn = (side, other) =>
    outermost([...side.keys()].filter((element) => !other.has(element))).slice(0, MAX_STAND_INS);
  const wide = onlyOn(after, before);
  return onlyOn(before, after).flatMap((element) => {
    const nearest = nearAncestors(element)
      .map((above) => wide.filter((other) => nearAncestors(other).includes(above)))
      .find((others) => others.length > 0);
    if (!nearest?.every((other) => now.has(other) === now.has(element))) return [];
    return [{ element, partner: nearest[0], kind: now.has(element) ? "both" : "neither" }];
  });
}

/** @type {(outline: Outline, one: Element, other: Element) => OddityKind | null} */
function relationIn(outline, one, other) {
  const [a, b] = [outline.get(one), outline.get(other)];
  if (!a || !b) return null;
  if (hasRoom(intersect(a, b))) return "overlaps";
  return isBeside(a, b) ? "beside" : "stacked";
}

/**
 * Where items of many widths fill several lines, as tags do, each break lasts only a few pixels.
 * @type {(relations: (OddityKind | null)[][], items: Box[]) => boolean}
 */
const isRewrapped = ([narrower, , wider], items) =>
  [narrower, wider].every((side) => side.includes("beside") && side.includes("stacked")) &&
  new Set(items.map(({ rect }) => Math.round(widthOf(rect)))).size > MAX_WIDTHS_OF_A_GRID;

/** @type {(before: Outline, now: Outline, after: Outline) => Oddity[]} */
function oddOrder(before, now, after) {
  return scene().blocks.flatMap((box) => {
    const items = itemsOf(box).filter(({ style }) => !style.inline || isRow(box));
    const relations = [before, now, after].map((outline) =>
      items.slice(1).map(({ element }, index) => relationIn(outline, items[index].element, element)),
    );
    if (isRewrapped(relations, items)) return [];
    return items.slice(1).flatMap(({ element }, index) => {
      const partner = items[index].element;
      const [narrower, here, wider] = relations.map((all) => all[index]);
      return narrower && here && narrower === wider && here !== narrower ? [{ element, partner, kind: here }] : [];
    });
  });
}
