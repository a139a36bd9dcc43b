// What is left of an area once the boxes around it have clipped it.

import { EVERYWHERE, hasRoom, heightOf, intersect, NOWHERE, viewportArea, widthOf } from "./area.js";
import { perPass } from "./memo.js";
import { scene } from "./scene.js";
import { hides, px, scrolls } from "./style.js";

/** @import { Area } from "./area.js" */
/** @import { Box } from "./box.js" */

/** @type {(box: Box) => Area} */
export const paddingArea = perPass(({ rect, computed }) => ({
  left: rect.left + px(computed.borderLeftWidth),
  top: rect.top + px(computed.borderTopWidth),
  right: rect.right - px(computed.borderRightWidth),
  bottom: rect.bottom - px(computed.borderBottomWidth),
}));

/**
 * The edges of this box that cut for good. An axis that scrolls has only the one where it starts.
 * @type {(box: Box) => Area}
 */
export const hardEdges = perPass((box) => {
  const [x, y] = [box.style.overflowX, box.style.overflowY].map((mode) =>
    hides(mode) ? paddingArea(box) : EVERYWHERE,
  );
  const edges = { left: x.left, right: x.right, top: y.top, bottom: y.bottom };
  if (box.innerPlane() !== box) return edges;
  const { element, computed, style } = box;
  if (computed.writingMode !== "horizontal-tb" || computed.flexFlow.includes("reverse")) return edges;
  const start = computed.direction === "rtl" ? "right" : "left";
  if (scrolls(style.overflowX)) edges[start] = paddingArea(box)[start] - element.scrollLeft;
  if (scrolls(style.overflowY)) edges.top = paddingArea(box).top - element.scrollTop;
  return edges;
});

/** @type {() => Element} */
export const pageScroller = () => document.scrollingElement ?? document.documentElement;

/** @type {() => boolean} */
export const isRightToLeft = perPass(
  () => getComputedStyle(document.body ?? document.documentElement).direction === "rtl",
);

/**
 * All that the page's own scrolling can bring into view.
 * @type {() => Area}
 */
const pageEdges = perPass(() => {
  const { x, y } = scene().pageOverflow;
  const edges = { ...EVERYWHERE, top: -scrollY };
  if (hides(x) || isRightToLeft()) edges.right = innerWidth - scrollX;
  if (hides(x) || !isRightToLeft()) edges.left = -scrollX;
  if (hides(y)) edges.bottom = innerHeight;
  return edges;
});

/** @typedef {{ clipper: Box | null, edges: Area }} Limit */

/**
 * The edges that bind the content of `clipper`, innermost first, and last those of the page.
 * @type {(clipper: Box | null, pinned: boolean) => Limit[]}
 */
export function limitsFrom(clipper, pinned) {
  /** @type {Limit[]} */
  const limits = [];
  let [freeX, freeY] = [false, false];
  /** @type {(box: Box | null, edges: Area) => void} */
  const add = (box, edges) => {
    const [x, y] = [freeX ? EVERYWHERE : edges, freeY ? EVERYWHERE : edges];
    limits.push({ clipper: box, edges: { left: x.left, right: x.right, top: y.top, bottom: y.bottom } });
  };
  for (let box = clipper; box; box = box.clipper) {
    add(box, hardEdges(box));
    freeX ||= scrolls(box.style.overflowX) && box.element.scrollWidth > box.element.clientWidth;
    freeY ||= scrolls(box.style.overflowY) && box.element.scrollHeight > box.element.clientHeight;
  }
  add(null, pinned ? viewportArea() : pageEdges());
  return limits;
}

/** @type {(clipper: Box | null, pinned: boolean) => Area} */
function combinedLimits(clipper, pinned) {
  if (clipper && !hasRoom(reachable(clipper, clipper.rect))) {
    // Nothing gets out of a box that is itself out of sight, unless one axis is left open.
    if (clipper.style.overflowX !== "visible" && clipper.style.overflowY !== "visible") return NOWHERE;
  }
  return limitsFrom(clipper, pinned).reduce((area, { edges }) => intersect(area, edges), EVERYWHERE);
}

