// What makes the page scroll sideways.

import { beyond, NOWHERE, rounded, sizeOf, unite, widthOf } from "../core/area.js";
import { isRightToLeft, pageScroller, reachableInside, unclipped } from "../core/clip.js";
import { declaredValues } from "../core/declared.js";
import { describe, speakerFor } from "../core/describe.js";
import { boxesIn } from "../core/layering.js";
import { linesOf, textExtent } from "../core/lines.js";
import { pseudoArea, pseudosOf } from "../core/pseudo.js";
import { scene } from "../core/scene.js";
import { appendTo } from "../core/space.js";
import { clips, hides, isOutOfFlow, REPLACED } from "../core/style.js";

/** @import { Area } from "../core/area.js" */
/** @import { Pseudo } from "../core/pseudo.js" */
/** @import { Box } from "../core/box.js" */

/** @typedef {{ box: Box, px: number, involved: Box[], area?: Area, pseudo?: boolean }} Culprit */
/** @typedef {(area: Area) => number} PastEdge */

/** A descendant that sticks out this much further than its ancestor is a fault of its own. */
const OWN_FAULT_PX = 16;
const MAX_CULPRITS = 50;

export function overflows() {
  const scroller = pageScroller();
  const total = scroller.scrollWidth - scroller.clientWidth;
  if (total < 1 || hides(scene().pageOverflow.x)) return [];
  const side = isRightToLeft() ? "left" : "right";
  const page = { left: -scrollX, right: scroller.clientWidth - scrollX, top: 0, bottom: 0 };
  /** @type {PastEdge} */
  const past = (area) => {
    const px = sizeOf(area) > 0 ? beyond(area, page, side) : 0;
    // The scrollable width of text is rounded up, so a sliver of it is the whole of a last pixel.
    return Math.min(total, total === 1 && px > 0.01 ? 1 : px);
  };
  const culprits = mergeSiblings(outermostPast(past)).map((culprit) => stretchedBy(culprit, past));
  const explained = Math.max(0, ...culprits.map((culprit) => culprit.px));
  if (culprits.length === 0 || total - explained > OWN_FAULT_PX) culprits.push(unseenCulprit(total));
  return culprits
    .sort((one, other) => other.px - one.px)
    .slice(0, MAX_CULPRITS)
    .map(({ box, px, involved, area, pseudo = false }) => ({
      culprit: describe(area ? speakerFor(box.element) : box.element, area),
      involved: involved.slice(0, 8).map((other) => describe(other.element)),
      side,
      px: rounded(px),
      pseudo,
      in_frame: window !== window.top,
    }));
}

/** @type {(past: PastEdge) => Culprit[]} */
function outermostPast(past) {
  /** @type {Culprit[]} */
  const culprits = [];
  /** @type {(box: Box, px: number) => boolean} */
  const isDragged = (box, px) => culprits.some((found) => found.box.holds(box) && px <= found.px + OWN_FAULT_PX);
  for (const box of scene().blocks) {
    if (box.plane !== "page" || culprits.length > 1000) continue;
    const own = past(unclipped(box, box.clipper, box.rect));
    if (own >= 0.5 && !isDragged(box, own)) culprits.push({ box, px: own, involved: [] });
    if (box.runs.length === 0 || box.innerPlane() !== "page") continue;
    if (past(reachableInside(box, textExtent(box))) < 0.5) continue;
    const lines = linesOf(box).filter(({ ink }) => past(reachableInside(box, ink)) >= 0.5);
    const px = lines.reduce((most, { ink }) => Math.max(most, past(reachableInside(box, ink))), 0);
    if (lines.length === 0 || isDragged(box, px)) continue;
    const owners = [...new Set(lines.map(({ run }) => run.owner))];
    const isOneWord = owners.length === 1 && widthOf(lines[0].ink) > widthOf(box.rect) * 0.8;
    const named = isOneWord ? owners[0] : box;
    const area = lines.map(({ ink }) => ink).reduce(unite, named.rect);
    culprits.push({ box: named, px, area, involved: [box, ...owners].filter((other) => other !== named) });
  }
  return culprits;
}

