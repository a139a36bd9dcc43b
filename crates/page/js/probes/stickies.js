// Sticky boxes, with what could keep each from sticking. Those that look suspect are scrolled past.

import { heightOf, rounded, widthOf } from "../core/area.js";
import { floatingBoxes, portOf, rangeOf, scrollerOf, whileScrolled } from "../core/bars.js";
import { isSeen } from "../core/clip.js";
import { describeInScene, shapeOf } from "../core/describe.js";
import { floatingLayerOf, isBehindModal, showsContent } from "../core/layering.js";
import { linesOf } from "../core/lines.js";
import { perScene } from "../core/memo.js";
import { scene } from "../core/scene.js";
import { isOutOfFlow, px, scrolls } from "../core/style.js";

/** @import { Sticky } from "../artifacts.js" */
/** @import { Scroller } from "../core/bars.js" */
/** @import { Box } from "../core/box.js" */
/** @import { Scene } from "../core/scene.js" */

const MAX_STICKIES = 30;
const MAX_OF_A_SHAPE = 4;
/** Far enough to tell a box that slips from one that a neighbour pushes. */
const TRIED_PX = 120;
/** A block with less room to spare holds its sticky child fast. */
const MIN_ROOM_PX = 64;
const MAX_WRAPPERS = 3;

/** @type {(box: Box) => boolean} */
const hasInset = ({ computed }) => computed.top !== "auto" || computed.bottom !== "auto";

/** @type {(box: Box) => Box | undefined} A cell or a row moves in its table. */
const blockOf = (box) =>
  box
    .lineage()
    .slice(1)
    .find(({ style }) => !style.inline && !/^table-(row|header|footer)/.test(style.display));

/** @type {(built: Scene) => Box[]} One for each row of cells, and a few of each shape. */
const candidates = perScene((built) => {
  /** @type {Map<string, (Box | null)[]>} */
  const parents = new Map();
  const isWanted = (/** @type {Box} */ box) => {
    const sticksSideways = !hasInset(box) && (box.computed.left !== "auto" || box.computed.right !== "auto");
    if (box.style.position !== "sticky" || sticksSideways || !showsContent(box)) return false;
    const shape = /^t[dh]$/.test(box.element.localName) ? "cell" : shapeOf(box.element);
    const known = parents.get(shape) ?? [];
    const isNew = known.length < MAX_OF_A_SHAPE && !known.includes(box.parent);
    if (isNew) parents.set(shape, [...known, box.parent]);
    return isNew;
  };
  return floatingBoxes(built).filter(isWanted).slice(0, MAX_STICKIES);
});

/** @type {(box: Box) => Box | null} */
function scrollContainerOf(box) {
  let outer = box.clipper;
  while (outer && !scrolls(outer.style.overflowY) && outer.style.overflowY !== "hidden") outer = outer.clipper;
  return outer;
}

/** @type {(box: Box) => number} */
function contentHeightOf(box) {
  const parts = box.children.filter((child) => !isOutOfFlow(child.style)).map((child) => child.rect);
  parts.push(...linesOf(box).map(({ ink }) => ink));
  const bottom = parts.reduce((lowest, part) => Math.max(lowest, part.bottom), box.rect.top);
  return bottom - box.rect.top + px(box.computed.paddingBottom);
}

/** @type {(block: Box) => number} */
function columnBeside(block) {
  for (const box of block.lineage().slice(0, MAX_WRAPPERS)) {
    const isBeside = (/** @type {Box} */ { rect, style }) =>
      !isOutOfFlow(style) &&
      rect.top < block.rect.bottom &&
      (rect.left >= box.rect.right - 1 || rect.right <= box.rect.left + 1);
    const beside = box.parent?.children.filter((other) => other !== box && isBeside(other)) ?? [];
    if (beside.length > 0) return beside.reduce((most, { rect }) => Math.max(most, rect.bottom - block.rect.bottom), 0);
    if (!box.parent || heightOf(box.parent.rect) > heightOf(block.rect) + MIN_ROOM_PX) break;
  }
  return 0;
}

/** @type {(box: Box, scroller: Scroller, from: number, isAtBottom: boolean) => number} */
function slipOf({ element, rect }, scroller, from, isAtBottom) {
  const port = portOf(scroller);
  const distance = isAtBottom ? rect.bottom - port.bottom - TRIED_PX : rect.top + from - port.top + TRIED_PX;
  return whileScrolled(scroller, distance, ({ top, bottom }) => {
    const now = element.getBoundingClientRect();
    return Math.max(0, isAtBottom ? now.bottom - bottom : top - now.top);
  });
}

/** @type {(box: Box) => Sticky[]} */
function stickyOf(box) {
  const [scroller, block, { rect, computed }] = [scrollerOf(box.plane), blockOf(box), box];
  if (!scroller || !block || !isSeen(box) || isBehindModal(box)) return [];
  // What floats with it is the box around it.
  const layer = box.parent && floatingLayerOf(box.parent);
  if (layer && (scroller.plane === "page" || !layer.holds(scroller.plane))) return [];
  const [port, container] = [portOf(scroller), scrollContainerOf(box)];
  const idle = container && container !== scroller.plane ? container : null;
  const isAtBottom = computed.top === "auto" && hasInset(box);
  const hasRoom = heightOf(block.rect) - heightOf(rect) >= MIN_ROOM_PX;
  const travel = isAtBottom ? rect.top - block.rect.top : block.rect.bottom - rect.bottom;
  const spill = block.style.overflowY === "visible" && block.parent ? rangeOf(block.element) : 0;
  const isSuspect = idle !== null || !hasInset(box) || !hasRoom || spill >= MIN_ROOM_PX;
  const isInRow =
    block.style.display.includes("grid") || /flex row/.test(`${block.style.display} ${block.computed.flexDirection}`);
  const contentHeight = contentHeightOf(box);
  const isStretched = isInRow && heightOf(rect) > Math.max(contentHeight + MIN_ROOM_PX, heightOf(port) + MIN_ROOM_PX);
  const from = !idle && hasInset(box) && spill >= MIN_ROOM_PX ? travel : 0;
  const idleContainer = idle && {
    element: describeInScene(idle.element),
    height: rounded(heightOf(idle.rect)),
    is_capped: idle.computed.maxHeight !== "none",
  };
  return [
    {
      element: describeInScene(box.element),
      block: describeInScene(block.element),
      has_inset: hasInset(box),
      slip: isSuspect || isStretched ? rounded(slipOf(box, scroller, from, isAtBottom)) : 0,
      port_height: rounded(heightOf(port)),
      height: rounded(heightOf(rect)),
      content_height: rounded(contentHeight),
      width_share: rounded(widthOf(rect) / widthOf(port)),
      offset: rounded(rect.top - port.top + scroller.element.scrollTop),
      travel: rounded(travel),
      spill,
      is_stretched: isStretched,
      column_beside: hasRoom ? 0 : rounded(columnBeside(block)),
      idle_container: idleContainer,
    },
  ];
}

/** @returns {Sticky[]} */
export const stickies = () => candidates(scene()).flatMap(stickyOf);
