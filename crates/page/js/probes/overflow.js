// What makes the page scroll sideways, or a pane that stands for the page.

import { besideScrollbar } from "../conditions/scrollbar.js";
import { beyond, NOWHERE, rounded, sizeOf, unite, widthOf } from "../core/area.js";
import { isRightToLeft, paddingArea, pageScroller, reachableInside, unclipped } from "../core/clip.js";
import { declaredValues } from "../core/declared.js";
import { describe, speakerFor } from "../core/describe.js";
import { boxesIn } from "../core/layering.js";
import { linesOf, textExtent } from "../core/lines.js";
import { panesTooWide } from "../core/panes.js";
import { pseudoArea, pseudosOf } from "../core/pseudo.js";
import { scene } from "../core/scene.js";
import { appendTo } from "../core/space.js";
import { clips, hides, isOutOfFlow, px, REPLACED } from "../core/style.js";

/** @import { Overflow } from "../artifacts.js" */
/** @import { Area } from "../core/area.js" */
/** @import { Pseudo } from "../core/pseudo.js" */
/** @import { Box } from "../core/box.js" */

const MAX_BOXES_PAST_EDGE = 1000;
const MAX_INVOLVED = 8;
/** Less is rounded away. */
const MIN_PAST_PX = 0.5;
const SLIVER_PX = 0.01;
/** A line that takes this share of its block and does not wrap is one word. */
const MIN_LONG_WORD_SHARE = 0.8;
/** An item that takes more of its row is too wide by itself. */
const MAX_CROWDED_ITEM_SHARE = 0.6;
/** Between an item and the content that stretches it. */
const MAX_ITEM_PADDING_PX = 130;
/** A scrollable width is rounded, and on the left it is measured without borders. */
const REACH_SLACK_PX = { left: 4, right: 2 };

/** @typedef {{ box: Box, px: number, involved: Box[], area?: Area, pseudo?: boolean }} Culprit */
/** @typedef {(area: Area) => number} PastEdge */

/** A descendant that sticks out this much further than its ancestor is a fault of its own. */
const OWN_FAULT_PX = 16;
const MAX_CULPRITS = 50;

/** @returns {Overflow[]} */
export function overflows() {
  const ofPage = hides(scene().pageOverflow.x) ? [] : culpritsIn("page");
  const byScrollbar = besideScrollbar((windowSized, px) => {
    const isNew = (/** @type {Culprit} */ { box }) =>
      !ofPage.some((other) => other.box.holds(box) || box.holds(other.box));
    // A box of a fixed width is too wide for one window more or less, which is the same fault.
    const followsWindow = (/** @type {Culprit} */ { box, involved }) =>
      [box, ...involved].some((one) => windowSized.has(one)) ||
      (box.parent !== null && windowSized.has(box.parent) && box.parent.style.display.includes("grid"));
    return culpritsIn("page").filter((culprit) => culprit.px <= px + 1 && isNew(culprit) && followsWindow(culprit));
  });
  return [
    ...ofPage.map((culprit) => overflowOf(culprit, "page")),
    ...byScrollbar.map((culprit) => ({ ...overflowOf({ ...culprit, area: undefined }, "page"), by_scrollbar: true })),
    ...panesTooWide().flatMap((pane) => culpritsIn(pane).map((culprit) => overflowOf(culprit, pane))),
  ];
}

/** @type {(plane: Box | "page") => "left" | "right"} */
const endOf = (plane) => ((plane === "page" ? isRightToLeft() : plane.computed.direction === "rtl") ? "left" : "right");

/** @type {(culprit: Culprit, plane: Box | "page") => Overflow} */
const overflowOf = ({ box, px, involved, area, pseudo = false }, plane) => ({
  culprit: describe(area ? speakerFor(box.element) : box.element, area),
  involved: involved.slice(0, MAX_INVOLVED).map((other) => describe(other.element)),
  side: endOf(plane),
  px: rounded(px),
  pseudo,
  in_frame: window !== window.top,
  by_scrollbar: false,
});

