// How boxes are arranged at this width, for the rules that compare widths.

import { beyond, encloses, hasRoom, heightOf, intersect, rounded, SIDES, unite, widthOf } from "../core/area.js";
import { reachable, reachableInside } from "../core/clip.js";
import { alphaOf } from "../core/color.js";
import { describe, frameNumber, handleOf, speakerFor } from "../core/describe.js";
import { hashOf } from "../core/hash.js";
import { boxesIn, isAnimated, isBehindModal, isPicture, showsContent } from "../core/layering.js";
import { hasWords, linesOf, textExtent } from "../core/lines.js";
import { perScene } from "../core/memo.js";
import { currentStyleKey, scene } from "../core/scene.js";
import { appendTo } from "../core/space.js";
import { hasBackground, isOutOfFlow, px } from "../core/style.js";
import { matches } from "../core/unshadowed.js";
import { containerStates } from "../styles/queries.js";
import { extentOf, isEmblem, makeOf } from "./row-make.js";

/** @import { Side } from "../artifacts.js" */
/** @import { Area } from "../core/area.js" */
/** @import { Box, Run } from "../core/box.js" */
/** @import { Scene } from "../core/scene.js" */

const MAX_ROW_ITEMS = 24;
/** Taller items are cards, and two above one is an ordinary grid. */
const MAX_ITEM_HEIGHT = 160;
const MAX_LABEL_LENGTH = 24;
const MIN_LABEL_PX = 12;
const MAX_SPILLS = 60;

const MAX_BOXES_OF_A_ROW = 300;
const FULL_LINE_SHARE = 0.9;
/** Of the lower one's height, for two boxes to be on one line. */
const MIN_SHARED_HEIGHT = 1 / 3;
/** A layout's signature counts no further. */
const MAX_LINES_COUNTED = 3;
const MAX_COLUMNS_COUNTED = 4;

export function arrangement() {
  const rows = rowsOf(scene()).map((row) => ({ row, lines: linesOfItems(partsOfRow(row)) }));
  const wraps = rows.filter(({ row, lines }) => {
    const [item] = lines[1] ?? [];
    const isAlone = lines.length === 2 && lines[1].length === 1;
    return (
      isAlone &&
      heightOf(extentOf(item)) <= MAX_ITEM_HEIGHT &&
      hasRoom(reachable(item, item.rect)) &&
      !isBehindModal(row)
    );
  });
  return [
    {
      frame: frameNumber(),
      styles: currentStyleKey(),
      signature: signatureOfLayout(rows.map(({ lines }) => Math.min(lines.length, MAX_LINES_COUNTED))),
      rendered: renderedRanges(scene()),
      unbroken_rows: rows.filter(({ lines }) => lines.length === 1).map(({ row }) => handleOf(row.element)),
      wraps: wraps.map(({ row, lines: [above, [item]] }) => ({
        row: describe(row.element),
        item: describe(item.element),
        items_above: above.length,
        fills_line: widthOf(item.rect) >= widthOf(row.rect) * FULL_LINE_SHARE,
        follows_field: above.some(isField),
        make: makeOf(row, [...above, item]),
      })),
      spills: spills(),
    },
  ];
}

/**
 * A field with its label above it is a part of a form, which stands by itself.
 * @type {(item: Box) => boolean}
 */
const isField = (item) =>
  boxesIn(item).some(
    ({ element, rect }) => matches(element, "input,select") && heightOf(item.rect) < heightOf(rect) + MIN_LABEL_PX,
  );

/** @type {(box: Box) => Box[]} */
export const itemsOf = perScene((box) =>
  box.children
    .flatMap((child) => (child.style.display === "contents" ? child.children : [child]))
    .filter((child) => child.style.visible && !isOutOfFlow(child.style) && child.element.localName !== "br"),
);

/**
 * Boxes whose few items sit side by side and may wrap: links, icons, a field and its button.
 * @type {(built: Scene) => Box[]}
 */