/** @type {(clipper: Box | null) => Area} */
const roomInPage = perPass((clipper) => combinedLimits(clipper, false));
/** @type {(clipper: Box | null) => Area} */
const roomWhenPinned = perPass((clipper) => combinedLimits(clipper, true));

/**
 * What `clip` and `clip-path` leave of a box and all it holds. Other shapes count as their box.
 * @type {(box: Box) => Area}
 */
const maskArea = perPass((box) => {
  const { rect, computed } = box;
  let area = box.parent?.mask ? maskArea(box.parent.mask) : EVERYWHERE;
  const clip = /^rect\((.*)\)$/.exec(computed.getPropertyValue("clip"))?.[1].split(", ");
  if (clip) {
    /** @type {(index: number, start: number, auto: number) => number} */
    const edge = (index, start, auto) => (clip[index] === "auto" ? auto : start + px(clip[index]));
    area = intersect(area, {
      top: edge(0, rect.top, rect.top),
      right: edge(1, rect.left, rect.right),
      bottom: edge(2, rect.top, rect.bottom),
      left: edge(3, rect.left, rect.left),
    });
  }
  return computed.clipPath === "none" ? area : intersect(area, shapeBounds(computed.clipPath, rect));
});

/** @type {(shape: string, rect: Area) => Area} */
function shapeBounds(shape, rect) {
  /** @type {(value: string, whole: number) => number} */
  const length = (value, whole) => (value.endsWith("%") ? (px(value) / 100) * whole : px(value));
  const [, kind, body] = /^(\w+)\(([^()]*)\)/.exec(shape) ?? [];
  if (kind === "inset") {
    const [top, right = top, bottom = top, left = right] = body.split(" round ")[0].split(" ");
    return {
      top: rect.top + length(top, heightOf(rect)),
      right: rect.right - length(right, widthOf(rect)),
      bottom: rect.bottom - length(bottom, heightOf(rect)),
      left: rect.left + length(left, widthOf(rect)),
    };
  }
  if (kind === "polygon") {
    const points = body.split(", ").map((point) => point.split(" "));
    const xs = points.filter((point) => point[1]).map(([x]) => rect.left + length(x, widthOf(rect)));
    const ys = points.filter((point) => point[1]).map(([, y]) => rect.top + length(y, heightOf(rect)));
    return { left: Math.min(...xs), right: Math.max(...xs), top: Math.min(...ys), bottom: Math.max(...ys) };
  }
  return /^(circle|ellipse)\(0(px|%)/.test(shape) ? NOWHERE : rect;
}

/** @type {(box: Box, area: Area) => Area} */
export const unmasked = (box, area) => (box.mask ? intersect(area, maskArea(box.mask)) : area);

/** @type {(box: Box) => Box | null} */
export const contentClipper = (box) => (box.innerPlane() === box || hardEdged(box) ? box : box.clipper);

/** @type {(box: Box) => boolean} */
const hardEdged = ({ style }) => hides(style.overflowX) || hides(style.overflowY);

/**
 * What overflow alone leaves of an area. That much makes the page scroll, whatever a mask hides of it.
 * @type {(box: Box, clipper: Box | null, area: Area) => Area}
 */
export const unclipped = (box, clipper, area) =>
  intersect(area, box.pin ? roomWhenPinned(clipper) : roomInPage(clipper));

/** @type {(box: Box, clipper: Box | null, area: Area) => Area} */
function within(box, clipper, area) {
  const room = unclipped(box, clipper, area);
  if (!box.mask) return room;
  // A mask outside a scroller says nothing about content that can scroll into it.
  const scroller = clipper?.innerPlane();
  const scrollsInside = typeof scroller === "object" && box.mask.holds(scroller);
  return scrollsInside ? room : unmasked(box, room);
}

/**
 * The part of a box's own area that some scroll position shows.
 * @type {(box: Box, area: Area) => Area}
 */
export const reachable = (box, area) => within(box, box.clipper, area);

/**
 * The same for something inside the box, such as its text, which its own overflow clips too.
 * @type {(box: Box, area: Area) => Area}
 */
export const reachableInside = (box, area) => within(box, contentClipper(box), area);

/** @type {(box: Box) => boolean} */
export const isSeen = (box) => box.shown && hasRoom(reachable(box, box.rect));
