/** @import { Rect, Side } from "../artifacts.js" */

const MAX_UNSEEN_PX = 2;
const FULL_VIEWPORT_SHARE = 0.9;

/** @typedef {{ left: number, top: number, right: number, bottom: number }} Area */

/** @type {(rect: Area) => Area} */
export const copyArea = ({ left, top, right, bottom }) => ({ left, top, right, bottom });

/** @type {(area: Area) => number} */
export const widthOf = (area) => area.right - area.left;

/** @type {(area: Area) => number} */
export const heightOf = (area) => area.bottom - area.top;

/** @type {(area: Area) => number} */
export const sizeOf = (area) => Math.max(0, widthOf(area)) * Math.max(0, heightOf(area));

/** @type {(area: Area) => [number, number]} */
export const centreOf = (area) => [(area.left + area.right) / 2, (area.top + area.bottom) / 2];

/**
 * Whether a person could make out anything in it. Screen-reader text is left one pixel.
 * @type {(area: Area) => boolean}
 */
export const hasRoom = (area) => widthOf(area) > MAX_UNSEEN_PX && heightOf(area) > MAX_UNSEEN_PX;

/**
 * Inside out where the two do not meet.
 * @type {(a: Area, b: Area) => Area}
 */
export const intersect = (a, b) => ({
  left: Math.max(a.left, b.left),
  top: Math.max(a.top, b.top),
  right: Math.min(a.right, b.right),
  bottom: Math.min(a.bottom, b.bottom),
});

/** @type {(a: Area, b: Area) => Area} */
export const unite = (a, b) => ({
  left: Math.min(a.left, b.left),
  top: Math.min(a.top, b.top),
  right: Math.max(a.right, b.right),
  bottom: Math.max(a.bottom, b.bottom),
});

/**
 * Whether they share more than a rounding error.
 * @type {(a: Area, b: Area) => boolean}
 */
export const overlaps = (a, b) =>
  a.left < b.right - 1 && b.left < a.right - 1 && a.top < b.bottom - 1 && b.top < a.bottom - 1;

/** @type {(outer: Area, inner: Area) => boolean} */
export const encloses = (outer, inner) =>
  inner.left >= outer.left - 1 &&
  inner.right <= outer.right + 1 &&
  inner.top >= outer.top - 1 &&
  inner.bottom <= outer.bottom + 1;

/** @type {(area: Area, dx: number, dy: number) => Area} */
export const shifted = (area, dx, dy) => ({
  left: area.left + dx,
  top: area.top + dy,
  right: area.right + dx,
  bottom: area.bottom + dy,
});

/** @type {(area: Area, dx: number, dy: number) => Area} */
export const grown = (area, dx, dy) => ({
  left: area.left - dx,
  top: area.top - dy,
  right: area.right + dx,
  bottom: area.bottom + dy,
});

/** @type {(area: Area, factor: number) => Area} */
export const scaled = (area, factor) => ({
  left: area.left * factor,
  top: area.top * factor,
  right: area.right * factor,
  bottom: area.bottom * factor,
});

/**
 * How far `area` runs past that side of `limit`; negative when it stops short.
 * @type {(area: Area, limit: Area, side: Side) => number}
 */
export const beyond = (area, limit, side) =>
  side === "right" || side === "bottom" ? area[side] - limit[side] : limit[side] - area[side];

/** @type {readonly Side[]} */
export const SIDES = ["right", "bottom", "left", "top"];

/** @type {(side: Side) => boolean} */
export const isHorizontal = (side) => side === "left" || side === "right";

/** @type {Area} */
export const EVERYWHERE = { left: -Infinity, top: -Infinity, right: Infinity, bottom: Infinity };

/** @type {Area} */
export const NOWHERE = { left: 0, top: 0, right: 0, bottom: 0 };

/** @type {() => Area} */
export const viewportArea = () => ({ left: 0, top: 0, right: innerWidth, bottom: innerHeight });

/** @type {(area: Area) => number} How much of the viewport it takes. */
export const viewportShare = (area) => sizeOf(intersect(area, viewportArea())) / sizeOf(viewportArea());

/** @type {(area: Area) => boolean} */
export const fillsViewport = (area) => viewportShare(area) >= FULL_VIEWPORT_SHARE;

/** @type {(value: number) => number} */
export const rounded = (value) => (Number.isFinite(value) ? Math.round(value * 100) / 100 : 0);

/** @type {(area: Area) => Rect} */
export const toRect = (area) => ({
  x: rounded(area.left),
  y: rounded(area.top),
  width: rounded(widthOf(area)),
  height: rounded(heightOf(area)),
});

/** @type {(rect: Rect) => Area} */
export const fromRect = ({ x, y, width, height }) => ({ left: x, top: y, right: x + width, bottom: y + height });