const rowsOf = perScene((built) =>
  built.blocks.filter((box) => {
    const count = itemsOf(box).length;
    if (count < 2 || count > MAX_ROW_ITEMS || !box.shown || box.last - box.index >= MAX_BOXES_OF_A_ROW) return false;
    const items = partsOfRow(box);
    const words = box.runs.filter(({ owner, node }) => owner === box && hasWords(node.data));
    // A few words before the first item are the row's label.
    const isLabel = (/** @type {Run} */ { node }) =>
      node.data.trim().length <= MAX_LABEL_LENGTH && !node.previousElementSibling;
    if (items.length < 2 || !words.every(isLabel)) return false;
    const { computed, style } = box;
    const flows = style.display.includes("flex")
      ? computed.flexWrap !== "nowrap" && computed.flexDirection.startsWith("row")
      : !style.display.includes("grid") &&
        !box.children.some(
          ({ element, index }) => element.localName === "br" && index < items[items.length - 1].index,
        ) &&
        items.every((item) => item.style.display.startsWith("inline") || item.computed.float !== "none");
    const isOperable = (/** @type {Box} */ item) =>
      boxesIn(item).some((inner) => inner.control === inner || isEmblem(inner));
    return flows && items.filter(isOperable).length >= Math.max(2, items.length - 1);
  }),
);

/** @type {(box: Box) => boolean} */
export const isRow = perScene((box) => rowsOf(scene()).includes(box));

/**
 * Its items, without the empty box that clears floats.
 * @type {(row: Box) => Box[]}
 */
const partsOfRow = perScene((row) =>
  itemsOf(row).filter((item) => item.computed.clear === "none" || showsContent(item)),
);

/** @type {(items: Box[]) => Box[][]} */
function linesOfItems(items) {
  /** @type {Box[][]} */
  const lines = [];
  for (const item of items) {
    const line = lines.at(-1);
    if (!hasRoom(extentOf(item))) continue;
    if (line?.some((other) => isBeside(extentOf(other), extentOf(item)))) line.push(item);
    else lines.push([item]);
  }
  return lines;
}

/** @type {(one: Area, other: Area) => boolean} */
export const isBeside = (one, other) =>
  heightOf(intersect(one, other)) > Math.min(heightOf(one), heightOf(other)) * MIN_SHARED_HEIGHT;

/** @type {(built: Scene) => Box[]} */
const columnHolders = perScene((built) =>
  built.blocks.filter((box) => {
    const items = itemsOf(box);
    if (items.length < 2 || items[0].style.inline) return false;
    return (
      /flex|grid/.test(box.style.display) ||
      items[0].style.display === "inline-block" ||
      items[0].computed.float !== "none"
    );
  }),
);

/** @type {(built: Scene) => number} */
const renderedSignature = perScene((built) =>
  hashOf(built.blocks.filter(({ shown }) => shown).map(({ element }) => handleOf(element))),
);

/**
 * Differs where boxes come, go, or change between side by side and stacked. Text that rewraps leaves it alone.
 * @type {(rowLines: number[]) => number}
 */
function signatureOfLayout(rowLines) {
  const columns = columnHolders(scene()).map((box) => {
    const items = itemsOf(box).slice(0, MAX_COLUMNS_COUNTED);
    const counted = [...items, ...itemsOf(box).slice(-1)];
    return counted.filter(({ rect }) => isBeside(rect, items[0].rect)).length;
  });
  return hashOf([renderedSignature(scene()), ...rowLines, ...columns, ...containerStates()]);
}

/**
 * The handles of all that is shown, as inclusive ranges.
 * @type {(built: Scene) => [number, number][]}
 */
const renderedRanges = perScene((built) => {
  /** @type {[number, number][]} */
  const ranges = [];
  const handles = built.boxes.map(({ element, shown }) => [handleOf(element), shown]).filter(([, shown]) => shown);
  for (const handle of handles.map(([number]) => Number(number)).sort((one, other) => one - other)) {
    const last = ranges.at(-1);
    if (last && last[1] === handle - 1) last[1] = handle;
    else ranges.push([handle, handle]);
  }
  return ranges;
});

/** @type {(box: Box | null) => string} */
function colorBehind(box) {
  const painter = box?.lineage().find(({ style }) => alphaOf(style.background) > 0);
  return painter?.style.background ?? "rgb(255, 255, 255)";
}

/**
 * The sides on which a person can see where the box ends.
 * @type {(box: Box) => Side[]}
 */