/** @type {(plane: Box | "page") => Culprit[]} */
function culpritsIn(plane) {
  const scroller = plane === "page" ? pageScroller() : plane.element;
  const total = scroller.scrollWidth - scroller.clientWidth;
  if (total < 1) return [];
  const side = endOf(plane);
  const left = (plane === "page" ? 0 : paddingArea(plane).left) - scroller.scrollLeft;
  const port = { left, right: left + scroller.clientWidth, top: 0, bottom: 0 };
  /** @type {(inset: number) => Culprit[]} */
  const culpritsPast = (inset) => {
    /** @type {PastEdge} */
    const past = (area) => {
      const px = sizeOf(area) > 0 ? beyond(area, port, side) + inset : 0;
      // The scrollable width of text is rounded up, so a sliver of it is the whole of a last pixel.
      return Math.min(total, total === 1 && px > SLIVER_PX ? 1 : px);
    };
    const found = mergeSiblings(outermostPast(plane, past)).map((culprit) => stretchedBy(culprit, past));
    return found.sort((one, other) => other.px - one.px);
  };
  // A pane scrolls until its own padding shows beyond its content.
  const padding = plane === "page" ? 0 : px(plane.computed.getPropertyValue(`padding-${side}`));
  const culprits = culpritsPast(0);
  if (culprits.length > 0) culprits[0].px = Math.min(total, culprits[0].px + padding);
  else if (padding > 0) culprits.push(...culpritsPast(padding).filter((culprit) => culprit.px >= total - 1));
  if (culprits.length === 0 || total - culprits[0].px > OWN_FAULT_PX)
    culprits.push(unseenCulprit(plane, port, side, total));
  return culprits.sort((one, other) => other.px - one.px).slice(0, MAX_CULPRITS);
}

/** @type {(plane: Box | "page", past: PastEdge) => Culprit[]} */
function outermostPast(plane, past) {
  /** @type {Culprit[]} */
  const culprits = [];
  /** @type {(box: Box, px: number) => boolean} */
  const isDragged = (box, px) => culprits.some((found) => found.box.holds(box) && px <= found.px + OWN_FAULT_PX);
  for (const box of scene().blocks) {
    if ((box.plane !== plane && box !== plane) || culprits.length > MAX_BOXES_PAST_EDGE) continue;
    const own = box === plane ? 0 : past(unclipped(box, box.clipper, box.rect));
    if (own >= MIN_PAST_PX && !isDragged(box, own)) culprits.push({ box, px: own, involved: [] });
    if (box.runs.length === 0 || box.innerPlane() !== plane) continue;
    if (past(reachableInside(box, textExtent(box))) < MIN_PAST_PX) continue;
    const lines = linesOf(box).filter(({ ink }) => past(reachableInside(box, ink)) >= MIN_PAST_PX);
    const px = lines.reduce((most, { ink }) => Math.max(most, past(reachableInside(box, ink))), 0);
    if (lines.length === 0 || isDragged(box, px)) continue;
    const owners = [...new Set(lines.map(({ run }) => run.owner))];
    const isOneWord = owners.length === 1 && widthOf(lines[0].ink) > widthOf(box.rect) * MIN_LONG_WORD_SHARE;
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
    const isCrowded =
      row.children.length > 1 && boxes.every((box) => widthOf(box.rect) < widthOf(row.rect) * MAX_CROWDED_ITEM_SHARE);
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
        widthOf(inner.rect) > widthOf(item.rect) - MAX_ITEM_PADDING_PX &&
        hasOwnWidth(inner),
    );
    if (rigid) return { box: rigid, px, involved: [box, ...involved] };
  }
  return culprit;
}

/**
 * No box and no text is out that far, so it is a pseudo-element: follow the scrollable width down.
 * @type {(plane: Box | "page", port: Area, side: "left" | "right", total: number) => Culprit}
 */
function unseenCulprit(plane, port, side, total) {
  const reaches = (/** @type {Box} */ box) =>
    side === "left"
      ? box.rect.right - box.element.scrollWidth <= port.left - total + REACH_SLACK_PX.left
      : box.rect.left + box.element.clientLeft + box.element.scrollWidth >= port.right + total - REACH_SLACK_PX.right;
  const pane = plane === "page" ? null : plane;
  const inPlane = scene().blocks.filter((box) => box.plane === plane && box.clipper === pane && !clips(box.style));
  const deepest = inPlane.findLast(reaches) ?? pane ?? scene().boxes[0];
  const owners = boxesIn(deepest).filter((box) => pseudosOf(box).length > 0);
  const reach = (/** @type {Pseudo} */ pseudo) => beyond(pseudoArea(pseudo), NOWHERE, side);
  const placed = owners
    .filter((box) => box.clipper === deepest.clipper)
    .flatMap(pseudosOf)
    .filter(({ position }) => position === "absolute");
  const owner =
    placed.sort((one, other) => reach(other) - reach(one))[0]?.owner ?? owners.find((box) => box === deepest);
  return { box: owner ?? deepest, px: total, involved: [], pseudo: owner !== undefined };
}