/**
 * Items of one row or grid overflow together, so they are one fault.
 * @type {(culprits: Culprit[]) => Culprit[]}
 */
function mergeSiblings(culprits) {
  /** @type {Map<Box, Culprit[]>} */
  const byRow = new Map();
  for (const culprit of culprits) appendTo(byRow, rowOf(culprit) ?? culprit.box, culprit);
  return [...byRow].map(([row, items]) => {
    const furthest = items.reduce((one, other) => (other.px > one.px ? other : one));
    if (row === furthest.box) return furthest;
    const boxes = items.map(({ box }) => box);
    const isCrowded = row.children.length > 1 && boxes.every((box) => widthOf(box.rect) < widthOf(row.rect) * 0.6);
    if (isCrowded) return { box: row, px: furthest.px, involved: boxes, area: unite(row.rect, furthest.box.rect) };
    return { ...furthest, involved: [...boxes.filter((box) => box !== furthest.box), row] };
  });
}

/** @type {(culprit: Culprit) => Box | null} */
function rowOf({ box, area }) {
  const row = box.parent?.block;
  if (!row || area || isOutOfFlow(box.style)) return null;
  const isColumn = row.style.display.includes("flex") && row.computed.flexDirection.startsWith("column");
  const sharesLine = /flex|grid/.test(row.style.display) || /^inline-/.test(box.style.display);
  return sharesLine && !isColumn ? row : null;
}

/** @type {(box: Box) => boolean} */
function hasOwnWidth({ element, computed }) {
  if (REPLACED.has(element.localName) || /^(table|pre)$/.test(element.localName)) return true;
  const [declared] = declaredValues(element, ["width"]);
  return /^[1-9][\d.]*px$/.test(computed.minWidth) || /px$|content$/.test(declared);
}

/**
 * A flex or grid item grows to fit its content. The culprit is then the content that will not shrink.
 * @type {(culprit: Culprit, past: PastEdge) => Culprit}
 */
function stretchedBy(culprit, past) {
  const { box, px, involved } = culprit;
  const isItem = /flex|grid/.test(box.parent?.block.style.display ?? "") || box.element.localName === "fieldset";
  if (!isItem || culprit.area || isOutOfFlow(box.style)) return culprit;
  const items = [box, ...involved.filter((other) => other.parent === box.parent)];
  if (items.some(hasOwnWidth)) return culprit;
  for (const item of items) {
    const rigid = boxesIn(item).find(
      (inner) =>
        !inner.style.inline &&
        past(inner.rect) > 0 &&
        widthOf(inner.rect) > widthOf(item.rect) - 130 &&
        hasOwnWidth(inner),
    );
    if (rigid) return { box: rigid, px, involved: [box, ...involved] };
  }
  return culprit;
}

/**
 * No box and no text is out that far, so it is a pseudo-element: follow the scrollable width down.
 * @type {(total: number) => Culprit}
 */
function unseenCulprit(total) {
  const edge = pageScroller().scrollWidth - scrollX;
  const reaches = (/** @type {Box} */ box) =>
    isRightToLeft()
      ? box.rect.right - box.element.scrollWidth <= -total - scrollX + 4
      : box.rect.left + box.element.clientLeft + box.element.scrollWidth >= edge - 2;
  const inPage = scene().blocks.filter((box) => box.plane === "page" && !box.clipper && !clips(box.style));
  const deepest = inPage.findLast(reaches) ?? scene().boxes[0];
  const owners = boxesIn(deepest).filter((box) => pseudosOf(box).length > 0);
  const side = isRightToLeft() ? "left" : "right";
  const reach = (/** @type {Pseudo} */ pseudo) => beyond(pseudoArea(pseudo), NOWHERE, side);
  const placed = owners
    .filter((box) => box.clipper === deepest.clipper)
    .flatMap(pseudosOf)
    .filter(({ position }) => position === "absolute");
  const owner =
    placed.sort((one, other) => reach(other) - reach(one))[0]?.owner ?? owners.find((box) => box === deepest);
  return { box: owner ?? deepest, px: total, involved: [], pseudo: owner !== undefined };
}