const drawnSides = perScene((box) => {
  const { style, computed, element } = box;
  if (style.inline || !box.shown || element === document.body || !box.parent || style.display.startsWith("table-row"))
    return [];
  const isFilled = hasBackground(style) && (style.hasImage || style.background !== colorBehind(box.parent));
  if (isFilled || computed.boxShadow !== "none") return [...SIDES];
  if (computed.borderStyle === "none") return [];
  return SIDES.filter(
    (side) =>
      px(computed.getPropertyValue(`border-${side}-width`)) > 0 &&
      alphaOf(computed.getPropertyValue(`border-${side}-color`)) > 0,
  );
});

/**
 * The nearest drawn box that something inside `box` should stay in. A scroller keeps its content to itself.
 * @type {(box: Box) => Box | null}
 */
const holderAt = perScene((box) => {
  if (box.innerPlane() === box) return null;
  if (drawnSides(box).length > 0) return box;
  return box.parent && box.pin !== box ? holderAt(box.parent) : null;
});

/**
 * Everything visible that has a holder: blocks of text, and pictures, controls and drawn boxes.
 * @type {(built: Scene) => { box: Box, holder: Box, isText: boolean }[]}
 */
const heldContent = perScene((built) =>
  built.blocks.flatMap((box) => {
    if (
      !box.shown ||
      box.inert ||
      box.ariaHidden ||
      box.element instanceof SVGGraphicsElement !== (box.element.localName === "svg")
    )
      return [];
    const isSolid =
      !box.style.inline &&
      box.pin !== box &&
      (isPicture(box) || box.control === box || drawnSides(box).length === SIDES.length);
    const [own, outer] = [box.runs.length > 0 && holderAt(box), isSolid && box.parent && holderAt(box.parent)];
    return [
      ...(own ? [{ box, holder: own, isText: true }] : []),
      ...(outer ? [{ box, holder: outer, isText: false }] : []),
    ];
  }),
);

/** @typedef {{ box: Box, side: Side, px: number, partly: boolean }} Spill */

function spills() {
  /** @type {Map<Box, Spill[]>} */
  const byHolder = new Map();
  for (const { box, holder, isText } of heldContent(scene())) {
    if (encloses(holder.rect, isText ? textExtent(box) : box.rect) || !hasRoom(holder.rect)) continue;
    const words = isText ? linesOf(box).filter(({ run }) => hasWords(run.node.data)) : [];
    const parts = (isText ? words.map(({ ink }) => reachableInside(box, ink)) : [reachable(box, box.rect)]).filter(
      hasRoom,
    );
    if (parts.length === 0 || isBehindModal(box) || box.lineage(holder).some(isAnimated)) continue;
    const area = parts.reduce(unite);
    const [worst] = drawnSides(holder)
      .map((side) => ({ side, px: beyond(area, holder.rect, side) }))
      .sort((one, other) => other.px - one.px);
    if (worst.px > 1) appendTo(byHolder, holder, { box, ...worst, partly: hasRoom(intersect(area, holder.rect)) });
  }
  return [...byHolder].slice(0, MAX_SPILLS).map(([holder, found]) => {
    const inFlow = found.filter((spill) => !isOffset(spill, holder));
    const spill = (inFlow.length > 0 ? inFlow : found).reduce((one, other) => (other.px > one.px ? other : one));
    const { box, side } = spill;
    const carrier = box.lineage(holder).findLast(({ rect }) => beyond(rect, holder.rect, side) > 1) ?? box;
    return {
      content: describe(speakerFor(box.element)),
      carrier: describe(carrier.element),
      holder: describe(holder.element),
      side,
      px: rounded(spill.px),
      offset: inFlow.length === 0,
      partly_inside: spill.partly,
    };
  });
}

/**
 * Placed there by a position, a transform or a negative margin, and not pushed by other content.
 * @type {(spill: Spill, holder: Box) => boolean}
 */
const isOffset = ({ box, side }, holder) =>
  box.lineage(holder).some(({ style, computed }) => {
    const isShifted = style.position === "relative" && px(computed.getPropertyValue(side)) < 0;
    return isOutOfFlow(style) || style.transformed || isShifted || px(computed.getPropertyValue(`margin-${side}`)) < 0;
  });
